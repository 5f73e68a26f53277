"""Where a lesson's card stops: the first step, after the one that it opens at, on which something happens."""

from collections.abc import Sequence

from training.engine.breakpoints import any_of
from training.engine.jobs import Job, Progress
from training.engine.loop import FOREVER, Loop, Step, Watch, Watcher
from training.engine.planning import Planning
from training.engine.run import Run
from worlds.errors import InputError

MOST_STEPS = 5_000_000  # after which a stop is taken to be one that never comes


class Stop:
    """Observes a run. It is no breakpoint, so it cannot be removed, and it sees driven steps too."""

    covered = FOREVER  # it joins a run before the steps that it is about

    def __init__(self, watchers: Sequence[Watcher], after: int, pauses: bool = True) -> None:
        """With no watchers, the stop is the step `after` itself."""
        self._watcher, self.after, self.pauses = any_of(watchers), after, pauses
        self.step: int | None = None if watchers else after

    def watcher(self, side: Loop) -> Watch | None:
        is_past = self.step is not None and side.step >= self.step
        if is_past or not (fires := self._watcher and self._watcher(side)):
            return None

        def watch(step: Step) -> bool:
            if fires(step) and self.after < step.number <= (self.step or FOREVER):
                self.step = step.number
                return self.pauses
            return False

        return watch

    def forget_after(self, step: int) -> None:
        if self._watcher and self.step is not None and self.step > step:
            self.step = None

    def reach(self, run: Run) -> Job[None]:
        """Stand at the stop, whatever breakpoints lie before it. A run that diverges stops where it does."""
        yield from run.refresh()
        while not (run.loop.halted or (self.step is not None and self.step <= run.branch.end)):
            if run.step > self.after + MOST_STEPS:
                raise InputError(f"The card's stop has not come in {MOST_STEPS:,} steps.")
            run.forward(self.step or FOREVER)
            yield Progress("Playing to the card's stop", run.step)
        yield from run.seek(min(run.branch.end, FOREVER if self.step is None else self.step))


def all_converged(run: Run) -> Watcher:
    planners = [side for side in run.loop.sides if isinstance(side, Planning)]
    return lambda _: lambda step: step.ending and all(side.agent.converged for side in planners)
