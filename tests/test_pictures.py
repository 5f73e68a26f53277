"""What the pictures show, read from their sketches with no display."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from arithmetic import number
from sketches import blank, colour_at, hue, marks, shapes, strength, text_mark, texts
from support import DOWN, LEFT, RIGHT, UP, converge, make_run, open_map

from agents.facts import Bonuses, Draws, Move, NextChoice, Pull
from training.analysis.frames import capture
from training.engine.jobs import finish
from training.engine.sheets import Tables
from ui.drawing.chart import Chart, Curve, HeatMap, draw_chart, draw_heat_map
from ui.drawing.curves import learning_charts
from ui.drawing.rows import all_rows
from ui.drawing.tables import TableDrawing, TableLayout
from ui.drawing.theme import DARK, LIGHT, rgb
from ui.drawing.views.registry import view_for
from ui.drawing.viewstate import ViewState, touched
from ui.panels.timeline import Timeline
from worlds.slots import parse_arms
from worlds.testbed import NormalArms

WAYS = {UP: (0, -1), DOWN: (0, 1), RIGHT: (1, 0), LEFT: (-1, 0)}
ARROWS = {UP: "↑", DOWN: "↓", RIGHT: "→", LEFT: "←"}
MIXED = [0.2, -0.5, 0.9, 0.0]  # up, down, right, left
HUES = ["blue", "orange", "blue", "plain"]


def agent_of(run):
    return capture(run).agents[0]


def knowing(rows, world="maze", traces=None):
    """The frame of an agent with these rows in its Q table, and these traces."""
    agent = agent_of(make_run("sarsa-lambda", world))
    Q, E = agent.tables.sheets
    array = np.zeros_like(Q.array)
    array[list(rows)] = list(rows.values())
    return replace(agent, tables=Tables([replace(Q, array=array), replace(E, traces=traces or {})]))


class Picture:
    """A world as it is drawn."""

    def __init__(self, agent, size=(800, 600), **viewing):
        self.sketch, self.view = blank(*size), view_for(agent.world)
        self.view.draw(self.sketch, agent, ViewState(**viewing))

    def toward(self, s, a, far):
        return self.view.viewport.point(s, *(0.5 + far * way for way in WAYS[a]))

    def colours(self, s, far=0.44):
        return [colour_at(self.sketch, *self.toward(s, a, far)) for a in WAYS]

    def icons(self, s, name):
        return [m for m in marks(self.sketch, "icon", self.view.viewport.square(s)) if m.name.startswith(name)]

    def side_of(self, s, mark):
        return min(WAYS, key=lambda a: np.hypot(*np.subtract(self.toward(s, a, 0.5), mark[:2])))


# The maze


@pytest.mark.parametrize(
    ("row", "arrows"),
    [
        (MIXED, ["arrow right"]),
        ([-3, -1, -2, -4], ["arrow down"]),
        ([1, 0, 0, 1], ["arrow up+arrow left"]),
        ([0.5] * 4, []),
    ],
)
def test_arrows_point_along_the_best_actions(row, arrows):
    assert [mark.name for mark in Picture(knowing({5: row})).icons(5, "arrow")] == arrows


def test_a_planners_arrows_lead_to_the_goal_beside_its_values():
    converge(run := make_run("value-iteration", "S.#\n#..\n##G"))
    picture = Picture(agent_of(run))
    for s, way, value in ((0, "right", 0.729), (1, "down", 0.81), (4, "right", 0.9), (5, "down", 1)):
        assert [mark.name for mark in picture.icons(s, "arrow")] == [f"arrow {way}"]
        assert number(texts(picture.sketch, picture.view.viewport.square(s))[-1]) == value


@pytest.mark.parametrize(("world", "kind"), [("maze", "polygon"), (open_map(20), "raster")], ids=["shapes", "image"])
def test_a_wedge_is_blue_above_0_and_orange_below_and_stronger_when_larger(world, kind):
    picture = Picture(knowing({5: MIXED}, world))
    colours = picture.colours(5)
    assert shapes(picture.sketch, kind)
    assert [hue(colour) for colour in colours] == HUES
    assert strength(colours[RIGHT]) > strength(colours[UP])
    assert {hue(colour) for colour in picture.colours(2)} == {"plain"}


@pytest.mark.parametrize("colours", [LIGHT, DARK], ids=["light", "dark"])
def test_each_theme_runs_from_orange_to_blue(colours):
    assert [hue(rgb(colours.value_tints[end])) for end in (0, -1)] == ["orange", "blue"]


def test_the_legend_has_orange_at_its_negative_end():
    sketch = Picture(knowing({5: MIXED})).sketch
    low, high = text_mark(sketch, "Q  −1"), marks(sketch, "text", (0, 575, 800, 600))[1]
    hues = [hue(colour_at(sketch, x, low.y)) for x in range(round(low.x), round(high.x), 3)]
    assert high.name == "+1"
    assert list(dict.fromkeys(name for name in hues if name != "plain")) == ["orange", "blue"]


def test_each_wedge_holds_its_own_number():
    picture = Picture(knowing({5: MIXED}))
    found = marks(picture.sketch, "text", picture.view.viewport.square(5))
    assert {picture.side_of(5, mark): number(mark.name) for mark in found} == dict(enumerate(MIXED))


def test_a_footprint_lies_on_its_actions_side_and_fades_with_its_trace():
    agent = knowing({5: MIXED}, traces={(1, RIGHT): 0.2, (2, DOWN): 0.9})
    picture = Picture(agent)
    (old,), (new,) = picture.icons(1, "feet"), picture.icons(2, "feet")
    assert (old.name, picture.side_of(1, old)) == ("feet right", RIGHT)
    assert (new.name, picture.side_of(2, new)) == ("feet down", DOWN)
    assert old.style[-1] < new.style[-1]
    assert not picture.icons(0, "feet")
    assert not Picture(agent, layers={"values"}).icons(1, "feet")


def test_the_agent_stands_where_its_move_led_and_the_move_is_outlined():
    agent = agent_of(make_run("sarsa", open_map(4), steps=4))
    picture, move = Picture(agent), agent.record.first(Move)
    assert [s for s in range(16) if picture.icons(s, "agent")] == [move.s2]
    (outline,) = [points for points, (fill, *_) in shapes(picture.sketch, "polygon") if not fill]
    middle = np.reshape(outline, (-1, 2)).mean(axis=0)
    assert np.allclose(middle, picture.toward(move.s, move.a, 1 / 3))


def test_a_large_maps_image_has_arrowheads_and_footprints():
    picture = Picture(knowing({45: MIXED, 46: [-1, -2, -3, -4]}, open_map(20), {(47, UP): 1.0, (48, UP): 0.1}))
    for s, best in ((45, RIGHT), (46, UP)):
        assert [a for a, colour in enumerate(picture.colours(s, 0.25)) if hue(colour) == "dark"] == [best]
    new, old, none = (picture.colours(s, 0)[0] for s in (47, 48, 49))
    assert [hue(new), hue(old), hue(none)] == ["purple", "purple", "plain"]
    assert strength(new) > strength(old)


def test_a_cell_too_small_for_wedges_has_the_tint_of_its_best_action():
    picture = Picture(knowing({505: MIXED, 550: [-1, -2, -3, -4]}, open_map(100)))
    assert [hue(picture.colours(s, 0)[0]) for s in (505, 550, 5005)] == ["blue", "orange", "plain"]


# The tables


class Page:
    """The tables as they are drawn. A cell is found by the title and the heading above it and the name beside it."""

    def __init__(self, agent, **viewing):
        self.sketch, self.world, state = blank(1000, 800), agent.world, ViewState(all_rows=True, **viewing)
        self.layout = layout = TableLayout(self.sketch, agent.world, agent.tables.shown)
        rows = all_rows(agent, state, layout.by_pair)[: layout.capacity].tolist()
        TableDrawing(self.sketch, agent, state, layout, touched(agent.record)).draw(rows)

    def box(self, title, s, a):
        sketch, width, height = self.sketch, self.layout.cell_width / 2, self.layout.row_height / 2
        headings = marks(sketch, "text", (text_mark(sketch, title).x, 0, sketch.width, self.layout.top))
        x = next(mark.x for mark in headings if mark.name == ARROWS[a])
        y = text_mark(sketch, self.world.label(s)).y
        return x - width, y - height, x + width, y + height

    def numbers(self, title, s, a):
        """The value, and under it the change if there is one."""
        return [number(text) for text in texts(self.sketch, self.box(title, s, a))]

    def colour(self, title, s, a):
        box = self.box(title, s, a)
        return colour_at(self.sketch, box[0] + 3, box[1] + 3)


@pytest.mark.parametrize(
    ("agent", "titles", "panels_of_pairs"),
    [
        ("sarsa-lambda", ["Q table", "Eligibility traces"], 2),
        ("q-learning", ["Q table", "Policy π(a|s)"], 2),
        ("double-q", ["Q₁", "Q₂"], 2),
        ("value-iteration", ["Action values Q", "V", "Policy π(a|s)"], 2),
    ],
)
def test_the_tables_have_their_titles_and_a_heading_for_each_action(agent, titles, panels_of_pairs):
    page = Page(agent_of(make_run(agent)))
    headings = texts(page.sketch, (0, 0, 1000, page.layout.top))
    assert headings == [*titles, "state", *list(ARROWS.values()) * panels_of_pairs]


def test_a_cell_has_the_number_and_the_tint_of_its_own_value():
    page = Page(knowing({5: MIXED}, traces={(5, LEFT): 0.75}))
    assert [page.numbers("Q table", 5, a) for a in WAYS] == [[value] for value in MIXED]
    assert [hue(page.colour("Q table", 5, a)) for a in WAYS] == HUES
    assert [page.numbers("Eligibility traces", 5, a) for a in WAYS] == [[0], [0], [0], [0.75]]
    assert [hue(page.colour("Eligibility traces", 5, a)) for a in WAYS] == ["plain"] * 3 + ["purple"]


@pytest.mark.parametrize("reward", [-0.3, 0.3])
def test_a_cell_shows_its_new_value_above_its_change(reward):
    world, settings = f"step_reward: {reward}\n\nS..\n...\n..G", {"alpha": 0.5, "lambda": 0.9}
    before, after = (agent_of(make_run("sarsa-lambda", world, settings=settings, steps=steps)) for steps in (4, 5))
    page, changed = Page(after), 0
    for s in after.world.states:
        for a in WAYS:
            old, new = before.tables["Q"][s, a], after.tables["Q"][s, a]
            assert page.numbers("Q table", s, a) == pytest.approx([new, new - old] if new != old else [new], abs=0.006)
            changed += new != old
    assert changed > 1


def test_the_solid_box_is_on_the_move_and_the_dashed_one_on_the_next():
    agent = agent_of(make_run("sarsa", open_map(4), steps=4))
    page, move, following = Page(agent), agent.record.first(Move), agent.record.first(NextChoice)
    solid = next(box for box, (fill, _, width) in shapes(page.sketch, "rectangle") if not fill and width == 2)
    dashed = shapes(page.sketch, "line")[0][0]
    assert solid == pytest.approx(page.box("Q table", move.s, move.a), abs=1.5)
    assert (*dashed[:2], *dashed[4:6]) == pytest.approx(page.box("Q table", following.s, following.a), abs=1.5)


def test_traces_are_shown_after_their_decay_or_as_the_update_used_them():
    agent = agent_of(make_run(settings={"gamma": 0.5, "lambda": 0.8}, steps=1))
    move = agent.record.first(Move)
    for as_used, label, trace in ((False, "after decay", 0.4), (True, "as used", 1)):
        page = Page(agent, traces_as_used=as_used)
        assert label in texts(page.sketch)
        assert page.numbers("Eligibility traces", move.s, move.a) == [trace]


@pytest.mark.parametrize(
    ("row", "chances"),
    [(MIXED, [0.05, 0.05, 0.85, 0.05]), ([1, 0, 0, 1], [0.45, 0.05, 0.05, 0.45]), ([0] * 4, [0.25] * 4)],
)
def test_the_policy_gives_the_best_action_all_but_epsilon(row, chances):
    run = make_run("q-learning", settings={"epsilon": 0.2})
    run.loop.agent.Q[5][:] = row
    page = Page(agent_of(run))
    assert [page.numbers("Policy π(a|s)", 5, a)[0] for a in WAYS] == chances
    strengths = [strength(page.colour("Policy π(a|s)", 5, a)) for a in WAYS]
    assert np.argmax(strengths) == np.argmax(chances)


def test_a_state_has_rows_and_chances_only_for_the_actions_that_it_has():
    page = Page(agent_of(make_run("q-learning", "maximization-bias")))
    rows = np.reshape(texts(page.sketch, (0, page.layout.top, 1000, 780)), (-1, 4)).tolist()
    expected = [["A", name, "0", "0.500"] for name in ("left", "right")]
    assert rows == expected + [["B", f"b{n}", "0", "0.100"] for n in range(1, 11)]


def test_the_model_shows_where_a_move_led_and_what_it_paid():
    agent = agent_of(make_run("dyna-q", "step_reward: -0.5\n\nS..\n..G", steps=1))
    page, move = Page(agent), agent.record.first(Move)
    name = next(mark for mark in marks(page.sketch, "text") if mark.name == "r −0.5")
    assert agent.world.label(move.s2) in texts(page.sketch, (name.x - 80, name.y - 20, name.x + 1, name.y + 1))


# Charts


def read_off(chart):
    """The curve's points, measured against the numbers on the chart's axes."""
    sketch = blank()
    draw_chart(sketch, chart, (0, 0, 800, 600))
    ticks = [mark for mark in marks(sketch, "text") if mark.name not in (chart.title, chart.x_label)]
    across, up = ([mark for mark in ticks if mark.style[3] == anchor] for anchor in ("center", "e"))
    assert number(up[0].name) > number(up[-1].name)
    (line,) = [points for points, style in shapes(sketch, "line") if style[0] == sketch.colours.lines[0]]
    to_axis, back = (np.log, np.exp) if chart.scale == "log" else (np.array, np.array)
    x = np.polyfit([mark.x for mark in across], [number(mark.name) for mark in across], 1)
    y = np.polyfit([mark.y for mark in up], to_axis([number(mark.name) for mark in up]), 1)
    return np.polyval(x, line[::2]), back(np.polyval(y, line[1::2]))


def test_the_learning_curves_show_each_episodes_steps_and_return_under_those_titles():
    run, steps, returns = make_run("q-learning", "step_reward: -0.25\n\nS.G\n..X"), [], []
    while run.loop.finished < 12:
        run.recorded_step()
        move = run.records[0].first(Move)
        if move.episode > len(steps):
            steps.append(0)
            returns.append(0.0)
        steps[-1] += 1
        returns[-1] += move.r
    charts = {chart.title: chart for chart in learning_charts(capture(run).agents)}
    for title, expected in (("Steps per episode", steps), ("Return per episode", returns)):
        x, y = read_off(charts[title])
        assert charts[title].x_label == "episode"
        assert x == pytest.approx(range(1, 13), abs=0.05)
        assert y == pytest.approx(expected, abs=0.01 * np.ptp(expected))


def test_a_logarithmic_chart_can_be_read_off_its_axis():
    chart = Chart("Steps", "episode", [Curve(np.arange(1, 5), np.array([500.0, 30, 200, 4]))], "log")
    assert read_off(chart)[1] == pytest.approx([500, 30, 200, 4], rel=0.02)


def test_regret_is_charted_as_what_the_pulls_have_lost_against_the_best_arm():
    run, lost = make_run("ucb", parse_arms("0.2, 0.5, 0.9")), []
    for _ in range(20):
        run.recorded_step()
        lost.append([0.7, 0.4, 0][run.records[0].first(Pull).a])
    (chart,) = learning_charts(capture(run).agents)
    assert chart.title == "Regret"
    assert read_off(chart)[1] == pytest.approx(np.cumsum(lost), abs=0.02)


@pytest.mark.parametrize(("lower_is_better", "hues"), [(False, ["orange", "blue"]), (True, ["blue", "orange"])])
def test_a_heat_map_is_blue_where_it_is_better(lower_is_better, hues):
    sketch, values = blank(), np.array([[10.0, 20], [30, 40]])
    heat = HeatMap("Mean", "α", ["a", "b"], "λ", ["c", "d"], values, [], lower_is_better)
    draw_heat_map(sketch, heat, (0, 0, 800, 600))
    assert [hue(colour_at(sketch, *text_mark(sketch, text)[:2])) for text in ("10", "40")] == hues
    assert text_mark(sketch, "20")[:2] == (text_mark(sketch, "d").x, text_mark(sketch, "α a").y)


# The timeline


def test_the_timeline_has_goals_above_traps_below_and_its_knob_on_the_step():
    run, endings = make_run("sarsa", "S.G\n..X", settings={"epsilon": 1}), {"goal": [], "trap": [], None: []}
    for step in range(1, 101):
        run.recorded_step()
        endings[run.records[0].first(Move).ending].append(step)
    finish(run.change_setting("alpha", 0.5))
    finish(run.seek(30))
    sketch = blank(1020, 30)  # ten pixels to a step
    Timeline.paint(SimpleNamespace(frame=capture(run), edge=10), sketch)
    for ending, y, colour in (("goal", 7, "blue"), ("trap", 23, "orange")):
        marked = [n for n in range(100) if any(hue(colour_at(sketch, 10 * n + x, y)) == colour for x in (9, 10, 11))]
        assert marked == [step for step in endings[ending] if step < 100] != []
    assert [mark.x for mark in marks(sketch, "icon")] == [310]
    assert [np.mean(points[::2]) for points, _ in shapes(sketch, "polygon")] == [1010]


# Slot machines


class Machines:
    """A row of three after 30 pulls, which are counted here."""

    def __init__(self, strategy, **viewing):
        run, self.pulls, self.wins = make_run(strategy, parse_arms("0.2, 0.5, 0.8")), np.zeros(3), np.zeros(3)
        for _ in range(30):
            self.means_before = (1 + self.wins) / (1 + self.pulls)
            run.recorded_step()
            self.pull = run.records[0].first(Pull)
            self.pulls[self.pull.a] += 1
            self.wins[self.pull.a] += self.pull.r
        self.record, self.sketch = run.records[0], Picture(agent_of(run), **viewing).sketch
        self.middles = [mark.x for mark in marks(self.sketch, "text", (0, 0, 800, 25))]
        self.axis = {mark.name: mark.y for mark in marks(self.sketch, "text") if mark.style[3] == "e"}

    def height(self, y):
        return (self.axis["0"] - y) / (self.axis["0"] - self.axis["1"])

    def bars(self, colour):
        boxes = [box for box, (fill, *_) in shapes(self.sketch, "rectangle") if fill == colour]
        assert [(box[0] + box[2]) / 2 for box in boxes] == pytest.approx(self.middles)
        return [self.height(box[1]) - self.height(box[3]) for box in boxes]


def test_a_machine_shows_its_mean_its_pulls_and_whether_it_was_pulled_and_paid():
    row = Machines("epsilon-greedy")
    means = (1 + row.wins) / (1 + row.pulls)
    assert row.bars(LIGHT.positive) == pytest.approx(means)
    for arm, x in enumerate(row.middles):
        name, mean, pulls = texts(row.sketch, (x - 1, 0, x + 1, 580))
        assert (name, pulls.split()[0]) == (str(arm + 1), f"{row.pulls[arm]:.0f}")
        assert number(mean) == pytest.approx(means[arm], abs=0.001)
        assert (colour_at(row.sketch, x, row.axis["0"] + 5) == rgb(LIGHT.lit)) == (arm == row.pull.a)
    stars = [np.abs(np.subtract(row.middles, mark.x)).argmin() for mark in marks(row.sketch, "icon")]
    assert stars == [row.pull.a] * row.pull.r


def test_a_bonus_stands_on_the_mean_that_it_was_added_to():
    row = Machines("ucb")
    assert row.bars(LIGHT.positive) == pytest.approx(row.means_before)
    assert row.bars(LIGHT.negative) == pytest.approx(row.record.first(Bonuses).bonuses)


def test_draws_and_true_chances_are_at_their_heights_and_the_chances_are_secret_until_asked_for():
    row = Machines("thompson", true_chances=True)
    dots = sorted(mark for mark in marks(row.sketch, "icon") if mark.name == "dot")
    assert [row.height(dot.y) for dot in dots] == pytest.approx(row.record.first(Draws).draws)
    assert [row.height(points[1]) for points, _ in shapes(row.sketch, "line")] == pytest.approx([0.2, 0.5, 0.8])
    assert not shapes(Machines("thompson").sketch, "line")


def heights_of_bars(sketch, colour):
    """Each bar's height above the line at 0, which most share."""
    ends = [(box[1], box[3]) for box, (fill, *_) in shapes(sketch, "rectangle") if fill == colour]
    zero = max(np.ravel(ends), key=np.ravel(ends).tolist().count)
    return np.array([2 * zero - top - bottom for top, bottom in ends])


