"""Which actions are best, when values tie. Arrays are [action, state], as the planners have them."""

import numpy as np

from agents.planners.ways import Ways
from worlds.finite import World

SMALLEST = np.finfo(float).tiny  # below this, a float has few digits left, and times γ it may round to itself


def best_actions(Q: np.ndarray, tolerance: float = 1e-9) -> np.ndarray:
    """Whether each action is best, counting as ties the gaps that sweeps and rounding leave."""
    best = Q.max(axis=0)
    return best - tolerance * np.abs(best) <= Q


def without_dust(Q: np.ndarray) -> np.ndarray:
    """With 0 for the values that are too small to be ranked."""
    return np.where(np.abs(Q) < SMALLEST, 0.0, Q)


def shared_among(actions: np.ndarray) -> np.ndarray:
    """The policy that takes each of these actions equally often."""
    return actions / actions.sum(axis=0)


def ending_soonest(world: World, Q: np.ndarray, gamma: float) -> np.ndarray:
    """The best actions, but where tied ones could go round in circles, only those that end the episode soonest.

    Values tie like that at γ = 1, and far from the goal, where a float cannot tell one step more from one less.
    Ties among actions that all lead on, such as the gambler's, are left.
    """
    best = best_actions(without_dust(Q))
    if best.sum() == best.shape[1]:
        return best
    pairs = world.by_state(best).astype(bool)
    ways = Ways(world, pairs)
    circling = np.zeros(world.size, bool)
    circling[list(ways.states_of(ways.endless(ways.pairs())))] = True
    if not circling.any():
        return best

    # A goal too far off to show in a float is still worth more than an ending that only ties with never ending.
    entries, far = ways.entries, ways.end + 1
    second_best = entries.terminal & (entries.reward <= _never_ending(world.usual_reward, gamma))
    steps: dict[int, int] = {}
    ways.spread(steps, entries.s[entries.terminal & ~second_best].tolist(), 1)
    ways.spread(steps, entries.s[second_best].tolist(), far + 1)
    distance = np.full(far, 3 * far)
    distance[[*steps, ways.end]] = *steps.values(), 0
    ahead = np.where(second_best, far, distance[ways.node])

    leads_on = np.bincount(ways.pair, ahead < distance[entries.s], pairs.size) > 0
    expected = np.bincount(ways.pair, entries.chance * ahead, pairs.size)
    soonness = np.where(leads_on, -expected, -np.inf).reshape(pairs.shape)[world.acts_in].T
    narrowed = (circling & (distance[: world.size] < 3 * far))[world.acts_in]
    return np.where(narrowed, best_actions(np.where(narrowed, soonness, 0.0), 1e-12), best)


def _never_ending(step_reward: float, gamma: float) -> float:
    """What it is worth to go on for ever, rounded up."""
    if gamma == 1:
        return -np.inf if step_reward else 0.0
    worth = step_reward / (1 - gamma)
    return worth + 1e-9 * abs(worth)
