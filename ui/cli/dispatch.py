"""Runs a command, and turns how it ended into an exit status. Each imports only what it needs, to start quickly."""

import errno
import os
import sys
from argparse import Namespace
from io import TextIOWrapper
from pathlib import Path

from ui.cli.stopping import Stopped, on_signals, stop_at_once
from ui.system import missing_module_advice
from worlds.errors import InputError

DONE, DIFFERS, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130


def run_command(argv: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):  # Windows would write a pipe in a code page that has no λ
            stream.reconfigure(encoding="utf-8", errors="replace")
    status = DONE
    try:
        try:
            status = _status_of(argv)
        finally:
            if sys.stdout:
                sys.stdout.flush()  # here, since a closed pipe could not be caught as Python ends
    except OSError as error:
        if not _is_closed_pipe(error):
            raise
        # The reader has what it wanted, as with `| head`. What is still in the buffer goes nowhere.
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), sys.stdout.fileno())
    return status


def _is_closed_pipe(error: OSError) -> bool:
    as_windows_says_it = error.errno == errno.EINVAL and error.filename is None and os.name == "nt"
    return isinstance(error, BrokenPipeError) or as_windows_says_it


def _status_of(argv: list[str]) -> int:
    try:
        from ui.cli.arguments import parse

        with on_signals(stop_at_once):
            return _run(parse(argv))
    except InputError as error:
        print(f"tracemaze: {error}", file=sys.stderr)
        return BAD_INPUT
    except ImportError as error:
        if not (advice := missing_module_advice(error)):
            raise
        print(f"tracemaze: {advice}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt as stop:
        print("tracemaze: stopped.", file=sys.stderr)
        return stop.exit_status if isinstance(stop, Stopped) else INTERRUPTED


def _run(arguments: Namespace) -> int:
    command = arguments.command
    if command is None:
        from ui.cli.window import open_window

        open_window(arguments)
    elif command == "list":
        from ui.cli.catalogue import list_all

        list_all()
    elif command == "check":
        from ui.cli.check import check

        return DONE if check(arguments) else DIFFERS
    elif command == "bandit":
        from ui.cli.bandit import bandit

        bandit(arguments)
    elif command == "figure":
        from ui.cli.figure import figure

        figure(arguments)
    elif command == "compare":
        from ui.cli.experiments import compare

        compare(arguments)
    else:
        from training.engine.jobs import calm_the_collector
        from ui.cli import runs

        calm_the_collector()
        getattr(runs, command)(arguments)
    return DONE
