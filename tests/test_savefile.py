import errno
import io
import json
import os
import zipfile
from dataclasses import replace

import pytest
from make_fixtures import END, POSITION, RUNS, SET_ASIDE
from support import FIXTURES, LEFT, RIGHT, command, files_in, make_run, read_csv, values, view_of

from agents.learners.sarsa import Sarsa
from agents.registry import ALGORITHMS
from training.engine.checkpoints import Checkpoints
from training.engine.jobs import finish
from training.engine.learning import Learning
from training.engine.playback import HistoryLost
from training.engine.run import play_again
from training.formats import archive
from training.formats.format1 import checksum
from training.formats.savefile import SavedRun, save_run
from worlds.errors import InputError
from worlds.mapfile import parse_map

RELEASED = sorted(FIXTURES.glob("*.tracemaze"))
FORMAT_1, FORMAT_2 = FIXTURES / "format-1", FIXTURES / "format-2"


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


@pytest.fixture
def old(tmp_path):
    (path := tmp_path / "old.tracemaze").write_bytes((FIXTURES / "sarsa.tracemaze").read_bytes())
    return path


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.stem)
def test_files_of_format_1_open_whole(tmp_path, path):
    """Saved under Python 3.11. Opening checks a fingerprint, so any change to an algorithm's bits fails here."""
    migrated = finish(SavedRun.read(path).open())
    finish(save_run(migrated, copy := tmp_path / "copy.tracemaze"))
    run = finish(SavedRun.read(copy).open())
    assert (run.step, run.branch.end, len(run.other_branches), len(run.breakpoints)) == (700, 900, 1, 1)
    assert (view_of(run), run.branch.actions, run.breakpoints) == (
        view_of(migrated),
        migrated.branch.actions,
        migrated.breakpoints,
    )
    finish(run.bring_back(0))
    assert (run.step, run.lost_until) == (500, 0)


def test_every_algorithm_has_a_saved_file():
    paths = FIXTURES.rglob("*.tracemaze")
    names = {agent.get("name", str) for path in paths for agent in SavedRun.read(path).content.sections("agents")}
    assert names >= set(ALGORITHMS)


@pytest.mark.parametrize(
    ("name", "flags", "status"),
    [
        ("stopped-early", [], 0),
        ("among-ties", [], 0),
        ("diverged", [], 2),
        ("own-seeds", ["--agent", FORMAT_1 / "own-seeds.py"], 0),
    ],
)
def test_runs_under_rules_that_have_since_changed_keep_their_tables(tmp_path, name, flags, status):
    """The released code wrote both the run and the files that it is held against."""
    path, copy = FORMAT_1 / f"{name}.tracemaze", tmp_path / "copy.tracemaze"
    assert command("export", path, *flags, "--out", tmp_path / "old") == status
    assert command("train", "--resume", path, *flags, "--steps", 0, "--save", copy) == status
    assert command("export", copy, "--out", tmp_path / "new") == status
    assert files_in(tmp_path / "old") == files_in(tmp_path / "new") == files_in(FORMAT_1 / name)


@pytest.mark.parametrize("name", RUNS)
def test_files_of_format_2_open_whole(tmp_path, name):
    saved = SavedRun.read(path := FORMAT_2 / f"{name}.tracemaze")
    assert command("export", path, "--out", tmp_path / "out") == 0
    assert files_in(tmp_path / "out") == files_in(FORMAT_2 / name) != {}
    run = finish(saved.open_with_code(tmp_path))
    assert (run.step, run.branch.end, len(run.other_branches), len(run.breakpoints)) == (POSITION, END, 1, 1)
    for step in (5, 250, END):
        finish(run.seek(step))
    finish(run.bring_back(0))
    assert (run.step, run.lost_until) == (SET_ASIDE, 0)


@pytest.mark.parametrize(
    ("change", "mend_checksum", "message"),
    [
        (lambda d: d.update(version=3), True, "newer TraceMaze"),
        (lambda d: d.update(version=2), True, "damaged"),
        (lambda d: d.update(format="other"), True, "not a saved"),
        (lambda d: d["run"].update(seed=1), False, "damaged"),
        (lambda d: d["run"].update(seed=1), True, "does not give the values"),
        (lambda d: d["run"]["agents"][0]["settings"].update(alpha=0.1000001), True, "does not give the values"),
        (lambda d: d["run"].update(position=901), True, "position"),
    ],
)
def test_a_file_of_format_1_that_is_not_right_is_refused(old, tmp_path, change, mend_checksum, message):
    rewrite(old, change, mend_checksum)
    with pytest.raises(InputError, match=message):
        finish(SavedRun.read(old).open())
    if message != "position":
        assert command("export", old, "--step", 5, "--out", tmp_path / "out") == 2
        assert not list(tmp_path.glob("out/*"))


def test_a_run_of_format_1_does_not_run_the_file_that_it_names(old, tmp_path, capsys):
    (agent := tmp_path / "agent.py").write_text(f"AGENT = open({str(tmp_path / 'ran')!r}, 'w')")
    rewrite(old, lambda d: d["run"]["agents"][0].update(name=str(agent)))
    assert command("export", old) == command("train", "--resume", old) == 2
    assert "--agent" in capsys.readouterr().err
    assert not (tmp_path / "ran").exists()


