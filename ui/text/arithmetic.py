"""Works out a guess that is typed as a sum, such as 0.1 * 0.9^5. Nothing that is typed is run as code."""

import ast
import math
import operator
import re
from collections.abc import Callable

from worlds.errors import to_number

SUM = re.compile(r"[0-9.+*/^() -]{1,100}")
SIGNS = str.maketrans("×·x÷−,", "***/-.")
OPERATIONS: dict[type[ast.operator], Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
}


def worked_out(typed: str) -> float | None:
    """None unless it comes to a finite number."""
    text = typed.strip().translate(SIGNS)
    if (number := to_number(typed)) is not None or not SUM.fullmatch(text):
        return number
    try:
        number = _value(ast.parse(text.replace("^", "**"), mode="eval").body)
    except (SyntaxError, ValueError, ArithmeticError):
        return None
    return number if math.isfinite(number) else None


def _value(node: ast.expr) -> float:
    match node:
        case ast.Constant(int(number) | float(number)):
            return float(number)
        case ast.UnaryOp(ast.USub(), operand):
            return -_value(operand)
        case ast.BinOp(left, sign, right) if type(sign) in OPERATIONS:
            return OPERATIONS[type(sign)](_value(left), _value(right))
    raise ValueError("not a sum")
