"""The names that people give to the parts of an agent. A pattern is matched in lower case, without underscores."""

import ast
import re
from collections.abc import Iterable, Mapping
from functools import cache

_COUNT = "(n|num|nb|no|number|numberof|numof|total)"
_SIZE = "(n|num|nums|count|dim|dims|size|len|number)"
_STATE, _ACTION = "(state|obs|observation)", "(action|act)"
_EPSILON = "(epsilon|eps|epsilion|epislon|epilson|exploration|explore|exp|exploring)"
_WHICH = "(prev|previous|last|old|cur|curr|current|this|chosen|next|new|nxt|succ|successor|n)?"
_MARK = r"(next|new|old|prev|prime|dash|p|t|tp|plus|idx|index|id|key|taken|\d)*"

# What a constructor, a function or a configuration may ask for. The first role that matches is taken.
SETUP = {
    "alpha": "alfa|α|lrate|learn(ing)?(rate|factor)|stepsize|eta|"
    "(init(ial)?|max|min|learningrate)?(alpha|lr)(0|start|init)?",
    "gamma": "gamma|gama|γ|discount(ing)?(factor|rate)?(gamma)?|rewarddecay|rewarddiscount|decaygamma|df",
    "epsilon": (
        f"ε|egreedy?|(start|starting|init|initial|max)?{_EPSILON}"
        "(greedy|rate|prob|probability|proba|0|start|init|initial|max)?"
    ),
    "epsilon-end": f"(final|end|min|minimum){_EPSILON}(rate)?|{_EPSILON}(rate)?(final|end|min)",
    "epsilon-decay": f"{_EPSILON}(rate)?(decay|dec)(rate|factor|steps)?",
    "lambda": "lambda(decay|val|value|param|factor|coef)?|λ|lam|lamb|lambd|lamda|lmbda|lmbd|lmda|tracedecay(rate)?",
    "planning-steps": f"{_COUNT}?(plan(ning)?|dyna)(steps?|n|updates|times|iterations)?",
    "n": "n|nsteps?",
    "trace": "trace",
    "initial-q": "init(ial)?(q|v|value|qvalue)|(q|v)(0|init|initial)",
    "n-states": f"ns|{_COUNT}{_STATE}s?|{_STATE}s?(space)?{_SIZE}|s(size|dim)",
    "n-actions": f"na|{_COUNT}{_ACTION}s?|{_ACTION}s?(space)?{_SIZE}|a(size|dim)",
    "states": f"(all)?states|{_STATE}s?(space|list|set)",
    "actions": f"(get)?(all|legal|valid|possible|available)?{_ACTION}(s|s?space|s?list|s?set|s?fn|s?func)",
    "rows": f"{_COUNT}?rows?|(grid|maze|world)?(height|h)",
    "cols": f"{_COUNT}?col(umn)?s?|(grid|maze|world)?(width|w)",
    "side": "(grid|maze|world|board)?size",
    "shape": "(grid|maze|world|state)?shape|dims|dimensions",
    "env": "env|environment|mdp|world|gridworld|unwrapped",
    "config": "cfg|conf|config|args|opts|options|(hyper|h)?param(eter)?s|settings|(agent)?(init)?info",
    "model": "p|transitions?(model|probs|table|probabilities)?|dynamics",
    "policy": "(init|initial|start)?(policy|pi)",
    "theta": r"theta|θ|precision|\w*(tol|tolerance|thresh|threshold|policyth)|th",
    "most-sweeps": f"(max|{_COUNT})?(iter|iters|iteration|iterations|sweeps)",
    "seed": "(random)?seed",
    "generator": "rng|nprandom|randgenerator",
}
# What a step may be passed as. Of two states or two actions, the one that is not called "next" comes first.
STEP = {
    "s": f"{_WHICH}(s|st|state|obs|ob|observation|pos|position){_MARK}",
    "a": f"{_WHICH}(a|at|act|action|move){_MARK}",
    "r": f"{_WHICH}(r|rt|rew|rwd|reward){_MARK}",
    "done": (
        "(is|episode|game|next|nextstate|nextis)?"
        "(d|done|terminal|terminated|terminate|term|finish|finished|end|ended|over|final)(state|flag)?"
    ),
    "going": "mask|(not|non)(done|terminal|terminated)|alive|cont|continues?|continuing",
    "truncated": "truncated|trunc",
    "episode": "episode|trajectory|history|rollout|episode(data|history|memory|steps|buffer)",
    "transition": "transition|experience|sample",
    "time": "t|time|timestep|step|(i|n|num|current)episode|episode(num|number|index|idx|count)|ep",
    "all-rewards": "rewards",
}
NEXT = re.compile(r"next|new|nxt|succ|prime|dash|_$|^n[sa]$", re.IGNORECASE)
TABLES = {
    "Q": "q(table|tab|s?a|values?|vals?|matrix|func|function|dict|map|s)?|(state)?actionvalues?|table",
    "Q1": "q(table|values)?(1|a|one)(table|values)?",
    "Q2": "q(table|values)?(2|b|two)(table|values)?",
    "V": "v(table|s|values?|func|function)?|(state)?values?(table|function)?",
    "E": "(e|z|el|elig|eligibility|eligibilities)(table|traces?|values|matrix)?|traces?(table)?",
}
# Methods and functions, each list from the likeliest name down.
CHOOSE = (
    "(choose|select|pick|take|sample)(an|next)?action(s?(based|given|from|for|with)\\w*)?",
    f"(get|choose|select)?({_EPSILON}|e)greedy(action|policy|selection|choice|actionselection)?",
    "(get|next|decide|make)(next)?action|act|choose|sample|select|action(selection)?",
    "(behaviou?r)?policy|step|predict|move|agentstart",
)
UPDATE = (
    "learn",
    r"update|agentstep|step|observe\w*|train(step)?|backup",
    r"\w*(learn|update|sarsa|td|backup)\w*",
    r"(store|remember|record|add|append|save)(transition|step|experience|sample|memory)?",
)
BEGIN = (r"(on)?(begin|start|new|reset|init)episode|(on)?episode(begin|start|reset)", r"(reset|clear|zero|init)\w*")
END = (r"(on)?(end|finish)(of)?episode|(on)?episode(end|done|finished)|learn|update\w*",)
AFTER_UPDATE = (
    r"(update|learn|add|addto|store|feed)?model(update|learn\w*)?",
    r"(do|run|q)?plan(ning)?(steps?|update)?",
)
GETTER, SETTER = ("(get)?(q|v)(value|val)?",), ("set(q|v)(value|val)?",)
PLAN = (r"\w*(value|policy)(iter|iteration)\w*|vi|pi", "solve|plan|run|train|fit|iterate")
IMPROVE = "policyimprove(ment)?"  # which in some courses is the whole of policy iteration
GLUE = ("agent_init", "agent_start", "agent_step", "agent_end")  # RL-Glue's, which go together
LAST_ACTION = "(prev|previous|last|past|old|current)?(action|a)"
# Which algorithm a class's name speaks of. The first that matches is taken.
ALGORITHMS = {
    "policy-iteration": "policy(iter|improve)|^pi$",
    "value-iteration": "valueiter|^vi$",
    "true-online-sarsa-lambda": "trueonlinesarsa",
    "true-online-td-lambda": "trueonline",
    "double-q": "double",
    "dyna-q": "dyna",
    "expected-sarsa": "exp(ected)?sarsa",
    "n-step-td": "(n|multi)steptd",
    "n-step-sarsa": "(n|multi)step|sarsan$",
    "sarsa-lambda": "sarsa(lam|trace|elig)",
    "q-lambda": "watkins|q(learning)?(lam|trace)",
    "td-lambda": "tdlam",
    "lambda-return": "lambdareturn",
    "sarsa": "sarsa",
    "q-learning": "qlearn|^q(agent|table|update)|^updateq$",
    "mc-prediction": "(mc|montecarlo).*(predict|eval)",
    "monte-carlo": "^mc|montecarlo",
    "td": "^td",
}


