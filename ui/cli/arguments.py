"""The command line's grammar. The settings' flags come from the agents' own descriptions."""

from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from agents.description import Setting
from agents.registry import ALGORITHMS, name_for
from training.analysis.measures import MEASURES
from training.engine.setup import SEED
from training.students.foreign import OWN_SEEDS
from training.students.reading.names import setup_role
from ui import VERSION
from worlds.errors import InputError, nearest
from worlds.testbed import ARM_MEAN_HELP, DRIFT_HELP, TESTBED

COMMANDS = {
    "list": "name the worlds, the agents and their settings",
    "train": "one run, without a window",
    "export": "a saved run's tables, or a web page that replays it",
    "solve": "a planner, to convergence",
    "bandit": "many runs on a row of slot machines",
    "compare": "agents or settings, over many seeds",
    "figure": "one of the book's figures, or an experiment of your own",
    "check": "hold your own agent, or a whole class's, against the right rule",
}
# Reversed, so that where two algorithms share a name, the first one's help is shown.
SETTINGS = {s.name: s for algorithm in reversed(ALGORITHMS.values()) for s in algorithm.settings}
SETTINGS[OWN_SEEDS.name] = OWN_SEEDS


class _Parser(ArgumentParser):
    def error(self, message: str) -> Any:
        raise InputError(f"{message}. See: {self.prog} --help")


class _Collect(Action):
    def __call__(self, parser: ArgumentParser, namespace: Namespace, value: Any, flag: str | None = None) -> None:
        setattr(namespace, self.dest, {**getattr(namespace, self.dest), str(flag).removeprefix("--"): value})


def _whole(name: str, low: int, high: int) -> Callable[[str], Any]:
    def read(text: str) -> Any:
        try:
            return Setting(name, name, 0, "", low, high).read(text)
        except InputError as error:
            raise ArgumentTypeError(str(error).rstrip(".")) from error

    return read


