"""What a greedy policy is worth, and how far it walks. `greedy[s, a]` says whether it may take an action."""

from math import inf

import numpy as np

from worlds.finite import RESTART, World

MOST_STATES = 2000  # the equations are held as a square matrix


def policy_value(world: World, greedy: np.ndarray, gamma: float, max_steps: int) -> float:
    """From the start, with ties shared evenly. At γ = 1 a policy may never end, so it is cut off as episodes are."""
    count, rows = len(world.states), world.entries(greedy)
    chance, here = rows.chance / greedy.sum(axis=1)[rows.s], world.columns[rows.s]
    rewards = np.bincount(here, chance * rows.reward, count)
    restarts, goes_on = (rows.to == RESTART) & ~rows.terminal, (rows.to != RESTART) & ~rows.terminal
    starts = np.bincount(world.columns[list(world.starts)], world.start_weights, count)
    moves = np.outer(np.bincount(here[restarts], chance[restarts], count), starts / starts.sum())
    np.add.at(moves, (here[goes_on], world.columns[rows.to[goes_on]]), chance[goes_on])
    if gamma < 1:
        return world.start_value(np.linalg.solve(np.eye(count) - gamma * moves, rewards))
    one_step = np.block([[moves, rewards[:, None]], [np.zeros(count), 1.0]])
    return world.start_value(np.linalg.matrix_power(one_step, max_steps)[:count, count])


def greedy_path_length(world: World, greedy: np.ndarray) -> float:
    """Steps from the first start, by each state's first greedy action and its likeliest outcome. ∞ for a circle."""
    s, passed = world.starts[0], set()
    while s not in passed:
        passed.add(s)
        outcome = max(world.outcomes(s, int(greedy[s].argmax())))
        if outcome.terminal:
            return len(passed) if world.ending(outcome.to, outcome.reward) in ("goal", "end") else inf
        s = outcome.to
    return inf
