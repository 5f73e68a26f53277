"""Checks a class's files, and says which of them need a row in the sheet."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from training.engine.jobs import Job, Progress
from training.students.check import check_all
from training.students.checking.report import UNCHECKED, Report, Request
from training.students.notebook import read_source
from training.students.remote import AgentFile
from training.students.shipping import lasting_folder
from training.students.submissions import Gathering, Submission


@dataclass
class Grades:
    reports: list[Report]
    submissions: dict[str, Submission]
    passed_over: list[str]
    unpacked: TemporaryDirectory[str]  # it lasts as long as this does, so that any row can still be opened

    @property
    def mistakes(self) -> list[tuple[str, int]]:
        """With how many files made each, the commonest first."""
        return Counter(
            cause for r in self.reports for cause in dict.fromkeys([*r.causes, *r.choices.causes])
        ).most_common()

    def file_of(self, report: Report) -> AgentFile:
        return self.submissions[report.file].copied_to(lasting_folder())


def is_one_file(paths: Sequence[Path]) -> bool:
    return len(paths) == 1 and not paths[0].is_dir() and paths[0].suffix.lower() != ".zip"


def grade(paths: Sequence[Path], request: Request, workers: int | None = None) -> Job[Grades]:
    yield Progress("Finding the files", 0)
    unpacked = TemporaryDirectory(prefix="tracemaze-", ignore_cleanup_errors=True)
    gathering = Gathering(Path(unpacked.name)).add(paths)
    submissions = {submission.name: submission for submission in gathering.submissions}
    files = {name: submission.copied_to for name, submission in submissions.items()}
    if is_one_file(paths):  # a student's own, which stays where it is, with whatever it reads beside it
        file = AgentFile(paths[0].resolve(), read_source(paths[0]))
        files = dict.fromkeys(files, lambda scratch: file)
    reports = yield from check_all(files, request, workers)

    # A file with no agent needs no row if it is part of the same program as one that has.
    with_agents = [submissions[report.file] for report in reports if report.agent]
    imported = {helper for each in with_agents for helper in each.helpers.values()}
    agents = {each.path for each in with_agents}

    folders = {each.path.parent for each in with_agents}

    def is_a_part(report: Report) -> bool:
        own = submissions[report.file]
        is_imported = not imported.isdisjoint([own.path, *own.path.parents])
        if report.updates != UNCHECKED or report.agent:
            return is_imported and report.updates == UNCHECKED  # a base class
        if own.path.name == "__init__.py":
            return is_imported or any(folder.is_relative_to(own.path.parent) for folder in folders)
        return is_imported or (own.has_own_place and not agents.isdisjoint(own.helpers.values()))

    for report in reports:
        own = submissions[report.file]
        if not own.has_own_place and len(reports) > 1 and (used := [path.name for path in own.helpers.values()]):
            report.notes.append(f"It imports {', '.join(sorted(used))}, which may be another student's.")
    rows = [report for report in reports if not is_a_part(report)]
    return Grades(sorted(rows, key=lambda report: report.file.casefold()), submissions, gathering.passed_over, unpacked)
