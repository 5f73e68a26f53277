"""n-step TD: wait for n rewards, then bootstrap. Sutton and Barto, section 7.1."""

from collections import deque

from agents.description import Line, Table
from agents.facts import Return, Term
from agents.learners.base import BEGIN, MOVE
from agents.learners.n_step_sarsa import N
from agents.predictors.base import (
    FOLLOW,
    GIVEN_POLICY_UNSEEN,
    RETURN_FORMULA,
    RETURN_NUMBERS,
    UPDATE,
    V_TABLE,
    Predictor,
    predictor_settings,
)


class NStepTD(Predictor):
    name = "n-step-td"
    title = "n-step TD"
    summary = "Follows a policy, and updates each state n steps later, toward the rewards that followed it."
    settings = predictor_settings(N)
    tables = (V_TABLE, Table("pending", "Pending steps", "pending"), GIVEN_POLICY_UNSEEN)
    pseudocode = (
        BEGIN,
        FOLLOW,
        MOVE,
        Line("wait", "add (s,r) to the pending steps", "{waiting} of {n} pending").as_headline(),
        Line("return", "if n, or at the end: G ← Σγᵏr + γⁿV(s′)", "{terms:sum} = {G}"),
        Line("delta", "δ ← G − V(s), for the oldest", RETURN_NUMBERS, RETURN_FORMULA),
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
        return self.update_oldest(s2, terminal) if len(self.pending) == self.n else 0.0

    def end_episode(self, s2: int, a2: int, terminal: bool) -> float:
        return max([self.update_oldest(s2, terminal) for _ in range(len(self.pending))], key=abs, default=0.0)

    def update_oldest(self, s2: int, terminal: bool) -> float:
        V, gamma, note, G, discount, terms = self.V, self.gamma, self.note, 0.0, 1.0, []
        for _, _, r in self.pending:
            if r:  # most rewards of a long wait are 0
                G += discount * r
            if note:
                terms.append(Term("reward", discount, r))
            discount *= gamma
        if not terminal:
            G += discount * V[s2]
        s, _, _ = self.pending.popleft()
        delta = G - V[s]
        if self.note:
            self.note("return", Return(terms if terminal else [*terms, Term("V(s′)", discount, V[s2])], G))
            self.note("delta", s=s, G=G, v=V[s], delta=delta)
        V[s] += self.alpha * delta
        if self.note:
            self.note("update")
        return delta
