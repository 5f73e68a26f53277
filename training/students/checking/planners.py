"""Judges value and policy iteration, written as a function of a Gymnasium-style P and γ, by what it returns."""

from collections.abc import Iterator, Mapping
from functools import cache, partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from training.students.checking.changes import Editor
from training.students.checking.formula import Rule, compiled, written_line
from training.students.checking.observed import Settings
from training.students.checking.replay import FUNCTIONS, RULE_FAULTS
from training.students.checking.report import AUTO, ERROR, FAIL, PASS, Choices, Difference, Report, Request
from training.students.checking.rules import PLANNERS, forms_of
from training.students.checking.search import Search, Start
from training.students.finding import Finder
from training.students.reading.calls import constructor, setup_call
from training.students.reading.candidates import Candidate, owner_in
from training.students.reading.code import every_function, numbers_in
from training.students.reading.names import named_like, setup_role
from training.students.reading.offers import NotOffered, Offers, spaces
from training.students.reading.reading import Reading
from training.students.walk import SETTINGS

STATES, ACTIONS, OUTCOMES, ENDINGS = 16, 4, 3, (5, 15)
ACTS = ~np.isin(range(STATES), ENDINGS)
# Rewards are in the hundreds, so that the θ of an agent that does not let us set it is small beside them.
MARGIN, MARGIN_AT_OWN_THETA = 1e-3, 0.2
MOST_SWEEPS = 100
OF_ONE_ROW = ("sum_of_best", "all_but_best", "largest_in_table")


class Problem(NamedTuple):
    """[state, action, outcome]. An ending leads to itself for 0, as in Gymnasium's FrozenLake."""

    p: np.ndarray
    s2: np.ndarray
    r: np.ndarray
    done: np.ndarray

    @property
    def P(self) -> dict[int, dict[int, list[tuple[float, int, float, bool]]]]:
        return {
            s: {a: list(zip(*(part[s, a].tolist() for part in self))) for a in range(ACTIONS)} for s in range(STATES)
        }

    def backup(self, V: np.ndarray, gamma: float) -> np.ndarray:
        return (self.p * (self.r + gamma * V[self.s2] * ~self.done)).sum(-1)


@cache
def problems() -> tuple[Problem, ...]:
    """One with rewards of both signs, and one with costs alone."""
    made = []
    for seed, (low, high) in enumerate([(-100, 120), (-150, -10)]):
        draws = np.sin(np.arange(3 * STATES * ACTIONS * OUTCOMES) ** 2.0 + seed) * 1e4 % 1
        weights, places, rewards = draws.reshape(3, STATES, ACTIONS, OUTCOMES)
        s2 = (np.arange(STATES)[:, None, None] + (places * 7).astype(int) - 3) % STATES
        r = (low + (high - low) * rewards).round()
        for ending in ENDINGS:
            s2[ending], r[ending] = ending, 0
        made.append(Problem((weights + 0.2) / (weights + 0.2).sum(-1, keepdims=True), s2, r, np.isin(s2, ENDINGS)))
    return tuple(made)


class Answer(NamedTuple):
    V: np.ndarray | None
    policy: np.ndarray | None  # [state, action] → whether it may be taken


def _answer_in(things: list[Any]) -> Answer:
    """Values are told from a policy by what they hold, so their order does not matter."""
    V = policy = None
    for thing in things:
        try:
            rows = [thing(s) for s in range(STATES)] if callable(thing) else thing
            rows = [rows.get(s, 0) for s in range(STATES)] if isinstance(rows, Mapping) and 0 in rows else rows
            array = np.array(rows, float).reshape(STATES, -1)
        except (TypeError, ValueError):
            continue
        if array.shape[1] == ACTIONS and np.allclose(array.sum(1), 1) and array.min() >= 0:
            policy = array > array.max(1, keepdims=True) - 1e-9
        elif array.shape[1] == 1 and np.isin(array, range(ACTIONS)).all() and (array.any() or V is not None):
            policy = np.arange(ACTIONS) == array
        elif array.shape[1] in (1, ACTIONS) and V is None:
            V = array.max(1)
    return Answer(V, policy)


