"""Calls a student's code, and reaches its tables, as a Reading says."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, MutableMapping, Sequence
from functools import cache, partial, reduce
from numbers import Integral, Real
from types import ModuleType
from typing import Any, ClassVar

import numpy as np

from agents.learners.dyna_q import PLANNING_STEPS
from agents.learners.n_step_sarsa import N
from agents.settings import ALPHA, EPSILON, GAMMA, INITIAL_Q, LAMBDA, TRACE
from agents.tutorial import TERMINAL
from training.students.faults import any_of_numbers
from training.students.reading.calls import UNKNOWN, Call
from training.students.reading.code import every_function, words_in
from training.students.reading.names import LAST_ACTION, SETTER, TABLES, named_like
from training.students.reading.offers import NotOffered, Offers, Space, spaces
from training.students.reading.reading import IN_FILE, OWN_STATE, SUPPLIED, Address, Reading, spelled
from training.students.tables import Rows, by_state, place_of, rows_of, write_row
from worlds.errors import InputError
from worlds.finite import World
from worlds.grid import Grid

SETTINGS = {s.name: s for s in (ALPHA, GAMMA, EPSILON, LAMBDA, N, PLANNING_STEPS, TRACE, INITIAL_Q)}
GUESSES = (0.37, 0.71, 0.53, 0.19)  # for required parameters whose names say nothing


def shape_of(world: World) -> tuple[int, int]:
    return (world.rows, world.cols) if isinstance(world, Grid) else (1, world.size)


def state_in(form: str, world: World, s: int) -> Hashable:
    if form == "text":
        return str(world.key(s)) if isinstance(world, Grid) else world.label(s)
    return s if form == "number" else divmod(s, shape_of(world)[1])


def world_values(world: World, form: str, forms: Mapping[str, str]) -> dict[str, object]:
    """With one state more than the world has, for "terminal"."""
    states = [state_in(form, world, s) for s in range(world.size)]
    states.append(world.size if form == "number" else TERMINAL)
    rows, cols = shape_of(world)
    shape = [rows, cols] if forms.get("shape") == "list" else (rows, cols)
    values = spaces(states, list(range(len(world.actions))), forms)
    if forms.get("states") == "acting" and form == "text":  # some take a state that is not listed for an ending
        values["states"] = [states[s] for s in world.states]
    if forms.get("states") == "shape":
        values["states"] = shape
    if isinstance(space := values["states"], Space) and form == "pair":
        space.spaces = [Space(range(rows)), Space(range(cols))]
    return values | {"rows": rows, "cols": cols, "shape": shape, "side": max(rows, cols)}


def environment(world: World, form: str = "number") -> Offers:
    return Offers(world_values(world, form, {}), "environment")


@cache
def _words_of(owner: type | ModuleType) -> tuple[str, ...]:
    return tuple(words_in(every_function(owner)))


class Subject:
    """What it holds is copied for rewinding, so all that never changes is on a class made for the run."""

    reading: ClassVar[Reading]
    module: ClassVar[ModuleType]
    world: ClassVar[World]

    student: Any
    supplied: dict[str, Any]  # the tables that its functions take as arguments
    planned: int | None = None  # the action that it has settled on, if it leads
    history: Sequence[dict[str, object]] = ()  # the episode so far, if it learns from whole ones
    first_step = False

    def build(self) -> None:
        self.met: dict[Hashable, None] = {}
        self.asked: set[Hashable] = set()
        reading = self.reading
        if tables := [role for role in TABLES if any(call.takes(role) for call in reading.calls)]:
            self.supplied = {role: self._new_table(role) for role in tables}
        self.student = self.module
        if reading.build:
            self.student = reading.build.on(getattr(self.module, reading.owner), partial(self._value, {}))
        if reading.prepare:
            self.call(reading.prepare)

    def _new_table(self, role: str) -> object:
        by_state = role == "V" or (role == "E" and any(call.takes("V") for call in self.reading.calls))
        row = () if by_state else (len(self.world.actions),)
        return {
            "number": np.zeros((self.world.size, *row)),
            "text": defaultdict(float if by_state else partial(np.zeros, row)),
            "pair": defaultdict(float),
        }[self.form]

    # What it is given

    @property
    def form(self) -> str:
        return self.reading.forms.get("state", "text")

    @property
    def labels(self) -> Sequence[Hashable]:
        return self.reading.labels or range(len(self.world.actions))

    def state_of(self, s: int) -> Hashable:
        return state_in(self.form, self.world, s)

    def setting_values(self) -> dict[str, object]:
        values = {name: getattr(self, setting.attribute, setting.default) for name, setting in SETTINGS.items()}
        if self.reading.greedy_chance:
            values["epsilon"] = 1 - values["epsilon"]  # type: ignore[operator]
        return values | {"epsilon-end": values["epsilon"]}

    def _value(self, step: Mapping[str, object], role: str, parameter: str) -> object:
        if role in step:
            return step[role]
        if role in TABLES:
            return self.supplied[role]
        if role == UNKNOWN:
            unknown = [name for call in self.reading.calls for name in call.unknown]
            states, actions = self.world.size + 1, len(self.world.actions)
            sizes = {
                "count": states,
                "sizes": actions if unknown.index(parameter) else states,
                "shape": shape_of(self.world),
            }
            return sizes.get(self.reading.forms.get(UNKNOWN, ""), GUESSES[unknown.index(parameter) % len(GUESSES)])
        if role in (settings := self.setting_values()):
            return settings[role]
        if role == "actions" and step and parameter.lower().endswith("space"):
            return Space(self.labels)  # whatever form its constructor wants
        if role == "env":
            return Offers(world_values(self.world, self.form, {}) | settings, "environment")
        values = world_values(self.world, self.form, self.reading.forms) | settings
        if role == "config":
            return Offers(values, "configuration", _words_of(getattr(self.module, self.reading.owner, self.module)))
        if role not in values:
            raise NotOffered(f"We cannot tell what to give for {parameter}.")
        return values[role]

    def call(self, call: Call, step: Mapping[str, object] | None = None) -> Any:
        return call.on(getattr(self.student, call.name), partial(self._value, step or {}))

    # Choosing and learning

    def action_in(self, answer: object) -> int | None:
        if isinstance(answer, tuple) and answer and answer not in self.labels:
            answer = answer[0]  # with its chance, or its value
        if isinstance(answer, np.ndarray) and answer.size == 1:
            answer = answer.item()
        if not isinstance(answer, Hashable) or answer not in self.labels:
            return None
        return list(self.labels).index(answer)

    def ask(self, state: Hashable) -> int:
        choose = self.reading.choose
        assert choose
        self.met[state] = None
        self.asked.add(state)
        step = {"s": state} | ({"row": self.row_of(state)} if choose.takes("row") else {})
        answer = self.call(choose, step)
        if (action := self.action_in(answer)) is None:
            own = self.reading.labels
            wanted = f"one of {', '.join(map(repr, own))}" if own else any_of_numbers(range(len(self.labels)))
            raise InputError(f"{choose.name}({state!r}) must return {wanted}, and returned {repr(answer)[:40]}.")
        return action

    def decide(self, s: int) -> int:
        if not self.reading.leads:
            return self.ask(self.state_of(s))
        if self.planned is None:
            self.planned = self.ask(self.state_of(s))
        return self.planned

    def start_episode(self) -> None:
        reading = self.reading
        if reading.leads:
            self.planned = None
        if reading.begin and {"s", "a"} & set(reading.begin.roles.values()):
            self.first_step = True
        elif reading.begin:
            self.call(reading.begin)

    def teach(self, s: int, a: int, r: float, s2: int, a2: int, terminal: bool, /, **instead: object) -> object:
        """Give it one step, and return what it answers."""
        reading, state = self.reading, self.state_of(s)
        next_state: Any = reading.ending if terminal and reading.ending != OWN_STATE else self.state_of(s2)
        if reading.remembers:
            self._make_it_remember(s, a)
        elif reading.can_choose:
            # Many add a state's row as they choose, which they are not asked to do where a person or a script drives.
            if state not in self.asked:
                self.ask(state)
            if reading.takes_next_action and terminal:
                a2 = 0 if self.form == "number" or next_state is None else self.ask(next_state)
            elif reading.takes_next_action and next_state not in self.asked:
                self.ask(next_state)
        self.met[state] = self.met[next_state] = None

        labels = self.labels
        step = {"s": state, "a": labels[a], "r": r, "s2": next_state, "a2": labels[max(a2, 0)], "done": terminal}
        step |= {"going": not terminal} | instead
        step["transition"] = tuple(step[role] for role in reading.forms.get("step", "").split())
        if self.first_step and reading.begin:
            self.first_step = False
            self.call(reading.begin, step)
        if reading.per_episode:
            self.history = [*self.history, step]
            return None
        answer = self.call(reading.last_update if terminal and reading.last_update else reading.update, step)
        for call in reading.after:
            self.call(call, step)
        if reading.leads:
            self.planned = self.action_in(answer) if reading.returns_next_action and not terminal else None
        return answer

    def _make_it_remember(self, s: int, a: int) -> None:
        if self.decide(s) == a:
            return
        holders = named_like([LAST_ACTION], (name for name, v in vars(self.student).items() if isinstance(v, Integral)))
        if not holders:
            raise InputError(f"{self.reading.title} remembers its own last action, so it cannot be given another.")
        for name in holders:
            setattr(self.student, name, self.labels[a])

    def finish_episode(self) -> None:
        if self.reading.per_episode:
            columns = {"episode": "transition", "all-states": "s", "all-actions": "a", "all-rewards": "r"}
            whole = {role: [step[part] for step in self.history] for role, part in columns.items()}
            self.history = ()
            self.call(self.reading.update, whole)
        if self.reading.end:
            self.call(self.reading.end)

    # Its tables

    def at(self, address: Address) -> Any:
        start = {IN_FILE: self.module, SUPPLIED: getattr(self, "supplied", {})}.get(str(address[0]))
        parts = address if start is None else address[1:]
        return reduce(_part_of, parts, self.student if start is None else start)

    def put(self, address: Address, value: object) -> None:
        setattr(self.at(address[:-1]) if address[1:] else self.student, str(address[-1]), value)

    def holding_still(self) -> Callable[[], None]:
        """What puts its plain numbers back as they are now, so that ε does not decay as its choices are counted."""
        holders = [holder for holder in (self.student, self.module) if hasattr(holder, "__dict__")]
        numbers = [{name: v for name, v in vars(holder).items() if isinstance(v, Real)} for holder in holders]

        def put_back() -> None:
            for holder, held in zip(holders, numbers):
                vars(holder).update(held)

        return put_back

    def rows(self, address: Address, by_state: bool | None = None) -> Rows:
        table = self.at(address)
        actions = () if (self.reading.by_state if by_state is None else by_state) else self.labels
        if callable(table):
            table = {state: _through(table, state, actions) for state in self.met if state is not None}
        title = f"{self.reading.title}.{spelled(address)}"
        return rows_of(table, title, actions, *self._row_names)

    @property
    def _row_names(self) -> tuple[object, dict[Hashable, None] | None]:
        """Who may hold an index of an array's rows, and the order of meeting. A numbered state is its own row."""
        return (None, None) if self.form == "number" else (self.student, self.met)

    def numbered(self, rows: Rows) -> dict[int, Sequence[float]]:
        world = self.world
        if isinstance(world, Grid):
            return by_state(rows, shape_of(world))
        return {s: rows[state] for s in world.states if (state := self.state_of(s)) in rows}

    def row_of(self, state: Hashable) -> Any:
        """For a function that is handed one state's values."""
        return self.at(self.reading.values[0])[state] if self.reading.values else np.zeros(len(self.labels))

    def plant(self, s: int, values: Sequence[float]) -> None:
        """Give a state these values, whatever it has learned."""
        state, world = self.state_of(s), self.world
        for address in (*self.reading.values, *self.reading.blends):
            table = self.at(address)
            if callable(table):
                setter = getattr(self.student, named_like(SETTER, dir(self.student))[0])
                for action, value in zip(self.labels, values):
                    setter(state, action, value)
                continue
            cols = shape_of(world)[1]
            key = next((key for key in self.rows(address) if place_of(key, cols) == divmod(s, cols)), state)
            write_row(table, key, dict(zip(self.labels, values)), *self._row_names)

    def zero_traces(self) -> None:
        assert self.reading.traces
        _zero(self.at(self.reading.traces))


def _through(getter: Any, state: Hashable, actions: Sequence[Hashable]) -> object:
    takes_action = getter.__code__.co_argcount > 2
    return [getter(state, action) for action in actions] if takes_action else getter(state)


def _part_of(holder: Any, part: str | int) -> Any:
    return holder[part] if isinstance(part, int) or isinstance(holder, dict) else getattr(holder, part, None)


def _zero(table: Any) -> None:
    if not isinstance(table, MutableMapping | list):
        table *= 0
        return
    for key in list(table) if isinstance(table, Mapping) else range(len(table)):
        if isinstance(table[key], Mapping | list):
            _zero(table[key])
        else:
            table[key] *= 0
