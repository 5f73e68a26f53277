"""The `compare` command."""

from argparse import Namespace

from training.analysis.comparison import Comparison
from training.formats.policyfile import with_policy_read
from training.formats.result_folder import ResultFolder
from training.formats.results import curve_rows, write_csv
from training.students.loading import agents_sharing
from ui.cli.common import out_folder, report_files, seed_of, varied_of, with_progress
from ui.drawing.curves import comparison_charts, heat_maps
from ui.text.numbers import counted, precise
from worlds.catalogue import load_world


def compare(arguments: Namespace) -> None:
    vary = varied_of(arguments)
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
