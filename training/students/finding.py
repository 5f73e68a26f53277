"""Finds the agents in a student's file, and makes one. This runs in the student's process."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import cached_property
from pathlib import Path
from types import ModuleType

from agents.description import Value
from agents.learners.base import Learner
from training.engine.setup import DEFAULT_SEED
from training.students.adapter import adapt
from training.students.definitions import PICK, failures
from training.students.faults import CALL_SECONDS, LOAD_SECONDS, SeveralAgents, describe
from training.students.modules import StudentModules, ending_with
from training.students.reading.candidates import Candidate, candidates
from training.students.reading.probe import Outcome, read
from training.students.reading.subject import environment
from training.students.seeding import Seeder
from training.students.walk import world_with
from worlds.errors import InputError
from worlds.finite import World

SEARCH_SECONDS = 60.0
ADAPTER = "Check the file (F7, or the command check) for a few lines that let it be read."


class Finder:
    def __init__(self, path: Path, source: bytes, allow: Callable[[float], None]) -> None:
        self.path, self.source = path, source
        self.allow = allow  # sets how many seconds their code may take from now
        self.seeder, self.modules = Seeder(), StudentModules(path, source)
        self._outcomes: dict[Candidate, Outcome] = {}

    def append(self, code: str) -> None:
        """Go on as if the file ended with this."""
        self.source = self.modules.source = ending_with(self.source, code)
        vars(self).pop("candidates", None)

    def alive(self) -> None:
        self.allow(CALL_SECONDS)

    @contextmanager
    def unhurried(self) -> Iterator[None]:
        """For work of our own."""
        self.allow(SEARCH_SECONDS)
        yield
        self.alive()

    def describe(self, error: BaseException) -> str:
        return describe(error, self.path, self.source)

    def load(self, env: object, afresh: bool = True) -> ModuleType:
        self.allow(LOAD_SECONDS)
        if afresh:
            self.modules.forget()
        module = self.modules.run(env or environment(world_with(4)))
        self.alive()
        return module

    @cached_property
    def candidates(self) -> list[Candidate]:
        found = candidates(self.load(None))
        if PICK in failures:
            raise failures[PICK]
        return found

    def outcome(self, candidate: Candidate) -> Outcome:
        if candidate not in self._outcomes:
            self.seeder.start(0, mixing=False)
            with (
                Path(os.devnull).open("w", encoding="utf-8") as nowhere,
                redirect_stdout(nowhere),
                redirect_stderr(nowhere),
            ):
                self._outcomes[candidate] = read(self.load, candidate)
        return self._outcomes[candidate]

    def is_readable(self, candidate: Candidate) -> bool:
        if candidate.kind != "learner":
            return True
        outcome = self.outcome(candidate)
        return bool(outcome.best.reading.values) and (not outcome.best.error or outcome.error_is_theirs)

    @cached_property
    def only(self) -> Candidate:
        """The one to run, where nothing says which algorithm is wanted."""
        learners = [candidate for candidate in self.candidates if candidate.kind != "planner"]
        if not learners:
            what = (
                "a planner, which can be checked but not watched"
                if self.candidates
                else f"no agent that we can find. {ADAPTER}"
            )
            raise InputError(f"The file has {what.removesuffix('.')}.")
        readable = [candidate for candidate in learners if self.is_readable(candidate)]
        if not readable:
            outcome = self.outcome(learners[-1])
            if outcome.best.error and outcome.error_is_theirs:
                raise outcome.best.error
            problem = self.describe(outcome.best.error) if outcome.best.error else "We found no table of values in it."
            raise InputError(f"We cannot tell how to call {learners[-1].title}. {problem}\n{ADAPTER}")
        leaves = [candidate for candidate in readable if not candidate.is_base] or readable
        if len(leaves) > 1:
            raise SeveralAgents({candidate.title: candidate.pick for candidate in leaves})
        return leaves[0]

    def learner(self, candidate: Candidate, world: World | None = None, afresh: bool = True) -> type[Learner]:
        if candidate.kind == "ours":
            return getattr(self.load(world and environment(world), afresh), candidate.owner)
        reading = self.outcome(candidate).best.reading
        env = environment(world or world_with(reading.actions), reading.forms["state"])
        return adapt(reading, self.load(env, afresh))

    def create(
        self,
        candidate: Candidate,
        world: World,
        settings: Mapping[str, Value],
        seed: int = DEFAULT_SEED,
        mixing: bool = True,
    ) -> Learner:
        if candidate.kind == "learner":
            self.outcome(candidate)
        if not mixing:  # runs saved with their own seeds kept had the files beside theirs loaded under seed 0
            self.seeder.start(0, mixing)
            self.load(environment(world))
        self.seeder.start(seed, mixing)
        learner = self.learner(candidate, world, afresh=mixing)
        self.seeder.start(seed, mixing)
        return learner.start_on(world, settings, seed)
