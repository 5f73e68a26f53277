"""At γ = 1, finds the cells whose values have no bound, before any sweep is spent on them."""

from collections import defaultdict
from collections.abc import Collection

from worlds.errors import InputError
from worlds.grid import World

END = -1
Pair = tuple[int, int]


def require_bounded(world: World) -> set[int]:
    """Raise if some value is infinite. Otherwise return the cells that can wander for ever at no cost."""
    successors: dict[Pair, set[int]] = {}
    free, paying = set(), set()
    for s in world.states:
        for a in range(4):
            outcomes = [world.table[s][heading] for _, heading in world.headings(a)]
            # Which start a fall leads to is drawn at random, so each of them is a successor.
            successors[s, a] = {END if terminal else to for _, to, _, terminal in world.outcomes(s, a)}
            if all(reward >= 0 and not terminal for _, reward, terminal in outcomes):
                free.add((s, a))
                if any(reward > 0 for _, reward, _ in outcomes):
                    paying.add((s, a))
    sources = defaultdict(list)
    for pair, targets in successors.items():
        for target in targets:
            sources[target].append(pair)

    loops = _closed(free, sources, set(world.states))
    if gaining := {s for s, _ in loops & paying}:
        raise InputError(_message(world, gaining, "the agent can collect reward for ever"))
    idle = {s for s, _ in loops}

    hopeful = set(world.states)
    while True:
        safe = {pair for pair, targets in successors.items() if all(t == END or t in hopeful for t in targets)}
        reached, frontier = set(idle), [END, *idle]
        while frontier:
            found = {s for s, a in sources[frontier.pop()] if (s, a) in safe} - reached
            reached |= found
            frontier += found
        if reached == hopeful:
            break
        hopeful = reached
    if doomed := set(world.states) - hopeful:
        raise InputError(_message(world, doomed, "the agent may never end the episode, and keeps paying"))
    return idle


def _closed(pairs: set[Pair], sources: dict[int, list[Pair]], states: set[int]) -> set[Pair]:
    """Those of the pairs that lead only to states which have one of them to offer."""
    pairs = set(pairs)
    stranded = list(states - {s for s, _ in pairs})
    while stranded:
        for s, a in sources[stranded.pop()]:
            if (s, a) in pairs:
                pairs.remove((s, a))
                if not any((s, other) in pairs for other in range(4)):
                    stranded.append(s)
    return pairs


def name_cells(world: World, cells: Collection[int]) -> str:
    names = ", ".join(world.label(s) for s in sorted(cells)[:8])
    return names + (f" and {len(cells) - 8:,} more cells" if len(cells) > 8 else "")


def _message(world: World, cells: set[int], why: str) -> str:
    return f"At gamma 1 the values of {name_cells(world, cells)} have no bound: {why}. Use a gamma below 1."
