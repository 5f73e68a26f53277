"""Whatever is in a map, a lesson or a saved run, reading it gives a result or an InputError.

Refusing everything would meet that, so the tests also count what is accepted, and check that it is read rightly.
"""

import json
import tomllib
from contextlib import contextmanager
from functools import reduce
from itertools import islice
from operator import getitem

from hypothesis import given, settings
from hypothesis import strategies as st
from support import FIXTURES, make_run

from training.analysis.frames import capture
from training.engine.fingerprints import FORMAT_1, matches
from training.engine.jobs import finish
from training.formats.archive import unzipped, zipped
from training.formats.format1 import checksum
from training.formats.lesson import FOLDER, Lesson
from training.formats.savefile import SavedRun
from worlds.catalogue import load_world
from worlds.errors import InputError
from worlds.mapfile import parse_map

PIECES = [
    *'SG.#XC01 ,;\t\n\n\r"|-:/e%é迷\0',
    "slip:",
    "wind:",
    "wall: 1",
    "step_reward:",
    "1e999",
    "-0,5",
    "Title",
    "9" * 400,
]
SCALARS = st.sampled_from(
    [None, True, -1, 0, 1, 3, 10**30, 0.5, 1e308, "", "x", "up", "SG", "sarsa", "thompson", "step", "n"]
)
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["1", "name", "kind"]), inner)
)


def in_place_of(value):
    """Anything, or a value of the same type, which has a chance of being accepted."""
    alike = {int: st.integers(0, 9), float: st.floats(0, 1), str: st.sampled_from(["x", "up", "sarsa", "cliff"])}
    return st.booleans().flatmap(lambda similar: alike.get(type(value), st.just(value)) if similar else VALUES)


@contextmanager
def must_be_accepted():
    try:
        yield
    except InputError as error:
        raise AssertionError(error) from error


def share_accepted(read, examples, *strategies):
    """`read` checks what it has read, or raises an InputError."""
    outcomes = []

    @settings(max_examples=examples)
    @given(st.tuples(*strategies))
    def attempt(arguments):
        try:
            read(*arguments)
            outcomes.append(True)
        except InputError:
            outcomes.append(False)

    attempt()
    return sum(outcomes) / len(outcomes)


def test_map_text():
    def read(text, row):
        try:
            world = parse_map(text + row)
        except InputError as error:
            assert str(error).startswith("custom: ")
            raise
        assert make_run(world=world, steps=5).step == 5
        with must_be_accepted():
            assert parse_map(world.text) == world

    texts = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
    assert share_accepted(read, 2000, texts, st.sampled_from(["", "S.G\n", "S,,G\n"])) > 0.02


@given(
    st.lists(st.text(".#XG", min_size=3, max_size=3), max_size=4),
    st.sampled_from(["", " ", ",", ";", "\t"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_every_well_formed_map_is_read_as_it_was_written(rows, between, line_end):
    rows = ["S.G", *rows]
    assert parse_map(line_end.join(between.join(row) for row in rows)).text.split() == rows


@settings(max_examples=150)
@given(st.binary(max_size=60))
def test_any_bytes(tmp_path, data):
    (path := tmp_path / "file.txt").write_bytes(data)
    for read in (load_world, Lesson.read, SavedRun.read):
        try:
            assert read(path)
        except InputError as error:
            assert "file.txt" in str(error)


def places(node, path=()):
    children = node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
    return [deeper for key, child in children for deeper in [(*path, key), *places(child, (*path, key))]]


def test_a_saved_run_with_any_one_value_changed(tmp_path):
    def read(name, data):
        document = json.loads((FIXTURES / f"{name}.tracemaze").read_text())
        content = document["run"]
        fingerprint = content["futures"][0]["fingerprint"]
        *parents, key = data.draw(st.sampled_from(places(content)))
        parent = reduce(getitem, parents, content)
        parent[key] = data.draw(in_place_of(parent[key]))
        document["checksum"] = checksum(content)
        (path := tmp_path / "run.tracemaze").write_text(json.dumps(document))
        run = finish(SavedRun.read(path).open())
        assert (run.step, run.setup.seed) == (content["position"], content["seed"])
        assert len(run.breakpoints) == len(content["breakpoints"] or [])
        with must_be_accepted():
            finish(run.seek(run.branch.end))
            assert matches(run.loop, FORMAT_1 + fingerprint)
            assert all(
                breakpoint.describe(run.setup.breakpoint_kinds, run.setup.world)
                for breakpoint in capture(run).breakpoints
            )

    assert share_accepted(read, 500, st.sampled_from(["sarsa-lambda", "thompson", "side-by-side"]), st.data()) > 0.1


def test_a_run_of_format_2_with_any_one_value_changed(tmp_path):
    """In its recipe, or in the line of JSON that one of its other members begins with."""

    def read(original, data):
        members = unzipped(original.read_bytes())
        name = data.draw(st.just("tracemaze.json") | st.sampled_from([n for n in members if n.endswith(".packed")]))
        mark, (text, line_end, arrays) = b"-", members[name][1:].partition(b"\n")
        if name == "tracemaze.json":
            mark, text, line_end, arrays = b"", members[name], b"", b""
        document = json.loads(text)
        *parents, key = data.draw(st.sampled_from(places(document)))
        parent = reduce(getitem, parents, document)
        parent[key] = data.draw(in_place_of(parent[key]))
        members[name] = mark + json.dumps(document).encode() + line_end + arrays
        (path := tmp_path / "run.tracemaze").write_bytes(zipped(members))
        saved = SavedRun.read(path)
        run = finish(saved.open())
        assert run.step == saved.position or run.step < run.lost_until

    originals = st.sampled_from(sorted((FIXTURES / "format-2").glob("*.tracemaze")))
    assert share_accepted(read, 400, originals, st.data()) > 0.1


def test_a_lesson_with_any_one_line_changed(tmp_path):
    def read(original, data):
        lines = original.read_text("utf-8").splitlines()
        index = data.draw(
            st.sampled_from([index for index, line in enumerate(lines) if " = " in line and '"""' not in line])
        )
        [(own_name, value)] = tomllib.loads(lines[index]).items()
        name = data.draw(st.sampled_from([*[own_name] * 5, "arms", "map", "cell", "moves", "world"]))
        lines[index] = f"{name} = {json.dumps(data.draw(in_place_of(value))).replace(':', '=')}"
        (path := tmp_path / "lesson.toml").write_text("\n".join(lines), "utf-8")
        lesson = Lesson.read(path)
        run = lesson.start()
        written = tomllib.loads("\n".join(lines))
        assert (lesson.title, run.setup.seed) == (str(written["title"]), written.get("seed", 25))
        assert [spec.algorithm.name for spec in run.setup.agents] == [agent["name"] for agent in written["agents"]]
        assert [point.number for point in run.breakpoints] == [b.get("number") for b in written.get("breakpoints", [])]
        if "arms" not in written:
            assert [run.setup.world.actions[action] for action in run.branch.actions.values()] == written.get(
                "moves", []
            )
        with must_be_accepted():
            list(islice(run.seek(5), 100))
            run.recorded_step([breakpoint.watcher for breakpoint in run.breakpoints])
        assert run.step == 6

    assert share_accepted(read, 500, st.sampled_from(sorted(FOLDER.iterdir())), st.data()) > 0.1
