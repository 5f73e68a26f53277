"""Where the window speaks: a banner for what needs an answer, and the status line for the rest."""

import tkinter as tk
from collections.abc import Callable

from ui.panels.banner import Banner
from ui.window.crashes import report_crash
from ui.window.events import BreakpointHit, Event, Failed, Said, Then
from ui.window.status import StatusLine
from worlds.errors import InputError


class Messages:
    def __init__(self, root: tk.Tk, notice: Banner, status: StatusLine) -> None:
        self.root, self.notice, self.status = root, notice, status
        self.error_handlers: list[Callable[[Exception], bool]] = []  # each says whether the error was its own
        self.on_breakpoint: Callable[[BreakpointHit], None] = lambda hit: None

    def say(self, text: str, alert: bool = False) -> None:
        self.status.say(text, alert)

    def report(self, error: Exception) -> None:
        if any(handler(error) for handler in self.error_handlers):
            return
        if isinstance(error, InputError):
            self.notice.show(str(error), kind="error")
        else:
            report_crash(self.root, error)

    def handle(self, event: Event) -> None:
        match event:
            case Said(text):
                self.say(text)
            case Failed(error):
                self.report(error)
            case BreakpointHit():
                self.on_breakpoint(event)
            case Then(action):
                action()
