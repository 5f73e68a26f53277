"""Pictures and numbers for slides and homework."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tkinter import filedialog

from training.analysis.frames import AgentFrame, capture
from training.engine.jobs import Job, Progress
from training.engine.run import Run
from training.formats.results import result_files, side_folders, table_rows, write_tables
from ui.drawing.chart import Chart, HeatMap
from ui.drawing.maze import MazeDrawing, maze_viewport
from ui.drawing.sketch import Sketch
from ui.drawing.slots import draw_slots
from ui.drawing.theme import Theme
from ui.drawing.viewport import Camera
from ui.drawing.viewstate import ViewState
from ui.window.app import App
from ui.window.commands import Command
from ui.window.files import ask_where_to_save
from worlds.errors import InputError
from worlds.slots import Slots

PICTURES = ("PNG picture", ".png"), ("SVG drawing", ".svg")
MOST_GIF_FRAMES = 150


def board_sketch(board: AgentFrame, marks: ViewState, theme: Theme, longest: int = 720) -> Sketch:
    """The whole world, with the layers on show but without the pointer's marks."""
    theme, marks = Theme(theme.colours, 15), ViewState(set(marks.layers), true_chances=marks.true_chances)
    if isinstance(board.world, Slots):
        sketch = Sketch(theme, min(4000, max(longest, 60 * len(board.world.chances))), longest * 5 // 9)
        draw_slots(sketch, board, marks)
        return sketch
    rows, cols = board.world.rows, board.world.cols
    cell = max(3, min(140, longest * 3 // 2 // cols, longest // rows))
    sketch = Sketch(theme, max(480, cols * cell + 8), rows * cell + 8 + theme.line * (1 + any(board.world.rules.wind)))
    MazeDrawing(sketch, board, marks, maze_viewport(sketch, board.world, Camera())).draw()
    return sketch


def save_charts(charts: Sequence[Chart | HeatMap], path: Path) -> None:
    from ui.drawing.export import charts_figure, save_figure

    if not charts:
        raise InputError("There is no chart on show yet.")
    save_figure(charts_figure(charts), path)


def write_in_background(app: App, path: Path, work: Callable[[], Job[None] | None]) -> None:
    def job() -> Job[None]:
        yield Progress(f"Writing {path.name}", 0)
        yield from work() or ()
        app.session.events.append(f"Wrote {path}")

    app.session.submit(job(), blocks=True)


class Exports:
    def __init__(self, app: App) -> None:
        self.app, self.session = app, app.session
        menu = "File/Export"
        app.commands.add(
            Command(
                "export maze", "The maze, as PNG or SVG…", lambda: self._ask("maze.png", PICTURES, self.maze), menu
            ),
            Command(
                "export chart", "The chart, as PNG or SVG…", lambda: self._ask("chart.png", PICTURES, self.chart), menu
            ),
            Command(
                "export gif",
                "This episode, as GIF…",
                lambda: self._ask("episode.gif", [("GIF", ".gif")], self.gif),
                menu,
            ),
            Command("export csv", "Tables and episodes, as CSV…", self._ask_folder, menu),
            Command("copy tables", "Copy the tables", self.copy_tables, "Edit", ["Mod-c"], divider=True),
        )

    def _ask(self, name: str, kinds: Sequence[tuple[str, str]], export: Callable[[Path], None]) -> None:
        self.session.pause()
        if path := ask_where_to_save(self.app, name, *kinds):
            export(path)

    def _ask_folder(self) -> None:
        self.session.pause()
        if answer := filedialog.askdirectory(parent=self.app, title="A folder for q.csv, e.csv and episodes.csv"):
            self.csv(Path(answer))

    def maze(self, path: Path) -> None:
        sketch = board_sketch(self.app.board, self.app.view.marks, self.app.view.theme)

        def work() -> None:
            from ui.drawing.export import save_figure, sketch_figure

            save_figure(sketch_figure(sketch), path)

        write_in_background(self.app, path, work)

    def chart(self, path: Path) -> None:
        charts = self.app.nametowidget(self.app.chart_tabs.select()).charts()
        write_in_background(self.app, path, lambda: save_charts(charts, path))

    def gif(self, path: Path) -> None:
        """From the episode's first step to the one on show. A long episode is shown at every so many steps."""

        def work() -> Job[None]:
            from ui.drawing.export import gif_frame, save_gif

            run, side, view = self.session.run, self.session.side, self.app.view
            first, last = run.loop.sides[side].began + 1, run.step
            if last < first:
                raise InputError("No step has been taken yet, so there is no episode to export.")
            steps, frames = range(last, first - 1, -(1 + (last - first) // MOST_GIF_FRAMES))[::-1], []
            for step in steps:
                yield from run.seek(step)
                frames.append(gif_frame(board_sketch(capture(run).boards[side], view.marks, view.theme, 480)))
                yield Progress(f"Writing {path.name}", len(frames), len(steps))
            save_gif(frames, path)

        write_in_background(self.app, path, work)

    def csv(self, folder: Path) -> None:
        frame = self.app.frame_shown

        def work() -> Job[None]:
            # A long run's log is thinned, so its episodes are played again to list every one.
            run = self.session.run
            replay = Run(run.setup, replace(run.branch), rewindable=False)
            with result_files(replay.loop, folder, log_steps=False):
                yield from replay.replay_to(frame.step, "Listing the episodes")
            replay.close()
            for board, place in zip(frame.boards, side_folders(folder, len(frame.boards))):
                write_tables(place, board.world, board.tables)  # as on show, which may be between two lines

        write_in_background(self.app, folder, work)

    def copy_tables(self) -> None:
        """With tabs between the cells, which is what spreadsheets paste."""
        board = self.app.board

        def put(text: str) -> None:
            self.app.clipboard_clear()
            self.app.clipboard_append(text)
            self.app.status.say("The tables are on the clipboard.")

        def job() -> Job[None]:
            yield Progress("Copying", 0)
            lines = []
            for name, rows in table_rows(board.world, board.tables).items():
                lines += [name.upper(), *("\t".join(map(str, row)) for row in rows), ""]
            self.session.events.append(partial(put, "\n".join(lines)))

        self.session.submit(job(), blocks=True)
