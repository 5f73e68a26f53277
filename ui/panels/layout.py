"""Where each panel goes, for a window's size and a world's shape. The world gets all the room that can be spared."""

from collections.abc import Collection
from typing import NamedTuple

from training.formats.lesson import PANELS
from ui.drawing.chart import Box
from ui.drawing.theme import Theme

GAP = 6
Boxes = dict[str, Box]  # under "world 0", "tables 0", the same for a second agent, "sliders", "charts" and "step"


class Needs(NamedTuple):
    """What one agent's panels would like."""

    aspect: float  # the picture's width, for a height of 1
    tables: float  # the tables' natural width


def table_width(needs: Needs, theme: Theme, width: float, height: float) -> float:
    """Their natural width, and some more where the picture has no use for it."""
    spare = width - height * needs.aspect - 2 * theme.size
    return min(0.6 * width, max(needs.tables, min(spare, 1.4 * needs.tables)))


def arrange(agents: list[Needs], shown: Collection[str], theme: Theme, width: int, height: int, sliders: int) -> Boxes:
    """Of the arrangements that suit these panels, the one with the largest picture."""
    needs, alone = max(agents, key=lambda each: each.tables), len(agents) == 1
    sliders *= "sliders" in shown
    lower = min(13.5 * theme.line, (0.43 if alone or "tables" not in shown else 0.36) * height)
    split = height - (lower if {"charts", "step"} & set(shown) else sliders)
    below = _strip(shown, width, split, height, sliders)
    tables = table_width(needs, theme, width, split / len(agents) * (1.15 if alone else 1)) * ("tables" in shown)
    choices = [_in_rows(len(agents), width, split, tables) | below]
    if len(agents) == 2:
        rows = (9.5 * theme.line if split > 20 * theme.line else 0.45 * split) * ("tables" in shown)
        if tables and width > 90 * theme.size:
            choices.append(_abreast(width, split, min(0.85 * needs.tables, 0.32 * width)) | below)
        choices.append(_in_columns(width, split, rows) | below)
    if alone and all(panel in shown for panel in PANELS):
        # The maze may take height from the chart beneath it or, on a wide screen, a whole column.
        short = max(split, height - sliders - 8.5 * theme.line)
        left = min(width - max(54 * theme.size, needs.tables), (height - sliders) * needs.aspect)
        choices += [
            _tall(width - max(tables, 33 * theme.size), short, split, width, height, sliders),
            _wide(left, split, width, height, sliders),
        ]

    def picture_height(boxes: Boxes) -> float:
        left, top, right, bottom = boxes["world 0"]
        return min((right - left) / needs.aspect, bottom - top - len(agents) * theme.line)

    return max(choices, key=picture_height)


def beside_a_guest(agents: list[Needs], theme: Theme, width: int, height: int, sliders: int) -> Boxes:
    """One large panel on the right. The pictures share the left, with the tables too where one agent leaves room."""
    edge = max(0.27 * width, min(width - 56 * theme.size, 0.42 * width))
    foot = height - sliders
    boxes = {"guest": (edge, 0, width, height), "sliders": (0, foot, edge - GAP, height)}
    picture = max(edge / agents[0].aspect + 3 * theme.line, 0.5 * foot)
    if len(agents) == 1 and foot - picture > 8 * theme.line and edge > 0.75 * agents[0].tables:
        return boxes | {"world 0": (0, 0, edge - GAP, picture), "tables 0": (0, picture, edge - GAP, foot)}
    return boxes | {name: box for name, box in _in_rows(len(agents), edge, foot, 0).items() if name.startswith("world")}


def _strip(shown: Collection[str], width: float, top: float, bottom: float, sliders: float) -> Boxes:
    middle = width * (1 if "step" not in shown else 0.42 if "charts" in shown or sliders else 0)
    boxes = {
        "sliders": (0, top, middle - GAP, top + sliders),
        "charts": (0, top + sliders, middle - GAP, bottom),
        "step": (middle, top, width, bottom),
    }
    return {name: box for name, box in boxes.items() if name in shown}


def _in_rows(count: int, width: float, height: float, tables: float) -> Boxes:
    boxes: Boxes = {}
    for index in range(count):
        top, bottom = index * height / count, (index + 1) * height / count - GAP / 2
        boxes[f"world {index}"] = 0, top, width - tables - GAP, bottom
        boxes[f"tables {index}"] = width - tables, top, width, bottom
    return boxes


def _in_columns(width: float, height: float, tables: float) -> Boxes:
    boxes: Boxes = {}
    for index, left in enumerate((0, (width + GAP) / 2)):
        right = left + (width - GAP) / 2
        boxes[f"world {index}"] = left, 0, right, height - tables
        boxes[f"tables {index}"] = left, height - tables, right, height - GAP / 2
    return boxes


def _abreast(width: float, height: float, tables: float) -> Boxes:
    boxes = _in_columns(width, height, 0)
    for index in range(2):
        left, _, right, _ = boxes[f"world {index}"]
        boxes[f"world {index}"] = left, 0, right - tables, height
        boxes[f"tables {index}"] = right - tables, 0, right, height - GAP / 2
    return boxes


def _tall(edge: float, foot: float, split: float, width: float, height: float, sliders: float) -> Boxes:
    return {
        "world 0": (0, 0, edge - GAP, foot),
        "sliders": (0, foot, edge - GAP, foot + sliders),
        "charts": (0, foot + sliders, edge - GAP, height),
        "tables 0": (edge, 0, width, split - GAP / 2),
        "step": (edge, split, width, height),
    }


def _wide(edge: float, split: float, width: float, height: float, sliders: float) -> Boxes:
    middle = edge + 0.38 * (width - edge)
    return _tall(edge, height - sliders, split, width, height, sliders) | {
        "charts": (edge, split, middle - GAP, height),
        "step": (middle, split, width, height),
    }
