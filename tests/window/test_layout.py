"""The real window at many sizes. LAYOUT_SWEEP=long tries more sizes, text scales, agents and worlds."""

import os
from itertools import combinations, product

import pytest
import ttkbootstrap as ttk
from test_four_agents import side_by_side

from agents.facts import Move
from training.formats.card import Target
from ui.drawing.theme import value_limit
from ui.drawing.views.legend import tinted
from ui.drawing.viewstate import Spot
from ui.panels.canvas import SketchCanvas
from ui.window.preferences import LARGEST_ZOOM, SMALLEST_ZOOM

CARD = "\n".join(["A line of a lesson's card, which says what to look for in the run."] * 5)
FOUR = ("sarsa-lambda", "monte-carlo", "dyna-q", "true-online-sarsa-lambda")
ON_ONE_PATH = ("sarsa-lambda", "sarsa", "q-learning", "monte-carlo")
SCENES = [("maze", FOUR[:count]) for count in (1, 2, 3, 4)]
# The window's size, its zoom, and whether a card is up.
LOOKS = [
    ((860, 560), LARGEST_ZOOM, True),
    ((860, 560), SMALLEST_ZOOM, False),
    ((1024, 736), 1.25, True),
    ((1366, 736), LARGEST_ZOOM, False),
]
IS_LONG = os.environ.get("LAYOUT_SWEEP") == "long"
if IS_LONG:
    SIZES = [(860, 560), (860, 736), (1024, 736), (1366, 560), (1366, 736), (1920, 1050)]
    LOOKS = list(product(SIZES, (SMALLEST_ZOOM, 1, 1.25, LARGEST_ZOOM), (False, True)))
    SCENES += [
        ("cliff", FOUR[:2]),
        ("windy", ("actor-critic", "prioritized-sweeping", "double-q")),
        ("random-walk", ("td-lambda", "n-step-td", "lambda-return", "true-online-td-lambda")),
        ("four-by-three", ("policy-iteration", "value-iteration")),
        ("blackjack", ("monte-carlo",)),
        ("gambler", ("value-iteration",)),
    ]


def resize(ui, width, height):
    ui.app.geometry(f"{width}x{height}+0+0")
    ui.wait(lambda: (ui.app.winfo_width(), ui.app.winfo_height()) == (width, height))
    ui.settle()


def box_of(widget):
    x, y = widget.winfo_rootx(), widget.winfo_rooty()
    return x, y, x + widget.winfo_width(), y + widget.winfo_height()


def overlap(one, other, by=0):
    return all(min(one[i + 2], other[i + 2]) - max(one[i], other[i]) > by for i in (0, 1))


def on_show(widget):
    for child in widget.winfo_children():
        if child.winfo_viewable() and child.winfo_toplevel() is widget.winfo_toplevel():
            yield child
            yield from on_show(child)


def clipped(ui):
    """Whatever reaches beyond its room."""
    for widget in on_show(ui.app):
        (left, top, right, bottom), outer = box_of(widget), box_of(widget.master)
        width, height = right - left, bottom - top
        if left < outer[0] or top < outer[1] or right > outer[2] or bottom > outer[3]:
            yield f"{widget} leaves its parent"
        has_words = isinstance(widget, ttk.Label | ttk.Button | ttk.Menubutton) and widget.cget("text")
        if has_words and (widget.winfo_reqwidth() > width or widget.winfo_reqheight() > height):
            yield f"{widget.cget('text')} is cut"
        for item in widget.find_all() if isinstance(widget, SketchCanvas) else ():
            if widget.type(item) == "text" and (text := widget.itemcget(item, "text")):
                x0, y0, x1, y1 = widget.bbox(item)  # with the blank room around the letters
                if min(x0, y0) < -3 or x1 > width + 3 or y1 > height + 3:
                    yield f"{text} leaves {widget}"
    workspace = ui.app.workspace
    for one, other in combinations(workspace.place_slaves(), 2):
        if overlap(box_of(one), box_of(other)):
            yield f"{one} lies on {other}"
    for tabs, end in ((workspace.step_tabs, workspace.corner.winfo_x()), (workspace.chart_tabs, None)):
        if tabs.winfo_viewable() and tabs.identify((end or tabs.winfo_width()) - 2, 10):
            yield f"the tabs of {tabs} are cut"


