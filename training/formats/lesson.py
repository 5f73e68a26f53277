"""Lessons: TOML files of cards, each of which sets a scene, says what to look for, and may ask for a prediction."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from training.analysis.readings import BEST, Found
from training.analysis.stop import Stop, all_converged
from training.engine.breakpoints import Breakpoint
from training.engine.interventions import Branch, MapChange
from training.engine.jobs import Job
from training.engine.loop import Watcher
from training.engine.planning import Planning
from training.engine.run import Run
from training.engine.setup import Setup, loop_for
from training.formats import experiment
from training.formats.card import NAMES, OWN_NAMES, WORDS, Card, Target
from training.formats.card import PANELS as PANELS
from training.formats.hand_typed import HandTyped, typed_breakpoint
from training.formats.recipe import MAX_STEPS
from training.formats.scene import FindFile, agent_files, read_scene
from training.formats.schema import Fields
from training.formats.toml_text import parse_toml, toml_section, toml_text
from training.formats.typed_reading import check_braces, typed_reading
from training.students.loading import find_agent
from worlds.errors import InputError, nearest
from worlds.finite import World
from worlds.textfile import read_text

SUFFIX = ".toml"
FOLDER = Path(__file__).parent.parent / "lessons"
TOUR = FOLDER / "tour.toml"
MAX_BYTES = 2_000_000
MOST_CARDS = 200
CONVERGED = "converged"


@dataclass(frozen=True)
class Lesson:
    """Each card opens on a run of its own, so it is the same whatever was done on the cards before it."""

    path: Path
    title: str
    cards: list[Card]

    @classmethod
    def read(cls, path: Path) -> "Lesson":
        return cls.parse(read_text(path, MAX_BYTES), path)

    @classmethod
    def parse(cls, text: str, path: Path) -> "Lesson":
        top = HandTyped(parse_toml(text, path.name), path.name)
        top.only([*NAMES, "cards"])
        _check_order(top, "")
        title, listed = top.get("title", str), top.sections("cards", most=MOST_CARDS)
        top.values.pop("cards", None)
        # The top of the file is the first card, unless all it does is set things for those that are listed.
        top_is_a_card = not listed or any(name in top for name in OWN_NAMES)
        cards: list[Card] = []
        for number, own in enumerate([top, *listed] if top_is_a_card else listed, 1):
            own.where = f"{path.name}, card {number}" if listed else path.name
            if own is not top:
                _check_order(own, "cards.")
            cards.append(Card.read(own, title, cards[-1].handed_on if cards else top.values, not cards))
        if not listed and not any(name in top for name in OWN_NAMES if name not in WORDS):
            cards = [replace(cards[0], braces_are_text=True)]  # as in the lessons of 0.1.0
        return cls(path, title, cards)

    @property
    def agent_files(self) -> list[str]:
        return list(dict.fromkeys(name for card in self.cards for name in agent_files(card.scene)))

    def start(self, find_file: FindFile | None = None, index: int = 0) -> Run:
        """A card's scene, at step 0."""
        setup, branch, breakpoints = read_scene(self.cards[index].scene, self.path, find_file)
        run = Run(setup, branch)
        run.breakpoints = breakpoints
        return run

    def check(self, find_file: FindFile | None = None) -> None:
        """Find any card's mistakes now, and not in the middle of a lecture."""
        for card in self.cards:
            if card.sets_scene:
                setup, branch, _ = read_scene(card.scene, self.path, find_file)
            check_card(card, setup, _last_world(setup, branch))
            self.figure_of(card)

    def open(self, index: int, find_file: FindFile | None = None) -> Job[tuple[Run, Stop]]:
        """The run at the step where a card begins, and its stop, which is watching the run."""
        first = index
        while not (self.cards[first].sets_scene or self.cards[first].start is not None):
            first -= 1
        run = self.start(find_file, first)
        try:
            yield from Stop([], self.cards[first].start or 0).reach(run)
            for card in self.cards[first:index]:
                yield from watch_for_stop(card, run, run.step).reach(run)
            return run, watch_for_stop(self.cards[index], run, run.step)
        except BaseException:  # also when it is cancelled
            run.close()
            raise

    def targets(self, index: int, run: Run) -> list[Target]:
        return self.cards[index].targets(run.setup, _last_world(run.setup, run.branch))

    def figure_of(self, card: Card) -> Path | None:
        """One of the book's figures, or an experiment beside the lesson."""
        if not card.figure:
            return None
        if card.figure.lower().endswith(experiment.SUFFIX):
            if not (path := self.path.parent / card.figure).is_file():
                raise card.fields.error(f"there is no file called {card.figure[:60]} beside the lesson")
            return path
        figures = {path.stem: path for path in experiment.FOLDER.glob(f"*{experiment.SUFFIX}")}
        if card.figure not in figures:
            raise InputError(f"{card.fields.where}: there is no figure {card.figure}. {nearest(card.figure, figures)}")
        return figures[card.figure]


def _check_order(card: Fields, prefix: str) -> None:
    """In TOML, a line that is added under [[agents]] belongs to that agent, and not to the card."""
    for section in ("agents", "changes", "breakpoints"):
        entries = typed if isinstance(typed := card.values.get(section), list) else []
        for name in (name.lower() for entry in entries if isinstance(entry, dict) for name in entry):
            if name in NAMES and (section, name) != ("changes", "map"):
                raise card.error(f"{name} belongs to the card, so move its line up, above [[{prefix}{section}]]")


