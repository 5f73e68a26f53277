"""Double Q-learning: one table picks the action and the other values it. Sutton and Barto, section 6.7."""

from agents.description import Line, Table
from agents.learners.base import BEGIN, CHOOSE, MOVE, TD_NUMBERS, UPDATE
from agents.learners.tunable import EXPLORING, Tunable
from agents.settings import STEP_SIZE


class DoubleQ(Tunable):
    name = "double-q"
    title = "Double Q-learning"
    summary = "Two tables check each other, so that lucky values are not mistaken for the best."
    settings = (*Tunable.settings, STEP_SIZE, *EXPLORING)
    tables = (Table("Q", "Mean of Q₁ and Q₂", shown=False), Table("Q1", "Q₁"), Table("Q2", "Q₂"))
    on_policy = False
    needs_next_action = False
    updates_are_random = True
    log_columns = ("table",)
    pseudocode = (
        BEGIN,
        Line("choose", "choose a, ε-greedy on Q₁ + Q₂", CHOOSE.numbers),
        MOVE,
        Line("coin", "a coin picks the table A; B is the other", "A is Q{table}"),
        Line("delta", "δ ← r + γ·B(s′, argmax A(s′,·)) − A(s,a)", TD_NUMBERS),
        Line("update", "A(s,a) ← A(s,a) + α·δ", UPDATE.numbers),
    )

    def prepare(self) -> None:
        self.Q1 = self.new_table(len(self.Q))
        self.Q2 = self.new_table(len(self.Q))

    def learn(self, s: int, a: int, r: float, s2: int, a2: int, terminal: bool) -> float:
        table, A, B = (1, self.Q1, self.Q2) if self.random() < 0.5 else (2, self.Q2, self.Q1)
        if self.note:
            self.note("coin", table=table)
        next_q = 0.0 if terminal else B[s2][self.best_action(A[s2])]
        delta = r + self.gamma * next_q - A[s][a]
        if self.note:
            self.note("delta", s=s, a=a, r=r, next_q=next_q, q=A[s][a], delta=delta, table=table)
        alpha = self.count_visit(s, a, table) if self.averages else self.alpha
        A[s][a] += alpha * delta
        self.Q[s][a] = (A[s][a] + B[s][a]) / 2  # the mean ranks actions as the sum does
        return delta
