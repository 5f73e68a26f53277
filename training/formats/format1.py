"""Reads format 1, which is JSON with a recipe and no state, as the recipe of format 2."""

import json
from hashlib import sha256
from typing import Any

from training.engine.fingerprints import FORMAT_1
from training.engine.setup import Implied, is_agent_file
from training.formats.members import Members
from training.formats.schema import Fields
from worlds.grid import Grid
from worlds.slots import Slots

# What was then the only way, and is now a setting with another default.
PLANNERS = ("value-iteration", "policy-iteration")
OF_PLANNERS = {"tolerance": Implied(1e-10), "ties": Implied("all")}
OF_STUDENTS = {"own-seeds": Implied("kept")}


def checksum(content: object) -> str:
    return sha256(json.dumps(content, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def migrate(document: Fields, members: Members) -> Fields:
    if document.get("checksum", str) != checksum(document.values.get("run")):
        raise document.error("its contents do not match their checksum")
    old = document.section("run")
    new = {name: old.values.get(name) for name in ("same_moves", "seed", "position")} | {
        "world": _world(old.section("world"), members),
        "agents": [_agent(agent) for agent in old.sections("agents", least=1, most=2)],
        "futures": [_future(future, members) for future in old.sections("futures", least=1)],
        "breakpoints": [
            {"state" if name == "cell" else name: value for name, value in point.values.items()}
            for point in old.sections("breakpoints")
        ],
    }
    return Fields(new, old.where)


def _world(old: Fields, members: Members) -> dict[str, str]:
    kind, text = (Slots.kind, old.get("arms", str)) if "arms" in old else (Grid.kind, old.get("map", str))
    return {"kind": kind, "name": old.get("name", str), "member": members.add_state("worlds", {"text": text})}


def _agent(old: Fields) -> dict[str, Any]:
    name = old.get("name", str)
    implied = OF_STUDENTS if is_agent_file(name) else OF_PLANNERS if name in PLANNERS else {}
    return {"name": name, "settings": implied | old.get("settings", dict, {})}


def _future(old: Fields, members: Members) -> dict[str, Any]:
    changes = [
        change.values | ({"world": _world(change, members)} if "map" in change else {})
        for change in old.sections("changes")
    ]
    return old.values | {"changes": changes, "fingerprint": FORMAT_1 + old.get("fingerprint", str)}
