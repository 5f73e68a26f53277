"""The editor's forms: a map's size and rules, its changes at set steps, and a random maze."""

import tkinter as tk
from collections.abc import Callable
from dataclasses import fields, replace

from ui.window.forms import Field, Form, whole_number
from worlds.cells import Rules
from worlds.editing import grid_after, random_maze, resize, with_grid_after
from worlds.errors import InputError
from worlds.grid import Grid
from worlds.gridchecks import MAX_SIDE
from worlds.mapfile import read_rule
from worlds.maptext import rule_text

YES_OR_NO = ("no", "yes")
RULES = {
    "step_reward": ("What an ordinary move pays.", ()),
    "goal_reward": ("What reaching a goal pays.", ()),
    "trap_reward": ("What a trap pays. It ends the episode.", ()),
    "cliff_reward": ("What a cliff pays. It sends the agent back to a start.", ()),
    "bump_reward": ("What a move into a wall pays. Empty for the step reward.", ()),
    "slip": ("The chance of veering sideways, half to each side.", ()),
    "wind": ("Each column's upward push, as in 0 0 1 2 1 0. Empty for none.", ()),
    "gamma": ("The map's own discount. Empty for none.", ()),
    "endless": ("Whether the map may lack an ending.", YES_OR_NO),
    "moves": ("With 8, diagonals too.", ("4", "8")),
    "stay": ("Whether staying put is an action.", YES_OR_NO),
    "exit_action": ("Whether an ending pays on an action of its own, exit.", YES_OR_NO),
}
ADD, REMOVE = "Paint it", "Remove it"


def ask_rules(parent: tk.Misc, before: Grid, use: Callable[[Grid], None]) -> None:
    shown = {rule.name: rule_text(getattr(before.rules, rule.name)) for rule in fields(Rules)}

    def accept(typed: dict[str, str]) -> None:
        world = resize(before, *(whole_number(name, typed.pop(name), 1, MAX_SIDE) for name in ("rows", "columns")))
        rules = {name: read_rule(name, text) for name, text in typed.items() if text != shown[name]}
        if len(rules.get("wind", ())) not in (0, world.cols):
            raise InputError(f"Wind needs a number for each of the {world.cols} columns, or none.")
        use(replace(world, rules=replace(world.rules, **rules)))

    sizes = [Field("rows", "rows", before.rows), Field("columns", "columns", before.cols)]
    rules = [Field(name, name.replace("_", " "), shown[name], *about) for name, about in RULES.items()]
    Form(parent, "Size and rules", [*sizes, *rules], accept, "Changing one of the last three starts the run again.")


def ask_change(parent: tk.Misc, world: Grid, now: int, use: Callable[[Grid, int | None], None]) -> None:
    """`use` gets the map, and the step whose grid is to be painted."""
    steps = [step for step, _ in world.later]

    def accept(typed: dict[str, str]) -> None:
        step = whole_number("the step", typed["step"], now + 1, 10**12)
        if typed.get("do") != REMOVE:
            use(with_grid_after(world, step, grid_after(world, step).grid), step)
        elif step in steps:
            use(replace(world, later=tuple(change for change in world.later if change[0] != step)), None)
        else:
            raise InputError(f"The map has no change after {step:,} steps.")

    entries = [Field("step", "After step", steps[0] if steps else now + 1000, "The agent keeps what it has learned.")]
    if steps:
        entries.append(Field("do", "Then", ADD, choices=(ADD, REMOVE)))
    Form(parent, "Make the map change later", entries, accept)


def ask_random(parent: tk.Misc, use: Callable[[Grid], None]) -> None:
    def accept(typed: dict[str, str]) -> None:
        rows, cols = (whole_number(name, typed[name], 1, MAX_SIDE) for name in ("rows", "columns"))
        use(random_maze(rows, cols, whole_number("the seed", typed["seed"], 0, 2**31)))

    seed = Field("seed", "seed", 1, "The same size and seed give the same maze.")
    sizes = [Field("rows", "rows", 9), Field("columns", "columns", 13)]
    Form(parent, "Random maze", [*sizes, seed], accept, button="Make it")
