"""A grid world's rules, as the one transition table that stepping and planning both use."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from worlds.errors import InputError

ACTIONS = ("up", "down", "right", "left")
ARROWS = "↑↓→←"
MOVES = ((-1, 0), (1, 0), (0, 1), (0, -1))
SIDEWAYS = ((3, 2), (2, 3), (0, 1), (1, 0))

FLOOR, WALL, START, GOAL, TRAP, HOLE, CLIFF = ".#SGXHC"
ENDINGS = {GOAL: "goal", TRAP: "trap", HOLE: "hole"}
MAX_SIDE = 256
MAX_REWARD = 1e9
BACK_TO_START = -1  # the next state after a fall, when a start has yet to be drawn

Cell = str | float  # one of the symbols above, or the reward of a cell that ends the episode
Outcome = tuple[int, float, bool]  # next state, reward, whether the episode ends


@dataclass(frozen=True)
class Rules:
    step_reward: float = 0.0
    goal_reward: float = 1.0
    trap_reward: float = -1.0
    cliff_reward: float = -100.0
    slip: float = 0.0
    wind: tuple[int, ...] = ()


@dataclass(frozen=True)
class World:
    """A map and its rules. A state is a cell's number: row × cols + col."""

    grid: tuple[tuple[Cell, ...], ...]
    rules: Rules = Rules()
    name: str = "custom"

    @cached_property
    def rows(self) -> int:
        return len(self.grid)

    @cached_property
    def cols(self) -> int:
        return len(self.grid[0])

    @cached_property
    def cells(self) -> list[Cell]:
        return [cell for row in self.grid for cell in row]

    @cached_property
    def starts(self) -> list[int]:
        return [s for s, cell in enumerate(self.cells) if cell == START]

    @cached_property
    def states(self) -> list[int]:
        """The cells an agent can stand in."""
        return [s for s, cell in enumerate(self.cells) if cell in (FLOOR, START)]

    @cached_property
    def standable(self) -> np.ndarray:
        mask = np.zeros(len(self.cells), bool)
        mask[self.states] = True
        return mask

    def place(self, state: int) -> tuple[int, int]:
        return divmod(state, self.cols)

    def label(self, state: int) -> str:
        return "({},{})".format(*self.place(state))

    def state_at(self, row: int, col: int) -> int | None:
        return row * self.cols + col if 0 <= row < self.rows and 0 <= col < self.cols else None

    def ending(self, state: int) -> str | None:
        """How an episode that enters this cell has ended, if it has."""
        cell = self.cells[state]
        if isinstance(cell, float):
            return "goal" if cell > 0 else "trap" if cell < 0 else "hole"
        return ENDINGS.get(cell)

    @cached_property
    def arrivals(self) -> list[Outcome]:
        """What follows a move that ends in each cell."""
        rules = self.rules
        endings: dict[Cell, float] = {GOAL: rules.goal_reward, TRAP: rules.trap_reward, HOLE: 0.0}
        fall = (self.starts[0] if len(self.starts) == 1 else BACK_TO_START, rules.cliff_reward, False)

        def arrival(state: int, cell: Cell) -> Outcome:
            if isinstance(cell, float):
                return state, cell, True
            if cell in endings:
                return state, endings[cell], True
            return fall if cell == CLIFF else (state, rules.step_reward, False)

        return [arrival(state, cell) for state, cell in enumerate(self.cells)]

    @cached_property
    def landings(self) -> np.ndarray:
        """[heading, state] → the cell that a move ends in, after walls and wind."""
        blocked = np.pad(np.reshape([c == WALL for c in self.cells], (self.rows, self.cols)), 1, constant_values=True)
        rows, cols = np.divmod(np.arange(len(self.cells)), self.cols)
        wind = np.array(self.rules.wind or [0] * self.cols)[cols]
        landings = []
        for down, right in MOVES:
            col = np.where(blocked[rows + 1, cols + right + 1], cols, cols + right)
            row, fall = rows, down - wind  # move and wind add up before any wall stops them, as in the book
            for distance in range(np.abs(fall).max()):
                ahead = row + np.sign(fall) * (np.abs(fall) > distance)
                row = np.where(blocked[ahead + 1, col + 1], row, ahead)
            landings.append(row * self.cols + col)
        return np.array(landings)

    @cached_property
    def table(self) -> list[tuple[Outcome, ...]]:
        """[state][heading] → outcome. The heading is the action, unless the agent slips."""
        arrivals = self.arrivals
        return list(zip(*([arrivals[cell] for cell in cells] for cells in self.landings.tolist())))

    def headings(self, action: int) -> list[tuple[float, int]]:
        """The chance of each heading when this action is chosen."""
        slip = self.rules.slip
        chances = [(1 - slip, action), *((slip / 2, side) for side in SIDEWAYS[action])]
        return [(chance, heading) for chance, heading in chances if chance]

    def draw_start(self, random: Callable[[], float]) -> int:
        return self.starts[int(random() * len(self.starts))] if len(self.starts) > 1 else self.starts[0]

    def sample(self, state: int, action: int, random: Callable[[], float]) -> Outcome:
        """One of the `outcomes`, by its chance."""
        slip, heading = self.rules.slip, action
        if slip and (coin := random()) < slip:
            heading = SIDEWAYS[action][coin < slip / 2]
        outcome = self.table[state][heading]
        return (self.draw_start(random), outcome[1], False) if outcome[0] == BACK_TO_START else outcome

    def outcomes(self, state: int, action: int) -> list[tuple[float, int, float, bool]]:
        """(probability, next state, reward, terminal) for everything that can follow an action."""
        found = []
        for chance, heading in self.headings(action):
            to, reward, terminal = self.table[state][heading]
            targets = self.starts if to == BACK_TO_START else [to]
            found += [(chance / len(targets), target, reward, terminal) for target in targets]
        return found

    @cached_property
    def reachable_endings(self) -> set[str]:
        """The ways in which an episode can end."""
        seen, ends, table = set(self.starts), set(), self.table
        frontier = list(seen)
        while frontier:
            for to, _, terminal in table[frontier.pop()]:
                if terminal:
                    ends.add(to)
                elif to not in seen and to != BACK_TO_START:
                    seen.add(to)
                    frontier.append(to)
        return {ending for state in ends if (ending := self.ending(state))}

    @cached_property
    def largest_reward(self) -> float:
        return max(abs(reward) for _, reward, _ in self.arrivals)

    def checked(self) -> "World":
        """This world, if an agent can run in it."""
        rules = self.rules
        check_size(self.rows, self.cols)
        if not 0 <= rules.slip <= 1:
            raise InputError(f"slip is a probability, from 0 to 1, not {rules.slip:g}.")
        if rules.wind and len(rules.wind) != self.cols:
            raise InputError(f"wind needs a number for each of the {self.cols} columns, and has {len(rules.wind)}.")
        if any(abs(push) > MAX_SIDE for push in rules.wind):
            raise InputError(f"wind can push by at most {MAX_SIDE} cells.")
        if not self.starts:
            raise InputError("the map has no start. Mark a cell with S.")
        if self.largest_reward > MAX_REWARD:
            raise InputError(f"a reward of {self.largest_reward:g} is past the limit of ±{MAX_REWARD:,.0f}.")
        if not self.reachable_endings:
            raise InputError("there is no way to end an episode: no goal (G), trap (X) or hole (H) can be reached.")
        return self

    @cached_property
    def text(self) -> str:
        """The map file that reads back as this world."""
        settings = [
            f"{field.name}: {' '.join(map(str, value)) if field.name == 'wind' else repr(value).removesuffix('.0')}"
            for field in fields(Rules)
            if (value := getattr(self.rules, field.name)) != field.default
        ]
        gap = " " if any(isinstance(cell, float) for cell in self.cells) else ""
        # A sign keeps the rewards 0 and 1 from being taken for a grid of walls.
        rows = [gap.join(cell if isinstance(cell, str) else f"{cell:+}" for cell in row) for row in self.grid]
        return "\n".join([*settings, *[""] * bool(settings), *rows]) + "\n"


def check_size(rows: int, cols: int) -> None:
    if rows > MAX_SIDE or cols > MAX_SIDE:
        raise InputError(f"the map is {rows} × {cols} cells, past the limit of {MAX_SIDE} × {MAX_SIDE}.")
    if rows < 1 or cols < 1:
        raise InputError("a map needs at least one row and one column.")
