"""Feeds a student's agent and ours the same steps, and finds the first one after which their tables differ."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import sqrt
from random import Random
from typing import Any, NamedTuple

import numpy as np

from agents.description import Value
from agents.facts import Move
from agents.learners.base import Learner
from agents.registry import find_algorithm
from agents.settings import TRACE
from training.engine.interventions import Branch
from training.engine.jobs import Job, Progress, finish
from training.engine.learning import OVER, Learning
from training.engine.loop import FOREVER
from training.engine.record import Record
from training.engine.run import Run
from training.engine.setup import AgentSpec, Setup
from training.engine.sheets import Tables
from training.students.faults import AgentError
from training.students.foreign import OWN_SEEDS
from training.students.mistakes import suspects
from training.students.remote import RemoteLearner
from worlds.errors import InputError
from worlds.mapfile import parse_map

WORLD = parse_map("step_reward: -0.07\ngoal_reward: 1.3\ntrap_reward: -0.9\n\nS...\nX#..\n...G", "check")
# No two are equal and none is 1 minus another, so no mix-up can hide.
SETTINGS: dict[str, Value] = {"alpha": 0.23, "gamma": 0.87, "epsilon": 0.3, "lambda": 0.61, "n": 4, "initial-q": 0.11}
TUTORIAL_DEFAULTS: dict[str, Value] = {"alpha": 0.01}
# Bumps and revisits on the way to the goal, a one-step fall, a short path twice, and a long way to the trap.
OPENING = "ruulrlrrrdlrd" "d" "rrddr" "rrddr" "rrddllu"  # fmt: skip
STEPS = 260
TOLERANCE = 1e-6  # leaves room for a table of float32
DRAWS = 1200


class Difference(NamedTuple):
    table: str
    s: int
    a: int
    expected: float
    actual: float


@dataclass
class Report:
    student: AgentSpec
    reference: AgentSpec
    step: int | None = None  # the first one that differs
    differences: list[Difference] = field(default_factory=list)
    record: Record | None = None  # our arithmetic on that step
    causes: list[str] = field(default_factory=list)  # keys of mistakes.CAUSES
    choice_problems: list[str] = field(default_factory=list)
    assumed: dict[str, Value] = field(default_factory=dict)  # settings that the student's class does not take

    @property
    def passed(self) -> bool:
        return self.step is None and not self.choice_problems

    def run(self) -> Run:
        """Both agents on the check's steps, for the debugger."""
        return self.run_of(self.reference, self.student)

    def run_of(self, *agents: AgentSpec) -> Run:
        # The steps up to the wrong one count as taken, so that divergence cannot halt the run short of it.
        return Run(Setup(WORLD, agents, same_moves=len(agents) > 1), Branch(actions=script(), end=self.step or 0))


def script() -> dict[int, int]:
    """Step → action: the opening, then a fixed walk that leans toward the goal, so greedy moves are common too."""
    random = Random(7).random
    walk = ["uddrrrl"[int(random() * 7)] for _ in range(STEPS + 1 - len(OPENING))]
    return {step: "udrl".index(letter) for step, letter in enumerate([*OPENING, *walk], 1)}


