"""The record of one step: each line the agent ran, what it found, and each value it wrote."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar, cast

from agents.description import DELTA_KEY, STEP_SIZE_KEY, UPDATE_KEY, Algorithm, Line, Note
from agents.facts import Error, Fact, Write
from training.engine.sheets import Tables
from worlds.finite import World

MOST_ENTRIES = 3000  # Monte Carlo can end an episode of a million steps
F = TypeVar("F", bound=Fact)


class Entry(NamedTuple):
    line: Line
    facts: Sequence[Fact]
    numbers: Mapping[str, object]  # for the line's templates, and for nothing else

    def all(self, kind: type[F]) -> list[F]:
        return [fact for fact in self.facts if isinstance(fact, kind)]


@dataclass
class Record:
    world: World
    entries: list[Entry] = field(default_factory=list)
    left_out: int = 0
    paused_at: int | None = None  # the entry after which `tables` was taken, when the step is read line by line
    tables: Tables | None = None

    @property
    def shown(self) -> list[Entry]:
        """The entries that have run, as far as the reader has got."""
        return self.entries if self.paused_at is None else self.entries[: self.paused_at + 1]

    @property
    def latest(self) -> dict[str, Entry]:
        """Each line's last entry, in the order in which those ran."""
        latest: dict[str, Entry] = {}
        for entry in self.shown:
            latest.pop(entry.line.key, None)
            latest[entry.line.key] = entry
        return latest

    def all(self, kind: type[F]) -> list[F]:
        return [fact for entry in self.shown for fact in entry.all(kind)]

    def first(self, kind: type[F]) -> F | None:
        return next((fact for entry in self.shown for fact in entry.facts if isinstance(fact, kind)), None)

    def line_of(self, kind: type[Fact]) -> int | None:
        """The index of the first entry with such a fact, whether or not the reader has got to it."""
        return next((index for index, entry in enumerate(self.entries) if entry.all(kind)), None)


def facts_of(key: str, facts: Sequence[Fact], numbers: Mapping[str, Any]) -> Sequence[Fact]:
    """A learner gives its error as plain numbers, so that its file needs no import for it."""
    if key == DELTA_KEY and "s" in numbers and "delta" in numbers:
        return (*facts, Error(numbers["s"], numbers.get("a"), numbers["delta"]))
    return facts


class _WatchedList(list[float]):
    """A copy of a list of values that passes each write on, and reports it."""

    def __init__(self, real: list[float], report: Callable[[int, float, float], None]) -> None:
        super().__init__(real)
        self.real, self.report = real, report

    def __setitem__(self, index: Any, value: Any) -> None:
        self.report(index, self[index], value)
        self.real[index] = value
        super().__setitem__(index, value)


class WatchedTable:
    """Stands in for a table during a recorded step, so agents need no code to report what they change."""

    def __init__(self, name: str, rows: list[list[float] | float], writes: list[Write]) -> None:
        self.name, self.rows, self.writes = name, rows, writes
        self._watched: dict[int, _WatchedList] = {}

    def __getitem__(self, s: int) -> list[float] | float:
        if not isinstance(row := self.rows[s], list):
            return row
        if s not in self._watched:
            self._watched[s] = _WatchedList(row, lambda *write: self.writes.append(Write(self.name, s, *write)))
        return self._watched[s]

    def __setitem__(self, s: int, value: float) -> None:
        self.writes.append(Write(self.name, s, None, cast(float, self.rows[s]), value))
        self.rows[s] = value

    def __iter__(self) -> Iterator[list[float] | float]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)


@contextmanager
def reporting(agent: Algorithm, report: Note) -> Iterator[None]:
    """Inside the block, `report` gets the agent's notes, each with the writes made since the one before."""
    writes: list[Write] = []

    def note(key: str, /, *facts: Fact, **numbers: object) -> None:
        made, writes[:] = writes[:], []
        report(key, *facts, *made, **numbers)

    # Arrays, and the tables of an agent in another process, report their own writes.
    names = [table.attribute for table in agent.tables if table.role == "values"]
    real = {name: rows for name in names if isinstance(rows := vars(agent).get(name), list)}
    agent.listen(note)
    for name, rows in real.items():
        setattr(agent, name, WatchedTable(name, rows, writes))
    try:
        yield
        if writes:
            note(UPDATE_KEY)
    finally:
        agent.listen(None)
        for name, rows in real.items():
            setattr(agent, name, rows)


class Recorder:
    """Fills a record from an agent's notes."""

    def __init__(self, agent: Algorithm, record: Record, tables: Callable[[], Tables]) -> None:
        self.record, self.tables = record, tables
        self.lines = {line.key: line for line in agent.pseudocode_for(agent.current_settings())}
        self.settings = {setting.attribute: getattr(agent, setting.attribute) for setting in agent.settings}
        self.error: Mapping[str, object] = {}  # the numbers of the latest δ, which the lines after it may use

    def note(self, key: str, /, *facts: Fact, **numbers: object) -> None:
        record = self.record
        if len(record.entries) >= MOST_ENTRIES:
            record.left_out += 1
            return
        if key == DELTA_KEY:
            self.error = numbers
        elif key == STEP_SIZE_KEY and "alpha" in numbers:
            self.settings["alpha"] = numbers["alpha"]
        known = {**self.settings, **self.error}
        if write := next((fact for fact in facts if isinstance(fact, Write)), None):
            known |= {"old": write.before, "new": write.after}
        for fact in facts:
            if not isinstance(fact, Write):
                known |= vars(fact)
        line = self.lines.get(key) or Line(key, key)
        record.entries.append(Entry(line, facts_of(key, facts, numbers), known | numbers))
        if record.paused_at == len(record.entries) - 1:
            record.tables = self.tables()
