"""Every view, the most particular first. A new kind of picture needs its file and a line here."""

from ui.drawing.views.base import WorldView
from ui.drawing.views.feature_curve import FeatureCurveView
from ui.drawing.views.feature_grid import FeatureGridView
from ui.drawing.views.graph.view import GraphView
from ui.drawing.views.maze import MazeView
from ui.drawing.views.plain import PlainView
from ui.drawing.views.slots import SlotsView
from worlds.finite import World

VIEWS: tuple[type[WorldView], ...] = (MazeView, SlotsView, FeatureCurveView, FeatureGridView, GraphView, PlainView)


def view_for(world: World) -> WorldView:
    return next(view for view in VIEWS if view.suits(world))(world)
