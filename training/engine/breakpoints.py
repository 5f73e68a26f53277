"""Breakpoints are data: a kind, and perhaps a state, an action and a number. Each becomes a small test of a step."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from agents.description import Algorithm
from agents.facts import Reason
from training.engine.loop import NO_ACTION, Loop, Step, Watch, Watcher
from training.engine.planning import IMPROVEMENT
from worlds.errors import InputError, nearest
from worlds.finite import Key, World

T = TypeVar("T")


class Kind(NamedTuple):
    label: str  # in the form
    sentence: str
    watch: Callable[["Breakpoint", Loop], Watch]  # makes a test that gives the breakpoint on a step where it fires
    needs: tuple[str, ...] = ()  # of "state", "action" and "number"
    may_have: tuple[str, ...] = ()
    table: str = "Q"  # the name of the estimate that it watches
    by_state: bool = False  # whether that has no actions


@dataclass(frozen=True)
class Breakpoint:
    kind: str
    state: Key | None = None
    action: int | None = None
    number: float | None = None
    enabled: bool = True

    def check(self, kinds: dict[str, Kind], world: World) -> "Breakpoint":
        if self.kind not in kinds:
            raise InputError(f"There is no kind of breakpoint called {self.kind}. {nearest(self.kind, kinds)}")
        for need in kinds[self.kind].needs:
            if getattr(self, need) is None:
                raise InputError(f"This breakpoint needs a {world.noun if need == 'state' else need}.")
        if self.kind in ("step", "episode") and ((self.number or 0) < 1 or (self.number or 0) % 1):
            raise InputError(f"Steps and episodes are whole numbers from 1, not {self.number:g}.")
        return self

    def describe(self, kinds: dict[str, Kind], world: World) -> str:
        state = key_text(self.state) if self.state else ""
        action = "any" if self.action is None else world.actions[self.action]
        number = "" if self.number is None else f"{self.number:,.12g}"
        return kinds[self.kind].sentence.format(
            state=state,
            table=kinds[self.kind].table,
            place=state if kinds[self.kind].by_state else f"{state}, {action}",
            number=number,
            equal=f"of {number}" if number else "other than the usual one",
            within=f" at {state} {'' if kinds[self.kind].by_state else action}".rstrip() if state else "",
        )

    def watcher(self, side: Loop) -> Watch | None:
        if self.state and side.world.state_with(self.state) is None:
            return None  # the map has been made smaller
        return (KINDS[self.kind].watch if self.kind in KINDS else _counted)(self, side)

    def state_in(self, world: World) -> int:
        return world.state_with(self.state or ()) or 0


def key_text(key: Key) -> str:
    return str(key[0]) if len(key) == 1 else f"({','.join(map(str, key))})"


def _entering(point: Breakpoint, side: Loop) -> Watch:
    state = point.state_in(side.world)
    if falls := side.world.falls_into(state):
        starts = set(side.world.starts)
        return lambda step: (step.s, step.a, step.r) in falls and step.s2 in starts and point
    # A planner "enters" the state that it backs up, with no action. So does an episode the state that it starts in.
    return lambda step: (
        (step.s2 == state if step.s != state or step.a == NO_ACTION else step.number == side.began + 1) and point
    )


def _on_change(point: Breakpoint, read: Callable[[], Sequence[T]], aspect: Callable[[Sequence[T]], object]) -> Watch:
    """Fires when an aspect of what `read` gives is no longer what it was."""
    last = list(read())

    def watch(_: Step) -> object:
        nonlocal last
        now = read()
        if now == last:
            return None
        before, last = last, list(now)
        return aspect(before) != aspect(last) and point

    return watch


def _value_changes(point: Breakpoint, side: Loop) -> Watch:
    action = None if side.agent.tables[0].by == "state" else point.action
    return _on_change(
        point, side.row_reader(point.state_in(side.world)), lambda row: row if action is None else row[action]
    )


def _greedy_flips(point: Breakpoint, side: Loop) -> Watch:
    return _on_change(point, side.row_reader(point.state_in(side.world)), lambda row: [q == max(row) for q in row])


def _counted(point: Breakpoint, side: Loop) -> Watch:
    return _on_change(point, lambda: [getattr(side.agent, point.kind, 0)], list)


def _reward(point: Breakpoint, side: Loop) -> Watch:
    usual = side.world.usual_reward
    if point.number is None:
        return lambda step: step.r != usual and step.a != NO_ACTION and point
    return lambda step: step.r == point.number and step.a != NO_ACTION and point


def _error_above(point: Breakpoint, side: Loop) -> Watch:
    number = point.number or 0.0
    return lambda step: abs(step.delta) > number and point


def _trace_above(point: Breakpoint, side: Loop) -> Watch:
    """Only the pair just visited can have risen."""
    state, number, trace = point.state_in(side.world) if point.state else None, point.number or 0.0, side.trace_reader()
    return lambda step: (
        trace(step.s, step.a) > number and state in (None, step.s) and point.action in (None, step.a) and point
    )


def _explores(point: Breakpoint, side: Loop) -> Watch:
    return lambda step: step.reason in (Reason.EXPLORED, Reason.UNLIKELY) and point


def _any_end(point: Breakpoint, side: Loop) -> Watch:
    return lambda step: step.ending and point


def _that_end(point: Breakpoint, side: Loop) -> Watch:
    return lambda step: step.ending and side.finished == point.number and point


def _that_step(point: Breakpoint, side: Loop) -> Watch:
    return lambda step: step.number == point.number and point


KINDS = {
    "enter": Kind("Entering a {noun}", "entering {state}", _entering, ("state",)),
    "q-change": Kind("A {table} value changes", "{table}({place}) changes", _value_changes, ("state",), ("action",)),
    "flip": Kind("A {noun}'s greedy action flips", "the greedy action of {state} flips", _greedy_flips, ("state",)),
    "reward": Kind("A reward", "a reward {equal}", _reward, may_have=("number",)),
    "delta": Kind("|δ| above", "|δ| above {number}", _error_above, ("number",)),
    "trace": Kind("A trace above", "a trace above {number}{within}", _trace_above, ("number",), ("state", "action")),
    "explore": Kind("An exploratory move", "an exploratory move", _explores),
    "episode-end": Kind("Any episode's end", "the end of an episode", _any_end),
    "episode": Kind("The end of episode number", "the end of episode {number}", _that_end, ("number",)),
    "step": Kind("Step number", "step {number}", _that_step, ("number",)),
}


def kinds_for(algorithms: Sequence[type[Algorithm]], world: World) -> dict[str, Kind]:
    """The usual kinds that these agents give something to go on, and one for each event that they count."""
    by_state = all(algorithm.tables[0].by == "state" for algorithm in algorithms)
    table = algorithms[0].tables[0].attribute if by_state else "Q"
    usual = {
        name: kind._replace(
            label=kind.label.format(noun=world.noun, table=table),
            may_have=tuple(part for part in kind.may_have if not (by_state and part == "action")),
            table=table,
            by_state=by_state,
        )
        for name, kind in KINDS.items()
    }
    events = {name: Kind(text.capitalize(), text, _counted) for a in algorithms for name, text in a.events.items()}
    return {
        name: kind
        for name, kind in (usual | events).items()
        if not all(name in algorithm.keeps_to_itself for algorithm in algorithms)
    }


def at_goal(side: Loop) -> Watch:
    """In a world with no goal, an ending or a reward above the usual one will do."""
    if "goal" in side.world.reachable_endings:
        return lambda step: step.ending in ("goal", IMPROVEMENT)
    usual = side.world.usual_reward
    return lambda step: step.ending or (step.r > usual and step.a != NO_ACTION)


def any_of(watchers: Sequence[Watcher]) -> Watcher | None:
    """One watcher that shows each step to all of these, and gives the last thing that any of them returned."""
    if len(watchers) < 2:
        return watchers[0] if watchers else None

    def combined(side: Loop) -> Watch:
        watches = [watch for watcher in watchers if (watch := watcher(side))]

        def watch_all(step: Step) -> object:
            hit = None
            for watch in watches:
                hit = watch(step) or hit
            return hit

        return watch_all

    return combined
