"""What the predictors with eligibility traces share: one trace for each state."""

from typing import ClassVar

from agents.description import Line, Table
from agents.facts import Credit
from agents.learners.trace_table import SparseTraces
from agents.predictors.base import GIVEN_POLICY_UNSEEN, V_TABLE, Predictor

UPDATE_ALL = Line("update", "V ← V + α·δ·E, for every state", "{alpha} × {delta:term} = {step}, to {traces:count}")
DECAY = Line("decay", "E ← γ·λ·E, for every state", "{gamma} × {lambda_} = {factor}")


class StateTraces(SparseTraces):
    """E[s, None]: a state's trace has no action."""

    def mark(self, s: int, kind: str = "accumulating") -> None:
        """E(s) ← E(s) + 1, or 1."""
        trace = self.entry(s, None)
        old = trace.e
        trace.e = old + 1.0 if kind == "accumulating" else 1.0
        if self.note:
            self.note("mark", old=old, new=trace.e, trace=kind)

    def credit(self, V: list[float], step: float) -> None:
        """V ← V + step·E."""
        if step:
            for trace in self.traces.values():
                V[trace.s] += step * trace.e
        if self.note:
            self.note("update", Credit(step, dict(self.items())))


class TracePredictor(Predictor):
    """A predictor with a table E, which is cleared when an episode begins."""

    tables: ClassVar[tuple[Table, ...]] = (
        V_TABLE,
        Table("E", "Eligibility traces", "traces", "state"),
        GIVEN_POLICY_UNSEEN,
    )

    lambda_: float

    def prepare(self) -> None:
        self.E = StateTraces()

    def begin_episode(self) -> None:
        self.E.clear()
