"""Speaks up when a run hides in a corner, diverges, converges, or cannot be replayed."""

from dataclasses import replace
from functools import partial

from training.analysis.advice import Advice, Remedy, diverged, hiding
from training.analysis.frames import Frame
from training.engine.run import Run, play_again
from training.students.stored import is_stand_in
from ui.drawing.curves import agent_labels
from ui.panels.banner import Banner
from ui.window.chooser import SetupChooser
from ui.window.events import Then
from ui.window.lessons import Lessons
from ui.window.playing import Playing
from ui.window.session import Session
from ui.window.shown import Shown
from ui.window.transport import Transport


class Hints:
    def __init__(
        self, shown: Shown, session: Session, playing: Playing, notice: Banner, lessons: Lessons,
        chooser: SetupChooser, transport: Transport,
    ) -> None:  # fmt: skip
        self.shown, self.session, self.playing, self.notice = shown, session, playing, notice
        self.lessons, self.chooser, self.transport = lessons, chooser, transport
        self._told: set[str] = set()
        self._opened = session.run.setup, 0  # the run, and the step at which it ended when it was opened
        session.before_showing.append(self._look_over)
        shown.painters.append(self._paint)
        shown.on_new_run.append(self._told.clear)

    def _look_over(self, run: Run) -> None:
        """A saved run may have diverged with nothing to halt it, so its last step's tables are checked."""
        if run.setup is not self._opened[0]:
            self._opened = run.setup, run.branch.end
        if 0 < run.step == self._opened[1] and not run.stale:
            run.loop.check_values()

    def _is_news(self, kind: str, holds: object) -> bool:
        """Whether something has just come about. Its banner goes when it no longer holds."""
        if not holds:
            self._told.discard(kind)
            self.notice.hide(kind)
        news = bool(holds) and kind not in self._told
        if news:
            self._told.add(kind)
        return news

    def _paint(self, frame: Frame) -> None:
        if all(agent.standing.goals for agent in frame.agents):
            self.notice.hide("hiding")
        if self._is_news("lost", frame.lost_until and not is_stand_in(frame.setup)):
            self._tell_of_lost_history(frame)
        if self._is_news("halted", frame.halted):
            side = next(side for side, agent in enumerate(frame.agents) if agent.halted)
            self._advise("halted", diverged(frame.agents[side], frame.halted or ""), side)
        sitting = self.lessons.sitting
        if self._is_news("converged", frame.at_milestone) and not (sitting and sitting.is_within_the_card(frame)):
            self._tell_of_convergence(frame)
        if "hiding" not in self._told and not (self.playing.driving or self.notice.kind or sitting):
            for side, agent in enumerate(frame.agents):
                if advice := hiding(agent):
                    self._told.add("hiding")
                    self._advise("hiding", advice, side)

    def _tell_of_convergence(self, frame: Frame) -> None:
        done = [name for name, agent in zip(agent_labels(frame.agents), frame.agents) if agent.standing.converged]
        text = f"{' and '.join(done)} {'has' if len(done) == 1 else 'have'} converged: no value moves any more."
        self.notice.show(text, [("Walk the policy" if len(frame.agents) == 1 else "Go on", self._walk)], "converged")

    def _walk(self) -> None:
        if len(self.shown.frame.agents) == 1:
            self.transport.lend_speed(5)
        self.playing.play()

    def _advise(self, kind: str, advice: Advice, side: int) -> None:
        """A halted run goes on with its remedy, where that can be had in the middle of a run."""
        algorithm = self.shown.frame.agents[side].algorithm
        names = [name for remedy in advice.remedies for name in remedy.settings]
        goes_on = kind == "halted" and all(algorithm.setting(name).live for name in names)
        choices = [(r.label, partial(self._go_on if goes_on else self._restart, r, side)) for r in advice.remedies]
        lead = "" if not choices else " Go on with:" if goes_on else " Restart with:"
        self.notice.show(advice.text + lead, choices, kind, columns=2)

    def _go_on(self, remedy: Remedy, side: int) -> None:
        for name, value in remedy.settings.items():
            self.session.change_setting(name, value, side)
        self.playing.play()

    def _restart(self, remedy: Remedy, side: int) -> None:
        self.chooser.restart(remedy.applied(self.chooser.current(), side), self.playing.play)

    def _tell_of_lost_history(self, frame: Frame) -> None:
        self.notice.show(
            f"Today's code does not replay this run as it went, so the steps before {frame.lost_until:,} are "
            "unavailable, but for the few whose tables were stored. The run can go on from there.",
            [("Run it again", self._run_again)],
            "lost",
        )

    def _run_again(self) -> None:
        def job(run: Run) -> None:
            again = partial(play_again, replace(run.setup), run.branch, run.breakpoints)
            self.session.tell(Then(partial(self.chooser.replace_run, again)))

        self.session.request(job)
