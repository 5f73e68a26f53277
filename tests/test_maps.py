import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import PROJECT

from worlds.errors import InputError
from worlds.grid import Rules, World
from worlds.mapfile import AmbiguousWalls, load_world, parse_map

GRID = (tuple("S..#."), tuple(".X..."), tuple("..#.G"))
SAME_GRID = {
    "clean": "S..#.\n.X...\n..#.G\n",
    "other symbols": "A_-#F\nFX__-\n--#_B",
    "lower case": "s..#.\n.x...\n..#.g",
    "old Mac line ends": "S..#.\r.X...\r..#.G\r",
    "indented": "\n\n    S..#.\n    .X...\n    ..#.G\n\n",
    "tab indented": "\tS..#.\n\t.X...\n\t..#.G",
    "unevenly indented": "S..#.\n  .X...  \n ..#.G",
    "commas": "S,.,.,#,.\n.,X,.,.,.\n.,.,#,.,G",
    "commas and spaces": "S, ., ., #, .\n., X, ., ., .\n., ., #, ., G",
    "quoted": '"S","","","#",""\n"","X","","",""\n"","","#","","G"',
    "empty cells": "S;;;#;\n;X;;;\n;;#;;G",
    "tabs with empty cells": "S\t\t\t#\t\n\tX\t\t\t\n\t\t#\t\tG\n",
    "spaces": "S . . # .\n. X . . .\n. . # . G",
    "aligned": "S   .   .   #   .\n.   X   .   .   .\n.   .   #   .   G",
    "margins in a sheet": ",,,,,,\n,S,.,.,#,.,\n,.,X,.,.,.,\n,.,.,#,.,G,\n,,,,,,",
    "one column of a sheet": '"S..#."\n".X..."\n"..#.G"',
    "title": "My maze\nby Ann, 2 May\n\nS..#.\n.X...\n..#.G",
    "title with a colon": "Level three: the cliff\nS..#.\n.X...\n..#.G",
    "comment": "# a small one\nS..#.\n.X...\n..#.G",
    "Chinese title": "我的迷宫\nS..#.\n.X...\n..#.G",
    "title in a sheet": "sep=;\nMy maze;;;;\n;;;;\nS;;;#;\n;X;;;\n;;#;;G",
    "autocorrected": "S..#.\n.X…\n..#.G",
    "from a chat": "```\nS..#.\n.X...\n..#.G\n```",
    "digits": "wall: 1\nS0010\n0X000\n0010G",
    "digits, the other way": "wall: 0\nS,1,1,0,1\n1,X,1,1,1\n1,1,0,1,G",
}


@pytest.mark.parametrize("form", SAME_GRID)
def test_forms_of_one_grid(form):
    assert parse_map(SAME_GRID[form]).grid == GRID


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252", "gbk"])
def test_encodings(tmp_path, encoding):
    title = {"cp1252": "Café maze", "gbk": "我的迷宫"}.get(encoding, "step_reward: −0,04")
    (path := tmp_path / "map.txt").write_bytes(f"{title}\r\nS..#.\r\n.X...\r\n..#.G\r\n".encode(encoding))
    assert load_world(path).grid == GRID
    assert load_world(path).rules.step_reward == -0.04 * encoding.startswith("utf")


@pytest.mark.parametrize(
    "text",
    [
        "#####\n#S  #\n# #G#\n#####",
        "  #####\n  #S  #  \n  # #G#\n  #####",
        "# # # # #\n# S     #\n#   # G #\n# # # # #",
    ],
)
def test_spaces_are_floor_between_walls(text):
    assert parse_map(text).text == "#####\n#S..#\n#.#G#\n#####\n"


@pytest.mark.parametrize(
    "heading",
    [
        "step_reward: -0.04\nslip: 1/5\nwind: 0 1",
        "Step reward = −0,04\nSLIP: 20%\nwind: 0,1",
        "step_reward:;-0,04\nslip;0,2\nwind;0;1",
        '"step-reward: -0,04",\nslip,0.2\nwind: [0, 1]',
    ],
)
def test_forms_of_settings(heading):
    assert parse_map(f"{heading}\n\nSG").rules == Rules(step_reward=-0.04, slip=0.2, wind=(0, 1))


@pytest.mark.parametrize("text", ["S . 0.5 -2", "S;;0,5;-2", 'S,,"0,5",-2', "S . 1/2 −2", "S\t.\t0,5\t-2"])
def test_numbers_as_cells(text):
    assert parse_map(text).grid == (("S", ".", 0.5, -2.0),)


def test_empty_rows_are_floor_in_a_sheet_whose_floor_is_empty():
    assert parse_map(",,\nS,,G\n,,\n").text == "...\nS.G\n...\n"
    assert (
        load_world(PROJECT / "examples" / "spreadsheet_maze.csv").text
        == "step_reward: -0.04\n\nS..#...\n.#.#.#.\n.#...X.\n..X#..G\n"
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("...\n..G", "no start"),
        ("S..\n...", "no way to end"),
        ("S#G", "no way to end"),
        ("S..\n..\n..G", "line 2 has 2 cells"),
        ("S,.,.\n.,G\n.,.,.", "line 2 has 2 cells"),
        ("#####\n#S G#\n####", "line 3"),
        ("S..\n.Q.\n..G", "line 2, cell 2: unknown symbol 'Q'"),
        ("..O.\nS..G", "line 1, cell 3"),
        ("oooo\nS..G", "line 1, cell 1"),
        (".QZ.\nS..G", "line 1, cell 2"),
        (",rock,rock,\nS,,,G", "line 1, cell 2"),
        ("S. .\n...G", "line 1, cell 3"),
        ("0,1,2\nS,.,G", "column numbers"),
        ("slipp: 0.2\nSG", "line 1: unknown setting slipp. Did you mean slip"),
        ("\nslip: 1.5\nSG", "line 2: slip is a probability"),
        ("slip: lots\nSG", "line 1: slip takes a number"),
        ("slip: 0.1\nslip: 0.2\nSG", "line 2: slip is set twice"),
        ("wind: 1\nSG", "each of the 2 columns"),
        ("wind: 0.5 0\nSG", "whole number"),
        ("step_reward: inf\nSG", "takes a number"),
        ("", "no grid"),
    ],
)
def test_what_cannot_be_read_is_named(text, message):
    with pytest.raises(InputError, match=message):
        parse_map(text)


def test_zeros_and_ones_are_not_guessed_at():
    for text in ("S01\n00G", "S,0,1\n0,0,G", "0 1\n1 0", "S,,1\n,,G"):
        with pytest.raises(AmbiguousWalls, match="wall: 1"):
            parse_map(text)
    assert parse_map("S01\n00G", wall=1).text == "S.#\n..G\n"
    assert parse_map("S . 1").grid[0][2] == 1.0


CELLS = st.sampled_from([*"....#SGXHC", 0.0, 1.0, 2.0, -1.0, 0.25, 1e-7])


@settings(max_examples=400)
@given(st.integers(1, 4).flatmap(lambda n: st.lists(st.tuples(*[CELLS] * n), min_size=1, max_size=4)))
def test_any_world_that_can_run_is_saved_and_read_back(rows):
    world = World((*rows, ("S",) * len(rows[0]), ("G",) * len(rows[0])))
    assert parse_map(world.text) == world
