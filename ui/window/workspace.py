"""The body of the window: each agent's world and tables, the sliders, the charts and the step."""

import tkinter as tk
from collections.abc import Callable
from functools import reduce

import ttkbootstrap as ttk

from training.analysis.frames import AgentFrame
from training.engine.side_by_side import MOST_AGENTS
from training.formats.lesson import PANELS
from ui.drawing.curves import agent_labels, learning_charts
from ui.drawing.theme import value_limit
from ui.drawing.views.base import WorldView
from ui.panels.agent import AgentPanels, put
from ui.panels.charts import ChartPanel
from ui.panels.layout import Box, arrange, beside_a_guest
from ui.panels.root import Root
from ui.panels.sliders import Sliders
from ui.panels.step import StepPanel
from ui.window.shown import Shown

NO_BREAK = "\N{NO-BREAK SPACE}"


class Workspace(ttk.Frame):
    def __init__(self, root: Root, shown: Shown, change_setting: Callable[[str, float], None]) -> None:
        super().__init__(root)
        self.view, self.viewing, self.shown, self.density = root.view, root.view.viewing, shown, root.density
        self.panels = set(PANELS)  # those on show
        self.retouches: list[Callable[[AgentFrame], AgentFrame]] = []  # what features put in the pictures' frames
        self.guest: tk.Widget | None = None  # a panel that takes the place of the tables, the charts and the step
        self._guest_shown: tk.Widget | None = None
        self.agents = [AgentPanels(self, self.view) for _ in range(MOST_AGENTS)]
        self.sliders = Sliders(self, change_setting)
        self.chart_tabs, self.step_tabs = ttk.Notebook(self), ttk.Notebook(self)
        self.curve = ChartPanel(self.chart_tabs, self.view, lambda: learning_charts(shown.frame.agents), legend=False)
        self.chart_tabs.add(self.curve, text="Learning curve")
        self.step_panel = StepPanel(self.step_tabs, self.view)
        self.step_tabs.add(self.step_panel.frame, text="This step")
        self._boxes: dict[str, Box] = {}
        self._in_use: list[AgentPanels] = []
        self.bind("<Configure>", lambda _: self._arrange())

    @property
    def picture(self) -> WorldView:
        """Of the first agent's world."""
        return self.agents[0].world_panel.picture

    def take_focus(self, force: bool = False) -> None:
        """Give the keys back to the run."""
        (self.agents[0].world_panel.focus_force if force else self.agents[0].world_panel.focus_set)()

    def offer_tab(self, tabs: ttk.Notebook, page: tk.Widget, offered: bool) -> None:
        if (str(tabs.tab(page, "state")) == "normal") != offered:
            if not offered and tabs.select() == str(page):
                tabs.select(0)
            tabs.tab(page, state="normal" if offered else "hidden")

    def take(self) -> None:
        """Hand the frame on show to the panels, before the features add their part."""
        agents = self.shown.frame.agents
        self._in_use = self.agents[: len(agents)]
        for panels, agent in zip(self.agents, agents):
            panels.take(reduce(lambda frame, retouch: retouch(frame), self.retouches, agent))

    def paint(self, waiting: bool) -> None:
        agents, followed = self.shown.frame.agents, self.shown.agent
        self.sliders.show(followed.algorithm.settings, followed.settings)
        self._arrange()
        # Two agents' tints are on one scale, so that they can be compared.
        pair = agents if len(agents) > 1 else []
        self.viewing.limit = max((value_limit(agent.tables.estimate.array) for agent in pair), default=None)
        for index, (panels, agent, label) in enumerate(zip(self.agents, agents, agent_labels(agents))):
            mark = "▸ " if agent is followed else ""
            caption = f"{mark}{label}  ·  {agent.position.replace(' ', NO_BREAK)}" if pair else ""
            panels.show(caption, self.view.theme.colours.lines[index])
        self.step_panel.show(followed, waiting)
        self.curve.redraw()

    def _arrange(self) -> None:
        if not self._in_use:
            return
        theme, needs = self.view.theme, [panels.needs() for panels in self._in_use]
        sliders = self.sliders.rows * round(max(1.3 * theme.line, 23 * self.density))
        boxes = arrange(needs, self.panels, theme, self.winfo_width(), self.winfo_height(), sliders)
        if self.guest:
            boxes = beside_a_guest(needs, theme, self.winfo_width(), self.winfo_height(), sliders)
        if boxes != self._boxes:
            if guest := self.guest or self._guest_shown:
                put(guest, boxes.get("guest"))
            self._guest_shown = self.guest
            self._boxes = boxes
            for index, panels in enumerate(self.agents):
                panels.place(boxes.get(f"world {index}"), boxes.get(f"tables {index}"))
            for name, widget in (("sliders", self.sliders), ("charts", self.chart_tabs), ("step", self.step_tabs)):
                put(widget, boxes.get(name))
