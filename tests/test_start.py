import os
import shutil
import sys

import pytest
from support import PROJECT, program

import start


@pytest.fixture
def folder(tmp_path):
    """A download whose app only echoes, and needs no libraries, so that no network is used."""
    copy = tmp_path / "我的 downloads"
    (copy / "ui").mkdir(parents=True)
    shutil.copy(PROJECT / "ui" / "system.py", copy / "ui")
    for path in (PROJECT / "start.py", *PROJECT.glob("TraceMaze-*")):
        shutil.copy(path, copy)
    (copy / "main.py").write_text("import sys; print(sys.prefix != sys.base_prefix, sys.argv[1:])")
    for name in start.DEVELOPMENT:
        (copy / name).write_text("")
    return copy


def started(folder, *words, **variables):
    environment = os.environ | {"TRACEMAZE_ENVS": str(folder.parent / "envs"), "PIP_NO_INDEX": "1", "PYTHONUTF8": "1"}
    return program(folder / "start.py", *words, env=environment | variables)


def test_set_up_happens_once_and_survives_a_failure_and_a_move(folder):
    (folder / "requirements.txt").write_text("./not-here")
    failed = started(folder, "list")
    assert (failed.returncode, "needs the internet" in failed.stderr) == (2, True)
    assert not list((folder.parent / "envs").iterdir())

    (folder / "requirements.txt").write_text("")
    first = started(folder, "list", "a b")
    assert (first.stdout, "private Python environment" in first.stderr) == ("True ['list', 'a b']\n", True)
    later = started(folder.rename(folder.with_name("moved")), "list")
    assert (later.stdout, later.stderr) == ("True ['list']\n", "")


def test_the_first_start_of_the_window_shows_its_progress_there(folder, display):
    result = started(folder)
    assert (result.returncode, result.stdout, result.stderr) == (0, "True []\n", "")


@pytest.mark.skipif(sys.platform != "linux", reason="only X11 can lack a display")
def test_no_display_and_no_tk_are_reported_before_anything_is_installed(folder):
    assert "needs a display" in started(folder, DISPLAY="").stderr
    (folder / "tkinter.py").write_text("raise ImportError")
    assert "apt install python3-tk" in started(folder).stderr
    assert not (folder.parent / "envs").exists()


def test_a_missing_venv_module_is_reported(folder):
    (folder / "venv.py").write_text("raise SystemExit('ensurepip is not available')")
    assert "python3-venv" in started(folder, "list", PYTHONPATH=str(folder)).stderr
