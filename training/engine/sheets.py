"""Copies of an agent's tables, one kind of sheet for each role. They stay as they are while the run moves on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nsmallest
from itertools import chain, islice
from typing import cast

import numpy as np

from agents.description import Table
from agents.facts import Place

MOST_LISTED = 100  # of what may be millions

Rows = list[list[float]] | list[float]  # a table as an agent holds it: Q[s][a], or V[s]
PolicyRule = Callable[[], Callable[[list[float]], Sequence[float]]]  # gives what turns a state's values into chances


@dataclass(frozen=True)
class Sheet:
    table: Table


@dataclass(frozen=True)
class Numbers(Sheet):
    """Values or counts: array[s, a], or array[s]. An action that a state lacks has −∞."""

    array: np.ndarray

    def at(self, s: int, a: int | None) -> float:
        return float(self.array[s] if self.table.by == "state" else self.array[s, a])


@dataclass(frozen=True)
class Traces(Sheet):
    traces: Mapping[Place, float]  # only those that are not 0

    def at(self, s: int, a: int | None) -> float:
        return self.traces.get((s, None if self.table.by == "state" else a), 0.0)

    def dense(self, states: int, actions: int) -> np.ndarray:
        dense = np.zeros((states, 1 if self.table.by == "state" else actions))
        for (s, a), trace in self.traces.items():
            dense[s, a or 0] = trace
        return dense[:, 0] if self.table.by == "state" else dense


@dataclass(frozen=True)
class Policy(Sheet):
    chances: Callable[[int], Sequence[float]]  # of each action in a state; worked out only for the rows in view


@dataclass(frozen=True)
class Model(Sheet):
    steps: Mapping[tuple[int, int], tuple[int, int, float, int, *tuple[object, ...]]]  # (s, a) → s, a, r, s′, …


@dataclass(frozen=True)
class Listed(Sheet):
    """A list in an order of its own, whose rows are not the states."""


@dataclass(frozen=True)
class Pending(Listed):
    latest: Sequence[tuple[int, int, int, float]]  # its place in the queue, s, a, r


@dataclass(frozen=True)
class Queue(Listed):
    highest: Sequence[tuple[int, int, float]]  # s, a and its priority, in order
    length: int


@dataclass(frozen=True)
class Tables:
    """All that an agent knows. The first sheet is its estimate."""

    sheets: Sequence[Sheet]
    chosen: np.ndarray | None = None  # [s, a] → its chance, where the arrows are not simply the greedy actions

    @cached_property
    def numbers(self) -> list[Numbers]:
        return [sheet for sheet in self.sheets if isinstance(sheet, Numbers)]

    @cached_property
    def trace_sheets(self) -> list[Traces]:
        return [sheet for sheet in self.sheets if isinstance(sheet, Traces)]

    @property
    def estimate(self) -> Numbers:
        return self.numbers[0]

    @property
    def traces(self) -> Mapping[Place, float]:
        """Those of the first table of traces, which the picture of the world shows."""
        return self.trace_sheets[0].traces if self.trace_sheets else {}

    @property
    def state_values(self) -> Numbers | None:
        return next((s for s in self.numbers if (s.table.role, s.table.by) == ("values", "state")), None)

    @property
    def shown(self) -> list[Sheet]:
        return [sheet for sheet in self.sheets if sheet.table.shown]

    def __getitem__(self, attribute: str) -> np.ndarray:
        return next(sheet.array for sheet in self.numbers if sheet.table.attribute == attribute)

    def best(self, states: Sequence[int] | np.ndarray) -> np.ndarray:
        """[i, a] → whether the agent would take that action in the i-th of these states, exploring aside."""
        if self.chosen is not None:
            return self.chosen[states] > 0
        values = self.estimate.array[states]
        return values == values.max(axis=1, keepdims=True)


def as_array(rows: Rows | np.ndarray) -> np.ndarray:
    if isinstance(rows, np.ndarray) or not isinstance(rows[0], list):
        return np.array(rows, float)
    width = len(rows[0])
    return np.fromiter(chain.from_iterable(cast(list[list[float]], rows)), float, width * len(rows)).reshape(-1, width)


def copy_tables(agent: object, tables: Sequence[Table]) -> Tables:
    sheets: list[Sheet] = []
    for table in tables:
        sheets.append(COPIERS[table.role](table, getattr(agent, table.attribute), sheets))
    given = (getattr(agent, table.attribute) for table in tables if table.role == "policy")
    chosen = next((policy for policy in given if isinstance(policy, np.ndarray)), None)
    if chosen is None and tables and tables[0].by == "state" and (merits := _first_by_pair(sheets)) is not None:
        best = merits == merits.max(axis=1, keepdims=True)  # V ranks no actions, so the arrows follow this table
        chosen = best / np.maximum(1, best.sum(axis=1, keepdims=True))
    return Tables(sheets, chosen)


def _first_by_pair(sheets: Sequence[Sheet]) -> np.ndarray | None:
    by_pair = (s for s in sheets if isinstance(s, Numbers) and (s.table.role, s.table.by) == ("values", "pair"))
    return next((sheet.array for sheet in by_pair), None)


def _policy(table: Table, policy: np.ndarray | PolicyRule, earlier: Sequence[Numbers]) -> Policy:
    if isinstance(policy, np.ndarray):
        return Policy(table, lambda s: policy[s])
    chances, merits = policy(), _first_by_pair(earlier)
    rows = earlier[0].array if merits is None else merits
    return Policy(table, lambda s: chances(rows[s].tolist()))


def _pending(table: Table, queue: Sequence[tuple[int, int, float]], _: object) -> Pending:
    latest = enumerate(islice(reversed(queue), MOST_LISTED))
    return Pending(table, [(len(queue) - back, *step) for back, step in latest][::-1])


def _queue(table: Table, priorities: Mapping[tuple[int, int], float], _: object) -> Queue:
    highest = nsmallest(MOST_LISTED, ((-priority, pair) for pair, priority in priorities.items()))
    return Queue(table, [(*pair, -negated) for negated, pair in highest], len(priorities))


# Each takes the table, the agent's attribute, and the sheets that are already made.
COPIERS: dict[str, Callable[..., Sheet]] = {
    "values": lambda table, rows, _: Numbers(table, as_array(rows)),
    "counts": lambda table, rows, _: Numbers(table, as_array(rows)),
    "traces": lambda table, traces, _: Traces(table, dict(traces)),
    "model": lambda table, steps, _: Model(table, dict(steps)),
    "pending": _pending,
    "queue": _queue,
    "policy": _policy,
}
