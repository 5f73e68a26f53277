"""A class's reports as a sheet, as a feedback file for each, and as a summary."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

from training.formats.result_folder import ResultFolder
from training.formats.results import write_csv
from training.students.checking.report import ERROR, FAIL, PASS, UNCHECKED, Report
from training.students.grading import Grades
from ui.text.numbers import counted
from ui.text.verdict import verdict

SHEET, ONE_REPORT = "grades.csv", "check.txt"
COLUMNS = ("file", "agent", "against", "updates", "choices", "first_wrong_step", "cause", "note")
LONGEST_NOTE = 400


def note_on(report: Report) -> str:
    choices = "; and ".join(report.choices.causes) or (report.choices.detail if report.choices.verdict != PASS else "")
    variants = f"With {' and '.join(report.variants)}." if report.variants and report.updates == PASS else ""
    unnamed = "No small change to the rule gives its numbers." if report.updates == FAIL and not report.causes else ""
    parts = (
        report.problem,
        unnamed,
        f"Choices: {choices.removesuffix('.')}." if choices else "",
        variants,
        *report.notes,
    )
    return " ".join(" ".join(parts).split())[:LONGEST_NOTE]


def row_of(report: Report) -> tuple[str | int, ...]:
    return (
        report.file,
        report.agent,
        report.against,
        report.updates,
        report.choices.verdict,
        report.first_wrong_step or "",
        report.cause,
        note_on(report),
    )


def _as_text(cell: str | int) -> str | int:
    """A spreadsheet would run a cell that begins with one of these as a formula."""
    if isinstance(cell, int):
        return cell
    cell = re.sub(r"[\x00-\x1f\ud800-\udfff]", " ", cell)
    return f"'{cell}" if re.match(r"\s*[=+\-@]", cell) else cell


def feedback_names(reports: Sequence[Report]) -> list[str]:
    """Each differs from the rest, also where case does not count."""
    names: dict[str, str] = {}
    for report in reports:
        stem = (
            re.sub(r"[^\w-]+", "_", report.file.removesuffix(PurePosixPath(report.file).suffix)).strip("_-")[:60]
            or "file"
        )
        numbered = (f"{stem}-{n}" if n > 1 else stem for n in range(1, len(reports) + 2))
        name = next(name for name in numbered if name.casefold() not in names)
        names[name.casefold()] = f"feedback/{name}.txt"
    return list(names.values())


def write_grades(out: ResultFolder, reports: Sequence[Report], one_file: bool = False) -> None:
    write_csv(out.path(SHEET), [COLUMNS, *([*map(_as_text, row_of(report))] for report in reports)])
    for name, report in zip([ONE_REPORT] if one_file else feedback_names(reports), reports):
        out.path(name).write_text(verdict(report) + "\n", "utf-8", "replace")


def totals(reports: Sequence[Report]) -> str:
    counts = Counter(report.verdict for report in reports)
    return f"{counted(len(reports), 'file')}: " + ", ".join(
        f"{counts[v]} {v}" for v in (PASS, FAIL, ERROR, UNCHECKED) if counts[v]
    )


def summary(grades: Grades) -> str:
    width = min(50, max(len(report.file) for report in grades.reports))
    lines = [f"{'file':<{width}}  {'updates':<11}{'choices':<11}cause"]
    for report in grades.reports:
        name = re.sub(r"[\x00-\x1f]", " ", report.file)
        lines.append(f"{name:<{width}}  {report.updates:<11}{report.choices.verdict:<11}{report.cause}".rstrip())
    lines += ["", f"{totals(grades.reports)}."]
    lines += [f"{count:>5}  {mistake}" for mistake, count in grades.mistakes]
    return "\n".join([*lines, passed_over(grades)]).rstrip()


def passed_over(grades: Grades) -> str:
    others = grades.passed_over
    more = f" and {len(others) - 2} more" if others[2:] else ""
    return f"Passed over, as not code: {', '.join(name[-40:] for name in others[:2])}{more}." if others else ""
