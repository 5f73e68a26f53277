"""An agent's tables as sketches that are narrow enough for a phone. The page sets them side by side if they fit."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from agents.description import Table
from training.analysis.frames import AgentFrame
from training.engine.sheets import Listed, Sheet
from ui.drawing.cells import listing_of
from ui.drawing.listing import draw_listing
from ui.drawing.rows import Seats, all_rows, touched_rows
from ui.drawing.sketch import Sketch
from ui.drawing.tables import TableDrawing, TableLayout, most_rows, natural_width
from ui.drawing.theme import Theme
from ui.drawing.viewstate import Touched, ViewState, touched
from worlds.finite import World

NARROWEST, WIDEST = 280, 400
MOST_ROWS = 14


class Group(NamedTuple):
    """Tables that share a sketch, and its size."""

    places: list[int]  # among the sheets that have a row for each state or pair
    width: int
    height: int


class TableSketches:
    """Draws one agent's tables, step after step. Of a long table it shows the rows that the step is about."""

    def __init__(self, theme: Theme, viewing: ViewState) -> None:
        self.theme, self.viewing = theme, viewing
        self._seats: dict[int, Seats] = defaultdict(Seats)
        self._groups: list[Group] = []
        self._grouped_for: tuple[World, list[Table]] | None = None

    def of(self, agent: AgentFrame, sheets: Sequence[Sheet]) -> Iterator[tuple[str, Sketch]]:
        """Each sketch, after the titles of its tables."""
        in_rows, step = [sheet for sheet in sheets if not isinstance(sheet, Listed)], touched(agent.record)
        if (wanted := (agent.world, [sheet.table for sheet in in_rows])) != self._grouped_for:
            self._groups, self._grouped_for = self._grouped(agent.world, in_rows), wanted
        rows_that_matter = cache(partial(touched_rows, agent, step))  # most groups ask for the same
        for index, (places, width, height) in enumerate(self._groups):
            sketch, group = Sketch(self.theme, width, height), [in_rows[place] for place in places]
            self._draw_numbers(sketch, agent, step, group, self._seats[index], rows_that_matter)
            yield ", ".join(sheet.table.title for sheet in group), sketch
        for sheet in sheets:
            if isinstance(sheet, Listed):
                yield sheet.table.title, self._listing(agent.world, sheet)

    def _grouped(self, world: World, sheets: Sequence[Sheet]) -> list[Group]:
        groups: list[Group] = []
        for place, sheet in enumerate(sheets):
            last = [sheets[earlier] for earlier in groups[-1].places] if groups else []
            if last and natural_width(world, [*last, sheet], self.theme) <= WIDEST:
                groups[-1] = Group([*groups[-1].places, place], *self._size(world, [*last, sheet]))
            else:
                groups.append(Group([place], *self._size(world, [sheet])))
        return groups

    def _size(self, world: World, sheets: Sequence[Sheet]) -> tuple[int, int]:
        theme, count = self.theme, min(MOST_ROWS, most_rows(world, sheets))
        width = max(NARROWEST, round(natural_width(world, sheets, theme)) + 2)
        foot = theme.line if any(sheet.table.caption for sheet in sheets) else 1
        return width, 2 * theme.line + count * round(1.75 * theme.size) + foot

    def _draw_numbers(
        self,
        sketch: Sketch,
        agent: AgentFrame,
        step: Touched,
        sheets: Sequence[Sheet],
        seats: Seats,
        rows_that_matter: Callable[[bool, int], list[int]],
    ) -> None:
        world = agent.world
        layout = TableLayout(sketch, world, sheets)
        every_row = all_rows(agent, ViewState(all_rows=len(world.states) <= MOST_ROWS), layout.by_pair)
        if len(every_row) <= layout.capacity:
            seats.rows = every_row.tolist()
        else:
            seats.fill(rows_that_matter(layout.by_pair, layout.capacity), every_row, layout.capacity)
        TableDrawing(sketch, agent, self.viewing, layout, step).draw(sorted(seats.rows), every_row)

    def _listing(self, world: World, sheet: Listed) -> Sketch:
        line = self.theme.line
        sketch = Sketch(self.theme, NARROWEST, (MOST_ROWS + 3) * line)
        sketch.text(0, 4, line / 2, sheet.table.title, sketch.colours.ink, self.theme.size, "w", True)
        draw_listing(sketch, listing_of(sheet, world, MOST_ROWS), (0, line, sketch.width, sketch.height))
        return sketch
