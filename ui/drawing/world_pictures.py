"""Pictures of a run's worlds for files: whole, with no pointer's marks, and with no zeros."""

from collections.abc import Sequence
from dataclasses import replace

from training.analysis.frames import AgentFrame
from ui.drawing.curves import agent_labels
from ui.drawing.panel_sketches import shared_limit, titled, under_captions
from ui.drawing.sketch import Sketch
from ui.drawing.theme import LIGHT, Palette, Theme
from ui.drawing.views.base import WorldView
from ui.drawing.views.registry import view_for
from ui.drawing.viewstate import Spot, ViewState, touched
from ui.drawing.zeros import leave_out_zeros
from ui.text.titles import run_title, state_of


class WorldPictures:
    """Draws one frame after another. Each agent keeps its view, which follows it as the window's does."""

    def __init__(
        self, viewing: ViewState | None = None, colours: Palette = LIGHT, longest: int = 720, widest: int | None = None
    ) -> None:
        """A picture that would be wider than `widest` shows less detail, as it does in a narrow window."""
        viewing = viewing or ViewState()
        self.viewing = ViewState(
            set(viewing.layers), traces_as_used=viewing.traces_as_used, true_chances=viewing.true_chances
        )
        self.theme, self.longest, self.widest = Theme(colours, 15), longest, widest
        self.views: dict[int, WorldView] = {}

    def each(self, agents: Sequence[AgentFrame], about: Spot | None = None) -> list[Sketch]:
        """On one scale of tints. Where a view shows one slice of its world, `about` picks it."""
        self.viewing.limit = shared_limit(agents)
        return [self._draw(side, agent, about or _focus(agent)) for side, agent in enumerate(agents)]

    def together(self, agents: Sequence[AgentFrame], about: Spot | None = None) -> Sketch:
        """Under a title."""
        sketches = self.each(agents, about)
        if len(agents) == 1:
            return titled(sketches[0], run_title(agents), state_of(agents[0]))
        whole, _ = under_captions(sketches, agent_labels(agents), [state_of(agent) for agent in agents])
        return titled(whole, run_title(agents))

    def _draw(self, side: int, agent: AgentFrame, about: Spot | None) -> Sketch:
        if side not in self.views or not self.views[side].keeps(agent.world):
            self.views[side] = view_for(agent.world)
        view = self.views[side]
        if about:
            view.follow(about)
        width, height = view.export_size(self.theme, self.longest)
        if self.widest and width > self.widest:
            width, height = self.widest, min(height, round(self.widest / view.aspect) + 3 * self.theme.line)
        sketch = Sketch(self.theme, width, height)
        view.draw(sketch, _with_one_face(agent), self.viewing)
        leave_out_zeros(sketch, view)
        return sketch


def _with_one_face(agent: AgentFrame) -> AgentFrame:
    """The window's pale face shows a driver where the next episode starts. A reader takes it for a second agent."""
    return replace(agent, standing=agent.standing._replace(next_start=None))


def _focus(agent: AgentFrame) -> Spot | None:
    if agent.standing.agent_at is not None:
        return Spot(agent.standing.agent_at)
    step = touched(agent.record)
    return None if step.focus is None else Spot(*(step.current or (step.focus, None)))
