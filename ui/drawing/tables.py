"""An agent's tables side by side, sharing one column of names. Only the rows in view are drawn."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from agents.facts import Credit, Place
from training.analysis.frames import AgentFrame
from training.engine.sheets import Listed, Numbers, Sheet, Traces
from ui.drawing.cells import Cell, cells_of, listing_of
from ui.drawing.listing import draw_listing
from ui.drawing.sketch import Sketch
from ui.drawing.theme import Theme
from ui.drawing.viewstate import Spot, Touched, ViewState
from ui.text.numbers import ALMOST_0, brief
from worlds.finite import World

FILLS, WORDS, CHANGES, NAMES = range(4)
BOXES = 100
WIDEST, WIDEST_WITHOUT_ZERO, GAP = "−0.000", "−.000", 8
MOST_ACROSS = 10  # actions that can stand side by side
FEW_ACTIONS = 5  # these stay side by side, however narrow the panel
SMALLEST_NUMBERS = 8
ROOMY_ROW = 2.25  # in type sizes
MOST_WIDTH = 9  # of a cell, in type sizes: a wider one is hard to follow from its row's name
TITLE_CELLS, LISTED_CELLS = 2.4, 4  # the widths that a title and a list need, in cells that just hold a number
KEY = "{}   small: this step's change"


def _has_pairs(sheets: Sequence[Sheet]) -> bool:
    return any(sheet.table.by != "state" for sheet in sheets)


def lists_pairs(world: World, sheets: Sequence[Sheet]) -> bool:
    """Whether each pair needs a row of its own, since the actions are many or most states lack most of them."""
    if not _has_pairs(sheets):
        return False
    sparse = len(world.actions) > 3 and 2 * world.offered.sum() <= len(world.states) * len(world.actions)
    return world.size == 1 or len(world.actions) > MOST_ACROSS or bool(sparse)


def _has_lone_columns(world: World, sheets: Sequence[Sheet], by_pair: bool) -> bool:
    """Whether each table is one column wide, so that its cells have to be as wide as its title."""
    has_one_action = by_pair or len(world.actions) == 1
    return all(has_one_action or sheet.table.by == "state" for sheet in sheets if not isinstance(sheet, Listed))


def _spans(world: World, sheets: Sequence[Sheet], by_pair: bool) -> list[float]:
    """Each sheet's width, in cells."""
    across = 1 if by_pair else len(world.actions)
    listed = LISTED_CELLS / TITLE_CELLS if _has_lone_columns(world, sheets, by_pair) else LISTED_CELLS
    return [listed if isinstance(sheet, Listed) else 1 if sheet.table.by == "state" else across for sheet in sheets]


