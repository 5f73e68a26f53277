"""Right agents in the forms that courses teach, none of them written for TraceMaze."""

import re

HEAD = """
import random
from collections import defaultdict, deque
import numpy as np

def greedy_mostly(row, epsilon):
    if random.random() < epsilon:
        return random.randrange(len(row))
    return random.choice([a for a in range(len(row)) if row[a] == max(row)])
"""

PLAIN = (
    HEAD
    + """
class Agent:
    def __init__(self, n_states, n_actions, alpha=0.1, gamma=0.9, epsilon=0.1):
        self.alpha, self.gamma, self.epsilon = alpha, gamma, epsilon
        self.Q = np.zeros((n_states, n_actions))

    def choose_action(self, s):
        return greedy_mostly(self.Q[s], self.epsilon)

    def learn(self, s, a, r, s2, done):
        target = r + self.gamma * max(self.Q[s2]) * (not done)
        self.Q[s][a] += self.alpha * (target - self.Q[s][a])
"""
)
MADE, TABLE = "n_states, n_actions, alpha=0.1, gamma=0.9, epsilon=0.1", "np.zeros((n_states, n_actions))"
KEPT, STEP = "self.alpha, self.gamma, self.epsilon = alpha, gamma, epsilon", "s, a, r, s2, done"
UPDATE = "self.Q[s][a] += self.alpha * (target - self.Q[s][a])"


def plain(*edits, source=PLAIN):
    for old, new in zip(edits[::2], edits[1::2]):
        assert old in source, old
        source = source.replace(old, new)
    return source


def made_with(parameters, unpacking):
    return plain(MADE, parameters, KEPT, f"{unpacking}\n        {KEPT}")


def learning(body, parameters=STEP, more="", made=""):
    start = PLAIN[: PLAIN.index("    def learn")].replace(MADE, MADE + more).replace(KEPT, f"{KEPT}; {made or 'pass'}")
    return f"{start}    def learn(self, {parameters}):{body}"


