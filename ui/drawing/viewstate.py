"""What the viewer has chosen to see and point at, and what the step on show has touched."""

from dataclasses import dataclass, field

from training.engine.record import Record

Spot = tuple[int, int | None]  # a state, and perhaps one of its actions

LAYERS = {
    "values": "Q as wedges",
    "numbers": "Numbers",
    "arrows": "Greedy arrows",
    "traces": "Traces as footprints",
    "move": "The last move",
}


@dataclass
class ViewState:
    layers: set[str] = field(default_factory=lambda: set(LAYERS))
    all_rows: bool = False
    true_chances: bool = False
    limit: float | None = None  # the value with the strongest tint, where it is not each table's own largest
    hover: Spot | None = None
    selected: Spot | None = None
    breakpoints: set[int] = field(default_factory=set)
    wrong: set[tuple[str, int, int]] = field(default_factory=set)  # the cells at which a check found a difference


@dataclass(frozen=True)
class Touched:
    current: tuple[int, int] | None = None  # (s, a)
    following: tuple[int, int] | None = None  # (s′, a′)
    focus: int | None = None  # the state to keep in view
    changed: frozenset[tuple[str, int, int]] = frozenset()
    imagined: tuple[tuple[int, int, int], ...] = ()


def touched(record: Record | None) -> Touched:
    if record is None:
        return Touched()
    if pull := record.numbers("pull"):
        return Touched(focus=pull["arm"] - 1)
    move, following = record.numbers("move") or record.numbers("choose"), record.numbers("choose_next")
    backup = record.numbers("outcomes")
    imagined = [(n["s"], n["a"], n["s2"]) for _, n, _ in record.shown if n.get("imagined")]
    if record.paused_at is not None:
        imagined = imagined[-1:]
    focus = move["s"] if move else backup["s"] if backup else None
    return Touched(
        current=(move["s"], move["a"]) if move else None,
        following=(following["s"], following["a"]) if following else None,
        focus=imagined[0][0] if imagined and record.paused_at is not None else focus,
        changed=frozenset((write.table, write.s, write.a) for write in record.writes() if write.after != write.before),
        imagined=tuple(dict.fromkeys(imagined)),
    )
