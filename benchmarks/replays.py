"""Writing a replay as a web page, and what `import tracemaze` adds to the commands' own time."""

from collections.abc import Iterator

import tracemaze
from benchmarks.common import Row, command_seconds, hard_field, ms, scratch, seconds, table
from training.engine.jobs import finish
from training.engine.run import Run
from training.engine.setup import Setup
from training.formats.savefile import save_run
from training.students.loading import agent_named
from worlds.catalogue import load_world
from worlds.finite import World
from worlds.testbed import read_testbed

STEPS = 500


def replays() -> None:
    table(f"`export --html`, {STEPS} steps", ("agents", "world", "time", "page", "target"), _pages())


def _pages() -> Iterator[Row]:
    saved, page = scratch("replayed.tracemaze"), scratch("replay.html")
    for agents, world, target in (
        (["sarsa-lambda"], load_world("maze"), "3 s, 2 MB"),
        (["sarsa", "q-learning", "sarsa-lambda", "dyna-q"], load_world("maze"), ""),
        (["sarsa-lambda"], load_world("cliff"), ""),
        (["td-lambda"], load_world("random-walk-19"), ""),
        (["action-value"], read_testbed({}), ""),
        (["policy-iteration"], load_world("car-rental"), ""),
        (["sarsa-lambda"], hard_field(256), ""),
    ):
        run = Run(Setup(world, tuple(agent_named(name, {}, world) for name in agents)))
        finish(run.seek(STEPS))
        finish(save_run(run, saved))
        time = command_seconds("export", saved, "--html", page, repeats=2)
        yield ", ".join(agents), f"`{world.name}`", f"{time:.1f} s", f"{page.stat().st_size / 1e6:.1f} MB", target


def from_python() -> None:
    header = ("world", "`train`, 200,000 steps", "`run.q`", "`run.picture()`", "`run.replay`, 300 steps")
    table("From Python, with the libraries loaded", header, _calls())


def _calls() -> Iterator[Row]:
    warm = tracemaze.train(steps=1)
    warm.q, warm.picture()
    for world in (load_world("maze"), load_world("cliff"), hard_field(256)):
        yield _timed_on(world)


def _timed_on(world: World) -> Row:
    runs = []
    times = [
        seconds(work)
        for work in (
            lambda: runs.append(tracemaze.train(world=world, steps=200_000)),
            lambda: runs[0].q,
            lambda: runs[0].picture(),
            lambda: runs[0].replay(100_001, 100_300),
        )
    ]
    return f"`{world.name}`", *map(ms, times)
