"""Opening and exporting a very long run, which must not take longer for its length."""

from collections.abc import Iterator

from benchmarks.common import MILLION, Row, command_seconds, hard_field, ms, scratch, seconds, table, trained
from training.engine.jobs import finish
from training.formats.savefile import SavedRun, save_run
from worlds.catalogue import load_world


def saved_runs() -> None:
    header = ("agent", "world", "steps", "episodes", "file", "open", "`export`", "with `--no-episodes`", "target")
    table("Long saved runs", header, _rows())


def _rows() -> Iterator[Row]:
    path = scratch("long.tracemaze")
    export = ("export", path, "--out", scratch("exported"))
    for agent, world, steps in (
        ("sarsa", load_world("maze"), MILLION),
        ("sarsa", load_world("maze"), 20 * MILLION),
        ("sarsa-lambda", hard_field(100), 2 * MILLION),
    ):
        run = trained(agent, world, steps)
        finish(save_run(run, path))
        sizes = f"{steps // MILLION}M", f"{run.loop.finished:,}", f"{path.stat().st_size / 1e6:.1f} MB"
        opening = seconds(lambda: finish(SavedRun.read(path).open()), 3)
        exporting = command_seconds(*export, repeats=3), command_seconds(*export, "--no-episodes", repeats=3)
        yield agent, f"`{world.name}`", *sizes, ms(opening), *map(ms, exporting), "1 s"
