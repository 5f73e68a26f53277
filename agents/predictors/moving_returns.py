"""How far an episode's λ-returns have moved, as its values are updated one visit after another.

Working every return out afresh would take the square of the episode's length. This takes length × log(length).
"""

from collections import defaultdict
from itertools import accumulate, repeat
from operator import mul


class MovingReturns:
    """G at step t holds V of the state at each later step k, with the weight γ(1−λ)·(γλ)^(k−t−1).

    So a state whose value has moved adds one term to the returns before its next visit, and that term fades by γλ a
    step. The terms are kept in a Fenwick tree, in which node i sums the steps from i to just before i + (i & −i).
    """

    def __init__(self, states: list[int], gamma: float, lambda_: float, terminal: bool) -> None:
        self.states, self.end = states, len(states) - 1
        self.fade = list(accumulate(repeat(gamma * lambda_, self.end), mul, initial=1.0))
        self.next_visit = [0] * len(states)  # 0 for none
        self.weight = [0.0] * len(states)  # of a visit together with its state's later ones
        latest: dict[int, int] = {}
        for k in range(self.end, -1, -1):
            self.weight[k] = gamma * (1 - lambda_) if k < self.end else 0.0 if terminal else gamma
            if following := latest.get(states[k], 0):
                self.next_visit[k] = following
                self.weight[k] += self.fade[following - k] * self.weight[following]
            latest[states[k]] = k
        self.moves: dict[int, float] = defaultdict(float)
        self.tree = [0.0] * len(states)

    def shift(self, t: int) -> float:
        """What the updates so far have added to the return of step t. Steps are asked for in order."""
        total, node = 0.0, t + 1
        if visit := self.next_visit[t]:  # this step's own state has left the tree, until it moves again
            total = self.fade[visit - node] * self.weight[visit] * self.moves[self.states[t]]
        while node <= self.end:
            total += self.fade[node - t - 1] * self.tree[node]
            node += node & -node
        return total

    def moved(self, t: int, change: float) -> None:
        """The value of step t's state has changed by this much."""
        self.moves[self.states[t]] += change
        node = visit = self.next_visit[t]
        term = self.moves[self.states[t]] * self.weight[visit]
        while node > t:
            self.tree[node] += self.fade[visit - node] * term
            node -= node & -node
