"""SARSA(λ), for you to finish. docs/your-own-agent.md takes you from here to a passing check:

python main.py check examples/starter_agent.py --against sarsa-lambda
"""

import random
from collections import defaultdict


class MyAgent:
    def __init__(
        self,
        actions: list[int],
        learning_rate: float = 0.01,
        reward_decay: float = 0.9,
        e_greedy: float = 0.9,
        trace_decay: float = 0.9,
    ) -> None:
        self.actions = actions
        self.alpha, self.gamma, self.lambda_ = learning_rate, reward_decay, trace_decay
        self.e_greedy = e_greedy  # the chance of the greedy action, 1 − ε
        # table[state][action]. A state is text, such as "(0, 1)"; after an episode's last step it is "terminal".
        self.q_table: dict[str, list[float]] = defaultdict(lambda: [0.0] * len(actions))
        self.eligibility_trace: dict[str, list[float]] = defaultdict(lambda: [0.0] * len(actions))

    def begin_episode(self) -> None:
        """Your turn, 1: forget the last episode's traces."""

    def choose_action(self, state: str) -> int:
        """Your turn, 2: with chance e_greedy, choose at random among the best actions only."""
        return random.choice(self.actions)

    def learn(self, s: str, a: int, r: float, s_: str, a_: int) -> None:
        """Your turn, 3: compute δ, mark the trace of (s, a), update every pair, then decay every trace."""
