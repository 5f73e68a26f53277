"""What can be said of the values before any sweep: which have no bound at γ = 1, and which lie on one side of 0."""

from collections.abc import Iterable

import numpy as np

from agents.planners.ways import Ways
from worlds.errors import InputError
from worlds.finite import World


def idle_states(world: World) -> list[int]:
    """Those from which the agent can wander for ever at no cost."""
    ways = Ways(world, world.offered)
    return sorted(ways.states_of(_free_loops(ways)))


def hopeless_states(world: World, pairs: np.ndarray) -> list[int]:
    """Those from which these pairs reach no reward above 0."""
    ways = Ways(world, pairs)
    hopeful: dict[int, int] = {}
    ways.spread(hopeful, ways.entries.s[ways.entries.reward > 0].tolist(), 0)
    return [s for s in world.states if s not in hopeful]


def _free_loops(ways: Ways) -> set[int]:
    return ways.endless(ways.pairs() - ways.pairs(ways.entries.reward < 0))


def require_bounded(world: World) -> None:
    """Raise if some value is infinite at γ = 1."""
    ways = Ways(world, world.offered)
    loops = _free_loops(ways)
    if gaining := ways.states_of(loops & ways.pairs(ways.entries.reward > 0)):
        raise _unbounded(world, gaining, "the agent can collect reward for ever")
    idle = ways.states_of(loops)

    doomed: set[int] = set()
    while True:
        hopeful: dict[int, int] = {}
        ways.spread(hopeful, [ways.end, *idle], 0, barred=(pair for s in doomed for pair in ways.into(s)))
        before, doomed = doomed, {*world.states, ways.restart} - hopeful.keys()
        if doomed == before:
            break
    if doomed := doomed - {ways.restart}:
        raise _unbounded(world, doomed, "the agent may never end the episode, and keeps paying")


def require_bounded_under(world: World, pairs: np.ndarray) -> None:
    """Raise if some value is infinite at γ = 1, for a policy that takes these pairs."""
    ways = Ways(world, pairs)
    rewarded: dict[int, int] = {}
    ways.spread(rewarded, ways.entries.s[ways.entries.reward != 0].tolist(), 0)
    at_rest: dict[int, int] = {}
    ways.spread(at_rest, [ways.end, *(s for s in world.states if s not in rewarded)], 0)
    if restless := [s for s in world.states if s not in at_rest]:
        raise _unbounded(world, restless, "under this policy the episode never ends, and the rewards never stop")


def _unbounded(world: World, states: Iterable[int], why: str) -> InputError:
    names = world.name_states(sorted(states))
    return InputError(f"At gamma 1 the values of {names} have no bound: {why}. Use a gamma below 1.")
