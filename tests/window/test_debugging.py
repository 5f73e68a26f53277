from math import inf
from tkinter import filedialog

import pytest
from support import FIXTURES, LEFT, make_run, view_of

from agents.facts import Move
from ui.window.autosave import kept_runs
from worlds.slots import Slots


def test_rewinding_by_key_and_by_timeline(ui):
    ui.app.workspace.open_charts()
    ui.press("g")
    screens = {37: (ui.table_on_screen(), ui.text_of(ui.app.workspace.step_panel), ui.text_of(ui.app.workspace.curve))}
    ui.press("t")
    ui.fill(count=300)
    end, timeline = ui.frame.step, ui.app.transport.timeline
    ui.click(timeline, 300, 10, to=(timeline.winfo_width() / 2, 10))
    assert ui.frame.step == pytest.approx(end / 2, rel=0.01)
    ui.press("Mod-g")
    ui.fill(step=38)
    ui.press("Left")
    assert (
        ui.table_on_screen(),
        ui.text_of(ui.app.workspace.step_panel),
        ui.text_of(ui.app.workspace.curve),
    ) == screens[37]
    ui.press("Shift-Left")
    assert ui.frame.step == 25
    ui.press("End")
    assert view_of(ui.session.run) == view_of(make_run(steps=end))


def test_a_new_future_and_the_old_one(ui):
    ui.press("g", "g")
    old = ui.table_on_screen()
    ui.press("Home", "d", "Down")
    assert (ui.frame.end, "Undo a what-if" in ui.app.status.label.cget("text")) == (1, True)
    ui.press("d")
    ui.menu("Run/Undo a what-if", "ends at step 79")
    assert ui.table_on_screen() == old


def test_stepping_by_line(ui):
    ui.press("g", "Left")
    cells = []
    for _ in range(5):
        ui.press("Down")
        cells.append(ui.table_on_screen()["(2,3)"][LEFT::4])
    assert cells == [["0", "0"], ["0", "0"], ["0", "1.00"], ["0.100", "1.00"], ["0.100", "0.810"]]
    ui.press("Up")
    assert ui.table_on_screen()["(2,3)"][LEFT::4] == cells[3]
    ui.app.workspace.step_tabs.select(ui.app.debugger.updates.frame)
    ui.settle()
    assert "(3,3) up 0.81 0 0.081 0.081" in ui.text_of(ui.app.debugger.updates)


def test_dynas_imagined_updates_are_drawn_one_at_a_time(open_window):
    ui = open_window("dyna-q", steps=50)

    def arrows():
        return sum(
            ui.world_panel.type(item) == "line" and ui.world_panel.itemcget(item, "arrow") == "last"
            for item in ui.world_panel.find_all()
        )

    assert arrows() > 5
    ui.press("Up")
    assert arrows() == 1


def test_a_breakpoint_from_a_right_click_stops_flat_out_and_backwards(ui, monkeypatch):
    monkeypatch.setattr(ui.app.pointer.menu, "tk_popup", lambda x, y: None)  # on Windows it would wait for a person
    x, y = ui.picture.viewport.point(10)
    ui.world_panel.event_generate("<<ContextMenu>>", x=round(x), y=round(y))
    ui.menu(ui.app.pointer.menu, "entering (2,2)")
    ui.app.transport.speed.set_speed(inf)
    ui.press("space", "space")
    assert ui.frame.step == 79
    assert "entering (2,2), on step 79" in ui.app.status.label.cget("text")
    ui.press("Shift-space")
    assert (ui.frame.step, ui.agent.record.first(Move).ending) == (37, "goal")
    ui.press("Shift-space")
    assert (ui.frame.step, "No breakpoint" in ui.app.status.label.cget("text")) == (37, True)


def test_a_breakpoint_from_the_form(open_window):
    ui = open_window("q-lambda")
    ui.press("b")
    ui.fill(kind="Step number", number="__import__('os')")
    assert "not a plain number" in ui.form.problem.cget("text")
    ui.fill(kind="The traces are cut")
    ui.press("t")
    ui.fill(count=100)
    assert "traces are cut" in ui.text_of(ui.app.workspace.step_panel)


def test_a_long_search_shows_progress_and_can_be_cancelled(open_window):
    ui = open_window("dyna-q", settings={"planning-steps": 500}, steps=8000)
    ui.press("b")
    ui.fill(kind="A reward", number=99)
    ui.press("Shift-space", settle=False)
    ui.wait(lambda: ui.app.status.job)
    ui.press("Escape")
    assert (ui.frame.step, ui.app.status.job, ui.app.status.message.startswith("No breakpoint")) == (8000, None, False)
    ui.assert_screen_equals_model()


def test_why_lists_the_updates_and_jumps_to_one(ui):
    ui.press("g", "g")
    tables = ui.app.workspace.agents[0].tables
    x0, y0, _, _ = tables.layout.box(0, list(tables.rows).index(11), LEFT)
    ui.click(tables, x0 + 5, y0 + 5)
    updates = ui.app.inspector.updates
    assert "Q((2,3),left) = 0 at first + 2 changes so far = 0.19" in ui.text_of(updates)
    assert "E((2,3),left)" in ui.text_of(ui.app.inspector.chart)
    ui.click(updates, 50, 1.5 * ui.app.view.theme.line)
    assert ui.frame.step == 37
    ui.press("n")
    assert ui.frame.step == 79


