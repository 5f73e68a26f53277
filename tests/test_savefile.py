import errno
import io
import json
import os
import zipfile

import pytest
from support import FIXTURES, command, make_run, read_csv

from training.engine.jobs import finish
from training.formats.savefile import SavedRun, checksum, save_run
from worlds.errors import InputError

RELEASED = sorted(FIXTURES.glob("*.tracemaze"))


def rewrite(path, change, mend_checksum=True):
    document = json.loads(path.read_text())
    change(document)
    if mend_checksum:
        document["checksum"] = checksum(document["run"])
    path.write_text(json.dumps(document))


@pytest.fixture
def saved(tmp_path):
    finish(save_run(make_run(steps=100), path := tmp_path / "run.tracemaze"))
    return path


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.stem)
def test_files_of_format_1_open_whole(tmp_path, path):
    """Saved under Python 3.11. Opening checks a fingerprint, so any change to an algorithm's bits fails here."""
    run = finish(SavedRun.read(path).open())
    assert (run.step, run.branch.end, len(run.other_branches), len(run.breakpoints)) == (700, 900, 1, 1)
    finish(save_run(run, copy := tmp_path / "copy.tracemaze"))
    assert json.loads(copy.read_text()) == json.loads(path.read_text())
    finish(run.bring_back(0))
    assert run.step == 500


def test_every_algorithm_has_a_released_file():
    from agents.registry import ALGORITHMS

    assert {agent["name"] for path in RELEASED for agent in json.loads(path.read_text())["run"]["agents"]} == set(
        ALGORITHMS
    )


@pytest.mark.parametrize(
    ("change", "mend_checksum", "message"),
    [
        (lambda d: d.update(version=2), True, "newer TraceMaze"),
        (lambda d: d.update(format="other"), True, "not a saved"),
        (lambda d: d["run"].update(seed=1), False, "damaged"),
        (lambda d: d["run"].update(seed=1), True, "does not give the values"),
        (lambda d: d["run"]["agents"][0]["settings"].update(alpha=0.1000001), True, "does not give the values"),
        (lambda d: d["run"].update(position=101), True, "position"),
    ],
)
def test_a_file_that_is_not_right_is_refused(saved, tmp_path, change, mend_checksum, message):
    rewrite(saved, change, mend_checksum)
    with pytest.raises(InputError, match=message):
        finish(SavedRun.read(saved).open())
    if message != "position":
        assert command("export", saved, "--step", 5, "--out", tmp_path / "out") == 2
        assert not list(tmp_path.glob("out/*"))


def test_a_saved_run_does_not_run_the_file_that_it_names(saved, tmp_path, capsys):
    (agent := tmp_path / "agent.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    rewrite(saved, lambda d: d["run"]["agents"][0].update(name=str(agent)))
    assert command("export", saved) == command("train", "--resume", saved) == 2
    assert "--agent" in capsys.readouterr().err
    assert not (tmp_path / "ran").exists()


def test_a_full_disk_leaves_the_old_file_whole(saved, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        finish(save_run(make_run(steps=5), saved))
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_a_read_only_file_is_not_replaced(saved, monkeypatch):
    before = saved.read_bytes()
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write to anything
    with pytest.raises(InputError, match="read-only"):
        finish(save_run(make_run(steps=5), saved))
    assert saved.read_bytes() == before


@pytest.mark.parametrize("agent", ["sarsa-lambda", "n-step-sarsa", "dyna-q"])
def test_resuming_and_exporting_give_a_straight_runs_files(tmp_path, agent):
    def files(folder):
        return {path.name: path.read_text() for path in (tmp_path / folder).iterdir()}

    train, run = ("train", "--agent", agent, "--world", "frozen-lake", "--log-steps"), tmp_path / "run.tracemaze"
    command(*train, "--steps", 333, "--out", tmp_path / "short", "--save", run)
    command(*train, "--steps", 500, "--out", tmp_path / "long")
    command("train", "--resume", run, "--steps", 167, "--log-steps", "--out", tmp_path / "resumed", "--save", run)
    command("export", run, "--step", 333, "--log-steps", "--out", tmp_path / "exported")
    assert files("resumed") == files("long")
    assert files("exported") == files("short")
    assert len(read_csv(tmp_path / "long" / "episodes.csv")) > 10


def zipped(first_member):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr(first_member, "{}")
    return data.getvalue()


@pytest.mark.parametrize("whole", [RELEASED[0].read_bytes(), zipped("tracemaze.json")], ids=["json", "zip"])
def test_a_saved_run_is_replaced_however_much_of_it_is_left(saved, whole):
    for length in (0, 1, 3, 12, 28, 35, 60, len(whole)):
        saved.write_bytes(whole[:length])
        finish(save_run(make_run(steps=5), saved))
        assert SavedRun.read(saved).position == 5


@pytest.mark.parametrize(
    "other",
    [b"class Mine: ...", b"S.G", b"\n" * 300 + b"SG", b'{"cells": []}', zipped("a.xml"), zipped("tracemaze.json.bak")],
    ids=["code", "map", "blank-lines", "notebook", "workbook", "archive"],
)
def test_no_other_file_is_replaced_by_a_saved_run(saved, other):
    saved.write_bytes(other)
    with pytest.raises(InputError, match="not a saved run"):
        finish(save_run(make_run(steps=5), saved))
    assert saved.read_bytes() == other


def test_breakpoints_that_a_lesson_may_not_have_keep_their_meaning_in_a_saved_run(tmp_path):
    (path := tmp_path / "old.tracemaze").write_bytes((FIXTURES / "sarsa.tracemaze").read_bytes())
    old = [{"kind": "episode-end", "number": 5000}, {"kind": "enter", "cell": [40, 40]}]
    rewrite(path, lambda d: d["run"].update(breakpoints=old))
    run = finish(SavedRun.read(path).open())
    any_episodes_end, off_the_map = run.breakpoints
    finished = run.loop.finished
    while not (hit := run.forward(watchers=[any_episodes_end.watcher, off_the_map.watcher])):
        pass
    assert (hit, run.loop.finished) == (any_episodes_end, finished + 1)


def test_a_seed_of_5000_digits(tmp_path, capsys):
    (path := tmp_path / "run.tracemaze").write_text('{"format": "tracemaze", "run": {"seed": ' + "9" * 5000 + "}}")
    assert command("export", path) == command("train", "--seed", "9" * 5000) == 2
    from_file, from_flag = capsys.readouterr().err.splitlines()
    assert "thousands of digits" in from_file and "seed must be a whole number" in from_flag


def test_exporting_a_lesson_says_what_it_is(tmp_path, capsys):
    (path := tmp_path / "mine.toml").write_text('title = "x"')
    assert command("export", path) == 2
    assert "it is a lesson" in capsys.readouterr().err
