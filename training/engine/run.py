"""A run and its timeline. Going back means replaying from a checkpoint, with the same code that ran forward."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from operator import attrgetter
from time import perf_counter
from typing import Any, Protocol

from training.engine.breakpoints import Breakpoint, any_of
from training.engine.checkpoints import Checkpoints
from training.engine.interventions import Branch, Change, MapChange, SettingChange
from training.engine.jobs import Job, Progress
from training.engine.loop import FOREVER, Loop, Watch, Watcher
from training.engine.record import Record
from training.engine.setup import Setup
from worlds.errors import InputError
from worlds.grid import World

CHUNK_SECONDS = 0.003
SLICE_SECONDS = 0.01
STEP_OF = attrgetter("step")


class ReplayDiffers(InputError):
    """Replaying did not lead to the state that was noted, so what it shows cannot be trusted."""


class Observer(Protocol):
    """Gathers something from every step. It has seen those up to `covered`, and ignores any but the next."""

    covered: int

    def watcher(self, side: Loop) -> Watch | None: ...

    def forget_after(self, step: int) -> None: ...


class Run:
    def __init__(self, setup: Setup, branch: Branch | None = None, rewindable: bool = True) -> None:
        self.setup, self.loop = setup, setup.start()
        self.branch = branch or Branch()
        self.other_branches: list[Branch] = []
        self.breakpoints: list[Breakpoint] = []
        self.observers: list[Observer] = []
        self.records: list[Record | None] = []  # one for each side, if the current step was recorded
        self.checkpoints = Checkpoints(self.loop) if rewindable else None
        self.stale = False  # whether the process has to be restored before it can be used
        self._chunk = 1
        self.loop.sides[0].forced = self.branch.actions
        self._arrive()

    @property
    def step(self) -> int:
        return self.loop.step

    @property
    def history_bytes(self) -> int:
        return (self.checkpoints.size if self.checkpoints else 0) + sum(side.log.size for side in self.loop.sides)

    def close(self) -> None:
        for side in self.loop.sides:
            side.agent.close()

    # Moving

    def forward(
        self,
        until: int = FOREVER,
        last_episode: int = FOREVER,
        watchers: Sequence[Watcher] = (),
        seconds: float = SLICE_SECONDS,
    ) -> Any:
        """Go on for about `seconds` at most, and no further than a milestone. Return what a watcher stopped it with."""
        loop, deadline = self.loop, perf_counter() + seconds
        while loop.step < until and loop.finished < last_episode and not loop.halted:
            began, start = perf_counter(), loop.step
            hit = self._advance(min(until, start + self._chunk), last_episode, watchers)
            now = perf_counter()
            if self.checkpoints:
                self.checkpoints.offer(loop, now - began)
            # Size the next chunk to a few milliseconds, whatever a step costs this agent.
            self._chunk = max(1, int(min(4 * self._chunk, (loop.step - start) * CHUNK_SECONDS / (now - began + 1e-7))))
            self._arrive()
            if hit or loop.at_milestone or now > deadline:
                return hit
        return None

    def recorded_step(self, watchers: Sequence[Watcher] = (), pause_at: Sequence[int | None] = ()) -> Any:
        """One step forward, with a record of it. `pause_at` asks, for each side, for the tables after that entry."""
        loop = self.loop
        if loop.halted:
            return None
        records = [Record(side.world, paused_at=at) for side, at in zip(loop.sides, [*pause_at, None, None])]
        began = perf_counter()
        with ExitStack() as stack:
            for side, record in zip(loop.sides, records):
                stack.enter_context(side.recording(record))
            hit = self._advance(loop.step + 1, FOREVER, watchers)
        if self.checkpoints:
            self.checkpoints.offer(loop, (perf_counter() - began) / 4)  # a replay does not pay for the record
        self._arrive()
        self.records = [record if record.world is loop.world else None for record in records]
        return hit

    def _advance(self, until: int, last_episode: int, watchers: Sequence[Watcher]) -> Any:
        watcher = any_of([*(observer.watcher for observer in self.observers), *watchers])
        branch, step = self.branch, self.loop.step
        upcoming = branch.changes[bisect_right(branch.changes, step, key=STEP_OF) :][:1]
        until = min(until, *(change.step for change in upcoming), branch.end if step < branch.end else FOREVER)
        self.records, self.stale = [], True
        try:
            hit = self.loop.advance(until, last_episode, watcher)
        except Exception:
            if self.loop.step > branch.end:
                branch.end, branch.fingerprint = self.loop.step, None
            raise
        self.stale = False
        return hit

    def _arrive(self) -> None:
        """Make the changes that belong after this step, and check the state if it has been here before."""
        branch, loop = self.branch, self.loop
        first = bisect_left(branch.changes, loop.step, key=STEP_OF)
        for change in branch.changes[first : bisect_right(branch.changes, loop.step, key=STEP_OF)]:
            self._apply(change)
        if loop.step > branch.end:
            branch.end, branch.fingerprint = loop.step, None
        elif branch.fingerprint and loop.step == branch.end and branch.fingerprint != loop.fingerprint():
            raise ReplayDiffers(f"Replaying the run does not give the values that it had at step {branch.end:,}.")

    def _apply(self, change: Change) -> None:
        self._chunk = 1
        if isinstance(change, MapChange):
            self.loop.change_world(change.world)
        else:
            self.loop.change_setting(change.name, change.value, change.side)

    def replay_to(self, step: int, doing: str = "Replaying") -> Job[None]:
        """Stand at a step, without a record of it."""
        checkpoint = self.checkpoints.before(step) if self.checkpoints else 0
        if self.stale or not checkpoint <= self.step <= step:
            self._restore(checkpoint)
        start = self.step
        while self.step < step:
            if self.loop.halted:
                raise ReplayDiffers(f"Replaying the run stops before step {step:,}. {self.loop.halted}")
            self.forward(step)
            if self.step < step:
                yield Progress(doing, self.step - start, step - start)

    def refresh(self) -> Job[None]:
        """Rebuild the current step's state, if an error or a cancelled change has left it stale."""
        yield from self.replay_to(self.step)

    def _restore(self, checkpoint: int) -> None:
        assert self.checkpoints
        self._note_fingerprint()
        self.checkpoints.restore(self.loop, checkpoint)
        self.records, self.stale, self._chunk = [], False, 1
        self._arrive()

    def seek(self, step: int, pause_at: Sequence[int | None] = ()) -> Job[None]:
        """Stand at a step, with its record."""
        yield from self.replay_to(max(0, step - 1))
        if step > 0:
            self.recorded_step(pause_at=pause_at)

    def search_back(self, watchers: Sequence[Watcher]) -> Job[tuple[int, Any] | None]:
        """The latest earlier step on which a watcher fires, and what it returned. The run is left anywhere."""
        assert self.checkpoints
        origin = until = self.step - 1
        while until > 0:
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
        if observer.covered < self.branch.end:
            yield from self.replay_to(observer.covered, doing)
            while self.step < self.branch.end and not self.loop.halted:
                self.forward(self.branch.end)
                yield Progress(doing, self.step, self.branch.end)

    def seal(self) -> Job[None]:
        """Make sure that the future has its fingerprint, as it must before it is saved or set aside."""
        self._note_fingerprint()
        if not self.branch.fingerprint:
            here = self.step
            yield from self.replay_to(self.branch.end)
            self._note_fingerprint()
            yield from self.seek(here)

    def _note_fingerprint(self) -> None:
        if self.step == self.branch.end and not self.stale and not self.branch.fingerprint:
            self.branch.fingerprint = self.loop.fingerprint()

    # Intervening

    def change_setting(self, name: str, value: object, side: int = 0) -> Job[None]:
        agent = self.loop.sides[side].agent
        setting = agent.setting(name)
        if not setting.live:
            raise InputError(f"{name} cannot change in the middle of a run.")
        change = SettingChange(self.step, name, setting.read(value), side)
        yield from self._branch()
        # Changes at one step are replayed in their order, so only the very last of them can be overwritten.
        changes = self.branch.changes
        overwrites = (
            changes and isinstance(changes[-1], SettingChange) and replace(changes[-1], value=change.value) == change
        )
        if overwrites and name != "gamma":  # γ leaves a mark on a planner's values, even between two steps
            changes.pop()
        changes.append(change)
        self._forget_after(self.step, still_valid=True)
        self._apply(change)

    def change_map(self, world: World) -> Job[None]:
        step, checked = self.step, world.checked()
        yield from self._branch()
        changes = self.branch.changes
        if changes and isinstance(changes[-1], MapChange) and changes[-1].step == step:
            changes.pop()  # so that undoing an edit also undoes what it did to the agent
        changes.append(MapChange(step, checked))
        self._forget_after(step - 1)
        yield from self.seek(step)

    def drive(self, action: int) -> Job[None]:
        """Take the next step with this action. The step before is redone, since its update may have used another."""
        step = self.step
        yield from self._branch()
        self.branch.actions[step + 1] = action
        self._forget_after(step - 1)
        yield from self.replay_to(step)
        self.recorded_step()

    def _branch(self) -> Job[None]:
        """Make the current step the end of the run, and set aside what came after it."""
        if self.step < self.branch.end:
            yield from self.seal()
            old, step = self.branch, self.step
            self.other_branches.append(old)
            actions = {at: action for at, action in old.actions.items() if at <= step + 1}
            self._follow(Branch([change for change in old.changes if change.step <= step], actions, step))
        self.branch.fingerprint = None

    def bring_back(self, index: int) -> Job[None]:
        """Swap the current future for one that was set aside, and go to its end."""
        yield from self.seal()
        here, current = self.step, self.branch
        self._swap(index)
        try:
            yield from self.seek(self.branch.end)
        except (ReplayDiffers, GeneratorExit) as error:
            self._swap(self.other_branches.index(current))
            if isinstance(error, ReplayDiffers):
                yield from self.seek(here)
            raise

    def _swap(self, index: int) -> None:
        shared = self.branch.shared_until(self.other_branches[index])
        self.other_branches.append(self.branch)
        self._follow(self.other_branches.pop(index))
        self._forget_after(shared - 1)

    def _follow(self, branch: Branch) -> None:
        self.branch = branch
        self.loop.sides[0].forced = branch.actions

    def _forget_after(self, step: int, still_valid: bool = False) -> None:
        step = max(0, step)
        self.stale = self.stale or not still_valid
        if self.checkpoints:
            self.checkpoints.forget_after(step)
        for observer in self.observers:
            observer.forget_after(step)
        for side in self.loop.sides:
            side.log.forget_after(step)
