"""One card from its opening to its answer: the guess, the way to the stop, and what the run says there."""

from collections.abc import Callable
from functools import partial

from training.analysis.frames import Frame
from training.analysis.readings import Found
from training.analysis.stop import Stop
from training.engine.jobs import Job
from training.engine.run import Run
from training.engine.setup import Setup
from training.formats.card import Card
from training.formats.lesson import hold, read_at_the_stop, watch_for_stop
from ui.text.answers import Answer, answer_to, check_number
from ui.window.events import Then
from ui.window.playing import Playing
from worlds.errors import InputError


class Sitting:
    """It has no widgets, and calls `changed` when there is something else to show."""

    def __init__(self, card: Card, stop: Stop, setup: Setup, playing: Playing, changed: Callable[[], None]) -> None:
        self.card, self.stop, self.playing, self.changed = card, stop, playing, changed
        self.setup = setup  # of the run that the stop is watching
        self.guess: str | None = None
        self.answer: Answer | None = None
        self._is_waiting = False  # for the run to get to the stop
        self._last_step: int | None = None

    def choose(self, guess: str) -> None:
        """The run plays on to the stop, and the answer comes there."""
        self.guess, self._is_waiting = guess, True
        if not self._has_arrived(self.playing.session.frame):
            self.playing.play()
        self.changed()

    def guess_number(self, typed: str) -> None:
        check_number(typed)
        self.choose(typed)

    def hold_on_arrival(self, run: Run) -> Job[None]:
        """Only then, so that the rest of a step that is half done can be stepped through."""
        if run.setup is self.setup and run.step != self._last_step:
            self._last_step = run.step
            if all(line is None for line in run.pauses):
                yield from hold(self.card, run)

    def look(self, frame: Frame) -> None:
        if self._is_waiting and self._has_arrived(frame):
            self.reveal()
        elif self._is_waiting and frame.at_milestone and not self.playing.on:
            self.playing.play()  # one planner is done, and the stop is yet to come

    def is_within_the_card(self, frame: Frame) -> bool:
        """Whether the run has gone no further than the card's own stop."""
        return self.stop.pauses and (self.stop.step is None or frame.end <= self.stop.step)

    def reveal(self) -> None:
        """Now, with or without a guess."""

        def job(run: Run) -> Job[None]:
            found = yield from read_at_the_stop(self.card, self.stop, run)
            self.playing.session.tell(Then(partial(self._answer, found)))

        self._is_waiting = False
        if self.card.answers_at_its_stop:
            self.playing.pause()
            self.playing.session.request(job, "answer", blocks=True, made_for=self.setup)
        else:
            self._answer({})

    def ask_again(self) -> None:
        if self.card.answers_at_its_stop:
            self.playing.go_to(self.stop.after)
        self._forget()

    def _forget(self) -> None:
        self.guess = self.answer = None
        self._is_waiting = False
        self.changed()

    def follow_a_reset(self, setup: Setup) -> None:
        """The run has begun again, perhaps with other settings or agents, and so has its own stop and answer."""

        def job(run: Run) -> None:
            try:
                self.stop = watch_for_stop(self.card, run, self.stop.after)
            except InputError:  # these agents have no such stop
                self.stop = Stop([], self.stop.after)

        self.setup = setup
        self.playing.session.request(job)
        self._forget()

    def _has_arrived(self, frame: Frame) -> bool:
        step = self.stop.step
        return bool(frame.halted) or (step is not None and frame.step >= step)

    def _answer(self, found: dict[str, Found]) -> None:
        self.answer = answer_to(self.card, self.guess, found)
        self.changed()
