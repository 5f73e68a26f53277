"""What the pictures by features share: pointing, the axes' labels, and the signs of the agent and its step."""

from collections.abc import Sequence
from itertools import pairwise
from math import ceil

from training.analysis.frames import AgentFrame
from ui.drawing import icons
from ui.drawing.sketch import Sketch
from ui.drawing.theme import Theme
from ui.drawing.views.base import Point, WorldView
from ui.drawing.views.feature_values import StateValues
from ui.drawing.views.legend import Sign, draw_legend
from ui.drawing.views.maze_cells import inset
from ui.drawing.views.maze_drawing import FAINTEST_TRACE
from ui.drawing.viewstate import Spot, ViewState, touched
from worlds.finite import World

Box = tuple[float, float, float, float]
# Each kind of shape whose number varies has a layer to itself, so that the canvas finds the others unchanged.
TINTS, AXES, BORDERS, NUMBERS, ACTIONS, RINGS, PATH, FEET, STEP, AGENT, POINTERS, LEGEND = range(12)
MARGIN = 4
MOST_PLACES = 1024  # each is a few shapes
MOST_TIES_NAMED = 6


def has_places(world: World) -> bool:
    """Whether the features give each state in which the agent acts a place of its own."""
    places = {tuple(feature.of_state[s] for feature in world.features) for s in world.states}
    return len(places) == len(world.states) and all(min(place) >= 0 for place in places)


def labelled(labels: Sequence[str], spacing: float, needed: float) -> list[int]:
    """The labels of an axis that there is room for. Where they count, those are round numbers."""
    every = next((n for n in (1, 2, 5, 10, 25, 50, 100) if n * spacing >= needed), len(labels))
    first = int(labels[0]) if labels[0].isdecimal() else 0
    return [index for index in range(len(labels)) if (first + index) % every == 0]


def widest(theme: Theme, labels: Sequence[str]) -> float:
    return theme.measure(max(labels, key=len), theme.small, False)


class FeatureView(WorldView):
    """A picture in which each state has a box. A subclass lays the boxes out, and draws the values and the policy."""

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.boxes: dict[int, Box] = {}  # of the states last drawn
        self.known: StateValues | None = None

    def anchor(self, s: int, what: str) -> tuple[float, float, float]:
        """The x, y and size for a state's "face", "feet", "path" or "stop"."""
        raise NotImplementedError

    # Pointing

    def spot_of(self, s: int) -> Spot:
        if not (self.known and self.known.has_policy):
            return Spot(s)
        return Spot(s, next(iter(self.known.greedy_in(s) or self.world.actions_of(s)), None))

    def spot_at(self, x: float, y: float) -> Spot | None:
        return next((self.spot_of(s) for s, box in self.boxes.items() if holds(box, (x, y))), None)

    def point_of(self, spot: Spot) -> Point | None:
        box = self.boxes.get(spot.state)
        return ((box[0] + box[2]) / 2, (box[1] + box[3]) / 2) if box else None

    def describe(self, frame: AgentFrame, spot: Spot) -> str:
        world, s = self.world, spot.state
        words = [f"{f.name}: {f.labels[f.of_state[s]]}" for f in world.features if f.of_state[s] >= 0]
        if world.landmarks and world.landmarks[s]:
            words.append(world.landmarks[s])
        known = StateValues(frame, ViewState())
        if names := [world.actions[a] for a in known.greedy_in(s)]:
            more = f" or {len(names) - MOST_TIES_NAMED} more" if len(names) > MOST_TIES_NAMED else ""
            words.append(f"{'policy' if known.predicts else 'greedy'}: {', '.join(names[:MOST_TIES_NAMED])}{more}")
        return " · ".join(words)

    # Drawing

    def draw_marks(self, sketch: Sketch, frame: AgentFrame, viewing: ViewState) -> None:
        if "traces" in viewing.layers:
            self._footprints(sketch, frame)
        if viewing.shows_path:
            for s, s2 in dict.fromkeys(pairwise(frame.standing.path)):
                self._arrow(sketch, PATH, s, s2, sketch.colours.success)
        self._step(sketch, frame, viewing)
        self._agent(sketch, frame)
        for s in sorted(viewing.breakpoints & self.boxes.keys()):
            x, y, size = self.anchor(s, "stop")
            sketch.icon(POINTERS, x, y, "dot", size, sketch.colours.alarm)
        for spot, colour in ((viewing.selected, sketch.colours.footprint), (viewing.hover, sketch.colours.accent)):
            if spot and spot.state in self.boxes:
                sketch.rectangle(POINTERS, self.boxes[spot.state], outline=colour, width=2)

    def _footprints(self, sketch: Sketch, frame: AgentFrame) -> None:
        strongest: dict[int, float] = {}
        for (s, _), trace in frame.tables.traces.items():
            if trace > FAINTEST_TRACE and s in self.boxes:
                strongest[s] = max(trace, strongest.get(s, 0.0))
        for s, trace in strongest.items():
            x, y, size = self.anchor(s, "feet")
            sketch.icon(FEET, x, y, "feet", size, sketch.colours.footprint, ceil(min(1, trace) ** 0.6 * 10) / 10)

    def _arrow(self, sketch: Sketch, layer: int, s: int, s2: int, colour: str) -> None:
        if s != s2 and s in self.boxes and s2 in self.boxes:
            (x, y, _), (x2, y2, short_by) = self.anchor(s, "path"), self.anchor(s2, "path")
            share = max(0.5, 1 - short_by / abs(complex(x2 - x, y2 - y)))  # or the face would hide its head
            sketch.line(layer, (x, y, x + (x2 - x) * share, y + (y2 - y) * share), colour, 2, arrow=True)

    def _step(self, sketch: Sketch, frame: AgentFrame, viewing: ViewState) -> None:
        step, ink = touched(frame.record), sketch.colours.ink
        if step.focus in self.boxes and ("move" in viewing.layers or not step.current):
            # Gold, since lines of ink bound the policy's regions.
            sketch.rectangle(STEP, inset(self.boxes[step.focus], -1), outline=sketch.colours.gold, width=3)
        if "move" in viewing.layers:
            for s in sorted({imagined.s for imagined in step.imagined} & self.boxes.keys()):
                sketch.dashed_box(STEP, self.boxes[s], sketch.colours.footprint)
            if step.move:
                self._arrow(sketch, STEP, step.move.s, step.move.s2, ink)

    def _agent(self, sketch: Sketch, frame: AgentFrame) -> None:
        at, move = frame.standing.agent_at, touched(frame.record).move
        if move and move.terminal and at == move.s2 and at not in self.boxes:
            at = move.s  # an ending with no place in the picture
        for s, opacity in ((frame.standing.next_start, 0.4), (at, 1)):
            if s is not None and s in self.boxes:
                x, y, size = self.anchor(s, "face")
                sketch.icon(AGENT, x, y, "agent", size, icons.AGENT, opacity)

    def draw_key(self, sketch: Sketch, frame: AgentFrame, y: float, signs: Sequence[Sign] = ()) -> None:
        if not (self.known and self.known.scale):
            return
        footprint = sketch.colours.footprint
        shared = {
            Sign("ring", footprint, "not optimal"): frame.exact and self.known.has_policy,
            Sign("feet", footprint, "trace"): frame.tables.trace_sheets,
        }
        signs = [*(sign for sign, on in shared.items() if on), *signs]
        draw_legend(sketch, LEGEND, y, self.known.scale, signs, self.known.has_tints)


def holds(box: Box, point: Point) -> bool:
    return box[0] <= point[0] < box[2] and box[1] <= point[1] < box[3]