SARSA = plain(STEP, "s, a, r, s2, a2, done", "max(self.Q[s2])", "self.Q[s2][a2]")
EXPECTED = plain(
    "max(self.Q[s2])", "((1 - self.epsilon) * max(self.Q[s2]) + self.epsilon / len(self.Q[s2]) * sum(self.Q[s2]))"
)
TRACES = learning(
    """
        delta = r + self.gamma * self.Q[s2, a2] * (not done) - self.Q[s, a]
        self.E[s, a] += 1
        self.Q += self.alpha * delta * self.E
        self.E *= self.gamma * self.lam
""",
    "s, a, r, s2, a2, done",
    ", lambda_decay=0.5",
    f"self.lam, self.E = lambda_decay, {TABLE}",
)
BACKWARD = learning(
    """
        self.steps.append((s, a, r))
        if done:
            G = 0
            for t, (s, a, r) in reversed(list(enumerate(self.steps))):
                G = r + self.gamma * G
                self.Q[s, a] += self.alpha * (G - self.Q[s, a])
            self.steps = []
""",
    made="self.steps = []",
)
FIRST_VISIT = plain(
    "self.Q[s, a] += ", "if (s, a) not in [step[:2] for step in self.steps[:t]]: self.Q[s, a] += ", source=BACKWARD
)
WHOLE_EPISODES = learning(
    """
        G = 0
        for s, a, r in episode[::-1]:
            G = self.gamma * G + r
            self.N[s, a] += 1
            self.Q[s, a] += (G - self.Q[s, a]) / self.N[s, a]
""",
    "episode",
    made=f"self.N = {TABLE}",
)
DOUBLE = plain(
    "greedy_mostly(self.Q[s]",
    "greedy_mostly(self.Q[s] + self.Q2[s]",
    source=learning(
        """
        if random.random() < 0.5:
            self.Q[s, a] += self.alpha * (r + self.gamma * self.Q2[s2, self.Q[s2].argmax()] - self.Q[s, a])
        else:
            self.Q2[s, a] += self.alpha * (r + self.gamma * self.Q[s2, self.Q2[s2].argmax()] - self.Q2[s, a])
""",
        made=f"self.Q2 = {TABLE}",
    ),
)
DYNA = learning(
    """
        self.back_up(s, a, r, s2)
        self.model[s, a] = r, s2
        for _ in range(self.n):
            x, b = random.choice(list(self.model))
            self.back_up(x, b, *self.model[x, b])

    def back_up(self, s, a, r, s2):
        self.Q[s, a] += self.alpha * (r + self.gamma * self.Q[s2].max() - self.Q[s, a])
""",
    more=", n_planning=5",
    made="self.model, self.n = {}, n_planning",
)
GLUE = """
import numpy as np
from agent import BaseAgent

class Walker(BaseAgent):
    def agent_init(self, agent_info):
        self.q = np.zeros((agent_info["num_states"], agent_info["num_actions"]))
        self.step_size, self.discount = agent_info["step_size"], agent_info.get("discount", 1.0)
        self.epsilon, self.rng = agent_info["epsilon"], np.random.RandomState(agent_info["seed"])

    def pick(self, values):
        return self.rng.choice(4 if self.rng.rand() < self.epsilon else np.flatnonzero(values == values.max()))

    def agent_start(self, state):
        self.prev_state, self.prev_action = state, self.pick(self.q[state])
        return self.prev_action

    def agent_step(self, reward, state):
        action = self.pick(self.q[state])
        self.agent_end(reward + self.discount * self.q[state, action])
        self.prev_state, self.prev_action = state, action
        return action

    def agent_end(self, reward):
        last = self.prev_state, self.prev_action
        self.q[last] += self.step_size * (reward - self.q[last])
"""
GETTER = (
    HEAD
    + """
class Student:
    def __init__(self, alpha, epsilon, discount, get_legal_actions):
        self.alpha, self.epsilon, self.discount, self.legal = alpha, epsilon, discount, get_legal_actions
        self.memory = {}

    def get_qvalue(self, state, action):
        return self.memory.get(f"{action} in {state}", 0.0)

    def set_qvalue(self, state, action, value):
        self.memory[f"{action} in {state}"] = value

    def get_action(self, state):
        return greedy_mostly([self.get_qvalue(state, a) for a in self.legal(state)], self.epsilon)

    def update(self, state, action, reward, next_state):
        best = max(self.get_qvalue(next_state, a) for a in self.legal(next_state))
        old = self.get_qvalue(state, action)
        self.set_qvalue(state, action, (1 - self.alpha) * old + self.alpha * (reward + self.discount * best))
"""
)
PLACES = (
    HEAD
    + """
class Walker:
    def __init__(self):
        self.actions, self.lr, self.exp_rate = ["up", "left", "right", "down"], 0.2, 0.3
        self.Q_values = {(i, j): dict.fromkeys(self.actions, 0) for i in range(4) for j in range(12)}

    def chooseAction(self, pos):
        return self.actions[greedy_mostly(list(self.Q_values[pos].values()), self.exp_rate)]

    def update(self, pos, action, reward, nxt_pos):
        row = self.Q_values[pos]
        row[action] = round(row[action] + self.lr * (reward + 0.95 * max(self.Q_values[nxt_pos].values()) - row[action]), 4)
"""
)
FUNCTIONS = (
    HEAD
    + """
import gym
env = gym.make("Taxi-v2")
ALPHA, GAMMA = 0.4, 0.8
Q = np.zeros((env.observation_space.n, env.action_space.n))

def select_action(state, epsilon=0.1):
    return greedy_mostly(Q[state], epsilon)

def update_q(state, action, reward, new_state):
    Q[state, action] += ALPHA * (reward + GAMMA * Q[new_state].max() - Q[state, action])

for episode in range(10**9):
    update_q(0, select_action(0), *env.step(0))
"""
)
TD = """
from collections import defaultdict

class Evaluator:
    def __init__(self, alpha, gamma):
        self.alpha, self.gamma, self.V = alpha, gamma, defaultdict(float)

    def update(self, state, reward, next_state, done):
        self.V[state] += self.alpha * (reward + (0 if done else self.gamma * self.V[next_state]) - self.V[state])
"""
VALUE_ITERATION = """
import numpy as np

def backups(P, V, s, gamma):
    return [sum(p * (r + gamma * V[s2] * (not done)) for p, s2, r, done in P[s][a]) for a in P[s]]

def value_iteration(P, gamma, theta=1e-6):
    V = np.zeros(len(P))
    while True:
        change = 0
        for s in P:
            old, V[s] = V[s], max(backups(P, V, s, gamma))
            change = max(change, abs(V[s] - old))
        if change < theta:
            return V, [np.argmax(backups(P, V, s, gamma)) for s in P]
"""
POLICY_ITERATION = (
    VALUE_ITERATION[: VALUE_ITERATION.index("def value")]
    + """
def policy_iteration(env, discount_factor=1.0):
    P, policy, V = env.unwrapped.P, np.zeros(env.observation_space.n, int), np.zeros(env.nS)
    while True:
        for _ in range(100):
            V = np.array([backups(P, V, s, discount_factor)[policy[s]] for s in P])
        better = np.array([np.argmax(backups(P, V, s, discount_factor)) for s in P])
        if (better == policy).all():
            return np.eye(4)[policy], V
        policy = better
"""
)
OWN_LOOP = (
    HEAD
    + """
def train(env, episodes, lr=0.1, discount=0.9):
    Q = np.zeros((env.observation_space.n, env.action_space.n))
    for _ in range(episodes):
        state, done, total = env.reset(), False, 0
        while not done:
            action = greedy_mostly(Q[state], 0.1)
            new_state, reward, done, _ = env.step(action)
            total += reward
            target = reward + discount * Q[new_state].max()
            Q[state, action] += lr * (target - Q[state, action])
            state = new_state
    return Q
"""
)
OLD_PANDAS = """
'''Two
lines.'''
import numpy as np
import pandas

class Table:
    def __init__(self, actions, learning_rate=0.01, reward_decay=0.9, e_greedy=0.9):
        self.actions, self.lr, self.gamma, self.greedy = actions, learning_rate, reward_decay, e_greedy
        self.values = pandas.DataFrame(columns=actions)

    def meet(self, state):
        [].append(state)
        if state not in self.values.index:
            self.values = self.values.append(
                pandas.Series([0] * len(self.actions), index=self.values.columns, name=state)
            )

    def choose_action(self, s):
        self.meet(s)
        row = self.values.ix[s, :]
        return np.random.choice(row.index[row == row.max()] if np.random.rand() < self.greedy else self.actions)

    def learn(self, s, a, r, s_):
        self.meet(s_)
        if self.values.ix[s_, :].notna().all():
            self.values.ix[s, a] += self.lr * (r + self.gamma * self.values.ix[s_, :].max() - self.values.ix[s, a])
"""

