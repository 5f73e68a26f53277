"""At γ = 1, finds the states whose values have no bound, before any sweep is spent on them."""

from collections.abc import Iterable

from agents.planners.ways import Ways
from worlds.errors import InputError
from worlds.finite import World


def require_bounded(world: World) -> list[int]:
    """Raise if some value is infinite. Otherwise return the states that can wander for ever at no cost."""
    ways = Ways(world, world.offered)
    rewards = ways.entries.reward
    loops = ways.endless(ways.pairs() - ways.pairs(rewards < 0))
    if gaining := {pair // ways.actions for pair in loops & ways.pairs(rewards > 0)}:
        raise _unbounded(world, gaining, "the agent can collect reward for ever")
    idle = {pair // ways.actions for pair in loops} - {ways.restart}

    doomed: set[int] = set()
    while True:
        hopeful: dict[int, int] = {}
        ways.spread(hopeful, [ways.end, *idle], 0, barred=(pair for s in doomed for pair in ways.into(s)))
        before, doomed = doomed, {*world.states, ways.restart} - hopeful.keys()
        if doomed == before:
            break
    if doomed := doomed - {ways.restart}:
        raise _unbounded(world, doomed, "the agent may never end the episode, and keeps paying")
    return sorted(idle)


def _unbounded(world: World, states: Iterable[int], why: str) -> InputError:
    names = world.name_states(sorted(states))
    return InputError(f"At gamma 1 the values of {names} have no bound: {why}. Use a gamma below 1.")
