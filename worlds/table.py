"""A world given by its table of outcomes alone, with no map behind it."""

from bisect import bisect
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import accumulate
from math import log
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from worlds.errors import InputError
from worlds.finite import Entries, Feature, Key, Outcome, Random, Result, World
from worlds.names import gist, suggestion
from worlds.tabletext import table_text

MAX_STATES = 65_536
MAX_ACTIONS = 128
ROUNDING = 1e-9  # how far from 1 the chances of a stored list may add up
SMALLEST_DRAW = 2.0**-53  # stands in for a draw of 0, which has no normal quantile
normal_quantile = NormalDist().inv_cdf


class Pairs(NamedTuple):
    """The actions that states have, as columns, in order of state and then of action."""

    s: np.ndarray
    a: np.ndarray
    leads_to: np.ndarray  # the number of a list of outcomes, which pairs may share
    bonus: np.ndarray  # added to each reward in that list


class Lists(NamedTuple):
    """Lists of outcomes, end to end. `lengths` has an entry for each list, and the others one for each outcome."""

    lengths: np.ndarray
    chance: np.ndarray
    to: np.ndarray
    reward: np.ndarray
    terminal: np.ndarray
    noise: np.ndarray


class Captions(NamedTuple):
    """Words for a table's picture. `World` says what each is."""

    symbols: tuple[str, ...] = ()
    action_noun: str = "action"
    landmarks: tuple[str, ...] = ()


NO_CAPTIONS = Captions()

# A list as one step reads it: the chances' running sums but the last, the results, and their noise if any has some.
Lottery = tuple[list[float], list[Result], list[float] | None]
# A pair's result if that is certain, then its list's lottery, and its bonus.
Draw = tuple[Result | None, list[float], list[Result], list[float] | None, float]


