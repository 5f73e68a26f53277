"""The child process in which a student's code runs, so that nothing it does can stall or end the app."""

import io
import os
import pickle
import signal
import sys
import time
import traceback
from collections import deque
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from pathlib import Path
from threading import Thread, main_thread
from typing import Any

from agents.description import Value
from agents.facts import Fact
from agents.learners.base import Learner
from training.engine.record import WatchedTable, reporting
from training.engine.sheets import as_array
from training.engine.workers import die_with
from training.students.adapter import Adapter
from training.students.checking.report import Report, Request
from training.students.faults import SeveralAgents, describe, locate
from training.students.finding import Finder
from training.students.foreign import DESCRIPTION
from training.students.state.keeper import StateKeeper
from worlds.finite import World

MOST_MEMORY, LARGEST_FILE = 4 << 30, 100_000_000


def serve(pipe: Any, lifeline: Any, path: Path, source: bytes) -> None:
    die_with(lifeline)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # one sent to the whole group must leave the parent a run to save
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # on Windows, a pipe's own encoding has no δ
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    sys.argv[:] = [str(path)]  # or their argparse would read our flags
    os.environ["MPLBACKEND"] = "agg"  # so that plt.show() does not wait for anyone
    host = Host(pipe, path, source)
    Thread(target=host.watch_the_clock, daemon=True).start()
    host.answer()


def confine(scratch: Path) -> None:
    """Against accidents, such as a flood of output or a list that grows for ever. It is no sandbox."""
    os.chdir(scratch)
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in (1, 2):
        os.dup2(nowhere, stream)
    if sys.platform == "linux":
        import resource

        for kind, most in ((resource.RLIMIT_DATA, MOST_MEMORY), (resource.RLIMIT_FSIZE, LARGEST_FILE)):
            with suppress(ValueError):  # the limit is already lower
                resource.setrlimit(kind, (most, most))


class Host:
    """Answers requests from `remote.Child`. A request names one of the methods under Requests."""

    agent: Any
    keeper: StateKeeper

    def __init__(self, pipe: Any, path: Path, source: bytes) -> None:
        self.pipe, self.path, self.source = pipe, path, source
        self.finder = Finder(path, source, self._allow)
        self.deadline: tuple[float, float] | None = None  # when the current request must be done, and its allowance

    def answer(self) -> None:
        """Until the parent says to resume, which it does only after a note."""
        while True:
            try:
                request, arguments, seconds = self.pipe.recv()
            except (EOFError, OSError):
                os._exit(0)
            if request == "resume":
                return
            self._allow(seconds)
            try:
                reply = pickle.dumps(("done", getattr(self, request)(*arguments)))
            except SeveralAgents as error:
                reply = pickle.dumps(("several", error.picks))
            except BaseException as error:
                reply = pickle.dumps(("failed", describe(error, self.path, self.source)))
            self.deadline = None
            self.pipe.send_bytes(reply)

    def watch_the_clock(self) -> None:
        while not ((deadline := self.deadline) and time.monotonic() > deadline[0]):
            time.sleep(0.1)
        frames = traceback.extract_stack(sys._current_frames()[main_thread().ident or 0])
        problem = f"It was still running after {deadline[1]:g} seconds, and was stopped. Is this an endless loop?"
        self.pipe.send(("stopped", f"{locate(list(frames), self.path, self.source)}\n{problem}"))
        os._exit(0)

    def _allow(self, seconds: float) -> None:
        self.deadline = time.monotonic() + seconds, seconds

    def _forward(self, key: str, /, *facts: Fact, **numbers: object) -> None:
        """Send a note to the parent, which may read the tables before the next line runs."""
        deadline = self.deadline
        self.pipe.send(("note", (key, facts, numbers)))
        self.answer()
        self.deadline = deadline and (time.monotonic() + deadline[1], deadline[1])

    # Requests

    def description(self) -> dict[str, Any]:
        learner = self.finder.learner(self.finder.only)
        described = {name: getattr(learner, name) for name in DESCRIPTION}
        return described | {
            "title": getattr(learner, "title", learner.__name__),
            "fixed_settings": learner.fixed_settings,
            "has_own_policy": learner.policy is not Learner.policy,
        }

    def create(self, world: World, settings: dict[str, Value], seed: int, mixing: bool) -> None:
        self.agent = self.finder.create(self.finder.only, world, settings, seed, mixing)
        self.keeper = StateKeeper(self.agent, self.finder.modules)

    def examine(self, request: Request, scratch: Path) -> Report:
        from training.students.checking.examination import examine

        confine(scratch)
        return examine(self.finder, request)

    def call(self, method: str, arguments: tuple[Any, ...], noting: bool) -> tuple[Any, str]:
        agent = self.agent
        with reporting(agent, self._forward) if noting else nullcontext():
            result = getattr(agent, method)(*arguments)
        self.keeper.flush_files()
        return result, agent.reason

    def read(self, attribute: str) -> Any:
        value = getattr(self.agent, attribute)
        if callable(value):
            rows = as_array(self.read(self.agent.tables[0].attribute)).tolist()
            chances = value()
            return {row: [*map(float, chances(list(row)))] for row in map(tuple, rows)}
        if isinstance(value, Mapping):
            return dict(value)
        return list(value) if isinstance(value, WatchedTable | deque) else value

    def snapshot(self) -> bytes:
        return self.keeper.snapshot()

    def restore(self, snapshot: bytes) -> None:
        self.keeper.restore(snapshot)

    def plain_state(self) -> dict[str, Any] | None:
        return self.keeper.plain_state()

    def take_plain_state(self, state: dict[str, Any], edited: bool) -> None:
        made_anew = dict(vars(self.agent.student)) if edited and isinstance(self.agent, Adapter) else {}
        self.keeper.take_plain_state(state, edited)
        for name, value in made_anew.items():  # the edit may have added attributes
            vars(self.agent.student).setdefault(name, value)
