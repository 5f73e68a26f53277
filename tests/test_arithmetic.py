"""Every line of arithmetic that a step shows is worked out, and held against the tables and against its pseudocode.

It covers each algorithm in the registry. One that brings a new symbol must say in reader.py what that stands for.
"""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np
import pytest
from arithmetic import NUMBER, evaluate, is_close, is_part_of, number, numbers_in, terms_of
from reader import Reader, at
from support import RIGHT, make_run

from agents.facts import Backup, Credit, Imagined, Move, Write
from agents.learners.base import UPDATE
from agents.registry import ALGORITHMS
from training.engine.jobs import finish
from training.engine.setup import can_run
from ui.text.explain import LISTED, change_of, details, numbers_of, story
from worlds.catalogue import load_world, parse_world
from worlds.slots import parse_arms
from worlds.testbed import NormalArms

ALL_DIGITS, STEPS = 16, 36
BOOK_BANDITS = ("action-value", "ucb-c", "gradient")
# No two are alike and none is 0 or 1, so that a number in another's place shows.
SETTINGS = {"alpha": 0.3, "gamma": 0.8, "epsilon": 0.4, "lambda": 0.7, "initial-q": 0.25}
SETTINGS |= {"n": 3, "planning-steps": 2, "max-steps": 9, "evaluation-sweeps": 2, "c": 1.7}
SETTINGS |= {"kappa": 0.05, "actor-alpha": 0.6}
VARIED = {"step-size": "average", "explore": "softmax", "temperature": 0.6}
WORLDS = {
    "slippery": lambda: parse_world("slip: 0.3\nstep_reward: -0.04\n\nS.G\n.X."),
    "maximization-bias": lambda: load_world("maximization-bias"),
    "gambler": lambda: load_world("gambler"),
    "slots": lambda: parse_arms("0.2, 0.5, 0.8"),
    "testbed": lambda: NormalArms(0.3, 0.05),
}
CASES = [(name, world) for world, make in WORLDS.items() for name in ALGORITHMS if can_run(ALGORITHMS[name], make())]
CASES = [(name, world) for name, world in CASES if world != "testbed" or name in (*BOOK_BANDITS, "ucb1")]
CASES += [(name, "slippery, varied") for name in ("expected-sarsa", "double-q", "monte-carlo", "q-lambda")]
ASSIGNMENT = re.compile(r"([\w(),]+) (←|−=) (.+?)(?:, (?:for|each) .*)?$")
IN_WORDS = ("s ← start", "Model(s,a) ← r, s′", "π ← greedy")
EQUATION = re.compile(rf"(?:^|: +)([-−+×/√().,\de≈ ]+) = ({NUMBER})")


@dataclass
class Seen:
    """One line as it was shown, and what its symbols stood for."""

    record: object  # paused on the line
    before: dict
    after: dict
    place: tuple
    values: dict  # each name that the line assigns → its value by the pseudocode
    formulas: list  # the terms of each of the line's formulas

    @property
    def entry(self):
        return self.record.shown[-1]

    @property
    def numbers(self):
        return numbers_of(self.entry, self.record.world, ALL_DIGITS)


def work_out(reader):
    """Run the line's pseudocode. An imagined step runs the same lines as a real one."""
    lines, values, formulas = [reader.entry.line], {}, []
    if reader.entry.all(Imagined):
        lines = [line for line in reader.lines if line.key == "delta"] + [UPDATE]
    for statement in (part for line in lines for part in line.code.split("; ")):
        if (found := ASSIGNMENT.search(statement)) and found[0] not in IN_WORDS:
            name, sign, formula = found.groups()
            symbols = reader.symbols()
            if sign == "−=":
                formula, symbols["so far"] = (
                    f"so far − {formula}",
                    lambda: at(reader.before[reader.estimate], *reader.place),
                )
            values[name] = evaluate(formula, symbols)
            formulas.append(terms_of(formula, symbols))
            if name.isalpha() and name not in reader.before:
                reader.variables[name] = values[name]
    return values, formulas


