"""A run's state as a saved run holds it: the logs, and some of the checkpoints."""

from collections.abc import Sequence
from typing import Any, NoReturn

from agents.state import Opaque
from training.engine.checkpoints import Checkpoint, Checkpoints
from training.engine.fingerprints import fingerprint
from training.engine.interventions import Change, MapChange
from training.engine.jobs import Job, Progress
from training.engine.loop import Watcher
from training.engine.packing import Packed, pack
from training.engine.playback import HistoryLost
from training.engine.run import Run
from training.formats.members import Members
from training.formats.schema import Fields
from training.students.faults import AgentError
from training.students.foreign import ForeignLearner
from training.students.stored import stored_state

# For the checkpoints that only make rewinding quick. A student's each take a call to their process.
MOST, MOST_OF_A_STUDENT, BUDGET = 128, 16, 4_000_000
LEAST_STRIDE = 1024


class StandInRun(Run):
    """A student's run whose code has not been allowed to run. Only its stored steps can be shown."""

    lost_with_code = 0  # what `lost_until` would be, were the code running

    def take_up(self, stored: Sequence[Checkpoint], lost_until: int) -> None:
        assert self.checkpoints
        self.checkpoints.drop([0])
        self.checkpoints.pinned.update(checkpoint.step for checkpoint in stored)
        super().take_up(stored, self.branch.end)
        self.lost_with_code, self.stale = lost_until, True

    def _refuse(self) -> NoReturn:
        names = " and ".join(s.algorithm.name for s in self.setup.agents if issubclass(s.algorithm, ForeignLearner))
        raise HistoryLost(f"That needs the code of {names}, which has not been allowed to run.")

    def require_history(self, step: int) -> None:
        if step != self.branch.end:
            self._refuse()

    def _advance(self, until: int, last_episode: int, watchers: Sequence[Watcher]) -> object:
        self._refuse()

    def _branch(self, last_action: int) -> Job[None]:
        self._refuse()

    def bring_back(self, index: int) -> Job[None]:
        self._refuse()

    def _apply(self, change: Change) -> None:
        """Each stored state has its step's changes built in."""


def history_of(run: Run, members: Members) -> Job[dict[str, Any]]:
    """The run must be sealed. It is left as it stood."""
    yield from run.keep_this_step()
    here, pauses, checkpoints = run.step, run.pauses, run.checkpoints
    assert checkpoints
    if run.branch.end not in checkpoints:
        yield from run.keep_state_at(run.branch.end)
    if isinstance(run, StandInRun):
        steps, lost_until = list(checkpoints.steps), run.lost_with_code
    else:
        steps, lost_until = _steps_to_store(run, checkpoints, here), run.lost_until
    stored: list[dict[str, Any]] = []
    for step in steps:
        checkpoint = checkpoints[step]
        if any(isinstance(part, Opaque) for part in checkpoint.snapshot):
            yield from run.replay_to(step)
            checkpoint = _without_pickles(run)
            yield Progress("Saving", len(stored), len(steps))
        names = [members.add("states", part.data) for part in checkpoint.snapshot if isinstance(part, Packed)]
        stored.append({"step": step, "changes": checkpoint.changes, "members": names})
    yield from run.return_to(here, pauses)
    logs = [members.add_state("logs", side.log.state()) for side in run.loop.sides]
    return {"lost_until": lost_until, "logs": logs, "checkpoints": stored}


def _steps_to_store(run: Run, checkpoints: Checkpoints, here: int) -> list[int]:
    """Those that opening needs, and others evenly spread. A built-in agent's start needs no storing."""
    end, is_students = run.branch.end, run.setup.runs_user_code
    room = min(MOST_OF_A_STUDENT if is_students else MOST, BUDGET // checkpoints[end].size)
    stride = max(LEAST_STRIDE, 1 << (end // (room + 1)).bit_length())
    spread = (checkpoints.before(step) for step in range(stride, end, stride))
    steps = {0, *spread, checkpoints.before(max(0, here - 1)), checkpoints.before(here), run.lost_until, end}
    return sorted(steps if is_students else steps - {0})


def _without_pickles(run: Run) -> Checkpoint:
    parts: list[Packed | Opaque] = []
    for side in run.loop.sides:
        agent = side.agent
        parts += (
            (pack(side.own_state()), pack(stored_state(agent)))
            if isinstance(agent, ForeignLearner)
            else side.snapshot()
        )
    return Checkpoint(run.step, len(run.changes_until(run.step)), tuple(parts))


def checkpoints_from(history: Fields, run: Run, members: Members) -> list[Checkpoint]:
    """In order. Every part is Packed, so no byte of a file is ever unpickled."""
    found = []
    for fields in history.sections("checkpoints", most=2 * MOST):
        step, names = fields.whole("step", run.branch.end), fields.get("members", list)
        changes = fields.whole("changes", len(run.changes_until(step)))
        if len(names) != 2 * len(run.loop.sides) or changes < len(run.changes_until(step - 1)):
            raise fields.error(f"the state of step {step:,} is not whole")
        found.append(Checkpoint(step, changes, tuple(Packed(members.get(name, fields)) for name in names)))
    needed = {run.branch.end, 0} if run.setup.runs_user_code else {run.branch.end} - {0}
    if missing := needed - {checkpoint.step for checkpoint in found}:
        raise history.error(f"the state of step {max(missing):,} is missing")
    return sorted(found, key=lambda checkpoint: checkpoint.step)


def restore_logs(history: Fields, run: Run, members: Members) -> None:
    for side, name in zip(run.loop.sides, history.get("logs", list), strict=True):
        side.log.restore(members.state(name, history))


def hand_to_the_code(run: Run, stored: Sequence[Checkpoint]) -> list[Checkpoint]:
    """Have a student's new agent take each stored state in turn. Raises AgentError if the last does not fit."""
    assert run.checkpoints
    taken = []
    for checkpoint in (checkpoint for checkpoint in stored if checkpoint.step):
        edits = [c.world for c in run.branch.changes[: checkpoint.changes] if isinstance(c, MapChange)]
        run.stale = True
        try:
            run.loop.restore(checkpoint.snapshot, edits[-1] if edits else run.setup.world)
        except AgentError:
            if checkpoint is stored[-1]:
                raise
            continue
        taken.append(checkpoint._replace(snapshot=run.loop.snapshot(), fingerprint=fingerprint(run.loop)))
    return taken
