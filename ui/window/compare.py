"""The Compare window: an experiment's form, beside its figure, which fills in as the runs come back."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter
from tkinter import filedialog
from typing import TypeVar

import ttkbootstrap as ttk

from training.analysis.comparison import Comparison
from training.engine.jobs import Job
from training.formats.experiment import FOLDER, Experiment
from training.formats.kinds import EXPERIMENT
from training.formats.savefile import Locate
from training.students.loading import find_agent
from ui.window.chooser import SetupChooser
from ui.window.compare_display import FigureDisplay
from ui.window.compare_draft import Draft
from ui.window.compare_form import ExperimentForm
from ui.window.compare_results import Results
from ui.window.files import Files, ask_where_to_save
from ui.window.forms import Field, Form, lay_over
from ui.window.worker import Task, Worker
from ui.window.workspace import Workspace
from worlds.errors import InputError

T = TypeVar("T")
REDRAW_SECONDS = 0.2
STALE = "The experiment has changed since its caption was written. Check that it is still true."


class CompareWindow(ttk.Toplevel):
    """It starts, stops, opens and saves experiments. Its work is done in slices, apart from the main window's."""

    def __init__(self, workspace: Workspace, chooser: SetupChooser, files: Files) -> None:
        super().__init__(title="Compare – TraceMaze", master=(app := workspace.winfo_toplevel()))
        self.workspace, self.chooser, self.files = workspace, chooser, files
        self.job: Worker | None = None
        self._timer: str | None = None
        self._next_redraw = 0.0
        self._theme = workspace.view.theme
        side = ttk.Frame(self, padding=8)
        side.pack(side="left", fill="y")
        self._build_controls(side)
        self.form = ExperimentForm(side, chooser, partial(self._say, alert=True))
        self.form.pack(fill="x")
        self.form.lower()  # so that Tab goes from the form to the buttons
        self.message = ttk.Label(self, width=1, padding=(0, 0, 8, 6))
        self.message.pack(side="bottom", fill="x")
        self.message.bind("<Configure>", lambda event: self.message.configure(wraplength=event.width - 8))
        self.display = FigureDisplay(self, workspace, chooser, self._attempt)
        self.display.pack(fill="both", expand=True, padx=(0, 8), pady=(8, 0))
        self.form.use(Draft.like(chooser.current(), chooser.own_agents))
        app.update_idletasks()  # it has no size yet if the file came from the command line
        lay_over(self, app)
        self.bind("<Escape>", lambda _: self.cancel() if self.job else self.destroy())
        self.bind("<Return>", lambda event: self._start_from(event.widget))
        self.form.agents.box.focus_force()

    def _build_controls(self, side: ttk.Frame) -> None:
        controls = ttk.Frame(side)
        controls.pack(side="bottom", fill="x")
        self.start_button = ttk.Button(controls, text="Start", command=self.start_or_cancel, bootstyle="primary")
        self.start_button.grid(columnspan=3, sticky="ew", pady=(6, 2))
        self.bar = ttk.Progressbar(controls, maximum=1)
        self.bar.grid(columnspan=3, sticky="ew", pady=(0, 4))
        self.buttons = {}
        actions = {"Open…": self.ask_open, "Save as…": self.save, "Caption…": self.ask_caption}
        for column, (text, action) in enumerate(actions.items()):
            self.buttons[text] = ttk.Button(controls, text=text, command=partial(self._attempt, action))
            self.buttons[text].grid(row=2, column=column, sticky="ew", padx=(2 if column else 0, 0))
            controls.columnconfigure(column, weight=1)

    @property
    def comparison(self) -> Comparison | None:
        return self.display.comparison

    def offer_comparison(self) -> None:
        """The form leaves any pictures, which stay on show until the next Start."""
        if self.form.draft.source.has_panels and self.form.last_comparison:
            self.form.use(self.form.last_comparison)

    def follow_theme(self) -> None:
        if self._theme is not self.workspace.view.theme:
            self._theme = self.workspace.view.theme
            self.display.redraw()

    def _say(self, text: str, alert: bool = False) -> None:
        self.message.configure(text=text, style="Alert.TLabel" if alert else "Faint.TLabel")

    def _attempt(self, action: Callable[[], object]) -> None:
        try:
            action()
        except InputError as error:
            self._say(str(error), alert=True)

    # Starting and stopping

    def _start_from(self, widget: object) -> None:
        if type(widget) is ttk.Entry and str(widget).startswith(str(self.form)):
            self._attempt(self.start)

    def start_or_cancel(self) -> None:
        self._attempt(self.cancel if self.job else self.start)

    def start(self) -> None:
        draft = self.form.read()
        experiment = _without_lines(draft.experiment)
        self._prepare(partial(_without_lines, partial(Results, experiment, draft.find)), self._play)

    def _prepare(self, make: Callable[[], Results], then: Callable[[Results], None]) -> None:
        made: list[Results] = []

        def job() -> Job[None]:
            made.append(make())
            yield from ()

        self._work(Task(job(), blocks=True), lambda: then(made[0]))

    def _play(self, results: Results) -> None:
        self.display.show(results)
        self._work(Task(results.play(), blocks=bool(results.panels)), lambda: self._say(results.ending))

    def _work(self, task: Task, then: Callable[[], None]) -> None:
        self._end_job()
        errors: list[Exception] = []
        self.job = Worker(errors.append)
        self.job.add(task)
        self.start_button.configure(text="Cancel")
        self._say("Starting…")
        self._next_redraw = 0.0
        self._timer = self.after(1, self._poll, self.job, errors, then)

    def _poll(self, worker: Worker, errors: list[Exception], then: Callable[[], None]) -> None:
        if not worker.busy:
            self._stop()
            if errors and not isinstance(errors[0], InputError):
                raise errors[0]
            if errors:
                self._say(str(errors[0]), alert=True)
            else:
                then()
            return
        if not worker.in_thread and worker.progress and (began := perf_counter()) > self._next_redraw:
            _, done, total = worker.progress
            self.bar.configure(value=done / (total or 1))
            self._say(f"{done:,} of {total:,} {'runs' if self.comparison else 'pictures'}")
            self.display.redraw(only_new=True)
            # A figure that is slow to draw is drawn less often, or the workers would wait for it.
            self._next_redraw = perf_counter() + max(REDRAW_SECONDS, 5 * (perf_counter() - began))
        worker.work()
        self._timer = self.after(3, self._poll, worker, errors, then)

    def cancel(self) -> None:
        self._stop()
        self._say("Cancelled. The figure shows what had finished.")

    def _stop(self) -> None:
        self._end_job()
        self.start_button.configure(text="Start")
        self.bar.configure(value=0)
        self.display.redraw(only_new=True)

    def _end_job(self) -> None:
        """A slice that is under way on a thread is the job's last, since nothing asks for another."""
        if self._timer:
            self.after_cancel(self._timer)
        if self.job:
            self.job.cancel()
        self.job = self._timer = None

    def destroy(self) -> None:
        self._end_job()
        super().destroy()

    # Files

    def ask_open(self) -> None:
        if answer := filedialog.askopenfilename(parent=self, filetypes=EXPERIMENT.types):
            self.open(Path(answer))

    def open(self, path: Path) -> None:
        """Fill the form from a file, and start. A bad file leaves the form and the figure as they are."""
        self._attempt(lambda: self._ask_consent(Experiment.read(path.absolute())))

    def _ask_consent(self, experiment: Experiment) -> None:
        self.files.with_consent(experiment.path, experiment.agent_files, partial(self._load, experiment))

    def _load(self, experiment: Experiment, locate: Locate | None) -> None:
        loaded = {}

        def make() -> Results:
            loaded.update({name: find_agent(locate(name)) for name in set(experiment.agent_files)} if locate else {})
            return Results(experiment, loaded.__getitem__)

        def begin(results: Results) -> None:
            self.form.use(Draft(experiment, self.chooser.own_agents, loaded))
            self._play(results)

        if self.winfo_exists():  # it may have been closed while consent was asked for
            self._prepare(make, begin)

    def ask_caption(self, intro: str = "", then: Callable[[], None] = lambda: None) -> None:
        draft = self.form.read()
        title, caption = (
            _without_lines(draft.experiment).title,
            " ".join(str(draft.document.get("caption", "")).split()),
        )

        def accept(typed: dict[str, str]) -> None:
            draft.describe(typed["title"], typed["caption"])
            self._say("The title and the caption go with the next Start or Save.")
            self.after_idle(self._attempt, then)

        form = Form(
            self, "Caption", [Field("title", "Title", title), Field("caption", "Caption", caption)], accept, intro
        )
        form.entries["caption"].configure(width=80)
        form.present(form.entries["title"])

    def save(self) -> None:
        draft = self.form.read()
        experiment = _without_lines(draft.experiment)
        _without_lines(partial(Results, experiment, draft.find))  # so that what is saved can be opened
        if draft.caption_is_stale:
            self.ask_caption(STALE, self.save)
            return
        name = f"my {experiment.path.name}" if experiment.path.parent == FOLDER else experiment.path.name
        if path := ask_where_to_save(self, name, EXPERIMENT):
            experiment.save(path)
            self._say(f"Saved {path}")


def _without_lines(make: Callable[[], T]) -> T:
    """What is wrong with the form has no line in any file."""
    try:
        return make()
    except InputError as error:
        raise InputError(re.sub(r"^.*?\.toml(, line \d+)?: ", "", str(error), flags=re.IGNORECASE)) from error
