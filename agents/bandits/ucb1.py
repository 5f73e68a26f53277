"""UCB1, the bound of Auer, Cesa-Bianchi and Fischer. Sutton and Barto, section 2.7, with c = √2."""

from math import log

import numpy as np

from agents.bandits.base import PULL, UPDATE
from agents.bandits.ucb import BONUS_NUMBERS, HIGHEST, UCB
from agents.description import Line


class UCB1(UCB):
    name = "ucb1"
    title = "UCB1"
    summary = "Pulls the best mean plus a bonus for doubt, √(2 ln N / n)."
    pseudocode = (Line("bonus", "bonus ← √(2 ln N / n), each arm", BONUS_NUMBERS), HIGHEST, PULL, UPDATE)

    def bonuses(self) -> np.ndarray:
        return np.sqrt(2 * log(self.N) / self.n)
