import pytest
from support import make_run

from training.analysis.frames import capture
from ui.text.explain import purpose
from worlds.slots import random_slots


@pytest.mark.parametrize(
    "agent, world, words",
    [
        ("sarsa-lambda", "maze", "looking for the star"),
        ("q-learning", "jump-grid", "as much reward"),
        ("q-learning", "blackjack", "as much reward"),
        ("td", "random-walk", "how much reward to expect"),
        ("policy-evaluation", "maze", "how much reward to expect"),
        ("value-iteration", "maze", "works out the best"),
        ("ucb1", random_slots(1), "machine that pays best"),
    ],
)
def test_what_the_agent_is_after_suits_its_kind_and_its_world(agent, world, words):
    assert words in purpose(capture(make_run(agent, world)).agents[0])
