"""The agent under check: how to make one, and what was seen of it."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

import numpy as np

from agents.description import Value
from agents.learners.base import Learner
from training.students.adapter import CLEAR_TRACES, Adapter
from training.students.checking.observed import Observed
from training.students.checking.observing import observe
from training.students.checking.report import Request
from training.students.finding import Finder
from training.students.reading.candidates import Candidate
from training.students.walk import SETTINGS, world_with
from worlds.finite import World

TIED_STEPS, FREE_STEPS = 6, 31
PLANNING_TRIAL = 2, 14  # planning steps, and real ones: few enough that every order of draws can be tried


class Pupil:
    """`known` is how it is read, unless it is built on our base class."""

    def __init__(self, finder: Finder, candidate: Candidate, request: Request) -> None:
        self.finder, self.candidate, self.request = finder, candidate, request
        self.known = finder.outcome(candidate).best.reading if candidate.kind == "learner" else None
        self.world = world_with(self.known.actions if self.known else 4)
        self.kind = finder.learner(candidate, self.world)
        self.by_state = self.kind.tables[0].by == "state"
        self.given = self._settings_to_give()
        self.error: BaseException | None = None
        self._observed: dict[tuple[int, int], Observed] = {}

    def _settings_to_give(self) -> dict[str, Value]:
        wanted = SETTINGS | self.request.settings | ({CLEAR_TRACES.name: "no"} if self.request.strict else {})
        if self.known and not self.known.sees_the_end:
            wanted["initial-q"] = self.request.settings.get("initial-q", 0.0)  # it relies on Q(terminal) being 0
        return self.kind.read_settings({s.name: wanted[s.name] for s in self.kind.settings if s.name in wanted})

    def new_agent(self, **changed: Value) -> Learner:
        mixing = self.request.settings.get("own-seeds", "mixed") == "mixed"
        agent = self.finder.create(self.candidate, self.world, self.given | changed, mixing=mixing)
        for name, value in changed.items():
            if isinstance(agent, Adapter) and name not in self.given:
                agent.put(agent.reading.kept[name], value)
        return agent

    @cached_property
    def planning_name(self) -> str | None:
        at_hand = {*self.given, *(self.known.kept if self.known else ())}
        return next((name for name in ("planning-steps", "n") if name in at_hand), None)

    @property
    def holds_whole_numbers(self) -> bool:
        agent = self.new_agent()
        table = agent.at(agent.reading.values[0]) if isinstance(agent, Adapter) else None
        if getattr(table, "default_factory", None):
            table = table.default_factory()  # type: ignore[union-attr]
        return isinstance(table, np.ndarray) and table.dtype.kind in "iu"

    def observations(self, algorithm: str) -> list[Observed]:
        """The walk, and then short ones for the mistakes that it cannot show."""
        plans = algorithm == "dyna-q" and self.planning_name
        walk = self.observed(1 if plans else 0)
        if self.error:
            return [walk]
        if plans:
            return [walk, self.observed(*PLANNING_TRIAL)]
        return [walk, *filter(None, (self._without_costs, self._among_ties if algorithm == "expected-sarsa" else None))]

    def _aside(self, new_agent: Callable[[], Learner], world: World, steps: int, how: str) -> Observed | None:
        with suppress(Exception):  # one that cannot be led so is judged on the walk alone
            observed, error = observe(new_agent, world, self.finder.alive, steps)
            walk = self.observed(0)
            observed.aside, observed.settings, observed.digits = how, walk.settings, walk.digits
            return None if error else observed
        return None

    @cached_property
    def _without_costs(self) -> Observed | None:
        return self._aside(self.new_agent, world_with(len(self.world.actions), 0), FREE_STEPS, "where most steps pay 0")

    @cached_property
    def _among_ties(self) -> Observed | None:
        """From values of 0, a wrong share for tied actions would add up to 0 all the same."""

        def new_agent() -> Learner:
            agent = self.new_agent()
            assert isinstance(agent, Adapter)
            for s in self.world.states:
                agent.ask(agent.state_of(s))
                agent.plant(s, [1.0] * agent.actions)
            return agent

        return self._aside(new_agent, self.world, TIED_STEPS, "with every value first set to 1")

    def observed(self, planning: int, *steps: int) -> Observed:
        if self.planning_name == "planning-steps" and "planning-steps" in self.given:
            planning = planning or 1
        key = planning, len(steps)
        if key not in self._observed:
            changed = {str(self.planning_name): planning} if planning else {}
            observed, error = observe(lambda: self.new_agent(**changed), self.world, self.finder.alive, *steps)
            observed.settings = {"n": planning} if planning else {}
            self._observed[key], self.error = observed, self.error or error
        return self._observed[key]
