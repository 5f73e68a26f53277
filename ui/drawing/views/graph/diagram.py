"""What a graph shows and what it says of each outcome, before anything has a place."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import fsum
from typing import NamedTuple

from ui.text.numbers import precise, signed
from worlds.finite import Outcome, World

MOST_LINES = 3  # on one arrow; more outcomes than this are summed up
MOST_SPOKEN = 4


class Action(NamedTuple):
    node: int
    a: int


class Arrow(NamedTuple):
    """All the outcomes of one action that lead to one node."""

    action: int
    node: int
    lines: tuple[tuple[str, str], ...]  # a chance and a reward, either of which may be empty

    @property
    def pays(self) -> bool:
        return any(pay for _, pay in self.lines)


@dataclass(eq=False)
class Diagram:
    """Nodes, actions and arrows, which refer to each other by index. A state may have several nodes."""

    world: World
    states: list[int] = field(default_factory=list)  # of each node
    actions: list[Action] = field(default_factory=list)
    arrows: list[Arrow] = field(default_factory=list)

    @property
    def has_dots(self) -> bool:
        """A reward process has no choice to show."""
        return len(self.world.actions) > 1

    def add_node(self, s: int) -> int:
        self.states.append(s)
        return len(self.states) - 1

    def add_action(self, node: int, a: int) -> int:
        self.actions.append(Action(node, a))
        return len(self.actions) - 1

    def add_arrow(self, action: int, node: int, outcomes: Sequence[Outcome]) -> None:
        if len(outcomes) > MOST_LINES:
            chance = fsum(outcome.chance for outcome in outcomes)
            mean = fsum(outcome.chance * outcome.reward for outcome in outcomes) / chance
            lines = [(_percent(chance), f"mean {signed(mean, 3)}")]
        else:
            lines = [(_percent(outcome.chance), self._caption(outcome)) for outcome in outcomes]
        self.arrows.append(Arrow(action, node, tuple(filter(any, lines))))

    def _caption(self, outcome: Outcome) -> str:
        """A reward of 0 goes without saying, and so does the ending where the arrow leads to a square."""
        words = [_pay(outcome)] if outcome.reward or outcome.noise else []
        if outcome.terminal and self.world.acts_in[outcome.to]:
            words.append("ends")
        return " ".join(words)

    def pair(self, action: int) -> tuple[int, int]:
        node, a = self.actions[action]
        return self.states[node], a

    def ends(self, arrow: Arrow) -> tuple[int, int]:
        """The nodes from and to which it leads."""
        return self.actions[arrow.action].node, arrow.node


def outcomes_by_state(world: World, s: int, a: int) -> dict[int, list[Outcome]]:
    found: dict[int, list[Outcome]] = {}
    for outcome in world.outcomes(s, a):
        found.setdefault(outcome.to, []).append(outcome)
    return found


def whole_diagram(world: World) -> Diagram:
    diagram = Diagram(world, list(range(world.size)))
    for s in world.states:
        for a in world.actions_of(s):
            action = diagram.add_action(s, a)
            for to, outcomes in outcomes_by_state(world, s, a).items():
                diagram.add_arrow(action, to, outcomes)
    return diagram


def in_words(world: World, s: int, a: int | None) -> str:
    """What can follow an action; or, without one, what kind of state this is."""
    name, actions = world.label(s), world.actions_of(s)
    if not actions:
        return f"{name} ends the episode."
    if len(world.actions) == 1:
        subject, a = name, 0
    elif a is not None and a in actions:
        subject = f"From {name}, {world.actions[a]}"
    else:
        offers = _first_few([world.actions[a] for a in actions], ", ")
        return f"{name} is a start, and offers {offers}." if s in world.starts else f"{name} offers {offers}."
    outcomes = sorted(world.outcomes(s, a), key=lambda outcome: -outcome.chance)
    return f"{subject} leads to {_first_few([_spoken(world, outcome) for outcome in outcomes], '; or ')}."


def _spoken(world: World, outcome: Outcome) -> str:
    facts = _percent(outcome.chance), f"reward {_pay(outcome)}", "the end" if outcome.terminal else ""
    return f"{world.label(outcome.to)} ({', '.join(filter(None, facts))})"


def _first_few(parts: list[str], between: str) -> str:
    if len(parts) > MOST_SPOKEN + 1:
        parts = [*parts[:MOST_SPOKEN], f"{len(parts) - MOST_SPOKEN:,} more"]
    return between.join(parts)


def _percent(chance: float) -> str:
    return "" if chance > 1 - 1e-9 else f"{precise(100 * chance, 3 if chance < 0.999 else 9)}%"


def _pay(outcome: Outcome) -> str:
    return f"{signed(outcome.reward)} ± {precise(outcome.noise)}" if outcome.noise else signed(outcome.reward)
