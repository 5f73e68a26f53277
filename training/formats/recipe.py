"""What decides a run, as a saved run holds it: the setup, what a person did, and the breakpoints."""

from collections.abc import Callable
from typing import Any

from agents.description import Algorithm
from training.engine.interventions import Branch, Change, MapChange, SettingChange
from training.engine.playback import STEP_OF
from training.engine.run import Run
from training.engine.setup import SEED, AgentSpec, Implied, Setup
from training.engine.side_by_side import MOST_AGENTS
from training.formats.members import Members
from training.formats.schema import Fields, breakpoint_to, parse_action
from training.students.foreign import ForeignLearner
from training.students.stored import description_of

MAX_STEPS = 10**12


def recipe_of(run: Run, members: Members) -> dict[str, Any]:
    setup = run.setup
    return {
        "world": members.add_world(setup.world),
        "agents": [_agent_to(spec, members) for spec in setup.agents],
        "same_moves": setup.same_moves,
        "seed": setup.seed,
        "position": run.step,
        "futures": [_future_to(branch, setup, members) for branch in (run.branch, *run.other_branches)],
        "breakpoints": [breakpoint_to(breakpoint, setup.world) for breakpoint in run.breakpoints],
    }


def _agent_to(spec: AgentSpec, members: Members) -> dict[str, Any]:
    agent = {"name": spec.reference, "settings": spec.settings}
    if spec.implied:
        agent["implied"] = sorted(spec.implied)
    if issubclass(algorithm := spec.algorithm, ForeignLearner):
        agent["code"] = members.add("agents", algorithm.source, ".py")
        agent["description"] = members.add_state("agents", description_of(algorithm))
    return agent


def _future_to(branch: Branch, setup: Setup, members: Members) -> dict[str, Any]:
    changes = [
        {"after_step": c.step, "world": members.add_world(c.world)}
        if isinstance(c, MapChange)
        else {"after_step": c.step, "setting": c.name, "value": c.value, "agent": c.side}
        for c in branch.changes
    ]
    actions = {str(step): setup.world.actions[action] for step, action in branch.actions.items()}
    return {"steps": branch.end, "fingerprint": branch.fingerprint, "changes": changes, "actions": actions}


def setup_from(recipe: Fields, members: Members, find: Callable[[Fields], type[Algorithm]]) -> Setup:
    world = members.world(recipe.section("world"))
    agents = recipe.sections("agents", least=1, most=MOST_AGENTS)
    specs = tuple(AgentSpec.of(find(agent), _settings_from(agent), world) for agent in agents)
    return Setup(world, specs, int(SEED.read(recipe.get("seed", int))), recipe.get("same_moves", bool))


def _settings_from(agent: Fields) -> dict[str, object]:
    implied = agent.get("implied", list, [])
    return {
        name: Implied(value) if name in implied else value for name, value in agent.get("settings", dict, {}).items()
    }


def future_from(fields: Fields, setup: Setup, members: Members) -> Branch:
    end = fields.whole("steps", MAX_STEPS)
    changes = [_change_from(change, setup, end, members) for change in fields.sections("changes")]
    actions = {}
    for step, action in fields.get("actions", dict).items():
        if not (step.isdecimal() and len(step) < 14):
            raise fields.error(f"{step[:20]} is not a step")
        actions[int(step)] = parse_action(action, setup.world, fields)
    if not (fingerprint := fields.get("fingerprint", str)):
        raise fields.error("a fingerprint is missing")
    return Branch(sorted(changes, key=STEP_OF), actions, end, fingerprint)


def _change_from(fields: Fields, setup: Setup, end: int, members: Members) -> Change:
    step = fields.whole("after_step", end)
    if "world" in fields:
        world = members.world(fields.section("world"))
        if (world.kind, world.actions) != (setup.world.kind, setup.world.actions):
            raise fields.error(f"the world after step {step:,} has other actions")
        return MapChange(step, world)
    side = fields.whole("agent", len(setup.agents) - 1)
    setting = setup.agents[side].algorithm.setting(fields.get("setting", str))
    if not setting.live:
        raise fields.error(f"{setting.name} cannot change during a run")
    return SettingChange(step, setting.name, setting.read(fields.get("value", object)), side)
