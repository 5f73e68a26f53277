from worlds.slots import Slots
from worlds.testbed import NormalArms


def test_the_testbed_is_chosen_set_and_refused_by_thompson(open_window):
    ui = open_window("thompson", Slots((0.0, 1.0)))
    ui.choose(ui.app.chooser.world_box, "testbed")
    assert (ui.agent.world, ui.agent.algorithm.name) == (NormalArms(), "action-value")
    ui.menu("Edit", "Choose the arms")
    ui.fill(arm_mean=4, drift="0,01")
    assert ui.agent.world == NormalArms(4.0, 0.01)
    ui.choose(ui.app.chooser.agent_box, "Thompson sampling")
    assert "counts wins and losses" in ui.app.messages.notice.text
    assert (ui.agent.algorithm.name, ui.app.chooser.agent_box.get()) == ("action-value", "Action values")
