"""What each kind of sheet puts in a cell of its table."""

from collections.abc import Callable
from functools import singledispatch
from typing import NamedTuple

import numpy as np

from training.engine.sheets import Listed, Model, Numbers, Pending, Policy, Queue, Sheet, Traces
from ui.drawing.theme import Palette, share_level, tint_levels, value_limit
from ui.text.explain import Listing
from ui.text.numbers import precise, short, short_trace, signed
from worlds.finite import World


class Cell(NamedTuple):
    text: str
    tint: str
    small: str = ""  # a second line


Cells = Callable[[int, int | None], Cell]  # state and action → cell


@singledispatch
def cells_of(sheet: Sheet, world: World, colours: Palette, limit: float | None) -> Cells:
    """`limit` is the value with the strongest tint, where that is not the sheet's own."""
    raise NotImplementedError


@cells_of.register
def _numbers(sheet: Numbers, world: World, colours: Palette, limit: float | None) -> Cells:
    if sheet.table.role == "counts":
        return lambda s, a: Cell(_count(sheet.at(s, a)), colours.floor)
    strongest, levels = limit or value_limit(sheet.array), {}

    def cell(s: int, a: int | None) -> Cell:
        if s not in levels:
            levels[s] = tint_levels(np.atleast_1d(sheet.array[s]), strongest).tolist()
        return Cell(short(sheet.at(s, a)), colours.value_tints[levels[s][a or 0]])

    return cell


def _count(value: float) -> str:
    return "" if value == -np.inf else short(value) if value % 1 else f"{value:,.0f}"


@cells_of.register
def _traces(sheet: Traces, world: World, colours: Palette, limit: float | None) -> Cells:
    scale = colours.scale(colours.trace)
    return lambda s, a: Cell(short_trace(trace := sheet.at(s, a)), scale[share_level(abs(trace))])


@cells_of.register
def _policy(sheet: Policy, world: World, colours: Palette, limit: float | None) -> Cells:
    greys = colours.scale(colours.rule)
    return lambda s, a: Cell(short(chance := float(sheet.chances(s)[a or 0])), greys[share_level(chance)])


@cells_of.register
def _model(sheet: Model, world: World, colours: Palette, limit: float | None) -> Cells:
    def cell(s: int, a: int | None) -> Cell:
        if (s, a) not in sheet.steps:
            return Cell("", colours.floor)
        r, s2 = sheet.steps[s, a or 0][2:4]
        tint = colours.value_tints[tint_levels(np.array(r), max(world.largest_rewards) or 1.0)]
        return Cell(world.label(s2), tint, f"r {signed(r, 3)}" if r else "")

    return cell


@singledispatch
def listing_of(sheet: Listed, world: World, room: int) -> Listing:
    """As much of it as fits in `room` rows."""
    raise NotImplementedError


@listing_of.register
def _pending(sheet: Pending, world: World, room: int) -> Listing:
    rows = [(f"{number:,}", world.label(s), world.symbols[a], r) for number, s, a, r in sheet.latest[-room:]]
    return Listing(("", "s", "a", "r"), rows)


@listing_of.register
def _queue(sheet: Queue, world: World, room: int) -> Listing:
    rows = [(world.label(s), world.symbols[a], precise(priority, 3)) for s, a, priority in sheet.highest[:room]]
    return Listing(("s", "a", "priority"), rows, caption=f"{sheet.length:,} queued" if rows else "empty")
