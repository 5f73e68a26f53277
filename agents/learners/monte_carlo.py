"""Every-visit, constant-α Monte Carlo control. Sutton and Barto, chapter 5 and equation 6.1."""

from agents.description import Line, Table
from agents.learners.base import BEGIN, CHOOSE, MOVE, Q_TABLE, RETURN_FORMULA, RETURN_NUMBERS, UPDATE
from agents.learners.tunable import EXPLORING, Tunable
from agents.settings import STEP_SIZE


class MonteCarlo(Tunable):
    name = "monte-carlo"
    title = "Monte Carlo"
    summary = "Learns nothing until the episode ends, then moves every visit toward its return."
    settings = (*Tunable.settings, STEP_SIZE, *EXPLORING)
    needs_next_action = False
    needs_last_action = True
    tables = (Q_TABLE, Table("pending", "Steps of this episode", "pending"))
    pseudocode = (
        BEGIN,
        CHOOSE,
        MOVE,
        Line("choose_next", "if cut off: choose a′ from s′", "a′ = {a:action}, {reason:reason}"),
        Line("wait", "remember (s,a,r)", "{waiting} remembered").as_headline(),
        Line("delta", "at the end, each visit: δ ← G − Q(s,a)", RETURN_NUMBERS, RETURN_FORMULA),
        UPDATE,
    )

    def prepare(self) -> None:
        self.pending: list[tuple[int, int, float]] = []

    def begin_episode(self) -> None:
        self.pending = []

    def learn(self, s: int, a: int, r: float, s2: int, a2: int, terminal: bool) -> float:
        self.pending.append((s, a, r))
        if self.note:
            self.note("wait", waiting=len(self.pending))
        return 0.0

    def end_episode(self, s2: int, a2: int, terminal: bool) -> float:
        Q = self.Q
        G = 0.0 if terminal else Q[s2][a2]
        returns = []
        for _, _, r in reversed(self.pending):
            G = r + self.gamma * G
            returns.append(G)

        largest = 0.0
        for (s, a, _), G in zip(self.pending, reversed(returns)):
            q = Q[s][a]
            delta = G - q
            if self.note:
                self.note("delta", s=s, a=a, G=G, q=q, delta=delta)
            alpha = self.count_visit(s, a) if self.averages else self.alpha
            Q[s][a] = q + alpha * delta
            if self.note:
                self.note("update")
            if abs(delta) > abs(largest):
                largest = delta
        self.pending = []
        super().end_episode(s2, a2, terminal)
        return largest
