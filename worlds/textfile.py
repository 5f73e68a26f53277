"""Reads a user's text file, within a size limit."""

from pathlib import Path

from worlds.errors import InputError

# Left to choose from every encoding, the library takes one plain map in eight for some other script.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "gb18030", "latin_1"]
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
    from charset_normalizer import from_bytes

    if path.suffix.lower() in WORKBOOKS:
        raise InputError(f"{path.name} is a workbook. Save it as CSV, or copy its cells and use File > Paste map.")
    text = str(from_bytes(read_bytes(path, limit), threshold=100, cp_isolation=ENCODINGS).best() or "")
    if "\0" in text:
        raise InputError(f"{path.name} is not a text file.")
    return text
