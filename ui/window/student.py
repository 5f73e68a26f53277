"""Loading a student's agent, reloading it after an edit, and checking it against ours."""

from pathlib import Path
from tkinter import filedialog
from typing import TYPE_CHECKING, Any

import ttkbootstrap as ttk

from agents.learners.base import Learner
from agents.registry import ALGORITHMS
from agents.settings import TRACE
from training.analysis.frames import Frame
from training.engine.jobs import Job, Progress
from training.engine.run import Run
from training.students.faults import AgentError
from training.students.loading import find_agent
from ui.window.app import App
from ui.window.chooser import SetupChooser
from ui.window.commands import Command
from ui.window.forms import Dialog, Field, Form

if TYPE_CHECKING:
    from training.students.check import Report

ANY = "any"


class Student:
    def __init__(self, app: App, chooser: SetupChooser) -> None:
        self.app, self.chooser, self.session = app, chooser, app.session
        self.path: Path | None = None
        self.against = ("sarsa-lambda", ANY)
        self.report: Report | None = None
        self._checked: object = None  # the setup of the run that shows the report
        app.commands.add(
            Command("load agent", "Load agent…", self.ask_file, "File", divider=True),
            Command("reload agent", "Reload agent", self.reload, "File", ["F6"], lambda: self.path),
            Command("check agent", "Check agent…", self.ask_check, "File", ["F7"]),
        )
        app.event_handlers.append(self._failed)
        app.painters.append(self._paint)

    def _paint(self, frame: Frame) -> None:
        self.path = self.path or next((p for b in frame.boards if (p := getattr(b.algorithm, "path", None))), None)
        report = self.report if frame.setup is self._checked else None
        wrong = report.differences if report and report.step == frame.step else []
        self.app.view.marks.wrong = {(difference.table, difference.s, difference.a) for difference in wrong}

    def _failed(self, event: Any) -> bool:
        if isinstance(event, AgentError):
            self.app.notice.show(str(event), [("Reload (F6)", self.reload)], "error")
            self.app.repaint()
        return isinstance(event, AgentError)

    def _pick(self) -> Path | None:
        self.session.pause()
        answer = filedialog.askopenfilename(parent=self.app, filetypes=[("Python file", ".py")])
        return Path(answer) if answer else None

    def ask_file(self) -> None:
        if path := self._pick():
            self.load(path)

    def reload(self) -> None:
        if self.path and self.app.frame_shown.setup is self._checked:
            self.check(*self.against)
        elif self.path:
            self.load(self.path)

    def load(self, path: Path) -> None:
        """The run starts again, with the same breakpoints, so the edit can be tried on the same steps."""
        self.path = path = path.resolve()
        setup, frame = self.chooser.current(), self.app.frame_shown
        sides = [i for i, board in enumerate(frame.boards) if getattr(board.algorithm, "path", None) == path]

        def job() -> Job[None]:
            yield Progress(f"Loading {path.name}", 0)
            algorithm, changed = find_agent(str(path)), setup
            for side in sides or [self.session.side]:
                changed = self.chooser.with_agent(changed, algorithm, side)
            self.session.events.append(
                lambda: self.chooser.restart(changed, lambda: self.app.status.say(f"Loaded {path}"))
            )

        self.session.pause()
        self.session.submit(job(), blocks=True)

    def ask_check(self) -> None:
        self.path = self.path or self._pick()
        if not self.path:
            return
        names = [name for name, a in ALGORITHMS.items() if issubclass(a, Learner) and not a.updates_are_random]
        fields = [
            Field("against", "Against", self.against[0], "The algorithm that you meant to write.", names),
            Field(
                "trace",
                "Trace",
                self.against[1],
                "The kind of trace, if it has to be a certain one.",
                (ANY, *TRACE.choices),
            ),
        ]
        Form(
            self.app,
            f"Check {self.path.name}",
            fields,
            lambda typed: self.check(typed["against"], typed["trace"]),
            button="Check",
        )

    def check(self, against: str, trace: str = ANY) -> None:
        from training.students.check import check
        from training.students.remote import load_agent

        path, self.against = self.path, (against, trace)
        assert path
        settings = {"trace": trace} if trace != ANY and TRACE in ALGORITHMS[against].settings else {}

        def job() -> Job[None]:
            yield Progress(f"Loading {path.name}", 0)
            report = yield from check(load_agent(path), against, settings)
            self.session.events.append(lambda: self._conclude(report))

        self.session.pause()
        self.session.submit(job(), blocks=True)

    def _conclude(self, report: "Report") -> None:
        self.report = report

        def at_the_difference() -> Job[Run]:
            run = report.run()
            yield from run.seek(report.step or 0)
            self._checked = run.setup
            return run

        if report.step:
            self.chooser.script = {}
            self.app.start(at_the_difference, self._announce, blocks=True)
        else:
            self._announce()

    def _announce(self) -> None:
        from ui.text.verdict import causes, differences, headline

        assert self.report
        text = " ".join(
            [headline(self.report), *(f"{line}." for line in differences(self.report, 1)), *causes(self.report)[:1]]
        )
        self.app.notice.show(
            text, [("Report", self.show_report), ("Check again", lambda: self.check(*self.against))], columns=3
        )

    def show_report(self) -> None:
        from ui.text.verdict import verdict

        assert self.report
        dialog = Dialog(self.app, "The check's report")
        text = ttk.Text(dialog.body, width=96, height=28, wrap="word", font="TkFixedFont")
        text.insert("1.0", verdict(self.report))
        text.configure(state="disabled")
        text.pack()
        dialog.present(text)
