"""No work is lost, and a request acts on the run that it was made for."""

import threading
from math import inf
from tkinter import filedialog

import pytest
from students import DICT, write
from support import make_run, view_of

from training.engine.jobs import Progress, finish
from training.formats.savefile import SavedRun
from ui.window import autosave
from ui.window.autosave import kept_runs
from ui.window.check_report import Question
from ui.window.session import DROPPED


def start_loading(ui):
    """Another run, which takes for as long as the test likes to open."""
    ready = threading.Event()

    def slowly():
        while not ready.wait(0.002):
            yield Progress("Opening", 0)
        return make_run("q-learning", "cliff", steps=50)

    ui.app.chooser.replace_run(slowly)
    ui.wait(lambda: ui.session.worker.progress)
    return ready


def reopened(path):
    return finish(SavedRun.read(path).open())


def test_saving_during_a_long_open_saves_the_run_on_show(ui, tmp_path, monkeypatch):
    path = tmp_path / "mine.tracemaze"
    monkeypatch.setattr(filedialog, "asksaveasfilename", lambda **_: str(path))
    ui.press("g", "Mod-s", "Right")
    mine, ready = view_of(ui.session.run), start_loading(ui)
    ui.press("Mod-s", settle=False)
    ui.wait(lambda: reopened(path).step == 38)
    ready.set()
    ui.settle()
    assert (view_of(reopened(path)), ui.agent.world.name, ui.app.files.path) == (mine, "cliff", None)


def test_painting_during_a_long_open_paints_the_map_on_show(ui):
    ui.press("e")
    ready = start_loading(ui)
    ui.app.editor.brush(1)
    ui.app.editor.brush(None)
    ready.set()
    ui.settle()
    assert (ui.agent.world.name, ui.frame.changes) == ("cliff", [])
    assert reopened(kept_runs()[0]).loop.world.text.startswith("S#..")


@pytest.mark.parametrize("command", ["save", "export gif", "export csv"])
def test_a_request_is_dropped_if_its_run_goes_while_its_dialog_is_open(ui, tmp_path, monkeypatch, command):
    ui.press("Right")
    ready, target = start_loading(ui), tmp_path / "target"

    def dialog(**_):
        ready.set()
        ui.settle()
        return str(target)

    monkeypatch.setattr(filedialog, "asksaveasfilename", dialog)
    monkeypatch.setattr(filedialog, "askdirectory", dialog)
    ui.app.commands.invoke(command)
    ui.settle()
    assert (target.exists(), ui.app.status.message) == (False, DROPPED)


def test_a_form_closes_with_the_run_that_it_was_opened_for(ui):
    ready = start_loading(ui)
    ui.press("b", settle=False)
    assert ui.form
    ready.set()
    ui.settle()
    assert not ui.form


@pytest.mark.parametrize("leave", ["save", "crash", "reset", "close"])
def test_a_draft_map_is_kept_with_the_run(open_window, tmp_path, monkeypatch, leave):
    path = tmp_path / "mine.tracemaze"
    monkeypatch.setattr(filedialog, "asksaveasfilename", lambda **_: str(path))
    ui = open_window()
    ui.press("e")
    ui.app.editor.brush(0)
    ui.app.editor.brush(None)
    ui.settle()
    assert "no start" in ui.app.notice.text
    if leave == "crash":
        ui.wait(kept_runs)
    else:
        ui.press({"save": "Mod-s", "reset": "Mod-r", "close": "Mod-q"}[leave])
    ui.app.destroy()
    later = open_window()
    later.app.files.open(path if leave == "save" else kept_runs()[0])
    later.settle()
    assert later.picture.world.text.startswith("#...") and "no start" in later.app.notice.text


