"""Starts child processes alike, and ties their lives to their parent's."""

import ctypes
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing import get_all_start_methods, get_context, parent_process, resource_tracker
from multiprocessing.context import BaseContext, SpawnContext, SpawnProcess
from threading import Lock, Thread
from typing import Any

ENVIRONMENT = {
    "PYTHONSAFEPATH": "1",  # or a signal.py in the current folder would replace Python's own
    "PYTHONHASHSEED": "0",  # or a set of text would have another order in each process
}
_environment_lock = Lock()


@contextmanager
def _child_environment(**more: str) -> Iterator[None]:
    with _environment_lock:
        wanted = ENVIRONMENT | more
        before = {name: os.environ[name] for name in wanted if name in os.environ}
        os.environ.update(wanted)
        try:
            yield
        finally:
            for name in wanted:
                del os.environ[name]
            os.environ.update(before)


class _Process(SpawnProcess):
    """A process that starts with ENVIRONMENT."""

    def start(self) -> None:
        with _child_environment():
            super().start()


class WorkerContext(SpawnContext):
    """The multiprocessing context for all our child processes."""

    Process = _Process

    def __init__(self) -> None:
        if sys.platform != "win32":
            with _child_environment():
                resource_tracker.ensure_running()


def forking_context(modules: list[str]) -> BaseContext:
    """For many short-lived children. Each is a fork of one process that has imported these, where the system can."""
    if "forkserver" not in get_all_start_methods() or getattr(sys, "frozen", False):
        return WorkerContext()
    from multiprocessing import forkserver

    forkserver.set_forkserver_preload(modules)
    with _child_environment(PYTHONPATH=os.pathsep.join(filter(None, sys.path))):  # or it would not find ours
        forkserver.ensure_running()
    return get_context("forkserver")


def die_with(lifeline: Any) -> None:
    """End this process when the other end of a pipe closes, and, whatever it is doing, when its parent dies."""

    def wait() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to answer
    Thread(target=wait, daemon=True).start()
    parent = parent_process()
    assert parent
    _exit_when_ready(parent.sentinel)
    if not parent.is_alive():
        os._exit(0)


def _exit_when_ready(sentinel: int) -> None:
    """The system itself calls the C function that exits, since no Python runs while a C call holds the GIL."""
    if sys.platform == "win32":
        kernel, handle = ctypes.windll.kernel32, ctypes.c_void_p
        this_process, forever, only_once = handle(-1), -1, 8
        kernel.RegisterWaitForSingleObject(
            ctypes.byref(handle()), handle(sentinel), kernel.TerminateProcess, this_process, forever, only_once
        )
    else:
        import fcntl

        libc = ctypes.CDLL(None)
        libc.signal(signal.SIGIO, libc._exit)
        fcntl.fcntl(sentinel, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(sentinel, fcntl.F_SETFL, fcntl.fcntl(sentinel, fcntl.F_GETFL) | os.O_ASYNC)
