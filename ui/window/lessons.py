"""The Lessons menu, the course that it lists, the card on show, and the tour, which is a lesson too."""

import tkinter as tk
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from tkinter import filedialog

from training.analysis.frames import Frame
from training.analysis.stop import Stop
from training.engine.jobs import Job
from training.engine.run import Run
from training.engine.setup import Setup
from training.formats.card import Target
from training.formats.course import INDEX, Course, is_index
from training.formats.kinds import is_experiment
from training.formats.lesson import FOLDER, SUFFIX, TOUR, Lesson, file_finder, set_free
from training.formats.scene import FindFile
from ui.panels.card import Button, CardPanel, Page
from ui.text.answers import check_choices
from ui.window import keys
from ui.window.chooser import SetupChooser
from ui.window.commands import Command, Commands
from ui.window.files import Files
from ui.window.playing import Playing
from ui.window.preferences import Preferences
from ui.window.shown import Shown
from ui.window.sitting import Sitting
from ui.window.spotlight import Spotlight
from ui.window.staging import Staging
from worlds.errors import InputError

BEGIN_A_NUMBER = set("0123456789.,-(")
OFFER = "The face is looking for the star, and learns the way by trial and error. Press Play to watch."


class Lessons:
    def __init__(
        self, commands: Commands, shown: Shown, playing: Playing, panel: CardPanel, chooser: SetupChooser,
        files: Files, staging: Staging, spotlight: Spotlight, open_figure: Callable[[Path], None],
    ) -> None:  # fmt: skip
        self.commands, self.shown, self.playing, self.panel = commands, shown, playing, panel
        self.chooser, self.files, self.staging, self.spotlight = chooser, files, staging, spotlight
        self.preferences: Preferences = files.preferences
        self.session, self.open_figure = playing.session, open_figure
        self.lesson: Lesson | None = None  # the latest, also after its card is closed
        self.index = 0
        self.sitting: Sitting | None = None  # while a card is on show
        self._find_file: FindFile | None = None
        self._course: Course | None = None
        self._opening: Setup | None = None  # of the run that a card has made for itself
        self._layout: object = None
        self._tried: Path | None = None  # the next lesson follows this one, even if it would not open
        self._ends_the_course = False
        self._saved_as: Path | None = None  # of the run that the tour has set aside

        commands.add(
            Command("answer", "Show the answer", self.toggle_answer, "Lessons", ["F2"],
                    lambda: self.sitting and self.sitting.card.has_answer, divider=True),
            Command("next card", "Next card", self.next_card, "Lessons", ["j"], lambda: self.sitting),
            Command("previous card", "Previous card", self.previous_card, "Lessons", ["k"],
                    lambda: self.sitting and self.index),
            Command("next lesson", "Next lesson", self.next_lesson, "Lessons", ["F3"]),
            Command("open lesson", "Open a lesson file…", files.ask_open, "Lessons", divider=True),
            Command("open course", "Open a course…", self.ask_course, "Lessons"),
            Command("tour", "Take the tour", self.take_the_tour, "Help"),
        )  # fmt: skip
        commands.submenu("Lessons", self._entries)
        files.openers[SUFFIX] = self._open_toml
        files.open_folder = self.open_course
        commands.home().bind("<Key>", self._type_a_guess, add="+")
        files.on_nothing_kept = self.offer_the_tour
        self.session.before_showing.append(lambda run: self.sitting.hold_on_arrival(run) if self.sitting else None)
        shown.painters.append(self._paint)
        shown.on_new_run.append(self._follow_new_run)

    # The course

    @property
    def course(self) -> Course:
        """The user's own is read each time, since they may be writing it. If it has gone, the built-in one serves."""
        if self.preferences.course:
            with suppress(InputError):
                return Course.read(Path(self.preferences.course))
        self._course = self._course or Course.read()
        return self._course

    def _entries(self) -> list[Command]:
        course, here = self.course, self.sitting and self.lesson and self.lesson.path
        entries = [
            Command(
                f"lesson {number}", f"{number}. {title}", partial(self.open, path), checked=partial(bool, path == here)
            )
            for number, (path, title) in enumerate(course.entries, 1)
        ]
        if course.folder == FOLDER:
            return entries
        heading = Command("course", course.title, list, enabled=bool)
        back = Command("built-in course", "Back to the built-in lessons", partial(self.open_course, FOLDER))
        return [heading, *entries, back]

    def ask_course(self) -> None:
        self.playing.pause()
        if answer := filedialog.askdirectory(parent=self.commands.root, title="A folder of lessons", mustexist=True):
            self.open_course(Path(answer))

    def open_course(self, folder: Path) -> None:
        self.open(self._take_up(folder.absolute()).entries[0].path)

    def _take_up(self, folder: Path) -> Course:
        course = Course.read(folder)
        self.preferences.course = "" if folder == FOLDER else str(folder)
        return course

    def _open_toml(self, path: Path) -> None:
        path = path.absolute()
        if is_index(path):
            self.open_course(path.parent)
        elif is_experiment(path):
            self.open_figure(path)
        else:
            self.open(path)
            if (index := path.with_name(INDEX)).is_file() and is_index(index):
                self._take_up(path.parent)

    def next_lesson(self) -> None:
        self.open(self.course.after(self._tried))

    # Cards

    def open(self, path: Path, index: int = 0) -> None:
        self._tried = path
        lesson = Lesson.read(path)
        index = min(index, len(lesson.cards) - 1)  # the file may have been edited since it was saved
        self.files.with_consent(
            path, lesson.agent_files, lambda locate: self._turn_to(lesson, index, file_finder(locate))
        )

    def next_card(self) -> None:
        assert self.lesson
        if self.index + 1 < len(self.lesson.cards):
            self._turn_to(self.lesson, self.index + 1, self._find_file)
        elif not self._ends_the_course:
            self.next_lesson()
        else:
            self.close()

    def previous_card(self) -> None:
        assert self.lesson
        self._turn_to(self.lesson, self.index - 1, self._find_file)

    def _turn_to(self, lesson: Lesson, index: int, find_file: FindFile | None) -> None:
        card, is_new = lesson.cards[index], lesson is not self.lesson
        setup: Setup
        stop: Stop
        script: dict[int, int]
        targets: list[Target]

        def make() -> Job[Run]:
            nonlocal setup, stop, script, targets
            if is_new:
                lesson.check(find_file)
                yield from check_choices(lesson)
            run, stop = yield from lesson.open(index, find_file)
            script, targets = dict(run.branch.actions), lesson.targets(index, run)
            self._opening = setup = run.setup
            if lesson.path == TOUR and not self.session.set_aside:
                self.session.set_aside, self._saved_as = self.session.run, self.files.path
            return run

        def begun() -> None:
            if self.shown.frame.setup is not setup:
                return  # another run has taken its place already
            self.lesson, self.index, self._find_file = lesson, index, find_file
            self._tried, self._layout = lesson.path, setup.world.layout
            if lesson.path != TOUR:
                self._drop_the_run_set_aside()
            if is_new:
                self._ends_the_course = lesson.path not in [entry.path for entry in self.course.entries[:-1]]
            self.chooser.script, self.playing.driving = script, False
            self.sitting = Sitting(card, stop, setup, self.playing, partial(self._show, keep_height=True))
            self.session.side = card.side
            if card.pause:
                self.session.request(self.sitting.hold_on_arrival)
            self.staging.set_for(card)
            self.spotlight.point_at(targets)
            self._show()
            if card.plays:
                self.playing.play()

        self.chooser.replace_run(make, begun)

    def _type_a_guess(self, event: tk.Event) -> str | None:
        """While the card asks for a number, a key that can begin one goes to its box. A driver's keys still drive."""
        is_plain = any(map(keys.is_for_typing, keys.meanings(event)))
        if self.sitting and self.panel.entry and is_plain and event.char in BEGIN_A_NUMBER and not self.playing.driving:
            self.panel.begin_guess(event.char)
            return "break"
        return None

    def toggle_answer(self) -> None:
        assert self.sitting
        if self.sitting.answer:
            self.sitting.ask_again()
        else:
            self.sitting.reveal()

    def close(self) -> None:
        """The tour gives back the run from before it. A lesson leaves its own, and no longer leads or stops it."""
        sitting, earlier = self.sitting, self.session.set_aside
        self._take_the_card_away()

        def back_again() -> None:
            self.session.set_aside, self.files.path = None, self._saved_as

        if earlier:
            self.chooser.replace_run(partial(_taken_up, earlier), back_again)
        elif sitting:
            self.session.request(set_free, made_for=sitting.setup)

    def _drop_the_run_set_aside(self) -> None:
        """Any work in it is among the kept runs."""
        earlier, self.session.set_aside = self.session.set_aside, None
        if earlier and earlier is not self.session.run:
            earlier.close()

    def _take_the_card_away(self) -> None:
        if self.sitting:
            self.sitting, self.chooser.script = None, {}
            self.staging.give_back()
            self.spotlight.point_at([])
        self.panel.hide()
        self.commands.home().focus_set()

    def _follow_new_run(self) -> None:
        """A reset or a remedy keeps the card. Another map, or a run that has been played already, does not."""
        frame = self.shown.frame
        if frame.setup is self._opening or not self.panel.page:
            return
        if self.sitting and not frame.end and frame.setup.world.layout == self._layout:
            self.sitting.follow_a_reset(frame.setup)
        else:
            self._take_the_card_away()
            self._drop_the_run_set_aside()

    def _paint(self, frame: Frame) -> None:
        self.panel.follow_theme()
        if self.sitting and frame.setup is self.sitting.setup:
            self.sitting.look(frame)
            if self.sitting.is_within_the_card(frame) and not self.session.hand_work:
                self.files.switcher.autosave.give_up()  # the card can play this again, so it is not worth keeping

    def _show(self, keep_height: bool = False) -> None:
        if self.lesson and self.sitting:
            count, figure = len(self.lesson.cards), self.lesson.figure_of(self.sitting.card)
            counter = f"{self.index + 1}/{count}" if count > 1 else ""
            draw = partial(self.open_figure, figure) if figure else None
            self.panel.show(page_of(self.sitting, counter, self._corner(self.lesson, self.sitting), draw), keep_height)
            self.commands.home().focus_set()
            self.shown.repaint()

    def _corner(self, lesson: Lesson, sitting: Sitting) -> list[Button]:
        style = "outline" if sitting.card.has_answer and not sitting.answer else "primary"
        is_last = self.index + 1 == len(lesson.cards)
        buttons = [Button("Back", self.previous_card)] if self.index else []
        if not (is_last and self._ends_the_course):
            buttons.append(Button("Next lesson" if is_last else "Next", self.next_card, style))
        elif lesson.path == TOUR:
            buttons.append(Button("First lesson", self.next_lesson, "primary"))
        return [*buttons, Button("Skip" if lesson.path == TOUR and not is_last else "Close", self.close)]

    # The tour

    def offer_the_tour(self) -> None:
        """Until it is taken or turned down. It needs no answer, and goes when another run begins."""

        def turn_down() -> None:
            self.preferences.knows_the_tour = True
            self.close()

        if not self.preferences.knows_the_tour and self.shown.agent.world.name == "maze":
            buttons = [Button("Take the tour", self.take_the_tour, "primary"), Button("No thanks", turn_down)]
            self.panel.show(Page("New here?", OFFER, buttons))

    def take_the_tour(self) -> None:
        self.preferences.knows_the_tour = True
        self.open(TOUR)


