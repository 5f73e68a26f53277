import multiprocessing
import time
from tkinter import filedialog
from xml.etree import ElementTree

import pytest
from PIL import Image
from students import DICT, write
from support import PROJECT, open_map, read_csv

from agents.learners.trace_table import TraceTable
from training.engine.jobs import finish
from training.formats.savefile import save_run
from ui.window.help import show_keys
from ui.window.preferences import Preferences, home


def stroke(ui, tool, first, last=None):
    ui.app.editor.bar.tool.set(tool)
    ui.click(ui.world_panel, *ui.picture.viewport.point(first), to=last and ui.picture.viewport.point(last))


def test_editing_mid_run_keeps_what_was_learned_and_can_be_undone(ui):
    ui.press("g", "e")
    learned = ui.agent.tables["Q"].tolist()
    stroke(ui, "Wall", 1, 3)
    assert (ui.agent.world.text, ui.agent.tables["Q"].tolist(), ui.frame.step) == (
        "S###\n..X.\n.XG.\n....\n",
        learned,
        37,
    )
    stroke(ui, "Wall", 8)
    assert "No goal can be reached" in ui.app.notice.text
    ui.press("Mod-z")
    assert not ui.app.notice.text
    ui.press("Mod-z", "Mod-y", "Right", "Left", "Left")
    assert ui.agent.world.text.startswith("S...")
    ui.press("Right")
    assert ui.agent.world.text.startswith("S###")


def test_a_map_that_cannot_run_stays_a_draft(ui):
    ui.press("e")
    stroke(ui, "Floor", 0)
    assert "no start" in ui.app.notice.text
    stroke(ui, "Start", 15)
    stroke(ui, "End", 3)
    assert (ui.agent.world.starts, ui.agent.world.cells[3], ui.app.notice.text) == ([15], 5.0, "")


def test_resizing_rules_and_random_mazes(ui):
    ui.press("g")
    ui.menu("Edit", "Size")
    ui.fill(rows=5, columns=6, slip="1/4", wind="0 1 0 0 0 0")
    assert (ui.agent.world.rules.slip, ui.agent.tables["Q"][2 * 6 + 3, 3]) == (0.25, 0.1)
    ui.menu("Edit", "random maze")
    ui.fill(rows=7, columns=9, seed=2)
    ui.press("g")
    assert (ui.agent.world.cols, ui.agent.standing.goals) == (9, 1)


def test_maps_are_opened_pasted_and_saved(ui, tmp_path, monkeypatch):
    ui.app.files.open(PROJECT / "examples" / "spreadsheet_maze.csv")
    ui.settle()
    assert ui.agent.world.rules.step_reward == -0.04
    ui.app.clipboard_clear()
    ui.app.clipboard_append("S\t1\t0\n1\t1\tG\n")
    ui.press("Mod-v")
    ui.fill(wall="0")
    monkeypatch.setattr(filedialog, "asksaveasfilename", lambda **_: str(tmp_path / "map.txt"))
    ui.menu("File", "Save map")
    assert (tmp_path / "map.txt").read_text() == "S.#\n..G\n"


def test_side_by_side_on_the_same_moves(ui):
    ui.menu("Class", "Side by side")
    ui.fill(settings="lambda=0", moves="The same moves")
    ui.press("g")
    first, second = ui.frame.agents
    assert (first.standing.agent_at, (second.tables["Q"] != 0).sum()) == (
        second.standing.agent_at,
        3,
    )  # one pair for each episode
    ui.assert_screen_equals_model()
    ui.press("o")
    assert ui.app.workspace.sliders.scales["lambda"][1].cget("text") == "λ 0"


def start_comparison(ui, runs, episodes):
    ui.press("Mod-m")
    window = ui.app.classroom.comparison_window
    for (box, _), name in zip(window.form.varied, ("lambda", "alpha")):
        ui.choose(box, name)
    for name, count in (("runs", runs), ("length", episodes)):
        window.form.counts[name].delete(0, "end")
        window.form.counts[name].insert(0, count)
    ui.click(window.start_button)
    return window


