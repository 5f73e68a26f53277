"""Lessons: TOML files that set a scene, say what to look for, and ask for a prediction."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from agents.registry import ALGORITHMS
from training.engine.interventions import Branch
from training.engine.run import Run
from training.engine.setup import SEED, AgentSpec, Setup, is_agent_file
from training.formats.hand_typed import HandTyped, spelled_as, typed_action, typed_breakpoint
from training.formats.policyfile import with_policy_read
from training.formats.schema import Fields
from training.formats.toml_text import parse_toml
from training.formats.typed_world import typed_world
from training.students.loading import find_agent
from worlds.finite import World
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
        fields = HandTyped(parse_toml(read_text(path, MAX_BYTES), path.name), path.name)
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
        world = typed_world(scene, self.path, seed)
        specs = tuple(_agent(agent, locate or str, world, self.path.parent) for agent in agents)
        setup = Setup(world, specs, seed, scene.get("same_moves", bool, False))
        moves = {step: typed_action(move, world, scene) for step, move in enumerate(scene.get("moves", list, []), 1)}
        run = Run(setup, Branch(actions=moves))
        run.breakpoints = [typed_breakpoint(fields, setup) for fields in scene.sections("breakpoints")]
        return run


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
