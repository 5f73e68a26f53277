"""Replacing the run on show, and closing the window, without losing work."""

from collections.abc import Callable
from functools import partial

from training.engine.jobs import Job, Progress
from training.engine.run import Run
from ui.panels.banner import Banner
from ui.window.autosave import Autosave
from ui.window.events import Failed, Said, Then
from ui.window.session import Session
from worlds.errors import InputError


class Switcher:
    def __init__(self, session: Session, autosave: Autosave, notice: Banner, destroy: Callable[[], None]) -> None:
        self.session, self.autosave, self.notice, self.destroy = session, autosave, notice, destroy

    def start(
        self, make: Callable[[], Run | Job[Run]], then: Callable[[], object] | None = None, blocks: bool = False
    ) -> None:
        """Put a new run on show once it has been made. If that fails, the current one stays as it is."""

        def job() -> Job[None]:
            made = make()
            run = made if isinstance(made, Run) else (yield from made)
            # From here on the old run is needed again, so no request may come between.
            self.session.worker.hold_place()
            yield Progress("Opening", 1, 1)  # lets those that are already ahead go first
            kept = self.autosave.at_risk
            try:
                yield from self.autosave.keep(self.session.run)
            except InputError as error:
                run.close()
                self.session.tell(Then(partial(self._cannot_keep, error, partial(self.start, make, then, blocks))))
                return
            self.session.use(run)
            self.autosave.start_afresh()
            if kept:
                self.session.tell(Said("The run before this one is kept, under File > Kept runs."))
            if then:
                self.session.tell(Then(then))

        self.session.on_stop()
        self.session.prepare(job(), blocks or self.autosave.at_risk)

    def close(self) -> None:
        session = self.session
        session.cancel()
        if self.autosave.at_risk or (session.worker.busy and not session.worker.in_thread):
            session.worker.drop_those_that_can_wait()
            session.events.clear()
            session.request(self.autosave.keep, made_for=session.run.setup)
            session.settle()
            errors = [event.error for event in session.events if isinstance(event, Failed)]
            session.events.clear()
            if errors and self.autosave.at_risk:
                self._cannot_keep(errors[-1], self.close)
                return
        self.destroy()

    def _cannot_keep(self, error: Exception, go_on: Callable[[], None]) -> None:
        def drop() -> None:
            self.autosave.give_up()
            self.notice.hide()
            go_on()

        self.notice.show(f"{error} To keep this run, use File > Save run.", [("Drop it", drop)], "error")
