"""Says what to pass for each parameter of a student's function."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from inspect import Parameter
from itertools import combinations, permutations
from types import FunctionType
from typing import Any

from agents.settings import TRACE
from training.students.reading.code import words_in
from training.students.reading.names import TABLES, role_in, setup_role, step_roles

STEP_ROLES = ("s", "a", "r", "s2", "a2", "done")
UNKNOWN = "unknown"
# Where these have a default, it is the student's choice and not ours.
LEFT_ALONE = ("epsilon-end", "epsilon-decay", "seed", "generator", "truncated", "side", "policy", "time")
FOR_PLANNERS = ("model", "theta", "most-sweeps")
MOST_GUESSES = 24


@dataclass(frozen=True)
class Call:
    """A function's name, and the role of each parameter that we pass."""

    name: str
    roles: Mapping[str, str] = field(default_factory=dict)
    by_position: int = 0  # how many of them go without their names
    defaults: Mapping[str, object] = field(default_factory=dict)  # by parameter; None for what is not a plain value
    guessed: tuple[str, ...] = ()  # roles that no name spoke for

    def takes(self, role: str) -> bool:
        return role in self.roles.values()

    def parameter_for(self, role: str) -> str | None:
        return next((name for name, own in self.roles.items() if own == role), None)

    @property
    def unknown(self) -> list[str]:
        return [name for name, role in self.roles.items() if role == UNKNOWN]

    def on(self, function: Callable[..., Any], value_of: Callable[[str, str], object]) -> Any:
        values = [(name, value_of(role, name)) for name, role in self.roles.items()]
        return function(*(value for _, value in values[: self.by_position]), **dict(values[self.by_position :]))


def parameters_of(owner: object, name: str) -> list[Parameter]:
    parameters = list(inspect.signature(getattr(owner, name)).parameters.values())
    is_method = isinstance(owner, type) and isinstance(inspect.getattr_static(owner, name), FunctionType)
    return parameters[1:] if is_method and parameters and _is_named(parameters[0]) else parameters


def _is_named(parameter: Parameter) -> bool:
    return parameter.kind not in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


def _call(
    name: str,
    parameters: Sequence[Parameter],
    roles: Mapping[str, str | None],
    guessed: tuple[str, ...] = (),
    planning: bool = False,
) -> Call:
    passed, defaults, by_position = {}, {}, 0
    left_alone = LEFT_ALONE if planning else (*LEFT_ALONE, *FOR_PLANNERS)
    for index, parameter in enumerate(filter(_is_named, parameters)):
        role, required = roles.get(parameter.name), parameter.default is Parameter.empty
        if not required:
            defaults[parameter.name] = parameter.default if isinstance(parameter.default, int | float | str) else None
        is_switch = isinstance(parameter.default, bool) and role not in ("done", "going")
        is_word = isinstance(parameter.default, str) and parameter.default not in TRACE.choices
        if required or (role and role not in left_alone and not is_switch and not is_word):
            passed[parameter.name] = role or UNKNOWN
            if index == by_position and parameter.kind != Parameter.KEYWORD_ONLY:
                by_position += 1
    return Call(name, passed, by_position, defaults, guessed)


def _setup_roles(names: Iterable[str], planning: bool) -> dict[str, str | None]:
    roles = {name: setup_role(name) for name in names}
    return {name: "theta" if planning and role == "epsilon" else role for name, role in roles.items()}


def setup_call(owner: object, name: str, planning: bool = False) -> Call:
    """For a function that is given no step."""
    parameters = parameters_of(owner, name)
    roles = {p.name: role_in(TABLES, p.name) for p in parameters if p.default is Parameter.empty}
    roles |= {name: role for name, role in _setup_roles((p.name for p in parameters), planning).items() if role}
    return _call(name, parameters, roles, planning=planning)


def constructor(kind: type, planning: bool = False) -> Call:
    """Through **kwargs, it also takes what its code looks up there and what its bases take."""
    parameters: dict[str, Parameter] = {}
    for ancestor in (ancestor for ancestor in kind.__mro__[:-1] if "__init__" in vars(ancestor)):
        own = parameters_of(ancestor, "__init__")
        first = not parameters
        for parameter in filter(_is_named, own):
            parameters.setdefault(
                parameter.name, parameter if first else parameter.replace(kind=Parameter.KEYWORD_ONLY)
            )
        if not any(parameter.kind == Parameter.VAR_KEYWORD for parameter in own):
            break
        if isinstance(function := vars(ancestor)["__init__"], FunctionType):
            for word in words_in([function]):
                if word in function.__code__.co_consts and word.isidentifier() and setup_role(word):
                    parameters[word] = _keyword(word)
    roles = _setup_roles(parameters, planning)
    unknown = [name for name, p in parameters.items() if p.default is Parameter.empty and not roles[name]]
    knows_the_actions = {"actions", "n-actions", "env", "model"} & set(roles.values())
    if unknown and unknown == list(parameters)[:1] and not knows_the_actions:
        roles[unknown[0]] = "actions"  # where the tutorial has them
    return _call(kind.__name__, list(parameters.values()), roles, planning=planning)


def _keyword(name: str) -> Parameter:
    parameter = Parameter("any", Parameter.KEYWORD_ONLY)
    parameter._name = name  # type: ignore[attr-defined]  # the constructor refuses "lambda", which a dict may hold
    return parameter


def step_calls(owner: object, name: str, wanted: Sequence[str] = STEP_ROLES) -> Iterator[Call]:
    """The ways to call a method with a step. There are several if its names leave some parameters open."""
    parameters = [p for p in parameters_of(owner, name) if _is_named(p)]
    roles = {p.name: role_in(TABLES, p.name) or setup_role(p.name) for p in parameters}
    roles |= step_roles(roles)
    if {"s", "r"} & set(roles.values()):  # beside a step, an episode is a number
        roles = {name: "time" if role == "episode" else role for name, role in roles.items()}
    if "r" in roles.values() and not {"a", "s2", None} & set(roles.values()):
        roles = {name: "s2" if role == "s" else role for name, role in roles.items()}  # it remembers where it was
    if "all-rewards" in roles.values():
        roles |= {name: f"all-{role}" for name, role in roles.items() if role in ("states", "actions")}
    open_names = [p.name for p in parameters if not roles[p.name] and p.default is Parameter.empty]
    left = [
        role for role in wanted if role not in roles.values() and not (role == "done" and "going" in roles.values())
    ]
    count = len(open_names)
    if count > len(left):
        yield _call(name, parameters, roles)
        return
    # The roles that every step has come first. Then it may be a′, or the flag.
    fillings = dict.fromkeys([tuple(left[:count]), tuple([role for role in left if role != "a2"][:count])])
    fillings |= {tuple(role.replace("done", "going") for role in filling): None for filling in fillings}
    guesses = [guess for filling in fillings if len(filling) == count for guess in permutations(filling)]
    for guess in sorted(guesses, key=_disorder)[:MOST_GUESSES]:
        yield _call(name, parameters, roles | dict(zip(open_names, guess)), guessed=guess)


def _disorder(roles: Sequence[str]) -> int:
    order = (*STEP_ROLES, "going")
    return sum(order.index(first) > order.index(second) for first, second in combinations(roles, 2))
