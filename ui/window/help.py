"""The Help menu: the manual, the explanations under the pointer, and the sheet of keys."""

from functools import partial

import ttkbootstrap as ttk

from ui import system
from ui.panels.canvas import View
from ui.window.app import App
from ui.window.browser import open_manual
from ui.window.commands import Command, Commands
from ui.window.explainer import Explainer
from ui.window.forms import Dialog

PAGES = {"ideas": "The ideas, for a newcomer", "index": "Manual"}
COLUMNS = 3
FOOT = "In Drive mode the arrows steer. Tab reaches every control, Esc leaves it, and {} opens the menus."


def add_help(commands: Commands, view: View) -> None:
    window = commands.root
    assert isinstance(window, App)
    explainer = Explainer(window, view, window.shown)
    pages = [Command(page, label, partial(open_manual, window.messages, page)) for page, label in PAGES.items()]
    commands.submenu("Help", lambda: pages)
    commands.add(
        Command("keys", "Keys", lambda: show_keys(commands, view), "Help", ["F1"]),
        Command("explain", "Explain what I point at", explainer.switch, "Help", checked=lambda: explainer.on),
    )


def show_keys(commands: Commands, view: View) -> Dialog:
    """It is made from the commands themselves."""
    dialog, theme = Dialog(commands.root, "Keys"), view.theme
    listed = [command for command in commands.all.values() if command.keys and command.label]
    rows = -(-len(listed) // COLUMNS)
    family = ttk.nametofont("TkDefaultFont", dialog).actual("family")
    size = -min(theme.size, dialog.winfo_screenwidth() // 82)
    for index, command in enumerate(listed):
        column, row = divmod(index, rows)
        key = ttk.Label(dialog.body, text=command.shortcut, font=(family, size, "bold"))
        key.grid(row=row, column=2 * column, sticky="e", padx=(10, 6), pady=1)
        ttk.Label(dialog.body, text=command.label.rstrip("…"), font=(family, size)).grid(
            row=row, column=2 * column + 1, sticky="w"
        )
    foot = FOOT.format("Cmd+?" if system.NAME == "mac" else "F10")
    ttk.Label(dialog.body, text=foot, font=(family, size), style="Faint.TLabel").grid(
        columnspan=2 * COLUMNS, pady=(10, 0)
    )
    dialog.present()
    return dialog
