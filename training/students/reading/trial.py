"""Gives an agent a few steps under one reading, and looks at what changes."""

import inspect
import pickle
import random
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from types import ModuleType

import numpy as np

from training.students.modules import is_theirs
from training.students.reading import names
from training.students.reading.code import every_function, words_in
from training.students.reading.names import TABLES, named_like, role_in, setup_role
from training.students.reading.reading import IN_FILE, SUPPLIED, Address, Reading
from training.students.reading.subject import SETTINGS, Subject, environment
from training.students.tables import OtherActions
from training.students.walk import world_with

Load = Callable[[object], ModuleType]  # runs the file afresh, with this for its `env`
Found = dict[tuple[Address, bool], dict[int, Sequence[float]]]  # (address, whether by state) → its rows

PATH = (1, 2, 6, 1, 2, 6, 11)  # an episode's states
# The second are large enough to move a table of whole numbers.
REWARDS, OTHER_REWARDS = (-0.3, 0.2, -0.1, 0.15, 0.25, 0.4), (-35.0, -45.0, 0.3, -20.0, -50.0, -15.0)
EPISODES = 3  # so that a coin is all but sure to fall both ways


def differ(first: Mapping, second: Mapping) -> bool:
    rows = ((first.get(s, 0.0), second.get(s, 0.0)) for s in {*first, *second})
    return not all(np.allclose(one, other, 0, 0, equal_nan=True) for one, other in rows)


class Trial(Subject):
    """A new agent, in a file that has been run afresh."""

    alpha, gamma, epsilon, lambda_, n, planning_steps = 0.23, 0.87, 0.3, 0.61, 4, 2

    def __init__(self, load: Load, reading: Reading, **settings: float) -> None:
        random.seed(0)
        np.random.seed(0)
        world = world_with(reading.actions)
        module = load(environment(world, reading.forms["state"]))
        vars(self).update(settings, reading=reading, world=world, module=module)
        self.visited: list[tuple[int, int]] = []
        self.answers: list[object] = []
        self.build()

    def step(self, t: int, rewards: Sequence[float] = REWARDS, **instead: object) -> None:
        s, s2, terminal = PATH[t], PATH[t + 1], t == len(PATH) - 2
        if t == 0:
            self.start_episode()
        a, a2 = ((1 + (t + ahead) % 3) % self.reading.actions for ahead in (0, 1))
        a = self.decide(s) if self.reading.remembers else a
        self.visited.append((s, a))
        answer = self.teach(s, a, rewards[t], s2, a2, terminal, **instead)
        if terminal:
            self.finish_episode()
        else:
            self.answers.append(answer)

    def episodes(self, rewards: Sequence[float] = REWARDS, start: int = 0, **instead: object) -> "Trial":
        for t in range(start, EPISODES * len(rewards)):
            self.step(t % len(rewards), rewards, **instead)
        return self

    def holdings(self) -> dict[Address, object]:
        """All that it keeps: its attributes, those of its own helpers, and the variables of its file that it uses."""
        student = self.student
        found: dict[Address, object] = {}
        owner = student if isinstance(student, ModuleType) else type(student)
        if student is not self.module:
            for name in dir(student):
                is_property = isinstance(inspect.getattr_static(student, name, None), property)
                if not name.startswith("__") and (not is_property or role_in(TABLES, name) or setup_role(name)):
                    with suppress(Exception):
                        found[name,] = getattr(student, name)
        found |= {(SUPPLIED, role): table for role, table in getattr(self, "supplied", {}).items()}
        used = set(words_in(every_function(owner))) & vars(self.module).keys()
        found |= {(IN_FILE, name): getattr(self.module, name) for name in sorted(used)}
        found |= {(*at, name): part for at, helper in found.items() for name, part in self._parts_of(helper).items()}
        return {at: value for at, value in found.items() if not (callable(value) or isinstance(value, ModuleType))}

    def _parts_of(self, helper: object) -> Mapping[str, object]:
        """Of an object of a class of their own, or of a bag of settings."""
        if isinstance(helper, dict):
            return {key: value for key, value in helper.items() if isinstance(key, str) and setup_role(key) in SETTINGS}
        home = getattr(sys.modules.get(type(helper).__module__), "__file__", None)
        is_own = home and (home == self.module.__file__ or is_theirs(home))
        return getattr(helper, "__dict__", {}) if is_own or "Namespace" in type(helper).__name__ else {}

    def places(self) -> Iterator[Address]:
        for address, value in self.holdings().items():
            if isinstance(value, Mapping | list | tuple | np.ndarray) or hasattr(value, "columns"):
                yield address
            is_pair = value.shape[:1] == (2,) if isinstance(value, np.ndarray) else type(value) in (list, tuple)
            if is_pair and len(value) == 2:  # type: ignore[arg-type]
                yield from ((*address, 0), (*address, 1))
        if self.student is not self.module:
            getters = named_like(names.GETTER, dir(self.student))
            yield from ((name,) for name in getters if inspect.ismethod(getattr(self.student, name)))

    def tables(self) -> Found:
        """Whatever can be read as a table. One that is named as a Q table must have a value for each action."""
        found: Found = {}
        for address in self.places():
            for by_state in (False, True):
                try:
                    found[address, by_state] = self.numbered(self.rows(address, by_state))
                except OtherActions as error:
                    if not by_state and role_in(TABLES, str(address[-1])) == "Q" and error.width > 1:
                        raise
                except Exception:  # a getter may raise anything
                    pass
        return found

    def settings_kept(self) -> dict[str, Address]:
        kept: dict[str, Address] = {}
        for address, value in self.holdings().items():
            role = setup_role(str(address[-1]))
            if role in SETTINGS and isinstance(value, int | float | np.number) and not isinstance(value, bool):
                # Of epsilon and epsilon_start, it is the shorter that decays.
                kept[role] = min(kept.get(role, address), address, key=lambda at: (len(at), len(str(at))))
        return kept

    def fingerprint(self) -> dict[Address, bytes]:
        prints = {}
        for address, value in self.holdings().items():
            with suppress(Exception):
                prints[address] = pickle.dumps(dict(value) if isinstance(value, Mapping) else value)
        return prints
