"""The offline λ-return algorithm: the forward view itself. Sutton and Barto, section 12.1."""

from agents.description import Line
from agents.learners.base import BEGIN, MOVE
from agents.predictors.base import FOLLOW, RETURN_FORMULA, RETURN_NUMBERS, UPDATE, predictor_settings
from agents.predictors.moving_returns import MovingReturns
from agents.predictors.waiting import REMEMBER, WaitingPredictor
from agents.settings import LAMBDA


class LambdaReturn(WaitingPredictor):
    name = "lambda-return"
    title = "Offline λ-return"
    summary = "Follows a policy, and at the episode's end moves each state toward a blend of all its n-step returns."
    settings = predictor_settings(LAMBDA)
    pseudocode = (
        BEGIN,
        FOLLOW,
        MOVE,
        REMEMBER,
        Line("return", "at the end, each visit: G ← its λ-return", "{s:cell}: {G}"),
        Line("delta", "δ ← G − V(s)", RETURN_NUMBERS, RETURN_FORMULA),
        UPDATE,
    )

    lambda_: float

    def end_episode(self, s2: int, a2: int, terminal: bool) -> float:
        V, gamma, lambda_ = self.V, self.gamma, self.lambda_
        states = [*(s for s, _, _ in self.pending), s2]
        G = ahead = 0.0 if terminal else V[s2]
        returns = []
        for s, _, r in reversed(self.pending):
            G = r + gamma * ((1 - lambda_) * ahead + lambda_ * G)
            returns.append(G)
            ahead = V[s]

        # Each return uses V as this pass has left it so far, so an update also moves the returns still to come.
        moving, largest = MovingReturns(states, gamma, lambda_, terminal), 0.0
        for t, (s, G) in enumerate(zip(states, reversed(returns))):
            G += moving.shift(t)
            if self.note:
                self.note("return", s=s, G=G)
            delta = G - V[s]
            if self.note:
                self.note("delta", s=s, G=G, v=V[s], delta=delta)
            V[s] += self.alpha * delta
            if self.note:
                self.note("update")
            moving.moved(t, self.alpha * delta)
            if abs(delta) > abs(largest):
                largest = delta
        self.pending = []
        return largest
