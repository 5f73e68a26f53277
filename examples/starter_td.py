"""TD(0) prediction, for you to finish. Check it with:

python3 start.py check examples/starter_td.py --against td
"""

import numpy as np


class MyPredictor:
    def __init__(self, n_states: int, alpha: float = 0.1, gamma: float = 0.9) -> None:
        self.alpha, self.gamma = alpha, gamma
        self.V = np.zeros(n_states)

    def learn(self, s: int, r: float, s_next: int, done: bool) -> None:
        """Your turn: move V[s] toward r plus the discounted value of s_next, or toward r alone if done."""
