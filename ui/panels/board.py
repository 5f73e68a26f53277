"""One agent's maze and its tables. The app and the tutorial's window are both made of this."""

import tkinter as tk

import ttkbootstrap as ttk

from training.analysis.frames import AgentFrame
from ui.panels.canvas import View
from ui.panels.layout import Box
from ui.panels.tables import TablePanel
from ui.panels.world import WorldPanel


def put(widget: tk.Widget, box: Box | None) -> None:
    if box and box[2] - box[0] >= 1 and box[3] - box[1] >= 1:
        widget.place(x=round(box[0]), y=round(box[1]), width=round(box[2] - box[0]), height=round(box[3] - box[1]))
    else:
        widget.place_forget()


class BoardPanels:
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
        if spot := self.world_panel.view.marks.hover:
            self.tables.keep_in_view(spot[0])

    def place(self, world_panel: Box | None, tables: Box | None) -> None:
        put(self.holder, world_panel)
        put(self.tables.frame, tables)

    def show(self, board: AgentFrame, caption: str = "", colour: str = "") -> None:
        if (caption, colour) != self._caption:
            self._caption = caption, colour
            self.caption.configure(text=caption, foreground=colour)
            if caption:
                self.caption.pack(fill="x", before=self.world_panel)
            else:
                self.caption.pack_forget()
        self.world_panel.show(board)
        self.tables.show(board)
