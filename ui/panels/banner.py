"""A message across the top of the window, with buttons. It never blocks."""

import tkinter as tk
from collections.abc import Callable, Sequence

import ttkbootstrap as ttk

Choice = tuple[str, Callable[[], object]]


class Banner(ttk.Frame):
    def __init__(self, parent: tk.Misc, row: int, style: str) -> None:
        super().__init__(parent, style=f"{style}.TFrame", padding=(8, 4))
        self.row, self.kind, self.usual_style = row, "", style
        self.label = ttk.Label(self, style=f"{style}.TLabel", justify="left")
        self.buttons = ttk.Frame(self, style=f"{style}.TFrame")
        self.buttons.pack(side="right", anchor="n")
        self.label.pack(fill="x", padx=(0, 8))
        self.label.bind("<Configure>", lambda event: self.label.configure(wraplength=max(100, event.width)))

    @property
    def text(self) -> str:
        return self.label.cget("text") if self.kind else ""

    def show(
        self, text: str, choices: Sequence[Choice] = (), kind: str = "message", columns: int = 4, style: str = ""
    ) -> None:
        """`kind` lets whoever put a message up take it down again, and no other."""
        self.kind, style = kind, style or self.usual_style
        for widget in (self, self.buttons, self.label):
            widget.configure(style=f"{style}.{widget.winfo_class()}")
        for button in self.buttons.winfo_children():
            button.destroy()
        for index, (label, action) in enumerate([*choices, ("Close", self.hide)]):
            button = ttk.Button(self.buttons, text=label, command=action, padding=(7, 2), bootstyle="outline")
            button.grid(row=index // columns, column=index % columns, padx=2, pady=1, sticky="ew")
        self.buttons.update_idletasks()
        self.label.configure(
            text=text, wraplength=max(100, self.master.winfo_width() - self.buttons.winfo_reqwidth() - 28)
        )
        self.grid(row=self.row, column=0, sticky="ew")

    def hide(self, kind: str | None = None) -> None:
        if self.kind and kind in (None, self.kind):
            self.kind = ""
            self.grid_remove()
