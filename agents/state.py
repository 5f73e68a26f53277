"""An object's attributes as plain data, which can go in a file that other people open."""

from collections import deque
from collections.abc import Iterable, Mapping
from random import Random
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

# The values are None, booleans, numbers, text, arrays of numbers, and lists, tuples and dicts of those.
State = dict[str, object]


class Opaque(NamedTuple):
    """State that only its owner can read. It stays in memory, and is never written to a file or read from one."""

    data: bytes


@runtime_checkable
class Stateful(Protocol):
    def state(self) -> State: ...

    def restore(self, state: State) -> None: ...


def state_of(owner: object, names: Iterable[str]) -> State:
    """It shares lists and arrays with the owner, so pack it before the owner's next step."""
    return {name: _plain(getattr(owner, name)) for name in names}


def _plain(value: object) -> object:
    if isinstance(generator := getattr(value, "__self__", None), Random):
        return list(generator.getstate()[1])
    if type(value).__name__ == "RandomState":  # by name, since importing numpy.random would slow every start
        return value.get_state()  # type: ignore[attr-defined]
    if isinstance(value, deque):
        return list(value)
    return value.state() if hasattr(value, "restore") and isinstance(value, Stateful) else value


def restore_attributes(owner: object, names: Iterable[str], state: Mapping[str, object]) -> None:
    """Only the named attributes are set, and each must keep its kind, since the state may come from a file."""
    for name in names:
        old, new = getattr(owner, name), state[name]
        if isinstance(generator := getattr(old, "__self__", None), Random) and isinstance(new, list):
            generator.setstate((3, tuple(new), None))
        elif type(old).__name__ == "RandomState":
            old.set_state(new)
        elif isinstance(old, deque) and isinstance(new, list):
            setattr(owner, name, deque(new, old.maxlen))
        elif isinstance(new, dict) and isinstance(old, Stateful):
            old.restore(new)
        elif old is None or new is None or _kind(old) is _kind(new):
            setattr(owner, name, new)
        else:
            raise TypeError(f"{name} is of the wrong kind")


def _kind(value: object) -> type:
    if isinstance(value, int | float | np.number | np.bool_):
        return float
    return str if isinstance(value, str) else type(value)
