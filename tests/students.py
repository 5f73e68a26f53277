"""Agents as students write them. A wrong one is a right one with a line changed."""

PANDAS = """
import numpy as np
import pandas as pd

class RL:
    def __init__(self, action_space, learning_rate=0.01, reward_decay=0.9, e_greedy=0.9):
        self.actions, self.lr, self.gamma, self.epsilon = action_space, learning_rate, reward_decay, e_greedy
        self.q_table = pd.DataFrame(columns=self.actions, dtype=np.float64)

    def choose_action(self, observation):
        self.check_state_exist(observation)
        if np.random.rand() < self.epsilon:
            row = self.q_table.loc[observation, :]
            return np.random.choice(row[row == np.max(row)].index)
        return np.random.choice(self.actions)

    def learn(self, *args):
        pass

class Table(RL):
    def __init__(self, actions, learning_rate=0.01, reward_decay=0.9, e_greedy=0.9, trace_decay=0.9):
        super().__init__(actions, learning_rate, reward_decay, e_greedy)
        self.lambda_ = trace_decay
        self.eligibility_trace = self.q_table.copy()

    def check_state_exist(self, state):
        if state not in self.q_table.index:
            self.q_table.loc[state] = 0.0
            self.eligibility_trace.loc[state] = 0.0

    def learn(self, s, a, r, s_, a_):
        self.check_state_exist(s_)
        target = r if s_ == "terminal" else r + self.gamma * self.q_table.loc[s_, a_]
        error = target - self.q_table.loc[s, a]
        self.eligibility_trace.loc[s, :] *= 0
        self.eligibility_trace.loc[s, a] = 1
        self.q_table += self.lr * error * self.eligibility_trace
        self.eligibility_trace *= self.gamma * self.lambda_
"""

DICT = """
import random
from collections import defaultdict

class Agent:
    def __init__(self, actions, learning_rate, reward_decay, e_greedy, trace_decay=0, n=1):
        self.alpha, self.gamma, self.greedy, self.lam, self.n = learning_rate, reward_decay, e_greedy, trace_decay, n
        self.q_table = defaultdict(lambda: [0.0] * 4)
        self.eligibility_trace = {}
        self.steps = []

    def begin_episode(self):
        self.eligibility_trace.clear()

    def choose_action(self, s):
        if random.random() > self.greedy:
            return random.randrange(4)
        row = self.q_table[s]
        return random.choice([a for a in range(4) if row[a] == max(row)])

    def learn(self, s, a, r, s_, a_):
        Q, E = self.q_table, self.eligibility_trace
        keep = True
        target = r if s_ == "terminal" else r + self.gamma * Q[s_][a_]
        delta = target - Q[s][a]
        E[s, a] = E.get((s, a), 0) + 1
        for x, b in E:
            Q[x][b] += self.alpha * delta * E[x, b]
            E[x, b] *= self.gamma * self.lam * keep
"""
WATKINS = DICT.replace("Q[s_][a_]", "max(Q[s_])").replace("keep = True", "keep = Q[s_][a_] == max(Q[s_])")
ONE_STEP = DICT.replace(", trace_decay=0", "").replace("trace_decay", "0").replace("eligibility_trace", "scratch")
N_STEP = (
    ONE_STEP.split("        Q, E")[0]
    + """\
        Q, end = self.q_table, s_ == "terminal"
        self.steps.append((s, a, r))
        while self.steps and (end or len(self.steps) == self.n):
            G = 0 if end else Q[s_][a_]
            for _, _, reward in reversed(self.steps):
                G = reward + self.gamma * G
            x, b, _ = self.steps.pop(0)
            Q[x][b] += self.alpha * (G - Q[x][b])
"""
)

ARRAY = """
import numpy as np

rng = np.random.default_rng()

class Agent:
    def __init__(self, actions, learning_rate=0.1, reward_decay=0.9, e_greedy=0.9, trace_decay=0.9):
        self.settings = learning_rate, reward_decay, e_greedy, trace_decay
        self.rows = {"terminal": 0}
        self.q_table, self.eligibility_trace = np.zeros((2, 100, 4), np.float32)

    def row(self, state):
        return self.rows.setdefault(state, len(self.rows))

    def choose_action(self, state):
        values = self.q_table[self.row(state)]
        return rng.choice(np.flatnonzero(values == values.max()) if rng.random() < self.settings[2] else 4)

    def learn(self, s, a, r, s_, a_):
        alpha, gamma, _, lam = self.settings
        delta = r + gamma * self.q_table[self.row(s_), a_] - self.q_table[self.row(s), a]
        self.eligibility_trace *= gamma * lam
        self.eligibility_trace[self.row(s), a] = 1
        self.q_table += alpha * delta * self.eligibility_trace
"""

NUMBERED = """
import numpy as np

class Agent:
    def __init__(self, n_states, n_actions, alpha=0.5, gamma=0.9, epsilon=0.1):
        self.q_table, self.alpha, self.gamma, self.epsilon = np.zeros((n_states, n_actions)), alpha, gamma, epsilon

    def choose_action(self, s):
        if np.random.rand() < self.epsilon:
            return np.random.randint(4)
        return np.random.choice(np.flatnonzero(self.q_table[s] == self.q_table[s].max()))

    def learn(self, s, a, r, s_, done):
        self.q_table[s, a] += self.alpha * (r + self.gamma * self.q_table[s_].max() * (not done) - self.q_table[s, a])
"""

ON_OUR_BASE = """
from agents import TraceLearner
from agents.learners.sarsa_lambda import SarsaLambda

class Mine(TraceLearner):
    pseudocode = SarsaLambda.pseudocode

    def learn(self, s, a, r, s2, a2, terminal):
        delta = r + (0 if terminal else self.gamma * self.Q[s2][a2]) - self.Q[s][a]
        self.mark(s, a)
        self.update_all(self.alpha * delta)
        self.decay()
        return delta
"""


def write(folder, source, old="", new=""):
    assert old in source
    path = folder / "mine.py"
    path.write_text(source.replace(old, new) if old else source, "utf-8")
    return path
