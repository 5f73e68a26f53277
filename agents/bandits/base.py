"""What the bandit strategies share. Each plays many runs at once: arrays are [run, arm], and the window has one run."""

from collections.abc import Mapping
from typing import Self

import numpy as np

from agents.description import Algorithm, Line, Table, Value
from agents.facts import Scores
from worlds.finite import World

PULL = Line("pull", "pull it; observe r", "arm {a:action}, r = {r}")
UPDATE = Line("update", "mean ← (1 + wins) / n", "(1 + {wins}) / {n} = {mean}")
PRETEND = "Each mean includes one pretend pull, which paid 1."


def best_line(code: str, says: str) -> Line:
    """The line on which `Strategy.best` picks the arm."""
    return Line("best", code, "arm {a:action}, at {score}", says=says).as_headline()


class Strategy(Algorithm):
    """A way to choose among arms. With one run, its arrays are tables with one state."""

    tables = (
        Table("mean", "mean", caption=PRETEND),
        Table("pulls", "pulls", "counts"),
        Table("wins", "wins", "counts"),
    )
    derived = ("runs",)
    keeps_to_itself = ("enter", "q-change", "flip", "delta", "trace", "explore", "episode-end", "episode")

    def __init__(self, arms: int, settings: Mapping[str, Value], seed: int = 0, runs: int = 1) -> None:
        super().__init__(settings)
        self.random = np.random.RandomState([seed, 1])  # numpy keeps this generator's streams the same for ever
        self.runs = np.arange(runs)
        self.wins = np.zeros((runs, arms))
        # As in the tutorial, each arm starts from one pretend pull that paid 1.
        self.n = np.ones((runs, arms))
        self.mean = np.ones((runs, arms))
        self.N = arms

    @classmethod
    def start_on(cls, world: World, settings: Mapping[str, Value], seed: int) -> Self:
        return cls(len(world.actions), settings, seed)

    @property
    def pulls(self) -> np.ndarray:
        return self.n - 1

    def choose(self) -> np.ndarray:
        """The arm that each run pulls."""
        raise NotImplementedError

    def best(self, scores: np.ndarray) -> np.ndarray:
        """argmax in each run, with ties broken at random."""
        ties_so_far = (scores == scores.max(axis=1, keepdims=True)).cumsum(axis=1)
        arms = (ties_so_far > ties_so_far[:, -1:] * self.random.random_sample((len(scores), 1))).argmax(axis=1)
        if self.note:
            self.note("best", Scores(scores[0].copy()), a=int(arms[0]), score=float(scores[0].max()))
        return arms

    def learn(self, arms: np.ndarray, rewards: np.ndarray) -> None:
        pulled = self.runs, arms
        self.wins[pulled] += rewards
        self.n[pulled] += 1
        self.N += 1
        self.mean[pulled] = (1 + self.wins[pulled]) / self.n[pulled]
        if self.note:
            self.note("update", wins=self.wins[pulled][0], n=self.n[pulled][0], mean=self.mean[pulled][0])
