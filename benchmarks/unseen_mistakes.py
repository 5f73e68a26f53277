"""Right agents, and mistakes to make in them. A model wrote them, without sight of the check.

They measure it, so do not fit it to them. Each mistake is an agent's name, a text, its replacement, and what that is.
"""

RIGHT = {}

RIGHT["QLearner"] = (
    "q-learning",
    """
import random
from collections import defaultdict

class QLearner:
    def __init__(self, actions, alpha=0.3, gamma=0.9, epsilon=0.1):
        self.actions = list(actions)
        self.lr = alpha
        self.discount = gamma
        self.epsilon = epsilon
        self.q_values = defaultdict(lambda: {a: 0.0 for a in self.actions})

    def get_action(self, obs):
        if random.random() < self.epsilon:
            return random.choice(self.actions)
        top = max(self.q_values[obs].values())
        return random.choice([a for a, v in self.q_values[obs].items() if v == top])

    def learn(self, obs, action, reward, next_obs, terminated):
        current = self.q_values[obs][action]
        future = 0.0 if terminated else max(self.q_values[next_obs].values())
        sample = reward + self.discount * future
        self.q_values[obs][action] = (1 - self.lr) * current + self.lr * sample
""",
)

RIGHT["SARSAAgent"] = (
    "sarsa",
    """
import numpy as np

class SARSAAgent:
    def __init__(self, n_states, n_actions, alpha=0.1, gamma=0.95, epsilon=0.1):
        self.n_actions = n_actions
        self.alpha, self.gamma, self.epsilon = alpha, gamma, epsilon
        self.Q = np.zeros((n_states, n_actions))

    def choose_action(self, state):
        if np.random.uniform() < self.epsilon:
            return np.random.randint(self.n_actions)
        ties = np.flatnonzero(self.Q[state] == np.max(self.Q[state]))
        return int(np.random.choice(ties))

    def update(self, state, action, reward, next_state, next_action, done):
        predict = self.Q[state, action]
        target = reward
        if not done:
            target += self.gamma * self.Q[next_state, next_action]
        self.Q[state, action] += self.alpha * (target - predict)
""",
)

RIGHT["ExpSarsaLists"] = (
    "expected-sarsa",
    """
import random

class ExpSarsa:
    def __init__(self, n_states, n_actions, alpha=0.2, gamma=0.9, epsilon=0.2):
        self.nA = n_actions
        self.alpha, self.gamma, self.eps = alpha, gamma, epsilon
        self.Q = {s: [0.0] * n_actions for s in range(n_states)}

    def act(self, s):
        if random.random() < self.eps:
            return random.randrange(self.nA)
        return random.choice([a for a in range(self.nA) if self.Q[s][a] == max(self.Q[s])])

    def learn(self, s, a, r, s1, done):
        expectation = 0.0
        if not done:
            q_max = max(self.Q[s1])
            n_greedy = self.Q[s1].count(q_max)
            for b in range(self.nA):
                p = self.eps / self.nA
                if self.Q[s1][b] == q_max:
                    p += (1 - self.eps) / n_greedy
                expectation += p * self.Q[s1][b]
        self.Q[s][a] += self.alpha * (r + self.gamma * expectation - self.Q[s][a])
""",
)

RIGHT["SarsaTraces"] = (
    "sarsa-lambda",
    """
import random
from collections import defaultdict

class SarsaTraces:
    def __init__(self, actions, alpha=0.1, gamma=0.95, epsilon=0.1, lam=0.9):
        self.actions = list(actions)
        self.alpha, self.gamma, self.epsilon, self.lam = alpha, gamma, epsilon, lam
        self.q = defaultdict(float)
        self.z = {}

    def policy(self, s):
        if random.random() < self.epsilon:
            return random.choice(self.actions)
        hi = max(self.q[s, a] for a in self.actions)
        return random.choice([a for a in self.actions if self.q[s, a] == hi])

    def learn(self, s, a, r, s2, a2, done):
        td = r + self.gamma * self.q[s2, a2] * (not done) - self.q[s, a]
        self.z[s, a] = self.z.get((s, a), 0.0) + 1.0
        for pair, trace in self.z.items():
            self.q[pair] += self.alpha * td * trace
            self.z[pair] = self.gamma * self.lam * trace
        if done:
            self.z.clear()
""",
)

