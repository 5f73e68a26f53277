"""Maps, clocks and tables that the benchmarks share."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from random import Random
from time import perf_counter, process_time

from training.engine.checkpoints import WATCHED, Pace
from training.engine.run import Run
from training.engine.setup import Setup
from training.students.loading import agent_named
from worlds.catalogue import load_world
from worlds.finite import World
from worlds.grid import Grid
from worlds.mapfile import parse_map

PROJECT = Path(__file__).resolve().parent.parent
SIDES = (4, 25, 100, 256)
MILLION = 1_000_000
Row = tuple[str, ...]


def scratch(name: str) -> Path:
    return Path(os.environ["TRACEMAZE_HOME"]) / name


def field(side: int, settings: str = "", obstacle: str = ".") -> Grid:
    """Start and goal in opposite corners, and one cell in ten an obstacle, away from the map's edges."""
    random = Random(side).random
    inside = range(1, side - 1)
    rows = [
        [obstacle if r in inside and c in inside and random() < 0.1 else "." for c in range(side)] for r in range(side)
    ]
    rows[0][0], rows[-1][-1] = "S", "G"
    return parse_map("\n".join([settings, *map("".join, rows)]), f"{side}×{side}")


def hard_field(side: int) -> Grid:
    """With a cost on every step, δ is never 0 and no work can be skipped."""
    return field(side, "step_reward: -0.01", "#")


def map_file(world: World) -> Path:
    (path := scratch("map.txt")).write_text(world.text)
    return path


def new_run(agent: str, world: World | str, pace: Pace = WATCHED, **settings: object) -> Run:
    world = load_world(world) if isinstance(world, str) else world
    return Run(Setup(world, (agent_named(agent, settings, world),)), pace=pace)


def trained(agent: str, world: World | str, steps: int, pace: Pace = WATCHED, **settings: object) -> Run:
    run = new_run(agent, world, pace, **settings)
    while run.step < steps:
        assert not run.loop.halted, run.loop.halted
        run.forward(steps)
    return run


def seconds(work: Callable[[], object], repeats: int = 1, clock: Callable[[], float] = perf_counter) -> float:
    """The least of some timings, since other programs only ever add to one."""
    times = []
    for _ in range(repeats):
        began = clock()
        work()
        times.append(clock() - began)
    return min(times)


def cpu_seconds(*works: Callable[[], object], repeats: int = 5) -> list[float]:
    """Each one's least processor time. They take turns, so that a busy spell slows them alike."""
    rounds = [[seconds(work, clock=process_time) for work in works] for _ in range(repeats)]
    return [min(times) for times in zip(*rounds)]


def command_seconds(*words: object, repeats: int = 1) -> float:
    line = [sys.executable, "main.py", *map(str, words)]
    return seconds(lambda: subprocess.run(line, cwd=PROJECT, check=True, stdout=subprocess.DEVNULL), repeats)


def rate(per_second: float) -> str:
    return f"{per_second / 1e6:.1f}M" if per_second >= 1e6 else f"{per_second / 1e3:.0f}k"


def ms(time: float) -> str:
    return f"{1000 * time:.0f} ms"


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}\n")
    for row in (header, ["---"] * len(header)):
        print("| " + " | ".join(row) + " |")
    for cells in rows:
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
