"""How an algorithm describes itself. Controls, flags, panels and `list` are all made from this."""

import pickle
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Protocol

from worlds.errors import InputError, nearest, to_number

Value = float | int | str
Note = Callable[..., None]  # note(line key, **the numbers that the line has just computed)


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


@dataclass(frozen=True)
class Line:
    """A line of pseudocode. `numbers` is a format string, filled in from the note that has this line's key."""

    key: str
    code: str
    numbers: str = ""


@dataclass(frozen=True)
class Table:
    """An attribute of the agent that the window shows.

    values:  a list of rows, table[s][a]        traces:  a mapping, table[s, a]
    model:   a dict, table[s, a] = s, a, r, s′, … pending: a list of (s, a, r)
    policy:  the chance of each action
    """

    attribute: str
    title: str
    kind: Literal["values", "traces", "model", "pending", "policy"] = "values"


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
    name: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str] = ""
    settings: ClassVar[tuple[Setting, ...]] = ()
    pseudocode: ClassVar[tuple[Line, ...]] = ()

    def __init__(self, settings: Mapping[str, Value]) -> None:
        # Set only while someone reads the step, so `if self.note:` is all that fast running pays.
        self.note: Note | None = None
        for setting in self.settings:
            setattr(self, setting.attribute, settings.get(setting.name, setting.default))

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
    def read_settings(cls, given: Mapping[str, Any]) -> dict[str, Value]:
        """Every setting's value: the given ones, checked, and the defaults of the rest."""
        defaults = {setting.name: setting.default for setting in cls.settings}
        return defaults | {name: cls.setting(name).read(value) for name, value in given.items()}

    def current_settings(self) -> dict[str, Value]:
        return {setting.name: getattr(self, setting.attribute) for setting in self.settings}

    def change(self, name: str, value: Value) -> None:
        setattr(self, self.setting(name).attribute, value)

    def snapshot(self) -> bytes:
        """Everything the agent knows, for rewinding. Snapshots stay in memory and are never saved."""
        return pickle.dumps(vars(self) | {"note": None})

    def restore(self, snapshot: bytes) -> None:
        for name, value in pickle.loads(snapshot).items():
            setattr(self, name, value)

    def close(self) -> None:
        """Release whatever the agent holds outside itself."""
