"""The forward view of one visit beside the backward view, a row for each step that followed it."""

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from training.analysis.forward import Reach, Visit
from training.analysis.frames import AgentFrame
from ui.drawing.forward_path import Box, draw_path
from ui.drawing.sketch import Sketch
from ui.drawing.theme import mix
from ui.text.explain import is_rounding
from ui.text.forward import corrections, last_return, real_gain, verdict, visit_name
from ui.text.numbers import ALMOST_0, precise, short, signed

FILLS, BARS, WORDS = range(3, 6)
PAD = 6


class Columns(NamedTuple):
    """Where each column ends, as a share of the width. The backward view starts at `split`."""

    n: float
    reached: float
    returns: float
    weight: float
    split: float
    error: float
    share: float
    credit: float


# For each column, a text that it always has room for, so that the columns seldom move.
USUAL_TEXTS = ("00", "(0,0)", "0 + 0.00 × 0.000 = 0.000", "0.000", "", "−0.000", "0.000", "−0.0000")


def visit_of(frame: AgentFrame, index: int) -> Visit:
    assert frame.episode
    n, tables = frame.settings.get("n"), frame.tables
    corrects = getattr(frame.algorithm, "corrects_errors", False)
    reach = Reach(int(n) if n else None, bool(tables.trace_sheets), corrects, tables.estimate.table.by == "state")
    return Visit.of(frame.episode, index, reach)


def _term(value: float, digits: int = 3) -> str:
    return f"({precise(value, digits)})" if value < 0 else precise(value, digits)


