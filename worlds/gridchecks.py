"""What a map must be like for an agent to run in it."""

from typing import TYPE_CHECKING

from worlds.cells import CLIFF, WALL, Rules, Special, kind_of
from worlds.errors import InputError
from worlds.finite import MAX_REWARD

if TYPE_CHECKING:
    from worlds.grid import Grid

MAX_SIDE = 256


def check_grid(first: "Grid") -> "Grid":
    _check_rules(first)
    _check_cells(first)
    world = first
    for step, _ in first.later:
        world = world.as_of(step)
        try:
            if (world.rows, world.cols) != (first.rows, first.cols):
                raise InputError(
                    f"the grid is {world.rows} × {world.cols}, and the first is {first.rows} × {first.cols}."
                )
            _check_cells(world)
        except InputError as error:
            raise InputError(f"after {step:,} steps, {error}") from None
    return first


def _check_rules(world: "Grid") -> None:
    rules = world.rules
    check_size(world.rows, world.cols)
    check_ranges(rules)
    if rules.wind and len(rules.wind) != world.cols:
        raise InputError(f"wind needs a number for each of the {world.cols} columns, and has {len(rules.wind)}.")
    if any(abs(push) > MAX_SIDE for push in rules.wind):
        raise InputError(f"wind can push by at most {MAX_SIDE} cells.")


def _check_cells(world: "Grid") -> None:
    rules, cells = world.rules, world.palette[0]
    if not world.starts:
        raise InputError("the map has no start. Mark a cell with S.")
    for cell in cells:
        if isinstance(cell, Special) and cell.target and (problem := jump_problem(world, cell.target)):
            raise InputError(f"the jump in {world.label(world.cells.index(cell))} {problem}")
    largest = max(abs(reward) for reward in (*map(rules.reward_of, cells), rules.step_reward, rules.bump_reward or 0))
    if largest > MAX_REWARD:
        raise InputError(f"a reward of {largest:g} is past the limit of ±{MAX_REWARD:,.0f}.")
    if not (rules.endless or world.reachable_endings):
        raise InputError(
            "there is no way to end an episode: no goal (G), trap (X) or hole (H) can be reached. "
            "If that is meant, set endless to yes."
        )


def jump_problem(world: "Grid", target: tuple[int, int]) -> str:
    """Why no jump can lead to a cell, if none can."""
    s = world.state_at(*target)
    where = "off the map" if s is None else {WALL: "a wall", CLIFF: "a cliff"}.get(kind_of(world.cells[s]))
    return f"leads to ({target[0]},{target[1]}), which is {where}." if where else ""


def check_ranges(rules: Rules) -> None:
    if not 0 <= rules.slip <= 1:
        raise InputError(f"slip is a probability, from 0 to 1, not {rules.slip:g}.")
    if rules.gamma is not None and not 0 <= rules.gamma <= 1:
        raise InputError(f"gamma is a discount, from 0 to 1, not {rules.gamma:g}.")
    if rules.moves not in (4, 8):
        raise InputError(f"moves is 4, or 8 with the diagonals, not {rules.moves:g}.")


def check_size(rows: int, cols: int) -> None:
    if rows > MAX_SIDE or cols > MAX_SIDE:
        raise InputError(f"the map is {rows} × {cols} cells, past the limit of {MAX_SIDE} × {MAX_SIDE}.")
    if rows < 1 or cols < 1:
        raise InputError("a map needs at least one row and one column.")
