"""The maze: its cells, the agent's values and traces, and the step on show."""

from math import ceil

import numpy as np

from training.analysis.frames import AgentFrame
from ui.drawing import icons
from ui.drawing.raster import DETAILED, maze_pixels, terrain_of
from ui.drawing.sketch import Sketch
from ui.drawing.theme import LEVELS, mix, share_level, tint_levels, value_limit
from ui.drawing.viewport import Camera, Viewport
from ui.drawing.viewstate import ViewState, touched
from ui.text.numbers import brief, precise, short, signed
from worlds.grid import CLIFF, MOVES, START, WALL, World

MOST_DRAWN_CELLS = 230  # more than this become one image
FLOORS, GRID, SIGNS, POINTERS, AGENT, FRAME = range(6)
NUMBER_AT = ((0.5, 0.14), (0.5, 0.87), (0.8, 0.5), (0.2, 0.5))
NUMBERED = 66  # pixels that a cell needs for four numbers
FOOTPRINT_AT = ((0.5, 0.17), (0.5, 0.83), (0.83, 0.5), (0.17, 0.5))
FOOTPRINT_BESIDE_NUMBER = ((0.79, 0.13), (0.21, 0.87), (0.87, 0.75), (0.13, 0.25))
MARGIN = 4


def maze_viewport(sketch: Sketch, world: World, camera: Camera) -> Viewport:
    below = sketch.theme.line * (2 if any(world.rules.wind) else 1) + 2
    return Viewport((world.rows, world.cols), (MARGIN, MARGIN, sketch.width - MARGIN, sketch.height - below), camera)


