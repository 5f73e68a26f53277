"""Plays one run of a comparison, and measures it."""

from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np

from training.analysis.measures import Measure, Reading
from training.analysis.statistics import RunningMean
from training.engine.learning import Learning
from training.engine.loop import FOREVER, Step, Watch
from training.engine.setup import AgentSpec
from worlds.finite import World

EPISODE, STEP = "episode", "step"


class Span(NamedTuple):
    """How long each run is."""

    length: int
    unit: str = EPISODE

    @property
    def ends(self) -> tuple[int, int]:
        """The last step and the last episode, as `Loop.advance` and `Run.forward` take them."""
        return (self.length, FOREVER) if self.unit == STEP else (FOREVER, self.length)


class Trial(NamedTuple):
    curves: np.ndarray  # [measure, point], which is NaN from where the run diverged
    means: np.ndarray  # [measure], over the points that have a value; NaN if the run diverged
    diverged: bool

    def add_to(self, curves: RunningMean, means: RunningMean) -> None:
        curves.add(self.curves)
        means.add(self.means)


def play_trial(world: World, spec: AgentSpec, seed: int, span: Span, kinds: Sequence[type[Measure]]) -> Trial:
    loop = spec.start(world, seed)
    assert isinstance(loop, Learning)
    measures = [kind(loop) for kind in kinds]
    with closing(loop.agent):
        watch = _follow(loop, measures, span.unit)
        loop.advance(*span.ends, lambda _: watch)
        loop.check_values()
    reached = loop.step if span.unit == STEP else loop.finished
    whole = min(reached, span.length - 1) if loop.halted else span.length  # a diverged run has no last point
    curves = np.full((len(measures), span.length), np.nan)
    for curve, measure in zip(curves, measures):
        curve[:whole] = (measure.by_step() if span.unit == STEP else measure.by_episode())[:whole]
    if loop.halted or span.unit == EPISODE:
        return Trial(curves, curves.mean(axis=1), bool(loop.halted))
    return Trial(curves, np.ma.masked_invalid(curves).mean(axis=1).filled(np.nan), False)


def _follow(loop: Learning, measures: Sequence[Measure], unit: str) -> Watch | None:
    """Have the readings taken. A watch slows every step, so there is one only if some measure needs it."""
    readings = [measure for measure in measures if isinstance(measure, Reading)]
    watches: list[Watch] = [measure.see for measure in measures if measure.sees_steps]

    def read(*_: object) -> None:
        for measure in readings:
            measure.readings.append(measure.read())

    def watch_all(step: Step) -> None:
        for watch in watches:
            watch(step)

    if readings and unit == STEP:
        watches.append(read)
    elif readings:
        loop.on_episode = read
    return watch_all if len(watches) > 1 else next(iter(watches), None)
