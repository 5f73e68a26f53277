"""A run's numbers as CSV files. docs/commands.md lists their columns."""

import csv
import shutil
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np

from training.analysis.comparison import MEASURES, Comparison
from training.engine.jobs import Job
from training.engine.learning import CUT_OFF, Learning
from training.engine.loop import Loop, Tables
from training.engine.run import Run
from training.formats.files import replacing
from training.formats.result_folder import ResultFolder
from worlds.grid import ACTIONS, World
from worlds.slots import Slots

Rows = Iterable[Sequence[Any]]
STEP_COLUMNS = (
    "step,episode,kind,row,col,action,reward,next_row,next_col,next_action,terminated,truncated,td_error".split(",")  # noqa: SIM905
)
NEXT_ACTION, TD_ERROR = STEP_COLUMNS.index("next_action"), STEP_COLUMNS.index("td_error")


def as_text(name: str) -> str:
    """A user's text, such as a file's name, in a form that no spreadsheet takes for a formula."""
    return "'" + name if name.startswith(("=", "+", "-", "@", "\t", "\r")) else name


def write_csv(path: Path, rows: Iterable[Sequence[Any]]) -> None:
    with replacing(path) as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def table_rows(world: World | Slots, tables: Tables) -> dict[str, Rows]:
    """Each table of numbers, with its header, under the name of its file."""
    if isinstance(world, Slots):
        arms = enumerate(zip(world.chances, tables.Q.tolist()), 1)
        rows = [(arm, chance, int(pulls), int(wins), mean) for arm, (chance, (pulls, wins, mean)) in arms]
        return {"arms": [("arm", "probability", "pulls", "wins", "mean"), *rows]}

    def by_cell(header: Sequence[str], values: Sequence[Sequence[Any]]) -> Rows:
        yield "row", "col", *header
        yield from ((*world.place(s), *values[s]) for s in world.states)

    files = {"q": by_cell(ACTIONS, tables.Q.tolist())}
    for table, data in tables.panels:
        if table.kind == "traces":
            files["e"] = by_cell(ACTIONS, tables.dense_traces().tolist())
        elif table.kind == "values" and table.attribute != "Q":
            files[table.attribute.lower()] = by_cell(ACTIONS, data.tolist())
    if tables.V is not None and tables.policy is not None:
        best = [" ".join(name for name, chance in zip(ACTIONS, row) if chance) for row in tables.policy.tolist()]
        files["v"] = by_cell(("value", "best"), list(zip(tables.V.tolist(), best)))
    return files


def write_tables(folder: Path, world: World | Slots, tables: Tables) -> None:
    for name, rows in table_rows(world, tables).items():
        write_csv(folder / f"{name}.csv", rows)


def side_folders(folder: Path, sides: int) -> list[Path]:
    return [folder] if sides == 1 else [folder / "first", folder / "second"]


@contextmanager
def result_files(
    loop: Loop, folder: Path, log_steps: bool = False, tables: Sequence[Tables] = ()
) -> Iterator[ResultFolder]:
    """Log what a loop does inside the block, then write its tables. If the block fails, no file is touched.

    `tables`, one for each side, are written in place of the loop's own: those on show may be from between two lines.
    """
    prefixes = [""] if len(loop.sides) == 1 else ["first/", "second/"]
    logs = ["episodes", "steps"] if log_steps else ["episodes"]
    names = [
        f"{prefix}{name}.csv"
        for side, prefix in zip(loop.sides, prefixes)
        for name in (*table_rows(side.world, side.tables()), *(logs if isinstance(side, Learning) else ()))
    ]
    with ResultFolder(folder, names) as results, ExitStack() as stack:
        for side, prefix in zip(loop.sides, prefixes):
            if isinstance(side, Learning):
                episodes = stack.enter_context(_growing_csv(results, f"{prefix}episodes.csv"))
                episodes(("episode", "steps", "return", "outcome"))
                side.on_episode = lambda *row, write=episodes: write(row)
                if log_steps:
                    steps = stack.enter_context(_growing_csv(results, f"{prefix}steps.csv"))
                    steps([*STEP_COLUMNS, *side.agent.log_columns])
                    log = StepLog(side, steps)
                    side.agent.note = log.note
                    stack.callback(log.flush)
        yield results
        for side, prefix, own in zip(loop.sides, prefixes, tables or [side.tables() for side in loop.sides]):
            for name, rows in table_rows(side.world, own).items():
                write_csv(results.path(f"{prefix}{name}.csv"), rows)


