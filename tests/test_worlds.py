from collections import Counter, defaultdict
from random import Random

import gymnasium
import pytest

from worlds.catalogue import BUILT_IN, load_world
from worlds.editing import paint, random_maze, resize
from worlds.errors import InputError
from worlds.mapfile import parse_map
from worlds.slots import parse_arms


def merged(outcomes):
    total = defaultdict(float)
    for chance, to, reward, terminal, *_ in outcomes:
        total[to, reward, terminal] += chance
    return total


@pytest.mark.parametrize(
    ("ours", "theirs", "their_actions"),
    [
        ("frozen-lake", "FrozenLake-v1", (3, 1, 2, 0)),
        ("frozen-lake-8x8", "FrozenLake8x8-v1", (3, 1, 2, 0)),
        ("cliff-walking", "CliffWalking-v1", (0, 2, 1, 3)),
    ],
)
def test_transition_tables_equal_gymnasiums(ours, theirs, their_actions):
    world, P = load_world(ours), gymnasium.make(theirs).unwrapped.P
    assert len(P) == len(world.cells)
    for s in world.states:
        for a, their_action in enumerate(their_actions):
            assert merged(world.outcomes(s, a)) == pytest.approx(merged(P[s][their_action]))


def test_wind_is_the_books():
    world, wind = load_world("windy"), [0, 0, 0, 1, 1, 1, 2, 2, 1, 0]
    for s in world.states:
        row, col = world.place(s)
        for a, (down, right) in enumerate(((-1, 0), (1, 0), (0, 1), (0, -1))):
            expected = min(6, max(0, row + down - wind[col])), min(9, max(0, col + right))
            assert world.place(world.table[s][a][0]) == expected


def test_wind_does_not_blow_through_walls():
    world = parse_map("wind: 3 0\n..\n#.\n..\nSG")
    assert world.place(world.table[6][3][0]) == (2, 0)


def test_sampling_follows_the_table():
    world, random = parse_map("slip: 0.3\nS.S\n.C.\n..G"), Random(1).random
    counts = Counter(world.sample(1, 1, random) for _ in range(30_000))
    assert {outcome: n / 30_000 for outcome, n in counts.items()} == pytest.approx(
        merged(world.outcomes(1, 1)), abs=0.01
    )


@pytest.mark.parametrize("name", [name for name in BUILT_IN if load_world(name).kind == "map"])
def test_a_worlds_text_reads_back_as_that_world(name):
    assert parse_map(load_world(name).text, name) == load_world(name)


def test_random_mazes_can_always_be_solved():
    for rows in range(1, 9):
        for cols in range(1 + (rows == 1), 9):
            assert random_maze(rows, cols, rows * cols).checked().reachable_endings == {"goal"}
    assert random_maze(9, 9, 1) == random_maze(9, 9, 1) != random_maze(9, 9, 2)


def test_painting_and_resizing():
    world = resize(paint(parse_map("wind: 0 1\nS.\n.G"), 1, 2.5), 3, 3)
    assert world.text == "wind: 0 1 0\n\nS +2.5 .\n. G .\n. . .\n"


def test_arms():
    assert parse_arms("0.1, 1/2 0.9").chances == parse_arms("0,1;0,5;0,9").chances == (0.1, 0.5, 0.9)
    assert len(parse_arms("1000").chances) == 1000
    for text, cause in (("0.1,1.5", "arm 2"), ("1001", "1,000"), ("0.5", "at least 2"), ("nan,0", "arm 1")):
        with pytest.raises(InputError, match=cause):
            parse_arms(text)
