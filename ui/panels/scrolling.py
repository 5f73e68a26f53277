"""A surface that draws only the rows in view, with a scrollbar when they do not all fit."""

import tkinter as tk

import ttkbootstrap as ttk

from ui.panels.canvas import SketchCanvas, View


class Scrolling(SketchCanvas):
    """Place its `frame`, not the surface itself."""

    def __init__(self, parent: tk.Misc, view: View) -> None:
        self.frame = ttk.Frame(parent)
        super().__init__(self.frame, view)
        self.bar = ttk.Scrollbar(self.frame, command=self._scrolled, takefocus=False)
        # The bar's room is always kept, so that the rows do not move when it appears.
        self.pack(fill="both", expand=True, padx=(0, self.bar.winfo_reqwidth()))
        self._first = 0.0
        self._rows = self._capacity = 1
        self._thumb = (0.0, 1.0)
        self.on_wheel(lambda notches, _: self.scroll_to(self._first - 3 * notches))

    @property
    def first(self) -> int:
        return round(self._first)

    def rows_in_view(self, rows: int, capacity: int, keep: int | None = None) -> range:
        """Scrolls as little as it takes to show the row `keep`."""
        self._rows, self._capacity = max(1, rows), capacity
        if keep is not None and not self.first <= keep < self.first + capacity:
            self._first = keep - capacity // 2
        self._first = max(0, min(self._first, rows - capacity))
        thumb = self.first / self._rows, min(1.0, (self.first + capacity) / self._rows)
        if thumb != self._thumb:
            self._thumb = thumb
            self.bar.set(*thumb)
            if thumb == (0, 1):
                self.bar.place_forget()
            else:
                self.bar.place(relx=1, relheight=1, anchor="ne")
        return range(self.first, min(rows, self.first + capacity))

    def scroll_to(self, row: float) -> None:
        self._first = row
        self.redraw()

    def _scrolled(self, how: str, amount: str, unit: str = "") -> None:
        jump = self._capacity if unit == "pages" else 1
        self.scroll_to(float(amount) * self._rows if how == "moveto" else self._first + float(amount) * jump)
