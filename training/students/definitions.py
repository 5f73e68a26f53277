"""Compiles a student's file down to its imports and definitions, so that its training and plotting do not run."""

import ast
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import CodeType
from typing import NoReturn

from training.students.notebook import cell_starts, is_notebook
from training.students.reading.names import is_entry, setup_role

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
PICK = "AGENT"  # the variable by which a file names its agent
ON_FAILURE = "__tracemaze_failed__"
JUPYTER_LINE = re.compile(r"(\s*)([%!?]|\w+\s*=\s*[%!]|pip install |[\w.]+\?+$)")

# What could not be imported or defined, by name. It is brought up only if the name is used.
failures: dict[str, BaseException] = {}


class Missing:
    """Stands for something that could not be imported. It can be named, and even inherited from, but not used."""

    def __init__(self, error: BaseException) -> None:
        self._error = error

    def __getattr__(self, name: str) -> "Missing":
        if name.startswith("_"):
            raise AttributeError(name)
        return self

    def __mro_entries__(self, bases: object) -> tuple[()]:
        return ()

    def _fail(self, *arguments: object, **named: object) -> NoReturn:
        raise ImportError(f"This needs an import that failed: {self._error}")

    __call__ = __iter__ = __getitem__ = __float__ = __index__ = __bool__ = __len__ = __lt__ = __gt__ = _fail
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = _fail


def on_failure(namespace: dict[str, object], names: tuple[str, ...], imported: bool, error: BaseException) -> None:
    for name in names:
        failures[name] = error
        if imported:
            namespace.setdefault(name, Missing(error))


def parse(text: str, path: Path) -> ast.Module:
    """Jupyter's own lines are passed over, and so is a notebook's cell that is not Python."""
    lines = text.split("\n")
    starts = cell_starts(lines) if is_notebook(path) else []
    if not starts:
        return _parse_lines(lines, 0, path)
    body: list[ast.stmt] = []
    for start, end in zip(starts, [*starts[1:], len(lines)]):
        try:
            body += _parse_lines(lines[start:end], start, path).body
        except SyntaxError:
            if any(re.match(r"(class|def) ", line) for line in lines[start:end]):
                raise
    return ast.Module(body, [])


def _parse_lines(lines: list[str], lines_before: int, path: Path) -> ast.Module:
    while True:
        try:
            return ast.parse("\n" * lines_before + "\n".join(lines), str(path))
        except SyntaxError as error:
            index = (error.lineno or 0) - lines_before - 1
            if not (0 <= index < len(lines) and (magic := JUPYTER_LINE.match(lines[index]))):
                raise
            lines[index] = f"{magic[1]}pass"


def compile_definitions(text: str, path: Path, imported: bool = False) -> CodeType:
    """Beside the definitions, it keeps the statements that give a value to a name that an agent may use.

    Nothing says which of an `imported` file's names will be wanted, so all of its plain values are kept.
    """
    statements = _top_level(parse(text, path).body)
    own = {s.name for s in statements if isinstance(s, DEFINITIONS)}
    modules = {name for s in statements if isinstance(s, IMPORTS) for name in _written(s)}
    statements = [s for s in statements if not _is_work(s, own, modules)]
    needed = {PICK, "*", "sys"}
    for s in statements:
        if isinstance(s, ast.ClassDef) or (isinstance(s, ast.FunctionDef) and is_entry(s)):
            needed.add(s.name)
        elif imported and (isinstance(s, DEFINITIONS) or not _read(s) & own):
            needed |= _written(s)
    uses = [(_written(s), _read(s)) for s in statements]
    while more := {name for written, read in uses if written & needed for name in read} - needed:
        needed |= more

    body: list[ast.stmt] = []
    for statement, (written, _) in zip(statements, uses):
        if isinstance(statement, ast.ImportFrom) and statement.module == "__future__":
            body.insert(0, statement)
        elif written & needed or isinstance(statement, DEFINITIONS):
            body += [_guarded(part) for part in _parts(statement, needed)]
    return compile(ast.fix_missing_locations(ast.Module(body, [])), str(path), "exec")


