import re
from dataclasses import fields
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from worlds.catalogue import load_world
from worlds.cells import Rules, Special
from worlds.errors import InputError
from worlds.grid import Grid
from worlds.mapfile import AmbiguousWalls, parse_map, read_rule
from worlds.maptext import rule_text

PROJECT = Path(__file__).parent.parent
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
    "underlined title": "My own maze\n-----------\nS..#.\n.X...\n..#.G",
    "titles that start like settings": "Stay: away from the trap\nCell block: level one\nS..#.\n.X...\n..#.G",
    "Markdown": "|S|.|.|#|.|\n|-|-|-|-|-|\n|.|X|.|.|.|\n|.|.|#|.|G|",
    "Markdown, empty floor": "| S | | | # | |\n|:-:|---|---|---|---|\n| | X | | | |\n| | | # | | G |",
    "Markdown, empty header": "| | | | | |\n|-|-|-|-|-|\n|S|.|.|#|.|\n|.|X|.|.|.|\n|.|.|#|.|G|",
    "bars around empty floor": "|S| | |#| |\n| |X| | | |\n| | |#| |G|",
    "blank lines": "S..#.\n     \n.X...\n\n..#.G",
    "own symbols": "cell @: start\ncell |: wall\ncell *: trap\ncell o: floor\n@oO|o\no*ooo\noo|oG",
    "own symbols, spaces as floor": "cell =: wall\nS  = \n X   \n  = G",
    "own words": "cell lava: trap\ncell rock: wall\nMy maze\nS . . rock .\n. Lava . . .\n. . rock . G",
    "own words in a sheet": "cell lava:;trap;;;\ncell;rock;wall;;\n;;;;\nS;;;rock;\n;lava;;;\n;;rock;;G",
    "other meanings": "cell #: floor\ncell .: wall\ncell G: start\ncell S: goal\nG##.#\n#X###\n##.#S",
    "emoji": "cell ⬛️: wall\ncell 🔥: trap\nS..⬛️.\n.🔥...\n..⬛.G",
    "digit codes": "wall: 1\ncell 2: start\ncell 3: goal\ncell 4: trap\n20010\n04000\n00103",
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
        "- step_reward: -0.04\n* slip: 0.2\n• wind: 0 1",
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


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,S,.,.\n2,.,#,.\n3,.,.,G", "first column, from line 1, looks like row numbers"),
        ("2 S . .\n1 . . G", "row numbers"),
        ("0S..\n1.#.\n2..G", "row numbers"),
        ("1. S . .\n2. . . G", "row numbers"),
        ("A,S,.\nB,.,.\nC,.,G", "row letters"),
        ("A,B,C\nS,.,.\n.,.,G", "line 1 looks like column letters"),
        (",A,B,C,D\n1,S,,,\n2,,,,G", "line 1 looks like column letters"),
        ("1,2\nS,G", "line 1 looks like column numbers"),
        ("S . G\n1 2 3", "line 2 looks like column numbers"),
        ("012345678901\nS..........G", "line 1 looks like column numbers"),
        ("Maze1\n-----\nS..#.\n..#.G", "line 2 could be an underline"),
        ("Maze1\n-----\nS--#-\n--#-G", "line 2 could be an underline"),
        ("slip: 0.1\n___\nS.G", "line 2 could be an underline"),
        ("S|-|-\n-|-|-\n-|-|G", "line 2 could be the rule of a Markdown table"),
        ("| | |\n|---|---|\n|S| |\n| |G|", "line 1 has only empty cells"),
        ("# 3x5\nS..#.\n..#.G", "line 1, '# 3x5', could be a comment"),
        ("S..#.\n..#.G\n# fab", "line 3, '# fab', could be a comment"),
        ("2x3\nS..\n..G", "line 1, '2x3', could be a comment"),
        ("S..10\n.....", "line 1: 10 could be one reward"),
        ("S...G\n...-5", "line 2: -5 could be one reward"),
        ("S.0.5", "line 1: 0.5 could be one reward"),
        ("A  ##\n     \n##  B", "line 2 has only spaces"),
        ("     \nA  #B\n#   #", "line 1 has only spaces"),
        ("A  #\n#  B", "line 1: its spaces could be floor"),
        (" #B\nAX \n", "line 1: its spaces could be floor"),
        ("S,X,G\n,,\nG,X,G", "line 2 has only empty cells"),
        ("cell,A,jump,0,0\nS,A,G,,", "line 1 is wider"),
        ("goal_reward: 1,000\nSG", "line 1: 1,000 could be 1000 or 1.000"),
        ("S;;1,000", "line 1, cell 3: 1,000 could be 1000"),
        ("slippery: yes\nSG", "line 1: unknown setting slippery"),
    ],
)
def test_a_line_with_two_readings_is_not_guessed_at(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        parse_map(text)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("A,B\n.,.", "SG\n.."),
        ("1 . S\n2 . .", "+1.0 . S\n+2.0 . ."),
        ("S..5", "S . . +5.0"),
        ("S--5", "S . . +5.0"),
        ("My maze\n----\nS--G", "....\nS..G"),
        ("        \n#####\n#S G#\n#####\n        ", "#####\n#S.G#\n#####"),
        ("wall: 1\n0 S 5\n1 0 0", ". S +5.0\n# . ."),
    ],
)
def test_a_line_with_one_reading_is_read(text, meant):
    assert parse_map(text).text == meant + "\n"


