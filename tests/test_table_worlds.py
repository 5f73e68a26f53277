"""The built-in worlds that are not grids, against exact values; and Gymnasium in both directions."""

import subprocess
import sys
import warnings
from dataclasses import replace
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from worlds.catalogue import BUILT_IN, load_world, make_env, parse_world
from worlds.errors import InputError


def solve(world, gamma=None, policy=lambda Q: Q.max(axis=0)):
    V = np.zeros(len(world.states))
    while True:
        Q = world.look_ahead(V, gamma or world.gamma)
        V, before = policy(Q), V
        if np.abs(V - before).max() < 1e-11:
            return dict(zip(map(world.label, world.states), V)), dict(zip(map(world.label, world.states), Q.T))


@pytest.mark.parametrize(
    "name, values", [("random-walk", np.arange(1, 6) / 6), ("random-walk-19", np.arange(-9, 10) / 10)]
)
def test_random_walks(name, values):
    world = load_world(name)
    assert list(solve(world)[0].values()) == pytest.approx(values, abs=1e-8)
    assert world.starts == [world.size // 2]


def test_maximization_bias():
    world = load_world("maximization-bias")
    Q = solve(world)[1]
    assert dict(zip(world.actions, Q["A"][:2])) == {"left": -0.1, "right": 0}
    assert [world.row(1, a)[0][2:] for a in world.actions_of(1)] == [(-0.1, True, 1)] * 10
    assert world.ending(world.row(1, 2)[0].to, 2.0) == "end"


def test_gambler():
    world = load_world("gambler")
    V, Q = solve(world)
    assert [V["25"], V["51"], V["99"]] == pytest.approx([0.16, 0.4030984, 0.964333], abs=1e-7)
    assert [world.actions[a] for a in np.flatnonzero(Q["51"] > V["51"] - 1e-9)] == ["1", "49"]


def test_car_rental():
    V, _ = solve(load_world("car-rental"))
    assert [V["0 and 0"], V["20 and 20"]] == pytest.approx([421.4141, 636.9896], abs=1e-4)


def test_blackjack():
    world = load_world("blackjack")
    sticks = np.array([int(world.label(s).split()[1]) >= 20 for s in world.states])
    V, _ = solve(world, policy=lambda Q: np.where(sticks, Q[0], Q[1]))
    assert [V["hard 20 v 10"], V["hard 12 v A"]] == pytest.approx([0.434958, -0.640166], abs=1e-6)
    Q, cards = solve(world)[1], world.features[1].labels
    for hand, lowest in (("soft", "19 18 18 18 18 18 18 18 19 19"), ("hard", "17 13 13 12 12 12 17 17 17 17")):
        found = [min(n for n in range(12, 22) if Q[f"{hand} {n} v {card}"].argmax() == 0) for card in cards]
        assert " ".join(map(str, found)) == lowest
    assert sum(world.start_weights) == pytest.approx(1)


def test_taxi():
    world, env = load_world("gym:Taxi"), gymnasium.envs.toy_text.TaxiEnv()
    assert len(world.starts) == 300 and world.key(7) == ("7",)
    assert world.start_value(np.array(list(solve(world, 0.95)[0].values()))) == pytest.approx(1.729930, abs=1e-6)
    assert list(zip(*(f.of_state for f in world.features))) == [tuple(env.decode(s)) for s in range(500)]
    assert make_env(world).P == env.P


@pytest.mark.parametrize("task, grid", [("FrozenLake-v1", "frozen-lake"), ("frozenlake8x8", "frozen-lake-8x8")])
def test_the_lakes_are_our_lakes(task, grid):
    theirs, ours = load_world(f"gym:{task}"), load_world(grid)
    assert list(solve(theirs, 0.9)[0].values()) == pytest.approx(list(solve(ours, 0.9)[0].values()))
    assert list(zip(*(f.of_state for f in theirs.features))) == [ours.place(s) for s in range(ours.size)]


@pytest.mark.parametrize(
    "task, message",
    [
        ("Blackjack", "no transition table"),
        ("Taxy", "Did you mean Taxi"),
        ("Taxi-v0", "Leave the version out"),
        ("this:Taxi", "no task called"),
    ],
)
def test_a_task_that_cannot_be_used_is_explained(task, message):
    with pytest.raises(InputError, match=message):
        load_world(f"gym:{task}")
    assert "this" not in sys.modules


def test_gymnasium_is_imported_late():
    script = "import sys, tracemaze; assert 'gymnasium' not in sys.modules; tracemaze.make_env('windy').reset()"
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[1])


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_built_in_world_passes_check_env(name):
    with warnings.catch_warnings(action="error"):
        check_env(make_env(name))


def test_a_lacking_action_does_what_the_first_one_does():
    env = make_env(parse_world("state,action,next_state,reward\nA,x,B,1\nB,y,end,2\nB,z,end,3"))
    assert env.reset()[1]["action_mask"].tolist() == [1, 0, 0]
    assert env.P[1][0] == env.P[1][1] == [(1, 2, 2, True)]
    assert [env.step(2)[:3], env.step(0)[:3]] == [(1, 1, False), (2, 2, True)]


def test_an_environment_changes_at_the_set_step():
    env = make_env(replace(parse_world("S.G\n..."), later=((2, parse_world("S#G\n...").grid),)))
    up, right = map(env.world.actions.index, ("up", "right"))
    for _ in range(2):
        env.reset(seed=0)
        env.step(up)
        assert env.P[0][right][0][1] == 1
        assert env.step(right)[:4] == (1, 0, False, True)
        env.reset()
        assert env.P[0][right][0][1] == env.step(right)[0] == 0
