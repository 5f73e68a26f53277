"""The step on show: what happened and its formula, and then the whole pseudocode with each line's numbers."""

from collections.abc import Callable, Mapping, Sequence
from math import ceil
from typing import NamedTuple

from training.analysis.frames import AgentFrame
from ui.drawing.sketch import Sketch
from ui.drawing.theme import Theme
from ui.text.explain import numbers_of, purpose, story

WAITING = "Waiting for a′: the update needs the action that you take next."
HOW_TO_START = "Press Play or Space to watch, or the Right key for one step."
PAD = 8
SMALLEST_SIZE = 8
MOST_LINES = 14  # that room is made for; longer pseudocode scrolls
# In sizes of the text: the usual lengths of a sentence, a formula and a line's numbers.
SENTENCE, FORMULA, NUMBERS = 46, 34, 17
LEADING, LEAST_ROW, ROOMY_ROW = 1.35, 1.2, 1.9
STORY_SHARE = 0.42  # of the width, where the story stands beside the pseudocode
NARROWEST_STORY = 16  # in sizes of the text


class StepNeeds(NamedTuple):
    """The room that a step's explanation takes. It is the same for every step, so nothing jumps while playing."""

    size: int
    lines: int
    code: float  # the width of the longest line
    named: bool  # whether the agent's name heads it

    @classmethod
    def of(cls, agents: Sequence[AgentFrame], theme: Theme, named: bool) -> "StepNeeds":
        listings = [agent.algorithm.pseudocode_for(agent.settings) for agent in agents]
        code = max((theme.measure(line.code, theme.size, False) for lines in listings for line in lines), default=0)
        return cls(theme.size, min(MOST_LINES, max(map(len, listings))), min(code, 28 * theme.size), named)

    @property
    def width(self) -> float:
        return self.code + NUMBERS * self.size + 3 * PAD

    @property
    def least_width(self) -> float:
        """The longest lines are then set in smaller text, or have their numbers beneath them."""
        return min(0.76 * self.width, 30 * self.size)

    def story_height(self, width: float) -> float:
        room = (width - 2 * PAD) / self.size
        lines = ceil(2 * SENTENCE / room + 0.5) + min(2, ceil(FORMULA / room)) + self.named
        return lines * round(LEADING * self.size) + PAD

    def code_height(self, comfort: float = 0) -> float:
        return self.lines * ceil((LEAST_ROW + 0.2 * comfort) * self.size) + PAD

    @property
    def width_abreast(self) -> int:
        """With the story beside the pseudocode, which takes less height."""
        return ceil(self.least_width + NARROWEST_STORY * self.size)

    def story_width(self, width: float) -> float:
        """Beside the pseudocode, which is served first."""
        return min(STORY_SHARE * width, max(NARROWEST_STORY * self.size, width - 0.92 * self.width))

    def height(self, width: float, comfort: float = 0) -> float:
        stacked = self.story_height(width) + self.code_height(comfort)
        if width < self.width_abreast:
            return stacked
        return min(stacked, max(self.story_height(self.story_width(width)), self.code_height(comfort)))


class Passage(NamedTuple):
    text: str
    colour: str
    bold: bool = False
    is_formula: bool = False


