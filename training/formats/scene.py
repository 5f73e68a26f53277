"""A card's scene: its world, agents, moves, changes and breakpoints. It is read from a lesson, and written into one."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from agents.description import Algorithm
from agents.registry import ALGORITHMS
from training.engine.breakpoints import Breakpoint
from training.engine.fingerprints import fingerprint
from training.engine.interventions import Branch, Change, MapChange, SettingChange
from training.engine.jobs import Job
from training.engine.playback import STEP_OF
from training.engine.run import Run, play_again
from training.engine.setup import SEED, AgentSpec, Setup, is_agent_file
from training.formats.hand_typed import spelled_as, typed_action, typed_breakpoint
from training.formats.policyfile import with_policy_read
from training.formats.recipe import MAX_STEPS
from training.formats.schema import Fields, breakpoint_to
from training.formats.typed_world import typed_world
from training.students.loading import find_agent
from worlds.catalogue import BUILT_IN, load_world, parse_world
from worlds.errors import InputError
from worlds.finite import World
from worlds.grid import Grid
from worlds.gymtasks import GYM_PREFIX
from worlds.slots import Slots
from worlds.testbed import TESTBED, NormalArms, read_testbed

WORLD_NAMES = ("world", "map", "arms", TESTBED)
OF_ONE_WORLD = ("map_name", "moves", "changes", "breakpoints")
SCENE_NAMES = (*WORLD_NAMES, *OF_ONE_WORLD, "agents", "seed", "same_moves")

FindFile = Callable[[str], type[Algorithm]]  # runs the agent's file that a lesson names


def scene_after(before: Mapping[str, object], own: Mapping[str, object]) -> dict[str, object]:
    """A card keeps what it does not name, except what belongs to a world or to agents that it replaces."""
    dropped = {*WORLD_NAMES, *OF_ONE_WORLD} if own.keys() & set(WORLD_NAMES) else set()
    if isinstance(agents := own.get("agents"), list):
        dropped |= {"changes", "same_moves"} if len(agents) == 1 else {"changes"}
    kept = {name: value for name, value in before.items() if name not in dropped}
    return {name: value for name, value in {**kept, **own}.items() if name in SCENE_NAMES}


def agent_files(scene: Fields) -> list[str]:
    names = (agent.get("name", str) for agent in scene.sections("agents"))
    return [name for name in names if is_agent_file(name)]


def read_scene(scene: Fields, file: Path, find_file: FindFile | None) -> tuple[Setup, Branch, list[Breakpoint]]:
    if (files := agent_files(scene)) and find_file is None:
        raise scene.error(f"it uses the code in {files[0]}, which has not been allowed to run")
    seed = int(SEED.read(scene.get("seed", object, SEED.default)))
    world = _world(scene, file, seed)
    agents = scene.sections("agents") or [Fields({"name": _usual_agent(world)}, scene.where)]
    specs = tuple(_agent(agent, find_file or find_agent, world, file.parent) for agent in agents)
    setup = Setup(world, specs, seed, scene.get("same_moves", bool, False))
    setup.check()
    changes = sorted((_change(fields, setup, file) for fields in scene.sections("changes")), key=STEP_OF)
    breakpoints = [typed_breakpoint(fields, setup) for fields in scene.sections("breakpoints")]
    return setup, Branch(changes, _moves(scene, world)), breakpoints


def typed_side(fields: Fields, setup: Setup) -> int:
    """Agents are numbered from 1."""
    if not 1 <= (number := fields.get("agent", int, 1)) <= len(setup.agents):
        raise fields.error(f"there is no agent {str(number)[:30]}")
    return number - 1


def _world(scene: Fields, file: Path, seed: int) -> World:
    if TESTBED in scene:
        (testbed := scene.section(TESTBED)).only(["arm-mean", "drift"])
        return read_testbed(testbed.values)
    if any(str(scene.values.get(name)).strip().lower() == TESTBED for name in ("world", "arms")):
        return read_testbed({})
    if "map_name" in scene:
        return parse_world(scene.get("map", str), scene.get("map_name", str))
    return typed_world(scene, file, seed)


def _usual_agent(world: World) -> str:
    if isinstance(world, Slots):
        return "action-value" if isinstance(world, NormalArms) else "epsilon-greedy"
    return "sarsa-lambda"


def _agent(fields: Fields, find_file: FindFile, world: World, folder: Path) -> AgentSpec:
    fields.only(["name", "settings"])
    name = fields.get("name", str)
    algorithm = find_file(name) if is_agent_file(name) else find_agent(spelled_as(name, ALGORITHMS))
    known = [setting.name for setting in algorithm.settings]
    typed = fields.get("settings", dict, {})
    settings = {spelled_as(setting, known): value for setting, value in typed.items()}
    if len(settings) < len(typed):
        raise fields.error(f"a setting of {name} is given twice")
    return AgentSpec.of(algorithm, with_policy_read(settings, world, folder), world)


def _moves(scene: Fields, world: World) -> dict[int, int]:
    """A list is of the first steps, and a table is by step."""
    if not (isinstance(typed := scene.values.get("moves"), dict) and typed):
        return {step: typed_action(move, world, scene) for step, move in enumerate(scene.get("moves", list, []), 1)}
    for step in typed:
        if not (step.isdecimal() and len(step) < 14 and int(step)):
            raise scene.error(f"moves are by step, from 1, and {step[:20]} is not a step")
    return {int(step): typed_action(move, world, scene) for step, move in typed.items()}


def _change(fields: Fields, setup: Setup, file: Path) -> Change:
    step = fields.whole("after", MAX_STEPS)
    if "map" in fields:
        fields.only(["after", "map"])
        world = parse_world(fields.get("map", str), file.stem)
        if (world.kind, world.actions) != (setup.world.kind, setup.world.actions):
            raise fields.error(f"the map after step {step:,} has other actions")
        return MapChange(step, world)
    fields.only(["after", "agent", "setting", "value"])
    algorithm = setup.agents[side := typed_side(fields, setup)].algorithm
    setting = algorithm.setting(spelled_as(fields.get("setting", str), (each.name for each in algorithm.settings)))
    if not setting.live:
        raise fields.error(f"{setting.name} cannot change during a run")
    typed = with_policy_read({setting.name: fields.get("value", object)}, setup.world, file.parent)
    return SettingChange(step, setting.name, setting.read(typed[setting.name]), side)


# Writing


def scene_of(run: Run, folder: Path) -> Job[dict[str, object]]:
    """All that decides the run, so that it owes nothing to a card before it. `folder` is the lesson's."""
    setup, changes = yield from _simplified(run)
    world, actions = setup.world, dict(sorted(run.branch.actions.items()))
    moves = {str(step): world.actions[action] for step, action in actions.items()}
    scene = _world_to(world) | {"seed": setup.seed}
    if len(setup.agents) > 1:
        scene["same_moves"] = setup.same_moves
    lists = {
        "moves": list(moves.values()) if list(actions) == list(range(1, len(actions) + 1)) else moves,
        "agents": [_agent_to(spec, world, folder) for spec in setup.agents],
        "changes": [_change_to(change) for change in changes],
        "breakpoints": [_breakpoint_to(point, setup) for point in run.breakpoints if _is_in(point, world)],
    }
    return scene | {name: entries for name, entries in lists.items() if entries}


