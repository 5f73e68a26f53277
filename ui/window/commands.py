"""A command is declared once, and its menu entry, keys, buttons and line in the key sheet all come from that."""

import tkinter as tk
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import ttkbootstrap as ttk

from ui.text.terms import BUTTON_TIPS
from ui.window import keys

# While they have the focus, these widgets keep every plain key for themselves, and those keep a few.
TYPING = ("TEntry", "Listbox")
ARROW_KEYS = ("Left", "Right", "Up", "Down")
OWN_KEYS = {
    "TButton": ("Return",),
    "TRadiobutton": ("space",),
    "TCombobox": ("Up", "Down"),
    "TMenubutton": ("space",),
    "TScale": ARROW_KEYS,
    "TNotebook": ARROW_KEYS,
}
MENUS = ("File", "Edit", "Run", "Debug", "View", "Class", "Lessons", "Help")


@dataclass
class Command:
    name: str
    label: str
    run: Callable[[], object]
    menu: str = ""  # "File", or "File/Export" for a submenu
    keys: Sequence[str] = ()  # in Tk's words, with Mod for Ctrl or Cmd; see keys.py
    enabled: Callable[[], object] = lambda: True
    checked: Callable[[], object] | None = None
    divider: bool = False  # whether a line goes above it in its menu

    @property
    def shortcut(self) -> str:
        return keys.label(keys.on_this_system(self.keys)[0]) if self.keys else ""


class Commands:
    """A window's commands, with the menus, keys and buttons that run them."""

    def __init__(self, root: tk.Tk, home: Callable[[], tk.Misc]) -> None:
        self.root, self.home = root, home
        self.all: dict[str, Command] = {}
        self.bar = ttk.Menu(root)
        self._menus: dict[str, tk.Menu] = {}
        self._generated: dict[str, Callable[[], Sequence[Command]]] = {}
        self._by_key: dict[str, list[Command]] = {}
        self._buttons: list[tuple[Command, Any]] = []
        self._states: dict[Any, bool] = {}
        self._ticks: dict[str, tk.BooleanVar] = {}
        for name in MENUS:
            self._menu(name)
        root.configure(menu=self.bar)
        root.bind("<Key>", self._pressed)
        # After a click the keys go back to the run; a control keeps them only when it is reached with Tab.
        root.bind("<Button-1>", self._release_focus, add="+")

    def add(self, *commands: Command) -> None:
        for command in commands:
            self.all[command.name] = command
            for key in keys.on_this_system(command.keys):
                self._by_key.setdefault(key, []).append(command)
            if "/" in command.menu and command.menu not in self._menus:
                self.submenu(command.menu, list)

    def submenu(self, path: str, entries: Callable[[], Sequence[Command]]) -> None:
        """A menu whose first entries are made each time it opens."""
        self._generated[path] = entries
        if "/" in path:
            parent, label = path.split("/")
            self.all[path] = Command(path, label, list, parent)
            self._menu(path)

    def invoke(self, name: str) -> None:
        if self.all[name].enabled():
            self.all[name].run()

    def _menu(self, path: str) -> tk.Menu:
        if path not in self._menus:
            parent = self._menu(path.split("/")[0]) if "/" in path else self.bar
            self._menus[path] = ttk.Menu(parent, postcommand=lambda: self.fill_menu(path))
            if parent is self.bar:
                self.bar.add_cascade(label=path, menu=self._menus[path], underline=0)
        return self._menus[path]

    def fill_all(self) -> None:
        """Menus are filled as they open, but macOS may not open one that is empty."""
        for name in MENUS:
            if self._menus[name].index("end") is None:
                self.fill_menu(name)

    def fill_menu(self, path: str) -> tk.Menu:
        generated = self._generated.get(path, list)()
        return self.fill(self._menus[path], [*generated, *(c for c in self.all.values() if c.menu == path)])

    def fill(self, menu: tk.Menu, commands: Sequence[Command]) -> tk.Menu:
        menu.delete(0, "end")
        for index, command in enumerate(commands or [Command("", "None yet", list, enabled=bool)]):
            if command.divider and index:
                menu.add_separator()
            options: dict[str, Any] = {"label": command.label, "state": "normal" if command.enabled() else "disabled"}
            if command.name in self._menus:
                menu.add_cascade(menu=self.fill_menu(command.name), **options)
                continue
            options |= {"command": command.run, "accelerator": command.shortcut}
            if command.checked:
                if command.name not in self._ticks:
                    self._ticks[command.name] = tk.BooleanVar(self.root)
                self._ticks[command.name].set(bool(command.checked()))
                menu.add_checkbutton(variable=self._ticks[command.name], **options)
            else:
                menu.add_command(**options)
        return menu

    def button(self, parent: tk.Misc, name: str, **options: Any) -> ttk.Button:
        command = self.all[name]
        button = ttk.Button(parent, command=lambda: self.invoke(name), **options)
        tip = BUTTON_TIPS.get(name, command.label.rstrip("…"))
        if command.keys:
            tip += f"  ({command.shortcut})"
        ttk.ToolTip(button, text=tip, delay=600, padding=4)
        self._buttons.append((command, button))
        return button

    def refresh(self) -> None:
        for command, button in self._buttons:
            if self._states.get(button) != (enabled := bool(command.enabled())):
                self._states[button] = enabled
                button.state(["!disabled" if enabled else "disabled"])

    def _pressed(self, event: tk.Event) -> str | None:
        key = next((key for key in keys.meanings(event) if key in self._by_key), None)
        if key is None:
            return None
        kind = event.widget.winfo_class() if isinstance(event.widget, tk.Misc) else "Listbox"
        if (kind in TYPING and keys.is_for_typing(key)) or key in OWN_KEYS.get(kind, ()):
            return None
        # Several commands may share a key, in modes that exclude each other.
        for command in self._by_key[key]:
            if command.enabled():
                command.run()
                return "break"
        return None

    def _release_focus(self, event: tk.Event) -> None:
        if isinstance(event.widget, tk.Misc) and event.widget.winfo_class() not in (
            "TEntry",
            "TCombobox",
            "Menu",
            "TMenubutton",
        ):
            self.home().focus_set()
