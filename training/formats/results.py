"""A run's numbers as CSV files. docs/commands.md lists their columns."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from training.analysis.comparison import Comparison, Variant
from training.analysis.statistics import RunningMean
from training.engine.fingerprints import fingerprint, matches
from training.engine.jobs import Job
from training.engine.learning import Learning
from training.engine.loop import ReplayDiffers
from training.engine.pulling import TRUE_MEANS, true_means
from training.engine.run import Run
from training.engine.sheets import Numbers, Tables, Traces
from training.engine.side_by_side import ORDINALS
from training.formats.files import replacing
from training.formats.logs import Logs
from training.formats.names import key_cells
from training.formats.result_folder import ResultFolder
from worlds.finite import World
from worlds.names import protect
from worlds.slots import Slots
from worlds.testbed import NormalArms

Rows = Iterable[Sequence[Any]]
COLUMN_BY_ROLE = {"values": "value", "counts": "count", "traces": "trace"}


def write_csv(path: Path, rows: Iterable[Sequence[Any]]) -> None:
    with replacing(path) as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def table_rows(world: World, tables: Tables) -> dict[str, Rows]:
    """Each table of numbers, with its header, under the name of its file."""
    if isinstance(world, Slots):
        return {"arms": _rows_by_arm(world, tables)}
    files: dict[str, Rows] = {}
    best = tables.chosen if tables.estimate.table.by == "pair" else None  # a predictor's policy is given, not best
    for sheet in tables.sheets:
        if isinstance(sheet, Numbers | Traces):
            name = "e" if isinstance(sheet, Traces) and "e" not in files else sheet.table.attribute.lower()
            while name in (*files, "episodes", "steps"):
                name += "_"
            array = sheet.array if isinstance(sheet, Numbers) else sheet.dense(*world.offered.shape)
            if sheet.table.by == "pair":
                files[name] = _rows_by_pair(world, array)
            else:
                files[name] = _rows_by_state(world, COLUMN_BY_ROLE[sheet.table.role], array, best)
    return files


def _rows_by_arm(slots: Slots, tables: Tables) -> Rows:
    """The truth, and then the strategy's tables, with its estimate last."""
    truth, whole = ("true_mean", ["pulls"]) if isinstance(slots, NormalArms) else ("probability", ["pulls", "wins"])
    columns = {"arm": slots.actions, truth: true_means(slots, tables).tolist()}
    estimate, *others = (sheet.table.attribute for sheet in tables.numbers if sheet.table != TRUE_MEANS)
    for name in (*others, estimate):
        columns[name.lower()] = tables[name][0].astype(int if name in whole else float).tolist()
    return [list(columns), *zip(*columns.values())]


def _rows_by_pair(world: World, array: np.ndarray) -> Rows:
    yield *world.key_names, *map(protect, world.actions)
    cells = np.where(world.offered, array.astype(object), "")[world.acts_in].tolist()
    yield from ((*key_cells(world, s), *row) for s, row in zip(world.states, cells))


def _rows_by_state(world: World, column: str, array: np.ndarray, chosen: np.ndarray | None) -> Rows:
    columns = {column: array.tolist()}
    if chosen is not None:
        columns["best"] = [protect(" ".join(compress(world.actions, row))) for row in chosen.tolist()]
    yield *world.key_names, *columns
    yield from ((*key_cells(world, s), *(cells[s] for cells in columns.values())) for s in world.states)


class ResultFiles:
    """One run's files, on their way into a folder. `result_files` makes it."""

    def __init__(self, run: Run, folder: ResultFolder, logs: dict[int, Logs]) -> None:
        self.run, self.folder, self.logs = run, folder, logs  # logs: for each side that is a learner

    def log_the_past(self, step: int) -> Job[None]:
        """Replay the run up to a step, if the logs need more than it has kept."""
        run = self.run
        if not any(logs.need_a_replay(run.loop.sides[index], step) for index, logs in self.logs.items()):
            return
        run.require_history(0)
        expected = fingerprint(run.loop) if run.step == step and not run.stale else None
        with closing(Run(run.setup, replace(run.branch, fingerprint=None), pace=None)) as replay:
            for theirs, ours in zip(replay.loop.sides, run.loop.sides):
                theirs.log.choices = ours.log.choices[:]
            self._follow(replay)
            yield from replay.replay_to(step, "Listing the steps")
            if expected and not matches(replay.loop, expected):
                raise ReplayDiffers(f"Replaying the run does not give the values that it had at step {step:,}.")

    def log_from_here(self) -> None:
        self._follow(self.run)

    def _follow(self, run: Run) -> None:
        for index, logs in self.logs.items():
            logs.follow(run.loop.sides[index])


