"""An agent's tables as sketches that are narrow enough for a phone. The page sets them side by side if they fit."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from training.analysis.frames import AgentFrame
from training.engine.sheets import Listed, Sheet
from ui.drawing.cells import listing_of
from ui.drawing.listing import draw_listing
from ui.drawing.rows import Seats, all_rows, touched_rows
from ui.drawing.sketch import Sketch
from ui.drawing.tables import TableDrawing, TableLayout, lists_pairs, natural_width
from ui.drawing.theme import Theme
from ui.drawing.viewstate import ViewState, touched
from worlds.finite import World

NARROWEST, WIDEST = 280, 400
MOST_ROWS = 14


class TableSketches:
    """Draws one agent's tables, step after step. Of a long table it shows the rows that the step is about."""

    def __init__(self, theme: Theme, viewing: ViewState) -> None:
        self.theme, self.viewing = theme, viewing
        self._seats: dict[int, Seats] = defaultdict(Seats)

    def of(self, agent: AgentFrame, sheets: Sequence[Sheet]) -> Iterator[tuple[str, Sketch]]:
        """Each sketch, after the titles of its tables."""
        for index, group in enumerate(self._groups(agent.world, [s for s in sheets if not isinstance(s, Listed)])):
            yield ", ".join(sheet.table.title for sheet in group), self._numbers(agent, group, self._seats[index])
        for sheet in sheets:
            if isinstance(sheet, Listed):
                yield sheet.table.title, self._listing(agent.world, sheet)

    def _groups(self, world: World, sheets: Sequence[Sheet]) -> list[list[Sheet]]:
        groups: list[list[Sheet]] = []
        for sheet in sheets:
            if groups and natural_width(world, [*groups[-1], sheet], self.theme) <= WIDEST:
                groups[-1].append(sheet)
            else:
                groups.append([sheet])
        return groups

    def _numbers(self, agent: AgentFrame, sheets: Sequence[Sheet], seats: Seats) -> Sketch:
        theme, world, step = self.theme, agent.world, touched(agent.record)
        count = min(MOST_ROWS, int(world.offered.sum()) if lists_pairs(world, sheets) else len(world.states))
        width = max(NARROWEST, round(natural_width(world, sheets, theme)) + 2)
        foot = theme.line if any(sheet.table.caption for sheet in sheets) else 1
        sketch = Sketch(theme, width, 2 * theme.line + count * round(1.75 * theme.size) + foot)
        layout = TableLayout(sketch, world, sheets)
        every_row = all_rows(agent, ViewState(all_rows=len(world.states) <= MOST_ROWS), layout.by_pair)
        if len(every_row) <= layout.capacity:
            seats.rows = every_row.tolist()
        else:
            seats.fill(touched_rows(agent, step, layout.by_pair, layout.capacity), every_row, layout.capacity)
        TableDrawing(sketch, agent, self.viewing, layout, step).draw(sorted(seats.rows), every_row)
        return sketch

    def _listing(self, world: World, sheet: Listed) -> Sketch:
        line = self.theme.line
        sketch = Sketch(self.theme, NARROWEST, (MOST_ROWS + 3) * line)
        sketch.text(0, 4, line / 2, sheet.table.title, sketch.colours.ink, self.theme.size, "w", True)
        draw_listing(sketch, listing_of(sheet, world, MOST_ROWS), (0, line, sketch.width, sketch.height))
        return sketch
