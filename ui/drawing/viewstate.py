"""What the viewer has chosen to see and point at, and what the step on show has touched."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from agents.facts import Backup, Begin, Choice, Imagined, Move, NextChoice, Place, Pull, Write
from training.engine.record import Record

LAYERS = {
    "values": "Values as tints",
    "numbers": "Numbers",
    "arrows": "Greedy actions",
    "traces": "Traces as footprints",
    "move": "The last move",
    "path": "The episode's path",
}
USUAL_LAYERS = [layer for layer in LAYERS if layer != "path"]
ORDERS = {"touched": "Keep this step's rows in view", "map": "In the world's order", "met": "In the order met"}


class Spot(NamedTuple):
    """What a person points at: a state, perhaps one of its actions, and perhaps in a certain table."""

    state: int
    action: int | None = None
    table: str | None = None  # None for the agent's estimate

    @property
    def place(self) -> Place:
        return self.state, self.action


@dataclass
class ViewState:
    layers: set[str] = field(default_factory=lambda: set(USUAL_LAYERS))
    all_rows: bool = False
    order: str = "touched"
    traces_as_used: bool = False  # in the update, rather than after the decay
    path_ahead: bool = False  # whether the forward view has put the path ahead of its visit in the episode's place
    true_chances: bool = False
    painting_policy: bool = False
    limit: float | None = None  # the value with the strongest tint, where it is not each table's own
    error_limit: float | None = None  # the same, for distances from the exact values
    hover: Spot | None = None
    selected: Spot | None = None
    breakpoints: set[int] = field(default_factory=set)
    wrong: set[tuple[str, int, int | None]] = field(default_factory=set)  # where a check found a difference

    @property
    def shows_path(self) -> bool:
        return self.path_ahead or "path" in self.layers


@dataclass(frozen=True)
class Touched:
    current: Place | None = None  # (s, a)
    following: Place | None = None  # (s′, a′)
    move: Move | None = None
    focus: int | None = None  # the state to keep in view
    changes: Mapping[tuple[str, int, int | None], float] = field(default_factory=dict)  # by table, state and action
    imagined: tuple[Imagined, ...] = ()


def touched(record: Record | None) -> Touched:
    if record is None:
        return Touched()
    if pull := record.first(Pull):
        return Touched(current=(0, pull.a), focus=0)
    move, following = record.first(Move), record.first(NextChoice)
    acted = move or record.first(Choice)
    imagined = list({(step.s, step.a): step for step in record.all(Imagined)}.values())
    focus: Move | Choice | Backup | Begin | Imagined | None = acted or record.first(Backup) or record.first(Begin)
    if record.paused_at is not None and imagined:
        imagined = record.all(Imagined)[-1:]
        focus = imagined[0]
    changes: dict[tuple[str, int, int | None], float] = {}
    for write in record.all(Write):
        if write.shows:
            key = write.table, write.s, write.a
            changes[key] = changes.get(key, 0.0) + write.change
    return Touched(
        current=(acted.s, acted.a) if acted else None,
        following=(following.s, following.a) if following else None,
        move=move,
        focus=focus.s if focus else None,
        changes=changes,
        imagined=tuple(imagined),
    )
