"""Reads the transition table `P` of a Gymnasium task."""

import warnings
from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import TYPE_CHECKING

import numpy as np

from worlds.errors import InputError
from worlds.finite import Feature, Outcome
from worlds.names import suggestion
from worlds.table import Captions, OutcomeTable, tabulate
from worlds.tableplain import table_from_plain

if TYPE_CHECKING:
    from gymnasium import Env
    from gymnasium.envs.registration import EnvSpec

GYM_PREFIX = "gym:"
WITH_TABLES = ("Taxi", "FrozenLake", "FrozenLake8x8", "CliffWalking", "CliffWalkingSlippery")
ACTIONS = {
    "TaxiEnv": ("south", "north", "east", "west", "pickup", "dropoff"),
    "FrozenLakeEnv": ("left", "down", "right", "up"),
    "CliffWalkingEnv": ("up", "right", "down", "left"),
}
SYMBOLS = {
    "north": "↑", "south": "↓", "east": "→", "west": "←", "pickup": "pick", "dropoff": "drop",
    "up": "↑", "down": "↓", "right": "→", "left": "←",
}  # fmt: skip
LAKE = {b"S": "start", b"H": "hole", b"G": "goal"}
STANDS = ("red", "green", "yellow", "blue")
RESETS_TRIED = 50

Rows = dict[tuple[int, int], list[Outcome]]


def gym_world(task: str) -> OutcomeTable:
    """The task with this name, in its newest version unless the name gives one."""
    import gymnasium

    spec = _find(task.strip(), gymnasium.registry)
    try:
        with warnings.catch_warnings(action="ignore"), closing(gymnasium.make(spec)) as env:
            world = _read(env.unwrapped, GYM_PREFIX + spec.name)
    except InputError:
        raise
    except Exception as error:  # a task is other people's code, and many need packages that we do not
        raise InputError(
            f"Cannot read a transition table from {spec.id}: {error}. These have one: {', '.join(WITH_TABLES)}."
        ) from error
    return table_from_plain(world.to_plain(), world.name)  # for its checks


def _find(task: str, registry: Mapping[str, "EnvSpec"]) -> "EnvSpec":
    # Only ever looked up here: given "module:Env", gymnasium.make would import the module.
    wanted = task.lower()
    found = [spec for key, spec in registry.items() if wanted in (key.lower(), _unversioned(key))]
    if found:
        return max(found, key=lambda spec: spec.version or 0)
    if others := [key for key in registry if _unversioned(key) == _unversioned(wanted)]:
        raise InputError(f"The Gymnasium that is installed has {', '.join(others)}, not {task}. Leave the version out.")
    raise InputError(f"Gymnasium has no task called {task[:60]!r}. {suggestion(task, WITH_TABLES)}")


def _unversioned(key: str) -> str:
    name, _, version = key.lower().rpartition("-v")
    return name if version.isdecimal() else key.lower()


def _read(env: "Env", name: str) -> OutcomeTable:
    P = getattr(env, "P", None)
    if not P:
        raise InputError(f"{name} has no transition table P. These have one: {', '.join(WITH_TABLES)}.")
    rows = {
        (s, a): [Outcome(float(p), int(to), float(r), bool(ends)) for p, to, r, ends in P[s][a]]
        for s in range(len(P))
        for a in range(len(P[s]))
    }
    starts = _starts(env, name)
    states = tuple(map(str, range(len(P))))
    actions = ACTIONS.get(type(env).__name__) or tuple(map(str, range(max(a for _, a in rows) + 1)))
    table = tabulate(_without_ends(rows, [s for s, _ in starts]))
    captions = Captions(tuple(SYMBOLS.get(action, action) for action in actions), landmarks=_landmarks(env, len(P)))
    return OutcomeTable(name, states, actions, *table, starts, None, _features(env, len(P)), captions)


def _without_ends(rows: Rows, starts: Sequence[int]) -> Rows:
    """Gymnasium gives a hole or a goal actions that lead nowhere and pay nothing. Here it has none."""
    acts_in = set(starts)
    for (s, _), row in rows.items():
        acts_in.update(outcome.to for outcome in row if not outcome.terminal)
        if any((outcome.to, outcome.reward, outcome.terminal) != (s, 0, True) for outcome in row):
            acts_in.add(s)
    return {pair: row for pair, row in rows.items() if pair[0] in acts_in}


def _starts(env: "Env", name: str) -> tuple[tuple[int, float], ...]:
    chances = getattr(env, "initial_state_distrib", None)
    if chances is not None:
        return tuple((s, float(chance)) for s, chance in enumerate(chances) if chance)
    seen = {int(env.reset(seed=seed)[0]) for seed in range(RESETS_TRIED)}
    if len(seen) > 1:
        raise InputError(f"{name} starts at random, and has no initial_state_distrib that gives the chances.")
    return ((seen.pop(), 1.0),)


def _features(env: "Env", size: int) -> tuple[Feature, ...]:
    """A state's number counts through these, the last fastest."""
    match type(env).__name__, vars(env):
        case "TaxiEnv", _:
            axes = {**_rows_and_columns(5, 5), "passenger": (*STANDS, "in the taxi"), "destination": STANDS}
        case ("FrozenLakeEnv", {"nrow": rows, "ncol": cols}) | ("CliffWalkingEnv", {"shape": (rows, cols)}):
            axes = _rows_and_columns(rows, cols)
        case _:
            return ()
    values = np.unravel_index(np.arange(size), [len(labels) for labels in axes.values()])
    return tuple(Feature(name, axes[name], tuple(of_state.tolist())) for name, of_state in zip(axes, values))


def _landmarks(env: "Env", size: int) -> tuple[str, ...]:
    match type(env).__name__, vars(env):
        case "TaxiEnv", {"locs": places}:
            stands = dict(zip(places, STANDS))
            return tuple(stands.get(divmod(s // (size // 25), 5), "") for s in range(size))
        case "FrozenLakeEnv", {"desc": letters}:
            return tuple(LAKE.get(letter, "") for letter in letters.ravel().tolist())
        case "CliffWalkingEnv", {"shape": (_, cols)}:
            return (*[""] * (size - cols), "start", *["cliff"] * (cols - 2), "goal")
        case _:
            return ()


def _rows_and_columns(rows: int, cols: int) -> dict[str, tuple[str, ...]]:
    return {"row": tuple(map(str, range(rows))), "column": tuple(map(str, range(cols)))}
