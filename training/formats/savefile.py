"""The .tracemaze format: a zip with what decides a run, and with its state. docs/saved-runs.md describes it."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from agents.description import Algorithm
from agents.registry import find_algorithm
from training.engine.checkpoints import WATCHED, Pace
from training.engine.jobs import Job
from training.engine.loop import ReplayDiffers
from training.engine.run import Run
from training.engine.setup import Setup, is_agent_file
from training.formats import archive
from training.formats.draft import draft_from, draft_to
from training.formats.files import replacing
from training.formats.format1 import migrate
from training.formats.history import StandInRun, checkpoints_from, hand_to_the_code, history_of, restore_logs
from training.formats.members import Members
from training.formats.recipe import MAX_STEPS, future_from, recipe_of, setup_from
from training.formats.recognition import (
    FIRST_MEMBER,
    HEAD_BYTES,
    RUN,
    SUFFIX,
    begins_like_a_saved_run,
    not_a_saved_run,
)
from training.formats.schema import LONG_NUMBER, Fields, breakpoint_from
from training.students.faults import AgentError
from training.students.loading import find_agent
from training.students.stored import file_name, is_stand_in, stand_in_for
from worlds.errors import InputError
from worlds.grid import Grid
from worlds.textfile import read_bytes

VERSION = 2
Locate = Callable[[str], str]  # from the name of an agent's file in a saved run, to the file that the user lets run


def save_run(run: Run, path: Path, draft: Grid | None = None) -> Job[None]:
    """`draft` is a map that the user is still working on, and need not be fit to run."""
    RUN.check_can_write(path)
    saved = yield from SavedRun.of(run, path.name, draft)
    document = {"format": "tracemaze", "version": VERSION, "run": saved.content.values}
    members = {FIRST_MEMBER.decode(): json.dumps(document, indent=1).encode(), **saved.members.contents}
    if sum(map(len, members.values())) > archive.MAX_BYTES:
        raise InputError(f"This run is too large to save: the limit is {archive.MAX_BYTES // 10**6} MB.")
    RUN.check_can_write(path)  # again, since getting ready may have taken a while
    with replacing(path, "wb") as file:
        file.write(archive.zipped(members))


@dataclass
class SavedRun:
    """A file that has been read, but whose agents have not been started."""

    name: str
    content: Fields
    members: Members

    @classmethod
    def of(cls, run: Run, name: str, draft: Grid | None = None) -> Job["SavedRun"]:
        members = Members()
        yield from run.seal()
        history = yield from history_of(run, members)
        yield from run.seal()  # finding that a replay differs may have moved the end
        content = recipe_of(run, members) | {"history": history}
        if draft:
            content["draft"] = members.add_state("worlds", draft_to(draft))
        return cls(name, Fields(content, f"{name} is damaged"), members)

    @classmethod
    def read(cls, path: Path) -> "SavedRun":
        data, members = read_bytes(path, archive.MAX_BYTES), Members()
        if path.suffix.lower() != SUFFIX and not (data and begins_like_a_saved_run(data[:HEAD_BYTES])):
            raise not_a_saved_run(path)
        if data.startswith(b"PK"):
            try:
                members = Members(archive.unzipped(data))
            except ValueError as error:
                raise InputError(f"{path.name} is damaged: {error}.") from error
            data = members.contents.get(FIRST_MEMBER.decode(), b"null")
        document = _document(data, path)
        if (version := document.get("version", int)) > VERSION:
            raise InputError(f"{path.name} was saved by a newer TraceMaze (format {version}). Update to open it.")
        if version < 1 or (version == 1) == bool(members.contents):
            raise document.error(f"it is not laid out as format {version} is")
        return cls(path.name, migrate(document, members) if version == 1 else document.section("run"), members)

    @property
    def agent_files(self) -> list[str]:
        """The Python files whose code this run's agents are."""
        return [name for agent in self.content.sections("agents") if is_agent_file(name := agent.get("name", str))]

    @property
    def has_state(self) -> bool:
        """Whether it opens with no replay and no student's code, and holds that code's text. Format 1 does not."""
        return "history" in self.content

    @property
    def end(self) -> int:
        return self.content.sections("futures", least=1)[0].whole("steps", MAX_STEPS)

    @property
    def position(self) -> int:
        return self.content.whole("position", self.end)

    @cached_property
    def draft(self) -> Grid | None:
        if "draft" not in self.content:
            return None
        with self._reading():
            return draft_from(self.members.state(self.content.get("draft", str), self.content))

    def needs_code(self) -> InputError:
        return InputError(f"{self.name} uses the code in {self.agent_files[0]}. To run it, name it with --agent.")

    def open(self, locate: Locate | None = None) -> Job[Run]:
        """The run where it was left. Without `locate`, no student's code runs, and their run is on a stand-in."""
        return self._at_position(self.at_end(locate))

    def open_with_code(self, folder: Path | None = None) -> Job[Run]:
        """As `open`, running the stored text. It imports from its own folder, or from this one if that is gone."""
        return self._at_position(self._at_end(self._setup(partial(self._stored_code, folder)), WATCHED))

    def at_end(self, locate: Locate | None = None, pace: Pace = WATCHED) -> Job[Run]:
        return (yield from self._at_end(self._setup(self._finder(locate)), pace))

    def start(self, locate: Locate | None = None) -> Run:
        """The recipe alone, at step 0."""
        return self._start(self._setup(self._finder(locate)), WATCHED)

    # Agents

    def _setup(self, student: Callable[[Fields], type[Algorithm]]) -> Setup:
        def find(agent: Fields) -> type[Algorithm]:
            return student(agent) if is_agent_file(name := agent.get("name", str)) else find_algorithm(name)

        with self._reading():
            return setup_from(self.content, self.members, find)

    def _finder(self, locate: Locate | None) -> Callable[[Fields], type[Algorithm]]:
        if locate:
            return lambda agent: find_agent(locate(agent.get("name", str)))
        if self.agent_files and not self.has_state:
            raise self.needs_code()
        return self._stand_in

    def _code(self, agent: Fields) -> bytes:
        return self.members.get(agent.get("code", str), agent)

    def _stand_in(self, agent: Fields) -> type[Algorithm]:
        description = self.members.state(agent.get("description", str), agent)
        return stand_in_for(agent.get("name", str), self._code(agent), description)

    def _stored_code(self, folder: Path | None, agent: Fields) -> type[Algorithm]:
        from training.students.remote import load_agent

        path = Path(name := agent.get("name", str))
        if not (path.is_absolute() and path.parent.is_dir()):
            path = (folder or Path()) / file_name(name)
        return load_agent(path, self._code(agent))

    # Runs

    def _start(self, setup: Setup, pace: Pace) -> Run:
        content = self.content
        branches = [future_from(future, setup, self.members) for future in content.sections("futures", least=1)]
        if self.has_state and not branches[0].end:
            branches[0].fingerprint = None
        with self._reading():
            run = (StandInRun if is_stand_in(setup) else Run)(setup, branches[0], pace)
        run.other_branches = branches[1:]
        run.breakpoints = [breakpoint_from(fields, setup) for fields in content.sections("breakpoints")]
        return run

    def _at_end(self, setup: Setup, pace: Pace) -> Job[Run]:
        cause = "Its agent's file may have changed since it was saved." if self.agent_files else "It may be damaged."
        if self.has_state:
            run = self._start(setup, pace)
            try:
                with self._reading():
                    yield from self._restore(run)
                return run
            except AgentError as error:  # a replay can still rebuild what a student's agent could not take
                run.close()
                cause = f"Nor can its agent take the saved state. {str(error).splitlines()[-1]}"
        try:
            run = self._start(setup, pace)
            yield from run.replay_to(run.branch.end, f"Opening {self.name}")
        except ReplayDiffers as error:
            raise InputError(f"{self.name} cannot be opened. {error} {cause}") from error
        return run

    def _restore(self, run: Run) -> Job[None]:
        history = self.content.section("history")
        stored = checkpoints_from(history, run, self.members)
        if run.setup.runs_user_code and not isinstance(run, StandInRun):
            stored = hand_to_the_code(run, stored)
        run.branch.fingerprint = None  # the stored state is the truth, and replays are held against it
        assert run.checkpoints
        run.checkpoints.pinned.add(self.position)  # its tables must open even if no replay agrees
        run.take_up(stored, history.whole("lost_until", run.branch.end))
        restore_logs(history, run, self.members)
        yield from run.replay_to(run.branch.end)
        for side in run.loop.sides:
            for sheet in side.tables().numbers:
                if sheet.array.shape != side.world.offered.shape[: 2 if sheet.table.by == "pair" else 1]:
                    raise history.error(f"its table {sheet.table.attribute} does not fit its world")

    def _at_position(self, opening: Job[Run]) -> Job[Run]:
        position, run = self.position, (yield from opening)
        with self._reading():
            yield from run.seek(position)
        return run

    @contextmanager
    def _reading(self) -> Iterator[None]:
        """A stored state may hold anything, and what does not fit fails wherever it is first used."""
        try:
            yield
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError) as error:
            raise self.content.error(f"what it holds does not fit together ({error!r:.100})") from error


def _document(data: bytes, path: Path) -> Fields:
    try:
        document = json.loads(data)
    except (json.JSONDecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"{path.name} is damaged, or is not a saved run: it is not whole JSON.") from error
    except ValueError as error:
        raise InputError(f"{path.name} is damaged: {LONG_NUMBER}.") from error
    if not isinstance(document, dict) or document.get("format") != "tracemaze":
        raise not_a_saved_run(path)
    return Fields(document, f"{path.name} is damaged")
