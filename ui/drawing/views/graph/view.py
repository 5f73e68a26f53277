"""The view of a small world as a graph: which worlds get one, zooming, panning, and what lies under a point."""

from dataclasses import replace
from functools import cached_property, lru_cache
from typing import ClassVar

from training.analysis.frames import AgentFrame
from ui.drawing.sketch import Sketch
from ui.drawing.theme import Theme
from ui.drawing.views.base import Point, WorldView
from ui.drawing.views.graph.diagram import Diagram, in_words, whole_diagram
from ui.drawing.views.graph.drawing import FRAME, GraphDrawing, needs_of
from ui.drawing.views.graph.fitting import best_layout, fitted_scene
from ui.drawing.views.graph.layout import Layout, lay_out
from ui.drawing.views.graph.room import Box
from ui.drawing.views.graph.scene import Scene
from ui.drawing.viewstate import Spot, ViewState
from ui.text.numbers import counted
from worlds.finite import World

# Past these, a graph that fits a projector is too dense to follow.
MOST_STATES, MOST_ACTIONS, MOST_ARROWS, MOST_ACTIONS_OF_A_STATE = 32, 64, 80, 12
LARGEST_ZOOM = 6


class DiagramView(WorldView):
    """What the views that draw a diagram share: the scene last drawn, and pointing at it."""

    always_notes: ClassVar[bool] = False  # whether there is always a line of words at the top

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.scene: Scene | None = None
        self.shift = 0j  # from the scene to the sketch
        self._made_for: object = None
        self._bottom = 0.0  # where the legend begins

    def _set_scene(
        self, sketch: Sketch, frame: AgentFrame, viewing: ViewState, plan: tuple[Diagram, Layout], zoom: float = 1
    ) -> Scene:
        theme = replace(sketch.theme, size=round(sketch.theme.size * zoom**0.4))  # type grows, but room grows faster
        size = self._room(sketch) * zoom
        needs, self._bottom = needs_of(frame, viewing), self._room(sketch).imag
        wanted = plan[0], plan[1].nodes.tolist(), theme, size, needs
        if self.scene is None or wanted != self._made_for:
            self.scene, self._made_for = fitted_scene(*plan, theme, size, needs, self.always_notes), wanted
        return self.scene

    @staticmethod
    def _room(sketch: Sketch) -> complex:
        return complex(sketch.width, max(1, sketch.height - sketch.theme.line - 2))

    @staticmethod
    def _note(sketch: Sketch, text: str) -> None:
        theme = sketch.theme
        text = theme.cut(text, sketch.width - 8, theme.small)
        sketch.rectangle(FRAME, (0, 0, theme.measure(text, theme.small, False) + 8, theme.line), sketch.colours.page)
        sketch.text(FRAME, 4, theme.line / 2, text, sketch.colours.faint, theme.small, "w")

    def _targets(self) -> list[tuple[Spot, Box]]:
        """Without dots, a state stands for its only action."""
        if not (scene := self.scene):
            return []
        diagram, acts_in = scene.diagram, self.world.acts_in
        dots = [(Spot(*diagram.pair(i)), dot.box) for i, dot in enumerate(scene.dots)]
        spots = [Spot(s, 0 if acts_in[s] and not diagram.has_dots else None) for s in diagram.states]
        return [*dots, *zip(spots, (node.box for node in scene.nodes))]

    def spot_at(self, x: float, y: float) -> Spot | None:
        if not self.scene or y > self._bottom:
            return None
        point = complex(x, y) - self.shift
        labels = [(Spot(*self.scene.diagram.pair(i)), box) for i, box in self.scene.action_labels.items()]
        near = [(spot, box) for spot, box in self._targets() if Box(box.middle, box.half + 4 + 4j).holds(point)]
        if near:
            return min(near, key=lambda target: abs(target[1].middle - point))[0]
        return next((spot for spot, box in labels if box.holds(point)), None)

    def _place_of(self, spot: Spot) -> complex | None:
        targets = self._targets()
        exact = [box for there, box in targets if there.place == spot.place]
        nodes = [
            box for there, box in targets[len(self.scene.dots) if self.scene else 0 :] if there.state == spot.state
        ]
        return next((box.middle for box in (*exact, *nodes)), None)

    def point_of(self, spot: Spot) -> Point | None:
        place = self._place_of(spot)
        return None if place is None else ((place + self.shift).real, (place + self.shift).imag)

    def describe(self, frame: AgentFrame, spot: Spot) -> str:
        return in_words(self.world, *spot.place)


