"""Ties a child process's life to its parent's."""

import os
import signal
from contextlib import suppress
from threading import Thread
from typing import Any


def die_with(lifeline: Any) -> None:
    """End this process, whatever it is doing, as soon as the other end of a pipe closes or its owner dies."""

    def wait() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to answer
    Thread(target=wait, daemon=True).start()
