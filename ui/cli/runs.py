"""The commands that deal with one run: train, export and solve."""

import os
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path

import numpy as np

from agents.planners.base import Planner
from agents.registry import names_of
from training.analysis.advice import diverged
from training.analysis.frames import capture
from training.engine.jobs import Job, Progress
from training.engine.learning import Learning
from training.engine.loop import FOREVER, Loop
from training.engine.planning import Planning
from training.engine.run import ReplayDiffers, Run
from training.formats.recognition import check_can_save
from training.formats.result_folder import ResultFolder
from training.formats.results import result_files
from training.formats.savefile import SavedRun, save_run
from ui.cli.common import report_files, setup_of, with_progress
from ui.cli.stopping import signals_held
from ui.text.numbers import counted, precise
from worlds.errors import InputError
from worlds.grid import ARROWS

DEFAULT_EPISODES = 500


def train(arguments: Namespace) -> None:
    saved = arguments.resume and SavedRun.read(arguments.resume)
    if saved and (arguments.world or arguments.arms or arguments.seed is not None):
        raise InputError("A resumed run keeps its world and its seed. Leave out --world, --arms and --seed.")
    run = saved.start(_locator(saved, arguments), False) if saved else Run(setup_of(arguments), rewindable=False)
    episodes = DEFAULT_EPISODES if arguments.episodes is None and arguments.steps is None else arguments.episodes
    with _kept(run, arguments, saved) as hold_signals:
        with_progress(run.replay_to(run.branch.end))
        for name, value in arguments.settings.items() if saved else ():
            with_progress(run.change_setting(name, value))
        with_progress(_go_on(run, arguments.steps, episodes, hold_signals()))


def export(arguments: Namespace) -> None:
    saved = SavedRun.read(arguments.file)
    run = saved.start(_locator(saved, arguments), False)
    end = run.branch.end
    step = end if arguments.step is None else arguments.step
    if step > end:
        raise InputError(f"{saved.name} has {counted(end, 'step')}, so there is no step {step:,}.")
    with _results(run, arguments, saved) as results:
        if step < end:  # only the end has a fingerprint, so the whole run is checked first
            with_progress(saved.start(_locator(saved, arguments), False).replay_to(end, "Checking"))
        with_progress(run.replay_to(step))
    _report(run, results)


def solve(arguments: Namespace) -> None:
    setup = setup_of(arguments, "value-iteration")
    if not issubclass(algorithm := setup.agents[0].algorithm, Planner):
        raise InputError(f"{algorithm.name} is not a planner. Choose from: {', '.join(names_of(Planner))}.")
    run = Run(setup, rewindable=False)
    with _kept(run, arguments) as hold_signals:
        with_progress(_go_on(run, None, None, hold_signals()))
        if run.loop.halted:
            raise InputError(run.loop.halted)


def _locator(saved: SavedRun, arguments: Namespace) -> Callable[[str], str] | None:
    if arguments.agent and not saved.agent_files:
        raise InputError(f"{saved.name} keeps the agent that it was saved with. Leave out --agent.")
    return (lambda _: arguments.agent) if arguments.agent else None


@contextmanager
def _kept(run: Run, arguments: Namespace, saved: SavedRun | None = None) -> Iterator[Callable[[], list[int]]]:
    """Check --save and --out before the block's work, and write them after it.

    The block calls what it is given once there is new work to lose. From then on a signal waits for the files.
    """
    if arguments.save:
        check_can_save(arguments.save)
    with ExitStack() as signals:
        with ExitStack() as afterwards, _results(run, arguments, saved) as results:
            if arguments.save and results:
                _check_apart(arguments.save, results)
            yield lambda: signals.enter_context(signals_held())
            if arguments.save:  # even if the result files then fail
                afterwards.callback(lambda: with_progress(save_run(run, arguments.save)))
        _conclude(run, arguments, results)


def _check_apart(save: Path, results: ResultFolder) -> None:
    target = Path(os.path.realpath(save))
    for name in results.names:
        if Path(os.path.realpath(results.folder / name)).is_relative_to(target):
            raise InputError(f"--out needs {save} for the result files. Give --save another name.")


@contextmanager
def _results(run: Run, arguments: Namespace, saved: SavedRun | None = None) -> Iterator[ResultFolder | None]:
    log_steps = getattr(arguments, "log_steps", False)
    if log_steps and not arguments.out:
        raise InputError("--log-steps writes steps.csv, so it needs --out DIR.")
    try:
        with result_files(run.loop, arguments.out, log_steps) if arguments.out else nullcontext() as results:
            yield results
    except ReplayDiffers as error:
        raise saved.refusal(error) if saved else error from None


def _go_on(run: Run, steps: int | None, episodes: int | None, signals: Sequence[int]) -> Job[None]:
    loop = run.loop
    first_step, first_episode = loop.step, loop.finished
    until = FOREVER if steps is None else first_step + steps
    last_episode = FOREVER if episodes is None else first_episode + episodes
    while loop.step < until and loop.finished < last_episode and not loop.halted and not signals:
        run.forward(until, last_episode, seconds=0.05)
        if loop.at_milestone:
            return
        if steps is None:
            yield Progress(loop.words.episodes, loop.finished - first_episode, episodes)
        else:
            yield Progress("steps", loop.step - first_step, steps)


def _conclude(run: Run, arguments: Namespace, results: ResultFolder | None) -> None:
    if run.loop.halted:
        advice = diverged(capture(run).boards[0], run.loop.halted)
        remedies = " or ".join(f"--{n} {v}" for remedy in advice.remedies for n, v in remedy.settings.items())
        raise InputError(advice.text + f" Try {remedies}." * bool(remedies))
    _report(run, results)
    if arguments.save:
        print(f"Saved the run as {arguments.save}")


def _report(run: Run, results: ResultFolder | None) -> None:
    for side in run.loop.sides:
        print(f"{side.agent.name} on {side.world.name}, seed {run.setup.seed}: {_summary(side)}")
        if isinstance(side, Learning | Planning) and side.world.cols <= 40 and side.world.rows <= 20:
            print(_policy(side))
    report_files(results)
    if not results:
        print("To get the tables as CSV, add --out DIR.")


def _summary(side: Loop) -> str:
    if isinstance(side, Planning):
        value = precise(side.model.start_value(side.agent.V), 7)
        improvements = f" and {counted(side.agent.improvements, 'improvement')}" * bool(side.agent.improvements)
        state = "converged" if side.agent.converged else "not yet converged"
        return f"{state} after {counted(side.sweeps, 'sweep')}{improvements}. V(start) = {value}"
    if not isinstance(side, Learning):
        return side.position()
    text = f"{counted(side.finished, 'episode')} in {counted(side.step, 'step')}; {side.totals[1]:,} reached a goal."
    if side.finished:
        log = side.log.sample(side.step, most=1000)
        recent = slice(-max(1, len(log.number) // 10), None)
        text += f"\nThe last tenth averaged {precise(log.mean_steps()[recent].mean())} steps"
        text += f" and a return of {precise(log.mean_values()[recent].mean())}."
    return text


def _policy(side: Loop) -> str:
    """The map, with the greedy action in each cell: · where all are tied, and the first where some are."""
    world, Q = side.world, side.tables().Q
    cells = [
        ("·" if np.ptp(Q[s]) == 0 else ARROWS[Q[s].argmax()])
        if world.standable[s]
        else cell
        if isinstance(cell, str)
        else "$"
        for s, cell in enumerate(world.cells)
    ]
    return "\n".join("  " + " ".join(cells[row * world.cols :][: world.cols]) for row in range(world.rows))
