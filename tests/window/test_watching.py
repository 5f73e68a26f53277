import os
import shutil
import subprocess
import sys
import time
from math import inf

import pytest
from support import LEARNERS, PROJECT, make_run, open_map, program

from agents.facts import Error, Move
from agents.registry import ALGORITHMS
from training.engine.fingerprints import fingerprint
from ui.text.numbers import precise
from ui.window.crashes import CrashDialog
from ui.window.preferences import home
from worlds.catalogue import BUILT_IN


@pytest.mark.parametrize("agent", LEARNERS)
def test_the_numbers_on_screen_are_the_agents_after_each_step(open_window, agent):
    ui = open_window(agent, "step_reward: -0.1\nS..\n.XG")
    for step in range(1, 31):
        ui.press("Right")
        assert ui.session.run.step == step
        assert set(ui.table_on_screen()) == {
            ui.agent.world.label(s) for s in ui.agent.standing.met if ui.agent.world.acts_in[s]
        }
        ui.assert_screen_equals_model()
        if errors := ui.agent.record.all(Error):
            shown = "≈0" if 0 < abs(errors[-1].delta) < 1e-15 else precise(errors[-1].delta, 3)
            assert f"= {shown}" in ui.text_of(ui.app.workspace.step_panel)


def test_the_formula_has_its_real_numbers(ui):
    ui.press("g")
    text = ui.text_of(ui.app.workspace.step_panel)
    assert "δ = r + γ·Q(s′,a′) − Q(s,a) = 1 + 0.9 × 0 − 0 = 1" in text
    assert "It explored" in text
    assert ui.frame.step == 37


def test_play_pause_episodes_and_reset(ui):
    ui.app.transport.speed.set_speed(inf)
    ui.press("space", settle=False)
    ui.wait(lambda: ui.frame.step > 2000)
    ui.click(ui.app.transport.buttons["play"])
    ui.settle()
    ui.assert_screen_equals_model()
    ui.press("Mod-r", "Shift-Right", "Shift-Right")
    assert ui.frame.step == 25
    ui.press("t")
    ui.fill(count=8)
    assert ui.agent.episodes.number[-1] == 10


def test_the_pace_follows_the_clock(ui):
    ui.app.transport.speed.set_speed(10)
    began = time.monotonic()
    ui.press("space", settle=False)
    ui.wait(lambda: ui.frame.step >= 5)
    assert ui.frame.step <= 1 + 10 * (time.monotonic() - began)


def test_every_world_and_agent_can_be_chosen(ui):
    for name in BUILT_IN:
        ui.choose(ui.app.chooser.world_box, name)
        ui.press("Right")
        assert (ui.agent.world.name, ui.frame.step) == (name, 1)
    for algorithm in ALGORITHMS.values():
        ui.choose(ui.app.chooser.agent_box, algorithm.title)
        ui.press("Right", "Shift-Right", "Left", "Down")
        assert ui.agent.algorithm is algorithm
        assert algorithm.pseudocode[0].code in ui.text_of(ui.app.workspace.step_panel)
        assert "TraceMaze" in ui.app.title()


def test_settings_change_mid_run_or_restart_it(ui):
    ui.press("g")
    scale = ui.app.workspace.sliders.scales["alpha"][2]
    ui.click(scale, *scale.coords(0.5))
    assert (ui.session.run.loop.agent.alpha, ui.frame.step) == (pytest.approx(0.5, abs=0.02), 37)
    ui.press("Mod-comma")
    ui.fill(gamma=7)
    assert "from 0 to 1" in ui.form.problem.cget("text")
    ui.fill(gamma="0,5", initial_q=1, seed=3)
    assert (ui.frame.step, ui.frame.setup.seed, ui.agent.settings["gamma"], ui.agent.tables["Q"].min()) == (
        0,
        3,
        0.5,
        1,
    )


def test_layers_and_all_rows(ui):
    ui.press("g")
    assert ".10" in ui.text_of(ui.world_panel)
    ui.menu("View", "Numbers")
    assert ".10" not in ui.text_of(ui.world_panel)
    assert len(ui.table_on_screen()) == 9
    ui.menu("View/Rows of the tables", "All states")
    ui.app.display.toggle_panel("charts")  # which leaves room for every row
    ui.settle()
    assert len(ui.table_on_screen()) == 13


def test_hovering_marks_a_cell_in_both_views(ui):
    ui.press("g")
    before = len(ui.app.workspace.agents[0].tables.find_all())
    x, y = ui.picture.viewport.point(11, 0.1, 0.5)
    ui.world_panel.event_generate("<Motion>", x=round(x), y=round(y))
    ui.settle()
    assert ui.app.status.label.cget("text").split("     ") == [
        "Q((2,3),left) = 0.1",
        "this step: α × δ × E = 0.1 × 1 × 1 = +0.1",
        "E now = 0.81",
    ]
    assert len(ui.app.workspace.agents[0].tables.find_all()) > before


