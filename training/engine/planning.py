"""A planner at work. A step is one state's backup, or one improvement; afterwards the agent walks the policy."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import cast

import numpy as np

from agents.description import Table, Value
from agents.facts import Backup, Fact, Move, Prospect, Write
from agents.learners.base import Learner
from agents.planners.base import MOST_SWEEPS, Planner
from agents.state import State
from training.engine.learning import Learning
from training.engine.loop import FOREVER, Loop, Series, Standing, Step, Watch, Watcher, Words
from training.engine.sheets import Numbers, Policy, Tables
from worlds.errors import InputError
from worlds.finite import World

IMPROVEMENT, SWEEP = "improvement", "sweep"
CHANGES = Series("Largest change in a sweep", "sweep", lambda log: np.fmax(log.value, 1e-12), ("log",))


class Walker(Learner):
    """Follows a policy, given to it as its Q, and learns nothing."""

    derived = (*Learner.derived, "Q")

    def learn(self, s: int, a: int, r: float, s2: int, a2: int, terminal: bool) -> float:
        return 0.0


class Walk(Learning):
    """A planner's world has no changes at set steps, and its walker has no values that could diverge."""

    def advance(self, until: int, last_episode: int = FOREVER, watcher: Watcher | None = None) -> object:
        return self._take_steps(until, last_episode, watcher)


