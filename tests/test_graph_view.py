"""The pictures of worlds that are not grids: a whole graph, or one state at a time."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from support import PROJECT, make_run

from training.analysis.frames import AgentFrame, ExactView, capture
from training.engine.sheets import Numbers, Tables, Traces
from ui.drawing.sketch import Sketch
from ui.drawing.theme import LIGHT, Theme
from ui.drawing.views.graph import drawing
from ui.drawing.views.graph.diagram import whole_diagram
from ui.drawing.views.graph.layout import lay_out
from ui.drawing.views.graph.view import GraphView
from ui.drawing.views.plain import PlainView
from ui.drawing.views.registry import view_for
from ui.drawing.viewstate import LAYERS, Spot, ViewState, touched
from worlds.catalogue import load_world, parse_world


def table(rows):
    return parse_world("gamma: 0.9\nendless: yes\n\nstate,action,next_state,probability,reward\n" + "\n".join(rows))


WORLDS = {
    **{name: load_world(name) for name in ("random-walk", "random-walk-19", "maximization-bias")},
    "student": load_world(PROJECT / "examples" / "student_day.csv"),
    "robot": table(
        [
            "high,search,high,0.7,2",
            "high,search,low,0.3,2",
            "high,wait,high,1,1",
            "low,search,low,0.6,2",
            "low,search,high,0.4,-3",
            "low,wait,low,1,1",
            "low,recharge,high,1,0",
        ]
    ),
    "lectures": table(
        [
            "Lecture,study,Library,0.8,-2",
            "Lecture,study,Café,0.2,-1.5",
            "Lecture,skip,Café,1,1",
            "Library,study,Exam,1,-2",
            "Library,nap,Library,0.5,0",
            "Library,nap,Lecture,0.5,0",
            "Café,chat,Café,0.7,0.5",
            "Café,chat,Lecture,0.3,-1",
            "Café,study,Library,1,-1",
            "Exam,sit,Graduated,0.75,10",
            "Exam,sit,Lecture,0.25,-5",
        ]
    ),
    "ring": table(f"s{i},{a},s{(i + by) % 8},1,{i // 7}" for i in range(8) for a, by in (("on", 1), ("back", -1))),
    "tree": table(f"n{i},{a},n{2 * i + by},1,{i % 3}" for i in range(1, 8) for by, a in enumerate("ab")),
    "tangle": table(f"s{i},{a},s{to},1,{i % 2}" for i in range(29) for a, to in (("a", i + 1), ("b", i * 7 % 30))),
    "alone": table(["only,stay,only,1,1", "only,rest,only,1,0"]),
    "islands": table(["a,x,a,1,1", "b,x,b,1,0", "c,x,d,1,2"]),
    "wordy": table([f"{'far ' * 30}off,{'go ' * 30}on,{'the ' * 30}end,1,1", f"{'far ' * 30}off,stop,end,1,0"]),
}
LARGE = table(
    f"r{i},{a},r{(i * 3 + j + k) % 99},0.5,{k}" for i in range(99) for j, a in enumerate("xyz") for k in (1, 2)
)


def frame_of(world, agent="sarsa-lambda", steps=30):
    return capture(make_run(agent, WORLDS.get(world, world), steps=steps)).agents[0]


def draw(frame, view=None, size=(640, 510), em=13, **viewing):
    view, sketch = view or view_for(frame.world), Sketch(Theme(size=em), *size)
    view.draw(sketch, frame, ViewState(**viewing))
    return view, sketch


def shapes(sketch, kind, layer=None):
    return [shape for (at, of), group in sketch.groups.items() if of == kind and layer in (None, at) for shape in group]


def words(sketch):
    return [style[0] for _, style in shapes(sketch, "text")]


def icons_at(sketch, name):
    return [
        at
        for at, style in shapes(sketch, "icon", drawing.AGENT) + shapes(sketch, "icon", drawing.FEET)
        if style[0] == name
    ]


def nearest_state(view, point):
    return min(view.scene.diagram.states, key=lambda s: abs(complex(*view.point_of(Spot(s))) - complex(*point)))


def middle(points):
    return pytest.approx((np.mean(points[::2]), np.mean(points[1::2])), abs=1.5)


def overlap(one, other):
    return min(one[2], other[2]) - max(one[0], other[0]) > 0.5 and min(one[3], other[3]) - max(one[1], other[1]) > 0.5


@pytest.mark.parametrize("name", [*WORLDS, "large"])
@pytest.mark.parametrize(("agent", "size"), [("sarsa-lambda", (640, 510)), ("value-iteration", (500, 340))])
def test_no_label_lies_over_another_or_over_a_node_and_each_spot_is_found(name, agent, size):
    view, sketch = draw(frame_of(WORLDS.get(name, LARGE), agent), size=size)
    assert type(view) is (PlainView if name == "large" else GraphView)
    scene, labels = view.scene, []
    for (x, y), (text, _, font, anchor, bold) in shapes(sketch, "text"):
        half = sketch.theme.measure(text, font, bold) / 2
        x += half if anchor == "w" else 0
        labels.append((x - half, y - font / 2, x + half, y + font / 2))
        assert half <= x <= size[0] - half, text
    assert not [pair for pair in combinations(labels, 2) if overlap(*pair)]
    for node in (*scene.nodes, *scene.dots):
        for box in labels:
            is_inside = node in scene.nodes and node.box.holds(complex(*box[:2])) and node.box.holds(complex(*box[2:]))
            assert is_inside or not overlap(box, node.box.edges)
    spots = [Spot(*scene.diagram.pair(i)) for i in range(len(scene.diagram.actions))]
    spots += [Spot(s) for s in scene.diagram.states if scene.dots or not view.world.acts_in[s]]
    assert [view.spot_at(*view.point_of(spot)) for spot in spots] == spots


@pytest.mark.parametrize("name", [name for name in WORLDS if name != "tangle"])
def test_a_course_example_has_room_for_every_label_on_screen_and_in_a_file(name):
    frame = frame_of(name)
    assert draw(frame)[0].scene.left_out == 0
    assert draw(frame, size=view_for(frame.world).export_size(Theme(), 720))[0].scene.left_out == 0


@pytest.mark.parametrize("name", [*WORLDS, "large"])
def test_a_world_is_drawn_without_an_agent_and_in_a_tiny_panel(name):
    world = WORLDS.get(name, LARGE)
    for size in ((9, 9), (60, 400), (640, 510)):
        _, sketch = draw(AgentFrame(world, Tables([])), size=size)
        assert shapes(sketch, "polygon")
        assert all(np.isfinite(points).all() for group in sketch.groups.values() for points, _ in group)


def test_a_chain_is_a_row_with_squares_at_its_ends_and_no_dots():
    view, sketch = draw(frame_of("random-walk"))
    xs, ys = zip(*(view.point_of(Spot(s)) for s in range(7)))
    assert list(xs) == sorted(xs) and len(set(ys)) == 1
    assert [len(points) == 8 for points, _ in shapes(sketch, "polygon", drawing.NODES)] == [True, *[False] * 5, True]
    assert [words(sketch).count(word) for word in ("50%", "+1", "start", "left end")] == [10, 1, 1, 1]


def test_a_long_chain_says_its_one_chance_once_and_keeps_its_rewards():
    said = words(draw(frame_of("random-walk-19"))[1])
    assert {"Each arrow has a chance of 50%.", "+1", "−1"} <= set(said)


def test_parallel_actions_each_show_their_noise_and_left_is_on_the_left():
    view, sketch = draw(frame_of("maximization-bias"))
    assert words(sketch).count("−0.1 ± 1") == 10
    left, start = (view.point_of(Spot(view.world.state_with((name,)))) for name in ("left end", "A"))
    assert left[0] < start[0]


def test_long_names_are_cut():
    assert sum(word.endswith("…") for word in words(draw(frame_of("wordy"))[1])) == 3


def test_the_layout_is_the_same_each_time():
    first, second = (lay_out(whole_diagram(WORLDS["tangle"])) for _ in range(2))
    assert np.array_equal(first.nodes, second.nodes) and np.array_equal(first.dots, second.dots)


def test_outcomes_are_put_in_words():
    frame = frame_of("robot")
    view, bias = view_for(frame.world), view_for(WORLDS["maximization-bias"])
    assert (
        view.describe(frame, Spot(1, 0)) == "From low, search leads to low (60%, reward +2); or high (40%, reward −3)."
    )
    assert view.describe(frame, Spot(0)) == "high is a start, and offers search, wait."
    assert bias.describe(frame, Spot(1, 2)) == "From B, b1 leads to left end (reward −0.1 ± 1, the end)."


def test_values_are_tinted_and_written_and_the_greedy_action_is_bold():
    frame = frame_of("robot")
    Q = np.array([[0.25, 1.0, -np.inf], [-1.0, -0.5, 0.75]])
    frame = replace(frame, tables=Tables([Numbers(frame.tables.estimate.table, Q)]))
    view, sketch = draw(frame)
    assert {"0.250", "1.00", "−1.00", "−0.500", "0.750"} <= set(words(sketch))
    bold = [style[0] for _, style in shapes(sketch, "text") if style[4] and style[0] in frame.world.actions]
    assert bold == ["wait", "recharge"]
    [best] = [points for points, style in shapes(sketch, "polygon") if style[0] == LIGHT.value_tints[-1]]
    assert view.point_of(Spot(0, 1)) == middle(best)


@pytest.mark.parametrize("name", ["random-walk", "student"])
def test_an_estimate_by_state_is_in_the_nodes_with_its_traces(name):
    frame = frame_of(name)
    V, E = (replace(sheet.table, by="state") for sheet in (frame.tables.estimate, frame.tables.trace_sheets[0]))
    values = np.where(np.arange(frame.world.size) == 2, 0.625, 0)
    view, sketch = draw(replace(frame, tables=Tables([Numbers(V, values), Traces(E, {(2, None): 0.5})])))
    [number] = [at for at, style in shapes(sketch, "text") if style[0] == "0.625"]
    [feet] = icons_at(sketch, "feet")
    assert view.spot_at(*number).state == nearest_state(view, feet) == 2


def test_the_step_on_show_is_marked():
    frame = frame_of("ring")
    (view, sketch), step = draw(frame), touched(frame.record)
    [(solid, _)], [(dashed, style)] = (shapes(sketch, kind, drawing.MARKS) for kind in ("polygon", "line"))
    assert view.point_of(Spot(*step.current)) == middle(solid)
    assert view.point_of(Spot(*step.following)) == middle(dashed[2:]) and style[2]
    [(lit, _)], [face] = shapes(sketch, "line", drawing.GLOW), icons_at(sketch, "agent")
    assert [nearest_state(view, at) for at in (lit[:2], lit[-2:], face)] == [step.move.s, step.move.s2, step.move.s2]


def test_imagined_steps_rings_and_the_pointer_are_drawn():
    frame = frame_of("ring", "dyna-q")
    exact = ExactView("Q*", frame.tables.estimate.array, np.arange(8) == 5, [])
    view, sketch = draw(replace(frame, exact=exact), hover=Spot(1, 0), selected=Spot(2), breakpoints={3})
    assert (
        sum(style[2] for _, style in shapes(sketch, "line", drawing.IMAGINED))
        == len(touched(frame.record).imagined)
        > 0
    )
    [ring] = [points for points, style in shapes(sketch, "polygon", drawing.MARKS) if style[1] == LIGHT.footprint]
    selected, hover = (points for points, _ in shapes(sketch, "polygon", drawing.AGENT))
    assert [view.point_of(spot) for spot in (Spot(5), Spot(2), Spot(1, 0))] == [*map(middle, (ring, selected, hover))]
    assert [nearest_state(view, at) for at in icons_at(sketch, "dot")] == [3]


@pytest.mark.parametrize("layer", LAYERS)
def test_each_layer_can_be_turned_off(layer):
    frame = frame_of("ring", steps=200)
    assert draw(frame, layers={layer})[1].groups != draw(frame, layers=set())[1].groups


def test_the_arrow_keys_reach_every_node_and_dot():
    view, _ = draw(frame_of("student"))
    reached = {Spot(0)}
    for _ in range(12):
        reached |= {view.beside(spot, *way) for spot in reached for way in ((0, 1), (0, -1), (1, 0), (-1, 0))}
    assert len(reached) == 5 + 8


def test_zooming_keeps_the_point_under_the_pointer_and_finds_room_for_more_labels():
    frame = frame_of("tangle")
    view, sketch = draw(frame)
    assert any(word.startswith("No room for") for word in words(sketch))
    spot = Spot(nearest_state(view, (320, 250)))
    before, missing = view.point_of(spot), view.scene.left_out
    view.zoom(3, before)
    draw(frame, view)
    assert view.point_of(spot) == pytest.approx(before) and view.scene.left_out < missing
    x, y = view.point_of(spot)
    view.pan(10, -20)
    draw(frame, view)
    assert view.spot_at(x + 10, y - 20) == spot
    for s in (0, 15, 29):
        view.follow(Spot(s))
        draw(frame, view)
        x, y = view.point_of(Spot(s))
        assert 0 < x < 640 and 0 < y < 490


def test_a_large_world_shows_the_agent_s_state_and_follows_it():
    run, view = make_run("q-learning", LARGE, steps=1), view_for(LARGE)
    for _ in range(5):
        run.forward()
        frame = capture(run).agents[0]
        _, sketch = draw(frame, view)
        s = frame.standing.agent_at
        ahead = {LARGE.label(outcome.to) for a in range(3) for outcome in LARGE.outcomes(s, a)}
        assert {"x", "y", "z", LARGE.label(s), *ahead} <= set(words(sketch))
        assert nearest_state(view, *icons_at(sketch, "agent")) == s


def test_what_a_large_world_has_no_room_for_is_counted_and_can_be_reached():
    world = table(f"s,a{a},t{k},0.25,1" for a in range(40) for k in range(4))
    frame = frame_of(world, steps=0)
    view, sketch = draw(frame)
    assert "Not shown: 30 actions and 30 less likely outcomes." in words(sketch)
    last = view.beside(Spot(0, 0), -1, 0)
    view.follow(last)
    draw(frame, view)
    assert view.spot_at(*view.point_of(last)) == last == Spot(0, 39)
