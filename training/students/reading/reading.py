"""How an agent is to be called, and where it keeps its numbers. It holds names only, to go between processes."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

from agents.description import Value
from training.students.reading.calls import Call

Address = tuple[str | int, ...]  # attributes and indexes, from the agent or from its file
IN_FILE, SUPPLIED = "<file>", "<supplied>"  # an address may begin with one of these
OWN_STATE = "<own>"  # as an `ending`: the last state is passed like any other


@dataclass(frozen=True)
class Reading:
    owner: str  # the class's name in its file, or "" for the file's own functions
    title: str
    update: Call
    build: Call | None = None
    prepare: Call | None = None  # a second constructor, as RL-Glue's agent_init is
    choose: Call | None = None
    begin: Call | None = None  # of an episode
    after: tuple[Call, ...] = ()  # each update
    end: Call | None = None
    last_update: Call | None = None  # in place of `update`, on an episode's last step

    forms: Mapping[str, str] = field(default_factory=dict)  # how it takes a state, the actions, the states, a step
    ending: object = OWN_STATE  # what it gets for s′ at the end of an episode
    sees_the_end: bool = False  # whether it takes a flag, or tests s′
    actions: int = 4  # how many it had on trial
    labels: tuple[Hashable, ...] = ()  # its own names for the actions, if it has any
    greedy_chance: bool = False  # whether it wants 1 − ε
    can_choose: bool = False
    returns_next_action: bool = False

    values: tuple[Address, ...] = ()  # two of them in Double Q-learning
    blends: tuple[Address, ...] = ()  # a sum or a mean of the two, from which it may choose
    traces: Address | None = None
    by_state: bool = False
    taken: Mapping[str, str] = field(default_factory=dict)  # setting → the name by which it is given
    kept: Mapping[str, Address] = field(default_factory=dict)  # setting → where the agent holds it
    fixed: Mapping[str, Value] = field(default_factory=dict)  # the values of those that it holds and is not given
    numbers: tuple[float, ...] = ()  # all that its code mentions

    confirmed: bool = False  # whether a step changed the value of its own state and action
    doubts: tuple[str, ...] = ()  # why a difference from ours might be our own fault
    uncalled: tuple[str, ...] = ()  # methods that write to its tables, and that neither we nor it call
    draws: bool = False  # whether its update may choose an action, or draw a random number
    scheduled: bool = False  # whether it works ε out from a count
    chooses_otherwise: str = ""  # why its choices may not follow its values and ε alone

    @property
    def remembers(self) -> bool:
        """Whether it keeps its last state and action itself."""
        return self.update.takes("s2") and not self.update.takes("s")

    @property
    def leads(self) -> bool:
        """Whether it must take its own actions, and not those of a script."""
        return self.remembers or self.returns_next_action

    @property
    def per_episode(self) -> bool:
        return self.update.takes("episode") or self.update.takes("all-rewards")

    @property
    def takes_next_action(self) -> bool:
        return self.update.takes("a2") or "a2" in self.forms.get("step", "").split()

    @property
    def calls(self) -> list[Call]:
        calls = self.build, self.prepare, self.begin, self.choose, self.update, *self.after, self.last_update, self.end
        return [call for call in calls if call]


def spelled(address: Address) -> str:
    parts = (
        f"[{part}]" if isinstance(part, int) else f".{part}" for part in address if part not in (IN_FILE, SUPPLIED)
    )
    return "".join(parts).removeprefix(".")
