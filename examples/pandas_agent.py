"""SARSA(λ) with replacing traces, in the tutorial's style, written for today's pandas. It passes:

python main.py check examples/pandas_agent.py --against sarsa-lambda
"""

import numpy as np
import pandas as pd


class PandasAgent:
    def __init__(
        self,
        actions: list[int],
        learning_rate: float = 0.01,
        reward_decay: float = 0.9,
        e_greedy: float = 0.9,
        trace_decay: float = 0.9,
    ) -> None:
        self.actions, self.e_greedy = actions, e_greedy
        self.alpha, self.gamma, self.lambda_ = learning_rate, reward_decay, trace_decay
        self.q_table = pd.DataFrame(columns=actions, dtype=float)
        self.eligibility_trace = pd.DataFrame(columns=actions, dtype=float)

    def meet(self, state: str) -> None:
        if state not in self.q_table.index:
            self.q_table.loc[state] = 0.0
            self.eligibility_trace.loc[state] = 0.0

    def choose_action(self, state: str) -> int:
        self.meet(state)
        values = self.q_table.loc[state]
        greedy = np.random.random() < self.e_greedy
        return np.random.choice(values.index[values == values.max()] if greedy else self.actions)

    def learn(self, s: str, a: int, r: float, s_: str, a_: int) -> None:
        self.meet(s_)
        ahead = 0.0 if s_ == "terminal" else self.q_table.loc[s_, a_]
        delta = r + self.gamma * ahead - self.q_table.loc[s, a]
        self.eligibility_trace.loc[s] = 0.0
        self.eligibility_trace.loc[s, a] = 1.0
        self.q_table += self.alpha * delta * self.eligibility_trace
        self.eligibility_trace *= self.gamma * self.lambda_
