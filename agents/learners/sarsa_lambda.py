"""SARSA(λ): one error, shared along the path by the eligibility traces. Sutton and Barto, section 12.7."""

from agents.description import Line
from agents.learners.base import CHOOSE_NEXT, FIRST_CHOICE, MOVE, TD_NUMBERS
from agents.learners.traces import BEGIN_TRACES, DECAY, MARK, UPDATE_ALL, TraceLearner
from agents.learners.tunable import EXPLORING, Tunable


class SarsaLambda(TraceLearner, Tunable):
    name = "sarsa-lambda"
    title = "SARSA(λ)"
    summary = "Sarsa with eligibility traces: each error reaches back along the path."
    settings = (*TraceLearner.settings, *EXPLORING)
    pseudocode = (
        BEGIN_TRACES,
        FIRST_CHOICE,
        MOVE,
        CHOOSE_NEXT,
        Line("delta", "δ ← r + γ·Q(s′,a′) − Q(s,a)", TD_NUMBERS),
        MARK,
        UPDATE_ALL,
        DECAY,
    )

    def learn(self, s: int, a: int, r: float, s2: int, a2: int, terminal: bool) -> float:
        Q, E = self.Q, self.E
        next_q = 0.0 if terminal else Q[s2][a2]
        delta = r + self.gamma * next_q - Q[s][a]
        if self.note:
            self.note("delta", s=s, a=a, r=r, next_q=next_q, q=Q[s][a], delta=delta)
        E.mark(s, a, self.trace)
        E.credit(Q, self.alpha * delta)
        E.fade(self.gamma * self.lambda_)
        return delta
