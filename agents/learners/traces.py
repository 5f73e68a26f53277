"""Eligibility traces, kept only for the pairs that have one, so that a step costs the same on any map."""

from typing import ClassVar

from agents.description import Line, Setting, Table
from agents.learners.base import Q_TABLE, Learner
from agents.settings import ALPHA, EPSILON, GAMMA, INITIAL_Q, LAMBDA, MAX_STEPS, TRACE

NEGLIGIBLE = 1e-12

BEGIN_TRACES = Line("begin", "new episode: E ← 0; s ← start", "s = {s:cell}")
MARK = Line("mark", "mark E(s,a)", "{old} → {new} ({trace})")
UPDATE_ALL = Line("update", "Q ← Q + α·δ·E, for every pair", "α·δ = {step}, to {traces:pairs}")
DECAY = Line("decay", "E ← γ·λ·E, for every pair", "× {gamma} × {lambda_} = × {factor}")


class TraceLearner(Learner):
    settings: ClassVar[tuple[Setting, ...]] = (ALPHA, GAMMA, EPSILON, LAMBDA, TRACE, INITIAL_Q, MAX_STEPS)
    tables = (Q_TABLE, Table("E", "Eligibility traces", "traces"))

    lambda_: float
    trace: str

    def prepare(self) -> None:
        self.E: dict[tuple[int, int], float] = {}

    def begin_episode(self) -> None:
        self.E = {}

    def mark(self, s: int, a: int) -> None:
        E = self.E
        old = E.get((s, a), 0.0)
        if self.trace == "replacing":
            for action in range(self.actions):
                E.pop((s, action), None)
        E[s, a] = old + 1.0 if self.trace == "accumulating" else 1.0
        if self.note:
            self.note("mark", old=old, new=E[s, a], trace=self.trace)

    def update_all(self, step: float) -> None:
        """Q ← Q + step·E."""
        Q = self.Q
        if step:  # far from any reward, δ is 0 for thousands of steps
            for (s, a), e in self.E.items():
                Q[s][a] += step * e
        if self.note:
            self.note("update", step=step, traces=dict(self.E))

    def decay(self) -> None:
        """E ← γλE."""
        E, factor = self.E, self.gamma * self.lambda_
        self.E = {pair: e * factor for pair, e in E.items() if e > NEGLIGIBLE} if factor else {}
        if self.note:
            self.note("decay", gamma=self.gamma, lambda_=self.lambda_, factor=factor)
