"""Reads maps: optional settings, then the grid, then the grids it changes to. docs/maps.md describes the format."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from typing import Any

from worlds.cells import Rows, Rules, Special
from worlds.doubts import AmbiguousWalls as AmbiguousWalls
from worlds.errors import InputError, nearest, to_number
from worlds.grid import USUAL_RULES, Grid
from worlds.gridchecks import check_ranges, jump_problem
from worlds.gridtext import GridReader, is_blank
from worlds.legend import SEPARATORS, CellLine, Legend, Line, read_cell_line, read_number

MAX_BYTES = 1_000_000
MAX_CHANGES = 100
DEFAULTS = {rule.name: rule.default for rule in fields(Rules)}
SETTINGS = [*DEFAULTS, "wall"]
EVERYDAY_WORDS = ("gamma", "moves", "stay", "endless")  # settings whose names may also start a title
ANSWERS = {
    **dict.fromkeys(["yes", "y", "true", "on", "1"], True),
    **dict.fromkeys(["no", "n", "false", "off", "0"], False),
}
SETTING_LINE = re.compile(
    r"([^\W\d][\w -]{0,40}?) *([:=\t;,]| (?=[-+.\d]|(?:yes|no|true|false|on|off)$))(.*)", re.IGNORECASE
)
AFTER_LINE = re.compile(
    r"after[\s;,]+(\d{1,3}(?:[,. _']\d{3}){1,3}|\d{1,12})[\s;,]*steps? *:?(?: +#.*)?", re.IGNORECASE
)
BULLET = re.compile(r"^[-*•] +(?=[^\W\d]{4})")
WORD_PROCESSOR = str.maketrans({"−": "-", "–": "-", "·": ".", **dict.fromkeys("\ufeff\u200b\ufe0f\x1a", "")})


@dataclass
class Section:
    """The lines of one grid."""

    step: int = 0  # after which it holds
    heading: int = 0  # the number of its `after` line
    lines: list[Line] = field(default_factory=list)


class MapLines:
    """A map's lines, sorted into settings, `cell` lines and grids."""

    def __init__(self, text: str) -> None:
        self.settings: dict[str, Any] = {}
        self.cells: dict[str, tuple[Line, CellLine]] = {}
        self.sections = [Section()]
        for number, line in enumerate(text.splitlines(), 1):
            if line and not re.match(r'"?sep=.|\s*```', line):  # Excel's note to itself, or Markdown's fence
                with _prefixed(f"line {number}: "):
                    self._take(number, line)

    def _take(self, number: int, line: str) -> None:
        text = BULLET.sub("", line.replace('"', "").strip(SEPARATORS + " "))
        lines = self.sections[-1].lines
        if after := AFTER_LINE.fullmatch(text):
            self._begin_section(number, int(re.sub(r"\D", "", after[1])))
            return
        if cell := read_cell_line(text):
            if self.cells.setdefault(cell.symbol, ((number, line), cell))[1] != cell:
                raise InputError(f"cell {cell.symbol} is given two meanings. Letter case makes no difference.")
        elif setting := _read_setting(text):
            name, value = setting
            if len(self.sections) > 1:
                raise InputError(f"{name} holds for the whole run, since only the grid can change. Move it to the top.")
            if self.settings.setdefault(name, value) != value:
                raise InputError(f"{name} is set twice, to different values.")
        else:
            lines.append((number, line))
            return
        if all(is_blank(earlier) for _, earlier in lines):
            lines.clear()

    def _begin_section(self, number: int, step: int) -> None:
        last = self.sections[-1]
        if all(is_blank(text) for _, text in last.lines):
            raise InputError("there is no grid above this line, to hold until then.")
        if step <= last.step:
            raise InputError(f"changes come in order, so this one must be after more than {last.step:,} steps.")
        if len(self.sections) > MAX_CHANGES:
            raise InputError(f"a map can change at most {MAX_CHANGES} times.")
        if last.lines[-1][0] == number - 1 and is_blank(last.lines[-1][1]):
            last.lines.pop()  # in a sheet, one empty row sets the heading apart
        self.sections.append(Section(step, number))


