"""What the bandit strategies share. Each plays many runs at once: arrays are [run, arm], and the window has one run."""

from collections.abc import Mapping
from typing import ClassVar, Self

import numpy as np

from agents.description import Algorithm, Line, Table, Value
from agents.facts import Scores
from worlds.errors import InputError
from worlds.finite import World
from worlds.luck import CHOICES, Luck, generator
from worlds.testbed import NormalArms

PULL = Line("pull", "pull it; observe r", "arm {a:action}, r = {r}")
UPDATE = Line("update", "mean ← (1 + wins) / n", "(1 + {wins:term}) / {n} = {mean}")
PRETEND = "Each mean includes one pretend pull, which paid 1."
PULLS = Table("pulls", "pulls", "counts")


def best_line(code: str, says: str) -> Line:
    """The line on which `Strategy.best` picks the arm."""
    return Line("best", code, "arm {a:action}, at {score}", says=says).as_headline()


class Strategy(Algorithm):
    """A way to choose among arms. With one run, its arrays are tables with one state.

    Unless it writes `begin` and `learn` too, it keeps each arm's mean as the tutorial does.
    """

    tables: ClassVar[tuple[Table, ...]] = (
        Table("mean", "mean", caption=PRETEND),
        PULLS,
        Table("wins", "wins", "counts"),
    )
    derived = ("runs", "explored")
    keeps_to_itself: ClassVar[tuple[str, ...]] = (
        "enter", "q-change", "flip", "delta", "trace", "explore", "episode-end", "episode",
    )  # fmt: skip
    needs_wins: ClassVar[bool] = False  # whether each reward must be 0 or 1
    # Whether a run among many is the run that its seed gives alone. For that, every draw has a row for each run, and
    # no draw depends on what the other runs do.
    runs_apart: ClassVar[bool] = False

    explored = False  # whether the first run's latest choice was made at random, for the breakpoint

    def __init__(
        self, arms: int, settings: Mapping[str, Value], seed: int = 0, runs: int = 1, random: Luck | None = None
    ) -> None:
        super().__init__(settings)
        self.random = random or generator(seed, CHOICES)
        self.runs = np.arange(runs)
        self.begin(np.zeros((runs, arms), order="F"))  # in this order, numpy is quick to go across the arms

    def begin(self, zeros: np.ndarray) -> None:
        """Make the tables, in the shape of `zeros`."""
        self.wins = zeros
        # As in the tutorial, each arm starts from one pretend pull that paid 1.
        self.n = zeros + 1
        self.mean = zeros + 1
        self.N = zeros.shape[1]

    @classmethod
    def can_play(cls, world: World) -> bool:
        return not (cls.needs_wins and isinstance(world, NormalArms))

    @classmethod
    def check_arms(cls, world: World) -> None:
        if not cls.can_play(world):
            raise InputError(
                f"{cls.name} counts wins and losses, and the testbed's arms pay any amount. "
                "Choose slot machines that pay 0 or 1, or another strategy."
            )

    @classmethod
    def start_on(cls, world: World, settings: Mapping[str, Value], seed: int) -> Self:
        cls.check_arms(world)
        return cls(len(world.actions), settings, seed)

    @property
    def pulls(self) -> np.ndarray:
        return self.n - 1

    def choose(self) -> np.ndarray:
        """The arm that each run pulls."""
        raise NotImplementedError

    def argmax(self, scores: np.ndarray) -> np.ndarray:
        """In each run, with ties broken at random."""
        ties = scores == scores.max(axis=1, keepdims=True)
        luck = self.random.random_sample((len(scores), 1))
        if np.count_nonzero(ties) == len(scores):
            return ties.argmax(axis=1)
        return draw_by(ties, luck)

    def best(self, scores: np.ndarray) -> np.ndarray:
        """argmax, as a line of the pseudocode."""
        arms = self.argmax(scores)
        if self.note:
            self.note_best(scores, arms)
        return arms

    def note_best(self, scores: np.ndarray, arms: np.ndarray) -> None:
        assert self.note
        self.note("best", Scores(scores[0].copy()), a=int(arms[0]), score=float(scores[0].max()))

    def learn(self, arms: np.ndarray, rewards: np.ndarray) -> None:
        pulled = self.runs, arms
        self.wins[pulled] += rewards
        self.n[pulled] += 1
        self.N += 1
        self.mean[pulled] = (1 + self.wins[pulled]) / self.n[pulled]
        if self.note:
            self.note("update", wins=self.wins[pulled][0], n=self.n[pulled][0], mean=self.mean[pulled][0])


def draw_by(weights: np.ndarray, luck: np.ndarray) -> np.ndarray:
    """An arm for each run, in proportion to its weight. `luck` is a column of numbers from 0 to 1."""
    so_far = weights.cumsum(axis=1)
    return (so_far > so_far[:, -1:] * luck).argmax(axis=1)
