"""The right side of the Compare window: the figure, and the ways from it to a run or a file."""

import tkinter as tk
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import ceil, isfinite, sqrt
from pathlib import Path

import ttkbootstrap as ttk

from training.analysis.comparison import Comparison, Variant
from training.analysis.trials import Span
from training.engine.jobs import Job
from training.engine.run import Run
from training.formats.experiment import FOLDER
from training.formats.kinds import BANDIT_CURVES, CURVES, PICTURE, STUDY
from training.formats.results import comparison_tables, write_csv
from ui.drawing.chart import Hit, draw_charts
from ui.drawing.curves import heat_maps
from ui.drawing.experiment_charts import Plot, plots
from ui.drawing.panel_sketches import panels_sketch, titled
from ui.drawing.sketch import Sketch
from ui.drawing.theme import Theme
from ui.panels.charts import ChartPanel
from ui.text.numbers import precise
from ui.window.chooser import SetupChooser
from ui.window.compare_pictures import Picture, Pictures
from ui.window.compare_results import Results, played, played_panel
from ui.window.exports import save_charts, write_in_background
from ui.window.figure_menu import book_name
from ui.window.files import ask_where_to_save
from ui.window.forms import whole_number
from ui.window.workspace import Workspace
from worlds.errors import InputError

EMPTY = "Choose agents, or settings to vary, and press Start. Or choose from Class > The book's figures."
CLICK_A_CURVE = "Click a point or a curve to open one of its runs in the main window."
CLICK_A_PICTURE = "Click a picture to open its run in the main window, at that step."
TABLE_KINDS = {"curves.csv": CURVES, "bandit.csv": BANDIT_CURVES, "study.csv": STUDY}
MOST_IN_A_ROW = 3
Attempt = Callable[[Callable[[], object]], None]  # does something, and shows any InputError


class ChartGrid(ChartPanel):
    """Charts in several rows, when there are too many for one."""

    def paint(self, sketch: Sketch) -> None:
        if len(charts := self.charts()) > MOST_IN_A_ROW:
            self._plots = draw_charts(sketch, charts, ceil(sqrt(len(charts))), self.legend)
        else:
            super().paint(sketch)


