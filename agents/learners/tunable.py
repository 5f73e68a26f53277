"""The settings that vary a learner's rule: an ε that decays, softmax in place of ε-greedy, and a step size of 1/N."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

from agents.description import STEP_SIZE_KEY, UPDATE_KEY, Line, Setting, Value
from agents.learners.base import Learner
from agents.learners.softmax import softmax
from agents.settings import EPSILON, EPSILON_DECAY, EPSILON_MIN, EXPLORE, TEMPERATURE, averages, explores_by_softmax
from agents.state import Opaque, State
from worlds.finite import World

EXPLORING: tuple[Setting, ...] = (EPSILON_DECAY, EPSILON_MIN, EXPLORE, TEMPERATURE)
COUNT = Line(STEP_SIZE_KEY, "count the visit; α ← 1 / N(s,a)", "1 / {visits} = {alpha}")


class Tunable(Learner):
    """A learner that may list `EXPLORING` among its settings, and `STEP_SIZE` if its rule calls `count_visit`.

    `epsilon` is always the ε in force, so every rule and table that reads it stays true as it decays.
    """

    derived: ClassVar[tuple[str, ...]] = (*Learner.derived, "by_softmax", "averages", "choose")

    epsilon_decay = 1.0
    epsilon_min = 0.0
    temperature = 1.0
    by_softmax = False

    def begin_estimate(self, states: int) -> None:
        super().begin_estimate(states)
        self.first_epsilon: float | None = None  # the setting, once `epsilon` has decayed from it
        self.visits: dict[tuple[int, int, int], int] | None = None  # by state, action and table
        self._follow_settings()

    def _follow_settings(self) -> None:
        settings = self.current_settings()
        # The method is swapped, since a test in `choose` would slow every step of every learner.
        if explores_by_softmax(settings):
            self.choose = self._choose_by_softmax  # type: ignore[method-assign]
        elif self.by_softmax:
            del self.choose
        self.by_softmax, self.averages = explores_by_softmax(settings), averages(settings)

    def _choose_by_softmax(self, s: int) -> int:
        return self.draw(self.Q[s])

    def end_episode(self, s2: int, a2: int, terminal: bool) -> float:
        if self.epsilon_decay < 1 and self.epsilon > self.epsilon_min:
            self.first_epsilon = self.first_epsilon or self.epsilon
            self.epsilon = max(self.epsilon_min, self.epsilon * self.epsilon_decay)
        return 0.0

    def count_visit(self, s: int, a: int, table: int = 1) -> float:
        """The step size 1/N, which makes a value the mean of its targets."""
        if self.visits is None:
            self.visits = {}
        self.visits[s, a, table] = visits = self.visits.get((s, a, table), 0) + 1
        if self.note:
            self.note(STEP_SIZE_KEY, visits=visits, alpha=1 / visits)
        return 1 / visits

    def policy(self) -> Callable[[Sequence[float]], list[float]]:
        return partial(softmax, temperature=self.temperature) if self.by_softmax else super().policy()

    @classmethod
    def lasting_epsilon(cls, settings: Mapping[str, Value]) -> float:
        epsilon = 0.0 if explores_by_softmax(settings) else super().lasting_epsilon(settings)
        return min(epsilon, float(settings.get(EPSILON_MIN.name, 0))) if _decays(settings) else epsilon

    @classmethod
    def pseudocode_for(cls, settings: Mapping[str, Value]) -> tuple[Line, ...]:
        lines = []
        for line in cls.pseudocode:
            if line.key == UPDATE_KEY and averages(settings):
                lines.append(COUNT)
            if line.key in ("choose", "choose_next") and explores_by_softmax(settings):
                code = line.code.replace("ε-greedy on Q₁ + Q₂", "softmax on the mean of Q₁ and Q₂")
                line = replace(line, code=code.replace("ε-greedy", "by softmax"))
            elif line.key in ("choose", "choose_next") and _decays(settings):
                line = replace(line, numbers=line.numbers + "; ε is now {epsilon}")
            lines.append(line)
        return tuple(lines)

    def current_settings(self) -> dict[str, Value]:
        settings = super().current_settings()
        return settings | {EPSILON.name: self.first_epsilon} if self.first_epsilon else settings

    def change(self, name: str, value: Value) -> None:
        """A change to ε or to its decay starts the decay again."""
        if self.first_epsilon and name in (EPSILON.name, EPSILON_DECAY.name, EPSILON_MIN.name):
            self.epsilon, self.first_epsilon = self.first_epsilon, None
        super().change(name, value)
        self._follow_settings()

    def restore(self, state: State | Opaque) -> None:
        super().restore(state)
        self._follow_settings()

    def move_to(self, world: World, new_number: Mapping[int, int] | None) -> None:
        super().move_to(world, new_number)
        if self.visits:
            self.visits = {
                (now, a, table): visits
                for (s, a, table), visits in self.visits.items()
                if (now := self.place_after_edit(s, a, new_number)) is not None
            }


def _decays(settings: Mapping[str, Value]) -> bool:
    return float(settings.get(EPSILON_DECAY.name, 1)) < 1
