"""What the window asks of a world's picture."""

from collections.abc import Sequence
from typing import ClassVar

from training.analysis.frames import AgentFrame
from training.engine.sheets import Sheet
from ui.drawing.sketch import Sketch
from ui.drawing.theme import Theme
from ui.drawing.viewstate import Spot, ViewState
from worlds.finite import World

Point = tuple[float, float]


class WorldView:
    """Draws a world with an agent's numbers on it, and says what lies under the pointer.

    A view remembers where it last drew things, and how it is zoomed or scrolled. It needs no display.
    """

    click_acts: ClassVar[bool] = False  # whether a click on an action takes it, even when the user is not driving
    has_history: ClassVar[bool] = True  # whether its values can be asked "Why?", and have updates to list

    def __init__(self, world: World) -> None:
        self.world = world
        self.has_notes = True  # of several pictures of one world, the first speaks for them all

    @classmethod
    def suits(cls, world: World) -> bool:
        raise NotImplementedError

    def keeps(self, world: World) -> bool:
        """Whether this view, zoomed as it is, can go on to draw that world."""
        return world is self.world

    @property
    def aspect(self) -> float:
        """The width that the picture would like, for a height of 1."""
        return 1.5

    def margins(self, theme: Theme) -> tuple[int, int]:
        """The width and the height that it takes besides, for labels and its key."""
        return theme.size, 2 * theme.line

    def draw(self, sketch: Sketch, frame: AgentFrame, viewing: ViewState) -> None:
        """The frame may have no tables at all, and then only the world is drawn."""
        raise NotImplementedError

    def export_size(self, theme: Theme, longest: int) -> tuple[int, int]:
        """The width and height of a picture of the whole world, for a file."""
        width = round(longest * min(1.5, max(0.8, self.aspect)))
        return width, min(longest, round(width / self.aspect) + 3 * theme.line)

    def more_sheets(self, frame: AgentFrame, viewing: ViewState) -> Sequence[Sheet]:
        """What to show beside the agent's own tables."""
        return ()

    # Pointing

    def spot_at(self, x: float, y: float) -> Spot | None:
        return None

    def point_of(self, spot: Spot) -> Point | None:
        """Where a spot was last drawn, if it was."""
        return None

    def beside(self, spot: Spot, down: int, right: int) -> Spot:
        """Where an arrow key takes the pointer."""
        states = self.world.states
        index = min(int(self.world.columns[spot.state]), len(states) - 1)
        state = states[(index + down + right) % len(states)]
        return Spot(state, self.world.actions_of(state)[0])

    def describe(self, frame: AgentFrame, spot: Spot) -> str:
        """What the world itself has to say of a spot, for the status line."""
        return ""

    # Moving about

    def follow(self, spot: Spot) -> None:
        """Bring a spot into view at the next drawing."""

    def zoom(self, factor: float, about: Point | None = None) -> None:
        """About a point, which stays where it is; or else about the agent."""

    def press(self, at: Point) -> bool:
        """A click, which the picture may keep for a control of its own. Says whether it did."""
        return False

    def wheel(self, notches: float, at: Point) -> None:
        self.zoom(1.25**notches, at)

    def pan(self, across: float, down: float) -> None:
        """The picture is dragged by this many pixels."""
