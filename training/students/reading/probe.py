"""Settles on one reading of an agent, by what it does under each."""

from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations, product
from typing import Any

import numpy as np

from training.students.reading import offers
from training.students.reading.candidates import Candidate, choosers, owner_in, readings
from training.students.reading.completing import completed, finishing_hook
from training.students.reading.names import CHOOSE, TABLES, named_like, role_in, setup_role
from training.students.reading.offers import NotOffered
from training.students.reading.reading import Address, Reading, spelled
from training.students.reading.subject import environment
from training.students.reading.trial import OTHER_REWARDS, PATH, REWARDS, Found, Load, Trial, differ
from training.students.tables import OtherActions
from training.students.walk import world_with
from worlds.errors import InputError

MOST_READINGS = 100
MOST_ACTIONS = 16


@dataclass
class Attempt:
    reading: Reading
    error: BaseException | None = None  # from building it, or from an update
    choice_error: BaseException | None = None
    was_built: bool = False
    progress: int = 0  # steps that it took

    @property
    def merit(self) -> tuple[int, ...]:
        reading = self.reading
        return not self.error, reading.confirmed, bool(reading.values), self.progress, not self.choice_error


@dataclass
class Outcome:
    """The best attempt, and whether each of its errors is surely the student's and not our misreading."""

    best: Attempt
    error_is_theirs: bool = False
    choice_error_is_theirs: bool = False


def read(load: Load, candidate: Candidate) -> Outcome:
    attempts: list[Attempt] = []
    for reading in readings(load(environment(world_with(4))), candidate):
        if any(_fails_alike(attempt, reading) for attempt in attempts):
            continue
        attempts.append(attempt := _attempt(load, reading))
        if isinstance(error := attempt.error, OtherActions) and error.width <= MOST_ACTIONS:
            attempts[-1] = attempt = _attempt(load, replace(reading, actions=error.width))
        works = attempt.reading.confirmed and not attempt.error and not attempt.choice_error
        if works or len(attempts) == MOST_READINGS:
            break
    best = max(attempts, key=lambda attempt: attempt.merit)
    if best.reading.values and not best.error:
        best.reading = completed(load, best.reading)
    alike = [attempt for attempt in attempts if attempt.reading.update == best.reading.update]
    sure = (
        not best.reading.update.guessed
        and "step" not in best.reading.forms
        and not any(call.unknown for call in best.reading.calls)
    )
    error_is_theirs = sure and _is_theirs(best.error, [attempt.error for attempt in alike])
    is_named = best.reading.choose is not None and bool(named_like(CHOOSE, [best.reading.choose.name]))
    choice_error_is_theirs = is_named and _is_theirs(best.choice_error, [attempt.choice_error for attempt in alike])
    if best.error and choice_error_is_theirs and not error_is_theirs:
        best.error, error_is_theirs = best.choice_error, True  # choosing comes first, and may have rows to make
    return Outcome(best, error_is_theirs, choice_error_is_theirs)


def _fails_alike(attempt: Attempt, reading: Reading) -> bool:
    """Whether an earlier attempt shows that this one need not be made."""
    differing = {axis for axis, form in reading.forms.items() if attempt.reading.forms.get(axis) != form}
    if "values to unpack" in str(attempt.error) and "step" in reading.forms and attempt.was_built:
        return attempt.reading.update == reading.update and "step" not in differing and "state" not in differing
    return not attempt.was_built and differing <= {"step"}


def _is_theirs(error: BaseException | None, others: list[BaseException | None]) -> bool:
    """An error that varies with the form of the states or of the spaces comes from our giving it the wrong one."""
    if isinstance(error, NotOffered | NotImplementedError | OtherActions | OSError):
        return False
    if "ellipsis" in str(error):
        return False  # an adapter that is not filled in yet
    if isinstance(error, AttributeError) and type(error.obj).__module__ in ("builtins", offers.__name__):
        return str(error).startswith("module ")  # otherwise it took what we gave it for something else
    if isinstance(error, TypeError | LookupError | ValueError | AssertionError) and not isinstance(error, InputError):
        return "unpack" not in str(error) and all(repr(other) == repr(error) for other in others)
    return error is not None


