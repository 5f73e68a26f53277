"""Lists what in a file may be an agent, and the ways in which each might be called."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from types import FunctionType, ModuleType

from agents.learners.base import Learner
from agents.tutorial import TERMINAL
from training.students.definitions import PICK
from training.students.reading import names
from training.students.reading.calls import STEP_ROLES, Call, constructor, parameters_of, setup_call, step_calls
from training.students.reading.code import compared_with, functions_of, reached_from, unpacked_in
from training.students.reading.names import algorithm_in, named_like
from training.students.reading.reading import OWN_STATE, Reading
from worlds.errors import InputError

STEPS_AS_TUPLES = ("s a r", "s a r s2 done", "s a r s2", "s r", "s a r s2 a2", "s a r s2 a2 done")


@dataclass(frozen=True)
class Candidate:
    owner: str  # a class's name in the file, or "" for the file's own functions
    title: str
    kind: str  # "learner", "planner", or "ours" for a class built on our base
    methods: tuple[str, ...] = ()  # that may be its update, the likeliest first
    is_base: bool = False  # whether another of the file's classes builds on it

    @property
    def algorithm(self) -> str | None:
        """The one that its name speaks of."""
        return next(filter(None, map(algorithm_in, (*self.methods[:1], self.title))), None)

    @property
    def pick(self) -> str:
        """What the file's AGENT would be set to."""
        return f'"{self.owner}.{self.methods[0]}"' if "." in self.title else self.owner or self.methods[0]


def owner_in(module: ModuleType, name: str) -> type | ModuleType:
    return getattr(module, name) if name else module


def candidates(module: ModuleType) -> list[Candidate]:
    own = {c: name for name, c in vars(module).items() if isinstance(c, type) and c.__module__ == module.__name__}
    picked, method = getattr(module, PICK, None), ""
    if isinstance(picked, FunctionType):
        own, method = {}, picked.__name__ if hasattr(module, picked.__name__) else PICK
    elif isinstance(picked, str):
        name, _, method = picked.partition(".")
        own = {getattr(module, name): name} if isinstance(getattr(module, name, None), type) else {}
    elif isinstance(picked, type):
        own = {picked: PICK}
    found = []
    for kind, name in own.items():
        is_base = any(other is not kind and issubclass(other, kind) for other in own)
        if issubclass(kind, Learner):
            found.append(Candidate(name, kind.__name__, "ours", is_base=is_base))
        else:
            found += [replace(c, is_base=is_base) for c in _within(kind, name, kind.__name__, method)]
    if picked is None or isinstance(picked, FunctionType):
        found += _within(module, "", "", method)
    if picked is not None and not found:
        raise InputError(f"{PICK} names nothing that has a method to learn from a step.")
    return found


def _within(owner: type | ModuleType, name: str, title: str, only: str) -> list[Candidate]:
    functions = functions_of(owner)
    if isinstance(owner, ModuleType) and only:
        functions = {only: getattr(owner, only)}
    public = [only] if only in functions else [n for n in functions if not n.startswith("__")]
    public = [n for n in public if not named_like(names.AFTER_UPDATE, [n])]
    updates = [n for n in dict.fromkeys([*named_like(names.UPDATE, public), *public]) if _takes_a_step(owner, n)]
    if name and not updates:  # its names may be in another language, and the trial will tell
        updates = [
            n for n in public if len(next(step_calls(owner, n)).roles) in (4, 5, 6) and not named_like(names.PLAN, [n])
        ]
        updates = updates if len(public) > 1 and not {"reset", "step"} <= functions.keys() else []
    # Those that only serve another come last, and a Dyna agent's own Q-learning is not a second agent.
    serving = {n for n in updates if any(n in reached_from([other], functions) for other in updates if other != n)}
    updates = [n for n in updates if n not in serving and n != names.GLUE[3]]
    by_algorithm = {algorithm_in(n): n for n in reversed(updates)}
    found = []
    if len(by_algorithm.keys() - {None}) > 1 or (updates and not name):
        found += [Candidate(name, f"{title}.{n}".lstrip("."), "learner", (n,)) for n in by_algorithm.values()]
    elif updates:
        found.append(Candidate(name, title, "learner", tuple(updates)))

    planners = named_like(names.PLAN[:1], public)
    if name and algorithm_in(title) in ("value-iteration", "policy-iteration"):
        planners = planners or named_like(names.PLAN, public)[:1]
    if not name:
        planners = planners or [n for n in public if _takes_only_a_model(setup_call(owner, n, planning=True))]
    return found + [Candidate(name, f"{title}.{n}".lstrip("."), "planner", (n,)) for n in planners]


def _takes_only_a_model(call: Call) -> bool:
    return (
        (call.takes("model") or (call.takes("env") and names.matches(names.IMPROVE, call.name)))
        and call.takes("gamma")
        and not call.unknown
        and not (call.takes("V") or call.takes("policy"))
    )