def check(algorithm: type[RemoteLearner], against: str, given: Mapping[str, Any]) -> Job[Report]:
    reference = find_algorithm(against)
    if not issubclass(reference, Learner):
        raise InputError(f"{against} does not learn from steps in a maze, so there is nothing to compare step by step.")
    if reference.tables[0].by == "state":
        raise InputError(f"{against} learns V, and a check compares Q tables.")
    if reference.updates_are_random:
        raise InputError(
            f"{against} cannot be checked: its updates depend on its own random draws, not on the steps alone."
        )
    if reference.tables[0].by == "state":
        raise InputError(f"{against} cannot be checked: it learns V, and a check compares Q.")
    advanced = {setting.name for setting in reference.settings if setting.advanced}
    if unusual := sorted(advanced & given.keys()):
        raise InputError(f"{unusual[0]} does not apply to a check, which uses the plain rule.")
    if "max-steps" in given:
        raise InputError("max-steps does not apply to a check, whose episodes are fixed.")
    theirs = {setting.name for setting in algorithm.settings}
    chosen = {n: (OWN_SEEDS if n == OWN_SEEDS.name else reference.setting(n)).read(v) for n, v in given.items()}
    needed = {setting.name for setting in reference.settings} - theirs - {"trace", "initial-q", "max-steps", "epsilon"}
    needed -= advanced
    defaults = reference.read_settings({}) | TUTORIAL_DEFAULTS | algorithm.fixed_settings | chosen
    student = AgentSpec(
        algorithm, algorithm.read_settings({n: v for n, v in (SETTINGS | chosen).items() if n in theirs})
    )
    shared = {n: v for n, v in (defaults | student.settings).items() if n in reference.read_settings({})}
    shared = {name: value for name, value in shared.items() if name not in advanced}
    if "epsilon" not in theirs | chosen.keys():
        shared["epsilon"] = min(
            float(shared["epsilon"]), 1 - float(shared["epsilon"])
        )  # it may be kept either way round
    kinds = TRACE.choices if "trace" in shared and "trace" not in chosen else ()
    candidates = [shared | {"trace": kind} for kind in kinds] or [shared]

    seen, loop = [], _scripted(student)
    try:
        untrained = yield from _count_choices(loop)
        for step in range(1, STEPS + 1):
            try:
                loop.advance(step)
            except AgentError as error:
                raise AgentError(f"On step {step} of the check: {error}") from error
            seen.append(loop.tables())
            yield Progress("Checking", step, STEPS)
        trained = yield from _count_choices(loop)
    finally:
        loop.agent.close()

    (step, differences), settings = max(
        ((_first_difference(AgentSpec(reference, c), seen), c) for c in candidates), key=lambda found: found[0][0]
    )
    report = Report(student, AgentSpec(reference, settings), assumed={name: settings[name] for name in sorted(needed)})
    if differences:
        report.step, report.differences = step, differences
        _diagnose(report, candidates, seen)
    for values, counts in (untrained, trained):
        _judge_choices(report, values, counts, float(settings["epsilon"]))
    return report


def _scripted(spec: AgentSpec) -> Learning:
    loop = spec.start(WORLD, 0)
    assert isinstance(loop, Learning)
    loop.forced = script()
    loop.excuse(FOREVER)  # a wrong agent may well diverge, and its steps are still wanted
    return loop


def _first_difference(spec: AgentSpec, seen: list[Tables]) -> tuple[int, list[Difference]]:
    loop = _scripted(spec)
    decay = float(spec.settings["gamma"]) * float(spec.settings.get("lambda", 0))
    for step, actual in enumerate(seen, 1):
        loop.advance(step)
        expected = loop.tables()
        differences = _compare("Q", expected.estimate.array, actual.estimate.array)
        if expected.trace_sheets and actual.trace_sheets:
            ours, theirs = _traces(expected), _traces(actual)
            # It is also right to decay or cut at the start of the next step, or to clear as soon as the episode ends.
            decays_late = max(seen[0].traces.values(), default=0) == 1
            put_off = decays_late and not (ours.any() and _compare("E", ours, decay * theirs))
            if not (put_off or (loop.state == OVER and not theirs.any())):
                differences += _compare("E", ours, theirs)
        if differences:
            return step, differences
    return len(seen) + 1, []


def _traces(tables: Tables) -> np.ndarray:
    return tables.trace_sheets[0].dense(*WORLD.offered.shape)


def _compare(table: str, expected: np.ndarray, actual: np.ndarray) -> list[Difference]:
    differs = ~(np.abs(actual - expected) <= TOLERANCE * (1 + np.abs(expected))) & WORLD.offered
    found = [Difference(table, s, a, expected[s, a], actual[s, a]) for s, a in np.argwhere(differs).tolist()]
    return sorted(found, key=lambda d: -abs(d.actual - d.expected))


