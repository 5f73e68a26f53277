"""The result files that grow with a learner's run: episodes.csv and steps.csv."""

import csv
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np

from agents.facts import Begin, Error, Fact, Imagined, Move, NextChoice
from training.engine import episodes
from training.engine.learning import CUT_OFF, Learning
from training.engine.loop import Loop
from training.engine.record import facts_of
from training.formats.names import key_cells
from worlds.names import protect

BLOCK = 1 << 18  # rows or bytes at a time


class Spool:
    """Takes rows for as long as a run lasts. Its file has no name, so even a killed run leaves nothing."""

    def __init__(self, folder: Path) -> None:
        self.file = TemporaryFile("w", encoding="utf-8", newline="", dir=folder)  # noqa: SIM115
        self.add = csv.writer(self.file, lineterminator="\n").writerow

    def contents(self) -> Iterator[bytes]:
        self.file.flush()
        with open(self.file.fileno(), "rb", closefd=False) as written:
            written.seek(0)
            yield from iter(partial(written.read, BLOCK), b"")


class Logs:
    """One learner's. It can follow a replay of the run's past, and then the run itself."""

    def __init__(self, side: Learning, folder: Path, list_episodes: bool, log_steps: bool) -> None:
        self.side = side
        self.unlisted = Spool(folder) if list_episodes else None  # the episodes past those that a run keeps
        self.steps = Spool(folder) if log_steps else None
        self.step_log = self.steps and StepLog(side, self.steps.add)

    def need_a_replay(self, side: Loop, step: int) -> bool:
        listed = side.log.listed
        some_unlisted = len(listed) >= episodes.MOST_LISTED and listed.last_steps[-1] < step
        return bool((self.steps and step) or (self.unlisted and some_unlisted))

    def follow(self, side: Loop) -> None:
        assert isinstance(side, Learning)
        self.side = side
        if unlisted := self.unlisted:
            side.on_episode = lambda *row: unlisted.add(row) if row[0] > episodes.MOST_LISTED else None
        if self.step_log:
            self.step_log.side, side.agent.note = side, self.step_log.note

    def contents(self, side: Loop, step: int) -> dict[str, Iterable[bytes]]:
        files: dict[str, Iterable[bytes]] = {}
        if self.unlisted:
            files["episodes"] = chain(_listed_rows(side.log.listed, step), self.unlisted.contents())
        if self.steps and self.step_log:
            self.step_log.flush()
            files["steps"] = self.steps.contents()
        return files

    def close(self) -> None:
        self.side.on_episode = self.side.agent.note = None
        for spool in (self.unlisted, self.steps):
            if spool:
                spool.file.close()


def _listed_rows(listed: episodes.EpisodeList, step: int) -> Iterator[bytes]:
    """Most numbers come up again and again, so each is put into words once. That is four times as fast as `csv`."""
    yield b"episode,steps,return,outcome\n"
    steps, returns, outcomes = listed.columns(bisect_right(listed.last_steps, step))
    endings = np.array([f",{outcome}\n" for outcome in episodes.OUTCOMES], object)
    for first in range(0, len(steps), BLOCK):
        block = slice(first, first + BLOCK)
        cells = [""] * (4 * len(steps[block]))
        cells[0::4] = map(repr, range(first + 1, first + 1 + len(steps[block])))
        cells[1::4], cells[2::4] = _after_commas(steps[block]), _after_commas(returns[block])
        cells[3::4] = endings[outcomes[block]].tolist()
        yield "".join(cells).encode()


def _after_commas(numbers: np.ndarray) -> list[str]:
    different, which = np.unique(numbers, return_inverse=True)
    return np.array([f",{number!r}" for number in different.tolist()], object)[which].tolist()


class StepLog:
    """Turns an agent's notes into the rows of steps.csv. A move's row waits for the update that is made for it."""

    def __init__(self, side: Learning, write: Callable[[Sequence[object]], object]) -> None:
        self.side, self.write = side, write
        self.waiting: deque[list[object]] = deque()
        self.when = (0, 0)
        self.actions = [protect(name) for name in side.world.actions]
        keys = side.world.key_names
        before = ["step", "episode", "kind", *keys, "action", "reward", *(f"next_{key}" for key in keys)]
        self.next_action_column = len(before)
        write([*before, "next_action", "terminated", "truncated", "td_error", *side.agent.log_columns])

    def note(self, key: str, /, *facts: Fact, **numbers: object) -> None:
        for fact in facts_of(key, facts, numbers):
            if isinstance(fact, Move):
                self.when = fact.step, fact.episode
                self.waiting.append(self._row("move", fact, fact.ending == CUT_OFF))
            elif isinstance(fact, NextChoice):
                self.waiting[-1][self.next_action_column] = self.actions[fact.a]
            elif isinstance(fact, Begin):
                self.flush()
            elif isinstance(fact, Imagined):
                self.write([*self._row("plan", fact, False), fact.delta])
            elif isinstance(fact, Error) and self.waiting:
                self._pass_over_those_before(fact.s)
                self.write([*self.waiting.popleft(), fact.delta, *map(numbers.get, self.side.agent.log_columns)])

    def _pass_over_those_before(self, s: int) -> None:
        """A visit can go without an update, as a later one does under first-visit Monte Carlo."""
        key = key_cells(self.side.world, s)
        while len(self.waiting) > 1 and self.waiting[0][3 : 3 + len(key)] != key:
            self.write([*self.waiting.popleft(), ""])

    def _row(self, kind: str, step: Move | Imagined, truncated: bool) -> list[object]:
        here, there = key_cells(self.side.world, step.s), key_cells(self.side.world, step.s2)
        return [*self.when, kind, *here, self.actions[step.a], step.r, *there, "", step.terminal, truncated]

    def flush(self) -> None:
        """Write the moves whose updates have not been made, with no error."""
        while self.waiting:
            self.write([*self.waiting.popleft(), ""])
