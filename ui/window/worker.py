"""Does queued jobs a slice at a time, so that the window stays live while they run."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from threading import Lock, Thread
from time import perf_counter

from training.engine.jobs import Job, Progress

SLICE_SECONDS = 0.025


@dataclass(eq=False)
class Task:
    job: Job[None]
    key: str | None = None  # a waiting task is replaced by a later one with the same key
    blocks: bool = False  # whether it may go for long without yielding
    can_wait: bool = False  # whether later tasks go ahead of it, even once it has begun
    started: float | None = None


class Worker:
    """Slices run on the caller's thread, or on their own where one may block. Only one slice runs at a time."""

    def __init__(self, on_error: Callable[[Exception], None]) -> None:
        self.on_error = on_error
        self.always_blocks = False
        self.progress: Progress | None = None
        self._tasks: deque[Task] = deque()
        self._thread: Thread | None = None
        self._running: Task | None = None
        self._lock = Lock()

    @property
    def in_thread(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    @property
    def busy(self) -> bool:
        return bool(self._tasks) or self.in_thread

    @property
    def waited(self) -> float:
        """Seconds that the current task has been running for."""
        started = next((task.started for task in list(self._tasks)), None)
        return 0.0 if started is None else perf_counter() - started

    def add(self, task: Task, first: bool = False) -> None:
        with self._lock:
            tasks = self._tasks
            place = next((i for i, other in enumerate(tasks) if other.can_wait and not task.can_wait), len(tasks))
            last = tasks[place - 1] if place else None
            if task.key and last and last.key == task.key and last.started is None:
                tasks[place - 1] = task
            else:
                tasks.insert(0 if first else place, task)

    def hold_place(self) -> None:
        """Called by the task under way, so that no later one goes ahead of it any more."""
        with self._lock:
            assert self._running
            self._running.can_wait = False

    def drop_those_that_can_wait(self) -> None:
        with self._lock:
            self._tasks = deque(t for t in self._tasks if not t.can_wait or (t is self._running and self.in_thread))

    def work(self) -> None:
        if self.in_thread or not self._tasks:
            return
        if self.always_blocks or self._tasks[0].blocks:
            self._thread = Thread(target=self._slice, args=(True,), daemon=True)
            self._thread.start()
            self._thread.join(0.008)  # most slices are short, and waiting saves a whole turn of the event loop
        else:
            self._slice(False)

    def _slice(self, may_block: bool) -> None:
        deadline = perf_counter() + SLICE_SECONDS
        while self._tasks and perf_counter() < deadline:
            with self._lock:
                task = self._tasks[0]
                if not may_block and (task.blocks or self.always_blocks):
                    return
                task.started, self._running = task.started or perf_counter(), task
            try:
                self.progress = next(task.job)
            except Exception as error:
                with self._lock:
                    self._tasks.remove(task)
                self.progress = None
                if not isinstance(error, StopIteration):
                    self.on_error(error)

    def cancel(self) -> bool:
        """Drop the task under way, unless it is in the middle of a slice."""
        if self.in_thread:
            return False
        if self._tasks:
            self._tasks.popleft().job.close()
        self.progress = None
        return True
