"""The run on show and what the user asks of it, with no widgets. Requests are queued, and each leaves a new frame."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf
from time import perf_counter
from typing import Any

from training.analysis.frames import Frame, capture
from training.engine.breakpoints import Breakpoint, at_goal
from training.engine.jobs import Job
from training.engine.loop import FOREVER, Watcher
from training.engine.run import ReplayDiffers, Run
from ui.window.worker import Task, Worker

FRAME_SECONDS = 0.027


@dataclass(frozen=True)
class Destination:
    """Where playing ends, if not when the user pauses it."""

    last_episode: int = FOREVER
    watchers: Sequence[Watcher] = ()
    flat_out: bool = True


class Session:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.frame: Frame = capture(run)
        self.worker = Worker(self._failed)
        self.worker.always_blocks = run.setup.runs_user_code
        self.events: deque[Any] = deque()  # for the window: errors, breakpoints that fired, and functions to call
        self.wake: Callable[[], None] = lambda: None
        self.speed: float = 5
        self.paint_seconds = 0.0  # the window's share of a frame, which playing leaves room for
        self.side = 0  # the agent that the line keys and the explanation follow
        self.driving = False
        self.hand_work = 0  # counts what the user has put into this run
        self.destination: Destination | None = None
        self._clock = 0.0
        self._cancelling = False

    @property
    def playing(self) -> bool:
        return self.destination is not None

    @property
    def waiting(self) -> bool:
        """Whether the step on show needs the driver's next action before it can update."""
        return self.driving and any(board.record and board.record.paused_at is not None for board in self.frame.boards)

    def submit(self, job: Job[Any], key: str | None = None, blocks: bool = False) -> None:
        self.worker.add(Task(self._then_show(job), key, blocks))
        self.wake()

    def tick(self) -> float | None:
        """Do a slice of work. Returns the seconds until there is more, or None if that is up to the user."""
        if self._cancelling and self.worker.cancel():
            self._cancelling = False
            self.worker.add(Task(self._then_show(self.run.seek(min(self.frame.step, self.run.branch.end)))), first=True)
        if not (self.worker.busy or self.events) and self._steps_due():
            self.worker.add(
                Task(self._then_show(self._play_on()), blocks=any(side.may_stall for side in self.run.loop.sides))
            )
        self.worker.work()
        if self.worker.busy or self._steps_due():
            return 0.0
        return self._clock + 1 / self.speed - perf_counter() if self.playing else None

    def cancel(self) -> None:
        self.pause()
        self._cancelling = self.worker.progress is not None
        self.wake()

    def _then_show(self, job: Job[Any]) -> Job[None]:
        yield from job
        if self.driving:
            yield from self._wait_for_driver()
        self.frame = capture(self.run)

    def _failed(self, error: Exception) -> None:
        """Report it, and stand on the last whole step."""
        self.pause()
        self.events.append(error)
        if isinstance(error, ReplayDiffers) and self.run.step == self.run.branch.end:
            self.run.branch.fingerprint = None
        if self.run.stale or self.run.step != self.frame.step:
            self.worker.add(Task(self._recover()), first=True)

    def _recover(self) -> Job[None]:
        try:
            yield from self._then_show(self.run.seek(min(self.run.step, self.run.branch.end)))
        except Exception as error:  # the last frame stays on show; trying again from here could go on for ever
            self.events.append(error)

    def use(self, run: Run) -> None:
        """Put another run on show. Call this from a job."""
        old, self.run = self.run, run
        self.destination, self.side, self.hand_work = None, 0, 0
        self.worker.always_blocks = run.setup.runs_user_code
        old.close()

    # Playing

    def play(self) -> None:
        self.driving = False
        self._clock = perf_counter() - 1 / self.speed
        self.destination = Destination(flat_out=False)
        self.wake()

    def pause(self) -> None:
        self.destination = None

    def _steps_due(self) -> int:
        if not (destination := self.destination):
            return 0
        return (
            FOREVER if destination.flat_out or self.speed == inf else int((perf_counter() - self._clock) * self.speed)
        )

    def _armed(self) -> list[Watcher]:
        return [breakpoint.watcher for breakpoint in self.run.breakpoints if breakpoint.enabled]

    def _play_on(self) -> Job[None]:
        run, destination, due = self.run, self.destination, self._steps_due()
        if not destination or not due:
            return
        yield from run.refresh()
        start, watchers = run.step, [*destination.watchers, *self._armed()]

        def arrived() -> bool:
            loop = run.loop
            at_milestone = loop.at_milestone and run.step > start
            return bool(hit or loop.halted or at_milestone or loop.finished >= destination.last_episode)

        seconds = max(0.006, FRAME_SECONDS - self.paint_seconds)
        hit = run.forward(start + due - 1, destination.last_episode, watchers, seconds)
        if not arrived():
            hit = run.recorded_step(watchers)
        elif run.step > start:
            yield from run.seek(run.step)  # no one knew that this would be the step on show, so it has no record yet
        # A pace that the agent cannot keep is not made up for later.
        self._clock = max(self._clock + (run.step - start) / self.speed, perf_counter() - max(0.1, 0.5 / self.speed))
        if arrived():
            self.pause()
            self._announce(hit)

    def _announce(self, hit: object) -> None:
        if isinstance(hit, Breakpoint):
            self.events.append((hit, self.run.step))

    def rush(self, episodes: int | None = None) -> None:
        """Flat out, for some episodes or else to the next goal."""

        def begin() -> Job[None]:
            self.driving = False
            finished = self.run.loop.finished
            self.destination = Destination(finished + episodes) if episodes else Destination(watchers=[at_goal])
            yield from self._play_on()

        self.submit(begin())

    # Stepping

    def _paused(self, job: Job[Any], key: str | None = None) -> None:
        self.pause()
        self.submit(job, key)

    def _line(self) -> tuple[int | None, int]:
        """The entry that the step on show is paused at, and how many it has."""
        record = self.run.records[self.side] if self.run.records else None
        return (record.paused_at, len(record.entries)) if record else (None, 0)

    def _at_line(self, line: int | None) -> list[int | None]:
        return [line if side == self.side else None for side in range(2)]

    def step(self) -> None:
        def job() -> Job[None]:
            if self._line()[0] is not None and not self.driving:
                yield from self.run.seek(self.run.step)
            else:
                yield from self.run.refresh()
                self._announce(self.run.recorded_step(self._armed()))

        self._paused(job())

    def go_to(self, step: int | Callable[[], int]) -> None:
        def job() -> Job[None]:
            target = step() if callable(step) else step
            yield from self.run.seek(max(0, min(target, self.run.branch.end)))

        self._paused(job(), None if callable(step) else "go to")

    def back(self) -> None:
        self.go_to(lambda: self.run.step - 1)

    def back_an_episode(self) -> None:
        self.go_to(lambda: min(self.run.loop.began, self.run.step - 1))

    def move_line(self, by: int) -> None:
        def job() -> Job[None]:
            self.driving = False
            run, (line, count) = self.run, self._line()
            line = (count - 1 if line is None else line) + by
            if line >= count:
                yield from run.refresh()
                run.recorded_step(pause_at=self._at_line(0))
            elif line >= 0:
                yield from run.seek(run.step, self._at_line(line))
            else:
                yield from run.seek(max(0, run.step - 1))

        self._paused(job())

    def play_backwards(self) -> None:
        """To the latest earlier step on which a breakpoint fires."""

        def job() -> Job[None]:
            origin = self.run.step
            found = yield from self.run.search_back(self._armed())
            yield from self.run.seek(found[0] if found else origin)
            self.events.append((found[1], found[0]) if found else "No breakpoint fires before this step.")

        self._paused(job())

    # Intervening

    def intervene(self, job: Callable[[Run], Job[None]], key: str | None = None, blocks: bool = False) -> None:
        def counted() -> Job[None]:
            branches = len(self.run.other_branches)
            yield from self.run.refresh()
            self.hand_work += 1
            yield from job(self.run)
            if len(self.run.other_branches) > branches:
                self.events.append("This starts a new future. The old one is under Run > Bring back a future.")

        self.submit(counted(), key, blocks)

    def change_setting(self, name: str, value: object) -> None:
        side = self.side
        self.intervene(lambda run: run.change_setting(name, value, side), f"{name} {side}")

    def drive(self, action: int) -> None:
        self.pause()
        self.intervene(lambda run: run.drive(action))

    def set_driving(self, driving: bool) -> None:
        self.driving = driving
        self.go_to(lambda: self.run.step)

    def _wait_for_driver(self) -> Job[None]:
        """Stop the step on show before a′, where its update would use an action that the driver has yet to take."""
        run = self.run
        if run.step + 1 in run.branch.actions:
            return
        pauses: list[int | None] = []
        for record in run.records if run.setup.same_moves else run.records[:1]:
            keys = [entry.line.key for entry in record.entries] if record else []
            needs_driver = record and "choose_next" in keys and not record.entries[keys.index("move")].numbers["ending"]
            pauses.append(keys.index("move") if needs_driver else None)
        if any(pause is not None for pause in pauses):
            yield from run.seek(run.step, pauses)

    def set_breakpoints(self, change: Callable[[list[Breakpoint]], list[Breakpoint]]) -> None:
        def job(run: Run) -> Job[None]:
            run.breakpoints = list(dict.fromkeys(change(run.breakpoints)))
            yield from ()

        self.intervene(job)

    def settle(self) -> None:
        """Finish all that is queued, for a caller that cannot go on without it."""
        while self.worker.busy:
            self.worker.work()
