"""Lessons, two agents side by side, and the way to the comparison window."""

from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from training.analysis.frames import Frame
from training.engine.run import Run
from training.engine.setup import can_run
from training.formats.kinds import is_experiment
from training.formats.lesson import PANELS, SUFFIX, Lesson, built_in_lessons
from training.formats.savefile import Locate
from ui.panels.banner import Banner
from ui.window.chooser import SetupChooser
from ui.window.commands import Command, Commands
from ui.window.figure_menu import add_figure_menu
from ui.window.files import Files
from ui.window.forms import Field, Form
from ui.window.shown import Shown
from ui.window.transport import Transport
from ui.window.workspace import Workspace
from worlds.errors import InputError

if TYPE_CHECKING:
    from ui.window.compare import CompareWindow

MODES = ("Its own moves", "The same moves")


class Classroom:
    def __init__(
        self,
        commands: Commands,
        shown: Shown,
        workspace: Workspace,
        card: Banner,
        chooser: SetupChooser,
        files: Files,
        transport: Transport,
    ) -> None:
        self.commands, self.shown, self.workspace, self.card = commands, shown, workspace, card
        self.chooser, self.files, self.transport = chooser, files, transport
        self.lesson: Lesson | None = None
        self.comparison_window: CompareWindow | None = None
        self.lessons = cache(built_in_lessons)
        commands.add(
            Command("side by side", "Side by side…", self.ask_rival, "Class", ["Mod-Key-2"], divider=True),
            Command(
                "alone",
                "One agent again",
                self.keep_one,
                "Class",
                ["Mod-Key-1"],
                lambda: len(shown.frame.agents) > 1,
            ),
            Command("compare", "Compare over many seeds…", self.compare, "Class", ["Mod-m"], divider=True),
            Command(
                "answer",
                "Show the answer",
                self.show_answer,
                "Lessons",
                ["F2"],
                lambda: card.kind,
                divider=True,
            ),
            Command("next lesson", "Next lesson", self.next_lesson, "Lessons", ["F3"]),
            Command("open lesson", "Open a lesson file…", files.ask_open, "Lessons"),
        )
        commands.submenu("Lessons", self._entries)
        add_figure_menu(commands, lambda path: self._compare_window().open(path))
        files.openers[SUFFIX] = self._open_toml
        shown.painters.append(self._follow_theme)
        shown.on_new_run.append(self._leave_lesson)
        card.on_hide = self._card_closed

    def _entries(self) -> list[Command]:
        return [
            Command(lesson.title, f"{number}. {lesson.title}", partial(self.teach, lesson))
            for number, lesson in enumerate(self.lessons(), 1)
        ]

    def teach(self, lesson: Lesson) -> None:
        script: dict[int, int] = {}

        def start(locate: Locate | None) -> Run:
            run = lesson.start(locate)
            script.update(run.branch.actions)
            return run

        def begun() -> None:
            self.lesson, self._layout = lesson, self.shown.frame.setup.world.layout
            self.chooser.script, self.transport.playing.driving = script, False
            self.transport.lend_speed(lesson.speed)
            self.workspace.panels = set(lesson.panels)
            self.workspace.chart_tabs.select(0)
            self.workspace.step_tabs.select(0)
            self.show_question()

        def go(locate: Locate | None) -> None:
            self.chooser.replace_run(partial(start, locate), begun)

        self.files.with_consent(lesson.path, lesson.agent_files, go)

    def show_question(self) -> None:
        assert self.lesson
        lesson = self.lesson
        title = f"{lesson.title}." if lesson.title[-1:].isalnum() else lesson.title
        question = f"\nPredict: {lesson.question}" if lesson.question else ""
        choices = [("Answer", self.show_answer)] if lesson.answer else []
        self.card.show(f"{title} {lesson.text}{question}", choices, "question", columns=1)

    def show_answer(self) -> None:
        assert self.lesson
        if self.card.kind == "answer":
            self.show_question()
        else:
            choices = [("Question", self.show_question)]
            self.card.show(f"{self.lesson.question}\n{self.lesson.answer}", choices, "answer", columns=1)

    def next_lesson(self) -> None:
        paths: list[Path] = [lesson.path for lesson in self.lessons()]
        here = paths.index(self.lesson.path) if self.lesson and self.lesson.path in paths else -1
        self.teach(self.lessons()[(here + 1) % len(paths)])

    def _leave_lesson(self) -> None:
        """A reset or a remedy keeps the card. Another map does not."""
        if self.lesson and self.shown.frame.setup.world.layout != self._layout:
            self.card.hide()

    def _card_closed(self) -> None:
        self.transport.lend_speed(None)
        self.workspace.panels = set(PANELS)
        self.shown.repaint()

    def ask_rival(self) -> None:
        setup = self.chooser.current()
        first = setup.agents[0]
        titles = {title: a for title, a in self.chooser.algorithms.items() if can_run(a, setup.world)}

        def accept(typed: dict[str, str]) -> None:
            words = typed["settings"].replace("=", " ").replace(";", " ").replace(", ", " ").split()
            if len(words) % 2:
                raise InputError("Write each setting with its value, as in: lambda=0 trace=replacing")
            algorithm = titles[typed["agent"]]
            names = {setting.symbol: setting.name for setting in algorithm.settings}
            rival = first.switched_to(algorithm, setup.world).changed(
                {names.get(n, n): v for n, v in zip(words[::2], words[1::2])}
            )
            pair = replace(setup, agents=(first, rival), same_moves=typed["moves"] == MODES[1])
            pair.check()
            self.chooser.restart(pair)

        own = next((title for title, algorithm in titles.items() if algorithm is first.algorithm), next(iter(titles)))
        fields = [
            Field("agent", "Second agent", own, choices=list(titles)),
            Field("settings", "Its settings", "", "Those that differ, as in: lambda=0. Its sliders work later, too."),
            Field("moves", "It takes", MODES[0], "With the same moves, only the update rules differ.", MODES),
        ]
        Form(
            self.commands.root,
            "Side by side",
            fields,
            accept,
            f"Beside {first.algorithm.title}, on the same world and seed. Both start from step 0.",
        )

    def keep_one(self) -> None:
        setup = self.chooser.current()
        self.chooser.restart(replace(setup, agents=(setup.agents[self.shown.side],), same_moves=False))

    def compare(self) -> None:
        self._compare_window().offer_comparison()

    def _compare_window(self) -> "CompareWindow":
        from ui.window.compare import CompareWindow

        if not (self.comparison_window and self.comparison_window.winfo_exists()):
            self.comparison_window = CompareWindow(self.workspace, self.chooser, self.files)
        self.comparison_window.deiconify()
        self.comparison_window.lift()
        return self.comparison_window

    def _open_toml(self, path: Path) -> None:
        if is_experiment(path):
            self._compare_window().open(path)
        else:
            self.teach(Lesson.read(path))

    def _follow_theme(self, _: Frame) -> None:
        if self.comparison_window and self.comparison_window.winfo_exists():
            self.comparison_window.follow_theme()
