"""The real window, under its own event loop. Times include the X server's drawing."""

import gc
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import inf
from statistics import quantiles
from time import perf_counter

from agents.bandits.base import Strategy
from agents.planners.base import Planner
from agents.registry import ALGORITHMS
from benchmarks.common import (
    PROJECT,
    SIDES,
    Row,
    command_seconds,
    field,
    hard_field,
    map_file,
    ms,
    new_run,
    rate,
    scratch,
    seconds,
    table,
)
from benchmarks.engine import steps_a_second
from training.engine.jobs import finish
from training.engine.run import Run
from ui.drawing.viewstate import Spot
from ui.window.launch import Window
from worlds.catalogue import BUILT_IN
from worlds.finite import World
from worlds.slots import random_slots

FIRST_PAINT = """
import os, main, ui.window.launch as launch
class Timed(launch.Window):
    def mainloop(self):
        while not self.workspace.agents[0].world_panel.find_all():
            self.update()
        self.update()
        self.winfo_pointerx()
        os._exit(0)
launch.Window = Timed
main.main()
"""


class Watched:
    """A window with a heartbeat, which notes the longest time for which no event could be answered."""

    def __init__(self, run: Run) -> None:
        self.app = Window(run)
        self.session = self.app.session
        self.frames = 0
        self.stall = 0.0
        self.app.shown.painters.append(lambda _: setattr(self, "frames", self.frames + 1))
        self.app.wait_visibility()
        self.spin(0.15)

    def until(self, done: Callable[[], object]) -> float:
        began = last = perf_counter()
        self.stall = 0.0

        def beat() -> None:
            nonlocal last
            self.stall, last = max(self.stall, perf_counter() - last), perf_counter()
            if done():
                self.app.quit()
            else:
                self.app.after(1, beat)

        self.app.after(0, beat)
        self.app.mainloop()
        self.app.update_idletasks()  # Tk redraws a changed canvas only when it is idle
        self.app.winfo_pointerx()  # returns once the server has drawn all that it was sent
        return perf_counter() - began

    def spin(self, duration: float) -> float:
        end = perf_counter() + duration
        return self.until(lambda: perf_counter() > end)

    def do(self, action: Callable[[], object]) -> float:
        """Seconds until the result is on the screen."""
        app, session = self.app, self.session
        app.after(0, action)
        return self.until(
            lambda: not (session.worker.busy or session.events or app.playing.on) and session.frame is app.shown.frame
        )

    def usual_worst(self, action: Callable[[], object], times: int, rounds: int = 3) -> float:
        """The 95th percentile, in the round that other programs disturbed least."""
        self.do(action)  # the first may close a banner, and lay the window out again
        return min(quantiles([self.do(action) for _ in range(times)], n=20)[-1] for _ in range(rounds))

    def step_time(self, steps: int = 60, rounds: int = 3) -> float:
        return self.usual_worst(self.app.playing.step, steps, rounds)

    def flat_out(self, duration: float) -> tuple[float, float, float]:
        """Steps a second, frames a second, and the longest stall."""
        self.app.transport.speed.set_speed(inf)
        start, frames, end = self.session.run.step, self.frames, perf_counter() + duration
        self.app.playing.play()
        time = self.until(lambda: perf_counter() > end or not self.app.playing.on)
        result = (self.session.run.step - start) / time, (self.frames - frames) / time, self.stall
        self.do(self.app.playing.pause)
        return result

    def pause_time(self) -> float:
        """The time includes starting xdotool."""
        times = []
        for trial in range(20):
            self.app.playing.play()
            self.spin(0.1 + 0.003 * trial)
            with subprocess.Popen(["xdotool", "key", "--delay", "0", "space"]):
                times.append(self.do(lambda: None))
        return max(times)


@contextmanager
def window(run: Run) -> Iterator[Watched]:
    gc.collect()  # an earlier window must be freed on this thread, and not by a worker
    watched = Watched(run)
    yield watched
    watched.app.destroy()
    vars(watched).clear()


def targets() -> None:
    def python(code: str) -> float:
        return seconds(lambda: subprocess.run([sys.executable, "-c", code], cwd=PROJECT, check=True))

    ours, bare = (
        min(times) for times in zip(*((python(FIRST_PAINT), python("import tkinter, numpy, pandas")) for _ in range(9)))
    )
    rows = [("window on screen", f"{ms(ours)}, {ours / bare:.2f}× importing tkinter, numpy and pandas", "2×")]
    with window(new_run("sarsa-lambda", "cliff")) as watched:
        steps, frames, _ = watched.flat_out(5)
        rows.append(("flat out on `cliff`", f"{rate(steps)} steps/s, {frames:.0f} frames/s", "100k, 30"))
        rows.append(("Pause, from a real key to the last frame, slowest of 20", ms(watched.pause_time()), "50 ms"))
        watched.do(watched.app.classroom.compare)
        comparison = watched.app.classroom.comparison_window
        watched.app.after(0, comparison.start_or_cancel)
        rows.append(
            (
                "a comparison's first curve",
                ms(watched.until(lambda: comparison.comparison and comparison.comparison.variants[0].curves.count)),
                "1 s",
            )
        )
    table("The window", ("", "measured", "target"), rows)


