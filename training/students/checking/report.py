"""What a check found. It is plain data, made in the student's process and read in ours."""

from dataclasses import dataclass, field
from typing import NamedTuple

from agents.description import Value
from training.students.checking.observed import Step
from training.students.reading.reading import Reading
from training.students.walk import world_with
from worlds.finite import World

PASS, FAIL, ERROR, UNCHECKED = "pass", "fail", "error", "unchecked"
AUTO = "auto"


class Request(NamedTuple):
    against: str
    settings: dict[str, Value]
    strict: bool = False


class Difference(NamedTuple):
    table: str
    s: int
    a: int | None
    expected: float
    actual: float


@dataclass
class Choices:
    verdict: str = UNCHECKED
    causes: list[str] = field(default_factory=list)
    detail: str = ""


@dataclass
class Report:
    file: str = ""
    agent: str = ""
    pick: str = ""  # what the file's AGENT would be set to, if it has other agents too
    others: list[str] = field(default_factory=list)
    against: str = ""
    reading: Reading | None = None
    given: dict[str, Value] = field(default_factory=dict)  # the settings that the agent was made with
    settings: dict[str, Value] = field(default_factory=dict)  # those of the rule that it was held to

    updates: str = UNCHECKED
    steps: int = 0
    variants: list[str] = field(default_factory=list)
    step: int | None = None  # the first that differs
    move: Step | None = None
    differences: list[Difference] = field(default_factory=list)
    causes: list[str] = field(default_factory=list)
    right_rule: list[str] = field(default_factory=list)
    their_rule: list[str] = field(default_factory=list)
    printed: str = ""  # by their code, on that step

    choices: Choices = field(default_factory=Choices)
    problem: str = ""  # why the updates could not be judged
    found: list[str] = field(default_factory=list)  # in the file, if it could not be read
    adapter: str = ""
    notes: list[str] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return self.updates == self.choices.verdict == PASS

    @property
    def verdict(self) -> str:
        verdicts = (self.updates, self.choices.verdict)
        return next(verdict for verdict in (ERROR, FAIL, UNCHECKED, PASS) if verdict in verdicts)

    @property
    def first_wrong_step(self) -> int | None:
        """A difference that may be our own misreading is not a wrong step."""
        return self.step if self.updates == FAIL else None

    @property
    def world(self) -> World:
        return world_with(self.reading.actions if self.reading else 4)

    @property
    def cause(self) -> str:
        return "; and ".join(self.causes)

    @classmethod
    def without_a_verdict(cls, verdict: str, problem: str) -> "Report":
        return cls(updates=verdict, choices=Choices(verdict), problem=problem)
