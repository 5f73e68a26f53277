"""Long work is a generator that yields its progress, so the window and the commands can both show and cancel it."""

from collections.abc import Generator
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Progress(NamedTuple):
    doing: str
    done: float
    total: float | None = None


Job = Generator[Progress, None, T]


def finish(job: Job[T]) -> T:
    """Do all of a job at once."""
    while True:
        try:
            next(job)
        except StopIteration as stop:
            return stop.value
