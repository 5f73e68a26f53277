"""Judges an agent that learns from steps."""

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property, partial
from itertools import product
from math import sqrt
from typing import Any

import numpy as np

from agents.settings import TRACE
from training.students.adapter import CLEAR_TRACES
from training.students.checking.changes import Editor, without_chance
from training.students.checking.formula import Rule, names_in, written_line
from training.students.checking.observed import TOLERANCE, Observed, Settings
from training.students.checking.observing import IN_RULES
from training.students.checking.own_choices import choices_of
from training.students.checking.pupil import Pupil
from training.students.checking.replay import LATE, steps_fitted, tables_by
from training.students.checking.report import AUTO, ERROR, FAIL, PASS, UNCHECKED, Difference, Report
from training.students.checking.rules import LEARNERS, PREDICTORS, forms_of
from training.students.checking.search import Explanation, Search, Start
from training.students.reading.reading import spelled
from training.students.walk import SETTINGS

MOST_SEARCHED = 3  # sets of values for the settings that the agent hides


class LearnerCheck(Pupil):
    """Holds what was observed to each rule that the agent may be meant for."""

    # What it may be meant for

    def algorithms(self, against: str) -> list[str]:
        """Those that its tables allow."""
        roles = [table.role for table in self.kind.tables if table.shown]
        if self.by_state:
            possible = list(PREDICTORS)
        else:
            possible = ["double-q"] if roles.count("values") > 1 else [name for name in LEARNERS if name != "double-q"]
        if against != AUTO:
            return [name for name in possible if name == against]
        if "traces" in roles:
            return [name for name in possible if "E" in names_in(forms_of(name)[0].rule)] or possible
        if self.planning_name == "planning-steps" and "dyna-q" in possible:
            return ["dyna-q"]
        return [name for name in possible if name != "dyna-q" or self.planning_name]

    def _hidden(self, algorithm: str) -> list[str]:
        """The rule's settings that the agent neither takes nor holds."""
        used = names_in(forms_of(algorithm)[0].rule) - ({"n"} if algorithm == "dyna-q" else set())
        return [name for name, own in IN_RULES.items() if own in used and name not in self._known_settings]

    @cached_property
    def _known_settings(self) -> dict[str, Any]:
        return self.request.settings | (dict(self.known.fixed) if self.known else {}) | self.given

    def _possible_settings(self, algorithm: str) -> Iterator[Settings]:
        """A hidden setting may be any number that its code mentions."""
        known, numbers = self._known_settings, self.known.numbers if self.known else ()
        fractions = [number for number in numbers if 0 < number < 1][:8]
        options: dict[str, Sequence[Any]] = {own: [known[name]] for name, own in IN_RULES.items() if name in known}
        guesses = {"gamma": [*fractions, 1.0], "n": [n for n in numbers if 1 < n <= 20 and n % 1 == 0]}
        options |= {
            IN_RULES[name]: guesses.get(name, fractions) or [float(SETTINGS[name])] for name in self._hidden(algorithm)
        }
        if algorithm == "expected-sarsa" and "epsilon" not in self.given:
            options["eps"] = list(dict.fromkeys([*options["eps"], *(1 - e for e in options["eps"] if e > 0.5)]))
        if algorithm == "dyna-q":
            options["n"] = [1]  # each observation has its own, if the agent lets it be set
        observed = self.observations(algorithm)[0]
        options["initial"] = [float(known.get("initial-q", known.get("initial-v", 0.0)))]
        if np.isnan(observed.initial[:, observed.acts_in]).any() and "initial-q" not in known:
            options["initial"] = [0.0, *(number for number in numbers if number)][:6]  # a default in a dict's get()
        options[LATE] = [0, 1] if any(before != after for before, after in observed.decaying) else [0]
        return (dict(zip(options, values)) for values in product(*options.values()))

    def _search(self, algorithm: str) -> Search:
        observations = self.observations(algorithm)
        steps = sum(len(observed.steps) for observed in observations)
        unseen = self.known is not None and self.known.draws and not (self.kind.needs_next_action or self.known.leads)
        forms = forms_of(algorithm, unseen and "sarsa" in algorithm)
        if kind := self.request.settings.get(TRACE.name, self.given.get(TRACE.name)):
            kind = kind.replace("-keep", "") if self.by_state else kind  # type: ignore[union-attr]
            forms = [form for form in forms if f"{kind} traces" in form.variants] or forms
        starts = [Start(algorithm, form, s) for s in self._possible_settings(algorithm) for form in forms]
        editor = Editor(self.known.numbers if self.known else (), self.by_state)
        search = Search(
            starts,
            lambda rule, settings: steps_fitted(rule, observations, settings),
            steps,
            editor,
            partial(_course, observations[0]),
        )
        lasts: dict[tuple[int, tuple[str, ...]], int] = {}
        for start in (start for start in starts if not start.form.rewordings):
            lasts[id(start.settings), start.form.variants] = fitted = search.fitted(start.form.rule, start)
            if fitted == steps:
                search.starts = [start]
                return search
        starts.sort(key=lambda start: (-lasts[id(start.settings), start.form.variants], start.form.rewordings))
        likeliest = list(dict.fromkeys(id(start.settings) for start in starts))[:MOST_SEARCHED]
        starts = [start for start in starts if id(start.settings) in likeliest]
        # One that has an α is not taken to count visits. One that has none may well.
        has_alpha = "alpha" in self._known_settings
        starts.sort(key=lambda start: ("N" in names_in(start.form.rule)) == has_alpha)
        search.starts = starts
        return search

    # Judging

    def report(self) -> Report:
        report = Report(agent=self.candidate.title, against=self.request.against, reading=self.known, given=self.given)
        if algorithms := self.algorithms(self.request.against):
            self._judge_updates(report, algorithms)
        else:
            kept = "V" if self.by_state else "two Q tables" if len(self.kind.tables) > 2 else "one Q table"
            report.problem = f"It keeps {kept}, which {self.request.against} does not. Try --against auto."
        report.choices = choices_of(self)
        return report

    def _judge_updates(self, report: Report, algorithms: list[str]) -> None:
        named = self.candidate.algorithm
        searches = [self._search(name) for name in sorted(algorithms, key=lambda name: name != named)]
        found = next(filter(None, (self._if_right(search) for search in searches if self._fits(search))), None)
        wrong = [e for search in searches if self._fits(search) and (e := self._if_no_chance(search))]
        if not found and not wrong:
            if any(self.observed(0).moved):  # or else it would seem nearest to the one that waits longest
                searches.sort(
                    key=lambda s: (s.starts[0].algorithm != named, -s.fitted(s.starts[0].form.rule, s.starts[0]))
                )
            with self.finder.unhurried():
                found = (
                    next(filter(None, (search.one_change() for search in searches[:3])), None)
                    or searches[0].two_changes()
                )
        found = found or next(iter(wrong), None)
        start = found.start if found else searches[0].starts[0]
        self._describe(report, start)
        if self.request.against == AUTO and named and named != start.algorithm:
            report.notes.append(f"Its name suggests {named}, but its numbers are nearer to {start.algorithm}.")
        if found and not found.says:
            report.updates = ERROR if self.error else PASS
            if self.error:
                report.problem = f"On step {report.steps + 1} of the check: {self.finder.describe(self.error)}"
            return
        report.updates = FAIL
        if found:
            report.causes, report.their_rule = list(dict.fromkeys(found.says)), self._lines(found.rule)
        self._find_first_difference(report, start)
        if self.request.against != AUTO and (other := self._exactly()):
            report.notes.append(f"Its numbers are exactly those of {other}. If that is meant, use --against {other}.")
            if "E" in names_in(start.form.rule) and not self._could_fit(start.algorithm):
                report.causes, report.their_rule = [f"it is {other}, which has no traces"], []
        elif "E" in names_in(start.form.rule) and not self._could_fit(start.algorithm):
            report.notes.append("We found neither traces nor a λ in it.")
        if self.holds_whole_numbers:
            report.notes.append("Its table holds whole numbers, so every update is cut to one. Make it of floats.")
        if doubt := self._doubt(report, found):
            report.updates, report.problem, report.causes, report.their_rule = UNCHECKED, doubt, [], []

    def _exactly(self) -> str | None:
        """The algorithm that it is a right agent for, if any."""
        searches = (self._search(name) for name in self.algorithms(AUTO) if name != self.request.against)
        return next((s.starts[0].algorithm for s in searches if self._fits(s) and self._if_right(s)), None)

    @staticmethod
    def _fits(search: Search) -> bool:
        return search.fitted(search.starts[0].form.rule, search.starts[0]) == search.steps

    def _if_right(self, search: Search) -> Explanation | None:
        return None if self._if_no_chance(search) else Explanation(search.starts[0], search.starts[0].form.rule, ())

    def _if_no_chance(self, search: Search) -> Explanation | None:
        start = search.starts[0]
        fitting = (c for c in without_chance(start.form.rule) if search.fitted(c.rule, start) == search.steps)
        found = None if self.error else next((Explanation(start, c.rule, (c.says,)) for c in fitting), None)
        if not found and "coin" in names_in(start.form.rule) and _unfair_coin(self.observed(0)):
            return Explanation(start, start.form.rule, ("the coin that picks the table is not fair",))
        return found

    def _lines(self, rule: Rule) -> list[str]:
        return [written_line(line, self.by_state) for line in rule]

    def _describe(self, report: Report, start: Start) -> None:
        observed, used = self.observations(start.algorithm)[0], names_in(start.form.rule)
        report.against, report.steps, report.variants = start.algorithm, len(observed.steps), list(start.form.variants)
        report.right_rule = self._lines(start.form.rule)
        report.settings = {
            name: start.settings[own] for name, own in IN_RULES.items() if own in used & start.settings.keys()
        }
        report.settings.update((TRACE.name, kind) for kind in TRACE.choices if f"{kind} traces" in report.variants)
        if start.algorithm == "dyna-q":
            report.settings = {name: value for name, value in report.settings.items() if name != "n"}
        if "N" in used:
            del report.settings["alpha"]
        if first := set(observed.filled(start.settings["initial"])[0][:, observed.acts_in].ravel().tolist()):
            report.settings |= {"initial-v" if self.by_state else "initial-q": first.pop()} if len(first) == 1 else {}
        for own, symbol in (("alpha", "α"), ("eps", "ε")):
            if own in used and "N" not in used and any(own in after for _, after in observed.decaying):
                report.variants.append(f"a decaying {symbol}")
        if observed.digits:
            report.variants.append(f"values rounded to {observed.digits} decimals")
        if "any_action" in used:
            report.variants.append("an a′ that it chooses itself")
            report.notes.append(
                "It does not return the a′ that it learns from. In Sarsa, that is the action to take next."
            )
        if self.given.get(CLEAR_TRACES.name) == "yes" and "E" in used and self._leaves_traces(start):
            report.notes.append(
                "The class never clears its traces, so we cleared them between episodes. --strict does not."
            )

    def _leaves_traces(self, start: Start) -> bool:
        observed = self.observations(start.algorithm)[0]
        return any(step.done and traces.any() for step, traces in zip(observed.steps, observed.traces))

    def _find_first_difference(self, report: Report, start: Start) -> None:
        """The traces can show a mistake before the values do."""
        names = ["V"] if self.by_state else ["Q"] if len(self.observed(0).initial) == 1 else ["Q1", "Q2"]
        decay = start.settings.get("gamma", 0) * start.settings.get("lam", 0)
        for observed in self.observations(start.algorithm):
            seen = observed.filled(start.settings["initial"])[1:]
            shows_traces = "E" in names_in(start.form.rule) and bool(observed.traces) and observed.traces[0].any()
            for t, (agrees, tables, ours) in enumerate(tables_by(start.form.rule, observed, start.settings)):
                differences = [d for i, name in enumerate(names) for d in self._compare(name, tables[i], seen[t][i])]
                differences = [] if agrees else differences
                theirs = observed.traces[t]
                # It is also right to decay or cut as the next step starts, or to clear as the episode ends.
                put_off = (
                    shows_traces
                    and observed.traces[0].max() == 1
                    and not (ours.any() and self._compare("E", ours, decay * theirs))
                )
                if shows_traces and not put_off and not (observed.steps[t].done and not theirs.any()):
                    differences += self._compare("E", ours, theirs)
                if differences:
                    report.step, report.move, report.differences = t + 1, observed.steps[t], differences
                    if observed.aside:
                        report.step = report.move = None
                        report.notes.append(f"It shows only on a second walk, {observed.aside}.")
                    report.printed = observed.printed[t]
                    report.given |= {
                        str(self.planning_name): int(n)
                        for n in observed.settings.values()
                        if self.planning_name in self.given
                    }
                    return

    def _compare(self, table: str, expected: np.ndarray, actual: np.ndarray) -> list[Difference]:
        differs = ~(np.abs(actual - expected) <= TOLERANCE * (1 + np.abs(expected))) & self.world.acts_in[:, None]
        found = [
            Difference(table, s, None if self.by_state else a, float(expected[s, a]), float(actual[s, a]))
            for s, a in np.argwhere(differs).tolist()
        ]
        return sorted(found, key=lambda d: -abs(d.actual - d.expected))

    def _doubt(self, report: Report, found: Explanation | None) -> str:
        """Why the difference may come from how we called it."""
        reading = self.known
        if not reading:
            return ""
        left_out = not found or len(found.rule) < len(found.start.form.rule)
        guesses = [call.unknown for call in reading.calls if call is not reading.choose]
        if reading.doubts and (left_out or any(guesses) or (reading.update.guessed and not reading.confirmed)):
            return reading.doubts[0]
        if reading.uncalled and left_out:
            table = spelled(reading.values[0])
            return f"{reading.uncalled[0]} also writes to {table}, and we cannot tell when to call it."
        if report.against == "dyna-q" and not self.planning_name and (left_out or "n" in report.cause.split()):
            return "We cannot tell how to set its number of planning steps, so its draws cannot be followed."
        if "cleared" in report.cause and not reading.traces and not (reading.begin or self.request.strict):
            return "Its traces seem to last into the next episode, and we cannot find them, to clear them."
        if not found and (hidden := self._hidden(report.against)) and self._could_fit(report.against):
            return f"We cannot find its {' or '.join(hidden)}. Give it as a flag, such as --{hidden[0]} 0.5."
        return ""

    def _could_fit(self, algorithm: str) -> bool:
        """An agent with neither traces nor λ is no agent with traces, whatever λ is."""
        return "lambda" not in self._hidden(algorithm) or bool(self.known and self.known.traces)


def _course(observed: Observed, start: Start) -> Hashable:
    """A rule's values on the first step that differs."""
    wrong = (
        tables.round(9).tobytes()
        for agrees, tables, _ in tables_by(start.form.rule, observed, start.settings)
        if not agrees
    )
    return start.algorithm, id(start.settings), next(wrong, None)


def _unfair_coin(observed: Observed) -> bool:
    """By more than 4.5 standard deviations, as a fair one is once in 150,000 checks."""
    first, second = np.diff(observed.filled(0.0), axis=0).any(axis=(2, 3)).sum(0)
    return abs(first - second) > 4.5 * sqrt(first + second)
