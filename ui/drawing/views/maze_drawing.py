"""One drawing of a maze: its cells, the agent's values and traces, and the step on show."""

from functools import reduce
from itertools import pairwise
from math import ceil

import numpy as np

from training.analysis.frames import AgentFrame
from training.engine.sheets import Model
from ui.drawing import icons
from ui.drawing.sketch import Sketch
from ui.drawing.theme import LEVELS, mix, share_level, tint_levels
from ui.drawing.views.legend import Sign, Tinted, draw_legend, shows_policy, tinted
from ui.drawing.views.maze_cells import AGENT, BADGES, FLOORS, FRAME, GRID, POINTERS, SIGNS, CellSigns, inset
from ui.drawing.views.raster import DETAILED, Terrain, maze_pixels
from ui.drawing.views.viewport import Viewport
from ui.drawing.views.wedges import WHOLE, wedges_of
from ui.drawing.viewstate import ViewState, touched
from ui.text.numbers import brief, short
from worlds.cells import COMPASS, ENDINGS, EXIT, STAY

MOST_DRAWN_WEDGES = 920  # more than this become one image
NUMBERED = 66  # pixels that a cell needs for a number in each of four wedges
ONE_NUMBER = 30  # and for one number under the arrow
SMALLEST_TEXT = 9
FAINTEST_TRACE = 0.002


