"""An unfinished map as plain data. Its text would not do, since only a map that is fit to run can be read from text."""

from dataclasses import astuple, fields
from typing import Any

from agents.state import State
from worlds.cells import KIND_NAMES, Cell, Rows, Rules, Special, kind_of
from worlds.grid import Grid
from worlds.gridchecks import check_size
from worlds.mapfile import read_rule
from worlds.maptext import rule_text


def draft_to(draft: Grid) -> State:
    grids = [(0, draft.grid), *draft.later]
    cells = dict.fromkeys(cell for _, rows in grids for row in rows for cell in row)
    numbers = {cell: number for number, cell in enumerate(cells)}
    return {
        "name": draft.name,
        "rules": {rule.name: rule_text(getattr(draft.rules, rule.name)) for rule in fields(Rules)},
        "cells": [astuple(cell) if isinstance(cell, Special) else cell for cell in cells],
        "grids": [(step, [[numbers[cell] for cell in row] for row in rows]) for step, rows in grids],
    }


def draft_from(plain: dict[str, Any]) -> Grid:
    """Raises ValueError, LookupError or TypeError for data that `draft_to` did not make."""
    cells = [_cell(cell) for cell in plain["cells"]]
    (_, first), *later = ((int(step), _rows(numbers, cells)) for step, numbers in plain["grids"])
    rules = Rules(**{name: read_rule(name, text) for name, text in plain["rules"].items()})
    return Grid(first, rules, str(plain["name"]), tuple(later))


def _cell(plain: Any) -> Cell:
    cell: Cell
    if isinstance(plain, tuple):
        kind, reward, target, symbol = plain
        cell = Special(kind, float(reward), target and (int(target[0]), int(target[1])), str(symbol))
    else:
        cell = plain if isinstance(plain, str) else float(plain)
    if kind_of(cell) not in KIND_NAMES:
        raise ValueError("a cell is of no known kind")
    return cell


def _rows(numbers: list[list[int]], cells: list[Cell]) -> Rows:
    check_size(len(numbers), len(numbers[0]))
    if len(set(map(len, numbers))) > 1:
        raise ValueError("the rows differ in length")
    return tuple(tuple(cells[number] for number in row) for row in numbers)