class Planning(Loop):
    words = Words("sweeps", "Next policy", (CHANGES,))
    saved = ("cursor", "sweeps", "since_change", "converged_at")

    agent: Planner

    def __init__(self, agent: Planner, world: World, seed: int) -> None:
        super().__init__(agent, world, seed)
        self.cursor = 0  # states backed up in the current sweep
        self.sweeps = self.since_change = 0
        self.converged_at = -1
        self.walk: Walk | None = None
        # A whole sweep is computed at once, and then revealed a state at a time.
        self._sweep: tuple[np.ndarray, np.ndarray] | None = None
        self._check_bounds()

    @classmethod
    def suits(cls, world: World) -> bool:
        return Learning.suits(world)

    @property
    def at_milestone(self) -> bool:
        return self.step == self.converged_at

    @property
    def may_stall(self) -> bool:
        agent = self.agent  # settling the ties takes a while, and so does a sweep in place
        return agent.Q.size > 40_000 and (agent.quiet_sweeps > 0 or agent.sweep == "in-place")

    def advance(self, until: int, last_episode: int = FOREVER, watcher: Watcher | None = None) -> object:
        if self.halted or until <= self.step:
            return None
        if self.agent.converged:
            return self._walk(min(until, self.step + 2000), last_episode, watcher)
        watch = watcher(self) if watcher else None
        if self.cursor == 0:
            self.began = self.step
        if self.agent.improvement_due:
            self.agent.improve()
            self.step += 1
            self._finish()
            return watch(Step(self.step, ending=IMPROVEMENT)) if watch else None
        hit, last = None, min(until, self.step + len(self.world.states) - self.cursor)
        while self.step < last and not hit:
            hit = self._back_up(1 if watch else last - self.step, watch)
        return hit

    def _back_up(self, count: int, watch: Watch | None) -> object:
        agent, old_V = self.agent, self.agent.V
        Q, V = self._coming()
        self.cursor += count
        self.step += count
        i = self.cursor - 1
        s = self.world.states[i]
        if agent.note:
            actions = self.world.actions_of(s)
            backup = Backup(s, {a: float(Q[a, i]) for a in actions}, self._prospects(s))
            agent.note("outcomes", backup, *(Write("Q", s, a, float(agent.Q[a, i]), float(Q[a, i])) for a in actions))
            agent.note("backup", Write("V", s, None, float(old_V[i]), float(V[i])))
        if over := self.cursor == len(V):
            self._end_sweep(Q, V)
        return watch and watch(Step(self.step, s, s2=s, delta=V[i] - old_V[i], ending=SWEEP if over else None))

    def _coming(self) -> tuple[np.ndarray, np.ndarray]:
        if self._sweep is None:
            self._sweep = self.agent.swept()
        return self._sweep

    def _prospects(self, s: int) -> list[Prospect]:
        world, V = self.world, self.agent.V
        if self.agent.sweep == "in-place":
            i = world.columns[s]
            V = np.concatenate((self._coming()[1][:i], V[i:]))
        return [
            Prospect(a, chance, to, reward, 0.0 if terminal else float(V[world.columns[to]]))
            for a in world.actions_of(s)
            for chance, to, reward, terminal, _ in world.outcomes(s, a)
        ]

    def _end_sweep(self, Q: np.ndarray, V: np.ndarray) -> None:
        agent = self.agent
        moved, change = agent.take_sweep(Q, V)
        self._sweep, self.cursor = None, 0
        self.sweeps += 1
        self.since_change += 1
        if agent.note:
            agent.note("sweep", change=change)
        self.log.add(self.sweeps, self.step, change, 0.0, agent.improvements + agent.improvement_due, 0)
        if self.since_change >= MOST_SWEEPS and not agent.converged:
            names = self.world.name_states(np.array(self.world.states)[moved >= min(change, 1e-10)].tolist())
            self.halted = f"After {MOST_SWEEPS:,} sweeps the values of {names} still move. Use a smaller gamma."
        self._finish()

    def _finish(self) -> None:
        self.finished += 1
        if self.agent.converged:
            self.converged_at = self.step

    def _new_walk(self) -> Walk:
        walker = Walker(0, {"epsilon": 0.0}, self.seed)
        walker.Q = self.world.by_state(self.agent.final_policy).tolist()
        walk = Walk(walker, self.world, self.seed)
        walk.step, walk.finished = self.step, self.finished
        return walk

    def _walk(self, until: int, last_episode: int, watcher: Watcher | None) -> object:
        self.walk = walk = self.walk or self._new_walk()
        note = self.agent.note

        def note_moves(key: str, fact: Fact) -> None:
            if note and isinstance(fact, Move):
                note(key, fact)

        walk.agent.note = note_moves if note else None
        hit = walk.advance(until, last_episode, (lambda _: watcher(self)) if watcher else None)
        self.step, self.finished, self.began = walk.step, walk.finished, walk.began
        return hit

    # Reading

    def _now(self) -> tuple[np.ndarray, np.ndarray]:
        """Q and V with the states that this sweep has reached."""
        if not self.cursor:
            return self.agent.Q, self.agent.V
        Q, V = self._coming()
        i = self.cursor
        return np.hstack((Q[:, :i], self.agent.Q[:, i:])), np.hstack((V[:i], self.agent.V[i:]))

    def row_reader(self, s: int, table: Table | None = None) -> Callable[[], Sequence[float]]:
        return partial(self._row, s, bool(table and table.by == "state"))

    def _row(self, s: int, by_state: bool) -> list[float]:
        i = self.world.columns[s]
        if not self.world.acts_in[s]:
            return [0.0] * (1 if by_state else len(self.world.actions))
        Q, V = self._coming() if i < self.cursor else (self.agent.Q, self.agent.V)
        return [float(V[i])] if by_state else Q[:, i].tolist()

    def tables(self) -> Tables:
        (Q, V), spread = self._now(), self.world.by_state
        policy = spread(self.agent.chances(Q))
        of_pairs, of_states, chances = self.agent.tables
        sheets = Numbers(of_pairs, spread(Q)), Numbers(of_states, spread(V)), Policy(chances, lambda s: policy[s])
        greedy = self.agent.final_policy if self.agent.converged else self.agent.greedy(V)
        return Tables(sheets, policy if greedy is None else spread(greedy))

    def position(self) -> str:
        if self.walk:
            return f"Walking · move {self.step - self.began:,}"
        if self.agent.converged:
            return f"Converged · {self.sweeps:,} sweeps"
        if self.agent.improvements and self.step - self.began == 1 and not self.cursor and len(self.agent.V) > 1:
            return f"Improvement {self.agent.improvements:,}"
        return f"Sweep {max(1, self.sweeps + bool(self.cursor)):,} · {self.world.noun} {self.step - self.began:,}"

    def standing(self) -> Standing:
        walk = self.walk.standing() if self.walk else Standing()
        return Standing(walk.agent_at, walk.next_start, path=walk.path, converged=self.agent.converged)

    # Changing

    def change_setting(self, name: str, value: Value, side: int = 0) -> None:
        self.agent.Q, self.agent.V = self._now()
        super().change_setting(name, value)
        self._start_over()

    def change_world(self, world: World) -> None:
        old, known = self.world, self.tables()
        numbers = None if old.numbered_like(world) else world.numbers_in(old)
        before = np.array(world.states if numbers is None else [numbers.get(s, -1) for s in world.states])
        self.world = world
        self.agent.stand_in(world)
        Q = known["Q"][before].T
        self.agent.V = np.where(before < 0, 0.0, known["V"][before])
        self.agent.Q = np.where(self.agent.offered, np.where((before < 0) | np.isinf(Q), 0.0, Q), -np.inf)
        self._start_over()
        self.agent.drop_stale_values()

    def _start_over(self) -> None:
        self.agent.start_over()
        if self.agent.gamma == 1:  # with no discount to wear them down, values from other rules could last for ever
            self.agent.V = np.zeros(len(self.world.states))
        self.cursor, self.since_change, self.converged_at, self._sweep, self.walk = 0, 0, -1, None, None
        self._check_bounds()

    def _check_bounds(self) -> None:
        self.halted = None
        try:
            self.agent.check_bounds()
        except InputError as error:
            self.halted = str(error)

    # Rewinding

    def own_state(self) -> State:
        walk = self.walk and {"loop": self.walk.own_state(), "walker": self.walk.agent.state()}
        return super().own_state() | {"walk": walk}

    def restore_own(self, state: State) -> None:
        super().restore_own(state)
        self._sweep = self.walk = None
        if walk := cast(dict[str, State] | None, state["walk"]):
            self.walk = self._new_walk()
            self.walk.restore_own(walk["loop"])
            self.walk.agent.restore(walk["walker"])