class MazeDrawing:
    def __init__(self, sketch: Sketch, frame: AgentFrame, viewing: ViewState, view: Viewport, terrain: Terrain) -> None:
        self.sketch, self.frame, self.viewing, self.view, self.terrain = sketch, frame, viewing, view, terrain
        self.world = world = terrain.world
        self.colours, self.cell, self.layers = sketch.colours, view.cell, viewing.layers
        self.scale, self.wedges = tinted(frame, viewing), wedges_of(world.directions)
        self.by_state = bool(self.scale and self.scale.values.ndim == 1)
        self.states = (np.array(view.rows)[:, None] * world.cols + np.array(view.cols)).astype(np.intp).ravel()
        self.traces = frame.tables.traces if "traces" in self.layers else {}
        self.V, self.step = frame.tables.state_values, touched(frame.record)
        self.crowded = world.rules.moves > 4 or world.rules.stay  # the middle of a cell is not free for an arrow
        room = self.cell >= max(NUMBERED, 4.4 * sketch.theme.size) * (1.25 if self.crowded else 1)
        self.as_image = len(self.states) * max(4, world.rules.moves * 0.75) > MOST_DRAWN_WEDGES
        has_numbers = bool(self.scale and "numbers" in self.layers and not self.as_image)
        self.numbered = has_numbers and room and self.V is None
        self.one_number = has_numbers and not self.numbered and self.cell >= ONE_NUMBER  # V, or else the best Q
        self.outlined = self.numbered and STAY in world.directions  # a number has the arrow's place
        self.bare = not (self.scale and ("values" in self.layers or self.numbered))  # no wedges are to be seen

    def draw(self) -> None:
        if not len(self.states):
            return
        values = self.scale.values[self.states] if self.scale else np.zeros((len(self.states), 1))
        values = values.reshape(len(self.states), -1)
        if self.as_image and (self.cell < DETAILED or values.shape[1] != 4):
            values = reduce(np.maximum, values.T)[:, None]
        tint = self.scale if "values" in self.layers else None
        levels = tint_levels(values, tint.limit) if tint else np.full(values.shape, LEVELS)
        (self._as_image if self.as_image else self._as_shapes)(levels, self._greedy())
        self._path()
        self._step()
        self._pointers()
        self._surround()

    def _greedy(self) -> np.ndarray | None:
        """[i, a] for the states on show. Where all actions are tied there is nothing to point out."""
        tables = self.frame.tables
        if not (self.scale and "arrows" in self.layers and self.cell >= DETAILED):
            return None
        offered = self.world.offered[self.states]
        if self.viewing.painting_policy and tables.chosen is not None:  # every arrow is there to be clicked
            return tables.best(self.states) & offered
        if not shows_policy(self.frame):
            return None
        best = tables.best(self.states) & offered
        return best & (best != offered).any(axis=1, keepdims=True)

    def _as_image(self, levels: np.ndarray, greedy: np.ndarray | None) -> None:
        footprints: dict[int, int] = {}
        for (s, _), trace in self.traces.items():
            if trace > FAINTEST_TRACE:
                footprints[s] = max(footprints.get(s, 0), share_level(trace))
        if greedy is not None:  # a diagonal shows as both of its parts
            ways = self.world.directions
            greedy = greedy @ np.array([[a.down * b.down + a.right * b.right > 0 for b in COMPASS[:4]] for a in ways])
        wrong = self.frame.exact.wrong if self.frame.exact else None
        image = maze_pixels(self.terrain, self.view, self.states, levels, greedy, footprints, wrong, self.colours)
        self.sketch.raster(FLOORS, *image)
        goals, colours = self.terrain.cells["goal"][:30].tolist(), self.colours
        for cells, icon, colour in ((self.world.starts[:30], "ring", colours.accent), (goals, "goal", colours.gold)):
            for s in filter(self.view.shows, cells):
                self.sketch.icon(SIGNS, *self.view.point(s), icon, max(14, self.cell), colour)
        CellSigns(self.sketch, self.world, self.view).jumps()

    def _as_shapes(self, levels: np.ndarray, greedy: np.ndarray | None) -> None:
        sketch, view, colours, world = self.sketch, self.view, self.colours, self.world
        signs, offered = CellSigns(sketch, world, view), world.offered[self.states].tolist()
        seam = mix(colours.floor, colours.rule, 0.55) if "values" in self.layers else ""
        for index, (s, row) in enumerate(zip(self.states.tolist(), levels.tolist())):
            sketch.rectangle(GRID, view.square(s), outline=mix(colours.rule, colours.faint, 0.35))
            actions = [a for a, has in enumerate(offered[index]) if has]
            if not actions:
                signs.solid(s)
                continue
            if len(row) == 1 or world.rules.moves > 4:
                best = row[0] if len(row) == 1 else max(row[a] for a in actions)  # shows in the middle square
                sketch.rectangle(FLOORS, view.square(s), colours.value_tints[best])
            for a in actions if len(row) > 1 else ():
                sketch.polygon(FLOORS, view.outline(s, self.wedges[a].corners), colours.value_tints[row[a]], seam)
            signs.on_floor(s, self.one_number)
            self._values(s, actions, [] if greedy is None else np.flatnonzero(greedy[index]).tolist())
        signs.jumps()
        self._footprints()

    def _values(self, s: int, actions: list[int], best: list[int]) -> None:
        sketch, view, colours, cell, theme = self.sketch, self.view, self.colours, self.cell, self.sketch.theme
        is_exit = self.world.kinds[s] in ENDINGS
        if self.scale and self.one_number:
            self._one_number(s, actions, self.scale)
        elif self.scale and self.numbered:
            width = (0.8 if is_exit else 0.31 if self.crowded else 0.36) * cell
            largest = min(round(max(1.1 * theme.size, 0.13 * cell)), round(0.42 * width))
            for a in actions:
                value = float(self.scale.values[s, a])
                text, bold = brief(value), self.crowded and a in best
                room = 0.88 * width if "e" in text else width  # or two in a row read as one
                if abs(value) < 0.001 and theme.measure(text, SMALLEST_TEXT, bold) > room:
                    text = "≈0"
                size, ink = theme.fitted(text, room, largest, bold), colours.ink if value else colours.faint
                sketch.text(SIGNS, *view.point(s, *self.wedges[a].number_at), text, ink, size, bold=bold)
        ways = self.world.directions
        if self.outlined:
            if len(best) == 1:  # ties are only bold, since their outlines would run together
                sketch.polygon(SIGNS, view.outline(s, self.wedges[best[0]].corners), "", colours.faint, 2)
        elif name := "+".join(f"arrow {ways[a].name}" for a in best if ways[a] != EXIT):
            size = round(cell * (0.24 if self.numbered else 0.56))
            sketch.icon(SIGNS, *view.point(s, 0.5, 0.38 if self.one_number else 0.5), name, size, colours.ink, 0.85)
        if self.frame.exact and self.frame.exact.wrong[s]:
            down, share = (0.38, 0.62) if self.one_number else (0.5, 0.28 if self.numbered else 0.72)
            sketch.icon(SIGNS, *view.point(s, 0.5, down), "ring", cell * share, colours.footprint)

    def _one_number(self, s: int, actions: list[int], scale: Tinted) -> None:
        """V(s), or else the value of the best action."""
        sketch, colours, cell, theme = self.sketch, self.colours, self.cell, self.sketch.theme
        estimate = self.frame.tables.estimate.array
        tinted_by = scale.values[s] if self.by_state else scale.values[s, actions[estimate[s, actions].argmax()]]
        if self.V is None:
            text, bold, ink = brief(float(tinted_by)), False, colours.ink if tinted_by else colours.faint
            size = theme.fitted(text, 0.9 * cell, min(round(1.1 * theme.size), round(0.3 * cell)))
        else:
            text, bold, ink = short(tinted_by if self.by_state else self.V.at(s, None)), True, colours.ink
            size = theme.fitted("−0.00", 0.8 * cell, round(theme.size * min(1.5, max(1.08, cell / 70))), True)
        (x, y), layer = self.view.point(s, 0.5, 0.8), SIGNS
        stepped = [place[0] for place in (self.step.current, self.step.following) if place]
        if s in stepped and "move" in self.layers and not self.by_state:  # a wedge's outline would strike it through
            layer, half = BADGES, theme.measure(text, size, bold) / 2 + 1
            level = int(tint_levels(np.array(tinted_by), scale.limit)) if "values" in self.layers else LEVELS
            sketch.rectangle(layer, (x - half, y - size / 2, x + half, y + size / 2), colours.value_tints[level])
        sketch.text(layer, x, y, text, ink, size, bold=bold)

    def _footprints(self) -> None:
        size = self.cell * (0.13 if self.numbered and self.crowded else 0.22 if self.numbered or self.crowded else 0.3)
        for (s, a), trace in self.traces.items():
            if trace > FAINTEST_TRACE and self.view.shows(s):
                name, at = "feet", (0.8, 0.24)
                if a is not None:
                    way, wedge = self.world.directions[a], self.wedges[a]
                    name = f"feet {way.name}" if way in COMPASS else "feet"
                    at = wedge.footprint_beside_number if self.numbered else wedge.footprint_at
                    if self.one_number:
                        at = at[0], min(at[1], 0.1 + 0.52 * at[1])  # clear of the number
                opacity = ceil(min(1, trace) ** 0.6 * 10) / 10
                self.sketch.icon(POINTERS, *self.view.point(s, *at), name, size, self.colours.footprint, opacity)

    def _path(self) -> None:
        """Off the cells' middles, where the numbers and arrows are. A jump or a fall is dashed."""
        path, at = self.frame.standing.path, (0.3, 0.3) if self.cell >= DETAILED else (0.5, 0.5)
        pale = mix(self.colours.page, self.colours.success, 0.55)  # so that a number on top of it can still be read
        for s, s2 in dict.fromkeys(pairwise(path)) if self.viewing.shows_path else ():
            (row, col), (row2, col2) = self.world.place(s), self.world.place(s2)
            ends = *self.view.point(s, *at), *self.view.point(s2, *at)
            if s != s2:
                leaps = abs(col - col2) > 1 or (abs(row - row2) > 1 and not any(self.world.rules.wind))
                self.sketch.line(GRID, ends, pale, 3, dashed=leaps, arrow=self.cell >= 24)

    def _wedge(self, s: int, a: int | None) -> list[float]:
        return self.view.outline(s, WHOLE if a is None or self.by_state else self.wedges[a].corners)

    def _arrow_for(self, s: int, a: int | None) -> None:
        """Out of the cell, the way that the action leads. The outline of a lone wedge would point the other way."""
        way = STAY if a is None else self.world.directions[a]
        if way.down or way.right:
            tail, tip = (self.view.point(s, 0.5 + far * way.right, 0.5 + far * way.down) for far in (0.28, 0.7))
            self.sketch.line(POINTERS, (*tail, *tip), self.colours.ink, max(2, round(self.cell / 30)), arrow=True)
        else:
            self.sketch.rectangle(POINTERS, self.view.square(s), outline=self.colours.ink, width=2)

    def _step(self) -> None:
        sketch, view, colours, standing = self.sketch, self.view, self.colours, self.frame.standing
        step = self.step
        if "move" in self.layers and self.cell >= DETAILED:
            for imagined in step.imagined[:60]:
                # Across the cell's edge, and to one side, which keeps it clear of the numbers.
                way, (x, y) = self.world.directions[imagined.a], self.wedges[imagined.a].footprint_beside_number
                ends = [view.point(imagined.s, x + far * way.right, y + far * way.down) for far in (-0.08, 0.3)]
                if ends[0] != ends[1]:
                    sketch.line(POINTERS, (*ends[0], *ends[1]), colours.footprint, 2, dashed=True, arrow=True)
            if step.current and self.bare:
                self._arrow_for(*step.current)
            elif step.current:
                sketch.polygon(POINTERS, self._wedge(*step.current), "", colours.ink, 2)
            if step.following and not self.bare:
                wedge = self._wedge(*step.following)
                sketch.line(POINTERS, (*wedge, *wedge[:2]), colours.ink, 2, dashed=True)
        if step.focus is not None and not step.current:
            sketch.rectangle(POINTERS, view.square(step.focus), outline=colours.ink, width=3)
        if standing.next_start not in (None, standing.agent_at) and len(self.world.starts) > 1:
            self._agent(standing.next_start or 0, 0.4)
        if standing.agent_at is not None:
            self._agent(standing.agent_at, 1)

    def _agent(self, s: int, opacity: float) -> None:
        at, share = (0.5, 0.5), 0.25 if self.numbered else 0.52
        if not self.world.acts_in[s] or self.world.kinds[s] in ENDINGS:
            at, share = (0.24, 0.24), min(share, 0.42)
        elif self.one_number:
            at, share = (0.5, 0.38), 0.46
        elif self.numbered and self.world.rules.stay and self.world.rules.moves == 4:
            at, share = (0.17, 0.83), 0.27
        self.sketch.icon(AGENT, *self.view.point(s, *at), "agent", max(13, self.cell * share), icons.AGENT, opacity)

    def _pointers(self) -> None:
        sketch, view, viewing = self.sketch, self.view, self.viewing
        for s in viewing.breakpoints:
            sketch.icon(AGENT, *view.point(s, 0.9, 0.1), "dot", max(10, self.cell * 0.17), self.colours.alarm)
        for spot, colour in ((viewing.selected, self.colours.footprint), (viewing.hover, self.colours.accent)):
            if spot and spot.state < self.world.size:
                box = inset(view.square(spot.state), -2 if self.cell < DETAILED else 0)
                sketch.rectangle(AGENT, box, outline=colour, width=2)
                if spot.action in self.world.actions_of(spot.state) and self.cell >= DETAILED:
                    sketch.polygon(AGENT, self._wedge(*spot.place), "", colour, 3)

    def _surround(self) -> None:
        """The rows' and columns' numbers, the wind's strength under each column, and the legend."""
        sketch, view, colours, theme, world = self.sketch, self.view, self.colours, self.sketch.theme, self.world
        left, top = (max(edge, start) for edge, start in zip(view.box, view.point(0, 0, 0)))
        bottom = min(view.box[3], view.point(world.size - 1, 1, 1)[1])
        for box in (
            (0, bottom + 2, sketch.width, sketch.height),
            (0, 0, left - 2, bottom + 2),
            (0, 0, sketch.width, top - 2),
        ):
            sketch.rectangle(FRAME, box, colours.page)
        every = next(n for n in (1, 2, 5, 10, 20, 50, 100, 1000) if n * self.cell >= 1.9 * theme.small or n == 1000)
        for row in (row for row in view.rows if row % every == 0):
            if top <= (y := view.point(row * world.cols)[1]) <= bottom:
                sketch.text(FRAME, left - 4, y, str(row), colours.faint, theme.small, "e")
        for col in (col for col in view.cols if col % every == 0):
            if left <= (x := view.point(col)[0]) <= view.box[2] - 4:
                sketch.text(FRAME, x, top - 2 - theme.small / 2, str(col), colours.faint, theme.small)

        y, wind = bottom + 2 + theme.line / 2, world.rules.wind
        if any(wind):
            for col in (col for col in view.cols if wind[col] and self.cell >= 18):
                text = f"{'↓' if wind[col] < 0 else '↑'}{abs(wind[col])}"
                sketch.text(FRAME, view.point(col)[0], y, text, colours.ink, theme.small, bold=True)
            y += theme.line
        tables = self.frame.tables
        greedy = Sign(
            "arrow right", colours.ink, "policy" if self.by_state or self.viewing.painting_policy else "greedy"
        )
        if self.outlined:
            greedy = Sign("box", colours.faint, "greedy (ties are bold)")
        signs = {
            Sign("feet right", colours.footprint, "trace"): tables.trace_sheets and "traces" in self.layers,
            Sign("ring", colours.footprint, "not optimal"): self.frame.exact and not self.by_state,
            greedy: self.scale and "arrows" in self.layers and shows_policy(self.frame),
            Sign("wind", colours.faint, "wind"): any(wind) and world.rules.moves == 4,
            Sign("dashes", colours.footprint, "imagined"): any(isinstance(sheet, Model) for sheet in tables.sheets),
            Sign("", "", "numbers: best value"): self.one_number and self.V is None,
        }
        if self.scale:
            wanted = [sign for sign, shown in signs.items() if shown]
            draw_legend(sketch, FRAME, y, self.scale, wanted, "values" in self.layers)
