"""A diagram at one size, in pixels: its outlines, its arrows, and a place for each label that has room."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from ui.drawing.theme import Theme
from ui.drawing.views.graph.diagram import Arrow, Diagram
from ui.drawing.views.graph.layout import Layout
from ui.drawing.views.graph.room import CELL, Box, Room, beside

WIDEST_VALUE, WIDEST_BRIEF_VALUE = "−0.000", "−.00"
LONGEST_NAME, SMALLEST_TYPE = 8, 0.75  # in ems
WAYS = [way / abs(way) for way in (-1j, 1j, 1, -1, 1 - 1j, -1 - 1j, 1 + 1j, -1 + 1j)]
BADGE_WAYS = [way / abs(way) for way in (-1j, -1 - 1j, 1 - 1j, 1j, -1 + 1j, 1 + 1j)]
BOWS = np.array([0, 0.12, -0.12, 0.24, -0.24, 0.4, -0.4])  # as shares of the arrow's length


class Needs(NamedTuple):
    """What an agent has to show, for which room is kept."""

    state_values: bool
    action_values: bool
    state_traces: bool
    action_traces: bool


class Text(NamedTuple):
    at: complex
    text: str
    size: int
    bold: bool = False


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


class Scene:
    """Everything about a picture that stays the same from step to step."""

    def __init__(
        self,
        diagram: Diagram,
        layout: Layout,
        theme: Theme,
        size: complex,
        needs: Needs,
        shrink: float,
        headroom: float,
    ) -> None:
        self._headroom = headroom
        self.diagram, self.theme, self.size, self.needs = diagram, theme, size, needs
        self._room = Room(size.real, size.imag)
        if headroom:
            self._room.fill(Box(size.real / 2, complex(size.real / 2, headroom)))
        across, down = self._units(layout.extent)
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

        self.left_out = 0  # labels that have no room at this size
        self.names: list[Text] = []
        self.state_values: dict[int, Text] = {}
        self.action_names: dict[int, Text] = {}
        self.action_values: dict[int, Box] = {}
        self.action_labels: dict[int, Box] = {}
        self.captions: list[Text] = []
        self.backings: list[Box] = []  # of labels, to hide the lines that pass behind them
        self.faces = [self._badge(node, min(2.1 * theme.size, max(15, self.radius))) for node in self.nodes]
        self.state_feet = [self._badge(node, self._feet) for node in self.nodes if needs.state_traces]
        self.action_feet = [self._feet_on(i) for i in range(len(self.dots)) if needs.action_traces]
        # What matters most chooses first.
        for i, node in enumerate(self.nodes):
            if needs.state_values and not node.square:
                self._value_node(i)
        chances = {chance for arrow in diagram.arrows for chance, _ in arrow.lines or [("", "")]}
        self.common_chance = chances.pop() if self.compact and len(chances) == 1 else ""  # said once, for all
        arrows = sorted(zip(diagram.arrows, self.curves), key=lambda pair: not pair[0].pays)
        urgent = 0 if self.dots else sum(arrow.pays for arrow in diagram.arrows)
        for arrow, curve in arrows[:urgent]:
            self._label_arrow(arrow, curve)
        for i in range(len(self.nodes)):
            self._name_node(i)
        self.start_signs = [sign for i in self._start_nodes() if (sign := self._outside(self.nodes[i], "start"))]
        for i in range(len(self.dots)):
            self._label_dot(i)
        for arrow, curve in arrows[urgent:]:
            self._label_arrow(arrow, curve)

    @property
    def flaws(self) -> tuple[int, int]:
        return self.left_out, self._room.awkward

    # Nodes

    def _units(self, extent: complex) -> tuple[float, float]:
        """Pixels for a unit across and down, which fill the room without pulling the graph out of shape."""
        em = self.theme.size

        def unit(room: float, units: float, margin: float) -> float:
            return min(24 * em, max((room - 2 * margin) / max(units, 0.01), room / (units + 1.1)))

        across, down = (
            unit(self.size.real, extent.real, (5.4 if self.diagram.has_dots else 4.2) * em),
            unit(self.size.imag - self._headroom, extent.imag, 3.6 * em),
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

    def _start_nodes(self) -> list[int]:
        """Where there are many, their outlines say enough."""
        starts = self.diagram.world.starts
        return [i for i, s in enumerate(self.diagram.states) if s in starts] if len(starts) <= 3 else []

    @property
    def _feet(self) -> float:
        return min(1.6 * self.theme.size, max(12, 0.8 * self.radius))

    def _badge(self, node: Node, size: float) -> Box:
        return self._room.take_anyway([Box(node.rim(way, 0.38 * size), size * (0.5 + 0.5j)) for way in BADGE_WAYS])

    def _feet_on(self, action: int) -> Box:
        stem, half = self.stems[action], self._feet * (0.5 + 0.5j)
        box = (
            self._in_line(stem[::-1], half) if action in self._listed else Box(complex(stem[len(stem) * 3 // 5]), half)
        )
        self._room.fill(box)
        return box

    # Lines

    def _stem(self, action: int) -> np.ndarray:
        node = self.diagram.actions[action].node
        if action in self._listed:
            return self._lane(self.dots[action], self.nodes[node], action, 0)[::-1]
        only_loops = self._fans[action] == 1 and any(arrow[:2] == (action, node) for arrow in self.diagram.arrows)
        return self._route(self.nodes[node], self.dots[action], np.array([-0.42]) if only_loops else BOWS[:5], 0)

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
            return np.array([-0.42])
        side = 1 if (sum(others) / (dot - home)).imag >= 0 else -1
        return side * np.array([0.5, 0.7, -0.75])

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

    # Labels

    def _half(self, width: float, lines: int = 1) -> complex:
        return complex(width / 2 + 1, 0.6 * self.font * lines)

    def _take(self, boxes: Iterable[Box], own_line: np.ndarray | None = None) -> Box | None:
        """A label may lie on the line that it belongs to."""
        if own_line is not None:
            self._room.trace(own_line, -1)
        box = self._room.take(boxes)
        if own_line is not None:
            self._room.trace(own_line)
        if box:
            self.backings.append(box)
        else:
            self.left_out += 1
        return box

    def _around(self, node: Node, half: complex, gaps: tuple[float, ...]) -> Iterator[Box]:
        """Last on the side of another dot, to which the label might seem to belong."""
        offsets = self._turns - node.box.middle if self.dots else self._turns[:0]
        rivals = [offset / abs(offset) for offset in offsets.tolist() if 1 < abs(offset) < 6 * self.font]
        ways = sorted(WAYS, key=lambda way: any((rival / way).real > 0.6 for rival in rivals))
        for gap in gaps:
            for way in ways:
                yield beside(node.box.middle + way * (node.box.reach(way) + gap), way, half)

    def _kept_inside(self, box: Box) -> Box:
        x = min(max(box.middle.real, box.half.real + 1), self.size.real - box.half.real - 1)
        return Box(complex(x, box.middle.imag), box.half)

    def _outside(self, node: Node, text: str) -> Text | None:
        half = self._half(self.theme.measure(text, self.font, True))
        # Above or below if it can be, since in a row the sides belong to the arrows.
        upright = (
            self._kept_inside(Box(node.rim(way, gap + half.imag), half))
            for gap in (CELL + 1, *(0.8 * self.font * far for far in range(1, 6)))
            for way in (1j, -1j)
        )
        box = self._take(chain(upright, self._around(node, half, (CELL + 1, 1.4 * self.font, 2.6 * self.font))))
        return Text(box.middle, text, self.font, True) if box else None

    def _value_node(self, i: int) -> None:
        theme, node = self.theme, self.nodes[i]
        if not self.compact:
            size = theme.fitted(WIDEST_VALUE, 1.6 * node.box.half.real, self.font)
            self.state_values[i] = Text(node.box.middle + 0.62j * self.font, "", size)
            return
        half = self._half(theme.measure(WIDEST_BRIEF_VALUE, self.font, False) - 2)
        upright = (Box(node.rim(way, half.imag + gap), half) for way in (1j, -1j) for gap in range(4, 44, 6))
        if box := self._take(chain(upright, self._around(node, half, (CELL + 1,)))):
            self.state_values[i] = Text(box.middle, "", self.font)

    def _name_node(self, i: int) -> None:
        theme, node = self.theme, self.nodes[i]
        name, middle, width = self.diagram.world.label(self.diagram.states[i]), node.box.middle, 2 * node.box.half.real
        if self.needs.state_values and not (node.square or self.compact):
            middle, width = middle - 0.58j * self.font, 0.94 * width
        width -= 3
        size = max(theme.fitted(name, width, self.font, True), round(0.8 * self.font))
        cut = theme.cut(name, width, size, True)
        if (cut != name and (node.square or len(cut) < 6)) or self.radius < 0.55 * size:
            if outside := self._outside(node, theme.cut(name, LONGEST_NAME * self.font, self.font, True)):
                self.names.append(outside)
        else:
            self.names.append(Text(middle, cut, size, True))

    def _label_dot(self, i: int) -> None:
        """Its name, with its value under it or after it."""
        theme, font = self.theme, self.font
        name = theme.cut(self.diagram.world.actions[self.diagram.actions[i].a], LONGEST_NAME * font, font, True)
        named = self._half(theme.measure(name, font, True))
        halves = [named]
        chip = self._half(theme.measure(WIDEST_BRIEF_VALUE if self.compact else WIDEST_VALUE, font, False) + 2)
        if self.needs.action_values:
            halves = [complex(max(named.real, chip.real), 2 * chip.imag), named + chip.real]
        dot, gaps, own_line = self.dots[i], (2 * CELL, 1.1 * font), None
        boxes: Iterable[Box] = (box for gap in gaps for half in halves for box in self._around(dot, half, (gap,)))
        if i in self._listed:
            own_line = self.stems[i]
            boxes = chain(
                [self._in_line(own_line[::-1], halves[-1], self._feet + CELL if self.action_feet else 0)], boxes
            )
        if not (box := self._take(boxes, own_line)):
            return
        self.action_labels[i], at = box, box.middle
        if self.needs.action_values:
            stacked = box.half == halves[0]
            at -= 1j * chip.imag if stacked else chip.real
            self.action_values[i] = Box(box.middle + (1j * chip.imag if stacked else named.real), chip)
        self.action_names[i] = Text(at, name, font)

    def _in_line(self, curve: np.ndarray, half: complex, skip: float = 0) -> Box:
        """On the line in which a curve sets out."""
        way = complex(np.exp(1j * np.angle(curve[1] - curve[0])))
        return Box(complex(curve[0]) + way * (skip + 2 * CELL + Box(0, half).reach(way)), half)

    def _label_arrow(self, arrow: Arrow, curve: np.ndarray) -> None:
        lines = [(chance, pay) for chance, pay in arrow.lines if not self.common_chance]
        lines = lines or [("", pay) for _, pay in arrow.lines if pay]
        if not lines:
            return
        measure, font = self.theme.measure, self.font
        widths = [(measure(chance, font, False), measure(pay, font, True)) for chance, pay in lines]
        totals = [sum(pair) + (0.6 * font if all(pair) else 0) for pair in widths]
        half = self._half(max(totals), len(totals))
        boxes: Iterable[Box] = self._alongside(curve, half)
        if arrow.action in self._listed and self._fans[arrow.action] == 1:
            in_line = self._in_line(curve, half, CELL)
            if not Box(in_line.middle, half + 12 + 12j).holds(curve[-1]):
                boxes = chain([in_line], boxes)
        elif self.dots and self._fans[arrow.action] > 1:  # on the line, so that it is plain whose chance it is
            boxes = chain(self._astride(curve, half), boxes)
        if not (box := self._take(boxes, curve)):
            return
        for line, ((chance, pay), (first, second), total) in enumerate(zip(lines, widths, totals)):
            middle = box.middle + 1.2j * font * (line - (len(totals) - 1) / 2)
            parts = (
                Text(middle - (total - first) / 2, chance, font),
                Text(middle + (total - second) / 2, pay, font, True),
            )
            self.captions += [part for part in parts if part.text]

    def _astride(self, curve: np.ndarray, half: complex) -> Iterator[Box]:
        """On the curve, where that leaves its ends and its head in sight."""
        for share in (0.45, 0.55, 0.35, 0.65):
            at = complex(curve[int(share * len(curve))])
            if not any(map(Box(at, half + 13 + 13j).holds, (curve[0], curve[-1]))):
                yield Box(at, half)

    def _alongside(self, curve: np.ndarray, half: complex) -> Iterator[Box]:
        """Beside the curve, first on the side to which it bows, and then on it."""
        last = len(curve) - 1
        bow = complex(curve[last // 2] - (curve[0] + curve[last]) / 2) - 0.5j
        places = [int(share * last) for share in (0.5, 0.38, 0.62, 0.26, 0.74, 0.15)]
        for at in places:
            along = complex(curve[at + 1] - curve[at])
            way = 1j * along / abs(along) if along else -1j
            for side in (way, -way) if (way * bow.conjugate()).real > 0 else (-way, way):
                clearance = abs(side.real) * half.real + abs(side.imag) * half.imag + CELL + 1
                yield Box(complex(curve[at]) + side * clearance, half)
        yield from self._astride(curve, half)
        for gap in (0, CELL + 1, self.font, 2 * self.font):
            for at in places[:3]:
                for side in (-1j, 1j):
                    yield Box(complex(curve[at]) + side * (half.imag + self.radius + gap), half)


def fitted_scene(diagram: Diagram, layout: Layout, theme: Theme, size: complex, needs: Needs, noted: bool) -> Scene:
    """In the largest type at which the labels have good places. The top line is kept free for a note, if any."""

    def best(headroom: float) -> Scene:
        tried: list[Scene] = []
        for shrink in (1, 0.87, 0.72):
            tried.append(scene := Scene(diagram, layout, theme, size, needs, shrink, headroom))
            if not any(scene.flaws) or scene.font <= round(SMALLEST_TYPE * theme.size):
                break
        return min(tried, key=lambda scene: scene.flaws)

    if not noted and not ((scene := best(0)).left_out or scene.common_chance):
        return scene
    return best(theme.line)
