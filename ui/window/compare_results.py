"""An experiment's results as they come in, and the runs behind them. It has no widgets."""

from contextlib import ExitStack, closing
from time import perf_counter

from training.analysis.comparison import Comparison
from training.analysis.frames import AgentFrame, capture
from training.analysis.panels import Panel
from training.analysis.trials import Span
from training.engine.jobs import Job, Progress
from training.engine.run import Run
from training.engine.setup import Setup
from training.formats.experiment import Experiment, Locate

FRAME_SECONDS = 0.5


class Results:
    """Making one checks the whole experiment, and loads its world."""

    def __init__(self, experiment: Experiment, locate: Locate) -> None:
        self.experiment = experiment
        self.comparison: Comparison | None = None if experiment.has_panels else experiment.comparison(locate)
        self.panels: list[Panel] = experiment.panels(locate) if experiment.has_panels else []
        self.frames: dict[
            int, tuple[AgentFrame, int]
        ] = {}  # a panel's index → its latest picture, and the step of that

    def play(self) -> Job[None]:
        return self.comparison.play() if self.comparison else self._play_panels()

    def _play_panels(self) -> Job[None]:
        """They take turns, so that a long one does not hold up the rest."""
        with ExitStack() as stack:
            playing = {}
            for index, panel in enumerate(self.panels):
                run = stack.enter_context(closing(panel.start()))
                playing[index] = run, panel.play(run)
                yield Progress("Starting", 0, len(self.panels))
            due = dict.fromkeys(playing, 0.0)
            while playing:
                for index, (run, job) in list(playing.items()):
                    if next(job, None) is None:
                        del playing[index]
                    if index not in playing or perf_counter() > due[index]:
                        self.frames[index] = capture(run).agents[0], run.step
                        due[index] = perf_counter() + FRAME_SECONDS
                    yield Progress("Drawing", len(self.panels) - len(playing), len(self.panels))

    @property
    def ending(self) -> str:
        diverged = sum(variant.diverged for variant in self.comparison.variants) if self.comparison else 0
        if diverged:
            return f"Done. {diverged:,} runs diverged; a curve ends where the first of its runs did."
        return "Done."


def played(setup: Setup, span: Span) -> Job[Run]:
    """A comparison's run at the end of the span, or where it diverged."""
    run, (last_step, last_episode) = Run(setup), span.ends
    while run.loop.step < last_step and run.loop.finished < last_episode and not run.loop.halted:
        run.forward(last_step, last_episode)
        done = run.loop.step if last_step == span.length else run.loop.finished
        yield Progress("Playing the run", done, span.length)
    yield from run.seek(run.step)
    return run


def played_panel(panel: Panel) -> Job[Run]:
    run = yield from panel.play()
    yield from run.seek(run.step)
    return run
