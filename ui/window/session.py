"""The run on show and the queue of requests for it, with no widgets. Each request leaves a new frame."""

from collections import deque
from collections.abc import Callable

from training.analysis.frames import Frame, capture
from training.engine.jobs import Job
from training.engine.playback import ReplayDiffers
from training.engine.run import Run
from training.engine.setup import Setup
from ui.window.events import Event, Failed, Said
from ui.window.worker import Task, Worker

Request = Callable[[Run], Job[object] | None]
DROPPED = "That was meant for the run before this one, so it was left undone."


class Session:
    """A run is known by its setup, which no other run shares."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.frame: Frame = capture(run)
        self.on_show: Setup = run.setup  # the run that the user sees, which lags behind `run` until the next paint
        self.worker = Worker(self._failed)
        self.worker.always_blocks = run.setup.runs_user_code
        self.events: deque[Event] = deque()
        self.wake: Callable[[], None] = lambda: None
        self.on_stop: Callable[[], None] = lambda: None  # after a failure or a change of run
        self.before_showing: list[Request] = []  # what each frame needs besides the job's own work
        self.side = 0  # the agent that the line keys and the explanation follow
        self.hand_work = 0  # counts what the user has put into this run
        self.set_aside: Run | None = None  # stays open when another takes its place, since it will be back
        self._untold: list[Event] = []
        self._cancelling = False

    def request(
        self, work: Request, key: str | None = None, blocks: bool = False, made_for: Setup | None = None
    ) -> None:
        """Work on the run that is on show now. If another has taken its place by then, the request is dropped."""
        made_for = made_for or self.on_show

        def job() -> Job[None]:
            if self.run.setup is made_for:
                yield from work(self.run) or ()
            else:
                self.tell(Said(DROPPED))

        self._queue(Task(self._then_show(job()), key, blocks))

    def prepare(self, job: Job[None], blocks: bool = True) -> None:
        """Work that leaves the run on show alone, such as reading a file. Requests go ahead of it."""
        self._queue(Task(self._then_show(job), None, blocks, can_wait=True))

    def intervene(self, work: Request, key: str | None = None, blocks: bool = False) -> None:
        """A request that changes the run, and so is worth keeping."""

        def counted(run: Run) -> Job[None]:
            branches = len(run.other_branches)
            yield from run.refresh()
            self.hand_work += 1
            yield from work(run) or ()
            if len(run.other_branches) > branches:
                self.tell(Said("The run goes a new way from here. Run > Undo a what-if brings the old way back."))

        self.request(counted, key, blocks)

    def change_setting(self, name: str, value: object, side: int | None = None) -> None:
        side = self.side if side is None else side
        self.intervene(lambda run: run.change_setting(name, value, side), f"{name} {side}")

    def tell(self, event: Event) -> None:
        """Call this from a job."""
        self._untold.append(event)

    def use(self, run: Run) -> None:
        """Put another run on show. Call this from a job."""
        old, self.run = self.run, run
        self.side, self.hand_work = 0, 0
        self.on_stop()
        self.worker.always_blocks = run.setup.runs_user_code
        if old is not self.set_aside:
            old.close()

    def work(self) -> None:
        """Do a slice of what is queued."""
        if self._cancelling and self.worker.cancel():
            self._cancelling = False
            self.worker.add(Task(self._recover(self.frame.step)), first=True)
        self.worker.work()

    def cancel(self) -> None:
        self.on_stop()
        self._cancelling = self.worker.progress is not None
        self.wake()

    def settle(self) -> None:
        """Finish all that is queued, for a caller that cannot go on without it."""
        while self.worker.busy:
            self.work()

    def _queue(self, task: Task) -> None:
        self.worker.add(task)
        self.wake()

    def _then_show(self, job: Job[object]) -> Job[None]:
        try:
            yield from job
            for work in self.before_showing:
                yield from work(self.run) or ()
            self.frame = capture(self.run)
        finally:
            told, self._untold = self._untold, []
            self.events.extend(told)

    def _failed(self, error: Exception) -> None:
        """Report it, and stand on the last whole step."""
        self.on_stop()
        self.events.append(Failed(error))
        if isinstance(error, ReplayDiffers) and self.run.step == self.run.branch.end:
            self.run.branch.fingerprint = None
        if self.run.stale or self.run.step != self.frame.step:
            self.worker.add(Task(self._recover(self.run.step)), first=True)

    def _recover(self, step: int) -> Job[None]:
        try:
            yield from self._then_show(self.run.seek(min(step, self.run.branch.end)))
        except Exception as error:  # the last frame stays on show; trying again from here could go on for ever
            self.events.append(Failed(error))
