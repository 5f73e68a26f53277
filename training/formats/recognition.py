"""Tells a saved run from a user's other files, so that saving never replaces one of those."""

from pathlib import Path

from training.formats.files import check_writable, writing
from worlds.errors import InputError

HEAD_BYTES = 200
JSON_START = b'{"format":"tracemaze"'
FIRST_MEMBER = b"tracemaze.json"
ZIP_FIELDS = {0: b"PK\x03\x04", 26: len(FIRST_MEMBER).to_bytes(2, "little"), 30: FIRST_MEMBER}  # by their offsets
OTHER_KINDS = {
    ".toml": "a lesson. Open it in the window, and save the run from there",
    ".py": "Python code. To run an agent, use train --agent",
    ".txt": "text. To run on a map, use train --world",
    ".csv": "a table. To run on a map, use train --world",
}


def begins_like_a_saved_run(head: bytes) -> bool:
    """Whether a file's first bytes are a saved run's, as JSON or as a zip. It may be cut short, even to nothing."""
    is_json = head.startswith(b"{") and JSON_START.startswith(b"".join(head.split())[: len(JSON_START)])
    is_zip = all(field.startswith(head[offset : offset + len(field)]) for offset, field in ZIP_FIELDS.items())
    return is_json or is_zip


def check_can_save(path: Path) -> None:
    check_writable(path)
    if path.exists():
        with writing(path), path.open("rb") as file:
            head = file.read(HEAD_BYTES)
        if not begins_like_a_saved_run(head):
            raise InputError(f"{path} is not a saved run, so it will not be replaced by one. Choose another name.")


def not_a_saved_run(path: Path) -> InputError:
    kind = OTHER_KINDS.get(path.suffix.lower())
    return InputError(f"{path.name} is not a saved run: it is {kind}." if kind else f"{path.name} is not a saved run.")