def _attempt(load: Load, reading: Reading) -> Attempt:
    attempt, trial = Attempt(reading), None
    try:
        offers.asked.clear()
        trial = Trial(load, reading)
        attempt.reading = reading = _with_labels(trial)
        attempt.was_built = True
        if reading.actions != len(trial.world.actions):
            return _attempt(load, reading)
        attempt.reading = reading = replace(reading, **_named_tables(trial.tables(), reading))
        attempt.reading, attempt.choice_error = _with_chooser(load, reading)
        trial = Trial(load, attempt.reading)
        attempt.reading = _with_tables(load, trial)
    except (Exception, SystemExit) as error:
        attempt.error = error
    attempt.progress = len(trial.answers) if trial else 0
    return attempt


def _with_labels(trial: Trial) -> Reading:
    """If it has its own list of actions, whatever it was given."""
    reading = trial.reading
    for address, value in trial.holdings().items():
        if setup_role(str(address[-1])) == "actions" and isinstance(value, list | tuple | range | Mapping):
            labels = tuple(value)
            if 1 < len(labels) <= MOST_ACTIONS and all(isinstance(label, Hashable) for label in labels):
                numbered = set(labels) == set(range(len(labels)))
                return replace(reading, actions=len(labels), labels=() if numbered else labels)
    return reading


def _with_chooser(load: Load, reading: Reading) -> tuple[Reading, BaseException | None]:
    first: tuple[Reading, BaseException | None] = reading, None
    for choose in choosers(owner_in(load(None), reading.owner), reading.update):
        for labels in dict.fromkeys([reading.labels, ()]):  # it may name its actions, and still pass their numbers
            tried = replace(reading, choose=choose, labels=labels)
            try:
                trial = Trial(load, tried)
                for s in PATH[:3] * 8:
                    trial.ask(trial.state_of(s))
                return replace(tried, can_choose=True), None
            except (Exception, SystemExit) as error:
                first = first if first[1] else (tried, error)
    return first


def _role(address: Address) -> str | None:
    return role_in(TABLES, next(part for part in reversed(address) if isinstance(part, str)))


def _named_tables(found: Found, reading: Reading, among: list[tuple[Address, bool]] | None = None) -> dict[str, Any]:
    """The estimate and the traces, as far as names tell. `among` narrows the estimate down to tables that learn."""
    takes_actions = reading.update.takes("a") or reading.remembers or reading.update.takes("all-actions")
    takes_actions = takes_actions or "a" in reading.forms.get("step", "").split()
    keys = [key for key in (list(found) if among is None else among) if takes_actions or key[1]]
    keys = [key for key in keys if not (takes_actions and key[1]) or _role(key[0]) == "V"]
    keys = [key for key in keys if _role(key[0]) != "E" and (among is not None or _role(key[0]))]
    keys.sort(
        key=lambda key: (not _role(key[0]), key[1], isinstance(key[0][-1], int), str(key[0][-1]).startswith("get"))
    )
    if not keys:
        return {}
    address, by_state = keys[0]
    twins = (pair for pair in combinations([at for at, kind in keys if not kind], 2) if _are_twins(*pair))
    traces = next((at for at, kind in found if kind == by_state and _role(at) == "E"), None)
    values = min(twins, key=lambda pair: "Q" in map(_role, pair), default=(address,))
    blends = tuple(at for at, kind in keys if len(values) > 1 and not kind and at not in values and _role(at) == "Q")
    return {"values": values, "blends": blends, "by_state": by_state, "traces": traces}


