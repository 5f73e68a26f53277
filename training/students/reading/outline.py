"""For a file that we cannot call: what is in it, and the lines of an adapter, filled in as far as its names allow."""

import ast
import re
from collections.abc import Iterator

from training.students.reading import names
from training.students.reading.names import TABLES, named_like, role_in, setup_role, step_role

OURS = {
    "alpha": "alpha", "gamma": "gamma", "epsilon": "epsilon", "lambda": "lambda_", "n": "n",
    "planning-steps": "planning_steps", "n-states": "n_states", "n-actions": "n_actions",
    "env": "env", "actions": "list(range(n_actions))", "states": "list(range(n_states))",
}  # fmt: skip
STEP = {"s": "s", "a": "a", "r": "r", "s2": "s_", "a2": "a_", "done": "done"}
KEPT = ("alpha", "gamma", "epsilon")
FILL_IN = "  # fill in each ..."
TO_WRITE = "raise NotImplementedError  # "


def _functions(node: ast.Module | ast.ClassDef) -> dict[str, ast.FunctionDef]:
    return {part.name: part for part in node.body if isinstance(part, ast.FunctionDef)}


def _parameters(function: ast.FunctionDef) -> list[str]:
    return [parameter.arg for parameter in function.args.args if parameter.arg != "self"]


def contents(tree: ast.Module) -> list[str]:
    def signature(function: ast.FunctionDef) -> str:
        return f"{function.name}({', '.join(_parameters(function))})"

    classes = (node for node in tree.body if isinstance(node, ast.ClassDef))
    lines = [f"class {node.name}: {', '.join(map(signature, _functions(node).values()))}" for node in classes]
    return [line[:300] for line in (*lines, *map(signature, _functions(tree).values()))][:20]


def adapter_for(tree: ast.Module, owner: str = "") -> str:
    classes = [node for node in tree.body if isinstance(node, ast.ClassDef) and node.name != "Adapter"]
    named = [node for node in classes if node.name == owner and _step_methods(names.UPDATE, _functions(node))]
    if not named and (update := _update_in_a_loop(tree)):
        return _around_lines(update)
    agents = named or [node for node in classes if not {"reset", "step"} <= _functions(node).keys()]
    if not agents:
        return _around_lines([])
    return _around_class(
        max(agents, key=lambda node: len(named_like((*names.CHOOSE, *names.UPDATE), _functions(node))))
    )


def _text(
    settings: list[str], made: list[str], choose: list[str], learn_parameters: str, learn: list[str], table: str = ""
) -> str:
    methods = {
        f"__init__(self, {', '.join(dict.fromkeys(['n_states', 'n_actions', *KEPT, *settings]))})": made,
        "choose_action(self, s)": choose,
        f"learn(self, {learn_parameters})": learn,
    }
    parts = [f"    def {head}:\n" + "".join(f"        {line}\n" for line in body) for head, body in methods.items()]
    if table:
        parts.append(f"    @property\n    def q_table(self):\n        return {table}\n")
    return "class Adapter:\n" + "\n".join(parts) + "\n\nAGENT = Adapter"


def _step_roles(parameters: list[str]) -> dict[str, str]:
    return {name: role for name, role in names.step_roles(parameters).items() if role in STEP}


def _step_methods(patterns: tuple[str, ...], functions: dict[str, ast.FunctionDef]) -> list[str]:
    takes_a_step = (name for name, f in functions.items() if _step_roles(_parameters(f)) or len(_parameters(f)) > 2)
    return named_like(patterns, takes_a_step)


def _around_class(node: ast.ClassDef) -> str:
    functions = _functions(node)

    def call(function: ast.FunctionDef, known: dict[str, str], prefix: str) -> str:
        parameters = _parameters(function)
        required = parameters[: len(parameters) - len(function.args.defaults)]
        arguments = [f"{name}={known.get(name, '...')}" for name in parameters if name in known or name in required]
        return f"{prefix}({', '.join(arguments)})" + (FILL_IN if set(required) - known.keys() else "")

    def method(patterns: tuple[str, ...], prefix: str, what: str) -> list[str]:
        if not (found := _step_methods(patterns, functions)):
            return [f"{TO_WRITE}{what}"]
        step = {name: STEP[role] for name, role in _step_roles(_parameters(functions[found[0]])).items()}
        step |= {name: f"self.{name}" for name in _parameters(functions[found[0]]) if name in KEPT}
        return [call(functions[found[0]], step, f"{prefix}self.agent.{found[0]}")]

    made, ours = f"self.agent = {node.name}()", {}
    if "__init__" in functions:
        ours = {name: OURS[role] for name in _parameters(functions["__init__"]) if (role := setup_role(name)) in OURS}
        made = call(functions["__init__"], ours, f"self.agent = {node.name}")
    stored = [n.attr for n in ast.walk(node) if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store)]
    table = next(
        (f"self.agent.{name}" for name in stored if role_in(TABLES, name) == "Q"),
        f"...{FILL_IN}, so that [s][a] is a value",
    )
    choose = method(names.CHOOSE, "return ", "return the action that self.agent chooses in s")
    learn = method(names.UPDATE, "", "have self.agent learn from this step")
    return _text(
        [name for name in ours.values() if name.isidentifier()],
        [made, "self.alpha, self.gamma, self.epsilon = alpha, gamma, epsilon"],
        choose,
        "s, a, r, s_, a_, done",
        learn,
        table,
    )


