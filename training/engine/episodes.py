"""The learning curve's numbers, in memory that grows only with the logarithm of a very long run."""

from array import array
from bisect import bisect_right
from typing import NamedTuple, cast

import numpy as np

from agents.state import State

EXACT = 1 << 13  # this many episodes are all kept, then every 2nd of twice as many, every 4th, and so on
WIDTH = 6
MOST_LISTED = 4_000_000
OUTCOMES = ("goal", "trap", "hole", "end", "truncated")


class Episodes(NamedTuple):
    """Columns of a sample of the log. The totals run from the start, so means between rows are exact."""

    number: np.ndarray
    last_step: np.ndarray
    value: np.ndarray
    total: np.ndarray
    goals: np.ndarray
    traps: np.ndarray

    def mean_steps(self) -> np.ndarray:
        return np.diff(self.last_step, prepend=0) / np.diff(self.number, prepend=0)

    def mean_values(self) -> np.ndarray:
        counts = np.diff(self.number, prepend=0)
        return np.where(counts == 1, self.value, np.diff(self.total, prepend=0) / counts)


class EpisodeLog:
    """Which episodes are kept depends on their numbers alone, so the log at any step is a prefix of the later ones."""

    def __init__(self) -> None:
        self._rows = array("d")
        self._next = 1
        self.listed = EpisodeList()
        self.choices = array("b")  # a and a′ of every step, for an agent that may not repeat itself

    @property
    def size(self) -> int:
        return len(self._rows) * self._rows.itemsize + self.listed.size + len(self.choices)

    def state(self) -> State:
        return {"curve": np.array(self._rows), "choices": np.array(self.choices), **self.listed.state()}

    def restore(self, state: State) -> None:
        self._rows = array("d", np.asarray(state["curve"], float).reshape(-1, WIDTH).tobytes())
        self.choices = array("b", np.asarray(state["choices"], np.int8).tobytes())
        self.listed.restore(state)
        self.forget_after(1 << 62)

    def add(self, number: int, last_step: int, value: float, total: float, goals: int, traps: int) -> None:
        if number == self._next:  # a replay passes earlier numbers again
            self._rows.extend((number, last_step, value, total, goals, traps))
            self._next = number + 1 if number < EXACT else self._after(number)

    def repeats(self, step: int, a: int, a2: int) -> bool:
        """Note a new step's actions, or say whether those of a replayed one are as they were."""
        if len(self.choices) == 2 * (step - 1):
            self.choices.extend((a, a2))
        return self.choices[2 * step - 2 : 2 * step].tolist() in ([a, a2], [])

    @staticmethod
    def _after(number: int) -> int:
        return number + (1 << (number // EXACT + 1).bit_length() - 1)

    def _count_until(self, step: int) -> int:
        return bisect_right(range(len(self._rows) // WIDTH), float(step), key=lambda row: self._rows[row * WIDTH + 1])

    def forget_after(self, step: int) -> None:
        del self.choices[2 * step :]
        self.cut_to(self._count_until(step), bisect_right(self.listed.last_steps, step))

    def forget_episodes_after(self, number: int) -> None:
        if len(self.listed) > number:
            self.cut_to(bisect_right(self._rows[::WIDTH], number), number)

    @property
    def lengths(self) -> tuple[int, int]:
        return len(self._rows) // WIDTH, len(self.listed)

    def cut_to(self, rows: int, listed: int) -> None:
        del self._rows[rows * WIDTH :]
        self.listed.cut_to(listed)
        self._next = self._after(int(self._rows[-WIDTH])) if self._rows else 1

    def sample(self, step: int, most: int = 120) -> Episodes:
        """At most about `most` rows, evenly spread over the episodes that had ended by `step`."""
        rows = np.frombuffer(self._rows).reshape(-1, WIDTH)[: self._count_until(step)]
        if not len(rows):
            return Episodes(*rows.T.copy())
        last = int(rows[-1, 0])
        stride = 1 << (last // most).bit_length()
        return Episodes(*rows[np.unique(rows[:, 0].searchsorted([*range(stride, last, stride), last]))].T)


class EpisodeList:
    """A learner's every episode, up to a limit, so that a saved run can list them without being played again."""

    def __init__(self) -> None:
        self.last_steps, self.returns, self.outcomes = array("q"), array("d"), array("B")

    def __len__(self) -> int:
        return len(self.outcomes)

    @property
    def size(self) -> int:
        return 17 * len(self)

    def add(self, number: int, last_step: int, earned: float, outcome: str) -> None:
        if number == len(self.outcomes) + 1 and number <= MOST_LISTED:
            self.last_steps.append(last_step)
            self.returns.append(earned)
            self.outcomes.append(OUTCOMES.index(outcome))

    def cut_to(self, keep: int) -> None:
        del self.last_steps[keep:], self.returns[keep:], self.outcomes[keep:]

    def columns(self, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The first episodes' steps, returns and outcomes, the last as indexes into OUTCOMES."""
        last_steps, returns, outcomes = (np.array(c[:count]) for c in (self.last_steps, self.returns, self.outcomes))
        return np.diff(last_steps, prepend=0), returns, outcomes

    def state(self) -> State:
        return dict(zip(("steps", "returns", "outcomes"), self.columns(len(self))))

    def restore(self, state: State) -> None:
        steps, returns, outcomes = (cast(np.ndarray, state[name]) for name in ("steps", "returns", "outcomes"))
        if not len(steps) == len(returns) == len(outcomes) or outcomes.max(initial=0) >= len(OUTCOMES):
            raise ValueError("the list of episodes is not whole")
        self.last_steps = array("q", steps.cumsum(dtype=np.int64).tobytes())
        self.returns = array("d", returns.astype(float).tobytes())
        self.outcomes = array("B", outcomes.astype(np.uint8).tobytes())