RIGHT["QLambdaAgent"] = (
    "q-lambda",
    """
import numpy as np

class QLambdaAgent:
    def __init__(self, num_states, num_actions, alpha=0.1, gamma=0.9, epsilon=0.1, lam=0.8):
        self.num_actions = num_actions
        self.alpha, self.gamma, self.epsilon, self.lam = alpha, gamma, epsilon, lam
        self.q_table = np.zeros((num_states, num_actions))
        self.e_trace = np.zeros_like(self.q_table)

    def select_action(self, s):
        if np.random.random() < self.epsilon:
            return np.random.randint(self.num_actions)
        return int(np.random.choice(np.where(self.q_table[s] == self.q_table[s].max())[0]))

    def update(self, s, a, r, s_prime, a_prime, done):
        a_star = np.argmax(self.q_table[s_prime])
        if self.q_table[s_prime, a_prime] == self.q_table[s_prime, a_star]:
            a_star = a_prime
        bootstrap = 0 if done else self.q_table[s_prime, a_star]
        delta = r + self.gamma * bootstrap - self.q_table[s, a]
        self.e_trace[s, a] += 1
        self.q_table += self.alpha * delta * self.e_trace
        if a_prime == a_star:
            self.e_trace *= self.gamma * self.lam
        else:
            self.e_trace[:] = 0
        if done:
            self.e_trace = np.zeros_like(self.q_table)
""",
)

RIGHT["MultiStepSarsa"] = (
    "n-step-sarsa",
    """
import random
from collections import defaultdict, deque

class MultiStepSarsa:
    def __init__(self, actions, alpha=0.1, gamma=0.95, epsilon=0.1, n=4):
        self.actions, self.n = list(actions), n
        self.alpha, self.gamma, self.epsilon = alpha, gamma, epsilon
        self.Q = defaultdict(float)
        self.memory = deque()

    def choose_action(self, state):
        if random.random() < self.epsilon:
            return random.choice(self.actions)
        m = max(self.Q[state, a] for a in self.actions)
        return random.choice([a for a in self.actions if self.Q[state, a] == m])

    def learn(self, state, action, reward, next_state, next_action, done):
        self.memory.append((state, action, reward))
        while len(self.memory) >= self.n or (done and self.memory):
            ret = 0.0
            for k, (_, _, r) in enumerate(self.memory):
                ret += self.gamma ** k * r
            if not done:
                ret += self.gamma ** self.n * self.Q[next_state, next_action]
            s, a, _ = self.memory.popleft()
            self.Q[s, a] += self.alpha * (ret - self.Q[s, a])
""",
)

RIGHT["MonteCarloAgent"] = (
    "monte-carlo",
    '''
import numpy as np

class MonteCarloAgent:
    """First-visit constant-alpha Monte Carlo control."""
    def __init__(self, n_states, n_actions, alpha=0.1, gamma=0.95, epsilon=0.1):
        self.n_actions = n_actions
        self.alpha, self.gamma, self.epsilon = alpha, gamma, epsilon
        self.Q = np.zeros((n_states, n_actions))
        self.pairs, self.rewards = [], []

    def act(self, s):
        if np.random.rand() < self.epsilon:
            return np.random.randint(self.n_actions)
        return int(np.random.choice(np.flatnonzero(self.Q[s] == self.Q[s].max())))

    def update(self, s, a, r, s_next, done):
        self.pairs.append((s, a))
        self.rewards.append(r)
        if done:
            seen = set()
            for t, pair in enumerate(self.pairs):
                if pair in seen:
                    continue
                seen.add(pair)
                G = sum(self.gamma ** k * x for k, x in enumerate(self.rewards[t:]))
                self.Q[pair] += self.alpha * (G - self.Q[pair])
            self.pairs, self.rewards = [], []
''',
)

