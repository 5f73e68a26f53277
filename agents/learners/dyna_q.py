"""Dyna-Q: Q-learning, plus the same update on remembered steps. Sutton and Barto, section 8.2."""

from collections.abc import Mapping
from typing import ClassVar, TypeVar

from agents.description import Line, Setting, Table
from agents.facts import Imagined
from agents.learners.base import Q_TABLE, UPDATE
from agents.learners.q_learning import QLearning
from agents.learners.tunable import EXPLORING
from agents.settings import ALPHA, EPSILON, GAMMA, INITIAL_Q, MAX_STEPS
from agents.state import Opaque, State
from worlds.finite import World

PLANNING_STEPS = Setting("planning-steps", "planning", 20, "Imagined updates after each real step.", high=1000)
MODEL = Table("model", "Model: s′ and r", "model")
REMEMBER = Line("remember", "Model(s,a) ← r, s′", "{known} known")
T = TypeVar("T")
Memory = tuple[int, int, float, int, bool, int]  # s, a, r, s′, whether s′ is terminal, and its place in the list


class DynaQ(QLearning):
    name = "dyna-q"
    title = "Dyna-Q"
    summary = "Q-learning that also replays remembered steps between the real ones."
    settings = (ALPHA, GAMMA, EPSILON, PLANNING_STEPS, INITIAL_Q, MAX_STEPS, *EXPLORING)
    tables: ClassVar[tuple[Table, ...]] = (Q_TABLE, MODEL)
    derived = (*QLearning.derived, "memories")
    updates_are_random = True
    pseudocode = (
        *QLearning.pseudocode,
        REMEMBER,
        Line("plan", "repeat: update a remembered pair", "{s:cell} {a:action}: " + UPDATE.numbers),
    )

    planning_steps: int

    def prepare(self) -> None:
        self.planned = 0  # updates on remembered steps, so far
        self.clear_model()

    def clear_model(self) -> None:
        self.model: dict[tuple[int, int], Memory] = {}
        self.memories: list[Memory] = []  # the model's values, in a form that can be drawn from

    def remember(self, s: int, a: int, r: float, s2: int, terminal: bool) -> None:
        index = self.model[s, a][-1] if (s, a) in self.model else len(self.memories)
        self.model[s, a] = memory = s, a, r, s2, terminal, index
        self.memories[index : index + 1] = [memory]

    def learn(self, s: int, a: int, r: float, s2: int, a2: int, terminal: bool) -> float:
        Q, memories, note = self.Q, self.memories, self.note
        next_q = 0.0 if terminal else max(Q[s2])
        delta = largest = r + self.gamma * next_q - Q[s][a]
        if note:
            note("delta", s=s, a=a, r=r, next_q=next_q, q=Q[s][a], delta=delta)
        Q[s][a] += self.alpha * delta
        if note:
            note("update")
        self.remember(s, a, r, s2, terminal)
        if note:
            note("remember", known=len(memories))

        alpha, gamma, random, known = self.alpha, self.gamma, self.random, len(memories)
        for _ in range(self.planning_steps):
            s, a, r, s2, terminal, _ = memories[int(random() * known)]
            delta = r + gamma * (0.0 if terminal else max(Q[s2])) - Q[s][a]
            Q[s][a] += alpha * delta
            if note:
                note("plan", Imagined(s, a, r, s2, terminal, delta))
            if abs(delta) > abs(largest):
                largest = delta
        self.planned += self.planning_steps
        return largest

    def updates_in(self, steps: int) -> int:
        return steps + self.planned

    def restore(self, state: State | Opaque) -> None:
        super().restore(state)
        self.memories = list(self.model.values())

    def move_to(self, world: World, new_number: Mapping[int, int] | None) -> None:
        """The model stays as it was learned, wrong or not, but for the steps that no longer have a place in Q."""
        super().move_to(world, new_number)
        if new_number is None and not self.offers:
            return
        old, numbers = self.memories, range(world.size) if new_number is None else new_number
        self.clear_model()
        for s, a, r, s2, terminal, _ in old:
            if s2 in numbers and (now := self.place_after_edit(s, a, new_number)) is not None:
                self.remember(now, a, r, numbers[s2], terminal)

    def still_modelled(
        self, by_pair: Mapping[tuple[int, int], T], new_number: Mapping[int, int] | None
    ) -> dict[tuple[int, int], T]:
        """The entries whose pairs the model has kept through an edit, under their new numbers."""
        return {
            (now, a): value
            for (s, a), value in by_pair.items()
            if (now := self.place_after_edit(s, a, new_number)) is not None and (now, a) in self.model
        }
