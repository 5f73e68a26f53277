"""A run: what a person does to it, and the branches that this leaves."""

from contextlib import suppress
from copy import deepcopy
from dataclasses import replace

from training.engine.breakpoints import Breakpoint
from training.engine.checkpoints import WATCHED, Pace
from training.engine.interventions import Branch, MapChange, SettingChange
from training.engine.jobs import Job, Progress
from training.engine.loop import FOREVER, ReplayDiffers
from training.engine.playback import HistoryLost, Observer, Playback
from training.engine.setup import Setup
from worlds.errors import InputError
from worlds.finite import World


class Run(Playback):
    """A change made in the past starts a new branch, and the old one is set aside."""

    def __init__(self, setup: Setup, branch: Branch | None = None, pace: Pace | None = WATCHED) -> None:
        super().__init__(setup, branch, pace)
        self.other_branches: list[Branch] = []
        self.breakpoints: list[Breakpoint] = []

    @property
    def pauses(self) -> list[int | None]:
        """For each side, the line at which the step on show is paused."""
        return [record.paused_at if record else None for record in self.records]

    def seal(self) -> Job[None]:
        """Make sure that the branch has its fingerprint, as it must before it is saved or set aside."""
        self.note_the_end()
        if not self.branch.fingerprint:
            here, pauses = self.step, self.pauses
            yield from self.seek(self.branch.end)
            self.note_the_end()
            yield from self.seek(here, pauses)

    def keep_state_at(self, step: int) -> Job[None]:
        """Make sure of a checkpoint there. The run is left anywhere."""
        assert self.checkpoints
        if step not in self.checkpoints:
            yield from self.replay_to(step)
            self.checkpoints.take(self.loop, self._made)
        self.checkpoints.renew(step)

    def observe(self, observer: Observer, doing: str) -> Job[None]:
        """Show an observer the whole run, and from now on each new step."""
        step, pauses = self.step, self.pauses
        self.observers.append(observer)
        try:
            yield from self.catch_up(observer, doing)
        except (GeneratorExit, InputError):
            self.observers = [other for other in self.observers if other is not observer]
            raise
        yield from self.seek(step, pauses)

    def keep_this_step(self) -> Job[None]:
        """Make sure of checkpoints on both sides of the current step, as far as it can be replayed."""
        here, pauses = self.step, self.pauses
        with suppress(ReplayDiffers, HistoryLost):
            yield from self.keep_state_at(here)
            yield from self.keep_state_at(max(0, here - 1))
        yield from self.return_to(here, pauses)

    def return_to(self, step: int, pauses: list[int | None]) -> Job[None]:
        """Stand as the run stood: with a record of the step, if it had one."""
        assert self.checkpoints
        if not pauses and step in self.checkpoints:
            yield from self.replay_to(step)
        elif self.stale or (step, pauses) != (self.step, self.pauses):
            yield from self.seek(min(step, self.branch.end), pauses)

    def change_setting(self, name: str, value: object, side: int = 0) -> Job[None]:
        """The moves that were driven or scripted after this step stay, so that they can be tried under it."""
        setting = self.loop.sides[side].agent.setting(name)
        if not setting.live:
            raise InputError(f"{name} cannot change in the middle of a run.")
        change = SettingChange(self.step, name, setting.read(value), side)
        agent = self.loop.sides[side].agent
        agent.check_change(self.loop.sides[side].world, agent.current_settings() | {name: change.value})
        yield from self._branch(last_action=FOREVER)
        self.forget_after(self.step)
        # Changes at one step are replayed in their order, so only the very last of them can be overwritten.
        # γ never is, since it leaves a mark on a planner's values even between two steps.
        last = self._revocable_change()
        if isinstance(last, SettingChange) and replace(last, value=change.value) == change and name != "gamma":
            self.branch.changes.pop()
            self._made -= 1
        self.branch.changes.append(change)
        self._arrive()

    def change_map(self, world: World) -> Job[None]:
        """`world` must be fit to run, and have the same actions."""
        step = yield from self._ready_to_redo()
        for side in self.loop.sides:
            side.agent.check_change(world, side.agent.current_settings())
        yield from self._branch(last_action=step + 1)
        self._redo(step)
        if isinstance(last := self._revocable_change(), MapChange) and last.step == step:
            self.branch.changes.pop()  # so that undoing an edit also undoes what it did to the agent
        self.branch.changes.append(MapChange(step, world))
        yield from self.seek(step)

    def drive(self, action: int) -> Job[None]:
        """Take the next step with this action. The step before is redone, since its update may have used another."""
        step, side = (yield from self._ready_to_redo()), self.loop.sides[0]
        world, s = side.world, side.standing().acts_from
        if s is None:
            raise InputError(f"{side.agent.title} cannot be driven.")
        if action not in (offered := world.actions_of(s)):
            raise InputError(f"The actions of {world.label(s)} are: {', '.join(world.actions[a] for a in offered)}.")
        yield from self._branch(last_action=step + 1)
        self.branch.actions[step + 1] = action
        self._redo(step)
        yield from self.replay_to(step)
        self.recorded_step()

    def _revocable_change(self) -> SettingChange | MapChange | None:
        """The last change, unless a checkpoint has it built in."""
        changes, checkpoints = self.branch.changes, self.checkpoints
        built_in = checkpoints[checkpoints.steps[-1]].changes if checkpoints else 0
        return changes[-1] if len(changes) > built_in else None

    def _ready_to_redo(self) -> Job[int]:
        """Find out now whether a doubted step can be replayed, since afterwards there is nothing to hold it against."""
        if 0 < (step := self.step) <= self.doubted_until:
            yield from self.keep_this_step()
            yield from self._confirm(step)
            yield from self.return_to(step, [])
        return self.step

    def _redo(self, step: int) -> None:
        self.forget_after(step - 1)
        if self.checkpoints and 0 < self.lost_until >= step:
            # That step cannot be redone, but an edit made after it can, and it may have ended an episode.
            self._load(self.lost_until)
            for side in self.loop.sides:
                side.log.forget_episodes_after(side.finished)
        self.stale = True

    def _branch(self, last_action: int) -> Job[None]:
        """Make the current step the end of the run, and set aside what came after it."""
        step = self.step
        if step < self.branch.end:
            yield from self.seal()
            self.require_history(step)
            self.other_branches.append(old := self.branch)
            actions = {at: action for at, action in old.actions.items() if at <= last_action}
            self._follow(Branch(self.changes_until(step), actions, step))
        self._doubt_until(step)
        self.branch.fingerprint = None

    def _doubt_until(self, step: int) -> None:
        """The steps after this one are no longer those of a file."""
        self.stored_until = min(self.stored_until, step)
        if self.doubted_until < FOREVER:
            self.doubted_until = min(self.doubted_until, step)

    def bring_back(self, index: int) -> Job[None]:
        """Swap the current branch for one that was set aside, and go to its end."""
        yield from self.seal()
        here, current, wanted = self.step, self.branch, self.other_branches[index]
        shared = current.shared_until(wanted)
        if not self._passes_through_the_loss(wanted, shared):
            self.require_history(0)
        history = deepcopy(self.checkpoints), self.lost_until, [deepcopy(side.log) for side in self.loop.sides]
        self._follow(replace(wanted))
        self._redo(shared)
        try:
            yield from self._replay_with_record(wanted.end)
        except (InputError, GeneratorExit) as error:
            self._follow(current)
            self._redo(shared)
            self.checkpoints, self.lost_until, logs = history
            for side, log in zip(self.loop.sides, logs):
                side.log = log
            if isinstance(error, InputError):
                yield from self.seek(here)
            raise
        self._doubt_until(max(shared, self.lost_until))
        self.other_branches[index:] = *self.other_branches[index + 1 :], current

    def _passes_through_the_loss(self, branch: Branch, shared: int) -> bool:
        """Whether the state that the run goes on from, after its lost history, is one of this branch's too."""
        assert self.checkpoints
        lost, built_in = self.lost_until, self.checkpoints[self.lost_until].changes
        return (
            lost <= min(shared + 1, branch.end)
            and branch.changes[:built_in] == self.branch.changes[:built_in]
            and all(change.step >= lost for change in branch.changes[built_in:])
        )

    def _follow(self, branch: Branch) -> None:
        self.branch = branch
        self.loop.sides[0].forced = branch.actions
        self.loop.excuse(branch.end)


def play_again(setup: Setup, branch: Branch, breakpoints: list[Breakpoint]) -> Job[Run]:
    """The same world, moves, changes and breakpoints, with whatever the code now makes of them."""
    run = Run(setup, Branch(list(branch.changes), dict(branch.actions)))
    run.breakpoints = [point for point in breakpoints if point.kind in setup.breakpoint_kinds]
    while run.step < branch.end and not run.loop.halted:
        run.forward(branch.end)
        yield Progress("Running it again", run.step, branch.end)
    run.branch.changes = run.changes_until(run.step)
    yield from run.seek(run.step)
    return run