def test_training_alone_is_kept_once_it_has_taken_a_while_and_only_so_many_such_runs(ui, monkeypatch):
    ui.press("g", "Mod-r")
    assert kept_runs() == []
    ui.press("d", "Right", "Mod-r")
    monkeypatch.setattr(autosave, "WORTH_KEEPING_SECONDS", 0.05)
    monkeypatch.setattr(autosave, "MOST_ONLY_PLAYED", 2)
    ui.app.transport.speed.set_speed(inf)
    for leave in ("Mod-r", "Mod-r", "Mod-r", "Mod-q"):
        ui.press("space", settle=False)
        ui.wait(lambda: ui.app.autosave.at_risk)
        ui.press("space")
        steps = ui.frame.step
        ui.press(leave)
    assert [reopened(path).step for path in kept_runs()][::2] == [steps, 1]
    assert len(kept_runs()) == 3


def test_a_verdict_outlasts_the_painting_of_its_run(ui, tmp_path, monkeypatch):
    """On a busy machine, the job's thread ends just after the window has looked for a new frame."""
    ui.app.student.load(write(tmp_path, DICT, "Q[s_][a_]", "max(Q[s_])"))
    ui.settle()
    show_progress = ui.app.status.show_progress
    monkeypatch.setattr(ui.app.status, "show_progress", lambda *a: (ui.session.settle(), show_progress(*a)))
    ui.app.student.check(Question("sarsa-lambda"))
    ui.settle()
    assert ui.app.notice.text.startswith("FAIL")


def test_after_a_pass_the_new_code_runs_and_the_banner_looks_different(ui, tmp_path):
    ui.app.student.load(path := write(tmp_path, DICT, "self.alpha * delta", "0 * delta"))
    ui.settle()
    ui.app.student.check(Question("sarsa-lambda"))
    ui.settle()
    failed = ui.app.style.lookup(ui.app.notice.label.cget("style"), "background")
    write(tmp_path, DICT)
    ui.press("F6")
    assert ui.app.notice.text.startswith("PASS")
    assert ui.app.style.lookup(ui.app.notice.label.cget("style"), "background") != failed
    ui.press("Shift-Right")
    (agent,) = ui.frame.agents
    assert (agent.algorithm.source, agent.world.name, agent.tables["Q"].any()) == (path.read_bytes(), "maze", True)


def test_two_students_files_of_one_name_are_both_offered(ui, tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        ui.app.student.load(write(tmp_path / folder, DICT))
        ui.settle()
    assert list(ui.app.chooser.algorithms)[-2:] == ["a/mine.py", "b/mine.py"]


def test_a_changed_setting_keeps_a_lessons_path_and_its_speed_is_not_the_users(ui):
    ui.press("F3", "F3")
    assert (ui.app.playing.speed, ui.app.preferences.speed) == (2, 5)
    ui.app.transport.lend_speed(inf)
    ui.press("space", "Home")
    ui.session.change_setting("lambda", 0.5)
    ui.press("space")
    assert (ui.frame.step, ui.agent.tables["Q"][0, 2]) == (6, pytest.approx(0.1 * 0.45**5))
    ui.choose(ui.app.chooser.world_box, "cliff")
    assert ui.app.playing.speed == 5


def test_going_to_a_step_not_yet_taken(ui):
    ui.press("g", "Home", "Mod-g")
    ui.fill(step=500)
    assert view_of(ui.session.run) == view_of(make_run(steps=500))


def test_a_remedy_lets_a_diverged_run_go_on(open_window):
    ui = open_window(settings={"gamma": 1, "lambda": 1})
    ui.app.transport.speed.set_speed(inf)
    ui.press("space")
    halted_at = ui.frame.step
    assert "no return here can be beyond ±1" in ui.app.notice.text and abs(ui.agent.tables["Q"]).max() < 10_000
    ui.click_banner(ui.app.notice, "Replacing traces")
    ui.wait(lambda: ui.frame.step > halted_at + 20_000)
    assert (ui.frame.halted, ui.frame.changes[0].step) == (None, halted_at)