@contextmanager
def result_files(
    run: Run,
    folder: Path,
    log_steps: bool = False,
    list_episodes: bool = True,
    shown: tuple[int, Sequence[Tables]] | None = None,
) -> Iterator[ResultFiles]:
    """Write a run's files as it stands at the end of the block. If the block fails, no file is touched.

    `shown` is another step to write, with each side's tables: those on show may be from between two lines.
    """
    sides = run.loop.sides
    prefixes = [""] if len(sides) == 1 else [f"{ordinal}/" for ordinal in ORDINALS]
    wanted = [name for name, asked in (("episodes", list_episodes), ("steps", log_steps)) if asked]
    names = [
        f"{prefix}{name}.csv"
        for side, prefix, own in zip(sides, prefixes, shown[1] if shown else [side.tables() for side in sides])
        for name in (*table_rows(side.world, own), *(wanted if isinstance(side, Learning) else ()))
    ]
    with ResultFolder(folder, names) as results, ExitStack() as stack:
        logs = {
            index: stack.enter_context(closing(Logs(side, folder, list_episodes, log_steps)))
            for index, side in enumerate(sides)
            if isinstance(side, Learning)
        }
        yield ResultFiles(run, results, logs)
        step, tables = shown or (run.step, [side.tables() for side in sides])
        for index, (side, prefix) in enumerate(zip(sides, prefixes)):
            for name, rows in table_rows(side.world, tables[index]).items():
                write_csv(results.path(f"{prefix}{name}.csv"), rows)
            for name, parts in logs[index].contents(side, step).items() if index in logs else ():
                with replacing(results.path(f"{prefix}{name}.csv"), "wb") as file:
                    file.writelines(parts)


def export_results(run: Run, step: int, tables: Sequence[Tables], folder: Path) -> Job[None]:
    """A run's result files at a step, with these tables."""
    with result_files(run, folder, shown=(step, tables)) as files:
        yield from files.log_the_past(step)


def curve_rows(comparison: Comparison) -> Iterator[Sequence[object]]:
    """The contents of curves.csv. A curve ends where one of its runs diverged, and needs a finished run."""
    yield _header(comparison, comparison.span.unit)
    for variant in comparison.variants:
        names = _variant_cells(comparison, variant)
        for point, cells in enumerate(_measure_cells(variant.curves), 1):
            yield [*names, point, *cells]


def study_rows(comparison: Comparison) -> Iterator[Sequence[object]]:
    """The contents of study.csv. A variant with a run that diverged has no numbers."""
    yield _header(comparison)
    for variant in comparison.variants:
        for cells in _measure_cells(variant.means):
            yield [*_variant_cells(comparison, variant), *cells]


def bandit_rows(comparison: Comparison) -> Iterator[Sequence[object]]:
    """The contents of bandit.csv."""
    measures = [measure.name for measure in comparison.measures]
    yield [name.replace("-", "_") for name in ("agent", *comparison.columns, "step", *measures)]
    for variant in comparison.variants:
        names = _variant_cells(comparison, variant)
        for step, means in enumerate(variant.curves.mean.T.tolist() if variant.curves.count else (), 1):
            yield [*names, step, *means]


def comparison_tables(comparison: Comparison) -> dict[str, Rows]:
    """Each file's rows, under its name. They are made only as they are read."""
    if isinstance(comparison.world, Slots):
        return {"bandit.csv": bandit_rows(comparison), "study.csv": study_rows(comparison)}
    return {"curves.csv": curve_rows(comparison), "study.csv": study_rows(comparison)}


def _header(comparison: Comparison, *axis: str) -> list[str]:
    measures = [f"{measure.name}_{part}" for measure in comparison.measures for part in ("mean", "low", "high")]
    return [name.replace("-", "_") for name in ("agent", *comparison.columns, *axis, *measures, "runs")]


def _variant_cells(comparison: Comparison, variant: Variant) -> list[object]:
    cells = variant.agent_name, *(comparison.shown(variant, name) for name in comparison.columns)
    return [protect(cell) if cell and isinstance(cell, str) else cell for cell in cells]


def _measure_cells(means: RunningMean) -> Iterator[list[object]]:
    """For each point: every measure's mean and interval, and the number of runs."""
    if means.count:
        columns = np.stack([means.mean, *means.interval()], axis=1).reshape(3 * len(means.mean), -1)
        for numbers in columns.T.tolist():
            yield [*("" if number != number else number for number in numbers), means.count]
