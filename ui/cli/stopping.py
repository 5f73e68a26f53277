"""What a command does on Ctrl+C or SIGTERM."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

SIGNALS = (signal.SIGINT, signal.SIGTERM)


class Stopped(KeyboardInterrupt):
    """A signal has ended the command. As an exception, it lets unfinished files be cleared away."""

    def __init__(self, signal_number: int) -> None:
        self.exit_status = 128 + signal_number


def stop_at_once(signal_number: int) -> None:
    raise Stopped(signal_number)


@contextmanager
def on_signals(handle: Callable[[int], None]) -> Iterator[None]:
    before = {number: signal.signal(number, lambda received, _: handle(received)) for number in SIGNALS}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def signals_held() -> Iterator[list[int]]:
    """Gives the list of the signals that have come. The command stops only at the end of the block."""
    received: list[int] = []
    try:
        with on_signals(received.append):
            yield received
    except BrokenPipeError:  # Ctrl+C also ends the program that reads our output
        if not received:
            raise
    if received:
        raise Stopped(received[0])
