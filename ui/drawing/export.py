"""Pictures as PNG, SVG and GIF files, drawn by matplotlib. It is slow to import, so import this module late."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap, to_rgba
from matplotlib.figure import Figure
from PIL import Image

from training.formats.files import replacing
from ui.drawing.chart import Chart, HeatMap
from ui.drawing.icons import parts
from ui.drawing.sketch import Sketch
from ui.drawing.theme import LIGHT
from ui.text.numbers import precise
from worlds.errors import InputError

PIXELS_PER_INCH = 72  # so that a pixel of a sketch is one point


def save_figure(figure: Figure, path: Path) -> None:
    kind = path.suffix.lower().lstrip(".")
    if kind not in ("png", "svg"):
        raise InputError(f"{path.name}: a picture's name must end in .png or .svg.")
    with replacing(path, "wb") as file:
        figure.savefig(file, format=kind, dpi=2 * PIXELS_PER_INCH)


def gif_frame(sketch: Sketch) -> Image.Image:
    canvas = FigureCanvasAgg(sketch_figure(sketch))
    canvas.draw()
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB").quantize(dither=Image.Dither.NONE)


def save_gif(frames: Sequence[Image.Image], path: Path, milliseconds: int = 250) -> None:
    durations = [*[milliseconds] * (len(frames) - 1), 1500]
    with replacing(path, "wb") as file:
        frames[0].save(file, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0)


def sketch_figure(sketch: Sketch) -> Figure:
    size = sketch.width / PIXELS_PER_INCH, sketch.height / PIXELS_PER_INCH
    figure = Figure(size, dpi=PIXELS_PER_INCH, facecolor=sketch.colours.page)
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    for depth, (kind, shapes) in enumerate(sketch.in_order()):
        if kind in ("rectangle", "polygon", "icon"):
            outlines, fills, edges, widths = zip(*_polygons(kind, shapes))
            axes.add_collection(
                PolyCollection(outlines, facecolors=fills, edgecolors=edges, linewidths=widths, zorder=depth)
            )
            continue
        for points, style in shapes:
            if kind == "text":
                text, fill, pixels, anchor, bold = style
                anchor = anchor.replace("center", "")
                across = "left" if "w" in anchor else "right" if "e" in anchor else "center"
                down = "top" if "n" in anchor else "bottom" if "s" in anchor else "center_baseline"
                weight = "bold" if bold else "normal"
                axes.text(points[0], points[1], text, color=fill, size=pixels, ha=across, va=down, weight=weight,
                          zorder=depth, parse_math=False)  # fmt: skip
            elif kind == "line":
                fill, width, dashed, arrow = style
                axes.plot(points[::2], points[1::2], color=fill, lw=width, ls="--" if dashed else "-", zorder=depth)
                if arrow:
                    head = {
                        "arrowstyle": "-|>",
                        "color": fill,
                        "lw": 0,
                        "shrinkA": 0,
                        "shrinkB": 0,
                        "mutation_scale": 16,
                    }
                    axes.annotate("", (points[-2], points[-1]), (points[-4], points[-3]), arrowprops=head, zorder=depth)
            else:
                width, height, data = style
                extent = points[0], points[0] + width, points[1] + height, points[1]
                pixels = np.frombuffer(data, np.uint8).reshape(height, width, 3)
                axes.imshow(pixels, extent=extent, interpolation="none", zorder=depth)
    axes.set(xlim=(0, sketch.width), ylim=(sketch.height, 0))
    return figure


def _polygons(kind: str, shapes: Iterable[Any]) -> Iterable[tuple[Any, Any, Any, float]]:
    for points, style in shapes:
        if kind == "icon":
            name, size, colour, opacity = style
            for outline, own in parts(name):
                yield np.array(outline) * size / 2 + points, to_rgba(own or colour, opacity), to_rgba("none"), 0
            continue
        if kind == "rectangle":
            x0, y0, x1, y1 = points
            points = x0, y0, x1, y0, x1, y1, x0, y1
        yield np.reshape(points, (-1, 2)), to_rgba(style[0] or "none"), to_rgba(style[1] or "none"), style[2]


def charts_figure(charts: Sequence[Chart | HeatMap]) -> Figure:
    columns = 2 if len(charts) > 3 else len(charts)
    rows = -(-len(charts) // columns)
    figure = Figure((5.6 * columns, 4.2 * rows), layout="constrained")
    for index, chart in enumerate(charts, 1):
        axes = figure.add_subplot(rows, columns, index)
        axes.set_title(chart.title, loc="left", weight="bold", parse_math=False)
        if isinstance(chart, HeatMap):
            _heat_map(axes, chart)
            continue
        for curve in chart.curves:
            colour = LIGHT.lines[curve.colour % len(LIGHT.lines)]
            dashes = ("-", "--", ":", "-.")[curve.colour // len(LIGHT.lines) % 4]
            style: dict[str, Any] = {"ls": dashes if curve.joined else "", "marker": "o" if curve.dots else "", "ms": 4}
            axes.plot(curve.x, curve.y, color=colour, lw=1.3, **style, label=curve.label.replace("$", r"\$"))
            if curve.band:
                axes.fill_between(curve.x, *curve.band, color=colour, alpha=0.18, lw=0)
        # Early bands are huge, and would otherwise set the scale.
        means = np.concatenate([curve.y[np.isfinite(curve.y)] for curve in chart.curves])
        axes.set(xlabel=chart.x_label, yscale=chart.scale)
        if chart.scale != "linear" and len(means):
            axes.set_ylim(means.min() - 0.3 * abs(means.min()), means.max() + 0.3 * abs(means.max()))
        if chart.x_names:
            axes.set_xticks(range(1, len(chart.x_names) + 1), chart.x_names, parse_math=False, size="small")
        axes.grid(alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
        if index == 1 and 0 < sum(bool(curve.label) for curve in chart.curves) <= 32:
            axes.legend(frameon=False, fontsize="small", ncols=1 + len(chart.curves) // 12)
    return figure


def _heat_map(axes: Any, heat: HeatMap) -> None:
    axes.imshow(
        heat.values,
        cmap=LinearSegmentedColormap.from_list("values", LIGHT.value_tints[:: -1 if heat.lower_is_better else 1]),
        aspect="auto",
    )
    axes.set_xticks(range(len(heat.columns)), heat.columns)
    axes.set_yticks(range(len(heat.rows)), heat.rows)
    axes.set(xlabel=heat.column_name, ylabel=heat.row_name)
    for (row, column), value in np.ndenumerate(heat.values) if heat.values.size <= 200 else ():
        text = precise(value, 3) if np.isfinite(value) else heat.missing[row][column]
        axes.text(column, row, text, ha="center", va="center")
