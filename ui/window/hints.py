"""Speaks up when a run hides in a corner, diverges or converges."""

from functools import partial

from training.analysis.advice import Advice, Remedy, diverged, hiding
from training.analysis.frames import Frame
from ui.window.app import App
from ui.window.chooser import SetupChooser
from ui.window.transport import Transport


class Hints:
    def __init__(self, app: App, chooser: SetupChooser, transport: Transport) -> None:
        self.app, self.chooser, self.transport = app, chooser, transport
        self._told: set[object] = set()
        app.painters.append(self._paint)
        app.on_new_run.append(self._told.clear)

    def _paint(self, frame: Frame) -> None:
        notice = self.app.notice
        if not frame.halted:
            self._told.discard("halted")
            notice.hide("halted")
        if not frame.at_milestone:
            self._told.discard("converged")
            notice.hide("converged")
        if all(board.goals for board in frame.boards):
            notice.hide("hiding")

        if frame.halted:
            side = max(range(len(frame.boards)), key=lambda index: abs(frame.boards[index].tables.Q).max())
            self._tell("halted", diverged(frame.boards[side], frame.halted), side)
        elif frame.at_milestone and "converged" not in self._told:
            self._told.add("converged")
            done = " and ".join(
                board.algorithm.title for board in frame.boards if board.position.startswith("Converged")
            )
            walk = "Walk the policy" if len(frame.boards) == 1 else "Go on"
            notice.show(f"{done} has converged: no value moves any more.", [(walk, self._walk)], "converged")
        elif (
            "hiding" not in self._told
            and not self.app.session.driving
            and not notice.kind
            and not self.app.lesson_card.kind
        ):
            for side, board in enumerate(frame.boards):
                if advice := hiding(board):
                    self._tell("hiding", advice, side)

    def _walk(self) -> None:
        if len(self.app.frame_shown.boards) == 1:
            self.transport.speed.set_speed(5)
        self.app.session.play()

    def _tell(self, kind: str, advice: Advice, side: int) -> None:
        if kind not in self._told:
            self._told.add(kind)
            choices = [(remedy.label, partial(self._apply, remedy, side)) for remedy in advice.remedies]
            self.app.notice.show(advice.text + " Restart with:" * bool(choices), choices, kind, columns=2)

    def _apply(self, remedy: Remedy, side: int) -> None:
        self.chooser.restart(remedy.applied(self.chooser.current(), side), self.app.session.play)
