"""A bandit strategy at a row of slot machines. A step is one pull."""

from __future__ import annotations  # or these would import numpy.random at every start

import numpy as np

from agents.bandits.base import Strategy
from agents.facts import Pull, Reason
from training.engine.loop import FOREVER, Loop, Series, Standing, Step, Watcher, Words
from worlds.finite import World
from worlds.slots import Slots

ROUND = 100  # pulls that the episode keys move by


def slot_luck(seed: int) -> np.random.RandomState:
    return np.random.RandomState([seed, 2])


def pull(
    strategy: Strategy, chances: np.ndarray, luck: np.random.RandomState, forced: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """One pull in each of the strategy's runs: the arms, and what they paid."""
    arms = strategy.choose() if forced is None else np.array([forced])
    rewards = luck.random_sample(len(arms)) < chances[arms]
    if strategy.note:
        strategy.note("pull", Pull(int(arms[0]), int(rewards[0]), Reason.POLICY if forced is None else Reason.DRIVEN))
    strategy.learn(arms, rewards)
    return arms, rewards


class Pulling(Loop):
    words = Words("rounds of 100 pulls", "Next win", (Series("Regret", "pull", lambda log: log.total),))
    saved = ("luck", "regret", "wins")

    agent: Strategy
    world: Slots

    def __init__(self, agent: Strategy, world: Slots, seed: int) -> None:
        super().__init__(agent, world, seed)
        self.luck = slot_luck(seed)
        self.chances = np.array(world.chances)
        self.regret, self.wins = 0.0, 0

    @classmethod
    def suits(cls, world: World) -> bool:
        return isinstance(world, Slots)

    def advance(self, until: int, last_episode: int = FOREVER, watcher: Watcher | None = None) -> object:
        watch, hit, best = watcher(self) if watcher else None, None, max(self.world.chances)
        while self.step < until and self.finished < last_episode and not hit:
            self.began = self.step - self.step % ROUND
            self.step += 1
            arms, rewards = pull(self.agent, self.chances, self.luck, self.forced.get(self.step))
            arm, r = int(arms[0]), int(rewards[0])
            self.regret += best - self.world.chances[arm]
            self.wins += r
            self.finished = self.step // ROUND
            self.log.add(self.step, self.step, r, self.regret, self.wins, 0)
            if watch:
                reason = Reason.DRIVEN if self.step in self.forced else Reason.POLICY
                hit = watch(Step(self.step, 0, arm, r, 0, 0.0, reason, "goal" if r else None))
        return hit

    def standing(self) -> Standing:
        return Standing(goals=self.wins, acts_from=0)

    def position(self) -> str:
        return f"Pull {self.step:,} · regret {self.regret:,.1f}"