class FigureDisplay(ttk.Frame):
    """The title, the caption and the charts or pictures of the experiment that was last started."""

    def __init__(self, parent: tk.Misc, workspace: Workspace, chooser: SetupChooser, attempt: Attempt) -> None:
        super().__init__(parent)
        self.workspace, self.chooser, self.attempt = workspace, chooser, attempt
        self.results: Results | None = None
        self.plots: list[Plot] = []
        self.title, self.caption = ttk.Label(self, style="Caption.TLabel", width=1), ttk.Label(self, width=1)
        self.tabs = ttk.Notebook(self)
        self.curves = ChartGrid(self.tabs, workspace.view, lambda: [plot.chart for plot in self.plots], EMPTY)
        self.heat = ChartGrid(
            self.tabs,
            workspace.view,
            lambda: heat_maps(self.comparison) if self.comparison else [],
            "Vary two settings to get a heat map.",
        )
        self.pictures = Pictures(self.tabs, workspace.view, self._bind_picture)
        for page, text in ((self.curves, "Curves"), (self.heat, "Heat map"), (self.pictures, "Pictures")):
            self.tabs.add(page, text=text)
        self.tabs.hide(self.pictures)
        self.hint = ttk.Label(self, width=1)
        for row, widget in enumerate((self.title, self.caption, self.tabs, self.hint, self._build_foot())):
            widget.grid(row=row, sticky="nsew", pady=(0, 3))
        self.columnconfigure(0, weight=1)
        self.rowconfigure(2, weight=1)
        self.caption.bind("<Configure>", lambda event: self.caption.configure(wraplength=event.width))
        self.curves.on_pick = lambda hit: attempt(partial(self._pick, hit))
        self.curves.bind("<Motion>", lambda event: self._point_at(self.curves.hit(event.x, event.y)))
        self.curves.bind("<Leave>", lambda _: self._point_at(None))
        self.tabs.bind("<<NotebookTabChanged>>", lambda _: self._point_at(None))

    def _build_foot(self) -> ttk.Frame:
        foot = ttk.Frame(self)
        ttk.Button(foot, text="Picture…", command=partial(self.attempt, self.export_picture)).pack(side="right")
        self._of_curves = part = ttk.Frame(foot)
        part.pack(fill="x")
        self.variant = ttk.Combobox(part, state="readonly", width=8)
        self.run_number = ttk.Entry(part, width=4)
        self.run_number.insert(0, "1")
        self.variant.pack(side="left", fill="x", expand=True)
        ttk.Label(part, text="run").pack(side="left", padx=4)
        self.run_number.pack(side="left", padx=(0, 4))
        for text, action in (("Debug it", self.open_run), ("CSV…", self.export_csv)):
            ttk.Button(part, text=text, command=partial(self.attempt, action)).pack(side="left", padx=(0, 4))
        return foot

    @property
    def comparison(self) -> Comparison | None:
        return self.results.comparison if self.results else None

    def show(self, results: Results) -> None:
        self.results, experiment, comparison = results, results.experiment, results.comparison
        number = f"{book_name(experiment.name)}: " if experiment.path.parent == FOLDER else ""
        untitled = f"{comparison.runs:,} runs on {comparison.world.name}" if comparison else experiment.title
        self.title.configure(text=number + (experiment.title if "title" in experiment.top else untitled))
        self.caption.configure(text=experiment.caption)
        (self.caption.grid if experiment.caption else self.caption.grid_remove)()
        self.pictures.show(results)
        pages = (self.curves, self.heat) if comparison else (self.pictures,)
        for page in (self.curves, self.heat, self.pictures):
            self.tabs.tab(page, state="normal" if page in pages else "hidden")
        crowded = comparison and not experiment.layout.x and not experiment.caption and heat_maps(comparison)
        self.tabs.select(self.heat if crowded else pages[0])
        self._of_curves.pack_forget()
        if comparison:
            self._of_curves.pack(fill="x")
            self.variant.configure(values=[variant.label for variant in comparison.variants])
            self.variant.current(0)
        self._point_at(None)
        self.redraw()

    def redraw(self, only_new: bool = False) -> None:
        self.plots = plots(self.comparison, self.results.experiment.layout) if self.results and self.comparison else []
        self.curves.redraw()
        self.heat.redraw()
        self.pictures.redraw(only_new)

    # Pointing

    def _behind(self, hit: Hit) -> tuple[Variant, Span]:
        """The variant at a point, and how far into its runs that point is."""
        assert self.results and self.comparison
        x, span = float(hit.chart.curves[hit.curve].x[hit.point]), self.comparison.span
        variant = next(plot for plot in self.plots if plot.chart is hit.chart).variant_at(hit.curve, x)
        return variant, span if self.results.experiment.layout.x else Span(round(x), span.unit)

    def _point_at(self, hit: Hit | None) -> None:
        self.curves.configure(cursor="hand2" if hit else "")
        if not hit:
            hints = {str(self.curves): CLICK_A_CURVE, str(self.pictures): CLICK_A_PICTURE}
            other = "To open a run in the main window, choose it below and press Debug it."
            self.hint.configure(text=hints.get(str(self.tabs.select()), other) if self.results else "")
            return
        (variant, span), y = self._behind(hit), float(hit.chart.curves[hit.curve].y[hit.point])
        value = "diverged" if not isfinite(y) else f"{y:.1%}" if hit.chart.percent else precise(y, 3)
        where = f"run {self.run_number.get()} at {span.unit} {span.length:,}"
        self.hint.configure(text=f"{variant.label}: {value}. Click to open {where}.")

    def _pick(self, hit: Hit) -> None:
        variant, span = self._behind(hit)
        self.variant.current(next(i for i, other in enumerate(self._started().variants) if other is variant))
        self.open_run(span)

    def _bind_picture(self, picture: Picture) -> None:
        def describe(_: tk.Event) -> None:
            if picture.drawn_at is not None:
                frame, _step = picture.results.frames[picture.number]
                self.hint.configure(text=f"{frame.algorithm.title}, {frame.position}. Click to open this run.")

        def pick(event: tk.Event) -> None:
            if picture.picture.press((event.x, event.y)):
                picture.redraw()
            elif picture.drawn_at is not None:
                self._open(partial(played_panel, replace(picture.panel, last_step=picture.drawn_at)))

        picture.bind("<Motion>", describe)
        picture.bind("<Leave>", lambda _: self._point_at(None))
        picture.bind("<Button-1>", pick)

    def _started(self) -> Comparison:
        if not self.comparison:
            raise InputError("Start a comparison first.")
        return self.comparison

    def open_run(self, span: Span | None = None) -> None:
        comparison = self._started()
        number = whole_number("the run", self.run_number.get(), 1, comparison.runs)
        setup = comparison.setup(comparison.variants[self.variant.current()], number - 1)
        self._open(partial(played, setup, span or comparison.span))

    def _open(self, play: Callable[[], Job[Run]]) -> None:
        """The main window comes forward at once, since it shows the progress, and any question."""
        self.workspace.winfo_toplevel().lift()
        self.chooser.replace_run(play, partial(self.workspace.take_focus, force=True))

    # Files

    def export_picture(self) -> None:
        title = self.title.cget("text")
        if self.results and self.results.frames:
            panels, frames = zip(*((self.results.panels[i], f) for i, (f, _) in sorted(self.results.frames.items())))
            write = partial(_save_sketch, lambda: titled(panels_sketch(panels, frames, Theme(size=15))[0], title))
        else:
            self._started()
            write = partial(save_charts, self.nametowidget(self.tabs.select()).charts(), title=title)
        if path := ask_where_to_save(self, "figure.png", PICTURE):
            write_in_background(self.chooser.session, path, partial(write, path))

    def export_csv(self) -> None:
        """The numbers of the chart on show, as they are now."""
        tables = comparison_tables(self._started())
        assert self.results
        name = "study.csv" if self.results.experiment.layout.x else next(iter(tables))
        if path := ask_where_to_save(self, name, TABLE_KINDS[name]):
            write_in_background(self.chooser.session, path, partial(write_csv, path, list(tables[name])))


def _save_sketch(draw: Callable[[], Sketch], path: Path) -> None:
    from ui.drawing.export import save_figure, sketch_figure

    save_figure(sketch_figure(draw()), path)
