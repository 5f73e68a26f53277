"""The cells of a grid by features: their tints, numbers and greedy actions, and the lines between them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ui.drawing.sketch import Sketch
from ui.drawing.theme import mix
from ui.drawing.views.base import Point
from ui.drawing.views.feature_values import StateValues
from ui.drawing.views.feature_view import ACTIONS, AXES, BORDERS, LEGEND, NUMBERS, RINGS, TINTS, Box
from ui.drawing.views.legend import Sign
from ui.drawing.viewstate import ViewState
from ui.text.numbers import brief
from worlds.cells import COMPASS
from worlds.finite import World

WAYS = {way.arrow: way for way in COMPASS}  # an action whose symbol is an arrow moves that way in the grid


class Lattice(NamedTuple):
    """Where one slice is drawn."""

    x: int
    y: int
    width: int  # of a cell
    height: int
    states: Sequence[Sequence[int | None]]  # [row][col]

    def point(self, row: float, col: float) -> Point:
        return self.x + col * self.width, self.y + row * self.height

    @property
    def corner(self) -> Point:
        return self.point(len(self.states), len(self.states[0]))

    def boxes(self) -> dict[int, Box]:
        return {
            s: (*self.point(row, col), *self.point(row + 1, col + 1))
            for row, states in enumerate(self.states)
            for col, s in enumerate(states)
            if s is not None
        }


class Ground:
    """What the table says of the cells, whatever the agent knows."""

    def __init__(self, world: World) -> None:
        arrows = {a: WAYS[symbol] for a, symbol in enumerate(world.symbols) if symbol in WAYS}
        self.blocked = {  # (s, down, right), where that arrow surely leaves the agent where it is
            (s, way.down, way.right)
            for a, way in arrows.items()
            for s in world.states
            if world.offered[s, a] and all(outcome.to == s for outcome in world.row(s, a))
        }
        self.open: list[bool] = world.acts_in.tolist()
        if world.landmarks:  # a cliff may have actions in the table, though the agent never stands on it
            entries = world.entries(world.offered)
            entered = {*world.starts, *entries.to[~entries.terminal].tolist()}
            self.open = [acts and (s in entered or not world.landmarks[s]) for s, acts in enumerate(self.open)]


class FeatureCells:
    """Where actions are arrows, lines between cells are walls. Elsewhere they bound the policy's regions."""

    def __init__(self, sketch: Sketch, ground: Ground, known: StateValues, viewing: ViewState) -> None:
        self.sketch, self.known, self.world, self.layers = sketch, known, known.world, viewing.layers
        self.theme, self.colours, self.ground = sketch.theme, sketch.colours, ground
        self.has_arrows = any(symbol in WAYS for symbol in self.world.symbols)
        self.needs_key = known.has_policy and not self.has_arrows
        self.symbols = self.in_full = [symbol.replace("-", "−") for symbol in self.world.symbols]
        self.greedy: list[list[int]] = [[] for _ in range(self.world.size)]
        if "arrows" in self.layers:
            for s, a in zip(*(indexes.tolist() for indexes in known.greedy.nonzero())):
                self.greedy[s].append(a)

    def draw(self, lattice: Lattice) -> None:
        sketch, colours, boxes = self.sketch, self.colours, lattice.boxes()
        levels, acts_in = self.known.levels.tolist(), self.ground.open
        seam, ending = mix(colours.floor, colours.rule, 0.8), mix(colours.floor, colours.wall, 0.45)
        for s, box in boxes.items():
            sketch.rectangle(TINTS, box, colours.value_tints[levels[s]] if acts_in[s] else ending, seam)
        sketch.rectangle(AXES, (lattice.x, lattice.y, *lattice.corner), outline=colours.faint)
        self._landmarks(lattice, boxes)
        acting = {s: box for s, box in boxes.items() if acts_in[s]}
        numbered = self._numbers(lattice, acting)
        middle, share = 0.5, 0.8
        if numbered:
            middle, share = (0.48, 0.38) if self.world.landmarks else (0.32, 0.44)
        self._actions(lattice, acting, middle, share)
        for x0, y0, x1, _ in (boxes[s] for s in self.known.wrong if s in boxes):
            size = min(lattice.width, 1.2 * share * lattice.height)
            sketch.icon(RINGS, (x0 + x1) / 2, y0 + middle * lattice.height, "ring", size, colours.footprint, 0.8)
        self._borders(lattice, 2 if self.has_arrows else 1.5 if numbered else 1)

    def _landmarks(self, lattice: Lattice, boxes: Mapping[int, Box]) -> None:
        theme, words = self.theme, self.world.landmarks
        for s, (x0, y0, x1, y1) in boxes.items() if words else ():
            if not words[s]:
                continue
            size = theme.fitted(words[s], lattice.width - 6, theme.small, True)
            if not self.ground.open[s]:
                self.sketch.text(AXES, (x0 + x1) / 2, (y0 + y1) / 2, words[s], self.colours.ink, size, bold=True)
            elif (size := min(size, round(0.23 * lattice.height))) >= 8:
                self.sketch.text(AXES, x0 + 4, y0 + 1, words[s], self.colours.ink, size, "nw", True)

    def _numbers(self, lattice: Lattice, boxes: Mapping[int, Box]) -> bool:
        """Says whether there was room. A number stands under the action, or alone if no actions are shown."""
        theme, alone = self.theme, not (self.known.has_policy and "arrows" in self.layers)
        alone = alone and not self.world.landmarks  # or the agent, beside the middle, would cover it
        largest = min(round(1.1 * theme.size), int(lattice.height * (0.7 if alone else 0.38)))
        size = theme.fitted("−.00", lattice.width - 3, largest)
        if not (self.known.scale and "numbers" in self.layers and size >= max(9, 0.65 * theme.size)):
            return False
        values, down = (
            self.known.shown.tolist(),
            (0.5 if alone else 0.82 if self.world.landmarks else 0.78) * lattice.height,
        )
        for s, (x0, y0, x1, _) in boxes.items():
            ink = self.colours.ink if values[s] else self.colours.faint
            text = "≈0" if 0 < abs(values[s]) < 0.001 else brief(values[s])
            self.sketch.text(NUMBERS, (x0 + x1) / 2, y0 + down, text, ink, theme.fitted(text, lattice.width - 3, size))
        return True

    def _actions(self, lattice: Lattice, boxes: Mapping[int, Box], middle: float, share: float) -> None:
        sketch, theme, room = self.sketch, self.theme, lattice.width - 3
        largest = min(round(1.2 * theme.size), round(share * lattice.height))
        size = theme.fitted(max(self.in_full, key=len), 0.8 * lattice.width, largest, True)
        initials = [symbol[0].upper() if symbol.isalpha() else symbol for symbol in self.in_full]
        if size < 0.85 * largest and len(set(initials)) == len(initials):
            self.symbols = initials
            size = theme.fitted(max(initials, key=len), room, largest, True)
        if size < 7 or not self.known.has_policy or "arrows" not in self.layers:
            return
        for s, (x0, y0, x1, _) in boxes.items():
            x, y, signs = (x0 + x1) / 2, y0 + middle * lattice.height, [self.symbols[a] for a in self.greedy[s]]
            if arrows := "+".join(f"arrow {WAYS[sign].name}" for sign in signs if sign in WAYS):
                side = min(lattice.width, share * lattice.height)
                sketch.icon(ACTIONS, x, y, arrows, side, self.colours.ink, 0.85)
            text, tied = "" if arrows or not signs else signs[0], len(signs) > 1
            sketch.text(ACTIONS, x, y, text, self.colours.faint if tied else self.colours.ink, size, bold=not tied)

    def _borders(self, lattice: Lattice, half: float) -> None:
        """Every edge has a shape, seen or not: were one added or taken away, the canvas would paint all again."""
        ink = self.colours.wall if self.has_arrows else self.colours.ink
        for row, states in enumerate(lattice.states):
            for col, s in enumerate(states):
                x, y = lattice.point(row, col)
                if row:
                    fill = ink if self._parted(lattice.states[row - 1][col], s, 1, 0) else ""
                    self.sketch.rectangle(BORDERS, (x - half, y - half, x + lattice.width + half, y + half), fill)
                if col:
                    fill = ink if self._parted(states[col - 1], s, 0, 1) else ""
                    self.sketch.rectangle(BORDERS, (x - half, y - half, x + half, y + lattice.height + half), fill)

    def _parted(self, s: int | None, s2: int | None, down: int, right: int) -> bool:
        if s is None or s2 is None:
            return False
        if self.has_arrows:
            return (s, down, right) in self.ground.blocked and (s2, -down, -right) in self.ground.blocked
        one, other = self.greedy[s], self.greedy[s2]
        return bool(one and other) and one[0] != other[0]

    def signs(self) -> list[Sign]:
        meaning = "policy" if self.known.predicts else "greedy"
        return [Sign("arrow right", self.colours.ink, meaning)] if self.has_arrows and self.known.has_policy else []

    def draw_key(self, y: float) -> None:
        if "arrows" not in self.layers:
            return
        text = "The policy's action" if self.known.predicts else "Greedy action"
        if self.world.action_noun != "action":
            text += f": {self.world.action_noun}"
        if shortened := [f"{sign} {name}" for sign, name in zip(self.symbols, self.in_full) if sign != name]:
            text += f": {', '.join(shortened)}"
        if any(len(actions) > 1 for actions in self.greedy):
            text += " · faint if tied"
        text = self.theme.cut(text, self.sketch.width - 4, self.theme.small)
        self.sketch.text(LEGEND, self.sketch.width / 2, y, text, self.colours.faint, self.theme.small)
