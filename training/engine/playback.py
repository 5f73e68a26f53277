"""Moving through a run. Going back means replaying from a checkpoint, with the same code that ran forward."""

from bisect import bisect_right
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from itertools import chain, repeat
from operator import attrgetter
from time import perf_counter
from typing import Protocol

from training.engine.breakpoints import any_of
from training.engine.checkpoints import WATCHED, Checkpoint, Checkpoints, Pace
from training.engine.fingerprints import fingerprint, matches
from training.engine.interventions import Branch, Change, MapChange
from training.engine.jobs import Job, Progress
from training.engine.loop import FOREVER, Loop, ReplayDiffers, Watch, Watcher
from training.engine.record import Record
from training.engine.setup import Setup
from worlds.errors import InputError
from worlds.finite import World

CHUNK_SECONDS = 0.003
SLICE_SECONDS = 0.01
STEP_OF = attrgetter("step")


class HistoryLost(InputError):
    """Something needs steps that cannot be replayed."""


class Observer(Protocol):
    """Gathers something from every step. It has seen those up to `covered`, and ignores any but the next."""

    covered: int

    def watcher(self, side: Loop) -> Watch | None: ...

    def forget_after(self, step: int) -> None: ...


class Playback:
    """A loop, the branch that it follows, and the checkpoints along it. Without a `pace` it only goes forward.

    Steps that came from a file, or from someone else's code, are in doubt: before one is shown, its stretch is
    replayed from one checkpoint to the next and held against that. If they disagree, the history is lost. The
    checkpoints can then still be shown, and the run goes on from `lost_until`.
    """

    def __init__(self, setup: Setup, branch: Branch | None = None, pace: Pace | None = WATCHED) -> None:
        self.setup, self.loop = setup, setup.start()
        self.branch = branch or Branch()
        self.observers: list[Observer] = []
        self.records: list[Record | None] = []  # one for each side, if the current step was recorded
        self.checkpoints = Checkpoints(self.loop, pace) if pace else None
        self.stale = False  # whether the loop has to be restored before it can be used
        self.doubted_until = 0 if all(spec.algorithm.repeats_itself for spec in setup.agents) else FOREVER
        self.stored_until = 0  # the steps up to this one came from a file
        self.lost_until = 0
        self._confirmed: list[range] = []
        self._made = 0  # how many of the branch's changes the loop has had
        self._chunk = 1
        self.loop.sides[0].forced = self.branch.actions
        self._arrive()

    @property
    def step(self) -> int:
        return self.loop.step

    @property
    def history_bytes(self) -> int:
        return (self.checkpoints.size if self.checkpoints else 0) + sum(side.log.size for side in self.loop.sides)

    @property
    def given_world(self) -> World:
        """The world as the user last gave it, before any change at a set step."""
        edits = [change for change in self.branch.changes[: self._made] if isinstance(change, MapChange)]
        return edits[-1].world if edits else self.setup.world

    def close(self) -> None:
        for side in self.loop.sides:
            side.agent.close()

    def take_up(self, stored: Sequence[Checkpoint], lost_until: int) -> None:
        """Take on the history that a file holds, which must include the branch's end."""
        assert self.checkpoints
        self.checkpoints.pinned |= {self.branch.end, lost_until}
        for checkpoint in stored:
            self.checkpoints.add(checkpoint)
        self.stored_until, self.doubted_until = self.branch.end, max(self.doubted_until, self.branch.end)
        self.lost_until = self.checkpoints.after(lost_until) or 0

    # Forward

    def forward(
        self,
        until: int = FOREVER,
        last_episode: int = FOREVER,
        watchers: Sequence[Watcher] = (),
        seconds: float = SLICE_SECONDS,
    ) -> object:
        """Go on for about `seconds` at most, and no further than a milestone. Return what a watcher stopped it with."""
        loop, deadline = self.loop, perf_counter() + seconds
        while loop.step < until and loop.finished < last_episode and not loop.halted:
            began, start = perf_counter(), loop.step
            hit = self._advance(min(until, start + self._chunk), last_episode, watchers)
            now = perf_counter()
            if self.checkpoints:
                self.checkpoints.offer(loop, self._made, now - began)
            # Size the next chunk to a few milliseconds, whatever a step costs this agent.
            self._chunk = max(1, int(min(4 * self._chunk, (loop.step - start) * CHUNK_SECONDS / (now - began + 1e-7))))
            self._arrive()
            if hit or loop.at_milestone or now > deadline or self._in_doubt(loop.step + 1, replaying=False):
                return hit
        return None

    def recorded_step(self, watchers: Sequence[Watcher] = (), pause_at: Sequence[int | None] = ()) -> object:
        """One step forward, with a record of it. `pause_at` asks, for each side, for the tables after that entry."""
        loop = self.loop
        if loop.halted:
            return None
        records = [Record(side.world, paused_at=at) for side, at in zip(loop.sides, chain(pause_at, repeat(None)))]
        began = perf_counter()
        with ExitStack() as stack:
            for side, record in zip(loop.sides, records):
                stack.enter_context(side.recording(record))
            hit = self._advance(loop.step + 1, FOREVER, watchers)
        if self.checkpoints:  # a replay does not pay for the record
            self.checkpoints.offer(loop, self._made, (perf_counter() - began) / 4)
        self._arrive()
        self.records = [record if record.world is side.world else None for side, record in zip(loop.sides, records)]
        return hit

    def _advance(self, until: int, last_episode: int, watchers: Sequence[Watcher]) -> object:
        watcher = any_of([*(observer.watcher for observer in self.observers), *watchers])
        branch, step = self.branch, self.loop.step
        stops = [change.step for change in branch.changes[self._made : self._made + 1]]
        if step < branch.end:
            stops.append(branch.end)
        if self.checkpoints and step < self.doubted_until:
            stops.append(self.checkpoints.after(step + 1) or FOREVER)
        self.records, self.stale = [], True
        try:
            hit = self.loop.advance(min([until, *stops]), last_episode, watcher)
        except ReplayDiffers:
            if self.checkpoints:
                self.lose_history(self.loop.step + 1)
            raise
        except Exception:
            if self.loop.step > branch.end:
                branch.end, branch.fingerprint = self.loop.step, None
            raise
        self.stale = False
        return hit

    def _arrive(self) -> None:
        """Make the changes that belong after this step, and check the state if it has been here before."""
        branch, loop = self.branch, self.loop
        while self._made < len(branch.changes) and branch.changes[self._made].step <= loop.step:
            self._apply(branch.changes[self._made])
            self._made += 1
        if loop.step > branch.end:
            branch.end, branch.fingerprint = loop.step, None
        loop.excuse(branch.end)
        if branch.fingerprint and loop.step == branch.end and not matches(loop, branch.fingerprint):
            raise ReplayDiffers(f"Replaying the run does not give the values that it had at step {branch.end:,}.")

    def _apply(self, change: Change) -> None:
        self._chunk = 1
        if isinstance(change, MapChange):
            self.loop.change_world(change.world)
        else:
            self.loop.change_setting(change.name, change.value, change.side)

    # To any step

    def seek(self, step: int, pause_at: Sequence[int | None] = ()) -> Job[None]:
        """Stand at a step, with its record. In lost history: at the nearest checkpoint in that direction."""
        origin, lost_before = self.step, self.lost_until
        try:
            yield from self._confirm(step)
            if self.lost_until < max(1, step):
                return (yield from self._replay_with_record(step, pause_at))
        except (ReplayDiffers, HistoryLost):
            if self.lost_until == lost_before:
                raise
            if self.lost_until < step:
                return (yield from self.seek(step, pause_at))
        assert self.checkpoints
        self._restore((self.checkpoints.after(step) or 0) if step > origin else self.checkpoints.before(step))

    def _replay_with_record(self, step: int, pause_at: Sequence[int | None] = ()) -> Job[None]:
        yield from self.replay_to(max(0, step - 1))
        if step > 0:
            self.recorded_step(pause_at=pause_at)

    def replay_to(self, step: int, doing: str = "Replaying") -> Job[None]:
        """Stand at a step, without a record of it."""
        checkpoints = self.checkpoints
        if checkpoints and step not in checkpoints and (self.stale or step != self.step):
            yield from self._confirm(step)
            self.require_history(step)
        start = checkpoints.before(step) if checkpoints else 0
        if self.stale or not start <= self.step <= step:
            self._restore(start)
        yield from self._replay(step, doing)

    def refresh(self) -> Job[None]:
        """Get ready to take the next step: rebuild a stale state, and move on past any history that is lost."""
        here = self.step
        yield from self._confirm(here + 1)
        with suppress(ReplayDiffers, HistoryLost):
            yield from self.replay_to(max(min(here, self.branch.end), self.lost_until))
        if self.stale or self.step < self.lost_until:
            yield from self.replay_to(self.lost_until)

    def require_history(self, step: int) -> None:
        if step < self.lost_until:
            raise HistoryLost(f"That needs the steps before {self.lost_until:,}, which cannot be replayed.")

    def _replay(self, step: int, doing: str) -> Job[None]:
        start = self.step
        while self.step < step:
            if self.loop.halted:
                raise ReplayDiffers(f"Replaying the run stops before step {step:,}. {self.loop.halted}")
            self.forward(step)
            if self.step < step:
                yield Progress(doing, self.step - start, step - start)

    def _restore(self, step: int) -> None:
        self.note_the_end()
        self._load(step)
        self.stale = False
        self._arrive()

    def _load(self, step: int) -> None:
        """Put the loop as a checkpoint has it. It stays stale until the changes of that step are made."""
        assert self.checkpoints
        checkpoint = self.checkpoints.start_from(step)
        self.records, self.stale, self._chunk, self._made = [], True, 1, checkpoint.changes
        try:
            self.loop.restore(checkpoint.snapshot, self.given_world)
            if self.step != step:
                raise ValueError(f"it is that of step {self.step}")
        except (ValueError, LookupError, TypeError, OverflowError) as error:
            if isinstance(error, InputError) or step > self.stored_until:
                raise
            raise InputError(f"The saved state of step {step:,} is damaged: {error!r:.100}.") from error
        if checkpoint.fingerprint and not matches(self.loop, checkpoint.fingerprint):
            raise ReplayDiffers(
                "This agent cannot be rewound: it keeps its table where no copy of it reaches. Reset it."
            )

    def note_the_end(self) -> None:
        """Before leaving the last step, note what a replay has to come back to."""
        if self.step == self.branch.end and not self.stale:
            self.branch.fingerprint = self.branch.fingerprint or fingerprint(self.loop)
            if self.checkpoints and self.step <= self.doubted_until:
                self.checkpoints.take(self.loop, self._made)

    def _in_doubt(self, step: int, replaying: bool = True) -> bool:
        if not (self.checkpoints and self.lost_until < step <= min(self.doubted_until, self.branch.end)):
            return False
        return not any(step in steps for steps in self._confirmed) and (replaying or step - 1 in self.checkpoints)

    def _confirm(self, step: int) -> Job[None]:
        """Replay the stretch that a doubted step lies in, and lose the history unless it ends as it did."""
        checkpoints = self.checkpoints
        if not (checkpoints and self._in_doubt(step)):
            return
        self.note_the_end()
        start, stop = checkpoints.before(step - 1), checkpoints.after(step)
        if stop is None:
            return  # the user has just changed these steps, so there is nothing to hold them against
        known, agrees = set(checkpoints.steps), False
        logs = [(side.log, side.log.lengths) for side in self.loop.sides]
        self._restore(stop)
        expected = fingerprint(self.loop)
        self._restore(start)
        try:
            yield from self._replay(stop, "Checking the replay")
            agrees = matches(self.loop, expected)
        except ReplayDiffers:
            pass
        finally:  # also when it is cancelled
            if not agrees:
                self.stale = True
                checkpoints.drop([taken for taken in checkpoints.steps if taken not in known])
                for log, lengths in logs:
                    log.cut_to(*lengths)  # the replay may have ended more episodes than the whole run did
                for observer in self.observers:
                    observer.forget_after(start)
        if agrees:
            self._confirmed.append(range(start + 1, stop + 1))
        else:
            self.lose_history(stop)

    def lose_history(self, step: int) -> None:
        """A replay of this step has disagreed, so none that is in doubt for the same reason can be trusted."""
        assert self.checkpoints
        branch = self.branch
        last = min(self.stored_until if step <= self.stored_until else self.doubted_until, branch.end)
        self.lost_until = max(self.lost_until, self.checkpoints.before(last))
        self.checkpoints.pinned.add(self.lost_until)
        self.observers.clear()
        if self.lost_until < step:  # no state was kept after it, as when the agent has crashed
            branch.end, branch.fingerprint, branch.changes = self.lost_until, None, self.changes_until(self.lost_until)
            self.forget_after(self.lost_until)

    # Over many steps

    def search_back(self, watchers: Sequence[Watcher]) -> Job[tuple[int, object] | None]:
        """The latest earlier step on which a watcher fires, and what it returned. The run is left anywhere."""
        assert self.checkpoints
        origin = until = self.step - 1
        while until > self.lost_until:
            yield from self._confirm(until)
            if until <= self.lost_until:
                break
            start, found = self.checkpoints.before(until - 1), None
            yield from self.replay_to(start)
            while self.step < until:
                if hit := self.forward(until, watchers=watchers):
                    found = self.step, hit
                yield Progress("Searching back", origin - until + self.step - start, origin)
            if found:
                return found
            until = start
        return None

    def catch_up(self, observer: Observer, doing: str) -> Job[None]:
        """Show an observer the steps that it has missed. The run is left anywhere."""
        while observer.covered < self.branch.end:
            covered = observer.covered
            yield from self._confirm(covered + 1)
            self.require_history(covered)
            if observer.covered == covered:
                yield from self.replay_to(covered, doing)
                self.forward(self.branch.end)
            if observer.covered == covered:
                return  # the loop has halted
            yield Progress(doing, observer.covered, self.branch.end)

    def forget_after(self, step: int) -> None:
        """The steps after this one are about to change."""
        step = max(self.lost_until, step)
        if self.checkpoints:
            self.checkpoints.forget_after(step)
        self._confirmed = [range(steps.start, min(steps.stop, step + 1)) for steps in self._confirmed]
        for observer in self.observers:
            observer.forget_after(step)
        for side in self.loop.sides:
            side.log.forget_after(step)

    def changes_until(self, step: int) -> list[Change]:
        return self.branch.changes[: bisect_right(self.branch.changes, step, key=STEP_OF)]
