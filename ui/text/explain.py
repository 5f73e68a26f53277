"""Puts a step's record into words. Every number comes from the record; nothing is worked out again here."""

from collections.abc import Sequence
from dataclasses import dataclass
from string import Formatter
from typing import Any

from training.engine.record import Entry, Record, Write
from ui.text.numbers import counted, precise, signed
from worlds.grid import ARROWS

REASONS = {
    "explored": ("explored", "It explored, on the ε coin."),
    "greedy": ("greedy", "It exploited its best action."),
    "tied": ("a tie", "It exploited, breaking a tie at random."),
    "driven": ("driven", "This move was chosen by hand."),
    "copied": ("copied", "It was given the other agent's move."),
}
ENDINGS = {"goal": ", the goal", "trap": ", a trap", "hole": ", a hole", "truncated": ", and ran out of steps"}
LISTED = 6


class _Numbers(Formatter):
    """Fills in a line's template. The format of a field says what kind of thing it is."""

    def __init__(self, world: Any, digits: int) -> None:
        self.world, self.digits = world, digits

    def format_field(self, value: Any, kind: str) -> str:
        if kind == "cell":
            return self.world.label(value)
        if kind == "action":
            return ARROWS[value]
        if kind == "reason":
            return REASONS.get(value, (value,))[0]
        if kind == "pairs":
            return counted(len(value), "pair")
        if kind == "actions":
            return "  ".join(f"{arrow} {precise(q, 3)}" for arrow, q in zip(ARROWS, value))
        if kind == "list":
            return ", ".join([precise(x, 2) for x in value[:LISTED]] + ["…"] * (len(value) > LISTED))
        if kind == "sum":
            terms = [f"{precise(weight, 3)}×{self.format_field(x, 'term')}" for _, weight, x in value]
            return " + ".join(terms if len(terms) <= LISTED else [*terms[:3], "…", terms[-1]])
        if isinstance(value, str | int):
            return str(value)
        text = precise(value, self.digits)
        return f"({text})" if kind == "term" and value < 0 else text


def numbers_of(entry: Entry, world: Any, digits: int = 3) -> str:
    try:
        return _Numbers(world, digits).format(entry.line.numbers, **entry.numbers)
    except (LookupError, TypeError, ValueError):  # a student's own pseudocode need not match their notes
        return ", ".join(f"{name} = {value}" for name, value in entry.numbers.items())


def pair_name(world: Any, s: int, a: int, table: str = "Q") -> str:
    return f"{table}({world.label(s)},{ARROWS[a]})"


@dataclass(frozen=True)
class Story:
    happened: str
    formula: str = ""
    result: str = ""


def story(record: Record, digits: int = 3) -> Story:
    world, shown = record.world, record.shown
    by_key = {entry.line.key: entry for entry in reversed(shown)}
    if record.paused_at is not None:
        by_key |= {entry.line.key: entry for entry in shown}
    main = next((by_key[key] for key in ("delta", "backup", "improve", "best", "coin", "wait") if key in by_key), None)
    formula = ""
    if main:
        before, arrow, after = main.line.code.rpartition(" ← ")
        numbers = numbers_of(main, world, digits)
        if main.line.key == "delta" and arrow:
            formula = f"{before.split()[-1]} = {after.split(', for')[0]} = {numbers.split(': ')[-1]}"
        else:
            formula = f"{main.line.code.removeprefix('else: ')}:  {numbers}"
    remarks = [entry.numbers["remark"] for entry in shown if "remark" in entry.numbers]
    return Story(_happened(record), formula, " ".join([*_changes(record, digits), *remarks]))


