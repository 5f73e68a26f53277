"""The pairs that wait for an update, highest priority first."""

from collections.abc import Mapping
from heapq import heapify, heappop, heappush
from typing import cast

from agents.state import State

Pair = tuple[int, int]


class PriorityQueue(dict[Pair, float]):
    """queue[s, a] is the pair's priority. Among equals the lowest state comes first, and then the lowest action."""

    def __init__(self) -> None:
        super().__init__()
        self._heap: list[tuple[float, Pair]] = []  # it may hold a pair's earlier, lower priorities too

    def add(self, s: int, a: int, priority: float) -> None:
        """A pair that is already queued keeps the higher of its two priorities."""
        if priority > self.get((s, a), 0.0):
            self[s, a] = priority
            heappush(self._heap, (-priority, (s, a)))
            if len(self._heap) > 2 * len(self) + 64:
                self.refill(dict(self))

    def take_highest(self) -> Pair:
        while True:
            negated, pair = heappop(self._heap)
            if self.get(pair) == -negated:
                del self[pair]
                return pair

    def refill(self, priorities: Mapping[Pair, float]) -> None:
        self.clear()
        self.update(priorities)
        self._heap = [(-priority, pair) for pair, priority in priorities.items()]
        heapify(self._heap)

    def state(self) -> State:
        return {"priorities": dict(self)}

    def restore(self, state: State) -> None:
        self.refill(cast(dict[Pair, float], state["priorities"]))
