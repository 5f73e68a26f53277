"""Nothing in a world's picture hides or strikes through what a class has to read."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from matplotlib.path import Path
from matplotlib.transforms import Bbox
from sketches import colour_at, marks, shapes, text_mark, texts
from support import finish, make_run

from agents.description import Table
from agents.facts import Move
from training.analysis.frames import AgentFrame, capture
from training.engine.sheets import Numbers, Tables
from ui.drawing import icons
from ui.drawing.sketch import Sketch
from ui.drawing.theme import LIGHT, Theme, rgb
from ui.drawing.views.registry import view_for
from ui.drawing.viewstate import USUAL_LAYERS, Spot, ViewState
from worlds.catalogue import load_world
from worlds.cells import COMPASS

JUMPS = "moves: {}\nexit_action: yes\ncell B: jump 3 0 reward 5\n\nS..B\n..X.\n.XG.\n...."


def frame_of(agent, world, steps=0):
    return capture(make_run(agent, world, steps=steps)).agents[0]


def with_values(world, values):
    world = make_run(world=world).setup.world
    return AgentFrame(world, Tables([Numbers(Table("Q", "Q"), np.where(world.offered, values, -np.inf))]))


def drawn(frame, size=(500, 400), view=None, text=13, **viewing):
    view, sketch = view or view_for(frame.world), Sketch(Theme(size=text), *size)
    view.draw(sketch, frame, ViewState(**viewing))
    return view, sketch


def box_of(sketch, mark):
    _, _, size, _, bold = mark.style
    half = sketch.theme.measure(mark.name, size, bold) / 2
    return Bbox.from_extents(mark.x - half, mark.y - 0.35 * size, mark.x + half, mark.y + 0.35 * size)


def numbers(view, sketch):
    return [mark for mark in marks(sketch, "text") if mark.style[3] == "center" and view.spot_at(mark.x, mark.y)]


def struck(view, sketch, colour):
    lines = [Path(np.reshape(points, (-1, 2))) for points, style in shapes(sketch, "line") if style[0] == colour]
    assert lines
    boxes = [(mark.name, box_of(sketch, mark)) for mark in numbers(view, sketch)]
    return [name for name, box in boxes if any(line.intersects_bbox(box, filled=False) for line in lines)]


def covered(view, sketch, icon):
    found = [mark for mark in marks(sketch, "icon") if mark.name.startswith(icon) and view.spot_at(mark.x, mark.y)]
    assert found
    boxes = [Bbox.from_bounds(x - style[1] / 2, y - style[1] / 2, style[1], style[1]) for x, y, _, style in found]
    return [mark.name for mark in numbers(view, sketch) if box_of(sketch, mark).count_overlaps(boxes)]


def lies_on_a_plate(sketch, mark):
    """Whether a fill hides every line and outline that was drawn under the text."""
    order = [(kind, points, style) for kind, group in sketch.in_order() for points, style in group]
    under = order[: order.index(("text", (mark.x, mark.y), mark.style))]
    for kind, points, style in reversed(under):
        if kind in ("rectangle", "polygon") and style[2] > 1:
            return False
        if kind == "rectangle" and style[0] and Bbox.from_extents(*points).contains(mark.x, mark.y):
            return True
    return False


def taxi_arrived():
    run = make_run("q-learning", load_world("gym:Taxi"))
    while run.loop.finished == 0:
        finish(run.seek(run.loop.step + 1))
    return capture(run).agents[0]


def test_after_the_taxis_last_step_the_slice_is_that_of_the_state_just_left():
    frame = taxi_arrived()
    move = frame.record.first(Move)
    assert move.terminal
    view, sketch = drawn(frame)
    assert view.point_of(Spot(move.s))
    view.follow(Spot(move.s2))
    view, sketch = drawn(frame, view=view)
    assert move.s in [view.spot_at(mark.x, mark.y).state for mark in marks(sketch, "icon") if mark.name == "agent"]
    view.follow(Spot(move.s2))
    assert drawn(frame, view=view, hover=Spot(move.s2))[0].point_of(Spot(move.s2))


def test_the_taxi_stands_clear_of_its_action_and_value_in_a_small_window():
    view, sketch = drawn(taxi_arrived(), (400, 370))
    assert "drop" in texts(sketch) and not covered(view, sketch, "agent")


def test_a_predictor_with_a_uniform_policy_gives_the_values_all_the_room():
    _, sketch = drawn(frame_of("td-lambda", "gambler", 50))
    assert not any("stake" in text for text in texts(sketch))
    assert text_mark(sketch, "0").y > 0.8 * sketch.height


def test_a_given_policy_is_not_called_greedy():
    frame = frame_of("td", "gambler")
    timid = np.eye(len(frame.world.actions))[frame.world.offered.argmax(axis=1)]
    assert "the policy's stake" in texts(drawn(replace(frame, tables=replace(frame.tables, chosen=timid)))[1])
    assert not {"policy", "greedy"} & set(texts(drawn(frame_of("td", "maze"))[1]))


def test_the_steps_column_does_not_strike_through_the_policys_title():
    _, sketch = drawn(frame_of("sarsa", "gambler", 5))
    assert lies_on_a_plate(sketch, text_mark(sketch, "greedy stake"))


@pytest.mark.parametrize("ways", [COMPASS, COMPASS[:4]])
def test_the_heads_of_tied_arrows_stay_apart(ways):
    arrows = icons.parts("+".join(f"arrow {way.name}" for way in ways))
    heads = [np.array([points[0], points[1], points[-1]]) for points, _ in arrows]
    for one, other in combinations(heads, 2):
        assert np.linalg.norm(one[:, None] - other, axis=2).min() > 0.1


def test_only_a_sole_best_move_is_outlined():
    def outlines(values):
        _, sketch = drawn(with_values("stay: yes\n\nSG", values))
        return sum(style == ("", LIGHT.faint, 2) for _, style in shapes(sketch, "polygon"))

    assert (outlines([1, 0, 0, 0, 0]), outlines([1, 1, 1, 0, 0])) == (1, 0)


@pytest.mark.parametrize(("world", "size", "text"), [("king-windy", 500, 13), ("windy", 500, 13), ("windy", 800, 20)])
def test_a_cell_too_small_for_every_value_shows_the_best(world, size, text):
    frame = with_values(world, -1.5 - np.arange(len(load_world(world).actions))[::-1])
    view, sketch = drawn(frame, (size, size), text=text)
    assert texts(sketch, view.viewport.square(0)) == ["−1.5"]
    assert "numbers: best value" in texts(sketch)
    view, sketch = drawn(frame, (size, size), text=text, layers=set(USUAL_LAYERS) - {"numbers"})
    assert not texts(sketch, view.viewport.square(0))


def test_the_middle_of_eight_moves_has_the_best_ones_tint():
    view, sketch = drawn(with_values("king-windy", -1.0))
    assert colour_at(sketch, *view.viewport.point(0)) == rgb(LIGHT.value_tints[0])
    assert "wind" not in texts(sketch)  # it has no gusts to explain


def test_gusts_footprints_and_the_steps_outline_leave_the_one_number_clear():
    frame = frame_of("sarsa-lambda", "windy", 600)
    view, sketch = drawn(frame)
    assert not struck(view, sketch, LIGHT.faint)
    assert not covered(view, sketch, "feet")
    assert lies_on_a_plate(sketch, marks(sketch, "text", view.viewport.square(frame.record.first(Move).s))[-1])


@pytest.mark.parametrize("moves", [4, 8])
@pytest.mark.parametrize("size", [260, 600])
def test_a_jumps_arrow_strikes_through_no_number(moves, size):
    assert not struck(*drawn(with_values(JUMPS.format(moves), 0.52), (size, size)), LIGHT.success)


def test_a_cells_reward_lies_above_the_footprints():
    frame = frame_of("sarsa-lambda", "jump-grid", 50)
    kinds = [style[0] for _, group in drawn(frame)[1].in_order() for _, style in group]
    last_footprint = max(i for i, name in enumerate(kinds[: kinds.index("agent")]) if name.startswith("feet"))
    assert kinds.index(LIGHT.success, last_footprint) < kinds.index("+10")


def test_tiny_values_do_not_run_together():
    view, sketch = drawn(with_values("dyna-maze", -4e-11), (640, 480))
    boxes = [box_of(sketch, mark) for mark in numbers(view, sketch)]
    assert len(boxes) > 100 and all(box.count_overlaps(boxes) == 1 for box in boxes)


def test_a_large_cell_has_large_numbers():
    assert text_mark(drawn(with_values("maze", 0.5), (760, 760))[1], ".50").style[2] > 20


def test_neighbouring_actions_names_stay_apart():
    view, sketch = drawn(frame_of("value-iteration", "blackjack", 200), (1020, 600))
    x0, _, x1, _ = next(iter(view.boxes.values()))
    assert max(box_of(sketch, mark).width for mark in numbers(view, sketch) if mark.name.isalpha()) <= 0.8 * (x1 - x0)
