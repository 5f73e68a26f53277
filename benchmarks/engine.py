"""History, breakpoints, table worlds and the Python API, without a window."""

from collections.abc import Iterator
from functools import partial
from random import Random
from time import process_time

from agents import SARSALambda
from benchmarks.common import (
    MILLION,
    SIDES,
    Row,
    cpu_seconds,
    field,
    hard_field,
    ms,
    new_run,
    rate,
    seconds,
    table,
    trained,
)
from training.analysis.frames import capture
from training.engine.breakpoints import Breakpoint
from training.engine.jobs import calm_the_collector, finish
from training.engine.run import Run
from worlds.catalogue import load_world, parse_world
from worlds.finite import World
from worlds.grid import Grid


def steps_a_second(run: Run, duration: float = 0.4, watchers: tuple = ()) -> float:
    """Stops at a planner's convergence, if that comes first."""
    start = run.step
    time = seconds(lambda: run.forward(watchers=watchers, seconds=duration), clock=process_time)
    return (run.step - start) / time


def history() -> None:
    header = ("agent", "world", "slowest step back", "slowest jump", "history", "targets")
    table("In a run of a million steps", header, _rewinding())
    armed = [Breakpoint("delta", number=1e9), Breakpoint("q-change", (3, 5), 0), Breakpoint("trace", number=1e9)]
    rows = []
    for agent in ("sarsa", "sarsa-lambda"):
        free = steps_a_second(new_run(agent, "cliff"), 1)
        shares = (steps_a_second(new_run(agent, "cliff"), 1, (b.watcher,)) / free for b in armed)
        rows.append((agent, f"{rate(free)} steps/s", *(f"{share:.0%}" for share in shares)))
    table(
        "Speed left with a breakpoint armed, on `cliff` (target 50%)",
        ("agent", "none", "δ", "Q changes", "trace"),
        rows,
    )
    rates = [f"{rate(_tutorial_rate(hard_field(side)))} steps/s" for side in SIDES]
    table("The tutorial's API", ("", *(f"{side}×{side}" for side in SIDES)), [("`SARSALambda`, no window", *rates)])


def _rewinding() -> Iterator[Row]:
    for agent, world, targets in (
        ("sarsa-lambda", "cliff", "100 ms, 100 MB"),
        ("dyna-q", "cliff", "100 ms, 100 MB"),
        ("sarsa-lambda", field(100), "250 ms, 100 MB"),
        ("dyna-q", field(100), "250 ms, 100 MB"),
        ("sarsa-lambda", hard_field(256), ""),
    ):
        calm_the_collector()  # as the window does
        run, random = new_run(agent, world), Random(1)
        finish(run.seek(MILLION))

        def visit(step: int, run: Run = run) -> float:
            return seconds(lambda: (finish(run.seek(step)), capture(run)), clock=process_time)

        back = max(visit(MILLION - distance) for distance in range(1, 21))
        jump = max(visit(random.randrange(MILLION)) for _ in range(40))
        yield agent, run.setup.world.name, ms(back), ms(jump), f"{run.history_bytes / 1e6:.0f} MB", targets


def _tutorial_rate(world: Grid, steps: int = 30_000) -> float:
    agent = SARSALambda(range(4))

    def loop() -> None:
        s = world.starts[0]
        a = agent.choose_action(s)
        for _ in range(steps):
            s2, r, end = world.table[s][a]
            a2 = agent.choose_action(world.starts[0] if end else s2)
            agent.learn(s, a, r, "terminal" if end else s2, a2)
            s, a = world.starts[0] if end else s2, a2

    return steps / seconds(loop, 3, process_time)


def table_worlds(steps: int = 300_000) -> None:
    def rows() -> Iterator[Row]:
        for name in ("cliff", "frozen-lake-8x8"):
            worlds = load_world(name), _as_table(load_world(name))
            on_grid, on_table = cpu_seconds(*(partial(trained, "q-learning", world, steps) for world in worlds))
            yield f"`{name}`", rate(steps / on_grid), rate(steps / on_table), f"{on_grid / on_table:.0%}", "80%"

    table(
        "Q-learning's steps a second on a table world", ("world", "as a grid", "as a table", "ratio", "target"), rows()
    )


def _as_table(world: World) -> World:
    rows = [
        f"s{s},{world.actions[a]},s{outcome.to},{outcome.chance},{outcome.reward}"
        for s in world.states
        for a in world.actions_of(s)
        for outcome in world.outcomes(s, a)
    ]
    return parse_world("\n".join([f"start: s{world.starts[0]}", "state,action,next_state,probability,reward", *rows]))
