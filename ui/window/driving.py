"""Choosing the agent's actions by hand: with the arrow keys, by number, or with a button for each."""

import tkinter as tk
from functools import partial

import ttkbootstrap as ttk

from agents.learners.base import Learner
from training.analysis.frames import Frame
from ui.panels.choice import Group, GroupedChoice
from ui.panels.toolbar import Toolbar
from ui.window.app import DRIVING
from ui.window.commands import Command, Commands
from ui.window.messages import Messages
from ui.window.playing import Playing
from ui.window.shown import Shown
from worlds.cells import COMPASS
from worlds.errors import to_number

ARROW_KEYS = [direction.name for direction in COMPASS[:4]]
DIGITS, PER_MENU = 10, 20


class Driving:
    def __init__(self, commands: Commands, shown: Shown, playing: Playing, messages: Messages) -> None:
        self.commands, self.shown, self.playing, self.messages = commands, shown, playing, messages
        self.bar: Toolbar | None = None
        self._on_bar: list[str] = []
        # These are added before the transport's, so that they get the arrow keys while driving is on.
        commands.add(
            *(
                Command(
                    f"steer {name}", "", partial(self.take_named, name), "", [name.title()], partial(self._steers, name)
                )
                for name in ARROW_KEYS
            ),
            *(
                Command(
                    f"action {n}",
                    "Take the action of that digit" if n == 1 else "",
                    partial(playing.drive_nth, n - 1),
                    "",
                    [f"Key-{n % DIGITS}"],
                    self._takes_digits,
                )
                for n in range(1, DIGITS + 1)
            ),
        )
        shown.painters.append(self._paint)

    def add_switch(self) -> None:
        self.commands.add(
            Command(
                "drive", "Drive", self.toggle, "Run", ["d"], self.offered, lambda: self.playing.driving, divider=True
            )
        )

    def offered(self) -> list[int]:
        """The actions that the first agent can take next."""
        agent = self.shown.frame.agents[0]
        return [] if agent.standing.acts_from is None else agent.world.actions_of(agent.standing.acts_from)

    def _steers(self, name: str) -> bool:
        return self.playing.driving and name in self.shown.agent.world.actions

    def _takes_digits(self) -> bool:
        return bool(self.offered()) and (self.playing.driving or self.shown.agent.world.size == 1)

    def take_named(self, name: str) -> None:
        self.playing.drive(self.shown.agent.world.actions.index(name))

    def toggle(self) -> None:
        self.playing.set_driving(not self.playing.driving)
        steers = set(ARROW_KEYS) <= set(self.shown.agent.world.actions)
        how = "The arrow keys steer." if steers else "Click an action, or press its key."
        more = " R replays your path under other agents." if issubclass(self.shown.agent.algorithm, Learner) else ""
        self.messages.say(f"{how} Backspace steps back.{more}" if self.playing.driving else "")

    def _paint(self, frame: Frame) -> None:
        world, offered = frame.agents[0].world, self.offered()
        if not offered:
            self.playing.driving = False
        needs_bar = self.playing.driving and world.size > 1 and list(world.actions) != ARROW_KEYS
        names = [world.actions[a] for a in offered] if needs_bar else []
        if names != self._on_bar:
            self._on_bar = names
            self._build_bar(names)

    def _build_bar(self, names: list[str]) -> None:
        self.bar = bar = self.bar or Toolbar(self.commands.root)
        bar.spare = []
        for child in bar.winfo_children():
            if child is not bar.more:
                child.destroy()
        if not names:
            bar.grid_remove()
            return
        ttk.Label(bar, text="Take").grid(row=0, column=0, padx=(0, 6))
        widgets: list[tk.Widget] = []
        if len(names) > DIGITS:
            parts = [names[first : first + PER_MENU] for first in range(0, len(names), PER_MENU)]
            groups = [Group(part, f"{part[0]} … {part[-1]}" if len(parts) > 1 else "") for part in parts]
            widgets.append(every := GroupedChoice(bar, 8, lambda: groups, self.take_named))
            every.set(f"all {len(names)}")
        numeric = any(to_number(name) is not None for name in names)  # "3: -3" would not say which is the key
        for number, name in enumerate(names[:DIGITS], 1):
            key = number % DIGITS
            text = f"{name[:16]}\nkey {key}" if numeric else f"{key}: {name[:16]}"
            widgets.append(ttk.Button(bar, text=text, command=partial(self.take_named, name), padding=(7, 2), width=0))
        for column, widget in enumerate(widgets, 1):
            widget.grid(row=0, column=column, padx=2)
        bar.spare = [widget for widget in reversed(widgets) if isinstance(widget, ttk.Button)]
        bar.grid(row=DRIVING, column=0, sticky="ew")
        bar.fit()
