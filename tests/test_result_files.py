"""A folder's results come from one run, and no command loses a user's files or work."""

import os
import signal
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest
from support import FIXTURES, PROJECT, command, files_in, make_run, read_csv

from training.engine import episodes
from training.engine.jobs import finish
from training.engine.run import Run
from training.formats.results import export_results
from training.formats.savefile import SavedRun

TRAIN = ["train", "--episodes", 2, "--log-steps"]
PAIR = ["export", FIXTURES / "side-by-side.tracemaze"]
SMALL = ["--runs", 1, "--episodes", 1, "--workers", 1]
CHECK = ["check", PROJECT / "examples" / "pandas_agent.py"]


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_each_command_clears_the_last_ones_results_and_nothing_else(tmp_path):
    (agent := tmp_path / "counting.py").write_text(
        "from agents.description import Table\nfrom agents.learners.sarsa import Sarsa\n"
        "class Counting(Sarsa):\n    tables = (*Sarsa.tables, Table('N', 'Visits'))\n"
        "    def __init__(self, states, *rest):\n        super().__init__(states, *rest)\n"
        "        self.N = [[0.0] * 4 for _ in range(states)]\n"
    )
    own = {"notes.txt": b"mine", "arms.csv": b"S,,G\n", "q-best.csv": b"row,col,up,down,right,left\n"}
    (out := tmp_path / "out").mkdir()
    for name, data in own.items():
        (out / name).write_bytes(data)
    for words, expected in [
        (TRAIN, "q.csv e.csv episodes.csv steps.csv"),
        (["train", "--agent", agent, "--steps", 5], "q.csv n.csv episodes.csv .tracemaze-results"),
        (
            ["compare", *SMALL, "--vary", "alpha=0.1", "--vary", "lambda=0"],
            "curves.csv study.csv curves.png heatmap.png",
        ),
        (PAIR, "first second .tracemaze-results"),
        (["bandit", "--runs", 1, "--steps", 2], "bandit.csv bandit.png"),
        (CHECK, "check.txt grades.csv"),
        (["solve"], "q.csv v.csv"),
    ]:
        assert command(*words, "--out", out) == 0
        assert {path.name for path in out.iterdir()} == {*own, *expected.split()}
    assert own.items() <= contents(out).items()


def test_an_export_lists_the_episodes_and_writes_the_tables_that_it_is_given(tmp_path):
    run = make_run(steps=37)
    finish(export_results(run, 37, [make_run().loop.tables()], tmp_path))
    assert [row["steps"] for row in read_csv(tmp_path / "episodes.csv")] == ["20", "5", "12"]
    assert {row["down"] for row in read_csv(tmp_path / "q.csv")} == {"0.0"}


def test_a_folder_called_first_that_holds_a_run_of_its_own_is_kept(tmp_path):
    assert command(*TRAIN, "--out", tmp_path / "first") == command("solve", "--out", tmp_path) == 0
    assert len(contents(tmp_path / "first")) == 4


def test_a_failure_at_any_point_of_the_swap_leaves_the_folder_as_it_was(tmp_path, monkeypatch, capsys):
    command(*TRAIN, "--out", tmp_path)
    before, replace = contents(tmp_path), Path.replace
    for failing in count():
        calls = count()

        def locked(source, target, calls=calls, failing=failing):
            if source.suffix != ".part" and next(calls) == failing:
                raise PermissionError(13, "In use")
            return replace(source, target)

        monkeypatch.setattr(Path, "replace", locked)
        if command(*PAIR, "--out", tmp_path) == 0:
            break
        assert "In use" in capsys.readouterr().err
        assert contents(tmp_path) == before
    assert failing > 8


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows locks an open file")
def test_a_file_open_elsewhere_keeps_the_folder_but_not_the_run_from_being_saved(tmp_path, capsys):
    command(*TRAIN, "--out", out := tmp_path / "out")
    before = contents(out)
    with (out / "q.csv").open():
        assert command("train", "--steps", 9, "--out", out, "--save", tmp_path / "run.tracemaze") == 2
    assert "q.csv" in capsys.readouterr().err
    assert (contents(out), SavedRun.read(tmp_path / "run.tracemaze").position) == (before, 9)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("train --world q.csv --save q.csv", "not a saved run"),
        ("train --world q.csv --out .", "not a result"),
        ("solve --save folder", "it is a folder"),
        ("train --save q.csv/run.tracemaze", "is a file"),
        ("train --out new --save new", "--out needs"),
        ("train --out new --save new/e.csv", "--out needs"),
        ("train --out q.csv", "is a file"),
        ("bandit --out q.csv", "is a file"),
        ("compare --out q.csv/deeper", "is a file"),
        ("check absent.py --out q.csv", "is a file"),
    ],
)
def test_a_bad_destination_is_found_before_the_work(tmp_path, monkeypatch, capsys, words, cause):
    (tmp_path / "q.csv").write_text("S,,G\n")
    (tmp_path / "folder").mkdir()
    before = contents(tmp_path)
    monkeypatch.chdir(tmp_path)
    for module in ("runs", "experiments"):
        monkeypatch.setattr(f"ui.cli.{module}.with_progress", lambda job: pytest.fail("the work began"))
    assert command(*words.split()) == 2
    assert cause in capsys.readouterr().err
    assert contents(tmp_path) == before


