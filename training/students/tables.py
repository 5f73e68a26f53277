"""Reads a table that someone else's code keeps, as a DataFrame, an array or a dict."""

import re
from collections.abc import Collection, Hashable, Mapping, Sequence
from functools import lru_cache
from numbers import Integral
from typing import Any

import numpy as np

from agents.tutorial import TERMINAL
from worlds.errors import InputError

Rows = dict[Hashable, Sequence[float]]


@lru_cache(maxsize=1 << 17)
def place_of(state: Hashable, cols: int) -> tuple[int, int] | None:
    """The cell that a state stands for: (row, col), that as text, or a cell's number."""
    if isinstance(state, Integral):
        return divmod(int(state), cols)
    match = re.fullmatch(r"[(\[](\d+), ?(\d+)[)\]]", str(state))
    return (int(match[1]), int(match[2])) if match else None


def read_table(agent: Any, name: str, met: Collection[Hashable] | None = None, actions: int = 4) -> Rows:
    """State → its actions' values. `met` names an array's rows, if the agent has no index of them."""
    table: Any = getattr(agent, name, None)
    numbers = list(range(actions))
    try:
        if hasattr(table, "columns"):
            ordered = table[numbers] if list(table.columns) != numbers and set(table.columns) == set(numbers) else table
            rows = dict(zip(table.index.tolist(), ordered.to_numpy(float).tolist()))
        elif isinstance(table, Mapping):
            rows = _dict_rows(table, actions)
        else:
            rows = _array_rows(np.array(table, float), agent, met)
        if all(len(row) == actions for row in rows.values()):
            return rows
    except (TypeError, ValueError, IndexError):
        pass
    raise InputError(
        f"{type(agent).__name__}.{name} must be a DataFrame, an array or a dict, with a number for each of the "
        f"{actions} actions in each state. It is {'missing' if table is None else 'a ' + type(table).__name__}."
    )


def _dict_rows(table: Mapping[Any, Any], actions: int) -> Rows:
    rows: dict[Hashable, Any] = {}
    for key, value in table.items():
        if isinstance(value, Mapping):
            rows[key] = [float(value.get(action, 0.0)) for action in range(actions)]
        elif hasattr(value, "__len__"):
            rows[key] = [*map(float, value)]
        else:
            state, action = key
            rows.setdefault(state, [0.0] * actions)[action] = float(value)
    return rows


def _array_rows(array: np.ndarray, agent: Any, met: Collection[Hashable] | None) -> Rows:
    if array.ndim == 3:
        return {place: array[place].tolist() for place in np.ndindex(array.shape[:2])}
    rows = array.tolist()
    for value in vars(agent).values():
        if isinstance(value, Mapping | list) and value and all(_names_a_state(key, met or ()) for key in value):
            index = value if isinstance(value, Mapping) else {state: row for row, state in enumerate(value)}
            if all(isinstance(row, Integral) for row in index.values()):
                return {state: rows[row] for state, row in index.items()}
    return dict(zip(range(len(rows)) if met is None else met, rows))


def _names_a_state(state: object, met: Collection[Hashable]) -> bool:
    if isinstance(state, str) and (state == TERMINAL or state in met):
        return True
    return isinstance(state, str | tuple) and place_of(str(state), 1) is not None


def by_state(rows: Rows, shape: tuple[int, int]) -> dict[int, Sequence[float]]:
    """The rows that are cells of a map, by their numbers."""
    places = ((place_of(state, shape[1]), row) for state, row in rows.items())
    return {at[0] * shape[1] + at[1]: row for at, row in places if at and at[0] < shape[0] and at[1] < shape[1]}


def sparse(rows: Mapping[int, Sequence[float]]) -> dict[tuple[int, int], float]:
    return {(s, a): value for s, row in rows.items() for a, value in enumerate(row) if value}
