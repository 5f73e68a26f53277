"""The table of eligibility traces. It holds only the pairs that have one, so a step costs the same on any map."""

from collections.abc import Iterator, MutableMapping
from dataclasses import dataclass

Pair = tuple[int, int]
NEGLIGIBLE = 1e-12


@dataclass(slots=True)
class Trace:
    s: int
    a: int
    e: float


class TraceTable(MutableMapping[Pair, float]):
    """E[s, a], which is 0 until it is set. Loops go through `traces`, whose entries change in place."""

    def __init__(self) -> None:
        self.traces: dict[Pair, Trace] = {}
        self.crowded = 16  # the size at which negligible traces are next dropped

    def entry(self, s: int, a: int) -> Trace:
        trace = self.traces.get(pair := (s, a))
        if trace is None:
            if len(self.traces) >= self.crowded:
                self.traces = {key: old for key, old in self.traces.items() if old.e >= NEGLIGIBLE}
                self.crowded = len(self.traces) + 16
            trace = self.traces[pair] = Trace(s, a, 0.0)
        return trace

    def clear(self) -> None:
        self.traces, self.crowded = {}, 16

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
