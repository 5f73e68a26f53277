"""Reads back the texts that widgets show, and where they are on the screen."""

import tkinter as tk
from collections.abc import Iterator
from tkinter import ttk
from typing import NamedTuple

TALLEST_TAB, LARGEST_SWATCH = 120, 48  # in pixels, at the largest text
SWATCHES = 10  # in a key's row of tints, with the gap before it


class Box(NamedTuple):
    """A rectangle, in the screen's pixels."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def of(cls, widget: tk.Misc) -> "Box":
        x, y = widget.winfo_rootx(), widget.winfo_rooty()
        return cls(x, y, x + widget.winfo_width(), y + widget.winfo_height())

    def meets(self, other: "Box") -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )

    def distance(self, x: int, y: int) -> int:
        """0 for a point inside."""
        return max(self.left - x, x - self.right + 1, 0) + max(self.top - y, y - self.bottom + 1, 0)


class Text(NamedTuple):
    """One line of text on the screen."""

    words: str
    box: Box
    widget: tk.Misc
    font: object = None  # without one, only the box of the whole is known

    def box_of(self, start: int, end: int) -> Box:
        if self.font is None:
            return self.box
        left, right = (self.box.left + _width(self.widget, self.font, self.words[:index]) for index in (start, end))
        return self.box._replace(left=left, right=right)


def _width(widget: tk.Misc, font: object, words: str) -> int:
    return widget.tk.getint(widget.tk.call("font", "measure", font, "-displayof", widget, words))


def text_at(widget: tk.Misc, x: int, y: int) -> Text | None:
    """At a point in the widget's own pixels."""
    if isinstance(widget, tk.Canvas):
        return _item_at(widget, x, y)
    if isinstance(widget, ttk.Notebook):
        return _tab_at(widget, x, y)
    return _of_label(widget) if isinstance(widget, ttk.Label) else None


def icon_at(canvas: tk.Canvas, x: float, y: float) -> Box | None:
    """The topmost icon at a point in the canvas's own pixels. A large maze's one image is none."""
    for item in reversed(canvas.find_overlapping(x, y, x, y)):
        left, top, right, bottom = canvas.bbox(item)
        if _is(canvas, item, "image") and str(canvas.itemcget(item, "anchor")) == "center":
            across, down = canvas.winfo_rootx(), canvas.winfo_rooty()
            return Box(across + left, down + top, across + right, down + bottom)
    return None


def texts_in(widget: tk.Misc) -> Iterator[Text]:
    """Those of every canvas and label on show in a window."""
    if isinstance(widget, tk.Canvas):
        yield from (_of_item(widget, item) for item in widget.find_all() if _is(widget, item, "text"))
    elif isinstance(widget, ttk.Label) and (text := _of_label(widget)):
        yield text
    for child in widget.winfo_children():
        if child.winfo_viewable() and not isinstance(child, tk.Toplevel):
            yield from texts_in(child)


def _is(canvas: tk.Canvas, item: int, kind: str) -> bool:
    return str(canvas.type(item)) == kind


def _of_item(canvas: tk.Canvas, item: int) -> Text:
    (left, top, right, bottom), x, y = canvas.bbox(item), canvas.winfo_rootx(), canvas.winfo_rooty()
    box = Box(x + left + 1, y + top, x + right - 1, y + bottom)  # Tk adds a pixel on each side, for a cursor
    return Text(str(canvas.itemcget(item, "text")), box, canvas, canvas.itemcget(item, "font"))


def _item_at(canvas: tk.Canvas, x: int, y: int) -> Text | None:
    def between(left: float, right: float) -> list[int]:
        return [item for item in canvas.find_overlapping(left, y, right, y) if _is(canvas, item, "text")]

    items = between(x - 3, x + 3)
    if not items and (sign := icon_at(canvas, x, y)):  # in a key, the words that name a sign follow it
        items = between(x, x + 1.5 * (sign.right - sign.left))
    if not items and (width := _swatch_width(canvas, x, y)):  # and those that name a row of tints come before it
        items = between(x - SWATCHES * width, x)
    point = canvas.winfo_rootx() + x, canvas.winfo_rooty() + y
    texts = [_of_item(canvas, item) for item in reversed(items)]  # the topmost first
    return min(texts, key=lambda text: text.box.distance(*point), default=None)


def _swatch_width(canvas: tk.Canvas, x: int, y: int) -> int:
    """Of a small upright rectangle at this point, or else 0."""
    boxes = [canvas.bbox(item) for item in canvas.find_overlapping(x, y, x, y) if _is(canvas, item, "rectangle")]
    return next((right - left for left, top, right, bottom in boxes if right - left < bottom - top < LARGEST_SWATCH), 0)


def _tab_at(tabs: ttk.Notebook, x: int, y: int) -> Text | None:
    def index_at(across: int, down: int) -> str:
        return str(tabs.tk.call(tabs, "identify", "tab", across, down))

    if not (index := index_at(x, y)):
        return None
    columns = [across for across in range(tabs.winfo_width()) if index_at(across, y) == index]
    rows = [down for down in range(TALLEST_TAB) if index_at(x, down) == index]
    left, top = tabs.winfo_rootx(), tabs.winfo_rooty()
    box = Box(left + columns[0], top + rows[0], left + columns[-1] + 1, top + rows[-1] + 1)
    return Text(tabs.tab(int(index), "text"), box, tabs)


def _of_label(label: ttk.Label) -> Text | None:
    """Tk does not say where it wraps a label, so one of several lines is passed over."""
    style = str(label.cget("style")) or "TLabel"
    font = str(label.cget("font")) or label.tk.call("ttk::style", "lookup", style, "-font") or "TkDefaultFont"
    words, box = str(label.cget("text")), Box.of(label)
    width = _width(label, font, words)
    if not words or "\n" in words or 0 < label.winfo_pixels(str(label.cget("wraplength")) or 0) < width:
        return None
    anchor, spare = str(label.cget("anchor")), max(0, box.right - box.left - width)
    left = box.left + (spare // 2 if anchor in ("center", "n", "s") else spare if "e" in anchor else 0)
    return Text(words, box._replace(left=left, right=left + width), label, font)