def _diagnose(report: Report, candidates: list[dict[str, Value]], seen: list[Tables]) -> None:
    assert report.step and issubclass(report.reference.algorithm, Learner)
    fits = [
        (_first_difference(AgentSpec(suspect, settings), seen)[0], mistake, settings)
        for mistake, suspect in suspects(report.reference.algorithm).items()
        for settings in candidates
    ]
    for settings in candidates:
        backwards = AgentSpec(report.reference.algorithm, settings | {"alpha": -float(settings["alpha"])})
        fits.append((_first_difference(backwards, seen)[0], "wrong-sign", settings))
    if seen[1].traces and np.array_equal(seen[1].estimate.array, _traces(seen[1])):
        report.causes.append("one-table")
    lasts, mistake, settings = max(fits, key=lambda fit: fit[0], default=(0, "", {}))
    if lasts > report.step:
        report.causes.append(mistake)
        # Where several kinds of trace last equally long, the mistake's own numbers tell which was meant.
        if _first_difference(AgentSpec(report.reference.algorithm, settings), seen) == (
            report.step,
            report.differences,
        ):
            report.reference = AgentSpec(report.reference.algorithm, settings)
    run = report.run_of(report.reference)
    finish(run.seek(report.step))
    report.record = run.records[0]
    move = report.record and report.record.first(Move)
    wrong_q = {
        (d.s, d.a)
        for d in report.differences
        if d.table == "Q" and d.actual != seen[report.step - 2].estimate.at(d.s, d.a)
    }
    if not report.causes and move and move.terminal and (move.s, move.a) in wrong_q:
        report.causes.append("past-the-end")


def _count_choices(loop: Learning) -> Job[tuple[np.ndarray, np.ndarray]]:
    """The values in one state, and how often each action is chosen there. Once trained, the best is not the first."""
    Q = loop.tables().estimate.array
    s = max(WORLD.states, key=lambda state: (Q[state].argmax() > 0, np.diff(np.sort(Q[state]))[-1]))
    assert isinstance(loop.agent, RemoteLearner)
    draws: list[int] = []
    while len(draws) < DRAWS:
        draws += loop.agent.child.ask("choices", s, 20)
        yield Progress("Testing choose_action", len(draws), DRAWS)
    return Q[s], np.bincount(draws, minlength=4)


def _fits(counts: np.ndarray, greedy: np.ndarray, epsilon: float) -> bool:
    """Within five standard deviations, which a right agent misses about once in a million checks."""
    chances = epsilon / 4 + (1 - epsilon) * greedy / greedy.sum()
    return all(abs(n - DRAWS * p) <= 5 * sqrt(DRAWS * p * abs(1 - p)) + 3 for n, p in zip(counts, chances))


def _judge_choices(report: Report, values: np.ndarray, counts: np.ndarray, epsilon: float) -> None:
    best = values == values.max()
    if _fits(counts, best, epsilon):
        return
    first = np.arange(4) == values.argmax()
    expected = epsilon / 4 + (1 - epsilon) * best / best.sum()
    report.choice_problems.append(
        f"With ε = {epsilon:g} and the values {', '.join(f'{value:.3g}' for value in values)}, choose_action should "
        f"pick up, down, right, left in the shares {', '.join(f'{share:.0%}' for share in expected)}. "
        f"In {DRAWS:,} tries they were {', '.join(f'{count / DRAWS:.0%}' for count in counts)}."
    )
    explanations = {
        ("epsilon-reversed",): (best, 1 - epsilon),
        ("first-tie",): (first, epsilon),
        ("epsilon-reversed", "first-tie"): (first, 1 - epsilon),
    }
    causes = next((causes for causes, (greedy, chance) in explanations.items() if _fits(counts, greedy, chance)), ())
    report.causes += [cause for cause in causes if cause not in report.causes]
