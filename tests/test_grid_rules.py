"""The rules of a grid in worked cases, and the built-in maps against their known values."""

from collections import Counter
from itertools import count
from random import Random

import numpy as np
import pytest

from worlds.catalogue import MAPS
from worlds.mapfile import parse_map

SETTINGS = "step_reward: -1\nbump_reward: -5\nendless: yes\nmoves: 8\nstay: yes\n"


def outcomes(world, place, action):
    found = Counter()
    for outcome in world.outcomes(world.state_at(*place), world.actions.index(action)):
        found[world.place(outcome.to), outcome.reward, outcome.terminal] += outcome.chance
    return dict(found)


@pytest.mark.parametrize(
    ("text", "action", "place", "reward"),
    [
        ("..\nS.", "up-right", (0, 1), -1),
        ("#.\nS#", "up-right", (0, 1), -1),  # between two walls
        (".#\nS.", "up-right", (1, 0), -5),
        ("S.\n..", "up-right", (0, 0), -5),  # no sliding along the edge
        ("wind: 1 0\n..\n..\nS.", "up-right", (0, 1), -1),
        ("wind: 1 0\n.#\n..\nS.", "up-right", (1, 1), -1),
        ("wind: 1 0\nS.\n..", "up-right", (0, 1), -1),
        ("wind: 1 0\n..\nS.", "down-right", (1, 1), -1),
        ("wind: 1 0\nS.\n.#", "down-right", (0, 1), -1),
        ("wind: 1 0\nS#\n..", "down-right", (0, 0), -5),  # the wind turns it into the wall
        ("wind: 2 0\n..\nS.\n..", "down-right", (0, 1), -1),
        ("wind: -1 0\nS.\n..\n..", "down-right", (2, 1), -1),
        ("wind: 1 0\n..\nS#", "right", (0, 0), -1),  # stopped, but carried: no bump
        ("wind: 1\nS\n.", "down", (0, 0), -1),
        ("S#", "right", (0, 0), -5),
        ("S", "left", (0, 0), -5),
        ("S", "stay", (0, 0), -1),
        ("wind: 1\n.\nS", "stay", (0, 0), -1),
        ("cell S: start reward 3\nS", "stay", (0, 0), 3),
        ("cell S: start reward 3\nS", "up", (0, 0), -5),
        ("cell M: floor reward 3\nSM", "right", (0, 1), 3),
        ("cell M: cliff reward -7\nSM", "right", (0, 0), -7),
        ("cell J: jump 0 0 reward 9\nSJ", "right", (0, 1), -1),
    ],
)
def test_one_move_from_the_start(text, action, place, reward):
    world = parse_map(SETTINGS + text)
    assert outcomes(world, world.place(world.starts[0]), action) == {(place, reward, False): 1}


def test_a_slip_is_a_quarter_turn_and_staying_never_slips():
    world = parse_map(SETTINGS + "slip: 0.5\n...\n.S.\n...")
    expected = {((0, 2), -1, False): 0.5, ((0, 0), -1, False): 0.25, ((2, 2), -1, False): 0.25}
    assert outcomes(world, (1, 1), "up-right") == expected
    assert outcomes(world, (1, 1), "stay") == {((1, 1), -1, False): 1}
    for way in world.directions:
        assert all(
            way.down * world.directions[i].down + way.right * world.directions[i].right == 0 for i in way.sideways
        )


def test_every_action_in_a_jump_cell_jumps():
    world = parse_map(SETTINGS + "slip: 0.5\nwind: 1 1 1\ncell J: jump 1 2 reward 9\nSJ#\n...")
    for action in world.actions:
        assert outcomes(world, (0, 1), action) == {((1, 2), 9, False): 1}


def test_an_exit_pays_in_place_of_the_arrival():
    world = parse_map("exit_action: yes\nstep_reward: -1\ngoal_reward: 4\nSG")
    assert outcomes(world, (0, 0), "right") == {((0, 1), -1, False): 1}
    assert outcomes(world, (0, 1), "exit") == {((0, 1), 4, True): 1}
    assert [[world.actions[a] for a in world.actions_of(s)] for s in (0, 1)] == [
        ["up", "down", "right", "left"],
        ["exit"],
    ]


@pytest.mark.parametrize("exits", ["yes", "no"])
def test_stepping_and_planning_agree_with_the_outcomes(exits):
    cells = "cell J: jump 0 3 reward 9\ncell K: jump 2 0\ncell M: floor reward 2\n"
    world = parse_map(f"{SETTINGS}exit_action: {exits}\nslip: 0.5\nwind: 0 1 -1 2\n{cells}S.#G\nJMCK\n.S#X")
    V = np.arange(len(world.states)) ** 1.5
    Q, by_state, random = world.look_ahead(V, 0.9), world.by_state(V), Random(0).random
    assert (world.offered[world.states] == np.isfinite(Q).T).all()
    for i, s in enumerate(world.states):
        for a in world.actions_of(s):
            assert Q[a, i] == pytest.approx(backup(world, by_state, s, a, 0.9))
            assert {world.sample(s, a, random) for _ in range(150)} == {o[1:4] for o in world.outcomes(s, a)}


# Built-in maps


def built_in(name):
    return parse_map((MAPS / f"{name}.txt").read_text("utf-8"), name)


def backup(world, V, s, a, gamma):
    return sum(o.chance * (o.reward + (0 if o.terminal else gamma * V[o.to])) for o in world.outcomes(s, a))


def mean(values):
    return sum(values) / len(values)


def sweeps(world, combine):
    V = np.zeros(world.size)
    while True:
        old, V = V, V.copy()
        for s in world.states:
            V[s] = combine([backup(world, old, s, a, world.gamma) for a in world.actions_of(s)])
        yield V.reshape(world.rows, world.cols), np.abs(V - old).max()


def values(world, combine):
    return next(V for V, change in sweeps(world, combine) if change < 1e-6)


@pytest.mark.parametrize(
    ("name", "combine", "row", "expected"),
    [
        ("jump-grid", mean, 0, [3.3090, 8.7893, 4.4276, 5.3224, 1.4922]),
        ("jump-grid", max, 0, [21.9775, 24.4194, 21.9775, 19.4194, 17.4775]),
        ("small-grid", mean, 0, [0, -14, -20, -22]),
        ("exit-grid", max, 2, [0.4907, 0.4308, 0.4755, 0.2773]),
        ("forbidden-grid", max, 0, [5.832, 5.58, 6.2, 6.48, 5.832]),
    ],
)
def test_known_values(name, combine, row, expected):
    assert values(built_in(name), combine)[row] == pytest.approx(expected, abs=1e-4)


def test_the_small_grid_sweep_by_sweep():
    for number, (V, change) in zip(count(1), sweeps(built_in("small-grid"), mean)):
        if number == 3:
            assert V[0].tolist() == [0, -2.4375, -2.9375, -3]
        if change < 1e-4:
            break
    assert number == 173


def test_kings_moves_cross_the_wind_in_seven_steps():
    assert values(built_in("king-windy"), max)[3, 0] == -7


@pytest.mark.parametrize(
    ("name", "change", "steps"), [("blocking-maze", 1000, (10, 16)), ("shortcut-maze", 3000, (16, 10))]
)
def test_the_shortest_way_before_and_after_a_change(name, change, steps):
    found = [values(built_in(name).as_of(step), max)[5, 3] for step in (change - 1, change)]
    assert found == pytest.approx([0.95 ** (length - 1) for length in steps])