RIGHT["DoubleQLearner"] = (
    "double-q",
    """
import random
import numpy as np
from collections import defaultdict

class DoubleQLearner:
    def __init__(self, n_states, n_actions, alpha=0.2, gamma=0.9, epsilon=0.1):
        self.n_actions = n_actions
        self.alpha, self.gamma, self.epsilon = alpha, gamma, epsilon
        self.q_a = defaultdict(lambda: np.zeros(n_actions))
        self.q_b = defaultdict(lambda: np.zeros(n_actions))

    def get_action(self, state):
        if random.random() < self.epsilon:
            return random.randrange(self.n_actions)
        total = self.q_a[state] + self.q_b[state]
        return int(random.choice(np.flatnonzero(total == total.max())))

    def learn(self, state, action, reward, next_state, done):
        if random.random() < 0.5:
            this, other = self.q_a, self.q_b
        else:
            this, other = self.q_b, self.q_a
        greedy = int(np.argmax(this[next_state]))
        value = 0.0 if done else other[next_state][greedy]
        this[state][action] += self.alpha * (reward + self.gamma * value - this[state][action])
""",
)

RIGHT["DynaAgent"] = (
    "dyna-q",
    """
import random
from collections import defaultdict

class DynaAgent:
    def __init__(self, actions, alpha=0.1, gamma=0.9, epsilon=0.1, planning_steps=10):
        self.actions, self.planning_steps = list(actions), planning_steps
        self.alpha, self.gamma, self.epsilon = alpha, gamma, epsilon
        self.q = defaultdict(float)
        self.model = {}

    def act(self, state):
        if random.random() < self.epsilon:
            return random.choice(self.actions)
        m = max(self.q[state, a] for a in self.actions)
        return random.choice([a for a in self.actions if self.q[state, a] == m])

    def _backup(self, s, a, r, s2, end):
        future = 0 if end else max(self.q[s2, b] for b in self.actions)
        self.q[s, a] += self.alpha * (r + self.gamma * future - self.q[s, a])

    def update(self, state, action, reward, next_state, done):
        self._backup(state, action, reward, next_state, done)
        self.model.setdefault(state, {})[action] = (reward, next_state, done)
        for _ in range(self.planning_steps):
            s = random.choice(list(self.model))
            a = random.choice(list(self.model[s]))
            r, s2, end = self.model[s][a]
            self._backup(s, a, r, s2, end)
""",
)

RIGHT["TDPredictor"] = (
    "td",
    """
from collections import defaultdict

class TDPredictor:
    def __init__(self, n_states, alpha=0.05, gamma=0.95):
        self.alpha = alpha
        self.gamma = gamma
        self.V = defaultdict(float)

    def update(self, s, r, s_next, done):
        if done:
            target = r
        else:
            target = r + self.gamma * self.V[s_next]
        self.V[s] = self.V[s] + self.alpha * (target - self.V[s])
""",
)

RIGHT["BackwardTD"] = (
    "td-lambda",
    """
import numpy as np

class BackwardTD:
    def __init__(self, n_states, alpha=0.1, gamma=0.95, lam=0.8):
        self.alpha, self.gamma, self.lam = alpha, gamma, lam
        self.V = np.zeros(n_states)
        self.z = np.zeros(n_states)

    def update(self, s, r, s_next, done):
        delta = r + self.gamma * self.V[s_next] * (1 - done) - self.V[s]
        self.z *= self.gamma * self.lam
        self.z[s] += 1
        self.V += self.alpha * delta * self.z
        if done:
            self.z[:] = 0
""",
)

