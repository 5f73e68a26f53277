"""Makes an agent that was not written for us behave as one of our learners."""

from collections.abc import Mapping
from dataclasses import replace
from math import isfinite
from random import Random
from types import ModuleType
from typing import Self

import numpy as np

from agents.description import Algorithm, Line, Setting, Table, Value
from agents.facts import Reason, Write
from agents.learners.base import BEGIN, MOVE, POLICY, Q_TABLE, Learner, offers_of
from agents.predictors.base import FOLLOW, V_TABLE
from agents.settings import ALPHA, EPSILON, GAMMA, INITIAL_Q, MAX_STEPS
from agents.tutorial import TERMINAL
from training.students.reading.calls import Call
from training.students.reading.reading import Address, Reading, spelled
from training.students.reading.subject import SETTINGS, Subject
from training.students.tables import ABSENT, sparse
from worlds.errors import InputError
from worlds.finite import World

CLEAR_TRACES = Setting(
    "clear-traces",
    "clear traces",
    "yes",
    "Your class has no method that clears its traces between episodes. Should TraceMaze do it?",
    choices=("yes", "no"),
    live=False,
    advanced=True,
)
DOUBLE = (Table("Q", "Mean of Q₁ and Q₂", shown=False), Table("Q1", "Q₁"), Table("Q2", "Q₂"))


