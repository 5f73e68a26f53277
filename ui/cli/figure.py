"""The figure command: lists the book's figures, or runs an experiment."""

from argparse import Namespace
from textwrap import fill
from typing import TYPE_CHECKING

from training.analysis.frames import capture
from training.formats.experiment import Experiment, Locate, built_in_figures, find_experiment
from training.formats.results import comparison_tables, table_rows
from ui.cli.common import with_progress
from ui.cli.experiments import summarize
from ui.cli.findings import Findings, drawn
from ui.drawing.curves import comparison_charts
from ui.drawing.panel_sketches import panels_sketch, titled
from ui.drawing.theme import Theme
from worlds.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PICTURE = "figure.png"


def figure(arguments: Namespace) -> None:
    if not arguments.name:
        if arguments.out or arguments.runs:
            raise InputError("Name a figure or a file, as in: figure 12.6. `figure` alone lists them.")
        for experiment in built_in_figures():
            print(f"{experiment.name:<13}{experiment.title}")
    else:
        run_figure(arguments)


def run_figure(arguments: Namespace) -> Findings:
    experiment = find_experiment(arguments.name)
    if experiment.agent_files and not arguments.allow_code:
        code = experiment.agent_files[0]
        raise InputError(f"{experiment.path.name} runs the code in {code}. If you trust it, add --allow-code.")
    run = _draw_panels if experiment.has_panels else _compare
    return run(experiment, lambda name: str(experiment.path.parent / name), arguments)


def _introduced(experiment: Experiment, *lines: str) -> str:
    return "\n".join(filter(None, (experiment.title, fill(experiment.caption, 100), *lines)))


def _compare(experiment: Experiment, locate: Locate, arguments: Namespace) -> Findings:
    comparison, layout = experiment.comparison(locate, arguments.runs), experiment.layout
    return Findings(
        lambda: _introduced(experiment, summarize(comparison, layout)),
        lambda: comparison_tables(comparison),
        {PICTURE: lambda: drawn(comparison_charts(comparison, layout), experiment.title)},
    ).deliver(arguments, lambda: with_progress(comparison.play(arguments.workers)))


def _draw_panels(experiment: Experiment, locate: Locate, arguments: Namespace) -> Findings:
    """The tables that it writes are those of the last panel."""
    panels, frames = experiment.panels(locate), []
    for panel in panels:
        run = with_progress(panel.play())
        frames.append(capture(run).agents[0])
        run.close()

    def draw() -> "Figure":
        from ui.drawing.export import sketch_figure

        return sketch_figure(titled(panels_sketch(panels, frames, Theme(size=15))[0], experiment.title))

    return Findings(
        lambda: _introduced(experiment, *(f"  {p.title}: {frame.position}" for p, frame in zip(panels, frames))),
        lambda: {f"{name}.csv": rows for name, rows in table_rows(frames[-1].world, frames[-1].tables).items()},
        {PICTURE: draw},
    ).deliver(arguments)
