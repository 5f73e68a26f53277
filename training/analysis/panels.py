"""One picture in a figure of values: a setup, and the moment at which it is drawn."""

from dataclasses import dataclass, field

from training.engine.interventions import Branch
from training.engine.jobs import Job, Progress
from training.engine.loop import FOREVER
from training.engine.run import Run
from training.engine.setup import Setup
from worlds.errors import InputError


@dataclass(frozen=True)
class Panel:
    """Without a last step or episode, a planner is drawn once it has converged. A planner's episodes are its sweeps."""

    title: str
    setup: Setup
    last_step: int = FOREVER
    last_episode: int = FOREVER
    moves: dict[int, int] = field(default_factory=dict)  # step → the action to take
    layers: tuple[str, ...] = ()  # of the world's picture, if not the usual ones

    def start(self) -> Run:
        return Run(self.setup, Branch(actions=dict(self.moves)))

    def play(self, started: Run | None = None) -> Job[Run]:
        """The run at that moment, with its history, for the debugger. Give it a `started` run to watch it get there."""
        run = started or self.start()
        loop = run.loop
        while loop.step < self.last_step and loop.finished < self.last_episode and not loop.at_milestone:
            if loop.halted:
                raise InputError(f"{self.title}: {loop.halted}")
            run.forward(self.last_step, self.last_episode)
            yield Progress(self.title, loop.step)
        return run
