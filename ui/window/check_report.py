"""The form that asks what to check against, and the widget that shows a report."""

import re
import tkinter as tk
from collections.abc import Callable
from dataclasses import dataclass
from tkinter.font import Font, nametofont
from typing import TYPE_CHECKING

import ttkbootstrap as ttk

from agents.registry import ALGORITHMS
from agents.settings import TRACE
from ui.window.forms import Field, Form

if TYPE_CHECKING:
    from training.students.checking.report import Report, Request

ANY = "any"
COLUMNS = 100
EMPHASES = {
    r"(PASS|FAIL|ERROR|UNCHECKED):|Your (numbers|choices) fit": "strong",
    r"  right ": "right",
    r"  yours ": "yours",
}


@dataclass(frozen=True)
class Question:
    against: str = "auto"
    trace: str = ANY
    strict: bool = False

    @property
    def request(self) -> "Request":
        from training.students.check import request_for

        has_traces = self.against not in ALGORITHMS or TRACE in ALGORITHMS[self.against].settings
        return request_for(
            self.against, {TRACE.name: self.trace} if has_traces and self.trace != ANY else {}, self.strict
        )

    def ask(self, parent: tk.Misc, title: str, then: Callable[["Question"], object], intro: str = "") -> Form:
        from training.students.check import CHECKABLE

        fields = [
            Field(
                "against",
                "Against",
                self.against,
                "The algorithm that was meant, or auto for the one that fits best.",
                ("auto", *CHECKABLE),
            ),
            Field(
                "trace", "Trace", self.trace, "The kind of trace, if it has to be a certain one.", (ANY, *TRACE.choices)
            ),
            Field(
                "strict",
                "Strict",
                "yes" if self.strict else "no",
                "Yes, if the code must clear its own traces.",
                ("no", "yes"),
            ),
        ]

        def accept(typed: dict[str, str]) -> None:
            then(Question(typed["against"], typed["trace"], typed["strict"] == "yes"))

        return Form(parent, title, fields, accept, intro, button="Check")


class ReportView(ttk.Frame):
    """A report's text, with a button that copies its adapter, or else all of it."""

    def __init__(self, parent: tk.Misc, lines: int) -> None:
        super().__init__(parent)
        size = nametofont("TkDefaultFont", self).cget("size")
        self._font = font = Font(self, family=nametofont("TkFixedFont", self).actual("family"), size=size)
        self._bold = font.copy()
        self._bold.configure(weight="bold")
        columns = min(COLUMNS, round(0.85 * self.winfo_screenwidth()) // font.measure("0"))
        lines = min(lines, round(0.7 * self.winfo_screenheight()) // font.metrics("linespace"))
        self.text = ttk.Text(
            self, width=columns, height=lines, wrap="word", font=font, padx=8, pady=6, state="disabled"
        )
        bar = ttk.Scrollbar(self, command=self.text.yview)
        self.text.configure(yscrollcommand=bar.set)
        self.buttons = ttk.Frame(self)
        self.buttons.pack(side="bottom", fill="x", pady=(6, 0))
        self.copy_button = ttk.Button(self.buttons, command=self._copy, bootstyle="outline")
        self.copy_button.pack(side="right")
        bar.pack(side="right", fill="y")
        self.text.pack(fill="both", expand=True)
        style = ttk.Style()
        self.text.tag_configure("strong", font=self._bold)
        self.text.tag_configure("right", background=style.lookup("Passed.TFrame", "background"))
        self.text.tag_configure("yours", background=style.lookup("Failed.TFrame", "background"))
        self._copied = ""

    def show(self, report: "Report") -> None:
        from ui.text.verdict import verdict

        whole = verdict(report)
        self._copied = report.adapter or whole
        self.copy_button.configure(text="Copy the adapter" if report.adapter else "Copy the report")
        self.text.configure(state="normal")
        self.text.delete("1.0", "end")
        for line in whole.split("\n"):
            self.text.insert("end", f"{line}\n", [tag for start, tag in EMPHASES.items() if re.match(start, line)])
        self.text.configure(state="disabled")

    def _copy(self) -> None:
        self.clipboard_clear()
        self.clipboard_append(self._copied)