def plain(name: str) -> str:
    return name.replace("_", "").lower()


def matches(pattern: str, name: str) -> bool:
    return bool(re.fullmatch(pattern, plain(name)))


def role_in(table: Mapping[str, str], name: str) -> str | None:
    return next((role for role, pattern in table.items() if matches(pattern, name)), None)


@cache
def setup_role(name: str) -> str | None:
    return role_in(SETUP, name)


def step_role(name: str) -> str | None:
    return None if name in ("nS", "nA") else role_in(STEP, name)  # ns and na are the next state and action


def step_roles(names: Iterable[str]) -> dict[str, str]:
    """Those of these that name a part of a step."""
    roles = {name: role for name in names if (role := step_role(name))}
    for role in ("s", "a"):
        alike = sorted((name for name in roles if roles[name] == role), key=lambda name: bool(NEXT.search(name)))
        roles |= dict.fromkeys(alike[1:2], f"{role}2")
    return roles


def named_like(patterns: Iterable[str], names: Iterable[str]) -> list[str]:
    names = list(names)
    return list(dict.fromkeys(name for pattern in patterns for name in names if matches(pattern, name)))


def algorithm_in(name: str) -> str | None:
    return next((algorithm for algorithm, pattern in ALGORITHMS.items() if re.search(pattern, plain(name))), None)


def is_entry(function: ast.FunctionDef) -> bool:
    """Whether we may call this function of a file's own accord."""
    takes_a_model = any(setup_role(parameter.arg) == "model" for parameter in function.args.args)
    return takes_a_model or bool(named_like((*CHOOSE, *UPDATE, *BEGIN, PLAN[0], IMPROVE), [function.name]))
