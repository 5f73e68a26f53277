"""Lessons, two agents side by side, and the way to the comparison window."""

from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from agents.bandits.base import Strategy
from training.formats.lesson import PANELS, SUFFIX, Lesson, built_in_lessons
from ui.window.app import App
from ui.window.chooser import SetupChooser
from ui.window.commands import Command
from ui.window.files import Files, Locate
from ui.window.forms import Field, Form
from ui.window.transport import Transport
from worlds.errors import InputError
from worlds.slots import Slots

MODES = ("Its own moves", "The same moves")


class Classroom:
    def __init__(self, app: App, chooser: SetupChooser, files: Files, transport: Transport) -> None:
        self.app, self.chooser, self.files, self.transport = app, chooser, files, transport
        self.lesson: Lesson | None = None
        self.comparison_window: Any = None
        self.lessons = cache(built_in_lessons)
        app.commands.add(
            Command("side by side", "Side by side…", self.ask_rival, "Class", ["Mod-Key-2"], divider=True),
            Command(
                "alone",
                "One agent again",
                self.keep_one,
                "Class",
                ["Mod-Key-1"],
                lambda: len(app.frame_shown.boards) > 1,
            ),
            Command("compare", "Compare over many seeds…", self.compare, "Class", ["Mod-m"], divider=True),
            Command(
                "answer",
                "Show the answer",
                self.show_answer,
                "Lessons",
                ["F2"],
                lambda: app.lesson_card.kind,
                divider=True,
            ),
            Command("next lesson", "Next lesson", self.next_lesson, "Lessons", ["F3"]),
            Command("open lesson", "Open a lesson file…", files.ask_open, "Lessons"),
        )
        app.commands.submenu("Lessons", self._entries)
        files.openers[SUFFIX] = lambda path: self.teach(Lesson.read(path))
        app.on_new_run.append(self._leave_lesson)
        app.lesson_card.on_hide = self._show_all_panels

    def _entries(self) -> list[Command]:
        return [
            Command(lesson.title, f"{number}. {lesson.title}", partial(self.teach, lesson))
            for number, lesson in enumerate(self.lessons(), 1)
        ]

    def teach(self, lesson: Lesson) -> None:
        def begun() -> None:
            self.lesson, self._world = lesson, self.app.frame_shown.setup.world
            self.chooser.script = dict(self.app.session.run.branch.actions)
            self.app.session.driving = False
            self.transport.speed.set_speed(lesson.speed)
            self.app.panels = set(lesson.panels)
            self.app.chart_tabs.select(0)
            self.app.step_tabs.select(0)
            self.show_question()

        def go(locate: Locate | None) -> None:
            self.app.start(partial(lesson.start, locate), begun, blocks=True)

        self.files.with_consent(lesson.path, lesson.agent_files, go)

    def show_question(self) -> None:
        assert self.lesson
        lesson = self.lesson
        text = (
            f"{lesson.title}{'.' * lesson.title[-1:].isalnum()} {lesson.text}"
            + f"\nPredict: {lesson.question}" * bool(lesson.question)
        )
        self.app.lesson_card.show(text, [("Answer", self.show_answer)] * bool(lesson.answer), "question", columns=1)

    def show_answer(self) -> None:
        assert self.lesson
        if self.app.lesson_card.kind == "answer":
            self.show_question()
        else:
            choices = [("Question", self.show_question)]
            self.app.lesson_card.show(f"{self.lesson.question}\n{self.lesson.answer}", choices, "answer", columns=1)

    def next_lesson(self) -> None:
        paths: list[Path] = [lesson.path for lesson in self.lessons()]
        here = paths.index(self.lesson.path) if self.lesson and self.lesson.path in paths else -1
        self.teach(self.lessons()[(here + 1) % len(paths)])

    def _leave_lesson(self) -> None:
        """A reset or a remedy keeps the card. Another map does not."""
        world = self.app.frame_shown.setup.world
        if self.lesson and getattr(world, "grid", world) != getattr(self._world, "grid", self._world):
            self.app.lesson_card.hide()

    def _show_all_panels(self) -> None:
        self.app.panels = set(PANELS)
        self.app.repaint()

    def ask_rival(self) -> None:
        setup = self.chooser.current()
        first, on_slots = setup.agents[0], isinstance(setup.world, Slots)
        titles = {title: a for title, a in self.chooser.algorithms.items() if issubclass(a, Strategy) == on_slots}

        def accept(typed: dict[str, str]) -> None:
            words = typed["settings"].replace("=", " ").replace(";", " ").replace(", ", " ").split()
            if len(words) % 2:
                raise InputError("Write each setting with its value, as in: lambda=0 trace=replacing")
            algorithm = titles[typed["agent"]]
            names = {setting.symbol: setting.name for setting in algorithm.settings}
            rival = first.switched_to(algorithm).changed({names.get(n, n): v for n, v in zip(words[::2], words[1::2])})
            pair = replace(setup, agents=(first, rival), same_moves=typed["moves"] == MODES[1])
            pair.check()
            self.chooser.restart(pair)

        own = next(title for title, algorithm in titles.items() if algorithm is first.algorithm)
        fields = [
            Field("agent", "Second agent", own, choices=list(titles)),
            Field("settings", "Its settings", "", "Those that differ, as in: lambda=0. Its sliders work later, too."),
            Field("moves", "It takes", MODES[0], "With the same moves, only the update rules differ.", MODES),
        ]
        Form(
            self.app,
            "Side by side",
            fields,
            accept,
            f"Beside {first.algorithm.title}, on the same world and seed. Both start from step 0.",
        )

    def keep_one(self) -> None:
        setup = self.chooser.current()
        self.chooser.restart(replace(setup, agents=(setup.agents[self.app.session.side],), same_moves=False))

    def compare(self) -> None:
        from ui.window.compare import CompareWindow

        if isinstance(self.app.board.world, Slots):
            raise InputError("Comparisons need a maze. For slot machines, use Side by side, or the `bandit` command.")
        if self.comparison_window and self.comparison_window.winfo_exists():
            self.comparison_window.lift()
        else:
            self.comparison_window = CompareWindow(self.app, self.chooser)