RIGHT["EveryVisitMC"] = (
    "mc-prediction",
    """
from collections import defaultdict

class EveryVisitMC:
    def __init__(self, n_states, alpha=0.1, gamma=0.95):
        self.alpha, self.gamma = alpha, gamma
        self.V = defaultdict(float)
        self.history = []

    def update(self, s, r, s_next, done):
        self.history.append((s, r))
        if done:
            total = 0.0
            for state, reward in self.history[::-1]:
                total = reward + self.gamma * total
                self.V[state] += self.alpha * (total - self.V[state])
            self.history.clear()
""",
)

RIGHT["solve_values"] = (
    "value-iteration",
    """
def solve_values(P, gamma, theta=1e-8):
    V = [0.0] * len(P)
    for sweep in range(10000):
        new_V = V.copy()
        for s in P:
            best = float("-inf")
            for a in P[s]:
                total = 0.0
                for p, s2, r, done in P[s][a]:
                    future = 0.0 if done else V[s2]
                    total += p * (r + gamma * future)
                best = max(best, total)
            new_V[s] = best
        change = max(abs(x - y) for x, y in zip(new_V, V))
        V = new_V
        if change < theta:
            break
    return V
""",
)

RIGHT["howard"] = (
    "policy-iteration",
    """
import numpy as np

def policy_iteration(P, gamma, theta=1e-8):
    def backup(s, a, V):
        return sum(prob * (rew + (0.0 if end else gamma * V[nxt])) for prob, nxt, rew, end in P[s][a])

    def evaluate(pi):
        V = np.zeros(len(P))
        for _ in range(10000):
            old = V.copy()
            for s in range(len(P)):
                V[s] = backup(s, pi[s], old)
            if np.max(np.abs(V - old)) < theta:
                break
        return V

    pi = np.zeros(len(P), dtype=int)
    for _ in range(100):
        V = evaluate(pi)
        new_pi = np.array([np.argmax([backup(s, a, V) for a in range(len(P[s]))]) for s in range(len(P))])
        if (new_pi == pi).all():
            break
        pi = new_pi
    return V, pi
""",
)