def _taken_up(run: Run) -> Run:
    """An earlier card may have been leading it."""
    set_free(run)
    return run


def page_of(sitting: Sitting, counter: str, corner: list[Button], draw_figure: Callable[[], None] | None) -> Page:
    card, guess, answer, question = sitting.card, sitting.guess, sitting.answer, sitting.card.question
    figure = [Button("Draw the figure", draw_figure)] if draw_figure and (answer or not card.has_answer) else []
    if answer:
        marked = [_marked(choice, guess, answer.right_choices) for choice in question.choices]
        tone = "title" if answer.is_right is None else "right" if answer.is_right else "wrong"
        again = Button("Ask again", sitting.ask_again)
        note = f"You said {guess}." if guess and not question.choices else ""
        return Page(
            answer.verdict or "Answer",
            answer.text,
            corner,
            "",
            tone,
            question.text,
            [*marked, again, *figure],
            None,
            note,
        )
    choices = [Button(c, partial(sitting.choose, c), "primary" if c == guess else "outline") for c in question.choices]
    if card.has_answer and not question.takes_a_guess:
        choices.append(Button("Answer", sitting.reveal))
    wants_a_number = bool(question.correct and not question.choices)
    take_number = sitting.guess_number if wants_a_number and guess is None else None
    note = f"You said {guess}. The answer comes where the run stops." if wants_a_number and guess else ""
    return Page(card.title, card.text, corner, counter, "title", question.text, [*choices, *figure], take_number, note)


def _marked(choice: str, guess: str | None, right: tuple[str, ...]) -> Button:
    if choice in right:
        return Button(f"✓ {choice}", list, "success")
    if choice == guess:
        return Button(f"✗ {choice}", list, "danger-outline") if right else Button(choice, list, "primary")
    return Button(choice, list)
