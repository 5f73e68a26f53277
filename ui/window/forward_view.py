"""Opening the forward view, and choosing the visit that it is about."""

from dataclasses import replace
from functools import partial

import numpy as np

from training.analysis.episode import EpisodeSteps, looks_forward
from training.analysis.frames import AgentFrame, Frame
from training.engine.jobs import Job
from training.engine.learning import PATH_STEPS, Learning
from training.engine.run import Run
from ui.drawing.viewstate import Spot
from ui.panels.forward import ForwardPanel
from ui.window.commands import Command, Commands
from ui.window.session import Session
from ui.window.shown import Shown
from ui.window.workspace import Workspace

FIRST_LOOK_BACK = 5  # steps, so that the view opens with something ahead to show


class ForwardView:
    def __init__(self, commands: Commands, shown: Shown, session: Session, workspace: Workspace) -> None:
        self.commands, self.shown, self.session, self.workspace = commands, shown, session, workspace
        self.active = False
        self.panel: ForwardPanel | None = None
        self.step: int | None = None  # that of the chosen visit
        self._wanted: int | None = None  # a state to pick a visit of

        def has_visits() -> bool:
            return self.index is not None

        commands.add(
            Command("forward view", "The forward view", self.toggle, "Debug", ["f"], self._is_possible,
                    lambda: self.active, divider=True),
            Command("earlier visit", "An earlier visit", partial(self.move, -1), "Debug", ["comma"], has_visits),
            Command("later visit", "A later visit", partial(self.move, 1), "Debug", ["period"], has_visits),
        )  # fmt: skip
        session.before_showing.append(self._gather)
        workspace.retouches.append(self._with_path_ahead)
        shown.painters.append(self._paint)
        shown.on_new_run.append(lambda: setattr(self, "step", None))

    def _is_possible(self) -> bool:
        return self.active or looks_forward(self.shown.agent.algorithm)

    def toggle(self) -> None:
        self.active, self.step = not self.active, None
        if self.active and not self.panel:
            self.panel = panel = ForwardPanel(self.workspace, self.workspace.view, self.pick)
            button = partial(self.commands.button, panel.header, padding=(7, 1), width=0, style="Panel.TButton")
            for name, text in (("earlier visit", "◂"), ("later visit", "▸")):
                button(name, text=text).pack(side="left", padx=1)
            button("forward view", text="Close").pack(side="right")
            panel.finish_header()
        self.session.request(lambda run: None)  # every request gathers what the view needs
        self.shown.repaint()

    def entries_for(self, spot: Spot) -> list[Command]:
        agent = self.shown.agent
        if not (looks_forward(agent.algorithm) and spot.state in agent.standing.path[:-1]):
            return []
        return [
            Command("look forward", f"Look forward from {agent.world.label(spot.state)}", partial(self.open_at, spot))
        ]

    def open_at(self, spot: Spot) -> None:
        """At the state's latest visit, once the episode is gathered."""
        if not self.active:
            self.toggle()
        self._wanted = spot.state
        self.shown.repaint()

    def _gather(self, run: Run) -> Job[None]:
        sides = [side for side in run.loop.sides if isinstance(side, Learning) and looks_forward(type(side.agent))]
        known = {id(seen.side): seen for seen in run.observers if isinstance(seen, EpisodeSteps)}
        gatherers = [known.get(id(side)) or EpisodeSteps(side) for side in sides if self.active]
        run.observers = [*(seen for seen in run.observers if not isinstance(seen, EpisodeSteps)), *gatherers]
        for gatherer in gatherers:
            yield from gatherer.gather(run)

    @property
    def index(self) -> int | None:
        """Of the chosen visit in the episode on show. In another episode it is the first, or a recent one."""
        episode = self.shown.agent.episode
        if not (self.active and episode):
            return None
        first, last = int(episode.step[0]), int(episode.step[-1])
        if self.step is None or self.step < first:
            self.step = max(first, last - FIRST_LOOK_BACK)
        return min(self.step, last) - first

    def pick(self, index: int) -> None:
        if self.panel and (episode := self.shown.agent.episode):
            self.step = int(episode.step[max(0, min(index, len(episode.step) - 1))])
            self.panel.canvas.scroll_to(0)
            self.shown.repaint()

    def move(self, by: int) -> None:
        self.pick((self.index or 0) + by)

    def takes_click(self, spot: Spot) -> bool:
        """A click on a state picks a visit to it, and each further click its next one."""
        episode, index = self.shown.agent.episode, self.index
        if episode is None or index is None:
            return False
        visits = np.flatnonzero(episode.s == spot.state)
        if len(visits):
            self.pick(int(visits[visits.searchsorted(index + 1) % len(visits)]))
        return True

    def _with_path_ahead(self, agent: AgentFrame) -> AgentFrame:
        if agent.episode is None or agent.episode is not self.shown.agent.episode or (index := self.index) is None:
            return agent
        ahead = agent.episode.s[index], *agent.episode.s2[index : index + PATH_STEPS]
        return replace(agent, standing=agent.standing._replace(path=tuple(map(int, ahead))))

    def _paint(self, frame: Frame) -> None:
        agent, viewing = self.shown.agent, self.workspace.viewing
        if agent.episode and self._wanted is not None:
            visits, self._wanted = np.flatnonzero(agent.episode.s == self._wanted), None
            if len(visits):
                self.pick(int(visits[-1]))
        index = self.index
        is_on = self.active and looks_forward(agent.algorithm)
        self.workspace.guest, viewing.path_ahead = self.panel if is_on else None, is_on
        if self.panel and is_on:
            self.panel.show(agent, index)
        if agent.episode and index is not None:
            viewing.selected = Spot(int(agent.episode.s[index]), int(agent.episode.a[index]))
