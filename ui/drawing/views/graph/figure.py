"""A diagram at one size, in pixels, before it has labels: its nodes, its dots and its lines."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from ui.drawing.theme import Theme
from ui.drawing.views.graph.diagram import Arrow, Diagram
from ui.drawing.views.graph.layout import Layout
from ui.drawing.views.graph.room import CELL, Box, Room

SMALLEST_TYPE = 0.75  # in ems
GRAZE_COST = 5  # in crossings
BOWS = np.array([0, 0.12, -0.12, 0.24, -0.24, 0.4, -0.4])  # as shares of the arrow's length


class Node(NamedTuple):
    box: Box
    square: bool

    def rim(self, way: complex, gap: float = 0) -> complex:
        half = self.box.half
        reach = self.box.reach(way) if self.square else 1 / abs(complex(way.real / half.real, way.imag / half.imag))
        return self.box.middle + way * (reach + gap)

    def covers(self, points: np.ndarray, gap: float) -> np.ndarray:
        offsets, half = points - self.box.middle, self.box.half
        across, down = abs(offsets.real) / (half.real + gap), abs(offsets.imag) / (half.imag + gap)
        return (np.maximum(across, down) if self.square else np.hypot(across, down)) < 1


class Figure:
    """The shapes of a picture, and the room that they leave."""

    def __init__(
        self, diagram: Diagram, layout: Layout, theme: Theme, size: complex, shrink: float, headroom: float
    ) -> None:
        self._headroom = headroom
        self.diagram, self.theme, self.size = diagram, theme, size
        self._room = Room(size.real, size.imag)
        if headroom:
            self._room.fill(Box(size.real / 2, complex(size.real / 2, headroom)))
        across, down = self._units(layout)
        centre, middle = (size + 1j * headroom) / 2, layout.corner + layout.extent / 2
        offsets = layout.nodes - middle, layout.dots - middle
        middles, self._turns = (centre + offset.real * across + 1j * offset.imag * down for offset in offsets)
        self._listed = {i: complex(way.real * across, way.imag * down) for i, way in layout.listed.items()}
        self.radius = self._radius(middles)
        ems = self.radius / theme.size
        self.compact = ems < 1.5  # a node has no room for a value under its name
        self.font = round(theme.size * max(SMALLEST_TYPE, shrink * min(1.1, 0.5 + ems / 3)))
        self.dot_radius = min(0.55 * theme.size, max(3.5, 0.3 * self.radius))
        self.nodes = [self._node(i, middles) for i in range(len(middles))]
        dot = self.dot_radius * (1 + 1j)
        self.dots = [Node(Box(at, dot), False) for at in self._turns.tolist()] if diagram.has_dots else []
        for node in (*self.nodes, *self.dots):
            self._room.fill(node.box)

        self._joined = Counter(map(diagram.ends, diagram.arrows))
        self._fans = Counter(arrow.action for arrow in diagram.arrows)
        self.stems = [self._stem(i) for i in range(len(self.dots))]
        self.curves = [self._arrow(arrow) for arrow in diagram.arrows]

    @property
    def tangles(self) -> int:
        """Crossings, and arrows that pass so near to another action's dot that they might seem to come from it."""
        dots = np.array([dot.box.middle for dot in self.dots])
        grazes = 0
        for arrow, curve in zip(self.diagram.arrows, self.curves):
            near = np.flatnonzero(abs(dots[:, None] - curve).min(axis=1) < 1.5 * self.theme.size)
            grazes += int(np.count_nonzero(near != arrow.action))
        return self._room.crossings + GRAZE_COST * grazes

    # Nodes

    def _units(self, layout: Layout) -> tuple[float, float]:
        """Pixels for a unit across and down, which fill the room without pulling the graph out of shape."""
        em, extent = self.theme.size, layout.extent
        is_list = bool(layout.listed) and not layout.nodes.imag.any() and layout.is_whole  # its labels are in line

        def unit(room: float, units: float, margin: float) -> float:
            return min(24 * em, max((room - 2 * margin) / max(units, 0.01), room / (units + 1.1)))

        across, down = (
            unit(self.size.real, extent.real, (5.4 if self.diagram.has_dots else 4.2) * em),
            unit(self.size.imag - self._headroom, extent.imag, (1.2 if is_list else 3.6) * em),
        )
        return min(across, max(2 * down, 16 * em)), min(down, max(1.4 * across, 10 * em))

    def _radius(self, middles: np.ndarray) -> float:
        apart = abs(middles[:, None] - middles)
        np.fill_diagonal(apart, np.inf)
        limits = [2.4 * self.theme.size, 0.4 * apart.min(), 0.2 * min(self.size.real, self.size.imag)]
        limits += [0.29 * apart[self.diagram.ends(arrow)] for arrow in self.diagram.arrows]
        if self.diagram.has_dots and len(self._turns):
            limits.append(0.42 * abs(middles[:, None] - self._turns).min())
        return max(3.0, float(min(limits)))

    def _node(self, i: int, middles: np.ndarray) -> Node:
        """Wider than it is high, if its name needs that and its neighbours allow it."""
        world, s, middle, radius = self.diagram.world, self.diagram.states[i], complex(middles[i]), self.radius
        square = not world.acts_in[s]
        height = 0.85 * radius if square else radius
        widest = min(4 * self.theme.size, middle.real - 2, self.size.real - middle.real - 2)
        for others, share in (
            (np.delete(middles, i), 0.38 if square else 0.33),
            (self._turns if self.diagram.has_dots else middles[:0], 0.55),
        ):
            level = others[abs(others.imag - middle.imag) < 2 * radius]
            widest = min(widest, share * abs(level.real - middle.real).min(initial=np.inf))
        wanted = self.theme.measure(world.label(s), self.font, True) / 2 + 0.55 * self.font
        if square and 0.85 * wanted > widest:  # its name goes beside it
            wanted = 0
        return Node(Box(middle, complex(max(height, min(wanted, widest)), height)), square)

    # Lines

    def _stem(self, action: int) -> np.ndarray:
        node = self.diagram.actions[action].node
        if action in self._listed:
            return self._lane(self.dots[action], self.nodes[node], action, 0)[::-1]
        only_loops = self._fans[action] == 1 and any(arrow[:2] == (action, node) for arrow in self.diagram.arrows)
        bows = np.array([-0.42]) * self._slimness(action) if only_loops else BOWS[:5]
        return self._route(self.nodes[node], self.dots[action], bows, 0)

    def _arrow(self, arrow: Arrow) -> np.ndarray:
        here, there = self.diagram.ends(arrow)
        if self.dots:
            if arrow.action in self._listed and self._fans[arrow.action] == 1:
                return self._lane(self.dots[arrow.action], self.nodes[there], arrow.action, 2)
            bows = self._bows_back(arrow) if here == there else BOWS
            return self._route(self.dots[arrow.action], self.nodes[there], bows, 2)
        if here == there:
            return self._loop(self.nodes[here], complex(self._turns[arrow.action]))
        bows = np.array([-0.3, -0.42]) if self._joined[there, here] else BOWS
        return self._route(self.nodes[here], self.nodes[there], bows, 2)

    def _bows_back(self, arrow: Arrow) -> np.ndarray:
        """For an arrow from a dot back to its own state: on the side away from the action's other outcomes."""
        home, dot = self.nodes[arrow.node].box.middle, self.dots[arrow.action].box.middle
        others = [
            self.nodes[other.node].box.middle - home for other in self.diagram.arrows if other.action == arrow.action
        ]
        if len(others) == 1:
            return np.array([-0.42]) * self._slimness(arrow.action)
        side = 1 if (sum(others) / (dot - home)).imag >= 0 else -1
        return side * np.array([0.5, 0.7, -0.75]) * self._slimness(arrow.action)

    def _slimness(self, action: int) -> float:
        """A long loop need be no wider than a short one."""
        way = self.dots[action].box.middle - self.nodes[self.diagram.actions[action].node].box.middle
        return 1 / max(1, abs(way) / (8 * self.theme.size))

    def _lane(self, dot: Node, node: Node, action: int, gap: float) -> np.ndarray:
        """From one of many parallel actions: it runs beside the others, and turns toward the node late."""
        road = self._listed[action]
        way = node.box.middle - dot.box.middle
        along = road * (way / road).real
        t = np.linspace(0, 1, 8 + int(abs(way)))
        curve = dot.box.middle + along * (1 - (1 - t) ** 2) + (way - along) * t**4
        return self._traced(curve, dot.covers(curve, -1) | node.covers(curve, gap))

    def _route(self, tail: Node, head: Node, bows: np.ndarray, gap: float) -> np.ndarray:
        """The curve that has least in its way, from rim to rim, with a point for each cell of the room."""
        start, way = tail.box.middle, head.box.middle - tail.box.middle
        t = np.linspace(0, 1, 8 + int(abs(way) / 2))
        curves = start + way * (t + 2j * bows[:, None] * t * (1 - t))
        clear = ~(tail.covers(curves[0], 2 * CELL) | head.covers(curves[0], 2 * CELL))
        curve = curves[(self._room.hindrance(curves[:, clear]) + 70 * abs(bows)).argmin()]
        return self._traced(curve, tail.covers(curve, -1) | head.covers(curve, gap))

    def _loop(self, node: Node, toward: complex) -> np.ndarray:
        way = (toward - node.box.middle) / abs(toward - node.box.middle)
        size = max(7, 0.62 * self.radius)
        curve = node.rim(way, 0.6 * size) - way * size * np.exp(1j * np.linspace(0, 2 * np.pi, 64))
        return self._traced(curve, node.covers(curve, 1))

    def _traced(self, curve: np.ndarray, hidden: np.ndarray) -> np.ndarray:
        if np.count_nonzero(~hidden) > 1:
            curve = curve[~hidden]
        self._room.trace(curve)
        return curve
