"""Makes a file of a class or a function that exists only in a notebook, so that it can run in a process of its own."""

import pickle
import re
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from types import FunctionType
from typing import Any

import cloudpickle

from training.students.reading.code import every_function
from worlds.errors import InputError


@cache
def _folder() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="tracemaze-", ignore_cleanup_errors=True)


def lasting_folder() -> Path:
    """A new one, which is removed when the program ends."""
    return Path(mkdtemp(dir=_folder().name)).resolve()


def as_file(agent: type | FunctionType) -> Path:
    try:
        pickled = cloudpickle.dumps(agent)
    except Exception as error:  # whatever it refers to may refuse in its own way
        raise InputError(f"{agent.__name__} cannot be sent to a process of its own: {error}") from error
    path = lasting_folder() / f"{re.sub(r'[<>]', '', agent.__name__)}.py"
    path.write_text(f"from {__name__} import unpacked\n\nAGENT = unpacked({pickled!r}, globals())\n", "utf-8")
    return path


def unpacked(pickled: bytes, namespace: dict[str, Any]) -> object:
    """The numbers that it reads from its notebook become the file's, where settings are looked for."""
    agent = pickle.loads(pickled)
    for function in every_function(agent) if isinstance(agent, type) else [agent]:
        namespace.update({name: value for name, value in function.__globals__.items() if type(value) in (int, float)})
    namespace[agent.__name__] = agent
    return agent
