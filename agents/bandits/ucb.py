"""Upper confidence bounds, with the tutorial's bonus: an arm gets the benefit of the doubt."""

from math import sqrt

import numpy as np

from agents.bandits.base import PULL, UPDATE, Strategy, best_line
from agents.description import Line
from agents.facts import Bonuses

BONUS_NUMBERS = "N = {N}: {bonuses:list}"
HIGHEST = best_line("the arm with the best mean + bonus", "It had the highest mean + bonus.")


class UCB(Strategy):
    name = "ucb"
    title = "UCB"
    summary = "Pulls the best mean plus a bonus for doubt, √(√N / 2n), as in the tutorial."
    pseudocode = (Line("bonus", "bonus ← √(√N / 2n), each arm", BONUS_NUMBERS), HIGHEST, PULL, UPDATE)

    def bonuses(self) -> np.ndarray:
        return np.sqrt(sqrt(self.N) / (2 * self.n))

    def choose(self) -> np.ndarray:
        bonuses = self.bonuses()
        if self.note:
            self.note("bonus", Bonuses(bonuses[0]), N=self.N)
        return self.best(self.mean + bonuses)
