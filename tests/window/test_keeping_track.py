"""The window acts on what is on show, and what it says stays true as the run, the map and the code change."""

from pathlib import Path
from tkinter import filedialog

import pytest
import ttkbootstrap as ttk
from students import DICT, write

from training.engine.jobs import finish
from training.formats.savefile import save_run

RELEASED = Path(__file__).parents[1] / "fixtures" / "format-1"
IDLE = "self.alpha * delta", "0 * delta"


def open_file(ui, path):
    ui.app.files.open(path)
    ui.settle()


def load(ui, path):
    ui.app.student.load(path)
    ui.settle()
    return path


def paint(ui, tool, *states):
    ui.click(next(w for w in ui.app.editor.bar.winfo_children() if w.cget("text") == tool))
    for state in states:
        ui.click(ui.world_panel, *ui.picture.viewport.point(state))


def go_to(ui, step):
    ui.press("Mod-g")
    ui.fill(step=step)


@pytest.mark.parametrize(("box", "choice"), [("world_box", "cliff"), ("agent_box", "Policy iteration")])
@pytest.mark.parametrize(("chosen", "tolerance"), [({}, 0), ({"tolerance": 0.01}, 0.01)])
def test_a_released_runs_old_rules_stay_with_that_run(ui, box, choice, chosen, tolerance):
    open_file(ui, RELEASED.parent / "value-iteration.tracemaze")
    ui.press("Mod-r")
    assert (ui.agent.settings["tolerance"], ui.agent.settings["ties"]) == (1e-10, "all")
    ui.press("Mod-comma")
    ui.fill(seed=3, **chosen)
    ui.choose(getattr(ui.app.chooser, box), choice)
    assert (ui.agent.settings["tolerance"], ui.agent.settings["ties"]) == (tolerance, "soonest")


def test_a_released_students_run_keeps_its_seeds_on_its_own_world_only(ui, tmp_path):
    write(tmp_path, (RELEASED / "own-seeds.py").read_text("utf-8"))
    (path := tmp_path / "run.tracemaze").write_bytes((RELEASED / "own-seeds.tracemaze").read_bytes())
    open_file(ui, path)
    ui.fill()
    assert ui.agent.settings["own-seeds"] == "kept"
    ui.choose(ui.app.chooser.world_box, "cliff")
    assert ui.agent.settings["own-seeds"] == "mixed"


def test_an_open_comparison_window_starts_the_reloaded_code(ui, tmp_path):
    load(ui, write(tmp_path, DICT, *IDLE))
    ui.press("Mod-m")
    window = ui.app.classroom.comparison_window
    path = write(tmp_path, DICT)
    ui.press("F6")
    for entry in window.form.counts.values():
        entry.delete(0, "end")
        entry.insert(0, 1)
    ui.click(window.start_button)
    ui.wait(lambda: not window.job)
    (agent,) = window.comparison.setup(window.comparison.variants[0], 0).agents
    assert agent.algorithm.source == path.read_bytes()


def two_files(ui, folder):
    """good.py has a saved run, and bad.py is on show."""
    good = load(ui, write(folder, DICT).rename(folder / "good.py"))
    finish(save_run(ui.session.run, folder / "good.tracemaze"))
    return good, load(ui, write(folder, DICT, *IDLE).rename(folder / "bad.py"))


def test_reload_and_check_follow_the_agent_menu(ui, tmp_path):
    good, _ = two_files(ui, tmp_path)
    ui.choose(ui.app.chooser.agent_box, "good.py")
    ui.press("F6")
    assert ui.agent.algorithm.path == good
    ui.press("F7")
    ui.fill()
    assert ui.app.notice.text.startswith("PASS")


@pytest.mark.parametrize("key", ["F6", "F7"])
def test_reload_and_check_ask_for_a_saved_runs_code(ui, tmp_path, key):
    good, _ = two_files(ui, tmp_path)
    open_file(ui, tmp_path / "good.tracemaze")
    stored = ui.frame.setup
    ui.press(key)
    assert ui.frame.setup is stored and not ui.form
    ui.click_banner(ui.app.notice, "Run the code…")
    ui.fill()
    ui.press("F6")
    assert ui.agent.algorithm.path == good


def test_reload_tries_a_file_again_while_its_error_is_on_show(ui, tmp_path):
    two_files(ui, tmp_path)
    load(ui, write(tmp_path, "def broken("))
    mended = write(tmp_path, DICT)
    ui.press("F6")
    assert ui.agent.algorithm.path == mended


def test_a_released_run_that_diverged_says_so_and_why(ui):
    open_file(ui, RELEASED / "diverged.tracemaze")
    text = ui.app.notice.text
    assert "the table holds −286,713" in text and "a trace above 20" in text and "is now" not in text
    ui.press("Home", "End")
    assert ui.app.notice.text == text
    ui.click_banner(ui.app.notice, "Replacing traces")
    ui.wait(lambda: ui.frame.step > 3848)


SAVERS = {
    "save map": "map.txt",
    "save as": "run.tracemaze",
    "policy Save it…": "policy.csv",
    "export maze": "world.png",
    "export gif": "episode.gif",
}


