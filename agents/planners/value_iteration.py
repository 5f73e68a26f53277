"""Value iteration: every backup takes the best action. Sutton and Barto, section 4.4."""

import numpy as np

from agents.description import Line
from agents.planners.base import OUTCOMES, WALK, Planner


class ValueIteration(Planner):
    name = "value-iteration"
    title = "Value iteration"
    summary = "Sweeps the map, giving each cell the value of its best action, until nothing moves."
    pseudocode = (
        OUTCOMES,
        Line("backup", "V(s) ← max Q(s,·)", "{old} → {new}"),
        Line("sweep", "after a sweep: stop if Δ < 1e-10", "Δ = {change}"),
        WALK,
    )

    def back_up(self, Q: np.ndarray) -> np.ndarray:
        return Q.max(axis=0)
