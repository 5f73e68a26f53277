"""Adds to a reading that works: the methods to call between episodes, the settings, and what is left in doubt."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from training.students.reading import names, offers
from training.students.reading.calls import Call, step_calls
from training.students.reading.candidates import owner_in
from training.students.reading.code import (
    compared_with,
    functions_of,
    numbers_in,
    reached_from,
    words_in,
    writes_to,
)
from training.students.reading.names import TABLES, matches, named_like, setup_role
from training.students.reading.reading import IN_FILE, Reading, spelled
from training.students.reading.subject import GUESSES, SETTINGS
from training.students.reading.trial import OTHER_REWARDS, PATH, Load, Trial, differ
from worlds.errors import InputError


def _plain_calls(load: Load, reading: Reading, patterns: tuple[str, ...]) -> Iterator[Call]:
    owner = owner_in(load(None), reading.owner)
    functions = functions_of(owner)
    reached = reached_from([reading.update.name], functions)
    for name in named_like(patterns, functions):
        call = next(step_calls(owner, name, ()))
        if name not in reached and all(role in TABLES or role in SETTINGS for role in call.roles.values()):
            yield call


class Effects(NamedTuple):
    moves_values: bool
    clears_traces: bool
    changes_anything: bool


def _effects(load: Load, reading: Reading, call: Call, steps: int) -> Effects:
    """Of calling this after so many steps."""
    trial = Trial(load, reading)
    for t in range(steps):
        trial.step(t % (len(PATH) - 1))
    before, held = [trial.numbered(trial.rows(at)) for at in reading.values], trial.fingerprint()
    trial.call(call)
    moved = any(differ(rows, trial.numbered(trial.rows(at))) for at, rows in zip(reading.values, before))
    cleared = bool(reading.traces) and not differ(trial.rows(reading.traces or ()), {})
    changed = (at for at, now in trial.fingerprint().items() if held.get(at) != now)
    return Effects(moved, cleared, any(not isinstance(trial.at(at), float) for at in changed))


def finishing_hook(load: Load, reading: Reading) -> Call | None:
    """A method that makes the updates that wait for an episode's end, or that clears the traces then."""
    for call in _plain_calls(load, reading, names.END):
        with suppress(Exception):
            at_the_end = _effects(load, reading, call, len(PATH) - 1)
            if at_the_end.moves_values or _effects(load, reading, call, 2).clears_traces:
                return call
    return None


def _starting_hook(load: Load, reading: Reading) -> Call | None:
    """A method that forgets an episode, and not what was learned."""
    for call in _plain_calls(load, reading, names.BEGIN):
        with suppress(Exception):
            moved, cleared, forgot = _effects(load, reading, call, len(PATH) + 1)
            for_traces = cleared or matches(r".*(trace|elig).*", call.name)
            if not moved and (for_traces if reading.traces else forgot):
                return call
    return None


def completed(load: Load, reading: Reading) -> Reading:
    """With its hooks, its settings, and whatever is left in doubt."""
    reading = replace(reading, begin=reading.begin or _starting_hook(load, reading))
    reading = replace(reading, end=reading.end or finishing_hook(load, reading))
    offers.asked.clear()
    trial = Trial(load, reading)
    kept = trial.settings_kept()
    held = {name: trial.at(address) for name, address in kept.items()}
    trial.episodes()
    taken = {role: name for call in reading.calls for name, role in call.roles.items()} | offers.asked
    taken = {name: taken[name] for name in SETTINGS if name in taken}
    fixed = {}
    for name in held.keys() - taken.keys():
        with suppress(InputError):
            fixed[name] = SETTINGS[name].read(held[name])
    functions = functions_of(owner_in(trial.module, reading.owner))
    used = reached_from([call.name for call in reading.calls], functions)
    numbers = numbers_in(function for name, function in functions.items() if name in used)
    unnamed = (
        value
        for at, value in trial.holdings().items()
        if setup_role(str(at[-1])) not in kept or (at[0] == IN_FILE and at not in kept.values())
    )
    numbers += [value for value in unnamed if type(value) in (int, float)]  # type: ignore[misc]
    numbers += GUESSES[: sum(len(call.unknown) for call in reading.calls)]
    reading = replace(reading, taken=taken, kept=kept, fixed=fixed, numbers=tuple(dict.fromkeys(numbers)))
    reading = replace(reading, greedy_chance=_wants_greedy_chance(load, reading))
    return replace(
        reading,
        doubts=tuple(_doubts(load, reading, trial)),
        draws=_draws(reading, trial),
        uncalled=_uncalled(reading, trial),
        scheduled=bool(
            named_like([r"\w*(decay|step|count|episode|time|visit)\w*|t|n"], _chooser_words(reading, trial))
        ),
        chooses_otherwise=_other_grounds(reading, trial),
    )


