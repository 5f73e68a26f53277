"""Result files as DataFrames. They are read from the files' own text, so the two cannot differ."""

from collections.abc import Mapping
from inspect import getmembers, isfunction
from pathlib import Path
from typing import TYPE_CHECKING

from worlds.names import unprotect

if TYPE_CHECKING:
    from pandas import DataFrame

NAMES = ("state", "next_state", "action", "next_action", "best", "agent")  # columns that hold names
WHOLE_NUMBER = r"0|-?[1-9]\d{0,14}"


def read_table(path: Path) -> "DataFrame":
    """Only an empty cell is missing, since a state may be called NA. Names that all count are numbers."""
    import pandas as pd

    table = pd.read_csv(path, dtype=dict.fromkeys(NAMES, str), keep_default_na=False, na_values=[""])
    for column in table.columns.intersection(NAMES):
        if table[column].dropna().str.fullmatch(WHOLE_NUMBER).all():
            table[column] = pd.to_numeric(table[column])
        else:
            table[column] = table[column].map(unprotect, na_action="ignore")
    return table.rename(columns=unprotect)


class HasTables:
    """Gives each of its `tables` as an attribute: `q` for q.csv."""

    @property
    def tables(self) -> Mapping[str, "DataFrame"]:
        raise NotImplementedError

    def __getattr__(self, name: str) -> "DataFrame":
        if name.startswith("_") or name == "tables":  # a notebook asks for many such
            raise AttributeError(name)
        if name not in self.tables:
            methods = [f"{own}()" for own, _ in getmembers(type(self), isfunction) if not own.startswith("_")]
            calls = f" You can call {', '.join(methods)}." if methods else ""
            raise AttributeError(f"There is no {name} here.{calls} The tables are: {', '.join(self.tables)}.")
        return self.tables[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables]
