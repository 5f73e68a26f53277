"""How an algorithm describes itself. Controls, flags, panels and `list` are all made from this."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import ClassVar, Literal, Protocol, Self

from agents.state import Opaque, State, restore_attributes, state_of
from worlds.errors import InputError, nearest, to_number
from worlds.finite import World

Value = float | int | str
Note = Callable[..., None]  # note(line key, *facts, **the numbers that the line has just computed)


@dataclass(frozen=True)
class Setting:
    name: str
    symbol: str
    default: Value
    help: str
    low: float = 0
    high: float = 1
    choices: tuple[str, ...] = ()
    live: bool = True  # whether it can change in the middle of a run
    in_form: bool = True  # whether the window's Settings form has it, or else a control of its own
    advanced: bool = False  # whether it has no slider, and goes unmentioned at its default

    @property
    def attribute(self) -> str:
        return "lambda_" if self.name == "lambda" else self.name.replace("-", "_")

    @property
    def allowed(self) -> str:
        if self.choices:
            return "one of " + ", ".join(self.choices)
        kind = "a whole number" if isinstance(self.default, int) else "a number"
        return f"{kind} from {self.low:,.0f} to {self.high:,.0f}"

    def shown(self, value: Value) -> str:
        return value if isinstance(value, str) else f"{self.symbol} {value:g}"

    def read(self, given: object) -> Value:
        """The value that a user's text or number stands for."""
        text = str(given).strip().lower()
        if text in self.choices:
            return text
        whole = isinstance(self.default, int)
        # In a whole number a comma may group thousands, so it is not taken for a decimal point.
        number = None if self.choices or (whole and "," in text) else to_number(text)
        if number is None or not self.low <= number <= self.high or (whole and number % 1):
            raise InputError(f"{self.name} must be {self.allowed}, not {str(given)[:30] or 'empty'}.")
        return int(number) if whole else number


DELTA_KEY = "delta"  # a note with this key gives an error: s, a and delta
UPDATE_KEY = "update"  # writes that no note follows are put down to the line with this key
STEP_SIZE_KEY = "step_size"  # a note with this key gives the `alpha` of the lines after it


@dataclass(frozen=True)
class Line:
    """A line of pseudocode, with templates that are filled in from the note that has its key.

    A template can also name the agent's settings, and `old` and `new` of the value that the line wrote.
    """

    key: str
    code: str
    numbers: str = ""  # shown beside the code
    formula: str = ""  # the step's headline, unless a later line has one
    says: str = ""  # a sentence for the step's story

    def __post_init__(self) -> None:
        if self.key == DELTA_KEY and not self.formula:
            object.__setattr__(self, "formula", f"{self.code.replace(' ← ', ' = ')} = {self.numbers}")

    def as_headline(self) -> "Line":
        return replace(self, formula=f"{self.code}:  {self.numbers}")


@dataclass(frozen=True)
class Table:
    """An attribute of the agent. Panels, breakpoints, Why?, files and fingerprints all follow this declaration.

    values, counts:  table[s][a], or table[s] if it is by state
    traces:          a TraceTable, or any mapping table[s, a]
    model:           a dict, table[s, a] = s, a, r, s′, …
    pending:         a queue of (s, a, r)
    queue:           a dict, table[s, a] = its priority
    policy:          an array [s, a]; or a method, which returns a function from a state's row of the first table
                     by pair to its chances

    The first table is the agent's estimate, which the picture of the world shows.
    """

    attribute: str
    title: str
    role: Literal["values", "counts", "traces", "model", "pending", "queue", "policy"] = "values"
    by: Literal["pair", "state"] = "pair"
    shown: bool = True  # whether it has a panel
    caption: str = ""  # a line under the panel


class AlgorithmSource(Protocol):
    """What another process needs to get an algorithm. It can be pickled and hashed."""

    def load(self) -> "type[Algorithm]": ...

    def __hash__(self) -> int: ...


