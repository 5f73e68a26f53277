"""The frame that is on the screen, and who wants to know when it changes."""

from collections.abc import Callable

from training.analysis.frames import AgentFrame, Frame
from ui.window.session import Session


class Shown:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.frame: Frame = session.frame
        self.painters: list[Callable[[Frame], None]] = []
        self.on_new_run: list[Callable[[], None]] = []
        self.out_of_date = True

    @property
    def side(self) -> int:
        return min(self._session.side, len(self.frame.agents) - 1)

    @property
    def agent(self) -> AgentFrame:
        """The one that the sliders and the explanation follow."""
        return self.frame.agents[self.side]

    @property
    def is_behind(self) -> bool:
        return self.frame is not self._session.frame

    def repaint(self) -> None:
        self.out_of_date = True
        if not self._session.worker.busy:
            self._session.wake()

    def catch_up(self) -> None:
        frame, previous = self._session.frame, self.frame
        self.frame, self.out_of_date, self._session.on_show = frame, False, frame.setup
        if frame.setup is not previous.setup:
            for hook in self.on_new_run:
                hook()
        for painter in self.painters:
            painter(frame)
