"""A scrolling table of text whose rows can be clicked, or reached with the keys."""

import tkinter as tk
from collections.abc import Callable

from ui.drawing.listing import draw_listing, rows_that_fit
from ui.drawing.sketch import Sketch
from ui.drawing.viewstate import Spot
from ui.panels.canvas import View
from ui.panels.scrolling import Scrolling
from ui.text.explain import Listing


class ListingPanel(Scrolling):
    def __init__(self, parent: tk.Misc, view: View, listing: Callable[[], Listing | None], empty: str) -> None:
        super().__init__(parent, view)
        self.listing, self.empty = listing, empty
        self.shown: Listing | None = None
        self.lit: int | None = None
        self.on_click: Callable[[int], None] = lambda row: None
        self._kept: int | None = None
        self.bind("<Motion>", self._moved)
        self.bind("<Leave>", lambda _: self.hover(None))
        self.bind("<Button-1>", self._clicked)

    def paint(self, sketch: Sketch) -> None:
        self.shown = listing = self.listing()
        if not listing or not listing.rows:
            self.rows_in_view(1, 1)
            sketch.paragraph(8, 8, (listing and listing.caption) or self.empty, sketch.colours.faint, sketch.theme.size)
            return
        keep, self._kept = self.lit if self.lit != self._kept else None, self.lit
        self.rows_in_view(len(listing.rows), rows_that_fit(sketch, listing, sketch.height), keep)
        draw_listing(sketch, listing, (0, 0, sketch.width, sketch.height), self.first, self.lit)

    def row_at(self, event: tk.Event) -> int | None:
        line = event.y // self.view.theme.line - 1
        fits = self.shown and 0 <= line < min(self._capacity, len(self.shown.rows) - self.first)
        return self.first + line if fits else None

    def _moved(self, event: tk.Event) -> None:
        row = self.row_at(event)
        place = self.shown.places[row] if row is not None and self.shown and self.shown.places else None
        self.hover(Spot(*place) if place else None)

    def _clicked(self, event: tk.Event) -> None:
        if (row := self.row_at(event)) is not None:
            self.on_click(row)
