from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from support import converge, make_run

from agents.description import Table
from training.analysis.frames import AgentFrame, ExactView, capture
from training.engine.loop import Standing
from training.engine.sheets import Numbers, Tables, Traces
from ui.drawing.sketch import Sketch
from ui.drawing.theme import LIGHT, Theme
from ui.drawing.views import feature_view as layer
from ui.drawing.views.plain import PlainView
from ui.drawing.views.registry import view_for
from ui.drawing.viewstate import LAYERS, Spot, ViewState
from worlds.catalogue import load_world
from worlds.errors import InputError
from worlds.tableplain import table_from_plain

WORLDS = ("gambler", "blackjack", "car-rental", "gym:Taxi", "gym:FrozenLake8x8", "gym:CliffWalking")
world_named = cache(load_world)


@cache
def solved(name):
    run = make_run("value-iteration", world_named(name))
    converge(run)
    return capture(run).agents[0]


@cache
def learning(name):
    return capture(make_run("sarsa-lambda", world_named(name), steps=60)).agents[0]


def drawn(frame, view=None, size=(900, 600), **viewing):
    view, sketch = view or view_for(frame.world), Sketch(Theme(), *size)
    view.draw(sketch, frame, ViewState(**viewing))
    return view, sketch


def words(sketch):
    return {style[0]: at for kind, shapes in sketch.in_order() if kind == "text" for at, style in shapes}


def icons(view, sketch, name):
    found = [(at, style[0]) for kind, shapes in sketch.in_order() if kind == "icon" for at, style in shapes]
    return {spot.state for at, icon in found if icon.startswith(name) and (spot := view.spot_at(*at))}


def written(view, sketch, which):
    """State's label → the text in its cell."""
    return {view.world.label(view.spot_at(*at).state): style[0] for at, style in sketch.groups[which, "text"]}


def borders(sketch):
    return [box for box, (fill, *_) in sketch.groups[layer.BORDERS, "rectangle"] if fill]


def test_the_cliff_is_no_wall_and_has_no_values():
    view, sketch = drawn(solved("gym:CliffWalking"))
    assert not borders(sketch)
    assert written(view, sketch, layer.NUMBERS).keys() == set(map(str, range(37)))


def test_blackjack_shows_the_policy_of_figure_5_2():
    view, sketch = drawn(solved("blackjack"), size=(700, 400))
    signs, cards = written(view, sketch, layer.ACTIONS), ["A", *range(2, 11)]
    for hand, first_sticks in (("hard", [17, 13, 13, 12, 12, 12, 17, 17, 17, 17]), ("soft", [19, *[18] * 7, 19, 19])):
        for card, first in zip(cards, first_sticks):
            column = "".join(signs[f"{hand} {total} v {card}"] for total in range(12, 22))
            assert column == "H" * (first - 12) + "S" * (22 - first)
    said = words(sketch)
    assert {"usable ace: no", "usable ace: yes", "player's sum", "dealer's card"} <= said.keys()
    assert "Greedy action: S stick, H hit" in said
    assert said["21"][1] < said["12"][1]


def test_lines_part_exactly_the_cells_whose_actions_differ():
    view, sketch = drawn(solved("car-rental"), size=(450, 500))
    signs = written(view, sketch, layer.ACTIONS)
    assert (signs["20 and 0"], signs["10 and 10"], signs["0 and 20"]) == ("5", "0", "−4")
    lines = borders(sketch)
    for one in range(20):
        for two in range(20):
            for other in (f"{one + 1} and {two}", f"{one} and {two + 1}"):
                pair = f"{one} and {two}", other
                x, y = np.mean([view.point_of(Spot(view.world.state_with((name,)))) for name in pair], axis=0)
                parted = any(x0 <= x <= x1 and y0 <= y <= y1 for x0, y0, x1, y1 in lines)
                assert parted == (signs[pair[0]] != signs[other])


def test_values_far_from_zero_still_differ_in_tint():
    _, sketch = drawn(solved("car-rental"))
    assert len({style[0] for _, style in sketch.groups[layer.TINTS, "rectangle"]}) > 12
    assert any(text.startswith("(V − 400)") for text in words(sketch))


def test_the_gambler_shows_the_smallest_stakes_of_figure_4_3_and_their_ties():
    view, sketch = drawn(solved("gambler"))
    bars = [box for box, _ in sketch.groups[layer.ACTIONS, "rectangle"]]
    foot, rise = bars[0][3], bars[0][3] - bars[0][1]
    stakes = {view.spot_at(box[0] + 1, foot - 1).state: round((foot - box[1]) / rise) for box in bars}
    assert [stakes[capital] for capital in (12, 13, 25, 26, 50, 51, 75, 99)] == [12, 12, 25, 1, 50, 1, 25, 1]
    marks = [box for box, _ in sketch.groups[layer.NUMBERS, "rectangle"]]
    assert [round((foot - y) / rise) for x, y, *_ in marks if view.spot_at(x + 1, foot - 1).state == 51] == [49]
    ((curve, _),) = sketch.groups[layer.BORDERS, "line"]
    assert curve[2 * 49 + 1] == pytest.approx(words(sketch)["0.4"][1])
    assert view.describe(solved("gambler"), Spot(51)) == "capital: 51 · greedy: 1, 49"


