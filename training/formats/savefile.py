"""The .tracemaze format: JSON that holds what decides a run, and a fingerprint to check its replay against."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from training.engine.checkpoints import WATCHED, Pace
from training.engine.fingerprints import FORMAT_1
from training.engine.interventions import Branch, Change, MapChange, SettingChange
from training.engine.jobs import Job
from training.engine.playback import STEP_OF, ReplayDiffers
from training.engine.run import Run
from training.engine.setup import SEED, Setup, is_agent_file
from training.formats.files import write_text
from training.formats.recognition import HEAD_BYTES, begins_like_a_saved_run, check_can_save, not_a_saved_run
from training.formats.schema import LONG_NUMBER, Fields, agents_from, breakpoint_from, breakpoint_to, parse_action
from worlds.catalogue import parse_world
from worlds.errors import InputError
from worlds.grid import Grid
from worlds.slots import Slots, parse_arms
from worlds.textfile import read_bytes

SUFFIX = ".tracemaze"
VERSION = 1
MAX_BYTES = 100_000_000
MAX_STEPS = 10**12


def save_run(run: Run, path: Path, draft: object = None) -> Job[None]:
    yield from run.seal()
    setup = run.setup
    content = {
        "world": {
            "name": setup.world.name,
            "arms" if isinstance(setup.world, Slots) else "map": setup.world.to_plain().get("text"),
        },
        "agents": [{"name": spec.reference, "settings": spec.settings} for spec in setup.agents],
        "same_moves": setup.same_moves,
        "seed": setup.seed,
        "position": run.step,
        "futures": [_future_to(branch, setup) for branch in (run.branch, *run.other_branches)],
        "breakpoints": [breakpoint_to(breakpoint, setup.world) for breakpoint in run.breakpoints],
    }
    document = {"format": "tracemaze", "version": VERSION, "checksum": checksum(content), "run": content}
    text = json.dumps(document, indent=1) + "\n"
    if len(text) > MAX_BYTES:
        raise InputError(f"This run has too many map edits to save: the limit is {MAX_BYTES // 10**6} MB.")
    check_can_save(path)
    write_text(path, text)


def checksum(content: object) -> str:
    return sha256(json.dumps(content, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def _future_to(branch: Branch, setup: Setup) -> dict[str, Any]:
    changes = [
        {"after_step": c.step, "map": c.world.to_plain().get("text"), "name": c.world.name}
        if isinstance(c, MapChange)
        else {"after_step": c.step, "setting": c.name, "value": c.value, "agent": c.side}
        for c in branch.changes
    ]
    actions = {str(step): setup.world.actions[action] for step, action in branch.actions.items()}
    return {"steps": branch.end, "fingerprint": "2:" + str(branch.fingerprint), "changes": changes, "actions": actions}


@dataclass
class SavedRun:
    """A file that has been read, but whose agents have not been started."""

    name: str
    content: Fields

    @classmethod
    def read(cls, path: Path) -> "SavedRun":
        data = read_bytes(path, MAX_BYTES)
        try:
            document = json.loads(data)
        except (json.JSONDecodeError, UnicodeError, RecursionError) as error:
            if path.suffix.lower() != SUFFIX and not (data and begins_like_a_saved_run(data[:HEAD_BYTES])):
                raise not_a_saved_run(path) from error
            raise InputError(f"{path.name} is damaged, or is not a saved run: it is not whole JSON.") from error
        except ValueError as error:
            raise InputError(f"{path.name} is damaged: {LONG_NUMBER}.") from error
        if not isinstance(document, dict) or document.get("format") != "tracemaze":
            raise not_a_saved_run(path)
        fields = Fields(document, f"{path.name} is damaged")
        if (version := fields.get("version", int)) > VERSION:
            raise InputError(f"{path.name} was saved by a newer TraceMaze (format {version}). Update to open it.")
        if version != VERSION or fields.get("checksum", str) != checksum(document.get("run")):
            raise InputError(f"{path.name} is damaged: its contents do not match their checksum.")
        return cls(path.name, fields.section("run"))

    @property
    def agent_files(self) -> list[str]:
        """The Python files that opening this run would execute."""
        return [name for agent in self.content.sections("agents") if is_agent_file(name := agent.get("name", str))]

    @property
    def position(self) -> int:
        return self.content.whole("position", self.content.sections("futures", least=1)[0].whole("steps", MAX_STEPS))

    def start(self, locate: Callable[[str], str] | None = None, pace: Pace | None = WATCHED) -> Run:
        """The run at step 0. `locate` gives the file to run for each agent file, once the user has agreed to it."""
        content = self.content
        if self.agent_files and locate is None:
            raise InputError(f"{self.name} uses the code in {self.agent_files[0]}. To run it, name it with --agent.")
        place = content.section("world")
        name = place.get("name", str)
        world = parse_arms(place.get("arms", str)) if "arms" in place else parse_world(place.get("map", str), name)
        agents = agents_from(content.sections("agents", least=1, most=2), locate or str)
        setup = Setup(world, agents, int(SEED.read(content.get("seed", int))), content.get("same_moves", bool))
        branches = [_future_from(branch, setup) for branch in content.sections("futures", least=1)]
        run = Run(setup, branches[0], pace)
        run.other_branches = branches[1:]
        run.breakpoints = [breakpoint_from(fields, setup) for fields in content.sections("breakpoints")]
        return run

    def open(self, locate: Callable[[str], str] | None = None) -> Job[Run]:
        """The run where it was left, once a replay to its end has matched the fingerprint."""
        try:
            position, run = self.position, self.start(locate)
            yield from run.replay_to(run.branch.end, f"Opening {self.name}")
        except ReplayDiffers as error:
            raise self.refusal(error) from error
        yield from run.seek(position)
        return run

    def refusal(self, error: ReplayDiffers) -> InputError:
        cause = "Its agent's file may have changed since it was saved." if self.agent_files else "It may be damaged."
        return InputError(f"{self.name} cannot be opened. {error} {cause}")


def _future_from(fields: Fields, setup: Setup) -> Branch:
    end = fields.whole("steps", MAX_STEPS)
    changes = sorted((_change_from(change, setup, end) for change in fields.sections("changes")), key=STEP_OF)
    actions = {}
    for step, action in fields.get("actions", dict).items():
        if not (step.isdecimal() and len(step) < 14):
            raise fields.error(f"{step[:20]} is not a step")
        actions[int(step)] = parse_action(action, setup.world, fields)
    if not (fingerprint := fields.get("fingerprint", str)):
        raise fields.error("a fingerprint is missing")
    return Branch(changes, actions, end, fingerprint[2:] if fingerprint.startswith("2:") else FORMAT_1 + fingerprint)


def _change_from(fields: Fields, setup: Setup, end: int) -> Change:
    step = fields.whole("after_step", end)
    if "map" in fields and isinstance(setup.world, Grid):
        return MapChange(step, parse_world(fields.get("map", str), fields.get("name", str)))
    side = fields.whole("agent", len(setup.agents) - 1)
    setting = setup.agents[side].algorithm.setting(fields.get("setting", str))
    if not setting.live:
        raise fields.error(f"{setting.name} cannot change during a run")
    return SettingChange(step, setting.name, setting.read(fields.get("value", object)), side)
