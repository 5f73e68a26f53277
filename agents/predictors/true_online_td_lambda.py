"""True online TD(λ), with one feature for each state. Sutton and Barto, section 12.5."""

from agents.description import Line
from agents.learners.base import MOVE
from agents.predictors.base import DELTA, FOLLOW, predictor_settings
from agents.predictors.traces import DECAY, TracePredictor
from agents.settings import LAMBDA


class TrueOnlineTDLambda(TracePredictor):
    name = "true-online-td-lambda"
    title = "True online TD(λ)"
    summary = "Dutch traces and a correction, which together give the online λ-return's values exactly."
    settings = predictor_settings(LAMBDA)
    corrects_errors = True
    pseudocode = (
        Line("begin", "new episode: E ← 0; Vold ← 0", "s = {s:cell}"),
        FOLLOW,
        MOVE,
        DELTA,
        DECAY,
        Line("mark", "E(s) ← (1 − α)·E(s) + 1", "(1 − {alpha}) × {old} + 1 = {new}"),
        Line("update", "V ← V + α·(δ + V(s) − Vold)·E", "{alpha} × ({delta} + {v:term} − {v_old:term}) = {step}"),
        Line("correct", "V(s) −= α·(V(s) − Vold); Vold ← V(s′)", "{old} − {alpha} × ({v} − {v_old:term}) = {new}"),
    )

    def prepare(self) -> None:
        super().prepare()
        self.v_old = 0.0

    def begin_episode(self) -> None:
        self.E.clear()
        self.v_old = 0.0

    def learn(self, s: int, a: int, r: float, s2: int, a2: int, terminal: bool) -> float:
        V, E, alpha = self.V, self.E, self.alpha
        v, v_old = V[s], self.v_old
        next_v = 0.0 if terminal else V[s2]
        delta = r + self.gamma * next_v - v
        if self.note:
            self.note("delta", s=s, r=r, next_v=next_v, v=v, v_old=v_old, delta=delta)
        E.fade(self.gamma * self.lambda_)
        trace = E.entry(s, None)
        e = trace.e
        trace.e = (1 - alpha) * e + 1
        if self.note:
            self.note("mark", old=e, new=E[s, None])
        E.credit(V, alpha * (delta + v - v_old))
        V[s] -= alpha * (v - v_old)
        self.v_old = next_v
        if self.note:
            self.note("correct")
        return delta

    def trace_kept(self, same_action: bool) -> float:
        return 1 - self.alpha