def test_driving_the_worked_case(ui):
    ui.press("d", "Up")
    assert "Waiting for a′" in ui.text_of(ui.app.workspace.step_panel)
    assert ui.table_on_screen()["(0,0)"][4] == "0"
    ui.press("Up", "Right", "Down", "Right")
    assert "Waiting" not in ui.text_of(ui.app.workspace.step_panel)
    assert ui.table_on_screen()["(0,0)"][:5] == ["−0.096", "0", "−0.066", "0", "0.779"]
    assert ui.agent.tables["Q"][0, 0] == pytest.approx(-0.096190821, abs=1e-12)


def test_q_learning_does_not_wait_for_the_driver(open_window):
    ui = open_window("q-learning")
    ui.press("d", "Right")
    assert not ui.app.playing.waiting


def test_saving_opening_and_a_damaged_file(ui, tmp_path, monkeypatch):
    path = tmp_path / "我的 run.tracemaze"
    monkeypatch.setattr(filedialog, "asksaveasfilename", lambda **_: str(path))
    monkeypatch.setattr(filedialog, "askopenfilename", lambda **_: str(path))
    ui.press("g", "d", "Right", "d", "Left", "Mod-s")
    saved = view_of(ui.session.run)
    ui.press("Mod-r", "Mod-o")
    assert (view_of(ui.session.run), ui.frame.end, kept_runs()) == (saved, 38, [])
    path.write_bytes(path.read_bytes()[:-30])
    ui.press("Mod-o")
    assert "damaged" in ui.app.notice.text
    assert view_of(ui.session.run) == saved


@pytest.mark.parametrize("leave", ["reset", "switch", "close", "crash"])
def test_hand_work_is_never_lost(open_window, leave):
    ui = open_window()
    ui.press("d", "Right", "Right", "Down", "d")
    work = view_of(ui.session.run)
    if leave == "crash":
        ui.wait(kept_runs)
    elif leave == "switch":
        ui.choose(ui.app.chooser.world_box, "cliff")
    else:
        ui.press({"reset": "Mod-r", "close": "Mod-q"}[leave])
    ui.app.destroy()
    later = open_window()
    later.app.files.offer_kept_run()
    later.settle()
    later.click_banner(later.app.notice, "Open it")
    assert view_of(later.session.run) == work


def test_work_that_cannot_be_kept_is_dropped_only_when_the_user_says_so(ui, tmp_path, monkeypatch):
    (tmp_path / "file").write_text("")
    monkeypatch.setenv("TRACEMAZE_HOME", str(tmp_path / "file"))
    ui.press("d", "Right", "Mod-r")
    assert (ui.frame.step, "Save run" in ui.app.notice.text) == (1, True)
    ui.press("Mod-r", "Mod-q", "Mod-q")
    assert (ui.frame.step, ui.app.closed) == (1, False)
    ui.press("Mod-r")
    ui.click_banner(ui.app.notice, "Drop it")
    assert ui.frame.step == 0


def test_the_tables_copy_to_the_clipboard(ui):
    ui.press("g", "Mod-c")
    assert "2\t3\t0.0\t0.06561000000000002\t0.0\t0.1\n" in ui.app.clipboard_get()


def test_a_planner_steps_converges_and_walks(open_window):
    ui = open_window("policy-iteration", "frozen-lake")
    ui.press("Right")
    ui.app.workspace.step_tabs.select(ui.app.debugger.updates.frame)
    ui.settle()
    assert "0.333" in ui.text_of(ui.app.debugger.updates)
    ui.press("Shift-Right")
    assert ui.frame.step == 11
    ui.press("g")
    assert ui.agent.position == "Improvement 1"
    ui.app.transport.speed.set_speed(inf)
    ui.press("space")
    assert "converged" in ui.app.notice.text
    ui.click_banner(ui.app.notice, "Walk the policy")
    ui.wait(lambda: ui.agent.standing.agent_at is not None)


def test_the_truth_beside_the_estimate(open_window):
    ui = open_window("q-learning", steps=2000)
    ui.press("x")
    assert "Q*" in ui.text_of(ui.app.inspector.error) and "Q − exact" in ui.text_of(ui.world_panel)
    assert ui.agent.tables["Q"][11, LEFT] - ui.agent.exact.error[11, LEFT] == pytest.approx(1)
    assert ui.agent.exact.points[-1][1] < ui.agent.exact.points[0][1]
    ui.choose(ui.app.chooser.agent_box, "Sarsa")
    assert "ε = 0.1" in ui.text_of(ui.app.inspector.error)


def test_pulling_arms_by_hand(open_window):
    ui = open_window("thompson", Slots((0.0, 1.0)))
    ui.click(ui.world_panel, ui.world_panel.winfo_width() / 2 + 70, 100)
    ui.press("Key-1")
    assert [ui.agent.tables[name].tolist() for name in ("pulls", "wins")] == [[[1, 1]], [[0, 1]]]
    ui.menu("Edit", "Choose the arms")
    ui.fill(arms="0.25, 0.5, 0.75")
    assert "0.750" not in ui.text_of(ui.app.workspace.agents[0].tables)
    ui.press("c")
    assert "0.750" in ui.text_of(ui.app.workspace.agents[0].tables)


def test_a_saved_pair_opens(ui):
    ui.app.files.open(FIXTURES / "side-by-side.tracemaze")
    ui.settle()
    assert (len(ui.frame.agents), ui.frame.step) == (2, 700)
    ui.assert_screen_equals_model()
