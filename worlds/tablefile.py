"""Reads the table form: optional settings, a header, and a row for each outcome. docs/worlds.md describes it."""

import re
import unicodedata
from collections.abc import Callable

import numpy as np

from worlds.errors import InputError, to_number
from worlds.finite import MAX_REWARD
from worlds.names import first_slip, gist, name_problem, suggestion
from worlds.table import MAX_ACTIONS, MAX_STATES, ROUNDING, OutcomeTable, grouped
from worlds.tablecells import Column, Header, past_limit, read_columns, split_lines
from worlds.tableplain import MAX_WEIGHT
from worlds.tablesettings import Setting, read_settings
from worlds.tabletext import MAX_TABLE_BYTES

ONLY_ACTION = "go"  # of a reward process
NO_NEXT_STATE = " Settings go above the header, and a state that ends the episode needs no row."
SLACK_PER_ROW, MOST_SLACK = 0.0005, 0.009  # what rounding to three places leaves, but never a whole percent
YES_OR_NO = {**dict.fromkeys(("yes", "y", "true", "1"), 1.0), **dict.fromkeys(("no", "n", "false", "0"), 0.0)}
THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
# Heading → what an empty cell means, the lowest and highest value, and those in words.
NUMBERS = {
    "probability": (1.0, 0.0, 1 + ROUNDING, "a number from 0 to 1"),
    "reward": (0.0, -MAX_REWARD, MAX_REWARD, f"a number within the limit of ±{MAX_REWARD:,.0f}"),
    "noise": (0.0, 0.0, MAX_REWARD, f"a number from 0 to the limit of {MAX_REWARD:,.0f}"),
    "terminal": (0.0, 0.0, 1.0, "yes or no"),
}

Columns = dict[str, Column]
Settings = dict[str, Setting]


def parse_table(text: str, header: Header, name: str) -> OutcomeTable:
    try:
        if len(text) > MAX_TABLE_BYTES:
            raise InputError(f"it is past the limit of {MAX_TABLE_BYTES / 1e6:g} MB for a table.")
        lines = split_lines(unicodedata.normalize("NFC", text).rstrip("\x1a"))
        settings = read_settings(lines[: header.line - 1], header.separator)
        return _build(name, settings, read_columns(lines, header), header)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _build(name: str, settings: Settings, columns: Columns, header: Header) -> OutcomeTable:
    lines = columns["state"].lines
    columns.setdefault("action", Column([ONLY_ACTION], np.zeros(len(lines), int), lines))
    states = _number_names("state", ("next_state",), columns, settings.get("states"), MAX_STATES)
    actions = _number_names("action", (), columns, settings.get("actions"), MAX_ACTIONS)
    s, a, to = (
        np.array([numbers[text] for text in columns[heading].texts])[columns[heading].which]
        for heading, numbers in (("state", states), ("action", actions), ("next_state", states))
    )
    chance, reward, noise, terminal = (_values(heading, columns, header) for heading in NUMBERS)
    chance = _scaled_to_one(chance, s * len(actions) + a, columns)
    has_rows = np.bincount(s, minlength=len(states)) > 0
    _refuse_slips(columns["next_state"], columns["state"].texts, terminal)
    pairs, lists = grouped(s, a, chance, to, reward, (terminal == 1) | ~has_rows[to], noise)
    starts = _starts(settings, states, has_rows, int(s[0]))
    world = OutcomeTable(name, tuple(states), tuple(actions), pairs, lists, starts, _gamma(settings.get("gamma")))
    discounted = world.gamma is not None and world.gamma < 1
    if not (_endless(settings.get("endless")) or discounted or world.reachable_endings):
        raise InputError(
            f"line {settings['start'].line if 'start' in settings else lines[0]}: there is no way to end an episode "
            f"from {world.name_states(world.starts)}: every state that can be reached has rows of its own. "
            "If that is meant, put 'endless: yes' or a gamma below 1 above the header."
        )
    return world


def _number_names(
    noun: str, also: tuple[str, ...], columns: Columns, order: Setting | None, limit: int
) -> dict[str, int]:
    """Name → number: first those that a setting puts in order, then the rest as they first appear in each column."""
    used = {text: heading for heading in reversed((noun, *also)) for text in columns[heading].texts}
    listed = order.names(used) if order else []
    names = list(dict.fromkeys([*listed, *(text for heading in (noun, *also) for text in columns[heading].texts)]))

    def line_of(name: str) -> int:
        lines = [columns[heading].line_of(name) for heading in (noun, *also) if name in columns[heading].texts]
        return min(lines, default=order.line if order else 0)

    if len(names) > limit:
        raise InputError(f"line {line_of(names[limit])}: {past_limit(limit, noun + 's')}")
    if unusable := [name for name in names if name_problem(name)]:
        name = min(unusable[:20], key=line_of)
        heading = used.get(name, noun)
        hint = NO_NEXT_STATE if heading == "next_state" and not name else ""
        raise InputError(f"line {line_of(name)}: the {heading} {name_problem(name)}.{hint}")
    spellings: dict[str, str] = {}
    for name in names:
        if (first := spellings.setdefault(gist(name), name)) != name:
            raise InputError(
                f"line {line_of(name)}: the {noun} {name!r} is written {first!r} on line {line_of(first)}. "
                "Write it one way, or give the two clearly different names."
            )
    return {name: number for number, name in enumerate(names)}


