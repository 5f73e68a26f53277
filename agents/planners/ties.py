"""Which actions are best, when values tie. Arrays are [action, state], as the planners have them."""

import numpy as np

from agents.planners.ways import Ways
from worlds.finite import World


def best_actions(Q: np.ndarray, tolerance: float = 1e-9) -> np.ndarray:
    """Whether each action is best, counting as ties the gaps that sweeps and rounding leave."""
    best = Q.max(axis=0)
    return best - tolerance * np.abs(best) <= Q


def shared_among(actions: np.ndarray) -> np.ndarray:
    """The policy that takes each of these actions equally often."""
    return actions / actions.sum(axis=0)


def ending_soonest(world: World, best: np.ndarray) -> np.ndarray:
    """Where tied actions could go round in circles, only those that end the episode soonest.

    Values tie like that at γ = 1, and far from the goal, where a float cannot tell one step more from one less.
    Ties among actions that all lead on, such as the gambler's, are left.
    """
    if best.sum() == best.shape[1]:
        return best
    pairs = world.by_state(best).astype(bool)
    ways = Ways(world, pairs)
    circling = np.zeros(world.size + 1, bool)
    circling[[pair // ways.actions for pair in ways.endless(ways.pairs())]] = True
    if not circling.any():
        return best

    # Where steps are free, a goal too far off to show in a float is still worth more than a hole.
    entries, far = ways.entries, ways.end + 1
    second_best = entries.terminal & (entries.reward <= 0) & (world.usual_reward == 0)
    steps: dict[int, int] = {}
    ways.spread(steps, entries.s[entries.terminal & ~second_best].tolist(), 1)
    ways.spread(steps, entries.s[second_best].tolist(), far + 1)
    distance = np.full(far, 3 * far)
    distance[[*steps, ways.end]] = *steps.values(), 0
    ahead = np.where(second_best, far, distance[ways.node])

    leads_on = np.bincount(ways.pair, ahead < distance[entries.s], pairs.size) > 0
    expected = np.bincount(ways.pair, entries.chance * ahead, pairs.size)
    soonness = np.where(leads_on, -expected, -np.inf).reshape(pairs.shape)[world.acts_in].T
    narrowed = (circling[:-1] & (distance[: world.size] < 3 * far))[world.acts_in]
    return np.where(narrowed, best_actions(np.where(narrowed, soonness, 0.0), 1e-12), best)
