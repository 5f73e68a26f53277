"""Writes a table of outcomes in the table form, which `tablefile` reads."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from worlds.errors import InputError
from worlds.names import first_slip, protect

if TYPE_CHECKING:
    from worlds.table import OutcomeTable

MAX_TABLE_BYTES = 20_000_000
SHORTEST_ROW = len("a,go,b,1,0\n")
NEEDS_QUOTES = re.compile(r'[,;|"#`]')


def table_text(world: "OutcomeTable") -> str:
    _check_size(world, int(world.lists.lengths[world.pairs.leads_to].sum()) * SHORTEST_ROW)
    s, a, chance, to, reward, terminal, noise = world.spelled_out(world.offered)
    states, actions = [_cell(name) for name in world.state_names], [_cell(name) for name in world.actions]
    columns: dict[str, Iterable[str]] = {
        "state": map(states.__getitem__, s.tolist()),
        "action": map(actions.__getitem__, a.tolist()),
        "next_state": map(states.__getitem__, to.tolist()),
        "probability": map(_number, chance.tolist()),
        "reward": map(_number, reward.tolist()),
    }
    if noise.any():
        columns["noise"] = map(_number, noise.tolist())
    if (terminal & world.acts_in[to]).any() or first_slip(world.state_names, [*map(world.label, world.states)]):
        columns["terminal"] = ("yes" if ends else "no" for ends in terminal.tolist())

    settings = [_setting("start", [states[start] for start in world.starts])]
    if any(weight != 1 for weight in world.start_weights):
        settings.append(_setting("start_weights", [_number(weight) for weight in world.start_weights]))
    if world.gamma is not None:
        settings.append(_setting("gamma", [_number(world.gamma)]))
    if not world.reachable_endings:
        settings.append("endless: yes")
    if list(dict.fromkeys(s.tolist() + to.tolist())) != list(range(world.size)):
        settings.append(_setting("states", states))
    if list(dict.fromkeys(a.tolist())) != list(range(len(actions))):
        settings.append(_setting("actions", actions))
    text = "\n".join([*settings, "", ",".join(columns), *map(",".join, zip(*columns.values())), ""])
    _check_size(world, len(text.encode()))
    return text


def _check_size(world: "OutcomeTable", size: int) -> None:
    if size > MAX_TABLE_BYTES:
        raise InputError(f"As text, {world.name} would be past the limit of {MAX_TABLE_BYTES / 1e6:g} MB for a table.")


def _cell(name: str) -> str:
    cell = protect(name)
    return '"' + cell.replace('"', '""') + '"' if NEEDS_QUOTES.search(cell) else cell


def _number(value: float) -> str:
    return repr(value).removesuffix(".0")


def _setting(name: str, cells: list[str]) -> str:
    # A quote counts only at the start of a cell, so a quoted name cannot share one with the setting's name.
    return name + (":," if cells[0].startswith('"') else ": ") + ",".join(cells)
