"""What was seen of an agent on a walk."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

TOLERANCE = 1e-6  # leaves room for a table of float32
Settings = Mapping[str, float]  # by their names in a rule


class Step(NamedTuple):
    s: int
    a: int
    r: float
    s2: int
    a2: int
    done: bool


@dataclass
class Observed:
    """What an agent was given, and what it made of it. Tables are [which table, state, action]."""

    initial: np.ndarray  # NaN where it had no entry
    acts_in: np.ndarray
    settings: Settings = field(default_factory=dict)  # those that differ from one observation to the next
    aside: str = ""  # how it differs from the usual walk, if it does
    steps: list[Step] = field(default_factory=list)
    tables: list[np.ndarray] = field(default_factory=list)
    traces: list[np.ndarray] = field(default_factory=list)
    decaying: list[tuple[Settings, Settings]] = field(default_factory=list)  # before and after each step
    printed: list[str] = field(default_factory=list)

    @cached_property
    def digits(self) -> int | None:
        """To which the agent rounds its values, if that is fine enough to do no harm."""
        tables = np.nan_to_num(np.array(self.tables))
        digits = next((d for d in range(6) if np.abs(tables - tables.round(d)).max(initial=0) < 1e-12), 0)
        return digits if digits >= 3 and len(np.unique(tables)) > 10 else None

    @cached_property
    def margins(self) -> list[np.ndarray]:
        tables, rounding = np.nan_to_num(np.array(self.tables)), 0.6 * 10.0**-self.digits if self.digits else 0
        margins = TOLERANCE * (1 + np.abs(tables)) + rounding
        return list(np.where(self.acts_in[:, None], margins, np.inf)) if self.tables else []

    @cached_property
    def moved(self) -> list[list[tuple[int, int]]]:
        tables = np.nan_to_num(np.array([self.initial, *self.tables]))
        return [[(s, a) for s, a in np.argwhere(change.any(0)).tolist()] for change in np.diff(tables, axis=0)]

    def filled(self, absent: float) -> list[np.ndarray]:
        if absent not in self._filled:
            self._filled[absent] = [np.where(np.isnan(table), absent, table) for table in (self.initial, *self.tables)]
        return self._filled[absent]

    @cached_property
    def _filled(self) -> dict[float, list[np.ndarray]]:
        return {}
