"""An update rule as lines that can be changed one at a time, run, and written as the book would."""

import ast
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from types import CodeType
from typing import Any, NamedTuple

# A name, a number, or (operator or function, *operands). Q[s, a] is ("at", "Q", "s", "a").
Node = str | float | tuple[Any, ...]

ARITHMETIC = ("+", "-", "*", "/")
OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**", ast.Eq: "==", ast.NotEq: "!="}
BINDING = {"or": 1, "not": 2, "==": 3, "!=": 3, "+": 4, "-": 4, "*": 5, "/": 5, "neg": 6, "**": 7}
TABLES = ("Q", "E", "Q1", "Q2")
IN_THE_BOOK = {
    "alpha": "α", "gamma": "γ", "eps": "ε", "lam": "λ", "delta": "δ", "s2": "s′", "a2": "a′", "nA": "|A|", "pi": "π",
    "nS": "|S|",
    "Q1": "Q₁", "Q2": "Q₂", "q_old": "Qold", "every": "·", "first": "an episode begins", "done": "the episode ends",
    "real_s": "s_now", "real_a": "a_now", "real_r": "r_now", "real_s2": "s′_now", "real_done": "this step ends it",
    "last_s": "s_before", "last_a": "a_before", "last_r": "r_before", "heads": "the coin picks Q₁",
    "*": "·", "-": " − ", "+": " + ", "/": "/", "**": "^", "==": " = ", "!=": " ≠ ", "or": " or ",
    "ahead": "{}", "neg": "−{}", "not": "not {}", "abs": "|{}|", "floored": "max(0, {})", "total": "Σ {}",
    "max": "max {}", "min": "min {}", "mean": "mean {}", "argmax": "argmax {}", "any_best": "argmax {}",
    "argmin": "argmin {}", "expected": "Σ π·{}", "at_the_end": "[{}, only at the end]",
    "past_the_end": "[{}, at the end too]",
    "forget": "forget the steps", "remember": "remember ({})", "drop_oldest": "forget the oldest step",
    "drop_newest": "forget the newest step", "oldest": "the oldest step", "newest": "the newest step",
    "due": "each step that is n old, and at the end all", "due_not_at_the_end": "each step that is n old",
    "due_once": "the oldest step, if it is n old or at the end",
    "due_before_the_end": "each step that is n old, until the end", "ends_a_long_one": "an episode of n or more ends",
    "due_in_a_long_one": "each step that is due, if there are n",
    "backward": "the steps, last first", "forward": "the steps, first first", "times": "{} turns",
    "remembered": "any pair in the model", "any_pair": "any pair at all", "coin": "a coin's toss",
    "greedy_share": "[its share of being best in {}]", "first_best": "[it is the best in {}]",
    "rewards": "r(k)", "later_rewards": "r(t + i)", "last_of": "the last of {}", "first_of": "the first of {}",
    "a_star": "a*", "any_action": "its own choice", "tables": "(Q₁, Q₂) if {}, else (Q₂, Q₁)",
}  # fmt: skip


class Line(NamedTuple):
    depth: int
    head: tuple[Any, ...]  # ("=", target, value), ("if", test), ("for", target, values) or ("do", call)
    name: str = ""  # what a person would call it
    if_skipped: str = ""  # what it means to leave it out
    only: Node | None = None  # it runs only when this holds

    @property
    def opens_block(self) -> bool:
        return self.head[0] in ("if", "for")


Rule = tuple[Line, ...]


def node_of(text: str) -> Node:
    return _node(ast.parse(text, mode="eval").body)


def _node(tree: ast.AST) -> Node:
    match tree:
        case ast.Name(name):
            return name
        case ast.Constant(float() | int() as number):
            return number
        case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]):
            return OPERATORS[type(operator)], _node(left), _node(right)
        case ast.BoolOp(ast.Or(), [left, right]):
            return "or", _node(left), _node(right)
        case ast.UnaryOp(operator, operand):
            return "not" if isinstance(operator, ast.Not) else "neg", _node(operand)
        case ast.Subscript(table, index):
            return "at", _node(table), *map(_node, getattr(index, "elts", [index]))
        case ast.Call(ast.Name(function), arguments):
            return function, *map(_node, arguments)
        case ast.Tuple(parts):
            return ",", *map(_node, parts)
    raise ValueError(f"a rule cannot hold {ast.unparse(tree)}")


@cache
def line_of(text: str) -> Line:
    """From Python, with a comment of the form "# its name: what skipping it means"."""
    code, _, comment = text.partition("#")
    name, _, if_skipped = comment.strip().partition(": ")
    depth, code = (len(code) - len(code.lstrip())) // 4, code.strip().removesuffix(":")
    head: tuple[Any, ...]
    if code.startswith("if "):
        head = "if", node_of(code[3:])
    elif code.startswith("for "):
        head = "for", *map(node_of, code[4:].split(" in "))
    else:
        head = ("=", *map(node_of, code.split(" = "))) if " = " in code else ("do", node_of(code))
    return Line(depth, head, name, if_skipped)


