"""Pictures as PNG, SVG and GIF files, drawn by matplotlib. It is slow to import, so import this module late."""

from collections.abc import Iterable, Sequence
from io import BytesIO
from logging import getLogger
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from PIL import Image

from training.formats.files import replacing
from ui.drawing.chart import Chart, HeatMap
from ui.drawing.chart_export import charts_sketch, set_dashes
from ui.drawing.icons import parts
from ui.drawing.panel_sketches import titled
from ui.drawing.sketch import Sketch
from worlds.errors import InputError

PIXELS_PER_INCH = 72  # so that a pixel of a sketch is one point
# Those that Windows, macOS and Linux have for Chinese, Japanese and Korean, which matplotlib's own font lacks.
FALLBACK_FONTS = (
    "Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Hiragino Sans GB", "Apple SD Gothic Neo", "Arial Unicode MS",
    "Noto Sans CJK SC", "Noto Sans CJK JP", "WenQuanYi Zen Hei", "Droid Sans Fallback",
)  # fmt: skip
FONTS = ["sans-serif", *(name for name in FALLBACK_FONTS if name in get_font_names())]
# Some of them have no bold, and matplotlib would say so for every title, in any language.
getLogger("matplotlib.font_manager").addFilter(lambda record: "find font weight" not in record.getMessage())


class Picture(Figure):
    """A figure that a notebook shows by itself. A plain one needs pyplot for that."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        self.savefig(png := BytesIO(), format="png", dpi=2 * PIXELS_PER_INCH)
        return png.getvalue(), {"width": round(self.get_figwidth() * PIXELS_PER_INCH)}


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
    figure = Picture(size, dpi=PIXELS_PER_INCH, facecolor=sketch.colours.page)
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
                          family=FONTS, zorder=depth, parse_math=False)  # fmt: skip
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


def charts_figure(charts: Sequence[Chart | HeatMap], title: str = "") -> Figure:
    sketch = titled(charts_sketch(charts), title) if title else charts_sketch(charts)
    figure = sketch_figure(sketch)
    set_dashes(figure, sketch)
    return figure
