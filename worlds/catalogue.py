"""Finds a world by its name or its file, and makes one again from a saved run. A new world is a line here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from worlds.errors import InputError, nearest
from worlds.finite import World
from worlds.grid import Grid
from worlds.mapfile import MAX_BYTES, parse_map
from worlds.slots import Slots, parse_arms
from worlds.textfile import read_text

MAPS = Path(__file__).parent / "maps"
MAZES, BOOK_GRIDS, OTHER_GRIDS, NOT_GRIDS = "Mazes", "The book's grids", "Other courses' grids", "Beyond grids"


@dataclass(frozen=True)
class BuiltIn:
    group: str
    summary: str
    make: Callable[[], World] | None = None  # None for a world that is a file in maps/


BUILT_IN = {
    "maze": BuiltIn(MAZES, "The tutorial's 4×4 maze: two traps guard the goal."),
    "cliff": BuiltIn(MAZES, "The tutorial's 4×12 cliff: a fall ends the episode."),
    "dyna-maze": BuiltIn(MAZES, "Book figure 8.2: walls, and a reward only at the goal."),
    "cliff-walking": BuiltIn(BOOK_GRIDS, "Book example 6.6: a fall costs 100 and returns to the start."),
    "windy": BuiltIn(BOOK_GRIDS, "Book example 6.5: wind pushes upward in the middle columns."),
    "four-by-three": BuiltIn(OTHER_GRIDS, "Russell and Norvig's world: +1, −1, and a little slip."),
    "frozen-lake": BuiltIn(OTHER_GRIDS, "Gymnasium's 4×4 lake: two moves in three slip sideways."),
    "frozen-lake-8x8": BuiltIn(OTHER_GRIDS, "Gymnasium's 8×8 lake."),
}


def load_world(name_or_path: str | Path, wall: int | None = None) -> World:
    """A built-in world by its name, or the world in a file. `wall` settles a map of 0s and 1s."""
    if name_or_path in BUILT_IN:
        return _built_in(str(name_or_path))
    path = Path(name_or_path)
    if not path.suffix and len(path.parts) < 2 and not path.is_file():
        raise InputError(f"There is no world or file called {name_or_path}. {nearest(path.name, BUILT_IN)}")
    return parse_world(read_text(path, MAX_BYTES), path.name, wall)


def parse_world(text: str, name: str = "custom", wall: int | None = None) -> World:
    return parse_map(text, name, wall)


@cache
def _built_in(name: str) -> World:
    make = BUILT_IN[name].make
    return make() if make else parse_world((MAPS / f"{name}.txt").read_text("utf-8"), name)


def _from_text(parse: Callable[[str, str], World], plain: Mapping[str, object], name: str) -> World:
    if not isinstance(text := plain.get("text"), str):
        raise InputError(f"the text of {name} is missing.")
    return parse(text, name)


READERS: dict[str, Callable[[Mapping[str, object], str], World]] = {
    Grid.kind: partial(_from_text, parse_map),
    Slots.kind: partial(_from_text, lambda text, _: parse_arms(text)),
}


def world_from_plain(kind: str, plain: Mapping[str, object], name: str) -> World:
    """The inverse of `World.to_plain`, for data that cannot be trusted. It imports and runs nothing."""
    if kind not in READERS:
        raise InputError(f"there is no kind of world called {kind[:30]}.")
    return READERS[kind](plain, name)
