"""Puts a step's record into words. Every number comes from the record; nothing is worked out again here.

Text names an action with a word. ← is only ever an assignment, and a change reads "was 0, now 0.1".
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isclose, prod
from string import Formatter
from typing import Any

from agents.bandits.base import Strategy
from agents.facts import ROUNDING, Backup, Credit, Error, Imagined, Move, Place, Pull, Reason, Return, Write
from agents.planners.base import Planner
from agents.planners.policy_evaluation import PolicyEvaluation
from agents.predictors.base import Predictor
from training.analysis.frames import AgentFrame
from training.engine.record import Entry, Record
from ui.text.numbers import ALMOST_0, counted, digits_apart, precise, signed
from worlds.finite import World
from worlds.grid import Grid

REASONS = {
    Reason.EXPLORED: ("explored", "It explored, on the ε coin."),
    Reason.GREEDY: ("greedy", "It exploited its best action."),
    Reason.TIED: ("a tie", "It exploited, breaking a tie at random."),
    Reason.POLICY: ("by the policy", ""),
    Reason.LIKELIEST: ("the likeliest", "It drew its likeliest action."),
    Reason.UNLIKELY: ("explored", "It explored, by softmax."),
    Reason.DRIVEN: ("driven", "This move was chosen by hand."),
    Reason.COPIED: ("copied", "It was given the first agent's move."),
    Reason.UNKNOWN: ("its own choice", ""),
}
ENDINGS = {
    "goal": ", the goal", "trap": ", a trap", "hole": ", a hole", "end": ", which ends the episode",
    "truncated": ", and ran out of steps",
}  # fmt: skip
LISTED = 6
MOST_DIGITS = 7
UNKNOWN = "?"


class _Numbers(Formatter):
    """Fills in a line's template. The format of a field says what kind of thing it is."""

    def __init__(self, world: World, digits: int, least: int) -> None:
        """The answers δ and αδ get the `least` digits, whatever the values before them need."""
        self.world, self.digits, self.least = world, digits, least

    def get_value(self, key: int | str, args: Sequence[Any], numbers: Mapping[str, Any]) -> Any:
        """A name that the note did not give shows as a question mark, since a student's notes may lack some."""
        value = numbers.get(str(key))
        if (
            key in ("delta", "step")
            and isinstance(value, float)
            and is_rounding(value, numbers.get("old", numbers.get("q", numbers.get("v"))))
        ):
            return ALMOST_0
        return float(f"{value:.{self.least}g}") if key in ("delta", "step") and isinstance(value, float) else value

    def format_field(self, value: Any, kind: str) -> str:
        symbols = self.world.symbols
        if value is None:
            return UNKNOWN
        if kind == "cell":
            return self.world.label(value)
        if kind == "action":
            return self.world.actions[value]
        if kind == "reason":
            return REASONS.get(value, (str(value),))[0]
        if kind in ("count", "pairs"):
            return counted(len(value), "state" if any(a is None for _, a in value) else "pair")
        if kind == "actions":
            return "  ".join(_first_few([f"{symbols[a]}: {precise(q, 3)}" for a, q in value.items()]))
        if kind == "list":
            return ", ".join(_first_few([precise(x, 2) for x in value[: LISTED + 1]]))
        if kind == "sum":
            terms = [f"{precise(weight, self.digits)}×{self.format_field(x, 'term')}" for _, weight, x in value]
            return " + ".join(terms if len(terms) <= LISTED else [*terms[:3], "…", terms[-1]])
        if isinstance(value, str | int):
            return str(value)
        text = precise(value, self.digits)
        return f"({text})" if kind == "term" and value < 0 else text


def _first_few(texts: list[str]) -> list[str]:
    return texts if len(texts) <= LISTED else [*texts[:LISTED], "…"]


def is_rounding(error: float, value: object) -> bool:
    """Whether an error is only what is left of a value's last digits."""
    return isinstance(value, float) and 0 < abs(error) <= ROUNDING * abs(value)


def _digits_needed(template: str, numbers: Mapping[str, object], least: int) -> int:
    """More than usual, where a line would read 20 − 20 = 0.007, or was 0.848, now 0.848."""
    value, error, old, new = numbers.get("q", numbers.get("v")), *map(numbers.get, ("delta", "old", "new"))
    if "{new}" in template and isinstance(old, float) and isinstance(new, float):
        needed = digits_apart(old, new, least)
    elif template.endswith("{delta}") and isinstance(value, float) and isinstance(error, float):
        needed = apart + 1 if (apart := digits_apart(value, value + error, least)) > least else least
    else:
        needed = least
    return needed if needed <= MOST_DIGITS else least  # a longer line would not fit


def _filled(template: str, entry: Entry, world: World, digits: int) -> str:
    numbers = _Numbers(world, _digits_needed(template, entry.numbers, digits), digits)
    try:
        return numbers.vformat(template, (), entry.numbers)
    except (LookupError, TypeError, ValueError, AttributeError) as error:  # a student's template may be malformed
        return f"{UNKNOWN} This line's template does not fit its note: {error}"


