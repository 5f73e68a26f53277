"""What all learners share: a Q table, ε-greedy choice, and the calls that the run makes."""

from collections.abc import Mapping
from random import Random
from typing import ClassVar

from agents.description import Algorithm, Line, Setting, Table, Value
from agents.settings import ALPHA, EPSILON, GAMMA, INITIAL_Q, MAX_STEPS

EXPLORED, GREEDY, TIED = "explored", "greedy", "tied"

Q_TABLE = Table("Q", "Q table")
POLICY = Table("Q", "Policy π(a|s)", "policy")

# The run notes these four lines itself.
BEGIN = Line("begin", "new episode: s ← start", "s = {s:cell}")
CHOOSE = Line("choose", "choose a from s, ε-greedy", "a = {a:action}, {reason:reason}")
MOVE = Line("move", "take a; observe r, s′", "{s:cell} {a:action} {s2:cell}, r = {r}")
CHOOSE_NEXT = Line("choose_next", "choose a′ from s′, ε-greedy", "a′ = {a:action}, {reason:reason}")
FIRST_CHOICE = Line("choose", "new episode: choose a from s", CHOOSE.numbers)

TD_NUMBERS = "{r} + {gamma} × {next_q:term} − {q:term} = {delta}"
UPDATE = Line("update", "Q(s,a) ← Q(s,a) + α·δ", "{q} + {alpha} × {delta:term} = {new_q}")


class Learner(Algorithm):
    """States and actions are numbers from 0, and `Q[s][a]` is a plain float.

    On each step the run calls `choose`, moves, then calls `learn`. In the names here, s2 is s′ and a2 is a′.
    """

    settings: ClassVar[tuple[Setting, ...]] = (ALPHA, GAMMA, EPSILON, INITIAL_Q, MAX_STEPS)
    tables: ClassVar[tuple[Table, ...]] = (Q_TABLE, POLICY)
    events: ClassVar[dict[str, str]] = {}  # counters that a breakpoint can watch: attribute → what it counts
    on_policy: ClassVar[bool] = True  # whether it learns the ε-greedy policy's values, or else Q*
    needs_next_action: ClassVar[bool] = True  # whether a′ is chosen before the update
    needs_last_action: ClassVar[bool] = False  # whether a′ is needed when an episode is cut off, if not otherwise
    updates_are_random: ClassVar[bool] = False
    keeps_to_itself: ClassVar[tuple[str, ...]] = ()  # kinds of breakpoint that it gives nothing to go on
    log_columns: ClassVar[tuple[str, ...]] = ()  # numbers of its δ note that steps.csv needs, for a replay

    alpha: float
    gamma: float
    epsilon: float
    initial_q: float
    max_steps: int

    def __init__(self, states: int, settings: Mapping[str, Value], seed: int = 0, actions: int = 4) -> None:
        super().__init__(settings)
        self.random = Random(f"agent {seed}").random  # the only method whose stream Python keeps stable
        self.reason = GREEDY  # why the last action was chosen
        self.actions = actions
        self.Q = self.new_table(states)
        self.prepare()

    def new_table(self, states: int) -> list[list[float]]:
        return [[self.initial_q] * self.actions for _ in range(states)]

    def prepare(self) -> None:
        """Make whatever the learner keeps besides Q."""

    def set_shape(self, rows: int, cols: int) -> None:
        """For a learner that names states by their place on the map."""

    def begin_episode(self) -> None:
        """Forget what belonged to the last episode."""

    def choose(self, s: int) -> int:
        """ε-greedy, with ties broken at random."""
        if self.random() < self.epsilon:
            self.reason = EXPLORED
            return int(self.random() * self.actions)
        values = self.Q[s]
        best = max(values)
        if values.count(best) == 1:
            self.reason = GREEDY
            return values.index(best)
        self.reason = TIED
        return self.best_action(values)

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
        """Q(s,a) ← Q(s,a) + αδ."""
        q = self.Q[s][a]
        self.Q[s][a] = q + self.alpha * delta
        if self.note:
            self.note("update", q=q, alpha=self.alpha, delta=delta, new_q=self.Q[s][a])

    def renumber(self, new_number: Mapping[int, int], states: int) -> None:
        """Keep what was learned when the map is resized. States missing from `new_number` are gone."""
        for attribute in {"Q", *(table.attribute for table in self.tables if table.kind == "values")}:
            old, new = getattr(self, attribute), self.new_table(states)
            for before, after in new_number.items():
                new[after] = old[before]
            setattr(self, attribute, new)
        self.begin_episode()
