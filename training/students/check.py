"""Checks students' files, each in a process and a scratch folder of its own, and turns a report into a run to debug."""

import os
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from multiprocessing.connection import wait
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import numpy as np

from agents.registry import find_algorithm
from agents.settings import TRACE
from training.engine.interventions import Branch
from training.engine.jobs import Job, Progress, finish
from training.engine.record import Record
from training.engine.run import Run
from training.engine.setup import AgentSpec, Setup
from training.engine.workers import forking_context
from training.students.checking.report import AUTO, ERROR, UNCHECKED, Report, Request
from training.students.checking.rules import RULES
from training.students.faults import LOAD_SECONDS, AgentError
from training.students.foreign import OWN_SEEDS
from training.students.remote import AgentFile, Child
from training.students.walk import SETTINGS, script
from worlds.errors import InputError

CHECKABLE = tuple(RULES)
FILE_SECONDS = 120.0  # for code that is slow on every call, and never slow enough on one to be stopped
FORK_FROM = 8  # files: for fewer, starting a process to fork from costs more than it saves
PRELOADED = ["training.students.host", "training.students.checking.examination", "pandas"]

Fetch = Callable[[Path], AgentFile]  # gets a file ready, given its scratch folder


def request_for(against: str, given: Mapping[str, object], strict: bool = False) -> Request:
    if against != AUTO and against not in CHECKABLE:
        raise InputError(
            f"{find_algorithm(against).name} cannot be checked. Choose from: {AUTO}, {', '.join(CHECKABLE)}."
        )
    algorithms = [find_algorithm(name) for name in (CHECKABLE if against == AUTO else [against])]
    settings = {}
    for name, value in given.items():
        owner = next((a for a in algorithms if name in a.read_settings({})), algorithms[0])
        settings[name] = (OWN_SEEDS if name == OWN_SEEDS.name else owner.setting(name)).read(value)
        if name not in (*SETTINGS, TRACE.name, OWN_SEEDS.name) or name == "planning-steps":
            raise InputError(f"{name} does not apply to a check, which uses the plain rule on steps of its own.")
    return Request(against, settings, strict)


def check(file: AgentFile, request: Request) -> Job[Report]:
    reports = yield from check_all({file.path.name: lambda _: file}, request)
    return reports[0]


@dataclass
class _UnderWay:
    name: str
    child: Child
    deadline: float


def check_all(files: Mapping[str, Fetch], request: Request, workers: int | None = None) -> Job[list[Report]]:
    waiting, reports = list(files)[::-1], {}
    context = forking_context(PRELOADED) if len(files) >= FORK_FROM else None
    running: list[_UnderWay] = []
    with TemporaryDirectory(prefix="tracemaze-", ignore_cleanup_errors=True) as root, ExitStack() as children:
        while waiting or running:
            while waiting and len(running) < (workers or os.cpu_count() or 1):
                name, scratch = waiting.pop(), Path(mkdtemp(dir=root)).resolve()
                try:
                    file = files[name](scratch)
                except InputError as error:
                    reports[name] = Report.without_a_verdict(UNCHECKED, str(error))
                    continue
                child = Child(file.path, file.source, context)
                children.callback(child.stop)
                child.send("examine", request, scratch, seconds=LOAD_SECONDS)
                running.append(_UnderWay(name, child, time.monotonic() + FILE_SECONDS))
            ready = wait([each.child.pipe for each in running], 0.02) if running else []
            for each in [each for each in running if each.child.pipe in ready or time.monotonic() > each.deadline]:
                running.remove(each)
                reports[each.name] = _answer_of(each.child)
            yield Progress("Checking", len(reports), len(files))
    return [replace(reports[name], file=name, against=reports[name].against or request.against) for name in files]


def _answer_of(child: Child) -> Report:
    try:
        return child.answer(0)
    except AgentError as error:
        return Report.without_a_verdict(ERROR, str(error))
    finally:
        child.stop()
        child.close()


def _run_of(report: Report, agents: Iterable[AgentSpec]) -> Run:
    agents, leads = tuple(agents), report.reading is not None and report.reading.leads
    world = report.world
    # The steps up to the wrong one count as taken, so that divergence cannot halt the run short of it.
    branch = Branch(actions={} if leads else script(len(world.actions)), end=report.step or 0)
    return Run(Setup(world, agents[::-1] if leads else agents, same_moves=len(agents) > 1), branch)


def _reference(report: Report) -> AgentSpec:
    algorithm = find_algorithm(report.against)
    settings = {name: report.given[name] for name in ("epsilon",) if name in report.given} | report.settings
    settings |= {"step-size": "average"} if "alpha" not in report.settings else {}
    return AgentSpec.of(algorithm, {name: settings[name] for name in algorithm.read_settings({}) if name in settings})


def _expects_the_same(run: Run, side: int, report: Report) -> bool:
    """Our agent differs from a right rule of theirs that passes backward, or starts from other values."""
    finish(run.seek(report.step or 0))
    tables = run.loop.sides[side].tables()
    ours = [(tables.trace_sheets[0] if d.table == "E" else tables.estimate).at(d.s, d.a) for d in report.differences]
    return bool(np.allclose(ours, [d.expected for d in report.differences], 1e-5, 1e-6))


def _can_stand_beside(report: Report) -> bool:
    return bool(report.step) and not getattr(find_algorithm(report.against), "updates_are_random", True)


def our_arithmetic(report: Report) -> Record | None:
    """The built-in agent's record of the first wrong step."""
    if not _can_stand_beside(report) or (report.reading and report.reading.leads):
        return None
    run = _run_of(report, [_reference(report)])
    return run.records[0] if _expects_the_same(run, 0, report) else None


def at_the_first_wrong_step(report: Report, file: AgentFile) -> Job[Run]:
    """Their agent on the check's steps, with ours beside it where ours shows what was expected."""
    yield Progress(f"Loading {file.path.name}", 0)
    theirs = AgentSpec.of(file.picking(report.pick).load(), report.given)
    if _can_stand_beside(report):
        run = _run_of(report, [_reference(report), theirs])
        if _expects_the_same(run, [spec is theirs for spec in run.setup.agents].index(False), report):
            return run
    run = _run_of(report, [theirs])
    yield from run.seek(report.step or 0)
    return run
