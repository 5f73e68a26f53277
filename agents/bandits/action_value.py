"""The book's simple bandit: ε-greedy on estimates, which may start high. Sutton and Barto, sections 2.2 to 2.6."""

from dataclasses import replace

import numpy as np

from agents.bandits.base import PULL, Strategy, best_line
from agents.bandits.book import Estimator, update_line
from agents.bandits.epsilon_greedy import COIN
from agents.description import Line, Setting
from agents.settings import ALPHA, EPSILON, INITIAL_Q

STEP_SIZE = Setting(
    "step-size",
    "step size",
    "average",
    "constant uses α. average uses 1 / n on an arm's nth pull, which makes Q the mean of its rewards.",
    choices=("constant", "average"),
)


class ActionValue(Estimator):
    name = "action-value"
    title = "Action values"
    summary = "The book's ε-greedy, with sample averages or a constant α, and optimistic starts."
    settings = (EPSILON, INITIAL_Q, STEP_SIZE, replace(ALPHA, help="The step size, if step-size is constant."))
    pseudocode = (
        COIN,
        best_line("else: the arm with the highest Q", "It had the highest Q."),
        PULL,
        Line("size", "size is 1/n, or α if constant", "{step_size}: {size}"),
        update_line("size", "{size}"),
    )
    keeps_to_itself = tuple(kind for kind in Strategy.keeps_to_itself if kind != "explore")

    epsilon: float
    initial_q: float
    step_size: str
    alpha: float

    @property
    def initial_value(self) -> float:
        return self.initial_q

    def choose(self) -> np.ndarray:
        coins = self.random.random_sample(self.runs.shape)
        explore = coins < self.epsilon
        self.explored = bool(explore[0])
        if self.note:
            self.note("coin", coin=coins[0], verdict="explore" if self.explored else "exploit")
        arms = self.argmax(np.where(explore[:, None], 0.0, self.Q))  # to a run that explores, all arms are tied
        if self.note and not self.explored:
            self.note_best(self.Q, arms)
        return arms

    def step_sizes(self, pulls: np.ndarray) -> np.ndarray:
        sizes = 1 / pulls if self.step_size == "average" else np.full(len(pulls), self.alpha)
        if self.note:
            self.note("size", size=sizes[0])
        return sizes
