"""Constant-α Monte Carlo prediction. Sutton and Barto, section 5.1 and equation 6.1."""

from agents.description import Line, Setting
from agents.learners.base import BEGIN, MOVE
from agents.predictors.base import FOLLOW, RETURN_FORMULA, RETURN_NUMBERS, UPDATE, predictor_settings
from agents.predictors.waiting import REMEMBER, WaitingPredictor

VISITS = Setting(
    "visits",
    "visits",
    "every",
    "Which of a state's visits in an episode count: every one, or the first.",
    choices=("every", "first"),
)


class MonteCarloPrediction(WaitingPredictor):
    name = "mc-prediction"
    title = "Monte Carlo prediction"
    summary = "Follows a policy, and at the episode's end moves each state toward the return that followed it."
    settings = predictor_settings(VISITS)
    pseudocode = (
        BEGIN,
        FOLLOW,
        MOVE,
        REMEMBER,
        Line("delta", "at the end, each visit: δ ← G − V(s)", RETURN_NUMBERS, RETURN_FORMULA),
        UPDATE,
    )

    visits: str

    def end_episode(self, s2: int, a2: int, terminal: bool) -> float:
        V = self.V
        G = 0.0 if terminal else V[s2]
        returns = []
        for _, _, r in reversed(self.pending):
            G = r + self.gamma * G
            returns.append(G)

        largest, seen = 0.0, set()
        for (s, _, _), G in zip(self.pending, reversed(returns)):
            if self.visits == "first":
                if s in seen:
                    continue
                seen.add(s)
            delta = G - V[s]
            if self.note:
                self.note("delta", s=s, G=G, v=V[s], delta=delta)
            V[s] += self.alpha * delta
            if self.note:
                self.note("update")
            if abs(delta) > abs(largest):
                largest = delta
        self.pending = []
        return largest
