"""Playing, stepping and driving: the requests that move through the run, with no widgets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf
from time import perf_counter

from agents.facts import Move, NextChoice
from training.engine.breakpoints import Breakpoint, at_goal
from training.engine.jobs import Job
from training.engine.loop import FOREVER, Watcher
from training.engine.run import Run
from ui.window.events import BreakpointHit, Said
from ui.window.session import Request, Session

FRAME_SECONDS = 0.027


@dataclass(frozen=True)
class Destination:
    """Where playing ends, if not when the user pauses it."""

    last_episode: int = FOREVER
    last_step: int = FOREVER
    watchers: Sequence[Watcher] = ()
    flat_out: bool = True


class Playing:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.speed: float = 5
        self.paint_seconds = 0.0  # the window's share of a frame, which playing leaves room for
        self.driving = False
        self.destination: Destination | None = None
        self.seconds_played = 0.0  # on steps not taken before, in all runs
        self._clock = self._last_played = 0.0
        session.on_stop = self.pause
        session.before_showing.append(self._wait_for_driver)

    @property
    def on(self) -> bool:
        return self.destination is not None

    @property
    def waiting(self) -> bool:
        """Whether the step on show needs the driver's next action before it can update."""
        records = (agent.record for agent in self.session.frame.agents)
        return self.driving and any(record and record.paused_at is not None for record in records)

    def tick(self) -> float | None:
        """Do a slice of work. Returns the seconds until there is more, or None if that is up to the user."""
        session = self.session
        if not (session.worker.busy or session.events) and self._steps_due():
            stalls = any(side.may_stall for side in session.run.loop.sides)
            session.request(self._play_on, blocks=stalls, made_for=session.run.setup)
        session.work()
        if session.worker.busy or self._steps_due():
            return 0.0
        return self._clock + 1 / self.speed - perf_counter() if self.on else None

    def play(self) -> None:
        self._set_out(Destination(flat_out=False))
        self._clock = perf_counter() - 1 / self.speed
        self.session.wake()

    def pause(self) -> None:
        self.destination = None

    def _set_out(self, destination: Destination) -> None:
        self.driving, self.destination, self._last_played = False, destination, perf_counter()

    def _steps_due(self) -> int:
        if not (destination := self.destination):
            return 0
        if destination.flat_out or self.speed == inf:
            return FOREVER
        return int((perf_counter() - self._clock) * self.speed)

    def _play_on(self, run: Run) -> Job[None]:
        destination, due = self.destination, self._steps_due()
        if not destination or not due:
            return
        yield from run.refresh()
        start, end, watchers = run.step, run.branch.end, [*destination.watchers, *_armed(run)]

        def arrived() -> bool:
            loop = run.loop
            at_milestone = loop.at_milestone and run.step > start and destination.last_step == FOREVER
            at_the_end = loop.finished >= destination.last_episode or run.step >= destination.last_step
            return bool(hit or loop.halted or at_milestone or at_the_end)

        seconds = max(0.006, FRAME_SECONDS - self.paint_seconds)
        hit = run.forward(min(start + due, destination.last_step) - 1, destination.last_episode, watchers, seconds)
        if not arrived():
            yield from run.refresh()
            hit = run.recorded_step(watchers)
        elif run.step > start:
            yield from run.seek(run.step)  # no one knew that this would be the step on show, so it has no record yet
        now = perf_counter()
        if run.step > end:
            self.seconds_played += now - self._last_played
        self._last_played = now
        # A pace that the agent cannot keep is not made up for later.
        self._clock = max(self._clock + (run.step - start) / self.speed, now - max(0.1, 0.5 / self.speed))
        if arrived():
            self.pause()
            self._announce(hit, run)

    def _announce(self, hit: object, run: Run) -> None:
        if isinstance(hit, Breakpoint):
            self.session.tell(BreakpointHit(hit, run.step))

    def _rush(self, destination: Callable[[Run], Destination]) -> None:
        def begin(run: Run) -> Job[None]:
            self._set_out(destination(run))
            yield from self._play_on(run)

        self.session.request(begin)

    def rush(self, episodes: int | None = None) -> None:
        """Flat out, for some episodes or else to the next goal."""
        self._rush(
            lambda run: Destination(run.loop.finished + episodes) if episodes else Destination(watchers=[at_goal])
        )

    def rush_to(self, step: int) -> None:
        """To any step, also one not yet taken."""
        if step <= self.session.frame.end:
            self.go_to(step)
        else:
            self.go_to(lambda run: run.branch.end)
            self._rush(lambda run: Destination(last_step=step))

    # Stepping

    def _paused(self, work: Request, key: str | None = None) -> None:
        self.pause()
        self.session.request(work, key)

    def _line(self, run: Run) -> tuple[int | None, int]:
        """The entry that the step on show is paused at, and how many it has."""
        record = run.records[self.session.side] if run.records else None
        return (record.paused_at, len(record.entries)) if record else (None, 0)

    def _at_line(self, line: int | None) -> list[int | None]:
        return [line if side == self.session.side else None for side in range(len(self.session.frame.agents))]

    def step(self) -> None:
        def job(run: Run) -> Job[None]:
            if run.step < run.lost_until:
                yield from run.seek(run.step + 1)
            elif self._line(run)[0] is not None and not self.driving:
                yield from run.seek(run.step)
            else:
                yield from run.refresh()
                self._announce(run.recorded_step(_armed(run)), run)

        self._paused(job)

    def go_to(self, step: int | Callable[[Run], int]) -> None:
        def job(run: Run) -> Job[None]:
            yield from run.seek(max(0, min(step(run) if callable(step) else step, run.branch.end)))

        self._paused(job, None if callable(step) else "go to")

    def back(self) -> None:
        self.go_to(lambda run: run.step - 1)

    def back_an_episode(self) -> None:
        self.go_to(lambda run: min(run.loop.began, run.step - 1))

    def move_line(self, by: int) -> None:
        def job(run: Run) -> Job[None]:
            self.driving = False
            line, count = self._line(run)
            line = (count - 1 if line is None else line) + by
            if line >= count:
                yield from run.refresh()
                run.recorded_step(pause_at=self._at_line(0))
            elif line >= 0:
                yield from run.seek(run.step, self._at_line(line))
            else:
                yield from run.seek(max(0, run.step - 1))

        self._paused(job)

    def play_backwards(self) -> None:
        """To the latest earlier step on which a breakpoint fires."""

        def job(run: Run) -> Job[None]:
            origin = run.step
            found = yield from run.search_back(_armed(run))
            yield from run.seek(found[0] if found else origin)
            if found:
                self._announce(found[1], run)
            else:
                self.session.tell(Said("No breakpoint fires before this step."))

        self._paused(job)

    # Driving

    def drive(self, action: int) -> None:
        self.pause()
        self.session.intervene(lambda run: run.drive(action))

    def drive_nth(self, index: int) -> None:
        """Among the actions of the state that the agent is in by then, since keys can come faster than frames."""

        def job(run: Run) -> Job[None]:
            side = run.loop.sides[0]
            for action in side.world.actions_of(side.standing().acts_from or 0)[index : index + 1]:
                yield from run.drive(action)

        self.pause()
        self.session.intervene(job)

    def set_driving(self, driving: bool) -> None:
        self.driving = driving
        self.go_to(lambda run: run.step)

    def _wait_for_driver(self, run: Run) -> Job[None]:
        """Stop the step on show before a′, where its update would use an action that the driver has yet to take."""
        if not self.driving or run.step + 1 in run.branch.actions:
            return
        pauses: list[int | None] = []
        for record in run.records if run.setup.same_moves else run.records[:1]:
            move = record and record.first(Move)
            needs_driver = record and move and not move.ending and record.line_of(NextChoice) is not None
            pauses.append(record.line_of(Move) if record and needs_driver else None)
        if any(pause is not None for pause in pauses) and pauses != run.pauses[: len(pauses)]:
            yield from run.seek(run.step, pauses)


def _armed(run: Run) -> list[Watcher]:
    return [breakpoint.watcher for breakpoint in run.breakpoints if breakpoint.enabled]
