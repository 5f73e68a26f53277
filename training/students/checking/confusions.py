"""What is mistaken for what: the vocabulary from which the search makes its changes."""

from training.students.checking.formula import (
    Node,
    node_of,
)

# How likely a kind of change is. Of two that give the same numbers, the likelier is named.
COMMON, USUAL, RARE = 1, 2, 3
LOOSE = 4  # it leaves something to chance, and so would fit many other mistakes too

SETTINGS = ("alpha", "gamma", "lam", "eps")
# Names that are mistaken for one another. The first of a row's two lists is always at hand; the second, if the rule
# has the name in front of it.
ALIKE: tuple[tuple[tuple[str, ...], dict[str, tuple[str, ...]]], ...] = (
    (("s", "s2"), {"remember": ("real_s",), "Model": ("real_s", "real_s2"), "Q": ("last_s",)}),
    (("a", "a2"), {"Model": ("real_a",), "remember": ("real_a",), "Q": ("last_a",)}),
    (("r",), {"Model": ("real_r",), "remember": ("real_r",), "Q": ("last_r",), "G": ("G",), "delta": ("delta",)}),
    (("done",), {"first": ("first",)}),
    ((), {"A": ("A", "B", "Q1", "Q2")}),
    ((), {"E": ("Q", "E")}),
    ((), {"oldest": ("n", "k"), "backward": ("t", "k")}),
)
SHORT = "an episode of fewer than n steps gets no update"
REDUCTIONS = ("max", "min", "mean", "total", "argmax")
LOOKS_AHEAD = {
    node_of("Q[s2, a2]"): "that is Sarsa's target",
    node_of("max(Q[s2])"): "that is Q-learning's target",
    node_of("expected(Q[s2])"): "that is Expected Sarsa's target",
}
# A function → others that take its place, and what that means if the names do not say.
INSTEAD: dict[str, dict[str, str]] = {
    "ahead": {
        "past_the_end": "it looks ahead past the end of the episode, where the target is r alone",
        "at_the_end": "the test for the episode's end is the wrong way round",
    },
    "max": {
        "sum_of_best": "each of several best actions is given the whole greedy share",
        "largest_in_table": "the maximum is taken over the whole table, and not over one state's actions",
        "last_of": "",
        "first_of": "",
    },
    "total": {
        "last_of": "only the last term of the sum is kept, as with = for +=",
        "first_of": "only the first term of the sum is used",
        "running_total": "the sum is not set back to 0 for each action",
        "all_but_best": "the best action is left out of the sum",
    },
    "argmax": {"argmin": ""},
    "any_best": {"argmin": "", "max": ""},
    "due": {
        "due_not_at_the_end": "the steps that still wait at the end of an episode are never updated",
        "due_in_a_long_one": SHORT,
        "due_once": "at the end of an episode, only the oldest waiting step is updated",
    },
    "oldest": {"newest": "the newest step is updated, and not the one n steps back"},
    "drop_oldest": {
        "drop_newest": "the newest step is forgotten, and not the oldest",
        "forget": "all steps are forgotten after one update",
    },
    "rewards": {
        "rewards_reversed": "the rewards are discounted in reverse order",
        "rewards_but_the_last": "the last reward is left out",
        "rewards_but_the_first": "the first reward is left out",
    },
    "backward": {
        "forward": "the return is added up from the first step, and not from the last",
        "backward_but_the_first": "the episode's first step is left out",
        "backward_but_the_last": "the episode's last step is left out",
    },
    "first_visit": {
        "last_visit": "each last visit is taken for the first, as a set of seen states does on a backward pass",
        "first_visit_to_the_state": "a visit counts as first by its state, and not by its state and action",
    },
    "forward": {
        "forward_but_the_last": "the episode's last step is left out",
        "forward_but_the_first": "the episode's first step is left out",
        "forward_until_a_revisit": "it stops at the first revisit, as with break for continue",
    },
    "later_rewards": {
        "rewards": "every step is given the whole episode's return",
        "rewards_after": "a step's own reward is left out of its return",
    },
    "greedy_share": {"each_best": "each of several best actions is given the whole greedy share"},
    "remembered": {"any_pair": "planning also draws pairs that were never tried"},
}
# Whole terms that are written in place of others.
MISREAD: dict[Node, dict[Node, str]] = {
    node_of("r + gamma * G"): {node_of("G + gamma ** t * r"): "rewards are discounted from the start of the episode"},
    node_of("max(Q[s2])"): {node_of("Q[s2, argmax(Q[s])]"): "the best action is that of s, and not of s′"},
    node_of("Q[s2, a2]"): {node_of("Q[s2, any_action()]"): "it learns from another a′ than the one that is taken"},
    "nA": {
        "nS": "the number of states stands where |A| belongs",
        node_of("nS + 1"): "the number of states stands where |A| belongs",
    },
}
# A draw → what it may be fixed to. The right rule fits such an agent too, so these are looked for even then.
NO_CHANCE: dict[str, dict[Node, str]] = {
    "coin": {True: "only the first table is ever updated", False: "only the second table is ever updated"},
    "remembered": {
        node_of("real_s, real_a"): "planning only repeats the real step",
        ("any_latest",): "the model keeps only the latest action of each state",
        ("any_of_this_state",): "planning draws only from the state that the agent is in",
        ("first_remembered",): "planning always draws the first pair in the model",
        ("last_remembered",): "planning always draws the newest pair in the model",
    },
    "any_action": {
        node_of("argmax(Q[s2])"): "max Q(s′,·) stands where Q(s′,a′) belongs: that is Q-learning's target",
        node_of("argmin(Q[s2])"): "min Q(s′,·) stands where Q(s′,a′) belongs",
        "a": "a stands where a′ belongs",
    },
}
