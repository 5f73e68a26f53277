"""Reads the lines above a table's header: settings, and titles."""

import csv
import re
from collections.abc import Container
from difflib import get_close_matches
from typing import NamedTuple

from worlds.errors import InputError, nearest, to_number
from worlds.gridtext import SEPARATORS
from worlds.names import unprotect

SETTINGS = ("start", "start_weights", "gamma", "endless", "states", "actions")
ALIASES = {
    **dict.fromkeys(("starts", "start_state", "start_states", "initial_state", "initial_states"), "start"),
    **dict.fromkeys(("γ", "discount", "discount_factor"), "gamma"),
}
SETTING_LINE = re.compile(r'"?([^\W\d][\w -]{0,40}?)"?\s*([:=\t;,|])(.*)')
SPACED_LINE = re.compile(r'"?(start|gamma|endless)( )(\S+)', re.IGNORECASE)
LISTED = re.compile(r'"[^"]*"|\([^()]*\)|[^\s,;|][^,;|\t]*')
PADDING = SEPARATORS + " \xa0\ufeff"


class Setting(NamedTuple):
    """What follows a setting's name, both as it was typed and as a spreadsheet's cells."""

    line: int
    text: str
    cells: list[str]

    def names(self, known: Container[str]) -> list[str]:
        """A name may hold a space or a comma, so the list is cut in the way that gives the most known names."""
        listed = [item.strip().strip('"') for item in LISTED.findall(self.text)]
        ways = [list(map(unprotect, way)) for way in (self.cells, [self.text], listed, self.text.split())]
        return max(filter(None, ways), key=lambda way: sum(name in known for name in way) / len(way))

    def numbers(self, count: int) -> list[float] | None:
        for way in (self.cells, [self.text], self.text.split(";"), self.text.split(","), self.text.split()):
            numbers = [to_number(item.strip('" ')) for item in way]
            if len(numbers) == count and None not in numbers:
                return [number or 0.0 for number in numbers]
        return None


def read_settings(lines: list[str], separator: str) -> dict[str, Setting]:
    settings: dict[str, Setting] = {}
    for number, line in enumerate(lines, 1):
        line = line.strip(PADDING)
        if not (match := SETTING_LINE.fullmatch(line) or SPACED_LINE.fullmatch(line)):
            continue
        name = re.sub(r"[ -]+", "_", match[1].lower())
        name = ALIASES.get(name, name)
        setting = _value(number, line, match, separator)
        if name not in SETTINGS:
            numeric, marked = to_number(setting.text) is not None, match[2] in ":="
            if (numeric and marked) or ((numeric or marked) and get_close_matches(name, SETTINGS, cutoff=0.75)):
                raise InputError(f"line {number}: unknown setting {match[1]}. {nearest(name, SETTINGS)}")
        elif not setting.cells:
            raise InputError(f"line {number}: {name} has no value.")
        elif settings.setdefault(name, setting).cells != setting.cells:
            raise InputError(f"line {number}: {name} is set twice, to different values.")
    return settings


def _value(number: int, line: str, match: re.Match[str], separator: str) -> Setting:
    rest = match[3]
    quoted = line.count('"', 0, match.start(3)) == 1  # the name's cell is in quotes, which close further on
    if '"' not in rest:
        rest = rest.partition(" #")[0]
    try:
        row = next(csv.reader(['"' + rest if quoted else rest], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        row = [rest]  # longer than any one cell may be
    cells = [cell.strip() for cell in row if cell.strip()]
    in_cells = quoted or match[2] == separator
    return Setting(number, separator.join(cells) if in_cells else rest.strip(PADDING), cells)
