"""The commands that deal with one run: train, export and solve."""

import os
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from agents.planners.base import Planner
from agents.registry import names_of
from training.analysis.advice import diverged
from training.analysis.frames import capture
from training.engine.checkpoints import UNATTENDED
from training.engine.jobs import Job, Progress
from training.engine.loop import FOREVER
from training.engine.run import Run
from training.formats.recognition import check_can_save
from training.formats.result_folder import ResultFolder
from training.formats.results import result_files
from training.formats.savefile import SavedRun, save_run
from ui.cli.common import setup_of, with_progress
from ui.cli.stopping import signals_held
from ui.cli.summary import report
from ui.text.numbers import counted
from worlds.errors import InputError

DEFAULT_EPISODES = 500


def train(arguments: Namespace) -> None:
    saved = arguments.resume and SavedRun.read(arguments.resume)
    if saved and (arguments.world or arguments.arms or arguments.seed is not None):
        raise InputError("A resumed run keeps its world and its seed. Leave out --world, --arms and --seed.")
    run = with_progress(saved.open(_locator(saved, arguments))) if saved else Run(setup_of(arguments), pace=UNATTENDED)
    with_progress(run.replay_to(run.branch.end))
    episodes = DEFAULT_EPISODES if arguments.episodes is None and arguments.steps is None else arguments.episodes
    with _kept(run, arguments, saved) as hold_signals:
        for name, value in arguments.settings.items() if saved else ():
            with_progress(run.change_setting(name, value))
        with_progress(_go_on(run, arguments.steps, episodes, hold_signals()))


def export(arguments: Namespace) -> None:
    saved = SavedRun.read(arguments.file)
    run = with_progress(saved.open(_locator(saved, arguments)))
    end = run.branch.end
    step = end if arguments.step is None else arguments.step
    if step > end:
        raise InputError(f"{saved.name} has {counted(end, 'step')}, so there is no step {step:,}.")
    with_progress(run.replay_to(step))
    with _results(run, arguments) as results:
        pass
    report(run, results)


def solve(arguments: Namespace) -> None:
    setup = setup_of(arguments, "value-iteration")
    if not issubclass(algorithm := setup.agents[0].algorithm, Planner):
        raise InputError(f"{algorithm.name} is not a planner. Choose from: {', '.join(names_of(Planner))}.")
    run = Run(setup, pace=UNATTENDED)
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
    if not arguments.out:
        yield None
        return
    with result_files(run, arguments.out, log_steps, not getattr(arguments, "no_episodes", False)) as files:
        with_progress(files.log_the_past(run.step))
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
    if run.loop.halted:
        advice = diverged(capture(run).agents[0], run.loop.halted)
        remedies = " or ".join(f"--{n} {v}" for remedy in advice.remedies for n, v in remedy.settings.items())
        raise InputError(advice.text + f" Try {remedies}." * bool(remedies))
    report(run, results)
    if arguments.save:
        print(f"Saved the run as {arguments.save}")
