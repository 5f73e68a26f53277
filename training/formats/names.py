"""Users' names for files, states and actions, as cells of a CSV file."""

import re

from worlds.finite import World

SIGNED_NUMBER = re.compile(r"[+-]\d+(\.\d+)?")


def as_text(name: str) -> str:
    """The name in a form that no spreadsheet takes for a formula. A mere number, such as -5, is none."""
    is_formula = name.startswith(("=", "+", "-", "@", "\t", "\r")) and not SIGNED_NUMBER.fullmatch(name)
    return "'" + name if is_formula else name


def key_cells(world: World, s: int) -> list[int | str]:
    return [as_text(part) if isinstance(part, str) else part for part in world.key(s)]
