"""The process that a student's code runs in: what it imports, what it prints, and when it ends."""

import os
import signal
import subprocess
import sys
from multiprocessing import active_children

import pytest
from students import DICT, ON_OUR_BASE, PANDAS, write
from support import PROJECT
from test_student_state import played, started

from training.formats.savefile import SavedRun
from training.students.faults import AgentError
from training.students.remote import load_agent


def test_their_modules_win_over_ours(tmp_path):
    names = ["agents", "training", "ui", "worlds", "main", "statistics"]
    for name in names:
        (tmp_path / f"{name}.py").write_text(f"WHOSE = 'my {name}'")
    checks = "".join(f"import {n}\nfrom {n} import WHOSE as of_{n}\n" for n in names)
    learning = "".join(f"        assert {n}.WHOSE == of_{n} == 'my {n}'\n" for n in names) + "        self.mark"
    assert played(started(load_agent(write(tmp_path, checks + ON_OUR_BASE, "        self.mark", learning))), 5)[0]


def test_a_relative_import_finds_the_file_beside(tmp_path):
    (tmp_path / "base.py").write_text(DICT)
    assert load_agent(write(tmp_path, "from .base import Agent\nclass Mine(Agent):\n    pass")).title == "Mine"


def test_their_package_wins_over_ours(tmp_path):
    (tmp_path / "agents").mkdir()
    (tmp_path / "agents" / "base.py").write_text(DICT)
    source = "from agents.base import Agent\nclass Mine(Agent):\n    pass"
    assert load_agent(write(tmp_path, source)).title == "Mine"


def test_files_named_like_standard_modules_break_nothing(tmp_path, monkeypatch):
    for name in ("random", "signal", "socket", "copy", "csv", "calendar", "decimal"):
        (tmp_path / f"{name}.py").write_text("raise RuntimeError('homework')")
    monkeypatch.chdir(tmp_path)
    assert played(started(load_agent(write(tmp_path, "import random" + PANDAS))), 5)[0]


def test_utf16_source_loads_and_its_lines_are_quoted(tmp_path):
    (tmp_path / "helper.py").write_text("δ = 0", "utf-16")
    (tmp_path / "mine.py").write_text("from helper import δ" + DICT.replace("keep = True", "keep = 1 / δ"), "utf-16")
    with pytest.raises(AgentError, match="line 23: keep = 1 / δ\nZeroDivisionError"):
        started(load_agent(tmp_path / "mine.py")).advance(1)


def test_printing_greek_through_a_narrow_pipe(tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    started(load_agent(write(tmp_path, DICT, "keep = True", "keep = not print('δ')"))).advance(1)
    assert "δ" in capfd.readouterr().out


def test_reloading_leaves_one_process_whoever_holds_the_old_agents(tmp_path):
    before, held = set(active_children()), []
    for edit in range(3):
        held.append(started(load_agent(write(tmp_path, f"# {edit}" + DICT))))
        held[-1].agent.close()
    assert len(set(active_children()) - before) == 1


def test_a_child_stuck_in_c_dies_with_its_parent(tmp_path):
    # The sum prints from inside C, and then holds the GIL for a minute or so.
    stuck = "import itertools, os\nAGENT = sum(itertools.chain(map(os.write, [1], [b'stuck\\n']), range(3 * 10**9)))"
    code = "import sys, pathlib, training.students.remote as r; r.load_agent(pathlib.Path(sys.argv[1]))"
    parent = subprocess.Popen(
        [sys.executable, "-c", code, write(tmp_path, stuck)],
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": str(PROJECT)},
    )
    assert parent.stdout.readline().strip() == b"stuck"
    parent.kill()
    parent.communicate(timeout=15)  # the pipe closes when the child is gone too


@pytest.mark.skipif(sys.platform == "win32", reason="uses a process group")
def test_a_signal_to_the_whole_group_lets_train_save(tmp_path):
    agent = write(tmp_path, DICT, "keep = True", "keep = r < 1 or not print('goal')")
    words = [
        sys.executable,
        "main.py",
        "train",
        "--agent",
        agent,
        "--steps",
        "1e9",
        "--save",
        tmp_path / "run.tracemaze",
    ]
    with subprocess.Popen(words, cwd=PROJECT, stdout=subprocess.PIPE, start_new_session=True) as train:
        train.stdout.readline()
        os.killpg(train.pid, signal.SIGTERM)
        train.communicate(timeout=60)
    assert (train.returncode, SavedRun.read(tmp_path / "run.tracemaze").end > 0) == (143, True)