@dataclass(frozen=True)
class _Imported:
    algorithm: "type[Algorithm]"

    def load(self) -> "type[Algorithm]":
        return self.algorithm


class Algorithm:
    """What learners, planners and bandit strategies have in common: they describe themselves, and can be rewound."""

    name: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str] = ""
    settings: ClassVar[tuple[Setting, ...]] = ()
    pseudocode: ClassVar[tuple[Line, ...]] = ()
    tables: ClassVar[tuple[Table, ...]] = ()
    events: ClassVar[dict[str, str]] = {}  # counters that a breakpoint can watch: attribute → what it counts
    keeps_to_itself: ClassVar[tuple[str, ...]] = ()  # kinds of breakpoint that it gives nothing to go on
    derived: ClassVar[tuple[str, ...]] = ()  # attributes that follow from the world or the rest, and are not saved
    repeats_itself: ClassVar[bool] = True  # whether a replay is sure to give the same run

    def __init__(self, settings: Mapping[str, Value]) -> None:
        # Set only while someone reads the step, so `if self.note:` is all that fast running pays.
        self.note: Note | None = None
        for setting in self.settings:
            setattr(self, setting.attribute, settings.get(setting.name, setting.default))

    @classmethod
    def start_on(cls, world: World, settings: Mapping[str, Value], seed: int) -> Self:
        raise NotImplementedError

    @classmethod
    def source_of(cls) -> AlgorithmSource:
        return _Imported(cls)

    @classmethod
    def setting(cls, name: str) -> Setting:
        for setting in cls.settings:
            if setting.name == name:
                return setting
        known = [setting.name for setting in cls.settings]
        raise InputError(f"{cls.name} has no setting {name}. {nearest(name, known) if known else 'It has none.'}")

    @classmethod
    def read_settings(cls, given: Mapping[str, object], world: World | None = None) -> dict[str, Value]:
        """Every setting's value: the given ones, checked, and the defaults of the rest, which may be the world's."""
        defaults = {setting.name: setting.default for setting in cls.settings}
        if world and world.gamma is not None and "gamma" in defaults:
            defaults["gamma"] = world.gamma
        return defaults | {name: cls.setting(name).read(value) for name, value in given.items()}

    @classmethod
    def pseudocode_for(cls, settings: Mapping[str, Value]) -> tuple[Line, ...]:
        """The lines that run under these settings."""
        return cls.pseudocode

    @property
    def initial_value(self) -> float:
        """Of every entry in its tables of values."""
        return 0.0

    def initial_value_of(self, table: Table) -> float:
        return self.initial_value

    def current_settings(self) -> dict[str, Value]:
        return {setting.name: getattr(self, setting.attribute) for setting in self.settings}

    def check_change(self, world: World, settings: Mapping[str, Value]) -> None:
        """Raise InputError if it could not go on with these, before anything is changed."""

    def change(self, name: str, value: Value) -> None:
        setattr(self, self.setting(name).attribute, value)

    def listen(self, note: Note | None) -> None:
        """Have the agent, and those of its tables that explain themselves, report each line that they run."""
        self.note = note
        for table in self.tables:
            if hasattr(held := vars(self).get(table.attribute), "note"):
                held.note = note  # type: ignore[union-attr]

    def stand_in(self, world: World) -> None:
        """Be told the world that the state about to be restored belongs to."""

    def _saved(self) -> list[str]:
        return [name for name in vars(self) if name != "note" and name not in self.derived]

    def state(self) -> State | Opaque:
        """Everything that the agent knows, for rewinding and for saved runs."""
        return state_of(self, self._saved())

    def restore(self, state: State | Opaque) -> None:
        assert not isinstance(state, Opaque)
        restore_attributes(self, self._saved(), state)

    def plain_state(self) -> State | None:
        """For an agent whose `state` is opaque: the same as plain data, if it can be had."""
        return None

    def close(self) -> None:
        """Release whatever the agent holds outside itself."""
