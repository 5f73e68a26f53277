"""Sarsa: on-policy, one step at a time. Sutton and Barto, section 6.4."""

from agents.description import Line
from agents.learners.base import BEGIN, CHOOSE_NEXT, FIRST_CHOICE, MOVE, TD_NUMBERS, UPDATE
from agents.learners.tunable import EXPLORING, Tunable
from agents.settings import STEP_SIZE


class Sarsa(Tunable):
    name = "sarsa"
    title = "Sarsa"
    summary = "Moves Q(s,a) toward the reward plus the value of the action it takes next."
    settings = (*Tunable.settings, STEP_SIZE, *EXPLORING)
    pseudocode = (
        BEGIN,
        FIRST_CHOICE,
        MOVE,
        CHOOSE_NEXT,
        Line("delta", "δ ← r + γ·Q(s′,a′) − Q(s,a)", TD_NUMBERS),
        UPDATE,
    )

    def learn(self, s: int, a: int, r: float, s2: int, a2: int, terminal: bool) -> float:
        Q = self.Q
        q = Q[s][a]
        next_q = 0.0 if terminal else Q[s2][a2]
        delta = r + self.gamma * next_q - q
        if self.note:
            self.note("delta", s=s, a=a, r=r, next_q=next_q, q=q, delta=delta)
        alpha = self.count_visit(s, a) if self.averages else self.alpha
        Q[s][a] = q + alpha * delta
        return delta
