"""Finds a table's header, and cuts the lines below it into columns."""

import csv
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from itertools import count, islice, zip_longest
from typing import NamedTuple

import numpy as np

from worlds.errors import InputError, nearest
from worlds.gridtext import SEPARATORS, fields
from worlds.names import unprotect
from worlds.table import MAX_ACTIONS, MAX_STATES

ALIASES = {
    "state": "s from fromstate currentstate source",
    "action": "a act move",
    "next_state": "s' s2 sprime state' next nexts snext to tostate newstate successor target",
    "probability": "p pr prob proba chance transitionprobability p(s'|s,a) p(s',r|s,a)",
    "reward": "r meanreward expectedreward r(s,a,s') r(s,a)",
    "noise": "sd std stdev stddev sigma σ",
    "terminal": "done terminated",
    "note": "notes comment comments description remark remarks id index # no row",
}
HEADINGS = {alias: name for name, aliases in ALIASES.items() for alias in (name.replace("_", ""), *aliases.split())}
REQUIRED = ("state", "next_state")
LIMITS = {"state": (MAX_STATES, "states"), "next_state": (MAX_STATES, "states"), "action": (MAX_ACTIONS, "actions")}
LINES_SEARCHED, LONGEST_HEADER = 200, 2000
PRIMES = str.maketrans("’′ʹ", "'''")
# An empty row, Markdown's rule or fence, or a comment.
NO_ROW = re.compile(r'[\s,;|"\x1a\ufeff]*$|[\s|:+-]*--[\s|:+-]*$|\s*```|\s*#(\s|$)')
BATCH = 500  # few enough rows at a time that they never wake the garbage collector


class Header(NamedTuple):
    line: int
    separator: str
    cells: list[str]


class Column(NamedTuple):
    """A column's different texts, in order of first use, and which of them each row has."""

    texts: list[str]
    which: np.ndarray
    lines: np.ndarray

    def line_of(self, text: str) -> int:
        return int(self.lines[np.argmax(self.which == self.texts.index(text))])


def _heading(cell: str) -> str | None:
    plain = re.sub(r"[\s_.*`\ufeff-]", "", unicodedata.normalize("NFKC", cell).translate(PRIMES).casefold())
    return HEADINGS.get(plain) or HEADINGS.get(re.sub(r"\(.*\)$", "", plain))


def find_header(text: str) -> Header | None:
    """The first line that names the columns that a table needs, or failing that, the first that names some."""
    headers = list(_headers(text))
    complete = (header for header in headers if set(REQUIRED) <= set(map(_heading, header.cells)))
    return next(complete, headers[0] if headers else None)


def _headers(text: str) -> Iterator[Header]:
    for number, line in enumerate(split_lines(text, LINES_SEARCHED)[:LINES_SEARCHED], 1):
        if len(line) > LONGEST_HEADER or not line.strip():
            continue
        spaced = re.sub(r"(?i)next state", "next_state", line).strip()
        for separator in SEPARATORS + " ":
            cells = fields(spaced if separator == " " else line, separator)
            written = [cell for cell in cells if cell]
            known = [cell for cell in written if _heading(cell) not in (None, "note")]
            # Single letters alone are a row of a map, and a few words among others are a title.
            stands_out = len(known) >= len(written) * (0.75 if separator == " " else 0.4)
            if len(set(map(_heading, known))) > 1 and max(map(len, known)) > 1 and stands_out:
                yield Header(number, separator, cells)
                break


def split_lines(text: str, most: int = -1) -> list[str]:
    """Only at the line ends that an editor counts, unlike `str.splitlines`."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n", most)


def _places(header: Header) -> dict[str, list[int]]:
    """Heading → its places in a row. Only notes have several, and an unnamed column at the left is one of them."""
    places: dict[str, list[int]] = defaultdict(list)
    for place, cell in enumerate(header.cells):
        heading = _heading(cell) if any(header.cells[: place + 1]) else "note"
        if cell and not heading:
            raise InputError(
                f"line {header.line}: unknown column {cell[:30]!r}. {nearest(cell, ALIASES)} "
                "A column headed note is ignored."
            )
        if heading in places and heading != "note":
            raise InputError(f"line {header.line}: two columns give the {heading}.")
        if heading:
            places[heading].append(place)
    for heading in REQUIRED:
        if heading not in places:
            raise InputError(f"line {header.line}: the header has no {heading} column.")
    return places


def read_columns(lines: list[str], header: Header) -> dict[str, Column]:
    places = _places(header)
    named = {place for found in places.values() for place in found}
    codes: dict[str, dict[str, int]] = {name: defaultdict(count().__next__) for name in places if name != "note"}
    which: dict[str, list[int]] = {name: [] for name in codes}
    numbers: list[int] = []
    for batch_numbers, rows in _batches(lines, header):
        _refuse_stray_cells(batch_numbers, rows, named)
        numbers += batch_numbers
        cells = list(islice(zip_longest(*rows, fillvalue=""), len(header.cells)))
        for name, code in codes.items():
            place = places[name][0]
            column = cells[place] if place < len(cells) else [""] * len(rows)
            which[name] += map(code.__getitem__, map(str.strip, column))
            if name in LIMITS and len(code) > LIMITS[name][0]:
                limit, what = LIMITS[name]
                raise InputError(f"line {numbers[which[name].index(limit)]}: {past_limit(limit, what)}")
    if not numbers:
        raise InputError(f"line {header.line}: there are no rows below the header.")
    at = np.array(numbers)
    return {name: Column(list(map(unprotect, codes[name])), np.array(which[name]), at) for name in codes}


def past_limit(limit: int, what: str) -> str:
    return f"the table goes past the limit of {limit:,} {what}."


def _batches(lines: list[str], header: Header) -> Iterator[tuple[list[int], list[list[str]]]]:
    repeated = lines[header.line - 1]
    for first in range(header.line, len(lines), BATCH):
        batch = enumerate(lines[first : first + BATCH], first + 1)
        numbers = [number for number, line in batch if line != repeated and not NO_ROW.match(line)]
        texts = [lines[number - 1] for number in numbers]
        if header.separator == " ":
            texts = [text.strip() for text in texts]
        # The empty line at the end is there for an open quote in the last row to run into.
        reader = csv.reader([*texts, ""], delimiter=header.separator, skipinitialspace=True)
        rows: list[list[str]] = []
        try:
            for row in islice(reader, len(texts)):
                if reader.line_num > len(rows) + 1:
                    raise InputError(f"line {numbers[len(rows)]}: a quote is not closed on this line.")
                rows.append(row)
        except csv.Error:
            raise InputError(f"line {numbers[len(rows)]}: a cell is too long, or its quote is not closed.") from None
        yield numbers, rows


def _refuse_stray_cells(numbers: list[int], rows: list[list[str]], named: set[int]) -> None:
    if max(map(len, rows), default=0) <= len(named) == max(named) + 1:
        return
    for number, row in zip(numbers, rows):
        for place, cell in enumerate(row):
            if place not in named and cell.strip():
                raise InputError(
                    f"line {number}: cell {place + 1}, {cell[:20]!r}, is under no heading. "
                    "A name or a number that holds the separator needs quotes."
                )
