"""Painting the map. Each finished stroke that leaves a map fit to run goes on the timeline."""

import tkinter as tk
from collections.abc import Callable
from dataclasses import fields, replace
from functools import partial

import numpy as np
import ttkbootstrap as ttk

from training.analysis.frames import AgentFrame, Frame
from training.engine.jobs import Job
from training.engine.loop import Tables
from training.engine.run import Run
from ui.window.app import EDITOR, App
from ui.window.chooser import SetupChooser
from ui.window.commands import Command
from ui.window.forms import Field, Form, whole_number
from worlds.editing import paint, random_maze, resize
from worlds.errors import InputError, to_number
from worlds.grid import CLIFF, FLOOR, GOAL, HOLE, MAX_SIDE, START, TRAP, WALL, Cell, Rules, World
from worlds.mapfile import read_rule

TOOLS = {
    "Wall": WALL,
    "Floor": FLOOR,
    "Start": START,
    "Goal": GOAL,
    "Trap": TRAP,
    "Hole": HOLE,
    "Cliff": CLIFF,
    "Reward": "",
}
RULE_HELP = {
    "step_reward": "What an ordinary move pays.",
    "goal_reward": "What reaching a goal pays.",
    "trap_reward": "What a trap pays. It ends the episode.",
    "cliff_reward": "What a cliff pays. It sends the agent back to a start.",
    "slip": "The chance of veering sideways, half to each side.",
    "wind": "Each column's upward push, as in 0 0 1 2 1 0. Empty for none.",
}


