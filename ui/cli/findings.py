"""What compare, bandit and figure have to show, for the terminal, a folder or a notebook."""

from argparse import Namespace
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from training.formats.results import Rows, write_csv
from ui.cli.common import out_folder, report_files
from ui.drawing.chart import Chart, HeatMap

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Findings:
    """Each part is made when it is asked for, so the files' names are known before the work is done."""

    summary: Callable[[], str]
    tables: Callable[[], Mapping[str, Rows]]  # by the names of their files
    pictures: Mapping[str, Callable[[], "Figure"]]

    def deliver(self, arguments: Namespace, work: Callable[[], object] = lambda: None) -> "Findings":
        """Check --out, do the work, and then write and print."""
        with out_folder(arguments, [*self.tables(), *self.pictures]) as out:
            work()
            if out:
                from ui.drawing.export import save_figure

                for name, rows in self.tables().items():
                    write_csv(out.path(name), rows)
                for name, draw in self.pictures.items():
                    save_figure(draw(), out.path(name))
        if not arguments.from_python:
            print(self.summary())
            report_files(out)
        return self


def drawn(charts: Sequence[Chart | HeatMap], title: str) -> "Figure":
    from ui.drawing.export import charts_figure

    return charts_figure(charts, title)
