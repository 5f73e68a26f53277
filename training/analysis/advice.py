"""Explains the two things that learners most often take for bugs, and offers the remedies."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from agents.description import Value
from agents.learners.base import Learner
from training.analysis.frames import AgentFrame
from training.engine.setup import Setup
from worlds.grid import Grid

PATIENCE = 30  # steps of an episode before a corner counts as hiding


@dataclass(frozen=True)
class Remedy:
    label: str
    settings: dict[str, Value] = field(default_factory=dict)
    step_reward: float | None = None

    def applied(self, setup: Setup, side: int) -> Setup:
        agents = list(setup.agents)
        agents[side] = agents[side].changed({n: v for n, v in self.settings.items() if n in agents[side].settings})
        world = setup.world
        if self.step_reward is not None and isinstance(world, Grid):
            rules = replace(world.rules, step_reward=self.step_reward)
            world = replace(world, rules=rules, name=f"{world.name}, steps {self.step_reward:g}")
        return replace(setup, world=world, agents=tuple(agents))


@dataclass(frozen=True)
class Advice:
    text: str
    remedies: list[Remedy]


def _possible(remedies: list[Remedy], settings: Mapping[str, Value]) -> list[Remedy]:
    """Those whose first setting this agent has, at another value."""

    def changes_something(name: str, value: Value) -> bool:
        return name in settings and settings[name] != value

    return [r for r in remedies if r.step_reward is not None or changes_something(*next(iter(r.settings.items())))]


def hiding(frame: AgentFrame) -> Advice | None:
    """Whether the greedy actions keep the agent in a few cells where nothing happens, before it has found a goal."""
    world, here = frame.world, frame.standing.agent_at
    if frame.tables.chosen is not None or frame.standing.goals or frame.episode_steps < PATIENCE:
        return None
    if not isinstance(world, Grid) or world.usual_reward or here is None or not world.acts_in[here]:
        return None
    corner, frontier = {here}, [here]
    while frontier:
        s = frontier.pop()
        for a in frame.tables.best([s])[0].nonzero()[0]:
            to, reward, terminal = world.table[s][a]
            if terminal or reward or len(corner) > 8:
                return None
            if to not in corner:
                corner.add(to)
                frontier.append(to)
    if frame.tables.estimate.array[list(corner)][world.offered[list(corner)]].min() >= 0:
        return None
    remedies = [
        Remedy("Initial Q 0.5", {"initial-q": 0.5}),
        Remedy("Steps cost 0.04", {"trace": "replacing"}, step_reward=-0.04),
        Remedy("ε 0.3", {"epsilon": 0.3, "trace": "replacing"}),
    ]
    return Advice(
        "The agent is hiding, and that is not a bug. An early trap made the moves that lead out look bad, and staying "
        "here costs nothing, so only exploring gets it out.",
        _possible(remedies, frame.settings),
    )


def diverged(frame: AgentFrame, halted: str) -> Advice:
    if not issubclass(frame.algorithm, Learner):
        return Advice(halted, _possible([Remedy("γ 0.99", {"gamma": 0.99})], frame.settings))
    alpha = float(frame.settings.get("alpha", 0))
    smaller = float(f"{alpha / 5:.2g}")
    remedies = [Remedy("Replacing traces", {"trace": "replacing"}), Remedy(f"α {smaller:g}", {"alpha": smaller})]
    return Advice(f"{halted} {_why_diverged(frame, alpha)}", _possible(remedies, frame.settings))


def _why_diverged(frame: AgentFrame, alpha: float) -> str:
    """Traces are blamed only if they can grow large enough. Those that did the harm may have been cleared since."""
    fading = float(frame.settings.get("gamma", 1)) * float(frame.settings.get("lambda", 1))
    if frame.settings.get("trace") != "accumulating" or alpha <= 2 * (1 - fading):  # a trace stays below 1 / (1 − γλ)
        return "The updates have carried the values away from their targets."
    largest = max(frame.tables.traces.values(), default=0.0)
    when = f"the largest is now {largest:.3g}" if alpha * largest > 2 else f"with γλ {fading:.3g}, one can get there"
    return (
        f"Accumulating traces grow with every revisit. With α {alpha:g}, a trace above {2 / alpha:.3g} makes an update "
        f"overshoot by more than the error it corrects, and {when}."
    )
