"""Breakpoints are data: a kind, and perhaps a cell, an action and a number. Each becomes a small test of a step."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from agents.learners.base import EXPLORED
from training.engine.loop import Loop, Watch, Watcher
from worlds.errors import InputError, nearest
from worlds.grid import ARROWS, World


class Kind(NamedTuple):
    label: str  # in the form
    sentence: str
    needs: tuple[str, ...] = ()  # of "cell", "action" and "number"
    may_have: tuple[str, ...] = ()
    on_slots: bool = False


KINDS = {
    "enter": Kind("Entering a cell", "entering {cell}", ("cell",)),
    "q-change": Kind("A Q value changes", "Q({cell}, {action}) changes", ("cell",), ("action",)),
    "flip": Kind("A cell's greedy action flips", "the greedy action of {cell} flips", ("cell",)),
    "reward": Kind("A reward", "a reward {equal}", may_have=("number",), on_slots=True),
    "delta": Kind("|δ| above", "|δ| above {number}", ("number",)),
    "trace": Kind("A trace above", "a trace above {number}{within}", ("number",), ("cell", "action")),
    "explore": Kind("An exploratory move", "an exploratory move"),
    "episode-end": Kind("Any episode's end", "the end of an episode"),
    "episode": Kind("The end of episode number", "the end of episode {number}", ("number",)),
    "step": Kind("Step number", "step {number}", ("number",), on_slots=True),
}


def kinds_for(algorithms: Sequence[type], world: object) -> dict[str, Kind]:
    """The usual kinds, and one for each event that these agents count."""
    events = {
        name: Kind(text.capitalize(), text) for a in algorithms for name, text in getattr(a, "events", {}).items()
    }
    return {
        name: kind
        for name, kind in (KINDS | events).items()
        if (kind.on_slots or isinstance(world, World))
        and not all(name in getattr(algorithm, "keeps_to_itself", ()) for algorithm in algorithms)
    }


@dataclass(frozen=True)
class Breakpoint:
    kind: str
    cell: tuple[int, int] | None = None
    action: int | None = None
    number: float | None = None
    enabled: bool = True

    def check(self, kinds: dict[str, Kind]) -> "Breakpoint":
        if self.kind not in kinds:
            raise InputError(f"There is no kind of breakpoint called {self.kind}. {nearest(self.kind, kinds)}")
        for need in kinds[self.kind].needs:
            if getattr(self, need) is None:
                raise InputError(f"This breakpoint needs a {need}.")
        if self.kind in ("step", "episode") and ((self.number or 0) < 1 or (self.number or 0) % 1):
            raise InputError(f"Steps and episodes are whole numbers from 1, not {self.number:g}.")
        return self

    def describe(self, kinds: dict[str, Kind]) -> str:
        cell = "({},{})".format(*self.cell) if self.cell else ""
        action = "any" if self.action is None else ARROWS[self.action]
        number = "" if self.number is None else f"{self.number:,.12g}"
        return kinds[self.kind].sentence.format(
            cell=cell,
            action=action,
            number=number,
            equal=f"of {number}" if number else "other than the step reward",
            within=f" at {cell} {action}" if cell else "",
        )

    def watcher(self, side: Loop) -> Watch | None:
        """A test that returns this breakpoint on a step where it fires."""
        kind, number, world = self.kind, self.number or 0.0, side.world
        cell = world.state_at(*self.cell) if self.cell else None
        if self.cell and cell is None:
            return None  # the map has been made smaller

        if kind == "enter":
            return self._entering(side, cell or 0)
        if kind == "reward":
            if self.number is not None:
                return lambda step, s, a, r, s2, delta, reason, ending: r == number and a >= 0 and self
            usual = world.rules.step_reward if isinstance(world, World) else 0
            return lambda step, s, a, r, s2, delta, reason, ending: r != usual and a >= 0 and self
        if kind == "delta":
            return lambda step, s, a, r, s2, delta, reason, ending: abs(delta) > number and self
        if kind == "trace":  # only the pair just visited can have risen
            return lambda step, s, a, r, s2, delta, reason, ending: (
                cell in (None, s) and self.action in (None, a) and side.trace(s, a) > number and self
            )
        if kind == "explore":
            return lambda step, s, a, r, s2, delta, reason, ending: reason == EXPLORED and self
        if kind == "episode-end":
            return lambda step, s, a, r, s2, delta, reason, ending: ending and self
        if kind == "episode":
            return lambda step, s, a, r, s2, delta, reason, ending: ending and side.finished == number and self
        if kind == "step":
            return lambda step, s, a, r, s2, delta, reason, ending: step == number and self
        if cell is None:
            return self._on_change(lambda: getattr(side.agent, kind, 0))
        if kind == "flip":
            return self._on_change(lambda: side.row(cell), _greedy_actions)
        return self._on_change(lambda: side.row(cell), None if self.action is None else lambda row: row[self.action])

    def _entering(self, side: Loop, cell: int) -> Watch:
        world = side.world
        if world.arrivals[cell][0] == cell:  # a planner "enters" the cell that it backs up, with no action
            return lambda step, s, a, r, s2, delta, reason, ending: s2 == cell and (s != s2 or a < 0) and self
        # A cliff sends the agent straight back to a start, so it shows only in the move and the reward.
        falls = {
            (s, a) for s in world.states if abs(s % world.cols - cell % world.cols) <= 1
            for a in range(4) for _, heading in world.headings(a) if world.landings[heading, s] == cell
        }  # fmt: skip
        penalty, starts = world.rules.cliff_reward, set(world.starts)
        return lambda step, s, a, r, s2, delta, reason, ending: (
            r == penalty and s2 in starts and (s, a) in falls and self
        )

    def _on_change(self, read: Callable[[], Any], aspect: Callable[[Any], Any] | None = None) -> Watch:
        """Fires when an aspect of what `read` gives is no longer what it was."""

        def copied(value: Any) -> Any:
            return value[:] if isinstance(value, list) else value

        last = copied(read())

        def watch(step: int, s: int, a: int, r: float, s2: int, delta: float, reason: str, ending: str | None) -> Any:
            nonlocal last
            now = read()
            if now == last:
                return None
            before, last = last, copied(now)
            return (aspect is None or aspect(before) != aspect(now)) and self

        return watch


def _greedy_actions(row: list[float]) -> list[bool]:
    best = max(row)
    return [value == best for value in row]


def at_goal(side: Loop) -> Watch:
    return lambda step, s, a, r, s2, delta, reason, ending: ending in ("goal", "improvement")


def any_of(watchers: Sequence[Watcher]) -> Watcher | None:
    """One watcher that shows each step to all of these, and gives the last thing that any of them returned."""
    if len(watchers) < 2:
        return watchers[0] if watchers else None

    def combined(side: Loop) -> Watch:
        watches = [watch for watcher in watchers if (watch := watcher(side))]

        def watch_all(*step: Any) -> Any:
            hit = None
            for watch in watches:
                hit = watch(*step) or hit
            return hit

        return watch_all

    return combined
