"""What a picture by features shows of an agent's tables: one value and the greedy actions for each state."""

from math import ceil, trunc

import numpy as np

from training.analysis.frames import AgentFrame
from ui.drawing.theme import LEVELS, round_up, tint_levels, value_limit
from ui.drawing.views.legend import Tinted, shows_policy
from ui.drawing.viewstate import ViewState
from ui.text.numbers import precise


class StateValues:
    """Arrays by state, which are 0 or false where the agent never acts, and everywhere if there are no tables."""

    def __init__(self, frame: AgentFrame, viewing: ViewState) -> None:
        self.has_tints = "values" in viewing.layers
        self.world = world = frame.world
        tables = frame.tables
        self.name = ""
        self.values = self.shown = np.zeros(world.size)  # shown is the error, in the exact view
        self.exact: np.ndarray | None = None
        self.scale: Tinted | None = None
        self.levels = np.full(world.size, LEVELS)  # indexes into the palette's value_tints
        self.predicts = bool(tables.sheets) and tables.estimate.table.by == "state"
        self.has_policy = bool(tables.sheets) and shows_policy(frame)
        self.greedy = self._greedy(frame) if self.has_policy else np.zeros_like(world.offered)
        self.wrong = np.flatnonzero(frame.exact.wrong).tolist() if frame.exact and self.has_policy else []
        if not tables.sheets:
            return
        sheet = tables.estimate if frame.exact else tables.state_values or tables.estimate
        self.name = sheet.table.attribute if sheet.table.by == "state" else f"max {sheet.table.attribute}"
        self.values = self.shown = self._by_state(sheet.array)
        if frame.exact:
            self.exact = self._by_state(sheet.array - frame.exact.error)
            self.shown = self.values - self.exact
            self.scale = Tinted(f"{self.name} − exact", self.shown, viewing.error_limit or value_limit(self.shown))
        elif viewing.limit:
            self.scale = Tinted(self.name, self.values, viewing.limit)
        else:
            self.scale = self._own_scale()
        if self.has_tints:
            self.levels = tint_levels(self.scale.values, self.scale.limit)

    def _by_state(self, array: np.ndarray) -> np.ndarray:
        best = array if array.ndim == 1 else np.where(self.world.offered, array, -np.inf).max(axis=1)
        return np.where(self.world.acts_in & np.isfinite(best), best, 0.0)

    def _greedy(self, frame: AgentFrame) -> np.ndarray:
        """[s, a]. Where there is a choice and all actions are tied, there is nothing to point out."""
        offered = self.world.offered
        best = frame.tables.best(np.arange(self.world.size)) & offered
        decided = (best != offered).any(axis=1) | (offered.sum(axis=1) == 1)
        return best & decided[:, None]

    def _own_scale(self) -> Tinted:
        """Values that all lie far from 0 would get one tint, so those are measured from a round number near them."""
        acting = self.values[self.world.acts_in]
        spread, nearest = float(np.ptp(acting)), float(acting[np.abs(acting).argmin()])
        if not 0.01 * abs(nearest) < spread < abs(nearest):
            return Tinted(self.name, self.values, value_limit(self.values))
        step = round_up(spread / 10)
        base = trunc(nearest / step) * step
        beyond = np.where(self.world.acts_in, self.values - base, 0.0)
        name = f"({self.name} {'−' if base > 0 else '+'} {precise(abs(base))})"
        return Tinted(name, beyond, ceil(np.abs(beyond).max() / step) * step)

    def greedy_in(self, s: int) -> list[int]:
        return np.flatnonzero(self.greedy[s]).tolist()
