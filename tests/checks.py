"""Runs the check on sources, each in a fork, which spares the tests most of a process's start."""

from unittest.mock import patch

from students import write

from training.engine.jobs import finish
from training.students import check
from training.students.notebook import read_source
from training.students.remote import AgentFile


def checked_file(path, against="auto", strict=False, **settings):
    with patch.object(check, "FORK_FROM", 1):
        return finish(check.check(AgentFile(path, read_source(path)), check.request_for(against, settings, strict)))


def checked(folder, source, against="auto", old="", new="", **more):
    return checked_file(write(folder, source, old, new), against, **more)


def verdicts(report):
    return report.updates, report.choices.verdict
