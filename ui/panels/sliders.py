"""A slider for each of the agent's settings that lies between 0 and 1."""

import tkinter as tk
from collections.abc import Callable, Mapping
from functools import partial

import ttkbootstrap as ttk

from agents.description import Setting, Value
from agents.settings import is_ignored


class Sliders(ttk.Frame):
    def __init__(self, parent: tk.Misc, change: Callable[[str, float], None]) -> None:
        super().__init__(parent)
        self.change = change
        self.scales: dict[str, tuple[Setting, ttk.Label, ttk.Scale]] = {}
        self._shown: dict[str, Value] = {}
        self._held: str | None = None
        self.columnconfigure((1, 3), weight=1, uniform="scales")

    @property
    def rows(self) -> int:
        return (len(self.scales) + 1) // 2

    def show(self, settings: tuple[Setting, ...], values: Mapping[str, Value]) -> None:
        wanted = [s for s in settings if s.live and isinstance(s.default, float) and (s.low, s.high) == (0, 1)]
        wanted = [s for s in wanted if not (s.advanced or is_ignored(s.name, values))]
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
        for index, setting in enumerate(settings):
            name = setting.name
            label = ttk.Label(self, width=6)
            scale = ttk.Scale(self, length=60, command=lambda value, name=name: self._moved(name, float(value)))
            label.grid(row=index // 2, column=2 * (index % 2), padx=(8, 0), pady=1)
            scale.grid(row=index // 2, column=2 * (index % 2) + 1, sticky="ew", padx=(0, 8))
            scale.bind("<Button-1>", partial(self._grab, name))
            scale.bind("<B1-Motion>", partial(self._grab, name))
            scale.bind("<ButtonRelease-1>", lambda _: setattr(self, "_held", None))
            for key, by in (("<Left>", -0.01), ("<Right>", 0.01), ("<Down>", -0.1), ("<Up>", 0.1)):
                scale.bind(key, partial(self._nudge, scale, by))
            for widget in (label, scale):
                ttk.ToolTip(widget, text=setting.help, delay=600)
            self.scales[name] = setting, label, scale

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
