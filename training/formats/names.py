"""A state's name, as cells of a CSV file."""

from worlds.finite import World
from worlds.names import protect


def key_cells(world: World, s: int) -> list[int | str]:
    return [protect(part) if isinstance(part, str) else part for part in world.key(s)]
