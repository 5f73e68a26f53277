"""Cuts the lines of a grid into cells, however they were typed or saved."""

import csv
import re
from collections.abc import Callable
from functools import lru_cache
from textwrap import dedent

from worlds.cells import CLIFF, FLOOR, GOAL, HOLE, START, TRAP, WALL, Cell
from worlds.errors import InputError, to_number
from worlds.grid import MAX_SIDE, check_size

SYMBOLS = {
    **dict.fromkeys([".", "_", "-", "F", ""], FLOOR),
    **{"#": WALL, "S": START, "A": START, "G": GOAL, "B": GOAL, "X": TRAP, "H": HOLE, "C": CLIFF},
}
LEGEND = "Use . floor, # wall, S start, G goal, X trap, H hole, C cliff, or a number set off by spaces or commas."
SEPARATORS = "\t;,|"

Line = tuple[int, str]  # its number in the file, and its text
Row = tuple[int, list[str]]


@lru_cache(maxsize=1024)
def read_cell(token: str) -> Cell | None:
    return SYMBOLS.get(token.strip().upper()) or to_number(token)


def fields(text: str, separator: str) -> list[str]:
    try:
        return [field.strip() for field in next(csv.reader([text], delimiter=separator, skipinitialspace=True))]
    except csv.Error as error:
        raise InputError(f"a line is longer than any row within the limit of {MAX_SIDE} × {MAX_SIDE} cells.") from error


def is_blank(text: str) -> bool:
    return not text.strip(SEPARATORS + ' "')


def split_rows(lines: list[Line], after_settings: bool) -> list[Row]:
    """The grid's rows, all of one width, without the title and the margins around them."""
    filled = [line for line in lines if not is_blank(line[1])]
    titles = _count_titles([text for _, text in filled])
    if titles == len(filled):
        raise InputError(f"there is no grid in it. {LEGEND}")
    if len(filled) - titles > MAX_SIDE:
        raise InputError(f"the map has {len(filled) - titles} rows, past the limit of {MAX_SIDE} × {MAX_SIDE} cells.")
    separator = _best_separator([text for _, text in filled[titles:]])
    if separator and separator in SEPARATORS:
        below_title = [line for line in lines if not titles or line[0] > filled[titles - 1][0]]
        rows = _spreadsheet_rows(below_title, separator, after_settings or titles > 0)
    else:
        rows = _typed_rows(filled[titles:], separator)
    check_size(len(rows), max(len(tokens) for _, tokens in rows))
    for number, tokens in rows:
        for column, token in enumerate(tokens, 1):
            if read_cell(token) is None:
                raise InputError(f"line {number}, cell {column}: unknown symbol {token[:20]!r}. {LEGEND}")
    _refuse_ragged(rows)
    _refuse_column_headings(rows)
    return rows


def _splitter(separator: str) -> Callable[[str], list[str]]:
    if separator == " ":
        return lambda text: _bare(text).split()
    if separator:
        return lambda text: fields(text, separator)
    return lambda text: list(_bare(text))


def _bare(text: str) -> str:
    """A line without the quotes and padding that a one-column spreadsheet puts around it."""
    return text.strip(SEPARATORS + " ").strip('"')


def _best_separator(texts: list[str]) -> str:
    """The separator under which most cells make sense. An empty one means a cell per character."""
    sample = [_bare(text)[:4000] for text in texts[:12] + texts[12:][-12:]]
    if all(read_cell(text) is not None for text in sample) and any(text[0] in "+-" and text[1:] for text in sample):
        return " "  # a single column with a signed number in it

    def sense(separator: str) -> float:
        tokens = [token for text in sample for token in _splitter(separator)(text) if token.strip()]
        return sum(read_cell(token) is not None for token in tokens) / max(len(tokens), 1)

    present = [mark for mark in SEPARATORS if any(mark in text.strip(" ") for text in texts)]
    spaced = [" "] * any(" " in text for text in sample)
    return max([*present, *spaced, ""], key=sense)


def _count_titles(texts: list[str]) -> int:
    """How many lines at the top are prose. One that could be a row with a typo is left in, to be reported."""
    body = [text for text in texts if not _has_words(text)]
    if not body:
        return 0
    separator = _best_separator(body)
    split = _splitter(separator)
    width = len(split(body[-1]))
    for count, text in enumerate(texts):
        tokens = split(text)
        written = [token for token in tokens if token.strip()]
        known = sum(read_cell(token) is not None for token in written)
        fits = abs(len(tokens) - width) <= 1
        # A spreadsheet's title fills a cell or two with words, and neither repeats them nor mixes in symbols.
        in_columns = bool(separator.strip(" ")) and (known > 0 or len(set(written)) < len(written))
        like_a_row = 2 * known >= len(written) or in_columns
        if known == len(written) or (fits and like_a_row) or (not _has_words(text) and (fits or like_a_row)):
            return count
    return len(texts)


def _has_words(text: str) -> bool:
    undecoded = "\ufffd" in text  # such as a title in a legacy code page
    return undecoded or any(len(set(word.upper()) - SYMBOLS.keys()) >= 2 for word in re.findall(r"[^\W\d_]+", text))


def _typed_rows(lines: list[Line], separator: str) -> list[Row]:
    numbers = [number for number, _ in lines]
    rows = [_splitter(separator)(text) for _, text in lines]
    even = len({len(row) for row in rows}) == 1
    if not any(WALL in text for _, text in lines):
        rows = [["space" if token == " " else token for token in row] for row in rows]
    elif not even:
        # Spaces are floor here, so a cell's column counts, and so may the spaces at either end of a line.
        drawn = dedent("\n".join(text for _, text in lines)).split("\n")
        width = max(len(text.rstrip()) for text in drawn)
        spread = separator == " " and not any(text[1::2].strip() for text in drawn)
        if all(len(text) >= width for text in drawn):
            rows = [list(text[: width : 2 if spread else 1]) for text in drawn]
    return list(zip(numbers, rows))


def _spreadsheet_rows(lines: list[Line], separator: str, after_heading: bool) -> list[Row]:
    """Empty rows and columns at the edge are floor in a sheet that leaves its floor empty, and otherwise margin."""
    rows = [(number, fields(text, separator)) for number, text in lines if separator in text or text.strip()]
    filled = [(number, tokens) for number, tokens in rows if any(tokens)]
    used = [column for _, tokens in filled for column, token in enumerate(tokens) if token]
    trimmed = [(number, tokens[min(used) : max(used) + 1]) for number, tokens in filled]
    if any(token and read_cell(token) == FLOOR for _, tokens in trimmed for token in tokens):
        return trimmed
    if all(all(tokens) for _, tokens in trimmed) and len(filled) > 1:
        return trimmed
    return rows[1:] if after_heading and not any(rows[0][1]) else rows


def _refuse_ragged(rows: list[Row]) -> None:
    widths = [len(tokens) for _, tokens in rows]
    usual = max(widths, key=widths.count)
    for (number, _), width in zip(rows, widths):
        if width != usual:
            other = rows[widths.index(usual)][0]
            raise InputError(
                f"line {number} has {width} cells, but line {other} has {usual}. Rows must be equally long."
            )


def _refuse_column_headings(rows: list[Row]) -> None:
    number, tokens = rows[0]
    headings = [token for token in tokens if token]
    counting = ([str(first + column) for column in range(len(headings))] for first in (0, 1))
    if len(headings) > 2 and headings in counting:
        raise InputError(
            f"line {number} looks like column numbers. Delete it, or write them as +1, +2, … if they are rewards."
        )