@pytest.mark.parametrize("grid", ["2 0 1 3\n0 4 0 0", "2013\n0400", "S,0,1,3\n0,4,0,0", "2,,#,3\n,4,,"])
def test_the_advice_on_digit_codes_leaves_no_pit_that_pays(grid):
    with pytest.raises(InputError, match="bare digits would be rewards") as caught:
        parse_map(grid)
    assert not isinstance(caught.value, AmbiguousWalls)
    offered = re.findall(r"'(cell \d: \w+)'", str(caught.value))
    assert parse_map("\n".join([*offered, grid])).text == "S.#G\n.X..\n"
    with pytest.raises(InputError, match="cell 4: trap"):
        parse_map("\n".join([*offered[:-1], grid]))


def test_an_unknown_symbol_is_offered_its_line():
    with pytest.raises(InputError, match="'cell Q: floor'"):
        parse_map("SQG")
    assert parse_map("cell Q: floor\nSQG").text == "S.G\n"


@pytest.mark.parametrize(
    "line",
    [
        "cell A: jump 0 2 reward -0.5",
        "Cell a = Jump to (0, 2), reward: −1/2  # a shortcut",
        "cell A jump 0,2 reward -0,5",
        "cell A:;jump 0 2 reward -0,5;",
        "cell\tA\tjump\t0\t2\treward\t-0.5",
        "cell A: jump 0 2\nstep_reward: -0.5",
    ],
)
def test_forms_of_a_cell_line(line):
    assert parse_map(f"{line}\nSA.G").grid == (("S", Special("J", -0.5, (0, 2)), ".", "G"),)


