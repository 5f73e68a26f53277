"""One drawing of a scene: the agent's values and traces, and the step on show."""

from collections.abc import Iterator
from itertools import pairwise
from math import ceil

import numpy as np

from agents.facts import Place
from training.analysis.frames import AgentFrame
from training.engine.sheets import Model
from ui.drawing import icons
from ui.drawing.sketch import Sketch
from ui.drawing.theme import mix, tint_levels
from ui.drawing.views.graph.room import Box
from ui.drawing.views.graph.scene import Needs, Node, Scene, Text
from ui.drawing.views.legend import Sign, draw_legend, tinted
from ui.drawing.views.maze_drawing import FAINTEST_TRACE
from ui.drawing.viewstate import ViewState, touched
from ui.text.numbers import brief, short

# What comes and goes has layers of its own, so that the rest keeps its order from step to step.
GLOW, LINES, IMAGINED, LABELS, NODES, MARKS, FEET, AGENT, FRAME = range(9)
MOST_SMOOTH_DOTS = 24  # an icon has a smoother rim than a polygon, but Tk blends it slowly
CIRCLE = np.exp(2j * np.pi * np.arange(36) / 36)
SQUARE = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j])


def needs_of(frame: AgentFrame, viewing: ViewState) -> Needs:
    tables, has_dots = frame.tables, len(frame.world.actions) > 1
    numbered = bool(tables.sheets) and "numbers" in viewing.layers
    on_dots = numbered and has_dots and tables.estimate.table.by == "pair"
    traced = bool(tables.trace_sheets) and "traces" in viewing.layers
    by_dots = traced and has_dots and tables.trace_sheets[0].table.by == "pair"
    in_nodes = numbered and (not on_dots or tables.state_values is not None)
    return Needs(in_nodes, on_dots, traced and not by_dots, by_dots)


