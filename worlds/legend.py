"""What the symbols of a map stand for: the usual ones, and those that its `cell` lines give."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches

from worlds.cells import CLIFF, FLOOR, GOAL, HOLE, JUMP, KIND_NAMES, START, TRAP, WALL, Cell, Special, kind_of
from worlds.errors import InputError, nearest, to_number

USUAL_SYMBOLS = {
    **dict.fromkeys([".", "_", "-", "F", ""], FLOOR),
    **{"#": WALL, "S": START, "A": START, "G": GOAL, "B": GOAL, "X": TRAP, "H": HOLE, "C": CLIFF},
}
USUAL = "Use . floor, # wall, S start, G goal, X trap, H hole, C cliff, or a number set off by spaces or commas."
KINDS = {name: kind for kind, name in KIND_NAMES.items()}
KIND_CHOICES = "floor, wall, start, goal, trap, hole, cliff or jump ROW COL"
SEPARATORS = "\t;,|"

CELL_LINE = re.compile(r"cell(?: +|[\t;,] *)(\S{1,40}?)([\s:=;,]+)([^\W\d_]+)(.*)", re.IGNORECASE)
MISTYPED_CELL_LINE = re.compile(
    rf"cel+s?\b.{{0,40}}[:=]\W*(\S\W+)?({'|'.join(KINDS)})\b|cell \S{{1,2}} *:|\S{{1,40}} *[:=] *jump \d", re.IGNORECASE
)
TARGET = re.compile(r"[\s:;,]*(?:to )?[(\[]?(\d{1,6})[\s;,]+(\d{1,6})[)\]]?(?![\d.])(.*)", re.IGNORECASE)
REWARD = re.compile(r"[\s;,]+reward[\s:=;,]*(.*)", re.IGNORECASE)

Line = tuple[int, str]  # its number in the file, and its text
Row = tuple[int, list[str]]


class Legend:
    """Turns the symbols of one map into cells. Letter case makes no difference."""

    def __init__(self, own: Mapping[str, Cell], wall: float | None) -> None:
        """`wall` is the one of 0 and 1 that stands for a wall, and makes the other floor."""
        self.has_codes = any(symbol.isdecimal() for symbol in own)
        self._own, self._wall = own, wall
        self.symbols: dict[str, Cell] = {**USUAL_SYMBOLS, **own}
        self.separators = "".join(mark for mark in SEPARATORS if mark not in own)

    def read(self, token: str) -> Cell | None:
        if (cell := self.symbols.get(token.strip().upper())) is not None:
            return cell
        if self._wall is not None and is_zero_or_one(token):
            return WALL if to_number(token) == self._wall else FLOOR
        return to_number(token)

    def kind(self, token: str) -> str | None:
        cell = self.read(token)
        return None if cell is None else kind_of(cell)

    def defines(self, token: str) -> bool:
        """Whether the map itself says what this symbol is."""
        return token.upper() in self._own or (self._wall is not None and is_zero_or_one(token))


def is_zero_or_one(token: str) -> bool:
    return token[:1] not in "+-" and to_number(token) in (0, 1)


@dataclass(frozen=True)
class CellLine:
    """What a line `cell K: KIND [reward R]` says."""

    symbol: str
    kind: str
    reward: float | None
    target: tuple[int, int] | None

    def cell(self, step_reward: float) -> Cell:
        if self.reward is None and self.kind != JUMP:
            return self.kind
        return Special(self.kind, step_reward if self.reward is None else self.reward, self.target, self.symbol)


def read_cell_line(text: str) -> CellLine | None:
    """None for a line of another sort."""
    match = CELL_LINE.fullmatch(text)
    if not match or not _is_meant(match):
        if MISTYPED_CELL_LINE.match(text):
            raise InputError(f"a symbol is defined as 'cell K: KIND', one to a line. KIND is {KIND_CHOICES}.")
        return None
    symbol, name, rest = match[1].upper(), match[3].lower(), match[4].partition(" #")[0].rstrip()
    if name not in KINDS:
        raise InputError(f"there is no kind of cell called {name[:20]}. {nearest(name, KINDS)}")
    target = None
    if KINDS[name] == JUMP:
        if not (place := TARGET.fullmatch(rest)):
            raise InputError(f"a jump needs the row and column it leads to, from 0, as in 'cell {symbol}: jump 4 1'.")
        target, rest = (int(place[1]), int(place[2])), place[3]
    if not rest:
        return CellLine(symbol, KINDS[name], None, target)
    if not (reward := REWARD.fullmatch(rest)):
        raise InputError(f"only 'reward' and a number can follow a {name}, not {rest.strip()[:40]!r}.")
    if KINDS[name] == WALL:
        raise InputError("a wall has no reward of its own. Set bump_reward for a move into any wall.")
    return CellLine(symbol, KINDS[name], read_number("reward", reward[1]), target)


def _is_meant(match: re.Match[str]) -> bool:
    """A title may start with the word cell too."""
    symbol, mark, name = match[1], match[2], match[3].lower()
    return name in KINDS or (
        bool(mark.strip(" ")) and (len(symbol) == 1 or bool(get_close_matches(name, KINDS, 1, 0.75)))
    )


def read_number(name: str, text: str) -> float:
    value = to_number(text)
    if value is None:
        raise InputError(f"{name} takes a number, not {text[:40]!r}.")
    refuse_thousands(text)
    return value


def refuse_thousands(text: str) -> None:
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text.strip()):
        whole, fraction = text.replace(",", ""), text.replace(",", ".")
        raise InputError(f"{text} could be {whole} or {fraction}. Write one of those.")
