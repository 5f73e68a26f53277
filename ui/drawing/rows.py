"""Which rows the tables show, and in what order. A row is a state, or a pair as the number s × actions + a."""

from collections.abc import Mapping, Sequence

import numpy as np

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


def touched_rows(frame: AgentFrame, step: Touched, by_pair: bool) -> list[int]:
    """The rows that the step changed or that have a trace, the most touched first, with its own move's among them."""
    world, width = frame.world, len(frame.world.actions)

    def rows_of(s: int, a: int | None) -> list[int]:
        if not world.acts_in[s]:
            return []
        return [s] if not by_pair else [s * width + b for b in (world.actions_of(s)[:1] if a is None else [a])]

    changed = sorted(step.changes, key=lambda key: -abs(step.changes[key]))
    traces: Mapping[tuple[int, int | None], float] = frame.tables.traces
    own = [place for place in (step.current, step.following) if place]
    own += [(s, None) for s in (step.focus, frame.standing.agent_at) if s is not None and s not in dict(own)]
    first = [place for place in own[:1] if any(key[1:] == place for key in changed)]
    places = [*first, *(key[1:] for key in changed), *own, *sorted(traces, key=lambda place: -abs(traces[place]))]
    return list(dict.fromkeys(row for s, a in places[:600] for row in rows_of(s, a)))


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
            candidates = dict.fromkeys([*wanted, *seated, *nearby.tolist(), *rows[-capacity:].tolist()])
            seated = sorted(list(candidates)[:capacity])
        spare = sorted(range(capacity), key=lambda seat: self._last_wanted.get(seated[seat], 0))
        for seat, row in zip(spare, [row for row in wanted if row not in seated]):
            seated[seat] = row
        self.rows = seated
        return seated
