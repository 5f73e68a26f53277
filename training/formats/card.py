"""One card of a lesson: its words, its question, what it shows and points at, and where it stops."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from training.engine.record import MOST_ENTRIES
from training.engine.setup import Setup
from training.formats.experiment import LAYERS
from training.formats.hand_typed import HandTyped, spelled_as
from training.formats.recipe import MAX_STEPS
from training.formats.scene import SCENE_NAMES, scene_after, typed_side
from training.formats.schema import Fields
from training.formats.typed_reading import BRACES, typed_place
from worlds.errors import InputError, nearest, to_number
from worlds.finite import World

PANELS = {"tables": "Tables", "charts": "Charts", "step": "The step's explanation", "sliders": "Sliders"}
VIEWS = ("forward", "true-values", "updates", "error", "chances", "traces-as-used")
PARTS = {
    "world": "The world",
    "agent": "The agent",
    **PANELS,
    "forward": "The forward view",
    "play": "The Play button",
    "rewind": "The buttons that step and rewind",
    "timeline": "The timeline",
    "next-goal": "The Next goal button",
    "speed": "The speed",
    "choosers": "The choice of world and agent",
}
KEPT_NAMES = ("speed", "panels", "layers")  # like the scene, these hold until a later card names them
WORDS = ("text", "question", "answer")
OWN_NAMES = (
    *WORDS,
    *("choices", "correct", "within"),
    *("start", "stop", "play", "point", "views", "visit", "figure", "follow", "pause"),
)
NAMES = ("title", *OWN_NAMES, *KEPT_NAMES, *SCENE_NAMES)
MOST_CHOICES = 6
USUAL_SPEED = 5


class Target(NamedTuple):
    """One of the window's PARTS; or else a table, a state or a pair, or its entry in a table."""

    part: str | None = None
    state: int | None = None
    action: int | None = None
    table: str | None = None
    side: int | None = None  # None for every agent


class Pause(NamedTuple):
    """A step that is shown half done, as it is while it waits for the driver's next move, or is read line by line."""

    step: int
    lines: tuple[int, ...]  # how many each agent has run, or 0 for all

    @classmethod
    def read(cls, fields: Fields) -> "Pause":
        fields.only(cls._fields)
        counts = (HandTyped({"lines": count}, fields.where) for count in fields.get("lines", list))
        return cls(fields.whole("step", MAX_STEPS), tuple(count.whole("lines", MOST_ENTRIES) for count in counts))


@dataclass(frozen=True)
class Question:
    """With `choices` it asks for one of them, and with only `correct` for a number."""

    text: str
    choices: tuple[str, ...]
    correct: str  # a choice, a number, a reading in its braces, or nothing
    within: float | None  # how far off a number may be

    @classmethod
    def read(cls, fields: Fields) -> "Question":
        text, correct = paragraphs(fields.get("question", str, "")), fields.get("correct", str, "").strip()
        choices = tuple(_choice(choice, fields) for choice in fields.get("choices", list, []))
        within = to_number(fields.get("within", str, ""))
        if (choices or correct) and not text:
            raise fields.error(f"{'choices' if choices else 'correct'} needs a question")
        if "choices" in fields and not 2 <= len(set(choices)) == len(choices) <= MOST_CHOICES:
            raise fields.error(f"there must be from 2 to {MOST_CHOICES} choices, all different")
        if "within" in fields and (within is None or within < 0 or not correct):
            raise fields.error("within is how far from correct a number may be, such as 0.01")
        if correct and not BRACES.fullmatch(correct):
            if choices and (correct := spelled_as(correct, choices)) not in choices:
                raise InputError(f"{fields.where}: correct is not one of the choices. {nearest(correct, choices)}")
            if not choices and to_number(correct) is None:
                raise fields.error("with no choices, correct must be a number, or a reading such as {{goals}}")
        return cls(text, choices, correct, within)

    @property
    def takes_a_guess(self) -> bool:
        return bool(self.choices or self.correct)

    @property
    def reading(self) -> str | None:
        return next(iter(BRACES.findall(self.correct)), None)


