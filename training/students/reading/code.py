"""What compiled code tells of itself. A class from a notebook has no source to read."""

import dis
import inspect
from collections.abc import Iterable, Iterator
from itertools import pairwise, takewhile
from types import CodeType, FunctionType, ModuleType

from training.students.reading.names import setup_role


def functions_of(owner: type | ModuleType) -> dict[str, FunctionType]:
    """A class's methods, with those that it inherits, or the functions that a module defines."""
    if isinstance(owner, ModuleType):
        own = vars(owner).items()
        return {name: f for name, f in own if isinstance(f, FunctionType) and f.__module__ == owner.__name__}
    return dict(inspect.getmembers(owner, inspect.isfunction))


def every_function(owner: type | ModuleType) -> list[FunctionType]:
    """With the overridden methods, which super() may reach, and the functions that any of them names."""
    found = [f for part in getattr(owner, "__mro__", [owner]) for f in functions_of(part).values()]
    named = (f.__globals__.get(name) for f in found for name in globals_in(f.__code__))
    return list(dict.fromkeys([*found, *(f for f in named if isinstance(f, FunctionType))]))


def _within(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _within(constant)


def globals_in(code: CodeType) -> list[str]:
    instructions = (i for part in _within(code) for i in dis.get_instructions(part))
    return list(dict.fromkeys(i.argval for i in instructions if i.opname in ("LOAD_GLOBAL", "LOAD_NAME")))


def words_in(functions: Iterable[FunctionType]) -> list[str]:
    """The attributes, globals and strings that they mention."""
    parts = [part for function in functions for part in _within(function.__code__)]
    return list(dict.fromkeys(w for part in parts for w in (*part.co_names, *part.co_consts) if isinstance(w, str)))


def numbers_in(functions: Iterable[FunctionType]) -> list[float]:
    found: list[object] = []
    for function in functions:
        found += [constant for part in _within(function.__code__) for constant in part.co_consts]
        unnamed = (name for name in globals_in(function.__code__) if not setup_role(name))
        found += [*(function.__defaults__ or ()), *map(function.__globals__.get, unnamed)]
    return list(dict.fromkeys(number for number in found if type(number) in (int, float)))  # type: ignore[misc]


def reached_from(names: Iterable[str], functions: dict[str, FunctionType]) -> set[str]:
    reached = {name for name in names if name in functions}
    while more := set(words_in(functions[name] for name in reached)) & functions.keys() - reached:
        reached |= more
    return reached


def writes_to(function: FunctionType, attribute: str) -> bool:
    """Whether a line of it names the attribute and stores into something."""
    instructions = list(dis.get_instructions(function))
    lines = {i.positions.lineno for i in instructions if i.positions and i.argval == attribute}
    stores = (
        i for i in instructions if i.opname == "STORE_SUBSCR" or (i.opname, i.argval) == ("STORE_ATTR", attribute)
    )
    return any(i.positions and i.positions.lineno in lines for i in stores)


def compared_with(function: FunctionType, parameter: str) -> list[object]:
    """The constants that a parameter is tested against."""
    instructions = list(dis.get_instructions(function))
    found: list[object] = []
    for (load, second), third in zip(pairwise(instructions), instructions[2:]):
        if load.opname.startswith(("LOAD_FAST", "LOAD_DEREF")) and load.argval == parameter:
            if "NONE" in second.opname:
                found.append(None)
            elif second.opname in ("LOAD_CONST", "LOAD_SMALL_INT") and third.opname in (
                "COMPARE_OP",
                "IS_OP",
                "CONTAINS_OP",
            ):
                found.append(second.argval)
    return found


def unpacked_in(functions: Iterable[FunctionType]) -> Iterator[list[str]]:
    """The names that each tuple is taken apart into."""
    for code in (part for function in functions for part in _within(function.__code__)):
        instructions = list(dis.get_instructions(code))
        for index, instruction in enumerate(instructions):
            if instruction.opname == "UNPACK_SEQUENCE":
                stores = takewhile(lambda i: i.opname.startswith("STORE"), instructions[index + 1 :])
                stored = (store.argval if isinstance(store.argval, tuple) else [store.argval] for store in stores)
                yield [name for names in stored for name in names][: instruction.arg]
