"""A check's report, in words."""

from collections.abc import Iterator
from difflib import ndiff

from training.students.check import our_arithmetic
from training.students.checking.report import ERROR, FAIL, PASS, UNCHECKED, Report
from training.students.checking.rules import PLANNERS
from training.students.reading.calls import Call
from training.students.reading.reading import OWN_STATE, Reading, spelled
from ui.text.explain import numbers_of, value_name
from ui.text.numbers import precise

SHOWN = 6
SUFFIXES = {
    "_now": "A name with _now is of the step just taken.",
    "_before": "A name with _before is of the step before.",
}
STATES = {"text": 'text, such as "(0, 1)"', "number": "numbers", "pair": "(row, col)"}
SYMBOLS = {
    "s2": "s′",
    "a2": "a′",
    "alpha": "α",
    "gamma": "γ",
    "epsilon": "ε",
    "lambda": "λ",
    "theta": "θ",
    "model": "P",
}
SYMBOLS |= {
    "going": "not done",
    "unknown": "a guess",
    "initial-q": "Q₀",
    "epsilon-end": "ε",
    "config": "our settings",
    "env": "a stand-in",
}


def _sentence(text: str) -> str:
    """Without a capital, since it may begin with a symbol."""
    return text if text.endswith(".") else f"{text}."


def headline(report: Report) -> str:
    name, against, choices = report.file, report.against, report.choices.verdict
    with_variants = f", with {' and '.join(report.variants)}" if report.variants else ""
    if report.updates == ERROR:
        return f"ERROR: the code in {name} broke, so it has no verdict."
    if report.updates == UNCHECKED and not (report.agent or report.found):
        return f"UNCHECKED: we found nothing to check in {name}."
    if report.updates == UNCHECKED:
        return f"UNCHECKED: we could not tell how to call the code in {name}. That does not mean it is wrong."
    if report.updates == FAIL:
        where = f"first differs from {against} at step {report.step}" if report.step else f"differs from {against}"
        return f"FAIL: {name} {where}."
    if choices == PASS:
        extent = f"{',' if with_variants else ''} on all {report.steps} steps" if report.steps else ""
        return f"PASS: {name} matches {against}{with_variants}{extent}."
    rest = {
        FAIL: "its policy is wrong" if against in PLANNERS else "does not choose its actions ε-greedily",
        ERROR: "its code for choosing broke",
        UNCHECKED: "we could not judge how it chooses",
    }
    return f"{choices.upper()}: {name} makes the updates of {against}{with_variants}, but {rest[choices]}."


def differences(report: Report, most: int = SHOWN) -> list[str]:
    def name(table: str, s: int, a: int | None) -> str:
        return f"V({s})" if report.against in PLANNERS else value_name(report.world, table, s, a)

    lines = [
        f"{name(d.table, d.s, d.a)}: expected {precise(d.expected, 8)}, actual {precise(d.actual, 8)}"
        for d in report.differences[:most]
    ]
    more = len(report.differences) - most
    return [*lines, f"and {more} more"] if more > 0 and most > 1 else lines


def finding(report: Report) -> str:
    """The one sentence that says most about what is wrong."""
    if report.causes:
        changed = [line.strip() for line in report.their_rule if line not in report.right_rule]
        is_rewritten = 0 < len(changed) <= 2 and not {line.strip() for line in report.right_rule} & set(changed)
        fit = " and ".join(line.removesuffix(":") for line in changed) if is_rewritten else "a rule with this mistake"
        return _sentence(f"Your numbers fit {fit}: {report.cause}")
    if report.updates == FAIL:
        return "No small change to the rule gives your numbers. Compare your code with the arithmetic."
    if report.problem:
        return report.problem
    if report.choices.causes:
        return _sentence(f"Your choices fit this: {'; and '.join(report.choices.causes)}")
    return "" if report.passed else report.choices.detail


def _call(call: Call) -> str:
    def argument(name: str, role: str) -> str:
        meaning = SYMBOLS.get(role, role)
        is_plain = name == role or role in ("n-states", "n-actions", "actions", "states", "rows", "cols")
        return name if is_plain else f"{name}={meaning}"

    return f"{call.name}({', '.join(argument(name, role) for name, role in call.roles.items())})"


