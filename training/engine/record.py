"""The record of one step: each line the agent ran, its numbers, and each value it wrote."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from agents.description import Algorithm, Line

MOST_ENTRIES = 3000  # Monte Carlo can end an episode of a million steps


class Write(NamedTuple):
    table: str
    s: int
    a: int
    before: float
    after: float

    @property
    def change(self) -> float:
        return self.after - self.before


class Entry(NamedTuple):
    line: Line
    numbers: dict[str, Any]
    writes: list[Write]


@dataclass
class Record:
    world: Any
    entries: list[Entry] = field(default_factory=list)
    left_out: int = 0
    paused_at: int | None = None  # the entry after which `tables` was taken, when the step is read line by line
    tables: Any = None

    @property
    def shown(self) -> list[Entry]:
        """The entries that have run, as far as the reader has got."""
        return self.entries if self.paused_at is None else self.entries[: self.paused_at + 1]

    def numbers(self, key: str) -> dict[str, Any] | None:
        return next((entry.numbers for entry in self.shown if entry.line.key == key), None)

    def writes(self) -> list[Write]:
        return [write for entry in self.shown for write in entry.writes]


class _WatchedRow(list[float]):
    """A copy of a table's row that passes each write on, and reports it."""

    owner: "WatchedTable"
    s: int

    def __setitem__(self, a: Any, value: Any) -> None:
        self.owner.writes.append(Write(self.owner.name, self.s, a, self[a], value))
        self.owner.rows[self.s][a] = value
        super().__setitem__(a, value)


class WatchedTable:
    """Stands in for a table during a recorded step, so agents need no code to report what they change."""

    def __init__(self, name: str, rows: list[list[float]], writes: list[Write]) -> None:
        self.name, self.rows, self.writes = name, rows, writes
        self._watched: dict[int, _WatchedRow] = {}

    def __getitem__(self, s: int) -> list[float]:
        if s not in self._watched:
            self._watched[s] = row = _WatchedRow(self.rows[s])
            row.owner, row.s = self, s
        return self._watched[s]

    def __iter__(self) -> Iterator[list[float]]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)


@contextmanager
def recording(agent: Algorithm, record: Record, watched: list[str], tables: Callable[[], Any]) -> Iterator[None]:
    """Fill a record with what the agent does inside the block. `watched` names its tables of values."""
    lines = {line.key: line for line in agent.pseudocode}
    writes: list[Write] = []

    def note(key: str, /, writes_made: tuple[Write, ...] = (), **numbers: Any) -> None:
        if len(record.entries) < MOST_ENTRIES:
            record.entries.append(Entry(lines.get(key) or Line(key, key), numbers, [*writes, *writes_made]))
            if record.paused_at == len(record.entries) - 1:
                record.tables = tables()
        else:
            record.left_out += 1
        writes.clear()

    real = {name: getattr(agent, name) for name in watched}
    agent.note = note
    for name, rows in real.items():
        setattr(agent, name, WatchedTable(name, rows, writes))
    try:
        yield
        if writes:
            note("update")
    finally:
        agent.note = None
        for name, rows in real.items():
            setattr(agent, name, rows)