def test_a_comparison_draws_a_heat_map_and_opens_a_run(ui):
    window = start_comparison(ui, 1, 5)
    ui.wait(lambda: not window.job)
    assert "λ 0.9" in ui.text_of(window.display.heat)
    window.display.variant.current(7)
    window.display.open_run()
    ui.settle()
    assert (ui.agent.settings["lambda"], ui.agent.settings["alpha"]) == (0.9, 0.2)
    assert ui.agent.episodes.mean_steps().tolist() == window.comparison.variants[7].curves.mean[1].tolist()


def test_the_main_window_is_live_during_a_comparison_and_cancel_ends_the_workers(ui):
    others = set(multiprocessing.active_children())
    window = start_comparison(ui, 10_000, 200)
    ui.wait(lambda: window.comparison and window.comparison.variants[0].curves.count)
    ui.press("g")
    assert ui.frame.step == 37
    ui.click(window.start_button)
    ui.wait(lambda: set(multiprocessing.active_children()) <= others, seconds=10)
    assert "Cancelled" in window.message.cget("text")


def test_preferences_are_remembered(open_window):
    ui = open_window()
    ui.press("Mod-d", "Mod-plus", "bracketright", "Mod-q")
    later = open_window()
    assert (later.world_panel.cget("background"), later.app.preferences.zoom, later.app.playing.speed) == (
        "#212529",
        1.1,
        10,
    )


@pytest.mark.parametrize("text", ["", "{", "[1]", '{"zoom": NaN, "dark": 3, "layers": [[], 1], "speed": "x"}'])
def test_damaged_preferences_fall_back(text):
    home().mkdir()
    (home() / "preferences.json").write_text(text)
    loaded = Preferences.load()
    assert (loaded.zoom, loaded.dark, loaded.speed) == (1, False, 5)


def test_the_keyboard_reaches_the_cells_and_the_sheet_lists_the_keys(ui):
    ui.press("e", "Mod-Right", "Mod-Right", "Return")
    assert ui.agent.world.text.startswith("S#")
    sheet = show_keys(ui.app.commands, ui.app.view)
    assert "Step back" in [label.cget("text") for label in sheet.body.winfo_children()]
    assert sheet.winfo_reqwidth() <= ui.app.winfo_screenwidth()


@pytest.mark.parametrize("world", ["windy", open_map(30)], ids=["small", "large"])
def test_exports(open_window, tmp_path, monkeypatch, world):
    ui = open_window("dyna-q", world, settings={"max-steps": 4}, steps=15)
    monkeypatch.setattr(filedialog, "askdirectory", lambda **_: str(tmp_path))
    for label, name in (
        ("world", "m.png"),
        ("world", "m.svg"),
        ("chart", "c.png"),
        ("chart", "c.svg"),
        ("GIF", "e.gif"),
        ("CSV", ""),
    ):
        monkeypatch.setattr(filedialog, "asksaveasfilename", lambda name=name, **_: str(tmp_path / name))
        ui.menu("File/Export", label)
    for name in ("m", "c"):
        assert len(Image.open(tmp_path / f"{name}.png").getcolors(10**6)) > 20
        assert ElementTree.parse(tmp_path / f"{name}.svg").getroot().tag.endswith("svg")
    assert Image.open(tmp_path / "e.gif").n_frames == 3
    assert (len(read_csv(tmp_path / "episodes.csv")), ui.frame.step) == (3, 15)


def load(ui, monkeypatch, path):
    monkeypatch.setattr(filedialog, "askopenfilename", lambda **_: str(path))
    ui.menu("File", "Load agent")


