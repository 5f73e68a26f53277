"""One agent's world and its tables. The app and the tutorial's window are both made of this."""

import tkinter as tk

import ttkbootstrap as ttk

from training.analysis.frames import AgentFrame
from ui.drawing.tables import natural_width
from ui.panels.canvas import View
from ui.panels.layout import Box, Needs
from ui.panels.tables import TablePanel
from ui.panels.world import WorldPanel


def put(widget: tk.Widget, box: Box | None) -> None:
    if box and box[2] - box[0] >= 1 and box[3] - box[1] >= 1:
        widget.place(x=round(box[0]), y=round(box[1]), width=round(box[2] - box[0]), height=round(box[3] - box[1]))
    else:
        widget.place_forget()


class AgentPanels:
    def __init__(self, parent: tk.Misc, view: View) -> None:
        self.holder = ttk.Frame(parent)
        self.caption = ttk.Label(self.holder, style="Caption.TLabel", anchor="center", justify="center")
        self.holder.bind("<Configure>", lambda event: self.caption.configure(wraplength=event.width))
        self.world_panel = WorldPanel(self.holder, view)
        self.world_panel.pack(side="bottom", fill="both", expand=True)
        self.tables = TablePanel(parent, view)
        self._caption = "", ""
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

    def needs(self) -> Needs:
        """Of the frame that was last taken."""
        picture, tables = self.world_panel.picture, self.tables
        width = (
            natural_width(tables.agent.world if tables.agent else picture.world, tables.sheets, tables.view.theme)
            + tables.bar.winfo_reqwidth()
        )
        return Needs(picture.aspect, width if tables.sheets else 20 * tables.view.theme.size * bool(tables.empty))

    def show(self, caption: str = "", colour: str = "") -> None:
        if (caption, colour) != self._caption:
            self._caption = caption, colour
            self.caption.configure(text=caption, foreground=colour)
            if caption:
                self.caption.pack(fill="x", before=self.world_panel)
            else:
                self.caption.pack_forget()
        self.world_panel.redraw()
        self.tables.redraw()
