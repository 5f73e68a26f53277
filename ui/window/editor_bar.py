"""The editor's tools."""

import tkinter as tk
from collections.abc import Callable, Sequence

import ttkbootstrap as ttk

from ui.text.terms import ICONS
from ui.window.app import EDITOR
from ui.window.commands import Commands
from worlds.cells import CLIFF, FLOOR, GOAL, HOLE, START, TRAP, WALL, Cell, Special
from worlds.errors import InputError, to_number

PLAIN_TOOLS = {"Wall": WALL, "Floor": FLOOR, "Start": START, "Goal": GOAL, "Trap": TRAP, "Hole": HOLE, "Cliff": CLIFF}
ENDS_TOOL, PAYS_TOOL, JUMP_TOOL = "End", "Pays", "Jump"
TIPS = {
    "Wall": "A cell that the agent cannot enter.",
    "Floor": "A plain cell. Paint it to rub anything else out.",
    "Start": "A cell where an episode begins.",
    **{name: ICONS[name.lower()][1] for name in ("Goal", "Trap", "Hole", "Cliff")},
    ENDS_TOOL: "A cell that ends the episode, and pays this number.",
    PAYS_TOOL: "A floor that pays this number whenever it is entered.",
    JUMP_TOOL: "Click a cell, then where any action in it leads. The jump pays this number.",
}
NOW = "now"


class EditorBar(ttk.Frame):
    def __init__(
        self, commands: Commands, paint_after: Callable[[int | None], None], tool_chosen: Callable[[], None]
    ) -> None:
        super().__init__(commands.root, padding=(8, 0, 8, 4))
        self.tool = tk.StringVar(self, "Wall")
        for name in TIPS:
            button = ttk.Radiobutton(
                self,
                text=name,
                value=name,
                variable=self.tool,
                command=tool_chosen,
                bootstyle="primary-outline-toolbutton",
                padding=(4, 3),
                width=0,
            )
            button.pack(side="left", padx=(8 if name == ENDS_TOOL else 0, 2))
            ttk.ToolTip(button, text=TIPS[name], delay=400)
        self.number = ttk.Entry(self, width=4)
        self.number.insert(0, "5")
        self.number.pack(side="left")
        commands.button(self, "edit", text="Done", padding=(7, 3), width=0, bootstyle="primary").pack(
            side="right", padx=(2, 0)
        )
        for name, text in (("random maze", "Random…"), ("change", "Later…"), ("rules", "Rules…"), ("undo", "Undo")):
            commands.button(self, name, text=text, padding=(5, 3), width=0).pack(side="right", padx=(2, 0))
        self.when = ttk.Combobox(self, state="readonly", width=10)
        self.when.bind("<<ComboboxSelected>>", lambda _: paint_after([None, *self._steps][self.when.current()]))
        self._steps: Sequence[int] = []

    def show(self) -> None:
        self.grid(row=EDITOR, column=0, sticky="ew")

    def offer_steps(self, steps: Sequence[int], chosen: int | None) -> None:
        """A map that changes at set steps has a grid for each, and any of them can be painted."""
        if steps != self._steps:
            self._steps = steps
            self.when.configure(values=[NOW, *(f"after {step:,}" for step in steps)])
            if steps:
                self.when.pack(side="left", padx=6)
            else:
                self.when.pack_forget()
        if steps:
            self.when.current([None, *steps].index(chosen))

    def reward(self) -> float:
        if (reward := to_number(self.number.get())) is None:
            raise InputError(f"A reward is a number, not {self.number.get() or 'empty'}.")
        return reward

    def cell(self) -> Cell:
        """What the tool paints."""
        tool = self.tool.get()
        return PLAIN_TOOLS.get(tool) or (Special(FLOOR, self.reward()) if tool == PAYS_TOOL else self.reward())
