"""Makes a class in the tutorial's style behave as one of our learners, calling it as the tutorial's loop does."""

import inspect
from collections.abc import Hashable, Mapping, MutableMapping
from contextlib import suppress
from dataclasses import replace
from math import isfinite
from numbers import Real
from typing import Any, ClassVar

from agents.description import Algorithm, Line, Setting, Table, Value
from agents.learners.base import BEGIN, MOVE, POLICY, Q_TABLE, Learner
from agents.learners.n_step_sarsa import N
from agents.settings import ALPHA, EPSILON, GAMMA, INITIAL_Q, LAMBDA, MAX_STEPS, TRACE
from agents.tutorial import TERMINAL
from training.engine.record import Write
from training.students.tables import ACTIONS, Rows, by_state, read_table, sparse
from worlds.errors import InputError
from worlds.grid import ARROWS

OWN_CHOICE = "own"
TRACES = "eligibility_trace"
# Each setting, and the names that a constructor may have for it. The tutorial's come first.
PARAMETERS = {
    ALPHA: ("learning_rate", "alpha", "lr"),
    GAMMA: ("reward_decay", "gamma"),
    EPSILON: ("e_greedy", "epsilon"),
    LAMBDA: ("trace_decay", "lambda_", "lam"),
    N: ("n", "n_steps", "n_step"),
    TRACE: ("trace",),
    INITIAL_Q: ("initial_q",),
}
DONE = ("done", "terminal", "terminated")


