"""The whole check of one file, in the student's process."""

import warnings

import numpy as np

from training.students.checking.learners import LearnerCheck
from training.students.checking.planners import PlannerCheck
from training.students.checking.report import AUTO, ERROR, FAIL, PASS, UNCHECKED, Report, Request
from training.students.checking.rules import PLANNERS
from training.students.definitions import failures, parse
from training.students.finding import Finder
from training.students.modules import as_text
from training.students.reading.candidates import Candidate
from training.students.reading.outline import adapter_for, contents
from worlds.errors import InputError

MOST_AGENTS = 6  # that are tried, of one file's
BEST_FIRST = (PASS, FAIL, ERROR, UNCHECKED)


def examine(finder: Finder, request: Request) -> Report:
    try:
        everything = finder.candidates
    except (Exception, SystemExit) as error:
        return Report.without_a_verdict(ERROR, finder.describe(error))
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        reports = {c: _examine(finder, c, request) for c in _meant_for(request.against, everything)[-MOST_AGENTS:]}
    report, owner = Report.without_a_verdict(UNCHECKED, _why_none(finder)), ""
    if reports:
        # Of several that are named for the algorithm, the student's own follows the example.
        named = [c for c in reports if c.algorithm == request.against and reports[c].updates != UNCHECKED]
        chosen = named[-1] if named else min(reports, key=lambda candidate: _rank(candidate, reports[candidate]))
        report, owner = reports[chosen], chosen.owner
        differing = [other for other in reports if reports[other].updates != report.updates]
        for other in (other for other in differing if other.algorithm == chosen.algorithm and reports[other].steps):
            verdict = reports[other].updates
            report.notes.append(
                f"The file also has {other.title}, whose updates {verdict}. AGENT = {other.pick} picks it."
            )
        report.others = [other.title for other in everything if other != chosen]
        report.pick = chosen.pick if report.others else ""
    report.against = report.against or request.against
    if UNCHECKED in (report.updates, report.choices.verdict) and report.updates != ERROR:
        tree = parse(as_text(finder.source), finder.path)
        report.found = contents(tree)
        is_planner = request.against in PLANNERS or report.against in PLANNERS
        if report.updates == UNCHECKED and "--against" not in report.problem:
            report.adapter = PLANNER_ADAPTER if is_planner else adapter_for(tree, owner)
        holds_their_lines = "class Adapter" in report.adapter and "self.agent" not in report.adapter
        if holds_their_lines and not everything and "class Adapter" not in as_text(finder.source):
            report.notes += _by_its_adapter(finder, report.adapter, request)
    return report


def _by_its_adapter(finder: Finder, adapter: str, request: Request) -> list[str]:
    """A hint and no verdict, since the rest of their loop, which passes s′ and a′ on, is not seen."""
    finder.append(adapter)
    tried = examine(finder, request)
    if tried.updates == PASS:
        return [f"Taken out of its loop, as in the adapter, its update is that of {tried.against}."]
    if tried.updates == FAIL and tried.causes and tried.step:
        return [f"Taken out of its loop, as in the adapter, its update seems to have this mistake: {tried.cause}."]
    return []


PLANNER_ADAPTER = """\
def adapter(P, gamma):
    # P[s][a] is a list of (probability, next state, reward, done).
    raise NotImplementedError  # call your code, and return V, or V and the policy


AGENT = adapter"""


def _meant_for(against: str, candidates: list[Candidate]) -> list[Candidate]:
    """Those that are named for the algorithm; else those that are named for no other; else all."""
    if against == AUTO:
        return [candidate for candidate in candidates if not candidate.is_base] or candidates
    of_its_kind = [c for c in candidates if (c.kind == "planner") == (against in PLANNERS)] or candidates
    named = [c for c in of_its_kind if c.algorithm == against]
    return named or [c for c in of_its_kind if not c.algorithm and not c.is_base] or of_its_kind


def _rank(candidate: Candidate, report: Report) -> tuple[object, ...]:
    return BEST_FIRST.index(report.updates), len(report.causes) or 3, -(report.step or 0), candidate.is_base


def _why_none(finder: Finder) -> str:
    broken = [error for name, error in failures.items() if name[:1].isupper() and not isinstance(error, ImportError)]
    problem = "We found no class or function that learns from one step. Code that runs its own loop needs an adapter."
    return f"{problem} Part of the file could not be run: {finder.describe(broken[0])}" if broken else problem


def _examine(finder: Finder, candidate: Candidate, request: Request) -> Report:
    try:
        if candidate.kind == "planner":
            return PlannerCheck(finder, candidate, request).report()
        outcome = finder.outcome(candidate) if candidate.kind == "learner" else None
        if not outcome or (outcome.best.reading.values and not outcome.best.error):
            return LearnerCheck(finder, candidate, request).report()
        error = outcome.best.error
        problem = finder.describe(error) if error else "We found no table of values that its updates change."
        report = Report.without_a_verdict(ERROR if outcome.error_is_theirs else UNCHECKED, problem)
        report.reading = outcome.best.reading
    except (Exception, SystemExit) as error:
        problem = finder.describe(error)
        in_their_code = "line " in problem.partition("\n")[0] or isinstance(error, InputError)
        report = Report.without_a_verdict(ERROR if in_their_code else UNCHECKED, problem)
    report.agent = candidate.title
    return report
