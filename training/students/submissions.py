"""Finds the files to check in what a teacher gives: files, folders, and zips as course sites export them."""

import os
import re
import shutil
import sys
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path, PurePosixPath

from training.students.modules import as_text
from training.students.notebook import read_source
from training.students.remote import AgentFile
from worlds.errors import InputError

MOST_FILES, MOST_ENTRIES, MOST_BYTES, DEEPEST_ZIP = 2000, 50_000, 1_000_000_000, 3
CODE = (".py", ".ipynb")
NOT_HANDED_IN = re.compile(r"\..*|__MACOSX|__pycache__|venv|site-packages|node_modules")
# Canvas and Blackboard put all files in one folder, with the student in front of each file's own name.
RENAMED = re.compile(r"(.+?_(?:LATE_)?\d+)_\d+_(.+?)(?:-\d+)?(\.\w+)|(.+_attempt_[\d-]+)_?(.*)(\.\w+)")
IMPORT = re.compile(r"^[ \t]*(?:from[ \t]+\.?(\w+)|import[ \t]+([\w., \t]+))", re.MULTILINE)
OURS = ("agents", "training", "ui", "worlds", "main", "maze_env", "docs")  # which a student's own may hide
NO_CODE = "There is no Python file or notebook in it."
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, NotImplementedError, OSError, ValueError)


@dataclass
class Submission:
    name: str  # as the sheet gives it
    path: Path
    problem: str = ""  # why there is nothing to check

    @property
    def has_own_place(self) -> bool:
        """Whether the files that it can import are surely the same student's."""
        return "/" in self.name or bool(RENAMED.fullmatch(self.name))

    @cached_property
    def imports(self) -> set[str]:
        return _imports(self.path)

    @cached_property
    def helpers(self) -> dict[str, Path]:
        """The files beside it that it imports, and that they import, by the names that they are imported under."""
        found: dict[str, Path] = {}
        wanted = set(self.imports)
        while wanted:
            module = wanted.pop()
            if module not in found and (helper := _beside(self.path, module)):
                found[module] = helper
                wanted.update(*map(_imports, helper.rglob("*.py") if helper.is_dir() else [helper]))
        return found

    def copied_to(self, scratch: Path) -> AgentFile:
        """So that whatever it writes beside itself reaches no other file."""
        if self.problem:
            raise InputError(self.problem)
        source, copy = read_source(self.path), scratch / self.path.name
        try:
            copy.write_bytes(source)
            for module, helper in self.helpers.items():
                if helper.is_dir():
                    shutil.copytree(helper, scratch / module, ignore=_all_but_code)
                else:
                    shutil.copyfile(helper, scratch / f"{module}.py")
        except OSError as error:
            raise InputError(f"Cannot copy {self.name} to a scratch folder: {error}") from error
        return AgentFile(copy, source)


def _student(folder: Path, path: Path) -> str:
    first = path.relative_to(folder).parts[0]
    renamed = RENAMED.fullmatch(first)
    return (renamed[1] or renamed[4]) if renamed else first


def _all_but_code(folder: str, names: list[str]) -> list[str]:
    return [name for name in names if not name.endswith(".py") and not Path(folder, name).is_dir()]


def _imports(path: Path) -> set[str]:
    try:
        lines = IMPORT.findall(as_text(read_source(path)))
    except InputError:
        return set()
    return {re.split(r"\W", name.strip())[0] for one, many in lines for name in (one or many).split(",")} - {""}


def _beside(path: Path, module: str) -> Path | None:
    """In a folder that a class shares, one student's numpy.py must not become everyone's."""
    if renamed := RENAMED.fullmatch(path.name):
        student = renamed[1] or renamed[4]
        others = (
            (other, RENAMED.fullmatch(other.name))
            for other in sorted(path.parent.glob("*.py"))
            if other.name.startswith(student)
        )
        return next(
            (
                other
                for other, parts in others
                if parts and other != path and (parts[1] or parts[4], parts[2] or parts[5]) == (student, module)
            ),
            None,
        )
    helper = next((place for place in (path.with_name(f"{module}.py"), path.with_name(module)) if place.exists()), None)
    return helper if helper and helper != path and not _is_a_library(module) else None


def _is_a_library(module: str) -> bool:
    with suppress(ImportError, ValueError):
        spec = find_spec(module)
        return module in sys.stdlib_module_names or bool(
            spec and "-packages" in str(spec.origin) and module not in OURS
        )
    return False


