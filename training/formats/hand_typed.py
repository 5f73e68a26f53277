"""Reads what a teacher types. Capitals and quotes are forgiven, and anything that would be ignored is refused."""

from collections.abc import Iterable
from typing import Any

from agents.description import Setting
from training.engine.breakpoints import Breakpoint
from training.engine.setup import Setup
from training.formats.schema import REQUIRED, Fields, parse_action
from worlds.errors import InputError, nearest, to_number
from worlds.finite import Key, World
from worlds.grid import Grid

BREAKPOINT_PARTS = ("state", "action", "number")
COUNT = Setting("number", "number", 1, "A step or an episode.", low=1, high=10**12)


def spelled_as(typed: object, known: Iterable[str]) -> str:
    """The known name that differs from this one only in capitals, or else this one."""
    name, names = str(typed).strip(), list(known)
    return name if name in names else next((own for own in names if own.lower() == name.lower()), name)


def _as_whole(value: object) -> object:
    """The whole number that "20" or 20.0 stands for, or else the value as it is."""
    number = to_number(str(value)) if isinstance(value, str | float) and "," not in str(value) else None
    return int(number) if number is not None and number.is_integer() else value


class HandTyped(Fields):
    """Fields whose names may have capitals, and whose numbers may be in quotes."""

    def __init__(self, values: object, where: str) -> None:
        super().__init__(values, where)
        typed, self.values = self.values, {}
        for name, value in typed.items():
            if name.lower() in self.values:
                raise self.error(f"{name.lower()} is given twice")
            self.values[name.lower()] = value

    def get(self, name: str, kind: type, default: Any = REQUIRED) -> Any:
        value = self.values.get(name)
        if kind is int:
            value = _as_whole(value)
        elif kind is bool and isinstance(value, str):
            value = {"true": True, "false": False}.get(value.lower(), value)
        elif kind is str and type(value) in (int, float):
            value = str(value)
        return Fields({name: value}, self.where).get(name, kind, default)


def typed_action(action: object, world: World, fields: Fields) -> int:
    name = spelled_as(action, world.actions)
    return parse_action(name if name in world.actions else _as_whole(name), world, fields)


def typed_breakpoint(fields: Fields, setup: Setup) -> Breakpoint:
    fields.only(["kind", "enabled", "cell", *BREAKPOINT_PARTS])
    if "cell" in fields and "state" in fields:
        raise fields.error("a breakpoint takes a cell or a state, not both")
    world, kinds = setup.world, setup.breakpoint_kinds
    place = next((word for word in ("cell", "state") if word in fields), world.noun)
    name = spelled_as(fields.get("kind", str), kinds)
    if name not in kinds:
        raise InputError(f"{fields.where}: there is no kind of breakpoint called {name}. {nearest(name, kinds)}")
    if name == "episode-end" and "number" in fields:
        name = "episode"
    kind = kinds[name]
    for part, word in zip(BREAKPOINT_PARTS, (place, "action", "number")):
        if word in fields and part not in (*kind.needs, *kind.may_have):
            raise fields.error(f"a breakpoint of the kind {name} cannot use the {word} that it is given")
        if word not in fields and part in kind.needs:
            raise fields.error(f"a breakpoint of the kind {name} needs a {word}")
    state = _state(fields, place, world) if place in fields else None
    action = typed_action(fields.get("action", str), world, fields) if "action" in fields else None
    number = _number(fields, is_count=name in ("step", "episode")) if "number" in fields else None
    return Breakpoint(name, state, action, number, fields.get("enabled", bool, True)).check(kinds, world)


def _state(fields: Fields, word: str, world: World) -> Key:
    if isinstance(world, Grid):
        return _cell(fields, word, world)
    typed = fields.get(word, str)
    try:
        return world.read_key(typed)
    except InputError as error:
        raise InputError(f"{fields.where}: {error}") from error


def _cell(fields: Fields, word: str, world: Grid) -> Key:
    typed = fields.get(word, list)
    match [_as_whole(part) for part in typed]:
        case [int(row), int(col)]:
            if world.state_at(row, col) is None:
                corner = f"[{world.rows - 1}, {world.cols - 1}]"
                raise fields.error(f"the cell {str(typed)[:30]} is off the map, which runs from [0, 0] to {corner}")
            return int(row), int(col)
    raise fields.error(f"a breakpoint's cell must be [row, col] on a map, not {str(typed)[:30]}")


def _number(fields: Fields, is_count: bool) -> float:
    typed = str(fields.get("number", object))
    if is_count:
        try:
            return float(COUNT.read(typed))
        except InputError as error:
            raise InputError(f"{fields.where}: a breakpoint's {error}") from error
    if (number := to_number(typed)) is None:
        raise fields.error(f"a breakpoint's number cannot be read from {typed[:30]!r}")
    return number
