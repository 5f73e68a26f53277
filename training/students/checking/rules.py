"""Each algorithm's update as a rule that the search can vary, in every form that is right.

A predictor is a learner with one action. tests/test_rules.py holds each rule to the built-in agent of its name.
"""

from collections.abc import Mapping
from functools import cache
from itertools import product
from textwrap import dedent, indent
from typing import NamedTuple

from training.students.checking.formula import Rule, rule_of

# Alternatives for a place in a rule. Those with a number for a name give the same values as the first.
Slot = Mapping[str | int, str]


class Form(NamedTuple):
    rule: Rule
    variants: tuple[str, ...]  # how it departs from the plain rule, if it does
    rewordings: int  # in how many places it only words an earlier form otherwise


def toward(target: str, cell: str = "Q[s, a]") -> Slot:
    update = "# the update"
    return {
        "": f"delta = {target} - {cell}\n{cell} = {cell} + alpha * delta  {update}",
        1: f"{cell} = {cell} + alpha * ({target} - {cell})  {update}",
        2: f"{cell} = (1 - alpha) * {cell} + alpha * ({target})  {update}",
    }


STEP_SIZE: Slot = {
    "": "",
    "a step size of 1 / visits": "N[s, a] = N[s, a] + 1  # the count\nalpha = 1 / N[s, a]  # the step size",
}
MARK: Slot = {
    "accumulating traces": "E[s, a] = E[s, a] + 1  # the trace's mark",
    "replacing traces": "E[s] = 0  # the clearing of the state's traces\nE[s, a] = 1  # the trace's mark",
    "replacing-keep traces": "E[s, a] = 1  # the trace's mark",
    "Dutch traces": "E[s, a] = (1 - alpha) * E[s, a] + 1  # the trace's mark",
}
VISITS: Slot = {"": "if True:", "first visits only": "if first_visit():  # the test for a first visit"}

SARSA, GREEDY = "r + gamma * ahead(Q[s2, a2])", "r + gamma * ahead(max(Q[s2]))"
EXPECTATION: Slot = {
    "": "(1 - eps) * max(Q[s2]) + eps / nA * total(Q[s2])",
    1: "total((eps / nA + (1 - eps) * greedy_share(Q[s2])) * Q[s2])",
    2: "total((eps / nA + (1 - eps) * first_best(Q[s2])) * Q[s2])",
}
CLEAR = "if first:\n    E = 0  # the clearing of the traces: the traces are not cleared between episodes\n"
CREDIT = "Q = Q + alpha * delta * E  # the update\n"
DECAY = "E = gamma * lam * E  # the traces' decay: the traces never decay\n"
CUT = "E = 0  # the cut: the traces are not cut after an action that is not greedy\n"
STEPS = (
    "if first:\n    forget()  # the forgetting: an episode's steps are kept into the next\n"
    "remember(s, a, r)  # the remembering: no step is remembered\n"
)
RETURN = "G = r + gamma * G  # the return"

TRACES = f"{CLEAR}delta = {SARSA} - Q[s, a]\n{{mark}}\n{CREDIT}{DECAY}", {"mark": MARK}
WATKINS: Slot = {
    "": (
        f"delta = {GREEDY} - Q[s, a]\ngreedy = Q[s2, a2] == max(Q[s2])  # the test for the cut\n{{mark}}\n{CREDIT}"
        f"if greedy:\n    {DECAY}if not greedy:\n    {CUT}"
    ),
    "a cut that waits until the action is taken": (
        f"if Q[s, a] != max(Q[s]):  # the test for the cut\n    {CUT}"
        f"delta = {GREEDY} - Q[s, a]\n{{mark}}\n{CREDIT}{DECAY}"
    ),
}
TRUE_ONLINE = f"""
{CLEAR}    q_old = 0  # the clearing of Qold
q = Q[s, a]
next_q = ahead(Q[s2, a2])
delta = r + gamma * next_q - q
{DECAY}
E[s, a] = (1 - alpha) * E[s, a] + 1  # the trace's mark
Q = Q + alpha * (delta + q - q_old) * E  # the update
Q[s, a] = Q[s, a] - alpha * (q - q_old)  # the correction
q_old = next_q  # the keeping of Qold
"""
OLDEST = """
    s, a = oldest()
    G = total(gamma ** k * rewards())  # the return
    G = G + gamma ** n * ahead(Q[s2, a2])  # the look ahead: the return does not look ahead to a value
    {update}
    drop_oldest()  # the forgetting of the oldest step"""
