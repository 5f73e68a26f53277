"""Lessons: TOML files that set a scene, say what to look for, and ask for a prediction."""

import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from agents.registry import ALGORITHMS
from training.engine.interventions import Branch
from training.engine.run import Run
from training.engine.setup import SEED, AgentSpec, Setup, is_agent_file
from training.formats.hand_typed import HandTyped, spelled_as, typed_action, typed_breakpoint
from training.formats.policyfile import with_policy_read
from training.formats.schema import LONG_NUMBER, Fields
from training.students.loading import find_agent
from worlds.catalogue import BUILT_IN, load_world, parse_world
from worlds.errors import InputError
from worlds.finite import World
from worlds.slots import parse_arms
from worlds.textfile import read_text

SUFFIX = ".toml"
FOLDER = Path(__file__).parent.parent / "lessons"
MAX_BYTES = 2_000_000
PANELS = {"tables": "Tables", "charts": "Charts", "step": "The step's explanation", "sliders": "Sliders"}
NAMES = ("title", "text", "question", "answer", "world", "map", "arms", "seed", "speed", "same_moves", "moves")


@dataclass(frozen=True)
class Lesson:
    path: Path
    title: str
    text: str
    question: str
    answer: str
    speed: int
    panels: list[str]
    scene: Fields

    @classmethod
    def read(cls, path: Path) -> "Lesson":
        fields = HandTyped(_read_toml(path), path.name)
        fields.only([*NAMES, "panels", "agents", "breakpoints"])
        title = fields.get("title", str)
        text, question, answer = (" ".join(fields.get(name, str, "").split()) for name in NAMES[1:4])
        panels = [spelled_as(name, PANELS) for name in fields.get("panels", list, list(PANELS))]
        Fields(dict.fromkeys(panels), f"{path.name}, panels").only(PANELS)
        return cls(path, title, text, question, answer, fields.get("speed", int, 5), panels, fields)

    @property
    def agent_files(self) -> list[str]:
        names = (agent.get("name", str) for agent in self.scene.sections("agents"))
        return [name for name in names if is_agent_file(name)]

    def start(self, locate: Callable[[str], str] | None = None) -> Run:
        scene = self.scene
        if self.agent_files and locate is None:
            raise scene.error(f"it uses the code in {self.agent_files[0]}, which has not been allowed to run")
        agents = scene.sections("agents", least=1, most=2)
        seed = int(SEED.read(scene.get("seed", object, SEED.default)))
        world = self._world(seed)
        specs = tuple(_agent(agent, locate or str, world, self.path.parent) for agent in agents)
        setup = Setup(world, specs, seed, scene.get("same_moves", bool, False))
        moves = {step: typed_action(move, world, scene) for step, move in enumerate(scene.get("moves", list, []), 1)}
        run = Run(setup, Branch(actions=moves))
        run.breakpoints = [typed_breakpoint(fields, setup) for fields in scene.sections("breakpoints")]
        return run

    def _world(self, seed: int) -> World:
        scene = self.scene
        if "arms" in scene:
            return parse_arms(", ".join(map(str, scene.get("arms", list))), seed)
        if "map" in scene:
            return parse_world(scene.get("map", str), self.path.stem)
        name = spelled_as(scene.get("world", str, "maze"), BUILT_IN)
        return load_world(name if name in BUILT_IN or "." not in name else self.path.parent / name)


def _read_toml(path: Path) -> dict[str, object]:
    text = read_text(path, MAX_BYTES)
    try:
        document = tomllib.loads(text)
        str(document)  # a huge number in hexadecimal can be read, and fails only when a message shows it
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path.name} is not valid TOML: {error}.") from error
    except ValueError as error:
        raise InputError(f"{path.name}: {LONG_NUMBER}.") from error
    return document


def _agent(fields: Fields, locate: Callable[[str], str], world: World, folder: Path) -> AgentSpec:
    fields.only(["name", "settings"])
    name = fields.get("name", str)
    algorithm = find_agent(locate(name) if is_agent_file(name) else spelled_as(name, ALGORITHMS))
    known = [setting.name for setting in algorithm.settings]
    typed = fields.get("settings", dict, {})
    settings = {spelled_as(setting, known): value for setting, value in typed.items()}
    if len(settings) < len(typed):
        raise fields.error(f"a setting of {name} is given twice")
    return AgentSpec.of(algorithm, with_policy_read(settings, world, folder), world)


def built_in_lessons() -> list[Lesson]:
    return [Lesson.read(path) for path in sorted(FOLDER.glob(f"*{SUFFIX}"))]
