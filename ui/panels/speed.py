"""The speed slider."""

import tkinter as tk
from collections.abc import Callable
from math import inf

import ttkbootstrap as ttk

from ui.text.numbers import compact

SPEEDS = (1, 2, 5, 10, 20, 50, 100, 1000, 10_000, inf)  # steps a second


class SpeedControl(ttk.Frame):
    def __init__(self, parent: tk.Misc, changed: Callable[[float, bool], None] = lambda speed, by_user: None) -> None:
        super().__init__(parent)
        self.changed = changed
        self.speed: float = SPEEDS[0]
        self.scale = ttk.Scale(self, to=len(SPEEDS) - 1, length=100, command=lambda x: self._choose(round(float(x))))
        self.label = ttk.Label(self, width=10)
        self.scale.pack(side="left", padx=(0, 6))
        self.label.pack(side="left")
        ttk.ToolTip(self.scale, text="Speed, in steps a second", delay=600)

    def set_speed(self, speed: float, by_user: bool = True) -> None:
        """The slowest speed on the slider that is at least this one."""
        self._choose(sum(known < speed for known in SPEEDS), by_user)

    def shift(self, notches: int) -> None:
        self._choose(SPEEDS.index(self.speed) + notches)

    def _choose(self, index: int, by_user: bool = True) -> None:
        index = max(0, min(index, len(SPEEDS) - 1))
        self.speed = speed = SPEEDS[index]
        self.scale.configure(value=index)
        self.label.configure(
            text="flat out" if speed == inf else f"{compact(speed)} {'steps' if speed > 1 else 'step'}/s"
        )
        self.changed(speed, by_user)