def _are_twins(first: Address, second: Address) -> bool:
    one, other = spelled(first), spelled(second)
    one_letter_apart = len(one) == len(other) > 1 and sum(x != y for x, y in zip(one, other)) == 1
    return {_role(first), _role(second)} in ({"Q1", "Q2"}, {"Q", "Q2"}) or (
        one_letter_apart and _role(first) == _role(second)
    )


def _with_tables(load: Load, trial: Trial) -> Reading:
    """An estimate changes with the rewards. A trace does not, and fades on a step that leaves its pair alone."""
    reading, snapshots = trial.reading, []
    for t in (0, 1):
        trial.step(t)
        snapshots.append(trial.tables())
    learned = trial.episodes(start=2).tables()
    otherwise = Trial(load, reading).episodes(OTHER_REWARDS).tables()
    learning = [key for key in learned if differ(learned[key], otherwise.get(key, {}))]
    named = _named_tables(learned, reading)
    is_learning = bool(named) and any((address, named["by_state"]) in learning for address in named["values"])
    if not is_learning and not reading.end and (hook := finishing_hook(load, replace(reading, **named))):
        return _with_tables(load, Trial(load, replace(reading, end=hook)))
    found = named if is_learning else _named_tables(learned, reading, learning) or named
    if not found:
        return replace(reading, values=())
    reading = replace(reading, **found)
    if not reading.traces:
        first, second = ({key: rows.get(PATH[0], [0]) for key, rows in tables.items()} for tables in snapshots)
        fading = (key for key in first if key not in learning and 0 < max(second.get(key, [0])) < max(first[key]))
        reading = replace(reading, traces=next((at for at, by_state in fading if by_state == reading.by_state), None))

    def changed(address: Address, s: int, a: int) -> bool:
        rows = (tables.get((address, reading.by_state), {}).get(s) for tables in (learned, otherwise))
        return len({row[0 if reading.by_state else a] if row else 0.0 for row in rows}) > 1

    confirmed = any(changed(address, s, a) for address in reading.values for s, a in trial.visited)
    if {"s", "a", "r", "s2"} & set(reading.update.guessed):  # with no names to go by, it must change those alone
        pairs = product(range(trial.world.size), range(1 if reading.by_state else reading.actions))
        moved = {(s, a) for s, a in pairs if any(changed(address, s, a) for address in reading.values)}
        confirmed = moved == {(s, 0 if reading.by_state else a) for s, a in trial.visited}
    confirmed = confirmed and all(_matters(load, reading, role, learned) for role in reading.update.guessed)
    actions = (
        isinstance(answer, int | np.integer | str) and trial.action_in(answer) is not None for answer in trial.answers
    )
    returns_next = not reading.takes_next_action and not reading.by_state and not reading.per_episode and all(actions)
    return replace(reading, confirmed=confirmed, returns_next_action=returns_next and reading.can_choose)


def _looks_ahead(load: Load, reading: Reading, **instead: object) -> bool:
    """Whether, with this on every step, the first state's values feel the rewards of the second."""
    rows = []
    for rewards in (REWARDS, [9 if s == PATH[1] else r for s, r in zip(PATH, REWARDS)]):
        trial = Trial(load, reading).episodes(rewards, 0, **instead)
        rows.append([trial.numbered(trial.rows(address)).get(PATH[0]) for address in reading.values])
    return rows[0] != rows[1]


def _matters(load: Load, reading: Reading, role: str, learned: Found) -> bool:
    """Whether a parameter acts as what it was taken for. No a′ of the trial is 0, so to a flag all are alike."""
    if role == "done":
        return _looks_ahead(load, reading, done=False) or not _looks_ahead(load, reading, done=True)
    if role != "a2":
        return True
    with suppress(Exception):
        if _looks_ahead(load, reading, a2=0.5):
            return False  # it multiplies by it, as by a mask
    trial = Trial(load, reading)
    tables = trial.episodes(a2=trial.labels[-1]).tables()
    return any(differ(tables[at, reading.by_state], learned[at, reading.by_state]) for at in reading.values)