def check_words(reader, text):
    """The lines that tell of something in words, rather than in a formula."""
    world, entry, symbols = reader.world, reader.entry, reader.symbols()
    if found := re.match(r"A is (\w+)", text):
        reader.variables["A"] = found[1]
    for name, shown in re.findall(rf"(?:^|, |: )(r|N|Q\(s′,a′\)) = ({NUMBER})", text):
        assert is_close(number(shown), symbols[name]()), text
    for move in entry.all(Move):
        assert text.endswith(f"s′ = {world.label(reader.agent.standing.agent_at)}")
        assert move.s2 in [outcome[1] for outcome in world.outcomes(move.s, move.a)]
    if entry.line.key in ("choose", "choose_next"):
        a = reader.agent.record.first(Move).a if entry.line.key == "choose" else reader.a2
        assert re.match(rf"a′? = {re.escape(world.actions[a])}(,|$)", text)
    if found := re.search(rf"was ({NUMBER}), now ({NUMBER})", text):
        table = re.search(r"(\w)\(s", entry.line.code)[1]
        tables = (reader.start, reader.end) if reader.agent.record.first(Backup) else (reader.before, reader.after)
        assert is_close(numbers_in(found[0]), [at(arrays[table], *reader.place) for arrays in tables]), text
    if found := re.match(rf"arm (\d+), at ({NUMBER})", text):
        scores = evaluate(re.search("(?:best|highest) (.*)", entry.line.code)[1], symbols)
        assert is_close([scores[int(found[1]) - 1], scores.max()], number(found[2])), text
    if found := re.match(rf"({NUMBER}) against ({NUMBER}): (\w+)", text):
        assert is_close(number(found[2]), evaluate(entry.line.code.split(" < ")[1], symbols))
        assert (found[3] == "explore") == (number(found[1]) < number(found[2]))
    if entry.line.key in ("size", "baseline"):
        assert is_close(numbers_in(text), symbols[entry.line.key]()), text
    if found := re.match(rf"arm (\d+), chance ({NUMBER})", text):
        assert is_close(symbols["π"]()[int(found[1]) - 1], number(found[2])), text
    if entry.line.key in ("queue", "back"):
        s, a, Q = entry.numbers["s"], entry.numbers["a"], reader.after["Q"]
        move = next(move for move in reversed(reader.moves) if (move.s, move.a) == (s, a))
        error = abs(move.r + SETTINGS["gamma"] * (0 if move.terminal else Q[move.s2].max()) - Q[s, a])
        assert is_close(number(re.search(rf": ({NUMBER}), ", text)[1]), error)
        assert text.endswith("queued") == (error > reader.settings["theta"])
    if found := re.match(rf"Δ = ({NUMBER})", text):
        assert is_close(number(found[1]), np.abs(reader.end["V"] - reader.last_sweep["V"]).max())


@cache
def steps_of(name, world):
    """For each step: its record, the tables before and after it, and its lines."""
    own = {setting.name for setting in ALGORITHMS[name].settings}
    world, _, varied = world.partition(", ")
    settings = SETTINGS | VARIED if varied else SETTINGS
    reader = Reader(make_run(name, WORLDS[world](), 3, {n: v for n, v in settings.items() if n in own}))
    steps = []
    for _ in range(STEPS):
        lines = []
        for record in reader.step():
            check_words(reader, numbers_of(reader.entry, reader.world, ALL_DIGITS))
            values, formulas = work_out(reader)
            values = {name.replace("A(", f"{reader.variables.get('A')}("): value for name, value in values.items()}
            lines.append(Seen(record, reader.before, reader.after, reader.place, values, formulas))
        steps.append((reader.agent.record, reader.start, reader.end, lines))
    return steps


@pytest.fixture(params=CASES, ids="-".join)
def steps(request):
    return steps_of(*request.param)


def lines_of(steps):
    return [line for *_, lines in steps for line in lines]


def name_of(world, table, s, a, arrays):
    return f"{table}({world.label(s)})" if arrays[table].ndim == 1 else f"{table}({world.label(s)},{world.actions[a]})"


def changed_places(start, end, table):
    places = np.argwhere(~np.isclose(start[table], end[table], rtol=1e-14, atol=0)).tolist()
    return {(place[0], place[1] if len(place) > 1 else None) for place in places}


def test_the_pseudocode_gives_the_values_that_were_written(steps):
    checked = 0
    for record, _, end, lines in steps:
        for line in lines:
            (s, a), after = line.place or (None, None), end if record.first(Backup) else line.after
            for name, value in line.values.items():
                if (table := name.split("(")[0]) not in after:
                    continue
                if record.first(Backup) and table == "Q":
                    written = after[table][s, record.world.actions_of(s)]
                else:
                    written = after[table] if name == table and np.ndim(value) else at(after[table], s or 0, a or 0)
                assert is_close(written, value), line.entry.line.code
                checked += 1
    assert checked


