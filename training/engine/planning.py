"""A planner at work. A step is one cell's backup, or one improvement; afterwards the agent walks the policy."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from agents.description import Table, Value
from agents.learners.base import Learner
from agents.planners.base import Planner
from agents.planners.bounds import name_cells
from agents.planners.model import TOLERANCE, Model
from training.engine.learning import Learning
from training.engine.loop import FOREVER, Loop, Tables, Watch, Watcher, Words
from training.engine.record import Write
from worlds.errors import InputError
from worlds.grid import ARROWS, World

MOST_SWEEPS = 200_000
ACTION_VALUES, CHANCES = Table("Q", "Action values Q"), Table("policy", "Policy π(a|s)", "policy")


class Walker(Learner):
    """Follows a policy, given to it as its Q, and learns nothing."""

    def learn(self, s: int, a: int, r: float, s2: int, a2: int, terminal: bool) -> float:
        return 0.0


class Planning(Loop):
    words = Words("sweeps", "Next policy")
    saved = ("cursor", "sweeps", "since_change", "converged_at")

    agent: Planner
    world: World

    def __init__(self, agent: Planner, world: World, seed: int) -> None:
        super().__init__(agent, world)
        self.seed, self.model = seed, Model(world)
        self.cursor = 0  # cells backed up in the current sweep
        self.sweeps = self.since_change = 0
        self.converged_at = -1
        self.walk: Learning | None = None
        # Sweeps are synchronous, so a whole one is computed at once and then revealed a cell at a time.
        self._sweep: tuple[np.ndarray, np.ndarray] | None = None
        self._check_bounds()

    @property
    def at_milestone(self) -> bool:  # type: ignore[override]
        return self.step == self.converged_at

    def advance(self, until: int, last_episode: int = FOREVER, watcher: Watcher | None = None) -> Any:
        if self.halted or until <= self.step:
            return None
        if self.agent.converged:
            return self._walk(min(until, self.step + 2000), last_episode, watcher)
        watch = watcher(self) if watcher else None
        if self.cursor == 0:
            self.began = self.step
        if self.agent.improvement_due:
            self.agent.improve(self.model)
            self.step += 1
            ending = self._finish("improvement")
            return watch(self.step, -1, -1, 0.0, -1, 0.0, "", ending) if watch else None
        hit, last = None, min(until, self.step + self.model.size - self.cursor)
        while self.step < last and not hit:
            hit = self._back_up(1 if watch else last - self.step, watch)
        return hit

    def _back_up(self, cells: int, watch: Watch | None) -> Any:
        agent, old_V, old_Q = self.agent, self.agent.V, self.agent.Q
        Q, V = self._coming()
        self.cursor += cells
        self.step += cells
        column = self.cursor - 1
        s = self.world.states[column]
        if agent.note:
            writes = [Write("Q", s, a, old_Q[a, column], Q[a, column]) for a in range(4)]
            agent.note("outcomes", writes, s=s, values=Q[:, column], outcomes=self._outcomes(s), gamma=agent.gamma)
            agent.note("backup", s=s, old=old_V[column], new=V[column])
        ending = self._end_sweep(Q, V) if self.cursor == self.model.size else None
        return watch(self.step, s, -1, 0.0, s, V[column] - old_V[column], "", ending) if watch else None

    def _coming(self) -> tuple[np.ndarray, np.ndarray]:
        if self._sweep is None:
            Q = self.model.action_values(self.agent.V, self.agent.gamma)
            self._sweep = Q, self.agent.back_up(Q)
        return self._sweep

    def _outcomes(self, s: int) -> list[tuple[str, float, int, float, float]]:
        V = np.append(self.agent.V, 0.0)
        return [
            (ARROWS[a], chance, to, reward, V[self.model.column[to]])
            for a in range(4)
            for chance, to, reward, _ in self.world.outcomes(s, a)
        ]

    def _end_sweep(self, Q: np.ndarray, V: np.ndarray) -> str:
        agent = self.agent
        moved = np.abs(V - agent.V)
        change = float(moved.max())
        agent.Q, agent.V, self._sweep, self.cursor = Q, V, None, 0
        self.sweeps += 1
        self.since_change += 1
        agent.end_sweep(change)
        if agent.note:
            agent.note("sweep", change=change)
        self.log.add(self.sweeps, self.step, change, 0.0, agent.improvements + agent.improvement_due, 0)
        if self.since_change >= MOST_SWEEPS and not agent.converged:
            cells = name_cells(self.world, np.array(self.world.states)[moved >= min(change, TOLERANCE)].tolist())
            self.halted = f"After {MOST_SWEEPS:,} sweeps the values of {cells} still move. Use a smaller gamma."
        return self._finish("sweep")

    def _finish(self, what: str) -> str:
        self.finished += 1
        if self.agent.converged:
            self.converged_at = self.step
        return what

    def _new_walk(self) -> Learning:
        walker = Walker(0, {"epsilon": 0.0}, self.seed)
        walker.Q = self.model.by_cell(self.agent.chances(self.agent.Q)).tolist()
        walk = Learning(walker, self.world, self.seed)
        walk.step, walk.finished = self.step, self.finished
        return walk

    def _walk(self, until: int, last_episode: int, watcher: Watcher | None) -> Any:
        self.walk = walk = self.walk or self._new_walk()
        note = self.agent.note
        walk.agent.note = note and (lambda key, **numbers: note(key, **numbers) if key == "move" else None)
        hit = walk.advance(until, last_episode, watcher and (lambda _: watcher(self)))
        self.step, self.finished, self.began = walk.step, walk.finished, walk.began
        return hit

    def _now(self) -> tuple[np.ndarray, np.ndarray]:
        """Q and V with the cells that this sweep has reached."""
        if not self.cursor:
            return self.agent.Q, self.agent.V
        Q, V = self._coming()
        reached = np.arange(self.model.size) < self.cursor
        return np.where(reached, Q, self.agent.Q), np.where(reached, V, self.agent.V)

    def row(self, s: int) -> Sequence[float]:
        column = self.model.column[s]
        if column == self.model.size:
            return [0.0] * 4
        return (self._coming()[0] if column < self.cursor else self.agent.Q)[:, column].tolist()

    def tables(self) -> Tables:
        Q, V = self._now()
        values, policy = self.model.by_cell(Q), self.model.by_cell(self.agent.chances(Q))
        return Tables(values, [(ACTION_VALUES, values), (CHANCES, policy)], V=self.model.by_cell(V), policy=policy)

    def change_setting(self, name: str, value: Value, side: int = 0) -> None:
        self.agent.Q, self.agent.V = self._now()
        super().change_setting(name, value)
        self._start_over()

    def change_world(self, world: World) -> None:
        old, known = self.world, self.tables()
        assert known.V is not None
        before = np.array([-1 if (s := old.state_at(*world.place(new))) is None else s for new in world.states])
        self.agent.V = np.where(before < 0, 0.0, known.V[before])
        self.agent.Q = np.where(before < 0, 0.0, known.Q[before].T)
        self.world, self.model = world, Model(world)
        self._start_over()

    def _start_over(self) -> None:
        self.agent.start_over()
        if self.agent.gamma == 1:  # with no discount to wear them down, values from other rules could last for ever
            self.agent.V = np.zeros(self.model.size)
        self.cursor, self.since_change, self.converged_at, self._sweep, self.walk = 0, 0, -1, None, None
        self._check_bounds()

    def _check_bounds(self) -> None:
        self.halted = None
        try:
            if self.agent.gamma == 1:
                _ = self.model.idle
        except InputError as error:
            self.halted = str(error)

    def snapshot(self) -> tuple[Any, int]:
        own, size = super().snapshot()
        walk, walk_size = self.walk.snapshot() if self.walk else (None, 0)
        return (own, self.model, walk), size + walk_size

    def restore(self, snapshot: Any) -> None:
        own, self.model, walk = snapshot
        super().restore(own)
        self._sweep = self.walk = None
        if walk:
            self.walk = Learning(Walker(0, {}), self.world, self.seed)
            self.walk.restore(walk)

    def position(self) -> str:
        if self.walk:
            return f"Walking · move {self.step - self.began:,}"
        if self.agent.converged:
            return f"Converged · {self.sweeps:,} sweeps"
        if self.agent.improvements and self.step - self.began == 1 and not self.cursor and self.model.size > 1:
            return f"Improvement {self.agent.improvements:,}"
        return f"Sweep {max(1, self.sweeps + bool(self.cursor)):,} · cell {self.step - self.began:,}"
