"""Several agents or settings over many seeds, on all cores."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from functools import cache
from itertools import islice, product
from math import prod
from time import perf_counter
from typing import Any, Protocol, cast

from agents.description import Algorithm, AlgorithmSource, Value
from agents.learners.base import Learner
from agents.predictors.base import Predictor
from training.analysis.labels import file_names, labels, numbered_where_alike
from training.analysis.measures import Measure, Quantity, Return, RmsError, Steps, find_measure
from training.analysis.statistics import RunningMean
from training.analysis.trials import EPISODE, Span, play_trial
from training.engine.jobs import Job, Progress
from training.engine.setup import AgentSpec, Setup, require_effect, require_settings
from training.engine.workers import WorkerContext, die_with
from worlds.errors import InputError
from worlds.finite import World

MAX_RUNS = 100_000
MAX_POINTS = 5_000_000  # episodes or steps × curves
BATCH_SECONDS = 0.04  # long beside the cost of sending a batch, and short beside a redraw

Vary = Mapping[str, Sequence[object]]  # a setting's name → its values
Order = tuple[AlgorithmSource, dict[str, Value], range]  # for a worker: an agent, its settings and some seeds


def parse_values(name: str, text: str) -> list[str]:
    """The values of a setting to vary. Semicolons leave commas free to be decimal points."""
    values = text.replace(";" if ";" in text else ",", " ").split()
    if not values:
        raise InputError(f"Give the values of {name} to compare, as in 0.1, 0.5, 0.9.")
    return values


@dataclass
class Variant:
    """One curve of a comparison, and one point of a study: an agent, with one choice of the varied settings."""

    spec: AgentSpec
    agent: int  # its place among the comparison's agents
    varied: dict[str, Value]
    curves: RunningMean  # of arrays [measure, episode or step]
    means: RunningMean  # of arrays [measure]: each run's mean over its episodes or steps
    agent_name: str  # in curves.csv
    label: str = ""  # on the terminal and in charts
    diverged: int = 0


class Played(Protocol):
    """What a worker makes of a variant's runs with some seeds."""

    @property
    def diverged(self) -> int: ...

    def add_to(self, curves: RunningMean, means: RunningMean) -> None: ...


