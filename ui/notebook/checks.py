"""What check returns."""

from typing import TYPE_CHECKING

from training.students.checking.report import Report
from training.students.grading import Grades
from ui.text.grades import COLUMNS, row_of, summary
from ui.text.verdict import verdict

if TYPE_CHECKING:
    from pandas import DataFrame


class CheckResult:
    """One agent's verdict, under the names of the sheet's columns. As a cell's last line, it shows the whole report."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self.agent, self.against, self.passed = report.agent, report.against, report.passed
        self.updates, self.choices, self.cause = report.updates, report.choices.verdict, report.cause
        self.first_wrong_step = report.first_wrong_step

    def __bool__(self) -> bool:
        """So that `assert tracemaze.check(…)` means what it says."""
        return self.passed

    def __repr__(self) -> str:
        return verdict(self._report)


class ClassResult:
    """Several files' verdicts: `grades` is the sheet, and `result["ada.py"]` is one file's."""

    def __init__(self, grades: Grades) -> None:
        self._grades = grades
        self.passed = all(report.passed for report in grades.reports)

    @property
    def grades(self) -> "DataFrame":
        import pandas as pd

        table = pd.DataFrame(map(row_of, self._grades.reports), columns=list(COLUMNS))
        return table.assign(first_wrong_step=pd.to_numeric(table["first_wrong_step"]).astype("Int64"))

    def __getitem__(self, file: str) -> CheckResult:
        return CheckResult({report.file: report for report in self._grades.reports}[file])

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return summary(self._grades)
