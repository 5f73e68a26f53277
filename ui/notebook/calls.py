"""Turns a function's keywords into a command's flags, and the flags in its messages back into keywords."""

import re
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from keyword import iskeyword
from threading import RLock
from types import FunctionType

from training.students.shipping import as_file
from ui.cli.arguments import SETTINGS, parse
from worlds.catalogue import parse_world
from worlds.errors import InputError
from worlds.finite import World

SWITCHES = ("log-steps", "no-episodes", "allow-code", "strict")
FLAG = re.compile(r"(?<!\S)--([a-z][a-z-]*)(?: (\d[\w.-]*\b|[a-z-]+))?")
_one_call_at_a_time = RLock()


def arguments_of(command: str, keywords: Mapping[str, object], *positional: object) -> Namespace:
    """Read by the command's own grammar. `world` may also be the text of a map or a table."""
    given = {_flag(name): value for name, value in keywords.items() if value is not None}
    world = given.get("world")
    if isinstance(world, str) and "\n" in world:
        world = parse_world(world)
    if isinstance(world, World):
        given["world"] = world.name
    words = [word for name, value in given.items() for word in _words(command, name, value)]
    arguments = parse([command, *words, *(["--", *map(_text, positional)] if positional else [])])
    arguments.from_python = True
    if isinstance(world, World):
        arguments.world = world
    return arguments


def _flag(keyword: str) -> str:
    return keyword.rstrip("_").replace("_", "-")


def _words(command: str, name: str, value: object) -> list[str]:
    if name in SWITCHES:
        return [f"--{name}"] if value else []
    if name == "vary" and isinstance(value, Mapping):
        return [f"--vary={_flag(setting)}={';'.join(_texts(values))}" for setting, values in value.items()]
    if name in ("vary", "measure") or (name == "agent" and command in ("compare", "bandit")):
        return [f"--{name}={text}" for text in _texts(value)]
    return [f"--{name}={_flag(str(value)) if name == 'x' else ','.join(_texts(value))}"]


def _texts(value: object) -> list[str]:
    values = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return [_text(one) for one in values]


def _text(value: object) -> str:
    if isinstance(value, type | FunctionType):
        return str(as_file(value))
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)


def in_keywords(message: str) -> str:
    def keyword(found: re.Match[str]) -> str:
        flag, word = found.groups()
        name = f"{flag}_" if iskeyword(flag) else flag.replace("-", "_")
        if not word:
            return name
        if flag in SETTINGS and word in SETTINGS[flag].choices:
            return f'{name}="{word}"'
        return f"{name}={word}" if word[0].isdigit() else f"{name} {word}"

    return FLAG.sub(keyword, re.sub(r" See: tracemaze \w+ --help$", "", message))


@contextmanager
def called_from_python() -> Iterator[None]:
    """Surrounds, or decorates, whatever a script can call that may raise InputError or start a process."""
    try:
        with _one_call_at_a_time, _script_hidden():
            yield
    except InputError as error:
        error.args = (in_keywords(str(error)),)
        raise


@contextmanager
def _script_hidden() -> Iterator[None]:
    """A new process would run the user's script again, unless that had a main guard. Ours need nothing from it."""
    script = vars(sys.modules["__main__"])
    hidden: dict[str, object] = {name: script[name] for name in ("__file__", "__spec__") if name in script}
    script.update(dict.fromkeys(hidden))
    try:
        yield
    finally:
        script.update(hidden)
