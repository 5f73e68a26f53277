"""The kinds of file that a user can save under any name. A file is replaced only by one of its own kind."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from math import isclose
from pathlib import Path

from training.formats import policyfile
from training.formats.files import check_writable, writing
from training.formats.recognition import begins_like_a_saved_run
from training.formats.result_folder import BEGINNINGS, HEAD_BYTES
from training.formats.savefile import SUFFIX
from worlds.catalogue import load_world
from worlds.cells import GOAL, START
from worlds.errors import InputError, to_number
from worlds.gridtext import GridReader, fields
from worlds.legend import Legend
from worlds.mapfile import MAX_BYTES, MapLines
from worlds.table import OutcomeTable
from worlds.textfile import read_text


@dataclass(frozen=True)
class FileKind:
    """What a dialog offers to save, and how a file of that kind is known by its contents."""

    noun: str
    types: tuple[tuple[str, str], ...]  # a name and a suffix each; the first is the usual one
    recognises: Callable[[Path], bool]  # it may raise InputError for a file that it cannot read

    def check_can_write(self, path: Path) -> None:
        check_writable(path)
        with writing(path), suppress(InputError):
            if not path.exists() or not path.stat().st_size or self.recognises(path):
                return
        raise InputError(f"{path} is not {self.noun}, so it will not be replaced by one. Choose another name.")


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(HEAD_BYTES)


def _begins(pattern: bytes, path: Path) -> bool:
    return bool(re.match(pattern, _head(path), re.DOTALL))


def _is_map(path: Path) -> bool:
    """Its grid can be read. It need not be fit to run, since an unfinished map can be saved."""
    parts = MapLines(read_text(path, MAX_BYTES))
    own = {symbol: meaning.cell(0.0) for symbol, (_, meaning) in parts.cells.items()}
    reader = GridReader(Legend(own, 1), [line for line, _ in parts.cells.values()])
    grid = reader.read(parts.sections[0].lines, after_heading=bool(parts.settings or parts.cells))
    return any(START in row or GOAL in row for row in grid)  # any table of numbers can be read as a grid


def _is_policy(path: Path) -> bool:
    """For any world. It has the header of a table of values, so it is known by rows that add up to 1."""
    header, *rows = (fields(line, ",") for line in read_text(path, policyfile.MAX_BYTES).splitlines() or [""])
    keys = next((len(names) for names in (["row", "col"], ["state"]) if header[: len(names)] == names), 0)
    totals = (sum(to_number(cell) or 0.0 for cell in row[keys:]) for row in rows if any(row))
    return bool(keys) and all(isclose(total, 1, abs_tol=0.05) for total in totals)


RUN = FileKind("a saved run", (("TraceMaze run", SUFFIX),), lambda path: begins_like_a_saved_run(_head(path)))
MAP = FileKind("a map", (("Map", ".txt"),), _is_map)
TABLE = FileKind(
    "a table of outcomes", (("Table of outcomes", ".csv"),), lambda path: isinstance(load_world(path), OutcomeTable)
)
POLICY = FileKind("a policy", (("CSV", ".csv"),), _is_policy)
CURVES = FileKind("a table of curves", (("CSV", ".csv"),), partial(_begins, BEGINNINGS["curves.csv"]))
PICTURE = FileKind(
    "a PNG or SVG picture",
    (("PNG picture", ".png"), ("SVG drawing", ".svg")),
    partial(_begins, rb"\x89PNG|(<\?xml.*)?<svg"),
)
GIF = FileKind("a GIF", (("GIF", ".gif"),), partial(_begins, rb"GIF8"))