@contextmanager
def _prefixed(prefix: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(f"{prefix}{error}") from None


def parse_map(text: str, name: str = "custom", wall: int | None = None) -> Grid:
    """The world that a map's text describes. `wall` settles a grid of 0s and 1s that has no such setting."""
    with _prefixed(f"{name}: "):
        if len(text) > MAX_BYTES:
            raise InputError("it is past the limit of 1 MB for a map.")
        parts = MapLines(unicodedata.normalize("NFKC", text).translate(WORD_PROCESSOR))
        rules = Rules(**{rule: value for rule, value in parts.settings.items() if rule != "wall"})
        own = {symbol: meaning.cell(rules.step_reward) for symbol, (_, meaning) in parts.cells.items()}
        reader = GridReader(Legend(own, parts.settings.get("wall", wall)), [line for line, _ in parts.cells.values()])
        first, *changes = parts.sections
        grid = reader.read(first.lines, after_heading=bool(parts.settings or parts.cells))
        world = Grid(grid, rules, name, tuple((change.step, _read_change(reader, change, grid)) for change in changes))
        _check_jumps(world, parts)
        return world.checked()


def _read_change(reader: GridReader, change: Section, first: Rows) -> Rows:
    if all(is_blank(text) for _, text in change.lines):
        raise InputError(f"line {change.heading}: there is no grid below this line.")
    grid = reader.read(change.lines, after_heading=True)
    size, first_size = (f"{len(rows)} × {len(rows[0])}" for rows in (grid, first))
    if size != first_size:
        raise InputError(
            f"line {change.heading}: the grid below is {size}, and the first is {first_size}. The sizes must match."
        )
    return grid


def _check_jumps(world: Grid, parts: MapLines) -> None:
    """As `Grid.checked` does, but with the line that gave the jump."""
    for section in parts.sections:
        now = world.as_of(section.step)
        for cell in map(now.cells.__getitem__, now.jumps):
            if isinstance(cell, Special) and cell.target and (problem := jump_problem(now, cell.target)):
                (number, _), _ = parts.cells[cell.symbol]
                when = f"after {section.step:,} steps, " if section.step else ""
                raise InputError(
                    f"line {number}: {when}the jump {cell.symbol} {problem} Rows and columns count from 0."
                )


def _read_setting(line: str) -> tuple[str, Any] | None:
    match = SETTING_LINE.fullmatch(line)
    if not match:
        return None
    name = re.sub(r"[ -]+", "_", match[1].lower())
    text = match[3].partition(" #")[0].strip(SEPARATORS + " :=")
    is_assigned = match[2] in ":="
    is_value = to_number(text) is not None or (len(text) > 1 and text.lower() in ANSWERS)
    closest = next(iter(get_close_matches(name, SETTINGS, 1, cutoff=0.75)), None)
    if closest in EVERYDAY_WORDS and _is_prose(text):
        return None
    if name in SETTINGS:
        return name, read_rule(name, text)
    if (closest and (is_assigned or is_value)) or (is_assigned and is_value):
        raise InputError(f"unknown setting {match[1]}. {nearest(name, SETTINGS)}")
    return None


def _is_prose(text: str) -> bool:
    words = text.lower().replace(",", " ").split()
    return len(words) > 2 and words[0].isalpha() and words[0] not in ANSWERS


def read_rule(name: str, text: str) -> Any:
    """The value of one of a map's settings."""
    text = text.strip()
    if name == "wind":
        pushes = [to_number(push) for push in re.findall(r"[^\s,;|]+", text.strip("[]() "))]
        if any(push is None or push % 1 for push in pushes):
            raise InputError(f"wind takes a whole number for each column, not {text[:40]!r}.")
        return tuple(int(push or 0) for push in pushes)
    if name == "wall":
        if (wall := read_number(name, text)) not in (0, 1):
            raise InputError(f"wall is 0 or 1, whichever the grid uses for walls, not {text}.")
        return wall
    if isinstance(DEFAULTS[name], bool):
        if text.lower() not in ANSWERS:
            raise InputError(f"{name} takes yes or no, not {text[:40]!r}.")
        return ANSWERS[text.lower()]
    if DEFAULTS[name] is None and not text:
        return None
    value: Any = read_number(name, text)
    check_ranges(replace(USUAL_RULES, **{name: value}))
    return int(value) if name == "moves" else value