class Adapter(Subject, Learner):
    """`adapt` makes a subclass of this for each run."""

    keeps_to_itself = ("delta", "explore")
    clear_traces = "no"

    def __init__(self, world: World, settings: Mapping[str, Value], seed: int) -> None:
        Algorithm.__init__(self, settings)
        self.reason = Reason.UNKNOWN
        self.stand_in(world)
        self.actions, self.steps = len(world.actions), 0
        if self.reading.by_state or not self.reading.choose:
            self.random, self.offers = Random(f"agent {seed}").random, {}
        self.build()

    @classmethod
    def start_on(cls, world: World, settings: Mapping[str, Value], seed: int) -> Self:
        return cls(world, settings, seed)

    def stand_in(self, world: World) -> None:
        if offers := offers_of(world):
            s, offered = next(iter(offers.items()))
            raise InputError(
                f"{self.title} has one list of actions for all states, and in {world.name} they differ: "
                f"{world.label(s)} has only {', '.join(world.actions[a] for a in offered[:8])}. "
                "Choose another world, or build the agent on our base class, Learner."
            )
        if self.reading.labels and len(self.reading.labels) != len(world.actions):
            own = len(self.reading.labels)
            raise InputError(f"{self.title} has {own} actions of its own, and {world.name} has {len(world.actions)}.")
        if (named := world.state_with((TERMINAL,))) is not None and world.acts_in[named]:
            raise InputError(f'{self.title} takes "{TERMINAL}" for the end of an episode. Rename that state.')
        type(self).world = world

    def move_to(self, world: World, new_number: Mapping[int, int] | None) -> None:
        if self.form != "text" and new_number is not None:
            raise InputError(f"{self.title} has a table of a fixed size, so the map cannot be resized under it.")
        self.stand_in(world)

    def choose(self, s: int) -> int:
        if self.reading.by_state:
            return int(self.random() * self.actions)
        return self.decide(s) if self.reading.choose else Learner.choose(self, s)

    def begin_episode(self) -> None:
        self.start_episode()
        if self.clear_traces == "yes":
            self.zero_traces()

    def learn(self, s: int, a: int, r: float, s2: int, a2: int, terminal: bool) -> float:
        before = self._estimates() if self.note else {}
        self.teach(s, a, r, s2, a2, terminal)
        self.steps += 1
        if self.steps % (1 + len(self.met) // 50) == 0:  # every step on a small map, at the same cost on a large one
            self._require_numbers()
        self._note_writes("update", before)
        return 0.0

    def end_episode(self, s2: int, a2: int, terminal: bool) -> float:
        if self.reading.per_episode or self.reading.end:
            before = self._estimates() if self.note else {}
            self.finish_episode()
            self._require_numbers()
            self._note_writes("finish", before)
        return 0.0

    def _estimates(self) -> dict[str, np.ndarray]:
        return {
            table.attribute: np.array(getattr(self, table.attribute))
            for table in self.tables
            if table.role == "values" and table.shown
        }

    def _note_writes(self, line: str, before: dict[str, np.ndarray]) -> None:
        if self.note:
            writes = [
                Write(name, at[0], at[1] if len(at) > 1 else None, float(before[name][at]), float(now[at]))
                for name, now in self._estimates().items()
                for at in map(tuple, np.argwhere(now != before[name]).tolist())
            ]
            self.note(line, *writes, count=len(writes))

    def _require_numbers(self) -> None:
        for address in filter(None, (*self.reading.values, self.reading.traces)):
            for state, row in self.rows(address).items():
                if not isfinite(sum(row)):
                    a = next((a for a in range(len(row)) if not isfinite(row[a])), 0)
                    action = "" if self.reading.by_state else f", action {self.world.symbols[a]}"
                    with_pandas = hasattr(self.at(address), "columns")
                    raise InputError(
                        f"{spelled(address)} holds {str(row[a]).replace('nan', 'NaN')} at state {state}{action}."
                        + (" With pandas, a usual cause is adding two tables whose rows differ." if with_pandas else "")
                    )

    def filled(self, address: Address, absent: float) -> list[list[float]]:
        """A table with a row for every state."""
        known, blank = self.numbered(self.rows(address)), [ABSENT] * (1 if self.reading.by_state else self.actions)
        return [[absent if q is ABSENT else q for q in known.get(s, blank)] for s in range(self.world.size)]

    @property
    def Q(self) -> list[list[float]]:  # type: ignore[override]
        return self.Q1 if len(self.reading.values) == 1 else np.mean([self.Q1, self.Q2], axis=0).tolist()

    @property
    def Q1(self) -> list[list[float]]:
        return self.filled(self.reading.values[0], self.initial_q)

    @property
    def Q2(self) -> list[list[float]]:
        return self.filled(self.reading.values[1], self.initial_q)

    @property
    def V(self) -> list[float]:
        return [value for (value,) in self.Q1]

    @property
    def E(self) -> dict[tuple[int, int], float]:
        return sparse(self.numbered(self.rows(self.reading.traces))) if self.reading.traces else {}


def written(call: Call) -> str:
    """A call as the pseudocode shows it."""
    step = {"s": "s", "a": "a", "r": "r", "s2": "s_", "a2": "a_", "done": "done"}
    return f"{call.name}({', '.join(step.get(role, name) for name, role in call.roles.items())})"


def adapt(reading: Reading, module: ModuleType) -> type[Adapter]:
    # Nothing makes sure that a changed attribute takes effect, so changing a setting starts the run again.
    taken = {*reading.taken, *(() if reading.choose or reading.by_state else [EPSILON.name])}
    settings = [replace(setting, live=False) for name, setting in SETTINGS.items() if name in taken]
    settings += [CLEAR_TRACES] if reading.traces and not (reading.begin or reading.end) else []
    fixed = dict(reading.fixed)
    if 0.5 < float(fixed.get("epsilon", 0)) < 1:
        fixed["epsilon"] = round(1 - float(fixed["epsilon"]), 12)
    description = {
        **{
            setting.attribute: fixed.get(setting.name, setting.default)
            for setting in (ALPHA, GAMMA, EPSILON, INITIAL_Q)
        },
        "reading": reading,
        "module": module,
        "title": reading.title,
        "summary": "Your own agent.",
        "settings": (*settings, MAX_STEPS),
        "fixed_settings": fixed,
        "needs_next_action": reading.takes_next_action,
        "on_policy": reading.takes_next_action or reading.by_state,
        "keeps_to_itself": (*Adapter.keeps_to_itself, *(["flip"] if reading.by_state else [])),
        "pseudocode": _pseudocode(reading),
        "tables": _tables(reading),
    }
    return type("Adapted", (Adapter,), description)


def _tables(reading: Reading) -> tuple[Table, ...]:
    traces = Table("E", "Eligibility traces", "traces", "state" if reading.by_state else "pair")
    if reading.by_state:
        return (V_TABLE, traces) if reading.traces else (V_TABLE,)
    return DOUBLE if len(reading.values) > 1 else (Q_TABLE, traces if reading.traces else POLICY)


def _pseudocode(reading: Reading) -> tuple[Line, ...]:
    chooser = f"{reading.choose.name}({{}})" if reading.choose else "ε-greedy on Q({},·)"
    lines = [
        BEGIN,
        FOLLOW if reading.by_state else Line("choose", f"a = {chooser.format('s')}", "a = {a:action}"),
        MOVE,
    ]
    if reading.takes_next_action:
        lines.append(Line("choose_next", f"a_ = {chooser.format('s_')}", "a_ = {a:action}"))
    each_step = "; ".join(map(written, (reading.update, *reading.after)))
    lines.append(Line("update", "remember (s,a,r)" if reading.per_episode else each_step, "{count} changed"))
    if last := reading.update if reading.per_episode else reading.end:
        lines.append(Line("finish", f"at the end: {written(last)}", "{count} changed"))
    return tuple(lines)
