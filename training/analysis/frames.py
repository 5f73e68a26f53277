"""A frame is a copy of all that the window draws, so drawing never touches a run that may be moving on."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from agents.description import Algorithm, Value
from training.analysis.exact import ExactError
from training.analysis.provenance import Provenance, Update
from training.engine.breakpoints import Breakpoint
from training.engine.episodes import Episodes
from training.engine.interventions import Change
from training.engine.learning import OVER, Learning
from training.engine.loop import Loop, Tables, Words
from training.engine.planning import Planning
from training.engine.record import Record
from training.engine.run import Run
from training.engine.setup import Setup


@dataclass(frozen=True)
class ExactView:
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
class AgentFrame:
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
    truth: ExactView | None = None
    history: History | None = None


@dataclass(frozen=True)
class Frame:
    setup: Setup
    words: Words
    step: int
    end: int
    boards: list[AgentFrame]
    timeline: Episodes
    changes: list[Change]
    driven: list[int]
    other_branches: list[tuple[int, int]]  # where each parts from this one, and its end
    breakpoints: list[Breakpoint]
    halted: str | None
    at_milestone: bool


def capture(run: Run) -> Frame:
    loop, branch = run.loop, run.branch
    records = run.records or [None, None]
    return Frame(
        setup=run.setup,
        words=loop.words,
        step=run.step,
        end=branch.end,
        boards=[_board(run, side, record) for side, record in zip(loop.sides, records)],
        timeline=loop.sides[0].log.sample(branch.end, most=1000),
        changes=list(branch.changes),
        driven=[step for step in branch.actions if step <= branch.end],
        other_branches=[(branch.shared_until(other), other.end) for other in run.other_branches],
        breakpoints=list(run.breakpoints),
        halted=loop.halted,
        at_milestone=loop.at_milestone,
    )


def _board(run: Run, side: Loop, record: Record | None) -> AgentFrame:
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
        if isinstance(observer, ExactError) and observer.side is side and observer.question.world == side.world:
            points = [point for point in observer.points if point[0] < run.step] + [
                (run.step, observer.error(tables.Q))
            ]
            truth = ExactView(observer.question.name, tables.Q - observer.Q, observer.wrong_cells(tables.Q), points)
        elif isinstance(observer, Provenance) and observer.side is side and observer.covered >= run.step:
            history = History(observer.cell, observer.action, observer.initial, observer.updates[:], observer.traces[:])
    return AgentFrame(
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
