"""Several agents or settings over many seeds, on all cores."""

import os
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from functools import cache
from itertools import islice, product
from math import prod
from typing import Any

import numpy as np

from agents.description import Algorithm, AlgorithmSource, Value
from agents.learners.base import Learner
from training.analysis.labels import file_names, labels, numbered_where_alike
from training.analysis.statistics import RunningMean
from training.engine.jobs import Job, Progress
from training.engine.loop import FOREVER
from training.engine.setup import AgentSpec, Setup, require_settings
from training.engine.workers import WorkerContext, die_with
from worlds.errors import InputError
from worlds.finite import World

MAX_RUNS = 100_000
MAX_POINTS = 5_000_000  # episodes × curves
MEASURES = ("return", "steps")


def parse_values(name: str, text: str) -> list[str]:
    """The values of a setting to vary. Semicolons leave commas free to be decimal points."""
    values = text.replace(";" if ";" in text else ",", " ").split()
    if not values:
        raise InputError(f"Give the values of {name} to compare, as in 0.1, 0.5, 0.9.")
    return values


@dataclass
class Variant:
    """One curve of a comparison: an agent, with one choice of the varied settings."""

    spec: AgentSpec
    varied: dict[str, Value]
    curves: RunningMean  # of arrays [measure, episode]
    agent_name: str  # in curves.csv
    label: str = ""  # on the terminal and in charts
    diverged: int = 0


class Comparison:
    """Run number i of every variant has the seed `seed + i`."""

    def __init__(
        self,
        world: World,
        agents: list[AgentSpec],
        vary: Mapping[str, Sequence[Any]],
        runs: int,
        episodes: int,
        seed: int,
    ) -> None:
        self.world, self.runs, self.episodes, self.seed, self.varied = world, runs, episodes, seed, list(vary)
        if len(vary) > 2:
            raise InputError(f"At most two settings can vary, and these are {len(vary)}: {', '.join(vary)}.")
        count = sum(prod(len(values) for name, values in vary.items() if name in p.settings) for p in agents)
        if count * runs > MAX_RUNS:
            raise InputError(f"That makes {count * runs:,} runs, past the limit of {MAX_RUNS:,} runs in a comparison.")
        if count * episodes > MAX_POINTS:
            raise InputError(f"{count} curves of {episodes:,} episodes are past the limit of {MAX_POINTS:,} points.")
        require_settings(agents, vary)
        self.variants = []
        agent_names = numbered_where_alike(file_names([spec.algorithm for spec in agents]))
        for spec, agent_name in zip(agents, agent_names):
            algorithm = spec.algorithm
            if not issubclass(algorithm, Learner):
                raise InputError(f"{algorithm.name} does not learn from episodes, so it has no curve to compare.")
            choices = {
                n: dict.fromkeys(map(algorithm.setting(n).read, v)) for n, v in vary.items() if n in spec.settings
            }
            for values in product(*choices.values()):
                varied = dict(zip(choices, values))
                curves = RunningMean((len(MEASURES), episodes))
                self.variants.append(Variant(spec.changed(varied), varied, curves, agent_name))
        shown = [(variant.spec.algorithm, variant.spec.settings) for variant in self.variants]
        for variant, label in zip(self.variants, labels(shown, self.varied)):
            variant.label = label

    def setup(self, variant: Variant, run: int) -> Setup:
        return Setup(self.world, (variant.spec,), self.seed + run)

    def play(self, workers: int | None = None) -> Job[None]:
        """Fill in the curves. Batches are the same, and are added in the same order, for any number of workers."""
        total, done = self.runs * len(self.variants), 0
        workers = min(workers or os.cpu_count() or 1, total, 61)  # Windows can wait on no more than 61
        context = WorkerContext()
        lifeline, our_end = context.Pipe(duplex=False)
        pool = ProcessPoolExecutor(workers, context, initializer=_set_up_worker, initargs=(lifeline, self.world))
        batches = self._batches()
        pending: deque[tuple[Variant, Future[np.ndarray]]] = deque()
        try:
            while done < total:
                for variant, seeds in islice(batches, 4 * workers - len(pending)):
                    spec = variant.spec
                    task = spec.algorithm.source_of(), spec.settings, seeds, self.episodes
                    pending.append((variant, pool.submit(_play_batch, *task)))
                wait([pending[0][1]], timeout=0.005)
                while pending and pending[0][1].done():
                    variant, future = pending.popleft()
                    for curves in future.result():
                        variant.curves.add(curves)
                        variant.diverged += bool(np.isnan(curves[0, -1]))
                        done += 1
                yield Progress("Comparing", done, total)
        except BrokenProcessPool as error:
            raise InputError("A worker process was stopped from outside, perhaps for lack of memory.") from error
        finally:
            pool.shutdown(wait=done == total, cancel_futures=True)
            our_end.close()

    def _batches(self) -> Iterator[tuple[Variant, range]]:
        first = 0
        while first < self.runs:
            # Single runs come first, so that there is soon something to draw.
            last = min(self.runs, first + max(1, min(first // 8, 5000 // self.episodes)))
            yield from ((variant, range(self.seed + first, self.seed + last)) for variant in self.variants)
            first = last


_worlds: list[World] = []  # in a worker: the comparison's, which is sent only once


def _set_up_worker(lifeline: Any, world: World) -> None:
    die_with(lifeline)
    _worlds.append(world)


@cache
def _loaded(agent: AlgorithmSource) -> type[Algorithm]:
    return agent.load()


def _play_batch(agent: AlgorithmSource, settings: dict[str, Value], seeds: range, episodes: int) -> np.ndarray:
    world, algorithm = _worlds[0], _loaded(agent)
    curves = np.full((len(seeds), len(MEASURES), episodes), np.nan)
    for run, seed in enumerate(seeds):
        loop = AgentSpec(algorithm, settings).start(world, seed)
        loop.advance(FOREVER, episodes)
        loop.check_values()
        loop.agent.close()
        whole = min(loop.finished, episodes - 1) if loop.halted else episodes  # a diverged run has no last episode
        steps, returns, _ = loop.log.listed.columns(whole)
        curves[run, :, :whole] = returns, steps
    return curves