class PlannerCheck:
    def __init__(self, finder: Finder, candidate: Candidate, request: Request) -> None:
        self.finder, self.candidate, self.request = finder, candidate, request
        owner = owner_in(finder.load(None), candidate.owner)
        build = constructor(owner, planning=True) if isinstance(owner, type) else None
        self.reading = Reading(candidate.owner, candidate.title, setup_call(owner, candidate.methods[0], True), build)
        in_file = (value for name, value in vars(finder.load(None)).items() if setup_role(name) == "gamma")
        self.numbers = [*numbers_in(every_function(owner)), *(value for value in in_file if type(value) is float)]
        self.gamma = float(request.settings.get("gamma", SETTINGS["gamma"]))
        self.margin = MARGIN if self._takes("theta") else MARGIN_AT_OWN_THETA

    def _takes(self, role: str) -> bool:
        return any(call.takes(role) for call in self.reading.calls)

    def _solve(self, problem: Problem) -> Answer:
        values = spaces(list(range(STATES)), list(range(ACTIONS)), {}) | {"model": problem.P, "gamma": self.gamma}
        values |= {"rows": 4, "cols": 4, "shape": (4, 4), "V": np.zeros(STATES), "Q": np.zeros((STATES, ACTIONS))}
        values["policy"] = np.full((STATES, ACTIONS), 1 / ACTIONS)
        values["env"] = values["config"] = env = Offers(values, "environment")

        def value_of(role: str, parameter: str) -> object:
            if role not in values:
                raise NotOffered(f"We cannot tell what to give for {parameter}.")
            return values[role]

        holder: Any = self.finder.load(env)
        if self.reading.build:
            holder = self.reading.build.on(getattr(holder, self.reading.owner), value_of)
        returned = self.reading.update.on(getattr(holder, self.reading.update.name), value_of)
        kept = named_like([r"v|values?\w*|statevalues?|pi|policy"], vars(holder)) if self.reading.build else []
        parts = (
            list(returned)
            if isinstance(returned, tuple) or (isinstance(returned, list) and len(returned) < 5)
            else [returned]
        )
        return _answer_in([*parts, *(vars(holder)[name] for name in kept)])

    def report(self) -> Report:
        against = self.request.against
        if against == AUTO:
            against = self.candidate.algorithm if self.candidate.algorithm in PLANNERS else "value-iteration"
        report = Report(agent=self.candidate.title, against=against, reading=self.reading)
        if against not in PLANNERS:
            report.problem = f"It is a planner, which {against} is not. Try --against auto."
            return report
        try:
            answers = [self._solve(problem) for problem in problems()]
        except (Exception, SystemExit) as error:
            is_guess = self._takes("env") or self._takes("policy")
            is_ours = isinstance(error, NotOffered | NotImplementedError) or "unpack" in str(error)
            is_ours = is_ours or (is_guess and isinstance(error, TypeError | LookupError | AttributeError))
            report.problem = self.finder.describe(error)
            report.updates = report.choices.verdict = report.updates if is_ours else ERROR
            return report
        if any(answer.V is None and answer.policy is None for answer in answers):
            report.problem = "We found neither a value nor an action for each state in what it returns."
            return report
        with self.finder.unhurried():
            self._judge(report, answers)
        return report

    def _judge(self, report: Report, answers: list[Answer]) -> None:
        gammas = [self.gamma] if self._takes("gamma") else [*(n for n in self.numbers if 0.1 < n < 1), self.gamma, 1.0]
        settings = [{"gamma": gamma} for gamma in gammas]
        has_values = all(answer.V is not None for answer in answers)
        if not has_values:  # then its policy is all there is to judge
            best = max(
                gammas,
                key=lambda gamma: _policy_fits(_optimal(answers, gamma), forms_of("")[0].rule, {"gamma": gamma}),
            )
            answers, settings = _optimal(answers, best), [{"gamma": best}]
        search = self._search(report.against, settings, partial(_values_fit, answers, self.margin))
        start = search.starts[0]
        report.settings, report.right_rule = dict(start.settings), [written_line(line) for line in start.form.rule]
        found = None
        if search.fitted(start.form.rule, start) == search.steps:
            report.updates = PASS
        else:
            report.updates, report.differences = FAIL, self._differences(answers, start.settings["gamma"])
            gamma = start.settings["gamma"]
            if stop := _early_stop(answers, gamma) or _first_policy(answers, gamma, self.margin):
                report.causes = [stop]
            elif found := search.one_change():
                report.causes, report.their_rule = list(found.says), [written_line(line) for line in found.rule]
                report.right_rule = [written_line(line) for line in found.start.form.rule]
            elif _follows_some_policy(answers, gamma, self.margin):
                report.causes = ["it stops at a policy that can still be improved"]
        report.choices = self._judge_policy(answers, start.settings)
        if report.updates == FAIL:  # wrong values tie in ways that many wrong rules would fit
            report.choices.causes = [cause for cause in report.choices.causes if cause in report.cause]
        if not has_values and report.choices.verdict == FAIL:
            report.updates, report.choices.causes = FAIL, []
            report.notes.append(
                "It returns no values, so we cannot tell which line is wrong. Return V with the policy."
            )

    def _search(self, name: str, settings: list[dict[str, float]], fit: Any) -> Search:
        starts = [Start(name, form, each) for each in settings for form in forms_of(name)]
        starts.sort(key=lambda start: -fit(start.form.rule, start.settings))
        return Search(starts[:6], fit, len(problems()), Editor(self.numbers, by_state=False))

    def _judge_policy(self, answers: list[Answer], settings: Settings) -> Choices:
        if any(answer.policy is None for answer in answers):
            return Choices(PASS, detail="It returns no policy, so it has no choices to judge.")
        search = self._search("", [dict(settings)], partial(_policy_fits, answers))
        if search.fitted(search.starts[0].form.rule, search.starts[0]) == search.steps:
            return Choices(PASS, detail="Its policy is greedy for its values.")
        found = search.one_change()
        return Choices(FAIL, list(found.says) if found else [], "Its policy is not greedy for its values.")

    def _differences(self, answers: list[Answer], gamma: float) -> list[Difference]:
        for ours, theirs in zip(_optimal(answers, gamma), answers):
            pairs = enumerate(zip(ours.V.tolist(), theirs.V.tolist()))  # type: ignore[union-attr]
            if found := [Difference("V", s, None, v, w) for s, (v, w) in pairs if not abs(v - w) <= self.margin]:
                return sorted(found, key=lambda d: -abs(d.actual - d.expected))
        return []


