"""Why is this number what it is? Every step that changed one Q value, and that pair's trace over time."""

from bisect import bisect_right
from operator import attrgetter, itemgetter
from typing import NamedTuple

from training.engine.loop import Loop, Watch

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
    def __init__(self, side: Loop, cell: tuple[int, int], action: int) -> None:
        self.side, self.cell, self.action = side, cell, action
        self.initial = float(getattr(side.agent, "initial_q", 0.0))
        self.covered = 0
        self.updates: list[Update] = []
        self.traces: list[tuple[int, float]] = []  # (step, trace), whenever it changed

    def watcher(self, side: Loop) -> Watch | None:
        if side is not self.side:
            return None
        state, action = side.world.state_at(*self.cell), self.action

        def watch(step: int, s: int, a: int, r: float, s2: int, delta: float, reason: str, ending: str | None) -> None:
            if step != self.covered + 1:
                return
            self.covered = step
            if state is None:
                return
            before = self.updates[-1].after if self.updates else self.initial
            if (after := side.row(state)[action]) != before:
                self.updates.append(Update(step, s, a, r, delta, before, after))
                if len(self.updates) > MOST:
                    self._merge_oldest()
            if (trace := side.trace(state, action)) != (self.traces[-1][1] if self.traces else 0.0):
                self.traces.append((step, trace))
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