def painting() -> None:
    def step_time(agent: str, world: World | str) -> str:
        run = new_run(agent, world)
        finish(run.seek(3000))
        with window(run) as watched:
            return ms(watched.step_time())

    agents = ("sarsa-lambda", "td-lambda")
    worlds = [*((f"`{name}`", name, "16 ms") for name in BUILT_IN), ("100×100", field(100), "33 ms")]
    rows = ((about, *(step_time(agent, world) for agent in agents), target) for about, world, target in worlds)
    table("A step, until it is painted", ("world", *agents, "target"), rows)


def every_agent() -> None:
    def rows() -> Iterator[Row]:
        for name, algorithm in ALGORITHMS.items():
            on_slots = issubclass(algorithm, Strategy)
            for world in [random_slots(1, 10), random_slots(1, 1000)] if on_slots else map(hard_field, SIDES):
                api = steps_a_second(new_run(name, world))
                place = ("--arms", len(world.actions)) if on_slots else ("--world", map_file(world))
                if issubclass(algorithm, Planner):
                    command = f"solved in {command_seconds('solve', '--agent', name, *place):.2f} s"
                else:
                    command = rate(int(api) / command_seconds("train", "--agent", name, *place, "--steps", int(api)))
                with window(new_run(name, world)) as watched:
                    steps, frames, stall = watched.flat_out(0.8)
                    size = f"{len(world.actions):,} arms" if on_slots else world.name
                    yield (
                        name,
                        size,
                        rate(api),
                        command,
                        rate(steps),
                        f"{frames:.0f}",
                        ms(stall),
                        ms(watched.step_time(20, 2)),
                    )

    header = ("agent", "size", "Python", "command", "window", "frames/s", "longest stall", "a step")
    table("Every agent, in steps a second", header, rows())


def every_feature() -> None:
    columns = [list(_features(side)) for side in SIDES]
    rows = ((row[0][0], *(time for _, time in row)) for row in zip(*columns))
    table(
        "Every feature, after 100,000 steps: time to finish (longest stall)", ("", *(f"{n}×{n}" for n in SIDES)), rows
    )


def _features(side: int) -> Iterator[tuple[str, str]]:
    path, saved = map_file(hard_field(side)), scratch("run.tracemaze")
    with window(new_run("sarsa-lambda", "maze")) as watched:
        app, session = watched.app, watched.session

        def timed(name: str, *actions: Callable[[], object]) -> tuple[str, str]:
            time = watched.do(lambda: [action() for action in actions])
            return name, f"{1000 * time:.0f} ({1000 * watched.stall:.0f}) ms"

        yield timed("open the map", lambda: app.files.open(path))
        watched.do(lambda: session.request(lambda run: run.seek(100_000)))
        yield timed("step back", app.playing.back)
        yield timed("jump", lambda: app.playing.go_to(54_321))
        yield timed("a line", lambda: app.playing.move_line(1))
        yield timed("why?", lambda: app.inspector.explain(Spot(1, 0), 0))
        yield timed("exact values", lambda: app.inspector.show_truth(True), app.paint)
        watched.do(lambda: app.inspector.show_truth(False))
        yield timed("save", lambda: app.files.save(saved))
        yield timed("open the run", lambda: app.files.open(saved))
        yield timed("change α", lambda: session.change_setting("alpha", 0.2))
        watched.do(app.editor.toggle)
        watched.spin(0.2)
        yield timed("paint a wall", lambda: app.editor.brush(1), lambda: app.editor.brush(None))
        yield timed("zoom", lambda: app.display.zoom_maze(3))
        yield timed("export PNG", lambda: app.exports.world(app.shown.frame, scratch("maze.png")))
        yield timed("export CSV", lambda: app.exports.csv(app.shown.frame, scratch("csv")))
        yield timed("copy the tables", app.exports.copy_tables)
        yield timed("switch agent", lambda: app.chooser.choose_agent("Value iteration"))


def soak() -> None:
    import resource

    def rows() -> Iterator[tuple[object, ...]]:
        with window(new_run("sarsa", "maze")) as watched:
            for minute in range(1, 11):
                _, frames, stall = watched.flat_out(60)
                run, tk = watched.session.run, watched.app.tk
                memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
                counts = (len(tk.splitlist(tk.call(*words))) for words in (("info", "commands"), ("image", "names")))
                history = f"{run.history_bytes / 1e6:.0f} MB"
                yield minute, f"{run.step / 1e6:.0f}M", f"{frames:.0f}", ms(stall), history, f"{memory:.0f} MB", *counts
            yield "jump", "", "", ms(watched.do(lambda: watched.app.playing.go_to(run.step // 3))), "", "", "", ""

    header = ("minute", "steps", "frames/s", "longest stall", "history", "process", "Tcl commands", "images")
    table("Ten minutes flat out: Sarsa on `maze`", header, rows())
