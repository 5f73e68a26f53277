"""Which rows the tables show, and in what order. A row is a state, or a pair as the number s × actions + a."""

from collections.abc import Sequence

import numpy as np

from agents.facts import Place
from training.analysis.frames import AgentFrame
from ui.drawing.viewstate import Touched, ViewState


def all_rows(frame: AgentFrame, viewing: ViewState, by_pair: bool) -> np.ndarray:
    world, met = frame.world, frame.standing.met
    if met is None or viewing.all_rows:
        states = np.flatnonzero(world.acts_in)
    else:
        states = np.fromiter(met, np.intp, len(met))
        states = states[world.acts_in[states]]
        states = states if viewing.order == "met" else np.sort(states)
    if not by_pair:
        return states
    which, actions = world.offered[states].nonzero()
    return states[which] * len(world.actions) + actions


def touched_rows(frame: AgentFrame, step: Touched, by_pair: bool, capacity: int) -> list[int]:
    """The rows that matter, most first: those that the step changed, its own move's, and those with a trace."""
    world, width = frame.world, len(frame.world.actions)

    def rows_of(places: Sequence[Place]) -> list[int]:
        pairs = ((s, b) for s, a in places[:600] for b in world.actions_of(s) if a in (None, b))
        return list(dict.fromkeys(s * width + a if by_pair else s for s, a in pairs))

    changed = rows_of([(s, a) for _, s, a in sorted(step.changes, key=lambda key: -abs(step.changes[key]))])
    own = rows_of([place for place in (step.current, step.following) if place])
    # All the actions of the agent's state, by which to judge its choice.
    here = rows_of([(s, None) for s in (frame.standing.acts_from, step.focus) if s is not None])
    traces = frame.tables.traces
    traced = rows_of(sorted(traces, key=lambda place: -abs(traces[place])))
    first = changed if len(changed) <= capacity else changed[: capacity // 3]
    return list(dict.fromkeys([*first, *own, *here[: capacity - len(first)], *changed, *traced]))


class Seats:
    """The rows on show when they do not all fit. A row keeps its seat until one that matters more needs it."""

    def __init__(self) -> None:
        self.rows: list[int] = []
        self._last_wanted: dict[int, int] = {}
        self._turn = 0

    def fill(self, wanted: Sequence[int], rows: np.ndarray, capacity: int) -> list[int]:
        """`rows` are all that there are, and more than `capacity`."""
        self._turn += 1
        wanted = [row for row, exists in zip(wanted, np.isin(wanted, rows)) if exists][:capacity]
        self._last_wanted = {row: self._last_wanted.get(row, 0) for row in self.rows} | dict.fromkeys(
            wanted, self._turn
        )
        seated = [row for row, exists in zip(self.rows, np.isin(self.rows, rows)) if exists]
        if len(seated) != capacity:
            nearby = rows[max(0, int(rows.searchsorted(wanted[0] if wanted else 0)) - capacity // 2) :][:capacity]
            kept = seated if len(seated) < capacity else []  # so that panels that shrank to one size agree
            candidates = dict.fromkeys([*wanted, *kept, *nearby.tolist(), *rows[-capacity:].tolist()])
            seated = sorted(list(candidates)[:capacity])
        spare = sorted(range(capacity), key=lambda seat: self._last_wanted.get(seated[seat], 0))
        for seat, row in zip(spare, [row for row in wanted if row not in seated]):
            seated[seat] = row
        self.rows = seated
        return seated
