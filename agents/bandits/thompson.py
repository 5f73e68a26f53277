"""Thompson sampling: draw from what is believed of each arm, and trust the draws."""

import numpy as np

from agents.bandits.base import PULL, UPDATE, Strategy, best_line
from agents.description import Line
from agents.facts import Draws


class Thompson(Strategy):
    name = "thompson"
    title = "Thompson sampling"
    summary = "Draws a plausible probability for each arm, and pulls the highest draw."
    pseudocode = (
        Line("draw", "draw from Beta(1 + wins, 1 + losses)", "{draws:list}"),
        best_line("the arm with the highest draw", "It had the highest draw."),
        PULL,
        UPDATE,
    )
    needs_wins = True

    random: "np.random.RandomState"

    def choose(self) -> np.ndarray:
        losses = self.pulls - self.wins  # the pretend pull does not count here
        a, b = 1 + self.wins, 1 + losses
        draws = self.random.beta(a, b)
        if self.note:
            self.note("draw", Draws(draws[0], a[0], b[0]))
        return self.best(draws)
