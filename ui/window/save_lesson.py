"""Save as lesson: the scene on show becomes a card, with the words that the teacher types into a form."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from tkinter import filedialog

from training.engine.breakpoints import key_text
from training.engine.jobs import Job
from training.engine.run import Run
from training.formats.card import PARTS, Card
from training.formats.files import write_text
from training.formats.hand_typed import HandTyped
from training.formats.kinds import LESSON, is_experiment
from training.formats.lesson import FOLDER, MAX_BYTES, SUFFIX, Lesson, check_card, new_lesson, with_card
from training.formats.recipe import MAX_STEPS
from training.formats.scene import place_to, scene_of
from ui.drawing.viewstate import Spot
from ui.text.answers import check_choices
from ui.window.commands import Command, Commands
from ui.window.events import Then
from ui.window.files import ask_where_to_save
from ui.window.forms import STAY_OPEN, Field, Form, close_forms, whole_number
from ui.window.lessons import Lessons
from ui.window.messages import Messages
from ui.window.session import Session
from worlds.errors import InputError
from worlds.finite import World
from worlds.textfile import read_text

NEW, ANOTHER, NOTHING = "A new lesson…", "Add to a lesson…", "Nothing"
WORDS = ("title", "text", "question", "choices", "correct", "answer")
INTRO = (
    "The card keeps the world, agents, moves, panels and layers that are on show. Esc keeps your words for next time."
)


class SaveLesson:
    def __init__(self, commands: Commands, session: Session, lessons: Lessons, messages: Messages) -> None:
        self.commands, self.session, self.lessons, self.messages = commands, session, lessons, messages
        self.shown = lessons.shown
        self._saved: Path | None = None
        self._draft: dict[str, str] = {}  # the words of a form that was closed and not saved
        commands.add(Command("save lesson", "Save as lesson…", self.ask, "Lessons"))

    def ask(self) -> None:
        self.lessons.playing.pause()
        close_forms(self.commands.root)  # which leaves its draft
        frame, lesson = self.shown.frame, self.lessons.sitting and self.lessons.lesson
        own = lesson.path if lesson and lesson.path.parent != FOLDER else self._saved
        places: dict[str, Path | None] = {f"Add to {own.name}": own} if own else {}
        points = self._points()
        example = self._example_reading()
        fields = [
            Field("title", "Title"),
            Field("text", "Text", help="An empty line starts a new paragraph.", lines=3),
            Field("question", "Question"),
            Field("choices", "Choices", help="Such as: up; down; right. With none, it asks for a number."),
            Field("correct", "Correct", help=f"A choice, a number, or what the run gives at the stop: {example}"),
            Field("answer", "Answer", help="Shown after the guess. It can hold {{…}} too.", lines=3),
            Field("start", "Opens at step", 0),
            Field("stop", "Stops at step", frame.step or "", "With none, it stops at its first breakpoint."),
            Field("point", "Points at", NOTHING, "Click a value first, to point at that.", [NOTHING, *points]),
            Field("where", "Goes into", next(iter(places), NEW), choices=[*places, NEW, ANOTHER]),
        ]

        def accept(typed: dict[str, str]) -> object:
            card = _typed_card(typed)
            if typed["point"] in points:
                card["point"] = points[typed["point"]]
            card |= self.lessons.staging.on_show()
            check_card(Card.read(HandTyped(card, "The card"), "", {}, True), frame.setup, self.shown.agent.world)
            is_new = typed["where"] == NEW
            if path := places.get(typed["where"]) or _ask_for_file(form, typed["title"], is_new):
                job = partial(self._write, card, path.absolute(), is_new, form)
                self.session.request(job, "save lesson", blocks=True, made_for=frame.setup)
            return STAY_OPEN  # until the file is written, so that no failure loses the words

        fields = [replace(field, value=self._draft.get(field.name, field.value)) for field in fields]
        panels = self.lessons.staging.workspace.agents[: len(frame.agents)]
        worlds = [each.world_panel for each in panels]
        form = Form(self.commands.root, "Save as lesson", fields, accept, INTRO, "Save", clear_of=worlds)
        form.leave_draft = lambda typed: self._draft.update({name: typed[name] for name in WORDS})

    def _write(self, card: Mapping[str, object], path: Path, is_new: bool, form: Form, run: Run) -> Job[None]:
        try:
            card = {**card, **(yield from scene_of(run, path.parent))}
            text = new_lesson(card) if is_new else with_card(read_text(path, MAX_BYTES), path, card)
            if len(text.encode()) > MAX_BYTES:
                raise InputError(f"The lesson would be past the limit of {MAX_BYTES / 1e6:g} MB. Use a smaller world.")
            count = len((lesson := Lesson.parse(text, path)).cards)
            yield from check_choices(lesson, first=count - 1)
            write_text(path, text)
        except InputError as error:
            self.session.tell(Then(partial(self._failed, form, error)))
        else:
            self.session.tell(Then(partial(self._written, form, path, count)))

    def _failed(self, form: Form, error: InputError) -> None:
        if form.winfo_exists():
            form.complain(error)
        else:
            self.messages.report(error)

    def _written(self, form: Form, path: Path, count: int) -> None:
        self._saved = path
        if form.winfo_exists():
            form.destroy()
        self._draft.clear()
        try_it = partial(self.lessons.open, path, count - 1)
        self.messages.notice.show(f"Saved as card {count} of {path.name}.", [("Try it", try_it)])

    def _points(self) -> dict[str, object]:
        """What a card can point at, by what the form calls it."""
        agent, spot = self.shown.agent, self.lessons.staging.viewing.selected
        points: dict[str, object] = {}
        if spot:
            place = place_to(spot.state, agent.world)
            if spot.action is not None:
                place["action"] = agent.world.actions[spot.action]
            points[f"The value of {_place_name(agent.world, spot)}"] = place
        points |= {
            f"Table {table.attribute}": {"table": table.attribute} for table in agent.algorithm.tables if table.shown
        }
        return points | {label: part for part, label in PARTS.items()}

    def _example_reading(self) -> str:
        """Of the value that the user has clicked, or else of one at the start."""
        agent, start = self.shown.agent, self.shown.agent.world.starts[0]
        table, spot = agent.algorithm.tables[0], self.lessons.staging.viewing.selected or Spot(start)
        action = agent.world.actions_of(spot.state)[0] if spot.action is None else spot.action
        place = _place_name(agent.world, Spot(spot.state, action if table.by == "pair" else None))
        whose = f" of {self.shown.side + 1}" if self.shown.side else ""
        return f"{{{{{table.attribute}({place}){whose}}}}}"


def _place_name(world: World, spot: Spot) -> str:
    state = [key_text(world.key(spot.state))] if world.size > 1 else []
    return ", ".join(state if spot.action is None else [*state, world.actions[spot.action]])


def _typed_card(typed: Mapping[str, str]) -> dict[str, object]:
    if not typed["title"]:
        raise InputError("The card needs a title.")
    card: dict[str, object] = {name: typed[name] for name in WORDS if typed[name]}
    if "choices" in card:
        card["choices"] = [choice.strip() for choice in typed["choices"].split(";") if choice.strip()]
    if start := whole_number("the step that it opens at", typed["start"] or "0", 0, MAX_STEPS):
        card["start"] = start
    if typed["stop"]:
        card["stop"] = whole_number("the step that it stops at", typed["stop"], 0, MAX_STEPS)
    return card


def _ask_for_file(form: Form, title: str, is_new: bool) -> Path | None:
    if is_new:
        name = "-".join(re.findall(r"\w+", title.lower()))[:60] or "lesson"
        return ask_where_to_save(form, name + SUFFIX, LESSON)
    answer = filedialog.askopenfilename(parent=form, filetypes=LESSON.types)
    if answer and is_experiment(Path(answer)):
        raise InputError(f"{Path(answer).name} is an experiment, not a lesson.")
    return Path(answer) if answer else None
