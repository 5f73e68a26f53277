"""What all learners share: a Q table, ε-greedy choice, and the calls that the run makes."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from math import inf
from random import Random
from typing import ClassVar, Self

import numpy as np

from agents.description import Algorithm, Line, Setting, Table, Value
from agents.facts import Reason
from agents.learners.softmax import draw
from agents.settings import ALPHA, EPSILON, GAMMA, INITIAL_Q, MAX_STEPS
from worlds.finite import World

EXPLORED, GREEDY, TIED = Reason.EXPLORED, Reason.GREEDY, Reason.TIED
LACKING = -inf  # Q of an action that the state does not have, so that max and argmax pass it over

Q_TABLE = Table("Q", "Q table")
POLICY = Table("policy", "Policy π(a|s)", "policy")

# The run notes these four lines itself.
BEGIN = Line("begin", "new episode: s ← start", "s = {s:cell}")
CHOOSE = Line("choose", "choose a from s, ε-greedy", "a = {a:action}, {reason:reason}")
MOVE = Line("move", "take a; observe r, s′", "r = {r}, s′ = {s2:cell}")
CHOOSE_NEXT = Line("choose_next", "choose a′ from s′, ε-greedy", "a′ = {a:action}, {reason:reason}")
FIRST_CHOICE = Line("choose", "new episode: choose a from s", CHOOSE.numbers)

TD_NUMBERS = "{r} + {gamma} × {next_q:term} − {q:term} = {delta}"
RETURN_NUMBERS = "{s:cell} {a:action}: {G} − {q:term} = {delta}"
RETURN_FORMULA = "δ = G − Q({s:cell},{a:action}) = {G} − {q:term} = {delta}"
UPDATE = Line("update", "Q(s,a) ← Q(s,a) + α·δ", "{old} + {alpha} × {delta:term} = {new}")

Offers = Mapping[int, Sequence[int]]  # state → its actions, for the states that lack some


def offers_of(world: World) -> Offers:
    some_lacking = world.acts_in & ~np.logical_and.reduce(world.offered.T.copy())
    return {s: world.actions_of(s) for s in np.flatnonzero(some_lacking).tolist()}


def epsilon_greedy(epsilon: float, values: Sequence[float]) -> list[float]:
    """The chance with which `Learner.choose` takes each action."""
    best, offered = max(values), sum(q != LACKING for q in values)
    explore, exploit = epsilon / offered, (1 - epsilon) / values.count(best)
    return [0.0 if q == LACKING else explore + exploit if q == best else explore for q in values]


class Learner(Algorithm):
    """States and actions are numbers from 0, and `Q[s][a]` is a plain float.

    On each step the run calls `choose`, moves, then calls `learn`. In the names here, s2 is s′ and a2 is a′.
    """

    settings: ClassVar[tuple[Setting, ...]] = (ALPHA, GAMMA, EPSILON, INITIAL_Q, MAX_STEPS)
    tables: ClassVar[tuple[Table, ...]] = (Q_TABLE, POLICY)
    derived: ClassVar[tuple[str, ...]] = ("offers",)
    on_policy: ClassVar[bool] = True  # whether it learns the ε-greedy policy's values, or else Q*
    needs_next_action: ClassVar[bool] = True  # whether a′ is chosen before the update
    needs_last_action: ClassVar[bool] = False  # whether a′ is needed when an episode is cut off, if not otherwise
    updates_are_random: ClassVar[bool] = False
    fixed_settings: ClassVar[dict[str, Value]] = {}  # what someone else's class uses for those that it does not take
    corrects_errors: ClassVar[bool] = (
        False  # whether its traces carry δ plus what the value has moved since it was seen
    )
    log_columns: ClassVar[tuple[str, ...]] = ()  # numbers of its δ note that steps.csv needs, for a replay

    alpha: float
    gamma: float
    epsilon: float
    initial_q: float
    max_steps: int

    def __init__(
        self, states: int, settings: Mapping[str, Value], seed: int = 0, actions: int = 4, offers: Offers | None = None
    ) -> None:
        super().__init__(settings)
        self.random = Random(f"agent {seed}").random  # the only method whose stream Python keeps stable
        self.reason = GREEDY  # why the last action was chosen
        self.updates = 0  # so far: the run keeps it at `updates_in` its steps, whenever anyone can read it
        self.actions, self.offers = actions, offers or {}
        self.begin_estimate(states)
        self.prepare()

    @classmethod
    def start_on(cls, world: World, settings: Mapping[str, Value], seed: int) -> Self:
        return cls(world.size, settings, seed, len(world.actions), offers_of(world))

    @property
    def initial_value(self) -> float:
        return self.initial_q

    def new_table(self, states: int) -> list[list[float]]:
        table = [[self.initial_q] * self.actions for _ in range(states)]
        for s, offered in self.offers.items():
            table[s] = [LACKING] * self.actions
            for a in offered:
                table[s][a] = self.initial_q
        return table

    def begin_estimate(self, states: int) -> None:
        self.Q = self.new_table(states)

    def prepare(self) -> None:
        """Make whatever the learner keeps besides Q."""

    def begin_episode(self) -> None:
        """Forget what belonged to the last episode."""

    def choose(self, s: int) -> int:
        """ε-greedy, with ties broken at random."""
        if self.random() < self.epsilon:
            self.reason = EXPLORED
            if s in self.offers:
                return self.offers[s][int(self.random() * len(self.offers[s]))]
            return int(self.random() * self.actions)
        values = self.Q[s]
        best = max(values)
        if values.count(best) == 1:
            self.reason = GREEDY
            return values.index(best)
        self.reason = TIED
        return self.best_action(values)

    def draw(self, values: Sequence[float]) -> int:
        """An action, with the chances that `policy` gives it."""
        a = draw(self.policy()(values), self.random)
        self.reason = Reason.LIKELIEST if values[a] == max(values) else Reason.UNLIKELY
        return a

    def actions_of(self, s: int) -> Sequence[int]:
        return self.offers.get(s, range(self.actions))

    def policy(self) -> Callable[[Sequence[float]], list[float]]:
        """From a state's values to each action's chance."""
        return partial(epsilon_greedy, self.epsilon)

    def best_action(self, values: list[float]) -> int:
        """argmax, with ties broken at random."""
        best = max(values)
        action = values.index(best)
        for _ in range(int(self.random() * values.count(best))):
            action = values.index(best, action + 1)
        return action

    def learn(self, s: int, a: int, r: float, s2: int, a2: int, terminal: bool) -> float:
        """Learn from one step, and return the largest error δ. `a2` means nothing unless the learner needs it."""
        raise NotImplementedError

    def end_episode(self, s2: int, a2: int, terminal: bool) -> float:
        """Make any updates that waited for the end, and return the largest error δ."""
        return 0.0

    def update(self, s: int, a: int, delta: float) -> None:
        """Q(s,a) ← Q(s,a) + αδ, noted with this δ."""
        q = self.Q[s][a]
        self.Q[s][a] = q + self.alpha * delta
        if self.note:
            self.note("update", q=q, delta=delta, new_q=self.Q[s][a])

    def updates_in(self, steps: int) -> int:
        """How many it has made in this many real steps: one for each, plus each planning update."""
        return steps

    @property
    def largest_bonus(self) -> float:
        """The most that it adds to a reward of its own accord."""
        return 0.0

    @classmethod
    def lasting_epsilon(cls, settings: Mapping[str, Value]) -> float:
        """The ε of the policy whose values it is after in the end. At 0 those are the optimal ones."""
        return float(settings["epsilon"]) if cls.on_policy else 0.0

    def values_around(self, s: int, a: int, s2: int, a2: int) -> tuple[float, float, bool]:
        """For the forward view: a step's own value, the one that it looks ahead to, and whether a return ends there."""
        if self.on_policy:
            return self.Q[s][a], self.Q[s2][a2], False
        return self.Q[s][a], max(self.Q[s2]), self.Q[s2][a2] != max(self.Q[s2])

    def trace_kept(self, same_action: bool) -> float:
        """For the forward view: how much of a visit's trace is left when its state is visited again."""
        return 1.0

    def stand_in(self, world: World) -> None:
        self.offers = offers_of(world)

    def place_after_edit(self, s: int, a: int, new_number: Mapping[int, int] | None) -> int | None:
        """The number that a pair's state has since the map was edited, if the pair is still there."""
        now = s if new_number is None else new_number.get(s)
        return now if now is not None and a in self.actions_of(now) else None

    def move_to(self, world: World, new_number: Mapping[int, int] | None) -> None:
        """Keep what was learned when the map is edited. `new_number` is given if it was resized."""
        before = self.offers
        self.stand_in(world)
        if new_number is None and self.offers == before:
            return
        numbers = new_number if new_number is not None else {s: s for s in range(world.size)}
        for attribute in (table.attribute for table in self.tables if (table.role, table.by) == ("values", "pair")):
            old, new = getattr(self, attribute), self.new_table(world.size)
            for was, now in numbers.items():
                new[now] = [fresh if LACKING in (q, fresh) else q for q, fresh in zip(old[was], new[now])]
            setattr(self, attribute, new)
        self.begin_episode()