def test_a_file_that_is_cut_or_has_a_byte_changed_is_refused_or_the_same(saved):
    whole, view, refused = saved.read_bytes(), view_of(make_run(steps=100)), 0
    places = range(0, len(whole), 61)
    for data in [
        *(whole[:at] for at in places),
        *(whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :] for at in places),
    ]:
        saved.write_bytes(data)
        try:
            assert view_of(finish(SavedRun.read(saved).open())) == view
        except InputError as error:
            refused += saved.name in str(error)
    assert refused > 1.8 * len(places)


def test_nothing_is_inflated_past_the_limit(saved, monkeypatch):
    saved.write_bytes(archive.zipped(archive.unzipped(saved.read_bytes()) | {"zeros": bytes(2_000_000)}))
    monkeypatch.setattr(archive, "MAX_BYTES", 1_000_000)
    with pytest.raises(InputError, match="unpacks to more than the limit"):
        SavedRun.read(saved)


@pytest.fixture
def steps_taken(monkeypatch):
    """A list that gets the length of each stretch that a learner is run for."""
    taken, take_steps = [], Learning._take_steps

    def counting(loop, *arguments):
        before, hit = loop.step, take_steps(loop, *arguments)
        taken.append(loop.step - before)
        return hit

    monkeypatch.setattr(Learning, "_take_steps", counting)
    return taken


def test_a_long_run_opens_exports_and_resumes_from_its_state(tmp_path, steps_taken, monkeypatch):
    monkeypatch.setattr(Checkpoints, "offer", lambda self, loop, made, _: self.take(loop, made))
    monkeypatch.setattr("training.engine.playback.CHUNK_SECONDS", 0.0002)
    run, path = make_run("q-learning", steps=200_000), tmp_path / "run.tracemaze"
    finish(run.seek(123_456))
    finish(save_run(run, path))
    assert path.stat().st_size < 2_000_000
    steps_taken.clear()
    opened = finish(SavedRun.read(path).open())
    assert command("export", path, "--out", tmp_path) == command("train", "--resume", path, "--steps", 1) == 0
    assert sum(steps_taken) <= 3
    assert view_of(opened) == view_of(run)
    assert len(read_csv(tmp_path / "episodes.csv")) == len(run.loop.log.listed) > 10_000
    finish(opened.seek(60_000))
    assert sum(steps_taken) < 30_000
    assert view_of(opened) == view_of(make_run("q-learning", steps=60_000))


def test_a_short_run_is_a_small_file(saved):
    assert saved.stat().st_size < 20_000


def test_saving_leaves_the_run_as_it_stood(tmp_path):
    run = make_run(steps=100)
    finish(run.seek(37, [2]))
    before = view_of(run)
    finish(save_run(run, tmp_path / "run.tracemaze"))
    assert (view_of(run), run.pauses) == (before, [2])


def test_when_a_replay_disagrees_the_tables_still_open_and_the_run_goes_on(tmp_path, monkeypatch, capsys):
    run, path = make_run("sarsa", "step_reward: -1\nS.....G", steps=60), tmp_path / "run.tracemaze"
    finish(run.drive(LEFT))
    finish(run.seek(100))
    end, episodes = values(run.loop), len(run.loop.log.listed)
    finish(run.seek(80))
    finish(save_run(run, path))
    monkeypatch.setattr(Sarsa, "choose", lambda agent, s: RIGHT)  # it ends far more episodes

    opened = finish(SavedRun.read(path).open())
    finish(opened.seek(30))
    assert (opened.step, opened.lost_until, len(opened.loop.log.listed)) == (0, 100, episodes)
    finish(opened.seek(80))
    assert (values(opened.loop) == values(run.loop)).all()
    with pytest.raises(HistoryLost):
        finish(opened.change_setting("alpha", 0.5))
    finish(opened.refresh())
    assert (opened.step, values(opened.loop).tolist()) == (100, end.tolist())
    finish(opened.seek(150))
    finish(save_run(opened, path))
    opened = finish(SavedRun.read(path).open())
    finish(opened.seek(120))
    assert (opened.step, opened.lost_until) == (120, 100)
    again = finish(play_again(opened.setup, opened.branch, opened.breakpoints))
    assert (again.step, again.lost_until, again.branch.actions) == (150, 0, {61: LEFT})

    assert command("export", path, "--step", 100) == 0
    assert command("export", path, "--step", 50) == command("export", path, "--log-steps", "--out", tmp_path / "x") == 2
    assert "tables it holds are 0 and 100" in capsys.readouterr().err


def test_an_unfinished_map_is_kept(saved):
    world = parse_map(
        "wind: 0 1 0\ngamma: 0.5\nstay: yes\ncell A: jump 0 2 reward 3\nS A -2\n. . G\n\nafter 9 steps:\nS . .\n# . G"
    )
    draft = replace(world, grid=((".", *world.grid[0][1:]), ("#", "#", "#")), name="half done")
    assert SavedRun.read(saved).draft is None
    finish(save_run(make_run(), saved, draft))
    assert SavedRun.read(saved).draft == draft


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


def test_the_rules_of_format_1_stay_with_their_run_when_it_is_saved_again(tmp_path):
    finish(
        save_run(finish(SavedRun.read(FORMAT_1 / "stopped-early.tracemaze").open()), path := tmp_path / "run.tracemaze")
    )
    setup = finish(SavedRun.read(path).open()).setup
    assert setup.agents[0].settings["tolerance"] == 1e-10
    assert setup.agents[0].moved(setup.world, parse_map("S.G")).settings["tolerance"] == 0
