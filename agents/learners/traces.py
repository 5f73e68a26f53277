"""What the learners with eligibility traces share: their settings, their table E, and three lines of pseudocode."""

from typing import ClassVar

from agents.description import Line, Setting, Table
from agents.learners.base import Q_TABLE, Learner
from agents.learners.trace_table import TraceTable
from agents.settings import ALPHA, EPSILON, GAMMA, INITIAL_Q, LAMBDA, MAX_STEPS, TRACE

BEGIN_TRACES = Line("begin", "new episode: E ← 0; s ← start", "s = {s:cell}")
MARK = Line("mark", "mark E(s,a)", "was {old}, now {new} ({trace})")
UPDATE_ALL = Line("update", "Q ← Q + α·δ·E, for every pair", "{alpha} × {delta:term} = {step}, to {traces:count}")
DECAY = Line("decay", "E ← γ·λ·E, for every pair", "{gamma} × {lambda_} = {factor}")


class TraceLearner(Learner):
    """A learner with a table E, which is cleared when an episode begins."""

    settings: ClassVar[tuple[Setting, ...]] = (ALPHA, GAMMA, EPSILON, LAMBDA, TRACE, INITIAL_Q, MAX_STEPS)
    tables = (Q_TABLE, Table("E", "Eligibility traces", "traces"))

    lambda_: float
    trace: str

    def prepare(self) -> None:
        self.E = TraceTable(self.actions)

    def begin_episode(self) -> None:
        self.E.clear()

    def trace_kept(self, same_action: bool) -> float:
        return float(self.trace == "accumulating" or (self.trace == "replacing-keep" and not same_action))

    # Short for E's three verbs, with the learner's own settings and Q.

    def mark(self, s: int, a: int) -> None:
        self.E.mark(s, a, self.trace)

    def update_all(self, step: float) -> None:
        self.E.credit(self.Q, step)

    def decay(self) -> None:
        self.E.fade(self.gamma * self.lambda_)
