"""Finds an agent by what a user calls it: the name of a built-in one, or a Python file."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from agents.description import Algorithm
from agents.registry import find_algorithm
from training.engine.setup import AgentSpec, is_agent_file, require_settings
from worlds.finite import World


def find_agent(name: str) -> type[Algorithm]:
    """A file's code runs, in a process of its own."""
    if is_agent_file(name):
        from training.students.remote import load_agent

        return load_agent(Path(name))
    return find_algorithm(name)


def agent_named(name: str, settings: Mapping[str, object] | None = None, world: World | None = None) -> AgentSpec:
    return AgentSpec.of(find_agent(name), settings, world)


def agents_sharing(names: Sequence[str], settings: Mapping[str, object], world: World) -> list[AgentSpec]:
    """Each agent with those of the settings that it has. A setting that none of them has is an error."""
    agents = [agent_named(name, {}, world) for name in dict.fromkeys(names)]
    require_settings(agents, settings)
    return [agent.changed({n: v for n, v in settings.items() if n in agent.settings}) for agent in agents]
