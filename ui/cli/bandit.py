"""The `bandit` command."""

from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from math import prod

from agents.bandits.base import Strategy
from agents.bandits.book import BookStrategy
from agents.registry import ALGORITHMS
from training.analysis.bandit_runs import BanditCurves, play_bandit
from training.engine.setup import AgentSpec, require_effect, require_settings
from training.students.loading import agents_sharing
from ui.cli.common import seed_of, slots_of, varied_of, with_progress
from ui.cli.findings import Findings, drawn
from ui.drawing.curves import bandit_charts
from ui.text.numbers import counted
from worlds.errors import InputError
from worlds.slots import Slots
from worlds.testbed import NormalArms

MAX_CURVES, MAX_POINTS = 200, 8_000_000

Varied = Mapping[str, Sequence[str]]
Results = Sequence[tuple[AgentSpec, BanditCurves]]


def bandit(arguments: Namespace) -> Findings:
    slots, vary, steps, runs = slots_of(arguments), varied_of(arguments), arguments.steps, arguments.runs
    agents = agents_sharing(_strategies(arguments.agent, slots), arguments.settings, slots)
    variants = _variants(agents, vary, steps)
    results: list[tuple[AgentSpec, BanditCurves]] = []
    scope = f"{counted(runs, 'run')} of {counted(steps, 'pull')} on the {_described(slots)}"

    def play() -> None:
        for spec in variants:
            results.append((spec, with_progress(play_bandit(spec, slots, steps, runs, seed_of(arguments)))))

    def labelled() -> dict[str, BanditCurves]:
        return {_label(spec, vary): curves for spec, curves in results}

    return Findings(
        lambda: "\n".join([scope, *_outcomes(labelled())]),
        lambda: {"bandit.csv": _rows(results, vary)},
        {"bandit.png": lambda: drawn(bandit_charts(labelled()), scope)},
    ).deliver(arguments, play)


def _outcomes(labelled: Mapping[str, BanditCurves]) -> Iterator[str]:
    width = max(16, *map(len, labelled)) + 2
    for label, curves in labelled.items():
        last = f"best arm on the last pull {curves.best_arm_share[-1]:.0%}"
        yield f"  {label:<{width}}regret {curves.regret[-1]:<8.1f} {last}"


def _strategies(chosen: Sequence[str] | None, slots: Slots) -> Sequence[str]:
    """If none is chosen: the book's for the testbed, and otherwise the tutorial's."""
    known = {name: algorithm for name, algorithm in ALGORITHMS.items() if issubclass(algorithm, Strategy)}
    for name in chosen or ():
        if name not in known:
            raise InputError(f"{name} is not a bandit strategy. Choose from: {', '.join(known)}.")
        known[name].check_arms(slots)
    return chosen or [name for name in known if issubclass(known[name], BookStrategy) == isinstance(slots, NormalArms)]


def _variants(agents: Sequence[AgentSpec], vary: Varied, steps: int) -> list[AgentSpec]:
    """Each agent, with every choice of those varied settings that it has."""
    require_settings(agents, vary)
    grids = [{name: texts for name, texts in vary.items() if name in spec.settings} for spec in agents]
    require_effect(agents, grids)
    count = sum(prod(map(len, grid.values())) for grid in grids)
    if count > MAX_CURVES or count * steps > MAX_POINTS:
        limits = f"{MAX_CURVES} curves and {MAX_POINTS:,} points"
        raise InputError(f"That makes {count:,} curves of {counted(steps, 'pull')}, and the limits are {limits}.")
    return [spec.changed(varied) for spec, grid in zip(agents, grids) for varied in spec.variations(grid)]


def _label(spec: AgentSpec, vary: Varied) -> str:
    own = [f"{spec.algorithm.setting(name).symbol} {spec.settings[name]}" for name in vary if name in spec.settings]
    return ", ".join([spec.algorithm.name, *(text.removesuffix(".0") for text in own)])


def _described(slots: Slots) -> str:
    if isinstance(slots, NormalArms):
        return slots.text
    first = ", ".join(f"{chance:.3g}" for chance in slots.chances[:12])
    return f"arms {first}, …" if len(slots.chances) > 12 else f"arms {first}"


def _rows(results: Results, vary: Varied) -> Iterator[Sequence[object]]:
    yield "agent", *(name.replace("-", "_") for name in vary), "step", *BanditCurves._fields
    for spec, curves in results:
        names = spec.algorithm.name, *(spec.settings.get(name, "") for name in vary)
        for step, numbers in enumerate(zip(*(column.tolist() for column in curves)), 1):
            yield *names, step, *numbers
