"""One agent's world and its tables. The app and the tutorial's window are both made of this."""

import tkinter as tk
from typing import Literal

import ttkbootstrap as ttk

from training.analysis.frames import AgentFrame
from ui.drawing.chart import Box
from ui.drawing.tables import least_width, most_rows, natural_width
from ui.drawing.theme import Theme
from ui.panels.canvas import View
from ui.panels.layout import AgentNeeds
from ui.panels.root import PANEL_BOLD
from ui.panels.tables import TablePanel
from ui.panels.world import WorldPanel


def put(widget: tk.Widget, box: Box | None) -> None:
    if box and box[2] - box[0] >= 1 and box[3] - box[1] >= 1:
        left, top, right, bottom = map(round, box)
        widget.place(x=left, y=top, width=right - left, height=bottom - top)
    else:
        widget.place_forget()


class Caption(ttk.Label):
    """An agent's name, in its colour."""

    def __init__(self, parent: tk.Misc, anchor: Literal["center", "w"]) -> None:
        super().__init__(parent, font=PANEL_BOLD, anchor=anchor, justify="center", cursor="hand2", padding=0)
        self.bind("<Configure>", lambda event: self.configure(wraplength=max(1, event.width - 8)))
        self._shown = "", ""

    def show(self, text: str, colour: str) -> None:
        if (text, colour) != self._shown:
            self._shown = text, colour
            self.configure(text=text, foreground=colour)


class AgentPanels:
    """`caption` stands above the world, and `owner` above tables that stand apart from it."""

    def __init__(self, parent: tk.Misc, view: View) -> None:
        self.caption, self.owner = Caption(parent, "center"), Caption(parent, "w")
        self.holder = ttk.Frame(parent)
        self.world_panel = WorldPanel(self.holder, view)
        self.world_panel.pack(fill="both", expand=True)
        self.tables = TablePanel(parent, view)
        self.world_panel.bind("<Motion>", lambda _: self._bring_row_into_view(), add="+")

    def _bring_row_into_view(self) -> None:
        if spot := self.world_panel.view.viewing.hover:
            self.tables.keep_in_view(spot)

    def place(self, world_panel: Box | None, tables: Box | None) -> None:
        put(self.holder, world_panel)
        put(self.tables.frame, tables)

    def take(self, agent: AgentFrame) -> None:
        self.world_panel.take(agent)
        more = self.world_panel.picture.more_sheets(agent, self.tables.view.viewing)
        self.tables.take(agent, [*agent.tables.shown, *more])

    @property
    def shape(self) -> object:
        """What its needs depend on, which is quicker to compare than they are to work out."""
        picture, agent = self.world_panel.picture, self.tables.agent
        return picture, picture.aspect, agent and id(agent.world), [sheet.table for sheet in self.tables.sheets]

    def needs(self, theme: Theme | None = None) -> AgentNeeds:
        """Of the frame that was last taken."""
        picture, tables, theme = self.world_panel.picture, self.tables, theme or self.tables.view.theme
        if not (tables.agent and tables.sheets):
            return AgentNeeds(picture.aspect, 20 * theme.size if tables.empty else 0, margins=picture.margins(theme))
        world, bar = tables.agent.world, tables.bar.winfo_reqwidth()
        natural, least = (width(world, tables.sheets, theme) + bar for width in (natural_width, least_width))
        return AgentNeeds(picture.aspect, natural, least, most_rows(world, tables.sheets), picture.margins(theme))

    def show(self) -> None:
        self.world_panel.redraw()
        self.tables.redraw()
