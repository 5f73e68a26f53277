"""The commands that average many runs: bandit and compare."""

from argparse import Namespace

from agents.bandits.base import Strategy
from agents.registry import names_of
from training.analysis.bandit_runs import BanditCurves, play_bandit
from training.analysis.comparison import Comparison, parse_values
from training.formats.policyfile import with_policy_read
from training.formats.result_folder import ResultFolder
from training.formats.results import curve_rows, write_csv
from training.students.loading import agents_sharing
from ui.cli.common import out_folder, report_files, seed_of, slots_of, with_progress
from ui.drawing.curves import bandit_charts, comparison_charts, heat_maps
from ui.text.numbers import counted, precise
from worlds.catalogue import load_world
from worlds.errors import InputError


def bandit(arguments: Namespace) -> None:
    slots, strategies = slots_of(arguments), names_of(Strategy)
    for name in arguments.agent or ():
        if name not in strategies:
            raise InputError(f"{name} is not a bandit strategy. Choose from: {', '.join(strategies)}.")
    agents, seed = agents_sharing(arguments.agent or strategies, arguments.settings, slots), seed_of(arguments)
    with out_folder(arguments, ["bandit.csv", "bandit.png"]) as out:
        results = {
            spec.algorithm.name: with_progress(play_bandit(spec, slots, arguments.steps, arguments.runs, seed))
            for spec in agents
        }
        if out:
            _write_bandit(results, out)
    chances = ", ".join([f"{chance:.3g}" for chance in slots.chances[:12]] + ["…"] * (len(slots.chances) > 12))
    print(f"{counted(arguments.runs, 'run')} of {counted(arguments.steps, 'pull')} on the arms {chances}")
    for name, curves in results.items():
        print(f"  {name:<18}regret {curves.regret[-1]:<9.1f}best arm on the last pull {curves.best_arm_share[-1]:.0%}")
    report_files(out)


def _write_bandit(results: dict[str, BanditCurves], out: ResultFolder) -> None:
    from ui.drawing.export import charts_figure, save_figure

    rows = (
        (name, step, *numbers)
        for name, curves in results.items()
        for step, numbers in enumerate(zip(*(column.tolist() for column in curves)), 1)
    )
    write_csv(out.path("bandit.csv"), [("agent", "step", *BanditCurves._fields), *rows])
    save_figure(charts_figure(bandit_charts(results)), out.path("bandit.png"))


def compare(arguments: Namespace) -> None:
    vary: dict[str, list[str]] = {}
    for text in arguments.vary:
        name, equals, values = text.partition("=")
        name = name.strip().lstrip("-").replace("_", "-")
        if not equals or name in vary or name in arguments.settings:
            raise InputError(f"Vary a setting once, as in --vary lambda=0,0.5,0.9; not {text}.")
        vary[name] = parse_values(name, values)
    world = load_world(arguments.world or "maze")
    agents = agents_sharing(arguments.agent or ["sarsa-lambda"], with_policy_read(arguments.settings, world), world)
    comparison = Comparison(world, agents, vary, arguments.runs, arguments.episodes, seed_of(arguments))
    pictures = ["curves.png", "heatmap.png"] if heat_maps(comparison) else ["curves.png"]
    with out_folder(arguments, ["curves.csv", *pictures]) as out:
        with_progress(comparison.play(arguments.workers))
        if out:
            _write_comparison(comparison, out)

    last = max(1, arguments.episodes // 5)
    print(f"{world.name}, {counted(arguments.runs, 'run')} of {counted(arguments.episodes, 'episode')}. Last {last:,}:")
    width = max(len(variant.label) for variant in comparison.variants) + 3
    for variant in comparison.variants:
        earned, steps = variant.curves.mean[:, -last:].mean(axis=1)
        result = f"return {precise(earned):<10}steps {precise(steps)}"
        print(
            f"  {variant.label:<{width}}{f'diverged in {variant.diverged} of the runs' if variant.diverged else result}"
        )
    report_files(out)


def _write_comparison(comparison: Comparison, out: ResultFolder) -> None:
    from ui.drawing.export import charts_figure, save_figure

    write_csv(out.path("curves.csv"), curve_rows(comparison))
    save_figure(charts_figure(comparison_charts(comparison)), out.path("curves.png"))
    if maps := heat_maps(comparison):
        save_figure(charts_figure(maps), out.path("heatmap.png"))
