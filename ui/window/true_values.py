"""The chart of a predictor's estimates against the true values."""

from functools import partial

import numpy as np

from agents.predictors.base import Predictor
from training.analysis.exact import ExactTarget
from training.analysis.frames import Frame
from training.engine.jobs import Job
from ui.drawing.chart import Chart
from ui.drawing.curves import true_value_charts
from ui.panels.charts import ChartPanel
from ui.window.events import Then
from ui.window.session import Session
from ui.window.shown import Shown
from ui.window.workspace import Workspace
from worlds.errors import InputError

WAITING = "Working out the true values…"
AT_ONCE = 2000  # states; in a larger world the values are worked out only when the chart is opened


class TrueValues:
    def __init__(self, shown: Shown, session: Session, workspace: Workspace) -> None:
        self.shown, self.session, self.workspace = shown, session, workspace
        self.targets: list[ExactTarget | None] = []
        self.values: list[np.ndarray | None] = []
        self._asked: object = None
        self.chart = ChartPanel(workspace.chart_tabs, workspace.view, self._charts, WAITING)
        workspace.chart_tabs.insert(1, self.chart, text="True values", state="hidden")
        shown.painters.append(self._paint)

    def _charts(self) -> list[Chart]:
        return true_value_charts(self.shown.frame.agents, self.values) if self.values else []

    def _paint(self, frame: Frame) -> None:
        tabs = self.workspace.chart_tabs
        targets = [
            ExactTarget.of(agent.world, agent.algorithm, agent.settings)
            if issubclass(agent.algorithm, Predictor)
            else None
            for agent in frame.agents
        ]
        if targets != self.targets:
            is_first, self.targets, self.values, self.chart.empty = not any(self.targets), targets, [], WAITING
            self.workspace.offer_tab(tabs, self.chart, any(targets))
            if is_first and any(targets) and len(frame.agents[0].world.states) <= AT_ONCE:
                tabs.select(self.chart)
        if self._asked is not self.targets and any(targets) and tabs.select() == str(self.chart):
            self._asked = self.targets
            self.session.prepare(self._solve(self.targets), blocks=frame.agents[0].world.size > AT_ONCE)
        self.chart.redraw()

    def _solve(self, targets: list[ExactTarget | None]) -> Job[None]:
        values: list[np.ndarray | None] = []
        problem = "Cancelled."
        try:
            for target in targets if targets is self.targets else ():
                values.append((yield from target.solve()).values if target else None)
        except InputError as error:
            problem = str(error)
        finally:
            self.session.tell(Then(partial(self._solved, targets, values, problem)))

    def _solved(self, targets: list[ExactTarget | None], values: list[np.ndarray | None], problem: str) -> None:
        if targets is self.targets:
            self.values, self.chart.empty = values if len(values) == len(targets) else [], problem
