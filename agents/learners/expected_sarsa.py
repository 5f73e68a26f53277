"""Expected Sarsa: the next value is averaged over the policy. Sutton and Barto, section 6.6."""

from collections.abc import Mapping
from math import fsum

from agents.description import Line, Value
from agents.facts import Term
from agents.learners.base import BEGIN, CHOOSE, MOVE, TD_NUMBERS, UPDATE
from agents.learners.tunable import EXPLORING, Tunable
from agents.settings import STEP_SIZE, explores_by_softmax

SOFT_EXPECT = Line("expect", "v ← Σ π(b|s′)·Q(s′,b)", "{terms:sum} = {v}")


class ExpectedSarsa(Tunable):
    name = "expected-sarsa"
    title = "Expected Sarsa"
    summary = "Sarsa without the luck of a′: it averages over the actions it might take next."
    settings = (*Tunable.settings, STEP_SIZE, *EXPLORING)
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
        if self.by_softmax and not terminal:
            terms = [Term("Q(s′,b)", chance, q) for chance, q in zip(self.policy()(Q[s2]), Q[s2]) if chance]
            v = fsum(chance * q for _, chance, q in terms)
            if self.note:
                self.note("expect", terms=terms, v=v)
        elif not terminal:
            values = [Q[s2][b] for b in self.offers[s2]] if s2 in self.offers else Q[s2]
            best, mean = max(values), fsum(values) / len(values)  # sum() rounds differently from Python to Python
            v = (1 - self.epsilon) * best + self.epsilon * mean
            if self.note:
                self.note("expect", best=best, mean=mean, v=v)
        q = Q[s][a]
        delta = r + self.gamma * v - q
        if self.note:
            self.note("delta", s=s, a=a, r=r, next_q=v, q=q, delta=delta)
        alpha = self.count_visit(s, a) if self.averages else self.alpha
        Q[s][a] = q + alpha * delta
        return delta

    @classmethod
    def pseudocode_for(cls, settings: Mapping[str, Value]) -> tuple[Line, ...]:
        soft = explores_by_softmax(settings)
        return tuple(
            SOFT_EXPECT if soft and line.key == "expect" else line for line in super().pseudocode_for(settings)
        )
