"""Drawings use the room that they are given."""

import pytest
from sketches import blank, marks, shapes, text_mark, texts
from support import make_run

from training.analysis.episode import EpisodeSteps
from training.analysis.frames import capture
from training.engine.jobs import finish
from ui.drawing.forward import ForwardDrawing, visit_of
from ui.drawing.rows import all_rows
from ui.drawing.sketch import Sketch
from ui.drawing.step import StepDrawing
from ui.drawing.tables import TableDrawing, TableLayout
from ui.drawing.theme import Theme
from ui.drawing.views.registry import view_for
from ui.drawing.viewstate import ViewState, touched
from worlds.testbed import NormalArms


def tables_in(width, height):
    agent, sketch = capture(make_run(steps=37)).agents[0], blank(width, height)
    layout = TableLayout(sketch, agent.world, agent.tables.shown)
    rows = all_rows(agent, ViewState(), layout.by_pair).tolist()
    layout.spread(len(rows))
    TableDrawing(sketch, agent, ViewState(), layout, touched(agent.record)).draw(rows)
    return sketch, layout


def test_a_change_stands_clear_of_its_value_where_the_rows_met_leave_room():
    sketch, layout = tables_in(700, 330)  # too low for all 13 states, of which 9 have been met
    value, change = marks(sketch, "text", layout.box(0, 0, 1))
    assert change.y - value.y >= (value.style[2] + change.style[2]) / 2 + 1


def test_a_narrow_table_leaves_out_the_0_before_the_point_rather_than_shrink_further():
    (wide, _), (narrow, layout) = tables_in(700, 330), tables_in(380, 330)
    assert "−0.098" in texts(wide) and "−.098" in texts(narrow) and layout.size >= narrow.theme.small


def test_the_forward_view_of_a_short_episode_fills_its_panel():
    run, sketch = make_run(steps=37), blank(800, 540)
    run.observers.append(gatherer := EpisodeSteps(run.loop))
    finish(gatherer.gather(run))
    agent = capture(run).agents[0]
    ForwardDrawing(sketch, agent, 6, visit_of(agent, 6), None).draw(lambda count, capacity: range(min(count, capacity)))
    assert 0.85 * sketch.height < marks(sketch, "text")[-1].y < sketch.height - sketch.theme.size


def test_a_line_with_long_numbers_keeps_its_size_and_its_second_row():
    long_lines, places = [], []
    for steps in (200, 37):  # the first has the longer numbers
        agent, sketch = capture(make_run(steps=steps)).agents[0], blank(400, 330)
        StepDrawing(sketch, agent, long_lines, False, None).draw(lambda count, capacity, _: range(min(count, capacity)))
        lines = [text_mark(sketch, line.code) for line in agent.algorithm.pseudocode]
        assert min(line.style[2] for line in lines) >= sketch.theme.small
        places.append([line.y for line in lines])
    assert long_lines and places[0] == places[1]


PROJECTOR = Theme(size=16, measure=lambda text, size, bold: 0.56 * size * len(text))


def test_the_forward_view_s_columns_fit_what_is_in_them_so_that_its_text_stays_large():
    run, sketch = make_run("td-lambda", "random-walk", seed=5, steps=3), Sketch(PROJECTOR, 750, 480)
    run.observers.append(gatherer := EpisodeSteps(run.loop))
    finish(gatherer.gather(run))
    agent = capture(run).agents[0]
    ForwardDrawing(sketch, agent, 0, visit_of(agent, 0), None).draw(lambda count, capacity: range(count))
    assert "1 + 1 × 0 = 1" in texts(sketch)
    assert min(mark.style[2] for mark in marks(sketch, "text")) >= PROJECTOR.small - 1
    assert text_mark(sketch, "1 + 1 × 0 = 1").style[2] >= PROJECTOR.size - 1


def test_a_table_of_one_column_has_room_for_its_title_beside_a_list():
    agent = capture(make_run("mc-prediction", "random-walk", steps=2)).agents[0]
    sketch = Sketch(PROJECTOR, 370, 250)
    layout = TableLayout(sketch, agent.world, agent.tables.shown)
    TableDrawing(sketch, agent, ViewState(), layout, touched(agent.record)).draw([])
    first, second = text_mark(sketch, "V table"), text_mark(sketch, "Steps of this episode")
    assert first.style[2] == 16 and first.x + PROJECTOR.measure("V table", 16, True) + 16 < second.x


def picture_of(run, width, height, viewing=None):
    agent, sketch = capture(run).agents[0], Sketch(PROJECTOR, width, height)
    view = view_for(agent.world)
    view.draw(sketch, agent, viewing or ViewState())
    return sketch, view


def test_narrow_machines_give_up_a_digit_to_keep_their_numbers_large():
    sketch, _ = picture_of(make_run("action-value", NormalArms(), steps=300), 500, 260)
    assert min(mark.style[2] for mark in marks(sketch, "text")) >= PROJECTOR.small


def test_on_a_maze_without_values_the_last_move_is_an_arrow_the_way_it_went():
    run = make_run(steps=37)
    sketch, view = picture_of(run, 400, 400, ViewState({"move"}))
    _, a = touched(capture(run).agents[0].record).current
    way = view.world.directions[a]
    [((x0, y0, x1, y1), style)] = shapes(sketch, "line")
    assert style[3] and (x1 - x0) * way.right + (y1 - y0) * way.down > 0
    assert not any(outline for _, (_, outline, _) in shapes(sketch, "polygon"))


@pytest.mark.parametrize("world", ["maze", "random-walk", "blackjack"])
def test_the_scale_of_tints_shows_only_where_something_is_tinted(world):
    run = make_run(world=world, steps=40)
    for layers in ({"values"}, {"move"}):
        sketch, _ = picture_of(run, 700, 500, ViewState(layers))
        assert any("  −" in text for text in texts(sketch)) == ("values" in layers)