class Editor:
    def __init__(self, app: App, chooser: SetupChooser) -> None:
        self.app, self.chooser, self.session = app, chooser, app.session
        self.active = False
        self.draft: World | None = None  # on show in place of the run's map: mid-stroke, on its way, or not fit to run
        self.problem = ""
        self.undone: list[World] = []
        self.done: list[World] = []
        self._stroke_cell: Cell | None = None
        self._before_stroke: World = app.board.world
        self.bar: ttk.Frame | None = None

        def has_map() -> bool:
            return isinstance(app.board.world, World)

        app.commands.add(
            Command("edit", "Edit the map", self.toggle, "Edit", ["e"], has_map, lambda: self.active, divider=True),
            Command(
                "undo",
                "Undo map edit",
                lambda: self._travel(self.done, self.undone),
                "Edit",
                ["Mod-z"],
                lambda: self.done,
            ),
            Command(
                "redo",
                "Redo",
                lambda: self._travel(self.undone, self.done),
                "Edit",
                ["Mod-y", "Mod-Shift-z"],
                lambda: self.undone,
            ),
            Command("rules", "Size, slip, wind and rewards…", self.ask_rules, "Edit", enabled=has_map),
            Command("random maze", "New random maze…", self.ask_random, "Edit"),
        )
        app.retouch = self._with_draft
        app.painters.append(self._paint)
        app.on_new_run.append(self._forget)
        app.objections.append(self._object)

    @property
    def world(self) -> World:
        return self.draft or self.app.frame_shown.boards[0].world

    def _build_bar(self) -> ttk.Frame:
        bar, button = ttk.Frame(self.app, padding=(8, 0, 8, 4)), self.app.commands.button
        self.tool = tk.StringVar(bar, "Wall")
        for name in TOOLS:
            ttk.Radiobutton(
                bar, text=name, value=name, variable=self.tool, bootstyle="primary-outline-toolbutton", padding=(6, 3)
            ).pack(side="left", padx=(0, 2))
        self.reward = ttk.Entry(bar, width=4)
        self.reward.insert(0, "5")
        self.reward.pack(side="left")
        for name, text in (
            ("edit", "Done"),
            ("random maze", "Random…"),
            ("rules", "Rules…"),
            ("redo", "Redo"),
            ("undo", "Undo"),
        ):
            button(
                bar, name, text=text, padding=(7, 3), width=0, bootstyle="primary" if name == "edit" else "default"
            ).pack(side="right", padx=(2, 0))
        return bar

    def toggle(self) -> None:
        if self.active:
            self.app.leave(lambda: self._switch(False))
        else:
            self._switch(True)

    def _switch(self, active: bool) -> None:
        self.active = active
        if active:
            self.bar = self.bar or self._build_bar()
            self.bar.grid(row=EDITOR, column=0, sticky="ew")
            self.app.status.say("Paint with the mouse. The agent keeps what it has learned.")
        elif self.bar:
            self.bar.grid_remove()
        for board in self.app.boards:
            board.world_panel.brush = self.brush if active else None
            board.world_panel.configure(cursor="pencil" if active else "")
        self.app.repaint()

    def _forget(self) -> None:
        self.draft, self.problem, self.done, self.undone, self._stroke_cell = None, "", [], [], None
        if self.active and not isinstance(self.app.board.world, World):
            self._switch(False)

    def _object(self, then: Callable[[], None]) -> bool:
        if not self.problem:
            return False

        def discard(_: object) -> None:
            self.draft, self.problem = None, ""
            self.app.notice.hide("map")
            self.app.after(0, then)

        intro = f"Your last edits are not part of the run, because {self.problem}\nGo on without them?"
        Form(self.app, "Unfinished map", [], discard, intro, "Drop the edits")
        return True

    def brush(self, state: int | None) -> None:
        if state is None:
            if self._stroke_cell is not None:
                self._stroke_cell = None
                self._finish(self._before_stroke)
            return
        if state >= len(self.world.cells):
            return
        if self._stroke_cell is None:
            cell: Cell | None = TOOLS[self.tool.get()] or to_number(self.reward.get())
            if cell is None:
                raise InputError(f"A reward is a number, not {self.reward.get() or 'empty'}.")
            # Painting over the same thing rubs it out.
            self._stroke_cell, self._before_stroke = FLOOR if self.world.cells[state] == cell else cell, self.world
        row, col = self.world.place(state)
        if self.world.grid[row][col] != self._stroke_cell:
            self.draft = paint(self.world, state, self._stroke_cell)
            self.app.repaint()

    def _finish(self, before: World) -> None:
        if self.draft and self.draft != before:
            self.done.append(before)
            self.undone.clear()
            name = self.draft.name if self.draft.name.endswith(", edited") else f"{self.draft.name}, edited"
            self._apply(replace(self.draft, name=name))

    def _travel(self, source: list[World], other: list[World]) -> None:
        other.append(self.world)
        self._apply(source.pop())

    def _apply(self, world: World) -> None:
        self.draft, self._stroke_cell = world, None

        def job(run: Run) -> Job[None]:
            problem = ""
            try:
                world.checked()
            except InputError as error:
                problem = str(error)
            try:
                yield from () if problem else run.change_map(world)
            finally:  # also when it is cancelled, or the draft would stay on show
                self.session.events.append(partial(self._applied, world, problem))

        self.session.intervene(job, "map", blocks=world.rows * world.cols > 4000)

    def _applied(self, world: World, problem: str) -> None:
        if self.draft is not world:
            return
        self.problem, self.draft = problem, world if problem else None
        if problem:
            self.app.notice.show(f"The run keeps its last map for now, because {problem}", kind="map")
        elif "goal" not in world.reachable_endings:
            self.app.notice.show("No goal can be reached from the start.", kind="map")
        else:
            self.app.notice.hide("map")

    def _paint(self, frame: Frame) -> None:
        if self.draft and not isinstance(frame.boards[0].world, World):
            self._forget()

    def _with_draft(self, board: AgentFrame) -> AgentFrame:
        if not (draft := self.draft):
            return board
        if (draft.rows, draft.cols) == (board.world.rows, board.world.cols):
            return replace(board, world=draft)
        return AgentFrame(draft, Tables(np.zeros((len(draft.cells), 4))))

    def ask_rules(self) -> None:
        before = self.world

        def accept(typed: dict[str, str]) -> None:
            if self.world is not before:
                raise InputError("The map has changed since this form was opened. Cancel, and open it again.")
            size = (whole_number(name, typed.pop(name), 1, MAX_SIDE) for name in ("rows", "columns"))
            world = resize(before, *size)
            rules = {name: read_rule(name, text) for name, text in typed.items() if text != shown[name]}
            if len(rules.get("wind", ())) not in (0, world.cols):
                raise InputError(f"Wind needs a number for each of the {world.cols} columns, or none.")
            self.draft = replace(world, rules=replace(world.rules, **rules))
            self._finish(before)

        shown = {
            rule.name: " ".join(map(str, value))
            if isinstance(value := getattr(before.rules, rule.name), tuple)
            else f"{value:g}"
            for rule in fields(Rules)
        }
        sizes = [Field("rows", "rows", before.rows), Field("columns", "columns", before.cols)]
        Form(
            self.app,
            "Size and rules",
            [*sizes, *(Field(n, n.replace("_", " "), shown[n], RULE_HELP[n]) for n in shown)],
            accept,
        )

    def ask_random(self) -> None:
        def accept(typed: dict[str, str]) -> None:
            rows, cols = (whole_number(name, typed[name], 1, MAX_SIDE) for name in ("rows", "columns"))
            self.chooser.use_world(random_maze(rows, cols, whole_number("the seed", typed["seed"], 0, 2**31)))

        seed = Field("seed", "seed", 1, "The same size and seed give the same maze.")
        Form(
            self.app,
            "Random maze",
            [Field("rows", "rows", 9), Field("columns", "columns", 13), seed],
            accept,
            button="Make it",
        )