class ForwardDrawing:
    """`tried` is a λ other than the run's, which changes the left side alone."""

    def __init__(self, sketch: Sketch, frame: AgentFrame, index: int, visit: Visit, tried: float | None) -> None:
        self.sketch, self.frame, self.index, self.visit, self.tried = sketch, frame, index, visit, tried
        self.theme, self.colours, self.world = sketch.theme, sketch.colours, frame.world
        self.table = frame.tables.estimate.table.attribute
        self.name, self.weights = visit_name(visit, frame.world, self.table), visit.weights(tried)
        self.ahead, self.back = self.colours.lines[0], self.colours.lines[2]
        self.row_height = self.theme.line
        self.visits: list[tuple[Box, int]] = []  # what can be clicked

    def x(self, share: float) -> float:
        return share * (self.sketch.width - PAD)

    def draw(self, rows_in_view: Callable[[int, int], range]) -> None:
        sketch, theme, episode = self.sketch, self.theme, self.frame.episode
        assert episode
        words = self._words()
        scratch = Sketch(theme, sketch.width, sketch.height)
        foot = sum(scratch.paragraph(PAD, 0, text, "", theme.size, bold) for text, bold in words)
        foot = max(foot, 3 * theme.line) + 2.6 * theme.line
        top = max(3.4 * theme.line, min(7.5 * theme.line, 0.24 * sketch.height))
        # A short episode leaves room over, which goes to its rows first and then to the path.
        count = len(self.visit)
        spare = max(0.0, sketch.height - foot - top - (count + 2.6) * theme.line)
        self.row_height = theme.line + min(int(spare / count), theme.line * 3 // 4)
        top += min(spare - count * (self.row_height - theme.line), min(6, count - 1) * theme.line)
        self.visits = draw_path(
            sketch, self.world, episode, self.index, self.visit, self.weights, (0, 2, sketch.width, top)
        )

        headings_at = top
        top += 2.2 * theme.line
        capacity = max(2, int((sketch.height - foot - top) // self.row_height))
        pinned = self._pinned() if count > capacity > 4 else []
        rows = rows_in_view(count, capacity if count <= capacity else capacity - 1 - len(pinned))
        pinned = [k for k in pinned if k >= rows.stop]
        lines: list[int | None] = [*rows, *([None] if len(rows) + len(pinned) < count else []), *pinned]
        texts = {k: self._texts(k) for k in (*rows, *pinned)}
        self.ends, self.size = self._columns(texts.values())
        self._headings(headings_at)
        for line, k in enumerate(lines):
            if k is None:
                self._others(top + (line + 0.5) * self.row_height, [*rows, *pinned])
            else:
                self._row(top + (line + 0.5) * self.row_height, k, texts[k])
        y = top + len(lines) * self.row_height
        sketch.line(
            FILLS,
            (self.x(self.ends.split) - 3, top - 2.1 * theme.line, self.x(self.ends.split) - 3, y + 2.3 * theme.line),
            self.colours.rule,
        )
        y = self._totals(y + 3) + 3
        for text, bold in words:
            y = sketch.paragraph(PAD, y, text, self.colours.ink, theme.size, bold)

    def _columns(self, rows: Iterable[Sequence[str]]) -> tuple[Columns, int]:
        """Each as wide as what is in it, and the largest size of text at which they then fit."""
        theme, headings = self.theme, self._heading_texts()
        longest = [max(column, key=len) for column in zip(USUAL_TEXTS, *rows)]
        widths = [
            max(theme.measure(text, theme.size, False), theme.measure(heading, theme.small, False)) + 0.5 * theme.size
            for text, heading in zip(longest, headings)
        ]
        size = min(theme.size, max(8, round(theme.size * self.x(1) / sum(widths))))
        return Columns(*(end / sum(widths) for end in accumulate(widths))), size

    def _cells(self, texts: Sequence[str]) -> list[tuple[float, float, str]]:
        return [cell for cell in zip((0, *self.ends), self.ends, texts) if cell[2]]

    def _pinned(self) -> list[int]:
        """The rows that stay in view below the rest: the error that counted most, and the last return."""
        return sorted({int(np.abs(self.visit.credits).argmax()), int(np.flatnonzero(self.weights)[-1])})

    def _words(self) -> list[tuple[str, bool]]:
        visit, record = self.visit, self.frame.record
        more = []
        if record and record.paused_at is not None:
            line = record.entries[record.paused_at].line.code
            more.append(f"The step is paused after “{line}”. These sums count all of it.")
        elif self.tried is None:
            now = self.frame.tables.estimate.at(int(visit.episode.s[0]), int(visit.episode.a[0]))
            more += last_return(visit), real_gain(visit, self.name, now), corrections(visit)
        return [
            (verdict(visit, self.world, self.table, self.tried), visit.views_agree and self.tried is None),
            (" ".join(more), False),
        ]

    def _put(
        self, y: float, cells: Sequence[tuple[float, float, str]], ink: str, size: int, bold: bool = False
    ) -> None:
        """Each cell is its start, its end and its text, which stands at the end."""
        for start, end, text in cells:
            fitted = self.theme.fitted(text, self.x(end - start) - 3, size, bold)
            self.sketch.text(
                WORDS, self.x(end), y, self.theme.cut(text, self.x(end - start), fitted, bold), ink, fitted, "e", bold
            )

    def _headings(self, y: float) -> None:
        sketch, theme, reach = self.sketch, self.theme, self.visit.reach
        backward = "Backward: errors that reached it" if reach.has_traces else "Backward: as a sum of errors"
        for start, end, text, colour in (
            (0.0, self.ends.split, "Forward: the returns ahead of it", self.ahead),
            (self.ends.split, 1, backward, self.back),
        ):
            size = theme.fitted(text, self.x(end - start) - PAD, theme.size, True)
            sketch.text(WORDS, self.x(start) + PAD, y + 0.55 * theme.line, text, colour, size, "w", True)
        self._put(y + 1.6 * theme.line, self._cells(self._heading_texts()), self.colours.faint, theme.small)

    def _heading_texts(self) -> list[str]:
        reach = self.visit.reach
        weight = "weight" if reach.n and self.tried is None else "weight (1−λ)λⁿ⁻¹"
        forward = "n", "reached", f"rewards + γⁿ × {self.table} ahead = Gₙ", weight
        return [*forward, "", "δ + moved" if reach.corrects_errors else "δ", self._share_heading(), "α × both"]

    def _share_heading(self) -> str:
        if not self.visit.reach.has_traces:
            return "γᵏ" if self.visit.reach.n else "(γλ)ᵏ"
        return "trace (γλ)ᵏ" if self.visit.first_revisit is None else "its part of the trace"

    def _bar(self, y: float, start: float, end: float, share: float, colour: str) -> None:
        left, half = self.x(start) + 2 * PAD, 0.38 * self.row_height
        if share > 0:
            box = left, y - half, left + max(1.0, (self.x(end) - left) * min(1.0, share)), y + half
            self.sketch.rectangle(BARS, box, mix(self.colours.page, colour, 0.42))

    def _texts(self, k: int) -> list[str]:
        """A row's, one for each column."""
        visit, episode = self.visit, self.visit.episode
        share, error = float(visit.shares[k]), float(visit.errors[k])
        arithmetic = f"{precise(visit.rewards[k], 3)} + {precise(visit.discounts[k], 3)} × {_term(episode.ahead[k])}"
        rounding = is_rounding(error, float(episode.value[k]))
        return [
            f"{k + 1:,}",
            self.theme.cut(self.world.label(int(episode.s2[k])), 7 * self.theme.size, self.theme.size),
            f"{arithmetic} = {precise(visit.returns[k], 3)}",
            short(float(self.weights[k])),
            "",
            ALMOST_0 if rounding else precise(error, 3),
            short(share),
            ALMOST_0 if rounding and share else signed(visit.credits[k], 3),
        ]

    def _row(self, y: float, k: int, texts: Sequence[str]) -> None:
        colours, half = self.colours, self.row_height / 2
        if k % 2 == 0:
            self.sketch.rectangle(FILLS, (0, y - half, self.sketch.width, y + half), colours.floor)
        weight, share, cells = float(self.weights[k]), float(self.visit.shares[k]), self._cells(texts)
        forward, backward = cells[:-3], cells[-3:]
        self._put(y, forward, colours.ink if weight else colours.faint, self.size)
        self._put(y, backward, colours.ink if share else colours.faint, self.size)
        self._bar(y, self.ends.returns, self.ends.weight, weight / self.weights.max(), self.ahead)
        self._bar(y, self.ends.error, self.ends.share, share, self.back)

    def _others(self, y: float, rows: list[int]) -> None:
        """One line for all the rows out of view, so that what is on show still adds up."""
        hidden = np.ones(len(self.visit), bool)
        hidden[rows] = False
        weight = float(self.weights[hidden].sum())
        mean = (
            f", averaging {precise(self.weights[hidden] @ self.visit.returns[hidden] / weight, 3)}"
            if weight > 1e-300
            else ""
        )
        credit = signed(float(self.visit.credits[hidden].sum()), 3)
        cells = [
            (0, self.ends.returns, f"the other {hidden.sum():,}{mean}"),
            (self.ends.returns, self.ends.weight, short(weight)),
            (self.ends.split, self.ends.credit, credit),
        ]
        self._put(y, cells, self.colours.faint, self.size)
        self._bar(y, self.ends.returns, self.ends.weight, weight / self.weights.max(), self.ahead)

    def _totals(self, y: float) -> float:
        visit, line, size = self.visit, self.theme.line, self.theme.size
        target, what = (
            visit.target(self.tried),
            f"the {visit.reach.n}-step return" if visit.reach.n and self.tried is None else "the λ-return",
        )
        self.sketch.line(FILLS, (0, y, self.sketch.width, y), self.colours.faint)
        self._put(
            y + 0.6 * line,
            [(0, self.ends.weight, f"{what}: Σ weight × Gₙ = {precise(target)}")],
            self.colours.ink,
            size,
        )
        pull = f"α·(G − {self.table}) = {precise(visit.alpha)} × ({precise(target)} − {_term(visit.value, 4)})"
        self._put(
            y + 1.7 * line,
            [(0, self.ends.weight, f"{pull} = {signed(visit.forward_total(self.tried))}")],
            self.ahead,
            size + 1,
            True,
        )
        self._put(
            y + 1.7 * line,
            [(self.ends.split, self.ends.credit, f"in all {signed(visit.backward_total)}")],
            self.back,
            size + 1,
            True,
        )
        return y + 2.3 * line
