"""A world with several features: the first two make a grid, and the others choose which slice of it is on show."""

from itertools import product
from math import prod
from typing import NamedTuple

from training.analysis.frames import AgentFrame
from ui.drawing.sketch import Sketch
from ui.drawing.theme import Theme
from ui.drawing.views.base import Point
from ui.drawing.views.feature_cells import FeatureCells, Ground, Lattice
from ui.drawing.views.feature_values import StateValues
from ui.drawing.views.feature_view import (
    AXES,
    MARGIN,
    MOST_PLACES,
    Box,
    FeatureView,
    has_places,
    holds,
    labelled,
    widest,
)
from ui.drawing.viewstate import Spot, ViewState, touched
from worlds.finite import World

MOST_SIDE_BY_SIDE = 3
WIDEST_CELL = 1.4  # for a height of 1, and the reverse

Slice = tuple[int, ...]  # an index into the labels of each feature after the second


class Place(NamedTuple):
    slice: Slice
    row: int  # from the top
    col: int


class Plan(NamedTuple):
    """A way to lay out grids: how many across and down, and the size of a cell."""

    across: int
    down: int
    width: int
    height: int


class FeatureGridView(FeatureView):
    """Shows all slices if they are few, and otherwise one, under a row of buttons for each feature that chooses it."""

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.rows, self.cols, *self.further = world.features
        self.row_labels = self.rows.labels[::-1] if self.rows.upward else self.rows.labels
        self.places: dict[int, Place] = {}
        for s, (row, col, *rest) in enumerate(zip(*(feature.of_state for feature in world.features))):
            if min(row, col, *rest) >= 0:
                self.places[s] = Place(tuple(rest), len(self.row_labels) - 1 - row if self.rows.upward else row, col)
        # Where an ending shares a place with a state that has actions, the latter gets it.
        self.state_in = {self.places[s]: s for s in sorted(self.places, key=world.acts_in.__getitem__)}
        self.count = prod(len(feature.labels) for feature in self.further)
        self.slice: Slice | None = None
        self.buttons: list[tuple[Box, Slice]] = []
        self._ground = Ground(world)
        self._roomy = False
        self._wanted: int | None = None

    @classmethod
    def suits(cls, world: World) -> bool:
        sizes = [len(feature.labels) for feature in world.features]
        return len(sizes) > 1 and sizes[0] * sizes[1] <= MOST_PLACES and has_places(world)

    @property
    def _grids_wanted(self) -> int:
        return self.count if self.count <= MOST_SIDE_BY_SIDE else 1

    @property
    def aspect(self) -> float:
        return 0.9 * self._grids_wanted * len(self.cols.labels) / len(self.row_labels)

    def export_size(self, theme: Theme, longest: int) -> tuple[int, int]:
        rows, cols, grids = len(self.row_labels), len(self.cols.labels), self._grids_wanted
        cell = max(2 * theme.small, min(110, longest * 3 // 2 // (cols * grids), longest // rows))
        left, top, below = self._margins(theme)
        heading = self._heading(theme, grids) + 2 * theme.line
        return max(560, grids * (cols * cell + left + MARGIN)), rows * cell + top + below + heading

    # Choosing the slice

    def follow(self, spot: Spot) -> None:
        self._wanted = spot.state

    def _choose_slice(self, frame: AgentFrame, viewing: ViewState) -> Slice:
        """An ending's own slice may hold no values at all, so the state just left stands in for it."""
        wanted, step = self._wanted, touched(frame.record)
        if wanted is None and self.slice is None:
            wanted = step.focus if frame.standing.agent_at is None else frame.standing.agent_at
        pointed_at = viewing.hover and viewing.hover.state == wanted
        if step.move and step.move.terminal and wanted == step.move.s2 and not pointed_at:
            wanted = step.move.s
        if wanted in self.places:
            return self.places[wanted].slice
        return self.slice or self.places[self.world.starts[0]].slice

    def press(self, at: Point) -> bool:
        chosen = next((chosen for box, chosen in self.buttons if holds(box, at)), None)
        self.slice = chosen or self.slice
        return chosen is not None

    def wheel(self, notches: float, at: Point) -> None:
        slices = sorted({place.slice for place in self.state_in})
        index = slices.index(self.slice) if self.slice in slices else 0
        self.slice = slices[(index + (notches < 0) - (notches > 0)) % len(slices)]

    def beside(self, spot: Spot, down: int, right: int) -> Spot:
        if not (place := self.places.get(spot.state)):
            return self.spot_of(self.world.starts[0])
        slices = sorted({place.slice for place in self.state_in})
        further, col = divmod(place.col + right, len(self.cols.labels))  # past the side lies the next slice
        index = slices.index(place.slice) + further
        s = self.state_in.get(Place(slices[index], place.row + down, col)) if 0 <= index < len(slices) else None
        return spot if s is None else self.spot_of(s)

    # Laying out

    def _margins(self, theme: Theme) -> tuple[int, int, int]:
        """Round one grid: for the rows' labels, for their name, and for the columns' labels and name."""
        return round(widest(theme, self.row_labels)) + 3 * MARGIN, theme.line + 2, round(1.8 * theme.line)

    def _heading(self, theme: Theme, grids: int) -> int:
        return 0 if grids == self.count else len(self.further) * (theme.line + MARGIN) + MARGIN

    def _plan(self, sketch: Sketch, across: int, down: int, foot: int) -> Plan:
        left, top, below = self._margins(sketch.theme)
        room = sketch.height - self._heading(sketch.theme, across * down) - foot
        width = (sketch.width / across - left - MARGIN) / len(self.cols.labels)
        height = (room / down - top - below) / len(self.row_labels)
        return Plan(across, down, int(min(width, WIDEST_CELL * height)), int(min(height, WIDEST_CELL * width)))

    def _best_plan(self, sketch: Sketch, foot: int) -> Plan:
        grids = self._grids_wanted
        plans = self._plan(sketch, grids, 1, foot), self._plan(sketch, 1, grids, foot)
        best = max(plans, key=lambda plan: min(plan.width, plan.height))
        return best if min(best.width, best.height) >= sketch.theme.small else self._plan(sketch, 1, 1, foot)

    def anchor(self, s: int, what: str) -> tuple[float, float, float]:
        x0, y0, x1, y1 = self.boxes[s]
        side = min(x1 - x0, y1 - y0)
        face = (0.83, 0.18, 0.34 * side) if self._roomy else (0.5, 0.5, min(30, max(13, 0.9 * side)))
        across, down, size = {
            "face": face,
            "path": (0.83, 0.66, 0) if self._roomy else (0.5, 0.5, face[2] / 2),  # clear of the actions' arrows
            "feet": (0.14, 0.82, 0.26 * side) if self._roomy else (0.76, 0.3, min(18, 0.55 * side)),
            "stop": (0.9, 0.1, max(10, 0.17 * side)),
        }[what]
        return x0 + across * (x1 - x0), y0 + down * (y1 - y0), size

    # Drawing

    def draw(self, sketch: Sketch, frame: AgentFrame, viewing: ViewState) -> None:
        theme, self.known = sketch.theme, StateValues(frame, viewing)
        self.slice, self._wanted = self._choose_slice(frame, viewing), None
        cells = FeatureCells(sketch, self._ground, self.known, viewing)
        foot = theme.line * (2 if cells.needs_key else 1) + 2
        plan, (left, top, below) = self._best_plan(sketch, foot), self._margins(theme)
        self.boxes, self.buttons = {}, []
        if min(plan.width, plan.height) < 2:
            return
        grids = plan.across * plan.down
        heading, slices = self._heading(theme, grids), [self.slice]
        if grids == self.count:
            slices = list(product(*(range(len(feature.labels)) for feature in self.further)))
        wide = left + plan.width * len(self.cols.labels) + MARGIN
        high = top + plan.height * len(self.row_labels) + below
        x = (sketch.width - plan.across * wide) // 2 + left
        y = (sketch.height - plan.down * high - heading - foot) // 2 + heading + top
        if heading:
            self._buttons(sketch, self.slice, y - top - heading + MARGIN)
        self._roomy = plan.width >= 3.6 * theme.size and plan.height >= 2.6 * theme.size
        for index, shown in enumerate(slices):
            down, across = divmod(index, plan.across)
            rows, cols = range(len(self.row_labels)), range(len(self.cols.labels))
            states = [[self.state_in.get(Place(shown, row, col)) for col in cols] for row in rows]
            lattice = Lattice(x + across * wide, y + down * high, plan.width, plan.height, states)
            self.boxes.update(lattice.boxes())
            cells.draw(lattice)
            self._axes(sketch, lattice, "" if heading else self._name_of(shown))
        self.draw_marks(sketch, frame, viewing)
        y += plan.down * high - top + theme.line // 2
        if cells.needs_key:
            cells.draw_key(y)
            y += theme.line
        self.draw_key(sketch, frame, y, cells.signs())

    def _name_of(self, shown: Slice) -> str:
        return " · ".join(f"{feature.name}: {feature.labels[index]}" for feature, index in zip(self.further, shown))

    def _axes(self, sketch: Sketch, lattice: Lattice, title: str) -> None:
        theme, colours, (left, top), (right, bottom) = sketch.theme, sketch.colours, lattice.point(0, 0), lattice.corner
        for index in labelled(self.rows.labels, lattice.height, 1.15 * theme.small):
            row = len(self.row_labels) - 1 - index if self.rows.upward else index
            y = lattice.point(row + 0.5, 0)[1]
            sketch.text(AXES, left - MARGIN, y, self.row_labels[row], colours.faint, theme.small, "e")
        for col in labelled(self.cols.labels, lattice.width, widest(theme, self.cols.labels) + 5):
            x = lattice.point(0, col + 0.5)[0]
            sketch.text(AXES, x, bottom + 0.5 * theme.line, self.cols.labels[col], colours.faint, theme.small)
        sketch.text(AXES, (left + right) / 2, bottom + 1.3 * theme.line, self.cols.name, colours.ink, theme.small)
        x, y = left - self._margins(theme)[0] + MARGIN, top - 0.55 * theme.line
        sketch.text(AXES, x, y, self.rows.name, colours.ink, theme.small, "w")
        if title:
            room = right - x - theme.measure(self.rows.name, theme.small, False) - 3 * MARGIN
            size = theme.fitted(title, room, theme.size, True)
            middle = max((left + right) / 2, right - room + theme.measure(title, size, True) / 2)
            sketch.text(AXES, middle, y, title, colours.ink, size, bold=True)

    def _buttons(self, sketch: Sketch, shown: Slice, y: float) -> None:
        theme, colours, size = sketch.theme, sketch.colours, sketch.theme.small
        indent = widest(theme, [feature.name for feature in self.further]) + 2 * MARGIN
        widths = [[theme.measure(label, size, False) + 3 * MARGIN for label in f.labels] for f in self.further]
        left = max(0, (sketch.width - indent - max(map(sum, widths))) / 2) + indent
        for which, (feature, chosen) in enumerate(zip(self.further, shown)):
            x, middle, count = left, y + theme.line / 2, len(feature.labels)
            sketch.text(AXES, x - MARGIN, middle, feature.name, colours.ink, size, "e")
            offers = [(index, feature.labels[index], width) for index, width in enumerate(widths[which])]
            if x + sum(widths[which]) > sketch.width:
                arrow = 2 * size
                offers = [((chosen - 1) % count, "‹", arrow), offers[chosen], ((chosen + 1) % count, "›", arrow)]
            for index, label, width in offers:
                box = x, y, x + width, y + theme.line
                fill, ink = (colours.accent, colours.page) if index == chosen else (colours.floor, colours.faint)
                sketch.rectangle(AXES, box, fill, colours.rule)
                sketch.text(AXES, x + width / 2, middle, label, ink, size)
                self.buttons.append((box, (*shown[:which], index, *shown[which + 1 :])))
                x += width
            y += theme.line + MARGIN
