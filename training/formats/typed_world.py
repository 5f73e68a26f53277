"""The world that a lesson or an experiment names."""

from pathlib import Path

from training.formats.hand_typed import spelled_as
from training.formats.schema import Fields
from worlds.catalogue import BUILT_IN, load_world, parse_world
from worlds.finite import World
from worlds.slots import parse_arms


def typed_world(fields: Fields, file: Path, seed: int) -> World:
    """The `arms`, the `map` or the `world` that a file gives."""
    if "arms" in fields:
        return parse_arms(", ".join(map(str, fields.get("arms", list))), seed)
    if "map" in fields:
        return parse_world(fields.get("map", str), file.stem)
    name = spelled_as(fields.get("world", str, "maze"), BUILT_IN)
    return load_world(name if name in BUILT_IN or "." not in name else file.parent / name)
