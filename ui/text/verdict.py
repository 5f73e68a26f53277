"""A check's report, in words."""

from training.students.check import STEPS, WORLD, Report
from training.students.mistakes import CAUSES
from ui.text.explain import numbers_of, story, value_name
from ui.text.numbers import precise

SHOWN = 6


def headline(report: Report) -> str:
    student, reference = report.student.algorithm.name, report.reference.algorithm.name
    trace = report.reference.settings.get("trace")
    if report.passed:
        return f"PASS: {student} matches {reference}{f', with {trace} traces,' if trace else ''} on all {STEPS} steps."
    if report.step is None:
        return f"FAIL: {student} makes the updates of {reference}, but does not choose its actions ε-greedily."
    return f"FAIL: {student} first differs from {reference} at step {report.step}."


def differences(report: Report, most: int = SHOWN) -> list[str]:
    lines = [
        f"{value_name(WORLD, d.table, d.s, d.a)}: expected {precise(d.expected, 8)}, actual {precise(d.actual, 8)}"
        for d in report.differences[:most]
    ]
    return lines + [f"and {len(report.differences) - most} more"] * (len(report.differences) > most)


def causes(report: Report) -> list[str]:
    return [f"Likely cause: {CAUSES[cause]}" for cause in report.causes]


def verdict(report: Report) -> str:
    settings = {name: value for name, value in report.reference.settings.items() if name != "max-steps"}
    lines = [headline(report), "Settings: " + ", ".join(f"{name} {value}" for name, value in settings.items()) + "."]
    if report.assumed:
        names = ", ".join(report.assumed)
        lines.append(f"The constructor does not take {names}. If it uses other values, give them as flags.")
    if report.record:
        lines += ["", story(report.record).happened.removesuffix("This move was chosen by hand.").strip()]
        lines += [f"  {line}" for line in differences(report)]
        lines += ["", "Our arithmetic:"]
        lines += [f"  {entry.line.code:<44}{numbers_of(entry, WORLD, 8)}" for entry in report.record.entries[:16]]
    notes = [*report.choice_problems, *causes(report)]
    if report.step and not report.causes:
        notes.append("The numbers fit none of the usual mistakes. Compare your code with the arithmetic above.")
    if report.passed:
        notes.append("choose_action explores and breaks ties as it should.")
    return "\n".join([*lines, "", *notes])
