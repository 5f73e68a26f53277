"""One agent's maze and its tables. The app and the tutorial's window are both made of this."""

import tkinter as tk

import ttkbootstrap as ttk

from training.frames import Board
from ui.panels.layout import Box
from ui.panels.stage import Stage
from ui.panels.surface import View
from ui.panels.tables import TablePanel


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
        self.stage = Stage(self.holder, view)
        self.stage.pack(side="bottom", fill="both", expand=True)
        self.tables = TablePanel(parent, view)
        self._caption = "", ""
        self.stage.bind("<Motion>", lambda _: self._bring_row_into_view(), add="+")

    def _bring_row_into_view(self) -> None:
        if spot := self.stage.view.marks.hover:
            self.tables.keep_in_view(spot[0])

    def place(self, stage: Box | None, tables: Box | None) -> None:
        put(self.holder, stage)
        put(self.tables.frame, tables)

    def show(self, board: Board, caption: str = "", colour: str = "") -> None:
        if (caption, colour) != self._caption:
            self._caption = caption, colour
            self.caption.configure(text=caption, foreground=colour)
            if caption:
                self.caption.pack(fill="x", before=self.stage)
            else:
                self.caption.pack_forget()
        self.stage.show(board)
        self.tables.show(board)
