"""Dyna-Q: Q-learning, plus the same update on remembered steps. Sutton and Barto, section 8.2."""

from collections.abc import Mapping

from agents.description import Line, Setting, Table
from agents.learners.base import Q_TABLE
from agents.learners.q_learning import QLearning
from agents.settings import ALPHA, EPSILON, GAMMA, INITIAL_Q, MAX_STEPS

PLANNING_STEPS = Setting("planning-steps", "planning", 20, "Imagined updates after each real step.", high=1000)
Memory = tuple[int, int, float, int, bool, int]  # s, a, r, s′, whether s′ is terminal, and its place in the list


class DynaQ(QLearning):
    name = "dyna-q"
    title = "Dyna-Q"
    summary = "Q-learning that also replays remembered steps between the real ones."
    settings = (ALPHA, GAMMA, EPSILON, PLANNING_STEPS, INITIAL_Q, MAX_STEPS)
    tables = (Q_TABLE, Table("model", "Model: s′ and r", "model"))
    updates_are_random = True
    pseudocode = (
        *QLearning.pseudocode,
        Line("remember", "Model(s,a) ← r, s′", "{known} known"),
        Line("plan", "repeat: update a remembered pair", "{s:cell} {a:action} {s2:cell}: δ = {delta}, Q = {new_q}"),
    )

    planning_steps: int

    def prepare(self) -> None:
        self.model: dict[tuple[int, int], Memory] = {}
        self.memories: list[Memory] = []  # the model's values, in a form that can be drawn from

    def remember(self, s: int, a: int, r: float, s2: int, terminal: bool) -> None:
        index = self.model[s, a][-1] if (s, a) in self.model else len(self.memories)
        self.model[s, a] = memory = s, a, r, s2, terminal, index
        self.memories[index : index + 1] = [memory]

    def learn(self, s: int, a: int, r: float, s2: int, a2: int, terminal: bool) -> float:
        largest = super().learn(s, a, r, s2, a2, terminal)
        self.remember(s, a, r, s2, terminal)
        Q, memories, note = self.Q, self.memories, self.note
        if note:
            note("remember", known=len(memories))

        alpha, gamma, random, known = self.alpha, self.gamma, self.random, len(memories)
        for _ in range(self.planning_steps):
            s, a, r, s2, terminal, _ = memories[int(random() * known)]
            delta = r + gamma * (0.0 if terminal else max(Q[s2])) - Q[s][a]
            Q[s][a] += alpha * delta
            if note:
                note("plan", s=s, a=a, r=r, s2=s2, terminal=terminal, delta=delta, new_q=Q[s][a], imagined=True)
            if abs(delta) > abs(largest):
                largest = delta
        return largest

    def renumber(self, new_number: Mapping[int, int], states: int) -> None:
        super().renumber(new_number, states)
        old = self.memories
        self.prepare()
        for s, a, r, s2, terminal, _ in old:
            if s in new_number and s2 in new_number:
                self.remember(new_number[s], a, r, new_number[s2], terminal)
