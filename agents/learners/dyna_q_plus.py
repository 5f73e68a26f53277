"""Dyna-Q+: Dyna-Q with a bonus for what has long gone untried. Sutton and Barto, section 8.3."""

from collections.abc import Mapping
from math import sqrt

from agents.description import Line, Setting
from agents.facts import Imagined
from agents.learners.base import UPDATE
from agents.learners.dyna_q import PLANNING_STEPS, DynaQ
from agents.learners.q_learning import QLearning
from agents.learners.tunable import EXPLORING
from agents.settings import ALPHA, EPSILON, GAMMA, INITIAL_Q, MAX_STEPS
from worlds.finite import World

KAPPA = Setting("kappa", "κ", 0.001, "Planning adds κ√τ to the reward of a pair last tried τ steps ago.", high=1000)
LONGEST_WAIT = 1e10  # steps, which no run reaches


class DynaQPlus(DynaQ):
    name = "dyna-q-plus"
    title = "Dyna-Q+"
    summary = "Dyna-Q that imagines a bonus for what it has not tried lately, and so notices when the world changes."
    settings = (ALPHA, GAMMA, EPSILON, PLANNING_STEPS, KAPPA, INITIAL_Q, MAX_STEPS, *EXPLORING)
    pseudocode = (
        *QLearning.pseudocode,
        Line("remember", "Model(s,a) ← r, s′; add untried actions", "{known} known"),
        Line("bonus", "repeat: draw a pair; R ← r + κ·√(τ)", "{s:cell} {a:action}: {r} + {kappa} × √({tau}) = {R}"),
        Line("plan", "    and update it, with R for r", "{s:cell} {a:action}: " + UPDATE.numbers),
    )

    kappa: float

    def prepare(self) -> None:
        super().prepare()
        self.now = 0  # real steps so far
        self.last_tried: dict[tuple[int, int], int] = {}

    @property
    def largest_bonus(self) -> float:
        return self.kappa * sqrt(LONGEST_WAIT)

    def learn(self, s: int, a: int, r: float, s2: int, a2: int, terminal: bool) -> float:
        Q, memories, last_tried, note = self.Q, self.memories, self.last_tried, self.note
        next_q = 0.0 if terminal else max(Q[s2])
        delta = largest = r + self.gamma * next_q - Q[s][a]
        if note:
            note("delta", s=s, a=a, r=r, next_q=next_q, q=Q[s][a], delta=delta)
        Q[s][a] += self.alpha * delta
        if note:
            note("update")
        for b in self.actions_of(s):
            if (s, b) not in self.model:
                self.remember(s, b, 0.0, s, False)
        self.remember(s, a, r, s2, terminal)
        self.now = last_tried[s, a] = now = self.now + 1
        if note:
            note("remember", known=len(memories))

        alpha, gamma, kappa, random, known = self.alpha, self.gamma, self.kappa, self.random, len(memories)
        for _ in range(self.planning_steps):
            s, a, r, s2, terminal, _ = memories[int(random() * known)]
            tau = now - last_tried.get((s, a), 0)
            R = r + kappa * sqrt(tau)
            if note:
                note("bonus", s=s, a=a, r=r, tau=tau, R=R)
            delta = R + gamma * (0.0 if terminal else max(Q[s2])) - Q[s][a]
            Q[s][a] += alpha * delta
            if note:
                note("plan", Imagined(s, a, R, s2, terminal, delta))
            if abs(delta) > abs(largest):
                largest = delta
        self.planned += self.planning_steps
        return largest

    def move_to(self, world: World, new_number: Mapping[int, int] | None) -> None:
        super().move_to(world, new_number)
        self.last_tried = self.still_modelled(self.last_tried, new_number)
