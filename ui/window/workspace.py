"""The body of the window: each agent's world and tables, the sliders, the charts and the step."""

import re
import tkinter as tk
from collections.abc import Callable, Iterable
from functools import reduce
from math import ceil

import ttkbootstrap as ttk

from training.analysis.frames import AgentFrame
from training.engine.side_by_side import MOST_AGENTS
from training.formats.lesson import PANELS
from ui.drawing.curves import agent_labels, learning_charts
from ui.drawing.panel_sketches import shared_limit
from ui.drawing.step import Passage, StepNeeds
from ui.drawing.theme import Theme, value_limit
from ui.drawing.views.base import WorldView
from ui.panels.agent import AgentPanels, put
from ui.panels.canvas import View
from ui.panels.charts import ChartPanel
from ui.panels.layout import Layout, Needs, arrange, slider_columns
from ui.panels.root import TAB_PADDING, Root
from ui.panels.sliders import Sliders, with_sliders
from ui.panels.step import StepPanel
from ui.window.shown import Shown

NO_BREAK = "\N{NO-BREAK SPACE}"
FOLLOWED = f"▸{NO_BREAK}"
FEWEST_DIGITS = 10  # that a caption has room for, as in "Episode 999 · step 99,999"


class Workspace(ttk.Frame):
    """Its `view` has the window's theme, in smaller text if the panels would not otherwise fit."""

    def __init__(self, root: Root, shown: Shown, change_setting: Callable[[str, float], None]) -> None:
        super().__init__(root)
        self.root, self.viewing, self.shown = root, root.view.viewing, shown
        self.view = View(root.view.theme, self.viewing, shown.repaint)
        self.panels = set(PANELS)  # those on show
        self.retouches: list[Callable[[AgentFrame], AgentFrame]] = []  # what features put in the pictures' frames
        self.guest: tk.Widget | None = None  # a panel that takes the place of the tables, the charts and the step
        self._guest_shown: tk.Widget | None = None
        self.agents = [AgentPanels(self, self.view) for _ in range(MOST_AGENTS)]
        self.sliders = Sliders(self, change_setting)
        self.chart_tabs, self.step_tabs = (ttk.Notebook(self, style="Panel.TNotebook") for _ in range(2))
        self.curve = ChartPanel(self.chart_tabs, self.view, lambda: learning_charts(shown.frame.agents), legend=False)
        self.chart_tabs.add(self.curve, text="Learning curve")
        self.step_panel = StepPanel(self.step_tabs, self.view)
        self.step_tabs.add(self.step_panel.frame, text="This step")
        self.corner = ttk.Frame(self.step_tabs)  # for buttons beside the tabs
        self.corner.place(relx=1, y=0, anchor="ne")
        self.projecting = False
        self.charts_featured = self.charts_pointed_at = False  # by a lesson's card
        self._charts_asked_for = False
        self._arranged_for: object = None
        self._in_use: list[AgentPanels] = []
        self._names: list[str] = []
        self.bind("<Configure>", lambda _: self._resized())
        self.chart_tabs.bind("<Button-1>", self._chart_tab_clicked, add="+")
        self.chart_tabs.bind("<<NotebookTabChanged>>", lambda _: shown.repaint(), add="+")
        shown.on_new_run.append(self._fold_charts)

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
            self._arranged_for = None

    def open_charts(self) -> None:
        """Give the charts their room, even at the pictures' cost."""
        self._charts_asked_for = True
        self.shown.repaint()

    def _fold_charts(self) -> None:
        self._charts_asked_for = False

    def _chart_tab_clicked(self, event: tk.Event) -> None:
        """A second click on a tab gives the room back."""
        tabs = self.chart_tabs
        on_a_tab = tabs.identify(event.x, event.y) not in ("", "client")
        if self._charts_asked_for and on_a_tab and tabs.index(f"@{event.x},{event.y}") == tabs.index("current"):
            self._fold_charts()
            self.shown.repaint()
        else:
            self.open_charts()

    @property
    def pictures_come_first(self) -> bool:
        return self.projecting or len(self.shown.frame.agents) > 1

    def take(self) -> None:
        """Hand the frame on show to the panels, before the features add their part."""
        agents = self.shown.frame.agents
        self._in_use = self.agents[: len(agents)]
        for panels, agent in zip(self.agents, agents):
            panels.take(reduce(lambda frame, retouch: retouch(frame), self.retouches, agent))
            panels.world_panel.picture.has_notes = panels is self.agents[0]

    def paint(self, waiting: bool) -> None:
        frame, followed, side = self.shown.frame, self.shown.agent, self.shown.side
        several = frame.agents if len(frame.agents) > 1 else []
        self._names = agent_labels(several)
        captions = [
            name if frame.setup.same_moves else f"{name}: {agent.position.replace(' ', NO_BREAK)}"
            for name, agent in zip(self._names, several)
        ]
        self.sliders.show(followed.algorithm.settings, followed.settings)
        self._arrange()
        # The agents' tints are on one scale, so that they can be compared.
        self.viewing.limit = shared_limit(several)
        errors = (agent.exact.error.ravel() for agent in several if agent.exact)
        self.viewing.error_limit = max(map(value_limit, errors), default=None)
        colours = self.view.theme.colours.lines
        for index, (panels, name, caption) in enumerate(zip(self.agents, self._names, captions)):
            panels.caption.show(FOLLOWED + caption if index == side else caption, colours[index])
            panels.owner.show(name, colours[index])
        for panels in self._in_use:
            panels.show()
        self.step_panel.show(followed, waiting, Passage(self._names[side], colours[side], True) if several else None)
        self.curve.redraw()

    # The layout

    def _resized(self) -> None:
        if self._in_use:
            self._arrange()

    def _arrange(self) -> None:
        """The search for a layout is too slow for every frame, so it waits for something to change.

        What the agents have learned has no say, so that nothing moves while they play.
        """
        agents, theme, room = self.shown.frame.agents, self.root.view.theme, (self.winfo_width(), self.winfo_height())
        content = [
            (panels.shape, agent.algorithm.pseudocode_for(agent.settings)) for panels, agent in zip(self.agents, agents)
        ]
        lengths = [len(name) // 3 for name in self._names], len(self._longest_position())
        charts = self.projecting, self._charts_asked_for, self.charts_featured, self.charts_pointed_at
        choices = (
            self.shown.frame.setup.same_moves,
            set(self.panels),
            self.guest,
            charts,
            self.shown.side,
            self._most_sliders(),
        )
        if (state := (theme, room, content, lengths, choices)) == self._arranged_for:
            return
        self._arranged_for, before = state, self.view.theme
        layout = arrange(self._needs, theme, *room, self.root.text_size(1)) if min(room) > 1 else Layout(theme, {})
        self._place(layout)
        if layout.theme != before:
            self.view.theme = layout.theme
            self.shown.repaint()  # the features' panels have already been painted

    def _longest_position(self) -> str:
        """Of those in the captions, with room for its numbers to grow."""
        frame = self.shown.frame
        if frame.setup.same_moves or len(frame.agents) == 1:
            return ""
        return max((_with_room_to_grow(agent.position) for agent in frame.agents), key=len)

    def _most_sliders(self) -> int:
        return max(len(with_sliders(agent.algorithm.settings, agent.settings)) for agent in self.shown.frame.agents)

    def _needs(self, theme: Theme) -> Needs:
        def widest(texts: Iterable[str]) -> float:
            """With room to grow, as numbers do."""
            return max((theme.measure(f"{text}000", theme.size, True) for text in texts), default=0)

        def in_a_row(titles: Iterable[str]) -> float:
            return sum(theme.measure(title, theme.size, False) + 2 * TAB_PADDING + 5 for title in titles)

        buttons = (str(button.cget("text")) for button in self.corner.pack_slaves())
        shown, agents = self.panels, self.shown.frame.agents
        line = self.root.line_height(theme.size)
        have_room = not shown & {"tables", "step"}  # no other panel needs it
        charts_asked_for = self._charts_asked_for or self.charts_featured or self.charts_pointed_at
        return Needs(
            agents=[panels.needs(theme) for panels in self._in_use],
            line=line,
            name=widest(FOLLOWED + name for name in self._names),
            position=theme.measure(self._longest_position(), theme.size, True),
            tables="tables" in shown,
            step=StepNeeds.of(agents, theme, len(agents) > 1) if "step" in shown else None,
            step_edges=self.step_panel.bar.winfo_reqwidth() + 4,
            step_tabs=in_a_row([*_titles(self.step_tabs), *buttons]),
            chart_tabs=in_a_row(_titles(self.chart_tabs)) if "charts" in shown else 0,
            charts_open=charts_asked_for or have_room or not self.projecting,
            charts_asked_for=charts_asked_for or have_room,
            charts_pointed_at=self.charts_pointed_at,
            sliders=self._most_sliders() if "sliders" in shown else 0,
            slider_height=max(line + 7, round(23 * self.root.density)),
            guest=bool(self.guest),
            projecting=self.projecting,
        )

    def _place(self, layout: Layout) -> None:
        boxes = dict(layout.boxes)
        for font in self.root.panel_fonts:
            if font.cget("size") != -layout.theme.size:
                font.configure(size=-layout.theme.size)
        if guest := self.guest or self._guest_shown:
            put(guest, boxes.get("guest"))
        self._guest_shown = self.guest
        boxes |= {f"{name} {self.shown.side}": boxes[name] for name in ("tables", "owner") if name in boxes}
        for index, panels in enumerate(self.agents):
            panels.place(boxes.get(f"world {index}"), boxes.get(f"tables {index}"))
            put(panels.caption, boxes.get(f"caption {index}"))
            put(panels.owner, boxes.get(f"owner {index}"))
        if box := boxes.get("sliders"):
            self.sliders.set_columns(slider_columns(self._most_sliders(), layout.theme, box[2] - box[0]))
        for name, widget in (("sliders", self.sliders), ("charts", self.chart_tabs), ("step", self.step_tabs)):
            put(widget, boxes.get(name))


def _with_room_to_grow(position: str) -> str:
    """Its words, and as many digits as its numbers will take for a long while."""
    words = re.sub(r"[\d,.]", "", position)
    digits = max(FEWEST_DIGITS, ceil((len(position) - len(words)) / 5) * 5)
    return words + "0" * digits


def _titles(tabs: ttk.Notebook) -> list[str]:
    return [tabs.tab(page, "text") for page in tabs.tabs() if str(tabs.tab(page, "state")) != "hidden"]