def missing(ui):
    workspace, agent = ui.app.workspace, ui.agent
    followed = workspace.agents[ui.app.shown.side]
    pictures = [panels.world_panel for panels in workspace.agents[: len(ui.frame.agents)]]
    sliders = [scale for _, _, scale in workspace.sliders.scales.values()]
    for widget in (*pictures, followed.tables, *sliders, workspace.chart_tabs, ui.app.transport.timeline):
        if not (widget.winfo_viewable() and widget.winfo_width() > 30 and widget.winfo_height() > 10):
            yield f"{widget} is gone"
    if len(followed.tables.rows) < min(3, len(agent.standing.met or agent.world.states) - 1):
        yield "the tables have too few rows"
    if any(picture.winfo_height() < 60 for picture in pictures):
        yield "the pictures are too small"
    text = ui.text_of(workspace.step_panel)
    yield from (line.code for line in agent.algorithm.pseudocode_for(agent.settings) if line.code not in text)
    bar = ui.app.toolbar
    bar.fill_menu()
    in_menu = [bar.menu.entrycget(i, "label") for i in range(bar.menu.index("end") + 1)] if bar.more.grid_info() else []
    for button in bar.winfo_children():
        if isinstance(button, ttk.Button) and not button.winfo_viewable() and button.cget("text") not in in_menu:
            yield f"{button.cget('text')} is gone"


@pytest.mark.parametrize(("world", "agents"), SCENES, ids=lambda part: part if isinstance(part, str) else len(part))
def test_nothing_is_clipped_or_gone_at_any_size(open_window, world, agents):
    ui, faults = open_window(run=side_by_side(agents, steps=300, world=world)), {}
    ui.app.pointer.choose_side(len(agents) - 1)
    for size, zoom, has_card in LOOKS:
        ui.app.preferences.zoom = zoom
        ui.app.display.dress()
        if has_card:
            ui.app.notice.show(CARD)
        else:
            ui.app.notice.hide()
        resize(ui, *size)
        found = [*clipped(ui), *missing(ui)]
        if IS_LONG and ui.app.commands.all["forward view"].enabled():
            ui.press("f")
            found += clipped(ui)
            ui.press("f")
        if found:
            faults[size, zoom, has_card] = found
    assert not faults, "\n".join(map(str, faults.items()))


def project(ui, width=1366):
    """Xvfb has no window manager to make the window fill the screen, less its menu bar."""
    ui.press("F5")
    resize(ui, width, 768 - (ui.app.winfo_rooty() - ui.app.winfo_y()))


def share_of_the_screen(ui):
    """That the mazes take, from the corner of their first cell to that of their last."""
    area = 0
    for panels in ui.app.workspace.agents[: len(ui.frame.agents)]:
        view = panels.world_panel.picture.viewport
        (left, top, _, _), (_, _, right, bottom) = view.square(0), view.square(ui.agent.world.size - 1)
        assert min(left, top) >= 0 and right <= panels.world_panel.winfo_width()
        area += (right - left) * (bottom - top)
    return area / (ui.app.winfo_width() * 768)


def test_two_mazes_take_a_third_of_a_projector_and_the_charts_wait_to_be_asked_for(open_window):
    ui = open_window(run=side_by_side(("sarsa-lambda", "sarsa"), same_moves=True, steps=25))
    workspace = ui.app.workspace
    project(ui)
    assert share_of_the_screen(ui) >= 1 / 3 and not [*clipped(ui), *missing(ui)]
    assert workspace.agents[1].tables.winfo_viewable() and workspace.view.theme.size == ui.app.view.theme.size
    assert workspace.chart_tabs.winfo_height() < 40
    ui.click(workspace.chart_tabs, 20, 10)
    assert workspace.curve.winfo_height() > 100
    assert share_of_the_screen(ui) >= 1 / 3 and not [*clipped(ui), *missing(ui)]
    ui.click(workspace.chart_tabs, 20, 10)
    assert workspace.chart_tabs.winfo_height() < 40


