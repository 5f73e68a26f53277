"""Where each panel goes, for a window's size and a map's shape. The maze gets as much room as the others can spare."""

from collections.abc import Collection

from training.analysis.frames import AgentFrame
from training.formats.lesson import PANELS
from ui.drawing.chart import Box
from ui.drawing.tables import natural_width
from ui.drawing.theme import Theme
from worlds.slots import Slots

GAP = 6
Boxes = dict[str, Box]  # under "stage 0", "tables 0", the same for a second board, "sliders", "charts" and "step"


def table_width(board: AgentFrame, theme: Theme, width: float, height: float) -> float:
    """Their natural width, and some more where the maze has no use for it."""
    if isinstance(board.world, Slots):
        return min(26 * theme.size, 0.38 * width)
    if not board.tables.panels:
        return 0
    natural = natural_width(theme, len(board.tables.panels))
    spare = width - height * board.world.cols / board.world.rows - 2 * theme.size
    return min(0.6 * width, max(natural, min(spare, 1.4 * natural)))


def arrange(
    boards: list[AgentFrame], shown: Collection[str], theme: Theme, width: int, height: int, sliders: int
) -> Boxes:
    """Of the arrangements that suit these panels, the one with the largest maze."""
    board, alone = boards[0], len(boards) == 1
    sliders *= "sliders" in shown
    lower = min(13.5 * theme.line, (0.43 if alone or "tables" not in shown else 0.36) * height)
    split = height - (lower if {"charts", "step"} & set(shown) else sliders)
    below = _strip(shown, width, split, height, sliders)
    tables = table_width(board, theme, width, split / len(boards) * (1.15 if alone else 1)) * ("tables" in shown)
    choices = [_in_rows(len(boards), width, split, tables) | below]
    if not alone:
        rows = (9.5 * theme.line if split > 20 * theme.line else 0.45 * split) * ("tables" in shown)
        if tables and width > 90 * theme.size:
            choices.append(_abreast(width, split, 0.85 * natural_width(theme)) | below)
        choices.append(_in_columns(width, split, rows) | below)
    if isinstance(board.world, Slots):
        return choices[-1 if "tables" not in shown else 0]
    if alone and all(panel in shown for panel in PANELS):
        # The maze may take height from the chart beneath it or, on a wide screen, a whole column.
        short = max(split, height - sliders - 8.5 * theme.line)
        left = min(width - 54 * theme.size, (height - sliders) * board.world.cols / board.world.rows)
        choices += [
            _tall(width - tables, short, split, width, height, sliders),
            _wide(left, split, width, height, sliders),
        ]

    def cell(boxes: Boxes) -> float:
        left, top, right, bottom = boxes["stage 0"]
        return min((right - left) / board.world.cols, (bottom - top - len(boards) * theme.line) / board.world.rows)

    return max(choices, key=cell)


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
        boxes[f"stage {index}"] = 0, top, width - tables - GAP, bottom
        boxes[f"tables {index}"] = width - tables, top, width, bottom
    return boxes


def _in_columns(width: float, height: float, tables: float) -> Boxes:
    boxes: Boxes = {}
    for index, left in enumerate((0, (width + GAP) / 2)):
        right = left + (width - GAP) / 2
        boxes[f"stage {index}"] = left, 0, right, height - tables
        boxes[f"tables {index}"] = left, height - tables, right, height - GAP / 2
    return boxes


def _abreast(width: float, height: float, tables: float) -> Boxes:
    boxes = _in_columns(width, height, 0)
    for index in range(2):
        left, _, right, _ = boxes[f"stage {index}"]
        boxes[f"stage {index}"] = left, 0, right - tables, height
        boxes[f"tables {index}"] = right - tables, 0, right, height - GAP / 2
    return boxes


def _tall(edge: float, foot: float, split: float, width: float, height: float, sliders: float) -> Boxes:
    return {
        "stage 0": (0, 0, edge - GAP, foot),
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
