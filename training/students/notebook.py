"""Turns a Jupyter notebook into Python source, and a line of that source back into a cell and a line."""

import json
import re
from pathlib import Path

from worlds.errors import InputError
from worlds.textfile import read_bytes

MAX_BYTES = 1_000_000
MAX_NOTEBOOK_BYTES = 50_000_000  # pictures among the outputs make them large
CELL = "# cell "
OTHER_LANGUAGE = re.compile(r"\s*%%(?!time|capture|writefile|file|prun)")


def is_notebook(path: Path) -> bool:
    return path.suffix.lower() == ".ipynb"


def read_source(path: Path) -> bytes:
    if not is_notebook(path):
        return read_bytes(path, MAX_BYTES)
    data = read_bytes(path, MAX_NOTEBOOK_BYTES)
    try:
        cells = ["".join(cell["source"]) for cell in json.loads(data)["cells"] if cell["cell_type"] == "code"]
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise InputError(f"{path.name} is not a whole Jupyter notebook. Save or download it again.") from error
    numbered = (f"{CELL}{n}\n{code}\n" for n, code in enumerate(cells, 1) if not OTHER_LANGUAGE.match(code))
    source = "".join(numbered).encode(errors="replace")
    if len(source) > MAX_BYTES:
        raise InputError(f"The code in {path.name} is past the limit of {MAX_BYTES / 1e6:g} MB.")
    return source


def cell_starts(lines: list[str]) -> list[int]:
    return [index for index, line in enumerate(lines) if re.fullmatch(rf"{CELL}\d+", line)]


def place_in(path: Path, lines: list[str], number: int) -> str:
    """A line of the source, as its author would find it."""
    starts = [start for start in cell_starts(lines) if start < number] if is_notebook(path) else []
    if not starts:
        return f"line {number}"
    return f"code cell {lines[starts[-1]].removeprefix(CELL)}, line {number - starts[-1] - 1}"