@dataclass
class Gathering:
    """Zips are unpacked into `scratch`, under limits that hold for all of them together."""

    scratch: Path
    submissions: list[Submission] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)  # files that are not code
    _entries: int = 0
    _bytes: int = 0
    _zips: int = 0

    def add(self, paths: Sequence[Path]) -> "Gathering":
        for path in dict.fromkeys(paths):
            name = path.as_posix() if len(paths) > 1 else ""
            if not path.exists():
                raise InputError(f"Cannot read {path}: there is no such file or folder.")
            if path.is_dir():
                self._add_folder(path, name, 0)
            elif path.suffix.lower() == ".zip":
                self._add_folder(self._unpacked(path), name, 1)
            elif path.suffix.lower() in CODE:
                self._take(Submission(name or path.name, path.resolve()))
            else:
                raise InputError(f"{path.name} is not a Python file, a notebook, a folder or a zip.")
        if not any(not submission.problem for submission in self.submissions):
            raise InputError(f"There is no Python file or notebook in {', '.join(map(str, paths))}.")
        self.submissions = list({submission.name: submission for submission in self.submissions}.values())
        return self

    def _take(self, submission: Submission) -> None:
        if len(self.submissions) == MOST_FILES:
            raise InputError(f"There are more than {MOST_FILES:,} files to check, which is the limit.")
        self.submissions.append(submission)

    def _add_folder(self, folder: Path, prefix: str, depth: int) -> None:
        files = list(self._files_in(folder))
        handed_in = (path for path in folder.iterdir() if not NOT_HANDED_IN.fullmatch(path.name))
        students = {_student(folder, path) for path in handed_in if path.is_dir() or RENAMED.fullmatch(path.name)}
        students -= {"feedback"} if (folder / "grades.csv").exists() else set()
        if depth > 1:  # one student's own zip, whose folders are not students
            students.clear()
        for path in files:
            name = str(PurePosixPath(prefix, *path.relative_to(folder).parts))
            if path.suffix.lower() in CODE:
                self._take(Submission(name, path.resolve()))
            elif path.suffix.lower() != ".zip":
                self.passed_over.append(name)
                continue
            else:
                self._add_inner_zip(path, name, depth)
            students.discard(_student(folder, path))
        for student in sorted(students):
            self._take(Submission(str(PurePosixPath(prefix, student)), folder / student, NO_CODE))

    def _add_inner_zip(self, path: Path, name: str, depth: int) -> None:
        """One student's broken zip is that student's result."""
        before = len(self.submissions)
        try:
            if depth == DEEPEST_ZIP:
                raise InputError(f"{path.name} is more than {DEEPEST_ZIP} zips deep, which is the limit.")
            inside = self._unpacked(path)
        except InputError as error:
            self._take(Submission(name, path, str(error)))
            return
        self._add_folder(inside, name, max(depth, 1) + 1)
        if len(self.submissions) == before:
            self._take(Submission(name, path, NO_CODE))

    def _files_in(self, folder: Path) -> Iterator[Path]:
        for place, folders, names in os.walk(folder):
            folders[:] = sorted(name for name in folders if not NOT_HANDED_IN.fullmatch(name))
            if "grades.csv" in names:  # an earlier check's results
                folders[:] = [name for name in folders if name != "feedback"]
                names.remove("grades.csv")
            yield from (Path(place, name) for name in sorted(names) if not NOT_HANDED_IN.fullmatch(name))

    def _unpacked(self, path: Path) -> Path:
        """Only code and zips get their contents. A link becomes a plain file."""
        self._zips += 1
        folder = self.scratch / str(self._zips)
        try:
            with zipfile.ZipFile(path) as archive:
                members = [member for member in archive.infolist() if not member.is_dir()]
                wanted = {m for m in members if m.filename.lower().endswith((*CODE, ".zip"))}
                size = sum(member.file_size for member in wanted)
                if self._entries + len(members) > MOST_ENTRIES or self._bytes + size > MOST_BYTES:
                    limits = f"{MOST_ENTRIES:,} files, or {MOST_BYTES / 1e9:g} GB of code unpacked"
                    raise InputError(f"{path.name} is past the limit of {limits}.")
                self._entries, self._bytes = self._entries + len(members), self._bytes + size
                folder.mkdir()
                for member in members:
                    _extract(archive, member, folder, member in wanted)
        except InputError:
            raise
        except ZIP_FAULTS as error:
            raise InputError(f"{path.name} cannot be read as a zip: {error}") from error
        while len(inside := [p for p in folder.iterdir() if p.name != "__MACOSX"]) == 1 and inside[0].is_dir():
            folder = inside[0]
        return folder


def _extract(archive: zipfile.ZipFile, member: zipfile.ZipInfo, folder: Path, with_contents: bool) -> None:
    """Under a name that stays inside the folder on every system, and that replaces no other file."""
    parts = [
        re.sub(r'[<>:"|?*\x00-\x1f]', "_", part)[-120:]
        for part in re.split(r"[/\\]", member.filename)
        if part.strip(". ")
    ]
    target = folder.joinpath(*parts or ["_"])
    target.parent.mkdir(parents=True, exist_ok=True)
    while target.exists():
        target = target.with_stem(f"{target.stem}+")
    with target.open("xb") as file:
        if with_contents:
            with archive.open(member) as contents:
                shutil.copyfileobj(contents, file)
