"""The agent's tables, following the agent."""

import tkinter as tk
from collections.abc import Callable, Sequence

import numpy as np

from training.analysis.frames import AgentFrame
from training.engine.sheets import Sheet, Traces
from ui.drawing.rows import Seats, all_rows, touched_rows
from ui.drawing.sketch import Sketch
from ui.drawing.tables import TableDrawing, TableLayout
from ui.drawing.viewstate import Spot, Touched, touched
from ui.panels.canvas import View
from ui.panels.scrolling import Scrolling


class TablePanel(Scrolling):
    def __init__(self, parent: tk.Misc, view: View) -> None:
        super().__init__(parent, view)
        self.agent: AgentFrame | None = None
        self.sheets: Sequence[Sheet] = ()
        self.on_click: Callable[[Spot], None] = lambda spot: None
        self.layout: TableLayout | None = None
        self.rows: list[int] = []  # those in view
        self.empty = ""  # what to say when there are no tables
        self._step = Touched()
        self._seats = Seats()
        self._is_new = False  # whether the step on show has yet to be brought into view
        self._wanted: Spot | None = None
        self.bind("<Motion>", lambda event: self.hover(self.spot_at(event)))
        self.bind("<Leave>", lambda _: self.hover(None))
        self.bind("<Button-1>", self._clicked)
        self.bind("<Configure>", self._resized)

    def _resized(self, _: object) -> None:
        self._is_new = True
        self.redraw()

    def take(self, agent: AgentFrame, sheets: Sequence[Sheet]) -> None:
        if not self.agent or self.agent.record is not agent.record:
            self._step, self._is_new = touched(agent.record), True
        if self.agent and self.agent.world is not agent.world:
            self._wanted = None  # it is still set if the tables have been out of sight
            self._seats = Seats()  # or it would show other rows than a new panel beside it
        self.agent, self.sheets = agent, sheets

    def keep_in_view(self, spot: Spot) -> None:
        self._wanted = spot

    def paint(self, sketch: Sketch) -> None:
        agent, viewing, self.layout = self.agent, self.view.viewing, None
        if agent is None or not self.sheets:
            self.rows_in_view(1, 1)
            sketch.paragraph(8, 8, self.empty, sketch.colours.faint, sketch.theme.size)
            return
        self.layout = layout = TableLayout(sketch, agent.world, self.sheets)
        rows = every_row = all_rows(agent, viewing, layout.by_pair)
        layout.spread(len(rows))
        # A planner's sweep and a row of arms go through their rows in order, which plain scrolling suits.
        if viewing.order == "touched" and len(rows) > layout.capacity and agent.standing.met is not None:
            rows, keep = self._seated(agent, layout, rows), None
        else:
            self._seats.rows = rows[: layout.capacity].tolist()
            keep = self._row_to_keep(layout, rows)
        in_view = self.rows_in_view(len(rows), layout.capacity, keep)
        self.rows, self._is_new, self._wanted = rows[in_view.start : in_view.stop].tolist(), False, None
        TableDrawing(sketch, agent, viewing, layout, self._step).draw(self.rows, every_row)

    def _seated(self, agent: AgentFrame, layout: TableLayout, rows: np.ndarray) -> np.ndarray:
        """The rows that matter now come first, and the rest can be scrolled to."""
        wanted = touched_rows(agent, self._step, layout.by_pair, layout.capacity)
        if self._wanted:
            wanted = list(dict.fromkeys([layout.row_of(self._wanted), *wanted]))
        if self._is_new or self._wanted:
            self._first = 0
        seated = self._seats.rows
        if self._is_new or self._wanted or len(seated) != layout.capacity or not np.isin(seated, rows).all():
            seated = self._seats.fill(wanted, rows, layout.capacity)
        if layout.by_pair:  # a state's actions must stand together, even if rows then move
            seated = sorted(seated)
        return np.concatenate((seated, rows[~np.isin(rows, seated)] if self.first else rows[len(seated) :]))

    def _row_to_keep(self, layout: TableLayout, rows: np.ndarray) -> int | None:
        step, spot = self._step, self._wanted
        if not spot and self._is_new and step.focus is not None:
            spot = Spot(step.focus, step.current[1] if step.current and step.current[0] == step.focus else None)
        return next(iter(np.flatnonzero(rows == layout.row_of(spot)).tolist()), None) if spot else None

    def spot_at(self, event: tk.Event) -> Spot | None:
        return self.layout.spot_at(event.x, event.y, self.rows) if self.layout else None

    def _clicked(self, event: tk.Event) -> None:
        layout, viewing = self.layout, self.view.viewing
        if spot := self.spot_at(event):
            self.on_click(spot)
        elif layout and event.y < layout.top and (panel := layout.panel_at(event.x)) is not None:
            viewing.traces_as_used ^= isinstance(layout.sheets[panel], Traces)
            self.view.changed()