def _refuse_slips(reached: Column, states: list[str], terminal: np.ndarray) -> None:
    """A name with no rows ends the episode, so a slip in a state's name would quietly make another world."""
    unmarked = {reached.texts[index] for index in np.unique(reached.which[terminal != 1]).tolist()}
    if slip := first_slip([name for name in reached.texts if name in unmarked], states):
        raise InputError(
            f"line {reached.line_of(slip[0])}: {slip[0]!r} has no rows, so it would end the episode. Did you mean "
            f"{slip[1]!r}? If it is an ending, rename it, or add a column called terminal with yes on its lines."
        )


def _values(heading: str, columns: Columns, header: Header) -> np.ndarray:
    default, low, high, wanted = NUMBERS[heading]
    if heading not in columns:
        return np.full(len(columns["state"].lines), default)
    column, values = columns[heading], []
    read: Callable[[str], float | None] = _yes_or_no if heading == "terminal" else to_number
    grouping = "." if header.separator == ";" else ","  # what sets off thousands where such files are written
    for text in column.texts:
        value = read(text.replace("–", "-")) if text else default
        if value is None or not low <= value <= high:
            raise InputError(f"line {column.line_of(text)}: {heading} takes {wanted}, not {text[:30]!r}.")
        if grouping in text and heading != "probability" and THOUSANDS.fullmatch(text):
            raise InputError(
                f"line {column.line_of(text)}: write the {heading} {text} as {text.replace(grouping, '')} "
                f"or as {text.replace(',', '.')}0, whichever it means."
            )
        values.append(value)
    return np.array(values)[column.which]


def _yes_or_no(text: str) -> float | None:
    return YES_OR_NO.get(text.lower())


def _scaled_to_one(chance: np.ndarray, pair: np.ndarray, columns: Columns) -> np.ndarray:
    _, pair, rows = np.unique(pair, return_inverse=True, return_counts=True)
    total = np.bincount(pair, chance)[pair]
    miss = np.abs(total - 1)
    wrong = miss > np.minimum(SLACK_PER_ROW * rows[pair], MOST_SLACK) + ROUNDING
    if wrong.any():
        row = int(wrong.argmax())
        state, action = (columns[heading].texts[columns[heading].which[row]] for heading in ("state", "action"))
        lines = columns["state"].lines[pair == pair[row]]
        others = f" Its last row is on line {lines[-1]}." if len(lines) > 1 else ""
        whose = state if columns["action"].texts == [ONLY_ACTION] else f"{action} in {state}"
        raise InputError(f"line {lines[0]}: the probabilities of {whose} add up to {total[row]:g}, not 1.{others}")
    return np.where(miss > ROUNDING, chance / total, chance)


def _starts(
    settings: Settings, states: dict[str, int], has_rows: np.ndarray, first: int
) -> tuple[tuple[int, float], ...]:
    starts = [first]
    if start := settings.get("start"):
        names = start.names(states)
        for name in names:
            if name not in states:
                raise InputError(f"line {start.line}: unknown start {name[:30]!r}. {suggestion(name, list(states))}")
            if not has_rows[states[name]]:
                raise InputError(f"line {start.line}: the start {name} has no rows, so an episode would end at once.")
        starts = [states[name] for name in names]
        if len(set(starts)) < len(starts):
            raise InputError(f"line {start.line}: a start is named twice. To favour one, set start_weights.")
    if not (setting := settings.get("start_weights")):
        return tuple((s, 1.0) for s in starts)
    weights = setting.numbers(len(starts))
    if not weights or not all(0 < weight <= MAX_WEIGHT for weight in weights):
        raise InputError(
            f"line {setting.line}: start_weights takes a number above 0, and at most {MAX_WEIGHT:,.0f}, "
            f"for each start. There are {len(starts):,}."
        )
    return tuple(zip(starts, weights))


def _gamma(setting: Setting | None) -> float | None:
    if setting is None:
        return None
    gamma = to_number(setting.text.strip('"'))
    if gamma is None or not 0 <= gamma <= 1:
        raise InputError(f"line {setting.line}: gamma takes a number from 0 to 1, not {setting.text[:30]!r}.")
    return gamma


def _endless(setting: Setting | None) -> bool:
    if setting is None:
        return False
    answer = _yes_or_no(setting.text.strip('"'))
    if answer is None:
        raise InputError(f"line {setting.line}: endless takes yes or no, not {setting.text[:30]!r}.")
    return bool(answer)
