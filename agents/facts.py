"""What can happen in a step. A note carries these, and panels, breakpoints and files look them up by their type."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np

Place = tuple[int, int | None]  # in a table: a state, and an action if the table has them
ROUNDING = 1e-14  # of a number's size


class Reason(StrEnum):
    """Why an action was taken."""

    EXPLORED = "explored"
    GREEDY = "greedy"
    TIED = "tied"
    POLICY = "policy"  # drawn from a policy that the agent was given
    LIKELIEST = "likeliest"  # drawn by softmax, and one of the best
    UNLIKELY = "unlikely"  # drawn by softmax, and not one of the best
    DRIVEN = "driven"
    COPIED = "copied"  # from the other agent
    UNKNOWN = "unknown"  # someone else's code chose it


@dataclass(frozen=True)
class Fact:
    """Its fields can be named in the template of the line that it is noted with."""


@dataclass(frozen=True)
class Write(Fact):
    table: str
    s: int
    a: int | None
    before: float
    after: float

    @property
    def change(self) -> float:
        return self.after - self.before

    @property
    def shows(self) -> bool:
        """Whether it changed the value by more than rounding would."""
        return abs(self.change) > ROUNDING * abs(self.before)


@dataclass(frozen=True)
class Begin(Fact):
    s: int


@dataclass(frozen=True)
class Choice(Fact):
    s: int
    a: int
    reason: Reason


@dataclass(frozen=True)
class NextChoice(Fact):
    """a′, chosen before the update that needs it."""

    s: int
    a: int
    reason: Reason


@dataclass(frozen=True)
class Move(Fact):
    step: int
    episode: int
    s: int
    a: int
    r: float
    s2: int
    terminal: bool
    ending: str | None
    reason: Reason


@dataclass(frozen=True)
class Error(Fact):
    """The error δ of one value."""

    s: int
    a: int | None
    delta: float


@dataclass(frozen=True)
class Imagined(Fact):
    """An update on a remembered step."""

    s: int
    a: int
    r: float
    s2: int
    terminal: bool
    delta: float


@dataclass(frozen=True)
class Credit(Fact):
    """One step, shared out by the traces as they then were."""

    step: float
    traces: Mapping[Place, float]
    of: str = ""  # the name of these traces, if they are not the agent's first


class Term(NamedTuple):
    name: str
    weight: float
    value: float


@dataclass(frozen=True)
class Return(Fact):
    terms: Sequence[Term]
    G: float


class Prospect(NamedTuple):
    """One outcome of an action, with the value of the state that it leads to."""

    a: int
    chance: float
    to: int
    reward: float
    value: float


@dataclass(frozen=True)
class Backup(Fact):
    s: int
    values: Mapping[int, float]  # action → Q(s,a)
    prospects: Sequence[Prospect]


@dataclass(frozen=True)
class Pull(Fact):
    a: int
    r: float
    reason: Reason


@dataclass(frozen=True)
class Scores(Fact):
    """What a bandit strategy ranks the arms by."""

    scores: np.ndarray


@dataclass(frozen=True)
class Bonuses(Fact):
    bonuses: np.ndarray


@dataclass(frozen=True)
class Draws(Fact):
    """A draw from each arm's Beta(alphas, betas)."""

    draws: np.ndarray
    alphas: np.ndarray
    betas: np.ndarray
