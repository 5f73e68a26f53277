"""Finds the lines that use what pandas has removed, and writes each as it should be today."""

import ast
from typing import NamedTuple

SYMPTOMS = ("'DataFrame' object has no attribute 'append'", "object has no attribute 'ix'")


class Rewrite(NamedTuple):
    first: int  # the lines that `text` replaces
    last: int
    text: str


def rewrites(tree: ast.Module) -> list[Rewrite]:
    imports = (alias for node in ast.walk(tree) if isinstance(node, ast.Import) for alias in node.names)
    pandas = next((alias.asname or "pandas" for alias in imports if alias.name == "pandas"), "pd")
    found = []
    for statement in (node for node in ast.walk(tree) if isinstance(node, ast.stmt)):
        before = ast.unparse(head := _head(statement))
        after = ast.unparse(_Today(pandas).visit(ast.parse(before)))
        if after != ast.unparse(ast.parse(before)):
            has_body = head is not statement
            last = statement.lineno if has_body else statement.end_lineno or statement.lineno
            found.append(Rewrite(statement.lineno, last, after.partition("\n")[0]))
    return sorted(found)


def _head(statement: ast.stmt) -> ast.stmt:
    """A statement less those inside it, which are looked at by themselves."""
    if isinstance(statement, ast.If | ast.While):
        return type(statement)(statement.test, [ast.Pass()], [])
    if isinstance(statement, ast.For):
        return ast.copy_location(ast.For(statement.target, statement.iter, [ast.Pass()], []), statement)
    return ast.Pass() if hasattr(statement, "body") or hasattr(statement, "cases") else statement


class _Today(ast.NodeTransformer):
    def __init__(self, pandas: str) -> None:
        self.pandas = pandas

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        if isinstance(node.value, ast.Attribute) and node.value.attr == "ix":
            node.value.attr = "loc"
        return self.generic_visit(node)

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        """An append whose result is not used is a list's."""
        node.value = self.generic_visit(node.value) if isinstance(node.value, ast.Call) else self.visit(node.value)  # type: ignore[assignment]
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if not (isinstance(node.func, ast.Attribute) and node.func.attr == "append" and len(node.args) == 1):
            return node
        table, row, pandas = ast.unparse(node.func.value), ast.unparse(node.args[0]), self.pandas
        if not row.startswith(f"{pandas}.DataFrame("):
            row = f"{pandas}.DataFrame([{row}])"
        options = "".join(f", {ast.unparse(keyword)}" for keyword in node.keywords)
        # A row of whole zeros would make columns that refuse the first update.
        as_floats = "" if "ignore_index" in options else ".astype(float)"
        return ast.parse(f"{pandas}.concat([{table}, {row}]{options}){as_floats}", mode="eval").body
