"""Refuses a grid that could be read as two different mazes, and says how to write each of them."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise, repeat
from string import ascii_uppercase, digits

from worlds.cells import ENDINGS, FLOOR, GOAL, KIND_NAMES, START, WALL
from worlds.errors import InputError
from worlds.legend import KIND_CHOICES, Legend, Line, Row, is_zero_or_one

SIZE_NOTE = re.compile(r"#* *\d+ *x *\d+", re.IGNORECASE)
COMMENT = re.compile(r"#+ (?=.*(\d|[a-z]{2}))[^#.]*")


class AmbiguousWalls(InputError):
    """A grid of 0s and 1s that does not say which of them is the wall."""


def symbols_in(rows: Iterable[Row]) -> set[str]:
    return {token for _, tokens in rows for token in tokens}


def writes_floor(rows: list[Row], legend: Legend) -> bool:
    """Whether the grid has a symbol for its floor, which 0 or 1 may turn out to be."""
    return any(token in ("0", "1") or (token.strip() and legend.kind(token) == FLOOR) for token in symbols_in(rows))


# Lines that may not be part of the grid


def refuse_headings(rows: list[Row], legend: Legend) -> None:
    """Numbers or letters that count along an edge, when what lies within is a maze without them."""
    (top, first), (bottom, last) = rows[0], rows[-1]
    left = [tokens[0] for _, tokens in rows if tokens]
    edges = (
        (f"line {top}", "column", first, rows[1:]),
        (f"line {bottom}", "column", last, rows[:-1]),
        (f"the first column, from line {top},", "row", left, [(number, tokens[1:]) for number, tokens in rows]),
    )
    for where, axis, edge, within in edges:
        labels = [token.strip().upper() for token in edge]
        labels = labels[1:] if labels[:1] == [""] else labels  # the corner between two headings
        while labels and not labels[-1]:
            labels.pop()
        if len(labels) < 2 or all(map(legend.defines, labels)):
            continue
        if _count(labels) and (
            (edge is first and len(labels) > 2 and labels[0] in "01") or _has(within, ENDINGS, legend)
        ):
            raise InputError(
                f"{where} looks like {axis} numbers. Delete it, or write them as +1, +2, … if they are rewards."
            )
        lettered = labels[:26] == list(ascii_uppercase[: len(labels)]) and not any(map(legend.defines, labels[:2]))
        if (
            lettered
            and edge is not last
            and _has(within, (START,), legend)
            and (len(labels) > 2 or _has(within, ENDINGS, legend))
        ):
            raise InputError(
                f"{where} looks like {axis} letters. Delete it, or write S for A and G for B if they are cells."
            )


def _count(labels: list[str]) -> bool:
    """Whether these go up or down by one. A ruler of single digits goes on from 9 to 0."""
    if not all(re.fullmatch(r"[0-9]{1,4}\.?", label) for label in labels) or set(labels) == {"0", "1"}:
        return False
    numbers = [int(label.rstrip(".")) for label in labels]
    steps = {(b - a) % 10 for a, b in pairwise(numbers)}
    return steps in ({1}, {9}) and (len(numbers) > 2 or 1 in numbers)


def _has(rows: list[Row], kinds: tuple[str, ...], legend: Legend) -> bool:
    return any(legend.kind(token) in kinds for token in symbols_in(rows))


def refuse_notes(lines: list[Line], legend: Legend) -> None:
    """A short remark above or below the grid, whose every character happens to be a symbol."""
    texts = [text.strip() for _, text in lines]
    alone_has_spaces = sum(" " in text for text in texts) == 1
    for number, text in (lines[0], lines[-1]) if len(lines) > 1 else ():
        text = text.strip(legend.separators + ' "')
        is_size = number == lines[0][0] and SIZE_NOTE.fullmatch(text)
        is_note = is_size or (alone_has_spaces and COMMENT.fullmatch(text))
        if is_note and all(legend.read(mark) is not None and not legend.defines(mark) for mark in text if mark != "#"):
            raise InputError(
                f"line {number}, {text[:20]!r}, could be a comment or a row. "
                "Delete it, or write its floor as . and its rewards as +1, +2, … with spaces between all cells."
            )


def refuse_ruled_lines(rows: list[Row], title: Line | None, legend: Legend) -> None:
    """A row of dashes or underscores, where the floor is written otherwise or a title is just as long."""
    for mark in "-_":
        ruled = [number for number, tokens in rows if len(tokens) > 1 and set(tokens) == {mark}]
        if not ruled or legend.defines(mark):
            continue
        others = [row for row in rows if row[0] not in ruled]
        used = symbols_in(others)
        underlines = title is not None and (title[0] + 1, len(title[1].strip())) == (ruled[0], len(rows[0][1]))
        if underlines or (mark not in used and any(legend.kind(token) == FLOOR for token in used)):
            raise InputError(
                f"line {ruled[0]} could be an underline or a row of floor. Delete it, or write its floor as dots."
            )


# Spaces and empty cells that may be floor


def refuse_unclear_spaces(rows: list[Row], lines: list[Line], legend: Legend) -> None:
    """`lines` are those of a typed grid, with the blank ones in and around it."""
    texts, used = dict(lines), symbols_in(rows)
    if writes_floor(rows, legend) and " " not in used:
        return
    if any(len(token) > 1 for token in used):
        return
    has_walls = any(legend.kind(token) == WALL for token in used)
    drawn = [texts[number] for number, _ in rows]
    reach = max(len(text.rstrip()) for text in drawn)
    if not writes_floor(rows, legend):
        indents = [len(text) - len(text.lstrip(" ")) for text in drawn]
        is_block = has_walls and all(len(text) >= reach for text in drawn)
        for (number, tokens), text, indent in zip(rows, drawn, indents):
            lost_gap = " " not in used and "  " in text.strip()
            lost_edge = is_block and indent > min(indents) and tokens[0] != " "
            if lost_gap or lost_edge:
                raise InputError(
                    f"line {number}: its spaces could be floor, or only set the cells apart. "
                    "Write the floor as dots, or take the spaces out."
                )
    top, bottom = (
        number + side * _is_open(tokens, legend) for (number, tokens), side in ((rows[0], -1), (rows[-1], 1))
    )
    for number, text in lines:
        if has_walls and top <= number <= bottom and not text.strip(" ") and len(text) >= reach:
            raise empty_row(number, "spaces")


def _is_open(tokens: list[str], legend: Legend) -> bool:
    return any(legend.kind(token) != WALL for token in tokens)


def refuse_empty_rows(rows: list[Row], lines: list[Line], legend: Legend) -> None:
    """An empty row that was skipped inside a sheet, unless the sheet writes all of its floor out."""
    if writes_floor(rows, legend) and "" not in symbols_in(rows):
        return
    kept = dict(rows)
    for number, text in lines:
        if rows[0][0] < number < rows[-1][0] and number not in kept and text.strip(" "):
            raise empty_row(number, "empty cells")


def empty_row(number: int, what: str) -> InputError:
    return InputError(
        f"line {number} has only {what}, so it could be a blank line or a row of floor. "
        "Delete it, or write the floor as dots."
    )


# Digits that may not be rewards


def refuse_codes(rows: list[Row], legend: Legend) -> None:
    """Digits that seem to stand for kinds of cell. Left alone, each would end the episode and pay its own value."""
    used = symbols_in(rows)
    bare = sorted(token for token in used if token in set(digits) and not legend.defines(token))
    has_start = any(legend.kind(token) == START for token in used)
    zero_or_one = {token for token in used if is_zero_or_one(token) and not legend.defines(token)}
    numbers = {token for token in used if isinstance(legend.read(token), float)}
    drawn = any(token.strip() and legend.kind(token) in (FLOOR, WALL) for token in used)
    unsettled = bool(zero_or_one) and not drawn and not ("" in used and numbers - zero_or_one)
    higher = [digit for digit in bare if digit not in "01"]
    if (higher and (unsettled or not has_start)) or (bare and legend.has_codes):
        number = next(number for number, tokens in rows if set(bare).intersection(tokens))
        offer = ", ".join(_offers(bare, used, legend))
        raise InputError(
            f"line {number}: bare digits would be rewards, so {bare[-1]} would end the episode and pay +{bare[-1]}. "
            f"If they stand for kinds of cell, put a line for each above the grid, such as {offer}. "
            f"The kinds are {KIND_CHOICES}. Write a reward with its sign."
        )
    if unsettled:
        number = next(number for number, tokens in rows if zero_or_one.intersection(tokens))
        raise AmbiguousWalls(
            f"line {number}: a grid of 0s and 1s could use either for its walls. "
            "Put the line 'wall: 1' (or 'wall: 0') above the grid, or write +1 for a reward."
        )


def _offers(bare: list[str], used: set[str], legend: Legend) -> Iterator[str]:
    present = {legend.read(token) for token in used}
    lacking = [KIND_NAMES[kind] for kind in (START, GOAL) if kind not in present]
    names = chain(lacking, repeat("trap"))
    for digit in bare:
        yield f"'cell {digit}: {'floor' if digit == '0' else 'wall' if digit == '1' else next(names)}'"


def refuse_joined_numbers(lines: list[Line], legend: Legend) -> None:
    """In a grid with a cell to each character, 10, -1 and 0.5 would be several cells each."""
    dashes_are_floor = legend.defines("-") or any(re.search(r"-(?!\d)", text) for _, text in lines)
    if not (digit := "".join(digit for digit in digits if not legend.defines(digit))):
        return
    joined = rf"[{digit}]{{2,}}|(?=0)[{digit}]\.[{digit}]+" + ("" if dashes_are_floor else rf"|-[{digit}]+")
    for number, text in lines:
        if found := re.search(joined, text):
            raise InputError(
                f"line {number}: {found[0][:20]} could be one reward or a cell for each character. "
                "Put spaces or commas between the cells."
            )
