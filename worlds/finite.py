"""What every world is: states, the actions of each state, starts, and a table of what can follow an action."""

from abc import ABC, abstractmethod
from bisect import bisect
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from math import fsum
from typing import ClassVar, NamedTuple

import numpy as np

MAX_REWARD = 1e9
RESTART = -1  # as a next state: one of the starts, drawn afresh, in the same episode

Random = Callable[[], float]
Key = tuple[int | str, ...]  # what files call a state: (row, col) on a grid, and (name,) elsewhere
Result = tuple[int, float, bool]  # next state, reward, whether the episode ends


class Outcome(NamedTuple):
    chance: float
    to: int
    reward: float  # the mean, if there is noise
    terminal: bool
    noise: float = 0.0  # the standard deviation of normal noise on the reward


class Entries(NamedTuple):
    """Rows of the table, as columns. `to` may be RESTART, and no chance is 0."""

    s: np.ndarray
    a: np.ndarray
    chance: np.ndarray
    to: np.ndarray
    reward: np.ndarray
    terminal: np.ndarray


class Feature(NamedTuple):
    """One way in which states differ, such as the dealer's card."""

    name: str
    labels: Sequence[str]
    of_state: Sequence[int]  # an index into the labels, or −1 for a state that has none
    upward: bool = False  # as a picture's rows: whether the first label is at the bottom, as on a chart


