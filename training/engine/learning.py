"""The one loop in which a learner meets a grid world."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from itertools import chain, islice
from random import Random
from typing import Any

import numpy as np

from agents.description import Table, Value
from agents.learners.base import Learner
from training.engine.loop import DRIVEN, FOREVER, Loop, Tables, Watcher, Words
from training.engine.record import Record, recording
from worlds.grid import World

NO_ACTION = OVER = -1
CUT_OFF = "truncated"
DIVERGED = 1000  # an error this many times the largest possible value cannot be an honest one


class Learning(Loop):
    words = Words("episodes", "Next goal")
    saved = ("random", "state", "action", "reason", "next_start", "met", "earned", "totals", "limit", "last_move")

    agent: Learner
    world: World

    def __init__(self, agent: Learner, world: World, seed: int) -> None:
        super().__init__(agent, world)
        agent.set_shape(world.rows, world.cols)
        self.random = Random(f"world {seed}").random  # apart from the agent's, so equal moves have equal luck
        self.state = OVER
        self.action = NO_ACTION  # chosen ahead, when the last update needed it
        self.reason = ""
        self.next_start = self.world.draw_start(self.random)  # drawn early, so that a person who drives can see it
        self.met = {self.next_start: None}  # an ordered set
        self.earned = 0.0
        self.totals = (0.0, 0, 0)  # return, goals and traps, over all episodes
        self.last_move = (NO_ACTION, self.next_start, NO_ACTION)  # a, s′, a′
        self.limit = 0.0
        self._raise_limit()
        self.forced_reason = DRIVEN
        self.on_episode: Callable[[int, int, float, str], None] | None = None

    @property
    def max_steps(self) -> int:
        return self.agent.max_steps or max(10_000, 100 * len(self.world.cells))

    @property
    def may_stall(self) -> bool:
        tables = sum(table.kind == "values" for table in self.agent.tables)
        return len(getattr(self.agent, "pending", ())) > 50_000 or tables * len(self.world.cells) > 100_000

    def advance(self, until: int, last_episode: int = FOREVER, watcher: Watcher | None = None) -> Any:
        if self.halted or until <= self.step:
            return None
        agent, world, forced, met, limit = self.agent, self.world, self.forced, self.met, self.limit
        choose, learn, note, looks_ahead = agent.choose, agent.learn, agent.note, agent.needs_next_action
        sample, random, max_steps = world.sample, self.random, self.max_steps
        watch = watcher(self) if watcher else None
        s2, a2, next_reason, earned = self.state, self.action, self.reason, self.earned
        cut_off, hit, ending = self.began + max_steps, None, None

        try:
            for step in range(self.step + 1, until + 1):
                s, a, reason = s2, a2, next_reason
                if s == OVER or ending:
                    s, a, earned, ending = self._begin_episode(step), NO_ACTION, 0.0, None
                    cut_off = self.began + max_steps
                if a == NO_ACTION:
                    a = self._obey(step) if forced and step in forced else choose(s)
                    reason = agent.reason
                    if note:
                        note("choose", s=s, a=a, reason=reason)

                s2, r, terminal = sample(s, a, random)
                if s2 not in met:
                    met[s2] = None
                earned += r
                if terminal or step >= cut_off:
                    ending = world.ending(s2) or CUT_OFF
                if note:
                    note("move", step=step, episode=self.finished + 1, s=s, a=a, r=r, s2=s2, terminal=terminal,
                         ending=ending, reason=reason)  # fmt: skip

                a2 = NO_ACTION
                if not terminal and (looks_ahead or (ending and agent.needs_last_action)):
                    # After a cut-off, a′ is never taken, so it is not the next step's action. Its key is −step.
                    a2 = self._obey(key) if forced and (key := -step if ending else step + 1) in forced else choose(s2)
                    next_reason = agent.reason
                    if note:
                        note("choose_next", s=s2, a=a2, reason=next_reason)

                delta = learn(s, a, r, s2, a2, terminal)
                if ending:
                    late = agent.end_episode(s2, a2, terminal)
                    delta = late if abs(late) > abs(delta) else delta
                    self._end_episode(step, earned, ending)

                if watch:
                    hit = watch(step, s, a, r, s2, delta, reason, ending)
                if not -limit < delta < limit:
                    self.halted = f"The values have diverged: at step {step:,} the error δ is {delta:.3g}."
                    break
                if hit or (ending and self.finished >= last_episode):
                    break
        except Exception:
            self.step = step - 1  # the last whole step, for the run to go back to
            raise

        self.step, self.reason, self.earned, self.last_move = step, next_reason, earned, (a, s2, a2)
        self.state, self.action = (OVER, NO_ACTION) if ending else (s2, a2)
        return hit

    def choose_ahead(self) -> None:
        """Fix the next action now, for a partner that copies the moves and needs a′ before its update."""
        if self.state != OVER and self.action == NO_ACTION and not self.halted:
            coming = self.step + 1
            self.action = self._obey(coming) if coming in self.forced else self.agent.choose(self.state)
            self.reason = self.agent.reason

    def _obey(self, step: int) -> int:
        self.agent.reason = self.forced_reason
        return self.forced[step]

    def _begin_episode(self, step: int) -> int:
        self.began = step - 1
        self.met[self.next_start] = None
        self.agent.begin_episode()
        if self.agent.note:
            self.agent.note("begin", s=self.next_start)
        return self.next_start

    def _end_episode(self, step: int, earned: float, ending: str) -> None:
        self.finished += 1
        total, goals, traps = self.totals
        self.totals = total + earned, goals + (ending == "goal"), traps + (ending == "trap" or ending == "hole")
        self.log.add(self.finished, step, earned, *self.totals)
        if self.on_episode:
            self.on_episode(self.finished, step - self.began, earned, ending)
        self.next_start = self.world.draw_start(self.random)

    def _raise_limit(self) -> None:
        horizon = 1 / (1 - self.agent.gamma) if self.agent.gamma < 1 else self.max_steps
        self.limit = max(
            self.limit, DIVERGED * (self.world.largest_reward * horizon + abs(self.agent.initial_q) + 1e-9)
        )

    def change_setting(self, name: str, value: Value, side: int = 0) -> None:
        super().change_setting(name, value)
        self._raise_limit()

    def change_world(self, world: World) -> None:
        """Keep what was learned. The episode goes on, unless the map is resized or the agent's cell is built over."""
        old, self.world = self.world, world
        resized = (old.rows, old.cols) != (world.rows, world.cols)
        if self.state != OVER and (resized or not world.standable[self.state]):
            self._end_episode(self.step, self.earned, CUT_OFF)
            self.state, self.action = OVER, NO_ACTION
        if resized:
            numbers = {s: new for s in range(len(old.cells)) if (new := world.state_at(*old.place(s))) is not None}
            self.agent.renumber(numbers, len(world.cells))
            self.agent.set_shape(world.rows, world.cols)
            self.met = {numbers[s]: None for s in self.met if s in numbers}
        if resized or self.next_start not in world.starts:
            self.next_start = self.world.draw_start(self.random)
        self.last_move = (NO_ACTION, self.next_start if self.state == OVER else self.state, NO_ACTION)
        self._raise_limit()

    def row(self, s: int) -> Sequence[float]:
        return self.agent.Q[s]

    def trace(self, s: int, a: int) -> float:
        return getattr(self.agent, "E", {}).get((s, a), 0.0)

    def values(self, attribute: str = "Q") -> np.ndarray:
        rows = getattr(self.agent, attribute)
        return np.fromiter(chain.from_iterable(rows), float, 4 * len(rows)).reshape(-1, 4)

    def tables(self) -> Tables:
        Q = self.values()

        def copy(table: Table) -> Any:
            if table.kind == "policy":
                return self.agent.epsilon
            if table.kind == "values":
                return Q if table.attribute == "Q" else self.values(table.attribute)
            data = getattr(self.agent, table.attribute)
            if table.kind == "pending":  # numbered, and only the latest, of what may be millions
                return [(len(data) - back, *step) for back, step in enumerate(islice(reversed(data), 100))][::-1]
            return dict(data)

        panels = [(table, copy(table)) for table in self.agent.tables]
        return Tables(Q, panels, next((data for table, data in panels if table.kind == "traces"), {}))

    def recording(self, record: Record) -> AbstractContextManager[None]:
        names = {"Q", *(table.attribute for table in self.agent.tables if table.kind == "values")}
        # A student's agent keeps its tables elsewhere, and reports its own writes.
        return recording(self.agent, record, [name for name in names if name in vars(self.agent)], self.tables)

    def position(self) -> str:
        episode = max(1, self.finished + (self.state != OVER))
        return f"Episode {episode:,} · step {self.step:,}"
