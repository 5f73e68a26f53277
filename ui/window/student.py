"""Loading a student's agent, reloading it after an edit, and checking it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tkinter import filedialog
from typing import TYPE_CHECKING

from agents.description import Algorithm
from training.analysis.frames import Frame
from training.engine.jobs import Job, Progress
from training.engine.playback import HistoryLost
from training.engine.run import Run
from training.engine.setup import AgentSpec, Setup
from training.students.faults import AgentError, SeveralAgents
from training.students.notebook import read_source
from training.students.stored import is_stand_in
from ui.drawing.viewstate import ViewState
from ui.panels.banner import Choice
from ui.window.check_report import Question, ReportView
from ui.window.chooser import SetupChooser
from ui.window.commands import Command, Commands
from ui.window.events import Then
from ui.window.forms import Dialog
from ui.window.messages import Messages
from ui.window.session import Session
from ui.window.shown import Shown

if TYPE_CHECKING:
    from training.students.checking.report import Report
    from training.students.grading import Grades
    from training.students.remote import AgentFile

AGENT_FILES = [("Python file or notebook", ".py .ipynb")]
VERDICT = "verdict"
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
        self.question = Question()
        self.picks: dict[Path, str] = {}  # which of a file's several agents is meant
        self.report: Report | None = None
        self._reported: AgentFile | None = None  # the version of the file that the report is on
        self._checked: Setup | None = None  # of the run that shows the report
        self._before_check: Setup | None = None  # what that run took the place of
        commands.add(
            Command("load agent", "Load agent…", self.ask_file, "File", divider=True),
            Command("reload agent", "Reload agent", self.reload, "File", ["F6"], self._has_agent),
            Command("check agent", "Check agent…", self.ask_check, "File", ["F7"]),
            Command("check zip", "From a zip, or from files…", self.ask_zip, "Class/Check homework"),
            Command("check folder", "From a folder…", self.ask_folder, "Class/Check homework"),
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
        if self.messages.notice.kind == VERDICT and self._reported:
            return self._reported.path
        if is_stand_in(self.shown.frame.setup):
            raise HistoryLost("That needs this agent's code, which has not been allowed to run.")
        return self._on_show() or self.path

    def _not_loaded(self, path: Path, error: AgentError) -> None:
        self.path = path
        if not isinstance(error, SeveralAgents):
            self._failed(error, NOT_LOADED)
            return
        choices: list[Choice] = [(title, partial(self._pick_agent, path, pick)) for title, pick in error.picks.items()]
        self.messages.notice.show(
            f"{path.name} has several agents. Which one do you want to watch?", choices, NOT_LOADED
        )

    def _pick_agent(self, path: Path, pick: str) -> None:
        self.picks[path] = pick
        self.load(path)

    def _failed(self, error: Exception, kind: str = "error") -> bool:
        if isinstance(error, AgentError):
            reload = f"Reload ({self.commands.all['reload agent'].shortcut})"
            self.messages.notice.show(
                _first_lines(str(error)), [(reload, self.reload), ("Check…", self.ask_check)], kind
            )
        return isinstance(error, AgentError)

    def _pick(self) -> Path | None:
        self.session.on_stop()
        answer = filedialog.askopenfilename(parent=self.commands.root, filetypes=AGENT_FILES)
        return Path(answer) if answer else None

    def ask_file(self) -> None:
        if path := self._pick():
            self.load(path)

    def _in_a_check(self, path: Path | None) -> bool:
        """Whether this file's verdict, or its first wrong step, is on show."""
        on_its_step = self.shown.frame.setup is self._checked and path == self._on_show()
        return on_its_step or self.messages.notice.kind == VERDICT

    def reload(self) -> None:
        path = self._file()
        if self._in_a_check(path):
            self.check(self.question, path)
        elif path:
            self.load(path)

    def load(self, path: Path) -> None:
        """The run starts again, with the same breakpoints, so the edit can be tried on the same steps."""
        path = path.resolve()

        def job() -> Job[None]:
            yield Progress(f"Loading {path.name}", 0)
            loaded = partial(self.messages.say, f"Loaded {path}")
            try:
                self.session.tell(Then(partial(self._use, self._read(path).load(), loaded)))
            except AgentError as error:
                self.session.tell(Then(partial(self._not_loaded, path, error)))

        self.session.on_stop()
        self.session.prepare(job())

    def _read(self, path: Path) -> "AgentFile":
        """With the agent that was picked, for as long as the file has one of that name."""
        from training.students.remote import AgentFile

        file, pick = AgentFile(path, read_source(path)), self.picks.get(path, "")
        return file.picking(pick) if all(name.encode() in file.source for name in pick.strip('"').split(".")) else file

    def _use(self, algorithm: type[Algorithm], then: Callable[[], object]) -> None:
        """Put this version of the file in the place of any other, or else in that of the agent being followed."""
        showing_a_check = self.shown.frame.setup is self._checked and self._before_check
        setup = showing_a_check or self.chooser.current()
        reference = AgentSpec(algorithm, {}).reference
        sides = [side for side, spec in enumerate(setup.agents) if spec.reference == reference]
        for side in sides or [min(self.shown.side, len(setup.agents) - 1)]:
            setup = self.chooser.with_agent(setup, algorithm, side)
        self.chooser.restart(setup, then)

    def ask_zip(self) -> None:
        types = [("Zips, Python files and notebooks", ".zip .py .ipynb")]
        self._ask_class(filedialog.askopenfilenames(parent=self.commands.root, filetypes=types))

    def ask_folder(self) -> None:
        self._ask_class([filedialog.askdirectory(parent=self.commands.root, mustexist=True) or ""])

    def _ask_class(self, answers: Sequence[str]) -> None:
        if paths := [Path(answer) for answer in answers if answer]:
            warning = "Each file's code will run, and can do whatever you can. This is no sandbox."
            # With auto, a right answer to another question would pass.
            question = (
                replace(self.question, against="sarsa-lambda") if self.question.against == "auto" else self.question
            )
            question.ask(self.commands.root, "Check a class", partial(self.check_class, paths), warning)

    def check_class(self, paths: Sequence[Path], question: Question) -> None:
        from training.students.grading import grade
        from ui.window.class_table import ClassTable

        self.question = question

        def show(grades: "Grades") -> None:
            self.class_table = ClassTable(self.commands.root, grades, paths[0].name, self.show)

        def job() -> Job[None]:
            self.session.tell(Then(partial(show, (yield from grade(paths, question.request)))))

        self.session.on_stop()
        self.session.prepare(job())

    def ask_check(self) -> None:
        is_at_hand = self._on_show() or self.messages.notice.kind in (VERDICT, NOT_LOADED)
        self._ask_about(self._file() if is_at_hand else self._pick())

    def _ask_about(self, path: Path | None) -> None:
        if not path:
            return
        self.path = path
        self.question.ask(self.commands.root, f"Check {path.name}", lambda question: self.check(question, path))

    def check(self, question: Question, path: Path | None = None) -> None:
        from training.students.check import check
        from training.students.remote import AgentFile

        path, self.question = path or self._file(), question
        assert path

        def job() -> Job[None]:
            yield Progress(f"Checking {path.name}", 0)
            file = AgentFile(path.resolve(), read_source(path))
            report = yield from check(file, question.request)
            self.session.tell(Then(partial(self.show, report, file)))

        self.session.on_stop()
        self.session.prepare(job())

    def show(self, report: "Report", file: "AgentFile") -> None:
        """Open the first wrong step. With none, play the version of the code that the verdict is on."""
        from training.students.check import at_the_first_wrong_step

        self.report, self._reported, self.path = report, file, file.path
        self.picks[file.path] = report.pick

        def at_the_difference() -> Job[Run]:
            run = yield from at_the_first_wrong_step(report, file)
            self._checked = run.setup
            return run

        def watch() -> Job[None]:
            yield Progress(f"Loading {file.path.name}", 0)
            self.session.tell(Then(partial(self._use, file.picking(report.pick).load(), self._announce)))

        on_show = self.shown.frame.setup
        is_on_show = on_show is not self._checked and any(
            s.algorithm.source_of() == file.picking(report.pick) for s in on_show.agents
        )
        if report.first_wrong_step:
            if on_show is not self._checked:
                self._before_check = self.chooser.current()
            self.chooser.replace_run(at_the_difference, self._announce)
        elif is_on_show or not (report.steps and report.updates == "pass"):
            self._announce()
        else:
            self._announce()  # in case it cannot run on the world on show
            self.session.prepare(watch())

    def _announce(self) -> None:
        from ui.text.verdict import differences, finding, headline

        report = self.report
        assert report and self._reported
        wrong = differences(report, 1) if report.updates == "fail" else []
        text = " ".join([headline(report), *(f"{line}." for line in wrong), _first_lines(finding(report))])
        again = partial(self.check, self.question, self._reported.path)
        choices: list[Choice] = [("Report", self.show_report), ("Check again", again)]
        choices.append(("Another file…", lambda: self._ask_about(self._pick())))
        if self.shown.frame.setup is self._checked and self._before_check:
            choices.append(("Leave the check", partial(self.chooser.restart, self._before_check)))
        style = {"pass": "Passed", "unchecked": ""}.get(report.verdict, "Failed")
        self.messages.notice.show(text.strip(), choices, VERDICT, 3 if len(choices) > 3 else 4, style)

    def show_report(self) -> Dialog:
        assert self.report
        dialog = Dialog(self.commands.root, "The check's report")
        view = ReportView(dialog.body, lines=32)
        view.pack(fill="both", expand=True)
        view.show(self.report)
        dialog.present(view.text)
        return dialog


def _first_lines(text: str, most: int = 8) -> str:
    """A banner has room for no more."""
    lines = text.split("\n")
    return text if len(lines) <= most else "\n".join([*lines[: most - 1], "… The check's report has the rest."])
