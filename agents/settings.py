"""The settings that several algorithms share."""

from collections.abc import Mapping
from dataclasses import replace

from agents.description import Setting, Value

ALPHA = Setting("alpha", "α", 0.1, "Step size: how far a value moves toward its target.")
GAMMA = Setting("gamma", "γ", 0.9, "Discount: what a reward one step later is worth now.")
EPSILON = Setting("epsilon", "ε", 0.1, "Exploration: the chance of a random action (not of the greedy one).")
LAMBDA = Setting("lambda", "λ", 0.9, "Trace decay: how far back along the path an error reaches.")
TRACE = Setting(
    "trace",
    "trace",
    "accumulating",
    "On a visit, accumulating adds 1. replacing sets 1 and clears the state's other actions (the book's \"replacing "
    'traces with clearing"). replacing-keep only sets 1 (the book\'s "replacing").',
    choices=("accumulating", "replacing", "replacing-keep"),
)
INITIAL_Q = Setting(
    "initial-q", "Q₀", 0.0, "Every value before learning. A high one draws the agent to what is untried.",
    low=-1e9, high=1e9, live=False,
)  # fmt: skip
INITIAL_V = replace(INITIAL_Q, name="initial-v", symbol="V₀", help="Every value before learning.")
MAX_STEPS = Setting(
    "max-steps", "max steps", 0, "Cut an episode off after this many steps; 0 means 100 × states, at least 10,000.",
    high=1e9, live=False,
)  # fmt: skip
EPSILON_DECAY = Setting("epsilon-decay", "ε decay", 1.0, "After each episode, ε is multiplied by this.", advanced=True)
EPSILON_MIN = Setting("epsilon-min", "least ε", 0.0, "The decay of ε stops here.", advanced=True)
EXPLORE = Setting(
    "explore", "explore", "epsilon-greedy", "softmax draws actions in proportion to exp(Q / T), and ignores ε.",
    choices=("epsilon-greedy", "softmax"), advanced=True,
)  # fmt: skip
TEMPERATURE = Setting(
    "temperature", "T", 1.0, "The T of softmax: high is nearly random, and 0 is greedy.", high=1e9, advanced=True
)
STEP_SIZE = Setting(
    "step-size", "step size", "constant", "constant uses α. average uses 1 / the number of visits.",
    choices=("constant", "average"), live=False, advanced=True,
)  # fmt: skip
# A setting → another, and the value that it must have for the first to count.
COUNTS_ONLY_WITH = {
    ALPHA.name: (STEP_SIZE.name, "constant"),
    TEMPERATURE.name: (EXPLORE.name, "softmax"),
    **dict.fromkeys((EPSILON.name, EPSILON_DECAY.name, EPSILON_MIN.name), (EXPLORE.name, "epsilon-greedy")),
}


def explores_by_softmax(settings: Mapping[str, Value]) -> bool:
    return settings.get(EXPLORE.name) == "softmax"


def averages(settings: Mapping[str, Value]) -> bool:
    return settings.get(STEP_SIZE.name) == "average"


def is_ignored(name: str, settings: Mapping[str, Value]) -> bool:
    """Whether another setting leaves this one with no effect."""
    return (name == ALPHA.name and averages(settings)) or (name == EPSILON.name and explores_by_softmax(settings))
