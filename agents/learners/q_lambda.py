"""Watkins's Q(λ): traces last only while the agent acts greedily. Sutton and Barto, section 12.10."""

from agents.description import Line
from agents.learners.base import CHOOSE_NEXT, FIRST_CHOICE, MOVE
from agents.learners.q_learning import MAX_DELTA
from agents.learners.traces import BEGIN_TRACES, DECAY, MARK, UPDATE_ALL, TraceLearner
from agents.learners.tunable import EXPLORING, Tunable

CUT = "a′ is not greedy, so the traces are cut."


class QLambda(TraceLearner, Tunable):
    name = "q-lambda"
    title = "Watkins's Q(λ)"
    summary = "Q-learning with traces, which are cut whenever the next action is not greedy."
    settings = (*TraceLearner.settings, *EXPLORING)
    on_policy = False
    events = {"cuts": "the traces are cut"}
    pseudocode = (
        BEGIN_TRACES,
        FIRST_CHOICE,
        MOVE,
        CHOOSE_NEXT,
        MAX_DELTA,
        MARK,
        UPDATE_ALL,
        Line("decay", "if a′ was greedy: E ← γ·λ·E", DECAY.numbers),
        Line("cut", "else: E ← 0", "traces cut: Q(s′,a′) = {taken} < {best}", says=CUT),
    )

    def prepare(self) -> None:
        super().prepare()
        self.cuts = 0

    def learn(self, s: int, a: int, r: float, s2: int, a2: int, terminal: bool) -> float:
        Q, E = self.Q, self.E
        best, taken = (0.0, 0.0) if terminal else (max(Q[s2]), Q[s2][a2])
        delta = r + self.gamma * best - Q[s][a]
        if self.note:
            self.note("delta", s=s, a=a, r=r, next_q=best, q=Q[s][a], delta=delta)
        E.mark(s, a, self.trace)
        E.credit(Q, self.alpha * delta)
        if taken == best:
            E.fade(self.gamma * self.lambda_)
        else:
            E.clear()
            self.cuts += 1
            if self.note:
                self.note("cut", taken=taken, best=best)
        return delta
