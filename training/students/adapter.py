"""Makes a class in the tutorial's style behave as one of our learners, calling it as the tutorial's loop does."""

import inspect
from collections.abc import Hashable, Mapping, MutableMapping, Sequence
from contextlib import suppress
from dataclasses import replace
from math import isfinite
from numbers import Real
from typing import Any, ClassVar, Self

from agents.description import Algorithm, Line, Setting, Table, Value
from agents.facts import Reason, Write
from agents.learners.base import BEGIN, MOVE, POLICY, Q_TABLE, Learner, offers_of
from agents.learners.n_step_sarsa import N
from agents.settings import ALPHA, EPSILON, GAMMA, INITIAL_Q, LAMBDA, MAX_STEPS, TRACE
from agents.tutorial import TERMINAL
from training.students.faults import any_of_numbers
from training.students.tables import Rows, by_state, read_table, sparse
from worlds.cells import FLOOR
from worlds.errors import InputError
from worlds.finite import World
from worlds.grid import Grid

TRIAL_WORLD = Grid(((FLOOR,) * 4,) * 4)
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
    """`adapt` makes a subclass of this for each run."""

    student_class: ClassVar[type]
    parameters: ClassVar[dict[str, Setting]]
    done_parameter: ClassVar[str | None]
    world: ClassVar[World]  # on the class, since all that the agent itself holds is copied for rewinding
    keeps_to_itself = ("delta", "explore")

    def __init__(self, world: World, settings: Mapping[str, Value]) -> None:
        Algorithm.__init__(self, settings)
        self.reason = Reason.UNKNOWN
        self.stand_in(world)
        self.actions = len(world.actions)
        self.met: dict[Hashable, None] = {}
        self.asked: set[Hashable] = set()
        self.steps = 0
        self.numbered = False
        if "n_states" in inspect.signature(self.student_class).parameters:
            try:
                self._new_student(world.size).choose_action(self._state(0))
            except (IndexError, KeyError, TypeError, ValueError):
                self.numbered = True  # it indexes an array by the state itself
        self.student = self._new_student(world.size)

    @classmethod
    def start_on(cls, world: World, settings: Mapping[str, Value], seed: int) -> Self:
        return cls(world, settings)

    @classmethod
    def on_trial(cls) -> Self:
        """An agent to look at, in a world like the tutorial's."""
        return cls(TRIAL_WORLD, {})

    def _new_student(self, states: int) -> Any:
        actions = self.actions
        offers: dict[str, Any] = {"actions": list(range(actions)), "n_actions": actions, "n_states": states + 1}
        offers |= {name: getattr(self, setting.attribute) for name, setting in self.parameters.items()}
        if "e_greedy" in offers:
            offers["e_greedy"] = 1 - offers["e_greedy"]
        wanted = inspect.signature(self.student_class).parameters
        # The tutorial's base class calls its first parameter action_space.
        unnamed = [offers["actions"]] if wanted and next(iter(wanted)) not in offers else []
        return self.student_class(*unnamed, **{name: offers[name] for name in wanted if name in offers})

    def stand_in(self, world: World) -> None:
        if offers := offers_of(world):
            s, offered = next(iter(offers.items()))
            raise InputError(
                f"{self.title} has one list of actions for all states, and in {world.name} they differ: "
                f"{world.label(s)} has only {', '.join(world.actions[a] for a in offered[:8])}. "
                "Choose another world, or build the agent on our base class, Learner."
            )
        if (named := world.state_with((TERMINAL,))) is not None and world.acts_in[named]:
            raise InputError(f'{self.title} takes "{TERMINAL}" for the end of an episode. Rename that state.')
        type(self).world = world

    def move_to(self, world: World, new_number: Mapping[int, int] | None) -> None:
        if self.numbered and new_number is not None:
            raise InputError(f"{self.title} has a table of a fixed size, so the map cannot be resized under it.")
        self.stand_in(world)

    def _state(self, s: int) -> Hashable:
        if self.numbered:
            return s
        return str(self.world.key(s)) if isinstance(self.world, Grid) else self.world.label(s)

    def _by_number(self, name: str) -> dict[int, Sequence[float]]:
        rows, world = self._rows(name), self.world
        if isinstance(world, Grid):
            return by_state(rows, (world.rows, world.cols))
        return {s: rows[state] for s in world.states if (state := self._state(s)) in rows}

    def _ask(self, state: Hashable) -> int:
        self.met[state] = None
        self.asked.add(state)
        action, actions = self.student.choose_action(state), range(self.actions)
        if not isinstance(action, Real) or action not in actions:
            wanted = any_of_numbers(actions)
            raise InputError(f"choose_action({state!r}) must return {wanted}, and returned {repr(action)[:40]}.")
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
                for action in range(self.actions) if old[action] != new[action]
            ]  # fmt: skip
            self.note("update", *writes, count=len(writes))
        return 0.0

    def _rows(self, name: str) -> Rows:
        return read_table(self.student, name, None if self.numbered else self.met, self.actions)

    def _require_numbers(self) -> None:
        for name in ("q_table", TRACES) if self.has_traces else ("q_table",):
            for state, row in self._rows(name).items():
                if not isfinite(sum(row)):
                    a = next((a for a in range(self.actions) if not isfinite(row[a])), 0)
                    raise InputError(
                        f"{name} holds {str(row[a]).replace('nan', 'NaN')} at state {state}, action "
                        f"{self.world.symbols[a]}. "
                        "With pandas, a usual cause is adding two tables whose rows differ."
                    )

    @property
    def has_traces(self) -> bool:
        return getattr(self.student, TRACES, None) is not None

    @property
    def Q(self) -> list[list[float]]:  # type: ignore[override]
        known = self._by_number("q_table")
        return [list(known.get(s) or [self.initial_q] * self.actions) for s in range(self.world.size)]

    @property
    def E(self) -> dict[tuple[int, int], float]:
        return sparse(self._by_number(TRACES)) if self.has_traces else {}

    def apparent_settings(self) -> dict[str, Value]:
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
    second = Table("E", "Eligibility traces", "traces") if adapter.on_trial().has_traces else POLICY
    adapter.tables = (Q_TABLE, second)
    return adapter
