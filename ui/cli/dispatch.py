"""Runs a command, and turns how it ended into an exit status. Each imports only what it needs, to start quickly."""

import sys
from argparse import Namespace
from io import TextIOWrapper

from ui.system import missing_module_advice
from worlds.errors import InputError

DONE, DIFFERS, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130


def run_command(argv: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):  # Windows would write a pipe in a code page that has no λ
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        from ui.cli.arguments import parse

        return _run(parse(argv))
    except InputError as error:
        print(f"tracemaze: {error}", file=sys.stderr)
        return BAD_INPUT
    except ImportError as error:
        if not (advice := missing_module_advice(error)):
            raise
        print(f"tracemaze: {advice}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("tracemaze: stopped.", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:  # the reader has what it wanted, as with `| head`
        sys.stdout = None
        return DONE


def _run(arguments: Namespace) -> int:
    command = arguments.command
    if command is None:
        from ui.cli.window import open_window

        open_window(arguments)
    elif command == "list":
        from ui.cli.catalogue import list_all

        list_all()
    elif command == "check":
        return _check(arguments)
    elif command in ("bandit", "compare"):
        from ui.cli import experiments

        getattr(experiments, command)(arguments)
    else:
        from ui.cli import runs

        getattr(runs, command)(arguments)
    return DONE


def _check(arguments: Namespace) -> int:
    from training.formats.files import write_text
    from training.students.check import check
    from training.students.remote import load_agent
    from ui.cli.common import with_progress
    from ui.text.verdict import verdict

    report = with_progress(check(load_agent(arguments.file), arguments.against, arguments.settings))
    print(verdict(report))
    if arguments.out:
        write_text(arguments.out / "check.txt", verdict(report) + "\n")
    return DONE if report.passed else DIFFERS
