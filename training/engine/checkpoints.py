"""Snapshots to replay from, spaced by the time that a replay takes and kept within a budget of memory."""

from bisect import bisect_right, insort
from time import perf_counter
from typing import Any

from training.engine.loop import Loop

REPLAY_SECONDS = 0.02
FIRST_BUDGET, LAST_BUDGET = 92_000_000, 300_000_000  # bytes: up to a million steps, and at most
MOST = 2000
NEARBY = 4  # the latest ones outlive any thinning, which keeps stepping back quick wherever the user is


class Checkpoints:
    def __init__(self, loop: Loop) -> None:
        self._steps: list[int] = []
        self._snapshots: dict[int, tuple[Any, int]] = {}  # in the order they were taken
        self._worked = self._cost = 0.0
        self.size = 0
        self.take(loop)

    def take(self, loop: Loop) -> None:
        self._worked = 0.0
        if loop.step in self._snapshots:
            return
        began = perf_counter()
        self._snapshots[loop.step] = _, size = loop.snapshot()
        self._cost = perf_counter() - began
        insort(self._steps, loop.step)
        self.size += size
        budget = min(LAST_BUDGET, FIRST_BUDGET * max(1, self._steps[-1] / 1e6))
        while (self.size > budget or len(self._steps) > MOST) and len(self._steps) > NEARBY + 2:
            self._thin()

    def offer(self, loop: Loop, seconds: float) -> None:
        """Count work done, and take a snapshot once replaying that work would keep a user waiting."""
        self._worked += seconds
        if self._worked > max(REPLAY_SECONDS, 5 * self._cost):
            near = self._steps[bisect_right(self._steps, loop.step) :][:1]
            gap = loop.step - self.before(loop.step)
            if not near or near[0] - loop.step > gap / 2:
                self.take(loop)

    def before(self, step: int) -> int:
        """The latest checkpoint at or before a step."""
        return self._steps[bisect_right(self._steps, step) - 1]

    def restore(self, loop: Loop, step: int) -> None:
        loop.restore(self._snapshots[step][0])
        self._worked = 0.0

    def forget_after(self, step: int) -> None:
        self._keep(self._steps[: bisect_right(self._steps, step)])

    def _thin(self) -> None:
        """Drop the few whose neighbours are closest, and never two in a row."""
        steps, latest = self._steps, list(self._snapshots)[-NEARBY:]
        dropped: set[int] = set()
        for index in sorted(range(1, len(steps) - 1), key=lambda i: steps[i + 1] - steps[i - 1]):
            if 50 * len(dropped) < len(steps) and not {index - 1, index + 1} & dropped and steps[index] not in latest:
                dropped.add(index)
        self._keep([step for index, step in enumerate(steps) if index not in dropped])

    def _keep(self, steps: list[int]) -> None:
        for step in set(self._steps).difference(steps):
            self.size -= self._snapshots.pop(step)[1]
        self._steps = steps
