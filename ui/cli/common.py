"""What the commands share: a setup from the flags, the --out folder, and progress on a terminal."""

import sys
from argparse import Namespace
from collections.abc import Iterable
from contextlib import AbstractContextManager, closing, nullcontext

from agents.bandits.base import Strategy
from training.analysis.comparison import parse_values
from training.engine.jobs import Job, T, finish
from training.engine.setup import DEFAULT_SEED, AgentSpec, Setup
from training.formats.policyfile import with_policy_read
from training.formats.result_folder import ResultFolder
from training.students.loading import find_agent
from worlds.catalogue import load_world
from worlds.errors import InputError
from worlds.finite import World
from worlds.slots import Slots, parse_arms, random_slots
from worlds.testbed import TESTBED, read_testbed


def seed_of(arguments: Namespace) -> int:
    return DEFAULT_SEED if arguments.seed is None else arguments.seed


def slots_of(arguments: Namespace) -> Slots:
    if arguments.arms == TESTBED:
        return read_testbed(arguments.testbed)
    seed = seed_of(arguments)
    return random_slots(seed) if arguments.arms is None else parse_arms(arguments.arms, seed)


def world_of(arguments: Namespace) -> World:
    """Python can give the world itself."""
    return arguments.world if isinstance(arguments.world, World) else load_world(arguments.world or "maze")


def varied_of(arguments: Namespace) -> dict[str, list[str]]:
    """The values that --vary gives each setting."""
    vary: dict[str, list[str]] = {}
    for text in arguments.vary:
        name, equals, values = text.partition("=")
        name = name.strip().lstrip("-").replace("_", "-")
        if not equals or name in vary or name in arguments.settings:
            raise InputError(f"Vary a setting once, as in --vary lambda=0,0.5,0.9; not {text}.")
        vary[name] = parse_values(name, values)
    return vary


def setup_of(arguments: Namespace, agent: str = "sarsa-lambda", world: World | None = None) -> Setup:
    arms = getattr(arguments, "arms", None)
    if arms is not None:
        agent = "action-value" if arguments.arms == TESTBED else "epsilon-greedy"
    algorithm = find_agent(arguments.agent or agent)
    plays_slots = issubclass(algorithm, Strategy)
    if (arguments.world or world) if plays_slots else arms is not None:
        needs = "slot machines (--arms), not a map" if plays_slots else "a map (--world), not slot machines"
        raise InputError(f"{algorithm.name} needs {needs}.")
    place = slots_of(arguments) if plays_slots else world or world_of(arguments)
    return Setup(
        place, (AgentSpec.of(algorithm, with_policy_read(arguments.settings, place), place),), seed_of(arguments)
    )


def out_folder(arguments: Namespace, names: Iterable[str]) -> AbstractContextManager[ResultFolder | None]:
    return ResultFolder(arguments.out, names) if arguments.out else nullcontext()


def report_files(results: ResultFolder | None) -> None:
    if results:
        print(f"Wrote {', '.join(results.names)} to {results.folder}")
        if results.removed:
            print(f"Removed an earlier run's {', '.join(results.removed)}")


def with_progress(job: Job[T]) -> T:
    with closing(job):
        if not (sys.stderr and sys.stderr.isatty()):
            return finish(job)
        from tqdm import tqdm

        with tqdm(delay=0.5, leave=False, unit="", unit_scale=True) as bar:
            while True:
                try:
                    progress = next(job)
                except StopIteration as stop:
                    return stop.value
                bar.total = progress.total
                bar.set_description(progress.doing, refresh=False)
                bar.update(progress.done - bar.n)
