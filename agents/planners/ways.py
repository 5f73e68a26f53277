"""Which states can lead to which, leaving the chances aside."""

from collections.abc import Iterable

import numpy as np

from worlds.finite import RESTART, World


class Ways:
    """A graph of some of a world's pairs. A pair is the number s × actions + a.

    Two nodes follow the states: a restart, whose one pair leads to every start, and the end of the episode.
    """

    def __init__(self, world: World, pairs: np.ndarray) -> None:
        self.actions, self.restart, self.end = len(world.actions), world.size, world.size + 1
        self.entries = entries = world.entries(pairs)
        self.pair = entries.s * self.actions + entries.a  # of each entry
        self.node = np.where(entries.terminal, self.end, np.where(entries.to == RESTART, self.restart, entries.to))
        self.restart_pair = self.restart * self.actions
        pair = np.concatenate((self.pair, np.full(len(world.starts), self.restart_pair)))
        node = np.concatenate((self.node, world.starts))
        self._into = pair[np.argsort(node, kind="stable")].tolist()
        self._first = [0, *np.bincount(node, minlength=self.end + 1).cumsum().tolist()]

    def pairs(self, entries: np.ndarray | None = None) -> set[int]:
        """Those that have one of these entries; or else all, the restart's included."""
        return {*self.pair.tolist(), self.restart_pair} if entries is None else set(self.pair[entries].tolist())

    def states_of(self, pairs: set[int]) -> set[int]:
        return {pair // self.actions for pair in pairs} - {self.restart}

    def into(self, node: int) -> list[int]:
        """The pairs that may lead to a node."""
        return self._into[self._first[node] : self._first[node + 1]]

    def endless(self, pairs: set[int]) -> set[int]:
        """Those of the pairs with which an agent can be sure never to end the episode, taking no others."""
        pairs = set(pairs)
        left = np.bincount(np.fromiter(pairs, np.intp) // self.actions, minlength=self.end + 1).tolist()
        stranded = [node for node, count in enumerate(left) if not count]
        while stranded:
            for pair in self.into(stranded.pop()):
                if pair in pairs:
                    pairs.remove(pair)
                    left[s := pair // self.actions] -= 1
                    if not left[s]:
                        stranded.append(s)
        return pairs

    def spread(self, steps: dict[int, int], nodes: Iterable[int], first: int, barred: Iterable[int] = ()) -> None:
        """Note in `steps` the fewest moves, with luck, to one of these nodes, which count as `first`.

        Nodes that it holds already are left as they are, and barred pairs are not taken.
        """
        barred, frontier = set(barred), [node for node in dict.fromkeys(nodes) if node not in steps]
        steps.update(dict.fromkeys(frontier, first))
        for node in frontier:  # which grows on the way, as a queue
            for pair in self.into(node):
                if (s := pair // self.actions) not in steps and pair not in barred:
                    steps[s] = steps[node] + 1
                    frontier.append(s)
