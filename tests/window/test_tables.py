import numpy as np
import pytest
from support import DOWN, LEFT, RIGHT

from agents.facts import Write
from ui.text.numbers import short


def panel_of(ui):
    return ui.app.workspace.agents[0].tables


@pytest.mark.parametrize(
    ("agent", "world", "settings", "projector"),
    [
        ("sarsa-lambda", "windy", {"lambda": 0.05}, True),
        ("dyna-q", "cliff-walking", {"planning-steps": 5}, False),
        ("td-lambda", "windy", {"lambda": 0.05}, False),
        ("monte-carlo", "blackjack", {}, False),
        ("q-lambda", "gambler", {"initial-q": 0.5}, True),
    ],
)
def test_every_row_that_a_step_changed_is_in_view_whenever_that_many_fit(
    open_window, agent, world, settings, projector
):
    ui, judged = open_window(agent, world, settings=settings, steps=600), 0
    if projector:
        ui.press("F5")
    for _ in range(25):
        before = panel_of(ui).rows
        ui.press("Right")
        panel, world = panel_of(ui), ui.agent.world
        changed = {(w.s, w.a if panel.layout.by_pair else None) for w in ui.agent.record.all(Write) if w.shows}
        assert len(ui.agent.standing.met) > panel.layout.capacity
        if 0 < len(changed) <= panel.layout.capacity:
            names = {world.label(s) if a is None else f"{world.label(s)} {world.symbols[a]}" for s, a in changed}
            assert names <= set(ui.table_on_screen())
            judged += 1
        if panel.layout.by_pair:
            assert panel.rows == sorted(panel.rows)
        else:
            assert all(row == other for row, other in zip(before, panel.rows) if row in panel.rows), "a row jumped"
    assert judged >= 10


def test_the_actions_to_choose_from_are_in_view(open_window):
    ui = open_window("q-learning", "car-rental", steps=50)
    world, s = ui.agent.world, ui.agent.standing.acts_from
    offered = {f"{world.label(s)} {world.symbols[a]}" for a in world.actions_of(s)}
    assert len(offered & set(ui.table_on_screen())) >= min(len(offered), panel_of(ui).layout.capacity - 1)


def test_rows_that_all_fit_stand_in_the_maps_order_unless_another_is_chosen(ui):
    ui.press("g")
    assert panel_of(ui).rows == sorted(panel_of(ui).rows)
    ui.menu("View/Rows of the tables", " met")
    assert panel_of(ui).rows == [s for s in ui.agent.standing.met if ui.agent.world.acts_in[s]]
    assert panel_of(ui).rows != sorted(panel_of(ui).rows)


@pytest.mark.parametrize("lambda_", [0, 0.9])
def test_one_click_shows_the_traces_that_multiply_out(open_window, lambda_):
    ui = open_window(settings={"lambda": lambda_})
    for action in (RIGHT, RIGHT, RIGHT, DOWN, DOWN, LEFT):
        ui.app.playing.drive(action)
        ui.settle()
    panel, Q = panel_of(ui), ui.agent.tables["Q"]
    assert "after decay" in ui.text_of(panel)
    assert ui.table_on_screen()["(2,3)"][7] == short(0.9 * lambda_)
    ui.click(panel, panel.layout.left(1, 3.5), 5)
    assert "as used" in ui.text_of(panel)
    for s, cells in zip(panel.rows, ui.table_on_screen().values()):
        assert cells[4:] == [short(q / (0.1 * 1)) for q in Q[s]]  # Q was 0, α is 0.1 and δ is 1
    assert ui.cells_on_screen()["(2,3)"][3] == ["0.100", "+.10"]


def test_one_large_value_does_not_flatten_the_other_tints(open_window):
    ui = open_window("sarsa", "cliff-walking", settings={"alpha": 0.5}, steps=3000)
    panel = panel_of(ui)
    assert np.min(ui.agent.tables["Q"]) < -90
    assert len({panel.itemcget(item, "fill") for item in panel.find_all() if panel.type(item) == "rectangle"}) > 8
