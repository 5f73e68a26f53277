"""TD(0): each step's error moves one value. Sutton and Barto, section 6.1."""

from agents.learners.base import BEGIN, MOVE
from agents.predictors.base import DELTA, FOLLOW, UPDATE, Predictor


class TD(Predictor):
    name = "td"
    title = "TD(0)"
    summary = "Follows a policy, and moves V(s) toward the reward plus the next state's value."
    pseudocode = (BEGIN, FOLLOW, MOVE, DELTA, UPDATE)

    def learn(self, s: int, a: int, r: float, s2: int, a2: int, terminal: bool) -> float:
        V = self.V
        next_v = 0.0 if terminal else V[s2]
        delta = r + self.gamma * next_v - V[s]
        if self.note:
            self.note("delta", s=s, r=r, next_v=next_v, v=V[s], delta=delta)
        V[s] += self.alpha * delta
        return delta
