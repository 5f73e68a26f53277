"""Prioritized sweeping: plan backward from whatever has just changed. Sutton and Barto, section 8.4."""

from bisect import insort
from collections import defaultdict
from collections.abc import Mapping

from agents.description import Line, Setting, Table
from agents.facts import Imagined
from agents.learners.base import BEGIN, CHOOSE, MOVE, Q_TABLE, UPDATE
from agents.learners.dyna_q import MODEL, PLANNING_STEPS, REMEMBER, DynaQ
from agents.learners.priority_queue import PriorityQueue
from agents.learners.q_learning import MAX_DELTA
from agents.learners.tunable import EXPLORING
from agents.settings import ALPHA, EPSILON, GAMMA, INITIAL_Q, MAX_STEPS
from agents.state import Opaque, State
from worlds.finite import World

THETA = Setting("theta", "θ", 0.0001, "A pair is queued only if its error is above this.", high=1e9)
QUEUED = "{s:cell} {a:action}: {priority}, {verdict}"


class PrioritizedSweeping(DynaQ):
    name = "prioritized-sweeping"
    title = "Prioritized sweeping"
    summary = "Replays the remembered steps with the largest errors first, and then those that lead to them."
    settings = (ALPHA, GAMMA, EPSILON, PLANNING_STEPS, THETA, INITIAL_Q, MAX_STEPS, *EXPLORING)
    tables = (Q_TABLE, Table("queue", "Queue", "queue"), MODEL)
    derived = (*DynaQ.derived, "leading_to")
    pseudocode = (
        BEGIN,
        CHOOSE,
        MOVE,
        REMEMBER,
        MAX_DELTA,
        Line("queue", "if |δ| > θ: queue (s,a), with priority |δ|", QUEUED),
        Line("plan", "repeat: update the highest in the queue", "{s:cell} {a:action}: " + UPDATE.numbers),
        Line("back", "    and queue the pairs that lead to it, likewise", QUEUED),
    )

    theta: float

    def prepare(self) -> None:
        super().prepare()
        self.queue = PriorityQueue()

    def learn(self, s: int, a: int, r: float, s2: int, a2: int, terminal: bool) -> float:
        Q, model, queue, note = self.Q, self.model, self.queue, self.note
        self.remember(s, a, r, s2, terminal)
        if note:
            note("remember", known=len(model))
        next_q = 0.0 if terminal else max(Q[s2])
        delta = largest = r + self.gamma * next_q - Q[s][a]
        if note:
            note("delta", s=s, a=a, r=r, next_q=next_q, q=Q[s][a], delta=delta)
        self.consider(s, a, abs(delta), "queue")

        for _ in range(self.planning_steps):
            if not queue:
                break
            s, a, r, s2, terminal, _ = model[queue.take_highest()]
            delta = r + self.gamma * (0.0 if terminal else max(Q[s2])) - Q[s][a]
            Q[s][a] += self.alpha * delta
            self.planned += 1
            if note:
                note("plan", Imagined(s, a, r, s2, terminal, delta))
            if abs(delta) > abs(largest):
                largest = delta
            best = max(Q[s])
            for s0, a0, r0 in self.leading_to[s]:
                self.consider(s0, a0, abs(r0 + self.gamma * best - Q[s0][a0]), "back")
        return largest

    def consider(self, s: int, a: int, priority: float, line: str) -> None:
        if priority > self.theta:
            self.queue.add(s, a, priority)
        if self.note:
            self.note(line, s=s, a=a, priority=priority, verdict="queued" if priority > self.theta else "not above θ")

    def updates_in(self, steps: int) -> int:
        """A real step updates nothing by itself."""
        return self.planned

    # The model, read backward

    def clear_model(self) -> None:
        super().clear_model()
        self.leading_to: dict[int, list[tuple[int, int, float]]] = defaultdict(list)  # s′ → each s, a, r, in order

    def remember(self, s: int, a: int, r: float, s2: int, terminal: bool) -> None:
        if (s, a) in self.model:
            _, _, old_r, old_s2, was_terminal, _ = self.model[s, a]
            if not was_terminal:
                self.leading_to[old_s2].remove((s, a, old_r))
        super().remember(s, a, r, s2, terminal)
        if not terminal:
            insort(self.leading_to[s2], (s, a, r))

    def restore(self, state: State | Opaque) -> None:
        super().restore(state)
        self.leading_to = defaultdict(list)
        for s, a, r, s2, terminal, _ in sorted(self.memories):
            if not terminal:
                self.leading_to[s2].append((s, a, r))

    def move_to(self, world: World, new_number: Mapping[int, int] | None) -> None:
        super().move_to(world, new_number)
        self.queue.refill(self.still_modelled(self.queue, new_number))
