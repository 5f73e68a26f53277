"""A world with one feature: the curve of values above the policy, as in Sutton and Barto's figure 4.3."""

from math import ceil, floor

import numpy as np

from training.analysis.frames import AgentFrame
from ui.drawing.sketch import Sketch
from ui.drawing.theme import mix, round_up
from ui.drawing.views.feature_values import StateValues
from ui.drawing.views.feature_view import (
    ACTIONS,
    AGENT,
    AXES,
    BORDERS,
    MARGIN,
    MOST_PLACES,
    NUMBERS,
    POINTERS,
    RINGS,
    TINTS,
    Box,
    FeatureView,
    has_places,
    labelled,
    widest,
)
from ui.drawing.views.legend import Sign
from ui.drawing.viewstate import Spot, ViewState, touched
from ui.text.numbers import compact, short
from worlds.finite import World

VALUES_SHARE = 0.54  # of the height, where there is a policy below


class FeatureCurveView(FeatureView):
    """Each state is a column, which runs through both plots."""

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.feature = world.features[0]
        self.order = sorted(world.states, key=self.feature.of_state.__getitem__)
        self.points: dict[int, tuple[float, float]] = {}  # on the curve
        self._foot, self._size = 0.0, 0  # the bottom of the values' plot, and the size of text

    @classmethod
    def suits(cls, world: World) -> bool:
        return len(world.features) == 1 and len(world.features[0].labels) <= MOST_PLACES and has_places(world)

    @property
    def aspect(self) -> float:
        return 1.3

    def beside(self, spot: Spot, down: int, right: int) -> Spot:
        index = self.order.index(spot.state) + right - down if spot.state in self.order else 0
        return self.spot_of(self.order[min(max(index, 0), len(self.order) - 1)])

    def anchor(self, s: int, what: str) -> tuple[float, float, float]:
        x, y = self.points[s]
        return {
            "face": (x, y, 1.7 * self._size),
            "path": (x, y, 0.8 * self._size),
            "feet": (x, self._foot - 0.7 * self._size, self._size),
            "stop": (x, self.boxes[s][1], 10),
        }[what]

    def draw(self, sketch: Sketch, frame: AgentFrame, viewing: ViewState) -> None:
        theme, labels = sketch.theme, self.feature.labels
        self.known = known = StateValues(frame, viewing)
        left = max(widest(theme, ["−0.00"]), widest(theme, self.world.symbols)) + 2 * MARGIN
        right, top, bottom = sketch.width - theme.size, 1.5 * theme.line, sketch.height - 3 * theme.line
        self.boxes = {}
        if right - left < theme.line or bottom - top < 5 * theme.line:
            return
        width = (right - left) / len(labels)
        for s in self.order:
            x = left + self.feature.of_state[s] * width
            self.boxes[s] = x, top, x + width, bottom
        has_policy = known.has_policy and "arrows" in viewing.layers
        self._foot, self._size = top + (bottom - top) * (VALUES_SHARE if has_policy else 1), theme.size
        self._values(sketch, known, viewing, (left, top, right, self._foot))
        if has_policy:
            self._policy(sketch, known, (left, self._foot + 1.6 * theme.line, right, bottom))
        for index in labelled(labels, width, 2 * widest(theme, labels)):
            x = left + (index + 0.5) * width
            sketch.line(AXES, (x, bottom, x, bottom + 3), sketch.colours.faint)
            sketch.text(AXES, x, bottom + 0.6 * theme.line, labels[index], sketch.colours.faint, theme.small)
        y = bottom + 1.5 * theme.line
        sketch.text(AXES, (left + right) / 2, y, self.feature.name, sketch.colours.ink, theme.small)
        if known.scale and "numbers" in viewing.layers:
            self._number(sketch, known, frame, viewing)
        self.draw_marks(sketch, frame, viewing)
        exact = [Sign("dashes", sketch.colours.ink, "exact")] if frame.exact else []
        self.draw_key(sketch, frame, y + theme.line, exact)

    def _values(self, sketch: Sketch, known: StateValues, viewing: ViewState, box: Box) -> None:
        (left, top, right, foot), theme, colours = box, sketch.theme, sketch.colours
        curves = [known.values] if known.exact is None else [known.values, known.exact]
        low, high = min(0.0, float(np.min(curves))), max(0.0, float(np.max(curves)))
        if high - low < 1e-12:
            high = 1.0
        step = round_up((high - low) / min(5, max(1, (foot - top) // theme.line)))
        first, last = floor(low / step), ceil(high / step - 1e-9)

        def height(value: float) -> float:
            return foot - (value / step - first) / (last - first) * (foot - top)

        sketch.text(AXES, left, top - 0.8 * theme.line, known.name or "value", colours.ink, theme.size, "w", True)
        for tick in range(first, last + 1):
            y = height(tick * step)
            sketch.line(AXES, (left, y, right, y), colours.rule if tick else colours.faint)
            sketch.text(AXES, left - MARGIN, y, compact(tick * step), colours.faint, theme.small, "e")
        self.points = {s: ((x0 + x1) / 2, height(known.values[s])) for s, (x0, _, x1, _) in self.boxes.items()}
        if not known.scale:
            return
        for s, (x0, _, x1, _) in self.boxes.items() if "values" in viewing.layers else ():
            sketch.rectangle(TINTS, (x0, self.points[s][1], x1, height(0)), colours.value_tints[known.levels[s]])
        for curve in curves if len(self.order) > 1 else ():
            points = [place for s in self.order for place in (self.points[s][0], height(curve[s]))]
            is_exact = curve is known.exact
            sketch.line(BORDERS, points, colours.ink if is_exact else colours.accent, 2, dashed=is_exact)

    def _policy(self, sketch: Sketch, known: StateValues, box: Box) -> None:
        """A bar up to the first greedy action, and a mark at each that ties with it."""
        (left, top, right, bottom), theme, colours, symbols = box, sketch.theme, sketch.colours, self.world.symbols
        title_y = key_y = top - 0.6 * theme.line
        whose = "the policy's" if known.predicts else "greedy"
        title, key = f"{whose} {self.world.action_noun}", "bar: smallest · marks: ties"
        if theme.measure(title, theme.size, True) + theme.size + theme.measure(key, theme.small, False) > right - left:
            key_y, top = key_y + 0.8 * theme.line, min(top + 0.8 * theme.line, bottom - 1)  # a line of its own
        rise = (bottom - top) / len(symbols)
        # A strip that hides the frame round the step's column, which would strike through these words.
        sketch.rectangle(AGENT, (left - 3, title_y - theme.line / 2, right + 3, top - 2), colours.page)
        sketch.text(AGENT, left, title_y, title, colours.ink, theme.size, "w", True)
        sketch.text(AGENT, right, key_y, theme.cut(key, right, theme.small), colours.faint, theme.small, "e")
        sketch.line(AXES, (left, bottom, right, bottom), colours.faint)
        for a in labelled(symbols, rise, 1.6 * theme.small):
            y = bottom - (a + 1) * rise
            sketch.line(TINTS, (left, y, right, y), colours.rule)
            sketch.text(AXES, left - MARGIN, y, symbols[a], colours.faint, theme.small, "e")
        tied, thick, wrong = mix(colours.page, colours.negative, 0.9), min(max(rise, 3), 6), set(known.wrong)
        for s, (x0, _, x1, _) in self.boxes.items():
            first, *others = known.greedy_in(s) or [-1]
            y, gap = bottom - (first + 1) * rise, min(1, (x1 - x0) / 5)
            sketch.rectangle(ACTIONS, (x0, y, x1 - gap, bottom), colours.accent)
            for low, high in _runs(others):
                mark = x0, bottom - (high + 1) * rise, x1 - gap, bottom - (low + 1) * rise + thick
                sketch.rectangle(NUMBERS, mark, tied if low == high else mix(colours.page, tied, 0.35))
            if s in wrong:
                sketch.icon(RINGS, (x0 + x1) / 2, y - 1, "ring", max(8, min(x1 - x0, theme.line)), colours.footprint)

    def _number(self, sketch: Sketch, known: StateValues, frame: AgentFrame, viewing: ViewState) -> None:
        """There is room for one: that of the state which is pointed at, or else of the step's."""
        s, theme = viewing.hover.state if viewing.hover else touched(frame.record).focus, sketch.theme
        if known.scale and s is not None and s in self.boxes:
            text = f"{self.feature.name} {self.feature.labels[self.feature.of_state[s]]}: {short(known.values[s])}"
            if known.exact is not None:
                text += f", exact {short(known.exact[s])}"
            sketch.text(
                POINTERS, sketch.width - theme.size, 0.7 * theme.line, text, sketch.colours.ink, theme.size, "e"
            )


def _runs(numbers: list[int]) -> list[tuple[int, int]]:
    """The first and last of each unbroken run. A learner's untried actions all tie, and would be thousands of marks."""
    present = set(numbers)
    return list(zip((n for n in numbers if n - 1 not in present), (n for n in numbers if n + 1 not in present)))
