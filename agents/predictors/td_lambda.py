"""TD(λ): one error, shared along the path by the eligibility traces. Sutton and Barto, section 12.2."""

from agents.description import Line
from agents.learners.base import MOVE
from agents.learners.traces import BEGIN_TRACES, MARK
from agents.predictors.base import DELTA, FOLLOW, predictor_settings
from agents.predictors.traces import DECAY, UPDATE_ALL, TracePredictor
from agents.settings import LAMBDA, TRACE


class TDLambda(TracePredictor):
    name = "td-lambda"
    title = "TD(λ)"
    summary = "Follows a policy, and sends each error back to the states that it has just been through."
    settings = predictor_settings(LAMBDA, TRACE)
    pseudocode = (BEGIN_TRACES, FOLLOW, MOVE, DELTA, Line("mark", "mark E(s)", MARK.numbers), UPDATE_ALL, DECAY)

    trace: str

    def learn(self, s: int, a: int, r: float, s2: int, a2: int, terminal: bool) -> float:
        V, E = self.V, self.E
        next_v = 0.0 if terminal else V[s2]
        delta = r + self.gamma * next_v - V[s]
        if self.note:
            self.note("delta", s=s, r=r, next_v=next_v, v=V[s], delta=delta)
        E.mark(s, self.trace)
        E.credit(V, self.alpha * delta)
        E.fade(self.gamma * self.lambda_)
        return delta

    def trace_kept(self, same_action: bool) -> float:
        return float(self.trace == "accumulating")