def _tables_written(statement: ast.AST) -> list[str]:
    cells = (
        node for node in ast.walk(statement) if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)
    )
    tables = (ast.unparse(cell).partition("[")[0].removesuffix(".loc") for cell in cells)
    return [table for table in tables if role_in(TABLES, table.rpartition(".")[2])]


def _update_in_a_loop(tree: ast.Module) -> list[ast.stmt]:
    """The lines of the innermost training loop, from its step to its last write to a table."""
    for loop in reversed([node for node in ast.walk(tree) if isinstance(node, ast.For | ast.While)]):
        steps = [i for i, s in enumerate(loop.body) if isinstance(s, ast.Assign) and "step(" in ast.unparse(s.value)]
        after = loop.body[steps[0] + 1 :] if steps else []
        if writes := [i for i, statement in enumerate(after) if _tables_written(statement)]:
            return list(_needed(after[: writes[-1] + 1]))[::-1]
    return []


def _names(statement: ast.AST, context: type) -> list[str]:
    nodes = (node for node in ast.walk(statement) if isinstance(node, ast.Name) and isinstance(node.ctx, context))
    return [node.id for node in sorted(nodes, key=lambda node: (node.lineno, node.col_offset))]


def _needed(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    """From the last back, those that the tables depend on. What the step consists of, we pass."""
    wanted: set[str] = set()
    for statement in reversed(statements):
        if _tables_written(statement) or any(
            (name in wanted and not step_role(name)) or "best" in name for name in _names(statement, ast.Store)
        ):
            wanted.update(_names(statement, ast.Load))
            yield statement


def _around_lines(statements: list[ast.stmt]) -> str:
    lines = [line for statement in statements for line in ast.unparse(statement).split("\n")]
    tables = list(dict.fromkeys(table for statement in statements for table in _tables_written(statement))) or ["Q"]
    held = [table if table.startswith("self.") else f"self.{table.rpartition('.')[2]}" for table in tables]
    for table, own in zip(tables, held):
        lines = [line.replace(table, own) for line in lines] if "." in table else lines
    made_there = {name for s in statements for name in _names(s, ast.Store)}
    free = [
        name for name in dict.fromkeys(n for s in statements for n in _names(s, ast.Load)) if name not in made_there
    ]
    theirs = {role: name for name, role in _step_roles(free).items()}
    settings = {name: OURS[role] for name in free if (role := setup_role(name)) in OURS and name not in theirs.values()}
    attributes = (name for line in lines for name in re.findall(r"self\.(\w+)", line))
    on_self = {name: OURS[role] for name in attributes if (role := setup_role(name)) in OURS}
    made = [
        f"{own} = np.zeros({'n_states' if role_in(TABLES, own[5:]) == 'V' else '(n_states, n_actions)'})"
        for own in held
    ]
    made += [f"self.{name} = {value}" for name, value in ({"epsilon": "epsilon"} | settings | on_self).items()]
    prelude = [f"{table} = {own}" for table, own in zip(tables, held) if "." not in table]
    prelude += [f"{name} = self.{name}" for name in settings]
    parameters = ", ".join(
        theirs.get(role, ours) for role, ours in STEP.items() if role != "a2" or role in theirs or not lines
    )
    learn = [*prelude, *(lines or [f"{TO_WRITE}your lines that update Q after one step"])]
    choose = [f"{TO_WRITE}your lines that choose an action from {held[0]}[s]"]
    return "import numpy as np\n\n\n" + _text(
        [v for v in (settings | on_self).values() if v.isidentifier()], made, choose, parameters, learn
    )
