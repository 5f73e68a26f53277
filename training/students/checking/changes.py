"""Every small change that can be made to a rule, each with the words for it."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

from training.students.checking.confusions import (
    COMMON,
    LOOSE,
    NO_CHANCE,
    RARE,
    SETTINGS,
    USUAL,
)
from training.students.checking.formula import (
    ARITHMETIC,
    Line,
    Node,
    Rule,
    names_in,
    node_of,
    parts_of,
    substituted,
    with_part,
    written,
)
from training.students.checking.terms import TermEditor


class Change(NamedTuple):
    rule: Rule
    says: str
    cost: int


class Editor(TermEditor):
    """Changes terms wherever they stand, and skips, repeats and moves whole lines."""

    def changes(self, rule: Rule, dearest: int = LOOSE) -> list[Change]:
        names = names_in(rule)
        found = [Change((), "nothing is ever updated", COMMON)]
        found += [*self._of_lines(rule), *self._of_tables(rule, names), *self._exchanges(rule, names)]
        uses = Counter(part for line in rule for _, part in parts_of(line.head))
        for index, line in enumerate(rule):
            for path, old in parts_of(line.head):
                if not path or (line.head[0] == "for" and path[0] == 1):
                    continue
                is_target = line.head[0] == "=" and path[0] == 1
                parent: Any = line.head
                for step in path[:-1]:
                    parent = parent[step]
                for new, says, cost in self.edits(old, parent, line, names, is_target):
                    if cost > dearest:
                        continue
                    head = with_part(line.head, path, new)
                    place = "the cell that is written" if is_target and line.name == "the update" else line.name
                    found.append(Change(_with_lines(rule, index, line._replace(head=head)), _within(says, place), cost))
                    if uses[old] > 1 and cost < RARE:
                        everywhere = tuple(each._replace(head=substituted(each.head, {old: new})) for each in rule)
                        found.append(Change(everywhere, says, cost))
        unique: dict[Rule, Change] = {}
        for change in sorted(found, key=lambda change: change.cost):
            unique.setdefault(change.rule, change)
        return [change for change in unique.values() if change.rule != rule and change.cost <= dearest]

    def _exchanges(self, rule: Rule, names: set[str]) -> Iterator[Change]:
        """Two names change places everywhere, or two terms within a line."""
        pairs: list[tuple[Node, Node]] = [
            *combinations([name for name in SETTINGS if name in names], 2),
            ("s", "s2"),
            ("a", "a2"),
        ]
        for one, other in (*pairs, (node_of("Q[s, a]"), node_of("Q[s2, a2]"))):
            swapped = tuple(line._replace(head=substituted(line.head, {one: other, other: one})) for line in rule)
            yield Change(swapped, f"{self.say(one)} and {self.say(other)} have changed places", USUAL)
        for index, line in enumerate(rule):
            for one, other in combinations(dict.fromkeys(_terms(line.head[-1])), 2) if line.head[0] == "=" else ():
                head = *line.head[:2], substituted(line.head[2], {one: other, other: one})
                says = f"{self.say(one)} and {self.say(other)} have changed places"
                yield Change(_with_lines(rule, index, line._replace(head=head)), says, RARE)

    def _of_tables(self, rule: Rule, names: set[str]) -> Iterator[Change]:
        """Faults in how the tables are made or gone through, which no single term shows."""
        if "E" in names:
            yield Change(
                (Line(0, ("=", "E", "Q")), *rule), "the traces and the values are one and the same table", USUAL
            )
        if "A" in names:
            joined = (*rule, Line(0, ("=", node_of("B[every]"), "A")))
            yield Change(joined, "Q₁ and Q₂ are one and the same table", USUAL)
        for index, line in enumerate(rule):
            kind, target, *value = line.head
            if kind == "=" and isinstance(target, tuple) and target[0] == "at" and len(target) == 4:
                column = line._replace(head=(kind, with_part(target, (2,), "every"), *value))
                shared = tuple(column._replace(depth=each.depth) if each.head == line.head else each for each in rule)
                yield Change(shared, "all states share one row, as with [[0] * 4] * n", USUAL)
            if kind == "=" and target in ("Q", "E"):
                s, a = ("last_s", "last_a") if rule[index - 1].head == ("if", "first") else ("s", "a")
                for indexes, what in (((s, a), "pair"), ((s,), "state")):
                    narrow = substituted(line.head, {table: ("at", table, *indexes) for table in ("Q", "E")})
                    says = f"{line.name} reaches only the current {'state' if self.by_state else what}"
                    yield Change(_with_lines(rule, index, line._replace(head=narrow)), says, COMMON)
            if kind == "=" and target == "E":
                last = substituted(line.head, {"E": ("at", "E", ("newest_pair",))})
                says = f"{line.name} reaches only the newest trace, as when it is indented out of its loop"
                yield Change(_with_lines(rule, index, line._replace(head=last)), says, USUAL)
            if kind == "=" and target == "Q" and "delta" in names:
                to_one = substituted(line.head, {"Q": node_of("Q[s, a]"), "E": ("sum_of_all", "E")})
                says = f"all the traces' credit goes to {self.say(node_of('Q[s, a]'))}"
                yield Change(_with_lines(rule, index, line._replace(head=to_one)), says, USUAL)
                own = substituted(line.head, {"delta": node_of("delta + Q[s, a] - Q")})
                says = "each value is given its own error, and not the one δ"
                yield Change(_with_lines(rule, index, line._replace(head=own)), says, COMMON)
                shared_row = substituted(line.head, {"E": ("over_all_states", "E")})
                says = "all states share one row, as with [[0] * 4] * n"
                yield Change(_with_lines(rule, index, line._replace(head=shared_row)), says, USUAL)

    def _of_lines(self, rule: Rule) -> Iterator[Change]:
        for index, line in enumerate(rule):
            end = next((i for i in range(index + 1, len(rule)) if rule[i].depth <= line.depth), len(rule))
            block, rest = rule[index:end], (*rule[:index], *rule[end:])
            name = _name_of(rule, index)
            if line.name:
                yield Change(rest, line.if_skipped or f"{name} is missing", COMMON)
                if not line.opens_block:
                    at_the_end = _with_lines(rule, index, line._replace(only=("not", "done")))
                    yield Change(at_the_end, f"{name} is skipped on an episode's last step", COMMON)
                if line.name == "the update":
                    for paid in ("r", node_of("r or done")):
                        yield Change(
                            _with_lines(rule, index, line._replace(only=paid)), f"{name} is skipped when r is 0", USUAL
                        )
                yield Change((*rule[:end], *block, *rule[end:]), f"{name} is made twice", RARE)
            if line.head[0] == "if":
                inside = (inner._replace(depth=inner.depth - 1) for inner in block[1:])
                yield Change(
                    (*rule[:index], *inside, *rule[end:]), f"{_name_of(rule, index + 1)} is made on every step", USUAL
                )
            for place in range(len(rest) + 1):
                lowest = rest[place].depth if place < len(rest) else 0
                highest = rest[place - 1].depth + rest[place - 1].opens_block if place else 0
                for depth in range(lowest, highest + 1):
                    moved = [inner._replace(depth=inner.depth + depth - line.depth) for inner in block]
                    says = f"{name} is indented wrongly"
                    if place != index:
                        passed = _name_of(rest, place if place < index else place - 1)
                        says = f"{name} comes {'before' if place < index else 'after'} {passed}"
                    cost = COMMON if place == index else USUAL if abs(place - index) < 3 else RARE
                    yield Change((*rest[:place], *moved, *rest[place:]), says, cost)
                    if line.head[0] == "if" and place < index:
                        yield Change((*rule[:place], *moved, *rule[place:]), says.replace("comes", "also comes"), RARE)

    def in_one_branch(self, rule: Rule, change: Change) -> Iterator[Change]:
        """The same change, made in only one branch of an `if` that the student's code may have."""
        cases: dict[Node, str] = {
            "done": "on an episode's last step",
            ("not", "done"): "except on an episode's last step",
        }
        if "heads" in names_in(rule):
            cases |= {"heads": "when Q₁ is updated", ("not", "heads"): "when Q₂ is updated"}
        index = next((i for i, (old, new) in enumerate(zip(rule, change.rule)) if old != new), len(change.rule))
        if index >= len(rule) or rule[index].opens_block:
            return
        old, is_skipped = rule[index], change.rule == _with_lines(rule, index)
        if not is_skipped and (change.rule[index + 1 :] != rule[index + 1 :] or change.rule[index].depth != old.depth):
            return
        for case, when in cases.items():
            otherwise = old._replace(only=case[1] if isinstance(case, tuple) else ("not", case))
            changed = () if is_skipped else (change.rule[index]._replace(only=case),)
            says = f"{old.name} is skipped" if is_skipped else change.says
            yield Change(
                _with_lines(rule, index, otherwise, *changed), f"{says}, {when}".replace(", on", " on"), change.cost
            )


def without_chance(rule: Rule) -> Iterator[Change]:
    for draw in sorted(names_in(rule) & NO_CHANCE.keys()):
        for fixed, says in NO_CHANCE[draw].items():
            yield Change(
                tuple(line._replace(head=substituted(line.head, {(draw,): fixed})) for line in rule), says, COMMON
            )


def _with_lines(rule: Rule, index: int, *lines: Line) -> Rule:
    return *rule[:index], *lines, *rule[index + 1 :]


def _within(says: str, place: str) -> str:
    what, colon, more = says.partition(": ")
    if not place or not any(words in what for words in ("missing", "stands", "fixed", "multiplied", "way round")):
        return says
    return f"{what}{' from' if what.endswith('missing') else ', in'} {place}{colon}{more}"


def _name_of(rule: Rule, index: int) -> str:
    line = rule[min(index, len(rule) - 1)]
    if line.name:
        return line.name
    return _name_of(rule, index + 1) if line.opens_block and index + 1 < len(rule) else written(line.head[1])


def _terms(node: Node) -> Iterator[Node]:
    if isinstance(node, tuple) and node[0] in ARITHMETIC:
        yield from (term for part in node[1:] for term in _terms(part))
    elif not isinstance(node, int | float):
        yield node
