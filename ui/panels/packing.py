"""Boxes within boxes. Each part says how much room it needs, and what is left over is shared out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf

from ui.drawing.chart import Box

GAP, GAP_BELOW = 6, 2
Boxes = dict[str, Box]


@dataclass(slots=True)
class Leaf:
    name: str
    width: float  # the least
    height: Callable[[float], float]  # the least, at a width
    stretch: float  # its share of the spare room

    def place(self, box: Box) -> Boxes:
        return {self.name: box}


class Group:
    def __init__(self, parts: Sequence["Part"]) -> None:
        self.parts = parts
        self.stretch: float = max(part.stretch for part in parts)

    def shared_out(self, least: Sequence[float], room: float, gap: int) -> list[float]:
        spare = room - sum(least) - gap * (len(least) - 1)
        per_share = spare / (sum(part.stretch for part in self.parts) or inf)
        return [size + per_share * part.stretch for size, part in zip(least, self.parts)]


class Stack(Group):
    """Parts above one another."""

    def __init__(self, parts: Sequence["Part"]) -> None:
        super().__init__(parts)
        self.width: float = max(part.width for part in parts)

    def height(self, width: float) -> float:
        return sum(part.height(width) + GAP_BELOW for part in self.parts) - GAP_BELOW

    def place(self, box: Box) -> Boxes:
        left, top, right, bottom = box
        boxes: Boxes = {}
        heights = self.shared_out([part.height(right - left) for part in self.parts], bottom - top, GAP_BELOW)
        for part, height in zip(self.parts, heights):
            boxes |= part.place((left, top, right, top + height))
            top += height + GAP_BELOW
        return boxes


class Row(Group):
    """Parts beside one another. One that cannot stretch would leave a hole beneath it, so then the row never fits."""

    def __init__(self, parts: Sequence["Part"]) -> None:
        super().__init__(parts)
        has_hole = not all(part.stretch for part in parts)
        self.width: float = inf if has_hole else sum(part.width + GAP for part in parts) - GAP

    def _widths(self, width: float) -> list[float]:
        return self.shared_out([part.width for part in self.parts], width, GAP)

    def height(self, width: float) -> float:
        return max(part.height(own) for part, own in zip(self.parts, self._widths(width)))

    def place(self, box: Box) -> Boxes:
        left, top, right, bottom = box
        boxes: Boxes = {}
        for part, width in zip(self.parts, self._widths(right - left)):
            boxes |= part.place((left, top, left + width, bottom))
            left += width + GAP
        return boxes


Part = Leaf | Stack | Row


def stack(*parts: Part | None) -> Part | None:
    """Of the parts that are there."""
    return _grouped(Stack, parts)


def row(*parts: Part | None) -> Part | None:
    return _grouped(Row, parts)


def _grouped(kind: type[Stack] | type[Row], parts: Sequence[Part | None]) -> Part | None:
    there = [part for part in parts if part]
    return kind(there) if len(there) > 1 else next(iter(there), None)


def fits(part: Part, width: float, height: float) -> bool:
    return part.width <= width and part.height(width) <= height