def rule_of(text: str) -> Rule:
    return tuple(line_of(line) for line in text.split("\n") if line.strip())


def parts_of(node: Node, path: tuple[int, ...] = ()) -> Iterator[tuple[tuple[int, ...], Node]]:
    yield path, node
    if isinstance(node, tuple):
        for index, part in enumerate(node[1:], 1):
            yield from parts_of(part, (*path, index))


def with_part(node: Any, path: tuple[int, ...], part: Node) -> Any:
    if not path:
        return part
    return *node[: path[0]], with_part(node[path[0]], path[1:], part), *node[path[0] + 1 :]


def substituted(node: Any, replacements: dict[Node, Node]) -> Any:
    if node in replacements:
        return replacements[node]
    return (node[0], *(substituted(part, replacements) for part in node[1:])) if isinstance(node, tuple) else node


def names_in(rule: Rule) -> set[str]:
    """With those of the functions that it calls."""
    return set().union(*(_names_in(line.head) for line in rule))


@lru_cache(maxsize=1 << 16)
def _names_in(head: Node) -> frozenset[str]:
    return frozenset(str(part[0] if isinstance(part, tuple) else part) for _, part in parts_of(head))


# As Python


@lru_cache(maxsize=1 << 16)
def _python(node: Node) -> str:
    if not isinstance(node, tuple):
        return str(node)
    kind, *parts = node[0], *map(_python, node[1:])
    if kind == "at":
        return f"{parts[0]}[{', '.join(parts[1:])}]"
    if kind in BINDING or kind == ",":
        return f"({f' {kind} '.join(parts)})" if parts[1:] else f"({kind.replace('neg', '-')} {parts[0]})"
    return f"{kind}({', '.join(parts)})"


def compiled(rule: Rule) -> CodeType:
    """The text is ours alone: a student's code adds nothing to it but numbers."""
    lines = []
    for line, after in zip(rule, (*rule[1:], None)):
        kind, *parts = line.head[0], *map(_python, line.head[1:])
        if kind == "=" and parts[0] in TABLES and parts[1] not in TABLES:
            parts[0] += "[...]"  # in place, for others may name the same table
        code = {"=": "{} = {}", "if": "if {}:", "for": "for {} in {}:", "do": "{}"}[kind].format(*parts)
        if line.only is not None:
            code = f"if {_python(line.only)}: {code}"
        if line.opens_block and not (after and after.depth > line.depth):
            code += " pass"
        lines.append(" " * line.depth + code)
    return compile("\n".join(lines), "<rule>", "exec")


# As in the book


@lru_cache(maxsize=1 << 16)
def written(node: Node, by_state: bool = False, around: int = 0) -> str:
    """`around` is how tightly the operator outside it binds."""
    if not isinstance(node, tuple):
        if by_state and node in ("Q", "q", "q_old"):
            return {"Q": "V", "q": "v", "q_old": "Vold"}[str(node)]
        return IN_THE_BOOK.get(node, node) if isinstance(node, str) else f"{node:g}"
    kind, *parts = node
    if kind == "at":
        table, *indexes = (written(part, by_state) for part in parts)
        if by_state or parts[0] in ("V", "returns"):
            return f"{table}({indexes[0]})"
        return f"{table}({','.join([*indexes, '·'][:2])})"
    if kind == "under":
        return f"{written(parts[0])}, for a = π(s)"
    if kind == ",":
        return ", ".join(written(part, by_state) for part in parts if not (by_state and part in ("a", "a2")))
    if kind in BINDING and len(parts) == 2:
        binding = BINDING[kind]
        left, right = written(parts[0], by_state, binding), written(parts[1], by_state, binding + 1)
        text = f"{left}{IN_THE_BOOK[kind]}{right}"
        return f"({text})" if binding < around else text
    template = IN_THE_BOOK.get(kind, kind.replace("_", " ") + ("({})" if parts else ""))
    inside = around if template == "{}" else BINDING["*"] if template.endswith("{}") else 0
    return template.format(", ".join(written(part, by_state, inside) for part in parts))


def written_line(line: Line, by_state: bool = False) -> str:
    kind, *parts = line.head[0], *(written(part, by_state) for part in line.head[1:])
    sign = "←" if re.match(r"[QEVABNM]", parts[0]) else "="
    text = {"=": f"{{}} {sign} {{}}", "if": "if {}:", "for": "for {} in {}:", "do": "{}"}[kind].format(*parts)
    if line.only is not None:
        text += f", only if {written(line.only)}"
    return "  " * line.depth + text.replace("for _ in", "for").replace("not the episode ends", "the episode goes on")
