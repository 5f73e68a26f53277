"""Many runs of a bandit strategy at once."""

from typing import NamedTuple

import numpy as np

from agents.bandits.base import Strategy
from training.engine.jobs import Job, Progress
from training.engine.pulling import pull, slot_luck
from training.engine.setup import AgentSpec
from worlds.slots import Slots

BATCH_CELLS = 50_000  # runs × arms at a time, which keeps the arrays in the processor's cache


class BanditCurves(NamedTuple):
    """Means over the runs, for each step."""

    mean_reward: np.ndarray
    regret: np.ndarray
    best_arm_share: np.ndarray


def play_bandit(spec: AgentSpec, slots: Slots, steps: int, runs: int, seed: int) -> Job[BanditCurves]:
    assert issubclass(spec.algorithm, Strategy)
    chances = np.array(slots.chances)
    gaps = chances.max() - chances
    sums = np.zeros((3, steps))
    batch = BATCH_CELLS // len(chances)
    for first in range(0, runs, batch):
        count = min(batch, runs - first)
        strategy, luck = spec.algorithm(len(chances), spec.settings, seed + first, count), slot_luck(seed + first)
        for step in range(steps):
            arms, rewards = pull(strategy, chances, luck)
            lost = gaps[arms]
            sums[:, step] += np.count_nonzero(rewards), lost.sum(), count - np.count_nonzero(lost)
            if step % 50 == 0:
                yield Progress(spec.algorithm.name, first * steps + count * step, runs * steps)
    rewards, lost, best = sums / runs
    return BanditCurves(rewards, lost.cumsum(), best)
