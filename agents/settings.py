"""The settings that several algorithms share."""

from dataclasses import replace

from agents.description import Setting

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
