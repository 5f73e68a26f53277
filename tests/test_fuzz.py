"""Whatever is in a map, a lesson or a saved run, reading it gives a result or an InputError."""

import json
from contextlib import suppress
from functools import reduce
from itertools import islice
from operator import getitem

from hypothesis import given, settings
from hypothesis import strategies as st
from support import FIXTURES, make_run

from training.analysis.frames import capture
from training.engine.jobs import finish
from training.formats.lesson import FOLDER, Lesson
from training.formats.savefile import SavedRun, checksum
from worlds.errors import InputError
from worlds.mapfile import load_world, parse_map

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


@settings(max_examples=2000)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.sampled_from(["", "S.G\n", "S,,G\n"]))
def test_map_text(text, row):
    try:
        world = parse_map(text + row)
    except InputError as error:
        assert str(error).startswith("custom: ")
    else:
        assert parse_map(world.text) == world
        assert make_run(world=world, steps=5).step == 5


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


@settings(max_examples=500)
@given(st.sampled_from(["sarsa-lambda", "thompson", "side-by-side"]), st.data())
def test_a_saved_run_with_any_one_value_changed(tmp_path, name, data):
    document = json.loads((FIXTURES / f"{name}.tracemaze").read_text())
    fingerprint = document["run"]["futures"][0]["fingerprint"]
    *parents, key = data.draw(st.sampled_from(places(document["run"])))
    reduce(getitem, parents, document["run"])[key] = data.draw(VALUES)
    document["checksum"] = checksum(document["run"])
    (path := tmp_path / "run.tracemaze").write_text(json.dumps(document))
    with suppress(InputError):
        run = finish(SavedRun.read(path).open())
        finish(run.seek(run.branch.end))
        assert run.loop.fingerprint() == fingerprint
        assert all(breakpoint.describe(run.setup.breakpoint_kinds) for breakpoint in capture(run).breakpoints)


@settings(max_examples=500)
@given(st.sampled_from(sorted(FOLDER.iterdir())), st.data())
def test_a_lesson_with_any_one_line_changed(tmp_path, original, data):
    lines = original.read_text("utf-8").splitlines()
    index = data.draw(
        st.sampled_from([index for index, line in enumerate(lines) if " = " in line and '"""' not in line])
    )
    name = data.draw(st.sampled_from([lines[index].split(" = ")[0], "arms", "map", "cell", "moves", "world"]))
    lines[index] = f"{name} = {json.dumps(data.draw(VALUES)).replace(':', '=')}"
    (path := tmp_path / "lesson.toml").write_text("\n".join(lines), "utf-8")
    with suppress(InputError):
        run = Lesson.read(path).start()
        list(islice(run.seek(5), 100))
        run.recorded_step([breakpoint.watcher for breakpoint in run.breakpoints])
        assert run.step == 6
