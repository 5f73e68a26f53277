"""Finds the smallest change to a right rule, or pair of changes, that gives a student's numbers at every step."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from training.students.checking.changes import Change, Editor
from training.students.checking.confusions import COMMON, LOOSE, RARE, USUAL
from training.students.checking.formula import Rule, names_in
from training.students.checking.observed import Settings
from training.students.checking.replay import BY_CHANCE
from training.students.checking.rules import Form

MOST_SINGLES, MOST_PAIRS = 4000, 1500  # counts and not times, so that every machine finds the same
MOST_FORMS = {COMMON: 24, USUAL: 9, RARE: 6}  # in which changes of each kind are tried
MOST_BRANCHED = 6  # forms in which a change is also tried in one branch alone
LEADS = 5  # how many of the changes that help are followed up with a second


class Start(NamedTuple):
    """A right rule, with values for the settings."""

    algorithm: str
    form: Form
    settings: Settings


class Explanation(NamedTuple):
    start: Start
    rule: Rule
    says: tuple[str, ...]


Fit = Callable[[Rule, Settings], int]  # for how many steps a rule gives the student's numbers


class Search:
    """`starts` are in the order of preference."""

    def __init__(
        self, starts: Sequence[Start], fit: Fit, steps: int, editor: Editor, course: Callable[[Start], Hashable] = id
    ) -> None:
        self.course = course  # equal for two starts whose numbers are the same until they part from the student's
        self.starts, self.fit, self.steps, self.editor = starts, fit, steps, editor
        self._fitted: dict[tuple[Rule, int], int] = {}
        self._changes: dict[Rule, list[Change]] = {}
        self._leads: list[tuple[int, Start, Change]] = []
        self._useless: set[Hashable] = set()

    @property
    def _slowness(self) -> int:
        """A rule that loops, or whose every draw is tried, takes longer to run, so fewer of its changes are."""
        names = names_in(self.starts[0].form.rule)
        return 4 if names & BY_CHANCE else 2 if "remember" in names else 1

    def fitted(self, rule: Rule, start: Start) -> int:
        key = rule, id(start.settings)
        if key not in self._fitted:
            self._fitted[key] = self.fit(rule, start.settings)
        return self._fitted[key]

    def changes(self, rule: Rule) -> list[Change]:
        if rule not in self._changes:
            self._changes[rule] = self.editor.changes(rule)
        return self._changes[rule]

    def one_change(self) -> Explanation | None:
        for cost in (COMMON, USUAL, RARE):
            for start in self.starts[: MOST_FORMS[cost]]:
                if found := self._among(start, (c for c in self.changes(start.form.rule) if c.cost == cost)):
                    return found
        for start in self.starts[: max(1, MOST_BRANCHED // self._slowness)]:
            rule = start.form.rule
            if found := self._among(
                start,
                (
                    c
                    for change in self.changes(rule)
                    if change.cost < (LOOSE if start is self.starts[0] else RARE)
                    for c in self.editor.in_one_branch(rule, change)
                ),
            ):
                return found
        return self._among(self.starts[0], (c for c in self.changes(self.starts[0].form.rule) if c.cost == LOOSE))

    def _among(self, start: Start, changes: Iterable[Change]) -> Explanation | None:
        rule = start.form.rule
        unchanged, course = self.fitted(rule, start), self.course(start)
        depths = max(line.depth for line in rule), sum(line.opens_block for line in rule)
        for change in changes:
            # An edit that is no help to one form is none to another of its shape that has run the same course.
            key = course, depths, change.says, frozenset(change.rule).symmetric_difference(rule)
            if key in self._useless or len(self._fitted) > MOST_SINGLES:
                continue
            fitted = self.fitted(change.rule, start)
            if fitted == self.steps:
                return Explanation(start, change.rule, (change.says,))
            if fitted > unchanged:
                self._leads.append((fitted, start, change))
            elif key[-1]:
                self._useless.add(key)
        return None

    def two_changes(self) -> Explanation | None:
        """After `one_change`: first those that helped, and then the common ones, for two may show at once."""
        leads = sorted(self._leads, key=lambda lead: (-lead[0], lead[2].cost))
        helped = [(start, change, RARE if rank < 2 else USUAL) for rank, (_, start, change) in enumerate(leads[:LEADS])]
        start = self.starts[0]
        common = [(start, change, COMMON) for change in self.changes(start.form.rule) if change.cost == COMMON]
        limit = len(self._fitted) + MOST_PAIRS // self._slowness
        for start, first, dearest in (*helped, *common):
            for second in self.editor.changes(first.rule, dearest) if first.rule else ():
                if self.fitted(second.rule, start) == self.steps:
                    return Explanation(start, second.rule, (first.says, second.says))
                if len(self._fitted) > limit:
                    return None
        return None
