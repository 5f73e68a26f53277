"""Takes the values that are exactly 0 out of a world's picture, so that a slide shows what has been learned."""

from collections.abc import Callable

from ui.drawing.sketch import Shape, Sketch
from ui.drawing.views import feature_view, maze_cells
from ui.drawing.views.base import WorldView
from ui.drawing.views.graph.view import DiagramView
from ui.drawing.views.maze import MazeView


def leave_out_zeros(sketch: Sketch, view: WorldView) -> None:
    """`view` has just drawn the sketch. A 0 that is a name, a reward or a mark on an axis stays."""
    is_value = _test_for_values(sketch, view)
    for (layer, kind), shapes in sketch.groups.items():
        if kind == "text":
            shapes[:] = [shape for shape in shapes if shape[1][0] != "0" or not is_value(layer, shape)]


def _test_for_values(sketch: Sketch, view: WorldView) -> Callable[[int, Shape], bool]:
    if isinstance(view, MazeView):
        inks = sketch.colours.ink, sketch.colours.faint  # rewards are white
        return lambda layer, shape: layer != maze_cells.FRAME and shape[1][1] in inks
    if isinstance(view, feature_view.FeatureView):
        return lambda layer, shape: layer == feature_view.NUMBERS
    if isinstance(view, DiagramView) and (scene := view.scene):
        in_nodes = [text.at + view.shift for text in scene.state_values.values()]  # an arrow's would leave a gap in it
        return lambda layer, shape: complex(*shape[0]) in in_nodes
    return lambda layer, shape: False  # a slot machine has one number, and looks broken without it
