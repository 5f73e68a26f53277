"""A row of slot machines, each with its estimate and with whatever decided the last pull."""

from collections.abc import Sequence

import numpy as np

from agents.bandits.action_value import ActionValue
from agents.bandits.book import Estimator
from agents.bandits.gradient import Gradient
from agents.description import Table
from agents.facts import Scores
from training.analysis.frames import AgentFrame
from training.engine.pulling import true_means
from training.engine.sheets import Numbers, Sheet
from ui.drawing.sketch import Sketch
from ui.drawing.theme import Theme
from ui.drawing.views.base import Point, WorldView
from ui.drawing.views.machines import MachinesDrawing
from ui.drawing.viewstate import Spot, ViewState
from ui.text.numbers import counted, precise
from worlds.finite import World
from worlds.slots import Slots
from worlds.testbed import NormalArms

NARROWEST = 3.2  # a machine's width, in sizes of text
AXIS = 2.2
SCORE, TRUE_CHANCE = Table("score", "score", "counts"), Table("true", "true", "counts")


class SlotsView(WorldView):
    click_acts = True
    has_history = False

    world: Slots

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._first = 0.0
        self._wanted: int | None = None
        self._shown, self._left, self._width = range(0), 0.0, 1.0

    @classmethod
    def suits(cls, world: World) -> bool:
        return isinstance(world, Slots)

    @property
    def aspect(self) -> float:
        return 2.4

    def export_size(self, theme: Theme, longest: int) -> tuple[int, int]:
        return min(4000, max(longest, 60 * len(self.world.actions))), longest * 5 // 9

    def draw(self, sketch: Sketch, frame: AgentFrame, viewing: ViewState) -> None:
        theme, arms = sketch.theme, len(self.world.actions)
        room = max(1.0, sketch.width - AXIS * theme.size - 4)
        count = max(1, min(arms, int(room / (NARROWEST * theme.small))))
        if self._wanted is not None and not 0 <= self._wanted - round(self._first) < count:
            self._first = self._wanted - count // 2
        self._first, self._wanted = max(0, min(self._first, arms - count)), None
        self._shown, self._width = (
            range(round(self._first), round(self._first) + count),
            min(room / count, 10.0 * theme.size),
        )
        self._left = AXIS * theme.size + (room - count * self._width) / 2
        MachinesDrawing(sketch, frame, viewing, self.world).draw(self._shown, self._left, self._width)

    def more_sheets(self, frame: AgentFrame, viewing: ViewState) -> Sequence[Sheet]:
        ranked = frame.record and frame.record.first(Scores)
        scores = ranked.scores[None] if ranked else np.full((1, len(self.world.actions)), -np.inf)
        sheets = [] if issubclass(frame.algorithm, Gradient | ActionValue) else [Numbers(SCORE, scores)]
        if viewing.true_chances:
            sheets.append(Numbers(TRUE_CHANCE, true_means(self.world, frame.tables)[None]))
        return sheets

    def spot_at(self, x: float, y: float) -> Spot | None:
        column = int((x - self._left) // self._width)
        return Spot(0, self._shown[column]) if 0 <= column < len(self._shown) else None

    def beside(self, spot: Spot, down: int, right: int) -> Spot:
        return Spot(0, ((spot.action or 0) + down + right) % len(self.world.actions))

    def describe(self, frame: AgentFrame, spot: Spot) -> str:
        arm = spot.action or 0
        own = {sheet.table.attribute: sheet.at(0, arm) for sheet in frame.tables.numbers}
        pulls = counted(int(own["pulls"]), "pull")
        if issubclass(frame.algorithm, Gradient):
            known = f"{pulls}. Its preference is {precise(own['H'], 10)}, and its chance {precise(own['pi'], 10)}"
        elif issubclass(frame.algorithm, Estimator):
            known = f"{pulls}. Its Q is {precise(own['Q'], 10)}"
        else:
            wins, normal = own["wins"], isinstance(self.world, NormalArms)
            paid, total = (
                (precise(wins), precise(wins + 1)) if normal else (counted(int(wins), "win"), f"{wins + 1:,.0f}")
            )
            mean = f"{total} / {own['pulls'] + 1:,.0f} = {precise(own['mean'], 10)}"
            known = f"{paid} in {pulls}. With one pretend pull that paid 1, its mean is {mean}"
        return f"Arm {arm + 1}: {known}. Click to pull it."

    def follow(self, spot: Spot) -> None:
        self._wanted = spot.action

    def wheel(self, notches: float, at: Point) -> None:
        self._first -= 3 * notches
