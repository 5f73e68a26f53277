"""A canvas that shows a sketch. It reuses its items and tells Tk only what differs from the last one."""

import tkinter as tk
from collections.abc import Callable
from dataclasses import dataclass, field
from io import BytesIO
from tkinter.font import nametofont
from typing import Any

from ui.drawing import icons
from ui.drawing.sketch import Shape, Sketch, depth
from ui.drawing.theme import Theme
from ui.drawing.viewstate import Spot, ViewState
from ui.panels.wheel import bind_wheel

MOST_ICONS = 600


@dataclass
class View:
    """What the panels of one window share."""

    theme: Theme
    viewing: ViewState = field(default_factory=ViewState)
    changed: Callable[[], None] = lambda: None  # call after changing either


def measurer(root: tk.Misc) -> Callable[[str, int, bool], float]:
    """Text widths as sums of remembered character widths, since asking Tk for each text is slow."""
    family = nametofont("TkDefaultFont", root).actual("family")
    widths: dict[tuple[str, int, bool], int] = {}

    def measure(text: str, size: int, bold: bool) -> float:
        total = 0
        for letter in text:
            if (key := (letter, size, bold)) not in widths:
                widths[key] = root.tk.getint(root.tk.call("font", "measure", _font(family, size, bold), letter))
            total += widths[key]
        return total

    return measure


def _font(family: str, size: int, bold: bool) -> tuple[Any, ...]:
    return family, -size, "bold" if bold else "normal"


class SketchCanvas(tk.Canvas):
    def __init__(self, parent: tk.Misc, view: View, **options: Any) -> None:
        super().__init__(parent, highlightthickness=0, width=1, height=1, **options)
        self.view = view
        self._family = nametofont("TkDefaultFont", self).actual("family")
        self._items: dict[tuple[int, str], list[int]] = {}
        self._drawn: dict[tuple[int, str], list[Shape]] = {}
        self._icons: dict[tuple[Any, ...], tk.PhotoImage] = {}
        self._photo = tk.PhotoImage(master=self)
        self._page = ""
        self.bind("<Configure>", lambda _: self.redraw())
        self.bind("<Map>", lambda _: self.redraw())

    def paint(self, sketch: Sketch) -> None:
        raise NotImplementedError

    def new_sketch(self) -> Sketch:
        return Sketch(self.view.theme, self.winfo_width(), self.winfo_height())

    def redraw(self) -> None:
        sketch = self.new_sketch()
        if self._page != sketch.colours.page:
            self._page = sketch.colours.page
            self.configure(background=self._page)
        if self.winfo_viewable():
            if sketch.width > 8 and sketch.height > 8:
                self.paint(sketch)
            self._show(sketch)

    def _show(self, sketch: Sketch) -> None:
        if len(self._icons) > MOST_ICONS:
            self.delete("all")
            self._items, self._drawn, self._icons = {}, {}, {}
        call, name, restack = self.tk.call, str(self), False
        for group in self._items.keys() | sketch.groups.keys():
            shapes, drawn, items = (
                sketch.groups.get(group, []),
                self._drawn.get(group, []),
                self._items.setdefault(group, []),
            )
            if shapes == drawn:
                continue
            kind = group[1]
            for item, shape, old in zip(items, shapes, drawn):
                if shape != old:
                    if shape[0] != old[0]:
                        call(name, "coords", item, shape[0])
                    if shape[1] != old[1]:
                        call(name, "itemconfigure", item, *self._item_options(kind, shape[1]))
            for points, style in shapes[len(items) :]:
                made = "image" if kind in ("icon", "raster") else kind
                items.append(
                    call(name, "create", made, points, "-tags", f"{kind}{group[0]}", *self._item_options(kind, style))
                )
                restack = True
            if len(items) > len(shapes):
                self.delete(*items[len(shapes) :])
                del items[len(shapes) :]
            self._drawn[group] = shapes
        if restack:
            for layer, kind in sorted(self._items, key=depth):
                self.tag_raise(f"{kind}{layer}")

    def _item_options(self, kind: str, style: tuple[Any, ...]) -> tuple[Any, ...]:
        if kind == "text":
            text, fill, size, anchor, bold = style
            return "-text", text, "-fill", fill, "-font", _font(self._family, size, bold), "-anchor", anchor
        if kind == "line":
            fill, width, dashed, arrow = style
            return (
                "-fill",
                fill,
                "-width",
                width,
                "-dash",
                (3, 3) if dashed else "",
                "-arrow",
                "last" if arrow else "none",
            )
        if kind == "icon":
            if style not in self._icons:
                icons.render(*style).save(png := BytesIO(), "PNG", compress_level=0)
                self._icons[style] = tk.PhotoImage(master=self, data=png.getvalue(), format="png")
            return "-image", self._icons[style].name
        if kind == "raster":
            width, height, pixels = style
            if (self._photo.width(), self._photo.height()) != (width, height):
                self._photo.configure(width=width, height=height)
            self.tk.call(self._photo.name, "put", b"P6 %d %d 255\n" % (width, height) + pixels, "-format", "ppm")
            return "-image", self._photo.name, "-anchor", "nw"
        return "-fill", style[0], "-outline", style[1], "-width", style[2]

    def on_wheel(self, turn: Callable[[float, Any], None]) -> None:
        bind_wheel(self, turn)

    def hover(self, spot: Spot | None) -> None:
        if spot != self.view.viewing.hover:
            self.view.viewing.hover = spot
            self.view.changed()
