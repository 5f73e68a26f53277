"""True online Sarsa(λ), with one feature for each pair. Sutton and Barto, section 12.7."""

from agents.description import Line
from agents.learners.base import CHOOSE_NEXT, FIRST_CHOICE, MOVE, TD_NUMBERS
from agents.learners.traces import DECAY, TraceLearner
from agents.learners.tunable import EXPLORING, Tunable
from agents.settings import ALPHA, EPSILON, GAMMA, INITIAL_Q, LAMBDA, MAX_STEPS


class TrueOnlineSarsaLambda(TraceLearner, Tunable):
    name = "true-online-sarsa-lambda"
    title = "True online Sarsa(λ)"
    summary = "Dutch traces and a correction, which together give the λ-return's updates exactly."
    settings = (ALPHA, GAMMA, EPSILON, LAMBDA, INITIAL_Q, MAX_STEPS, *EXPLORING)
    corrects_errors = True
    pseudocode = (
        Line("begin", "new episode: E ← 0; Qold ← 0", "s = {s:cell}"),
        FIRST_CHOICE,
        MOVE,
        CHOOSE_NEXT,
        Line("delta", "δ ← r + γ·Q(s′,a′) − Q(s,a)", TD_NUMBERS),
        DECAY,
        Line("mark", "E(s,a) ← (1 − α)·E(s,a) + 1", "(1 − {alpha}) × {old} + 1 = {new}"),
        Line("update", "Q ← Q + α·(δ + Q(s,a) − Qold)·E", "{alpha} × ({delta} + {q:term} − {q_old:term}) = {step}"),
        Line(
            "correct", "Q(s,a) −= α·(Q(s,a) − Qold); Qold ← Q(s′,a′)", "{old} − {alpha} × ({q} − {q_old:term}) = {new}"
        ),
    )

    def prepare(self) -> None:
        super().prepare()
        self.q_old = 0.0

    def begin_episode(self) -> None:
        self.E.clear()
        self.q_old = 0.0

    def trace_kept(self, same_action: bool) -> float:
        return 1 - self.alpha if same_action else 1.0

    def learn(self, s: int, a: int, r: float, s2: int, a2: int, terminal: bool) -> float:
        Q, E, alpha = self.Q, self.E, self.alpha
        q, q_old = Q[s][a], self.q_old
        next_q = 0.0 if terminal else Q[s2][a2]
        delta = r + self.gamma * next_q - q
        if self.note:
            self.note("delta", s=s, a=a, r=r, next_q=next_q, q=q, q_old=q_old, delta=delta)
        E.fade(self.gamma * self.lambda_)
        e = E[s, a]
        E[s, a] = (1 - alpha) * e + 1
        if self.note:
            self.note("mark", old=e, new=E[s, a])
        E.credit(Q, alpha * (delta + q - q_old))
        Q[s][a] -= alpha * (q - q_old)
        self.q_old = next_q
        if self.note:
            self.note("correct")
        return delta
