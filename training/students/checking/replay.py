"""Runs a rule over the steps that a student's agent took, for as long as it gives the agent's numbers."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import takewhile
from types import CodeType
from typing import Any

import numpy as np

from training.students.checking.formula import Rule, compiled
from training.students.checking.observed import TOLERANCE, Observed, Settings, Step

BY_CHANCE = {"coin", "any_best", "remembered", "any_pair", "any_action", "any_latest", "any_of_this_state"}
LATE = "late"  # among the settings: whether one that decays does so before the update
RULE_FAULTS = (ArithmeticError, LookupError, TypeError, ValueError, NameError, AttributeError)


# Each works along the last axis, so that a planner's rule can use it on all states at once.
FUNCTIONS: dict[str, Any] = {
    "max": lambda x: x.max(-1),
    "min": lambda x: x.min(-1),
    "mean": lambda x: x.mean(-1),
    "total": lambda x: x.sum(-1),
    "argmax": lambda x: x.argmax(-1),
    "argmin": lambda x: x.argmin(-1),
    "first_of": lambda x: x[..., 0],
    "last_of": lambda x: x[..., -1],
    "running_total": lambda x: x.sum(-1).cumsum(-1),
    "sum_of_best": lambda x: x.max() * (x == x.max()).sum(),
    "all_but_best": lambda x: x.sum() - x.max(),
    "largest_in_table": lambda x: x.max() if x.base is None else x.base.max(),
    "over_all_states": lambda x: x.sum(0),
    "visited": lambda x: x != 0,
    "term": lambda x, a: x[a],
    "only": lambda row, a: np.arange(len(row)) == a,
    "greedy_share": lambda row: (row == row.max()) / (row == row.max()).sum(),
    "first_best": lambda row: np.arange(len(row)) == row.argmax(),
    "each_best": lambda row: row == row.max(),
    "sum_of_all": lambda x: x.sum(),
    "floored": lambda x: np.maximum(x, 0),
    "rounded": np.round,
    "whole": np.trunc,
    "abs": np.abs,
    "past_the_end": lambda x: x,
    "under": lambda q, pi: q[np.arange(len(q)), pi],
    "times": lambda n: range(min(int(n), 3)),
    "every": slice(None),
}


class Machine:
    """The names that a learner's rule can use. Its methods are the rule's functions."""

    def __init__(self, code: CodeType, observed: Observed, settings: Settings) -> None:
        self._code = code
        self._observed, self._settings = observed, {**settings, **observed.settings}
        self._tables = observed.filled(settings.get("initial", 0.0))
        self._values = values = self._tables[0].copy()
        self._draws: list[list[int]] = []  # for each draw of this step: which option, and of how many
        self._drawn = self._now = 0
        self._names = names = FUNCTIONS | {
            name: getattr(self, name) for name in code.co_names if hasattr(Machine, name)
        }
        names.update(
            Q=values[0], Q1=values[0], Q2=values[-1], E=np.zeros(values.shape[1:]), N=np.zeros(values.shape[1:])
        )
        names.update(
            nS=values.shape[1], nA=values.shape[-1], steps=[], returns={}, Model=defaultdict(lambda: (0.0, 0, False))
        )
        names.update(G=0.0, delta=0.0, q_old=0.0, real_done=True, real_s=0, real_a=0, real_r=0.0)

    def ahead(self, value: float) -> float:
        return 0.0 if self._names["done"] else value

    def at_the_end(self, value: float) -> float:
        return value if self._names["done"] else 0.0

    def expected(self, row: np.ndarray) -> float:
        epsilon = self._names["eps"]
        return float((1 - epsilon) * row.max() + epsilon * row.mean())

    def a_star(self) -> int:
        """The best next action, as Watkins has it: a′ if that ties for the best."""
        row, a2 = self._names["Q"][self._names["s2"]], self._names["a2"]
        return a2 if row[a2] == row.max() else row.argmax()

    # Steps that wait

    def forget(self) -> None:
        self._names["steps"].clear()

    def remember(self, *step: float) -> None:
        self._names["steps"].append(step)

    def _episode(self) -> list[Step]:
        steps = self._observed.steps[: self._now + 1]
        return steps[max((t + 1 for t, step in enumerate(steps[:-1]) if step.done), default=0) :]

    def steps_before(self) -> int:
        """In this episode, before the oldest that waits."""
        return len(self._episode()) - len(self._names["steps"])

    def newest_pair(self) -> tuple[int, int]:
        """The last key of a dict to which each visit of the episode has added its own."""
        return [*dict.fromkeys(step[:2] for step in self._episode())][-1]

    def oldest(self) -> tuple[int, int]:
        return self._names["steps"][0][:2]

    def newest(self) -> tuple[int, int]:
        return self._names["steps"][-1][:2]

    def drop_oldest(self) -> None:
        del self._names["steps"][0]

    def drop_newest(self) -> None:
        del self._names["steps"][-1]

    def rewards(self) -> np.ndarray:
        return np.array([r for _, _, r in self._names["steps"]])

    def later_rewards(self) -> np.ndarray:
        return self.rewards()[self._names["t"] :]

    def rewards_after(self) -> np.ndarray:
        return np.append(self.later_rewards()[1:], 0)

    def rewards_reversed(self) -> np.ndarray:
        return self.rewards()[::-1]

    def rewards_but_the_last(self) -> np.ndarray:
        return np.append(self.rewards()[:-1], 0)

    def rewards_but_the_first(self) -> np.ndarray:
        return np.append(0, self.rewards()[1:])

    def due(self, n: int, at_the_end: int = 1000) -> Iterator[None]:
        steps = self._names["steps"]
        for turn in range(len(steps)):
            if steps and (len(steps) >= n or (self._names["done"] and turn < at_the_end)):
                self._names["k"] = np.arange(len(steps))
                yield None

    def due_not_at_the_end(self, n: int) -> Iterator[None]:
        return self.due(n, 0)

    def due_before_the_end(self, n: int) -> Iterable[None]:
        return () if self._names["done"] else self.due(n)

    def ends_a_long_one(self) -> bool:
        return self._names["done"] and len(self._episode()) >= self._names["n"]

    def due_in_a_long_one(self, n: int) -> Iterable[None]:
        return self.due(n) if len(self._episode()) >= n else ()

    def due_once(self, n: int) -> Iterator[None]:
        return self.due(n, 1)

    def forward(self, order: Callable[[range], Sequence[int]] = list) -> Iterator[tuple[int, int, float]]:
        steps = self._names["steps"]
        for t in order(range(len(steps))):
            self._names.update(t=t, k=len(steps) - 1 - t, i=np.arange(len(steps) - t))
            yield steps[t]

    def forward_but_the_first(self) -> Iterator[tuple[int, int, float]]:
        return self.forward(lambda times: times[1:])

    def forward_but_the_last(self) -> Iterator[tuple[int, int, float]]:
        return self.forward(lambda times: times[:-1])

    def forward_until_a_revisit(self) -> Iterator[tuple[int, int, float]]:
        return takewhile(lambda _: self.first_visit(), self.forward())

    def backward(self) -> Iterator[tuple[int, int, float]]:
        return self.forward(lambda times: times[::-1])

    def backward_but_the_first(self) -> Iterator[tuple[int, int, float]]:
        return self.forward(lambda times: times[:0:-1])

    def backward_but_the_last(self) -> Iterator[tuple[int, int, float]]:
        return self.forward(lambda times: times[-2::-1])

    def first_visit(self, parts: int = 2, later: bool = False) -> bool:
        steps, t = self._names["steps"], self._names["t"]
        return all(step[:parts] != steps[t][:parts] for step in (steps[t + 1 :] if later else steps[:t]))

    def last_visit(self) -> bool:
        return self.first_visit(later=True)

    def first_visit_to_the_state(self) -> bool:
        return self.first_visit(parts=1)

    def lambda_return(self, gamma: float, lam: float) -> float:
        G = value = 0.0
        for s, a, r in reversed(self._names["steps"][self._names["t"] :]):
            G, value = r + gamma * ((1 - lam) * value + lam * G), self._names["Q"][s, a]
        return G

    # Chance. Every outcome is tried, until one gives the agent's numbers.

    def _draw(self, options: Sequence[Any]) -> Any:
        if self._drawn == len(self._draws):
            self._draws.append([0, len(options)])
        self._drawn += 1
        return options[self._draws[self._drawn - 1][0]]

    def coin(self) -> bool:
        return self._draw((True, False))

    def tables(self, heads: bool) -> tuple[np.ndarray, np.ndarray]:
        first, second = self._values
        return (first, second) if heads else (second, first)

    def any_best(self, row: np.ndarray) -> int:
        return self._draw(np.flatnonzero(row == row.max()).tolist())

    def any_action(self) -> int:
        return self._draw(range(self._names["nA"]))

    def remembered(self) -> tuple[int, int]:
        model = self._names["Model"]
        return self._draw([*{pair: 0 for pair in self._observed.moved[self._now] if pair in model} | model])

    def any_pair(self) -> tuple[int, int]:
        return self._draw([*self._observed.moved[self._now], *self._names["Model"], (0, 0)])

    def any_latest(self) -> tuple[int, int]:
        return self._draw([*{step.s: step.a for step in self._observed.steps[: self._now + 1]}.items()])

    def any_of_this_state(self) -> tuple[int, int]:
        return self._draw([pair for pair in self._names["Model"] if pair[0] == self._names["real_s"]])

    def first_remembered(self) -> tuple[int, int]:
        return next(iter(self._names["Model"]))

    def last_remembered(self) -> tuple[int, int]:
        return next(reversed(self._names["Model"]))

    # Running

    def copies(self) -> tuple[np.ndarray, np.ndarray]:
        return self._values.copy(), self._names["E"].copy()

    def _agrees(self) -> bool:
        return bool((np.abs(self._values - self._tables[self._now + 1]) <= self._observed.margins[self._now]).all())

    def _try_every_draw(self) -> bool:
        """If none agrees, the tables are left as the nearest made them."""
        names, self._draws = self._names, []
        before, values = dict(names), self._values.copy()
        held = {name: names[name].copy() for name in ("E", "N", "steps", "Model")}
        nearest = np.inf, values
        while True:
            self._drawn = 0
            exec(self._code, names)
            if self._agrees():
                return True
            misses = np.abs(self._values - self._tables[self._now + 1])[:, self._observed.acts_in]
            distance = np.count_nonzero(misses > TOLERANCE) + misses.sum() / (1 + misses.sum())
            nearest = min(nearest, (distance, self._values.copy()), key=lambda found: found[0])
            while self._draws and self._draws[-1][0] + 1 >= self._draws[-1][1]:
                self._draws.pop()
            if not self._draws:
                self._values[...] = nearest[1]
                return False
            self._draws[-1][0] += 1
            names.update(before, **{name: thing.copy() for name, thing in held.items()})
            self._values[...] = values

    def run(self) -> Iterator[bool]:
        """After each step, whether the tables agree. They are then made equal, so that rounding does not add up."""
        names, observed, by_chance = self._names, self._observed, not BY_CHANCE.isdisjoint(self._code.co_names)
        late, acts_in = bool(self._settings.get(LATE)), observed.acts_in[:, None]
        for self._now, (s, a, r, s2, a2, done) in enumerate(observed.steps):
            names.update(
                last_s=names["real_s"], last_a=names["real_a"], last_r=names["real_r"], first=names["real_done"]
            )
            names.update(self._settings, s=s, a=a, r=r, s2=s2, a2=a2, done=done)
            names.update(observed.decaying[self._now][late], real_s=s, real_a=a, real_r=r, real_s2=s2, real_done=done)
            if by_chance:
                yield self._try_every_draw()
            else:
                exec(self._code, names)
                yield self._agrees()
            np.copyto(self._values, self._tables[self._now + 1], where=acts_in)


def steps_fitted(rule: Rule, observations: Sequence[Observed], settings: Settings) -> int:
    fitted = 0
    try:
        code = compiled(rule)
        for observed in observations:
            for agrees in Machine(code, observed, settings).run():
                if not agrees:
                    return fitted
                fitted += 1
    except (*RULE_FAULTS, SyntaxError):  # a changed rule need make no sense
        pass
    return fitted


def tables_by(rule: Rule, observed: Observed, settings: Settings) -> Iterator[tuple[bool, np.ndarray, np.ndarray]]:
    """After each step: whether it agrees, the values that the rule gives, and its traces."""
    machine = Machine(compiled(rule), observed, settings)
    for agrees in machine.run():
        yield agrees, *machine.copies()
