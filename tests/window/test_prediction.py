from tkinter import filedialog

import pytest
from support import DOWN, RIGHT, UP

from ui.drawing.viewstate import Spot


@pytest.fixture
def corridor(open_window):
    ui = open_window("td-lambda", "S..G", settings={"alpha": 0.5, "gamma": 0.9, "lambda": 0.8, "initial-v": 0.5})
    for _ in range(3):
        ui.app.playing.drive(RIGHT)
        ui.settle()
    return ui


def forward_text(ui):
    panel = ui.app.forward_view.panel
    return f"{panel.title.cget('text')} {ui.text_of(panel.canvas)}"


def click_on(ui, s, a=None):
    ui.click(ui.world_panel, *ui.picture.point_of(Spot(s, a)))


def test_the_forward_view_shows_both_sums_of_the_worked_case(corridor):
    corridor.press("f")
    text = forward_text(corridor)
    for expected in (
        "V((0,0)), visited at step 1", "0 + 0.9 × 0.5 = 0.45", "0 + 0.81 × 0.5 = 0.405", "0.81 + 0.729 × 0 = 0.81",
        "0.200", "0.160", "0.640", "Σ weight × Gₙ = 0.6732", "0.5 × (0.6732 − 0.5) = +0.0866", "0.720", "0.518",
        "in all +0.0866", "The two are equal.",
    ):  # fmt: skip
        assert expected in text


def test_a_reward_far_ahead_stays_in_view(open_window):
    ui = open_window("td-lambda", "S" + "." * 39 + "G", settings={"policy": "optimal", "gamma": 1}, steps=40)
    ui.press("f")
    ui.app.forward_view.pick(0)
    ui.settle()
    assert all(text in forward_text(ui) for text in ("the other", "1 + 1 × 0 = 1", "(0,40)"))


def test_dragging_lambda_reshapes_the_forward_side_and_leaves_the_run(corridor):
    corridor.press("f")
    scale = corridor.app.forward_view.panel.scale
    corridor.click(scale, scale.winfo_width() / 2, 8, to=(scale.winfo_width(), 8))
    assert "Σ weight × Gₙ = 0.81" in forward_text(corridor) and "in all +0.0866" in forward_text(corridor)
    assert corridor.agent.settings["lambda"] == 0.8 and not corridor.session.run.branch.changes


def test_a_visit_is_picked_by_key_by_click_and_by_menu(corridor):
    entry = next(entry for entry in corridor.app.pointer.entries_for(Spot(1)) if "Look forward" in entry.label)
    entry.run()
    corridor.settle()
    assert forward_text(corridor).startswith("V((0,1)), visited at step 2")
    corridor.press("period")
    assert forward_text(corridor).startswith("V((0,2)), visited at step 3")
    click_on(corridor, 0)
    assert forward_text(corridor).startswith("V((0,0)), visited at step 1")


def test_the_forward_view_follows_rewinding_and_closes(corridor):
    corridor.press("f", "Left")
    assert "equal so far" in forward_text(corridor) and "0.81 + 0.729" not in forward_text(corridor)
    corridor.press("f")
    assert not corridor.app.forward_view.panel.winfo_viewable() and corridor.app.workspace.step_panel.winfo_viewable()


def test_a_policy_is_painted_saved_and_read_again(open_window, tmp_path, monkeypatch):
    ui = open_window("td", "S.\n.G")
    ui.choose(ui.app.policy.box, "Paint it")
    for s, a in ((0, RIGHT), (0, DOWN), (0, UP), (0, UP), (1, DOWN)):
        click_on(ui, s, a)
    painted = [[0, 0.5, 0.5, 0], [0, 1, 0, 0], [0.25] * 4]

    def chances():
        return ui.session.run.loop.agent.chances[:3].tolist()

    assert chances() == painted
    for name in ("asksaveasfilename", "askopenfilename"):
        monkeypatch.setattr(filedialog, name, lambda **_: str(tmp_path / "policy.csv"))
    ui.choose(ui.app.policy.box, "Save it…")
    ui.choose(ui.app.policy.box, "uniform")
    assert chances() == [[0.25] * 4] * 3
    ui.choose(ui.app.policy.box, "From a file…")
    assert chances() == painted


def test_while_a_planners_policy_is_painted_its_arrows_are_the_policys(open_window):
    ui = open_window("policy-evaluation", "small-grid", settings={"gamma": 0.9}, steps=30)
    greedy = ui.world_panel.agent.tables.best([5]).tolist()
    ui.choose(ui.app.policy.box, "Paint it")
    click_on(ui, 5, RIGHT)
    assert ui.world_panel.agent.tables.best([5]).tolist() == [[False, False, True, False]] != greedy


def test_estimates_are_plotted_against_the_true_values(open_window):
    ui = open_window("td", "random-walk", steps=200)
    ui.wait(lambda: ui.app.true_values.values)
    (chart,) = ui.app.true_values._charts()
    true, estimate = (list(curve.y) for curve in chart.curves)
    assert true == pytest.approx([k / 6 for k in range(1, 6)])
    assert estimate == ui.agent.tables["V"][ui.agent.world.states].tolist()
    ui.press("x")
    assert "the true values" in ui.text_of(ui.app.inspector.error)


def test_why_explains_a_predicted_value(corridor):
    click_on(corridor, 0)
    assert "V((0,0))" in corridor.text_of(corridor.app.inspector.updates)
