"""Many runs of a bandit strategy at once."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from agents.bandits.base import Strategy
from training.engine.jobs import Job, Progress
from training.engine.pulling import Machines
from training.engine.setup import AgentSpec
from worlds.luck import CHOICES, PAYOUTS, Luck, LuckOfEach, generator
from worlds.slots import Slots
from worlds.testbed import NormalArms

BATCH_CELLS = 50_000  # runs × arms at a time, which keeps the arrays in the processor's cache
MOST_APART = 2000  # runs at a time that each have random numbers drawn ahead
PULLS_AHEAD = 1000


class BanditCurves(NamedTuple):
    """Means over the runs, for each step."""

    mean_reward: np.ndarray
    regret: np.ndarray
    best_arm_share: np.ndarray


def _strategy_of(spec: AgentSpec) -> type[Strategy]:
    assert issubclass(spec.algorithm, Strategy)
    return spec.algorithm


def batches_of(spec: AgentSpec, slots: Slots, runs: int, seed: int) -> list[range]:
    """The seeds of the runs that `play_bandit` plays together."""
    size = BATCH_CELLS // len(slots.actions)
    if _strategy_of(spec).runs_apart or isinstance(slots, NormalArms):
        size = min(size, MOST_APART)
    seeds = range(seed, seed + runs)
    return [seeds[first : first + size] for first in range(0, runs, size)]


def play_batch(spec: AgentSpec, slots: Slots, steps: int, seeds: range) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each pull, every run's reward, and what it lost against the best arm, which is 0 if it pulled that.

    If the strategy has `runs_apart`, a run depends on its seed alone. Otherwise it depends on the batch too.
    """
    algorithm, pulls, arms = _strategy_of(spec), min(steps, PULLS_AHEAD), len(slots.actions)
    algorithm.check_arms(slots)
    choices = LuckOfEach(seeds, CHOICES, 2 * pulls) if algorithm.runs_apart else None
    strategy = algorithm(arms, spec.settings, seeds[0], len(seeds), choices)
    payouts: Luck = generator(seeds[0], PAYOUTS)
    if algorithm.runs_apart or isinstance(slots, NormalArms):  # so that every strategy meets the same testbeds
        payouts = LuckOfEach(seeds, PAYOUTS, pulls + arms)
    machines = Machines(slots, len(seeds), payouts)
    for _ in range(steps):
        yield machines.pull(strategy)[1:]


def play_bandit(spec: AgentSpec, slots: Slots, steps: int, runs: int, seed: int) -> Job[BanditCurves]:
    sums = np.zeros((3, steps))
    for seeds in batches_of(spec, slots, runs, seed):
        for step, (rewards, lost) in enumerate(play_batch(spec, slots, steps, seeds)):
            sums[:, step] += rewards.sum(), lost.sum(), len(seeds) - np.count_nonzero(lost)
            if step % 50 == 0:
                yield Progress(spec.algorithm.name, (seeds[0] - seed) * steps + len(seeds) * step, runs * steps)
    rewards, lost, best = sums / runs
    return BanditCurves(rewards, lost.cumsum(), best)