def _simplified(run: Run) -> Job[tuple[Setup, list[Change]]]:
    """A map that was drawn, or a slider that was moved, before the first step goes into the setup.

    That can change the luck of the start, so it is done only if the run then comes out the same."""
    setup, changes = run.setup, run.branch.changes
    early = run.changes_until(0)
    if not early or run.loop.halted:
        return setup, changes
    agents = list(setup.agents)
    for change in early:
        if isinstance(change, MapChange):
            setup = replace(setup, world=change.world)
        else:
            agents[change.side] = agents[change.side].changed({change.name: change.value})
    setup, later = replace(setup, agents=tuple(agents)), changes[len(early) :]
    with suppress(InputError):
        again = yield from play_again(setup, Branch(later, run.branch.actions, run.step), [])
        again.close()
        if fingerprint(again.loop) == fingerprint(run.loop):
            return setup, later
    return run.setup, changes


def _world_to(world: World) -> dict[str, object]:
    if isinstance(world, NormalArms):
        return {TESTBED: dict(world.to_plain())}
    if isinstance(world, Slots):
        return {"arms": list(world.chances)}
    has_name = world.name in BUILT_IN or world.name.startswith(GYM_PREFIX)
    return {"world": world.name} if has_name and load_world(world.name) == world else {"map": world.text}


def _agent_to(spec: AgentSpec, world: World, folder: Path) -> dict[str, object]:
    name, usual = spec.reference, spec.algorithm.read_settings({}, world)
    if is_agent_file(name) and Path(name).is_relative_to(folder):
        name = Path(name).relative_to(folder).as_posix()
    settings = {setting: value for setting, value in spec.settings.items() if value != usual[setting]}
    return {"name": name, "settings": settings} if settings else {"name": name}


def _change_to(change: Change) -> dict[str, object]:
    if isinstance(change, MapChange):
        return {"after": change.step, "map": change.world.text}
    return {"after": change.step, "agent": change.side + 1, "setting": change.name, "value": change.value}


def _is_in(point: Breakpoint, world: World) -> bool:
    return point.state is None or world.state_with(point.state) is not None


def _breakpoint_to(point: Breakpoint, setup: Setup) -> dict[str, object]:
    """A saved run's breakpoint may have parts that its kind ignores, which a lesson refuses."""
    kind, parts = setup.breakpoint_kinds[point.kind], breakpoint_to(point, setup.world)
    written = {name: parts[name] for name in ("kind", *kind.needs, *kind.may_have) if name in parts}
    if "state" in written:
        del written["state"]
        written |= place_to(setup.world.state_with(point.state or ()) or 0, setup.world)
    if point.number is not None and "number" in written and float(point.number).is_integer():
        written["number"] = int(point.number)
    return written if point.enabled else written | {"enabled": False}


def place_to(s: int, world: World) -> dict[str, object]:
    return {"cell": list(world.key(s))} if isinstance(world, Grid) else {"state": str(world.key(s)[0])}
