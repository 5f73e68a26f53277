"""Actor–critic with eligibility traces: the critic's error teaches the policy. Sutton and Barto, section 13.6."""

from collections.abc import Callable, Mapping, Sequence

from agents.description import Line, Setting, Table, Value
from agents.learners.actor_traces import ActorTraces
from agents.learners.base import CHOOSE, MOVE, POLICY, Learner
from agents.learners.softmax import softmax
from agents.learners.traces import DECAY, MARK
from agents.predictors.base import DELTA
from agents.predictors.traces import UPDATE_ALL, StateTraces
from agents.settings import ALPHA, GAMMA, INITIAL_V, LAMBDA, MAX_STEPS, TRACE
from worlds.finite import World

ACTOR_ALPHA = Setting("actor-alpha", "β", 0.1, "The actor's step size: how far an error moves the preferences H.")


class ActorCritic(Learner):
    name = "actor-critic"
    title = "Actor–critic"
    summary = "A critic learns V by TD(λ), and its errors make the actor's recent choices more or less likely."
    settings = (ALPHA, ACTOR_ALPHA, GAMMA, LAMBDA, TRACE, INITIAL_V, MAX_STEPS)
    tables = (
        Table("V", "V", by="state"),
        Table("E", "E", "traces", "state"),
        Table("H", "Preferences H"),
        Table("EH", "Actor's traces EH", "traces"),
        POLICY,
    )
    keeps_to_itself = ("flip",)
    needs_next_action = False
    pseudocode = (
        Line("begin", "new episode: E ← 0; EH ← 0; I ← 1", "s = {s:cell}"),
        Line("choose", "draw a from π(·|s), the softmax of H(s,·)", CHOOSE.numbers),
        MOVE,
        DELTA,
        Line("mark", "mark E(s)", MARK.numbers),
        UPDATE_ALL,
        Line(
            "mark_actor",
            "EH(s,b) ← EH(s,b) + I·([b = a] − π(b|s))",
            "{a:action}: {old} + {I} × (1 − {chance}) = {new}",
        ),
        Line("update_actor", "H ← H + β·δ·EH", "{actor_alpha} × {delta:term} = {step}, to {traces:count}"),
        Line("decay", "E ← γ·λ·E; EH ← γ·λ·EH; I ← γ·I", DECAY.numbers),
    )

    actor_alpha: float
    lambda_: float
    trace: str
    initial_v: float
    initial_q = 0.0  # of the preferences

    def begin_estimate(self, states: int) -> None:
        self.V = [self.initial_v] * states
        self.H = self.new_table(states)

    def prepare(self) -> None:
        self.E, self.EH, self.I = StateTraces(), ActorTraces(), 1.0

    def begin_episode(self) -> None:
        self.E.clear()
        self.EH.clear()
        self.I = 1.0

    def policy(self) -> Callable[[Sequence[float]], list[float]]:
        return softmax

    def choose(self, s: int) -> int:
        return self.draw(self.H[s])

    def learn(self, s: int, a: int, r: float, s2: int, a2: int, terminal: bool) -> float:
        V, E, H, EH = self.V, self.E, self.H, self.EH
        next_v = 0.0 if terminal else V[s2]
        delta = r + self.gamma * next_v - V[s]
        if self.note:
            self.note("delta", s=s, r=r, next_v=next_v, v=V[s], delta=delta)
        E.mark(s, self.trace)
        E.credit(V, self.alpha * delta)
        EH.mark(s, a, softmax(H[s]), self.I)
        EH.credit(H, self.actor_alpha * delta)
        self.I *= self.gamma
        EH.fade(self.gamma * self.lambda_)
        E.fade(self.gamma * self.lambda_)
        return delta

    @property
    def initial_value(self) -> float:
        return self.initial_v

    def initial_value_of(self, table: Table) -> float:
        return self.initial_v if table.by == "state" else self.initial_q

    @classmethod
    def lasting_epsilon(cls, settings: Mapping[str, Value]) -> float:
        return 0.0

    def values_around(self, s: int, a: int, s2: int, a2: int) -> tuple[float, float, bool]:
        return self.V[s], self.V[s2], False

    def trace_kept(self, same_action: bool) -> float:
        return float(self.trace == "accumulating")

    def move_to(self, world: World, new_number: Mapping[int, int] | None) -> None:
        super().move_to(world, new_number)
        if new_number is not None:
            was = {now: s for s, now in new_number.items()}
            self.V = [self.V[was[s]] if s in was else self.initial_v for s in range(world.size)]
