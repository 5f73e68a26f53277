"""What a student's agent is to the rest of the app, whether or not its code is running: a description, and tables."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

from agents.description import Algorithm, Setting, Value
from agents.facts import Reason
from agents.learners.base import Learner
from agents.settings import ALPHA, EPSILON, GAMMA, INITIAL_Q, MAX_STEPS

OWN_SEEDS = Setting(
    "own-seeds",
    "own seeds",
    "mixed",
    "A seed that your code sets: mixed with the run's, so that runs differ, or kept as it is.",
    choices=("mixed", "kept"),
    live=False,
)


# What a student's class says about itself, besides its title and its fixed settings.
DESCRIPTION = (
    "summary", "settings", "pseudocode", "tables", "events", "on_policy", "needs_next_action", "needs_last_action",
    "log_columns", "keeps_to_itself",
)  # fmt: skip


class ForeignLearner(Learner):
    """A learner that does not hold its own tables. Each is fetched when it is read, and not on every step."""

    path: ClassVar[Path]
    source: ClassVar[bytes]  # as it was when loaded, so that editing the file does not change a run under way
    has_own_policy: ClassVar[bool] = False  # whether its method `policy` is other than ε-greedy
    repeats_itself = False

    def __init__(self, settings: Mapping[str, Value]) -> None:
        self._fetched: dict[str, Any] = {}
        for setting in (ALPHA, GAMMA, EPSILON, INITIAL_Q, MAX_STEPS):
            setattr(self, setting.attribute, self.fixed_settings.get(setting.name, setting.default))
        Algorithm.__init__(self, settings)
        self.reason = Reason.UNKNOWN

    def fetch(self, attribute: str) -> Any:
        """A table, or an event's count. A policy comes as a dict from each row of values to its chances."""
        raise NotImplementedError

    def read(self, attribute: str) -> Any:
        if attribute not in self._fetched:
            self._fetched[attribute] = self.fetch(attribute)
        return self._fetched[attribute]

    def __getattr__(self, attribute: str) -> Any:
        roles = {table.attribute: table.role for table in self.tables}
        if attribute != "Q" and attribute not in self.events and attribute not in roles:
            raise AttributeError(attribute)
        return (lambda: self._policy_in(attribute)) if roles.get(attribute) == "policy" else self.read(attribute)

    def policy(self) -> Callable[[Sequence[float]], list[float]]:
        return self._policy_in("policy") if self.has_own_policy else super().policy()

    def _policy_in(self, attribute: str) -> Callable[[Sequence[float]], list[float]]:
        chances = self.read(attribute)
        return lambda values: chances.get(tuple(values), [0.0] * len(values))
