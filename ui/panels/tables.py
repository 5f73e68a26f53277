"""The agent's tables, following the agent."""

import tkinter as tk
from collections.abc import Callable, Sequence
from typing import Any

from training.analysis.frames import AgentFrame
from ui.drawing.listing import draw_listing, rows_that_fit
from ui.drawing.sketch import Sketch
from ui.drawing.tables import TableLayout, draw_tables, table_states
from ui.drawing.viewstate import Spot, touched
from ui.panels.canvas import View
from ui.panels.scrolling import Scrolling
from ui.text.explain import Listing
from ui.text.numbers import short
from worlds.slots import Slots


class TablePanel(Scrolling):
    def __init__(self, parent: tk.Misc, view: View) -> None:
        super().__init__(parent, view)
        self.board: AgentFrame | None = None
        self.on_click: Callable[[Spot], None] = lambda spot: None
        self.layout: TableLayout | None = None
        self.states: Sequence[int] = ()  # those in view
        self._follow: int | None = None
        self.bind("<Motion>", lambda event: self.hover(self.spot_at(event)))
        self.bind("<Leave>", lambda _: self.hover(None))
        self.bind("<Button-1>", lambda event: (spot := self.spot_at(event)) and self.on_click(spot))

        self.bind("<Configure>", self._resized)

    def _resized(self, _: object) -> None:
        self._follow = touched(self.board.record).focus if self.board else None
        self.redraw()

    def show(self, board: AgentFrame) -> None:
        if not self.board or self.board.record is not board.record:
            self._follow = touched(board.record).focus
        self.board = board
        self.redraw()

    def keep_in_view(self, state: int) -> None:
        self._follow = state

    def paint(self, sketch: Sketch) -> None:
        board, (follow, self._follow) = self.board, (self._follow, None)
        if board is None:
            return
        if isinstance(board.world, Slots):
            self._paint_arms(sketch, board, follow)
            return
        self.layout = TableLayout(sketch, board)
        states = table_states(board, self.view.marks)
        keep = states.index(follow) if follow in states else None
        rows = self.rows_in_view(len(states), self.layout.capacity, keep)
        self.states = states[rows.start : rows.stop]
        draw_tables(sketch, board, self.view.marks, self.layout, self.states)

    def _paint_arms(self, sketch: Sketch, board: AgentFrame, follow: int | None) -> None:
        best = (board.record and board.record.numbers("best")) or {}
        pull = (board.record and board.record.numbers("pull")) or {}
        header = ["arm", "pulls", "wins", "mean", "score", *["true"] * self.view.marks.true_chances]
        self.layout = None
        self.states = self.rows_in_view(
            len(board.world.chances), rows_that_fit(sketch, Listing((), ()), sketch.height), follow
        )
        rows = [
            (str(arm + 1), f"{pulls:,.0f}", f"{wins:,.0f}", short(mean), short(best["scores"][arm]) if best else "",
             short(board.world.chances[arm]))[: len(header)]
            for arm in self.states
            for pulls, wins, mean in [board.tables.Q[arm].tolist()]
        ]  # fmt: skip
        lit = pull["arm"] - 1 - self.first if pull else None
        draw_listing(sketch, Listing(header, rows), (0, 0, sketch.width, sketch.height), lit=lit)

    def spot_at(self, event: Any) -> Spot | None:
        if self.layout:
            return self.layout.spot_at(event.x, event.y, self.states)
        row = event.y // self.view.theme.line - 1
        return (self.states[row], None) if 0 <= row < len(self.states) else None
