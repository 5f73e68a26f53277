"""Stepping by line, the list of a step's updates, and breakpoints."""

import tkinter as tk
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import ttkbootstrap as ttk

from training.analysis.frames import Frame
from training.engine.breakpoints import Breakpoint
from training.engine.record import Record
from training.engine.run import Run
from ui.drawing.viewstate import Spot
from ui.panels.listing import ListingPanel
from ui.text.explain import Listing, details
from ui.window.commands import Command, Commands
from ui.window.events import BreakpointHit
from ui.window.forms import Field, Form
from ui.window.messages import Messages
from ui.window.playing import Playing
from ui.window.session import Session
from ui.window.shown import Shown
from ui.window.workspace import Workspace
from worlds.errors import InputError, to_number

ANY = "any"


class Debugger:
    def __init__(
        self,
        commands: Commands,
        shown: Shown,
        session: Session,
        playing: Playing,
        workspace: Workspace,
        messages: Messages,
    ) -> None:
        self.commands, self.shown, self.session, self.playing = commands, shown, session, playing
        self.workspace, self.messages = workspace, messages
        commands.add(
            Command("line", "Next line of the step", partial(self.move_line, 1), "Debug", ["Down"]),
            Command("line back", "Previous line", partial(self.move_line, -1), "Debug", ["Up"]),
            Command("breakpoint", "New breakpoint…", self.ask, "Debug", ["b"], divider=True),
            Command(
                "reverse", "Back to the last breakpoint", playing.play_backwards, "Debug", ["Shift-space"], self._armed
            ),
            Command(
                "clear breakpoints",
                "Remove all breakpoints",
                lambda: self._set(lambda _: []),
                "Debug",
                enabled=lambda: shown.frame.breakpoints,
            ),
        )
        commands.submenu("Debug/Switch breakpoints", self._switches)
        self._details: tuple[Record | None, Listing | None] = (None, None)
        self.updates = ListingPanel(workspace.step_tabs, workspace.view, self._listing, "This step updated nothing.")
        workspace.step_tabs.add(self.updates.frame, text="Updates")

        page = ttk.Frame(workspace.step_tabs)
        workspace.step_tabs.add(page, text="Breakpoints")
        buttons = ttk.Frame(page, padding=4)
        buttons.pack(side="right", fill="y")
        for name, text in (("breakpoint", "New…"), ("reverse", "Search back"), ("clear breakpoints", "Remove all")):
            commands.button(buttons, name, text=text, padding=(8, 2), style="Panel.TButton").pack(fill="x", pady=1)
        empty = "None yet. Right-click a state in the picture or in a table, or press B."
        self.list = ListingPanel(page, workspace.view, self._breakpoints, empty)
        self.list.frame.pack(fill="both", expand=True)
        self.list.on_click = lambda row: self.switch(shown.frame.breakpoints[row])
        self.list.bind("<<ContextMenu>>", self._remove_clicked)

        for name, text in (("line back", "↑"), ("line", "↓ Line")):
            button = commands.button(workspace.corner, name, text=text, padding=(4, 0), width=0, style="Panel.TButton")
            button.pack(side="left", padx=1)
        shown.painters.append(self._paint)
        messages.on_breakpoint = self._fired

    def move_line(self, by: int) -> None:
        self.workspace.panels.add("step")
        if self.workspace.step_tabs.select() != str(self.updates.frame):
            self.workspace.step_tabs.select(0)
        self.playing.move_line(by)

    def _armed(self) -> bool:
        return any(breakpoint.enabled for breakpoint in self.shown.frame.breakpoints)

    def _describe(self, breakpoint: Breakpoint) -> str:
        return breakpoint.describe(self.shown.frame.setup.breakpoint_kinds, self.shown.agent.world)

    def _paint(self, frame: Frame) -> None:
        world = self.shown.agent.world
        cells = (world.state_with(b.state) for b in frame.breakpoints if b.state and b.enabled)
        self.workspace.viewing.breakpoints = {cell for cell in cells if cell is not None}
        self.workspace.offer_tab(self.workspace.step_tabs, self.updates.frame, self.workspace.picture.has_history)
        self.updates.redraw()
        self.list.redraw()

    def _listing(self) -> Listing | None:
        record = self.shown.agent.record
        if record is not self._details[0]:
            self._details = record, details(record) if record else None
        return self._details[1]

    def _breakpoints(self) -> Listing | None:
        rows = [(self._describe(b), "on" if b.enabled else "off") for b in self.shown.frame.breakpoints]
        return Listing(("stop at", ""), rows, caption="Click to switch. Right-click to remove.") if rows else None

    def _fired(self, hit: BreakpointHit) -> None:
        when = "" if hit.breakpoint.kind == "step" else f", on step {hit.step:,}"
        if hit.breakpoint.kind in self.shown.frame.setup.breakpoint_kinds:
            self.messages.say(f"Breakpoint: {self._describe(hit.breakpoint)}{when}.", alert=True)

    def _set(self, change: Callable[[list[Breakpoint]], list[Breakpoint]]) -> None:
        def work(run: Run) -> None:
            run.breakpoints = list(dict.fromkeys(change(run.breakpoints)))

        self.session.intervene(work)

    def add(self, breakpoint: Breakpoint) -> None:
        self._set(lambda old: [*old, breakpoint])
        self.messages.say(f"It will stop at: {self._describe(breakpoint)}.")

    def remove(self, breakpoint: Breakpoint) -> None:
        self._set(lambda old: [b for b in old if b != breakpoint])

    def switch(self, breakpoint: Breakpoint) -> None:
        self._set(lambda old: [replace(b, enabled=not b.enabled) if b == breakpoint else b for b in old])

    def _remove_clicked(self, event: tk.Event) -> None:
        if (row := self.list.row_at(event)) is not None:
            self.remove(self.shown.frame.breakpoints[row])

    def _switches(self) -> list[Command]:
        return [
            Command(f"breakpoint {index}", self._describe(b), partial(self.switch, b), checked=partial(bool, b.enabled))
            for index, b in enumerate(self.shown.frame.breakpoints)
        ]

    def entries_for(self, spot: Spot) -> list[Command]:
        """The breakpoints that a right click on a cell offers, ticked if they are set."""
        world, kinds = self.shown.agent.world, self.shown.frame.setup.breakpoint_kinds
        key, offers = world.key(spot.state), []
        if world.can_be_entered(spot.state):
            offers.append(Breakpoint("enter", key))
        if world.acts_in[spot.state]:
            action = spot.action if self.shown.agent.algorithm.tables[0].by == "pair" else None
            offers += [
                *(Breakpoint("q-change", key, a) for a in dict.fromkeys((action, None))),
                Breakpoint("flip", key),
            ]
        offers = [offer for offer in offers if offer.kind in kinds]
        active = self.shown.frame.breakpoints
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
        kinds, world = self.shown.frame.setup.breakpoint_kinds, self.shown.agent.world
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
            state = world.read_key(used["state"]) if "state" in used else None
            action = world.actions.index(used["action"]) if "action" in used else None
            if state and action is not None and action not in world.actions_of(world.state_with(state) or 0):
                raise InputError(f"{used['state']} has no action {used['action']}.")
            self.add(Breakpoint(name, state, action, number).check(kinds, world))

        fields = [
            Field("kind", "Stop at", next(iter(by_label)), choices=list(by_label)),
            Field(
                "state",
                world.noun.capitalize(),
                world.label(spot.state) if spot else "",
                f"Such as {world.label(world.starts[0])}",
            ),
            Field(
                "action",
                "Action",
                ANY if not spot or spot.action is None else world.actions[spot.action],
                choices=[ANY, *world.actions],
            ),
            Field("number", "Number", "", "A threshold, a reward, a step or an episode."),
        ]
        form = Form(self.commands.root, "New breakpoint", fields, accept, button="Add")

        def offer_what_applies(_: object = None) -> None:
            kind = kinds[by_label[form.entries["kind"].get()]]
            for part in ("state", "action", "number"):
                form.entries[part].state(["!disabled" if part in (*kind.needs, *kind.may_have) else "disabled"])

        form.entries["kind"].bind("<<ComboboxSelected>>", offer_what_applies)
        offer_what_applies()
