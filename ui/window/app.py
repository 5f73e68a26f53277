"""The main window: its layout, and the loop that lets the session work and then paints its frame."""

import sys
import tkinter as tk
import traceback
from collections.abc import Callable
from time import perf_counter
from types import TracebackType
from typing import Any

import ttkbootstrap as ttk

from training.analysis.frames import AgentFrame, Frame
from training.engine.jobs import Job
from training.engine.run import Run
from training.formats.lesson import PANELS
from ui.drawing.curves import board_labels, learning_charts
from ui.drawing.theme import value_limit
from ui.panels.banner import Banner
from ui.panels.board import BoardPanels, put
from ui.panels.charts import ChartPanel
from ui.panels.layout import Box, arrange
from ui.panels.root import Root
from ui.panels.sliders import Sliders
from ui.panels.step import StepPanel
from ui.panels.toolbar import Toolbar
from ui.window.autosave import Autosave
from ui.window.commands import Commands
from ui.window.crashes import report_crash
from ui.window.preferences import Preferences
from ui.window.session import Session
from ui.window.status import StatusLine
from ui.window.worker import calm_the_collector
from worlds.errors import InputError

TOOLBAR, EDITOR, LESSON, NOTICE, BODY, TRANSPORT, STATUS = range(7)
KEEP_AFTER_MS = 700
NO_BREAK = "\N{NO-BREAK SPACE}"


