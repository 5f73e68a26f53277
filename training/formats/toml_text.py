"""TOML as text: reading it, finding the line that a name is on, and writing it back."""

import json
import re
import tomllib
from collections.abc import Mapping

from training.formats.schema import LONG_NUMBER
from worlds.errors import InputError

BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")
HEADER = re.compile(r"""\s*\[+\s*["']?([\w-]+)["']?\s*(\.[^\]]*)?\]+\s*(#.*)?$""")
Place = tuple[str | int, ...]  # the way to a value, such as ("agents", 1, "settings", "alpha")


def parse_toml(text: str, name: str) -> dict[str, object]:
    try:
        document = tomllib.loads(text)
        str(document)  # a huge number in hexadecimal can be read, and fails only when a message shows it
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{name} is not valid TOML: {error}.") from error
    except ValueError as error:
        raise InputError(f"{name}: {LONG_NUMBER}.") from error
    return document


def line_of(text: str, place: Place) -> int | None:
    """The line of a value, or else of the nearest thing around it that is in the text. tomllib keeps no positions."""
    without_texts = re.sub(r'(?s)""".*?"""', lambda found: "\n" * found[0].count("\n"), text)
    blocks: list[tuple[str, list[tuple[int, str]]]] = [("", [])]
    for number, line in enumerate(without_texts.lower().split("\n"), 1):
        if (header := HEADER.match(line)) and not header[2]:
            blocks.append((header[1], []))
        blocks[-1][1].append((number, line))
    named = [lines for name, lines in blocks if place and name == place[0]]
    index = next((part for part in place if isinstance(part, int)), 0)
    lines, found = (named[index], named[index][0][0]) if index < len(named) else (blocks[0][1], None)
    for name in place[1 if found else 0 :]:
        key = re.compile(rf"""(^|[{{,.])\s*["']?{re.escape(str(name).lower())}["']?\s*[=.\]]""")
        found = next((number for number, line in lines if number >= (found or 0) and key.search(line)), found)
    return found


def toml_text(document: Mapping[str, object]) -> str:
    """Lists of tables become [[sections]], after all the rest."""
    lines: list[str] = []
    sections: list[str] = []
    for name, value in document.items():
        if isinstance(value, list) and _are_tables(value):
            for entry in value:
                sections += ["", f"[[{_key(name)}]]", *(_pair(*pair) for pair in entry.items())]
        else:
            lines.append(_pair(name, value))
    return "\n".join([*lines, *sections, ""])


def toml_section(name: str, entry: Mapping[str, object]) -> str:
    """One more entry of a list of tables, to go at the end of a file.

    It has no sections inside it, so a line that someone adds under it belongs to the entry itself."""
    lines = ["", f"[[{_key(name)}]]"]
    for key, value in entry.items():
        if isinstance(value, list) and _are_tables(value):
            lines += [f"{_key(key)} = [", *(f"    {_value(table)}," for table in value), "]"]
        else:
            lines.append(_pair(key, value))
    return "\n".join([*lines, ""])


def _are_tables(values: list[object]) -> bool:
    return bool(values) and all(isinstance(value, dict) for value in values)


def _pair(name: str, value: object) -> str:
    return f"{_key(name)} = {_value(value)}"


def _key(name: str) -> str:
    return name if BARE_KEY.fullmatch(name) else _quoted(name)


def _value(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(_pair(*pair) for pair in value.items()) + " }"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_value, value)) + "]"
    if isinstance(value, int | float):
        return str(value).lower()
    if "\n" in str(value):
        return '"""\n' + "\n".join(_quoted(line)[1:-1] for line in str(value).split("\n")) + '"""'
    return _quoted(str(value))


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