def test_a_large_map_zooms_pans_and_is_followed(open_window):
    ui = open_window(world=open_map(100), steps=3000)
    assert len(ui.world_panel.find_all()) < 100
    ui.press("Right", *["plus"] * 7)
    assert ui.picture.viewport.shows(ui.agent.standing.agent_at) and ui.picture.viewport.cell > 40
    assert ui.agent.world.label(ui.agent.record.first(Move).s) in ui.table_on_screen()
    before = ui.picture.camera.col
    ui.click(ui.world_panel, 200, 100, to=(60, 100))
    assert ui.picture.camera.col == pytest.approx(before + 140 / ui.picture.viewport.cell)


def test_the_corner_is_explained_and_a_remedy_works(open_window):
    ui = open_window(seed=7, steps=600)
    assert "hiding" in ui.app.notice.text
    ui.click_banner(ui.app.notice, "Initial Q 0.5")
    ui.press("g")
    assert (ui.frame.step, ui.app.notice.text) == (76, "")


def test_divergence_pauses_and_says_why(open_window):
    ui = open_window(settings={"alpha": 1, "gamma": 1, "lambda": 1})
    ui.app.transport.speed.set_speed(inf)
    ui.press("space")
    assert "diverged" in ui.app.notice.text and "Accumulating" in ui.app.notice.text
    ui.press("Left")
    assert not ui.app.notice.text


@pytest.mark.parametrize("size", ["1016x672", "1358x672"])
@pytest.mark.parametrize("world", ["maze", "cliff"])
def test_nothing_is_clipped(open_window, size, world):
    ui = open_window(world=world, steps=300)
    ui.app.geometry(size)
    ui.wait(lambda: ui.app.winfo_width() <= int(size[:4]))
    ui.settle()
    for canvas in (
        ui.world_panel,
        ui.app.workspace.agents[0].tables,
        ui.app.workspace.step_panel,
        ui.app.workspace.curve,
    ):
        left, top, right, bottom = canvas.bbox(*(item for item in canvas.find_all() if canvas.type(item) == "text"))
        assert min(left, top) >= -1 and right <= canvas.winfo_width() + 1 and bottom <= canvas.winfo_height() + 1
    assert ui.app.toolbar.winfo_reqwidth() <= ui.app.winfo_width()


def test_an_unexpected_error_is_shown_and_logged_and_the_run_is_kept(ui, monkeypatch):
    ui.press("g")
    with monkeypatch.context() as patch:
        patch.setattr(
            ALGORITHMS["sarsa-lambda"],
            "begin_episode",
            lambda self: 1 / (self.Q[11][3] == 0) and self.E.clear(),
        )
        ui.press("Right")
    assert isinstance(ui.crashes.pop(), ZeroDivisionError)
    assert any(isinstance(child, CrashDialog) for child in ui.app.winfo_children())
    assert "ZeroDivisionError" in (home() / "errors.log").read_text()
    ui.press("Right")
    assert fingerprint(ui.session.run.loop) == fingerprint(make_run(steps=38).loop)


def test_closing_while_playing_prints_nothing(display):
    code = """
import main, ui.window.launch as launch
class Closing(launch.Window):
    def mainloop(self):
        self.transport.speed.set_speed(1e9)
        self.commands.invoke("play")
        self.after(400, self.tk.call, self.protocol("WM_DELETE_WINDOW"))
        super().mainloop()
        assert self.shown.frame.step > 0
launch.Window = Closing
raise SystemExit(main.main())
"""
    result = program("-c", code)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


@pytest.mark.skipif(
    not (os.environ.get("CI") and sys.platform == "linux") and not shutil.which("xdotool"), reason="needs xdotool"
)
def test_the_program_answers_a_real_keyboard(display):
    with subprocess.Popen(
        [sys.executable, "main.py"], cwd=PROJECT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as app:
        try:
            search = ["xdotool", "search", "--sync", "--onlyvisible", "--name", "TraceMaze"]
            window = subprocess.check_output(search, text=True, timeout=30).split()[0]
            time.sleep(0.5)
            keys = ["d", "Up", "Up", "Right", "Down", "Right", "ctrl+q"]
            subprocess.run(
                ["xdotool", "windowfocus", "--sync", window, "key", "--delay", "100", *keys], check=True, timeout=30
            )
            assert (app.communicate(timeout=30)[0], app.returncode) == (b"", 0)
        finally:
            app.kill()
    (kept,) = (home() / "kept runs").iterdir()
    assert program("main.py", "export", kept, "--out", home()).returncode == 0
    assert "0,0,-0.096190821" in (home() / "q.csv").read_text()


def test_a_form_opened_by_a_click_gets_the_keyboard(ui):
    ui.click(next(button for button in ui.app.toolbar.winfo_children() if button.winfo_class() == "TButton"))
    ui.wait(ui.form.winfo_viewable)
    ui.spin(0.1)
    assert ui.app.focus_get() is ui.form.entries["alpha"]


def test_the_keys_work_while_a_dropdown_has_the_focus(ui):
    ui.app.chooser.agent_box.focus_force()
    ui.app.update()
    ui.app.chooser.agent_box.event_generate("<g>")
    ui.settle()
    assert ui.agent.position == "Episode 3 · step 37"


def test_the_tables_keep_the_agents_row_in_view_when_they_shrink(open_window):
    ui = open_window(world="windy", steps=900)
    for _ in range(8):
        ui.press("Mod-plus")
    assert ui.agent.world.label(ui.agent.record.first(Move).s) in ui.table_on_screen()
