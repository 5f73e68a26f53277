import numpy as np

from ui.drawing.viewstate import Spot


def names(ui):
    return [agent.algorithm.name for agent in ui.frame.agents]


def test_one_key_replays_a_driven_path_under_three_others(ui):
    ui.press("r")
    assert len(ui.frame.agents) == 1, "there is no path yet"
    ui.press("d", "Right", "Right", "Down", "r")
    assert (names(ui), ui.frame.step) == (["sarsa-lambda", "sarsa", "q-learning", "monte-carlo"], 3)
    assert [np.count_nonzero(agent.tables.estimate.array) for agent in ui.frame.agents] == [3, 1, 1, 3]
    ui.press("d", "o", "o")
    assert ui.app.workspace.agents[2].tables.winfo_viewable() and "Q-learning" in ui.text_of(
        ui.app.workspace.step_panel
    )
    ui.menu("Class/Replay this path under", "Dyna-Q")
    assert (names(ui)[2], ui.frame.step, ui.frame.driven) == ("dyna-q", 3, [1, 2, 3])
    ui.assert_screen_equals_model()


def test_agents_are_added_up_to_four_and_removed(ui):
    for title in ("Q-learning", "Value iteration", "Dyna-Q"):
        ui.menu("Class/Add an agent", title)
    assert not ui.app.commands.all["Class/Add an agent"].enabled()
    ui.press("Right", "o")
    ui.menu("Class", "Remove this agent")
    assert names(ui) == ["sarsa-lambda", "value-iteration", "dyna-q"]
    ui.press("Right", "Right", "o", "o", "r")
    assert (names(ui), ui.frame.setup.same_moves, ui.frame.step) == (["dyna-q", "sarsa-lambda"], True, 2)


def test_tables_that_were_out_of_sight_forget_a_row_of_the_world_before(ui):
    ui.app.display.toggle_panel("tables")
    ui.app.workspace.agents[0].tables.keep_in_view(Spot(15))
    ui.choose(ui.app.chooser.world_box, "slot machines")
    ui.app.display.toggle_panel("tables")
    ui.settle()
    assert len(ui.table_on_screen()) == 10
