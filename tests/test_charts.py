"""Charts that can go on a slide: their axes, lines and labels, in a sketch and in matplotlib."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from sketches import blank, marks, shapes, text_mark, texts

from ui.drawing.chart import Chart, Curve, HeatMap, draw_chart, draw_charts
from ui.drawing.chart_lines import looks
from ui.drawing.export import charts_figure
from ui.drawing.theme import DARK, LIGHT, rgb

X, ALPHAS = np.arange(1.0, 21), np.linspace(0, 1, 21)
GRID = Chart(
    "Steps",
    "episode",
    [Curve(X, X + 5 * a + n, f"Dyna-Q, α {a}, n {n}", colour=a, style=n) for a in range(6) for n in range(5)],
    ordered=True,
)
ENDS = Chart("Steps", "episode", [Curve(X, 9 + n / X**2, f"n {n}", colour=n) for n in range(8)])
BOWLS = Chart(
    "Error",
    "α",
    [Curve(ALPHAS, 0.3 + 3 * (ALPHAS - 0.2 - 0.3 * n) ** 2, f"n {n}", colour=n) for n in range(3)],
    y_limits=(0.25, 0.55),
    best="lowest",
)


def drawn(chart):
    sketch = blank()
    plots = draw_charts(sketch, [chart], 1)
    return sketch, plots[0] if plots else None


def chart_of(y, x=None, **fields):
    return Chart("", "x", [Curve(X[: len(y)] if x is None else np.array(x), np.array(y, float))], **fields)


def ticks(chart):
    sketch, plot = drawn(chart)
    up = [mark.name for mark in marks(sketch, "text") if mark.style[3] == "e"]
    return texts(sketch, (0, plot.bottom + 5, 800, plot.bottom + 18)), up[::-1]


def lines(sketch):
    return [np.reshape(points, (-1, 2)) for points, _ in sketch.groups[2, "line"]]


@pytest.mark.parametrize(
    ("x", "scale", "expected"),
    [
        (range(1, 6), "linear", "0 1 2 3 4 5"),
        (ALPHAS, "linear", "0 0.1 0.2 0.3 0.4 0.5 0.6 0.7 0.8 0.9 1"),
        ([1 / 128, 0.3, 4], "log2", "1/128 1/64 1/32 1/16 1/8 1/4 1/2 1 2 4"),
    ],
)
def test_x_ticks_suit_counts_fractions_and_doublings(x, scale, expected):
    assert ticks(chart_of(x, x, x_scale=scale))[0] == expected.split()


def test_a_return_axis_has_enough_round_ticks():
    assert ticks(chart_of([-600, -17], scale="symlog"))[1] == ["−500", "−200", "−100", "−50", "−20"]
    assert len(ticks(chart_of([-90, -55], scale="symlog"))[1]) >= 4


def test_close_ticks_have_different_names():
    names = ticks(chart_of([1000.1, 1000.4]))[1]
    assert len(set(names)) == len(names) > 3


def test_a_share_reads_as_a_percentage():
    assert ticks(chart_of([0, 1], percent=True, bounds=(0, 1)))[1][::5] == ["0%", "50%", "100%"]


def test_the_axis_and_bands_keep_to_what_is_possible():
    y = np.array([900.0, 5, 5])
    sketch, plot = drawn(Chart("", "", [Curve(X[:3], y, band=(y - 400, y + 400))], bounds=(0, np.inf)))
    ((outline, _),) = shapes(sketch, "polygon")
    assert max(outline[1::2]) == pytest.approx(text_mark(sketch, "0").y, abs=0.1)
    assert plot.y_span[0] == 0


@pytest.mark.parametrize(
    ("y", "fields", "edge"),
    [
        ([1, 2, 3, np.nan, np.nan], {}, "top"),
        ([3, 2, 1, np.nan], {"bounds": (0, np.inf)}, "top"),
        ([1, 2, 3, -np.inf], {}, "bottom"),
        ([1, 2, -1e9, -1e200, np.nan], {}, "bottom"),
        ([1, 2, 50, 90], {"y_limits": (0, 4)}, "top"),
    ],
)
def test_a_curve_that_blows_up_leaves_the_chart(y, fields, edge):
    sketch, plot = drawn(chart_of(y, **fields))
    (line,) = lines(sketch)
    assert np.isclose(line[:, 1], getattr(plot, edge), atol=0.1).nonzero()[0].tolist() == [len(line) - 1]
    assert len(shapes(sketch, "polygon")) == 1  # the arrowhead
    assert plot.y_span[1] - plot.y_span[0] < 10


@pytest.mark.parametrize("palette", [LIGHT, DARK])
@pytest.mark.parametrize("ordered", [False, True])
def test_thirty_lines_all_differ(palette, ordered):
    for styles in (1, 2, 5):
        assert len(set(looks([divmod(n, styles) for n in range(30)], ordered, palette))) == 30


@pytest.mark.parametrize("palette", [LIGHT, DARK])
def test_ordered_colours_rise_in_lightness(palette):
    shades = [rgb(look.colour) for look in looks([(n, 0) for n in range(10)], True, palette)]
    assert (np.diff(np.array(shades) @ (0.3, 0.59, 0.11)) > 0).all()


def test_a_legend_lists_each_colour_and_style_once_above_the_chart():
    sketch, plot = drawn(GRID)
    expected = ["Dyna-Q:", *(f"α {a}" for a in range(6)), *(f"n {n}" for n in range(5))]
    assert texts(sketch, (0, 0, 800, plot.box[1])) == expected


@pytest.mark.parametrize("chart", [ENDS, BOWLS, GRID], ids=["ends", "best", "legend"])
def test_no_exported_text_lies_over_another_or_over_a_line(chart):
    canvas = FigureCanvasAgg(figure := charts_figure([chart]))
    (axes,) = figure.axes
    boxes = [text.get_window_extent(canvas.get_renderer()).padded(-1) for text in axes.texts]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    paths = [line.get_path().transformed(axes.transData) for line in axes.lines if len(line.get_xdata()) > 3]
    assert len(paths) == len(chart.curves)
    assert not any(path.intersects_bbox(box, filled=False) for path in paths for box in boxes)


def test_exported_lines_keep_their_colours_and_dashes():
    curves = [line for line in charts_figure([GRID]).axes[0].lines if len(line.get_xdata()) > 3]
    assert len({(line.get_color(), str(line._dash_pattern)) for line in curves}) == 30


def test_lines_are_labelled_at_their_ends_or_best_points():
    sketch, plot = drawn(ENDS)
    assert texts(sketch, (plot.right + 10, 0, 800, plot.bottom)) == [f"n {n}" for n in reversed(range(8))]
    sketch, plot = drawn(BOWLS)
    for n in range(3):
        assert plot.x_at(text_mark(sketch, f"n {n}").x) == pytest.approx(0.2 + 0.3 * n, abs=0.08)


def test_a_line_with_nothing_to_show_is_still_named():
    sketch, _ = drawn(replace(ENDS, curves=[*ENDS.curves[:2], Curve(X, X * np.nan, "lost", colour=2)]))
    assert {"n 0", "n 1", "lost"} <= set(texts(sketch))


def test_a_click_finds_the_nearest_line_and_point():
    curves = [Curve(np.array([0.25, 4]), np.array([0.0, 10])), Curve(np.array([0.5, 2]), np.array([9.0, 6]))]
    sketch = blank()
    plot = draw_chart(sketch, Chart("", "", curves, x_scale="log2"), (0, 0, 800, 600))
    long, short = lines(sketch)
    assert plot.nearest(*(0.3 * long[0] + 0.7 * long[1]))[1:3] == (0, 1)
    assert plot.nearest(*short[0] + 3)[1:3] == (1, 0)
    assert plot.x_at(short[1, 0]) == pytest.approx(2, rel=0.01)


def test_a_heat_map_of_equal_values_is_neutral():
    sketch, _ = drawn(HeatMap("", "α", ["a"], "λ", ["b", "c"], np.array([[0.3, 0.1 + 0.2]]), []))
    assert [style[0] for _, style in shapes(sketch, "rectangle")] == [LIGHT.floor] * 2


def test_crowded_lines_get_a_legend_and_the_others_keep_their_labels():
    crowd = [Curve(ALPHAS, np.full(21, 0.53 + 0.004 * n), f"m {n}", colour=3 + n) for n in range(5)]
    sketch, _ = drawn(replace(BOWLS, curves=[*BOWLS.curves, *crowd]))
    assert [texts(sketch).count(name) for name in ("n 1", "m 2")] == [2, 1]
