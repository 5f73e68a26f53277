"""A figure with its labels. Each is nearest to what it speaks of, or else is left out and counted."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from ui.drawing.theme import Theme
from ui.drawing.views.graph.diagram import Diagram
from ui.drawing.views.graph.figure import Figure, Node
from ui.drawing.views.graph.layout import Layout
from ui.drawing.views.graph.room import CELL, Box, beside

WIDEST_VALUE, WIDEST_BRIEF_VALUE = "−0.000", "−.00"
LONGEST_NAME = 8  # in ems
MANY_ARROWS = 16
WAYS = [way / abs(way) for way in (-1j, 1j, 1, -1, 1 - 1j, -1 - 1j, 1 + 1j, -1 + 1j)]
FINE_WAYS = np.exp(2j * np.pi * np.arange(20) / 20).tolist()
BADGE_WAYS = [way / abs(way) for way in (-1j, -1 - 1j, 1 - 1j, 1j, -1 + 1j, 1 + 1j)]
SHARES = 0.5, 0.42, 0.58, 0.34, 0.66, 0.26, 0.74, 0.18, 0.82  # of the way along an arrow

Lines = list[tuple[str, str]]  # of an arrow's label: a chance and a reward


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


class Scene(Figure):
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
        super().__init__(diagram, layout, theme, size, shrink, headroom)
        self.needs = needs
        lines = [*self.curves, *self.stems]
        self._points = np.concatenate([np.zeros(0, complex), *lines])
        self._line_of = np.repeat(np.arange(len(lines)), [len(line) for line in lines])
        self.left_out = 0  # labels that have no room at this size
        self.names: list[Text] = []
        self.state_values: dict[int, Text] = {}
        self.action_names: dict[int, Text] = {}
        self.action_values: dict[int, Box] = {}
        self.action_labels: dict[int, Box] = {}
        self.arrow_labels: dict[int, Box] = {}
        self.notes: list[str] = []  # what many arrows have in common, said once for all
        self.captions: list[Text] = []
        self.backings: list[Box] = []  # of labels, to hide the lines that pass behind them

        said = [list(arrow.lines) for arrow in diagram.arrows]
        if layout.is_whole:
            said = self._without_listed_reward(self._without_common_chance(said))
        # What matters most, or has fewest good places, chooses first.
        waiting = [i for i, lines in enumerate(said) if lines]
        waiting.sort(key=lambda i: (not diagram.arrows[i].pays, len(self.curves[i])))
        urgent = 0 if self.dots else sum(arrow.pays for arrow in diagram.arrows)
        for i in waiting[:urgent]:
            self._label_arrow(i, said[i])
        signs_first = not (self.compact or self.dots)  # in a chain, footprints would take a sign's only place
        if signs_first:
            self._sign_starts()
        self.faces = [self._badge(node, min(2.1 * theme.size, max(15, self.radius))) for node in self.nodes]
        self.state_feet = [self._badge(node, self._feet) for node in self.nodes if needs.state_traces]
        self.action_feet = [self._feet_on(i) for i in range(len(self.dots)) if needs.action_traces]
        if needs.state_values:
            self._value_nodes()
        for i in waiting[urgent:]:
            self._label_arrow(i, said[i])
        for i in range(len(self.dots)):
            self._label_dot(i)
        for i in range(len(self.nodes)):
            self._name_node(i)
        if not signs_first:
            self._sign_starts()

    @property
    def flaws(self) -> tuple[int, int]:
        return self.left_out, self._room.awkward

    def _sign_starts(self) -> None:
        """Where there are many, their outlines say enough."""
        starts = self.diagram.world.starts
        nodes = [node for node, s in zip(self.nodes, self.diagram.states) if s in starts and len(starts) <= 3]
        self.start_signs = [sign for node in nodes if (sign := self._outside(node, "start"))]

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

    # States and actions

    def _half(self, width: float, lines: int = 1) -> complex:
        return complex(width / 2 + 1, 0.6 * self.font * lines)

    def _take(
        self, boxes: Iterable[Box], is_clear: Callable[[Box], bool], own_line: np.ndarray | None = None
    ) -> Box | None:
        """A label may lie on the line that it belongs to."""
        if own_line is not None:
            self._room.trace(own_line, -1)
        box = self._room.take(boxes, is_clear)
        if own_line is not None:
            self._room.trace(own_line)
        if box:
            self.backings.append(box)
        else:
            self.left_out += 1
        return box

    def _is_nearest_lines(self, box: Box, own: list[int]) -> bool:
        """Lines are numbered with the arrows first, and then the stems."""
        gaps = box.gaps(self._points)
        is_own = (self._line_of[:, None] == own).any(axis=1)
        return bool(gaps[~is_own].min(initial=np.inf) > 1.2 * gaps[is_own].min() + 2)

    @staticmethod
    def _is_nearest(box: Box, own: Node, among: list[Node]) -> bool:
        return among[box.gaps(np.array([node.box.middle for node in among])).argmin()] is own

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
        boxes = (
            self._kept_inside(box)
            for gap in (CELL + 1, *(0.8 * self.font * far for far in range(1, 5)))
            for box in (Box(node.rim(1j, gap + half.imag), half), *self._around(node, half, (gap,)))
        )
        box = self._take(boxes, lambda box: self._is_nearest(box, node, self.nodes))
        return Text(box.middle, text, self.font, True) if box else None

    def _value_nodes(self) -> None:
        """All or none, since a number between two nodes is read by where the others are."""
        valued = [i for i, node in enumerate(self.nodes) if not node.square]
        backed = len(self.backings)
        for i in valued:
            self._value_node(i)
        if len(self.state_values) < len(valued):
            self.left_out += len(self.state_values)
            self.state_values.clear()
            while len(self.backings) > backed:
                self._room.free(self.backings.pop())

    def _value_node(self, i: int) -> None:
        theme, node = self.theme, self.nodes[i]
        if not self.compact:
            size = theme.fitted(WIDEST_VALUE, 1.6 * node.box.half.real, self.font)
            self.state_values[i] = Text(node.box.middle + 0.62j * self.font, "", size)
            return
        half = self._half(theme.measure(WIDEST_BRIEF_VALUE, self.font, False) - 2)
        upright = (Box(node.rim(way, half.imag + gap), half) for way in (1j, -1j) for gap in range(4, 44, 6))
        boxes = chain(upright, self._around(node, half, (CELL + 1,)))
        if box := self._take(boxes, lambda box: self._is_nearest(box, node, self.nodes)):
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
        dot, gaps, own_line = self.dots[i], (2 * CELL, 0.8 * font, 1.3 * font), None
        boxes: Iterable[Box] = (box for gap in gaps for half in halves for box in self._around(dot, half, (gap,)))
        if i in self._listed:
            own_line = self.stems[i]
            boxes = chain(
                [self._in_line(own_line[::-1], halves[-1], self._feet + CELL if self.action_feet else 0)], boxes
            )
        own = [len(self.curves) + i, *(j for j, arrow in enumerate(self.diagram.arrows) if arrow.action == i)]

        # Failing those, on its own stem, and then anywhere close.
        boxes = chain(
            boxes,
            (box for half in halves for box in self._astride(self.stems[i][::-1], half)),
            (
                Box(dot.box.middle + way * (Box(0, half + dot.box.half).reach(way) + gap), half)
                for gap in (CELL + 1, font)
                for half in halves
                for way in FINE_WAYS
            ),
        )

        def is_clear(box: Box) -> bool:
            return self._is_nearest(box, dot, self.dots) and self._is_nearest_lines(box, own)

        if not (box := self._take(boxes, is_clear, own_line)):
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

    # Arrows

    def _without_common_chance(self, said: list[Lines]) -> list[Lines]:
        chances = {chance for lines in said for chance, _ in lines or [("", "")]}
        if len(chances) != 1 or "" in chances or not (self.compact or len(said) > MANY_ARROWS):
            return said
        self.notes.append(f"Each arrow has a chance of {chances.pop()}.")
        return [[("", pay) for _, pay in lines if pay] for lines in said]

    def _without_listed_reward(self, said: list[Lines]) -> list[Lines]:
        """Where parallel actions all pay the same, and some lane is too short to say so."""
        listed = [i for i, arrow in enumerate(self.diagram.arrows) if arrow.action in self._listed]
        roads = {(self.diagram.ends(self.diagram.arrows[i]), tuple(said[i])) for i in listed}
        if len(roads) != 1 or len(lines := said[listed[0]]) != 1:
            return said
        if all(self._in_lane(self.curves[i], self._half_of(lines)) for i in listed):
            return said
        (here, there), _ = roads.pop()
        label = self.diagram.world.label
        self.notes.append(f"Each action from {label(here)} to {label(there)}: {lines[0][1]}.")
        return [[] if i in listed else lines for i, lines in enumerate(said)]

    def _widths(self, chance: str, pay: str) -> tuple[float, float, float]:
        """Of each, and of both with a space between."""
        first, second = self.theme.measure(chance, self.font, False), self.theme.measure(pay, self.font, True)
        return first, second, first + second + (0.5 * self.font if chance and pay else 0)

    def _half_of(self, lines: Lines) -> complex:
        return self._half(max(self._widths(*line)[2] for line in lines), len(lines))

    def _label_arrow(self, i: int, lines: Lines) -> None:
        """On one line, or failing that with the chance over the reward."""
        action, curve = self.diagram.arrows[i].action, self.curves[i]
        forms = {self._half_of(lines): lines}
        if len(lines) == 1 and all(lines[0]):
            stacked = [(lines[0][0], ""), ("", lines[0][1])]
            forms[self._half_of(stacked)] = stacked
        astride = (box for half in forms for box in self._astride(curve, half))
        alongside = (box for half in forms for box in self._alongside(curve, half))
        is_fanned = bool(self.dots) and self._fans[action] > 1  # then on the line, it is plainest whose chance it is
        boxes = chain(astride, alongside) if is_fanned else chain(alongside, astride)
        if action in self._listed and not is_fanned:
            boxes = chain(self._in_lane(curve, self._half_of(lines)), boxes)
        if not (box := self._take(boxes, lambda box: self._is_nearest_lines(box, [i]), curve)):
            return
        self.arrow_labels[i], lines = box, forms[box.half]
        for row, (chance, pay) in enumerate(lines):
            first, second, total = self._widths(chance, pay)
            middle = box.middle + 1.2j * self.font * (row - (len(lines) - 1) / 2)
            parts = (
                Text(middle - (total - first) / 2, chance, self.font),
                Text(middle + (total - second) / 2, pay, self.font, True),
            )
            self.captions += [part for part in parts if part.text]

    def _in_lane(self, curve: np.ndarray, half: complex) -> list[Box]:
        """Just after the dot, unless that would hide the arrow's head."""
        box = self._in_line(curve, half, CELL)
        return [] if Box(box.middle, half + 12 + 12j).holds(curve[-1]) else [box]

    def _astride(self, curve: np.ndarray, half: complex) -> Iterator[Box]:
        """On the curve, where that leaves its tail and its head in sight."""
        for share in SHARES:
            at = complex(curve[int(share * len(curve))])
            if not (Box(at, half + 5 + 5j).holds(curve[0]) or Box(at, half + 11 + 11j).holds(curve[-1])):
                yield Box(at, half)

    def _alongside(self, curve: np.ndarray, half: complex) -> Iterator[Box]:
        """Beside the curve, first on the side to which it bows. A short arrow's label may have to clear the nodes."""
        last = len(curve) - 1
        bow = complex(curve[last // 2] - (curve[0] + curve[last]) / 2) - 0.5j
        for gap, shares in ((CELL, SHARES), (0.6 * self.font, SHARES[:3]), (self.radius + CELL, SHARES[:3])):
            for at in (int(share * last) for share in shares):
                along = complex(curve[at + 1] - curve[at])
                way = 1j * along / abs(along) if along else -1j
                for side in (way, -way) if (way * bow.conjugate()).real > 0 else (-way, way):
                    clearance = abs(side.real) * half.real + abs(side.imag) * half.imag + gap
                    yield Box(complex(curve[at]) + side * clearance, half)