def _last_world(setup: Setup, branch: Branch) -> World:
    """The one whose states a card names."""
    return [setup.world, *(change.world for change in branch.changes if isinstance(change, MapChange))][-1]


def file_finder(locate: Callable[[str], str] | None) -> FindFile | None:
    """Loads each file once, so that all the cards run the code that the user agreed to."""
    return cache(lambda name: find_agent(locate(name))) if locate else None


def watch_for_stop(card: Card, run: Run, begins: int) -> Stop:
    """With no stop of its own, a card ends at the first breakpoint of the scene that it sets, or where it begins."""
    watchers: list[Watcher] = []
    if "stop" not in card.fields:
        watchers = [point.watcher for point in run.breakpoints if point.enabled and card.sets_scene]
    elif not (point := _typed_stop(card, run.setup)):
        watchers = [all_converged(run)]
    elif point.kind != "step" or (point.number or 0) > begins:
        watchers = [point.watcher]
    stop = Stop(watchers, begins, pauses="stop" in card.fields)
    run.observers = [*(other for other in run.observers if not isinstance(other, Stop)), stop]
    return stop


def hold(card: Card, run: Run) -> Job[None]:
    """If the run is at the step that the card shows half done, stand at the card's line of it."""
    if card.pause and card.pause.step == run.step:
        pauses = [
            count - 1 if record and 0 < count <= len(record.entries) else None
            for count, record in zip(card.pause.lines, run.records)
        ]
        yield from run.seek(run.step, pauses)


def read_at_the_stop(card: Card, stop: Stop, run: Run) -> Job[dict[str, Found]]:
    yield from stop.reach(run)
    yield from hold(card, run)
    return take_readings(card, run)


def set_free(run: Run) -> None:
    """Take away a card's stop, and its moves that are still to come."""
    run.observers = [other for other in run.observers if not isinstance(other, Stop)]
    end, actions = run.branch.end, run.branch.actions
    is_between_episodes = not end or (run.step == end and run.loop.sides[0].standing().next_start is not None)
    last = end if is_between_episodes else end + 1  # the last update may have used the next move already
    for step in [step for step in actions if step > last]:
        del actions[step]


def take_readings(card: Card, run: Run) -> dict[str, Found]:
    """By their text. The user may have changed the agents or the map, and what has gone with them reads as None."""
    found: dict[str, Found] = dict.fromkeys(card.readings)
    for text in found:
        with suppress(InputError):
            found[text] = typed_reading(text, run.setup, run.loop.world, card.fields).read(run)
    return found


def _typed_stop(card: Card, setup: Setup) -> Breakpoint | None:
    """None stands for CONVERGED."""
    fields = card.fields
    if isinstance(typed := fields.get("stop", object), dict):
        return typed_breakpoint(HandTyped(typed, f"{fields.where}, stop"), setup)
    if str(typed).strip().lower() != CONVERGED:
        return Breakpoint("step", number=fields.whole("stop", MAX_STEPS))
    if not any(loop_for(spec.algorithm) is Planning for spec in setup.agents):
        raise fields.error(f"only a planner can stop when it has {CONVERGED}")
    return None


def check_card(card: Card, setup: Setup, world: World) -> None:
    fields, question = card.fields, card.question
    card.targets(setup, world)
    if not 0 <= card.side < len(setup.agents):
        raise fields.error(f"there is no agent {str(card.side + 1)[:30]} to follow")
    if card.pause and len(card.pause.lines) != len(setup.agents):
        raise fields.error("pause needs a number of lines for each agent")
    stop = _typed_stop(card, setup) if "stop" in fields else None
    if stop and stop.kind == "step" and (stop.number or 0) < (card.start or 0):
        raise fields.error("its stop comes before its start")
    if not card.braces_are_text:
        check_braces(card.answer, fields)
    readings = {text: typed_reading(text, setup, world, fields) for text in card.readings}
    if question.reading is not None:
        correct = readings[question.reading]
        if correct.pick and len(question.choices) - len(setup.agents) not in (0, 1):
            raise fields.error("most and least need a choice for each agent, in their order, and perhaps one for a tie")
        if correct.name == BEST and not {c.lower() for c in question.choices} & {a.lower() for a in world.actions}:
            raise fields.error("best needs choices that are the names of actions")


def with_card(text: str, path: Path, card: Mapping[str, object]) -> str:
    """A lesson's text with one more card. What was there stays as it was typed, comments and all."""
    lesson, document = Lesson.parse(text, path), parse_toml(text, path.name)
    name = next((name for name in document if name.lower() == "cards"), "cards")
    text = text.rstrip() + "\n"
    if name not in document and not any(own in lesson.cards[0].fields for own in OWN_NAMES):
        text += toml_section(name, {})  # a scene with no words has been a card so far, and must stay one
    text += toml_section(name, card)
    try:
        parse_toml(text, path.name)
    except InputError:
        raise InputError(
            f"A card can be added to {path.name} only if each of its cards begins with [[cards]]."
        ) from None
    return text


def new_lesson(card: Mapping[str, object]) -> str:
    """The card's title becomes the lesson's."""
    rest = {name: value for name, value in card.items() if name != "title"}
    return toml_text({"title": card["title"]}) + toml_section("cards", rest)


def built_in_lessons() -> list[Lesson]:
    return [Lesson.read(path) for path in sorted(FOLDER.glob(f"*{SUFFIX}")) if path != TOUR]
