"""What a run starts from: a world, up to four agents with their settings, and a seed."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product

from agents.bandits.base import Strategy
from agents.description import Algorithm, Setting, Value
from agents.learners.base import Learner
from agents.planners.base import Planner
from agents.policies import POLICY_SETTING
from agents.settings import COUNTS_ONLY_WITH
from training.engine.breakpoints import Kind, kinds_for
from training.engine.learning import Learning
from training.engine.loop import Loop
from training.engine.planning import Planning
from training.engine.pulling import Pulling
from training.engine.side_by_side import MOST_AGENTS, SideBySide
from worlds.errors import InputError
from worlds.finite import World

DEFAULT_SEED = 25  # chosen: on `maze` the default agent finds the goal at step 37, where most seeds take over 1,000
SEED = Setting(
    "seed", "seed", DEFAULT_SEED, "Fixes every random choice, so a run can be repeated.", high=2**31, live=False
)


LOOPS: dict[type[Algorithm], type[Loop]] = {Learner: Learning, Planner: Planning, Strategy: Pulling}


def loop_for(algorithm: type[Algorithm]) -> type[Loop]:
    return next(loop for family, loop in LOOPS.items() if issubclass(algorithm, family))


def can_run(algorithm: type[Algorithm], world: World) -> bool:
    return loop_for(algorithm).suits(world)


def is_agent_file(name: str) -> bool:
    return name.lower().endswith((".py", ".ipynb"))


@dataclass(frozen=True)
class Implied:
    """A setting's value that nobody chose: it makes today's code repeat a run that older code saved."""

    value: Value


@dataclass(frozen=True)
class AgentSpec:
    """An algorithm, and the value of each of its settings."""

    algorithm: type[Algorithm]
    settings: dict[str, Value]
    implied: frozenset[str] = field(default=frozenset(), compare=False)  # these stay with this agent on this world

    @classmethod
    def of(
        cls, algorithm: type[Algorithm], settings: Mapping[str, object] | None = None, world: World | None = None
    ) -> "AgentSpec":
        given = settings or {}
        implied = {name: value.value for name, value in given.items() if isinstance(value, Implied)}
        return cls(algorithm, algorithm.read_settings({**given, **implied}, world), frozenset(implied))

    @property
    def chosen(self) -> dict[str, Value]:
        """The settings that may go on to another world or another algorithm."""
        return {name: value for name, value in self.settings.items() if name not in self.implied}

    @property
    def reference(self) -> str:
        """The name or the path by which this agent can be found again."""
        return str(getattr(self.algorithm, "path", self.algorithm.name))

    def changed(self, settings: Mapping[str, object]) -> "AgentSpec":
        return self.with_settings(self.algorithm.read_settings({**self.settings, **settings}))

    def with_settings(self, settings: dict[str, Value]) -> "AgentSpec":
        """Given every setting's value. One that differs is now the user's choice."""
        implied = frozenset(name for name in self.implied if settings[name] == self.settings[name])
        return AgentSpec(self.algorithm, settings, implied)

    def variations(self, vary: Mapping[str, Iterable[object]]) -> list[dict[str, Value]]:
        """Every choice of the varied settings, each once."""
        own = {name: dict.fromkeys(map(self.algorithm.setting(name).read, given)) for name, given in vary.items()}
        return [dict(zip(own, values)) for values in product(*own.values())]

    def switched_to(self, algorithm: type[Algorithm], world: World) -> "AgentSpec":
        """Another algorithm, keeping the settings that the user has moved and that it has too."""
        defaults, shared = self.algorithm.read_settings({}, world), algorithm.read_settings({})
        kept = {}
        for name, value in self.chosen.items():
            if name in shared and value != defaults[name]:
                with suppress(InputError):  # its range may be narrower, as α's is than the gradient bandit's
                    kept[name] = algorithm.setting(name).read(value)
        return AgentSpec.of(algorithm, kept, world)

    def moved(self, old: World, new: World) -> "AgentSpec":
        """For another world: with its own γ if it has one, and otherwise without the old world's."""
        settings = self.chosen
        if new.gamma is not None or settings.get("gamma") == old.gamma:
            settings.pop("gamma", None)
        if settings.get("policy") not in POLICY_SETTING.choices and not old.numbered_like(new):
            settings.pop("policy", None)  # a policy of the user's own names the old world's states
        return AgentSpec.of(self.algorithm, settings, new)

    def start(self, world: World, seed: int) -> Loop:
        algorithm = self.algorithm
        if not can_run(algorithm, world):
            raise InputError(f"{algorithm.name} cannot run on {world.name}: slot machines have agents of their own.")
        return loop_for(algorithm)(algorithm.start_on(world, self.settings, seed), world, seed)


def require_effect(agents: Sequence[AgentSpec], grids: Sequence[Collection[str]]) -> None:
    """Each agent varies the settings of its grid. One that is switched off would seem not to matter."""
    for name, (other, needed) in COUNTS_ONLY_WITH.items():
        varying = [(spec, grid) for spec, grid in zip(agents, grids) if name in grid]
        if varying and all(spec.settings.get(other, needed) != needed and other not in grid for spec, grid in varying):
            raise InputError(f"{name} has no effect here, so every run would be alike. Set {other} to {needed}.")


def require_settings(agents: Sequence[AgentSpec], names: Iterable[str]) -> None:
    for name in names:
        if not any(name in spec.settings for spec in agents):
            agents[0].algorithm.setting(name)


@dataclass(frozen=True)
class Setup:
    world: World
    agents: tuple[AgentSpec, ...]
    seed: int = DEFAULT_SEED
    same_moves: bool = False

    @property
    def runs_user_code(self) -> bool:
        return any(is_agent_file(spec.reference) for spec in self.agents)

    @property
    def breakpoint_kinds(self) -> dict[str, Kind]:
        return kinds_for([spec.algorithm for spec in self.agents], self.world)

    def check(self) -> None:
        if len(self.agents) > MOST_AGENTS:
            raise InputError(f"At most {MOST_AGENTS} agents can stand side by side, not {len(self.agents)}.")
        if self.same_moves:
            if len(self.agents) < 2 or not all(issubclass(p.algorithm, Learner) for p in self.agents):
                raise InputError("Only two or more learners can be fed the same moves.")
            if len({spec.settings.get("max-steps", 0) for spec in self.agents}) > 1:
                raise InputError("Agents that are fed the same moves need the same max-steps.")

    def start(self) -> Loop:
        self.check()
        sides = [spec.start(self.world, self.seed) for spec in self.agents]
        return sides[0] if len(sides) == 1 else SideBySide(sides, self.same_moves)