def _wants_greedy_chance(load: Load, reading: Reading) -> bool:
    """A default near 0 is the chance of exploring. The tutorial's e_greedy is the other. Of the rest, it must show."""
    name = reading.taken.get("epsilon", "")
    default = next((call.defaults[name] for call in reading.calls if name in call.defaults), None)
    if isinstance(default, int | float) and default < 0.5:
        return False
    if names.plain(name) == "egreedy":
        return True
    if not (reading.can_choose and name) or (default is None and "greed" not in name):
        return False
    with suppress(Exception):
        trial = Trial(load, reading, epsilon=0.97)
        trial.ask(state := trial.state_of(PATH[0]))
        trial.plant(PATH[0], [float(a == 1) for a in range(reading.actions)])
        return sum(trial.ask(state) == 1 for _ in range(40)) > 32 and default != 1
    return False


def _doubts(load: Load, reading: Reading, trial: Trial) -> Iterator[str]:
    if unknown := [name for call in reading.calls if call is not reading.choose for name in call.unknown]:
        yield f"We do not know what {' and '.join(unknown)} should be, and made something up."
    update = getattr(trial.student, reading.update.name)
    tested = compared_with(getattr(update, "__func__", update), reading.update.parameter_for("s2") or "")
    if special := [mark for mark in tested if mark != reading.ending and mark is not None and mark != "terminal"]:
        yield f"{reading.update.name} treats {special[0]!r} as a state of its own maze, which is not ours."
    if not reading.confirmed and reading.update.guessed:
        yield f"We cannot tell which of the parameters of {reading.update.name} is which."
    if not reading.confirmed:
        one, other = (Trial(load, reading).episodes(*rewards).fingerprint() for rewards in ((), (OTHER_REWARDS,)))
        elsewhere = [at for at in one if one[at] != other.get(at) and at not in reading.values]
        if elsewhere := [at for at in elsewhere if not isinstance(trial.at(at), float)]:
            table = spelled(reading.values[0])
            yield f"A step changes {spelled(elsewhere[0])}, and not its own value in {table}."


def _uncalled(reading: Reading, trial: Trial) -> tuple[str, ...]:
    functions = functions_of(owner_in(trial.module, reading.owner))
    reached = reached_from(["__init__", *(call.name for call in reading.calls)], functions)
    table = str(reading.values[0][-1])
    writers = {name for name, function in functions.items() if writes_to(function, table)}
    left = (name for name in functions if name not in reached and reached_from([name], functions) & writers)
    loops = set(named_like([r"(load|set|reset|init|restore|train|run|play|fit|main|test|eval)\w*"], functions))
    return tuple(name for name in left if name not in loops and not names.algorithm_in(name))


def _draws(reading: Reading, trial: Trial) -> bool:
    functions = functions_of(owner_in(trial.module, reading.owner))
    words = words_in(functions[name] for name in reached_from([reading.update.name], functions))
    return bool(named_like([r"\w*(rand|rng|choice|greedy)\w*", *names.CHOOSE[:3]], words))


def _chooser_words(reading: Reading, trial: Trial) -> list[str]:
    functions = functions_of(owner_in(trial.module, reading.owner))
    reached = reached_from([reading.choose.name] if reading.choose else [], functions)
    return words_in(functions[name] for name in reached) + (
        [*reading.choose.unknown, *reading.choose.roles.values()] if reading.choose else []
    )


def _other_grounds(reading: Reading, trial: Trial) -> str:
    if not reading.choose:
        return ""
    words = _chooser_words(reading, trial)
    held = {str(address[-1]) for address in trial.holdings()}
    if stored := named_like([r"\w*(policy|pi|probs|prefs|preferences)"], held.intersection(words)):
        return f"it chooses from {stored[0]}, and not from its values"
    if other := named_like([r"\w*(softmax|boltzmann|ucb|temperature|tau)\w*|exp"], words):
        return f"it uses {other[0]}"
    if not named_like(names.CHOOSE, [reading.choose.name]):
        return f"{reading.choose.name} may not be the method that chooses"
    if switches := [name for name in reading.choose.defaults if name not in reading.choose.roles]:
        return f"it also takes {switches[0]}, which we left as it is"
    return ""
