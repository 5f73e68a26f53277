"""Expected Sarsa: the next value is averaged over the ε-greedy policy. Sutton and Barto, section 6.6."""

from math import fsum

from agents.description import Line
from agents.learners.base import BEGIN, CHOOSE, MOVE, TD_NUMBERS, UPDATE, Learner


class ExpectedSarsa(Learner):
    name = "expected-sarsa"
    title = "Expected Sarsa"
    summary = "Sarsa without the luck of a′: it averages over the actions it might take next."
    needs_next_action = False
    pseudocode = (
        BEGIN,
        CHOOSE,
        MOVE,
        Line(
            "expect", "v ← (1−ε)·max Q(s′,·) + ε·mean", "(1 − {epsilon}) × {best:term} + {epsilon} × {mean:term} = {v}"
        ),
        Line("delta", "δ ← r + γ·v − Q(s,a)", TD_NUMBERS),
        UPDATE,
    )

    def learn(self, s: int, a: int, r: float, s2: int, a2: int, terminal: bool) -> float:
        Q, v = self.Q, 0.0
        if not terminal:
            values = [Q[s2][b] for b in self.offers[s2]] if s2 in self.offers else Q[s2]
            best, mean = max(values), fsum(values) / len(values)  # sum() rounds differently from Python to Python
            v = (1 - self.epsilon) * best + self.epsilon * mean
            if self.note:
                self.note("expect", best=best, mean=mean, v=v)
        delta = r + self.gamma * v - Q[s][a]
        if self.note:
            self.note("delta", s=s, a=a, r=r, next_q=v, q=Q[s][a], delta=delta)
        Q[s][a] += self.alpha * delta
        return delta
