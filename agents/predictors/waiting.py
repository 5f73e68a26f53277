"""What the predictors that wait for the episode's end share."""

from typing import ClassVar

from agents.description import Line, Table
from agents.predictors.base import GIVEN_POLICY_UNSEEN, V_TABLE, Predictor

REMEMBER = Line("wait", "remember (s,r)", "{waiting} remembered").as_headline()


class WaitingPredictor(Predictor):
    """Only remembers its steps. `end_episode` makes the updates."""

    tables: ClassVar[tuple[Table, ...]] = (
        V_TABLE,
        Table("pending", "Steps of this episode", "pending"),
        GIVEN_POLICY_UNSEEN,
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
