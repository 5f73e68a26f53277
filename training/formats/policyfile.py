"""A policy as a CSV file: shaped like q.csv, with each action's chance in the place of its value."""

from collections.abc import Iterator, Mapping, Sequence
from math import fsum
from pathlib import Path

import numpy as np

from agents.description import Value
from agents.policies import POLICY_SETTING, own_policy
from training.formats.names import key_cells
from worlds.errors import InputError, nearest, to_number
from worlds.finite import World
from worlds.gridtext import SEPARATORS, fields, is_blank
from worlds.names import gist, protect, unprotect
from worlds.textfile import read_text

MAX_BYTES = 20_000_000
TYPED_ROUNDING = 0.005  # for each chance, as in 0.33


def with_policy_read(settings: Mapping[str, object], world: World, folder: Path = Path()) -> dict[str, object]:
    """The settings that a user typed, with a policy file's chances in the place of its name."""
    given = settings.get(POLICY_SETTING.name)
    if isinstance(given, str) and Path(given).suffix and not given.startswith("{"):  # that is the chances themselves
        return {**settings, POLICY_SETTING.name: read_policy(folder / given, world)}
    return dict(settings)


def policy_rows(world: World, chances: np.ndarray) -> Iterator[Sequence[object]]:
    """`chances` is [s, a]."""
    yield *world.key_names, *map(protect, world.actions)
    for s in world.states:
        yield *key_cells(world, s), *(p if has else "" for p, has in zip(chances[s].tolist(), world.offered[s]))


def read_policy(path: Path, world: World) -> Value:
    numbered = enumerate(read_text(path, MAX_BYTES).splitlines(), 1)
    lines = [(number, text) for number, text in numbered if not (is_blank(text) or text.startswith("```"))]
    try:
        return own_policy(world, _chances(lines, world))
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None


def _chances(lines: list[tuple[int, str]], world: World) -> np.ndarray:
    first, separator, header = _header(lines, world)
    keys = [header.index(name) for name in world.key_names]
    rows = [
        (number, [*map(unprotect, fields(text, separator)), *[""] * len(header)]) for number, text in lines[first + 1 :]
    ]
    remarks = [column for column in range(len(header)) if all(to_number(cells[column]) is None for _, cells in rows)]
    actions = _action_columns(header, keys, remarks, world, lines[first][0])
    chances = np.zeros((len(world.actions), len(world.states)))
    seen: dict[int, int] = {}
    for number, cells in rows:
        try:
            if any(cells[len(header) :]):
                raise InputError("it has more cells than the header. Is there a decimal comma outside quotes?")
            s = world.state_with(world.read_key(" ".join(cells[column] for column in keys))) or 0
            if s in seen:
                raise InputError(f"{world.label(s)} is on line {seen[s]} already.")
            seen[s] = number
            if world.acts_in[s]:
                chances[:, world.columns[s]] = _row({a: cells[column] for column, a in actions.items()}, world, s)
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
    if missing := [s for s in world.states if s not in seen]:
        raise InputError(f"it has no row for {world.name_states(missing)}.")
    return chances


def _header(lines: list[tuple[int, str]], world: World) -> tuple[int, str, list[str]]:
    for index, (_, text) in enumerate(lines[:20]):
        for separator in SEPARATORS:
            cells = [unprotect(cell) for cell in fields(text, separator)]
            cells = [cell.lower() if cell.lower() in world.key_names else cell for cell in cells]
            if len(cells) > len(world.key_names) and set(world.key_names) <= set(cells):
                return index, separator, cells
    raise InputError(f"a policy needs a header such as {','.join([*world.key_names, *world.actions[:8]])}.")


def _action_columns(header: list[str], keys: list[int], remarks: list[int], world: World, line: int) -> dict[int, int]:
    """A column that has no numbers, and no action's name, is left out."""
    known = {gist(name): a for names in (world.symbols, world.actions) for a, name in enumerate(names)}
    columns: dict[int, int] = {}
    for column, name in enumerate(header):
        if name and column not in keys and (gist(name) in known or column not in remarks):
            if gist(name) not in known:
                raise InputError(f"line {line}: there is no action called {name[:30]}. {nearest(name, world.actions)}")
            if known[gist(name)] in columns.values():
                raise InputError(f"line {line}: the action {name} has two columns.")
            columns[column] = known[gist(name)]
    return columns


def _row(cells: Mapping[int, str], world: World, s: int) -> np.ndarray:
    row = np.zeros(len(world.actions))
    for a, text in cells.items():
        chance = to_number(text) if text else 0.0
        if chance is None or not 0 <= chance <= 1:
            raise InputError(f"the chance of {world.actions[a]} must be from 0 to 1, not {text[:20]}.")
        if chance and not world.offered[s, a]:
            raise InputError(f"{world.label(s)} has no action {world.actions[a]}.")
        row[a] = chance
    if abs((total := fsum(row)) - 1) > min(0.05, TYPED_ROUNDING * np.count_nonzero(row)):
        raise InputError(f"the chances of {world.label(s)} add up to {total:g}, not to 1.")
    return row / total
