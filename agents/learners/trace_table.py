"""The table of eligibility traces. It holds only the pairs that have one, so a step costs the same in any world."""

from collections.abc import Iterator, MutableMapping
from dataclasses import dataclass
from typing import Any, cast

from agents.description import Note
from agents.facts import Credit
from agents.state import State

Pair = tuple[int, Any]  # a state, and an action or None
NEGLIGIBLE = 1e-12


@dataclass(slots=True)
class Trace:
    s: int
    a: Any
    e: float


class SparseTraces(MutableMapping[Pair, float]):
    """E[s, a], which is 0 until it is set. While someone reads the step, its verbs note what they did."""

    def __init__(self) -> None:
        self.note: Note | None = None
        self.traces: dict[Pair, Trace] = {}
        self.crowded = 16  # the size at which negligible traces are next dropped

    def fade(self, factor: float) -> None:
        """E ← factor·E."""
        for trace in self.traces.values():
            trace.e *= factor
        if self.note:
            self.note("decay", factor=factor)

    def entry(self, s: int, a: int | None) -> Trace:
        trace = self.traces.get(pair := (s, a))
        if trace is None:
            if len(self.traces) >= self.crowded:
                self.traces = {key: old for key, old in self.traces.items() if abs(old.e) >= NEGLIGIBLE}
                self.crowded = len(self.traces) + 16
            trace = self.traces[pair] = Trace(s, a, 0.0)
        return trace

    def clear(self) -> None:
        self.traces, self.crowded = {}, 16

    def state(self) -> State:
        return {"traces": {pair: trace.e for pair, trace in self.traces.items()}, "crowded": self.crowded}

    def restore(self, state: State) -> None:
        self.traces = {pair: Trace(*pair, e) for pair, e in cast(dict[Pair, float], state["traces"]).items()}
        self.crowded = cast(int, state["crowded"])

    def __getitem__(self, pair: Pair) -> float:
        return self.traces[pair].e if pair in self.traces else 0.0

    def __setitem__(self, pair: Pair, e: float) -> None:
        self.entry(*pair).e = e

    def __delitem__(self, pair: Pair) -> None:
        self.traces.pop(pair, None)

    def __contains__(self, pair: object) -> bool:
        return pair in self.traces and self[pair] != 0

    def __iter__(self) -> Iterator[Pair]:
        return iter([pair for pair, trace in self.traces.items() if trace.e])

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return repr(dict(self))


class TraceTable(SparseTraces):
    """A trace for each pair."""

    def __init__(self, actions: int = 4) -> None:
        super().__init__()
        self.actions = actions

    def mark(self, s: int, a: int, kind: str = "accumulating") -> None:
        """E(s,a) ← E(s,a) + 1, or 1."""
        if kind == "replacing":
            for other in range(self.actions):
                if other != a:
                    self.traces.pop((s, other), None)
        trace = self.entry(s, a)
        old = trace.e
        trace.e = old + 1.0 if kind == "accumulating" else 1.0
        if self.note:
            self.note("mark", old=old, new=trace.e, trace=kind)

    def credit(self, Q: list[list[float]], step: float) -> None:
        """Q ← Q + step·E."""
        if step:  # far from any reward, δ is 0 for thousands of steps
            for trace in self.traces.values():
                Q[trace.s][trace.a] += step * trace.e
        if self.note:
            self.note("update", Credit(step, dict(self.items())))