class Comparison:
    """Run number i of every variant has the seed `seed + i`.

    `vary` is for every agent that has those settings, and `own_vary` has one more for each agent alone. `names` gives
    short names to long values, such as a policy's chances. `titles` are labels of the user's own for the agents.
    """

    def __init__(
        self,
        world: World,
        agents: Sequence[AgentSpec],
        vary: Vary,
        runs: int,
        length: int,
        seed: int,
        *,
        unit: str = EPISODE,
        measures: Sequence[str] = (),
        own_vary: Sequence[Vary] = (),
        names: Mapping[Value, str] | None = None,
        titles: Sequence[str] = (),
    ) -> None:
        self.world, self.agents, self.runs, self.seed = world, list(agents), runs, seed
        self.span, self.names = Span(length, unit), names or {}
        self.titles = titles or [""] * len(agents)
        grids = [
            {**{name: values for name, values in vary.items() if name in spec.settings}, **own}
            for spec, own in zip(agents, own_vary or [{}] * len(agents))
        ]
        self.varied = list(dict.fromkeys(name for grid in (vary, *grids) for name in grid))
        self._check_size(vary, grids)
        require_settings(agents, vary)
        require_effect(agents, grids)
        self.measures = self._choose_measures(list(dict.fromkeys(measures)))
        self.columns = list(dict.fromkeys([*self.varied, *_differing(agents)]))  # the settings that files list
        agent_names = file_names([spec.algorithm for spec in agents])
        if not (_differing(agents) or any(own_vary)):
            agent_names = numbered_where_alike(agent_names)
        self.variants = [v for i, grid in enumerate(grids) for v in self._variants_of(i, grid, agent_names[i])]
        for variant, label in zip(self.variants, self.labels(self.variants)):
            variant.label = label

    def _check_size(self, vary: Vary, grids: Sequence[Vary]) -> None:
        for grid in (vary, *grids):
            if len(grid) > 2:
                raise InputError(f"At most two settings can vary, and these are {len(grid)}: {', '.join(grid)}.")
        count, (length, unit) = sum(prod(map(len, grid.values())) for grid in grids), self.span
        if (total := count * self.runs) > MAX_RUNS:
            raise InputError(f"That makes {total:,} runs, past the limit of {MAX_RUNS:,} runs in a comparison.")
        if count * length > MAX_POINTS:
            raise InputError(f"{count} curves of {length:,} {unit}s are past the limit of {MAX_POINTS:,} points.")

    def _choose_measures(self, names: Sequence[str]) -> Sequence[type[Quantity]]:
        algorithms = [spec.algorithm for spec in self.agents]
        measures = [find_measure(name) for name in names]
        if not measures:
            # A predictor's returns are those of the policy that it is given, so they say nothing about it.
            predicts = [issubclass(algorithm, Predictor) for algorithm in algorithms]
            measures = [] if all(predicts) else [Return, Steps]
            if any(predicts):
                measures.append(RmsError)
        for algorithm in algorithms:
            if not issubclass(algorithm, Learner):
                raise InputError(f"{algorithm.name} does not learn from episodes, so it has no curve to compare.")
            for measure in measures:
                measure.require(algorithm, self.world)
        return measures

    def _variants_of(self, agent: int, grid: Vary, name: str) -> Iterator[Variant]:
        spec, count = self.agents[agent], len(self.measures)
        for varied in spec.variations(grid):
            curves, means = RunningMean((count, self.span.length)), RunningMean((count,))
            yield Variant(spec.changed(varied), agent, varied, curves, means, name)

    @property
    def episodes(self) -> int:
        """The last episode of each run."""
        return self.span.ends[1]

    def shown(self, variant: Variant, setting: str) -> Value:
        """A setting's value as files and charts give it. It is empty for an agent that lacks the setting."""
        value = variant.spec.settings.get(setting, "")
        return self.names.get(value, value)

    def labels(self, variants: Sequence[Variant], left_out: Callable[[Variant], str] = lambda _: "") -> list[str]:
        """Each variant's label, without a setting that a chart has on its axis."""
        agents = [(v.spec.algorithm, {n: s for n, s in v.spec.settings.items() if n != left_out(v)}) for v in variants]
        return labels(agents, [v.varied for v in variants], self.names, [self.titles[v.agent] for v in variants])

    def setup(self, variant: Variant, run: int) -> Setup:
        return Setup(self.world, (variant.spec,), self.seed + run)

    def play(self, workers: int | None = None) -> Job[None]:
        """Fill in the curves. Runs are added in a fixed order, however they were shared out."""
        total, done, filled, seconds = self.runs * len(self.variants), 0, 0, 0.0
        workers = min(workers or os.cpu_count() or 1, total, 61)  # Windows can wait on no more than 61
        context = WorkerContext()
        lifeline, our_end = context.Pipe(duplex=False)
        pool = ProcessPoolExecutor(workers, context, initializer=_set_up_worker, initargs=(lifeline, self.world))
        to_play = self._in_order()
        pending: deque[tuple[list[tuple[Variant, range]], Future[tuple[list[Played], float]]]] = deque()
        try:
            while done < total:
                size = max(1, min(filled // 2, int(BATCH_SECONDS * filled / seconds))) if seconds else 1
                while len(pending) < 4 * workers and (batch := list(islice(to_play, size))):
                    orders = [(v.spec.algorithm.source_of(), v.spec.settings, seeds) for v, seeds in batch]
                    pending.append((batch, pool.submit(_fill_orders, self._play, orders, self.span, self.measures)))
                wait([pending[0][1]], timeout=0.005)
                while pending and pending[0][1].done():
                    batch, future = pending.popleft()
                    results, taken = future.result()
                    for (variant, seeds), played in zip(batch, results):
                        played.add_to(variant.curves, variant.means)
                        variant.diverged += played.diverged
                        done += len(seeds)
                    filled, seconds = filled + len(batch), seconds + taken
                yield Progress("Comparing", done, total)
        except BrokenProcessPool as error:
            raise InputError("A worker process was stopped from outside, perhaps for lack of memory.") from error
        finally:
            pool.shutdown(wait=done == total, cancel_futures=True)
            our_end.close()

    def _in_order(self) -> Iterator[tuple[Variant, range]]:
        """Every curve's first run comes first, for a rough whole picture. Later ones come in growing groups, since
        going from one student's agent to another's can mean starting a process."""
        first = 0
        while first < self.runs:
            last = min(self.runs, first + max(1, min(first // 8, 5000 // self.span.length)))
            yield from product(self.variants, [range(self.seed + i, self.seed + i + 1) for i in range(first, last)])
            first = last

    @staticmethod
    def _play(world: World, spec: AgentSpec, seeds: range, span: Span, measures: Sequence[type[Quantity]]) -> Played:
        (seed,) = seeds
        return play_trial(world, spec, seed, span, cast(Sequence[type[Measure]], measures))


def _differing(agents: Sequence[AgentSpec]) -> list[str]:
    """The settings in which two agents of one kind differ."""
    return [
        name
        for spec in agents
        for name, value in spec.settings.items()
        if any(other.algorithm is spec.algorithm and other.settings[name] != value for other in agents)
    ]


_worlds: list[World] = []  # in a worker: the comparison's, which is sent only once


def _set_up_worker(lifeline: Any, world: World) -> None:
    die_with(lifeline)
    _worlds.append(world)


@cache
def _loaded(agent: AlgorithmSource) -> type[Algorithm]:
    return agent.load()


def _fill_orders(
    play: Callable[..., Played], orders: list[Order], span: Span, measures: Sequence[type[Quantity]]
) -> tuple[list[Played], float]:
    """With the seconds that it took."""
    began, world = perf_counter(), _worlds[0]
    results = [play(world, AgentSpec(_loaded(agent), own), seeds, span, measures) for agent, own, seeds in orders]
    return results, perf_counter() - began
