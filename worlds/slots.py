"""A row of slot machines: each arm pays 1 with its own probability, else 0."""

import re
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from random import Random

import numpy as np

from worlds.errors import InputError, to_number
from worlds.finite import Entries, Key, Outcome, Result, World
from worlds.luck import Luck

MAX_ARMS = 1000


@dataclass(frozen=True)
class Slots(World):
    """One state, whose actions are the arms. Each pull is an episode of its own."""

    kind = "arms"

    chances: tuple[float, ...]
    name: str = "slot machines"

    size = 1
    starts = (0,)
    drift = 0.0  # the deviation of each arm's wandering in a pull

    @property
    def largest_rewards(self) -> tuple[float, float]:
        return 0.0, 1.0

    @cached_property
    def actions(self) -> list[str]:
        return [str(arm) for arm in range(1, len(self.chances) + 1)]

    @cached_property
    def offered(self) -> np.ndarray:
        return np.ones((1, len(self.actions)), bool)

    def first_means(self, runs: int, luck: Luck) -> np.ndarray:
        """[run, arm] → what it pays on average, at the start."""
        return np.tile(self.chances, (runs, 1))

    def pay(self, means: np.ndarray, luck: Luck) -> np.ndarray:
        """A reward from an arm with each of these means."""
        return (luck.random_sample(means.shape) < means).astype(int)

    def row(self, s: int, a: int) -> list[Outcome]:
        both = Outcome(self.chances[a], 0, 1.0, True), Outcome(1 - self.chances[a], 0, 0.0, True)
        return [outcome for outcome in both if outcome.chance]

    def entries(self, pairs: np.ndarray) -> Entries:
        rows = [(0, a, *outcome[:4]) for a in np.flatnonzero(pairs[0]).tolist() for outcome in self.row(0, a)]
        columns = np.array(rows, float).reshape(-1, len(Entries._fields)).T
        return Entries(*(column.astype(kind) for column, kind in zip(columns, (int, int, float, int, float, bool))))

    def sample(self, s: int, a: int, random: Callable[[], float]) -> Result:
        return 0, float(random() < self.chances[a]), True

    def look_ahead(self, V: np.ndarray, gamma: float) -> np.ndarray:
        return np.array(self.chances)[:, None]

    def label(self, s: int) -> str:
        return "machines"

    def key(self, s: int) -> Key:
        return (self.label(s),)

    def state_with(self, key: Key) -> int | None:
        return 0 if key == self.key(0) else None

    def read_key(self, text: str) -> Key:
        return self.key(0)

    def ending(self, s2: int, r: float) -> str:
        return "goal" if r else "end"

    @property
    def reachable_endings(self) -> set[str]:
        return {self.ending(0, outcome.reward) for a in range(len(self.chances)) for outcome in self.row(0, a)}

    @property
    def layout(self) -> Hashable:
        return self.chances

    @property
    def text(self) -> str:
        return ", ".join(map(repr, self.chances))

    def to_plain(self) -> Mapping[str, object]:
        return {"text": self.text}


def random_slots(seed: int, arms: int = 10) -> Slots:
    _check_count(arms)
    random = Random(f"arms {seed}").random
    return Slots(tuple(random() for _ in range(arms)))


def parse_arms(text: str, seed: int = 0) -> Slots:
    """Probabilities such as "0.1, 0.5, 0.9", or a number of arms whose probabilities the seed draws."""
    tokens = [token for token in re.split(r"[;\s]+" if ";" in text else r"[,\s]+", text) if token]
    if len(tokens) == 1 and tokens[0].isdecimal() and len(tokens[0]) < 20:
        return random_slots(seed, int(tokens[0]))
    _check_count(len(tokens))
    chances = []
    for arm, token in enumerate(tokens, 1):
        chance = to_number(token)
        if chance is None or not 0 <= chance <= 1:
            raise InputError(f"arms: arm {arm} needs a probability from 0 to 1, not {token[:20]}.")
        chances.append(chance)
    return Slots(tuple(chances))


def _check_count(arms: int) -> None:
    if not 2 <= arms <= MAX_ARMS:
        raise InputError(f"arms: there must be at least 2, and the limit is {MAX_ARMS:,} arms. This is {arms:,}.")
