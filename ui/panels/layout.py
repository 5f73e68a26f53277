"""Where each panel goes, and in what size of text, for a window's size and what there is to show.

Every panel gets the room that it needs to be read whole, and the pictures get the rest. Of several arrangements, the
one with the largest pictures wins. Once the pictures have their share, the other panels grow more comfortable.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import count, product
from math import ceil, sqrt
from typing import NamedTuple

from ui.drawing.step import StepNeeds
from ui.drawing.theme import Theme
from ui.panels.packing import Boxes, Leaf, Part, fits, row, stack

# Of the workspace, for all the pictures together. The share for a class, on a projector or side by side,
# comes to a third of the screen.
SHARE_FOR_ONE, SHARE_FOR_A_CLASS, LEAST_SHARE = 0.27, 0.42, 0.13
SHARE_IF_NARROW, NARROW = 0.185, 80  # for one picture in a workspace of fewer sizes of the text across than this
COMFORTS = (1.0, 0.6, 0.3)  # from 1, where each panel has what it would like, down toward 0, where it has its least
SMALLEST_TEXT = 8
BEYOND_THEIR_SHARE = 1.02  # how far the pictures may grow while another panel is short of room
TEXT_GIVES_WAY_TO, TEXT_GIVES_WAY_TO_PICTURES = 0.85, 0.8
NEARLY = (1.0, 0.96, 0.92, 0.88, 0.84, 0.8, 0.75, 0.7, 0.65)  # of the height that gives several pictures their share
# An arrangement later in the list has to make the pictures this much larger.
WORTH_A_CHANGE, WORTH_A_CHANGE_WHEN_LARGE = 1.04, 1.15
WITHOUT_SOME_TABLES = 0.72  # what its pictures count for, if an arrangement leaves some agent's tables out
LABEL_EDGES, TAB_EDGES = 5, 12  # in pixels, above and below their text
SLIDER_WIDTH = 9.5  # with its label, in sizes of the text


class AgentNeeds(NamedTuple):
    """What one agent's panels would like."""

    aspect: float  # the picture's width, for a height of 1
    tables: float  # the tables' natural width
    least_tables: float = 0
    rows: int = 0  # that the tables can come to have
    margins: tuple[float, float] = (0, 0)  # the width and the height that the picture's labels and key take


class Needs(NamedTuple):
    """What the panels on show would like, at one size of text. A panel that is switched off has None, or 0."""

    agents: Sequence[AgentNeeds]
    line: int  # the height of a line of text in a widget
    name: float  # the width of the longest agent's name
    position: float  # and of where an agent stands, if the captions say
    tables: bool
    step: StepNeeds | None
    step_edges: float  # the width of its border and scrollbar
    step_tabs: float  # their width
    chart_tabs: float
    charts_open: bool  # if not, only their tabs show
    charts_asked_for: bool  # if not, they fold before the text gets very small
    sliders: int  # how many
    slider_height: float
    guest: bool = False  # whether one large panel takes the place of the charts and the step
    charts_pointed_at: bool = False  # by a lesson's card, so that a class has to read them
    projecting: bool = False


class Layout(NamedTuple):
    """The boxes are "caption 0", "world 0" and "tables 0" for each agent, "sliders", "charts", "step" and "guest".

    Tables that stand apart from their picture have an "owner 0" above them. Where there is room for one agent's only,
    these are "tables" and "owner", for whichever agent is being followed.
    """

    theme: Theme
    boxes: Boxes


class Plan(NamedTuple):
    """An arrangement, still without the size of its pictures."""

    build: Callable[[float], Part | None]  # from the pictures' height
    worth: float = 1.0


def table_width(needs: AgentNeeds, theme: Theme, width: float, height: float) -> float:
    """Beside a picture and nothing else: their natural width, and some more where the picture has no use for it."""
    spare = width - height * needs.aspect - 2 * theme.size
    return min(0.6 * width, max(needs.tables, min(spare, 1.4 * needs.tables)))