def _top_level(body: list[ast.stmt]) -> list[ast.stmt]:
    """With those plain assignments of the __main__ block that nothing else makes, since a class may read them."""
    guards = [s for s in body if isinstance(s, ast.If) and "__name__" in _read(s.test)]
    rest = [s for s in body if s not in guards]
    made = {name for s in rest for name in _written(s)}
    inside = (s for guard in guards for s in guard.body if isinstance(s, (ast.Assign, *IMPORTS)))
    return rest + [s for s in inside if not _written(s) & made]


def _is_work(statement: ast.stmt, own: set[str], modules: set[str]) -> bool:
    """Whether it trains, plots or makes an environment, whatever names it writes to."""
    if isinstance(statement, (*DEFINITIONS, *IMPORTS)):
        return False
    calls = [ast.unparse(node.func) for node in _outside_definitions(statement) if isinstance(node, ast.Call)]
    if any(call.endswith((".step", ".mainloop")) or call == "input" for call in calls):
        return True
    if isinstance(statement, ast.Assign):
        return bool(calls) and any(setup_role(name) == "env" for name in _written(statement))
    if isinstance(statement, ast.Expr):
        to_a_library = bool(_written(statement) & modules)
        return to_a_library and not re.match(r"sys\.path\.|.*\.(seed|set\w+)$", calls[0])
    return bool(own & set(calls))


def _outside_definitions(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    if not isinstance(node, (*DEFINITIONS, ast.Lambda)):
        for child in ast.iter_child_nodes(node):
            yield from _outside_definitions(child)


def _written(statement: ast.AST) -> set[str]:
    """The names that it binds, or whose values it may change."""
    names: set[str] = set()
    in_comprehensions: set[str] = set()
    for node in _outside_definitions(statement):
        if isinstance(node, DEFINITIONS):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.comprehension):
            in_comprehensions |= _written(node.target)
        elif isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
            if isinstance(call.func, ast.Attribute):
                names |= _root(call.func)
            elif ast.unparse(call.func) == "setattr" and call.args:
                names |= _root(call.args[0])
        elif isinstance(getattr(node, "ctx", None), ast.Store):
            names |= _root(node)
    return names - in_comprehensions


def _root(node: ast.AST) -> set[str]:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return {node.id} if isinstance(node, ast.Name) else set()


def _read(node: ast.AST) -> set[str]:
    """The names that it takes from the file, which a function's own variables are not."""
    if isinstance(node, ast.Name):
        return {node.id}
    names = {name for child in ast.iter_child_nodes(node) for name in _read(child)}
    if not isinstance(node, ast.FunctionDef):
        return names
    inside = list(ast.walk(node))
    local = {n.arg for n in inside if isinstance(n, ast.arg)}
    local |= {n.id for n in inside if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    shared = {name for n in inside if isinstance(n, ast.Global) for name in n.names}
    return names - (local - shared - _read(node.args))


def _parts(statement: ast.stmt, needed: set[str]) -> Iterable[ast.stmt]:
    """`import a, b` as two statements, so that one can fail alone."""
    if not isinstance(statement, ast.Import):
        return [statement]
    return [ast.copy_location(ast.Import([alias]), statement) for alias in statement.names if _written(alias) & needed]


def _guarded(statement: ast.stmt) -> ast.stmt:
    names, imported = tuple(sorted(_written(statement))), isinstance(statement, IMPORTS)
    handler = f"{ON_FAILURE}(globals(), {names}, {imported}, __error__)"
    guard = ast.parse(f"try: pass\nexcept (Exception, SystemExit) as __error__: {handler}").body[0]
    assert isinstance(guard, ast.Try)
    guard.body = [statement]
    return guard
