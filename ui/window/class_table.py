"""A class's verdicts as a table, with how many made each mistake."""

import re
import tkinter as tk
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tkinter import filedialog
from tkinter.font import nametofont

import ttkbootstrap as ttk

from training.formats.result_folder import ResultFolder
from training.students.checking.report import ERROR, FAIL, PASS, UNCHECKED, Report
from training.students.grading import Grades
from training.students.remote import AgentFile
from ui.text.grades import SHEET, note_on, passed_over, totals, write_grades
from ui.text.numbers import counted
from ui.window.check_report import ReportView
from ui.window.forms import lay_over
from worlds.errors import InputError

# A heading → its width in digits, and what it shows.
COLUMNS: dict[str, tuple[int, Callable[[Report], str | int]]] = {
    "File": (26, lambda report: re.sub(r"_\d+_assignsubmission_file_?", "", report.file)),
    "Against": (16, lambda report: report.against),
    "Updates": (10, lambda report: report.updates),
    "Choices": (10, lambda report: report.choices.verdict),
    "Step": (6, lambda report: report.first_wrong_step or ""),
    "Cause, or note": (30, lambda report: report.cause or note_on(report)),
}
TINTS = {PASS: "Passed", FAIL: "Failed", ERROR: "Failed", UNCHECKED: "Notice"}
HINT = "Double-click a file to open its first wrong step. Click a mistake to see who made it."


class ClassTable(ttk.Toplevel):
    def __init__(self, app: tk.Misc, grades: Grades, name: str, open_step: Callable[[Report, AgentFile], None]) -> None:
        super().__init__(title=f"{name} – TraceMaze", master=app)
        self.grades, self.open_step = grades, open_step
        self._order = list(range(len(grades.reports)))
        top = ttk.Frame(self, padding=8)
        top.pack(fill="x")
        ttk.Button(top, text="Save grades and feedback…", command=self.ask_save, bootstyle="primary").pack(side="right")
        ttk.Label(top, text=f"{totals(grades.reports)}. {passed_over(grades)}", style="Caption.TLabel").pack(anchor="w")
        self.message = ttk.Label(top, text=HINT, style="Faint.TLabel", width=1)
        self.message.pack(fill="x")

        body = ttk.Frame(self, padding=(8, 0, 8, 8))
        body.pack(fill="both", expand=True)
        body.rowconfigure((0, 1), weight=1, uniform="half")
        body.columnconfigure(0, weight=2, uniform="part")
        body.columnconfigure(1, weight=3, uniform="part")
        above, below = ttk.Frame(body), ttk.Frame(body)
        self.files = self._list(above, {heading: width for heading, (width, _) in COLUMNS.items()})
        above.grid(row=0, columnspan=2, sticky="nsew", pady=(0, 8))
        self.mistakes = self._list(below, {"Files": 6, "Mistake": 20})
        below.grid(row=1, column=0, sticky="nsew", padx=(0, 8))
        self.report = ReportView(body, lines=4)
        self.report.grid(row=1, column=1, sticky="nsew")
        ttk.Button(self.report.buttons, text="Open in the debugger", command=self.open, bootstyle="outline").pack(
            side="right", padx=6
        )

        for verdict, tint in TINTS.items():
            self.files.tag_configure(verdict, background=ttk.Style().lookup(f"{tint}.TFrame", "background"))
        font, name_of = nametofont("TkDefaultFont", self), COLUMNS["File"][1]
        widest = max(font.measure(f"{name_of(report)}00") for report in grades.reports)
        self.files.column("File", width=min(widest, round(0.45 * app.winfo_width())))
        for heading in COLUMNS:
            self.files.heading(heading, command=partial(self.sort, heading))
        self.mistakes.insert("", "end", "all", values=(len(grades.reports), "Everyone"))
        for index, (mistake, count) in enumerate(grades.mistakes):
            self.mistakes.insert("", "end", str(index), values=(count, mistake))
        self.files.bind("<<TreeviewSelect>>", lambda _: self._show_selected())
        self.files.bind("<Double-1>", lambda event: self.open() if self.files.identify_row(event.y) else None)
        self.files.bind("<Return>", lambda _: self.open())
        self.mistakes.bind("<<TreeviewSelect>>", lambda _: self._fill())
        self.bind("<Escape>", lambda _: self.destroy())
        self._fill()
        lay_over(self, app)
        self.files.focus_force()

    def _list(self, frame: ttk.Frame, widths: dict[str, int]) -> ttk.Treeview:
        font = nametofont("TkDefaultFont", self)
        ttk.Style().configure("Treeview", rowheight=font.metrics("linespace") + 6)
        tree = ttk.Treeview(frame, columns=list(widths), show="headings", selectmode="browse", height=4)
        for heading, digits in widths.items():
            tree.heading(heading, text=heading, anchor="w")
            tree.column(heading, width=digits * font.measure("0"), stretch=heading == list(widths)[-1])
        bar = ttk.Scrollbar(frame, command=tree.yview)
        tree.configure(yscrollcommand=bar.set)
        bar.pack(side="right", fill="y")
        tree.pack(fill="both", expand=True)
        return tree

    @property
    def selected(self) -> Report | None:
        return next((self.grades.reports[int(row)] for row in self.files.selection()), None)

    def _show_selected(self) -> None:
        if report := self.selected:
            self.report.show(report)

    def sort(self, heading: str) -> None:
        """A second click turns the order round."""
        cells = [COLUMNS[heading][1](report) for report in self.grades.reports]
        order = sorted(
            self._order, key=lambda i: (cells[i] == "", str(cells[i]).casefold().rjust(6 * (heading == "Step")))
        )
        self._order = order[::-1] if order == self._order else order
        self._fill()

    def _fill(self) -> None:
        made = [self.grades.mistakes[int(row)][0] for row in self.mistakes.selection() if row != "all"]
        self.files.delete(*self.files.get_children())
        for index in self._order:
            report = self.grades.reports[index]
            if all(mistake in (*report.causes, *report.choices.causes) for mistake in made):
                self.files.insert(
                    "", "end", str(index), values=[cell(report) for _, cell in COLUMNS.values()], tags=report.verdict
                )
        self.files.selection_set(first := self.files.get_children()[0])
        self.files.focus(first)

    def _attempt(self, action: Callable[[], str]) -> None:
        try:
            self.message.configure(text=action(), style="Faint.TLabel")
        except InputError as error:
            self.message.configure(text=str(error), style="Alert.TLabel")

    def open(self) -> None:
        def in_the_main_window() -> str:
            if (report := self.selected) and not (
                report.step if report.updates == FAIL else report.updates == PASS and report.steps
            ):
                return f"{report.file} has no step to open. Its report is below."
            if report:
                self.open_step(report, self.grades.file_of(report))
                self.master.lift()
                self.master.focus_force()
            return HINT

        self._attempt(in_the_main_window)

    def ask_save(self) -> None:
        if answer := filedialog.askdirectory(parent=self, title="A folder for grades.csv and the feedback files"):
            self._attempt(partial(self.save, Path(answer)))

    def save(self, folder: Path) -> str:
        with ResultFolder(folder, [SHEET]) as out:
            write_grades(out, self.grades.reports)
        return f"Wrote {SHEET} and {counted(len(self.grades.reports), 'feedback file')} to {folder}"
