"""Reads and writes a table that someone else's code keeps, as a DataFrame, an array or a dict."""

import re
from collections.abc import Collection, Hashable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from numbers import Integral
from typing import Any

import numpy as np

from agents.tutorial import TERMINAL
from worlds.errors import InputError

Rows = dict[Hashable, Sequence[float]]


class _Absent(float):
    """The 0 of a pair that a dict has no entry for, which can be told from a 0 that it holds."""


ABSENT = _Absent()


@lru_cache(maxsize=1 << 17)
def place_of(state: Hashable, cols: int) -> tuple[int, int] | None:
    """The cell that a state stands for: (row, col), that as text, or a cell's number."""
    if isinstance(state, Integral) or (isinstance(state, str) and state.isdecimal()):
        return divmod(int(state), cols)
    match = re.fullmatch(r"[(\[]?(\d+)[,_ ] ?(\d+)[)\]]?", str(state))
    return (int(match[1]), int(match[2])) if match else None


class OtherActions(InputError):
    """A table's rows are whole, but for another number of actions."""

    width: int


def read_table(agent: Any, name: str, met: Collection[Hashable] | None = None, actions: int = 4) -> Rows:
    return rows_of(getattr(agent, name, None), f"{type(agent).__name__}.{name}", range(actions), agent, met)


def rows_of(
    table: Any, title: str, actions: Sequence[Hashable], agent: Any = None, met: Collection[Hashable] | None = None
) -> Rows:
    """State → its actions' values, or its one value if there are no `actions`.

    `met` names an array's rows, if the agent has no index of them.
    """
    widths = set()
    with suppress(TypeError, ValueError, LookupError):
        if hasattr(table, "columns"):
            reorder = list(table.columns) != list(actions) and set(table.columns) == set(actions)
            rows = dict(
                zip(table.index.tolist(), (table[list(actions)] if reorder else table).to_numpy(float).tolist())
            )
        elif isinstance(table, Mapping):
            rows = _dict_rows(table, actions)
        else:
            rows = _array_rows(_upright(np.array(table, float), len(actions)), agent, met, len(actions))
        widths = {len(row) for row in rows.values()}
        if widths <= {len(actions) or 1}:
            return rows
    each = f"for each of the {len(actions)} actions in each state" if actions else "for each state"
    found = "missing" if table is None else f"a {type(table).__name__}"
    problem = f"{title} must be a DataFrame, an array or a dict, with a number {each}. It is {found}"
    if len(widths) != 1:
        raise InputError(f"{problem}.")
    error = OtherActions(f"{problem} with {min(widths)} in each.")
    error.width = min(widths)
    raise error


def _dict_rows(table: Mapping[Any, Any], actions: Sequence[Hashable]) -> Rows:
    if not actions:
        return {state: [float(value)] for state, value in table.items()}
    rows: dict[Hashable, Any] = {}
    for key, value in table.items():
        if isinstance(value, Mapping):
            known = actions if all(action in actions for action in value) else list(value)
            rows[key] = [float(value.get(action, ABSENT)) for action in known]
        elif hasattr(value, "__len__"):
            rows[key] = [*map(float, value)]
        else:
            *state, action = key
            row = rows.setdefault(state[0] if len(state) == 1 else tuple(state), [ABSENT] * len(actions))
            row[actions.index(action)] = float(value)
    return rows


def _upright(array: np.ndarray, actions: int) -> np.ndarray:
    """A view with the actions last."""
    return np.moveaxis(array, 0, -1) if array.ndim > 1 and array.shape[0] == actions != array.shape[-1] else array


def _array_rows(array: np.ndarray, agent: Any, met: Collection[Hashable] | None, actions: int) -> Rows:
    array = array if actions else array[..., None]
    if array.ndim == 3:
        return {place: array[place].tolist() for place in np.ndindex(array.shape[:2])}
    if array.ndim != 2:
        raise ValueError("not a table")
    rows = array.tolist()
    return {state: rows[row] for state, row in _index(agent, met, len(rows)).items()}


def _index(agent: Any, met: Collection[Hashable] | None, rows: int) -> Mapping[Hashable, int]:
    """State → its row of an array."""
    for value in getattr(agent, "__dict__", {}).values():
        if isinstance(value, Mapping | list) and value and all(_names_a_state(key, met or ()) for key in value):
            index = value if isinstance(value, Mapping) else {state: row for row, state in enumerate(value)}
            if all(isinstance(row, Integral) for row in index.values()):
                return index
    return dict(zip(range(rows) if met is None else met, range(rows)))


def write_row(
    table: Any,
    state: Any,
    values: Mapping[Any, float],
    agent: Any = None,
    met: Collection[Hashable] | None = None,
) -> None:
    """Set a state's values, by action. `state` is as `rows_of` names it."""
    if isinstance(table, np.ndarray):
        table = _upright(table, len(values))
    for number, (action, value) in enumerate(values.items()):
        if hasattr(table, "columns"):
            table.loc[state, action if action in table.columns else table.columns[number]] = value
            continue
        if not isinstance(table, Mapping):
            in_a_grid = np.ndim(table) == 3
            row = table[state[0]][state[1]] if in_a_grid else table[_index(agent, met, len(table))[state]]
        elif hasattr(table.get(state), "__len__"):
            row = table[state]
        else:
            spread = isinstance(state, tuple) and any(len(key) == 3 for key in table)
            row, action = table, (*state, action) if spread else (state, action)
        row[action if isinstance(row, Mapping) else number] = value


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
