"""The figure command: lists the book's figures, or runs an experiment."""

from argparse import Namespace
from textwrap import fill

from training.analysis.frames import capture
from training.formats.experiment import Experiment, Locate, built_in_figures, find_experiment
from training.formats.results import comparison_tables, table_rows, write_csv
from ui.cli.common import out_folder, report_files, with_progress
from ui.cli.experiments import summarize
from ui.drawing.curves import comparison_charts
from ui.drawing.panel_sketches import panels_sketch
from ui.drawing.theme import Theme
from worlds.errors import InputError

PICTURE = "figure.png"


def figure(arguments: Namespace) -> None:
    if not arguments.name:
        if arguments.out or arguments.runs:
            raise InputError("Name a figure or a file, as in: figure 12.6. `figure` alone lists them.")
        for experiment in built_in_figures():
            print(f"{experiment.name:<13}{experiment.title}")
        return
    experiment = find_experiment(arguments.name)
    if experiment.agent_files and not arguments.allow_code:
        code = experiment.agent_files[0]
        raise InputError(f"{experiment.path.name} runs the code in {code}. If you trust it, add --allow-code.")
    run = _draw_panels if experiment.has_panels else _compare
    run(experiment, lambda name: str(experiment.path.parent / name), arguments)


def _introduce(experiment: Experiment) -> None:
    print(experiment.title)
    if experiment.caption:
        print(fill(experiment.caption, 100))


def _compare(experiment: Experiment, locate: Locate, arguments: Namespace) -> None:
    comparison = experiment.comparison(locate, arguments.runs)
    tables = comparison_tables(comparison)
    with out_folder(arguments, [*tables, PICTURE]) as out:
        with_progress(comparison.play(arguments.workers))
        if out:
            from ui.drawing.export import charts_figure, save_figure

            for name, rows in tables.items():
                write_csv(out.path(name), rows)
            save_figure(charts_figure(comparison_charts(comparison, experiment.layout)), out.path(PICTURE))
    _introduce(experiment)
    summarize(comparison, experiment.layout)
    report_files(out)


def _draw_panels(experiment: Experiment, locate: Locate, arguments: Namespace) -> None:
    """The tables that it writes are those of the last panel."""
    panels, frames = experiment.panels(locate), []
    for panel in panels:
        run = with_progress(panel.play())
        frames.append(capture(run).agents[0])
        run.close()
    tables = {f"{name}.csv": rows for name, rows in table_rows(frames[-1].world, frames[-1].tables).items()}
    with out_folder(arguments, [*tables, PICTURE]) as out:
        if out:
            from ui.drawing.export import save_figure, sketch_figure

            for name, rows in tables.items():
                write_csv(out.path(name), rows)
            save_figure(sketch_figure(panels_sketch(panels, frames, Theme(size=15))[0]), out.path(PICTURE))
    _introduce(experiment)
    for panel, frame in zip(panels, frames):
        print(f"  {panel.title}: {frame.position}")
    report_files(out)