def parse(argv: list[str]) -> Namespace:
    command = argv[0] if argv and argv[0] in COMMANDS else None
    listed = "\n".join(f"  {name:<9}{text}" for name, text in COMMANDS.items())
    parser = _Parser(f"tracemaze {command or ''}".strip(), allow_abbrev=False, description=COMMANDS.get(command or ""))
    parser.set_defaults(command=command, settings={}, testbed={}, save=None, log_steps=False, no_episodes=False)
    parser.set_defaults(from_python=False)  # if so, the command prints nothing, and its run can be rewound
    add = parser.add_argument

    def count(name: str, text: str, default: int | None = None, low: int = 1, high: int = 10**12) -> None:
        add(
            f"--{name}",
            type=_whole(name, low, high),
            default=default,
            metavar="N",
            help=f"{text} (%(default)s)" if default else text,
        )

    if command is None:
        parser.formatter_class = RawDescriptionHelpFormatter
        parser.description = f"Without a command, opens the window. Each command has its own --help.\n\n{listed}"
        add("--version", action="version", version=f"TraceMaze {VERSION}")
        add("file", nargs="?", type=Path, help="a map, a saved run, a lesson or a folder of lessons")
    if command == "export":
        add("file", type=Path, help="a .tracemaze file")
    if command == "check":
        add("paths", nargs="+", type=Path, metavar="PATH", help="a Python file, a notebook, a folder or a zip")
    if command in (None, "train", "solve", "compare"):
        add("--world", help="a built-in world, a file with a map or a table, or gym:TASK (maze)")
    if command in (None, "train", "bandit"):
        add(
            "--arms",
            type=str.lower,
            help=f"each arm's probability, as in 0.1,0.5,0.9; a number of random arms (10); or {TESTBED}, the book's",
        )
        add("--arm-mean", action=_Collect, dest="testbed", metavar="X", help=f"{ARM_MEAN_HELP} (0)")
        add("--drift", action=_Collect, dest="testbed", metavar="X", help=f"{DRIFT_HELP} (0)")
    if command in ("bandit", "compare"):
        add("--agent", action="append", type=name_for, help="an agent's name; may be repeated")
    elif command in (None, "train", "solve", "export"):
        add(
            "--agent",
            type=name_for,
            help="the file of a saved run's agent, if its steps must be replayed"
            if command == "export"
            else "an agent's name, or a .py file",
        )
    if command == "train":
        count("episodes", "stop after this many episodes (500, unless --steps is given)", low=0)
        count("steps", "stop after this many steps", low=0)
        add("--resume", type=Path, metavar="FILE", help="go on from the end of a saved run")
    if command in ("train", "solve"):
        add("--save", type=Path, metavar="FILE", help="save the run, to open in the window or to resume")
    if command in ("train", "export"):
        add("--log-steps", action="store_true", help="also write steps.csv, with every update")
        add("--no-episodes", action="store_true", help="leave out episodes.csv, which past 4,000,000 needs a replay")
    if command == "export":
        count("step", "the step whose tables to write (the last)", low=0)
        add("--html", type=Path, metavar="FILE", help="write a web page that replays the run, and needs no network")
        for flag, end in (("from", "first"), ("to", "last")):
            add(f"--{flag}", type=_whole(flag, 0, 10**12), dest=end, metavar="K", help=f"the page's {end} step")
        add("--title", metavar="TEXT", help="the page's heading (the agents and the world)")
    if command == "bandit":
        count("steps", "pulls in each run", 1000, high=1_000_000)
        count("runs", "runs to average over", 200, high=100_000)
        add("--vary", action="append", default=[], metavar="NAME=V1,V2", help="a setting's values; may be repeated")
    if command == "compare":
        add("--vary", action="append", default=[], metavar="NAME=V1,V2", help="a setting's values; up to two settings")
        count("runs", "seeds for each curve", 30, high=100_000)
        count("episodes", "episodes in each run (100)", high=1_000_000)
        count("steps", "steps in each run, in place of --episodes", high=1_000_000)
        measures = f"{', '.join(MEASURES)}; may be repeated (return and steps, or rms-error for predictors)"
        add("--measure", action="append", default=[], metavar="NAME", help=measures)
        add("--x", metavar="NAME", help="a varied setting to put on the x axis of curves.png")
    if command == "figure":
        add("name", nargs="?", help="a figure's name, such as 12.6, or a .toml file; without one, lists the figures")
        count("runs", "runs for each curve or point, in place of the file's", high=100_000)
        add("--allow-code", action="store_true", help="let the Python files that it names as agents run")
    if command in ("compare", "figure", "check"):
        count("workers", "processes to use (one for each core)", high=256)
    if command == "check":
        add(
            "--against",
            type=name_for,
            default="sarsa-lambda",
            metavar="AGENT",
            help="the algorithm, or auto for the one that fits best (%(default)s)",
        )
        add("--strict", action="store_true", help="do nothing for the student, such as clearing their traces")
    if command not in (None, "list"):
        add("--out", type=Path, metavar="DIR", help="write the result files to this folder")
    if command not in ("list", "export", "check", "figure"):
        count("seed", f"{SEED.help} ({SEED.default})", low=0, high=int(SEED.high))
    if command not in ("list", "export", "figure"):
        group = parser.add_argument_group("settings (`list` says which agent has which)")
        for name, setting in sorted(SETTINGS.items()):
            group.add_argument(f"--{name}", action=_Collect, dest="settings", metavar="X", help=setting.help)

    arguments, unknown = parser.parse_known_args(_negatives_attached(argv[bool(command) :]))
    if command is None and arguments.file and not arguments.file.suffix and not arguments.file.exists():
        raise InputError(
            f"There is no command or file called {arguments.file}. {nearest(str(arguments.file), COMMANDS)}"
        )
    if unknown:
        flags = [flag for flag in parser._option_string_actions if flag.startswith("--")]
        typed = unknown[0].split("=")[0]
        role = f"--{setup_role(typed.replace('-', ''))}"  # other courses' names, such as lr for alpha
        raise InputError(
            f"{parser.prog} does not take {unknown[0]}. {nearest(role if role in flags else typed, flags)}"
        )
    if arguments.testbed and arguments.arms != TESTBED:
        raise InputError(f"--{next(iter(arguments.testbed))} needs --arms {TESTBED}.")
    return arguments


def _negatives_attached(argv: list[str]) -> list[str]:
    """argparse takes -1e3 and -0.1,0.5 for flags, unless they are joined to theirs."""
    joined: list[str] = []
    for word in argv:
        if joined and joined[-1].startswith("--") and word[:1] == "-" and word[1:2] in tuple("0123456789."):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined
