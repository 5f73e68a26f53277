"""The command that checks one student's file, or a whole class's."""

from argparse import Namespace

from training.students.check import request_for
from training.students.checking.report import ERROR, FAIL, UNCHECKED
from training.students.grading import Grades, grade, is_one_file
from ui.cli.common import out_folder, with_progress
from ui.text.grades import ONE_REPORT, SHEET, summary, write_grades
from ui.text.numbers import counted
from ui.text.verdict import verdict
from worlds.errors import InputError


def graded(arguments: Namespace) -> Grades:
    request, one_file = (
        request_for(arguments.against, arguments.settings, arguments.strict),
        is_one_file(arguments.paths),
    )
    with out_folder(arguments, [SHEET, ONE_REPORT] if one_file else [SHEET]) as out:
        grades = with_progress(grade(arguments.paths, request, arguments.workers))
        if out:
            write_grades(out, grades.reports, one_file)
    return grades


def check(arguments: Namespace) -> bool:
    """Whether all passed."""
    grades, one_file = graded(arguments), is_one_file(arguments.paths)
    first = grades.reports[0]
    print(verdict(first) if one_file else summary(grades), flush=True)
    if arguments.out:
        feedback = ONE_REPORT if one_file else counted(len(grades.reports), "feedback file")
        print(f"Wrote {SHEET} and {feedback} to {arguments.out}")
    verdicts = (first.updates, first.choices.verdict)
    if one_file and (ERROR in verdicts or (UNCHECKED in verdicts and FAIL not in verdicts)):
        raise InputError(first.problem or first.choices.detail)
    return all(report.passed for report in grades.reports)
