"""Reads maps: optional settings, then the grid. docs/maps.md describes the format."""

import re
import unicodedata
from dataclasses import fields
from difflib import get_close_matches
from typing import Any

from worlds.cells import FLOOR, WALL, Cell, Rules
from worlds.errors import InputError, nearest, to_number
from worlds.grid import Grid
from worlds.gridtext import SEPARATORS, Line, Row, is_blank, read_cell, split_rows

MAX_BYTES = 1_000_000
SETTINGS = [*(field.name for field in fields(Rules)), "wall"]
SETTING_LINE = re.compile(r"([^\W\d][\w -]{0,40}?) *([:=\t;,]| (?=[-+.\d]))(.*)")
WORD_PROCESSOR = str.maketrans({"−": "-", "–": "-", "·": ".", "\ufeff": "", "\u200b": "", "\x1a": ""})


class AmbiguousWalls(InputError):
    """A grid of 0s and 1s that does not say which of them is the wall."""


def parse_map(text: str, name: str = "custom", wall: int | None = None) -> Grid:
    """The world that a map's text describes. `wall` settles a grid of 0s and 1s that has no such setting."""
    try:
        if len(text) > MAX_BYTES:
            raise InputError("it is past the limit of 1 MB for a map.")
        settings, lines = _take_settings(unicodedata.normalize("NFKC", text).translate(WORD_PROCESSOR))
        rows = split_rows(lines, after_settings=bool(settings))
        grid = _read_cells(rows, settings.pop("wall", wall))
        return Grid(grid, Rules(**settings), name).checked()
    except InputError as error:
        raise type(error)(f"{name}: {error}") from None


def _take_settings(text: str) -> tuple[dict[str, Any], list[Line]]:
    settings: dict[str, Any] = {}
    lines: list[Line] = []
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip(" ") or re.match(r'"?sep=.|\s*```', line):  # Excel's note to itself, or Markdown's fence
            continue
        setting = _read_setting(number, line)
        if setting is None:
            lines.append((number, line))
            continue
        name, value = setting
        if settings.setdefault(name, value) != value:
            raise InputError(f"line {number}: {name} is set twice, to different values.")
        if all(is_blank(earlier) for _, earlier in lines):
            lines.clear()
    return settings, lines


def _read_setting(number: int, line: str) -> tuple[str, Any] | None:
    match = SETTING_LINE.fullmatch(line.replace('"', "").strip(SEPARATORS + " "))
    if not match:
        return None
    name = re.sub(r"[ -]+", "_", match[1].lower())
    text = match[3].partition(" #")[0].strip(SEPARATORS + " :=")
    if name not in SETTINGS:
        mistyped = get_close_matches(name, SETTINGS, cutoff=0.75) and (match[2] in ":=" or to_number(text) is not None)
        if mistyped or (match[2] in ":=" and to_number(text) is not None):
            raise InputError(f"line {number}: unknown setting {match[1]}. {nearest(name, SETTINGS)}")
        return None
    try:
        return name, read_rule(name, text)
    except InputError as error:
        raise InputError(f"line {number}: {error}") from None


def read_rule(name: str, text: str) -> Any:
    """The value of one of a map's settings."""
    if name == "wind":
        pushes = [to_number(push) for push in re.findall(r"[^\s,;|]+", text.strip("[]() "))]
        if any(push is None or push % 1 for push in pushes):
            raise InputError(f"wind takes a whole number for each column, not {text[:40]!r}.")
        return tuple(int(push or 0) for push in pushes)
    value = to_number(text)
    if value is None:
        raise InputError(f"{name} takes a number, not {text[:40]!r}.")
    if name == "slip" and not 0 <= value <= 1:
        raise InputError(f"slip is a probability, from 0 to 1, not {text}.")
    if name == "wall" and value not in (0, 1):
        raise InputError(f"wall is 0 or 1, whichever the grid uses for walls, not {text}.")
    return value


def _read_cells(rows: list[Row], wall: float | None) -> tuple[tuple[Cell, ...], ...]:
    meanings: dict[str, Any] = {token: read_cell(token) for _, tokens in rows for token in tokens}
    digits = {token for token, cell in meanings.items() if cell in (0, 1) and token[0] not in "+-"}
    drawn = any(token.strip() and cell in (FLOOR, WALL) for token, cell in meanings.items())
    if wall is not None:
        meanings |= {token: WALL if meanings[token] == wall else FLOOR for token in digits}
    elif digits and not drawn and not ("" in meanings and _has_other_numbers(meanings, digits)):
        number = next(number for number, tokens in rows if digits.intersection(tokens))
        raise AmbiguousWalls(
            f"line {number}: a grid of 0s and 1s could use either for its walls. "
            "Put the line 'wall: 1' (or 'wall: 0') above the grid, or write +1 for a reward."
        )
    return tuple(tuple(meanings[token] for token in tokens) for _, tokens in rows)


def _has_other_numbers(meanings: dict[str, Any], digits: set[str]) -> bool:
    return any(isinstance(cell, float) for token, cell in meanings.items() if token not in digits)