WRONG = [
    ("QLearner", "max(self.q_values[next_obs].values())", "max(self.q_values[next_obs])", "max over the dict's keys"),
    ("QLearner", "self.q_values[next_obs].values()", "self.q_values[obs].values()", "max over the current state"),
    (
        "QLearner",
        "max(self.q_values[next_obs].values())",
        "self.q_values[next_obs][self.get_action(next_obs)]",
        "bootstraps from an epsilon-greedy action",
    ),
    (
        "QLearner",
        "(1 - self.lr) * current + self.lr * sample",
        "self.lr * current + (1 - self.lr) * sample",
        "weights of old and new swapped",
    ),
    ("QLearner", "(1 - self.lr) * current", "current", "old value not shrunk"),
    ("QLearner", "0.0 if terminated else", "0.0 if not terminated else", "done test inverted"),
    ("QLearner", "self.lr * sample", "self.lr * reward + self.discount * future", "alpha multiplies the reward only"),
    ("QLearner", "self.discount * future", "self.lr * future", "alpha used as the discount"),
    ("SARSAAgent", "self.Q[next_state, next_action]", "np.max(self.Q[next_state])", "Q-learning target"),
    (
        "SARSAAgent",
        "self.Q[next_state, next_action]",
        "self.Q[next_state, action]",
        "current action used in the next state",
    ),
    (
        "SARSAAgent",
        "self.Q[next_state, next_action]",
        "self.Q[state, next_action]",
        "next action looked up in the current state",
    ),
    ("SARSAAgent", "(target - predict)", "(predict - target)", "error has the wrong sign"),
    ("SARSAAgent", "target += self.gamma", "target = self.gamma", "reward lost except on the last step"),
    ("SARSAAgent", "self.Q[state, action] += ", "self.Q[state, action] = ", "= in place of +="),
    ("SARSAAgent", "self.gamma * self.Q[next_state", "self.Q[next_state", "no discount"),
    ("ExpSarsaLists", "(1 - self.eps) / n_greedy", "(1 - self.eps)", "each tied action gets the whole greedy mass"),
    ("ExpSarsaLists", "p += (1", "p = (1", "greedy action loses its share of epsilon"),
    ("ExpSarsaLists", "expectation += p", "expectation = p", "only the last action counts"),
    ("ExpSarsaLists", "p * self.Q[s1][b]", "p * self.Q[s][b]", "expectation over the current state's values"),
    (
        "ExpSarsaLists",
        "p = self.eps / self.nA",
        "p = self.eps / (self.nA - 1)",
        "epsilon divided by one action too few",
    ),
    ("ExpSarsaLists", "p * self.Q[s1][b]", "p * q_max", "weights the maximum: Q-learning"),
    (
        "ExpSarsaLists",
        "self.gamma * expectation - self.Q[s][a])",
        "self.gamma * (expectation - self.Q[s][a]))",
        "gamma multiplies the difference",
    ),
    ("SarsaTraces", "        if done:\n            self.z.clear()\n", "", "traces kept between episodes"),
    ("SarsaTraces", "self.gamma * self.lam * trace", "self.gamma * trace", "trace decay lacks lambda"),
    ("SarsaTraces", "self.alpha * td * trace", "self.alpha * td", "update not weighted by the trace"),
    ("SarsaTraces", "self.q[pair] += ", "self.q[s, a] += ", "loop updates the current pair each time"),
    (
        "SarsaTraces",
        "self.z[s, a] = self.z.get((s, a), 0.0)",
        "self.z[s2, a2] = self.z.get((s2, a2), 0.0)",
        "trace bumped for the next pair",
    ),
    (
        "SarsaTraces",
        "            self.z[pair] = self.gamma * self.lam * trace\n",
        "            trace *= self.gamma * self.lam\n",
        "decays a local copy of the trace",
    ),
    (
        "SarsaTraces",
        "r + self.gamma * self.q[s2, a2]",
        "r + self.gamma * self.lam * self.q[s2, a2]",
        "lambda in the TD error",
    ),
    ("QLambdaAgent", "self.e_trace[:] = 0", "self.e_trace *= self.gamma * self.lam", "traces not cut after exploring"),
    ("QLambdaAgent", "self.e_trace[:] = 0", "self.e_trace[s, a] = 0", "only the current trace is cut"),
    ("QLambdaAgent", "if a_prime == a_star:", "if a == a_star:", "greedy test uses the current action"),
    (
        "QLambdaAgent",
        "0 if done else self.q_table[s_prime, a_star]",
        "0 if done else self.q_table[s_prime, a_prime]",
        "SARSA target",
    ),
    ("QLambdaAgent", "*= self.gamma * self.lam", "*= self.lam", "trace decay lacks gamma"),
    (
        "QLambdaAgent",
        "self.q_table += self.alpha * delta * self.e_trace",
        "self.q_table[s, a] += self.alpha * delta * self.e_trace[s, a]",
        "only the current pair is updated",
    ),
    (
        "QLambdaAgent",
        "        self.e_trace[s, a] += 1\n",
        "        self.e_trace[s, a] += 1\n        if a_prime != a_star:\n            self.e_trace[:] = 0\n",
        "traces cut before the update",
    ),
    ("MultiStepSarsa", "self.gamma ** self.n *", "self.gamma ** (self.n - 1) *", "bootstrap exponent off by one"),
    ("MultiStepSarsa", "self.gamma ** k * r", "r", "rewards not discounted"),
    ("MultiStepSarsa", " or (done and self.memory)", "", "buffer not flushed at the end of the episode"),
    (
        "MultiStepSarsa",
        "self.Q[s, a] += self.alpha * (ret - self.Q[s, a])",
        "self.Q[state, action] += self.alpha * (ret - self.Q[state, action])",
        "updates the newest pair, not the oldest",
    ),
    (
        "MonteCarloAgent",
        "enumerate(self.rewards[t:])",
        "enumerate(self.rewards)",
        "whole-episode return for every pair",
    ),
    ("MonteCarloAgent", "self.rewards[t:]", "self.rewards[t + 1:]", "return skips the immediate reward"),
    (
        "MonteCarloAgent",
        "self.gamma ** k * x",
        "self.gamma ** (t + k) * x",
        "discount counted from the episode's start",
    ),
    ("MonteCarloAgent", "(G - self.Q[pair])", "G", "old value not subtracted"),
    ("DoubleQLearner", "other[next_state][greedy]", "this[next_state][greedy]", "each table evaluates its own choice"),
    ("DoubleQLearner", "other[next_state][greedy]", "np.max(other[next_state])", "max of the other table"),
    ("DoubleQLearner", "- this[state][action])", "- other[state][action])", "other table's old value"),
    (
        "DoubleQLearner",
        "this, other = self.q_b, self.q_a",
        "this, other = self.q_a, self.q_b",
        "second table never updated",
    ),
    (
        "DynaAgent",
        "            self._backup(s, a, r, s2, end)",
        "            self._backup(state, action, r, s2, end)",
        "planning updates the real pair",
    ),
    (
        "DynaAgent",
        "            self._backup(s, a, r, s2, end)",
        "            self._backup(s, a, r, next_state, end)",
        "planning uses the real next state",
    ),
    (
        "DynaAgent",
        "            self._backup(s, a, r, s2, end)",
        "        if self.planning_steps:\n            self._backup(s, a, r, s2, end)",
        "planning update outside the loop",
    ),
    (
        "DynaAgent",
        "        self._backup(state, action, reward, next_state, done)\n",
        "",
        "no direct update from the real step",
    ),
    ("TDPredictor", "            target = r\n", "            target = 0\n", "final reward dropped"),
    ("TDPredictor", "self.gamma * self.V[s_next]", "self.gamma * self.V[s]", "bootstraps from the same state"),
    ("TDPredictor", "(target - self.V[s])", "target", "old value not subtracted"),
    ("TDPredictor", "r + self.gamma *", "r - self.gamma *", "minus for plus in the target"),
    (
        "BackwardTD",
        "        self.z *= self.gamma * self.lam\n        self.z[s] += 1\n",
        "        self.z[s] += 1\n        self.z *= self.gamma * self.lam\n",
        "decay between bump and update",
    ),
    ("BackwardTD", "*= self.gamma * self.lam", "*= self.lam", "trace decay lacks gamma"),
    ("BackwardTD", "self.z[:] = 0", "self.z[s] = 0", "only the last trace cleared at the end"),
    (
        "BackwardTD",
        "self.alpha * delta * self.z",
        "self.alpha * delta * self.z[s]",
        "current state's trace used for all states",
    ),
    ("EveryVisitMC", "self.history[::-1]", "self.history", "return accumulated forwards"),
    ("EveryVisitMC", "total = reward + ", "total += reward + ", "+= in place of = in the return"),
    ("EveryVisitMC", "            self.history.clear()\n", "", "episode buffer never cleared"),
    ("EveryVisitMC", "append((s, r))", "append((s_next, r))", "return credited to the next state"),
    (
        "solve_values",
        "total += p * (r + gamma * future)",
        "total = p * (r + gamma * future)",
        "only the last outcome counts",
    ),
    ("solve_values", "new_V = V.copy()", "new_V = V", "no copy: stops after one sweep"),
    ("solve_values", "p * (r + gamma * future)", "p * gamma * (r + future)", "reward discounted too"),
    ("solve_values", 'best = float("-inf")', "best = 0.0", "maximum starts from zero"),
    ("howard", "(new_pi == pi).all()", "(new_pi == pi).any()", "stops when any state is stable"),
    ("howard", "gamma * V[nxt]", "V[nxt]", "no discount"),
    ("howard", "old = V.copy()", "old = V", "no copy: evaluation stops after one sweep"),
]