def places(ui):
    return {str(panel): box_of(panel) for panel in ui.app.workspace.place_slaves()}


@pytest.mark.parametrize(("count", "same_moves"), [(1, False), (4, True)])
def test_no_panel_moves_as_the_agents_learn_or_a_value_is_clicked(open_window, count, same_moves):
    ui = open_window(run=side_by_side(ON_ONE_PATH[:count], same_moves))
    if count > 1:
        project(ui)
    before = places(ui)
    ui.press("t")
    ui.fill(count=10)
    assert len(ui.agent.episodes.number) > 5 and places(ui) == before
    ui.app.inspector.explain(Spot(0, 1), 0)
    ui.settle()
    assert ui.app.inspector.updates.winfo_viewable() and places(ui) == before
    assert count == 1 or share_of_the_screen(ui) >= 1 / 3


@pytest.mark.parametrize(("world", "count", "share"), [("cliff", 4, 0.3), ("maze", 2, 0.32), ("maze", 1, 0.3)])
def test_mazes_come_near_to_a_third_of_a_narrow_projector(open_window, world, count, share):
    ui = open_window(run=side_by_side(ON_ONE_PATH[:count], same_moves=count > 1, steps=37, world=world))
    project(ui, 1024)
    assert share_of_the_screen(ui) >= share and not [*clipped(ui), *missing(ui)]


def test_a_chart_that_a_card_points_at_is_wide_and_the_pictures_share_their_note(open_window):
    ui = open_window(run=side_by_side(("td-lambda", "td-lambda"), same_moves=True, world="random-walk-19"))
    project(ui)
    ui.app.spotlight.point_at([Target(part="charts")])
    ui.settle()
    tabs = ui.app.workspace.chart_tabs
    assert tabs.winfo_width() >= 35 * ui.app.workspace.view.theme.size and tabs.winfo_height() > 180
    pictures = [ui.text_of(panels.world_panel) for panels in ui.app.workspace.agents[:2]]
    assert ["Each arrow has a chance" in str(text) for text in pictures] == [True, False]


def test_an_agent_that_knows_nothing_has_no_say_in_the_shared_tints(open_window):
    ui = open_window(run=side_by_side(("sarsa-lambda", "monte-carlo"), same_moves=True, steps=3, world="cliff"))
    assert ui.app.workspace.viewing.limit == value_limit(ui.agent.tables.estimate.array) < 1


def test_errors_side_by_side_are_on_one_scale_too(open_window):
    ui = open_window(run=side_by_side(("td", "q-learning"), world="small-grid"))
    ui.press("x")
    ui.wait(lambda: all(agent.exact for agent in ui.frame.agents))
    own = [value_limit(agent.exact.error.ravel()) for agent in ui.frame.agents]
    assert {tinted(agent, ui.app.workspace.viewing).limit for agent in ui.frame.agents} == {max(own)} != set(own)


def test_larger_text_stops_at_what_the_window_holds_and_comes_back_with_the_room(ui):
    ui.app.preferences.zoom = 1.5
    resize(ui, 1366, 736)
    large = ui.app.view.theme.size
    resize(ui, 860, 560)
    ui.press("Mod-plus")
    assert ui.app.view.theme.size < large and "as large as this window can hold" in ui.app.status.message
    resize(ui, 1366, 736)
    assert ui.app.view.theme.size == large


def test_an_action_whose_button_has_no_room_is_in_the_bars_menu(open_window):
    rows = [f"here,a long action no. {number},end,1,{number}" for number in range(9)]
    ui = open_window(world="\n".join(["state,action,next,probability,reward", *rows]))
    ui.press("d")
    resize(ui, 860, 560)
    assert not list(clipped(ui))
    bar = ui.app.driving.bar
    bar.fill_menu()
    bar.menu.invoke("end")
    ui.settle()
    assert ui.agent.record.first(Move).r == 8
