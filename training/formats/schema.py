"""Reads the parts that saved runs and lessons share, from plain data that cannot be trusted to have the right shape."""

from collections.abc import Iterable
from typing import Any

from training.engine.breakpoints import Breakpoint
from training.engine.setup import Setup
from worlds.errors import InputError, nearest, to_number
from worlds.finite import World

REQUIRED: Any = object()
LONG_NUMBER = "it has a number with thousands of digits, which is too long to read"
TYPE_NAMES = {int: "a whole number", str: "text", bool: "true or false", list: "a list", dict: "a table"}


class Fields:
    def __init__(self, values: object, where: str) -> None:
        self.where = where
        if not isinstance(values, dict):
            raise self.error(f"expected a table of names and values, not {str(values)[:30]}")
        self.values = values

    def __contains__(self, name: str) -> bool:
        return self.values.get(name) is not None

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.where}: {problem}.")

    def get(self, name: str, kind: type, default: Any = REQUIRED) -> Any:
        if name not in self:
            if default is REQUIRED:
                raise self.error(f"{name} is missing")
            return default
        value = self.values[name]
        if kind is not object and type(value) is not kind:
            raise self.error(f"{name} must be {TYPE_NAMES[kind]}, not {str(value)[:30]}")
        return value

    def whole(self, name: str, most: int) -> int:
        value = self.get(name, int)
        if not 0 <= value <= most:
            raise self.error(f"{name} must be from 0 to {most:,}, not {str(value)[:30]}")
        return value

    def section(self, name: str) -> "Fields":
        return type(self)(self.get(name, dict), self.where)

    def sections(self, name: str, least: int = 0, most: int = 1_000_000) -> list["Fields"]:
        found = self.get(name, list, [])
        if not least <= len(found) <= most:
            raise self.error(f"{name} has {len(found)} entries, and needs from {least} to {most:,}")
        return [type(self)(values, self.where) for values in found]

    def only(self, known: Iterable[str]) -> None:
        for name in self.values.keys() - set(known):
            raise InputError(f"{self.where}: unknown name {name}. {nearest(name, known)}")


def parse_action(action: object, world: World, fields: Fields) -> int:
    """An action's number, from its name. An arm's name is its number."""
    if str(action) not in world.actions:
        raise fields.error(f"{str(action)[:20]} is not an action here")
    return world.actions.index(str(action))


def breakpoint_to(breakpoint: Breakpoint, world: World) -> dict[str, Any]:
    action = None if breakpoint.action is None else world.actions[breakpoint.action]
    state = breakpoint.state and list(breakpoint.state)
    fields = {"kind": breakpoint.kind, "state": state, "action": action, "number": breakpoint.number}
    return {name: value for name, value in fields.items() if value is not None} | {"enabled": breakpoint.enabled}


def breakpoint_from(fields: Fields, setup: Setup) -> Breakpoint:
    """A saved run's breakpoint. It may be off a map that was made smaller, or have a part that its kind ignores."""
    fields.only(["kind", "state", "action", "number", "enabled"])
    world, state = setup.world, fields.get("state", list, None)
    if state is not None and [*map(type, state)] != [*map(type, world.key(0))]:
        raise fields.error(f"a breakpoint's {world.noun} cannot be {str(state)[:30]}")
    action = parse_action(fields.get("action", str), world, fields) if "action" in fields else None
    number = to_number(str(fields.get("number", object, "")))
    point = Breakpoint(
        fields.get("kind", str), state and tuple(state), action, number, fields.get("enabled", bool, True)
    )
    return point.check(setup.breakpoint_kinds, world)
