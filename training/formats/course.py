"""A course is a folder of lessons, in the order that its course.toml gives, or else in the order of their names."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from training.formats.hand_typed import HandTyped, spelled_as
from training.formats.kinds import is_experiment
from training.formats.lesson import FOLDER, MAX_BYTES, SUFFIX, TOUR, Lesson
from training.formats.toml_text import parse_toml
from worlds.errors import InputError, nearest
from worlds.textfile import read_text

INDEX = "course.toml"


class Entry(NamedTuple):
    path: Path
    title: str  # the file's name, if it cannot be read


@dataclass(frozen=True)
class Course:
    """The lessons that its index leaves out come last, so that a new one is never missing."""

    folder: Path
    title: str
    entries: list[Entry]

    @classmethod
    def read(cls, folder: Path = FOLDER) -> "Course":
        paths = _toml_files(folder)
        index = next((path for path in paths if is_index(path)), None)
        fields = HandTyped(parse_toml(read_text(index, MAX_BYTES), INDEX) if index else {}, INDEX)
        fields.only(["title", "lessons"])
        lessons = {path.name: path for path in paths if path not in (index, TOUR) and not _is_experiment(path)}
        listed = [_listed(str(name), lessons) for name in fields.get("lessons", list, [])]
        if not lessons:
            raise InputError(f"There are no lessons in {folder}. A lesson is a {SUFFIX} file.")
        in_order = dict.fromkeys([*listed, *lessons.values()])
        return cls(folder, fields.get("title", str, folder.name), [Entry(path, _title(path)) for path in in_order])

    def after(self, path: Path | None) -> Path:
        """The first lesson follows the last, and any that is not of this course."""
        paths = [entry.path for entry in self.entries]
        return paths[(paths.index(path) + 1) % len(paths)] if path in paths else paths[0]


def is_index(path: Path) -> bool:
    """A lesson may have that name too, and then it names its agents or its cards."""
    if path.name.lower() != INDEX:
        return False
    names = {name.lower() for name in parse_toml(read_text(path, MAX_BYTES), path.name)}
    return not names & {"agents", "cards"}


def _toml_files(folder: Path) -> list[Path]:
    """With 2 before 10."""

    def place(path: Path) -> list[str | int]:
        parts = re.split(r"([0-9]+)", path.stem.casefold())
        return [int(part) if index % 2 else part for index, part in enumerate(parts)]

    try:
        paths = [path for path in folder.iterdir() if path.suffix.lower() == SUFFIX and path.is_file()]
    except OSError as error:
        raise InputError(f"Cannot read {folder}: {error.strerror}.") from error
    return sorted((path for path in paths if not path.name.startswith(".")), key=place)


def _listed(typed: str, lessons: dict[str, Path]) -> Path:
    name = spelled_as(typed if typed.lower().endswith(SUFFIX) else typed + SUFFIX, lessons)
    if name not in lessons:
        raise InputError(f"{INDEX}: there is no lesson called {name[:60]} in its folder. {nearest(name, lessons)}")
    return lessons[name]


def _is_experiment(path: Path) -> bool:
    with suppress(InputError):
        return is_experiment(path)
    return False


def _title(path: Path) -> str:
    """A lesson with a mistake stays in its place, and says what is wrong when it is opened."""
    with suppress(InputError):
        return " ".join(Lesson.read(path).title.split())
    return path.name
