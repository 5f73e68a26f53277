"""The members of a saved run's archive, which its first member refers to by name."""

from agents.state import State
from training.engine.packing import Packed, pack, unpack
from training.formats.schema import Fields
from worlds.catalogue import world_from_plain
from worlds.finite import World


class Members:
    """Collects them for saving, and gives them back on opening. A world that is used twice is kept once."""

    def __init__(self, contents: dict[str, bytes] | None = None) -> None:
        self.contents = contents or {}
        self._names: dict[int, tuple[str, World]] = {}  # by the world's id, which holding the world keeps unique
        self._worlds: dict[tuple[str, str, str], World] = {}

    def add(self, folder: str, content: bytes, suffix: str = ".packed") -> str:
        name = f"{folder}/{len(self.contents)}{suffix}"
        self.contents[name] = content
        return name

    def add_state(self, folder: str, state: State) -> str:
        return self.add(folder, pack(state).data)

    def add_world(self, world: World) -> dict[str, str]:
        if id(world) not in self._names:
            self._names[id(world)] = self.add_state("worlds", dict(world.to_plain())), world
        return {"kind": world.kind, "name": world.name, "member": self._names[id(world)][0]}

    def get(self, name: object, fields: Fields) -> bytes:
        if not isinstance(name, str) or name not in self.contents:
            raise fields.error(f"its member {str(name)[:30]} is missing")
        return self.contents[name]

    def state(self, name: object, fields: Fields) -> State:
        packed = Packed(self.get(name, fields))
        try:
            return unpack(packed)
        except ValueError as error:
            raise fields.error(f"its member {name} cannot be read") from error

    def world(self, fields: Fields) -> World:
        kind, name, member = key = fields.get("kind", str), fields.get("name", str), fields.get("member", str)
        if key not in self._worlds:
            self._worlds[key] = world_from_plain(kind, self.state(member, fields), name)
        return self._worlds[key]