@dataclass(frozen=True)
class Card:
    """What can be known of a card without its world. `fields` has the rest."""

    title: str
    text: str
    question: Question
    answer: str
    speed: int
    panels: list[str]
    layers: list[str] | None  # None leaves them as the user has them
    views: list[str]
    visit: int | None  # the step of the visit that the forward view is about
    start: int | None  # None for step 0 of a new scene, or else where the card before it stops
    pause: Pause | None
    side: int  # of the agent that is followed
    plays: bool  # as soon as it opens
    figure: str
    sets_scene: bool
    scene: Fields
    fields: Fields
    braces_are_text: bool = False

    @classmethod
    def read(cls, own: Fields, title: str, before: Mapping[str, object], is_first: bool) -> "Card":
        """`before` has what the cards before this one, or the top of the file, have set."""
        own.only(NAMES)
        fields = HandTyped({name: before[name] for name in KEPT_NAMES if name in before} | own.values, own.where)
        views = _names(fields, "views", VIEWS, [])
        if "visit" in fields and "forward" not in views:
            raise fields.error('visit is for the forward view, which needs views = ["forward"]')
        sets_scene = is_first or any(name in own for name in SCENE_NAMES)
        if not sets_scene and "pause" in before:
            fields.values.setdefault("pause", before["pause"])
        return cls(
            title=" ".join(fields.get("title", str, title).split()),
            text=paragraphs(fields.get("text", str, "")),
            question=Question.read(fields),
            answer=paragraphs(fields.get("answer", str, "")),
            speed=fields.get("speed", int, USUAL_SPEED),
            panels=_names(fields, "panels", PANELS, list(PANELS)),
            layers=_names(fields, "layers", LAYERS, []) if "layers" in fields else None,
            views=views,
            visit=fields.whole("visit", MAX_STEPS) if "visit" in fields else None,
            start=fields.whole("start", MAX_STEPS) if "start" in fields else None,
            pause=Pause.read(fields.section("pause")) if "pause" in fields else None,
            side=fields.get("follow", int, 1) - 1,
            plays=fields.get("play", bool, False),
            figure=fields.get("figure", str, ""),
            sets_scene=sets_scene,
            scene=HandTyped(scene_after(before, own.values), own.where),
            fields=fields,
        )

    @property
    def handed_on(self) -> dict[str, object]:
        names = (name for name in (*KEPT_NAMES, "pause") if name in self.fields)
        return self.scene.values | {name: self.fields.values[name] for name in names}

    @property
    def readings(self) -> list[str]:
        return [] if self.braces_are_text else BRACES.findall(f"{self.question.correct} {self.answer}")

    @property
    def has_answer(self) -> bool:
        return bool(self.answer or self.question.takes_a_guess)

    @property
    def answers_at_its_stop(self) -> bool:
        """Otherwise its answer is only words, which can be shown at any step."""
        return bool(self.question.takes_a_guess or self.readings or "stop" in self.fields)

    def targets(self, setup: Setup, world: World) -> list[Target]:
        typed = self.fields.get("point", object, [])
        where = f"{self.fields.where}, point"
        return [_target(each, setup, world, where) for each in (typed if isinstance(typed, list) else [typed])]


def paragraphs(text: str) -> str:
    """An empty line parts two paragraphs, and any other line break is a space. Each comes back as one line."""
    lines = (re.sub(r"[ \t\r\n]+", " ", part).strip() for part in re.split(r"\n\s*\n", text))
    return "\n".join(filter(None, lines))


def _choice(typed: object, fields: Fields) -> str:
    if not (choice := " ".join(HandTyped({"a choice": typed}, fields.where).get("a choice", str).split())):
        raise fields.error("a choice is empty")
    return choice


def _names(fields: Fields, name: str, known: Iterable[str], default: list[str]) -> list[str]:
    names = [spelled_as(typed, known) for typed in fields.get(name, list, default)]
    Fields(dict.fromkeys(names), f"{fields.where}, {name}").only(known)
    return names


def _target(typed: object, setup: Setup, world: World, where: str) -> Target:
    if isinstance(typed, str):
        Fields({(part := spelled_as(typed, PARTS)): None}, where).only(PARTS)
        return Target(part)
    fields = HandTyped(typed, where)
    fields.only(["cell", "state", "action", "table", "agent"])
    side = typed_side(fields, setup) if "agent" in fields else None
    specs = setup.agents if side is None else [setup.agents[side]]
    tables = [table.attribute for spec in specs for table in spec.algorithm.tables if table.shown]
    table = spelled_as(fields.get("table", str), tables) if "table" in fields else None
    if table is not None and table not in tables:
        raise InputError(f"{where}: there is no table called {table[:30]}. {nearest(table, dict.fromkeys(tables))}")
    state = ", ".join(map(str, fields.get("cell", list, []))) or fields.get("state", str, "")
    action = fields.get("action", str, None)
    if state or (action and world.size == 1):
        return Target(None, *typed_place(state, action, world, fields), table, side)
    if action:
        raise fields.error(f"an action needs its {world.noun}")
    return Target(None if table else "world", table=table, side=side)
