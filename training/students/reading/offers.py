"""What we hand to a student's code in place of their course's environment, spaces and configuration."""

import random
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import numpy as np

from training.students.reading.names import setup_role


class NotOffered(AttributeError, KeyError):
    """Their code wants something of its own course's that we cannot stand in for."""

    def __str__(self) -> str:
        return str(self.args[0])


class Space(list[Hashable]):
    """The actions or the states, to be taken for a list, a Gymnasium space, or a function that gives them."""

    spaces: list["Space"]  # of each part, where a state is a pair

    @property
    def n(self) -> int:
        return len(self)

    def sample(self, *_: object) -> Hashable:
        return random.choice(self)

    def seed(self, *_: object) -> None:
        """The run's seed is already in force."""

    def __call__(self, *_: object) -> list[Hashable]:
        return list(self)


class Offers:
    """An `env` or a `cfg`: it answers to any name, as an attribute or a key, whose role it has a value for."""

    def __init__(self, values: Mapping[str, object], what: str, words: tuple[str, ...] = ()) -> None:
        self._values, self._what = values, what
        self._words = words  # those in their code, which are the keys for **cfg and cfg.items()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        role = setup_role(name)
        if role in ("env", "config"):
            return self
        if role is None or role not in self._values:
            raise NotOffered(f"It needs {name} from its {self._what}, and we cannot tell what to give for that.")
        asked.setdefault(role, name)
        return self._values[role]

    __getitem__ = __getattr__

    def __contains__(self, name: str) -> bool:
        return setup_role(name) in self._values

    def get(self, name: str, default: object = None) -> Any:
        return getattr(self, name, default)

    def keys(self) -> list[str]:
        return [word for word in self._words if word in self]

    def items(self) -> Iterator[tuple[str, Any]]:
        return ((word, self[word]) for word in self.keys())


asked: dict[str, str] = {}  # role → the name by which it was last asked of any Offers
FILLERS: dict[str, object] = {"epsilon-decay": 1, "seed": 0, "theta": 1e-10, "most-sweeps": 10_000, "truncated": False}
FILLERS["time"] = 1


def spaces(states: list[Hashable], actions: list[Hashable], forms: Mapping[str, str]) -> dict[str, object]:
    """The values of the roles that describe a world. `forms` says how each of the two lists is wanted."""
    values = FILLERS | {"n-states": len(states), "n-actions": len(actions)}
    for role, members in (("states", states), ("actions", actions)):
        form = forms.get(role, "space")
        values[role] = len(members) if form == "count" else Space(members) if form == "space" else list(members)
    return values | {"generator": np.random}
