"""Turns a function's keywords into a command's flags, and the flags in its messages back into keywords."""

import re
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import wraps
from keyword import iskeyword
from threading import RLock
from traceback import FrameSummary, extract_stack
from types import FunctionType
from typing import ParamSpec, TypeVar

from training.students.shipping import as_file
from ui.cli.arguments import SETTINGS, parse
from worlds.catalogue import BUILT_IN, parse_world
from worlds.errors import InputError, to_number
from worlds.finite import World

SWITCHES = ("log-steps", "no-episodes", "allow-code", "strict")
LISTS = ("arms", "policy")  # their one value is itself a list
FLAG = re.compile(r"(?<!\S)--([a-z][a-z-]*)(?: (\d[\w.-]*\b|[a-z-]+))?")
_one_call_at_a_time = RLock()
P = ParamSpec("P")
T = TypeVar("T")


def arguments_of(command: str, keywords: Mapping[str, object], *positional: object) -> Namespace:
    """Read by the command's own grammar."""
    given = {_flag(name): value for name, value in keywords.items() if value is not None}
    world = _as_world(given.get("world"))
    if isinstance(world, World):
        given["world"] = world.name
    words = [word for name, value in given.items() for word in _words(command, name, value)]
    arguments = parse([command, *words, *(["--", *map(_text, positional)] if positional else [])])
    arguments.from_python = True
    if isinstance(world, World):
        arguments.world = world
    return arguments


def _as_world(given: object) -> object:
    """The text of a map or a table, a map's rows and an environment become worlds. A name or a path stays as it is."""
    if isinstance(given, str) and "\n" in given:
        return parse_world(given)
    if hasattr(given, "unwrapped"):
        spec = given.unwrapped.spec
        if spec and isinstance(world := spec.kwargs.get("world"), World):
            return world
        task = spec.id if spec else "FrozenLake-v1"
        raise InputError(f'Only an environment from make_env can be a world. Name a task, as in world="gym:{task}".')
    if isinstance(given, Iterable) and not isinstance(given, str):
        rows = [" ".join(_texts(row)) for row in given]
        if rows and all(row in BUILT_IN for row in rows):
            raise InputError(f'Give one world at a time, as in world="{rows[0]}".')
        return parse_world("\n".join(rows))
    return given


def _flag(keyword: str) -> str:
    return keyword.rstrip("_").replace("_", "-")


def _words(command: str, name: str, value: object) -> list[str]:
    if name in SWITCHES:
        return [f"--{name}"] if value else []
    if name == "vary" and isinstance(value, Mapping):
        return [f"--vary={_flag(setting)}={';'.join(_texts(values))}" for setting, values in value.items()]
    if name in ("vary", "measure") or (name == "agent" and command in ("compare", "bandit")):
        return [f"--{name}={text}" for text in _texts(value)]
    texts = _texts(value)
    if len(texts) > 1 and name not in LISTS:
        raise InputError(f"{in_keywords(f'--{name}')} takes one value here.{_how_to_try_several(command, name, texts)}")
    return [f"--{name}={_flag(str(value)) if name == 'x' else ','.join(texts)}"]


def _how_to_try_several(command: str, name: str, texts: list[str]) -> str:
    function = "bandit" if command == "bandit" else "compare"
    listed = ", ".join(f'"{text}"' if to_number(text) is None else text for text in texts)
    if name == "agent":
        return f" To try several, use {function}(agent=[{listed}])."
    if name == "seed":
        return f" To try several, use {function}(runs={len(texts)})."
    if name in SETTINGS:
        return f' To try several, use {function}(vary={{"{name}": [{listed}]}}).'
    return ""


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


def called_from_python() -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Decorates whatever a script can call that may raise InputError or start a process."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        @wraps(function)
        def call(*positional: P.args, **keywords: P.kwargs) -> T:
            try:
                with _one_call_at_a_time, _script_hidden():
                    return function(*positional, **keywords)
            except InputError as error:
                raise _shortened(error, caller=extract_stack(limit=2)[0]) from None

        return call

    return decorate


def _shortened(error: InputError, caller: FrameSummary) -> InputError:
    """The fault is in the call, so the frames inside TraceMaze would only bury the message."""
    error.args = (in_keywords(str(error)),)
    lines = [f"Line {caller.lineno}: {caller.line}", f"{type(error).__name__}: {error}"]
    vars(error)["_render_traceback_"] = lines.copy  # IPython shows these in place of a traceback
    return error.with_traceback(None)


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
