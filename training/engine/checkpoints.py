"""Snapshots to replay from, spaced by the time that a replay takes and kept within a budget of memory."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterable
from time import perf_counter
from typing import NamedTuple

from training.engine.fingerprints import fingerprint
from training.engine.loop import Loop, Snapshot

FIRST_BUDGET, LAST_BUDGET = 80_000_000, 230_000_000  # bytes: up to a million steps, and at most
MOST = 2000
NEARBY = 4  # the latest ones outlive any thinning, which keeps stepping back quick wherever the user is


class Pace(NamedTuple):
    """A snapshot is taken after this many seconds of work, and at least this many times its own cost."""

    seconds: float
    costs: float


WATCHED, UNATTENDED = Pace(0.02, 5), Pace(0.05, 25)


class Checkpoint(NamedTuple):
    step: int
    changes: int  # how many of the run's changes had been made
    snapshot: Snapshot
    fingerprint: str | None = None  # noted where restoring cannot be trusted to give the same tables

    @property
    def size(self) -> int:
        return sum(len(part.data) for part in self.snapshot)


class Checkpoints:
    """The one at step 0 always stays."""

    def __init__(self, loop: Loop, pace: Pace) -> None:
        self.pace = pace
        self.steps: list[int] = []
        self.pinned: set[int] = set()  # steps that thinning leaves
        self.size = 0
        self._taken: dict[int, Checkpoint] = {}  # in the order they were taken
        self._worked = self._cost = 0.0
        self.take(loop, 0)

    def __getitem__(self, step: int) -> Checkpoint:
        return self._taken[step]

    def __contains__(self, step: int) -> bool:
        return step in self._taken

    def take(self, loop: Loop, changes: int) -> None:
        self._worked = 0.0
        if loop.step not in self._taken:
            began, trusted = perf_counter(), all(side.agent.repeats_itself for side in loop.sides)
            self.add(Checkpoint(loop.step, changes, loop.snapshot(), None if trusted else fingerprint(loop)))
            self._cost = perf_counter() - began

    def add(self, checkpoint: Checkpoint) -> None:
        if checkpoint.step in self._taken:
            return
        self._taken[checkpoint.step] = checkpoint
        insort(self.steps, checkpoint.step)
        self.size += checkpoint.size
        budget = min(LAST_BUDGET, FIRST_BUDGET * max(1, self.steps[-1] / 1e6))
        while (self.size > budget or len(self.steps) > MOST) and self._thin():
            pass

    def renew(self, step: int) -> None:
        """Count it among the latest, which thinning spares."""
        self._taken[step] = self._taken.pop(step)

    def offer(self, loop: Loop, changes: int, seconds: float) -> None:
        """Count work done, and take a snapshot once replaying that work would keep a user waiting."""
        self._worked += seconds
        if self._worked > max(self.pace.seconds, self.pace.costs * self._cost):
            following = self.after(loop.step + 1)
            if following is None or following - loop.step > (loop.step - self.before(loop.step)) / 2:
                self.take(loop, changes)

    def before(self, step: int) -> int:
        """The latest checkpoint at or before a step."""
        return self.steps[bisect_right(self.steps, step) - 1]

    def after(self, step: int) -> int | None:
        """The earliest checkpoint at or after a step."""
        index = bisect_left(self.steps, step)
        return self.steps[index] if index < len(self.steps) else None

    def start_from(self, step: int) -> Checkpoint:
        self._worked = 0.0
        return self._taken[step]

    def forget_after(self, step: int) -> None:
        self.drop(self.steps[bisect_right(self.steps, step) :])

    def drop(self, steps: Iterable[int]) -> None:
        for step in steps:
            self.size -= self._taken.pop(step).size
        self.steps = [step for step in self.steps if step in self._taken]

    def _thin(self) -> bool:
        """Drop the few whose neighbours are closest, and never two in a row. Say whether any could go."""
        steps, spared = self.steps, {*list(self._taken)[-NEARBY:], *self.pinned}
        dropped: set[int] = set()
        for index in sorted(range(1, len(steps) - 1), key=lambda i: steps[i + 1] - steps[i - 1]):
            if 50 * len(dropped) < len(steps) and not {index - 1, index + 1} & dropped and steps[index] not in spared:
                dropped.add(index)
        self.drop(steps[index] for index in dropped)
        return bool(dropped)