@dataclass(frozen=True, eq=False, repr=False)
class OutcomeTable(World):
    """Named states, each with its own actions. Two are equal if their tables are, whatever their name and features."""

    kind = "table"

    name: str
    state_names: tuple[str, ...]
    action_names: tuple[str, ...]
    pairs: Pairs
    lists: Lists
    weighted_starts: tuple[tuple[int, float], ...]
    discount: float | None = None
    state_features: tuple[Feature, ...] = ()
    captions: Captions = NO_CAPTIONS

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return OutcomeTable, tuple(getattr(self, field.name) for field in fields(self))  # without what is worked out

    def __repr__(self) -> str:
        return f"<OutcomeTable {self.name}: {self.size:,} states, {len(self.actions)} actions>"

    def __hash__(self) -> int:
        return hash((self.size, self.action_names, len(self.pairs.s)))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, OutcomeTable):
            return NotImplemented
        if self is other:
            return True
        if (self.layout, self.weighted_starts, self.gamma) != (other.layout, other.weighted_starts, other.gamma):
            return False
        if all(map(np.array_equal, (*self.pairs, *self.lists), (*other.pairs, *other.lists))):
            return True
        return all(map(np.array_equal, self.spelled_out(self.offered), other.spelled_out(other.offered)))

    # Names

    @property
    def size(self) -> int:
        return len(self.state_names)

    @property
    def actions(self) -> Sequence[str]:
        return self.action_names

    @property
    def symbols(self) -> Sequence[str]:
        return self.captions.symbols or self.action_names

    @property
    def action_noun(self) -> str:
        return self.captions.action_noun

    @property
    def landmarks(self) -> Sequence[str]:
        return self.captions.landmarks

    @property
    def gamma(self) -> float | None:
        return self.discount

    @property
    def features(self) -> Sequence[Feature]:
        return self.state_features

    @cached_property
    def starts(self) -> list[int]:
        return [s for s, _ in self.weighted_starts]

    @cached_property
    def start_weights(self) -> Sequence[float]:
        return [weight for _, weight in self.weighted_starts]

    def label(self, s: int) -> str:
        return self.state_names[s]

    def key(self, s: int) -> Key:
        return (self.state_names[s],)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: s for s, name in enumerate(self.state_names)}

    def state_with(self, key: Key) -> int | None:
        return self._numbers.get(str(key[0])) if len(key) == 1 else None

    def read_key(self, text: str) -> Key:
        if text in self._numbers:
            return (text,)
        wanted = gist(text)
        for name in self.state_names:
            if gist(name) == wanted:
                return (name,)
        raise InputError(f"There is no state called {text[:30]}. {suggestion(text, self.state_names)}")

    def numbered_like(self, other: World) -> bool:
        return isinstance(other, OutcomeTable) and self.state_names == other.state_names

    @cached_property
    def layout(self) -> Hashable:
        return self.state_names, self.action_names, np.packbits(self.offered).tobytes()

    @cached_property
    def text(self) -> str:
        """The table form that reads back as this world. Raises InputError if that would be too large to read."""
        return table_text(self)

    def to_plain(self) -> Mapping[str, object]:
        return {
            "states": list(self.state_names),
            "actions": list(self.action_names),
            **self.pairs._asdict(),
            **self.lists._asdict(),
            "terminal": self.lists.terminal.astype(np.uint8),
            "starts": np.array(self.starts),
            "start_weights": np.array(self.start_weights),
            **({} if self.gamma is None else {"gamma": self.gamma}),
            "feature_names": [feature.name for feature in self.features],
            "feature_labels": [list(feature.labels) for feature in self.features],
            "feature_values": np.array([value for feature in self.features for value in feature.of_state], np.int32),
            "upward_features": [feature.name for feature in self.features if feature.upward],
            "symbols": list(self.captions.symbols),
            "action_noun": self.action_noun,
            "landmarks": list(self.landmarks),
        }

    # The table

    @cached_property
    def offered(self) -> np.ndarray:
        offered = np.zeros((self.size, len(self.actions)), bool)
        offered[self.pairs.s, self.pairs.a] = True
        return offered

    @cached_property
    def _first_pair(self) -> list[int]:
        return np.searchsorted(self.pairs.s, np.arange(self.size + 1)).tolist()

    @cached_property
    def _first_outcome(self) -> np.ndarray:
        return np.concatenate(([0], np.cumsum(self.lists.lengths)))

    def _list_and_bonus(self, s: int, a: int) -> tuple[int, float]:
        first, last = self._first_pair[s : s + 2]
        pair = first + self.pairs.a[first:last].tolist().index(a)
        return int(self.pairs.leads_to[pair]), float(self.pairs.bonus[pair])

    def _columns_of(self, number: int) -> list[list]:
        first, last = self._first_outcome[number : number + 2].tolist()
        return [column[first:last].tolist() for column in self.lists[1:]]

    def row(self, s: int, a: int) -> list[Outcome]:
        number, bonus = self._list_and_bonus(s, a)
        return [Outcome(p, to, r + bonus, ends, noise) for p, to, r, ends, noise in zip(*self._columns_of(number))]

    def spelled_out(self, pairs: np.ndarray) -> tuple[np.ndarray, ...]:
        """The columns of `entries`, and then the noise."""
        chosen = pairs[self.pairs.s, self.pairs.a]
        s, a, leads_to, bonus = (column[chosen] for column in self.pairs)
        lengths = self.lists.lengths[leads_to]
        shift = self._first_outcome[leads_to] - (np.cumsum(lengths) - lengths)
        at = np.arange(lengths.sum()) + shift.repeat(lengths)
        chance, to, reward, terminal, noise = (column[at] for column in self.lists[1:])
        s, a, to = (column.astype(np.intp) for column in (s.repeat(lengths), a.repeat(lengths), to))
        return s, a, chance, to, reward + bonus.repeat(lengths), terminal, noise

    def entries(self, pairs: np.ndarray) -> Entries:
        return Entries(*self.spelled_out(pairs)[:-1])

    # Stepping. A pair is made ready when it is first tried, which makes a large table quick to open.

    @cached_property
    def _draws(self) -> list[dict[int, Draw]]:
        return [{} for _ in range(self.size)]

    @cached_property
    def _lotteries(self) -> dict[int, Lottery]:
        return {}

    def _make_ready(self, s: int, a: int) -> Draw:
        number, bonus = self._list_and_bonus(s, a)
        if number not in self._lotteries:
            chance, to, reward, terminal, noise = self._columns_of(number)
            lottery = list(accumulate(chance[:-1])), list(zip(to, reward, terminal)), noise if any(noise) else None
            self._lotteries[number] = lottery
        bounds, results, noises = self._lotteries[number]
        s2, r, ends = results[0]
        certain = None if bounds or noises else (s2, r + bonus, ends)
        draw = self._draws[s][a] = certain, bounds, results, noises, bonus
        return draw

    def sample(self, s: int, a: int, random: Random) -> Result:
        try:
            certain, bounds, results, noises, bonus = self._draws[s][a]
        except KeyError:
            certain, bounds, results, noises, bonus = self._make_ready(s, a)
        if certain:
            return certain
        which = bisect(bounds, random()) if bounds else 0
        if not (bonus or noises):
            return results[which]
        to, reward, terminal = results[which]
        reward += bonus
        if noises and noises[which]:
            reward += noises[which] * normal_quantile(random() or SMALLEST_DRAW)
        return to, reward, terminal

    # Planning

    @cached_property
    def _for_sweeps(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Where each outcome's worth stands among V and the end; each pair's mean reward, and its place in Q."""
        pairs, lists, end = self.pairs, self.lists, len(self.states)
        worth = np.where(lists.terminal, end, self.columns[lists.to])
        mean_reward = self._sum_by_pair(lists.chance * lists.reward) + pairs.bonus
        return worth, mean_reward, pairs.a.astype(np.intp) * end + self.columns[pairs.s]

    @cached_property
    def _list_of_outcome(self) -> np.ndarray:
        return np.arange(len(self.lists.lengths)).repeat(self.lists.lengths)

    def _sum_by_pair(self, terms: np.ndarray) -> np.ndarray:
        # bincount adds one term at a time, in order, so the bits are the same on every machine.
        return np.bincount(self._list_of_outcome, terms).take(self.pairs.leads_to)

    def look_ahead(self, V: np.ndarray, gamma: float) -> np.ndarray:
        worth, mean_reward, places = self._for_sweeps
        Q = np.full((len(self.actions), len(self.states)), -np.inf)
        terms = np.append(gamma * V, 0.0).take(worth)
        terms *= self.lists.chance
        Q.put(places, mean_reward + self._sum_by_pair(terms))
        return Q

    @cached_property
    def largest_rewards(self) -> tuple[float, float]:
        lists, firsts = self.lists, self._first_outcome[:-1]

        def largest(among: np.ndarray, sign: int) -> float:
            reach = np.maximum.reduceat(np.where(among, sign * lists.reward + 6 * lists.noise, -np.inf), firsts)
            return float((reach[self.pairs.leads_to] + sign * self.pairs.bonus).max(initial=0.0))

        on_the_way, last = (max(largest(among, 1), largest(among, -1)) for among in (~lists.terminal, lists.terminal))
        return on_the_way, last

    # Endings

    def _last_steps(self, states: np.ndarray) -> set[tuple[int, float, float]]:
        """The next state, mean reward and noise of each outcome that ends an episode from one of these states."""
        if not self.lists.terminal.any():
            return set()
        *_, to, reward, terminal, noise = self.spelled_out(self.offered & states[:, None])
        return set(zip(*(column[terminal].tolist() for column in (to, reward, noise))))

    @cached_property
    def _has_goal(self) -> bool:
        return any(mean > 0 for _, mean, _ in self._last_steps(self.acts_in))

    @cached_property
    def _noisy_endings(self) -> dict[int, tuple[set[float], list[tuple[float, float]]]]:
        """For each state in which noise can hide an ending's mean: the exact rewards, and each (mean, noise)."""
        steps = sorted(self._last_steps(self.acts_in)) if self.lists.noise.any() else []
        found: dict[int, tuple[set[float], list[tuple[float, float]]]] = {to: (set(), []) for to, _, n in steps if n}
        for to, mean, noise in steps:
            if noise:
                found[to][1].append((mean, noise))
            elif to in found:
                found[to][0].add(mean)
        return found

    def _ending_that_pays(self, mean: float) -> str:
        if not (mean and self._has_goal):
            return "end"
        return "goal" if mean > 0 else "trap"

    def ending(self, s2: int, r: float) -> str:
        exact, noisy = self._noisy_endings.get(s2, (set(), []))
        if not noisy or r in exact:
            return self._ending_that_pays(r)

        def surprise(candidate: tuple[float, float]) -> float:
            mean, noise = candidate
            deviations = (r - mean) / noise
            return deviations * deviations / 2 + log(noise)

        return self._ending_that_pays(min(noisy, key=surprise)[0])

    @cached_property
    def reachable_endings(self) -> set[str]:
        leads_to, first_pair = self.pairs.leads_to.tolist(), self._first_pair
        ahead = np.where(self.lists.terminal, self.starts[0], self.lists.to).tolist()  # an ending leads nowhere new
        first = self._first_outcome.tolist()
        seen, frontier, followed = set(self.starts), list(self.starts), set()
        while frontier:
            s = frontier.pop()
            for number in leads_to[first_pair[s] : first_pair[s + 1]]:
                if number not in followed:
                    followed.add(number)
                    new = set(ahead[first[number] : first[number + 1]]) - seen
                    seen |= new
                    frontier += new
        reached = np.isin(np.arange(self.size), list(seen))
        return {self._ending_that_pays(mean) for _, mean, _ in self._last_steps(reached)}


def grouped(s: np.ndarray, a: np.ndarray, *outcomes: np.ndarray) -> tuple[Pairs, Lists]:
    """Rows in any order, as columns, with a list for each pair. `outcomes` has a column for each field of Outcome."""
    order = np.lexsort((a, s))
    order = order[outcomes[0][order] != 0]
    s, a = s[order].astype(np.int32), a[order].astype(np.int32)
    firsts = np.flatnonzero(np.diff(s, prepend=-1) | np.diff(a, prepend=-1))
    pairs = Pairs(s[firsts], a[firsts], np.arange(len(firsts), dtype=np.int32), np.zeros(len(firsts)))
    columns = (column[order].astype(kind) for column, kind in zip(outcomes, (float, np.int32, float, bool, float)))
    return pairs, Lists(np.diff(firsts, append=len(s)).astype(np.int32), *columns)


def tabulate(rows: Mapping[tuple[int, int], Sequence[Outcome]]) -> tuple[Pairs, Lists]:
    """The same from the outcomes of each (state, action)."""
    return grouped(*map(np.array, zip(*((*pair, *outcome) for pair, row in rows.items() for outcome in row))))