def test_each_number_beside_the_pseudocode_is_the_value_of_the_symbol_in_its_place(steps):
    for line in lines_of(steps):
        text, values = line.numbers, list(line.values.values())
        if found := EQUATION.search(text):
            assert is_close(evaluate(found[1]), number(found[2])), text
            if "Σ" not in line.entry.line.code:
                assert any(is_part_of(terms_of(found[1], ()), terms) for terms in line.formulas), text
            if not any(map(np.ndim, values)):
                assert any(is_close(number(found[2]), value) for value in values), text
        elif ":actions}" in line.entry.line.numbers:
            shown = [number(text) for text in re.findall(f": ({NUMBER})", text)]
            assert shown and is_close(shown, values[0][: len(shown)], 3), text
        elif ":list}" in line.entry.line.numbers and values:
            assert is_close(numbers_in(text.split(": ")[-1]), np.ravel(values[0])[:LISTED], 2), text
        elif found := re.match(rf"arm (\d+): ({NUMBER})$", text):
            assert int(found[1]) - 1 == line.place[1] and is_close(number(found[2]), values[0].flat[line.place[1]]), (
                text
            )
        elif values and (found := re.search(rf": ({NUMBER})$", text)):
            assert is_close(number(found[1]), values[0]), text
        else:
            assert not values or "was " in text or line.entry.line.key in ("begin", "cut"), text


def test_the_headline_is_the_formula_of_its_line_with_the_same_numbers(steps):
    for line in lines_of(steps):
        code, headline = line.entry.line.code, story(line.record, ALL_DIGITS).formula
        if "δ" in line.values and line.entry.line.formula:
            name, symbols, numbers, result = headline.split(" = ")
            table = re.findall(r"(\w)\(s", code)[-1]
            if table in line.after:
                general = f"{table}(s)" if line.after[table].ndim == 1 else f"{table}(s,a)"
                symbols = symbols.replace(name_of(line.record.world, table, *line.place, line.after), general)
            assert f"{name} ← {symbols}" in code
            assert line.numbers.endswith(f"{numbers} = {result}")
            assert is_close(number(result), line.values["δ"])
        elif line.entry.line.formula:
            assert headline == f"{code}:  {line.numbers}"


def test_the_headline_the_result_and_the_pseudocode_tell_of_the_same_update(steps):
    for record, start, end, lines in steps:
        told, world = story(record, ALL_DIGITS), record.world
        errors = [index for index, line in enumerate(lines) if line.entry.line.key == "delta"]
        if not errors:
            assert " was " not in told.result or record.first(Backup)
            continue
        own = [line for line in lines[errors[-1] :] if line.entry.line.key not in ("plan", "bonus")]
        assert told.formula == story(own[0].record, ALL_DIGITS).formula
        assert numbers_of(record.latest["delta"], world, ALL_DIGITS) == own[0].numbers
        table = next((name.split("(")[0] for line in own for name in line.values if name[0] in "QV"), None)
        if table is None:  # a real step of prioritized sweeping only joins the queue
            assert ("No value changed" in told.result) == (not changed_places(start, end, "Q"))
            continue
        changed = changed_places(start, end, table)
        if not changed:
            assert "No value changed" in told.result
            continue
        s, a = own[0].place
        was, now = at(own[0].before[table], s, a), at(own[-1].after[table], s, a)
        name, rest = re.match(r"(.*?) ((?:was|stays) .*)", told.result).groups()
        assert name == name_of(world, table, s, a, end)
        assert is_close(numbers_in(rest.split("; ")[0].split(". ")[0]), [was, now] if "was" in rest else was)
        others = re.search(r"(\d+) more", rest)
        changed = changed_places(start, end, next(iter(end))) - {(s, a), (s, None)}
        assert (int(others[1]) if others else 0) == len(changed)


def test_what_happened_is_the_move_that_was_made(steps):
    for record, *_ in steps:
        if move := record.first(Move):
            happened, world = story(record).happened, record.world
            assert happened.startswith(f"From {world.label(move.s)}, action {world.actions[move.a]} ")
            assert (f"led to {world.label(move.s2)}" in happened) == (move.s != move.s2)
            assert is_close(numbers_in(happened.split("r = ")[1]), [move.r], 4)


def test_the_list_of_updates_leads_from_the_tables_before_to_those_after(steps):
    for record, start, end, lines in steps:
        listing, world, table = details(record), record.world, next(iter(end))
        if backup := record.first(Backup):
            assert_prospects_add_up(listing, world, end["Q"][backup.s], lines[0].values["Q(s,a)"])
        elif credits := [line for line in lines if line.entry.all(Credit)]:
            credited, traces = credits[0], "E"
            assert changed_places(start, credited.after, table) <= set(listing.places)
            for (name, trace, before, change, after), place in zip(listing.rows, listing.places, strict=True):
                if place is None:  # the heading of the actor's part
                    credited, table, traces = credits[1], "H", "EH"
                    assert changed_places(start, end, table) <= set(listing.places)
                    continue
                step = number(EQUATION.search(credited.numbers)[2])
                if name == "then corrected":
                    assert (before, after) == (at(credited.after[table], *place), at(end[table], *place))
                    continue
                assert trace == at(credited.before[traces], *place)
                if after == "unchanged":
                    assert at(start[table], *place) == at(credited.after[table], *place)
                else:
                    assert (before, after) == (at(start[table], *place), at(credited.after[table], *place))
                    assert is_close(number(str(change)), [step * trace, after - before])
        elif record.first(Move):
            assert_updates_add_up(listing, lines, start, end)


