"""What every check has in common: its world, its settings, and the walk through that world."""

from functools import cache
from itertools import islice
from random import Random

from agents.description import Value
from worlds.catalogue import parse_world
from worlds.finite import World
from worlds.mapfile import parse_map

# No two are equal and none is 1 minus another, so no mix-up can hide.
SETTINGS: dict[str, Value] = {"alpha": 0.23, "gamma": 0.87, "epsilon": 0.3, "lambda": 0.61, "n": 4, "initial-q": 0.11}
SETTINGS |= {"initial-v": 0.11, "planning-steps": 1}
# Bumps and revisits on the way to the goal, a one-step fall, a short path twice, and a long way to the trap.
OPENING = "ruulrlrrrdlrd" "d" "rrddr" "rrddr" "rrddllu"  # fmt: skip
STEPS = 260
# Drawn on import, since in a student's process every later seed is mixed with the run's.
DRAWS = list(islice(iter(Random(7).random, None), STEPS + 1))
MAP = "goal_reward: 1.3\ntrap_reward: -0.9\n\nS...\nX#..\n...G"


def script(actions: int = 4) -> dict[int, int]:
    """Step → action: the opening, then a fixed walk that leans toward the goal, so greedy moves are common too."""
    random = iter(DRAWS).__next__
    if actions != 4:
        return {step: int(random() ** 2 * actions) for step in range(1, STEPS + 2)}
    walk = ["uddrrrl"[int(random() * 7)] for _ in range(STEPS + 1 - len(OPENING))]
    return {step: "udrl".index(letter) for step, letter in enumerate([*OPENING, *walk], 1)}


@cache
def world_with(actions: int, cost: float = 0.07) -> World:
    """The check's maze, or for an agent that has another number of actions, a ring of states with as many."""
    if actions == 4:
        return parse_map(f"step_reward: {0 - cost}\n{MAP}", "check")
    rows = ["state,action,next_state,reward"]
    for s in range(11):
        for a in range(actions):
            to = (s + (1, -1, 3, 0)[a % 4] + a // 4) % 12
            to, reward = (11, 1.3 if s % 2 == 0 else -0.9) if to == 11 else (to, 0 - cost * (1 + a / 7))
            rows.append(f"{s},a{a},{to},{reward:.2f}")
    return parse_world("\n".join(rows), "check")
