"""Stepping by line, the list of a step's updates, and breakpoints."""

from dataclasses import replace
from functools import partial
from typing import Any

import ttkbootstrap as ttk

from training.analysis.frames import Frame
from training.engine.breakpoints import Breakpoint
from ui.drawing.viewstate import Spot
from ui.panels.listing import ListingPanel
from ui.text.explain import Listing, details
from ui.window.app import App
from ui.window.commands import Command
from ui.window.forms import Field, Form
from worlds.errors import InputError, to_number
from worlds.grid import ACTIONS, World

ANY = "any"


class Debugger:
    def __init__(self, app: App) -> None:
        self.app, self.session = app, app.session
        session, commands = app.session, app.commands
        commands.add(
            Command("line", "Next line of the step", partial(self.move_line, 1), "Debug", ["Down"]),
            Command("line back", "Previous line", partial(self.move_line, -1), "Debug", ["Up"]),
            Command("breakpoint", "New breakpoint…", self.ask, "Debug", ["b"], divider=True),
            Command(
                "reverse", "Back to the last breakpoint", session.play_backwards, "Debug", ["Shift-space"], self._armed
            ),
            Command(
                "clear breakpoints",
                "Remove all breakpoints",
                lambda: session.set_breakpoints(lambda _: []),
                "Debug",
                enabled=lambda: app.frame_shown.breakpoints,
            ),
        )
        commands.submenu("Debug/Switch breakpoints", self._switches)
        self._details: tuple[Any, Listing | None] = (None, None)
        self.updates = ListingPanel(app.step_tabs, app.view, self._listing, "This step updated nothing.")
        app.step_tabs.add(self.updates.frame, text="Updates")

        page = ttk.Frame(app.step_tabs)
        app.step_tabs.add(page, text="Breakpoints")
        buttons = ttk.Frame(page, padding=4)
        buttons.pack(side="right", fill="y")
        for name, text in (("breakpoint", "New…"), ("reverse", "Search back"), ("clear breakpoints", "Remove all")):
            commands.button(buttons, name, text=text, padding=(8, 2)).pack(fill="x", pady=1)
        empty = "None yet. Right-click a cell of the maze or of a table, or press B."
        self.list = ListingPanel(page, app.view, self._breakpoints, empty)
        self.list.frame.pack(fill="both", expand=True)
        self.list.on_click = lambda row: self.switch(app.frame_shown.breakpoints[row])
        self.list.bind("<<ContextMenu>>", self._remove_clicked)

        corner = ttk.Frame(app.step_tabs)
        for name, text in (("line back", "↑"), ("line", "↓ Line")):
            commands.button(corner, name, text=text, padding=(7, 0), width=0).pack(side="left", padx=1)
        corner.place(relx=1, y=0, anchor="ne")
        app.painters.append(self._paint)
        app.event_handlers.append(self._fired)

    def move_line(self, by: int) -> None:
        self.app.panels.add("step")
        if self.app.step_tabs.select() != str(self.updates.frame):
            self.app.step_tabs.select(0)
        self.session.move_line(by)

    def _armed(self) -> bool:
        return any(breakpoint.enabled for breakpoint in self.app.frame_shown.breakpoints)

    def _describe(self, breakpoint: Breakpoint) -> str:
        return breakpoint.describe(self.app.frame_shown.setup.breakpoint_kinds)

    def _paint(self, frame: Frame) -> None:
        world = self.app.board.world
        cells = (world.state_at(*b.cell) for b in frame.breakpoints if b.cell and b.enabled)
        self.app.view.marks.breakpoints = {cell for cell in cells if cell is not None}
        self.app.offer_tab(self.app.step_tabs, self.updates.frame, isinstance(world, World))
        self.updates.redraw()
        self.list.redraw()

    def _listing(self) -> Listing | None:
        record = self.app.board.record
        if record is not self._details[0]:
            self._details = record, details(record) if record else None
        return self._details[1]

    def _breakpoints(self) -> Listing | None:
        rows = [(self._describe(b), "on" if b.enabled else "off") for b in self.app.frame_shown.breakpoints]
        return Listing(("stop at", ""), rows, caption="Click to switch. Right-click to remove.") if rows else None

    def _fired(self, event: Any) -> bool:
        if isinstance(event, tuple):
            if event[0].kind in self.app.frame_shown.setup.breakpoint_kinds:
                self.app.status.say(
                    f"Breakpoint: {self._describe(event[0])}{f', on step {event[1]:,}' * (event[0].kind != 'step')}.",
                    alert=True,
                )
            return True
        return False

    def add(self, breakpoint: Breakpoint) -> None:
        self.session.set_breakpoints(lambda old: [*old, breakpoint])
        self.app.status.say(f"It will stop at: {self._describe(breakpoint)}.")

    def remove(self, breakpoint: Breakpoint) -> None:
        self.session.set_breakpoints(lambda old: [b for b in old if b != breakpoint])

    def switch(self, breakpoint: Breakpoint) -> None:
        self.session.set_breakpoints(
            lambda old: [replace(b, enabled=not b.enabled) if b == breakpoint else b for b in old]
        )

    def _remove_clicked(self, event: Any) -> None:
        if (row := self.list.row_at(event)) is not None:
            self.remove(self.app.frame_shown.breakpoints[row])

    def _switches(self) -> list[Command]:
        return [
            Command(f"breakpoint {index}", self._describe(b), partial(self.switch, b), checked=partial(bool, b.enabled))
            for index, b in enumerate(self.app.frame_shown.breakpoints)
        ]

    def entries_for(self, spot: Spot) -> list[Command]:
        """The breakpoints that a right click on a cell offers, ticked if they are set."""
        world, (state, action) = self.app.board.world, spot
        cell = world.place(state)
        offers = [Breakpoint("enter", cell)] * (world.cells[state] != "#")
        if world.standable[state]:
            offers += [Breakpoint("q-change", cell, a) for a in dict.fromkeys((action, None))] + [
                Breakpoint("flip", cell)
            ]
        active = self.app.frame_shown.breakpoints
        entries = [
            Command(
                f"offer {index}",
                f"Stop at: {self._describe(b)}",
                partial(self.remove if b in active else self.add, b),
                checked=partial(bool, b in active),
                divider=index == 0,
            )
            for index, b in enumerate(offers)
        ]
        return [*entries, Command("other", "Another breakpoint…", partial(self.ask, spot))]

    def ask(self, spot: Spot | None = None) -> None:
        kinds, world = self.app.frame_shown.setup.breakpoint_kinds, self.app.board.world
        by_label = {kind.label: name for name, kind in kinds.items()}

        def accept(typed: dict[str, str]) -> None:
            name = by_label[typed["kind"]]
            used = {
                part: typed[part]
                for part in (*kinds[name].needs, *kinds[name].may_have)
                if typed[part] not in ("", ANY)
            }
            number = to_number(used["number"]) if "number" in used else None
            if "number" in used and (number is None or (name in ("step", "episode") and "," in used["number"])):
                raise InputError(f"{used['number']} is not a plain number.")
            cell = _read_cell(used["cell"], world) if "cell" in used else None
            action = ACTIONS.index(used["action"]) if "action" in used else None
            self.add(Breakpoint(name, cell, action, number).check(self.app.frame_shown.setup.breakpoint_kinds))

        fields = [
            Field("kind", "Stop at", next(iter(by_label)), choices=list(by_label)),
            Field("cell", "Cell", world.label(spot[0]) if spot else "", "row, col"),
            Field(
                "action", "Action", ANY if not spot or spot[1] is None else ACTIONS[spot[1]], choices=[ANY, *ACTIONS]
            ),
            Field("number", "Number", "", "A threshold, a reward, a step or an episode."),
        ]
        form = Form(self.app, "New breakpoint", fields, accept, button="Add")

        def offer_what_applies(_: object = None) -> None:
            kind = kinds[by_label[form.entries["kind"].get()]]
            for part in ("cell", "action", "number"):
                form.entries[part].state(["!disabled" if part in (*kind.needs, *kind.may_have) else "disabled"])

        form.entries["kind"].bind("<<ComboboxSelected>>", offer_what_applies)
        offer_what_applies()


def _read_cell(text: str, world: World) -> tuple[int, int]:
    parts = text.strip("()[] ").replace(",", " ").split()
    if (
        len(parts) != 2
        or not all(p.isdecimal() and len(p) < 4 for p in parts)
        or world.state_at(*map(int, parts)) is None
    ):
        raise InputError(f"A cell is row, col: from 0, 0 to {world.rows - 1}, {world.cols - 1}. This is {text}.")
    return int(parts[0]), int(parts[1])
