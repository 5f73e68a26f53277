"""What a person did to a run. With the setup, these decide every step of it."""

from dataclasses import dataclass, field
from itertools import zip_longest

from agents.description import Value
from worlds.finite import World


@dataclass(frozen=True)
class SettingChange:
    step: int  # made after this step
    name: str
    value: Value
    side: int = 0


@dataclass(frozen=True)
class MapChange:
    step: int  # made after this step
    world: World


Change = SettingChange | MapChange


@dataclass
class Branch:
    """One way that the run went, from its first step."""

    changes: list[Change] = field(default_factory=list)  # in the order of their steps
    actions: dict[int, int] = field(default_factory=dict)  # step → the action that was driven
    end: int = 0
    fingerprint: str | None = None  # of the state at the end, noted when the run leaves it

    def shared_until(self, other: "Branch") -> int:
        """A step up to which both futures are certain to be the same, before that step's changes."""
        parting = next((two for two in zip_longest(self.changes, other.changes) if two[0] != two[1]), ())
        changes = [change.step for change in parting if change]
        # An action is already used, as a′, by the step before its own.
        actions = [step - 2 for step, _ in self.actions.items() ^ other.actions.items()]
        return max(0, min([*changes, *actions, self.end, other.end]))