@pytest.mark.parametrize(
    "text",
    [
        "S.G\n...\nafter 1000 steps:\nS#G\n...\n\nAfter 2,000 steps\nS.G\n###",
        "S,,G\n,,\n,,\nafter 1000 steps:,,\nS,#,G\n,,\n,,\nafter,2000,steps\n,,\nS,,G\n#,#,#",
    ],
)
def test_later_grids(text):
    assert parse_map(text).text == "S.G\n...\n\nafter 1000 steps:\nS#G\n...\n\nafter 2000 steps:\nS.G\n###\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gamma: 1.5\nSG", "line 1: gamma is a discount"),
        ("gama: 0.5\nSG", "Did you mean gamma"),
        ("moves: 6\nSG", "line 1: moves is 4, or 8"),
        ("stay: maybe\nSG", "line 1: stay takes yes or no"),
        ("cell K: wal\nSKG", "line 1: there is no kind of cell called wal. Did you mean wall"),
        ("cell A:\nSAG", "line 1: a symbol is defined as"),
        ("cell A, B: wall\nSAG", "line 1: "),
        ("A: jump 0 0\nSAG", "line 1: a symbol is defined as"),
        ("cell K: jump 1\nSKG", "line 1: a jump needs the row and column"),
        ("cell K: floor -1\nSKG", "line 1: only 'reward' and a number can follow"),
        ("cell K: floor reward much\nSKG", "line 1: reward takes a number"),
        ("cell K: wall reward -1\nSGK", "line 1: a wall has no reward"),
        ("cell K: wall\ncell k: goal\nSGK", "line 2: cell K is given two meanings"),
        ("\ncell K: jump 0 3\nSKG#", "line 2: the jump K leads to (0,3), which is a wall"),
        ("cell K: jump 1 0\nSKG", "line 1: the jump K leads to (1,0), which is off the map"),
        ("cell K: jump 0 3\nGSK.\nafter 5 steps:\nGSK#", "line 1: after 5 steps, the jump K leads to (0,3)"),
        ("SG\nafter 5 steps:\nS.G", "line 2: the grid below is 1 × 3, and the first is 1 × 2"),
        ("SG\nafter 5 steps:\n.G", "after 5 steps, the map has no start"),
        ("SG\nafter 5 steps:\n", "line 2: there is no grid below"),
        ("after 5 steps:\nSG", "line 1: there is no grid above"),
        ("SG\nafter 5 steps:\nGS\nafter 5 steps:\nSG", "line 4: changes come in order"),
        ("S,.,G\n,,\nafter a while,,\nG,.,S", "line 3: a second grid starts with"),
        ("SG\nafter 5 episodes:\nGS", "line 2: a second grid starts with"),
        ("SG\nafter 5 steps:\nslip: 0.2\nGS", "line 3: slip holds for the whole run"),
        ("SG" + "".join(f"\nafter {step} steps:\nSG" for step in range(1, 102)), "at most 100 times"),
    ],
)
def test_mistakes_in_settings_cells_and_changes_are_named(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        parse_map(text)


def test_yes_and_no_as_people_type_them():
    assert parse_map("Endless yes\nstay;TRUE\nexit-action = no\nS.").rules == Rules(endless=True, stay=True)


REWARDS = st.sampled_from([0.0, 1.0, 2.0, 3.0, -1.0, 0.25, 1e-7, 1e9]) | st.floats(-1e9, 1e9)
SYMBOLS = st.sampled_from([*"ABCFGSXKeß1#$", "", "lava"])


@st.composite
def rules(draw, cols):
    choices = {
        **dict.fromkeys(["step_reward", "goal_reward", "trap_reward", "cliff_reward", "bump_reward"], REWARDS),
        **dict.fromkeys(["slip", "gamma"], st.floats(0, 1)),
        **dict.fromkeys(["stay", "endless", "exit_action"], st.booleans()),
        "wind": st.tuples(*[st.integers(-2, 2)] * cols),
        "moves": st.just(8),
    }
    assert choices.keys() == {rule.name for rule in fields(Rules)}
    return Rules(**draw(st.fixed_dictionaries({}, optional=choices)))


@st.composite
def worlds(draw):
    rows, cols = draw(st.integers(1, 4)), draw(st.integers(1, 4))
    start = (draw(st.integers(0, rows - 1)), draw(st.integers(0, cols - 1)))
    cells = (
        st.sampled_from("....#SGXHC")
        | REWARDS
        | st.builds(Special, st.sampled_from(".SGXHC"), REWARDS, st.none(), SYMBOLS)
        | st.builds(Special, st.just("J"), REWARDS, st.just(start), SYMBOLS)
    )
    palette = st.sampled_from(draw(st.lists(cells, min_size=1, max_size=6)))

    def grid():
        return tuple(tuple("S" if (r, c) == start else draw(palette) for c in range(cols)) for r in range(rows))

    steps = sorted(draw(st.sets(st.integers(1, 10**7), max_size=2)))
    return Grid(grid(), draw(rules(cols)), later=tuple((step, grid()) for step in steps))


@settings(max_examples=300)
@given(worlds())
def test_any_world_that_can_run_is_saved_and_read_back(world):
    assume(world.rules.endless or all(world.as_of(step).reachable_endings for step in (0, *dict(world.later))))
    assert parse_map(world.text) == world


@pytest.mark.parametrize("cols", [1, 2, 40])
def test_a_world_with_more_special_cells_than_letters_is_read_back(cols):
    cells = [*(Special(".", float(reward)) for reward in range(38)), "S", "G"]
    world = Grid(tuple(tuple(cells[at : at + cols]) for at in range(0, 40, cols)))
    assert parse_map(world.text) == world


@given(rules(3))
def test_each_rule_is_read_from_its_own_text(given_rules):
    for name, value in vars(given_rules).items():
        read = read_rule(name, rule_text(value))
        assert (read, type(read)) == (value, type(value))
