"""Maze: the tutorial's reset/step/render window, made of the same canvas and panels as the app."""

import time
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import ttkbootstrap as ttk

from agents.description import Line, Table
from agents.facts import Move, Reason, Write
from agents.learners.base import LACKING, Q_TABLE
from agents.tutorial import TERMINAL, SARSALambda
from training.analysis.advice import hiding
from training.analysis.frames import AgentFrame
from training.engine.loop import Standing
from training.engine.record import Entry, Record
from training.engine.sheets import Numbers, Tables, Traces
from training.students.tables import Rows, by_state, read_table, sparse
from ui.panels.agent import AgentPanels
from ui.panels.layout import table_width
from ui.panels.root import Root
from ui.panels.speed import SpeedControl
from ui.text.explain import story
from ui.window import keys
from worlds.catalogue import load_world
from worlds.cells import COMPASS
from worlds.errors import InputError
from worlds.grid import Grid

Observation = tuple[int, int] | str
TRACES = Table("E", "Eligibility traces", "traces")
FRAME_SECONDS = 1 / 30
POLL_SECONDS = 0.01
NO_TABLES = "To see your agent's Q table and traces here, call env.watch(agent) before your loop."
REMEDIES = 'Try a lower e_greedy, such as 0.7, with trace="replacing"; or a map whose steps cost something.'