def assert_prospects_add_up(listing, world, Q, by_the_pseudocode):
    sums, totals = {}, []
    for action, chance, _, reward, value, q in listing.rows:
        sums[action] = sums.get(action, 0) + chance * (reward + SETTINGS["gamma"] * value)
        totals += [] if q == "" else [q]
    assert is_close(totals, list(sums.values())) and is_close(totals, by_the_pseudocode)
    assert totals == [Q[world.actions.index(action)] for action in sums]


def assert_updates_add_up(listing, lines, start, end):
    now = {name: array.copy() for name, array in start.items()}
    queued = any(line.entry.line.key == "queue" for line in lines)  # then the step's own error updates nothing
    deltas = iter([line.values["δ"] for line in lines if "δ" in line.values][queued:])
    returns, terms = iter([line.values["G"] for line in lines if "G" in line.values]), []
    assigned = {name.split("(")[0] for line in lines for name in line.values}
    for (name, delta, before, change, after), place in zip(listing.rows, listing.places, strict=True):
        if place is None:
            terms.append(number(name.split(" × ")[1]) * delta)
            continue
        if terms:
            assert np.isclose(sum(terms), next(returns), atol=1e-3)
            terms = []
        table = name.removeprefix("imagined ").split("(")[0]
        assert name.endswith(name_of(lines[0].record.world, table, *place, now))
        assert before == at(now[table], *place) and is_close(before + number(str(change)), after)
        now[table][place if now[table].ndim > 1 else place[0]] = after
        if table in assigned:
            assert is_close(number(str(delta)), next(deltas))
    assert all(np.array_equal(now[name], end[name]) for name in end)


def test_the_arithmetic_of_a_values_change_gives_that_change(steps):
    for record, start, end, lines in steps:
        errors = [line.values["δ"] for line in lines if "δ" in line.values]
        traces = {credit.of or "E": line.before for line in lines for credit in line.entry.all(Credit)}
        alphas = [line.values["α"] for line in lines if "α" in line.values] or [SETTINGS["alpha"]]
        for table, s, a in {(write.table, write.s, write.a) for write in record.all(Write)}:
            text, change = change_of(record, table, (s, a), ALL_DIGITS), at(end[table], s, a) - at(start[table], s, a)
            *sums, total = re.sub(r" in \d+ updates", "", text or "0").split(" = ")
            assert is_close(number(total), change), text
            if sums:
                assert is_close(evaluate(sums[1]), change), f"{table}: {text}"
                for symbol, shown in zip(sums[0].split(" × "), numbers_in(sums[1]), strict=True):
                    true = {"α": alphas, "δ": errors, "step": [shown]}.get(symbol) or [at(traces[symbol][symbol], s, a)]
                    assert any(is_close(shown, value) for value in true), text


def test_nothing_shows_as_a_question_mark_and_the_usual_digits_are_the_true_numbers_rounded(steps):
    def texts(record, *digits):
        told = story(record, *digits)
        return [told.happened, told.why, told.formula, told.result, numbers_of(record.shown[-1], record.world, *digits)]

    for record in [*(line.record for line in lines_of(steps)), *(record for record, *_ in steps)]:
        for usual, exact in zip(texts(record), texts(record, ALL_DIGITS)):
            assert not re.search(r"\?|None|nan|inf|[{}]", usual), usual
            assert is_close(numbers_in(usual), numbers_in(exact), 3), usual


@pytest.mark.parametrize("name", [name for name, world in CASES if world in ("slippery", "testbed")])
def test_these_steps_reach_every_line_of_the_pseudocode(name):
    plain = [case for case in CASES if case[0] == name and case[1] in WORLDS]
    ran = {line.entry.line.key for case in plain for line in lines_of(steps_of(*case))}
    assert ran == {line.key for line in ALGORITHMS[name].pseudocode}


@pytest.mark.parametrize("name", ["n-step-sarsa", "monte-carlo"])
def test_these_steps_include_both_kinds_of_ending_with_several_updates_waiting(name):
    steps = steps_of(name, "slippery")
    assert {record.first(Move).terminal for record, *_ in steps if len(record.all(Write)) > 1} == {True, False}


def test_a_small_error_between_large_values_has_the_digits_that_give_it():
    run = make_run("q-learning", "goal_reward: 20\nSG", settings={"initial-q": 19.9926})
    finish(run.drive(RIGHT))
    assert story(run.records[0]).formula.endswith("20 + 0.9 × 0 − 19.993 = 0.0074")
