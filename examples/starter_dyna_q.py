"""Dyna-Q, for you to finish. Check it with:

python3 start.py check examples/starter_dyna_q.py --against dyna-q
"""

import random

import numpy as np


class MyAgent:
    def __init__(
        self,
        n_states: int,
        n_actions: int,
        alpha: float = 0.1,
        gamma: float = 0.9,
        epsilon: float = 0.1,
        planning_steps: int = 5,
    ) -> None:
        self.n_actions, self.alpha, self.gamma, self.epsilon = n_actions, alpha, gamma, epsilon
        self.Q = np.zeros((n_states, n_actions))
        self.planning_steps = planning_steps
        self.model: dict[tuple[int, int], tuple[float, int, bool]] = {}  # (s, a) → r, s_next, done

    def choose_action(self, s: int) -> int:
        """Your turn, 1: with chance 1 − ε, choose at random among the best actions only."""
        return random.randrange(self.n_actions)

    def learn(self, s: int, a: int, r: float, s_next: int, done: bool) -> None:
        """Your turn, 2: make Q-learning's update, put the step in the model, then replay planning_steps of them."""
