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
        Line("expect", "v ← (1−ε)·max Q(s′,·) + ε·mean", "{greedy} × {best:term} + {epsilon} × {mean:term} = {v}"),
        Line("delta", "δ ← r + γ·v − Q(s,a)", TD_NUMBERS),
        UPDATE,
    )

    def learn(self, s: int, a: int, r: float, s2: int, a2: int, terminal: bool) -> float:
        q, v = self.Q[s][a], 0.0
        if not terminal:
            best = max(self.Q[s2])
            mean = fsum(self.Q[s2]) / self.actions  # sum() rounds differently from one Python to the next
            v = (1 - self.epsilon) * best + self.epsilon * mean
            if self.note:
                self.note("expect", greedy=1 - self.epsilon, best=best, epsilon=self.epsilon, mean=mean, v=v)
        delta = r + self.gamma * v - q
        if self.note:
            self.note("delta", s=s, a=a, r=r, gamma=self.gamma, next_q=v, q=q, delta=delta)
        self.update(s, a, delta)
        return delta