def numbers_of(entry: Entry, world: World, digits: int = 3) -> str:
    return _filled(entry.line.numbers, entry, world, digits)


def place_name(world: World, s: int, a: int | None) -> str:
    return world.label(s) if a is None else f"{world.label(s)} {world.actions[a]}"


def value_name(world: World, table: str, s: int, a: int | None) -> str:
    return f"{table}({world.label(s)})" if a is None else f"{table}({world.label(s)},{world.actions[a]})"


@dataclass(frozen=True)
class Story:
    happened: str
    why: str = ""
    formula: str = ""
    result: str = ""


def purpose(agent: AgentFrame) -> str:
    """What the agent is after, for someone who has not met the subject. It stands in for the story at step 0."""
    algorithm, world = agent.algorithm, agent.world
    if issubclass(algorithm, Strategy):
        return "The agent is looking for the machine that pays best."
    if issubclass(algorithm, Predictor | PolicyEvaluation):
        return f"The agent finds how much reward to expect from each {world.noun}."
    if issubclass(algorithm, Planner):
        return f"The agent knows the rules, and works out the best action in each {world.noun}."
    if isinstance(world, Grid) and "goal" in world.reachable_endings:
        return "The face is looking for the star, and learns by trial and error."
    return "The agent wants as much reward as it can get, and learns by trial and error."


def story(record: Record, digits: int = 3) -> Story:
    """Where a line ran several times, this tells of its last run, as the pseudocode beside it does."""
    world, latest = record.world, list(record.latest.values())
    headline = next((entry for entry in reversed(latest) if entry.line.formula), None)
    cut = next((index + 1 for index, entry in enumerate(latest) if entry is headline), len(latest))
    before, after = (
        [_filled(e.line.says, e, world, 4) for e in part if e.line.says] for part in (latest[:cut], latest[cut:])
    )
    happened, why = _happened(record)
    if not happened:
        happened, before = " ".join(before) or "The step has begun.", []
    formula = _filled(headline.line.formula, headline, world, digits) if headline else ""
    return Story(happened, " ".join([*why, *before]), formula, " ".join([*_changes(record, headline, digits), *after]))


def _happened(record: Record) -> tuple[str, list[str]]:
    world = record.world
    if move := record.first(Move):
        start, end, only_one = world.label(move.s), world.label(move.s2), len(world.actions_of(move.s)) == 1
        did = "the walk" if len(world.actions) == 1 else f"action {world.actions[move.a]}"
        went = f"led to {end}" if start != end else "left the world" if move.terminal else "stayed put"
        kind = "end" if move.terminal and world.noun != "cell" else move.ending or ""  # only a map has goals and traps
        ending = ENDINGS.get(kind, "") if start != end or not move.terminal else ""
        why = REASONS[move.reason][1] if len(record.entries) > 1 and not only_one else ""
        return f"From {start}, {did} {went}{ending}: r = {signed(move.r)}.", [why] if why else []
    if pull := record.first(Pull):
        return f"Arm {world.actions[pull.a]} paid {precise(pull.r)}.", [
            "It was pulled by hand."
        ] if pull.reason == Reason.DRIVEN else []
    return "", []


def _changes(record: Record, headline: Entry | None, digits: int) -> list[str]:
    if record.first(Backup):
        return []
    shown, move = record.shown, record.first(Move)
    error = next(iter(headline.all(Error)), None) if headline else None
    bootstraps = headline and error and {"next_q", "next_v"} & headline.numbers.keys()
    notes = ["s′ is terminal, so it is worth 0."] if bootstraps and move and move.terminal else []
    writes = record.all(Write)
    if not (changes := [write for write in writes if write.shows]):
        nothing = "No value changed, but for rounding." if any(w.change for w in writes) else "No value changed."
        return [*notes, nothing] if error and record.paused_at is None else notes

    about = error or move
    since = next((index for index, entry in enumerate(shown) if entry is headline), 0)
    own = [
        w
        for entry in shown[since:]
        if not entry.all(Imagined)
        for w in entry.all(Write)
        if about and w.s == about.s and w.a in (None, about.a)
    ]
    own = [write for write in own if write.table == own[0].table] or changes[:1]
    first, before, after = own[0], own[0].before, own[-1].after
    places = {(write.s, write.a) for write in changes} - {(first.s, first.a)}
    others = sum((a is None) == (first.a is None) for _, a in places)
    digits = digits_apart(before, after, digits)
    text = value_name(record.world, first.table, first.s, first.a)
    text += (
        f" was {precise(before, digits)}, now {precise(after, digits)}"
        if before != after
        else f" stays {precise(after, digits)}"
    )
    if others:
        text += f"; {counted(others, 'more ' + ('state' if first.a is None else 'pair'))} changed"
    if unlike := [write for write in changes if (write.a is None) != (first.a is None)]:  # an actor's, beside V
        notes.insert(0, f"{unlike[0].table} changed too.")
    return [f"{text}.", *notes]


