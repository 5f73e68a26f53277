"""A row of controls that moves the ones it can spare, in order, into a menu, rather than clip the rest."""

import tkinter as tk
from weakref import WeakKeyDictionary

import ttkbootstrap as ttk

PADDING = 8
LAST_COLUMN = 99


class Toolbar(ttk.Frame):
    """Its controls are placed with `grid`. A label that is spared is only left out."""

    def __init__(self, parent: tk.Misc) -> None:
        super().__init__(parent, padding=(PADDING, 5))
        self.spare: list[tk.Widget] = []  # the first to go comes first
        self.more = ttk.Menubutton(self, text="More", width=0, takefocus=True)
        self.menu = ttk.Menu(self.more, postcommand=self.fill_menu)
        self.more.configure(menu=self.menu)
        self.more.grid(row=0, column=LAST_COLUMN, padx=(4, 0))
        self.more.grid_remove()
        self._margins: WeakKeyDictionary[tk.Widget, int] = WeakKeyDictionary()
        self._in_menu: list[ttk.Button] = []
        self.bind("<Configure>", lambda _: self.fit())

    def _width_of(self, widget: tk.Widget) -> int:
        if widget.winfo_manager() == "grid":  # Tk does not tell the margins of one that is out of sight
            pad = widget.grid_info()["padx"]
            self._margins[widget] = sum(map(int, pad)) if isinstance(pad, tuple) else 2 * int(pad)
        return widget.winfo_reqwidth() + self._margins.get(widget, 4)

    def fit(self) -> None:
        controls = {*self.grid_slaves(), *self.spare} - {self.more}
        excess = sum(map(self._width_of, controls)) + 2 * PADDING - self.winfo_width()
        self._in_menu = []
        for widget in self.spare:
            if excess <= 0:
                widget.grid()
                continue
            excess -= self._width_of(widget)
            widget.grid_remove()
            if isinstance(widget, ttk.Button):
                excess += 0 if self._in_menu else self._width_of(self.more)
                self._in_menu.append(widget)
        (self.more.grid if self._in_menu else self.more.grid_remove)()

    def fill_menu(self) -> None:
        self.menu.delete(0, "end")
        for button in reversed(self._in_menu):
            label = ", ".join(str(button.cget("text")).splitlines())
            self.menu.add_command(
                label=label, command=button.invoke, state="disabled" if button.instate(["disabled"]) else "normal"
            )