def test_a_students_agent_is_watched_breaks_and_is_reloaded(ui, tmp_path, monkeypatch):
    load(ui, monkeypatch, write(tmp_path, DICT, "keep = True", "keep = 1 / (r != -1)"))
    ui.press("t")
    ui.fill(count=100)
    assert "mine.py, line 23" in ui.app.notice.text and ui.frame.step > 0
    ui.press("Left")
    ui.assert_screen_equals_model()
    write(tmp_path, DICT, "keep = True", "keep =")
    step = ui.frame.step
    ui.press("F6")
    assert ("SyntaxError" in ui.app.notice.text, ui.frame.step) == (True, step)
    write(tmp_path, DICT)
    ui.press("F6", "Shift-Right")
    assert (ui.agent.episodes.number.tolist(), ui.app.notice.text) == ([1], "")


def test_a_slow_agent_does_not_hold_up_the_window(ui, tmp_path, monkeypatch):
    waits = f"keep = True\n        while not __import__('os').path.exists({str(tmp_path / 'go')!r}): pass"
    load(ui, monkeypatch, write(tmp_path, DICT, "keep = True", waits))
    ui.press("Right", settle=False)
    time.sleep(0.1)
    ui.press("Mod-d", settle=False)
    ui.wait(lambda: ui.world_panel.cget("background") == "#212529")
    assert ui.frame.step == 0
    (tmp_path / "go").touch()
    ui.settle()
    assert ui.frame.step == 1


def test_a_check_opens_the_first_wrong_step(ui, tmp_path, monkeypatch):
    load(ui, monkeypatch, write(tmp_path, DICT, "Q[s_][a_]", "max(Q[s_])"))
    ui.press("F7")
    ui.fill(against="sarsa-lambda")
    assert (ui.frame.step, "max Q(s′,·)" in ui.app.notice.text) == (4, True)
    assert ui.table_on_screen(0) != ui.table_on_screen(1)
    write(tmp_path, DICT)
    ui.press("F6")
    assert ui.app.notice.text.startswith("PASS")


def test_a_saved_run_asks_before_running_its_agent(ui, tmp_path, monkeypatch):
    load(ui, monkeypatch, write(tmp_path, DICT + f"\n    open({str(tmp_path / 'ran')!r}, 'w').close()"))
    ui.press("Right")
    finish(save_run(ui.session.run, tmp_path / "run.tracemaze"))
    ui.choose(ui.app.chooser.agent_box, "Sarsa")
    (tmp_path / "ran").unlink()
    ui.app.student.path = None  # as in a new window
    ui.app.files.open(tmp_path / "run.tracemaze")
    ui.settle()
    stored = ui.table_on_screen()
    ui.press("Right", "F6", "Mod-r")
    assert (ui.frame.step, (tmp_path / "ran").exists()) == (1, False)
    write(tmp_path, "raise SystemExit('edited since')")
    ui.click_banner(ui.app.notice, "Run the code…")
    ui.fill()
    assert ui.table_on_screen() == stored
    assert (ui.agent.algorithm.name, ui.frame.step, (tmp_path / "ran").exists()) == ("mine.py", 1, True)
    ui.press("Right", "Left", "Left")
    assert (ui.frame.step, ui.frame.end) == (0, 2)


def test_a_run_that_no_longer_replays_shows_its_tables_and_can_be_run_again(ui, tmp_path, monkeypatch):
    ui.press("d", "Right", "Down", "d", "g", "g")
    stored, end = ui.table_on_screen(), ui.frame.end
    finish(save_run(ui.session.run, path := tmp_path / "run.tracemaze"))
    monkeypatch.setattr(TraceTable, "fade", lambda self, factor: None)
    ui.app.files.open(path)
    ui.settle()
    on_show = ui.table_on_screen()  # the notice takes the room of some rows
    assert len(on_show) > 5 and on_show.items() <= stored.items()
    assert f"steps before {end:,} are unavailable" in ui.app.notice.text
    ui.press("Right")
    assert ui.frame.step == end + 1
    ui.click_banner(ui.app.notice, "Run it again")
    ui.settle()
    ui.press("Mod-g")
    ui.fill(step=2)
    assert (ui.frame.lost_until, ui.frame.driven, ui.agent.standing.agent_at) == (0, [1, 2], 5)
