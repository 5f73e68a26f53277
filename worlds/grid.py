"""A grid world. Its rules become one table of moves, which stepping and planning both read."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from worlds.cells import (
    CLIFF,
    ENDINGS,
    EXIT,
    FLOOR,
    JUMP,
    KIND_NAMES,
    START,
    WALL,
    Cell,
    Direction,
    Rows,
    Rules,
    Special,
    kind_of,
)
from worlds.errors import InputError
from worlds.finite import RESTART, Entries, Key, Outcome, Random, Result, World
from worlds.gridchecks import check_grid
from worlds.landings import landings
from worlds.maptext import map_text

USUAL_RULES = Rules()


class Moves(NamedTuple):
    """Arrays [heading, cell] of what follows a move. The heading is the action, unless the agent slips."""

    landing: np.ndarray  # the cell that the move reaches, which for a cliff is not where the agent ends up
    to: np.ndarray
    reward: np.ndarray
    terminal: np.ndarray


class Sweeps(NamedTuple):
    """The moves as `look_ahead` reads them. It lists the results: each state, the end, a restart, then unusual ones."""

    worth: np.ndarray  # [heading, i] → the move's place in that list
    unusual_to: np.ndarray  # for each result that pays other than the step reward: the place of where it leads
    unusual_reward: np.ndarray
    lacking: np.ndarray  # places in the flattened Q


@dataclass(frozen=True)
class Grid(World):
    """A map and its rules. A state is a cell's number: row × cols + col."""

    kind = "map"
    key_names = ("row", "col")
    noun = "cell"

    grid: Rows
    rules: Rules = USUAL_RULES
    name: str = "custom"
    later: tuple[tuple[int, Rows], ...] = ()  # in order: a step, and the grid that holds after it

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Grid, (self.grid, self.rules, self.name, self.later)  # without all that has been worked out

    # Cells

    @cached_property
    def rows(self) -> int:
        return len(self.grid)

    @cached_property
    def cols(self) -> int:
        return len(self.grid[0])

    @cached_property
    def size(self) -> int:
        return self.rows * self.cols

    @cached_property
    def cells(self) -> list[Cell]:
        return [cell for row in self.grid for cell in row]

    @cached_property
    def palette(self) -> tuple[list[Cell], np.ndarray]:
        """The different cells, and which of them each cell is."""
        numbers = {cell: number for number, cell in enumerate(set(self.cells))}
        return list(numbers), np.fromiter(map(numbers.__getitem__, self.cells), np.intp, self.size)

    @cached_property
    def kinds(self) -> np.ndarray:
        cells, which = self.palette
        return np.array([kind_of(cell) for cell in cells])[which]

    @cached_property
    def jumps(self) -> dict[int, int]:
        """Cell → the cell that it leads to."""
        found = ((s, self.cells[s]) for s in np.flatnonzero(self.kinds == JUMP).tolist())
        return {s: c.target[0] * self.cols + c.target[1] for s, c in found if isinstance(c, Special) and c.target}

    @cached_property
    def starts(self) -> list[int]:
        return np.flatnonzero(self.kinds == START).tolist()

    def place(self, s: int) -> tuple[int, int]:
        return divmod(s, self.cols)

    def state_at(self, row: int, col: int) -> int | None:
        return row * self.cols + col if 0 <= row < self.rows and 0 <= col < self.cols else None

    # Names

    @cached_property
    def directions(self) -> tuple[Direction, ...]:
        return self.rules.directions

    @cached_property
    def actions(self) -> list[str]:
        return [direction.name for direction in self.directions]

    @cached_property
    def symbols(self) -> list[str]:
        return [direction.arrow for direction in self.directions]

    def label(self, s: int) -> str:
        return "({},{})".format(*self.place(s))

    def key(self, s: int) -> Key:
        return self.place(s)

    def state_with(self, key: Key) -> int | None:
        match key:
            case (int(row), int(col)):
                return self.state_at(row, col)
        return None

    def read_key(self, text: str) -> Key:
        parts = [part.removesuffix(".0") for part in text.strip("()[] ").replace(",", " ").split()]
        key = tuple(int(part) if part.isdecimal() and len(part) < 4 else part for part in parts)
        if self.state_with(key) is None:
            raise InputError(f"A cell is row, col: from 0, 0 to {self.rows - 1}, {self.cols - 1}. This is {text[:30]}.")
        return key

    def ending(self, s2: int, r: float) -> str:
        return KIND_NAMES[kind_of(self.cells[s2])]

    @property
    def gamma(self) -> float | None:
        return self.rules.gamma

    @property
    def usual_reward(self) -> float:
        return self.rules.step_reward

    @property
    def layout(self) -> Hashable:
        return self.grid, self.directions

    @cached_property
    def text(self) -> str:
        """The map file that reads back as this world."""
        return map_text(self.grid, self.rules, self.later)

    def to_plain(self) -> Mapping[str, object]:
        return {"text": self.text}

    @property
    def changes_after(self) -> int | None:
        return self.later[0][0] if self.later else None

    @cached_property
    def _changed(self) -> "Grid":
        return replace(self, grid=self.later[0][1], later=self.later[1:])

    def as_of(self, step: int) -> "Grid":
        world = self
        while world.later and world.later[0][0] <= step:
            world = world._changed
        return world

    # The table

    @cached_property
    def offered(self) -> np.ndarray:
        offered = np.repeat(np.isin(self.kinds, (FLOOR, START, JUMP))[:, None], len(self.directions), axis=1)
        if self.rules.exit_action:
            offered[:, -1] = np.isin(self.kinds, ENDINGS)
        return offered

    @cached_property
    def moves(self) -> Moves:
        rules, kinds, here = self.rules, self.kinds, np.arange(self.size)
        cells, which = self.palette
        pays = np.array([rules.reward_of(cell) for cell in cells], float)[which]
        ends = np.isin(kinds, ENDINGS)
        # What arriving in each cell does. A jump pays on the way out, and so does an ending that has an exit.
        arrival_to = np.where(kinds == CLIFF, self.starts[0] if len(self.starts) == 1 else RESTART, here)
        arrival_reward = np.where((kinds == JUMP) | (ends & rules.exit_action), rules.step_reward, pays)
        arrival_ends = ends & (not rules.exit_action)

        walls = (kinds == WALL).reshape(self.rows, self.cols)
        landing, bumps = map(np.array, zip(*(landings(walls, rules.wind, way) for way in self.directions)))
        bump_reward = rules.step_reward if rules.bump_reward is None else rules.bump_reward
        reward = np.where(bumps, bump_reward, arrival_reward[landing])
        jumps = list(self.jumps)
        landing[:, jumps], reward[:, jumps] = list(self.jumps.values()), pays[jumps]
        moves = Moves(landing, arrival_to[landing], reward, arrival_ends[landing])
        if EXIT in self.directions:
            moves.landing[-1], moves.to[-1], moves.reward[-1], moves.terminal[-1] = here, here, pays, True
        return moves

    def headings(self, a: int) -> list[tuple[float, int]]:
        """The chance of each heading when this action is chosen."""
        sideways = self.directions[a].sideways
        slip = self.rules.slip if sideways else 0.0
        return [(chance, way) for chance, way in ((1 - slip, a), *((slip / 2, side) for side in sideways)) if chance]

    def row(self, s: int, a: int) -> list[Outcome]:
        _, to, reward, terminal = self.moves
        headings = [(1.0, a)] if s in self.jumps else self.headings(a)
        return [Outcome(p, int(to[way, s]), float(reward[way, s]), bool(terminal[way, s])) for p, way in headings]

    def entries(self, pairs: np.ndarray) -> Entries:
        parts = []
        for a in range(len(self.actions)):
            s = np.flatnonzero(pairs[:, a] & self.offered[:, a])
            for chance, way in self.headings(a):
                results = (column[way, s] for column in self.moves[1:])
                parts.append((s, np.full(len(s), a), np.full(len(s), chance), *results))
        return Entries(*map(np.concatenate, zip(*parts)))

    @cached_property
    def table(self) -> list[tuple[Result, ...]]:
        """[cell][heading] → result: `moves` again, in the form that one step reads fastest."""
        landing, to, reward, terminal = self.moves
        # Most moves into a cell have the same result, and share one tuple, which makes a large map quick to open.
        one = np.zeros(self.size, np.intp)
        one[landing.ravel()] = np.arange(landing.size)
        alike = np.logical_and.reduce([column.take(one)[landing] == column for column in (to, reward, terminal)])
        kept = np.concatenate((one, np.flatnonzero(~alike)))
        results = list(zip(*(column.take(kept).tolist() for column in (to, reward, terminal))))
        which = np.where(alike, landing, self.size - 1 + np.cumsum(~alike).reshape(alike.shape))
        return list(zip(*(map(results.__getitem__, way) for way in which.tolist())))

    def sample(self, s: int, a: int, random: Random) -> Result:
        slip = self.rules.slip
        if slip and (coin := random()) < slip and (sideways := self.directions[a].sideways):
            a = sideways[coin < slip / 2]
        result = self.table[s][a]
        return (self.draw_start(random), result[1], False) if result[0] == RESTART else result

    @cached_property
    def _for_sweeps(self) -> Sweeps:
        _, to, reward, terminal = (np.ascontiguousarray(column[:, self.acts_in]) for column in self.moves)
        end = len(self.states)
        worth = np.where(terminal, end, np.where(to == RESTART, end + 1, self.columns[to]))
        # Moves with the same result share one sum, and most pay the step reward, so a sweep adds few rewards.
        unusual = reward != self.rules.step_reward
        results, which = np.unique(worth[unusual] + 1j * reward[unusual], return_inverse=True)
        worth[unusual] = end + 2 + which
        lacking = np.flatnonzero(~self.offered[self.acts_in].T)
        return Sweeps(worth, results.real.astype(np.intp), results.imag.copy(), lacking)

    def look_ahead(self, V: np.ndarray, gamma: float) -> np.ndarray:
        worth, unusual_to, unusual_reward, lacking = self._for_sweeps
        end = len(V)
        sums = np.empty(end + 2 + len(unusual_to))  # r + γV(s′), in the order that `worth` counts in
        np.multiply(V, gamma, out=sums[:end])
        sums[end : end + 2] = 0.0, gamma * self.start_value(V)
        sums[end + 2 :] = sums.take(unusual_to) + unusual_reward
        if self.rules.step_reward:
            sums[: end + 2] += self.rules.step_reward
        Q = sums.take(worth, mode="wrap")  # the quickest mode; no index is out of range
        if slip := self.rules.slip:
            # Opposite moves slip the same two ways. Saved runs replay to the bit, so the order of this sum must stay.
            sides = [sorted(way.sideways) for way in self.directions[: self.rules.moves]]
            slips = {(left, right): Q[left] + Q[right] for left, right in set(map(tuple, sides))}
            for slipped in slips.values():
                slipped *= slip / 2
            for a, (left, right) in enumerate(sides):
                Q[a] *= 1 - slip
                Q[a] += slips[left, right]
        Q.put(lacking, -np.inf)
        return Q

    @cached_property
    def largest_rewards(self) -> tuple[float, float]:
        _, _, reward, terminal = self.moves
        sizes = np.abs(reward) * self.offered.T
        return float((sizes * ~terminal).max()), float((sizes * terminal).max())

    @cached_property
    def reachable_endings(self) -> set[str]:
        # An ending stands for itself here as ~cell − 1, below RESTART; a move that a cell lacks leads to RESTART.
        _, to, _, terminal = self.moves
        ahead = np.where(self.offered.T, np.where(terminal, ~to - 1, to), RESTART).T.tolist()
        seen, frontier = {RESTART, *self.starts}, list(self.starts)
        while frontier:
            for s in ahead[frontier.pop()]:
                if s not in seen:
                    seen.add(s)
                    if s >= 0:
                        frontier.append(s)
        return {self.ending(~s - 1, 0.0) for s in seen if s < RESTART}

    def can_be_entered(self, s: int) -> bool:
        return bool(self.kinds[s] != WALL)

    def falls_into(self, s: int) -> set[tuple[int, int, float]]:
        landing, _, reward, _ = self.moves
        return {
            (origin, a, float(reward[way, origin]))
            for a in range(len(self.actions) if self.kinds[s] == CLIFF else 0)
            for _, way in self.headings(a)
            for origin in np.flatnonzero(landing[way] == s).tolist()
        }

    def checked(self) -> "Grid":
        """This world, if an agent can run in it, now and after each of its changes."""
        return check_grid(self)
