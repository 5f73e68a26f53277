"""A world that is too large for a graph, and has no features to lay it out by."""

from training.analysis.frames import AgentFrame
from ui.drawing.sketch import Sketch
from ui.drawing.views.base import WorldView
from ui.drawing.viewstate import ViewState
from ui.text.numbers import counted
from worlds.finite import World


class PlainView(WorldView):
    @classmethod
    def suits(cls, world: World) -> bool:
        return True

    def draw(self, sketch: Sketch, frame: AgentFrame, viewing: ViewState) -> None:
        text = f"{self.world.name} has {counted(len(self.world.states), 'state')}. The tables follow the agent."
        sketch.paragraph(8, 8, text, sketch.colours.faint, sketch.theme.size)
