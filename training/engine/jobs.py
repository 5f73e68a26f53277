"""Long work is a generator that yields its progress, so the window and the commands can both show and cancel it."""

import gc
from collections.abc import Generator
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Progress(NamedTuple):
    doing: str
    done: float
    total: float | None = None


Job = Generator[Progress, None, T]


def calm_the_collector() -> None:
    """A large map is hundreds of thousands of small lists, and at its default pace the collector stalls on them."""
    gc.set_threshold(200_000, 10, 20)


def finish(job: Job[T]) -> T:
    """Do all of a job at once."""
    while True:
        try:
            next(job)
        except StopIteration as stop:
            return stop.value
