"""The kinds of file that a user can save under any name. A file is replaced only by one of its own kind."""

import re
from functools import partial
from math import isclose
from pathlib import Path

from training.formats import policyfile
from training.formats.recognition import FileKind, head_of
from training.formats.result_folder import BEGINNINGS
from worlds.catalogue import load_world
from worlds.cells import GOAL, START
from worlds.errors import to_number
from worlds.gridtext import GridReader, fields
from worlds.legend import Legend
from worlds.mapfile import MAX_BYTES, MapLines
from worlds.table import OutcomeTable
from worlds.textfile import read_text


def _begins(pattern: bytes, path: Path) -> bool:
    return bool(re.match(pattern, head_of(path), re.DOTALL))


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
