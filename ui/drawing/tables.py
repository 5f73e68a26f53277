"""An agent's tables side by side, sharing one column of states. Only the rows in view are drawn."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from agents.description import Table
from training.analysis.frames import AgentFrame
from ui.drawing.listing import draw_listing
from ui.drawing.sketch import Sketch
from ui.drawing.theme import Theme, share_level, tint_levels, value_limit
from ui.drawing.viewstate import Spot, ViewState, touched
from ui.text.explain import Listing
from ui.text.numbers import precise, short
from worlds.grid import ARROWS

FILLS, WORDS, BOXES = range(3)
WIDEST, GAP = "−0.000", 8
Cells = Callable[[int], Sequence[tuple[str, str]]]  # state → the text and the tint of its four cells


def natural_width(theme: Theme, panels: int = 2) -> int:
    return round(
        theme.measure("(00,00)", theme.size, False)
        + panels * (GAP + 4 * (theme.measure(WIDEST, theme.size, False) + 6))
    )


def table_states(board: AgentFrame, marks: ViewState) -> Sequence[int]:
    world = board.world
    if board.met is None or marks.all_rows:
        return world.states
    met = np.array(board.met, np.intp)
    return met[world.standable[met]].tolist()


class TableLayout:
    def __init__(self, sketch: Sketch, board: AgentFrame) -> None:
        theme, world = sketch.theme, board.world
        self.panels = board.tables.panels
        self.label_width = theme.measure(world.label(len(world.cells) - 1), theme.size, True) + 6
        count = max(1, len(self.panels))
        self.cell_width = max(1.0, (sketch.width - self.label_width - count * GAP - 2) / count / 4)
        self.size = theme.fitted(WIDEST, self.cell_width - 3, theme.size)
        self.top = 2 * theme.line
        self.row_height = theme.line + 1
        self.capacity = max(1, (sketch.height - self.top - 1) // self.row_height)

    def left(self, panel: int, action: int = 0) -> int:
        return round(self.label_width + GAP * (panel + 1) + (4 * panel + action) * self.cell_width)

    def box(self, panel: int, row: int, action: int) -> tuple[int, int, int, int]:
        y = self.top + row * self.row_height
        return self.left(panel, action), y, self.left(panel, action + 1), y + self.row_height

    def spot_at(self, x: float, y: float, states: Sequence[int]) -> Spot | None:
        row = int((y - self.top) // self.row_height)
        if not 0 <= row < len(states):
            return None
        for panel, (table, _) in enumerate(self.panels):
            if 0 <= (action := (x - self.left(panel)) / self.cell_width) < 4:
                return None if table.kind == "pending" else (states[row], int(action))
        return states[row], None


def draw_tables(
    sketch: Sketch, board: AgentFrame, marks: ViewState, layout: TableLayout, states: Sequence[int]
) -> None:
    theme, colours, step = sketch.theme, sketch.colours, touched(board.record)
    for row, s in enumerate(states):
        y = layout.top + (row + 0.5) * layout.row_height
        here = s == board.agent_at or (s == step.focus and board.agent_at is None)
        if here or (marks.hover and marks.hover[0] == s):
            sketch.rectangle(
                FILLS, (0, y - layout.row_height / 2, layout.left(0), y + layout.row_height / 2), colours.lit
            )
        colour = colours.alarm if s in marks.breakpoints else colours.ink if here else colours.faint
        sketch.text(BOXES, layout.label_width + 2, y, board.world.label(s), colour, theme.size, "e", here)
    sketch.text(WORDS, layout.label_width + 2, 1.5 * theme.line, "state", colours.faint, theme.small, "e")

    for panel, (table, data) in enumerate(layout.panels):
        left, right = layout.left(panel), layout.left(panel, 4)
        size = theme.fitted(table.title, right - left, theme.size, True)
        sketch.text(WORDS, left, 0.5 * theme.line, table.title, colours.ink, size, "w", True)
        if table.kind == "pending":
            _draw_pending(sketch, board, data, (left, theme.line, right, sketch.height))
            continue
        for a, arrow in enumerate(ARROWS):
            sketch.text(
                WORDS, layout.left(panel, a) + layout.cell_width / 2, 1.5 * theme.line, arrow, colours.ink, theme.size
            )
        cells = _cells(sketch, board, table, data, marks.limit)
        for row, s in enumerate(states):
            for a, (text, tint) in enumerate(cells(s)):
                box = x0, y0, x1, y1 = layout.box(panel, row, a)
                changed = (table.attribute, s, a) in step.changed
                sketch.rectangle(10 * panel + FILLS, box, tint, colours.page)
                ink = colours.faint if text == "0" else colours.ink
                sketch.text(10 * panel + WORDS, (x0 + x1) / 2, (y0 + y1) / 2, text, ink, layout.size)
                if changed:
                    sketch.polygon(30, (x0 + 1, y0 + 1, x0 + 8, y0 + 1, x0 + 1, y0 + 8), colours.ink)
                if (s, a) == step.current:
                    sketch.rectangle(30, box, outline=colours.ink, width=2)
                elif (s, a) == step.following:
                    sketch.dashed_box(30, box, colours.ink)
                if (table.attribute, s, a) in marks.wrong:
                    sketch.rectangle(31, box, outline=colours.alarm, width=3)
                elif (s, a) in (marks.hover, marks.selected):
                    sketch.rectangle(
                        31, box, outline=colours.accent if (s, a) == marks.hover else colours.footprint, width=2
                    )
    if len(states) + 2 <= layout.capacity:
        key = "solid box: (s,a)   dashed: (s′,a′)   ◤ just changed"
        sketch.text(BOXES, sketch.width - 4, sketch.height - 2, key, colours.faint, theme.small, "se")


def _cells(sketch: Sketch, board: AgentFrame, table: Table, data: Any, shared_limit: float | None) -> Cells:
    colours = sketch.colours
    if table.kind == "values":
        limit, tints = shared_limit or value_limit(data), colours.value_tints
        return lambda s: [(short(q), tints[n]) for q, n in zip(data[s].tolist(), tint_levels(data[s], limit).tolist())]
    if table.kind == "traces":
        scale = colours.scale(colours.trace)
        return lambda s: [(short(e := data.get((s, a), 0.0)), scale[share_level(e)]) for a in range(4)]
    if table.kind == "model":

        def remembered(s: int, a: int) -> tuple[str, str]:
            if (s, a) not in data:
                return "", colours.floor
            r, s2 = data[s, a][2:4]
            tint = colours.value_tints[tint_levels(np.array(r), board.world.largest_reward or 1.0)]
            return board.world.label(s2).strip("()") + (f" {precise(r, 1)}" if r else ""), tint

        return lambda s: [remembered(s, a) for a in range(4)]

    def chances(s: int) -> list[float]:
        if isinstance(data, np.ndarray):
            return data[s].tolist()
        best = board.tables.Q[s] == board.tables.Q[s].max()
        return (data / 4 + (1 - data) * best / max(1, best.sum())).tolist()

    greys = colours.scale(colours.rule)
    return lambda s: [(short(chance), greys[share_level(chance)]) for chance in chances(s)]


def _draw_pending(
    sketch: Sketch, board: AgentFrame, pending: list[tuple[int, int, int, float]], box: tuple[int, ...]
) -> None:
    room = max(1, (box[3] - box[1]) // sketch.theme.line - 1)
    rows = [(f"{number:,}", board.world.label(s), ARROWS[a], r) for number, s, a, r in pending[-room:]]
    draw_listing(sketch, Listing(("", "s", "a", "r"), rows), box)
