"""The comparison window: a form, and curves that fill in as the runs come back."""

from collections.abc import Sequence
from functools import partial
from time import perf_counter
from typing import Any

import ttkbootstrap as ttk

from agents.learners.base import Learner
from training.analysis.comparison import MAX_RUNS, Comparison, parse_values
from training.engine.jobs import Job, Progress
from training.engine.loop import FOREVER
from training.engine.run import Run
from training.engine.setup import AgentSpec, can_run
from training.formats.kinds import CURVES, PICTURE
from training.formats.results import curve_rows, write_csv
from ui.drawing.curves import comparison_charts, heat_maps
from ui.panels.charts import ChartPanel
from ui.window.chooser import SetupChooser
from ui.window.exports import save_charts, write_in_background
from ui.window.files import ask_where_to_save
from ui.window.forms import whole_number
from ui.window.workspace import Workspace
from worlds.errors import InputError

NOTHING = "nothing"
REDRAW_SECONDS = 0.2
EMPTY = "Choose agents, or settings to vary, and press Start. The world, seed and settings are the main window's."


class CompareWindow(ttk.Toplevel):
    def __init__(self, workspace: Workspace, chooser: SetupChooser) -> None:
        super().__init__(title="Compare – TraceMaze", master=(app := workspace.winfo_toplevel()))
        self.workspace, self.chooser = workspace, chooser
        self.comparison: Comparison | None = None
        self.job: Job[None] | None = None
        self._timer: str | None = None
        self._drawn = (0.0, 0.0)
        self.learners: dict[str, type[Learner]] = {}  # as the form lists them
        self._build_form(ttk.Frame(self, padding=8))
        self._build_results(ttk.Frame(self, padding=(0, 8, 8, 8)))
        self.update_idletasks()
        size = workspace.view.theme.size
        width, height = min(app.winfo_width() - 20, 88 * size), max(self.winfo_reqheight(), 38 * size)
        self.geometry(f"{width}x{height}+{app.winfo_x() + 8}+{app.winfo_y() + 60}")
        self.bind("<Escape>", lambda _: self.cancel() if self.job else self.destroy())
        self.agents.focus_force()

    def _build_form(self, form: ttk.Frame) -> None:
        form.pack(side="left", fill="y")
        ttk.Label(form, text="Agents (click several)", style="Caption.TLabel").grid(columnspan=2, sticky="w")
        self.agents = ttk.Listbox(form, selectmode="multiple", exportselection=False, height=0, activestyle="dotbox")
        self.agents.grid(columnspan=2, sticky="ew", pady=(2, 6))
        ttk.Label(form, text="Vary, over the values", style="Caption.TLabel").grid(columnspan=2, sticky="w")
        self.varied = [
            (
                ttk.Combobox(form, state="readonly", width=11, height=12),
                ttk.Entry(form, width=14),
            )
            for _ in range(2)
        ]
        for row, (name, values) in enumerate(self.varied, 3):
            name.set(NOTHING)
            name.grid(row=row, column=0, pady=2, padx=(0, 4))
            values.grid(row=row, column=1)
            name.bind("<<ComboboxSelected>>", lambda _, name=name, values=values: self._suggest(name.get(), values))  # type: ignore[misc]
        self.counts = {}
        for row, (label, default) in enumerate((("runs", 30), ("episodes", 100)), 5):
            ttk.Label(form, text=label).grid(row=row, column=0, sticky="w")
            self.counts[label] = entry = ttk.Entry(form, width=14)
            entry.insert(0, str(default))
            entry.grid(row=row, column=1, pady=2)
        self.start_button = ttk.Button(form, text="Start", command=self.start_or_cancel, bootstyle="primary")
        self.start_button.grid(columnspan=2, sticky="ew", pady=6)
        self.bar = ttk.Progressbar(form, maximum=1)
        self.bar.grid(columnspan=2, sticky="ew")
        self._list_learners(self.chooser.current().agents)
        self.bind("<FocusIn>", lambda _: self._list_learners(self._selected()))

    def _selected(self) -> list[AgentSpec]:
        return [AgentSpec(self.learners[self.agents.get(index)], {}) for index in self.agents.curselection()]

    def _list_learners(self, selected: Sequence[AgentSpec]) -> None:
        """Students' files may be loaded, or loaded again, while this window is open."""
        learners = {title: a for title, a in self.chooser.algorithms.items() if issubclass(a, Learner)}
        if learners == self.learners:
            return
        self.learners, references = learners, {spec.reference for spec in selected}
        self.agents.delete(0, "end")
        for index, (title, algorithm) in enumerate(learners.items()):
            self.agents.insert("end", title)
            if AgentSpec(algorithm, {}).reference in references:
                self.agents.selection_set(index)
        names = dict.fromkeys(setting.name for algorithm in learners.values() for setting in algorithm.settings)
        for box, _ in self.varied:
            box.configure(values=[NOTHING, *names])

    def _suggest(self, name: str, values: ttk.Entry) -> None:
        usual = {
            "trace": "accumulating, replacing",
            "n": "1, 4, 16",
            "planning-steps": "0, 5, 50",
            "lambda": "0, 0.5, 0.9",
            "max-steps": "50, 500",
            "gamma": "0.5, 0.9, 0.99",
            "initial-q": "0, 0.5, 1",
            NOTHING: "",
        }
        values.delete(0, "end")
        values.insert(0, usual.get(name, "0.05, 0.2, 0.5"))

    def _build_results(self, results: ttk.Frame) -> None:
        results.pack(fill="both", expand=True)
        self.message = ttk.Label(results, wraplength=44 * self.workspace.view.theme.size)
        foot = ttk.Frame(results)
        foot.pack(side="bottom", fill="x")
        self.message.pack(side="bottom", fill="x", pady=4)
        self.tabs = ttk.Notebook(results)
        self.tabs.pack(fill="both", expand=True)
        self.curves = ChartPanel(
            self.tabs, self.workspace.view, lambda: comparison_charts(self.comparison) if self.comparison else [], EMPTY
        )
        self.heat = ChartPanel(
            self.tabs,
            self.workspace.view,
            lambda: heat_maps(self.comparison)[:4] if self.comparison else [],
            "Vary two settings to get a heat map.",
        )
        self.tabs.add(self.curves, text="Curves")
        self.tabs.add(self.heat, text="Heat map")
        self.variant = ttk.Combobox(foot, state="readonly", width=18)
        self.run_number = ttk.Entry(foot, width=4)
        self.run_number.insert(0, "1")
        self.variant.pack(side="left", fill="x", expand=True)
        ttk.Label(foot, text="run").pack(side="left", padx=4)
        self.run_number.pack(side="left")
        for text, action in (("Debug it", self.open_run), ("Picture…", self.export_picture), ("CSV…", self.export_csv)):
            ttk.Button(foot, text=text, command=partial(self._with_results, action)).pack(side="left", padx=(4, 0))

    def _say(self, text: str, alert: bool = False) -> None:
        self.message.configure(text=text, style="Alert.TLabel" if alert else "TLabel")

    def _with_results(self, action: Any) -> None:
        try:
            if not self.comparison:
                raise InputError("Start a comparison first.")
            action(self.comparison)
        except InputError as error:
            self._say(str(error), alert=True)

    def start_or_cancel(self) -> None:
        if self.job:
            self.cancel()
            return
        try:
            self.comparison = self._read_form()
        except InputError as error:
            self._say(str(error), alert=True)
            return
        self.variant.configure(values=[variant.label for variant in self.comparison.variants])
        self.variant.current(0)
        self.tabs.select(self.heat if heat_maps(self.comparison) else self.curves)
        self.start_button.configure(text="Cancel")
        self.job, self._drawn = self.comparison.play(), (-1.0, 0.0)
        self._poll()

    def _read_form(self) -> Comparison:
        setup = self.chooser.current()
        if not can_run(Learner, setup.world):
            raise InputError("Choose a world with episodes in the main window first.")
        self._list_learners(self._selected())
        chosen = [spec.algorithm for spec in self._selected()]
        if not chosen:
            raise InputError("Choose at least one agent.")
        vary = {
            name.get(): parse_values(name.get(), values.get()) for name, values in self.varied if name.get() != NOTHING
        }
        agents = [setup.agents[0].switched_to(algorithm, setup.world) for algorithm in chosen]
        runs = whole_number("runs", self.counts["runs"].get(), 1, MAX_RUNS)
        return Comparison(
            setup.world,
            agents,
            vary,
            runs,
            whole_number("episodes", self.counts["episodes"].get(), 1, 10**6),
            setup.seed,
        )

    def _poll(self) -> None:
        assert self.job and self.comparison
        try:
            _, done, total = next(self.job)
        except (StopIteration, InputError) as end:
            diverged = sum(variant.diverged for variant in self.comparison.variants)
            note = f" {diverged:,} runs diverged; a curve ends where the first of its runs did." * bool(diverged)
            self._stop(str(end) if isinstance(end, InputError) else f"Done, on {self.comparison.world.name}.{note}")
            return
        if done != self._drawn[0] and (self._drawn[0] <= 0 or perf_counter() > self._drawn[1] + REDRAW_SECONDS):
            self._drawn = done, perf_counter()
            self.bar.configure(value=done / (total or 1))
            self._say(f"{done:,} of {total:,} runs")
            self._redraw()
        self._timer = self.after(10, self._poll)

    def _redraw(self) -> None:
        self.curves.redraw()
        self.heat.redraw()

    def cancel(self) -> None:
        self._stop("Cancelled. The curves show the runs that had finished.")

    def _stop(self, message: str) -> None:
        self._end_job()
        self.start_button.configure(text="Start")
        self.bar.configure(value=0)
        self._say(message)
        self._redraw()

    def _end_job(self) -> None:
        if self._timer:
            self.after_cancel(self._timer)
        if self.job:
            self.job.close()
        self.job = self._timer = None

    def open_run(self, comparison: Comparison) -> None:
        number = whole_number("the run", self.run_number.get(), 1, comparison.runs)
        setup = comparison.setup(comparison.variants[self.variant.current()], number - 1)

        def played() -> Job[Run]:
            run = Run(setup)
            while run.loop.finished < comparison.episodes and not run.loop.halted:
                run.forward(FOREVER, comparison.episodes)
                yield Progress("Playing the run", run.loop.finished, comparison.episodes)
            yield from run.seek(run.step)
            return run

        def come_forward() -> None:
            self.workspace.winfo_toplevel().lift()
            self.workspace.take_focus(force=True)

        self.chooser.replace_run(played, come_forward)

    def export_picture(self, comparison: Comparison) -> None:
        charts = self.nametowidget(self.tabs.select()).charts()
        if path := ask_where_to_save(self, "curves.png", PICTURE):
            write_in_background(self.chooser.session, path, partial(save_charts, charts, path))

    def export_csv(self, comparison: Comparison) -> None:
        if self.job:
            raise InputError("Wait for the comparison to finish, or cancel it.")
        if path := ask_where_to_save(self, "curves.csv", CURVES):
            write_in_background(self.chooser.session, path, partial(write_csv, path, list(curve_rows(comparison))))

    def destroy(self) -> None:
        self._end_job()
        super().destroy()
