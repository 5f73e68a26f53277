"""python -m benchmarks.figures COMPANION [--runs N] times figures beside the book's companion code, on the same runs.

COMPANION is a folder with files from ShangtongZhang/reinforcement-learning-an-introduction, which this imports.
"""

import importlib
import os
import sys
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as main.py does

import numpy as np

from training.analysis.comparison import Comparison
from training.engine.jobs import finish
from training.formats.experiment import find_experiment

EPISODES_OF_A_WALK = 10
WALKERS = {
    "12.3": "OffLineLambdaReturn",
    "12.6": "TemporalDifferenceLambda",
    "12.8": "TrueOnlineTemporalDifferenceLambda",
}


def testbed_run(agent: str, settings: dict, figure: str) -> None:
    theirs = importlib.import_module("chapter02_ten_armed_testbed")
    bandit = theirs.Bandit(epsilon=settings["epsilon"], sample_averages=True)
    bandit.reset()
    for _ in range(1000):
        bandit.step(bandit.act())


def bias_run(agent: str, settings: dict, figure: str) -> None:
    theirs = importlib.import_module("chapter06_maximization_bias")
    tables = [[row.copy() for row in theirs.INITIAL_Q] for _ in range(2 if agent == "double-q" else 1)]
    for _ in range(300):
        theirs.q_learning(*tables)


def n_step_run(agent: str, settings: dict, figure: str) -> None:
    theirs = importlib.import_module("chapter07_random_walk")
    values, n = np.zeros(theirs.N_STATES + 2), np.int64(settings["n"])  # as their figure passes it
    for _ in range(EPISODES_OF_A_WALK):
        theirs.temporal_difference(values, n, settings["alpha"])
        np.sqrt(np.mean((values - theirs.TRUE_VALUE) ** 2))


def lambda_run(agent: str, settings: dict, figure: str) -> None:
    theirs = importlib.import_module("chapter12_random_walk")
    walker = getattr(theirs, WALKERS[figure])(settings["lambda"], settings["alpha"])
    for _ in range(EPISODES_OF_A_WALK):
        theirs.random_walk(walker)
        np.sqrt(np.mean((walker.weights - theirs.TRUE_VALUE) ** 2))


THEIR_RUNS = {"2.2": testbed_run, "6.5": bias_run, "7.2": n_step_run, **dict.fromkeys(WALKERS, lambda_run)}


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """Wall and CPU seconds. The latter include those of the workers, except on Windows."""
    wall, cpu = perf_counter(), sum(os.times()[:4])
    work()
    return perf_counter() - wall, sum(os.times()[:4]) - cpu


def their_time(figure: str, comparison: Comparison, runs: int) -> tuple[float, float]:
    """From a share of the runs, since all of them would take minutes."""

    def play(variants: list) -> None:
        with np.errstate(all="ignore"):
            for variant in variants:
                THEIR_RUNS[figure](variant.agent_name, variant.spec.settings, figure)

    play(comparison.variants[:1])  # so that importing is not timed
    wall, cpu = timed(lambda: play(comparison.variants * runs))
    return wall * comparison.runs / runs, cpu * comparison.runs / runs


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("companion", type=Path)
    parser.add_argument("--runs", type=int, help="for each point, in place of each figure's own")
    arguments = parser.parse_args()
    sys.path.append(str(arguments.companion))
    sys.dont_write_bytecode = True
    print("| figure | runs | ours, wall | ours, CPU | theirs, wall | theirs, CPU | faster in wall | in CPU |")
    print("| --- " * 8 + "|")
    for figure in THEIR_RUNS:
        experiment = find_experiment(figure)
        if figure in WALKERS:  # theirs has only the figure's first agent
            experiment = experiment.edited(agents=experiment.document["agents"][:1])
        comparison = experiment.comparison(runs=arguments.runs)
        ours = timed(lambda: finish(comparison.play(2)))  # noqa: B023
        theirs = their_time(figure, comparison, max(1, 200 // len(comparison.variants)))
        times = [f"{seconds:.1f} s" for seconds in (*ours, *theirs)]
        ratios = [f"{their / our:.1f}×" for our, their in zip(ours, theirs)]
        print("| " + " | ".join([figure, f"{comparison.runs * len(comparison.variants):,}", *times, *ratios]) + " |")


if __name__ == "__main__":
    main()
