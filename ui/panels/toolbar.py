"""A row of controls that drops the ones it can spare, in order, rather than clip the rest."""

import tkinter as tk

import ttkbootstrap as ttk


class Toolbar(ttk.Frame):
    def __init__(self, parent: tk.Misc) -> None:
        super().__init__(parent, padding=(8, 5))
        self.spare: list[tk.Widget] = []  # the first to go comes first
        self.bind("<Configure>", lambda _: self.fit())

    def fit(self) -> None:
        widths = {
            child: child.winfo_reqwidth() + 6
            for child in self.winfo_children()
            if isinstance(child, tk.Widget) and (child.winfo_manager() or child in self.spare)
        }
        excess = sum(widths.values()) + 16 - self.winfo_width()
        for widget in self.spare:
            if excess > 0:
                widget.grid_remove()
            else:
                widget.grid()
            excess -= widths[widget]
