import csv
import re
import subprocess
import sys
from pathlib import Path

from agents import Learner
from agents.registry import names_of
from training.analysis.frames import capture
from training.engine.jobs import finish
from training.engine.packing import pack
from training.engine.run import Run
from training.engine.setup import Setup
from training.engine.sheets import Policy
from training.students.loading import agent_named
from ui.cli.dispatch import run_command
from worlds.catalogue import BUILT_IN, load_world, parse_world

PROJECT = Path(__file__).parent.parent
FIXTURES = PROJECT / "tests" / "fixtures"
LEARNERS = names_of(Learner)
UP, DOWN, RIGHT, LEFT = range(4)


def make_run(agent="sarsa-lambda", world="maze", seed=25, settings=None, steps=0):
    if isinstance(world, str):
        world = load_world(world) if world in BUILT_IN else parse_world(world)
    run = Run(Setup(world, (agent_named(agent, settings, world),), seed))
    finish(run.seek(steps))
    return run


def converge(run):
    while not run.loop.at_milestone:
        assert not run.loop.halted, run.loop.halted
        run.forward()
    return run.loop


def values(loop):
    """The agent's estimate, as an array."""
    return loop.tables().estimate.array


def contents(sheet, world):
    if isinstance(sheet, Policy):
        return [list(sheet.chances(s)) for s in world.states]
    return [value.tolist() if hasattr(value, "tolist") else value for value in vars(sheet).values()]


def view_of(run):
    """All that the window would show of a run, in a form that can be compared."""
    return [
        re.sub(r"<Reason\.\w+: ('\w+')>", r"\1", repr((
            pack(dict(f.world.to_plain())), f.settings, f.position, f.standing,
            [contents(sheet, f.world) for sheet in f.tables.sheets],
            [column.tolist() for column in f.episodes], f.record and f.record.entries,
        )))
        for f in capture(run).agents
    ]  # fmt: skip


def command(*words):
    return run_command([str(word) for word in words])


def program(*words, **options):
    arguments = [sys.executable, *map(str, words)]
    return subprocess.run(arguments, capture_output=True, encoding="utf-8", cwd=PROJECT, timeout=120, **options)


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def files_in(folder):
    """The text of each result file, whatever the system's line ends."""
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in folder.rglob("*.csv")}


def open_map(side):
    return "\n".join(["S" + "." * (side - 1), *["." * side] * (side - 2), "." * (side - 1) + "G"])
