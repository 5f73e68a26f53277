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
from multiprocessing import get_context
from typing import Any

import numpy as np

from agents.description import AlgorithmSource, Value
from agents.learners.base import Learner
from training.analysis.labels import file_names, labels, numbered_where_alike
from training.analysis.statistics import RunningMean
from training.engine.jobs import Job, Progress
from training.engine.learning import Learning
from training.engine.loop import FOREVER
from training.engine.setup import AgentSpec, Setup, require_settings
from training.engine.workers import die_with
from worlds.errors import InputError
from worlds.grid import World
from worlds.mapfile import parse_map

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
        context = get_context("spawn")
        lifeline, our_end = context.Pipe(duplex=False)
        pool = ProcessPoolExecutor(workers, context, initializer=die_with, initargs=(lifeline,))
        batches = self._batches()
        pending: deque[tuple[Variant, Future[np.ndarray]]] = deque()
        try:
            while done < total:
                for variant, seeds in islice(batches, 4 * workers - len(pending)):
                    spec = variant.spec
                    task = self.world.text, spec.algorithm.source_of(), spec.settings, seeds, self.episodes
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


@cache
def _prepared(map_text: str, agent: AlgorithmSource) -> tuple[World, Any]:
    return parse_map(map_text), agent.load()


def _play_batch(
    map_text: str, agent: AlgorithmSource, settings: dict[str, Value], seeds: range, episodes: int
) -> np.ndarray:
    world, algorithm = _prepared(map_text, agent)
    curves = np.full((len(seeds), len(MEASURES), episodes), np.nan)
    for run, seed in enumerate(seeds):
        results: list[tuple[float, int]] = []
        loop = AgentSpec(algorithm, settings).start(world, seed)
        assert isinstance(loop, Learning)
        loop.on_episode = lambda _, steps, earned, __, add=results.append: add((earned, steps))
        loop.advance(FOREVER, episodes)
        loop.agent.close()
        curves[run, :, : len(results)] = np.transpose(results) if results else 0
    return curves
