"""Tells a saved run from a user's other files, so that saving never replaces one of those."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from training.formats.files import check_writable, writing
from worlds.errors import InputError

SUFFIX = ".tracemaze"
HEAD_BYTES = 1000
JSON_START = b'{"format":"tracemaze"'
FIRST_MEMBER = b"tracemaze.json"
ZIP_FIELDS = {0: b"PK\x03\x04", 26: len(FIRST_MEMBER).to_bytes(2, "little"), 30: FIRST_MEMBER}  # by their offsets
OTHER_KINDS = {
    ".toml": "a lesson. Open it in the window, and save the run from there",
    ".py": "Python code. To run an agent, use train --agent",
    ".txt": "text. To run on a map, use train --world",
    ".csv": "a table. To run on a map, use train --world",
}


@dataclass(frozen=True)
class FileKind:
    """What a dialog offers to save, and how a file of that kind is known by its contents."""

    noun: str
    types: tuple[tuple[str, str], ...]  # a name and a suffix each; the first is the usual one
    recognises: Callable[[Path], bool]  # it may raise InputError for a file that it cannot read

    def check_can_write(self, path: Path) -> None:
        check_writable(path)
        with writing(path), suppress(InputError):
            if not path.exists() or not path.stat().st_size or self.recognises(path):
                return
        raise InputError(f"{path} is not {self.noun}, so it will not be replaced by one. Choose another name.")


def head_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(HEAD_BYTES)


def begins_like_a_saved_run(head: bytes) -> bool:
    """Whether a file's first bytes are a saved run's, as JSON or as a zip. It may be cut short, even to nothing."""
    is_json = head.startswith(b"{") and JSON_START.startswith(b"".join(head.split())[: len(JSON_START)])
    is_zip = all(field.startswith(head[offset : offset + len(field)]) for offset, field in ZIP_FIELDS.items())
    return is_json or is_zip


def not_a_saved_run(path: Path) -> InputError:
    kind = OTHER_KINDS.get(path.suffix.lower())
    return InputError(f"{path.name} is not a saved run: it is {kind}." if kind else f"{path.name} is not a saved run.")


RUN = FileKind("a saved run", (("TraceMaze run", SUFFIX),), lambda path: begins_like_a_saved_run(head_of(path)))
