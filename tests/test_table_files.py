"""The table form, and tables in saved runs."""

import csv
import re
from contextlib import suppress
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from test_world_interface import random_table

from worlds.catalogue import load_world, parse_world, world_from_plain
from worlds.errors import InputError
from worlds.finite import Outcome
from worlds.table import OutcomeTable, tabulate

HEAD = "state,action,next_state,probability,reward,noise\n"
PLAIN = f"start: B\ngamma: 0.9\n\n{HEAD}A,right,end,1,0,\nA,left,B,0.25,2,\nA,left,A,0.75,0,\nB,wait,end,1,-0.1,1\n"


def test_a_table_is_read():
    world = parse_world(PLAIN)
    assert (world.state_names, world.actions) == (("A", "B", "end"), ("right", "left", "wait"))
    assert (world.starts, world.gamma, world.actions_of(0)) == ([1], 0.9, [0, 1])
    assert world.row(0, 1) == [Outcome(0.25, 1, 2, False), Outcome(0.75, 0, 0, False)]
    assert world.row(1, 2) == [Outcome(1, 2, -0.1, True, 1)]
    assert world != parse_world(PLAIN.replace(",2,", ",3,"))


def sheet(text, separator):
    rows = [(line.replace(": ", ",").split(",") + [""] * 6)[:6] for line in text.splitlines()]
    return "\r\n".join(separator.join(row) for row in rows)


@pytest.mark.parametrize(
    "text",
    [
        sheet(PLAIN, "\t"),
        sheet(PLAIN, ";").replace(".", ","),
        '"' + sheet(PLAIN, '","').replace("\r\n", '"\n"') + '"',
        "My world: states, actions and rewards\n" + PLAIN + "\n,,,\n# the end\n",
        PLAIN.replace(HEAD, "S, A, s′, Prob., R, SD\n"),
        PLAIN.replace(",", "  ").replace("next_state", "Next state"),
        re.sub(r"(?m)^(.*,.*)$", r"| \1 |", PLAIN.replace(HEAD, HEAD + "---,:-:\n")).replace(",", " | "),
        PLAIN.replace("0.25", "1/4").replace("0.75", "75%").replace("-0.1", "−0.1").replace("\n", "\r"),
    ],
)
def test_as_people_save_it(text, tmp_path):
    path = tmp_path / "world.csv"
    path.write_bytes(text.encode("utf-16"))
    assert load_world(path) == parse_world(text) == parse_world(PLAIN)


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("next_state", "note", "line 4: the header has no next_state column"),
        ("reward", "rewrd", "line 4: unknown column 'rewrd'. Did you mean reward"),
        ("0.75", "0.74", "line 6: the probabilities of left in A add up to 0.99"),
        ("left,B", "left,b", "line 6: the state 'b' is written 'B' on line 8"),
        ("start: B", "start: C", "line 1: unknown start 'C'"),
        ("start: B", "start: end", "line 1: the start end has no rows"),
        ("gamma", "gama", "line 2: unknown setting gama"),
        ("0.9", "9", "line 2: gamma takes"),
        (",2,", ',"1,500",', "line 6: write the reward"),
        ("-0.1,1", "-0,1,1", "line 8: cell 7"),
        ("B,wait", 'B,"wait', "line 8: a quote is not closed"),
        (",2,", ",1000000001,", "line 6: reward takes a number within the limit"),
    ],
)
def test_a_mistake_gets_its_line_and_cause(old, new, message):
    with pytest.raises(InputError, match=message):
        parse_world(PLAIN.replace(old, new))


def test_names_that_are_alike():
    for one, other in (("s 1", "s1"), ("1", "1.0"), ("A", "a")):
        with pytest.raises(InputError, match=r"line 3: the state .* on line 2"):
            parse_world(f"state;next_state\n{one};x\nx;{other}")
    for one, other in (("1 11", "11 1"), ("1,1", "1,10"), ("10", "1"), ("-1", "1")):
        assert parse_world(f"state;next_state\n{one};x\nx;{other}").size == 3
    assert parse_world("state,next_state\ne\u0301,x\nx,end\nstart,é").size == 4


def test_thousands_with_a_point_are_not_guessed():
    with pytest.raises(InputError, match="line 2: write the reward"):
        parse_world("state;next_state;reward\nA;B;1.500")


def test_a_table_with_no_end_must_say_so():
    loop = "state,next_state\nA,A\nB,end"
    with pytest.raises(InputError, match="line 3: there is no way to end"):
        parse_world("gamma: 1\n" + loop)
    assert (
        parse_world("gamma: 0.9\n" + loop).reachable_endings
        == parse_world("endless: yes\n" + loop).reachable_endings
        == set()
    )


def test_rounded_thirds_are_thirds():
    world = parse_world("state,next_state,p\nA,x,0.333\nA,y,0.333\nA,z,0.333")
    assert [o.chance for o in world.row(0, 0)] == pytest.approx([1 / 3] * 3)


def test_limits_from_both_sides(tmp_path):
    def chain(states):
        return "state,next_state\n" + "".join(f"{s},{s + 1}\n" for s in range(states - 1))

    def fan(actions):
        return "state,action,next_state\n" + "".join(f"A,{a},end\n" for a in range(actions))

    def padded(text):
        def write(size):
            (tmp_path / "w.csv").write_bytes(text.encode().ljust(size))
            return tmp_path / "w.csv"

        return write

    for read, make, limit, message in (
        (parse_world, chain, 65_536, "line 65537: .* limit of 65,536 states"),
        (parse_world, fan, 128, "line 130: .* limit of 128 actions"),
        (parse_world, lambda n: "state,next_state\nA," + "x" * n, 200, "line 2: .* limit of 200 characters"),
        (load_world, padded(PLAIN), 20_000_000, "limit of 20 MB"),
        (load_world, padded("S.G\n"), 1_000_000, "limit of 1 MB"),
    ):
        assert read(make(limit)).states
        with pytest.raises(InputError, match=message):
            read(make(limit + 1))


