"""A student's agent as a saved run holds it, and the learner that stands in for it until its code may run."""

from collections.abc import Mapping
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path, PureWindowsPath
from typing import Any, Self, cast

import numpy as np

from agents.description import Line, Setting, Table, Value
from agents.state import Opaque, State
from training.engine.packing import pack
from training.engine.setup import Setup
from training.engine.sheets import COPIERS
from training.students.foreign import DESCRIPTION, ForeignLearner
from worlds.finite import World

PARTS: dict[str, type] = {"settings": Setting, "pseudocode": Line, "tables": Table}
DESCRIBED = (*DESCRIPTION, "title", "fixed_settings", "has_own_policy")


def digest_of(source: bytes) -> str:
    return sha256(source).hexdigest()


def stored_state(agent: ForeignLearner) -> State:
    """What the window shows of an agent, and what its code needs to go on, if that can be had as plain data."""
    names = [t.attribute for t in agent.tables if t.attribute != "policy" or agent.has_own_policy]
    return {
        "tables": {name: _plain_or_empty(agent.read(name)) for name in names},
        "settings": agent.current_settings(),
        "plain": agent.plain_state(),
        "code": digest_of(agent.source),
    }


def _plain_or_empty(table: Any) -> object:
    """A model or a queue may hold objects of the student's own."""
    try:
        pack({"table": table})
    except TypeError:
        return type(table)()
    return table


class StandIn(ForeignLearner):
    """Shows the tables that were stored. It has no code, so its run never asks it to take a step."""

    def __init__(self, world: World, settings: Mapping[str, Value]) -> None:
        super().__init__(settings)
        self._stored: State = {"tables": {table.attribute: _blank(table, world) for table in self.tables}}

    @classmethod
    def start_on(cls, world: World, settings: Mapping[str, Value], seed: int) -> Self:
        return cls(world, settings)

    def fetch(self, attribute: str) -> Any:
        return cast(State, self._stored["tables"]).get(attribute, 0)

    def state(self) -> State:
        return self._stored

    def restore(self, state: State | Opaque) -> None:
        assert not isinstance(state, Opaque)
        self._stored, self._fetched = state, {}
        for name, value in dict(cast(State, state.get("settings", {}))).items():
            self.change(name, self.setting(name).read(value))


def _blank(table: Table, world: World) -> object:
    if table.role in ("values", "counts"):
        return np.zeros(world.offered.shape if table.by == "pair" else world.size)
    return [] if table.role == "pending" else {}


def is_stand_in(setup: Setup) -> bool:
    """Whether a run only shows what was stored, since a student's code has not been allowed to run."""
    return any(issubclass(spec.algorithm, StandIn) for spec in setup.agents)


def description_of(algorithm: type[ForeignLearner]) -> State:
    described = {name: getattr(algorithm, name) for name in DESCRIBED}
    return described | {name: [asdict(part) for part in described[name]] for name in PARTS}


def file_name(reference: str) -> str:
    return PureWindowsPath(reference).name  # which knows the separators of every system


def stand_in_for(reference: str, source: bytes, description: Mapping[str, Any]) -> type[StandIn]:
    """Raises ValueError, LookupError or TypeError for a description that `description_of` did not make."""
    members = {name: description[name] for name in DESCRIBED}
    members |= {name: tuple(kind(**part) for part in members[name]) for name, kind in PARTS.items()}
    members |= {name: dict(members[name]) for name in ("events", "fixed_settings")}
    members |= {name: str(members[name]) for name in ("title", "summary")}
    # These become names of attributes and of result files.
    for name in (part.attribute for part in (*members["settings"], *members["tables"])):
        if not name.isidentifier() or (hasattr(StandIn, name) and name != "policy"):
            raise ValueError(f"an agent cannot have a {name[:30]}")
    if members["tables"][0].role != "values" or any(table.role not in COPIERS for table in members["tables"]):
        raise ValueError("its tables are of no known kind")
    own = {"name": file_name(reference), "path": Path(reference), "source": source}
    return type("StoredAgent", (StandIn,), members | own)
