"""The Help menu: the manual, the explanations under the pointer, and the sheet of keys."""

from functools import partial
from itertools import combinations, count, pairwise

import ttkbootstrap as ttk

from ui import system
from ui.panels.canvas import View
from ui.window.app import App
from ui.window.browser import open_manual
from ui.window.commands import MENUS, Command, Commands
from ui.window.explainer import Explainer
from ui.window.forms import Dialog

PAGES = {"ideas": "The ideas, for a newcomer", "index": "Manual"}
COLUMNS = 3
FIRST_MENUS, NO_MENU = ("Run", "Debug", "View"), "Other keys"
Group = tuple[str, list[Command]]  # a heading, and the commands under it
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


def keys_by_menu(commands: Commands) -> list[Group]:
    """The keys that play the run come first, from Space on."""
    listed = [command for command in commands.all.values() if command.keys and command.label]
    play = listed.index(commands.all["play"])
    groups: dict[str, list[Command]] = {menu: [] for menu in (*FIRST_MENUS, *MENUS, "")}
    for command in listed:
        groups[command.menu.split("/")[0]].append(command)
    groups["Run"].sort(key=lambda command: listed.index(command) < play)
    return [(menu or NO_MENU, own) for menu, own in groups.items() if own]


def _in_columns(groups: list[Group]) -> list[list[Group]]:
    """In their order, each whole, with the longest column as short as it can be."""
    layouts = (
        [groups[start:end] for start, end in pairwise((0, *cuts, len(groups)))]
        for cuts in combinations(range(1, len(groups)), COLUMNS - 1)
    )
    return min(layouts, key=lambda columns: max(sum(1 + len(own) for _, own in column) for column in columns))


def show_keys(commands: Commands, view: View) -> Dialog:
    """It is made from the commands themselves."""
    dialog, theme = Dialog(commands.root, "Keys"), view.theme
    family = ttk.nametofont("TkDefaultFont", dialog).actual("family")
    size = -min(theme.size, dialog.winfo_screenwidth() // 82, dialog.winfo_screenheight() // 58)
    plain, bold = (family, size), (family, size, "bold")
    for column, groups in enumerate(_in_columns(keys_by_menu(commands))):
        rows = count()
        for menu, own in groups:
            heading = ttk.Label(dialog.body, text=menu, font=bold, foreground=theme.colours.accent)
            heading.grid(row=next(rows), column=2 * column + 1, sticky="w")
            for command, row in zip(own, rows):
                key = ttk.Label(dialog.body, text=command.shortcut, font=bold)
                key.grid(row=row, column=2 * column, sticky="e", padx=(10, 6), pady=1)
                label = ttk.Label(dialog.body, text=command.label.rstrip("…"), font=plain)
                label.grid(row=row, column=2 * column + 1, sticky="w")
    foot = FOOT.format("Cmd+?" if system.NAME == "mac" else "F10")
    ttk.Label(dialog.body, text=foot, font=plain, style="Faint.TLabel").grid(columnspan=2 * COLUMNS, pady=(10, 0))
    dialog.present()
    return dialog
