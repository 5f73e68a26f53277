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


def with_table(made, before="", start="class Agent:\n"):
    """DICT, with its Q table kept somewhere else."""
    return DICT.replace("class Agent:\n", before + start).replace("self.q_table = defaultdict(lambda: [0.0] * 4)", made)


def with_draws(draw, before="", made="pass"):
    """DICT, exploring by another source of numbers."""
    return (
        DICT.replace("self.steps = []", made)
        .replace("random.random()", draw)
        .replace("random.randrange(4)", f"int({draw} * 4)")
        .replace("random.choice([a for a in range(4) if row[a] == max(row)])", "row.index(max(row))")
        .replace("class Agent:", f"import numpy as np\n{before}\nclass Agent:")
    )


TABLE = "defaultdict(lambda: [0.0] * 4)"
SIBLING = "import random\nrng = random.Random(0)\ncalls = []\n"  # as helper.py
COUNT = "(len(calls) * 0.37 + (calls.append(0) or 0)) % 1"
COLLECTIONS = """
import csv, enum, functools, heapq, logging, queue, typing
from collections import Counter, OrderedDict, deque, namedtuple
from dataclasses import dataclass, field
from pathlib import Path
from typing import Optional
import pandas as pd
Step = namedtuple("Step", "n x")
LOG, HERE = logging.getLogger("mine"), Path(__file__)
class Mood(enum.Enum):
    CALM, BOLD = 1, 2
@dataclass(slots=True)
class Link:
    x: float
    back: Optional["Link"] = None
class Tally(dict):
    def __missing__(self, key):
        return 0
class Memory:
    def __init__(self, agent):
        self.agent, self.recent, self.seen, self.counts = agent, deque(maxlen=3), set(), Counter()
        self.also_recent, self.tally, self.order = self.recent, Tally(), OrderedDict()
        self.nested = defaultdict(lambda: defaultdict(lambda: 0.5))
        self.rows = defaultdict(functools.partial(np.zeros, 2))
        self.grid = np.zeros((3, 2))
        self.row, self.link, self.mood, self.queue = self.grid[1], Link(0.0), Mood.CALM, queue.PriorityQueue()
        self.series, self.draw = pd.Series(dtype=float), np.random.RandomState(1).rand
    def next(self):
        x = self.draw()
        n = int(x * 5)
        self.also_recent.append(Step(n, np.float32(x)))
        self.seen.add((n, "a")); self.counts[n] += 1; self.tally[n] += 1; self.order[n] = x
        self.order.move_to_end(n); self.queue.put(x)
        self.nested[n][len(self.seen)] += x; self.rows[n][0] += x; self.row += x
        self.link, self.mood = Link(x, self.link.back or self.link), Mood(1 + n % 2)
        self.series[str(n)] = x
        return float(sum(step.x for step in self.recent) + len(self.seen) / 7 + self.counts[0] / 3 + self.tally[1] / 9
            + next(iter(self.order)) / 11 + self.nested[0][self.counts[1]] + self.rows[1][0] + self.grid.sum()
            + self.link.back.x + self.queue.qsize() / 13 + self.series.sum() + len(self.agent.q_table) / 17) % 1
"""
# Each keeps what decides its future in another place.
HIDING_PLACES = {
    "class attribute": with_table("pass", start=f"class Agent:\n    q_table = {TABLE}\n"),
    "global": with_table("self.q_table = TABLE", f"TABLE = {TABLE}\n").replace("Q, E = self.q_table", "Q, E = TABLE"),
    "default argument": with_draws("draw()", f"def draw(calls=[]):\n    return {COUNT}"),
    "closure": with_draws(
        "draw()",
        "def counter(n=0):\n    def draw():\n        nonlocal n\n        n += 0.37\n        return n % 1\n"
        "    return draw\ndraw = counter()",
    ),
    "sibling's generator": with_draws("helper.rng.random()", "import helper"),
    "sibling's list": with_draws(f"({COUNT})", "from helper import calls"),
    "numpy's function": with_draws("rand()", "from numpy.random import rand"),
    "open file": with_draws(
        "(self.log.write('x') and random.random())", made="self.log = open(__file__ + '.log', 'w')"
    ),
    "collections": with_draws("self.memory.next()", COLLECTIONS, "self.memory = Memory(self)"),
    "our tutorial class": "from agents import SARSALambda\nclass Agent(SARSALambda):\n    pass\n",
}