@pytest.mark.parametrize("name", WORLDS)
def test_pointing_finds_each_state_and_a_greedy_action(name):
    frame = learning(name)
    view, _ = drawn(frame)
    for s in frame.world.states[::3]:
        view.follow(Spot(s))
        if view.point_of(Spot(s)) is None:
            drawn(frame, view)
        spot = view.spot_at(*view.point_of(Spot(s)))
        assert spot.state == s and frame.tables.best([s])[0, spot.action]
    assert view.spot_at(0, 0) is None


@pytest.mark.parametrize("name", WORLDS)
def test_the_arrow_keys_reach_every_state(name):
    view, _ = drawn(learning(name))
    reached = [view.world.starts[0]]
    for s in reached:
        near = {view.beside(Spot(s), *way).state for way in ((0, 1), (0, -1), (1, 0), (-1, 0))}
        reached += near.difference(reached)
    assert set(view.world.states) <= set(reached)


def test_the_slice_follows_the_agent_and_can_be_picked():
    frame = learning("gym:Taxi")
    view, sketch = drawn(frame)
    assert icons(view, sketch, "agent") == {frame.standing.agent_at}
    assert view.press(words(sketch)["in the taxi"]) and not view.press(view.point_of(Spot(frame.standing.agent_at)))
    view, sketch = drawn(frame, view)
    assert not icons(view, sketch, "agent")
    assert all("passenger: in the taxi" in view.describe(frame, Spot(s)) for s in view.boxes)
    before = set(view.boxes)
    view.wheel(-1, (0, 0))
    assert not before & set(drawn(frame, view)[0].boxes)
    view.follow(Spot(frame.standing.agent_at))
    assert icons(*drawn(frame, view), "agent") == {frame.standing.agent_at}


def test_taxi_has_its_three_walls_and_four_stands():
    view, sketch = drawn(learning("gym:Taxi"))
    assert len(borders(sketch)) == 3 * 2
    stands = {
        style[0]: spot.state // 20 for at, style in sketch.groups[layer.AXES, "text"] if (spot := view.spot_at(*at))
    }
    assert stands == {"red": 0, "green": 4, "yellow": 20, "blue": 23}


@pytest.mark.parametrize("name", ["gambler", "gym:CliffWalking"])
@pytest.mark.parametrize("hidden", LAYERS)
def test_each_layer_can_be_hidden(name, hidden):
    frame = learning(name)
    frame = replace(frame, standing=frame.standing._replace(path=(1, 2)))
    assert drawn(frame, layers=set(LAYERS))[1].groups != drawn(frame, layers=set(LAYERS) - {hidden})[1].groups


@pytest.mark.parametrize("name", WORLDS)
def test_an_estimate_by_state_has_footprints_and_no_actions(name):
    world = world_named(name)
    s = world.starts[0]
    V = Numbers(Table("V", "V", by="state"), np.linspace(0, 1, world.size))
    z = Traces(Table("z", "z", "traces", "state"), {(s, None): 1.0})
    frame = AgentFrame(world, Tables([V, z]), standing=Standing(s))
    view, sketch = drawn(frame, breakpoints={s}, hover=Spot(s))
    assert icons(view, sketch, "feet") == icons(view, sketch, "agent") == icons(view, sketch, "dot") == {s}
    assert [style[1] for _, style in sketch.groups[layer.POINTERS, "rectangle"]] == [LIGHT.accent]
    assert not any(which == layer.ACTIONS for which, _ in sketch.groups)
    assert view.spot_at(*view.point_of(Spot(s))) == Spot(s)
    chosen = np.eye(len(world.actions))[world.offered.argmax(axis=1)]
    assert any(which == layer.ACTIONS for which, _ in drawn(replace(frame, tables=Tables([V], chosen)))[1].groups)


@pytest.mark.parametrize("name", WORLDS)
@pytest.mark.parametrize("size", [(9, 9), (120, 90), (900, 600)])
def test_a_frame_with_no_tables_shows_the_world(name, size):
    world = world_named(name)
    view, sketch = drawn(AgentFrame(world, Tables([])), size=size)
    assert world.features[0].name in view.describe(AgentFrame(world, Tables([])), Spot(world.starts[0]))
    assert world.features[0].name in words(sketch) or size != (900, 600)


@pytest.mark.parametrize("name", ["gambler", "blackjack"])
def test_the_exact_view_shows_errors_and_rings(name):
    frame = learning(name)
    error, wrong = np.where(frame.world.offered, 0.25, 0.0), np.arange(frame.world.size) == 7
    view, sketch = drawn(replace(frame, exact=ExactView("Q*", error, wrong, [])))
    assert icons(view, sketch, "ring") == {7}
    assert "max Q − exact  −0.5" in words(sketch)
    assert name == "gambler" or set(written(view, sketch, layer.NUMBERS).values()) == {".25"}


def test_features_that_do_not_tell_states_apart_make_no_picture():
    world = world_named("blackjack")
    assert isinstance(view_for(replace(world, state_features=world.features[:2])), PlainView)


@pytest.mark.parametrize("name", WORLDS)
def test_a_saved_world_has_the_same_picture(name):
    frame = learning(name)
    again = table_from_plain(frame.world.to_plain(), name)
    assert drawn(replace(frame, world=again))[1].groups == drawn(frame)[1].groups


@pytest.mark.parametrize("bad", [{"symbols": ["S"]}, {"landmarks": ["x"]}, {"action_noun": 3}, {"symbols": [1, 2]}])
def test_bad_captions_are_refused(bad):
    with pytest.raises(InputError, match=r"symbols|landmarks|action"):
        table_from_plain({**world_named("blackjack").to_plain(), **bad}, "blackjack")
