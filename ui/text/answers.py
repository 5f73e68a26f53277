"""A card's answer in words, with the run's own numbers in it, and the verdict on a guess."""

import re
from collections.abc import Mapping
from contextlib import closing
from math import isfinite
from typing import NamedTuple

import numpy as np

from training.analysis.readings import Actions, Agents, Found
from training.engine.jobs import Job
from training.formats.card import Card, Question
from training.formats.lesson import Lesson, read_at_the_stop
from training.formats.scene import agent_files
from training.formats.typed_reading import BRACES, compares_agents
from ui.text.arithmetic import worked_out
from ui.text.numbers import precise
from worlds.errors import InputError, to_number

USUAL_SHARE = 0.05  # how far off a guess at a number may be, unless the number is whole
DIGITS = 3
TINY = 1e-9  # a smaller number has too many zeros to be written out


class Answer(NamedTuple):
    verdict: str
    text: str
    is_right: bool | None  # None where nothing was guessed, or nothing is correct
    right_choices: tuple[str, ...]


def check_number(guess: str) -> None:
    if re.fullmatch(r"[-+−]?[1-9]\d{0,2},\d{3}", guess):
        raise InputError(f"Type {guess.replace(',', '')} or {guess.replace(',', '.')}.")
    if worked_out(guess) is None:
        raise InputError("Type a number, such as 0.5, or a sum, such as 0.1 * 0.9^2.")


def check_choices(lesson: Lesson, first: int = 0) -> Job[None]:
    """Play each card whose choices might lack what its run gives. What a user's code gives is not the card's fault."""
    for index, card in enumerate(lesson.cards[first:], first):
        reading = card.question.reading
        if reading is None or not card.question.choices or compares_agents(reading) or agent_files(card.scene):
            continue
        run, stop = yield from lesson.open(index)
        with closing(run):
            correct = (yield from read_at_the_stop(card, stop, run))[reading]
        if correct is not None and not _right_choices(card.question, correct):
            raise card.fields.error(f"none of the choices is what the run gives at the stop: “{in_words(correct)}”")


def answer_to(card: Card, guess: str | None, found: Mapping[str, Found]) -> Answer:
    question, text = card.question, card.answer
    if card.readings:
        text = BRACES.sub(lambda reading: in_words(found[reading[1]]), text)
    correct = to_number(question.correct) if question.reading is None else found[question.reading]
    if question.choices:
        right = _right_choices(question, correct)
        is_right, fact = (guess in right, f"It is: {' or '.join(right)}") if right else (None, "")
        if not right and correct is not None:
            fact = f"None of the choices: it is “{in_words(correct)}”"
    elif isinstance(correct, int | float):
        right, fact = (), f"It is {in_words(correct)}"
        is_right = _is_near(worked_out(guess or ""), correct, question.within)
    else:
        right, is_right, fact = (), None, "This run has no such number" if question.correct else ""
    # The marked buttons say which choice is right.
    fact = f"{fact}." if fact and not (right and text) else ""
    if guess is None or is_right is None:
        return Answer(fact, text, None, right)
    return Answer(f"{'Right' if is_right else 'Not quite'}. {fact}".strip(), text, is_right, right)


def in_words(found: Found) -> str:
    match found:
        case None:
            return "none"
        case Actions(names):
            return " or ".join(names)
        case Agents(sides, _):
            return " and ".join(f"agent {side + 1}" for side in sides)
    if TINY <= abs(found) < 0.001:
        return np.format_float_positional(found, DIGITS, fractional=False, trim="-").replace("-", "−")
    return precise(found, DIGITS)


def _right_choices(question: Question, correct: Found) -> tuple[str, ...]:
    choices = question.choices
    if question.reading is None:
        return (question.correct,) if question.correct else ()
    match correct:
        case None:
            return ()
        case Actions(names):
            return tuple(choice for choice in choices if choice.lower() in map(str.lower, names))
        case Agents(sides, all_tie):
            has_a_tie = all_tie and len(choices) > len(sides)
            return choices[-1:] if has_a_tie else tuple(c for side, c in enumerate(choices) if side in sides)
    return tuple(choice for choice in choices if _is_near(to_number(choice), correct, question.within))


def _is_near(number: float | None, correct: float, within: float | None) -> bool:
    if number is None or not isfinite(correct):
        return False
    if within is None:
        within = 0 if float(correct).is_integer() else USUAL_SHARE * abs(correct)
    return abs(number - correct) <= within + 1e-12