def test_on_the_testbed_a_bar_below_0_hangs_down_and_the_reward_and_the_truth_are_on_the_same_axis():
    run = make_run("action-value", NormalArms(), settings={"epsilon": 0.5}, steps=60)
    run.recorded_step()
    sketch, tables = Picture(agent_of(run), true_chances=True).sketch, run.loop.tables()
    axis = {mark.name: mark.y for mark in marks(sketch, "text") if mark.style[3] == "e"}
    unit = axis["0"] - axis["1"]
    assert tables["Q"].min() < 0 and heights_of_bars(sketch, LIGHT.positive) / unit == pytest.approx(tables["Q"][0])
    assert [(axis["0"] - dot.y) / unit for dot in marks(sketch, "icon")] == pytest.approx(
        [run.records[0].first(Pull).r]
    )
    levels = [(axis["0"] - points[1]) / unit for points, _ in shapes(sketch, "line")]
    assert sorted(levels) == pytest.approx(sorted([0, *tables["true"][0]]))


def test_the_gradient_bandit_shows_its_preferences_and_its_chances():
    run = make_run("gradient", NormalArms(4.0), steps=60)
    sketch, tables = Picture(agent_of(run)).sketch, run.loop.tables()
    for colour, values in ((LIGHT.positive, tables["H"][0]), (LIGHT.success, tables["pi"][0])):
        heights = heights_of_bars(sketch, colour)
        assert heights / heights.max() == pytest.approx(values / values.max())
