"""A plain table of text."""

from collections.abc import Sequence

from ui.drawing.sketch import Sketch
from ui.text.explain import Listing
from ui.text.numbers import precise


def rows_that_fit(sketch: Sketch, listing: Listing, height: float) -> int:
    return max(1, int(height // sketch.theme.line) - 1 - bool(listing.caption))


def draw_listing(sketch: Sketch, listing: Listing, box: Sequence[int], first: int = 0, lit: int | None = None) -> None:
    theme, colours, (left, top, right, bottom) = sketch.theme, sketch.colours, box
    count = rows_that_fit(sketch, listing, bottom - top)
    numbers = range(first, min(len(listing.rows), first + count))
    for digits in (9, 6, 4, 3):  # as many as there is room for
        rows = [[c if isinstance(c, str) else precise(c, digits) for c in listing.rows[n]] for n in numbers]
        widths = [max(map(len, column)) + 2 for column in zip(listing.header, *rows)]
        if theme.measure("0", theme.size, False) * sum(widths) <= right - left:
            break
    size = theme.fitted("0" * (sum(widths) - len(widths)), right - left, theme.size)
    edges = [left + (right - left - 6) * sum(widths[: column + 1]) / sum(widths) for column in range(len(widths))]
    for line, cells in enumerate([listing.header, *rows]):
        y = top + (line + 0.5) * theme.line
        if line and (first + line - 1 == lit or line % 2):
            fill = colours.lit if first + line - 1 == lit else colours.floor
            sketch.rectangle(90, (left, y - theme.line / 2, right, y + theme.line / 2), fill)
        for x, text in zip(edges, cells):
            sketch.text(91, x, y, text, colours.ink if line else colours.faint, size, "e")
    if listing.caption:
        size = theme.fitted(listing.caption, right - left - 8, theme.size, True)
        sketch.text(92, left + 4, bottom - theme.line / 2, listing.caption, colours.ink, size, "w", True)
