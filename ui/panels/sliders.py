"""A slider for each of the agent's settings that lies between 0 and 1."""

import tkinter as tk
from collections.abc import Callable, Mapping
from functools import partial

import ttkbootstrap as ttk

from agents.description import Setting, Value
from agents.settings import is_ignored
from ui.panels.root import PANEL_FONT


def with_sliders(settings: tuple[Setting, ...], values: Mapping[str, Value]) -> list[Setting]:
    shares = [s for s in settings if s.live and isinstance(s.default, float) and (s.low, s.high) == (0, 1)]
    return [s for s in shares if not (s.advanced or is_ignored(s.name, values))]


class Sliders(ttk.Frame):
    def __init__(self, parent: tk.Misc, change: Callable[[str, float], None]) -> None:
        super().__init__(parent)
        self.change = change
        self.scales: dict[str, tuple[Setting, ttk.Label, ttk.Scale]] = {}
        self._shown: dict[str, Value] = {}
        self._held: str | None = None
        self._columns = 2

    def set_columns(self, columns: int) -> None:
        self._columns = columns
        for column in range(1, max(2 * columns, self.grid_size()[0]), 2):
            in_use = column < 2 * columns
            self.columnconfigure(column, weight=int(in_use), uniform="scales" if in_use else "")
        for index, (_, label, scale) in enumerate(self.scales.values()):
            row, column = divmod(index, columns)
            label.grid(row=row, column=2 * column, padx=(8, 0), pady=1, sticky="w")
            scale.grid(row=row, column=2 * column + 1, sticky="ew", padx=(0, 8))

    def show(self, settings: tuple[Setting, ...], values: Mapping[str, Value]) -> None:
        wanted = with_sliders(settings, values)
        if wanted != [setting for setting, _, _ in self.scales.values()]:
            self._build(wanted)
        for name, (setting, label, scale) in self.scales.items():
            if values[name] != self._shown.get(name) and name != self._held:
                self._shown[name] = values[name]
                label.configure(text=setting.shown(values[name]))
                scale.configure(value=float(values[name]))

    def _build(self, settings: list[Setting]) -> None:
        for child in self.winfo_children():
            child.destroy()
        self.scales, self._shown, self._held = {}, {}, None
        for setting in settings:
            name = setting.name
            label = ttk.Label(self, width=-6, font=PANEL_FONT)
            scale = ttk.Scale(self, length=20, command=lambda value, name=name: self._moved(name, float(value)))
            scale.bind("<Button-1>", partial(self._grab, name))
            scale.bind("<B1-Motion>", partial(self._grab, name))
            scale.bind("<ButtonRelease-1>", lambda _: setattr(self, "_held", None))
            for key, by in (("<Left>", -0.01), ("<Right>", 0.01), ("<Down>", -0.1), ("<Up>", 0.1)):
                scale.bind(key, partial(self._nudge, scale, by))
            for widget in (label, scale):
                ttk.ToolTip(widget, text=setting.help, delay=600)
            self.scales[name] = setting, label, scale
        self.set_columns(self._columns)

    def _grab(self, name: str, event: tk.Event) -> str:
        """Tk would move by 1 on a click beside the knob, which here is the whole range."""
        self._held, scale = name, self.scales[name][2]
        scale.set(scale.get(event.x, event.y))
        return "break"

    def _nudge(self, scale: ttk.Scale, by: float, _: tk.Event) -> str:
        scale.set(scale.get() + by)
        return "break"

    def _moved(self, name: str, position: float) -> None:
        setting, label, _ = self.scales[name]
        if (value := round(position, 2)) != self._shown.get(name):
            self._shown[name] = value
            label.configure(text=setting.shown(value))
            self.change(name, value)
