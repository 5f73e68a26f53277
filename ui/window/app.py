"""The main window's frame, and the loop that lets the session work and then paints what it leaves."""

import sys
import traceback
from time import perf_counter
from types import TracebackType

from training.engine.jobs import calm_the_collector
from training.engine.run import Run
from ui.panels.banner import Banner
from ui.panels.card import CardPanel
from ui.panels.root import Root
from ui.panels.toolbar import Toolbar
from ui.window.autosave import Autosave
from ui.window.commands import Commands
from ui.window.forms import close_forms
from ui.window.messages import Messages
from ui.window.playing import Playing
from ui.window.preferences import Preferences
from ui.window.session import Session
from ui.window.shown import Shown
from ui.window.status import StatusLine
from ui.window.switcher import Switcher
from ui.window.workspace import Workspace
from worlds.errors import InputError

TOOLBAR, EDITOR, LESSON, NOTICE, BODY, DRIVING, TRANSPORT, STATUS = range(8)
KEEP_AFTER_MS = 700


class App(Root):
    """It makes the parts that features share. `launch.py` gives each feature those that it needs."""

    def __init__(self, run: Run) -> None:
        calm_the_collector()
        self.preferences = Preferences.load()
        super().__init__("TraceMaze", self.preferences.dark)
        self.withdraw()
        self.dress(self.preferences.dark, self.preferences.zoom)
        self._tick: str | None = None
        self._keeping: str | None = None
        self.session = Session(run)
        self.playing, self.shown = Playing(self.session), Shown(self.session)
        self.autosave = Autosave(self.session, self.playing)
        self._lay_out()
        self.messages = Messages(self, self.notice, self.status)
        self.switcher = Switcher(self.session, self.autosave, self.notice, self.destroy)
        self.session.wake, self.view.changed = self.wake, self.shown.repaint
        self.shown.on_new_run += [self.notice.hide, lambda: close_forms(self)]
        self.shown.painters.append(lambda _: self.workspace.take())

    def _lay_out(self) -> None:
        self.columnconfigure(0, weight=1)
        self.rowconfigure(BODY, weight=1)
        self.toolbar = Toolbar(self)
        self.toolbar.grid(row=TOOLBAR, column=0, sticky="ew")
        self.lesson_card, self.notice = CardPanel(self, LESSON, self.view), Banner(self, NOTICE, "Notice")
        self.workspace = Workspace(self, self.shown, self.session.change_setting)
        self.workspace.grid(row=BODY, column=0, sticky="nsew", padx=6)
        self.commands = Commands(self, lambda: self.workspace.agents[0].world_panel)
        self.status = StatusLine(self, self.session.cancel)
        self.status.grid(row=STATUS, column=0, sticky="ew")

    def wake(self, milliseconds: int = 1) -> None:
        # after(0) would starve the window of its own events, so there is always a pause.
        if self._tick:
            self.after_cancel(self._tick)
        self._tick = self.after(milliseconds, self._turn)

    def _turn(self) -> None:
        self._tick = None
        session, shown, worker = self.session, self.shown, self.session.worker
        # Painting beside a busy thread is slow, so a frame that a thread has left is painted before more work starts.
        delay = 0.0 if shown.is_behind and self.playing.on and not worker.busy else self.playing.tick()
        try:
            if shown.is_behind or shown.out_of_date:
                began = perf_counter()
                self.paint()
                self.update_idletasks()
                self.playing.paint_seconds = perf_counter() - began
            self.status.show_progress(worker.progress, worker.waited)
            # A job leaves its frame before its events, so one that is seen here with no newer frame has been painted.
            while session.events and not (shown.is_behind or self.closed):
                self.messages.handle(session.events.popleft())
                shown.repaint()
            if self.autosave.behind and not (self._keeping or self.closed):
                self._keeping = self.after(KEEP_AFTER_MS, self._keep)
        finally:
            if not self.closed and (delay is not None or session.events or shown.is_behind or shown.out_of_date):
                self.wake(1 if session.events or shown.out_of_date else max(1, round(1000 * (delay or 0))))

    def paint(self) -> None:
        if self.session.frame.step != self.shown.frame.step:
            self.status.clear()
        self.shown.catch_up()
        self.workspace.paint(self.playing.waiting)
        self.commands.refresh()

    def _keep(self) -> None:
        self._keeping = None
        self.session.request(self.autosave.keep, "keep", blocks=True, made_for=self.session.run.setup)

    def report_callback_exception(self, kind: type, error: BaseException, trace: TracebackType | None) -> None:
        if self.closed or not isinstance(error, Exception):
            return
        if not isinstance(error, InputError):
            self.playing.pause()
            if sys.stderr:
                traceback.print_exception(error)
        self.messages.report(error)

    def close(self) -> None:
        self.switcher.close()

    def destroy(self) -> None:
        if not self.closed:
            self.preferences.save()
            super().destroy()