class Maze(Root):
    """An observation is (row, col), or "terminal". `speed` is in calls of `render` a second."""

    action_space = [way.name for way in COMPASS[:4]]
    n_actions = len(action_space)

    def __init__(self, world: str | Path = "maze", seed: int | None = None, speed: float = 10) -> None:
        if not isinstance(grid := load_world(world), Grid):
            raise InputError(f"{grid.name} is not a grid. For a loop of your own on it, use tracemaze.make_env.")
        self.world, self.action_space, self.n_actions = grid, list(grid.actions), len(grid.actions)
        super().__init__(f"{self.world.name} – TraceMaze")
        self.dress()
        self.paused = False
        self._random = Random(int(np.random.randint(2**31 - 1)) if seed is None else seed).random
        self._state, self._over = self.world.starts[0], False
        self._episode = self._steps = self._all_steps = self._goals = 0
        self._move: Move | None = None
        self._agent: Any = None
        self._Q = self._blank()
        self._single_steps = 0
        self._painted = self._rendered = 0.0
        self._lay_out(speed)

    def _lay_out(self, speed: float) -> None:
        bar = ttk.Frame(self, padding=(8, 5))
        bar.pack(fill="x")
        self._play_button = ttk.Button(bar, text="Pause", width=6, command=self._toggle, bootstyle="primary")
        self._play_button.pack(side="left")
        ttk.Button(bar, text="Step", command=self._single_step).pack(side="left", padx=4)
        self.speed_control = SpeedControl(bar)
        self.speed_control.set_speed(speed)
        self.speed_control.pack(side="left", padx=8)
        self._position = ttk.Label(bar, style="Caption.TLabel")
        self._position.pack(side="right")
        self._story = ttk.Label(self, padding=(8, 4), width=1)
        self._story.pack(side="bottom", fill="x")
        self._advice = ttk.Label(self, style="Notice.TLabel", padding=(8, 4), wraplength=self.size_on_screen(980, 0)[0])
        self._body = ttk.Frame(self)
        self._body.pack(fill="both", expand=True, padx=6)
        self.panels = AgentPanels(self._body, self.view)
        self.panels.tables.empty = NO_TABLES
        self.panels.take(AgentFrame(self.world, Tables(())))
        self._body.bind("<Configure>", lambda _: self._show())
        self.view.changed = self._show
        self.bind("<space>", lambda _: self._toggle())
        self.bind("<Right>", lambda _: self._single_step())
        self.bind("<Key>", lambda event: self.destroy() if "Mod-q" in keys.meanings(event) else None)
        self.fit_screen(1020, 540)
        self._paint()

    def watch(self, agent: Any) -> None:
        """Show the tables of any object with a `q_table` and, if it has one, an `eligibility_trace`."""
        read_table(
            agent, "q_table", actions=self.n_actions
        )  # to say now, and not in the middle of the loop, if it cannot be read
        self._agent = agent
        self._paint()

    def reset(self) -> Observation:
        self._end_if_closed()
        if self._over:
            self.render()  # the tutorial's loop never renders the last step, whose update is the one to see
        self._state, self._over, self._move = self.world.draw_start(self._random), False, None
        self._episode, self._steps = self._episode + 1, 0
        return self.world.place(self._state)

    def step(self, action: int) -> tuple[Observation, float, bool]:
        self._end_if_closed()
        if self._over:
            raise ValueError("The episode is over. Call reset() before the next step.")
        if action not in (offered := self.world.actions_of(self._state)):
            names = ", ".join(f"{a} ({self.action_space[a]})" for a in offered)
            raise ValueError(f"An action here is one of {names}; not {action!r}.")
        world, s, a = self.world, self._state, int(action)
        s2, r, self._over = world.sample(s, a, self._random)
        self._state, self._steps = s2, self._steps + 1
        self._all_steps += 1
        ending = world.ending(s2, r) if self._over else None
        self._move = Move(self._all_steps, self._episode, s, a, r, s2, self._over, ending, Reason.UNKNOWN)
        self._goals += ending == "goal"
        self.world = world.as_of(self._all_steps)
        if not (self._over or self.world.acts_in[s2]):  # a change at a set step has built over the agent
            self._state = s2 = self.world.draw_start(self._random)
        return TERMINAL if self._over else world.place(s2), r, self._over

    def render(self) -> None:
        """Repaint, and wait as the speed and the pause button say. At high speeds, 30 calls a second paint."""
        self._end_if_closed()
        control = self.speed_control
        if self.paused or control.speed <= 50 or time.perf_counter() > self._painted + FRAME_SECONDS:
            self._paint()
            self.update()
            self._painted = time.perf_counter()
        while not self.closed and not self._single_steps:
            wait = POLL_SECONDS if self.paused else self._rendered + 1 / control.speed - time.perf_counter()
            if wait <= 0:
                break
            time.sleep(min(wait, POLL_SECONDS))
            self.update()
        self._end_if_closed()
        self._single_steps = max(0, self._single_steps - 1)
        self._rendered = max(self._rendered + 1 / control.speed, time.perf_counter() - FRAME_SECONDS)

    def _end_if_closed(self) -> None:
        if self.closed:
            raise SystemExit

    def _toggle(self) -> None:
        self.paused = not self.paused
        self._play_button.configure(text="Play" if self.paused else "Pause")

    def _single_step(self) -> None:
        if self.paused:
            self._single_steps += 1
        else:
            self._toggle()

    def _blank(self) -> np.ndarray:
        return np.where(self.world.offered | ~self.world.acts_in[:, None], 0.0, LACKING)

    def _tables(self) -> tuple[Tables, list[int]]:
        agent, shape = self._agent, (self.world.rows, self.world.cols)
        if agent is None:
            return Tables(()), []
        traces: Rows | None
        if isinstance(agent, SARSALambda):
            values, traces = agent.plain_tables()
        else:
            has_traces = getattr(agent, "eligibility_trace", None) is not None
            values = read_table(agent, "q_table", actions=self.n_actions)
            traces = read_table(agent, "eligibility_trace", actions=self.n_actions) if has_traces else None
        Q, rows = self._blank(), by_state(values, shape)
        if rows:
            Q[list(rows)] += list(rows.values())
        if traces is None:
            return Tables([Numbers(Q_TABLE, Q)]), list(rows)
        return Tables([Numbers(Q_TABLE, Q), Traces(TRACES, dict(sparse(by_state(traces, shape)).items()))]), list(rows)

    def _paint(self) -> None:
        tables, met = self._tables()
        Q = tables.estimate.array if tables.sheets else self._Q
        writes = [Write("Q", s, a, self._Q[s, a], Q[s, a]) for s, a in np.argwhere(Q != self._Q)[:2000].tolist()]
        record = Record(self.world, [Entry(Line("move", ""), [self._move, *writes], {})]) if self._move else None
        self._Q, standing = Q, Standing(self._state, met=met, goals=self._goals)
        frame = AgentFrame(self.world, tables, standing=standing, record=record, episode_steps=self._steps)
        told = story(record) if record else None
        self._story.configure(text=f"{told.happened} {told.result}" if told else "")
        self._position.configure(text=f"Episode {max(1, self._episode):,} · move {self._steps:,}")
        if self._goals:
            self._advice.pack_forget()
        elif tables.sheets and (advice := hiding(frame)):
            self._advice.configure(text=f"{advice.text} {REMEDIES}")
            self._advice.pack(fill="x", before=self._body)
        self.panels.take(frame)
        self._show()

    def _show(self) -> None:
        width, height = self._body.winfo_width(), self._body.winfo_height()
        edge = width - table_width(self.panels.needs(), self.view.theme, width, height)
        self.panels.place((0, 0, edge, height), (edge, 0, width, height))
        self.panels.show()

    def mainloop(self, n: int = 0) -> None:
        if not self.closed:
            super().mainloop(n)
