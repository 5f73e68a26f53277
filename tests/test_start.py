import os
import shutil
import sys
from pathlib import Path

import pytest
from support import PROJECT, program

import start
from ui.system import NO_DISPLAY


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


def test_an_environment_is_found_where_a_new_folder_really_went(tmp_path, monkeypatch):
    """The Microsoft Store's Python sends a new folder elsewhere, and other programs know only that place."""
    asked, real = tmp_path / "asked", tmp_path / "real"
    real.mkdir()
    resolve, mkdir = Path.resolve, Path.mkdir

    def redirect(path):
        moved = real / path.relative_to(asked) if path.is_relative_to(asked) else path
        return resolve(moved if moved.exists() else path)

    def run_step(command, report):
        if "venv" in command:
            python = start.python_in(command[-1])
            mkdir(python.parent)
            python.touch()
        return ""

    monkeypatch.setenv("TRACEMAZE_ENVS", str(asked))
    monkeypatch.setattr(Path, "mkdir", lambda path, **_: mkdir(real / path.relative_to(asked)))
    monkeypatch.setattr(Path, "resolve", redirect)
    monkeypatch.setattr(start, "run_step", run_step)
    start.set_up(start.APP, print)
    python = start.python_in(start.environment_for(start.APP))
    assert (python.is_relative_to(real), python.exists()) == (True, True)


def test_the_base_pythons_tcl_is_passed_on_unless_the_user_chose_one(tmp_path, monkeypatch):
    version = pytest.importorskip("_tkinter").TCL_VERSION
    libraries = tmp_path / ("tcl" if start.WINDOWS else "lib")
    for script in ("tcl8.5/init.tcl", f"tcl{version}/init.tcl", f"tk{version}/tk.tcl"):
        (libraries / script).parent.mkdir(parents=True)
        (libraries / script).touch()
    monkeypatch.setattr(sys, "base_prefix", str(tmp_path))
    monkeypatch.setattr(os, "environ", {"TRACEMAZE_ENVS": str(tmp_path), "TK_LIBRARY": "mine"})
    monkeypatch.setattr(start, "set_up", lambda *_: None)
    start.prepare(["list"])
    assert (os.environ["TCL_LIBRARY"], os.environ["TK_LIBRARY"]) == (str(libraries / f"tcl{version}"), "mine")


@pytest.mark.skipif(sys.platform != "linux", reason="only X11 can lack a display")
def test_a_users_program_with_no_display_ends_with_the_reason_alone():
    result = program("-c", "from maze_env import Maze; Maze()", env=os.environ | {"DISPLAY": ""})
    assert (result.returncode, result.stderr) == (1, f"{NO_DISPLAY}\n")


def test_the_tests_install_only_the_programs_that_are_lacking(monkeypatch):
    steps = []
    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.setattr("os.geteuid", lambda: 0, raising=False)
    monkeypatch.setattr("shutil.which", lambda program: program != "chromedriver")
    monkeypatch.setattr(start, "run_step", lambda command, _: steps.append(command))
    start.provide_test_programs()
    assert {"chromium", "chromium-driver"} <= set(steps[-1]) and "xvfb" not in steps[-1]
