"""A comparison of bandit strategies. Their runs are played many at a time, as arrays."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from agents.bandits.base import Strategy
from training.analysis.bandit_runs import batches_of, play_batch
from training.analysis.comparison import Comparison, Variant
from training.analysis.measures import Quantity
from training.analysis.statistics import RunningMean
from training.analysis.trials import STEP, Span
from training.engine.setup import AgentSpec
from worlds.errors import InputError
from worlds.finite import World
from worlds.slots import Slots

FIRST_RUNS = 50  # a batch costs much the same up to about this size
MOST_PULLS = 1_000_000  # in a batch, whose every pull is held


class MeanReward(Quantity):
    name, title = "mean-reward", "Reward"


class Regret(Quantity):
    name, title = "regret", "Regret"
    bounds, lower_is_better = (0, inf), True


class BestArmShare(Quantity):
    name, title = "best-arm-share", "Pulls of the best arm"
    bounds, is_share = (0, 1), True


class Pulled(NamedTuple):
    """A batch of runs, summed up."""

    curves: RunningMean
    means: RunningMean
    diverged: int = 0

    def add_to(self, curves: RunningMean, means: RunningMean) -> None:
        curves.merge(self.curves)
        means.merge(self.means)


class BanditComparison(Comparison):
    """It always has the three measures of bandit.csv."""

    def _choose_measures(self, names: Sequence[str]) -> Sequence[type[Quantity]]:
        assert isinstance(self.world, Slots)
        if names or self.span.unit != STEP:
            raise InputError("Slot machines take steps, and no episodes or measures. Choose the charts with show.")
        for spec in self.agents:
            if not issubclass(spec.algorithm, Strategy):
                raise InputError(f"{spec.algorithm.name} is not a bandit strategy, so it cannot play slot machines.")
            spec.algorithm.check_arms(self.world)
        return MeanReward, Regret, BestArmShare

    def _in_order(self) -> Iterator[tuple[Variant, range]]:
        """A strategy whose runs depend on their batch plays them singly, so that each can be opened by its seed."""
        assert isinstance(self.world, Slots)
        most, first = max(1, MOST_PULLS // self.span.length), 0
        while first < self.runs:
            count = min(self.runs - first, most, max(FIRST_RUNS, 8 * first))
            for variant in self.variants:
                algorithm = variant.spec.algorithm
                assert issubclass(algorithm, Strategy)
                for seeds in batches_of(variant.spec, self.world, count, self.seed + first):
                    parts = [seeds] if algorithm.runs_apart else [range(seed, seed + 1) for seed in seeds]
                    yield from ((variant, part) for part in parts)
            first += count

    @staticmethod
    def _play(world: World, spec: AgentSpec, seeds: range, span: Span, measures: Sequence[type[Quantity]]) -> Pulled:
        assert isinstance(world, Slots)
        samples = np.empty((len(measures), span.length, len(seeds)))
        rewards, regret, best = samples
        for step, pulled in enumerate(play_batch(spec, world, span.length, seeds)):
            rewards[step], regret[step] = pulled
        best[:] = regret == 0
        regret.cumsum(axis=0, out=regret)
        return Pulled(RunningMean.of(samples), RunningMean.of(samples.mean(axis=1)))
