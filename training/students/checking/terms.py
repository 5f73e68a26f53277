"""What one term of a rule may be changed to."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import Any

from training.students.checking.confusions import (
    ALIKE,
    COMMON,
    INSTEAD,
    LOOKS_AHEAD,
    LOOSE,
    MISREAD,
    RARE,
    REDUCTIONS,
    SETTINGS,
    SHORT,
    USUAL,
)
from training.students.checking.formula import (
    ARITHMETIC,
    IN_THE_BOOK,
    Line,
    Node,
    node_of,
    substituted,
    with_part,
    written,
)

Edit = tuple[Node, str, int]  # the new term, the words for the change, and how unlikely it is

NO_CUT = "the traces are not cut after an action that is not greedy"


class TermEditor:
    """For one agent, whose own numbers may stand in for a setting."""

    def __init__(self, numbers: Sequence[float], by_state: bool) -> None:
        self.numbers = [number for number in dict.fromkeys([*numbers, 0.5]) if 0 < abs(number) < 1][:12]
        self.by_state = by_state

    def say(self, node: Node) -> str:
        return written(node, self.by_state)

    def _swap(self, old: Node, new: Node, cost: int, more: str = "") -> Edit:
        if "real_" in str(new) and "real_" not in str(old):
            more = more or "_now marks the step just taken"
        return new, f"{self.say(new)} stands where {self.say(old)} belongs{f': {more}' if more else ''}", cost

    def edits(self, old: Node, parent: Any, line: Line, names: set[str], is_target: bool) -> Iterator[Edit]:
        if isinstance(old, tuple) and old[0] == "at":
            yield from self._of_cell(old, names, is_target)
        if is_target or parent[0] == "at":
            if isinstance(old, tuple) and parent[0] == "at":
                yield from self._of_call(old, parent, names)
            return
        for new, says in MISREAD.get(old, {}).items():
            yield new, says, LOOSE if "any_action" in str(new) else RARE
        if isinstance(old, tuple) and old[0] in (*ARITHMETIC, "**"):
            yield from self._of_arithmetic(old, line)
        elif isinstance(old, tuple):
            yield from self._of_call(old, parent, names)
        else:
            yield from self._of_leaf(old, parent, names)
        if line.head[0] == "=" and parent[0] in ("=", *ARITHMETIC, "ahead") and not _is_test(old):
            yield from self._around(old, parent, names)

    def _alike(self, name: Node, names: set[str]) -> Iterator[str]:
        for always, others in ALIKE:
            group = [*always, *(other for needed, more in others.items() if needed in names for other in more)]
            if name in group and not (self.by_state and "a" in group):
                yield from (other for other in group if other != name)

    def _of_cell(self, cell: tuple[Any, ...], names: set[str], is_target: bool) -> Iterator[Edit]:
        _, table, *indexes = cell
        for index, part in enumerate(cell[1:], 1):
            for other in self._alike(part, names):
                yield self._swap(cell, with_part(cell, (index,), other), RARE if "last" in other else COMMON)
        if len(indexes) == 2 and not self.by_state:
            yield from (
                self._swap(cell, with_part(cell, (3,), node_of(a)), RARE) for a in ("argmax(Q[s2])", "a_star()")
            )
            for s, a in zip(self._alike("last_s", names), self._alike("last_a", names)):
                if indexes[0] != s and indexes[1] != a:
                    yield self._swap(cell, ("at", table, s, a), COMMON)
            if is_target:
                yield (
                    ("at", table, indexes[0]),
                    f"all actions of the state are written, and not {self.say(cell)} alone",
                    USUAL,
                )
            else:
                yield from (self._swap(cell, (f, ("at", table, indexes[0])), USUAL) for f in REDUCTIONS)
        if len(indexes) == 1 and table == "Q" and not is_target:
            yield from (self._swap(cell, (*cell, a), RARE) for a in ("a", "a2"))
        if len(indexes) == 1 and table != "V" and not self.by_state and not is_target:
            yield from (self._swap(cell, ("at", table, "every", a), RARE) for a in ("a", "a2"))
        if table in ("A", "B") and not is_target:
            both = ("+", ("at", "A", *indexes), ("at", "B", *indexes))
            yield from (self._swap(cell, new, USUAL) for new in (both, ("/", both, 2)))

    def _of_call(self, call: tuple[Any, ...], parent: Any, names: set[str]) -> Iterator[Edit]:
        function, *arguments = call
        if parent[0] == "ahead" and not self.by_state:
            yield from (self._swap(call, new, COMMON, whose) for new, whose in LOOKS_AHEAD.items())
        for other, says in INSTEAD.get(function, {}).items():
            new = (other, *arguments)
            yield (new, says, COMMON) if says else self._swap(call, new, USUAL)
        if function in REDUCTIONS:
            yield from (self._swap(call, (other, *arguments), USUAL) for other in REDUCTIONS)
            if isinstance(row := arguments[0], tuple) and row[0] == "at":
                yield from (self._swap(call, (*row, a), USUAL) for a in ("a", "a2", 0))
        if function == "any_best":
            yield from (self._swap(call, a, USUAL) for a in ("a", 0))
        if function == "ahead":
            for last in ("r", 1, node_of("Q[s, a]")):
                says = f"at the end of an episode it looks ahead to {self.say(last)}, and not to 0"
                yield ("+", call, ("at_the_end", last)), says, RARE
        if function == "total":
            yield from ((("term", *arguments, a), f"only the term of {self.say(a)} is used", RARE) for a in ("a", "a2"))
        if function in ("greedy_share", "first_best"):
            yield from (
                (("only", *arguments, a), f"the greedy share goes to {self.say(a)}", USUAL) for a in ("a", "a2", 0)
            )
        if function in ("==", "!=") and [isinstance(part, tuple) and part[0] for part in arguments] == ["at", "max"]:
            yield ("not", call), "the test is the wrong way round", USUAL
            yield function == "==", NO_CUT, COMMON
            cell, (_, row) = arguments
            yield (function, cell[-1], ("argmax", row)), "a tie does not count as greedy, as with a′ == argmax", COMMON
            yield self._swap(call, (function, "a", ("a_star",)), USUAL)
            for a, s in product(("a", "a2"), ("s", "s2")):
                yield self._swap(call, (function, a, ("argmax", ("at", "Q", s))), USUAL)
            yield substituted(call, {"s2": "s", "a2": "a"}), "it is a that must be greedy, and not a′", COMMON
        if function == "not":
            yield arguments[0], "the test is the wrong way round", USUAL
        for first, second in combinations(range(1, len(call)), 2) if function == "," else ():
            yield self._swap(call, with_part(with_part(call, (first,), call[second]), (second,), call[first]), USUAL)

    def _of_leaf(self, leaf: Node, parent: Any, names: set[str]) -> Iterator[Edit]:
        yield from (self._swap(leaf, other, RARE if "last" in other else USUAL) for other in self._alike(leaf, names))
        if leaf == "done" and "Model" in names:
            yield "real_done", "planning uses the flag of the real step, and not the remembered one", USUAL
        if leaf == "done" and "oldest" in names:
            yield ("ends_a_long_one",), SHORT, COMMON
        if leaf == "k" and "oldest" in names:
            yield node_of("k + steps_before()"), "rewards are discounted from the start of the episode", USUAL
        if leaf == "i":
            yield node_of("i + t"), "rewards are discounted from the start of the episode", USUAL
        if leaf in SETTINGS:
            yield from (self._swap(leaf, other, COMMON) for other in SETTINGS)
            yield self._swap(leaf, ("-", 1, leaf), USUAL)
            yield from ((number, f"{self.say(leaf)} is fixed at {number:g}", USUAL) for number in self.numbers)
            yield from (
                self._swap(leaf, ("**", leaf, count), USUAL) for count in ("t", "k", "n") if "remember" in names
            )
        elif leaf in ("n", "k", "i", "t", "nA"):
            yield from (self._swap(leaf, (sign, leaf, 1), COMMON) for sign in "-+")
            yield self._swap(leaf, 1, USUAL)
        elif leaf in ("done", "greedy", "first", "heads"):
            yield ("not", leaf), f"the test of whether {self.say(leaf)} is the wrong way round", USUAL
            yield from (self._swap(leaf, value, USUAL) for value in (False, True))
        elif leaf == "E" and parent[0] == "*":
            yield self._swap(leaf, node_of("E[s, a]"), USUAL)
            yield self._swap(leaf, ("visited", leaf), RARE)
        elif leaf in (0, 1):
            others: list[Node] = ["r", *SETTINGS, int(not leaf), *(["delta"] if "delta" in names else [])]
            yield from (self._swap(leaf, other, USUAL) for other in others)
        if leaf == "delta":
            yield self._swap(leaf, "r", USUAL)

    def _of_arithmetic(self, node: tuple[Any, ...], line: Line) -> Iterator[Edit]:
        operator, left, right = node
        is_increment = line.head[0] == "=" and node == line.head[2] and left == line.head[1]
        if operator == "**":
            yield self._swap(node, left, COMMON)
        without_left = "= stands where += belongs" if is_increment else f"{self.say(left)} is missing"
        if isinstance(left, tuple) and left[1:2] == (("-", 1, "alpha"),):
            without_left = "the old value drops out, as it does when a bracket is misplaced"
        yield right, without_left, COMMON
        yield left, f"{self.say(right)} is missing", COMMON
        if operator == "-":
            yield (operator, right, left), "the subtraction is the wrong way round", COMMON
            yield ("neg", right), f"{self.say(left)} is missing", USUAL
        for other in (*ARITHMETIC, "**"):
            sign, right_sign = (IN_THE_BOOK[o].strip().replace("·", "×") for o in (other, operator))
            cost = COMMON if {other, operator} == {"+", "-"} else RARE if other in ("/", "**") else USUAL
            yield (other, left, right), f"{sign} stands where {right_sign} belongs, before {self.say(right)}", cost
        once = list(_regrouped(node))
        yield from (
            (new, "a bracket is misplaced", USUAL) for new in [*once, *(n for o in once for n in _regrouped(o, True))]
        )

    def _around(self, node: Node, parent: Any, names: set[str]) -> Iterator[Edit]:
        """Something more is done to a term."""
        said = self.say(node)
        if not isinstance(node, str | tuple):
            return
        if parent[0] == "=":
            yield ("+", parent[1], node), "+= stands where = belongs", USUAL
            yield from (((o, parent[1], node), f"{o}= stands where = belongs", RARE) for o in "-*")
            yield from ((("rounded", node, d), f"the values are rounded to {d} decimals", RARE) for d in range(3))
            yield ("+", node, "r"), "r is added once more", RARE
        if node not in SETTINGS:
            yield ("ahead", node), f"{said} is set to 0 on an episode's last step", USUAL
            yield ("floored", node), f"{said} is never taken below 0, as when a search for the best starts at 0", USUAL
            yield ("abs", node), f"{said} loses its sign", RARE
            yield ("whole", node), f"{said} is cut to a whole number, as in a table of integers", RARE
            yield ("neg", node), f"{said} has the wrong sign", RARE
            yield from (
                ((o, node, "nA"), f"{said} is {how} by |A|", RARE) for o, how in (("/", "divided"), ("*", "multiplied"))
            )
        if parent[0] != "*" or node in SETTINGS:
            for factor in (name for name in SETTINGS if name in names):
                cost = USUAL if factor == node else RARE
                yield ("*", factor, node), f"{said} is multiplied by {self.say(factor)} once too often", cost
            yield ("*", ("-", 1, "alpha"), node), f"{said} is multiplied by 1 − α once too often", RARE


def _is_test(node: Node) -> bool:
    return isinstance(node, tuple) and node[0] in (
        "==",
        "!=",
        ",",
        "coin",
        "tables",
        "remembered",
        "oldest",
        "any_action",
    )


def _regrouped(node: Any, deeper: bool = False) -> Iterator[Node]:
    """The same terms and signs in the same order, with one pair of brackets moved."""
    if not (isinstance(node, tuple) and node[0] in ARITHMETIC):
        return
    operator, left, right = node
    if isinstance(left, tuple) and left[0] in ARITHMETIC:
        yield left[0], left[1], (operator, left[2], right)
    if isinstance(right, tuple) and right[0] in ARITHMETIC:
        yield right[0], (operator, left, right[1]), right[2]
    if deeper:
        yield from ((operator, new, right) for new in _regrouped(left))
        yield from ((operator, left, new) for new in _regrouped(right))
