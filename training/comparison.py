"""Several agents or settings over many seeds, on all cores."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from functools import cache
from itertools import islice, product
from math import prod
from multiprocessing import get_context
from typing import Any

import numpy as np

from agents.description import Value
from agents.learners.base import Learner
from training.jobs import Job, Progress
from training.processes.base import FOREVER
from training.processes.learning import Learning
from training.results import as_text
from training.setup import Player, Setup, find_agent
from training.statistics import RunningMean
from training.workers import die_with
from worlds.errors import InputError
from worlds.grid import World
from worlds.mapfile import parse_map

MAX_RUNS = 100_000
MAX_POINTS = 5_000_000  # episodes × curves
MEASURES = ("return", "steps")


def require_settings(players: Sequence[Player], names: Iterable[str]) -> None:
    for name in names:
        if not any(name in player.settings for player in players):
            players[0].algorithm.setting(name)


def players_sharing(names: Sequence[str], settings: Mapping[str, Any]) -> list[Player]:
    """Each agent with those of the settings that it has. A setting that none of them has is an error."""
    players = [Player.named(name) for name in dict.fromkeys(names)]
    require_settings(players, settings)
    return [player.changed({n: v for n, v in settings.items() if n in player.settings}) for player in players]


def parse_values(name: str, text: str) -> list[str]:
    """The values of a setting to vary. Semicolons leave commas free to be decimal points."""
    values = text.replace(";" if ";" in text else ",", " ").split()
    if not values:
        raise InputError(f"Give the values of {name} to compare, as in 0.1, 0.5, 0.9.")
    return values


@dataclass
class Variant:
    player: Player
    varied: dict[str, Value]
    curves: RunningMean  # of arrays [measure, episode]
    diverged: int = 0

    @property
    def label(self) -> str:
        algorithm = self.player.algorithm
        return ", ".join([algorithm.title, *(algorithm.setting(n).shown(v) for n, v in self.varied.items())])


class Comparison:
    """Run number i of every variant has the seed `seed + i`."""

    def __init__(
        self,
        world: World,
        players: list[Player],
        vary: Mapping[str, Sequence[Any]],
        runs: int,
        episodes: int,
        seed: int,
    ) -> None:
        self.world, self.runs, self.episodes, self.seed, self.varied = world, runs, episodes, seed, list(vary)
        if len(vary) > 2:
            raise InputError(f"At most two settings can vary, and these are {len(vary)}: {', '.join(vary)}.")
        count = sum(prod(len(values) for name, values in vary.items() if name in p.settings) for p in players)
        if count * runs > MAX_RUNS:
            raise InputError(f"That makes {count * runs:,} runs, past the limit of {MAX_RUNS:,} runs in a comparison.")
        if count * episodes > MAX_POINTS:
            raise InputError(f"{count} curves of {episodes:,} episodes are past the limit of {MAX_POINTS:,} points.")
        require_settings(players, vary)
        self.variants = []
        for player in players:
            algorithm = player.algorithm
            if not issubclass(algorithm, Learner):
                raise InputError(f"{algorithm.name} does not learn from episodes, so it has no curve to compare.")
            choices = {
                n: dict.fromkeys(map(algorithm.setting(n).read, v)) for n, v in vary.items() if n in player.settings
            }
            for values in product(*choices.values()):
                varied = dict(zip(choices, values))
                self.variants.append(Variant(player.changed(varied), varied, RunningMean((len(MEASURES), episodes))))

    def setup(self, variant: Variant, run: int) -> Setup:
        return Setup(self.world, (variant.player,), self.seed + run)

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
                    player = variant.player
                    task = self.world.text, player.reference, player.settings, seeds, self.episodes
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

    def rows(self) -> Iterator[Sequence[Any]]:
        """The contents of curves.csv. A curve ends where one of its runs diverged."""
        varied = [name.replace("-", "_") for name in self.varied]
        yield ["agent", *varied, "episode", *(f"{m}_{part}" for m in MEASURES for part in ("mean", "low", "high"))]
        for variant in self.variants:
            names = [as_text(variant.player.algorithm.name), *(variant.varied.get(name, "") for name in self.varied)]
            columns = np.stack([variant.curves.mean, *variant.curves.interval()], axis=1).reshape(6, -1)
            for episode, numbers in enumerate(columns.T.tolist(), 1):
                yield [*names, episode, *("" if number != number else number for number in numbers)]


@cache
def _prepared(map_text: str, agent: str) -> tuple[World, Any]:
    return parse_map(map_text), find_agent(agent)


def _play_batch(map_text: str, agent: str, settings: dict[str, Value], seeds: range, episodes: int) -> np.ndarray:
    world, algorithm = _prepared(map_text, agent)
    curves = np.full((len(seeds), len(MEASURES), episodes), np.nan)
    for run, seed in enumerate(seeds):
        results: list[tuple[float, int]] = []
        process = Player(algorithm, settings).start(world, seed)
        assert isinstance(process, Learning)
        process.on_episode = lambda _, steps, earned, __, add=results.append: add((earned, steps))
        process.advance(FOREVER, episodes)
        process.agent.close()
        curves[run, :, : len(results)] = np.transpose(results) if results else 0
    return curves
