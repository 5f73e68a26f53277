"""Pictures, replays and numbers for slides and homework."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tkinter import filedialog

from training.analysis.frames import Frame, capture
from training.engine.jobs import Job, Progress
from training.engine.run import Run
from training.formats.kinds import GIF, PICTURE
from training.formats.recognition import FileKind
from training.formats.results import export_results, table_rows
from ui.drawing.chart import Chart, HeatMap
from ui.drawing.viewstate import Spot
from ui.drawing.world_pictures import WorldPictures
from ui.replay.page import MOST_STEPS, PAGE, USUAL_STEPS, replay_page, save_page, steps_between
from ui.text.numbers import counted
from ui.text.titles import run_title
from ui.window.commands import Command, Commands
from ui.window.events import Said, Then
from ui.window.files import ask_where_to_save
from ui.window.forms import Field, Form, whole_number
from ui.window.session import Session
from ui.window.shown import Shown
from ui.window.workspace import Workspace
from worlds.errors import InputError

MOST_GIF_FRAMES = 150


def save_charts(charts: Sequence[Chart | HeatMap], path: Path, title: str = "") -> None:
    from ui.drawing.export import charts_figure, save_figure

    if not charts:
        raise InputError("There is no chart on show yet.")
    save_figure(charts_figure(charts, title), path)


def write_in_background(session: Session, path: Path, work: Callable[[], None]) -> None:
    """For a file whose contents are already in hand."""

    def job() -> Job[None]:
        yield Progress(f"Writing {path.name}", 0)
        work()
        session.tell(Said(f"Wrote {path}"))

    session.prepare(job())


class Exports:
    """Each export is of the frame that was on show when it was asked for, whatever happens while its dialog is open."""

    def __init__(self, commands: Commands, shown: Shown, session: Session, workspace: Workspace) -> None:
        self.commands, self.shown, self.session, self.workspace = commands, shown, session, workspace
        menu = "File/Export"
        commands.add(
            Command("export maze", "The world, as PNG or SVG…", self.ask_world, menu),
            Command("export chart", "The chart, as PNG or SVG…", self.ask_chart, menu),
            Command("export gif", "This episode, as GIF…", self.ask_gif, menu),
            Command("export replay", "A replay, as a web page…", self.ask_replay, menu),
            Command("export csv", "Tables and episodes, as CSV…", self.ask_folder, menu),
            Command("copy tables", "Copy the tables", self.copy_tables, "Edit", ["Mod-c"], divider=True),
        )

    def _ask(self, name: str, kind: FileKind, export: Callable[[Path], None]) -> None:
        self.session.on_stop()
        if path := ask_where_to_save(self.commands.root, name, kind):
            export(path)

    def ask_world(self) -> None:
        self._ask("maze.png", PICTURE, partial(self.world, self.shown.frame))

    def ask_chart(self) -> None:
        charts = self.workspace.nametowidget(self.workspace.chart_tabs.select()).charts()
        write = partial(save_charts, charts, title=run_title(self.shown.frame.agents))
        self._ask("chart.png", PICTURE, lambda to: write_in_background(self.session, to, partial(write, to)))

    def ask_gif(self) -> None:
        self._ask("episode.gif", GIF, partial(self.gif, self.shown.frame, self.shown.side))

    def ask_replay(self) -> None:
        """It offers the steps that lead up to the one on show."""
        frame = self.shown.frame
        self.session.on_stop()
        if not frame.end:
            raise InputError("No step has been taken yet, so there is nothing to replay.")
        last = frame.step or min(frame.end, USUAL_STEPS)
        first = min(last, max(frame.lost_until, last - USUAL_STEPS) + 1)

        def accept(values: dict[str, str]) -> None:
            start, stop = (whole_number(f"the {end} step", values[end], 0, frame.end) for end in ("first", "last"))
            steps = steps_between(start, stop, frame.end)
            self._ask("replay.html", PAGE, partial(self.replay, frame, steps, values["title"]))

        fields = [
            Field("first", "From step", first, f"The run has {counted(frame.end, 'step')}."),
            Field("last", "To step", last, f"A page holds up to {MOST_STEPS:,}."),
            Field("title", "Title", run_title(frame.agents)),
        ]
        intro = "One file that replays these steps in any browser, with no TraceMaze and no network."
        Form(self.commands.root, "Export a replay", fields, accept, intro, "Save…")

    def ask_folder(self) -> None:
        frame = self.shown.frame
        self.session.on_stop()
        if answer := filedialog.askdirectory(
            parent=self.commands.root, title="A folder for the tables and the episodes"
        ):
            self.csv(frame, Path(answer))

    def world(self, frame: Frame, path: Path) -> None:
        picture = self.workspace.picture  # one of its states on show tells the export which slice was picked
        about = next((Spot(s) for s in picture.world.states if picture.point_of(Spot(s))), None)
        sketch = self._pictures(720).together(frame.agents, about if len(frame.agents) == 1 else None)

        def work() -> None:
            from ui.drawing.export import save_figure, sketch_figure

            save_figure(sketch_figure(sketch), path)

        write_in_background(self.session, path, work)

    def gif(self, frame: Frame, side: int, path: Path) -> None:
        """From the episode's first step to the one on show. A long episode is shown at every so many steps."""
        drawer, first, last = self._pictures(480), frame.step - frame.agents[side].episode_steps + 1, frame.step

        def job(run: Run) -> Job[None]:
            from ui.drawing.export import gif_frame, save_gif

            if last < first:
                raise InputError("No step has been taken yet, so there is no episode to export.")
            run.require_history(first - 1)
            steps, pictures = range(last, first - 1, -(1 + (last - first) // MOST_GIF_FRAMES))[::-1], []
            for step in steps:
                yield from run.seek(step)
                pictures.append(gif_frame(drawer.together(capture(run).agents)))
                yield Progress(f"Writing {path.name}", len(pictures), len(steps))
            save_gif(pictures, path)
            self.session.tell(Said(f"Wrote {path}"))

        self.session.request(job, blocks=True, made_for=frame.setup)

    def replay(self, frame: Frame, steps: range, title: str, path: Path) -> None:
        viewing, colours = self.workspace.viewing, self.workspace.view.theme.colours

        def job(run: Run) -> Job[None]:
            save_page((yield from replay_page(run, steps, title, viewing, colours)), path)
            self.session.tell(Said(f"Wrote {path}"))

        self.session.request(job, blocks=True, made_for=frame.setup)

    def _pictures(self, longest: int) -> WorldPictures:
        return WorldPictures(self.workspace.viewing, self.workspace.view.theme.colours, longest)

    def csv(self, frame: Frame, folder: Path) -> None:
        def job(run: Run) -> Job[None]:
            yield from export_results(run, frame.step, [agent.tables for agent in frame.agents], folder)
            self.session.tell(Said(f"Wrote {folder}"))

        self.session.request(job, blocks=True, made_for=frame.setup)

    def copy_tables(self) -> None:
        """With tabs between the cells, which is what spreadsheets paste."""
        agent = self.shown.agent

        def put(text: str) -> None:
            self.workspace.clipboard_clear()
            self.workspace.clipboard_append(text)

        def job() -> Job[None]:
            yield Progress("Copying", 0)
            lines = []
            for name, rows in table_rows(agent.world, agent.tables).items():
                lines += [name.upper(), *("\t".join(map(str, row)) for row in rows), ""]
            self.session.tell(Then(partial(put, "\n".join(lines))))
            self.session.tell(Said("The tables are on the clipboard."))

        self.session.prepare(job())