def _name_width(world: World, theme: Theme, by_pair: bool) -> tuple[float, float]:
    """Of the column of states, and of that of actions."""
    states = world.states[:: 1 + len(world.states) // 100] + world.states[-1:]
    widths = [
        min(11 * theme.size, theme.measure(max(names, key=len), theme.size, True)) + 6
        for names in ([*map(world.label, states), "state"], [*world.symbols, "act."])
    ]
    return 0 if world.size == 1 else widths[0], widths[1] + 4 if by_pair else 0


def natural_width(world: World, sheets: Sequence[Sheet], theme: Theme) -> float:
    return _width(world, sheets, theme, lists_pairs(world, sheets), theme.size)


def least_width(world: World, sheets: Sequence[Sheet], theme: Theme) -> float:
    """With the numbers as small as they can well be read, and a row for each pair if the actions are many."""
    by_pair = lists_pairs(world, sheets) or (len(world.actions) > FEW_ACTIONS and _has_pairs(sheets))
    return _width(world, sheets, theme, by_pair, max(SMALLEST_NUMBERS, round(0.62 * theme.size)))


def _width(world: World, sheets: Sequence[Sheet], theme: Theme, by_pair: bool, size: int) -> float:
    cell = theme.measure(WIDEST, size, False) + (6 if size == theme.size else 4)
    least = 0 if world.size == 1 else TITLE_CELLS
    spans = _spans(world, sheets, by_pair)
    if least and _has_lone_columns(world, sheets, by_pair):
        spans = [least * span for span in spans]
    return sum(_name_width(world, theme, by_pair)) + sum(GAP + max(least, span) * cell for span in spans)


def most_rows(world: World, sheets: Sequence[Sheet]) -> int:
    return int(world.offered.sum()) if lists_pairs(world, sheets) else len(world.states)


class TableLayout:
    def __init__(self, sketch: Sketch, world: World, sheets: Sequence[Sheet]) -> None:
        theme = sketch.theme
        self.world, self.sheets = world, sheets
        self.size = self._arrange(sketch, lists_pairs(world, sheets))
        if self.size < 0.7 * theme.size and len(world.actions) > FEW_ACTIONS:  # too many columns to read
            self.size = self._arrange(sketch, True)
        self.drops_zero = self.size < theme.small  # −.098 can be larger than −0.098
        if self.drops_zero:
            self.size = theme.fitted(WIDEST_WITHOUT_ZERO, self.cell_width - 3, theme.small)
        self.top = 2 * theme.line
        self.caption = " ".join(sheet.table.caption for sheet in sheets).strip()
        self._room = room = sketch.height - self.top - (theme.line if self.caption else 1)
        self._type_size = theme.size
        count = world.offered.sum() if self.by_pair else len(world.states)
        # A cell holds a value and its change, with more air where every row fits anyway.
        shared_out = room // count / theme.size
        self.row_height = round(theme.size * (min(ROOMY_ROW, shared_out) if shared_out >= 1.5 else 1.75))
        self.capacity = max(1, room // self.row_height)

    def spread(self, rows: int) -> None:
        """Give these rows more air, if they are all that there is and the room is there."""
        roomy = min(round(ROOMY_ROW * self._type_size), self._room // (rows + 1))  # the key has the last place
        if roomy > self.row_height:
            self.row_height, self.capacity = roomy, self._room // roomy

    def _arrange(self, sketch: Sketch, by_pair: bool) -> int:
        """Set the columns. Returns the size of text that fits them."""
        self.by_pair = by_pair
        self.state_width, action_width = _name_width(self.world, sketch.theme, by_pair)
        self.name_width = self.state_width + action_width
        self.spans = _spans(self.world, self.sheets, by_pair)
        room = sketch.width - self.name_width - len(self.sheets) * GAP - 2
        self.cell_width = max(1.0, min(room / max(1, sum(self.spans)), MOST_WIDTH * sketch.theme.size))
        self._lefts = [
            *accumulate((GAP + span * self.cell_width for span in self.spans), initial=self.name_width + GAP)
        ]
        return sketch.theme.fitted(WIDEST, self.cell_width - 3, sketch.theme.size)

    def left(self, panel: int, column: float = 0) -> int:
        return round(self._lefts[panel] + column * self.cell_width)

    def box(self, panel: int, line: int, column: int) -> tuple[int, int, int, int]:
        y = self.top + line * self.row_height
        return self.left(panel, column), y, self.left(panel, column + 1), y + self.row_height

    def place_of(self, row: int) -> Place:
        return divmod(row, len(self.world.actions)) if self.by_pair else (row, None)

    def row_of(self, spot: Spot) -> int:
        if not self.by_pair:
            return spot.state
        action = next(iter(self.world.actions_of(spot.state)), 0) if spot.action is None else spot.action
        return spot.state * len(self.world.actions) + action

    def cells_in(self, panel: int, row: int) -> list[tuple[int, int | None]]:
        """The column and the action of each cell that a row has in a panel."""
        s, a = self.place_of(row)
        if self.sheets[panel].table.by == "state":
            return [(0, None)]
        return [(0, a)] if self.by_pair else [(b, b) for b in self.world.actions_of(s)]

    def panel_at(self, x: float) -> int | None:
        return next((p for p, span in enumerate(self.spans) if self.left(p) <= x < self.left(p, span)), None)

    def spot_at(self, x: float, y: float, rows: Sequence[int]) -> Spot | None:
        line, panel = int((y - self.top) // self.row_height), self.panel_at(x)
        if not 0 <= line < len(rows) or (panel is not None and isinstance(self.sheets[panel], Listed)):
            return None
        s, a = self.place_of(rows[line])
        if panel is None:
            return Spot(s, a)
        sheet, column = self.sheets[panel], int((x - self.left(panel)) / self.cell_width)
        is_value = isinstance(sheet, Numbers) and sheet.table.role == "values"
        return Spot(s, dict(self.cells_in(panel, rows[line])).get(column), sheet.table.attribute if is_value else None)


class TableDrawing:
    def __init__(
        self, sketch: Sketch, frame: AgentFrame, viewing: ViewState, layout: TableLayout, step: Touched
    ) -> None:
        self.sketch, self.frame, self.viewing, self.layout, self.step = sketch, frame, viewing, layout, step
        self.theme, self.colours, self.world = sketch.theme, sketch.colours, frame.world

    def draw(self, rows: Sequence[int], every_row: np.ndarray | None = None) -> None:
        sketch, layout, theme = self.sketch, self.layout, self.theme
        self._names(rows)
        if every_row is not None and len(every_row) > len(rows):
            self._gaps(rows, every_row)
        for panel, sheet in enumerate(layout.sheets):
            if isinstance(sheet, Listed):
                self._listed(panel, sheet)
            else:
                self._panel(panel, self._headed(panel, sheet), rows)
        key = KEY.format("box: s" if layout.sheets[0].table.by == "state" else "solid box: (s,a)   dashed: (s′,a′)")
        foot = layout.caption or (key if len(rows) < layout.capacity and self.step.current else "")
        size = theme.fitted(foot, sketch.width - 8, theme.small)
        sketch.text(BOXES, sketch.width - 4, sketch.height - 2, foot, self.colours.faint, size, "se")

    def _gaps(self, rows: Sequence[int], every_row: np.ndarray) -> None:
        """A dashed rule between rows that are not neighbours, so that the table is not taken for the whole."""
        layout, order = self.layout, np.argsort(every_row)
        places = order[every_row.searchsorted(rows, sorter=order)]
        for line in np.flatnonzero(np.diff(places) != 1).tolist():
            y = layout.top + (line + 1) * layout.row_height
            self.sketch.line(BOXES, (2, y, layout.left(0) - 2, y), self.colours.faint, dashed=True)

    def _names(self, rows: Sequence[int]) -> None:
        sketch, layout, theme, colours, world = self.sketch, self.layout, self.theme, self.colours, self.world
        agent_at, hover = self.frame.standing.agent_at, self.viewing.hover
        for line, (s, a) in enumerate(map(layout.place_of, rows)):
            y, half = layout.top + (line + 0.5) * layout.row_height, layout.row_height / 2
            here = s == (self.step.focus if agent_at is None else agent_at) and world.size > 1
            if here or (hover and hover.state == s and a in (None, hover.action)):
                sketch.rectangle(FILLS, (0, y - half, layout.left(0), y + half), colours.lit)
            ink = colours.alarm if s in self.viewing.breakpoints else colours.ink if here else colours.faint
            if layout.state_width:
                name = theme.cut(world.label(s), layout.state_width - 2, theme.size, here)
                sketch.text(NAMES, layout.state_width + 2, y, name, ink, theme.size, "e", here)
            if a is not None:
                name = theme.cut(world.symbols[a], layout.name_width - layout.state_width - 4, theme.size)
                sketch.text(NAMES, layout.name_width + 2, y, name, colours.ink, theme.size, "e")
        if layout.state_width:
            sketch.text(WORDS, layout.state_width + 2, 1.5 * theme.line, "state", colours.faint, theme.small, "e")
        if layout.by_pair:
            heading = "action" if layout.state_width else "arm"
            size = theme.fitted(heading, layout.name_width - layout.state_width - 2, theme.small)
            sketch.text(WORDS, layout.name_width + 2, 1.5 * theme.line, heading, colours.faint, size, "e")

    def _title(self, panel: int, title: str, reserved: float = 0) -> None:
        layout, theme = self.layout, self.theme
        left, room = layout.left(panel), layout.spans[panel] * layout.cell_width - reserved
        room = min(room, self.sketch.width - left)
        size = max(theme.fitted(title, room, theme.size, True), round(0.75 * theme.size))
        self.sketch.text(
            WORDS, left, 0.5 * theme.line, theme.cut(title, room, size, True), self.colours.ink, size, "w", True
        )

    def _credit_by(self, sheet: Traces) -> Credit | None:
        """What these traces shared out in the step on show, once all of it has run."""
        record, first = self.frame.record, self.frame.tables.trace_sheets[0].table.attribute
        credits = record.all(Credit) if record and record.paused_at is None else []
        return next((credit for credit in credits if (credit.of or first) == sheet.table.attribute), None)

    def _headed(self, panel: int, sheet: Sheet) -> Sheet:
        """Draw the heading, and return the sheet to show: for traces, it may be those that the update used."""
        sketch, layout, theme = self.sketch, self.layout, self.theme
        span, title, reserved = layout.spans[panel], sheet.table.title, 0.0
        has_columns = sheet.table.by == "pair" and not layout.by_pair and len(self.world.actions) > 1
        if isinstance(sheet, Traces) and (credit := self._credit_by(sheet)):
            as_used = self.viewing.traces_as_used or (bool(credit.traces) and credit.traces == sheet.traces)
            which = "as used" if as_used else "after decay"
            if theme.measure(which, theme.small, False) > span * layout.cell_width:
                which = "used" if as_used else "after"
            sheet = replace(sheet, traces=credit.traces) if self.viewing.traces_as_used else sheet
            right, y = layout.left(panel, span), (0.5 if has_columns else 1.5) * theme.line
            width = theme.measure(which, theme.small, False) + 8
            sketch.rectangle(
                FILLS,
                (right - width, y - theme.line / 2 + 1, right, y + theme.line / 2 - 1),
                outline=self.colours.accent,
            )
            sketch.text(NAMES, right - width / 2, y, which, self.colours.accent, theme.small)
            reserved = width + 2 if has_columns else 0
        if isinstance(sheet, Traces):
            names, room = (title, f"Traces {sheet.table.attribute}"), span * layout.cell_width - reserved
            title = next(
                (name for name in names if theme.measure(name, theme.small, True) <= room), sheet.table.attribute
            )
        self._title(panel, title, reserved)
        for a, symbol in enumerate(self.world.symbols if has_columns else ()):
            size = max(theme.fitted(symbol, layout.cell_width - 2, theme.size), round(0.75 * theme.size))
            name = theme.cut(symbol, layout.cell_width - 2, size)
            sketch.text(WORDS, layout.left(panel, a + 0.5), 1.5 * theme.line, name, self.colours.ink, size)
        return sheet

    def _panel(self, panel: int, sheet: Sheet, rows: Sequence[int]) -> None:
        layout, table = self.layout, sheet.table
        cells = cells_of(sheet, self.world, self.colours, self.viewing.limit)
        # Old traces add changes far below the digits on show, which would only be clutter.
        least = min(5e-4, 0.01 * max(map(abs, self.step.changes.values()), default=0.0))
        for line, row in enumerate(rows):
            s, _ = layout.place_of(row)
            for column, a in layout.cells_in(panel, row):
                cell, box = cells(s, a), layout.box(panel, line, column)
                if abs(change := self.step.changes.get((table.attribute, s, a), 0.0)) > least:
                    cell = cell._replace(small=f"+{brief(change)}" if change > 0 else brief(change))
                self._cell(10 * (panel + 1), box, cell)
                self._boxes(box, table.attribute, s, a)

    def _cell(self, layer: int, box: tuple[int, int, int, int], cell: Cell) -> None:
        sketch, theme, (x0, y0, x1, y1) = self.sketch, self.theme, box
        size, ink = self.layout.size, self.colours.faint if cell.text in ("0", ALMOST_0) else self.colours.ink
        text = cell.text
        if self.layout.drops_zero:
            text = text.replace("0.", ".", 1) if text.startswith(("0.", "−0.")) else text
            size = size if len(text) < len(WIDEST) else theme.fitted(text, x1 - x0 - 2, size)
        text = text if len(text) <= len(WIDEST) else theme.cut(text, x1 - x0 - 2, size)
        sketch.rectangle(layer + FILLS, box, cell.tint, self.colours.page)
        x, y, small = (x0 + x1) / 2, (y0 + y1) / 2, min(size, round(0.72 * theme.size))
        if not cell.small:
            sketch.text(layer + WORDS, x, y, text, ink, size)
        elif x + theme.measure(text, size, False) / 2 + theme.measure(cell.small, small, False) + 6 <= x1:
            sketch.text(layer + WORDS, x, y, text, ink, size)
            sketch.text(layer + CHANGES, x1 - 3, y, cell.small, ink, small, "e")
        else:
            small = min(small, round(0.42 * (y1 - y0)))
            air = max(0.0, (y1 - y0 - 0.9 * (size + small) - 4) / 4)
            sketch.text(layer + WORDS, x, y - 0.48 * small - air, text, ink, size)
            sketch.text(layer + CHANGES, x, y + 0.43 * size + air, cell.small, ink, small)

    def _boxes(self, box: tuple[int, int, int, int], table: str, s: int, a: int | None) -> None:
        sketch, colours, viewing = self.sketch, self.colours, self.viewing

        def is_here(place: Place | None) -> bool:
            return place is not None and place[0] == s and a in (None, place[1])

        if is_here(self.step.current):
            sketch.rectangle(BOXES, box, outline=colours.ink, width=2)
        elif is_here(self.step.following):
            sketch.dashed_box(BOXES, box, colours.ink)
        if (table, s, a) in viewing.wrong:
            sketch.rectangle(BOXES + 1, box, outline=colours.alarm, width=3)
        for spot, colour in ((viewing.selected, colours.footprint), (viewing.hover, colours.accent)):
            if spot and spot.place == (s, a):
                sketch.rectangle(BOXES + 1, box, outline=colour, width=2)

    def _listed(self, panel: int, sheet: Listed) -> None:
        layout, world, line = self.layout, self.world, self.theme.line
        self._title(panel, sheet.table.title)
        room = max(1, self.sketch.height // line - 3)
        box = layout.left(panel), line, layout.left(panel, layout.spans[panel]), self.sketch.height - line
        draw_listing(self.sketch, listing_of(sheet, world, room), box)
