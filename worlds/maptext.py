"""Writes a grid as the text of a map file."""

from collections.abc import Iterator
from dataclasses import fields
from itertools import chain, count

from worlds.cells import KIND_NAMES, Cell, Rows, Rules, Special


def map_text(grid: Rows, rules: Rules, later: tuple[tuple[int, Rows], ...]) -> str:
    cells = dict.fromkeys(cell for rows in (grid, *(rows for _, rows in later)) for row in rows for cell in row)
    symbols = _symbols(list(cells))
    lines = [
        f"{field.name}: {rule_text(value)}"
        for field in fields(Rules)
        if (value := getattr(rules, field.name)) != field.default
    ]
    lines += [f"cell {symbols[cell]}: {_meaning(cell)}" for cell in cells if isinstance(cell, Special)]
    if lines:
        lines.append("")
    gap = " " if any(len(symbol) > 1 for symbol in symbols.values()) else ""
    lines += [gap.join(map(symbols.__getitem__, row)) for row in grid]
    for step, rows in later:
        lines += ["", f"after {step} steps:", *(gap.join(map(symbols.__getitem__, row)) for row in rows)]
    return "\n".join(lines) + "\n"


def rule_text(value: float | bool | tuple[int, ...] | None) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple):
        return " ".join(map(str, value))
    return "" if value is None else repr(value).removesuffix(".0")


def _meaning(cell: Special) -> str:
    target = " {} {}".format(*cell.target) if cell.target else ""
    return f"{KIND_NAMES[cell.kind]}{target} reward {rule_text(cell.reward)}"


def _symbols(cells: list[Cell]) -> dict[Cell, str]:
    """A special cell keeps its own letter where that is free."""
    # A sign keeps the rewards 0 and 1 from being taken for a grid of walls.
    symbols: dict[Cell, str] = {c: c if isinstance(c, str) else f"{c:+}" for c in cells if not isinstance(c, Special)}
    taken = set(symbols.values())
    specials = [cell for cell in cells if isinstance(cell, Special)]
    for cell in specials:
        if len(letter := cell.symbol.upper()) == 1 and letter.isalpha() and letter not in taken:
            symbols[cell] = letter
            taken.add(letter)
    spare = (symbol for symbol in _spare_symbols() if symbol not in taken)
    return symbols | {cell: next(spare) for cell in specials if cell not in symbols}


def _spare_symbols() -> Iterator[str]:
    return chain("ABDEIJKLMNOPQRTUVWYZ", (f"K{number}" for number in count(1)))