class Adapter(Learner):
    student_class: ClassVar[type]
    parameters: ClassVar[dict[str, Setting]]
    done_parameter: ClassVar[str | None]
    keeps_to_itself = ("delta", "explore")

    def __init__(self, states: int, settings: Mapping[str, Value], seed: int = 0) -> None:
        Algorithm.__init__(self, settings)
        self.reason = OWN_CHOICE
        self.shape = (1, states)
        self.met: dict[Hashable, None] = {}
        self.asked: set[Hashable] = set()
        self.steps = 0
        self.numbered = False
        if "n_states" in inspect.signature(self.student_class).parameters:
            try:
                self._new_student(states).choose_action("(0, 0)")
            except (IndexError, KeyError, TypeError, ValueError):
                self.numbered = True  # it indexes an array by the state itself
        self.student = self._new_student(states)

    def _new_student(self, states: int) -> Any:
        offers: dict[str, Any] = {"actions": list(ACTIONS), "n_actions": len(ACTIONS), "n_states": states + 1}
        offers |= {name: getattr(self, setting.attribute) for name, setting in self.parameters.items()}
        if "e_greedy" in offers:
            offers["e_greedy"] = 1 - offers["e_greedy"]
        wanted = inspect.signature(self.student_class).parameters
        # The tutorial's base class calls its first parameter action_space.
        unnamed = [offers["actions"]] if wanted and next(iter(wanted)) not in offers else []
        return self.student_class(*unnamed, **{name: offers[name] for name in wanted if name in offers})

    def set_shape(self, rows: int, cols: int) -> None:
        self.shape = rows, cols

    def renumber(self, new_number: Mapping[int, int], states: int) -> None:
        if self.numbered:
            raise InputError(f"{self.title} has a table of a fixed size, so the map cannot be resized under it.")

    def _state(self, s: int) -> Hashable:
        return s if self.numbered else str(divmod(s, self.shape[1]))

    def _ask(self, state: Hashable) -> int:
        self.met[state] = None
        self.asked.add(state)
        action = self.student.choose_action(state)
        if not isinstance(action, Real) or action not in ACTIONS:
            raise InputError(f"choose_action({state!r}) must return 0, 1, 2 or 3, and returned {repr(action)[:40]}.")
        return int(float(action))

    def choose(self, s: int) -> int:
        return self._ask(self._state(s))

    def begin_episode(self) -> None:
        if hasattr(self.student, "begin_episode"):
            self.student.begin_episode()
        elif isinstance(traces := getattr(self.student, TRACES, None), MutableMapping | list):
            _zero(traces)
        elif traces is not None:
            self.student.eligibility_trace *= 0

    def learn(self, s: int, a: int, r: float, s2: int, a2: int, terminal: bool) -> float:
        state = self._state(s)
        next_state = TERMINAL if terminal and not (self.numbered and self.done_parameter) else self._state(s2)
        # Such classes add a state's row in choose_action, which is not called for actions that a person drives.
        if state not in self.asked:
            self._ask(state)
        if self.needs_next_action and terminal:
            a2 = 0 if self.numbered else self._ask(TERMINAL)
        elif self.needs_next_action and next_state not in self.asked:
            self._ask(next_state)
        self.met[next_state] = None

        before = self.Q if self.note else []
        done = {self.done_parameter: terminal} if self.done_parameter else {}
        self.student.learn(state, a, r, next_state, *[a2] * self.needs_next_action, **done)
        self.steps += 1
        if self.steps % (1 + len(self.met) // 50) == 0:  # every step on a small map, at the same cost on a large one
            self._require_numbers()
        if self.note:
            writes = [
                Write("Q", cell, action, old[action], new[action])
                for cell, (old, new) in enumerate(zip(before, self.Q)) if old != new
                for action in ACTIONS if old[action] != new[action]
            ]  # fmt: skip
            self.note("update", writes, count=len(writes))
        return 0.0

    def _rows(self, name: str) -> Rows:
        return read_table(self.student, name, None if self.numbered else self.met)

    def _require_numbers(self) -> None:
        for name in ("q_table", TRACES) if self.has_traces else ("q_table",):
            for state, row in self._rows(name).items():
                if not isfinite(sum(row)):
                    a = next((a for a in ACTIONS if not isfinite(row[a])), 0)
                    raise InputError(
                        f"{name} holds {str(row[a]).replace('nan', 'NaN')} at state {state}, action {ARROWS[a]}. "
                        "With pandas, a usual cause is adding two tables whose rows differ."
                    )

    @property
    def has_traces(self) -> bool:
        return getattr(self.student, TRACES, None) is not None

    @property
    def Q(self) -> list[list[float]]:  # type: ignore[override]
        known = by_state(self._rows("q_table"), self.shape)
        return [list(known.get(s) or [self.initial_q] * 4) for s in range(self.shape[0] * self.shape[1])]

    @property
    def E(self) -> dict[tuple[int, int], float]:
        return sparse(by_state(self._rows(TRACES), self.shape)) if self.has_traces else {}

    def fixed_settings(self) -> dict[str, Value]:
        """What the class seems to use for the settings that its constructor does not take."""
        found: dict[str, Value] = {}
        for setting, names in PARAMETERS.items():
            for name in names if setting not in self.parameters.values() else ():
                with suppress(InputError):
                    found[setting.name] = setting.read(getattr(self.student, name, None))
        return found


def _zero(table: Any) -> None:
    for key in list(table) if isinstance(table, Mapping) else range(len(table)):
        if isinstance(table[key], Mapping | list):
            _zero(table[key])
        else:
            table[key] *= 0


def adapt(student_class: Any) -> type[Learner]:
    accepted = inspect.signature(student_class).parameters
    parameters = {name: setting for setting, names in PARAMETERS.items() for name in names if name in accepted}
    learn = list(inspect.signature(student_class.learn).parameters)[1:]
    done = next((name for name in learn[4:] if name in DONE), None)
    looks_ahead = len(learn) - bool(done) > 4
    chosen = "a = {a:action}"
    description = {
        "student_class": student_class,
        "parameters": parameters,
        "done_parameter": done,
        "title": student_class.__name__,
        "summary": "Your own agent.",
        # Nothing says which attribute holds a setting, so changing one starts the run again.
        "settings": (*(replace(setting, live=False) for setting in dict.fromkeys(parameters.values())), MAX_STEPS),
        "needs_next_action": looks_ahead,
        "on_policy": looks_ahead,
        "pseudocode": (
            BEGIN,
            Line("choose", "a = choose_action(s)", chosen),
            MOVE,
            *[Line("choose_next", "a_ = choose_action(s_)", chosen.replace("a =", "a_ ="))] * looks_ahead,
            Line("update", f"learn(s, a, r, s_{', a_' * looks_ahead})", "{count} changed"),
        ),
        **{setting.attribute: setting.default for setting in (ALPHA, GAMMA, EPSILON, INITIAL_Q)},
    }
    adapter: type[Adapter] = type("Adapted", (Adapter,), description)
    second = Table("E", "Eligibility traces", "traces") if adapter(16, {}).has_traces else POLICY
    adapter.tables = (Q_TABLE, second)
    return adapter
