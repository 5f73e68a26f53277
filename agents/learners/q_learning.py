"""Q-learning: off-policy, one step at a time. Sutton and Barto, section 6.5."""

from typing import ClassVar

from agents.description import Line, Setting
from agents.learners.base import BEGIN, CHOOSE, MOVE, TD_NUMBERS, UPDATE
from agents.learners.tunable import EXPLORING, Tunable
from agents.settings import STEP_SIZE

MAX_DELTA = Line("delta", "δ ← r + γ·max Q(s′,·) − Q(s,a)", TD_NUMBERS)


class QLearning(Tunable):
    name = "q-learning"
    title = "Q-learning"
    summary = "Moves Q(s,a) toward the reward plus the best next value, whatever it does next."
    settings: ClassVar[tuple[Setting, ...]] = (*Tunable.settings, STEP_SIZE, *EXPLORING)
    on_policy = False
    needs_next_action = False
    pseudocode: ClassVar[tuple[Line, ...]] = (BEGIN, CHOOSE, MOVE, MAX_DELTA, UPDATE)

    def learn(self, s: int, a: int, r: float, s2: int, a2: int, terminal: bool) -> float:
        Q = self.Q
        q = Q[s][a]
        next_q = 0.0 if terminal else max(Q[s2])
        delta = r + self.gamma * next_q - q
        if self.note:
            self.note("delta", s=s, a=a, r=r, next_q=next_q, q=q, delta=delta)
        alpha = self.count_visit(s, a) if self.averages else self.alpha
        Q[s][a] = q + alpha * delta
        return delta
