"""What a run starts from: a world, one or two agents with their settings, and a seed."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agents.bandits.base import Strategy
from agents.description import Algorithm, Setting, Value
from agents.learners.base import Learner
from agents.planners.base import Planner
from agents.registry import find_algorithm
from training.history.breakpoints import Kind, kinds_for
from training.processes.base import Process
from training.processes.learning import Learning
from training.processes.pair import Pair
from training.processes.planning import Planning
from training.processes.pulling import Pulling
from worlds.errors import InputError
from worlds.grid import World
from worlds.slots import Slots

DEFAULT_SEED = 25  # chosen: on `maze` the default agent finds the goal at step 37, where most seeds take over 1,000
SEED = Setting(
    "seed", "seed", DEFAULT_SEED, "Fixes every random choice, so a run can be repeated.", high=2**31, live=False
)


def is_agent_file(name: str) -> bool:
    return name.lower().endswith(".py")


def find_agent(name: str) -> type[Algorithm]:
    """A built-in algorithm, or the agent in a Python file. The file's code runs, in a process of its own."""
    if is_agent_file(name):
        from training.students.remote import load_agent

        return load_agent(Path(name))
    return find_algorithm(name)


@dataclass(frozen=True)
class Player:
    algorithm: type[Algorithm]
    settings: dict[str, Value]

    @classmethod
    def named(cls, name: str, settings: Mapping[str, Any] | None = None) -> "Player":
        algorithm = find_agent(name)
        return cls(algorithm, algorithm.read_settings(settings or {}))

    @property
    def reference(self) -> str:
        """What `named` needs to find this agent again."""
        return str(getattr(self.algorithm, "path", self.algorithm.name))

    def changed(self, settings: Mapping[str, Any]) -> "Player":
        return Player(self.algorithm, self.algorithm.read_settings({**self.settings, **settings}))

    def switched_to(self, algorithm: type[Algorithm]) -> "Player":
        """Another algorithm, keeping the settings that the user has moved and that it has too."""
        shared = {setting.name for setting in algorithm.settings}
        moved = {n: v for n, v in self.settings.items() if n in shared and v != self.algorithm.setting(n).default}
        return Player(algorithm, algorithm.read_settings(moved))

    def start(self, world: World | Slots, seed: int) -> Process:
        algorithm = self.algorithm
        if isinstance(world, Slots) and issubclass(algorithm, Strategy):
            return Pulling(algorithm(len(world.chances), self.settings, seed), world, seed)
        if isinstance(world, World) and issubclass(algorithm, Planner):
            return Planning(algorithm(len(world.states), self.settings), world, seed)
        if isinstance(world, World) and issubclass(algorithm, Learner):
            return Learning(algorithm(len(world.cells), self.settings, seed), world, seed)
        raise InputError(f"{algorithm.name} cannot run on {world.name}: slot machines and mazes have their own agents.")


@dataclass(frozen=True)
class Setup:
    world: World | Slots
    players: tuple[Player, ...]
    seed: int = DEFAULT_SEED
    same_moves: bool = False

    @property
    def runs_user_code(self) -> bool:
        return any(is_agent_file(player.reference) for player in self.players)

    @property
    def breakpoint_kinds(self) -> dict[str, Kind]:
        return kinds_for([player.algorithm for player in self.players], self.world)

    def check(self) -> None:
        if self.same_moves:
            if len(self.players) != 2 or not all(issubclass(p.algorithm, Learner) for p in self.players):
                raise InputError("Only two learners can be fed the same moves.")
            if len({player.settings.get("max-steps", 0) for player in self.players}) > 1:
                raise InputError("Agents that are fed the same moves need the same max-steps.")

    def start(self) -> Process:
        self.check()
        sides = [player.start(self.world, self.seed) for player in self.players]
        return sides[0] if len(sides) == 1 else Pair(sides[0], sides[1], self.same_moves)
