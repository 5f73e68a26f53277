"""Value iteration: every backup takes the best action. Sutton and Barto, section 4.4."""

import numpy as np

from agents.description import Line
from agents.planners.base import OUTCOMES, SWEEP_OVER, WALK, Among, Planner


class ValueIteration(Planner):
    name = "value-iteration"
    title = "Value iteration"
    summary = "Sweeps the states, giving each the value of its best action, until nothing moves."
    pseudocode = (
        OUTCOMES,
        Line("backup", "V(s) ← max Q(s,·)", "was {old}, now {new}").as_headline(),
        Line("sweep", "after a sweep: stop if Δ < θ", "Δ = {change}", says=SWEEP_OVER),
        WALK,
    )

    def back_up(self, Q: np.ndarray, states: Among) -> np.ndarray:
        return Q.max(axis=0)

    def end_sweep(self, moved: np.ndarray, change: float) -> None:
        super().end_sweep(moved, change)
        self.drop_empty_promises()
