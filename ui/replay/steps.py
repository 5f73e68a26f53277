"""What the page shows of a step: for each agent, its picture, its tables and its arithmetic."""

from collections.abc import Sequence

from training.analysis.frames import AgentFrame
from training.engine.record import Record
from ui.drawing.curves import agent_labels
from ui.drawing.sketch import Sketch
from ui.drawing.theme import Palette, Theme
from ui.drawing.viewstate import ViewState
from ui.drawing.world_pictures import WorldPictures
from ui.replay.nodes import Node, Nodes
from ui.replay.svg import SvgWriter
from ui.replay.tables import TableSketches
from ui.text.explain import details, numbers_of, purpose, story
from ui.text.numbers import precise
from ui.text.titles import state_of

PICTURE_SIZE = 560  # the least at which `cliff` has a number for each action
WIDEST = 960
TOO_WIDE, NARROW = 640, 400  # a picture that a phone would shrink past reading is also drawn narrow
WIDE_SHAPE = 1.7  # width over height, past which a picture goes above the tables if it would be small beside them
MOST_UPDATES = 12


class StepWriter:
    """Turns one frame after another into nodes. The words are HTML rather than a sketch, so that they wrap."""

    def __init__(self, nodes: Nodes, viewing: ViewState | None, colours: Palette) -> None:
        self.element, self.svg = nodes.element, SvgWriter(nodes)
        self.pictures, self.theme = WorldPictures(viewing, colours, PICTURE_SIZE, WIDEST), Theme(colours)
        self._narrow = WorldPictures(viewing, colours, PICTURE_SIZE, NARROW)
        self._tables: dict[int, TableSketches] = {}

    def step(self, agents: Sequence[AgentFrame]) -> Node:
        versions = [self.pictures.each(agents)]
        first = versions[0][0]
        if first.width > TOO_WIDE:
            versions.append(self._narrow.each(agents))
        shown = zip(agents, agent_labels(agents), zip(*versions))
        sections = [self._agent(side, *own) for side, own in enumerate(shown)]
        shape = "wide" if first.width > WIDE_SHAPE * first.height else "compact"
        return self.element("main", *sections, data_agents=len(agents), data_shape=shape)

    def _agent(self, side: int, agent: AgentFrame, label: str, pictures: Sequence[Sketch]) -> Node:
        element, viewing = self.element, self.pictures.viewing
        sheets = [*agent.tables.shown, *self.pictures.views[side].more_sheets(agent, viewing)]
        tables = self._tables.setdefault(side, TableSketches(self.theme, viewing)).of(agent, sheets)
        return element(
            "section",
            element("div", element("h2", label), element("p", state_of(agent)), class_="caption"),
            element("div", *(self.svg.picture(sketch, agent.world.name) for sketch in pictures), class_="picture"),
            element("div", *self._story(agent), class_="story"),
            element("div", *(self.svg.picture(sketch, title) for title, sketch in tables), class_="tables"),
            element("div", self._pseudocode(agent), *self._updates(agent.record), class_="arithmetic"),
        )

    def _story(self, agent: AgentFrame) -> list[Node]:
        if agent.record is None:
            return [self.element("p", text) for text in (purpose(agent), agent.algorithm.summary)]
        told = story(agent.record)
        parts = told.formula.split(" = ", 2)  # where it must wrap, it does so between its symbols and its numbers
        formula = [" = ".join(parts[:2]), *(f" = {numbers}" for numbers in parts[2:])]
        return [
            self.element("p", f"{told.happened} {told.why}".strip()),
            self.element("p", *(self.element("span", part) for part in formula), class_="formula"),
            self.element("p", f"{told.result} {agent.halted or ''}".strip()),
        ]

    def _pseudocode(self, agent: AgentFrame) -> Node:
        element, record, rows = self.element, agent.record, []
        ran = record.latest if record else {}
        for line in agent.algorithm.pseudocode_for(agent.settings):
            numbers = numbers_of(ran[line.key], record.world) if record and line.key in ran else ""
            kind = "ran" if line.key in ran else "idle"
            rows.append(element("li", element("span", line.code), element("span", numbers), class_=kind))
        return element("ol", *rows, class_="pseudocode")

    def _updates(self, record: Record | None) -> list[Node]:
        if record is None:
            return []
        element, listing = self.element, details(record)
        if not listing.rows:
            return [element("details", element("summary", "This step's numbers"), element("p", "Nothing was updated."))]
        rows = [element("tr", *(element("th", name) for name in listing.header))]
        for row in listing.rows[:MOST_UPDATES]:
            rows.append(element("tr", *(element("td", c if isinstance(c, str) else precise(c)) for c in row)))
        rest = len(listing.rows) - MOST_UPDATES
        note = f"And {rest:,} more. {listing.caption}" if rest > 0 else listing.caption
        return [
            element("details", element("summary", "This step's numbers"), element("table", *rows), element("p", note))
        ]
