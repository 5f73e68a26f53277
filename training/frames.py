"""A frame is a copy of all that the window draws, so drawing never touches a run that may be moving on."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from agents.description import Algorithm, Value
from training.history.breakpoints import Breakpoint
from training.history.episodes import Episodes
from training.history.interventions import Change
from training.history.provenance import Provenance, Update
from training.history.record import Record
from training.history.truth import Truth
from training.processes.base import Process, Tables, Words
from training.processes.learning import OVER, Learning
from training.processes.planning import Planning
from training.run import Run
from training.setup import Setup


@dataclass(frozen=True)
class TruthView:
    name: str
    error: np.ndarray  # Q minus the exact values
    wrong: np.ndarray
    points: list[tuple[int, float]]


@dataclass(frozen=True)
class History:
    """One Q value over the whole run."""

    cell: tuple[int, int]
    action: int
    initial: float
    updates: list[Update]
    traces: list[tuple[int, float]]


@dataclass(frozen=True)
class Board:
    """One agent and its world."""

    world: Any
    tables: Tables
    algorithm: type[Algorithm] = Algorithm
    settings: dict[str, Value] = field(default_factory=dict)
    position: str = ""
    agent_at: int | None = None
    next_start: int | None = None  # given between episodes
    met: list[int] | None = None  # in the order of meeting; None where every state is known from the start
    record: Record | None = None
    episodes: Episodes | None = None
    episode_steps: int = 0
    goals: int = 0
    truth: TruthView | None = None
    history: History | None = None


@dataclass(frozen=True)
class Frame:
    setup: Setup
    words: Words
    step: int
    end: int
    boards: list[Board]
    timeline: Episodes
    changes: list[Change]
    driven: list[int]
    other_futures: list[tuple[int, int]]  # where each parts from this one, and its end
    breakpoints: list[Breakpoint]
    halted: str | None
    at_milestone: bool


def capture(run: Run) -> Frame:
    process, future = run.process, run.future
    records = run.records or [None, None]
    return Frame(
        setup=run.setup,
        words=process.words,
        step=run.step,
        end=future.end,
        boards=[_board(run, side, record) for side, record in zip(process.sides, records)],
        timeline=process.sides[0].log.sample(future.end, most=1000),
        changes=list(future.changes),
        driven=[step for step in future.actions if step <= future.end],
        other_futures=[(future.shared_until(other), other.end) for other in run.other_futures],
        breakpoints=list(run.breakpoints),
        halted=process.halted,
        at_milestone=process.at_milestone,
    )


def _board(run: Run, side: Process, record: Record | None) -> Board:
    tables = record.tables if record and record.tables else side.tables()
    mover = side.walk if isinstance(side, Planning) else side
    agent_at = next_start = None
    if isinstance(mover, Learning):
        agent_at = mover.last_move[1]
        if record and record.paused_at is not None and not record.numbers("move"):
            agent_at = record.entries[0].numbers["s"]
        elif mover.state == OVER:
            next_start = mover.next_start
    truth = history = None
    for observer in run.observers:
        if isinstance(observer, Truth) and observer.side is side and observer.question.world == side.world:
            points = [point for point in observer.points if point[0] < run.step] + [
                (run.step, observer.error(tables.Q))
            ]
            truth = TruthView(observer.question.name, tables.Q - observer.Q, observer.wrong_cells(tables.Q), points)
        elif isinstance(observer, Provenance) and observer.side is side and observer.covered >= run.step:
            history = History(observer.cell, observer.action, observer.initial, observer.updates[:], observer.traces[:])
    return Board(
        world=side.world,
        tables=tables,
        algorithm=type(side.agent),
        settings=side.agent.current_settings(),
        position=side.position(),
        agent_at=agent_at,
        next_start=next_start,
        met=list(side.met) if isinstance(side, Learning) else None,
        record=record,
        episodes=side.log.sample(run.step),
        episode_steps=side.step - side.began,
        goals=side.totals[1] if isinstance(side, Learning) else 0,
        truth=truth,
        history=history,
    )