def test_text_reads_back():
    for world in (
        *map(load_world, ("gambler", "blackjack", "gym:Taxi", "gym:FrozenLake")),
        *map(random_table, range(30)),
    ):
        assert parse_world(world.text) == world
    with pytest.raises(InputError, match="limit of 20 MB"):
        _ = load_world("car-rental").text


@given(st.text("=+-@'\",;|#`(): a1", min_size=1, max_size=6).map(str.strip).filter(bool))
def test_any_name_is_protected_and_read_back_whole(name):
    table = tabulate({(1, 0): [Outcome(1, 0, 1, True)], (2, 0): [Outcome(1, 1, 0, False)]})
    world = OutcomeTable("t", ("x", name, "y"), (name,), *table, ((1, 1.0), (2, 2.0)))
    assert parse_world(world.text) == world
    cells = [cell for row in csv.reader(world.text.splitlines()) for cell in row]
    assert not any(re.match(r"[=+@]|-(?!\d+$)", cell) for cell in cells)


def test_damaged_text_is_refused_or_read_as_written():
    random, accepted = Random(0), 0
    for _ in range(1500):
        at = random.randrange(PLAIN.index("A,right"), len(PLAIN))
        text = PLAIN[:at] + random.choice([*',;"\n\t -.019aB=\0', ""]) + PLAIN[at + random.randrange(3) :]
        with suppress(InputError):
            world = parse_world(text)
            accepted += 1
            rows = csv.reader(text.split("\n")[4:], skipinitialspace=True)
            rows = [[cell.strip() for cell in row] + [""] * 6 for row in rows if "".join(row).strip(' \t;"')]
            wanted = [(*row[:3], float(row[4] or 0)) for row in rows if float(row[3] or 1)]
            s, a, _, to, reward, _ = world.entries(world.offered)
            found = zip(map(world.label, s), [world.actions[n] for n in a], map(world.label, to), reward)
            assert sorted(found) == sorted(wanted)
    assert 300 < accepted < 1200


def test_a_damaged_saved_table_is_refused():
    plain = load_world("blackjack").to_plain()
    for key, value in plain.items():
        wrong = [7 if isinstance(value, str) else "text", [[1]], np.array(["a"]), np.zeros((2, 2)), -1]
        if isinstance(value, np.ndarray):
            wrong += [None, value[1:], value * np.nan, value + 2e9, value.astype(np.int64) - 2**40]
        for damage in wrong:
            with pytest.raises(InputError, match="in the table of b"):
                world_from_plain("table", {**plain, key: damage}, "b")


def test_an_ending_goes_by_its_mean_reward():
    world = parse_world(HEAD + "A,a,win,1,1,5\nA,b,both,1,-9,1\nA,c,both,1,9,1\nA,d,both,1,0,")
    assert [world.ending(*step) for step in ((1, -3), (2, -8), (2, 8), (2, 0))] == ["goal", "trap", "goal", "end"]


def test_a_step_draws_only_what_it_needs():
    world = parse_world(PLAIN)
    assert world.sample(0, 0, iter([]).__next__) == (2, 0, True)
    assert world.sample(0, 1, iter([0.25]).__next__) == (0, 0, False)
    assert world.sample(1, 2, iter([0.8413447]).__next__)[1] == pytest.approx(0.9, abs=1e-6)
    assert np.isfinite(world.sample(1, 2, iter([0.0]).__next__)[1])


@pytest.mark.parametrize(
    ("state", "ending", "is_slip"),
    [
        ("Café", "Cafe", True), ("Library", "Libary", True), ("Library", "Librray", True),
        ("corridor A", "corridor B", False), ("state10", "state1", False), ("Pass", "Passed", False), ("é", "e", False),
        ("employed", "unemployed", False), ("Lecture", "Lecturre", True),
    ],
)  # fmt: skip
def test_an_ending_that_is_a_slip_for_a_state_is_refused_unless_it_is_marked(state, ending, is_slip):
    text = f"state,action,next_state,reward,terminal\n{state},wait,{state},0\n{state},go,{ending},1,"
    if is_slip:
        with pytest.raises(InputError, match=f"line 3: '{ending}' has no rows.*Did you mean '{state}'"):
            parse_world(text)
    world = parse_world(text + "yes" if is_slip else text)
    assert parse_world(world.text).state_names == (state, ending)


def test_the_first_line_with_an_unreadable_letter_is_named(tmp_path):
    (path := tmp_path / "w.csv").write_bytes("state,next_state,reward\nA,Café,0\nB,end,0\nCafé,B,1".encode("cp1252"))
    with pytest.raises(InputError, match=r"line 2: .* UTF-8"):
        load_world(path)


def test_a_full_stop_does_not_make_another_state():
    with pytest.raises(InputError, match=r"line 3: the state 'Home\.' is written 'Home' on line 2"):
        parse_world("state,action,next_state,reward\nHome,rest,end,0\nHome.,work,end,1")


def test_a_table_without_its_header_is_told_what_it_lacks():
    with pytest.raises(InputError, match="needs a header such as state,action,next_state"):
        parse_world("Home,rest,Café,1,0\nCafé,work,end,1,1")