class GraphDrawing:
    """Puts a scene on a sketch, moved by `shift`."""

    def __init__(self, sketch: Sketch, frame: AgentFrame, viewing: ViewState, scene: Scene, shift: complex) -> None:
        self.sketch, self.frame, self.viewing, self.scene, self.shift = sketch, frame, viewing, scene, shift
        self.colours, self.layers, self.diagram, self.world = sketch.colours, viewing.layers, scene.diagram, frame.world
        self.scale, self.step = tinted(frame, viewing), touched(frame.record)
        self.pairs = [self.diagram.pair(i) for i in range(len(self.diagram.actions))]
        self.written = brief if scene.compact else short
        self.has_policy = bool(self.scale and scene.dots) and (self._by_pair or frame.tables.chosen is not None)

    @property
    def _by_pair(self) -> bool:
        return self.scale is not None and self.scale.values.ndim == 2

    def draw(self) -> None:
        greedy = self._greedy()
        self._lines(greedy)
        self._labels()
        self._nodes()
        self._dots(greedy)
        if self.viewing.shows_path:
            self._path()
        if "move" in self.layers:
            self._move()
        self._footprints()
        self._agent()
        self._pointers()
        self._legend()

    # Shapes

    def _flat(self, points: np.ndarray) -> list[float]:
        return (points + self.shift).view(float).round(1).tolist()

    def _outline(self, node: Node, gap: float = 0) -> list[float]:
        half = node.box.half
        shape = SQUARE if node.square else CIRCLE[:: 1 if half.imag > 12 else 2]
        return self._flat(node.box.middle + shape.real * (half.real + gap) + 1j * shape.imag * (half.imag + gap))

    def _curve(self, curve: np.ndarray) -> list[float]:
        """With few points, and only two if it is straight."""
        last = len(curve) - 1
        straight = abs(((curve[last // 2] - curve[0]) * (curve[last] - curve[0]).conjugate()).imag) < 1
        pieces = 1 if straight else min(last, 14)
        return self._flat(curve[np.arange(pieces + 1) * last // pieces])

    def _text(self, layer: int, text: Text, colour: str) -> None:
        at = text.at + self.shift
        self.sketch.text(layer, at.real, at.imag, text.text, colour, text.size, bold=text.bold)

    def _box(self, layer: int, box: Box, fill: str) -> None:
        self.sketch.rectangle(layer, Box(box.middle + self.shift, box.half).edges, fill)

    def _icon(self, layer: int, box: Box, name: str, colour: str, opacity: float = 1) -> None:
        at = box.middle + self.shift
        self.sketch.icon(layer, at.real, at.imag, name, 2 * box.half.real, colour, opacity)

    def _tints(self, values: np.ndarray | None, count: int) -> list[str]:
        if values is None or not self.scale or "values" not in self.layers:
            return [self.colours.floor] * count
        return [self.colours.value_tints[level] for level in tint_levels(values, self.scale.limit).tolist()]

    def _nodes_of(self, s: int | None) -> list[int]:
        return [i for i, state in enumerate(self.diagram.states) if state == s]

    def _shapes_of(self, place: Place) -> list[Node]:
        """An action's dot; or the state's node, where there is no action or no dot."""
        if dots := [dot for dot, pair in zip(self.scene.dots, self.pairs) if pair == place]:
            return dots
        return [self.scene.nodes[i] for i in self._nodes_of(place[0])]

    def _routes(self, s: int, a: int | None, s2: int) -> Iterator[list[float]]:
        """From a state to the next, by that action or by any."""
        for arrow, curve in zip(self.diagram.arrows, self.scene.curves):
            state, action = self.pairs[arrow.action]
            if state == s and a in (None, action) and self.diagram.states[arrow.node] == s2:
                stem = self._curve(self.scene.stems[arrow.action]) if self.scene.dots else []
                yield stem + self._curve(curve)

    # The world and its values

    def _greedy(self) -> set[int]:
        """Where all actions are tied there is nothing to point out."""
        if not (self.has_policy and "arrows" in self.layers):
            return set()
        offered = self.world.offered[self.diagram.states]
        best = self.frame.tables.best(self.diagram.states) & offered
        best &= (best != offered).any(axis=1, keepdims=True)
        return {i for i, action in enumerate(self.diagram.actions) if best[action]}

    def _lines(self, greedy: set[int]) -> None:
        plain = self.colours.faint
        for i, stem in enumerate(self.scene.stems):
            self.sketch.line(LINES, self._curve(stem), *((self.colours.ink, 3) if i in greedy else (plain, 1)))
        for arrow, curve in zip(self.diagram.arrows, self.scene.curves):
            colour, width = (self.colours.ink, 2) if arrow.action in greedy else (plain, 1)
            self.sketch.line(LINES, self._curve(curve), colour, width, arrow=True)

    def _labels(self) -> None:
        for box in self.scene.backings:
            self._box(LABELS, box, self.colours.page)
        for caption in self.scene.captions:
            self._text(LABELS, caption, self.colours.ink if caption.bold else self.colours.faint)
        for sign in self.scene.start_signs:
            self._text(LABELS, sign, self.colours.accent)

    def _state_values(self) -> np.ndarray | None:
        """[node] → its number. That of a state in a reward process is that of its only action."""
        if not self.scale:
            return None
        if not (self._by_pair and self.scene.dots):
            return self.scale.values[self.diagram.states].ravel()
        V = self.frame.tables.state_values
        return V.array[self.diagram.states] if V else None

    def _nodes(self) -> None:
        sketch, scene, colours, exact = self.sketch, self.scene, self.colours, self.frame.exact
        values, starts = self._state_values(), set(self.world.starts)
        off_scale = exact and self._by_pair and scene.dots  # the tints are errors in Q, and V is not one
        for node, s, tint in zip(
            scene.nodes, self.diagram.states, self._tints(None if off_scale else values, len(scene.nodes))
        ):
            fill = mix(colours.floor, colours.wall, 0.3) if node.square else tint
            rim = (colours.accent, 3) if s in starts else (colours.faint, 1 if scene.compact else 2)
            sketch.polygon(NODES, self._outline(node), fill, *rim)
            if exact and exact.wrong[s]:
                sketch.polygon(MARKS, self._outline(node, 3), "", colours.footprint, 3)
        for name in scene.names:
            self._text(NODES, name, colours.ink)
        if values is not None:
            for i, place in scene.state_values.items():
                self._text(NODES, place._replace(text=self.written(float(values[i]))), colours.ink)

    def _dots(self, greedy: set[int]) -> None:
        scene, colours = self.scene, self.colours
        values = np.array([self.scale.values[pair] for pair in self.pairs]) if self.scale and self._by_pair else None
        tints = self._tints(values, len(scene.dots))
        for dot, tint in zip(scene.dots, tints):
            fill = tint if values is not None and "values" in self.layers else colours.ink
            if len(scene.dots) > MOST_SMOOTH_DOTS:
                self.sketch.polygon(NODES, self._outline(dot), fill, colours.ink)
            else:
                self.sketch.polygon(NODES, self._outline(dot, -0.5), fill)
                self._icon(NODES, Box(dot.box.middle, dot.box.half + 1 + 1j), "ring", colours.ink)
        for i, name in scene.action_names.items():
            self._text(LABELS, name._replace(bold=i in greedy), colours.ink)
        if values is not None:
            for i, chip in scene.action_values.items():
                self._box(LABELS, chip, tints[i])
                number = Text(chip.middle, self.written(float(values[i])), scene.font)
                size = scene.theme.fitted(number.text, 2 * chip.half.real, scene.font)
                self._text(LABELS, number._replace(size=size), colours.ink if values[i] else colours.faint)

    # The step

    def _path(self) -> None:
        """The path names no actions, so where several could have been taken it goes straight."""
        colour = mix(self.colours.page, self.colours.success, 0.55)
        for s, s2 in dict.fromkeys(pairwise(self.frame.standing.path)):
            routes = list(self._routes(s, None, s2))
            if len(routes) > 1 and s != s2:
                ends = [self.scene.nodes[self._nodes_of(state)[0]].box.middle for state in (s, s2)]
                routes = [self._flat(np.array(ends))]
            for route in routes:
                self.sketch.line(GLOW, route, colour, 11)

    def _move(self) -> None:
        sketch, step, colours = self.sketch, self.step, self.colours
        if move := step.move:
            for route in list(self._routes(move.s, move.a, move.s2))[:1]:
                sketch.line(GLOW, route, mix(colours.page, colours.gold, 0.8), 7)
        for imagined in step.imagined:
            for route in self._routes(imagined.s, imagined.a, imagined.s2):
                sketch.line(IMAGINED, route, colours.page, 3)
                sketch.line(IMAGINED, route, colours.footprint, 3, dashed=True)
        if current := step.current or (None if step.focus is None else (step.focus, None)):
            for shape in self._shapes_of(current)[:1]:
                sketch.polygon(MARKS, self._outline(shape, 4), "", colours.ink, 2)
        if step.following:
            for shape in self._shapes_of(step.following)[:1]:
                ring = self._outline(shape, 7 if step.following == current else 4)
                sketch.line(MARKS, [*ring, *ring[:2]], colours.ink, 2, dashed=True)

    def _footprints(self) -> None:
        traces = self.frame.tables.traces
        places: list[tuple[Box, Place]] = list(zip(self.scene.action_feet, self.pairs))
        places += [(box, (s, a)) for box, s in zip(self.scene.state_feet, self.diagram.states) for a in (None, 0)]
        for box, place in places:
            if (trace := traces.get(place, 0.0)) > FAINTEST_TRACE:
                self._icon(FEET, box, "feet", self.colours.footprint, ceil(min(1, trace) ** 0.6 * 10) / 10)

    def _agent(self) -> None:
        standing, faces = self.frame.standing, self.scene.faces
        for i in self._nodes_of(standing.agent_at)[:1]:
            self._icon(AGENT, faces[i], "agent", icons.AGENT)
        if standing.next_start != standing.agent_at and len(self.world.starts) > 1:
            for i in self._nodes_of(standing.next_start)[:1]:
                self._icon(AGENT, faces[i], "agent", icons.AGENT, 0.4)

    def _pointers(self) -> None:
        viewing, colours = self.viewing, self.colours
        for node, s in zip(self.scene.nodes, self.diagram.states):
            if s in viewing.breakpoints:
                self._icon(AGENT, Box(node.rim(0.8 - 0.6j), 6 + 6j), "dot", colours.alarm)
        for spot, colour in ((viewing.selected, colours.footprint), (viewing.hover, colours.accent)):
            for shape in self._shapes_of(spot.place) if spot else ():
                self.sketch.polygon(AGENT, self._outline(shape, 6), "", colour, 3)

    def _legend(self) -> None:
        sketch, colours, tables = self.sketch, self.colours, self.frame.tables
        top = sketch.height - sketch.theme.line - 2
        sketch.rectangle(FRAME, (0, top, sketch.width, sketch.height), colours.page)
        signs = {
            Sign("feet", colours.footprint, "trace"): tables.trace_sheets and "traces" in self.layers,
            Sign("ring", colours.footprint, "not optimal"): self.frame.exact and self.has_policy,
            Sign("arrow right", colours.ink, "greedy" if self._by_pair else "policy"): self.has_policy
            and "arrows" in self.layers,
            Sign("dashes", colours.footprint, "imagined"): any(isinstance(sheet, Model) for sheet in tables.sheets),
        }
        if self.scale:
            wanted = [sign for sign, shown in signs.items() if shown]
            draw_legend(sketch, FRAME, top + sketch.theme.line / 2, self.scale, wanted, "values" in self.layers)
