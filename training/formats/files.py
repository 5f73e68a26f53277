"""Writes a file whole or not at all."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from worlds.errors import InputError


def draft_in(folder: Path) -> Path:
    """An unused name for something unfinished."""
    return folder / f".tracemaze-{os.urandom(4).hex()}.part"


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns the system's refusal to write a file into a message."""
    try:
        yield
    except OSError as error:
        locked = isinstance(error, PermissionError) and os.name == "nt"
        advice = " If it is open in another program, close it there." if locked else ""
        raise InputError(f"Cannot write {path}: {error.strerror}.{advice}") from error


def check_writable(path: Path) -> None:
    """Raise now what writing this file later would raise, and leave nothing behind."""
    target = Path(os.path.realpath(path))
    with writing(path):
        with suppress(FileNotFoundError, NotADirectoryError):
            if not stat.S_ISREG(target.stat().st_mode):
                raise InputError(f"Cannot write {path}: it is a {'folder' if target.is_dir() else 'device'}.")
            if not os.access(target, os.W_OK):
                raise InputError(f"Cannot write {path}: the file is read-only.")
            target.open("r+b").close()  # Windows refuses while a spreadsheet has it open
        folder = next((parent for parent in target.parents if parent.exists()), target.parent)
        if folder.is_file():
            raise InputError(f"Cannot write {path}: {folder.name} is a file, not a folder.")
        probe = draft_in(folder)
        try:
            probe.touch()
        finally:
            probe.unlink(missing_ok=True)


@contextmanager
def replacing(path: Path, mode: str = "w") -> Iterator[IO[Any]]:
    """A file that takes `path`'s place only once it is complete, so a full disk or a crash leaves the old one."""
    check_writable(path)
    target = Path(os.path.realpath(path))
    draft = draft_in(target.parent)
    try:
        with writing(path):
            target.parent.mkdir(parents=True, exist_ok=True)
            with draft.open(mode) if "b" in mode else draft.open(mode, encoding="utf-8", newline="") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text)