class MazeDrawing:
    def __init__(self, sketch: Sketch, board: AgentFrame, marks: ViewState, view: Viewport) -> None:
        self.sketch, self.board, self.marks, self.view = sketch, board, marks, view
        self.world: World = board.world
        self.colours, self.cell = sketch.colours, view.cell
        self.values = board.truth.error if board.truth else board.tables.Q
        self.limit = (
            value_limit(self.values[self.world.standable]) if board.truth else marks.limit or value_limit(self.values)
        )
        self.states = (np.array(view.rows)[:, None] * self.world.cols + np.array(view.cols)).astype(np.intp).ravel()
        self.traces = board.tables.traces if "traces" in marks.layers else {}
        self.numbered = "numbers" in marks.layers and self.cell >= NUMBERED and board.tables.V is None

    def draw(self) -> None:
        if not len(self.states):
            return
        values = self.values[self.states]
        if self.cell < DETAILED and len(self.states) > MOST_DRAWN_CELLS:
            values = np.maximum(np.maximum(values[:, :1], values[:, 1:2]), np.maximum(values[:, 2:3], values[:, 3:]))
        levels = tint_levels(values, self.limit) if "values" in self.marks.layers else np.full(values.shape, LEVELS)
        arrows = self._greedy() if "arrows" in self.marks.layers and self.cell >= DETAILED else None
        if len(self.states) > MOST_DRAWN_CELLS:
            self._as_image(levels, arrows)
        else:
            self._as_shapes(levels, arrows)
        self._step()
        self._pointers()
        self._surround()

    def _greedy(self) -> np.ndarray:
        """Where all four actions are tied there is nothing to point out."""
        tables = self.board.tables
        values = (tables.Q if tables.policy is None else tables.policy)[self.states]
        best = values == values.max(axis=1, keepdims=True)
        return best & ~best.all(axis=1, keepdims=True)

    def _as_image(self, levels: np.ndarray, arrows: np.ndarray | None) -> None:
        footprints: dict[int, int] = {}
        for (s, _), trace in self.traces.items():
            if trace > 0.002:
                footprints[s] = max(footprints.get(s, 0), share_level(trace))
        wrong = self.board.truth.wrong if self.board.truth else None
        image = maze_pixels(self.world, self.view, self.states, levels, arrows, footprints, wrong, self.colours)
        self.sketch.raster(FLOORS, *image)
        kinds = terrain_of(self.world).kinds
        for kind, icon, colour in ((START, "ring", self.colours.accent), ("goal", "goal", self.colours.gold)):
            for s in filter(self.view.shows, kinds.get(kind, [])[:30]):
                self.sketch.icon(SIGNS, *self.view.point(s), icon, max(14, self.cell), colour)

    def _as_shapes(self, levels: np.ndarray, arrows: np.ndarray | None) -> None:
        sketch, view, colours, cell = self.sketch, self.view, self.colours, self.cell
        tints, V = colours.value_tints, self.board.tables.V
        seam = mix(colours.floor, colours.rule, 0.55) if "values" in self.marks.layers else ""
        for index, (s, row) in enumerate(zip(self.states.tolist(), levels.tolist())):
            sketch.rectangle(GRID, view.square(s), outline=mix(colours.rule, colours.faint, 0.35))
            if not self.world.standable[s]:
                self._special(s)
                continue
            for a, level in enumerate(row):
                sketch.polygon(FLOORS, view.wedge(s, a), tints[level], seam)
            if self.numbered:
                self._numbers(s)
            shows_v = V is not None and "numbers" in self.marks.layers and cell >= 30
            if V is not None and shows_v:
                size = sketch.theme.fitted("−0.00", 0.8 * cell, sketch.theme.size + 1, True)
                sketch.text(SIGNS, *view.point(s, 0.5, 0.8), short(V[s]), colours.ink, size, bold=True)
            if arrows is not None and (name := "+".join(f"arrow{a}" for a in range(4) if arrows[index, a])):
                middle = view.point(s, 0.5, 0.38 if shows_v else 0.5)
                sketch.icon(SIGNS, *middle, name, cell * (0.25 if self.numbered else 0.56), colours.ink, 0.85)
            if self.world.cells[s] == START:
                sketch.rectangle(SIGNS, _inset(view.square(s), 1), outline=colours.accent, width=2)
                sketch.text(
                    SIGNS, *view.point(s, 0.05, 0.02), "S", colours.accent, max(9, round(cell * 0.11)), "nw", True
                )
            if self.board.truth and self.board.truth.wrong[s]:
                sketch.icon(SIGNS, *view.point(s), "ring", cell * (0.31 if self.numbered else 0.72), colours.footprint)
            if self.world.rules.wind and (push := self.world.rules.wind[s % self.world.cols]):
                # A plain line, since Tk blends icons slowly and a windy map would have one in most cells.
                base, tip = (0.92, 0.82) if push > 0 else (0.82, 0.92)
                gust = *view.point(s, 0.76, base), *view.point(s, 0.85, tip), *view.point(s, 0.94, base)
                sketch.line(GRID, gust, colours.faint, 2)
        places = FOOTPRINT_BESIDE_NUMBER if self.numbered else FOOTPRINT_AT
        for (s, a), trace in self.traces.items():
            if trace > 0.002 and view.shows(s):
                opacity = ceil(min(1, trace) ** 0.6 * 10) / 10
                foot = cell * (0.22 if self.numbered else 0.34)
                sketch.icon(POINTERS, *view.point(s, *places[a]), f"feet{a}", foot, colours.footprint, opacity)

    def _numbers(self, s: int) -> None:
        theme, colours = self.sketch.theme, self.colours
        largest = min(round(1.1 * theme.size), round(0.15 * self.cell))
        for at, value in zip(NUMBER_AT, self.values[s].tolist()):
            text = brief(value)
            size = theme.fitted(text, 0.38 * self.cell, largest)
            self.sketch.text(SIGNS, *self.view.point(s, *at), text, colours.ink if value else colours.faint, size)

    def _special(self, s: int) -> None:
        sketch, colours, view, cell = self.sketch, self.colours, self.view, self.cell
        if self.world.cells[s] == WALL:
            sketch.rectangle(FLOORS, view.square(s), colours.wall)
            return
        kind = "cliff" if self.world.cells[s] == CLIFF else self.world.ending(s) or "hole"
        fill, colour, ink = {
            "goal": ("#174a8c", colours.gold, "#ffffff"),
            "hole": (mix(colours.floor, colours.wall, 0.25), colours.wall, colours.ink),
        }.get(kind, ("#33200f", "#f79a3e", "#ffffff"))
        labelled = cell >= 30 and kind != "hole"
        sketch.rectangle(FLOORS, view.square(s), fill)
        size = cell * (0.44 if kind == "trap" else 0.58 if labelled else 0.75)
        sketch.icon(SIGNS, *view.point(s, 0.5, 0.37 if labelled else 0.5), kind, size, colour)
        if labelled:
            rules = self.world.rules
            named = {"G": rules.goal_reward, "X": rules.trap_reward, CLIFF: rules.cliff_reward}
            symbol = self.world.cells[s]
            text = signed(named[symbol] if isinstance(symbol, str) else symbol)
            size = sketch.theme.fitted(text, 0.9 * cell, round(min(cell * 0.26, sketch.theme.size * 1.3)), True)
            sketch.text(SIGNS, *view.point(s, 0.5, 0.81), text, ink, size, bold=True)

    def _step(self) -> None:
        sketch, view, colours, board = self.sketch, self.view, self.colours, self.board
        step = touched(board.record)
        if "move" in self.marks.layers and self.cell >= DETAILED:
            for s, a, _ in step.imagined[:60]:
                (down, right), (x, y) = MOVES[a], view.point(s)
                reach = (x + 0.2 * right * self.cell, y + 0.2 * down * self.cell)
                tip = (x + 0.72 * right * self.cell, y + 0.72 * down * self.cell)
                sketch.line(POINTERS, (*reach, *tip), colours.footprint, 2, dashed=True, arrow=True)
            if step.current:
                sketch.polygon(POINTERS, view.wedge(*step.current), "", colours.ink, 2)
            if step.following:
                wedge = view.wedge(*step.following)
                sketch.line(POINTERS, (*wedge, *wedge[:2]), colours.ink, 2, dashed=True)
        if step.focus is not None and not step.current:
            sketch.rectangle(POINTERS, view.square(step.focus), outline=colours.ink, width=3)
        size = max(13, self.cell * (0.25 if self.numbered else 0.52))
        if board.next_start is not None and board.next_start != board.agent_at and len(self.world.starts) > 1:
            sketch.icon(AGENT, *view.point(board.next_start), "agent", size, icons.AGENT, 0.4)
        if board.agent_at is not None:
            inside = self.world.standable[board.agent_at]
            sketch.icon(
                AGENT,
                *view.point(board.agent_at, *((0.5, 0.5) if inside else (0.24, 0.24))),
                "agent",
                size,
                icons.AGENT,
            )

    def _pointers(self) -> None:
        sketch, view, count = self.sketch, self.view, len(self.world.cells)
        for s in self.marks.breakpoints:
            sketch.icon(AGENT, *view.point(s, 0.9, 0.1), "dot", max(10, self.cell * 0.17), self.colours.alarm)
        for spot, colour in ((self.marks.selected, self.colours.footprint), (self.marks.hover, self.colours.accent)):
            if spot and spot[0] < count:
                s, a = spot
                sketch.rectangle(AGENT, _inset(view.square(s), -2 * (self.cell < DETAILED)), outline=colour, width=2)
                if a is not None and self.world.standable[s] and self.cell >= DETAILED:
                    sketch.polygon(AGENT, view.wedge(s, a), "", colour, 3)

    def _surround(self) -> None:
        """The wind's strength under each column, and the legend."""
        sketch, view, colours, theme = self.sketch, self.view, self.colours, self.sketch.theme
        bottom = min(view.box[3], view.point(len(self.world.cells) - 1, 1, 1)[1])
        sketch.rectangle(FRAME, (0, bottom + 2, sketch.width, sketch.height), colours.page)
        y = bottom + 2 + theme.line / 2
        if any(wind := self.world.rules.wind):
            for col in view.cols if self.cell >= 18 else ():
                if wind[col]:
                    text = f"{'↑↓'[wind[col] < 0]}{abs(wind[col])}"
                    sketch.text(FRAME, view.point(col)[0], y, text, colours.ink, theme.small, bold=True)
            y += theme.line
        name = "Q − exact" if self.board.truth else "Q"
        keys = [("feet2", colours.footprint, "trace")] * any(t.kind == "traces" for t, _ in self.board.tables.panels)
        keys += [("ring", colours.footprint, "not optimal")] * bool(self.board.truth)
        keys += [("arrow2", colours.ink, "greedy"), *[("wind", colours.faint, "wind")] * any(wind)]
        keys += [("dashes", colours.footprint, "imagined")] * any(
            t.kind == "model" for t, _ in self.board.tables.panels
        )
        low, high = f"{name}  {precise(-self.limit)}", signed(self.limit)
        swatch = round(theme.small * 0.6)
        widths = [theme.measure(text, theme.small, False) + 5 for text in (low, high, *(key[2] for key in keys))]
        x = max(2, (sketch.width - sum(widths) - 9 * swatch - len(keys) * 2.2 * theme.small) / 2)
        sketch.text(FRAME, x, y, low, colours.faint, theme.small, "w")
        x += widths[0]
        for tint in colours.value_tints[:: LEVELS // 4]:
            sketch.rectangle(FRAME, (x, y - swatch * 0.8, x + swatch, y + swatch * 0.8), tint)
            x += swatch
        sketch.text(FRAME, x + 5, y, high, colours.faint, theme.small, "w")
        x += widths[1]
        for (icon, colour, text), width in zip(keys, widths[2:]):
            sketch.icon(FRAME, x + 1.3 * theme.small, y, icon, theme.size + 2, colour)
            sketch.text(FRAME, x + 2.2 * theme.small, y, text, colours.faint, theme.small, "w")
            x += 2.2 * theme.small + width


def _inset(box: tuple[float, ...], by: float) -> tuple[float, ...]:
    return box[0] + by, box[1] + by, box[2] - by, box[3] - by
