"""A frame is a copy of all that the window draws, so drawing never touches a run that may be moving on."""

from dataclasses import dataclass, field

import numpy as np

from agents.description import Algorithm, Table, Value
from agents.facts import Begin, Choice, Move
from training.analysis.episode import Episode, EpisodeSteps
from training.analysis.exact import ExactError
from training.analysis.provenance import Provenance, Update
from training.engine.breakpoints import Breakpoint
from training.engine.episodes import Episodes
from training.engine.interventions import Change
from training.engine.loop import Loop, Standing, Words
from training.engine.record import Record
from training.engine.run import Run
from training.engine.setup import Setup
from training.engine.sheets import Tables
from worlds.finite import Key, World

NOWHERE = Standing()


@dataclass(frozen=True)
class ExactView:
    name: str
    error: np.ndarray  # the estimate minus the exact values
    wrong: np.ndarray  # [s] → whether a greedy action there is not one of the best
    points: list[tuple[int, float]]


@dataclass(frozen=True)
class History:
    """One value over the whole run."""

    table: Table
    key: Key
    action: int | None
    initial: float
    updates: list[Update]
    traces: list[tuple[int, float]]


@dataclass(frozen=True)
class AgentFrame:
    """One agent and its world."""

    world: World
    tables: Tables
    algorithm: type[Algorithm] = Algorithm
    settings: dict[str, Value] = field(default_factory=dict)
    position: str = ""
    standing: Standing = NOWHERE
    record: Record | None = None
    episodes: Episodes | None = None
    words: Words | None = None
    episode_steps: int = 0
    halted: str | None = None
    exact: ExactView | None = None
    history: History | None = None
    episode: Episode | None = None  # gathered only for the forward view


@dataclass(frozen=True)
class Frame:
    setup: Setup
    given_world: World  # as the user last gave it, before any change at a set step
    words: Words
    step: int
    end: int
    lost_until: int
    agents: list[AgentFrame]
    timeline: Episodes
    changes: list[Change]
    driven: list[int]
    other_branches: list[tuple[int, int]]  # where each parts from this one, and its end
    breakpoints: list[Breakpoint]
    halted: str | None
    at_milestone: bool


def capture(run: Run) -> Frame:
    loop, branch = run.loop, run.branch
    records = run.records or [None] * len(loop.sides)
    return Frame(
        setup=run.setup,
        given_world=run.given_world,
        words=loop.words,
        step=run.step,
        end=branch.end,
        lost_until=run.lost_until,
        agents=[_agent_frame(run, side, record) for side, record in zip(loop.sides, records)],
        timeline=loop.sides[0].log.sample(branch.end, most=1000),
        changes=list(branch.changes),
        driven=[step for step in branch.actions if step <= branch.end],
        other_branches=[(branch.shared_until(other), other.end) for other in run.other_branches],
        breakpoints=list(run.breakpoints),
        halted=loop.halted,
        at_milestone=loop.at_milestone,
    )


def _agent_frame(run: Run, side: Loop, record: Record | None) -> AgentFrame:
    tables, standing = record.tables if record and record.tables else side.tables(), side.standing()
    if record and not record.first(Move) and (before_the_move := record.first(Begin) or record.first(Choice)):
        standing = standing._replace(agent_at=before_the_move.s, next_start=None)
    exact = history = episode = None
    for seen in run.observers:
        if isinstance(seen, ExactError) and seen.side is side and seen.target.world == side.world:
            exact = _exact_view(seen, tables.estimate.array, run.step)
        elif isinstance(seen, Provenance) and seen.side is side and seen.covered >= run.step:
            history = History(seen.table, seen.key, seen.action, seen.initial, seen.updates[:], seen.traces[:])
        elif isinstance(seen, EpisodeSteps) and seen.side is side:
            episode = seen.so_far()
    return AgentFrame(
        world=side.world,
        tables=tables,
        algorithm=type(side.agent),
        settings=side.agent.current_settings(),
        position=side.position(),
        standing=standing,
        record=record,
        episodes=side.log.sample(run.step),
        words=side.words,
        episode_steps=side.step - side.began,
        halted=side.halted,
        exact=exact,
        history=history,
        episode=episode,
    )


def _exact_view(seen: ExactError, estimate: np.ndarray, step: int) -> ExactView:
    points = [*(point for point in seen.points if point[0] < step), (step, seen.size_of_error(estimate))]
    return ExactView(seen.target.name, seen.errors(estimate), seen.wrong_states(estimate), points)
