"""Loading a student's agent, reloading it after an edit, and checking it against ours."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tkinter import filedialog
from typing import TYPE_CHECKING

import ttkbootstrap as ttk

from agents.description import Algorithm
from agents.learners.base import Learner
from agents.registry import ALGORITHMS, names_of
from agents.settings import TRACE
from training.analysis.frames import Frame
from training.engine.jobs import Job, Progress
from training.engine.playback import HistoryLost
from training.engine.run import Run
from training.engine.setup import AgentSpec, Setup
from training.students.faults import AgentError
from training.students.loading import find_agent
from training.students.stored import is_stand_in
from ui.drawing.viewstate import ViewState
from ui.panels.banner import Choice
from ui.window.chooser import SetupChooser
from ui.window.commands import Command, Commands
from ui.window.events import Then
from ui.window.forms import Dialog, Field, Form
from ui.window.messages import Messages
from ui.window.session import Session
from ui.window.shown import Shown

if TYPE_CHECKING:
    from training.students.check import Report

ANY = "any"
NOT_LOADED = "not loaded"  # the kind of banner that says why a file could not be loaded


class Student:
    def __init__(
        self,
        commands: Commands,
        shown: Shown,
        session: Session,
        chooser: SetupChooser,
        messages: Messages,
        viewing: ViewState,
    ) -> None:
        self.commands, self.shown, self.session = commands, shown, session
        self.chooser, self.messages, self.viewing = chooser, messages, viewing
        self.path: Path | None = None  # of the student's agent that was last on show, or last failed to load
        self.against = ("sarsa-lambda", ANY)
        self.report: Report | None = None
        self._checked: Setup | None = None  # of the run that shows the report
        self._before_check: Setup | None = None  # what that run took the place of
        commands.add(
            Command("load agent", "Load agent…", self.ask_file, "File", divider=True),
            Command("reload agent", "Reload agent", self.reload, "File", ["F6"], self._has_agent),
            Command("check agent", "Check agent…", self.ask_check, "File", ["F7"]),
        )
        messages.error_handlers.append(self._failed)
        shown.painters.append(self._paint)

    def _paint(self, frame: Frame) -> None:
        if not is_stand_in(frame.setup):  # or one key would run a file that a stranger's saved run names
            self.path = self._file()
        report = self.report if frame.setup is self._checked else None
        wrong = report.differences if report and report.step == frame.step else []
        self.viewing.wrong = {(difference.table, difference.s, difference.a) for difference in wrong}

    def _has_agent(self) -> bool:
        return bool(self.path or self._on_show())

    def _on_show(self) -> Path | None:
        """Side by side, the agent being followed comes first."""
        agents = (self.shown.agent, *self.shown.frame.agents)
        return next((path for agent in agents if (path := getattr(agent.algorithm, "path", None))), None)

    def _file(self) -> Path | None:
        """What Reload and Check act on."""
        if self.messages.notice.kind == NOT_LOADED:
            return self.path
        if is_stand_in(self.shown.frame.setup):
            raise HistoryLost("That needs this agent's code, which has not been allowed to run.")
        return self._on_show() or self.path

    def _not_loaded(self, path: Path, error: AgentError) -> None:
        self.path = path
        self._failed(error, NOT_LOADED)

    def _failed(self, error: Exception, kind: str = "error") -> bool:
        if isinstance(error, AgentError):
            reload = f"Reload ({self.commands.all['reload agent'].shortcut})"
            self.messages.notice.show(str(error), [(reload, self.reload)], kind)
        return isinstance(error, AgentError)

    def _pick(self) -> Path | None:
        self.session.on_stop()
        answer = filedialog.askopenfilename(parent=self.commands.root, filetypes=[("Python file", ".py")])
        return Path(answer) if answer else None

    def ask_file(self) -> None:
        if path := self._pick():
            self.load(path)

    def reload(self) -> None:
        path = self._file()
        if self.shown.frame.setup is self._checked and path == self._on_show():
            self.check(*self.against)
        elif path:
            self.load(path)

    def load(self, path: Path) -> None:
        """The run starts again, with the same breakpoints, so the edit can be tried on the same steps."""
        path = path.resolve()

        def job() -> Job[None]:
            yield Progress(f"Loading {path.name}", 0)
            loaded = partial(self.messages.say, f"Loaded {path}")
            try:
                self.session.tell(Then(partial(self._use, find_agent(str(path)), loaded)))
            except AgentError as error:
                self.session.tell(Then(partial(self._not_loaded, path, error)))

        self.session.on_stop()
        self.session.prepare(job())

    def _use(self, algorithm: type[Algorithm], then: Callable[[], object]) -> None:
        """Put this version of the file in the place of any other, or else in that of the agent being followed."""
        showing_a_check = self.shown.frame.setup is self._checked and self._before_check
        setup = showing_a_check or self.chooser.current()
        reference = AgentSpec(algorithm, {}).reference
        sides = [side for side, spec in enumerate(setup.agents) if spec.reference == reference]
        for side in sides or [min(self.shown.side, len(setup.agents) - 1)]:
            setup = self.chooser.with_agent(setup, algorithm, side)
        self.chooser.restart(setup, then)

    def ask_check(self) -> None:
        self.path = path = self._file() or self._pick()
        if not path:
            return
        names = [name for name in names_of(Learner) if not getattr(ALGORITHMS[name], "updates_are_random", False)]
        names = [name for name in names if ALGORITHMS[name].tables[0].by == "pair"]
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
            self.commands.root,
            f"Check {path.name}",
            fields,
            lambda typed: self.check(typed["against"], typed["trace"], path),
            button="Check",
        )

    def check(self, against: str, trace: str = ANY, file: Path | None = None) -> None:
        from training.students.check import check
        from training.students.remote import load_agent

        path, self.against = file or self._file(), (against, trace)
        assert path
        settings = {"trace": trace} if trace != ANY and TRACE in ALGORITHMS[against].settings else {}

        def job() -> Job[None]:
            yield Progress(f"Loading {path.name}", 0)
            report = yield from check(load_agent(path), against, settings)
            self.session.tell(Then(partial(self._conclude, report)))

        self.session.on_stop()
        self.session.prepare(job())

    def _conclude(self, report: "Report") -> None:
        self.report = report

        def at_the_difference() -> Job[Run]:
            run = report.run()
            yield from run.seek(report.step or 0)
            self._checked = run.setup
            return run

        on_show, checked = self.shown.frame.setup, report.student.algorithm
        if report.step:
            if on_show is not self._checked:
                self._before_check = self.chooser.current()
            self.chooser.replace_run(at_the_difference, self._announce)
        elif on_show is not self._checked and any(
            s.algorithm.source_of() == checked.source_of() for s in on_show.agents
        ):
            self._announce()
        else:  # the verdict is on this version of the code, so this version is the one to play
            self._use(checked, self._announce)

    def _announce(self) -> None:
        from ui.text.verdict import causes, differences, headline

        assert self.report
        text = " ".join(
            [headline(self.report), *(f"{line}." for line in differences(self.report, 1)), *causes(self.report)[:1]]
        )
        again = partial(self.check, *self.against, Path(self.report.student.reference))
        choices: list[Choice] = [("Report", self.show_report), ("Check again", again)]
        self.messages.notice.show(text, choices, "verdict", 3, "Passed" if self.report.passed else "Failed")

    def show_report(self) -> None:
        from ui.text.verdict import verdict

        assert self.report
        dialog = Dialog(self.commands.root, "The check's report")
        text = ttk.Text(dialog.body, width=96, height=28, wrap="word", font="TkFixedFont")
        text.insert("1.0", verdict(self.report))
        text.configure(state="disabled")
        text.pack()
        dialog.present(text)