def slider_columns(count: int, theme: Theme, width: float) -> int:
    """As few rows as the width allows, evenly filled."""
    rows = ceil(count / max(1, width // (SLIDER_WIDTH * theme.size)))
    return ceil(count / rows) if count else 1


def arrange(needs_at: Callable[[Theme], Needs], theme: Theme, width: float, height: float, plain_size: int) -> Layout:
    """In the largest text, up to the theme's, at which everything can be read.

    Several pictures come first. For their share, or as much of it as can be had, charts that nobody asked for fold,
    and text that is larger than `plain_size` gives up a little.
    """

    @cache
    def search(size: int, fold: bool = False, scale: float = 1.0) -> Search:
        needs = needs_at(smaller := replace(theme, size=size))
        if fold and not needs.charts_asked_for:
            needs = needs._replace(charts_open=False)
        return Search(needs, smaller, scale * width, scale * height)

    @cache
    def reach(size: int, worth: float) -> float:
        return search(size, True).reach(worth)

    def sizes_down_to(least: int) -> range:
        return range(theme.size, min(theme.size, least) - 1, -1)

    def attempts() -> Iterator[Layout | None]:
        needs = search(theme.size).needs
        if len(needs.agents) > 1:
            yield search(theme.size).with_their_share(1.0, 1.0)
            sizes = sizes_down_to(max(plain_size, round(TEXT_GIVES_WAY_TO_PICTURES * theme.size)))
            # With the step switched off, the tables are what is being compared, so none goes for a part of the share.
            parts = NEARLY if needs.step and not needs.guest else NEARLY[:1]
            for part, worth, size in product(parts, (1.0, WITHOUT_SOME_TABLES), sizes):
                if reach(size, worth) >= part:
                    yield search(size, True).with_their_share(part, worth)
        for size in sizes_down_to(round(TEXT_GIVES_WAY_TO * plain_size)):
            yield search(size).best(LEAST_SHARE)
        for size in sizes_down_to(SMALLEST_TEXT):
            yield search(size, True).best(LEAST_SHARE)
        for scale in (1.05**power for power in count()):  # with no room even for that, each panel gives up a share
            if layout := search(size, True, scale).best(LEAST_SHARE / 3):
                boxes = {
                    name: (a / scale, b / scale, c / scale, d / scale) for name, (a, b, c, d) in layout.boxes.items()
                }
                yield Layout(layout.theme, boxes)

    return next(filter(None, attempts()))


class Fit(NamedTuple):
    whole: Part
    picture: float  # its height
    worth: float


class Search:
    """Looks for a layout in one size of text."""

    def __init__(self, needs: Needs, theme: Theme, width: float, height: float) -> None:
        self.needs, self.theme, self.width, self.height = needs, theme, width, height
        self.count, self.aspect = len(needs.agents), needs.agents[0].aspect
        for_one = SHARE_IF_NARROW if width < NARROW * theme.size else SHARE_FOR_ONE
        come_first = self.count > 1 or (needs.projecting and not needs.guest)
        self.full_height = self._height_for(SHARE_FOR_A_CLASS if come_first else for_one)

    def _height_for(self, share: float) -> float:
        return sqrt(share * self.width * self.height / self.count / self.aspect)

    def reach(self, worth: float) -> float:
        """How much of their full height the pictures can have, with the other panels at their least."""
        height = 0.0
        for plan in Parts(self.needs, self.theme, 0, self.width).plans():
            if height < self.full_height and plan.worth >= worth:
                fit = self._grown(plan, height + 1, self.full_height + 2)
                height = fit.picture if fit else height
        return height / self.full_height

    def with_their_share(self, part: float, worth: float) -> Layout | None:
        tight = self._largest(0, part * self.full_height, worth)
        return self._eased(tight, 0.99) if tight else None

    def best(self, least_share: float) -> Layout | None:
        widest = (0.25 if self.needs.guest else 0.45) * self.width  # that a long, low world may insist on
        least = min(self._height_for(least_share), widest / self.aspect, 3.5 * least_share * self.height)
        tight = self._largest(0, least)
        return self._eased(tight, 0.92) if tight else None

    def _eased(self, tight: Fit, kept: float) -> Layout:
        """As comfortable as it can be. Pictures that are short of their share keep this much of their height."""
        enough = self.full_height if tight.picture >= self.full_height else kept * tight.picture
        eased = (self._largest(comfort, enough, tight.worth) for comfort in COMFORTS)
        fit = next(filter(None, eased), tight)
        return Layout(self.theme, fit.whole.place((0, 0, self.width, self.height)))

    def _largest(self, comfort: float, least: float, least_worth: float = 0) -> Fit | None:
        """The arrangement with the largest pictures, if any has room for ones of this height."""
        best = None
        most = self.height if comfort == 1 else max(least, BEYOND_THEIR_SHARE * self.full_height)
        for plan in Parts(self.needs, self.theme, comfort, self.width).plans():
            low, high = least, most
            if best:
                gain = WORTH_A_CHANGE if best.picture < self.full_height else WORTH_A_CHANGE_WHEN_LARGE
                low = gain * best.picture * best.worth / plan.worth
            if plan.worth >= least_worth:
                best = self._grown(plan, low, high) or best
        return best

    def _grown(self, plan: Plan, low: float, high: float) -> Fit | None:
        """With the largest pictures that it has room for, between two heights."""
        if low > high or not (whole := self._if_it_fits(plan, low)):
            return None
        while high - low > 1:
            middle = (low + high) / 2
            if larger := self._if_it_fits(plan, middle):
                low, whole = middle, larger
            else:
                high = middle
        return Fit(whole, low, plan.worth)

    def _if_it_fits(self, plan: Plan, picture: float) -> Part | None:
        whole = plan.build(picture)
        return whole if whole and fits(whole, self.width, self.height) else None


class Parts:
    """The panels at one degree of comfort, and the ways to put them together."""

    def __init__(self, needs: Needs, theme: Theme, comfort: float, width: float) -> None:
        self.needs, self.theme, self.comfort, self.width = needs, theme, comfort, width
        self.count = len(needs.agents)
        self.sliders, self.charts = self._sliders(), self._charts()
        self.step, self.low_step = self._step(abreast=False), self._step(abreast=True)
        self.folded = None
        if not needs.charts_open:
            self.folded, self.charts = self.charts, None

    def _between(self, least: float, liked: float) -> float:
        return least + self.comfort * max(0, liked - least)

    # The panels

    def _caption(self, name: str, position: float = 0) -> Leaf | None:
        """The position goes on a line of its own if it must, and a long name wraps."""
        needs = self.needs

        def height(width: float) -> float:
            lines = 1 if needs.name <= width else ceil(1.3 * needs.name / width)  # words leave lines partly empty
            if position and needs.name + position > width:
                lines += 1
            return lines * needs.line + LABEL_EDGES

        least = max(position, min(needs.name, 16 * self.theme.size))
        return Leaf(name, least, height, 0) if self.count > 1 else None

    def _picture(self, index: int, height: float) -> Part | None:
        agent = self.needs.agents[0]
        across, down = agent.margins
        width = max(height * agent.aspect + across, 11 * self.theme.size)  # its key needs that
        picture = Leaf(f"world {index}", width, lambda _: height + down, 0.2)
        return stack(self._caption(f"caption {index}", self.needs.position), picture)

    def _tables(self, name: str) -> Leaf | None:
        agents, theme = self.needs.agents, self.theme
        width = max(self._between(agent.least_tables, agent.tables) for agent in agents)
        most = max(agent.rows for agent in agents)
        rows = min(most, self._between(3, 10 if self.count == 1 else 6))
        stretch = min(3, 0.2 + (most - rows) / 3)  # once every row is in view, more room is of little use
        height = 2 * theme.line + max(2, rows) * round(1.75 * theme.size) + 2
        return Leaf(name, min(width, self.width), lambda _: height, stretch) if self.needs.tables else None

    def _sliders(self) -> Part | None:
        count, theme = self.needs.sliders, self.theme

        def height(width: float) -> float:
            return ceil(count / slider_columns(count, theme, width)) * self.needs.slider_height

        return Leaf("sliders", min(2, count) * SLIDER_WIDTH * theme.size + 1, height, 0) if count else None

    def _charts(self) -> Part | None:
        needs, theme = self.needs, self.theme
        if not needs.chart_tabs:
            return None
        if not needs.charts_open:
            return Leaf("charts", needs.chart_tabs, lambda _: needs.line + TAB_EDGES, 0)
        width = max(needs.chart_tabs, self._between(21, 24) * theme.size)
        height = needs.line + TAB_EDGES + self._between(6, 8.5) * theme.line
        if needs.charts_pointed_at:
            width = max(width, min(36 * theme.size, self.width / 2))
            height = needs.line + TAB_EDGES + 10 * theme.line
        return Leaf("charts", width, lambda _: height, 2)

    def _step(self, abreast: bool) -> Part | None:
        if not (step := self.needs.step):
            return None
        least = step.width_abreast if abreast else self._between(step.least_width, step.width)
        edges, tabs = self.needs.step_edges, self.needs.line + TAB_EDGES
        width = max(self.needs.step_tabs, least + edges + 1)
        return Leaf("step", width, lambda width: tabs + step.height(width - edges, self.comfort), 1)

    def _grid(self, columns: int, join: Callable[..., Part | None] | None, height: float) -> Part | None:
        """The pictures. `join` puts each one's tables with it."""
        cells = [self._picture(index, height) for index in range(self.count)]
        if join:
            cells = [join(cell, self._tables(f"tables {index}")) for index, cell in enumerate(cells)]
        return stack(*(row(*cells[first : first + columns]) for first in range(0, self.count, columns)))

    def _tables_apart(self) -> Iterator[tuple[Part | None, float]]:
        """Each way to gather the tables, with what it is worth."""
        if not self.needs.tables:
            yield None, 1.0
            return
        each = [stack(self._caption(f"owner {i}"), self._tables(f"tables {i}")) for i in range(self.count)]
        yield stack(*each), 1.0
        if self.count > 1:
            yield row(*each), 1.0
            yield stack(self._caption("owner"), self._tables("tables")), WITHOUT_SOME_TABLES

    # The arrangements

    def plans(self) -> list[Plan]:
        """The plainest come first."""
        plans = []
        for columns in (columns for columns in range(self.count, 0, -1) if self.count % columns == 0):
            ways: list[tuple[Callable[..., Part | None] | None, Arrangement, float]] = []
            if self.needs.guest:
                ways = [(None, self._beside_a_guest, WITHOUT_SOME_TABLES)]
                ways += [(stack, self._beside_a_guest, 1.0)] if self.count == 1 else []
            else:
                if self.count > 1 and self.needs.tables:
                    ways += [(join, way, 1.0) for join in (stack, row) for way in self._around(None)]
                ways += [(None, way, worth) for tables, worth in self._tables_apart() for way in self._around(tables)]
            plans += [Plan(partial(self._build, columns, join, way), worth) for join, way, worth in ways]
        return sorted(plans, key=lambda plan: -plan.worth)

    def _build(
        self, columns: int, join: Callable[..., Part | None] | None, way: "Arrangement", height: float
    ) -> Part | None:
        return way(self._grid(columns, join, height))

    def _beside_a_guest(self, pictures: Part | None) -> Part | None:
        theme = self.theme
        guest = Leaf("guest", self._between(48, 56) * theme.size, lambda _: 21 * theme.line, 6)
        return row(stack(pictures, self.sliders), guest)

    def _around(self, tables: Part | None) -> list["Arrangement"]:
        sliders, charts, step, folded, low_step = self.sliders, self.charts, self.step, self.folded, self.low_step
        if step:
            step = stack(step, folded)
        else:
            sliders, folded = stack(sliders, folded), None
        strip = row(stack(sliders, charts), step) if charts else stack(sliders, step)
        ways: list[Arrangement] = [
            lambda pictures: row(stack(pictures, sliders), stack(tables, row(charts, step))),
            lambda pictures: row(stack(pictures, sliders, charts), stack(tables, step)),
            lambda pictures: row(pictures, stack(tables, sliders, step, charts)),
            lambda pictures: stack(row(pictures, tables), strip),
        ]
        if tables:
            ways += [
                lambda pictures: row(stack(pictures, tables), stack(sliders, step, charts)),
                lambda pictures: stack(pictures, row(stack(tables, sliders), charts, step)),
                lambda pictures: stack(pictures, row(stack(tables, sliders, charts), step)),
                lambda pictures: stack(pictures, row(stack(tables, charts), stack(sliders, low_step, folded))),
                lambda pictures: stack(pictures, row(stack(tables, sliders, charts, folded), low_step)),
                lambda pictures: stack(pictures, row(stack(tables, charts, folded), stack(sliders, low_step))),
                lambda pictures: row(stack(pictures, sliders), stack(tables, step, charts)),
                lambda pictures: stack(pictures, tables, strip),
                lambda pictures: stack(row(pictures, stack(sliders, charts)), row(tables, step)),
            ]
        return ways


Arrangement = Callable[[Part | None], Part | None]  # puts the other panels around the pictures
