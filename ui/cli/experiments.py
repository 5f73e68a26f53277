"""The compare command, and what the figure command shares with it."""

from argparse import Namespace

from training.analysis.comparison import Comparison, Variant
from training.analysis.layout import Layout
from training.analysis.trials import EPISODE, STEP
from training.formats.policyfile import with_policy_read
from training.formats.results import comparison_tables, write_csv
from training.formats.varied_policies import with_policies_read
from training.students.loading import agents_sharing
from ui.cli.common import out_folder, report_files, seed_of, varied_of, with_progress
from ui.drawing.curves import comparison_charts, heat_maps
from ui.text.numbers import counted, precise
from worlds.catalogue import load_world
from worlds.errors import InputError

DEFAULT_EPISODES = 100


def compare(arguments: Namespace) -> None:
    comparison = _comparison_of(arguments)
    layout = Layout((arguments.x.replace("_", "-"),) if arguments.x else ())
    layout.check(comparison)
    pictures = ["curves.png", "heatmap.png"] if heat_maps(comparison) else ["curves.png"]
    tables = comparison_tables(comparison)
    with out_folder(arguments, [*tables, *pictures]) as out:
        with_progress(comparison.play(arguments.workers))
        if out:
            from ui.drawing.export import charts_figure, save_figure

            for name, rows in tables.items():
                write_csv(out.path(name), rows)
            for name, charts in zip(pictures, (comparison_charts(comparison, layout), heat_maps(comparison))):
                save_figure(charts_figure(charts), out.path(name))
    summarize(comparison, layout)
    report_files(out)


def _comparison_of(arguments: Namespace) -> Comparison:
    if arguments.steps and arguments.episodes:
        raise InputError("Give --episodes or --steps, not both.")
    typed = varied_of(arguments)
    world = load_world(arguments.world or "maze")
    agents = agents_sharing(arguments.agent or ["sarsa-lambda"], with_policy_read(arguments.settings, world), world)
    vary, names = with_policies_read(typed, world)
    length, unit = (arguments.steps, STEP) if arguments.steps else (arguments.episodes or DEFAULT_EPISODES, EPISODE)
    seed, measures = seed_of(arguments), arguments.measure
    return Comparison(world, agents, vary, arguments.runs, length, seed, unit=unit, measures=measures, names=names)


def summarize(comparison: Comparison, layout: Layout) -> None:
    """Each variant's means: over the whole run in a study, and otherwise over its last fifth."""
    length, unit = comparison.span
    last = max(1, length // 5)

    def result(variant: Variant) -> str:
        if variant.diverged:
            return f"diverged in {variant.diverged} of the runs"
        means = variant.means.mean if layout.x else variant.curves.mean[:, -last:].mean(axis=1)
        texts = [precise(mean) if mean == mean else "unknown" for mean in means]
        return "".join(f"{measure.name} {text:<9} " for measure, text in zip(comparison.measures, texts)).rstrip()

    over = "Means:" if layout.x else f"Last {last:,}:"
    print(f"{comparison.world.name}, {counted(comparison.runs, 'run')} of {counted(length, unit)}. {over}")
    width = max(len(variant.label) for variant in comparison.variants) + 3
    for variant in comparison.variants:
        print(f"  {variant.label:<{width}}{result(variant)}")