def _values_fit(answers: list[Answer], margin: float, rule: Rule, settings: Settings) -> int:
    """For how many of the problems the rule leaves their values as they are."""
    fitted = 0
    for problem, answer in zip(problems(), answers):
        V = _apply(rule, problem, answer, settings).get("V", 0)
        fitted += np.shape(V) == (STATES,) and bool((np.abs(V - answer.V) <= margin)[ACTS].all())
    return fitted


def _policy_fits(answers: list[Answer], rule: Rule, settings: Settings) -> int:
    fitted = 0
    for problem, answer in zip(problems(), answers):
        pi = _apply(rule, problem, answer, settings).get("pi", 0)
        fitted += np.shape(pi) == (STATES,) and bool(((np.arange(ACTIONS) == pi[:, None]) == answer.policy)[ACTS].all())
    return fitted


def _apply(rule: Rule, problem: Problem, answer: Answer, settings: Settings) -> dict[str, Any]:
    names = FUNCTIONS | problem._asdict() | {"V": answer.V, "s": np.arange(STATES)[:, None, None], "nA": ACTIONS}
    names = {name: value for name, value in names.items() if name not in OF_ONE_ROW}
    names |= {"ahead": lambda x: x * ~problem.done, "at_the_end": lambda x: x * problem.done, **settings}
    try:
        exec(compiled(rule), names)
    except (*RULE_FAULTS, SyntaxError):
        return {}
    return {name: names[name] for name in ("V", "pi") if name in names and names[name] is not answer.V}


def _sweeps(problem: Problem, gamma: float, in_place: bool) -> Iterator[np.ndarray]:
    V = np.zeros(STATES)
    while True:
        yield (V := V.copy()).copy()
        for part in range(STATES) if in_place else [slice(None)]:
            V[part] = problem.backup(V, gamma).max(-1)[part]


def _optimal(answers: list[Answer], gamma: float) -> list[Answer]:
    """With the right values in place of theirs."""
    right = (next(islice(_sweeps(problem, gamma, False), 1000, None)) for problem in problems())
    return [answer._replace(V=V) for answer, V in zip(answers, right)]


def _gaps(answers: list[Answer], gamma: float) -> np.ndarray:
    """[problem, state, action] → how far the action's backup is from the state's value."""
    return np.array(
        [problem.backup(V, gamma) - V[:, None] for problem, (V, _) in zip(problems(), answers) if V is not None]
    )


def _follows_some_policy(answers: list[Answer], gamma: float, margin: float) -> bool:
    """Whether the values are exactly those of taking one action in each state."""
    return bool((np.abs(_gaps(answers, gamma)).min(-1) <= margin).all())


def _first_policy(answers: list[Answer], gamma: float, margin: float) -> str:
    if (np.abs(_gaps(answers, gamma)[..., 0]) <= margin).all():
        return "the values are those of always taking action 0, so no other action is ever taken up"
    return ""


def _early_stop(answers: list[Answer], gamma: float) -> str:
    """For values that a right rule passes through, before it is done."""
    for in_place in (True, False):
        counts = []
        for problem, answer in zip(problems(), answers):
            sweeps = enumerate(islice(_sweeps(problem, gamma, in_place), MOST_SWEEPS))
            counts.append(next((count for count, V in sweeps if np.abs(V - answer.V).max() <= MARGIN), None))
        if counts == [0, 0]:
            return "the values are never updated"
        if all(counts):
            return (
                "it stops after one sweep" if counts == [1, 1] else "it stops sweeping before the values have settled"
            )
    return ""
    return ""
