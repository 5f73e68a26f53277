"""A drop-down whose entries come in groups, so that a long list stays short."""

import tkinter as tk
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import ttkbootstrap as ttk


class Group(NamedTuple):
    names: Sequence[str]
    submenu: str = ""  # without one, the names are listed as they are


class GroupedChoice(ttk.Menubutton):
    """Its menu is made each time it opens."""

    def __init__(
        self, parent: tk.Misc, width: int, groups: Callable[[], Sequence[Group]], choose: Callable[[str], None]
    ) -> None:
        super().__init__(parent, width=-width, takefocus=True)  # to Tk, a negative width is a least one
        self.groups, self.choose, self.width = groups, choose, width
        self.chosen = tk.StringVar(self)
        self.menu = ttk.Menu(self, postcommand=self.fill)
        self._submenus: dict[str, tk.Menu] = {}
        self.configure(menu=self.menu)
        self._value = ""

    def set(self, value: str) -> None:
        self._value = value
        self.configure(text=value if len(value) <= self.width + 3 else f"{value[: self.width + 1]}…")

    def get(self) -> str:
        return self._value

    def fill(self) -> None:
        self.chosen.set(self._value)
        self.menu.delete(0, "end")
        was_listed = False
        for index, (names, group) in enumerate(group for group in self.groups() if group.names):
            listed = not group
            if index and (listed or was_listed):
                self.menu.add_separator()
            menu, was_listed = self.menu if listed else self._submenu(group), listed
            for name in names:
                menu.add_radiobutton(label=name, value=name, variable=self.chosen, command=partial(self.choose, name))

    def _submenu(self, group: str) -> tk.Menu:
        if group not in self._submenus:
            self._submenus[group] = ttk.Menu(self.menu)
        self._submenus[group].delete(0, "end")
        self.menu.add_cascade(label=group, menu=self._submenus[group])
        return self._submenus[group]
