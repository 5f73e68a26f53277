"""Finds a world by its name or its file, and makes one again from a saved run. A new world is a line here."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from worlds.errors import InputError, nearest
from worlds.finite import World
from worlds.generators.blackjack import blackjack
from worlds.generators.car_rental import car_rental
from worlds.generators.gambler import gambler
from worlds.grid import Grid
from worlds.gymtasks import GYM_PREFIX, gym_world
from worlds.mapfile import MAX_BYTES, parse_map
from worlds.slots import Slots, parse_arms
from worlds.table import OutcomeTable
from worlds.tablecells import find_header
from worlds.tablefile import parse_table
from worlds.tableplain import table_from_plain
from worlds.tabletext import MAX_TABLE_BYTES
from worlds.testbed import NormalArms, read_testbed
from worlds.textfile import read_text

if TYPE_CHECKING:
    from worlds.environment import WorldEnv

ROW_OF_A_TABLE = re.compile(r"^[^\W\d]{2}[^\n:,;\t]*([,;\t])[^\n:]*\1[-+−]?[\d.,]+\s*$", re.MULTILINE)
NEEDS_HEADER = "If this is a table of outcomes, it needs a header such as state,action,next_state,probability,reward."
MAPS = Path(__file__).parent / "maps"
MAZES, BOOK_GRIDS, OTHER_GRIDS, NOT_GRIDS = "Mazes", "The book's grids", "Other courses' grids", "Beyond grids"


@dataclass(frozen=True)
class BuiltIn:
    group: str
    summary: str
    make: Callable[[], World] | None = None  # None for a world that is a file in maps/


BUILT_IN = {
    "maze": BuiltIn(MAZES, "A 4×4 maze to start with: two traps guard the goal."),
    "cliff": BuiltIn(MAZES, "A 4×12 walk along a cliff: a fall costs 100 and ends the episode."),
    "dyna-maze": BuiltIn(MAZES, "Book figure 8.2: walls, and a reward only at the goal."),
    "blocking-maze": BuiltIn(MAZES, "Book figure 8.4: the short way closes after 1,000 steps."),
    "shortcut-maze": BuiltIn(MAZES, "Book figure 8.5: a shorter way opens after 3,000 steps."),
    "jump-grid": BuiltIn(BOOK_GRIDS, "Book example 3.5: two cells pay for a jump, and nothing ends."),
    "small-grid": BuiltIn(BOOK_GRIDS, "Book example 4.1: every move costs 1, until a corner."),
    "windy": BuiltIn(BOOK_GRIDS, "Book example 6.5: wind pushes upward in the middle columns."),
    "king-windy": BuiltIn(BOOK_GRIDS, "Book exercise 6.9: the same wind, with eight moves."),
    "cliff-walking": BuiltIn(BOOK_GRIDS, "Book example 6.6: a fall costs 100 and returns to the start."),
    "four-by-three": BuiltIn(OTHER_GRIDS, "Russell and Norvig's world: +1, −1, and a little slip."),
    "exit-grid": BuiltIn(OTHER_GRIDS, "Berkeley CS188's grid: an ending pays when the agent exits."),
    "forbidden-grid": BuiltIn(OTHER_GRIDS, "Zhao's 5×5 grid: forbidden cells cost 1, and the agent may stay."),
    "frozen-lake": BuiltIn(OTHER_GRIDS, "Gymnasium's 4×4 lake: two moves in three slip sideways."),
    "frozen-lake-8x8": BuiltIn(OTHER_GRIDS, "Gymnasium's 8×8 lake."),
    "random-walk": BuiltIn(NOT_GRIDS, "Book example 6.2: five states in a row, and +1 at the right end."),
    "random-walk-19": BuiltIn(NOT_GRIDS, "Book example 7.1: 19 states in a row, between −1 and +1."),
    "maximization-bias": BuiltIn(NOT_GRIDS, "Book example 6.7: noise makes the worse action look better."),
    "gambler": BuiltIn(NOT_GRIDS, "Book example 4.3: stake on a coin until 100, or ruin.", gambler),
    "car-rental": BuiltIn(NOT_GRIDS, "Book example 4.2: move cars between two lots overnight.", car_rental),
    "blackjack": BuiltIn(NOT_GRIDS, "Book example 5.1: hit or stick against the dealer.", blackjack),
    "gym:Taxi": BuiltIn(
        NOT_GRIDS, "Gymnasium's taxi: fetch a passenger, and drop them off.", partial(gym_world, "Taxi")
    ),
}


def load_world(name_or_path: str | Path, wall: int | None = None) -> World:
    """A built-in world, a Gymnasium task, or the world in a file. `wall` settles a map of 0s and 1s."""
    if name_or_path in BUILT_IN:
        return _built_in(str(name_or_path))
    if str(name_or_path).lower().startswith(GYM_PREFIX):
        return gym_world(str(name_or_path)[len(GYM_PREFIX) :])
    path = Path(name_or_path)
    if not path.suffix and len(path.parts) < 2 and not path.is_file():
        raise InputError(f"There is no world or file called {name_or_path}. {nearest(path.name, BUILT_IN)}")
    text = read_text(path, MAX_TABLE_BYTES)
    if path.stat().st_size > MAX_BYTES and not find_header(text):
        raise InputError(f"{path.name} has no table's header, and is past the limit of 1 MB for a map.")
    return parse_world(text, path.name, wall)


def parse_world(text: str, name: str = "custom", wall: int | None = None) -> World:
    """A table of outcomes if the text has the header of one, and otherwise a map."""
    if header := find_header(text):
        return parse_table(text, header, name)
    try:
        return parse_map(text, name, wall)
    except InputError as error:
        if ROW_OF_A_TABLE.search(text):
            raise InputError(f"{error} {NEEDS_HEADER}") from None
        raise


def make_env(world: str | Path | World) -> "WorldEnv":
    """A world, or whatever `load_world` takes, as a Gymnasium environment."""
    from worlds.environment import WorldEnv  # Gymnasium is slow to import

    return WorldEnv(world if isinstance(world, World) else load_world(world))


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
    NormalArms.kind: lambda plain, _: read_testbed(plain),
    OutcomeTable.kind: table_from_plain,
}


def world_from_plain(kind: str, plain: Mapping[str, object], name: str) -> World:
    """The inverse of `World.to_plain`, for data that cannot be trusted. It imports and runs nothing."""
    if kind not in READERS:
        raise InputError(f"there is no kind of world called {kind[:30]}.")
    return READERS[kind](plain, name)