CHOOSERS = ("get_action", "sample", "chooseAction", "take_action", "getAction", "select_action")
TABLES = ("q_table", "q", "Q_table", "qtable", "q_values", "_qvalues", "Q_values", "what_i_know")
DECAYS = "self.epsilon = max(self.end, self.epsilon * self.decay)"
# Its form → its source, and what --against auto should find.
Q_LEARNERS = {
    **{
        f"{chooser}, {table} and {update}": plain("choose_action", chooser, "self.Q", f"self.{table}", "def learn", f"def {update}")
        for chooser, table, update in zip(CHOOSERS * 2, TABLES, ("learn", "update", "step") * 3)
    },
    "a chooser that takes the environment": plain(
        "(self, s):", "(self, env, s):", "return greedy_mostly(self.Q[s], self.epsilon)",
        "return env.action_space.sample() if random.random() < self.epsilon else greedy_mostly(self.Q[s], 0)",
    ),
    "no flag, and numbered states": plain(STEP, "s, a, r, s2", " * (not done)", ""),
    "the flag before s′": plain(STEP, "s, a, r, terminated, s2", "not done", "not terminated"),
    "s′ before r": plain(STEP, "s, a, s2, r", " * (not done)", ""),
    "a flag called finish": plain("done", "finish"),
    "a flag under a name of its own": plain("done", "fertig"),
    "no name that we know": plain(STEP, "wo, wohin, was, lohn", "target = ", "s, a, r, s2, done = wo, was, lohn, wohin, 0; target = "),
    "None for the last state": plain(STEP, "s, a, r, s2", "max(self.Q[s2]) * (not done)", "(0 if s2 is None else max(self.Q[s2]))"),
    "nested dicts": plain(
        TABLE, "defaultdict(lambda: dict.fromkeys(range(4), 0.0))", "max(self.Q[s2])", "max(self.Q[s2].values())",
        "greedy_mostly(self.Q[s]", "greedy_mostly([*self.Q[s].values()]",
    ),
    "pair keys with a default": plain(
        TABLE, "{}", "max(self.Q[s2])", "max(self.Q.get((s2, b), 0.5) for b in range(4))",
        "greedy_mostly(self.Q[s]", "greedy_mostly([self.Q.get((s, b), 0.5) for b in range(4)]",
        UPDATE, "self.Q[s, a] = self.Q.get((s, a), 0.5) * (1 - self.alpha) + self.alpha * target",
    ),
    "a 3-D array": plain("n_states, n_actions, alpha", "ncol, nrow, nA, alpha", TABLE, "np.zeros((nrow, ncol, nA))"),
    "a table that starts at random": plain(TABLE, "np.random.rand(n_states, n_actions)"),
    "six actions, set inside": plain(TABLE, "np.zeros((500, 6))"),
    "a step as one tuple": plain(f"{STEP}):", f"trajectory):\n        {STEP} = trajectory"),
    "a log of pairs, which is no index of its rows": plain(KEPT, f"{KEPT}; self.log = []", UPDATE, f"{UPDATE}; self.log.append((s, a))"),
    "sizes under names of its own": made_with("zeilen, spalten, alpha, gamma, epsilon", "pass").replace(TABLE, "np.zeros((zeilen, spalten, 4))"),
    "a list of the states that have a value": made_with("states, alpha, gamma, epsilon", "pass").replace(TABLE, "{s: [1.0] * 4 for s in states}").replace("self.Q[s2]) * (not done)", "self.Q.get(s2, [0]))"),
    "a mask": plain(STEP, "s, a, r, s2, mask", "(not done)", "mask"),
    "a mask under a name of its own": plain(STEP, "s, a, r, s2, weiter", "(not done)", "weiter"),
    "settings from argparse": "import argparse\nparser = argparse.ArgumentParser()\nparser.add_argument('--lr', default=0.3)\nargs = parser.parse_args()" + plain("alpha=0.1, ", "", "self.alpha, ", "", "= alpha, ", "= ", "self.alpha *", "args.lr *"),
    "a tuple in an order of its own": plain(f"{STEP}):", "experience):\n        s, a, done, s2, r = experience"),
    "every name in another language": plain("choose_action", "elegir", "learn", "aprender", "n_states", "estados", "n_actions", "acciones", "self.Q", "self.tabla", STEP, "est, ac, premio, sig, fin", "target = ", f"{STEP} = est, ac, premio, sig, fin; target = "),
    "the episode's number": plain("(self, s):", "(self, s, episode):", "self.epsilon)", "self.epsilon / episode)", STEP, f"{STEP}, episode"),
    "a state space that is a shape": made_with("state_space, n_actions, alpha, gamma, epsilon", "rows, cols = state_space").replace(TABLE, "np.zeros((rows, cols, 4))"),
    "a getter": GETTER,
    "(row, col), named actions, rounding and numbers set inside": PLACES,
    "functions and a global table": FUNCTIONS,
    "obs_n, act_n, lr, discount and e_greed": made_with(
        "obs_n, act_n, lr=0.1, discount=0.9, e_greed=0.1", "n_states, n_actions, alpha, gamma, epsilon = obs_n, act_n, lr, discount, e_greed"
    ),
    "e_greedy near 0": made_with("n_states, n_actions, step_size, discount_factor, e_greedy=0.1", "alpha, gamma, epsilon = step_size, discount_factor, e_greedy"),
    "e_greedy near 1": made_with("n_states, n_actions, alpha, gamma, e_greedy=0.9", "epsilon = 1 - e_greedy"),
    "an eps that is the greedy chance": made_with("n_states, n_actions, alpha, gamma, eps=0.9", "epsilon = 1 - eps"),
    "an env": made_with("env, alpha, gamma, epsilon", "n_states, n_actions = env.observation_space.n, env.action_space.n"),
    "a cfg": made_with("cfg", "n_states, n_actions, alpha, gamma, epsilon = cfg.n_states, cfg.n_actions, cfg.lr, cfg.gamma, cfg.epsilon"),
    "kwargs": made_with("**kw", "n_states, n_actions, alpha, gamma, epsilon = kw['nS'], kw['nA'], kw.get('lr', 1), kw['gamma'], 0.2"),
    "nothing": made_with("", "n_states, n_actions, alpha, gamma, epsilon = 16, 4, 0.5, 0.99, 0.05"),
    "a setting under a name of its own": made_with("n_states, n_actions, tempo=0.4, gamma=0.9, epsilon=0.1", "alpha = tempo").replace("self.alpha", "self.tempo"),
    "ε that decays as it chooses": made_with(
        "n_states, n_actions, alpha, gamma, eps_start=1.0, eps_end=0.01, eps_decay=0.9", "epsilon, self.end, self.decay = eps_start, eps_end, eps_decay"
    ).replace("return greedy_mostly(self.Q", f"{DECAYS}\n        return greedy_mostly(self.Q"),
    "ε worked out from a count": plain(KEPT, f"{KEPT}; self.steps = 0", "return greedy_mostly(self.Q[s], self.epsilon)", "self.steps += 1\n        return greedy_mostly(self.Q[s], self.epsilon / (1 + self.steps))"),
    "missing imports, training and plotting": "import torch, seaborn as sns\nfrom cs234.envs import Maze\nimport matplotlib.pyplot as plt\n" + plain("(self, s):", "(self, s: torch.Tensor):") + (
        "class Net(torch.nn.Module): ...\nagent = Agent(3, 4)\nwhile True: agent.learn(0, 0, 1, 0, False)\nplt.plot(1 / 0)\nraise SystemExit"
    ),
}  # fmt: skip
FORMS = {
    **{form: (source, "q-learning", []) for form, source in Q_LEARNERS.items()},
    "α that decays": (plain(UPDATE, f"{UPDATE}; self.alpha *= 0.99"), "q-learning", ["a decaying α"]),
    "a′ and a flag": (SARSA, "sarsa", []),
    "a′ under a name of its own": (SARSA.replace("a2", "danach"), "sarsa", []),
    "a learn that returns a′": (
        plain("target = ", "a2 = self.choose_action(s2); target = ", "max(self.Q[s2])", "self.Q[s2][a2]", UPDATE, f"{UPDATE}; return a2"),
        "sarsa",
        [],
    ),
    "a learn that keeps a′ to itself": (
        plain("max(self.Q[s2])", "self.Q[s2][self.choose_action(s2)]"), "sarsa", ["an a′ that it chooses itself"]
    ),
    "RL-Glue, whose base class is missing": (GLUE, "sarsa", []),
    "Expected Sarsa with ε that decays": (EXPECTED + "        self.epsilon *= 0.99", "expected-sarsa", ["a decaying ε"]),
    **{f"traces as {name}": (TRACES.replace("self.E", f"self.{name}"), "sarsa-lambda", ["accumulating traces"]) for name in ("E", "e", "e_table", "footprints")},
    "the backward pass": (BACKWARD, "monte-carlo", ["one backward pass"]),
    "first visits": (FIRST_VISIT, "monte-carlo", ["first visits only"]),
    "whole episodes": (WHOLE_EPISODES, "monte-carlo", ["a step size of 1 / visits"]),
    "two tables": (DOUBLE, "double-q", []),
    "two tables, and their mean": (
        re.sub(r"self\.Q\b", "self.Q1", DOUBLE).replace("self.Q1[s] + self.Q2[s]", "self.Q[s]").replace("self.Q2 = ", f"self.Q = {TABLE}; self.Q2 = ")
        + "        self.Q = (self.Q1 + self.Q2) / 2", "double-q", [],
    ),
    "a model": (DYNA, "dyna-q", []),
    "a predictor": (TD, "td", []),
    "value iteration": (VALUE_ITERATION, "value-iteration", []),
    "policy iteration called improvement": (POLICY_ITERATION.replace("policy_iteration", "policy_improvement"), "policy-iteration", []),
    "policy iteration on an env": (POLICY_ITERATION, "policy-iteration", []),
}  # fmt: skip
