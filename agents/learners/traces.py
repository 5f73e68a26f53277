"""What the learners with eligibility traces share: marking, updating every pair, and decaying."""

from typing import ClassVar

from agents.description import Line, Setting, Table
from agents.learners.base import Q_TABLE, Learner
from agents.learners.trace_table import TraceTable
from agents.settings import ALPHA, EPSILON, GAMMA, INITIAL_Q, LAMBDA, MAX_STEPS, TRACE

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
        self.E = TraceTable()

    def begin_episode(self) -> None:
        self.E.clear()

    def mark(self, s: int, a: int) -> None:
        """E(s,a) ← E(s,a) + 1, or 1."""
        if self.trace == "replacing":
            for other in range(self.actions):
                if other != a:
                    self.E.traces.pop((s, other), None)
        trace = self.E.entry(s, a)
        old = trace.e
        trace.e = old + 1.0 if self.trace == "accumulating" else 1.0
        if self.note:
            self.note("mark", old=old, new=trace.e, trace=self.trace)

    def update_all(self, step: float) -> None:
        """Q ← Q + step·E."""
        if step:  # far from any reward, δ is 0 for thousands of steps
            Q = self.Q
            for trace in self.E.traces.values():
                Q[trace.s][trace.a] += step * trace.e
        if self.note:
            self.note("update", step=step, traces=dict(self.E))

    def decay(self) -> None:
        """E ← γλE."""
        factor = self.gamma * self.lambda_
        for trace in self.E.traces.values():
            trace.e *= factor
        if self.note:
            self.note("decay", gamma=self.gamma, lambda_=self.lambda_, factor=factor)