def _takes_a_step(owner: type | ModuleType, name: str) -> bool:
    call = next(step_calls(owner, name))
    named = set(call.roles.values()) - set(call.guessed)
    if {"s", "r", "s2"} <= named and (isinstance(owner, type) or "Q" in named or "V" in named):
        return not name.startswith(("get", "compute", "calc", "print", "log"))
    if not named_like(names.UPDATE, [name]):
        return False
    return bool(named & {"r", "episode", "transition", "all-rewards"}) or len(call.guessed) >= 3


def choosers(owner: type | ModuleType, update: Call) -> list[Call]:
    functions = functions_of(owner)
    if names.GLUE[1] in functions and update.name == names.GLUE[2]:
        return [next(step_calls(owner, names.GLUE[1], ["s"]))]
    likely = [name for name in named_like(names.CHOOSE, functions) if name != update.name]
    if not likely and not named_like(names.UPDATE, [update.name]):
        likely = [name for name in functions if name[0] != "_" and len(parameters_of(owner, name)) == 1]
    calls = [call for name in likely for call in step_calls(owner, name, ["s"])]
    calls = [call if call.takes("s") else _with_row(call) for call in calls]
    return [call for call in calls if (call.takes("s") or call.takes("row")) and not call.takes("r")]


def _with_row(call: Call) -> Call:
    """One that takes values and no state is handed a state's row."""
    return replace(call, roles={name: "row" if role in ("Q", "V") else role for name, role in call.roles.items()})


def _layouts(functions: dict[str, FunctionType], update: Call) -> tuple[str, ...]:
    """The orders in which a step may be packed: as its code unpacks one, or else the usual ones."""
    named = []
    for parts in unpacked_in(functions[name] for name in sorted(reached_from([update.name], functions))):
        roles = names.step_roles(parts)
        if "r" in roles.values() and all(roles.get(part) in (*STEP_ROLES, "going") for part in parts):
            named.append(" ".join(roles[part] for part in parts))
    return tuple(dict.fromkeys([*named, *STEPS_AS_TUPLES]))


def _updates(owner: type | ModuleType, candidate: Candidate) -> Iterator[Call]:
    for call in (call for name in candidate.methods for call in step_calls(owner, name)):
        yield call
        if name := call.parameter_for("episode"):  # some call a single step a trajectory
            yield replace(call, roles={**call.roles, name: "transition"})


def readings(module: ModuleType, candidate: Candidate) -> Iterator[Reading]:
    """Every way to call it that its names allow, the likeliest first."""
    owner = owner_in(module, candidate.owner)
    functions = functions_of(owner)
    for update in _updates(owner, candidate):
        unreached = [name for name in functions if name not in reached_from([update.name], functions)]

        def first(patterns: tuple[str, ...], unreached: list[str] = unreached) -> Call | None:
            calls = (next(step_calls(owner, name, ())) for name in named_like(patterns, unreached))
            return next((call for call in calls if not call.unknown), None)

        is_glue = update.name == names.GLUE[2]
        reading = Reading(
            candidate.owner,
            candidate.title,
            update,
            constructor(owner) if isinstance(owner, type) else None,
            setup_call(owner, names.GLUE[0]) if names.GLUE[0] in functions else None,
            begin=first(names.BEGIN[:1]),
            after=tuple(filter(None, (first((pattern,)) for pattern in names.AFTER_UPDATE))),
            last_update=next(step_calls(owner, names.GLUE[3], ["r"]))
            if is_glue and names.GLUE[3] in functions
            else None,
        )
        calls = [*reading.calls, *choosers(owner, update)]
        axes: dict[str, tuple[str, ...]] = {"state": ("text", "number", "pair"), "actions": ("list", "count", "space")}
        axes |= {"states": ("acting", "list", "count", "space", "shape"), "shape": ("tuple", "list")}
        axes |= {"unknown": ("fraction", "sizes", "count", "shape")}
        axes |= {"step": _layouts(functions, update)} if update.takes("episode") or update.takes("transition") else {}
        for role in ("actions", "states", "shape", "unknown"):
            if not any(call.takes(role) or (call.takes("config") and role == "actions") for call in calls):
                del axes[role]
        tested = compared_with(
            functions.get(update.name) or getattr(owner, update.name), update.parameter_for("s2") or ""
        )
        for forms in (dict(zip(axes, chosen)) for chosen in product(*axes.values())):
            ending, sees_the_end = (
                _ending(update, forms["state"], tested),
                update.takes("done") or update.takes("going") or bool(tested),
            )
            yield replace(reading, forms=forms, ending=ending, sees_the_end=sees_the_end)


def _ending(update: Call, form: str, tested: list[object]) -> object:
    marks = [mark for mark in tested if mark is None or isinstance(mark, str)]
    if marks and not update.takes("done"):
        return marks[0]
    return TERMINAL if form == "text" else OWN_STATE