N_STEP: Slot = {
    "": f"for _ in due(n):{OLDEST}",
    "the last updates made newest first": f"""
for _ in due_before_the_end(n):{OLDEST}
if done:
    G = 0
    for s, a, r in backward():
        {RETURN}
        {{update}}""",
}
MONTE_CARLO: Slot = {
    "": f"""
for s, a, r in backward():
    {RETURN}
    returns[t] = G  # the keeping of the return
for s, a, r in forward():
    G = returns[t]  # the reading of the step's return
    {{visits}}
        {{size}}
        {{update}}""",
    1: """
for s, a, r in forward():
    G = total(gamma ** i * later_rewards())  # the return
    {visits}
        {size}
        {update}""",
    "one backward pass": f"""
for s, a, r in backward():
    {RETURN}
    {{visits}}
        {{size}}
        {{update}}""",
}
EPISODES = (
    f"{STEPS}if done:\n    G = 0  # the return's start: the return carries over from the last episode\n    {{passes}}",
    {"passes": MONTE_CARLO, "visits": VISITS, "size": STEP_SIZE, "update": toward("G")},
)
BLEND = "G = r + gamma * ((1 - lam) * next_q + lam * G)  # the λ-return\n    next_q = Q[s, a]"
LAMBDA_RETURN: Slot = {
    "": "for s, a, r in forward():\n    G = lambda_return(gamma, lam)  # the λ-return\n    {update}",
    "returns taken before any update": (
        f"for s, a, r in backward():\n    {BLEND}\n    returns[t] = G\n"
        "for s, a, r in forward():\n    G = returns[t]\n    {update}"
    ),
    "one backward pass": f"for s, a, r in backward():\n    {BLEND}\n    {{update}}",
}
DYNA = """
{update}
Model[s, a] = r, s2, done  # the model's entry: nothing is ever put in the model
{when}
    for _ in times(n):  # the planning: there is no planning
        s, a = remembered()  # the planning's draw
        r, s2, done = Model[s, a]  # the reading of the model
        {update}
"""
PLANS: Slot = {"": "if True:", "no planning on an episode's last step": "if not done:"}
DOUBLE = "heads = coin()\nA, B = tables(heads)\n{size}\n{update}"


def one_step(target: str) -> tuple[str, Mapping[str, Slot]]:
    return "{size}\n{update}", {"size": STEP_SIZE, "update": toward(target)}


LEARNERS: dict[str, tuple[str, Mapping[str, Slot]]] = {
    "q-learning": one_step(GREEDY),
    "sarsa": one_step(SARSA),
    "expected-sarsa": (
        "{size}\n{update}",
        {"size": STEP_SIZE, "update": toward("r + gamma * ahead({mean})"), "mean": EXPECTATION},
    ),
    "sarsa-lambda": TRACES,
    "q-lambda": (f"{CLEAR}{{body}}", {"body": WATKINS, "mark": MARK}),
    "true-online-sarsa-lambda": (TRUE_ONLINE, {}),
    "n-step-sarsa": (f"{STEPS}{{body}}", {"body": N_STEP, "update": toward("G")}),
    "monte-carlo": EPISODES,
    "double-q": (DOUBLE, {"size": {"": ""}, "update": toward("r + gamma * ahead(B[s2, any_best(A[s2])])", "A[s, a]")}),
    "dyna-q": (DYNA, {"when": PLANS, "update": toward(GREEDY)}),
}
PREDICTORS: dict[str, tuple[str, Mapping[str, Slot]]] = {
    "td": one_step(SARSA),
    "td-lambda": (TRACES[0], {"mark": {k: v for k, v in MARK.items() if k != "replacing-keep traces"}}),
    "true-online-td-lambda": (TRUE_ONLINE, {}),
    "n-step-td": LEARNERS["n-step-sarsa"],
    "mc-prediction": EPISODES,
    "lambda-return": (
        f"{STEPS}if done:\n    G = 0\n    next_q = 0\n    {{passes}}",
        {"passes": LAMBDA_RETURN, "update": toward("G")},
    ),
}

# A planner is judged by what it ends with: values that its own rule leaves as they are.
BACKUP: Slot = {"": "total(p * (r + gamma * ahead(V[s2])))", 1: "total(p * r + gamma * p * ahead(V[s2]))"}
PLANNERS: dict[str, tuple[str, Mapping[str, Slot]]] = {
    "value-iteration": ("V = max({backup})", {"backup": BACKUP}),
    "policy-iteration": (
        "pi = argmax({backup})  # the improvement\nV = under({backup}, pi)  # the evaluation",
        {"backup": BACKUP},
    ),
}
GREEDY_POLICY = "pi = argmax({backup})", {"backup": BACKUP}
RULES = LEARNERS | PREDICTORS | PLANNERS


def _filled(template: str, name: str, text: str) -> str:
    lines = []
    for line in template.split("\n"):
        if line.strip() == f"{{{name}}}":
            lines.append(indent(dedent(text), line[: line.index("{")]))
        else:
            lines.append(line.replace(f"{{{name}}}", text))
    return "\n".join(lines)


def _without_idle_tests(rule: Rule) -> Rule:
    """An `if True:` only holds a slot's place."""
    for index, line in enumerate(rule):
        if line.head == ("if", True):
            end = next((i for i in range(index + 1, len(rule)) if rule[i].depth <= line.depth), len(rule))
            inside = (inner._replace(depth=inner.depth - 1) for inner in rule[index + 1 : end])
            return _without_idle_tests((*rule[:index], *inside, *rule[end:]))
    return rule


@cache
def forms_of(name: str, own_next_action: bool = False) -> list[Form]:
    """With `own_next_action`, a′ is whatever the agent chose out of our sight."""
    template, slots = RULES.get(name, GREEDY_POLICY)
    forms = []
    for chosen in product(*(slot.items() for slot in slots.values())):
        text = template
        for slot, (_, option) in zip(slots, chosen):
            text = _filled(text, slot, option)
        if own_next_action and "a2" in text:
            text = f"a2 = any_action()\n{text}"
        labels = [label for label, _ in chosen]
        variants = tuple(label for label in labels if label and isinstance(label, str))
        forms.append(Form(_without_idle_tests(rule_of(text)), variants, sum(isinstance(x, int) for x in labels)))
    return forms
