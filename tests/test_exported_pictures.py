import warnings

import pytest
from matplotlib.font_manager import get_font_names
from support import make_run

from training.analysis.frames import capture
from training.engine.jobs import finish
from training.engine.run import Run
from training.engine.setup import Setup
from training.students.loading import agent_named
from ui.drawing.export import FALLBACK_FONTS, sketch_figure
from ui.drawing.sketch import Sketch
from ui.drawing.views.registry import view_for
from ui.drawing.viewstate import ViewState
from ui.drawing.world_pictures import WorldPictures
from worlds.catalogue import load_world, parse_world


def texts(sketch):
    return [style[0] for kind, shapes in sketch.in_order() if kind == "text" for _, style in shapes]


@pytest.mark.parametrize(
    "agent, world, steps, zeros_that_are_not_values",
    [
        ("sarsa-lambda", "maze", 37, 2),  # the first row and the first column
        ("value-iteration", "step_reward: -1\ngoal_reward: 0\n\nS..G", 1, 3),  # and the goal's reward
        ("td", "state,next_state,reward\n0,1,0\n1,2,0\n2,end,1", 3, 1),  # a state's name
        ("q-learning", "blackjack", 20, 0),
    ],
)
def test_only_values_of_zero_are_left_out(agent, world, steps, zeros_that_are_not_values):
    agents = capture(make_run(agent, world, steps=steps)).agents
    (exported,) = WorldPictures().each(agents)
    on_screen = Sketch(exported.theme, exported.width, exported.height)
    view_for(agents[0].world).draw(on_screen, agents[0], ViewState())
    assert texts(on_screen).count("0") > texts(exported).count("0") == zeros_that_are_not_values
    assert [text for text in texts(exported) if text != "0"] == [text for text in texts(on_screen) if text != "0"]


def test_a_picture_has_a_title():
    shown = texts(WorldPictures().together(capture(make_run(steps=37, settings={"trace": "replacing"})).agents))
    assert shown[-2] == "SARSA(λ) on maze"
    assert "step 37" in shown[-1] and "α 0.1" in shown[-1] and "trace replacing" in shown[-1]


def test_a_picture_shows_every_agent_on_one_scale():
    world = load_world("maze")
    agents = [("sarsa", {}), ("sarsa", {"alpha": 0.5}), ("q-learning", {}), ("dyna-q", {})]
    run = Run(Setup(world, tuple(agent_named(name, settings, world) for name, settings in agents)))
    finish(run.seek(300))
    sketch = WorldPictures().together(capture(run).agents)
    titles = {"Sarsa, Q-learning and Dyna-Q on maze", "Sarsa, α 0.1", "Sarsa, α 0.5", "Q-learning", "Dyna-Q"}
    assert titles <= set(texts(sketch))
    assert texts(sketch).count("Q  −1") == 4
    faces = [at for kind, shapes in sketch.in_order() for at, style in shapes if (kind, style[0]) == ("icon", "agent")]
    assert len({(x > sketch.width / 2, y > sketch.height / 2) for x, y in faces}) == 4


def test_a_picture_between_episodes_has_one_face():
    run = make_run("sarsa", "cliff")
    while (agents := capture(run).agents)[0].standing.next_start in (None, agents[0].standing.agent_at):
        finish(run.seek(run.step + 1))
    (sketch,) = WorldPictures().each(agents)
    assert [style[0] for kind, shapes in sketch.in_order() if kind == "icon" for _, style in shapes].count("agent") == 1


@pytest.mark.skipif(not set(FALLBACK_FONTS) & set(get_font_names()), reason="needs a font with Chinese")
def test_a_title_in_chinese_has_its_letters(caplog):
    sketch = WorldPictures().together(capture(make_run("sarsa", parse_world("S.G", "迷宫" * 9))).agents)
    with warnings.catch_warnings(action="error"):  # matplotlib warns of each letter that it draws as a box
        figure = sketch_figure(sketch)
        title = figure.axes[0].texts[-2].get_window_extent()
    assert 0 <= title.x0 < title.x1 <= sketch.width
    assert caplog.messages == []
