"""What train, solve and open return."""

from functools import cached_property
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from agents.description import Setting
from training.analysis.frames import capture
from training.engine.jobs import finish
from training.engine.run import Run
from training.formats.results import result_files
from training.formats.savefile import save_run
from training.students.stored import is_stand_in
from ui.cli.common import with_progress
from ui.cli.findings import drawn
from ui.cli.summary import described, why_halted
from ui.drawing.curves import learning_charts
from ui.drawing.world_pictures import WorldPictures
from ui.notebook.calls import called_from_python, in_keywords
from ui.notebook.tables import HasTables, read_table
from ui.replay.page import replay_page, save_page, steps_between
from ui.text.titles import run_title
from worlds.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

STEP = Setting("a step", "", 0, "", 0, 10**12)


class Replay:
    """A stretch of a run. As a cell's last line, it plays in the cell."""

    def __init__(self, html: str, steps: range) -> None:
        self.html, self._steps = html, steps

    def save(self, file: str | Path) -> None:
        """Write it as one web page, which needs no network."""
        save_page(self.html, Path(file))

    def _repr_html_(self) -> str:
        """In a frame, which keeps its styles and keys apart from the notebook's."""
        style = "width: 100%; height: 800px; border: 0"
        return f'<iframe class="tracemaze-replay" title="Replay" style="{style}" srcdoc="{escape(self.html)}"></iframe>'

    def __repr__(self) -> str:
        return f'<A replay of steps {self._steps[0]:,} to {self._steps[-1]:,}. Write it with .save("replay.html")>'


class AgentResult(HasTables):
    """The tables of one of the agents that ran side by side."""

    def __init__(self, run: "RunResult", side: int, name: str) -> None:
        self._run, self._side, self.name = run, side, name

    @property
    def tables(self) -> dict[str, "DataFrame"]:
        """Each table but `steps`, by the name of its result file."""
        return self._run._tables[self._side]

    @property
    @called_from_python()
    def steps(self) -> "DataFrame":
        """Every update. The run is replayed to list them."""
        if "steps" not in (tables := self._run._with_steps[self._side]):
            raise InputError(f"{self.name} is not a learner, so it has no table of steps.")
        return tables["steps"]

    def __repr__(self) -> str:
        return f"<The tables of {self.name}: {', '.join(self.tables)}>"


class RunResult(AgentResult):
    """A run as it stands at `step`. Its tables, such as `q`, `e`, `v` and `episodes`, are its first agent's."""

    def __init__(self, run: Run) -> None:
        self._engine, self._frame, self.step = run, capture(run), run.step
        self._summary = in_keywords(why_halted(run) if run.loop.halted else described(run))
        self.agents = [AgentResult(self, side, spec.algorithm.name) for side, spec in enumerate(run.setup.agents)]
        super().__init__(self, 0, self.agents[0].name)

    @called_from_python()
    def replay(self, first: int | None = None, last: int | None = None, title: str = "") -> Replay:
        """The picture, the tables and the arithmetic of these steps, both included."""
        first, last = (None if step is None else int(STEP.read(step)) for step in (first, last))
        steps = steps_between(first, last, self._frame.end)
        if is_stand_in(self._engine.setup):
            raise InputError("A replay runs the agent's code. To allow that, open the run with agent= and its file.")
        return Replay(with_progress(replay_page(self._engine, steps, title)), steps)

    def picture(self) -> "Figure":
        """The world, with what each agent has learned, as a matplotlib figure."""
        from ui.drawing.export import sketch_figure

        return sketch_figure(WorldPictures(longest=560).together(self._frame.agents))

    def figure(self) -> "Figure":
        """The learning curves, as a matplotlib figure."""
        return drawn(learning_charts(self._frame.agents), run_title(self._frame.agents))

    @called_from_python()
    def save(self, file: str | Path) -> None:
        """Write a .tracemaze file, to open in the window or to resume."""
        finish(self._engine.replay_to(self.step))
        with_progress(save_run(self._engine, Path(file)))

    @cached_property
    def _tables(self) -> list[dict[str, "DataFrame"]]:
        return self._read_files(log_steps=False)

    @cached_property
    def _with_steps(self) -> list[dict[str, "DataFrame"]]:
        return self._read_files(log_steps=True)

    @called_from_python()
    def _read_files(self, log_steps: bool) -> list[dict[str, "DataFrame"]]:
        finish(self._engine.replay_to(self.step))  # an interrupted replay leaves it elsewhere
        by_agent: dict[Path, dict[str, DataFrame]] = {}
        with TemporaryDirectory() as folder:
            with result_files(self._engine, Path(folder), log_steps) as files:
                with_progress(files.log_the_past(self.step))
            for path in (Path(folder, name) for name in files.folder.names):
                by_agent.setdefault(path.parent, {})[path.stem] = read_table(path)
        return list(by_agent.values())

    def __repr__(self) -> str:
        return self._summary


class Diverged(InputError):
    """The values grew without bound. `run` has the run up to there."""

    run: RunResult


def finished(run: Run) -> RunResult:
    result = RunResult(run)
    if run.loop.halted:
        error = Diverged(why_halted(run))
        error.run = result
        raise error
    return result
