"""The commands that deal with one run: train, export and solve."""

import os
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import current_thread, main_thread

from agents.planners.base import Planner
from agents.registry import names_of
from training.engine.checkpoints import UNATTENDED
from training.engine.jobs import Job, Progress
from training.engine.loop import FOREVER, ReplayDiffers
from training.engine.playback import HistoryLost
from training.engine.run import Run
from training.engine.setup import Setup
from training.formats.files import check_writable
from training.formats.policyfile import with_policy_read
from training.formats.recognition import RUN
from training.formats.result_folder import INDEX, ResultFolder
from training.formats.results import result_files
from training.formats.savefile import SavedRun, save_run
from training.students.stored import is_stand_in
from ui.cli.common import report_files, setup_of, with_progress
from ui.cli.stopping import signals_held
from ui.cli.summary import report, why_halted
from ui.text.numbers import counted
from worlds.errors import InputError

DEFAULT_EPISODES = 500


def train(arguments: Namespace) -> Run:
    if arguments.resume and (arguments.world or arguments.arms or arguments.seed is not None):
        raise InputError("A resumed run keeps its world and its seed. Leave out --world, --arms and --seed.")
    _check_destinations(arguments)
    if arguments.resume:
        run = _opened(SavedRun.read(arguments.resume), arguments, needs_code=True)
    else:
        run = _new_run(setup_of(arguments), arguments)
    episodes = DEFAULT_EPISODES if arguments.episodes is None and arguments.steps is None else arguments.episodes
    with _kept(run, arguments) as hold_signals:
        if arguments.resume:
            run.loop.check_values()
            for name, value in with_policy_read(arguments.settings, run.loop.world).items():
                with_progress(run.change_setting(name, value))
        with_progress(_go_on(run, arguments.steps, episodes, hold_signals()))
    return run


def export(arguments: Namespace) -> Run:
    _check_destinations(arguments)
    saved = SavedRun.read(arguments.file)
    step = saved.end if arguments.step is None else arguments.step
    if step > saved.end:
        raise InputError(f"{saved.name} has {counted(saved.end, 'step')}, so there is no step {step:,}.")
    replayed = _steps_for_page(saved, arguments)
    run = _opened(saved, arguments, needs_code=arguments.log_steps or bool(replayed))
    if replayed:
        _write_page(run, replayed, arguments)
        if not arguments.out:
            return run
    try:
        with_progress(run.replay_to(step))
    except (HistoryLost, ReplayDiffers) as error:
        assert run.checkpoints
        nearest = f"{run.checkpoints.before(step):,} and {run.checkpoints.after(step):,}"
        advice = " For the others, name the agent's file with --agent." if is_stand_in(run.setup) else ""
        raise InputError(f"{error} The nearest steps whose tables it holds are {nearest}.{advice}") from error
    with _results(run, arguments) as results:
        run.loop.excuse(step)
    _conclude(run, arguments, results)
    return run


def _steps_for_page(saved: SavedRun, arguments: Namespace) -> range | None:
    if not arguments.html:
        if (arguments.first, arguments.last, arguments.title) != (None, None, None):
            raise InputError("--from, --to and --title are for a web page, so they need --html FILE.")
        return None
    from ui.replay.page import PAGE, steps_between

    if arguments.step is not None and not arguments.out:
        raise InputError("--step picks the tables for --out. A web page takes --from and --to.")
    PAGE.check_can_write(arguments.html)
    return steps_between(arguments.first, arguments.last, saved.end)


def _write_page(run: Run, steps: range, arguments: Namespace) -> None:
    from ui.replay.page import replay_page, save_page

    save_page(with_progress(replay_page(run, steps, arguments.title or "")), arguments.html)
    if not arguments.from_python:
        print(f"Wrote steps {steps[0]:,} to {steps[-1]:,} of {run.branch.end:,} to {arguments.html}")
        if len(steps) < run.branch.end and arguments.first is None and arguments.last is None:
            print("To choose other steps, add --from K and --to K.")


def solve(arguments: Namespace) -> Run:
    _check_destinations(arguments)
    setup = setup_of(arguments, "value-iteration")
    if not issubclass(algorithm := setup.agents[0].algorithm, Planner):
        raise InputError(f"{algorithm.name} is not a planner. Choose from: {', '.join(names_of(Planner))}.")
    run = _new_run(setup, arguments)
    with _kept(run, arguments) as hold_signals:
        with_progress(_go_on(run, None, None, hold_signals()))
        if run.loop.halted:
            raise InputError(run.loop.halted)
    return run


def _check_destinations(arguments: Namespace) -> None:
    if arguments.log_steps and not (arguments.out or arguments.from_python):
        raise InputError("--log-steps writes steps.csv, so it needs --out DIR.")
    if arguments.save:
        RUN.check_can_write(arguments.save)
    if arguments.out:
        check_writable(arguments.out / INDEX)


def _new_run(setup: Setup, arguments: Namespace) -> Run:
    return Run(setup, pace=UNATTENDED if arguments.save or arguments.from_python else None)


def _opened(saved: SavedRun, arguments: Namespace, needs_code: bool) -> Run:
    if arguments.agent and not saved.agent_files:
        raise InputError(f"{saved.name} keeps the agent that it was saved with. Leave out --agent.")
    if len(set(saved.agent_files)) > 1 and arguments.agent:
        raise InputError(f"{saved.name} has two agents' files, and --agent names one. Open it in the window.")
    if saved.agent_files and needs_code and not arguments.agent:
        raise saved.needs_code()
    return with_progress(saved.at_end((lambda _: arguments.agent) if arguments.agent else None, UNATTENDED))


@contextmanager
def _kept(run: Run, arguments: Namespace) -> Iterator[Callable[[], list[int]]]:
    """Write --save and --out after the block's work.

    The block calls what it is given once there is new work to lose. From then on a signal waits for the files.
    """
    with ExitStack() as signals:
        with ExitStack() as afterwards, _results(run, arguments) as results:
            yield lambda: signals.enter_context(signals_held()) if current_thread() is main_thread() else []
            if arguments.save:  # even if the result files then fail
                afterwards.callback(lambda: with_progress(save_run(run, arguments.save)))
        _conclude(run, arguments, results)


def _check_apart(save: Path, results: ResultFolder) -> None:
    target = Path(os.path.realpath(save))
    for name in results.names:
        if Path(os.path.realpath(results.folder / name)).is_relative_to(target):
            raise InputError(f"--out needs {save} for the result files. Give --save another name.")


@contextmanager
def _results(run: Run, arguments: Namespace) -> Iterator[ResultFolder | None]:
    if not arguments.out:
        yield None
        return
    with result_files(run, arguments.out, arguments.log_steps, not arguments.no_episodes) as files:
        if arguments.save:
            _check_apart(arguments.save, files.folder)
        try:
            with_progress(files.log_the_past(run.step))
        except (HistoryLost, ReplayDiffers) as error:
            advice = "Leave out --log-steps." if arguments.log_steps else "Add --no-episodes."
            raise InputError(f"{error} {advice}") from error
        files.log_from_here()
        yield files.folder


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
    run.loop.check_values()
    if arguments.from_python:
        return
    if run.loop.halted:
        report_files(results)
    else:
        report(run, results)
    if arguments.save:
        print(f"Saved the run as {arguments.save}")
    if run.loop.halted:
        raise InputError(why_halted(run))