def test_a_file_is_replaced_only_by_one_of_its_own_kind(open_window, tmp_path, monkeypatch):
    ui = open_window("td", steps=2)

    def save(command, path):
        monkeypatch.setattr(filedialog, "asksaveasfilename", lambda **_: str(path))
        ui.app.notice.hide()
        ui.app.after(0, ui.app.commands.invoke, command)
        ui.app.after(1, ui.app.quit)
        ui.app.mainloop()
        ui.settle()
        return ui.app.notice.text

    for command, name in [*SAVERS.items()] * 2:
        assert not save(command, tmp_path / name)
    write(tmp_path, DICT)
    (tmp_path / "q.csv").write_text("row,col,up,down,right,left\n0,0,0.5,0.1,0,0\n")
    (tmp_path / "notes.txt").write_text("Remember the milk.\n")
    files = {path: path.read_bytes() for path in tmp_path.glob("*.*") if path.is_file()}
    for command, own in SAVERS.items():
        for path in files.keys() - {tmp_path / own}:
            assert "will not be replaced" in save(command, path), (command, path)
    assert files == {path: path.read_bytes() for path in files}

    ui.press("e")
    paint(ui, "Floor", 0)
    for _ in range(2):  # the second time, over an unfinished map
        assert not save("save map", tmp_path / "map.txt")


def test_undo_takes_back_only_an_edit_that_is_in_force(ui):
    go_to(ui, 100)
    ui.press("e")
    paint(ui, "Wall", 7, 12)
    assert "No goal" in ui.app.notice.text
    ui.press("Right", "Right", "Home")
    assert not ui.app.notice.text
    ui.press("Mod-z")
    assert ("#" in ui.agent.world.text, ui.frame.end, ui.frame.other_branches) == (False, 102, [])
    ui.press("End", "Mod-z")
    assert ui.agent.world.text.count("#") == 1
    ui.press("Left", "Mod-y", "Home", "Mod-y")
    assert (ui.frame.end, ui.frame.other_branches) == (102, [])


def test_undoing_a_draft_after_a_rewind_leaves_the_run_alone(ui):
    go_to(ui, 10)
    ui.press("e")
    paint(ui, "Wall", 7)
    paint(ui, "Floor", 0)
    ui.press("Home", "Mod-z")
    assert (ui.app.editor.draft, "#" in ui.agent.world.text, ui.frame.end) == (None, False, 10)


def test_reset_keeps_an_unfinished_map_and_undo(ui):
    ui.press("Right", "e")
    paint(ui, "Wall", 7)
    paint(ui, "Floor", 0)
    draft = ui.app.editor.draft
    ui.press("Mod-r")
    assert (ui.frame.step, ui.app.editor.draft, "no start" in ui.app.notice.text) == (0, draft, True)
    ui.press("Mod-z", "Mod-z")
    assert ui.app.editor.world.text == "S...\n..X.\n.XG.\n....\n"
    paint(ui, "Floor", 0)
    ui.choose(ui.app.chooser.world_box, "maze")
    assert not ui.app.editor.draft


@pytest.mark.parametrize(
    "then",
    [
        lambda ui: ui.click(ui.world_panel, *ui.picture.viewport.point(12)),
        lambda ui: paint(ui, "Wall"),
        lambda ui: ui.press("e"),
    ],
)
def test_the_jump_tool_asks_only_while_it_waits(ui, then):
    ui.press("e")
    paint(ui, "Jump", 3)
    assert "jumps to" in ui.app.status.message
    then(ui)
    assert "jumps to" not in ui.app.status.message


@pytest.mark.parametrize(("agent", "steps", "marks"), [("sarsa", 30, 1), ("sarsa", 10, 0), ("value-iteration", 30, 0)])
def test_a_change_at_a_set_step_is_marked_on_the_timeline(open_window, agent, steps, marks):
    ui = open_window(agent, "S..\n..G\nafter 20 steps:\nS#.\n..G\n", steps=steps)
    timeline = ui.app.transport.timeline
    assert [timeline.type(item) for item in timeline.find_all()].count("polygon") == marks


def test_an_action_that_is_a_number_is_told_from_its_key(open_window):
    ui = open_window("sarsa", "state,action,next_state,reward\nA,-3,B,0\nA,1,B,1\nB,1,C,0\n")
    ui.press("d")
    buttons = [child for child in ui.app.driving.bar.winfo_children() if isinstance(child, ttk.Button)]
    assert [button.cget("text") for button in buttons] == ["-3\nkey 1", "1\nkey 2"]


def test_the_toolbar_fits_the_world(ui):
    labels = {
        "jump-grid": "Next reward",
        "random-walk": "Next win",
        "maze": "Next goal",
        "maximization-bias": "Next end",
    }

    for world, label in labels.items():
        ui.choose(ui.app.chooser.world_box, world)
        assert ui.app.transport.goal_button.cget("text") == label


def test_the_world_box_shows_a_whole_name(ui):
    box = ui.app.chooser.world_box
    ui.choose(box, "maximization-bias")
    assert box.winfo_width() >= ttk.Menubutton(ui.app, text="maximization-bias", width=0).winfo_reqwidth()
