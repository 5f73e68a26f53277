"""Why is this number what it is? Every step that changed one value, and its trace over time."""

from bisect import bisect_right
from operator import attrgetter, itemgetter
from typing import NamedTuple

from agents.description import Table
from training.engine.loop import Loop, Step, Watch
from worlds.finite import Key

MOST = 50_000  # past this, the oldest updates are merged in twos, which keeps their sum


class Update(NamedTuple):
    step: int
    s: int
    a: int
    r: float
    delta: float
    before: float
    after: float
    steps: int = 1  # how many steps' updates this row stands for

    @property
    def change(self) -> float:
        return self.after - self.before


class Provenance:
    """Observes a run, noting each step on which one value changes."""

    def __init__(self, side: Loop, table: Table, key: Key, action: int | None) -> None:
        self.side, self.table, self.key, self.action = side, table, key, action
        self.initial = side.agent.initial_value_of(table)
        self.covered = 0
        self.updates: list[Update] = []
        self.traces: list[tuple[int, float]] = []  # (step, trace), whenever it changed

    def watcher(self, side: Loop) -> Watch | None:
        if side is not self.side:
            return None
        state, action = side.world.state_with(self.key), self.action
        if state is not None and action is not None and side.world.acts_in[state]:
            state = state if side.world.offered[state, action] else None  # an edit may have taken the action away
        read, read_trace = side.row_reader(state or 0, self.table), side.trace_reader(self.table.by)

        def watch(step: Step) -> None:
            if step.number != self.covered + 1:
                return
            self.covered = step.number
            if state is None:
                return
            before = self.updates[-1].after if self.updates else self.initial
            if (after := read()[action or 0]) != before:
                self.updates.append(Update(step.number, step.s, step.a, step.r, step.delta, before, after))
                if len(self.updates) > MOST:
                    self._merge_oldest()
            if (trace := read_trace(state, action)) != (self.traces[-1][1] if self.traces else 0.0):
                self.traces.append((step.number, trace))
                if len(self.traces) > MOST:
                    old = self.traces[: MOST // 2]
                    self.traces[: MOST // 2] = [max(two, key=itemgetter(1)) for two in zip(old[::2], old[1::2])]

        return watch

    def _merge_oldest(self) -> None:
        old = self.updates[: MOST // 2]
        self.updates[: MOST // 2] = [
            late._replace(before=early.before, steps=early.steps + late.steps)
            for early, late in zip(old[::2], old[1::2])
        ]

    def forget_after(self, step: int) -> None:
        keep = bisect_right(self.updates, step, key=attrgetter("step"))
        if keep < len(self.updates) and self.updates[keep].steps > 1:  # a merged row cannot be cut in two
            step = self.updates[keep - 1].step if keep else 0
        del self.updates[keep:]
        del self.traces[bisect_right(self.traces, step, key=itemgetter(0)) :]
        self.covered = min(self.covered, step)
