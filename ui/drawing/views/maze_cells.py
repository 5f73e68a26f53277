"""What a maze's cells look like, whatever the agent knows: walls, endings, starts, rewards, wind and jumps."""

from collections.abc import Sequence
from itertools import islice

from ui.drawing.sketch import Sketch
from ui.drawing.theme import mix
from ui.drawing.views.viewport import Viewport
from ui.text.numbers import signed
from worlds.cells import ENDINGS, GOAL, HOLE, JUMP, KIND_NAMES, START, TRAP, WALL, Special
from worlds.grid import Grid

FLOORS, GRID, SIGNS, POINTERS, BADGES, AGENT, FRAME = range(7)
MOST_JUMPS = 40
GOAL_FILL, TRAP_FILL, TRAP_SIGN, WHITE = "#174a8c", "#33200f", "#f79a3e", "#ffffff"


class CellSigns:
    def __init__(self, sketch: Sketch, world: Grid, view: Viewport) -> None:
        self.sketch, self.world, self.view = sketch, world, view
        self.colours, self.theme, self.cell = sketch.colours, sketch.theme, view.cell

    def _look(self, kind: str) -> tuple[str, str, str]:
        """An ending's or a cliff's fill, the colour of its sign, and that of its text."""
        colours = self.colours
        if kind == HOLE:
            return mix(colours.floor, colours.wall, 0.25), colours.wall, colours.ink
        return (GOAL_FILL, colours.gold, WHITE) if kind == GOAL else (TRAP_FILL, TRAP_SIGN, WHITE)

    def solid(self, s: int) -> None:
        """A cell in which the agent never acts."""
        sketch, view, cell, kind = self.sketch, self.view, self.cell, str(self.world.kinds[s])
        if kind == WALL:
            sketch.rectangle(FLOORS, view.square(s), self.colours.wall)
            return
        (fill, colour, ink), reward = self._look(kind), self.world.rules.reward_of(self.world.cells[s])
        usual = 0 if kind == HOLE else self.world.usual_reward or None  # which would be taken for the cell's value
        labelled = cell >= 30 and reward != usual
        sketch.rectangle(FLOORS, view.square(s), fill)
        size = cell * (0.44 if kind == TRAP else 0.58 if labelled else 0.75)
        sketch.icon(SIGNS, *view.point(s, 0.5, 0.37 if labelled else 0.5), KIND_NAMES[kind], size, colour)
        if labelled:
            size = self.theme.fitted(signed(reward), 0.9 * cell, round(min(cell * 0.26, self.theme.size * 1.3)), True)
            sketch.text(SIGNS, *view.point(s, 0.5, 0.81), signed(reward), ink, size, bold=True)

    def on_floor(self, s: int, has_number_below: bool) -> None:
        """The signs on a cell that also shows values."""
        sketch, view, colours, world = self.sketch, self.view, self.colours, self.world
        cell, kind, small = world.cells[s], str(world.kinds[s]), max(9, round(self.cell * 0.11))
        if kind == START:
            sketch.rectangle(SIGNS, inset(view.square(s), 1), outline=colours.accent, width=2)
            sketch.text(SIGNS, *view.point(s, 0.05, 0.02), "S", colours.accent, small, "nw", True)
        if kind in ENDINGS:
            self._exit(s, kind)
        elif isinstance(cell, Special):
            self._badge(s, cell)
        if world.rules.wind and (push := world.rules.wind[s % world.cols]):
            # A plain line, since Tk blends icons slowly and a windy map would have one in most cells.
            top = 0.08 if has_number_below else 0.82
            base, tip = (top + 0.1, top) if push > 0 else (top, top + 0.1)
            gust = *view.point(s, 0.76, base), *view.point(s, 0.85, tip), *view.point(s, 0.94, base)
            if world.rules.moves == 4:  # with eight, that corner is an action's
                sketch.line(GRID, gust, colours.faint, 2)

    def _exit(self, s: int, kind: str) -> None:
        sketch, view, (fill, colour, ink) = self.sketch, self.view, self._look(kind)
        sketch.rectangle(GRID, (*view.point(s, 0.1, 0.1), *view.point(s, 0.9, 0.66)), fill)
        sketch.icon(
            SIGNS, *view.point(s, 0.5, 0.3), KIND_NAMES[kind], self.cell * (0.26 if kind == TRAP else 0.34), colour
        )
        text = f"exit {signed(self.world.rules.reward_of(self.world.cells[s]))}"
        if self.cell >= 44:
            size = self.theme.fitted(text, 0.76 * self.cell, round(min(self.cell * 0.16, self.theme.size * 1.2)), True)
            sketch.text(SIGNS, *view.point(s, 0.5, 0.56), text, ink, size, bold=True)

    def _badge(self, s: int, cell: Special) -> None:
        """A frame, and the cell's own reward in its corner."""
        sketch, view = self.sketch, self.view
        fill = self.colours.success if cell.kind == JUMP else GOAL_FILL if cell.reward >= 0 else "#a3400a"
        sketch.rectangle(SIGNS, inset(view.square(s), 2), outline=fill, width=3)
        if self.cell >= 30:
            text = signed(cell.reward, 3)
            size = self.theme.fitted(text, 0.3 * self.cell, min(self.theme.size, max(9, round(self.cell * 0.16))), True)
            right, top = view.point(s, 1, 0)
            width = self.theme.measure(text, size, True) + 6
            sketch.rectangle(BADGES, (right - width, top + 1, right - 1, top + size + 4), fill)
            sketch.text(BADGES, right - width / 2, top + size / 2 + 2.5, text, WHITE, size, bold=True)

    def jumps(self) -> None:
        """From corner to corner along the lines between cells, where there are no numbers."""
        reach = 0.2 if self.world.rules.moves == 4 else min(0.2, 9 / self.cell)  # eight have numbers in the corners
        for s, target in islice(self.world.jumps.items(), MOST_JUMPS):
            if s == target:
                continue
            (row, col), (row2, col2) = self.world.place(s), self.world.place(target)
            leaves, enters = (int(col2 >= col), int(row2 >= row)), (int(col2 <= col), int(row2 <= row))
            first, last = self.view.point(s, *leaves), self.view.point(target, *enters)
            tail, tip = (
                self.view.point(cell, abs(across - reach), abs(down - reach))
                for cell, (across, down) in ((s, leaves), (target, enters))
            )
            route = dict.fromkeys((tail, first, (first[0], last[1]), last, tip))
            self.sketch.line(GRID, [place for point in route for place in point], self.colours.success, 3, arrow=True)


def inset(box: Sequence[float], by: float) -> tuple[float, ...]:
    return box[0] + by, box[1] + by, box[2] - by, box[3] - by