@contextmanager
def _growing_csv(results: ResultFolder, name: str) -> Iterator[Callable[[Sequence[Any]], object]]:
    """Takes rows for as long as a run lasts. Until then the file has no name, so even a killed run leaves nothing."""
    with TemporaryFile("w", encoding="utf-8", newline="", dir=results.folder) as log:
        yield csv.writer(log, lineterminator="\n").writerow
        log.flush()
        with open(log.fileno(), "rb", closefd=False) as written, replacing(results.path(name), "wb") as file:
            written.seek(0)
            shutil.copyfileobj(written, file)


def export_results(run: Run, step: int, tables: Sequence[Tables], folder: Path) -> Job[None]:
    """A run's result files at a step, with these tables. Its log may be thinned, so its episodes are played again."""
    replay = Run(run.setup, replace(run.branch), rewindable=False)
    with closing(replay), result_files(replay.loop, folder, tables=tables):
        yield from replay.replay_to(step, "Listing the episodes")


class StepLog:
    """Turns an agent's notes into the rows of steps.csv. A move's row waits for the update that is made for it."""

    def __init__(self, side: Learning, write: Any) -> None:
        self.side, self.write = side, write
        self.waiting: deque[list[Any]] = deque()
        self.when = (0, 0)

    def note(self, key: str, /, writes_made: object = (), **n: Any) -> None:
        if key == "move":
            self.when = n["step"], n["episode"]
            self.waiting.append(self._row("move", n, n["ending"] == CUT_OFF))
        elif key == "choose_next":
            self.waiting[-1][NEXT_ACTION] = ACTIONS[n["a"]]
        elif key == "begin":
            self.flush()
        elif n.get("imagined"):
            self.write([*self._row("plan", n, False)[:TD_ERROR], n["delta"]])
        elif key == "delta" and self.waiting:
            row = self.waiting.popleft()
            row[TD_ERROR:] = [n.get(name) for name in ("delta", *self.side.agent.log_columns)]
            self.write(row)

    def _row(self, kind: str, n: dict[str, Any], truncated: bool) -> list[Any]:
        place = self.side.world.place
        return [
            *self.when,
            kind,
            *place(n["s"]),
            ACTIONS[n["a"]],
            n["r"],
            *place(n["s2"]),
            "",
            n["terminal"],
            truncated,
            "",
        ]

    def flush(self) -> None:
        """Write the moves whose updates have not been made, with no error."""
        while self.waiting:
            self.write(self.waiting.popleft())


def curve_rows(comparison: Comparison) -> Iterator[Sequence[Any]]:
    """The contents of curves.csv. A curve ends where one of its runs diverged, and needs a finished run."""
    varied = [name.replace("-", "_") for name in comparison.varied]
    measures = [f"{measure}_{part}" for measure in MEASURES for part in ("mean", "low", "high")]
    yield ["agent", *varied, "episode", *measures, "runs"]
    for variant in comparison.variants:
        if not variant.curves.count:
            continue
        names = [as_text(variant.agent_name), *(variant.varied.get(name, "") for name in comparison.varied)]
        columns = np.stack([variant.curves.mean, *variant.curves.interval()], axis=1).reshape(6, -1)
        for episode, numbers in enumerate(columns.T.tolist(), 1):
            yield [*names, episode, *("" if number != number else number for number in numbers), variant.curves.count]
