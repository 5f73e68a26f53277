"""ε-greedy: the best mean, and now and then any arm. Sutton and Barto, section 2.2."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from agents.bandits.base import PULL, UPDATE, Strategy, best_line
from agents.description import Line, Setting
from agents.settings import EPSILON

COIN = Line(
    "coin", "explore if a random number < ε", "{coin} against {epsilon}: {verdict}", says="The ε coin said {verdict}."
).as_headline()


class EpsilonGreedy(Strategy):
    name = "epsilon-greedy"
    title = "ε-greedy"
    summary = "Pulls the arm with the best mean, and a random one with chance ε."
    settings: ClassVar[tuple[Setting, ...]] = (replace(EPSILON, default=0.01),)
    pseudocode = (COIN, best_line("else: the arm with the best mean", "It had the highest mean."), PULL, UPDATE)

    epsilon: float

    def chance_to_explore(self) -> float:
        return self.epsilon

    def choose(self) -> np.ndarray:
        runs, arms = self.mean.shape
        epsilon = self.chance_to_explore()
        coins, luck = self.random.random_sample((2, runs))
        explore, any_arm = coins < epsilon, (luck * arms).astype(int)
        if self.note:
            self.note("coin", coin=coins[0], epsilon=epsilon, verdict="explore" if explore[0] else "exploit")
        return any_arm if explore.all() else np.where(explore, any_arm, self.best(self.mean))