def _reading(reading: Reading) -> Iterator[tuple[str, str]]:
    made = [call for call in (reading.build, reading.prepare) if call]
    if made:
        yield "made by", ", then ".join(map(_call, made)).replace("=ε", "=1 − ε" if reading.greedy_chance else "=ε")
    if not reading.forms:
        yield "called as", _call(reading.update)
        return
    learning = ", then ".join(map(_call, (reading.update, *reading.after)))
    learning += (
        f", with steps as ({reading.forms['step'].replace(' ', ', ').replace('2', '′')})"
        if "step" in reading.forms
        else ""
    )
    yield "learns by", learning + (", which returns a′" if reading.returns_next_action else "")
    for what, call in (
        ("chooses by", reading.choose),
        ("at the start", reading.begin),
        ("at the end", reading.last_update or reading.end),
    ):
        if call:
            yield what, _call(call)
    ending = "" if reading.ending == OWN_STATE else f"; {reading.ending!r} after the last step"
    yield "states", STATES[reading.forms["state"]] + ending
    if reading.labels:
        yield "actions", ", ".join(map(repr, reading.labels))
    if reading.values:
        yield "values in", " and ".join(map(spelled, reading.values))
    if reading.traces:
        yield "traces in", spelled(reading.traces)
    if reading.fixed:
        yield (
            "its own",
            ", ".join(f"{spelled(reading.kept[name])} = {value:g}" for name, value in sorted(reading.fixed.items())),
        )


def how_it_was_read(report: Report) -> list[str]:
    rows = (
        [("agent", report.agent + (f" (the file also has {', '.join(report.others)})" if report.others else ""))]
        if report.agent
        else []
    )
    if report.reading:
        rows += _reading(report.reading)
    elif report.agent and report.settings:
        rows.append(("built on", "TraceMaze's own base class"))
    rows += [("found" if index == 0 else "", line) for index, line in enumerate(report.found)]
    return [f"  {what:<14}{text}" for what, text in rows] or ["  Nothing in it could be read as an agent."]


def _the_step(report: Report) -> list[str]:
    lines, world = [], report.world
    if move := report.move:
        action = "" if report.reading and report.reading.by_state else f" takes {world.actions[move.a]},"
        ending = ", which ends the episode" if move.done else ""
        start, end = world.label(move.s), world.label(move.s2)
        lines.append(f"On step {report.step}, in {start}, it{action} gets r = {move.r:g} and reaches {end}{ending}.")
    lines += [f"  {line}" for line in differences(report)]
    if record := our_arithmetic(report):
        lines += ["", "Our arithmetic:"]
        lines += [f"  {entry.line.code:<44}{numbers_of(entry, world, 8)}" for entry in record.entries[:16]]
    if report.printed.strip():
        lines += ["", "Your code printed on that step:", *(f"  {line}" for line in report.printed.splitlines()[:12])]
    return lines


def _the_rules(report: Report) -> list[str]:
    if not report.their_rule or report.their_rule == report.right_rule:
        return ["The right rule:", *(f"  {line}" for line in report.right_rule)]
    marks = {" ": "", "-": "right", "+": "yours"}
    lines = (line for line in ndiff(report.right_rule, report.their_rule) if line[0] in marks)
    key = [meaning for suffix, meaning in SUFFIXES.items() if suffix in "".join(report.their_rule)]
    return ["Your rule beside the right one:", *(f"  {marks[line[0]]:<7}{line[2:]}" for line in lines), *key]


def verdict(report: Report) -> str:
    settings = ", ".join(
        f"{name} {value if isinstance(value, str) else f'{value:g}'}" for name, value in report.settings.items()
    )
    parts = [[headline(report), f"Settings: {settings or 'none were used'}."]]
    if report.updates == FAIL:
        parts += [[finding(report)], _the_rules(report), _the_step(report)]
    elif report.problem:
        parts.append([report.problem])
    if report.choices.detail:
        causes = (
            [_sentence(f"Your choices fit this: {'; and '.join(report.choices.causes)}")]
            if report.choices.causes
            else []
        )
        parts.append([f"Choices: {report.choices.verdict}. {report.choices.detail}", *causes])
    parts += [report.notes, ["How the file was read:", *how_it_was_read(report)]]
    if report.adapter:
        parts += [["Put these lines at the end of your file, finish them, and check it again:"], [report.adapter]]
    return "\n\n".join("\n".join(part) for part in parts if part)
