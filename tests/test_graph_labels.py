"""Whether a graph's labels find room, and whether it is plain what each belongs to."""

from functools import cache
from random import Random

import numpy as np
import pytest
from test_graph_view import LARGE, WORLDS, draw, frame_of, table, words

# The picture's size, and that of its type, in a window of 1024 × 768 and in the projector mode at two sizes.
SCREENS = {"small": ((590, 365), 13), "small projector": ((545, 370), 16), "projector": ((700, 370), 16)}


def random_world(seed):
    """Three to six states on a round trip, each with up to three actions of one or two outcomes."""
    random, rows = Random(seed), []
    count = random.randint(3, 6)
    for s in range(count):
        for action in ("study", "rest", "play")[: random.randint(1, 3)]:
            ends = random.sample(range(count), random.randint(1, 2))
            if action == "study" and (s + 1) % count not in ends:
                ends[0] = (s + 1) % count
            for to, chance in zip(ends, [1] if len(ends) == 1 else [0.7, 0.3]):
                rows.append(f"s{s},{action},s{to},{chance},{random.choice([0, 0, 1, -2, 5])}")
    return table(rows)


@cache
def random_scenes(screen):
    return [draw(frame_of(random_world(seed), steps=1), None, *SCREENS[screen])[0].scene for seed in range(20)]


@pytest.mark.parametrize("screen", SCREENS)
def test_a_world_of_five_states_is_drawn_whole_and_in_large_type(screen):
    scene = draw(frame_of("lectures"), None, *SCREENS[screen])[0].scene
    assert scene.left_out == 0 and scene.font >= 12


@pytest.mark.parametrize(("screen", "least"), [("small", 18), ("small projector", 17), ("projector", 18)])
def test_most_of_twenty_worlds_of_up_to_six_states_lose_no_label(screen, least):
    assert sum(scene.left_out == 0 for scene in random_scenes(screen)) >= least


@pytest.mark.parametrize("screen", SCREENS)
def test_each_label_is_nearest_to_its_own_arrow(screen):
    examples = [draw(frame_of(name), None, *SCREENS[screen])[0].scene for name in WORLDS]
    for scene in examples + random_scenes(screen):
        lines = [*scene.curves, *scene.stems]
        actions = [*(arrow.action for arrow in scene.diagram.arrows), *range(len(scene.stems))]
        for arrow, box in scene.arrow_labels.items():
            assert np.argmin([box.gaps(line).min() for line in lines]) == arrow
        for action, box in scene.action_labels.items():
            assert actions[np.argmin([box.gaps(line).min() for line in lines])] == action


@pytest.mark.parametrize(("size", "em"), [((680, 310), 13), ((640, 360), 16)])
def test_a_long_chain_winds_in_rows_and_has_its_rewards_by_their_arrows(size, em):
    scene = draw(frame_of("random-walk-19", "td-lambda"), None, size, em)[0].scene
    assert len({node.box.middle.imag for node in scene.nodes}) > 1
    assert not scene.compact and scene.left_out == 0
    assert [box.gaps(scene.curves[i]).min() < 13 for i, box in scene.arrow_labels.items()] == [True, True]


def test_a_long_chain_in_a_narrow_panel_keeps_its_names_and_rewards_and_leaves_out_all_its_values():
    view, sketch = draw(frame_of("random-walk-19", "td-lambda"), size=(270, 250))
    assert {"+1", "−1", *map(str, range(1, 20))} <= set(words(sketch))
    assert not view.scene.state_values and view.scene.left_out >= 19


@pytest.mark.parametrize(("size", "rewards"), [((640, 340), 10), ((505, 175), 1), ((320, 340), 1)])
def test_parallel_actions_have_their_reward_in_each_lane_or_else_say_it_once(size, rewards):
    view, sketch = draw(frame_of("maximization-bias"), size=size)
    scene = view.scene
    assert scene.left_out == 0 and sum("−0.1 ± 1" in word for word in words(sketch)) == rewards
    assert all(box.gaps(scene.curves[i]).min() == 0 for i, box in scene.arrow_labels.items())


def test_one_state_at_a_time_keeps_a_chance_that_all_its_arrows_share():
    assert words(draw(frame_of(LARGE, steps=0), size=(400, 330))[1]).count("50%") == 6