class World(ABC):
    """A finite Markov decision process, which never changes once it is made.

    States are numbers below `size`, and actions are indexes into `actions`. Some numbers only end an episode or are
    never reached, as a wall is not; `states` lists those in which the agent acts.
    """

    kind: ClassVar[str]  # its name in saved runs
    key_names: ClassVar[tuple[str, ...]] = ("state",)
    noun: ClassVar[str] = "state"

    name: str

    # The table

    @property
    @abstractmethod
    def size(self) -> int: ...

    @property
    @abstractmethod
    def actions(self) -> Sequence[str]: ...

    @property
    @abstractmethod
    def offered(self) -> np.ndarray:
        """[state, action] → whether the state has that action."""

    @property
    @abstractmethod
    def starts(self) -> Sequence[int]: ...

    @cached_property
    def start_weights(self) -> Sequence[float]:
        """In proportion to each start's chance."""
        return [1.0] * len(self.starts)

    @abstractmethod
    def row(self, s: int, a: int) -> list[Outcome]:
        """What can follow an action that the state has. `to` may be RESTART."""

    @abstractmethod
    def entries(self, pairs: np.ndarray) -> Entries:
        """The rows of the offered pairs for which pairs[s, a] is true."""

    @abstractmethod
    def sample(self, s: int, a: int, random: Random) -> Result:
        """One of the `outcomes`, by its chance."""

    @abstractmethod
    def look_ahead(self, V: np.ndarray, gamma: float) -> np.ndarray:
        """Q[a, i] = Σ p(s′,r|s,a)·(r + γV(s′)), where i counts through `states`, in V too. Sutton and Barto, 4.6.

        It is −∞ for an action that the state lacks.
        """

    # Names

    @abstractmethod
    def label(self, s: int) -> str: ...

    @abstractmethod
    def key(self, s: int) -> Key: ...

    @abstractmethod
    def state_with(self, key: Key) -> int | None: ...

    @abstractmethod
    def read_key(self, text: str) -> Key:
        """The state that a person has typed the name of. Raises InputError if there is none."""

    @abstractmethod
    def ending(self, s2: int, r: float) -> str:
        """How an episode ended, given its last step: "goal", "trap", "hole", or a plain "end"."""

    @abstractmethod
    def to_plain(self) -> Mapping[str, object]:
        """Text, numbers, lists and arrays from which `catalogue.world_from_plain` makes this world again."""

    @property
    @abstractmethod
    def text(self) -> str:
        """The world as a person would type it."""

    @property
    def symbols(self) -> Sequence[str]:
        """The actions' names where room is short."""
        return self.actions

    @property
    def action_noun(self) -> str:
        """What the actions' names stand for, such as "stake"."""
        return "action"

    @property
    def landmarks(self) -> Sequence[str]:
        """[state] → a word to write on it in a picture, or "". It is empty if no state has one."""
        return ()

    @property
    def gamma(self) -> float | None:
        """The world's own discount, if it has one."""
        return None

    @property
    def features(self) -> Sequence[Feature]:
        """The first two are the rows and columns of the world's picture, and the rest choose its slice."""
        return ()

    @property
    def usual_reward(self) -> float:
        """What a step pays when nothing happens."""
        return 0.0

    @property
    @abstractmethod
    def layout(self) -> Hashable:
        """Equal for worlds in which the same moves and breakpoints make sense."""

    # A change at a set step

    @property
    def changes_after(self) -> int | None:
        """The step after which `as_of` first gives another world."""
        return None

    def as_of(self, step: int) -> "World":
        return self

    # What follows from the table

    @cached_property
    def acts_in(self) -> np.ndarray:
        """[state] → whether it has any action."""
        return np.logical_or.reduce(self.offered.T.copy())

    @cached_property
    def states(self) -> list[int]:
        return np.flatnonzero(self.acts_in).tolist()

    @cached_property
    def columns(self) -> np.ndarray:
        """[state] → its place in `states`, or len(states) if it has none."""
        columns = np.full(self.size, len(self.states))
        columns[self.acts_in] = np.arange(len(self.states))
        return columns

    def actions_of(self, s: int) -> list[int]:
        return self.offered[s].nonzero()[0].tolist()

    def outcomes(self, s: int, a: int) -> list[Outcome]:
        """The row, with each start spelled out in place of RESTART."""
        total, found = fsum(self.start_weights), []
        for outcome in self.row(s, a):
            if outcome.to == RESTART:
                starts = zip(self.starts, self.start_weights)
                found += [outcome._replace(chance=outcome.chance * weight / total, to=to) for to, weight in starts]
            else:
                found.append(outcome)
        return found

    @cached_property
    def _start_bounds(self) -> list[float]:
        return list(accumulate(self.start_weights))

    def draw_start(self, random: Random) -> int:
        starts, bounds = self.starts, self._start_bounds
        return starts[bisect(bounds, random() * bounds[-1], hi=len(starts) - 1)] if len(starts) > 1 else starts[0]

    def start_value(self, V: np.ndarray) -> float:
        """The mean of V over the starts. V has an entry for each of `states`."""
        return fsum((V[self._start_columns] * self.start_weights).tolist()) / self._start_bounds[-1]

    @cached_property
    def _start_columns(self) -> np.ndarray:
        return self.columns[list(self.starts)]

    def by_state(self, values: np.ndarray) -> np.ndarray:
        """V[i] or Q[a, i] as V[s] or Q[s, a], with 0 where the agent never acts."""
        spread = np.zeros((self.size, *values.shape[:-1]))
        spread[self.acts_in] = values.T
        return spread

    @property
    @abstractmethod
    def largest_rewards(self) -> tuple[float, float]:
        """The largest size of a reward on the way, and of one that ends an episode, with six deviations of noise."""

    @property
    @abstractmethod
    def reachable_endings(self) -> set[str]:
        """The ways in which an episode can end."""

    def largest_return(self, gamma: float, steps: int) -> float:
        """No discounted return of an episode this long is larger in size."""
        on_the_way, last = self.largest_rewards
        return on_the_way * min(steps, 1 / (1 - gamma) if gamma < 1 else steps) + last

    def numbers_in(self, other: "World") -> dict[int, int]:
        """State here → the state with the same key in another world, for those that it has."""
        return {s: there for s in range(self.size) if (there := other.state_with(self.key(s))) is not None}

    def numbered_like(self, other: "World") -> bool:
        last = self.size - 1
        return self.size == other.size and self.key(last) == other.key(last)

    def can_be_entered(self, s: int) -> bool:
        return True

    def falls_into(self, s: int) -> set[tuple[int, int, float]]:
        """The (s, a, r) that pass through a state in which the agent is never seen, such as a cliff."""
        return set()

    def name_states(self, states: Sequence[int]) -> str:
        """The first few, for a message."""
        names = ", ".join(self.label(s) for s in states[:8])
        return f"{names} and {len(states) - 8:,} more {self.noun}s" if len(states) > 8 else names
