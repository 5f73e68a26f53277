"""True online Sarsa(λ), with one feature for each pair. Sutton and Barto, section 12.7."""

from agents.description import Line
from agents.learners.base import CHOOSE_NEXT, FIRST_CHOICE, MOVE, TD_NUMBERS
from agents.learners.traces import DECAY, TraceLearner
from agents.settings import ALPHA, EPSILON, GAMMA, INITIAL_Q, LAMBDA, MAX_STEPS


class TrueOnlineSarsaLambda(TraceLearner):
    name = "true-online-sarsa-lambda"
    title = "True online Sarsa(λ)"
    summary = "Dutch traces and a correction, which together give the λ-return's updates exactly."
    settings = (ALPHA, GAMMA, EPSILON, LAMBDA, INITIAL_Q, MAX_STEPS)
    pseudocode = (
        Line("begin", "new episode: E ← 0; Qold ← 0", "s = {s:cell}"),
        FIRST_CHOICE,
        MOVE,
        CHOOSE_NEXT,
        Line("delta", "δ ← r + γ·Q(s′,a′) − Q(s,a)", TD_NUMBERS),
        DECAY,
        Line("mark", "E(s,a) ← (1 − α)·E(s,a) + 1", "{keep} × {old} + 1 = {new}"),
        Line("update", "Q ← Q + α·(δ + Q(s,a) − Qold)·E", "{step} × E, to {traces:pairs}"),
        Line("correct", "Q(s,a) −= α·(Q(s,a) − Qold); Qold ← Q(s′,a′)", "− {alpha} × ({q} − {q_old:term})"),
    )

    def begin_episode(self) -> None:
        super().begin_episode()
        self.q_old = 0.0

    def learn(self, s: int, a: int, r: float, s2: int, a2: int, terminal: bool) -> float:
        alpha, q, q_old = self.alpha, self.Q[s][a], self.q_old
        next_q = 0.0 if terminal else self.Q[s2][a2]
        delta = r + self.gamma * next_q - q
        if self.note:
            self.note("delta", s=s, a=a, r=r, gamma=self.gamma, next_q=next_q, q=q, delta=delta)
        self.decay()
        old = self.E[s, a]
        self.E[s, a] = (1 - alpha) * old + 1
        if self.note:
            self.note("mark", keep=1 - alpha, old=old, new=self.E[s, a])
        self.update_all(alpha * (delta + q - q_old))
        self.Q[s][a] -= alpha * (q - q_old)
        self.q_old = next_q
        if self.note:
            self.note("correct", alpha=alpha, q=q, q_old=q_old)
        return delta
