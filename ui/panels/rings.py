"""Frames drawn over the window, around whatever is being pointed at."""

import tkinter as tk
from collections.abc import Sequence

Box = tuple[float, float, float, float]  # left, top, right and bottom, on the screen


def box_of(*widgets: tk.Misc) -> Box | None:
    """Around those of them that are on show."""
    boxes = [
        (w.winfo_rootx(), w.winfo_rooty(), w.winfo_rootx() + w.winfo_width(), w.winfo_rooty() + w.winfo_height())
        for w in widgets
        if w.winfo_viewable()
    ]
    if not boxes:
        return None
    lefts, tops, rights, bottoms = zip(*boxes)
    return min(lefts), min(tops), max(rights), max(bottoms)


def box_within(widget: tk.Misc, box: Sequence[float]) -> Box | None:
    """From a widget's own pixels. It is cut to the widget, and is None if its middle lies outside."""
    left, top, right, bottom = box
    x, y, width, height = widget.winfo_rootx(), widget.winfo_rooty(), widget.winfo_width(), widget.winfo_height()
    if not (widget.winfo_viewable() and 0 <= left + right <= 2 * width and 0 <= top + bottom <= 2 * height):
        return None
    return x + max(0, left), y + max(0, top), x + min(width, right), y + min(height, bottom)


class Rings:
    """Each ring is four thin bars, since Tk has no see-through widget. What is inside can still be clicked."""

    def __init__(self, root: tk.Misc) -> None:
        self.root = root
        self.boxes: list[Box] = []
        self._bars: list[tk.Frame] = []
        self._drawn: object = None

    def show(self, boxes: list[Box], colour: str, thickness: int) -> None:
        x, y = self.root.winfo_rootx(), self.root.winfo_rooty()
        bars = [bar for box in boxes for bar in _bars(box, thickness)]
        places = [(round(left - x), round(top - y), round(width), round(height)) for left, top, width, height in bars]
        self.boxes = boxes
        if (places, colour) == self._drawn:
            return
        self._drawn = places, colour
        self._bars += [tk.Frame(self.root) for _ in range(len(places) - len(self._bars))]
        for bar, (left, top, width, height) in zip(self._bars, places):
            bar.configure(background=colour)
            bar.place(x=left, y=top, width=width, height=height)
            bar.lift()
        for bar in self._bars[len(places) :]:
            bar.place_forget()


def _bars(box: Box, thickness: int) -> list[Box]:
    """Left, top, width and height. They lie mostly outside the box, so as not to cover what is in it."""
    out = thickness - 1
    left, top, width, height = box[0] - out, box[1] - out, box[2] - box[0] + 2 * out, box[3] - box[1] + 2 * out
    return [
        (left, top, width, thickness),
        (left, top + height - thickness, width, thickness),
        (left, top, thickness, height),
        (left + width - thickness, top, thickness, height),
    ]
