"""Reads a user's text file, within a size limit."""

from pathlib import Path

import webencodings

from worlds.errors import InputError

WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if len(data) > limit:
        raise InputError(f"{path.name} is past the limit of {limit / 1e6:g} MB for this kind of file.")
    return data


def read_text(path: Path, limit: int) -> str:
    if path.suffix.lower() in WORKBOOKS:
        raise InputError(f"{path.name} is a workbook. Save it as CSV, or copy its cells and use File > Paste map.")
    # By its byte-order mark, else as UTF-8. Guessing from the contents goes wrong on text that is mostly symbols.
    text, _ = webencodings.decode(read_bytes(path, limit), "utf-8", errors="replace")
    if "\0" in text:
        raise InputError(f"{path.name} is not a text file.")
    return text
