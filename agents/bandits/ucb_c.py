"""Upper confidence bounds, with c for how much doubt counts. Sutton and Barto, section 2.7."""

from math import log

import numpy as np

from agents.bandits.base import PULL, best_line
from agents.bandits.book import Estimator, update_line
from agents.description import Line, Setting
from agents.facts import Bonuses


class UCBWithC(Estimator):
    name = "ucb-c"
    title = "UCB with c"
    summary = "The book's UCB: untried arms first, and then the highest Q + c√(ln t / n)."
    settings = (Setting("c", "c", 2.0, "How much an arm gains from being little tried.", high=1000),)
    pseudocode = (
        Line("untried", "an untried arm, if there is one", "arm {a:action}", says="It was untried.").as_headline(),
        Line("bonus", "else: bonus ← c·√(ln t / n)", "t = {t}: {bonuses:list}"),
        best_line("pick the highest Q + bonus", "It had the highest Q + bonus."),
        PULL,
        update_line("(1/n)", "(1/{n})"),
    )

    c: float

    def choose(self) -> np.ndarray:
        t, untried = self.t + 1, self.n == 0
        bonuses = self.c * np.sqrt(log(t) / (self.n + untried))
        scores = np.where(untried, np.inf, self.Q + bonuses)
        arms = self.argmax(scores)
        if self.note and untried[0].any():
            self.note("untried", a=int(arms[0]))
        elif self.note:
            self.note("bonus", Bonuses(bonuses[0]), t=t)
            self.note_best(scores, arms)
        return arms
