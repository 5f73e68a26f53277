"""n-step Sarsa: wait for n rewards, then bootstrap. Sutton and Barto, section 7.2."""

from collections import deque

from agents.description import Line, Setting, Table
from agents.facts import Return, Term
from agents.learners.base import (
    BEGIN,
    CHOOSE_NEXT,
    FIRST_CHOICE,
    MOVE,
    Q_TABLE,
    RETURN_FORMULA,
    RETURN_NUMBERS,
    UPDATE,
)
from agents.learners.tunable import EXPLORING, Tunable
from agents.settings import ALPHA, EPSILON, GAMMA, INITIAL_Q, MAX_STEPS

N = Setting("n", "n", 5, "How many rewards an update waits for.", low=1, high=1000, live=False)


class NStepSarsa(Tunable):
    name = "n-step-sarsa"
    title = "n-step Sarsa"
    summary = "Updates each step n steps later, toward the rewards that followed it."
    settings = (ALPHA, GAMMA, EPSILON, N, INITIAL_Q, MAX_STEPS, *EXPLORING)
    tables = (Q_TABLE, Table("pending", "Pending steps", "pending"))
    pseudocode = (
        BEGIN,
        FIRST_CHOICE,
        MOVE,
        CHOOSE_NEXT,
        Line("wait", "add (s,a,r) to the pending steps", "{waiting} of {n} pending").as_headline(),
        Line("return", "if n, or at the end: G ← Σγᵏr + γⁿQ(s′,a′)", "{terms:sum} = {G}"),
        Line("delta", "δ ← G − Q(s,a), for the oldest", RETURN_NUMBERS, RETURN_FORMULA),
        UPDATE,
    )

    n: int

    def prepare(self) -> None:
        self.pending: deque[tuple[int, int, float]] = deque()

    def begin_episode(self) -> None:
        self.pending.clear()

    def learn(self, s: int, a: int, r: float, s2: int, a2: int, terminal: bool) -> float:
        self.pending.append((s, a, r))
        if self.note:
            self.note("wait", waiting=len(self.pending))
        return self.update_oldest(s2, a2, terminal) if len(self.pending) == self.n else 0.0

    def end_episode(self, s2: int, a2: int, terminal: bool) -> float:
        super().end_episode(s2, a2, terminal)
        return max([self.update_oldest(s2, a2, terminal) for _ in range(len(self.pending))], key=abs, default=0.0)

    def update_oldest(self, s2: int, a2: int, terminal: bool) -> float:
        Q, G, discount, terms = self.Q, 0.0, 1.0, []
        for _, _, r in self.pending:
            G += discount * r
            if self.note:
                terms.append(Term("reward", discount, r))
            discount *= self.gamma
        if not terminal:
            G += discount * Q[s2][a2]
        s, a, _ = self.pending.popleft()
        delta = G - Q[s][a]
        if self.note:
            self.note("return", Return(terms if terminal else [*terms, Term("Q(s′,a′)", discount, Q[s2][a2])], G))
            self.note("delta", s=s, a=a, G=G, q=Q[s][a], delta=delta)
        Q[s][a] += self.alpha * delta
        if self.note:
            self.note("update")
        return delta
