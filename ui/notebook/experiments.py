"""What compare, bandit and figure return."""

from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from training.formats.results import write_csv
from ui.cli.findings import Findings
from ui.notebook.calls import called_from_python
from ui.notebook.tables import HasTables, read_table
from worlds.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame


class ExperimentResult(HasTables):
    """The tables and pictures that the command would write, such as `curves`, `study` and `figure()`."""

    def __init__(self, findings: Findings) -> None:
        self._findings = findings

    @cached_property
    def tables(self) -> dict[str, "DataFrame"]:
        tables = {}
        with TemporaryDirectory() as folder:
            for name, rows in self._findings.tables().items():
                write_csv(path := Path(folder, name), rows)
                tables[path.stem] = read_table(path)
        return tables

    def figure(self) -> "Figure":
        """The main picture, as a matplotlib figure."""
        return next(iter(self._findings.pictures.values()))()

    @called_from_python()
    def heatmap(self) -> "Figure":
        if "heatmap.png" not in self._findings.pictures:
            raise InputError("A heat map needs a comparison that varies two settings.")
        return self._findings.pictures["heatmap.png"]()

    def __repr__(self) -> str:
        return self._findings.summary()