def signal_during_the_first_steps(monkeypatch, number):
    forward = Run.forward

    def signalled(run, until, *rest, **options):
        signal.raise_signal(number)
        return forward(run, min(until, run.step + 7), *rest, **options)

    monkeypatch.setattr(Run, "forward", signalled)


@pytest.mark.parametrize("words", [["train", "--log-steps"], ["solve"]], ids=lambda words: words[0])
@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_stopped_run_is_saved_and_written(tmp_path, monkeypatch, words, number, status):
    saved = tmp_path / "run.tracemaze"
    with monkeypatch.context() as patch:
        signal_during_the_first_steps(patch, number)
        assert command(*words, "--save", saved, "--out", tmp_path / "stopped") == status
    assert 0 < SavedRun.read(saved).position <= 7
    assert command("export", saved, *words[1:], "--out", tmp_path / "exported") == 0
    assert contents(tmp_path / "stopped") == contents(tmp_path / "exported")
    assert read_csv(tmp_path / "stopped" / "q.csv")


@pytest.mark.parametrize("words", [["export"], ["train", "--resume"]], ids=lambda words: words[0])
def test_a_stopped_replay_leaves_nothing(tmp_path, monkeypatch, words):
    signal_during_the_first_steps(monkeypatch, signal.SIGTERM)
    assert command(*words, FIXTURES / "sarsa.tracemaze", "--out", tmp_path / "a" / "b") == 143
    assert contents(tmp_path) == {}


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_closed_pipe_is_quiet_and_costs_no_file(tmp_path, unbuffered):
    reader, writer = os.pipe()
    os.close(reader)
    words = [sys.executable, "main.py", "bandit", "--runs", "1", "--steps", "2", "--out", tmp_path]
    environment = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    result = subprocess.run(words, cwd=PROJECT, stdout=writer, stderr=subprocess.PIPE, env=environment)
    os.close(writer)
    assert (result.returncode, result.stderr, sorted(contents(tmp_path))) == (0, b"", ["bandit.csv", "bandit.png"])


TABLE = "gamma: 1\nstate,action,next_state,reward\n=A,@left,B,0\n=A,-1,end,1\nB,wait,end,2\n"


def test_the_files_of_a_table_world(tmp_path):
    (world := tmp_path / "e.csv").write_text(TABLE.partition("\n")[2])
    assert command("train", "--world", world, "--out", tmp_path) == 2  # the world is not taken for a result
    (world := world.rename(tmp_path / "world.csv")).write_text(TABLE)
    out = tmp_path / "out"
    assert command(*TRAIN, "--world", world, "--out", out) == 0
    first = read_csv(out / "steps.csv")[0]
    assert (first["state"], first["action"], first["next_state"]) in [("'=A", "'@left", "B"), ("'=A", "-1", "end")]
    assert command("solve", "--world", world, "--out", out) == 0
    assert {name: data.decode() for name, data in contents(out).items()} == {
        "q.csv": "state,'@left,-1,wait\n'=A,2.0,1.0,\nB,,,2.0\n",
        "v.csv": "state,value,best\n'=A,2.0,'@left\nB,2.0,wait\n",
    }


def test_episodes_past_those_that_a_run_keeps_are_listed_by_a_replay(tmp_path, monkeypatch):
    saved = tmp_path / "run.tracemaze"
    command("train", "--episodes", 12, "--out", tmp_path / "whole")
    monkeypatch.setattr(episodes, "MOST_LISTED", 5)
    command("train", "--episodes", 8, "--save", saved)
    command("train", "--resume", saved, "--episodes", 4, "--save", saved, "--out", tmp_path / "resumed")
    command("export", saved, "--out", tmp_path / "exported")
    assert files_in(tmp_path / "whole") == files_in(tmp_path / "resumed") == files_in(tmp_path / "exported")
    monkeypatch.setattr(Run, "forward", lambda *_: pytest.fail("it was replayed"))
    assert command("export", saved, "--no-episodes", "--out", tmp_path / "exported") == 0
    assert sorted(files_in(tmp_path / "exported")) == ["e.csv", "q.csv"]
