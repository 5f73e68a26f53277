"""Maps, clocks and tables that the benchmarks share."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from random import Random
from statistics import median
from time import perf_counter

from training.engine.run import Run
from training.engine.setup import Setup
from training.students.loading import agent_named
from worlds.grid import World
from worlds.mapfile import load_world, parse_map
from worlds.slots import Slots

PROJECT = Path(__file__).resolve().parent.parent
SIDES = (4, 25, 100, 256)


def scratch(name: str) -> Path:
    return Path(os.environ["TRACEMAZE_HOME"]) / name


def field(side: int, settings: str = "", obstacle: str = ".") -> World:
    """Start and goal in opposite corners, and one cell in ten an obstacle, away from the map's edges."""
    random = Random(side).random
    inside = range(1, side - 1)
    rows = [
        [obstacle if r in inside and c in inside and random() < 0.1 else "." for c in range(side)] for r in range(side)
    ]
    rows[0][0], rows[-1][-1] = "S", "G"
    return parse_map("\n".join([settings, *map("".join, rows)]), f"{side}×{side}")


def hard_field(side: int) -> World:
    """With a cost on every step, δ is never 0 and no work can be skipped."""
    return field(side, "step_reward: -0.01", "#")


def map_file(world: World) -> Path:
    (path := scratch("map.txt")).write_text(world.text)
    return path


def new_run(agent: str, world: World | Slots | str) -> Run:
    return Run(Setup(load_world(world) if isinstance(world, str) else world, (agent_named(agent),)))


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median of some timings."""
    times = []
    for _ in range(repeats):
        began = perf_counter()
        work()
        times.append(perf_counter() - began)
    return median(times)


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
