"""History, breakpoints and the Python API, without a window."""

from collections.abc import Iterator
from random import Random

from agents import SARSALambda
from benchmarks.common import SIDES, field, hard_field, ms, new_run, rate, seconds, table
from training.analysis.frames import capture
from training.engine.breakpoints import Breakpoint
from training.engine.jobs import finish
from training.engine.run import Run
from ui.window.worker import calm_the_collector
from worlds.grid import World

MILLION = 1_000_000


def steps_a_second(run: Run, duration: float = 0.4, watchers: tuple = ()) -> float:
    """Stops at a planner's convergence, if that comes first."""
    start = run.step
    time = seconds(lambda: run.forward(watchers=watchers, seconds=duration))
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


def _rewinding() -> Iterator[tuple[str, ...]]:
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
            return seconds(lambda: (finish(run.seek(step)), capture(run)))

        back = max(visit(MILLION - distance) for distance in range(1, 21))
        jump = max(visit(random.randrange(MILLION)) for _ in range(40))
        yield agent, run.setup.world.name, ms(back), ms(jump), f"{run.history_bytes / 1e6:.0f} MB", targets


def _tutorial_rate(world: World, steps: int = 30_000) -> float:
    agent = SARSALambda(range(4))

    def loop() -> None:
        s = world.starts[0]
        a = agent.choose_action(s)
        for _ in range(steps):
            s2, r, end = world.table[s][a]
            a2 = agent.choose_action(world.starts[0] if end else s2)
            agent.learn(s, a, r, "terminal" if end else s2, a2)
            s, a = world.starts[0] if end else s2, a2

    return steps / seconds(loop)