def change_of(record: Record, table: str, place: Place, digits: int = 4) -> str:
    """The arithmetic of what this step added to one value, if it changed it."""
    terms, total = [], 0.0
    for entry in record.shown:
        for write in entry.all(Write):
            if (write.table, write.s, write.a) == (table, *place) and write.change:
                terms.append(_term(entry, write, digits))
                total += write.change
    if len(terms) != 1:
        return f"{signed(total, digits)} in {len(terms):,} updates" if terms else ""
    return f"{terms[0]} = {signed(total, digits)}" if terms[0] else signed(total, digits)


def _term(entry: Entry, write: Write, digits: int) -> str:
    """α × δ × E, where that is what the write was."""
    alpha, delta = entry.numbers.get("alpha"), entry.numbers.get("delta")
    if not (isinstance(alpha, float) and isinstance(delta, float)):
        return ""
    factors = {"α": alpha, "δ": delta}
    for credit in entry.all(Credit):
        factors = factors if credit.step == alpha * delta and not credit.of else {"step": credit.step}
        factors[credit.of or "E"] = credit.traces.get((write.s, write.a), 0.0)
    if not isclose(prod(factors.values()), write.change, abs_tol=ROUNDING * abs(write.before)):
        return ""
    shown = (f"({text})" if x < 0 else text for x in factors.values() for text in [precise(x, digits)])
    return f"{' × '.join(factors)} = {' × '.join(shown)}"


@dataclass(frozen=True)
class Listing:
    """A table of text. `places` gives the state and action that each row is about."""

    header: Sequence[str]
    rows: Sequence[Sequence[str | float]]
    places: Sequence[Place | None] = ()
    caption: str = ""


def details(record: Record) -> Listing:
    """Every update of the step, or every term of its sum."""
    if backup := record.first(Backup):
        return _prospects(record.world, backup)
    shares = [_shares(record, credit, entry) for entry in record.shown for credit in entry.all(Credit)]
    if not shares:
        return _updates(record)
    rows, places = list(shares[0].rows), list(shares[0].places)
    for more in shares[1:]:
        rows += [more.header, *more.rows]
        places += [None, *more.places]
    return Listing(shares[0].header, rows, places)


def _prospects(world: World, backup: Backup) -> Listing:
    rows: list[Sequence[str | float]] = []
    previous = None
    for a, chance, to, reward, value in backup.prospects:
        rows.append(
            (world.actions[a], chance, world.label(to), reward, value, "" if a == previous else backup.values[a])
        )
        previous = a
    return Listing(("a", "p", "s′", "r", "V(s′)", "Q(s,a)"), rows)


def _shares(record: Record, credit: Credit, entry: Entry) -> Listing:
    world = record.world
    written = {(write.s, write.a): write for write in entry.all(Write)}
    traces = sorted(credit.traces.items(), key=lambda item: -abs(item[1]))
    rows = [(place_name(world, *place), e, *_before_and_after(written.get(place))) for place, e in traces]
    what, table = ("state", "V") if any(a is None for _, a in credit.traces) else ("pair", "Q")
    table = next((write.table for write in written.values()), "value") if credit.of else table
    alpha, delta = entry.numbers.get("alpha"), entry.numbers.get("delta")
    plain = not credit.of and isinstance(alpha, float) and isinstance(delta, float) and credit.step == alpha * delta
    header = (what, f"trace {credit.of or 'E'}", f"{table} before", "α·δ·E" if plain else "change", f"{table} after")
    places = [place for place, _ in traces]
    for write in (write for other in record.shown if other is not entry for write in other.all(Write)):
        if write.table == table and write.change:  # the true online methods' last line
            below = places.index(place) + 1 if (place := (write.s, write.a)) in places else len(places)
            rows.insert(below, ("then corrected", "", *_before_and_after(write)))
            places.insert(below, place)
    return Listing(header, rows, places)


def _updates(record: Record) -> Listing:
    world = record.world
    places: list[Place | None] = []
    rows: list[Sequence[str | float]] = []
    delta: str | float = ""
    for entry in record.shown:
        for term in (term for found in entry.all(Return) for term in found.terms):
            rows.append((f"{term.name} × {precise(term.weight)}", term.value, "", "", ""))
            places.append(None)
        for fact in entry.facts:
            delta = fact.delta if isinstance(fact, Error | Imagined) else delta
        for write in entry.all(Write):
            name = value_name(world, write.table, write.s, write.a)
            shown_delta = ALMOST_0 if isinstance(delta, float) and is_rounding(delta, write.before) else delta
            rows.append((f"imagined {name}" if entry.all(Imagined) else name, shown_delta, *_before_and_after(write)))
            places.append((write.s, write.a))
    caption = f"{record.left_out:,} more lines ran than can be listed." if record.left_out else ""
    return Listing(("value", "term, δ" if None in places else "δ", "before", "change", "after"), rows, places, caption)


def _before_and_after(write: Write | None) -> tuple[str | float, ...]:
    if write is None:
        return "", 0.0, "unchanged"
    return write.before, write.change if write.shows or not write.change else ALMOST_0, write.after
