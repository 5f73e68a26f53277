"""The ten-armed testbed. Sutton and Barto, section 2.3, with the wandering arms of exercise 2.5."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import sqrt
from statistics import NormalDist

import numpy as np

from worlds.errors import InputError, to_number
from worlds.finite import Outcome, Result
from worlds.luck import Luck
from worlds.slots import Slots

TESTBED = "testbed"
ARMS = 10
LARGEST = 1_000_000
SPREAD = sqrt(2)  # of a reward from an arm that is yet to be drawn
ARM_MEAN_HELP = "The testbed's arms are drawn around this."
DRIFT_HELP = "The standard deviation of the random step that each of the testbed's arms takes after a pull."


@dataclass(frozen=True)
class NormalArms(Slots):
    """Machines that pay their own mean plus normal noise. Each run draws the means, so here all arms are alike."""

    kind = TESTBED

    chances: tuple[float, ...] = field(default=(), init=False)  # there are no wins to have a chance of
    name: str = field(default=TESTBED, init=False)
    mean: float = 0.0
    drift: float = 0.0

    @property
    def largest_rewards(self) -> tuple[float, float]:
        return 0.0, abs(self.mean) + 6 * SPREAD

    @cached_property
    def actions(self) -> list[str]:
        return [str(arm) for arm in range(1, ARMS + 1)]

    def first_means(self, runs: int, luck: Luck) -> np.ndarray:
        return self.mean + luck.standard_normal((runs, ARMS))

    def pay(self, means: np.ndarray, luck: Luck) -> np.ndarray:
        return means + luck.standard_normal(means.shape)

    def row(self, s: int, a: int) -> list[Outcome]:
        return [Outcome(1.0, 0, self.mean, True, SPREAD)]

    def sample(self, s: int, a: int, random: Callable[[], float]) -> Result:
        return 0, NormalDist(self.mean, SPREAD).inv_cdf(random() or 0.5), True

    def look_ahead(self, V: np.ndarray, gamma: float) -> np.ndarray:
        return np.full((ARMS, 1), self.mean)

    def ending(self, s2: int, r: float) -> str:
        return "end"

    @property
    def reachable_endings(self) -> set[str]:
        return {"goal", "end"}  # the goal is the run's best arm

    @property
    def layout(self) -> Hashable:
        return TESTBED

    @property
    def text(self) -> str:
        return f"{TESTBED}, around {self.mean:g}" + (f", drifting by {self.drift:g}" if self.drift else "")

    def to_plain(self) -> Mapping[str, object]:
        return {"arm-mean": self.mean, "drift": self.drift}


def read_testbed(given: Mapping[str, object]) -> NormalArms:
    """From a user's text or numbers for `arm-mean` and `drift`. Each is 0 if it is left out."""

    def number(name: str, low: int) -> float:
        text = str(given.get(name, 0))
        if (value := to_number(text)) is None or not low <= value <= LARGEST:
            raise InputError(f"{name} must be a number from {low:,} to {LARGEST:,}, not {text[:30] or 'empty'}.")
        return value

    return NormalArms(number("arm-mean", -LARGEST), number("drift", 0))
