"""Drawings use the room that they are given."""

from sketches import blank, marks, text_mark, texts
from support import make_run

from training.analysis.episode import EpisodeSteps
from training.analysis.frames import capture
from training.engine.jobs import finish
from ui.drawing.forward import ForwardDrawing, visit_of
from ui.drawing.rows import all_rows
from ui.drawing.step import StepDrawing
from ui.drawing.tables import TableDrawing, TableLayout
from ui.drawing.viewstate import ViewState, touched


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
