"""Monte Carlo control, for you to finish. Check it with:

python3 start.py check examples/starter_monte_carlo.py --against monte-carlo
"""

import random

import numpy as np


class MyAgent:
    def __init__(
        self, n_states: int, n_actions: int, alpha: float = 0.1, gamma: float = 0.9, epsilon: float = 0.1
    ) -> None:
        self.n_actions, self.alpha, self.gamma, self.epsilon = n_actions, alpha, gamma, epsilon
        self.Q = np.zeros((n_states, n_actions))
        self.steps: list[tuple[int, int, float]] = []  # this episode's (s, a, r)

    def choose_action(self, s: int) -> int:
        """Your turn, 1: with chance 1 − ε, choose at random among the best actions only."""
        return random.randrange(self.n_actions)

    def learn(self, s: int, a: int, r: float, s_next: int, done: bool) -> None:
        """Your turn, 2: remember the step. If done, move each visit toward its return, and forget the steps."""