class App(Root):
    """Features add their own commands and controls, and hook into these lists."""

    def __init__(self, run: Run) -> None:
        calm_the_collector()
        self.preferences = Preferences.load()
        super().__init__("TraceMaze", self.preferences.dark)
        self.withdraw()
        self.dress(self.preferences.dark, self.preferences.zoom)
        self.session = Session(run)
        self.autosave = Autosave(self.session)
        self.painters: list[Callable[[Frame], None]] = []
        self.event_handlers: list[Callable[[Any], bool]] = []  # each says whether the event was its own
        self.on_new_run: list[Callable[[], None]] = []
        self.objections: list[Callable[[Callable[[], None]], bool]] = []  # to leaving; each may ask, then go on
        self.retouch: Callable[[AgentFrame], AgentFrame] = lambda board: board
        self.panels = set(PANELS)  # those on show
        self.frame_shown = self.session.frame
        self._repaint = True
        self._tick: str | None = None
        self._keeping: str | None = None
        self._lay_out()
        self.session.wake = self.wake
        self.view.changed = self.repaint

    def _lay_out(self) -> None:
        self.columnconfigure(0, weight=1)
        self.rowconfigure(BODY, weight=1)
        self.toolbar = Toolbar(self)
        self.toolbar.grid(row=TOOLBAR, column=0, sticky="ew")
        self.lesson_card, self.notice = Banner(self, LESSON, "Lesson"), Banner(self, NOTICE, "Notice")
        self.body = ttk.Frame(self)
        self.body.grid(row=BODY, column=0, sticky="nsew", padx=6)
        self.boards = [BoardPanels(self.body, self.view) for _ in range(2)]
        self.commands = Commands(self, lambda: self.boards[0].world_panel)
        self.sliders = Sliders(self.body, self.session.change_setting)
        self.chart_tabs, self.step_tabs = ttk.Notebook(self.body), ttk.Notebook(self.body)
        self.curve = ChartPanel(
            self.chart_tabs, self.view, lambda: learning_charts(self.frame_shown.boards), legend=False
        )
        self.chart_tabs.add(self.curve, text="Learning curve")
        self.step_panel = StepPanel(self.step_tabs, self.view)
        self.step_tabs.add(self.step_panel.frame, text="This step")
        self.status = StatusLine(self, self.session.cancel)
        self.status.grid(row=STATUS, column=0, sticky="ew")
        self._boxes: dict[str, Box] = {}
        self.body.bind("<Configure>", lambda _: self._arrange())

    def _arrange(self) -> None:
        boards, theme = [self.retouch(board) for board in self.frame_shown.boards], self.view.theme
        sliders = self.sliders.rows * round(max(1.3 * theme.line, 23 * self.density))
        boxes = arrange(boards, self.panels, theme, self.body.winfo_width(), self.body.winfo_height(), sliders)
        if boxes != self._boxes:
            self._boxes = boxes
            for index, panels in enumerate(self.boards):
                panels.place(boxes.get(f"stage {index}"), boxes.get(f"tables {index}"))
            for name, widget in (("sliders", self.sliders), ("charts", self.chart_tabs), ("step", self.step_tabs)):
                put(widget, boxes.get(name))

    def come_forward(self) -> None:
        self.lift()
        self.boards[0].world_panel.focus_force()

    def offer_tab(self, tabs: ttk.Notebook, page: tk.Widget, offered: bool) -> None:
        if (str(tabs.tab(page, "state")) == "normal") != offered:
            if not offered and tabs.select() == str(page):
                tabs.select(0)
            tabs.tab(page, state="normal" if offered else "hidden")

    @property
    def board(self) -> AgentFrame:
        """The agent that the sliders and the explanation follow."""
        return self.frame_shown.boards[min(self.session.side, len(self.frame_shown.boards) - 1)]

    # The loop

    def wake(self, milliseconds: int = 0) -> None:
        if self._tick:
            self.after_cancel(self._tick)
        self._tick = self.after(milliseconds, self._turn)

    def repaint(self) -> None:
        self._repaint = True
        if not self.session.worker.busy:
            self.wake(1)

    def _turn(self) -> None:
        self._tick = None
        session = self.session
        # Painting beside a busy thread is slow, so a frame that a thread has left is painted before more work starts.
        unpainted = session.frame is not self.frame_shown and session.playing and not session.worker.busy
        delay = 0.0 if unpainted else session.tick()
        try:
            if session.frame is not self.frame_shown or self._repaint:
                began = perf_counter()
                self._paint()
                self.update_idletasks()
                session.paint_seconds = perf_counter() - began
            self.status.show_progress(session.worker.progress, session.worker.waited)
            while session.events and not session.worker.in_thread:
                self._handle(session.events.popleft())
            if self.autosave.behind and not self._keeping:
                self._keeping = self.after(KEEP_AFTER_MS, self._keep)
        finally:
            # after(0) would starve the window of its own events, so there is always a pause.
            if not self.closed and not self._tick and (delay is not None or session.events):
                self.wake(max(1, round(1000 * (delay or 0))))

    def _paint(self) -> None:
        frame, previous = self.session.frame, self.frame_shown
        self.frame_shown, self._repaint = frame, False
        if frame.setup is not previous.setup:
            self.notice.hide()
            for hook in self.on_new_run:
                hook()
        if frame.step != previous.step:
            self.status.clear()
        for painter in self.painters:
            painter(frame)
        self.sliders.show(self.board.algorithm.settings, self.board.settings)
        self._arrange()
        # Two agents' tints are on one scale, so that they can be compared.
        pair = frame.boards if len(frame.boards) > 1 else []
        self.view.marks.limit = max((value_limit(board.tables.Q) for board in pair), default=None)
        labels = board_labels(frame.boards)
        for index, (panel, board) in enumerate(zip(self.boards, frame.boards)):
            caption = ""
            if pair:
                caption = f"{'▸ ' * (board is self.board)}{labels[index]}  ·  {board.position.replace(' ', NO_BREAK)}"
            panel.show(self.retouch(board), caption, self.view.theme.colours.lines[index])
        self.step_panel.show(self.board, self.session.waiting)
        self.curve.redraw()
        self.commands.refresh()

    def _handle(self, event: Any) -> None:
        if any(handler(event) for handler in self.event_handlers):
            return
        if isinstance(event, InputError):
            self.notice.show(str(event), kind="error")
        elif isinstance(event, Exception):
            report_crash(self, event)
        elif isinstance(event, str):
            self.status.say(event)
        else:
            event()
        self.repaint()

    def _keep(self) -> None:
        self._keeping = None
        self.session.submit(self.autosave.keep())

    def report_callback_exception(self, kind: type, error: BaseException, trace: TracebackType | None) -> None:
        if self.closed:
            return
        if isinstance(error, InputError):
            self.notice.show(str(error), kind="error")
            return
        self.session.pause()
        if sys.stderr:
            traceback.print_exception(error)
        report_crash(self, error)

    # Replacing the run

    def leave(self, then: Callable[[], None]) -> None:
        if not any(objects(then) for objects in self.objections):
            then()

    def start(
        self, make: Callable[[], Run | Job[Run]], then: Callable[[], object] | None = None, blocks: bool = False
    ) -> None:
        """Put a new run on show once it has been made. If that fails, the current one stays as it is."""

        def job() -> Job[None]:
            made = make()
            run = made if isinstance(made, Run) else (yield from made)
            kept = self.autosave.at_risk
            try:
                yield from self.autosave.keep()
            except InputError as error:
                raise InputError(self.autosave.warn_once(error, "do that")) from error
            self.session.use(run)
            self.autosave.start_afresh()
            if kept:
                self.session.events.append("The run with your changes is kept, under File > Kept runs.")
            if then:
                self.session.events.append(then)

        def go() -> None:
            self.session.pause()
            self.session.submit(job(), blocks=blocks)

        self.leave(go)

    def close(self) -> None:
        self.leave(self._close)

    def _close(self) -> None:
        session = self.session
        session.cancel()
        if self.autosave.at_risk or session.worker.busy:
            session.tick()
            if not session.worker.in_thread or self.autosave.behind:
                session.events.clear()
                session.submit(self.autosave.keep())
                session.settle()
                if error := next((event for event in session.events if isinstance(event, InputError)), None):
                    self.notice.show(self.autosave.warn_once(error, "close"))
                    session.events.clear()
                    return
        self.destroy()

    def destroy(self) -> None:
        if not self.closed:
            self.preferences.save()
            super().destroy()