def _happened(record: Record) -> str:
    world = record.world
    if move := record.numbers("move"):
        start, end = world.label(move["s"]), world.label(move["s2"])
        went = "and stayed put" if start == end else f"to {end}"
        why = REASONS.get(move["reason"], ("", ""))[1] if len(record.entries) > 1 else ""
        return f"{start} {ARROWS[move['a']]} {went}{ENDINGS.get(move['ending'], '')}: r = {signed(move['r'])}. {why}"
    if pull := record.numbers("pull"):
        coin = record.numbers("coin")
        why = "It had the highest draw." if record.numbers("draw") else "It had the highest mean + bonus."
        if coin:
            why = "The ε coin said explore." if coin["verdict"] == "explore" else "It had the highest mean."
        return f"Arm {pull['arm']} paid {pull['r']}. {'It was pulled by hand.' if pull['by_hand'] else why}"
    if backup := record.numbers("outcomes"):
        return f"Backing up {world.label(backup['s'])}, from the values that the last sweep left."
    if record.numbers("improve"):
        return "Improving the policy: each cell takes the actions that now look best."
    return "The step has begun."


def _changes(record: Record, digits: int) -> list[str]:
    if record.numbers("outcomes"):
        sweep = record.numbers("sweep")
        return [f"The sweep is over. The largest change was {precise(sweep['change'])}."] if sweep else []
    writes = [write for write in record.writes() if write.after != write.before]
    delta, move = record.numbers("delta"), record.numbers("move")
    notes = ["s′ is terminal, so it is worth 0."] if delta and move and move["terminal"] and "next_q" in delta else []
    if not writes:
        return [*notes, "No value changed."] if delta and record.paused_at is None else notes
    about = delta or move or {}
    first = next((write for write in writes if (write.s, write.a) == (about.get("s"), about.get("a"))), writes[0])
    others = len({(write.s, write.a) for write in writes}) - 1
    while digits < 17 and precise(first.before, digits) == precise(first.after, digits):
        digits += 1  # a change must never read as none
    text = f"{pair_name(record.world, first.s, first.a, first.table)}: "
    text += f"{precise(first.before, digits)} → {precise(first.after, digits)}"
    return [text + (f", and {counted(others, 'more pair')}." if others else "."), *notes]


@dataclass(frozen=True)
class Listing:
    """A table of text. `pairs` gives the (state, action) that each row is about."""

    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    pairs: Sequence[tuple[int, int] | None] = ()
    caption: str = ""


def details(record: Record) -> Listing:
    """Every update of the step, or every term of its sum."""
    world, shown = record.world, record.shown
    if backup := record.numbers("outcomes"):
        rows: list[Any] = []
        for action, chance, to, reward, value in backup["outcomes"]:
            total = "" if rows and rows[-1][-1] == action else backup["values"][ARROWS.index(action)]
            rows.append((action, chance, world.label(to), reward, value, total, action))
        return Listing(("a", "p", "s′", "r", "V(s′)", "Q(s,a)"), [row[:-1] for row in rows])

    def name(s: int, a: int) -> str:
        return f"{world.label(s)} {ARROWS[a]}"

    if shared := next((entry for entry in shown if "traces" in entry.numbers), None):
        written = {(write.s, write.a): write for write in shared.writes}
        traces = sorted(shared.numbers["traces"].items(), key=lambda item: -item[1])
        rows = [(name(*pair), e, *_before_and_after(written.get(pair))) for pair, e in traces]
        return Listing(("pair", "trace E", "Q before", "α·δ·E", "Q after"), rows, [pair for pair, _ in traces])

    pairs: list[tuple[int, int] | None] = []
    rows, delta, kind = [], "", ""
    for entry in shown:
        for term, weight, value in entry.numbers.get("terms", ()):
            rows.append((f"{term} × {precise(weight)}", value, "", "", ""))
            pairs.append(None)
        if "delta" in entry.numbers:
            delta, kind = entry.numbers["delta"], "imagined " * bool(entry.numbers.get("imagined"))
        for write in entry.writes:
            table = "" if write.table == "Q" else f"{write.table} "
            rows.append((kind + table + name(write.s, write.a), delta, *_before_and_after(write)))
            pairs.append((write.s, write.a))
    caption = f"{record.left_out:,} more lines ran than can be listed." if record.left_out else ""
    second = "term, δ" if None in pairs else "δ"
    return Listing(("pair", second, "Q before", "change", "Q after"), rows, pairs, caption)


def _before_and_after(write: Write | None) -> tuple[Any, Any, Any]:
    return (write.before, write.change, write.after) if write else ("", 0.0, "unchanged")