@lru_cache(maxsize=8)
def _plan(world: World) -> tuple[Diagram, Layout]:
    """Remembered, since each frame of an exported film has a view of its own."""
    diagram = whole_diagram(world)
    return diagram, lay_out(diagram)


@lru_cache(maxsize=8)
def _plan_for(world: World, theme: Theme, size: complex) -> tuple[Diagram, Layout]:
    """It depends on neither the agent nor the zoom, so that two pictures side by side are alike."""
    diagram, layout = _plan(world)
    return diagram, best_layout(diagram, layout, theme, size)


class GraphView(DiagramView):
    """The whole of a small world."""

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._zoom = 1.0
        self._window = 0j
        self._anchor: tuple[int, complex] | None = None  # a node, and where it should be after a zoom
        self._wanted: Spot | None = None
        self._agent_at: int | None = None

    @classmethod
    def suits(cls, world: World) -> bool:
        if world.size > MOST_STATES:
            return False
        offers = world.offered.sum(axis=1)
        if offers.sum() > MOST_ACTIONS or offers.max() > MOST_ACTIONS_OF_A_STATE:
            return False
        return len(whole_diagram(world).arrows) <= MOST_ARROWS

    @cached_property
    def plan(self) -> tuple[Diagram, Layout]:
        return _plan(self.world)

    @property
    def aspect(self) -> float:
        extent = self.plan[1].extent
        return min(5, max(1, (extent.real + 0.8) / (extent.imag + 0.8)))

    def export_size(self, theme: Theme, longest: int) -> tuple[int, int]:
        """Large enough for the labels, and no larger."""
        diagram, layout = self.plan
        extent = layout.extent + 0.7 + 0.7j
        wanted = theme.size * (17 if diagram.has_dots else 12)
        unit = min(wanted, 1.5 * longest / extent.real, longest / extent.imag)
        return max(480, round(unit * extent.real)), max(12 * theme.size, round(unit * extent.imag)) + theme.line

    def draw(self, sketch: Sketch, frame: AgentFrame, viewing: ViewState) -> None:
        self._window, self._agent_at = self._room(sketch), frame.standing.agent_at
        scene = self._set_scene(sketch, frame, viewing, _plan_for(self.world, sketch.theme, self._window), self._zoom)
        if self._anchor:
            self.shift, self._anchor = self._anchor[1] - scene.nodes[self._anchor[0]].box.middle, None
        place = self._place_of(self._wanted) if self._wanted else None
        if place is not None and not Box(self._window / 2, self._window * 0.42).holds(place + self.shift):
            self.shift = self._window / 2 - place
        self._wanted, spare = None, self._window - scene.size
        self.shift = complex(min(0, max(spare.real, self.shift.real)), min(0, max(spare.imag, self.shift.imag)))
        GraphDrawing(sketch, frame, viewing, scene, self.shift).draw()
        notes = list(scene.notes)
        if scene.left_out:
            notes.append(f"No room for {counted(scene.left_out, 'label')}: zoom in, or point.")
        if notes and self.has_notes:
            self._note(sketch, " ".join(notes))

    def beside(self, spot: Spot, down: int, right: int) -> Spot:
        """The nearest node or dot in that direction."""
        if (here := self._place_of(spot)) is None or not (down or right):
            return spot
        offsets = [(there, (box.middle - here) / complex(right, down)) for there, box in self._targets()]
        ahead = {there: offset.real + 2 * abs(offset.imag) for there, offset in offsets if offset.real > 1}
        return min(ahead, key=ahead.__getitem__, default=spot)

    def follow(self, spot: Spot) -> None:
        self._wanted = spot

    def zoom(self, factor: float, about: Point | None = None) -> None:
        if not self.scene:
            return
        self._zoom = min(LARGEST_ZOOM, max(1.0, self._zoom * factor))
        if about is None and self._agent_at is not None:
            self._wanted = Spot(self._agent_at)
            about = self.point_of(self._wanted)
        pivot = complex(*about) if about else self._window / 2
        # Margins do not grow in step with the rest, so it is the nearest node that is held in place.
        offsets = [node.box.middle + self.shift - pivot for node in self.scene.nodes]
        nearest = min(offsets, key=abs)
        growth = self._zoom * self._window.real / self.scene.size.real
        self._anchor = offsets.index(nearest), pivot + nearest * growth

    def pan(self, across: float, down: float) -> None:
        self.shift += complex(across, down)