class StepDrawing:
    """`owner` is the agent's name in its colour, where there are several agents.

    `long_lines` gathers, from step to step, the lines that have needed a second row, so that the rest stay in place.
    """

    def __init__(
        self, sketch: Sketch, agent: AgentFrame, long_lines: list[str], waiting: bool, owner: Passage | None
    ) -> None:
        self.sketch, self.agent, self.long_lines, self.waiting, self.owner = sketch, agent, long_lines, waiting, owner
        self.needs = StepNeeds.of([agent], sketch.theme, bool(owner))
        self.theme, self.colours, self.record = sketch.theme, sketch.colours, agent.record
        self.lines = agent.algorithm.pseudocode_for(agent.settings)

    def draw(self, rows_in_view: Callable[[int, int, int | None], range]) -> None:
        sketch, needs = self.sketch, self.needs
        usual, most = needs.story_height(sketch.width), sketch.height - needs.code_height()
        if sketch.width >= needs.width_abreast and usual > most:
            left, top = needs.story_width(sketch.width), 3.0
            self._story(left, sketch.height)
            sketch.line(0, (left, PAD, left, sketch.height - PAD), self.colours.rule)
        else:
            # The pseudocode starts at the same height on most steps, so that it does not jump while playing.
            left, top = 0, max(self._story(sketch.width, most) + 2, min(usual, most))
            sketch.line(0, (PAD, top - 1, sketch.width - PAD, top - 1), self.colours.rule)
        self._pseudocode(left, top + 1, rows_in_view)

    # The story

    def _passages(self) -> list[Passage]:
        record, colours = self.record, self.colours
        heading = [self.owner] if self.owner else []
        if record is None:
            return [
                *heading,
                Passage(purpose(self.agent), colours.ink, True),
                Passage(HOW_TO_START, colours.ink),
                Passage(self.agent.algorithm.summary, colours.faint),
            ]
        if record.paused_at is not None and not self.waiting:
            return heading
        told = story(record)
        return [
            *heading,
            Passage(f"{told.happened} {told.why}", colours.ink),
            Passage(WAITING if self.waiting else told.formula, colours.accent, True, True),
            Passage(told.result, colours.ink),
        ]

    def _story(self, width: float, height: float) -> float:
        """In the largest text that fits. Returns where it ends."""
        passages = self._passages()
        for size in range(self.theme.size, min(self.theme.size, SMALLEST_SIZE) - 1, -1):
            trial, y = Sketch(self.theme, round(width), self.sketch.height), 3.0
            for passage in passages:
                parts, own_size = [passage.text], size
                if passage.is_formula:
                    parts, own_size = self._formula(passage.text, width, size)
                for part in parts:
                    y = trial.paragraph(PAD, y, part, passage.colour, own_size, passage.bold)
            if y <= height:
                break
        for group, shapes in trial.groups.items():
            self.sketch.groups[group] += shapes
        return y

    def _formula(self, formula: str, width: float, size: int) -> tuple[list[str], int]:
        """On one line if it can be, or else with the numbers beneath the symbols."""
        theme, room, least, parts = self.theme, width - 3 * PAD, round(0.87 * size), [formula]
        if theme.measure(formula, least, True) > room and formula.count(" = ") > 1:
            name, symbols, numbers = formula.split(" = ", 2)
            parts = [f"{name} = {symbols}", f"= {numbers}"]
        largest = size + 2 if len(parts) == 1 else size
        return parts, max(least, min(theme.fitted(part, room, largest, True) for part in parts))

    # The pseudocode

    def _pseudocode(self, left: float, top: float, rows_in_view: Callable[[int, int, int | None], range]) -> None:
        sketch, theme, record, lines = self.sketch, self.theme, self.record, self.lines
        ran, keys = record.latest if record else {}, [line.key for line in lines]
        numbers = {key: numbers_of(entry, record.world) for key, entry in ran.items() if key in keys} if record else {}
        current = record.shown[-1].line.key if record and record.paused_at is not None and record.shown else None
        x, width, room = left + PAD, sketch.width - left - 2 * PAD, sketch.height - top - 2
        wrapped = self._wrap(numbers, width, int(room / (LEAST_ROW * theme.small)) - len(lines))
        row = room / max(1, min(len(lines), MOST_LINES) + len(wrapped))
        row = min(max(LEAST_ROW * SMALLEST_SIZE, row), ROOMY_ROW * theme.size)
        size, capacity = min(theme.size, round(row / LEAST_ROW)), int(room / row + 0.01) - len(wrapped)
        for index in rows_in_view(len(lines), max(1, capacity), keys.index(current) if current in keys else None):
            line, y = lines[index], round(top + row / 2)
            own, height = numbers.get(line.key, ""), 2 * row if line.key in wrapped else row
            if line.key == current:
                sketch.rectangle(0, (left + 2, top, sketch.width, top + height), self.colours.lit)
            ink = self.colours.ink if line.key in ran else self.colours.faint
            if line.key in wrapped:
                self._text(1, x, y, line.code, ink, size, width)
                self._text(2, x + 2 * size, round(y + 0.9 * row), own, self.colours.accent, size, width - 2 * size)
            else:
                self._line(x, y, line.code, ink, own, size, width)
            top += height

    def _wrap(self, numbers: Mapping[str, str], width: float, spare_rows: int) -> list[str]:
        """The lines whose numbers go beneath them, since the two would be too small side by side."""
        theme, long_lines = self.theme, self.long_lines
        for line in self.lines:
            is_new = line.key in numbers and line.key not in long_lines
            if is_new and theme.measure(line.code + numbers[line.key], theme.small, False) > width - 2 * PAD:
                long_lines.append(line.key)
        return long_lines[: max(0, spare_rows)]

    def _line(self, x: float, y: float, code: str, ink: str, numbers: str, size: int, width: float) -> None:
        """The numbers stand in a column. Long ones move left as far as the code lets them, and then both shrink."""
        theme = self.theme
        if numbers:
            size = theme.fitted(code + numbers, width - 2 * PAD, size)
        self._text(1, x, y, code, ink, size, width)
        if numbers:
            column = min(self.needs.code + 2 * PAD, width - theme.measure(numbers, size, False))
            start = max(column, min(width, theme.measure(code, size, False)) + PAD)
            self._text(2, x + start, y, numbers, self.colours.accent, size, width - start + 1)

    def _text(self, layer: int, x: float, y: float, text: str, colour: str, size: int, width: float) -> None:
        if text and width > size:
            size = self.theme.fitted(text, width, size)
            self.sketch.text(layer, x, y, self.theme.cut(text, width, size), colour, size, "w")
