"""Keeps a folder's result files all from one run, and leaves every other file in it alone."""

import json
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from types import TracebackType

from training.formats.files import check_writable, draft_in, writing
from worlds.errors import InputError
from worlds.tablecells import find_header

# Our results are known by name and by how they begin, so a renamed copy, or a map called q.csv, is never taken for one.
OUR_PICTURE = rb"\x89PNG.*Matplotlib.*pHYs\0\0\x16\x25"  # at the 144 dots an inch that `save_figure` asks for
GRID_TABLE = rb"row,col,up,down,right,left(,[a-z-]+)*\r?\n"
ACTION_TABLE = GRID_TABLE + rb"|state,[^\n]+\n"
BEGINNINGS = {
    **dict.fromkeys(("q.csv", "q1.csv", "q2.csv"), ACTION_TABLE),
    "e.csv": ACTION_TABLE + rb"|row,col,trace\r?\n",
    "v.csv": rb"(row,col|state),value(,best)?\r?\n",
    "arms.csv": rb"arm,(probability|true_mean),pulls,(wins,mean|q|pi,h)\r?\n",
    "episodes.csv": rb"episode,steps,return,outcome\r?\n",
    "steps.csv": rb"step,episode,kind,(row,col|state),action,reward,next_",
    "bandit.csv": rb"agent,([a-z_]+,)*step,mean_reward,regret,best_arm_share\r?\n",
    "curves.csv": rb"agent,[^\n]*(episode|step),\w+_mean,\w+_low,",
    "study.csv": rb"agent,[^\n]*_mean,\w+_low,\w+_high,runs\r?\n",
    **dict.fromkeys(("bandit.png", "curves.png", "heatmap.png", "figure.png"), OUR_PICTURE),
    "grades.csv": rb"file,agent,against,updates,choices,first_wrong_step,cause,note\r?\n",
    "check.txt": rb"(PASS|FAIL|ERROR|UNCHECKED): [^\n]*\nSettings: ",
}
# Gives the first line of each result that is not known in that way: a student's own table, or a file in a subfolder.
INDEX = ".tracemaze-results"
HEAD_BYTES = 1000


class ResultFolder:
    """Gathers a run's result files, and on leaving the block swaps them for the folder's earlier ones: all, or none.

    Entering the block checks that `names` can be written, so that a bad folder is found before the work.
    """

    def __init__(self, folder: Path, names: Iterable[str]) -> None:
        self.folder, self.names = folder, list(names)
        self.removed: list[str] = []  # earlier results that had no successor
        self._stage = draft_in(folder)
        self._made_folders: list[Path] = []

    def __enter__(self) -> "ResultFolder":
        with writing(self.folder):
            self._earlier_results(self.names)
            self._make_folder(self.folder)
        return self

    def path(self, name: str) -> Path:
        """Where to write the file that will become `name`."""
        path = self._stage / "new" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        try:
            with writing(self.folder):
                if isinstance(error, OSError):
                    raise error
                if error is None:
                    self._swap()
        finally:
            shutil.rmtree(self._stage / "new", ignore_errors=True)
            # Only if empty: should a rollback fail too, the earlier files are still in there.
            for folder in (*sorted(self._stage.rglob("*"), reverse=True), self._stage, *reversed(self._made_folders)):
                with suppress(OSError):
                    folder.rmdir()

    def _make_folder(self, folder: Path) -> None:
        missing = [place for place in (folder, *folder.parents) if not place.exists()]
        self._made_folders += reversed(missing)
        folder.mkdir(parents=True, exist_ok=True)

    def _earlier_results(self, names: list[str]) -> list[str]:
        """The files that must make way for these. Raises if one cannot, or if a file that is not ours is in the way."""
        for name in names:
            check_writable(self.folder / name)
        index = self._read_index()
        places = {Path(), *(Path(name).parent for name in names)}
        candidates = {*names, *index, *((place / name).as_posix() for place in places for name in BEGINNINGS)}
        earlier = []
        for name in sorted(candidates):
            path = self.folder / name
            if not path.is_file():
                continue
            with writing(path):
                ours = _begins_like_a_result(path) or index.get(name) == _first_line(path)
                # A student's table, in a folder that was written with no index.
                ours = ours or (name in names and bool(re.match(GRID_TABLE, _head(path))))
            if ours:
                check_writable(path)
                earlier.append(name)
            elif name in names:
                raise InputError(
                    f"{path} is not a result that TraceMaze wrote, so it will not be replaced. "
                    "Move it, or choose another folder."
                )
        return earlier

    def _read_index(self) -> dict[str, str]:
        try:
            index = dict(json.loads((self.folder / INDEX).read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return {}
        return {name: line for name, line in index.items() if re.fullmatch(r"(\w+/)?[\w-]+\.\w+", str(name))}

    def _swap(self) -> None:
        new, old = self._stage / "new", self._stage / "old"
        names = sorted(path.relative_to(new).as_posix() for path in new.rglob("*") if path.is_file())
        earlier = self._earlier_results(names)
        self.removed = [name for name in earlier if name not in names]
        if (self.folder / INDEX).exists():
            earlier.append(INDEX)
        if unknown := [name for name in names if "/" in name or not _begins_like_a_result(new / name)]:
            self.path(INDEX).write_text(json.dumps({name: _first_line(new / name) for name in unknown}), "utf-8")
            names.append(INDEX)

        moves = [(name, self.folder, old) for name in earlier] + [(name, new, self.folder) for name in names]
        begun = []
        try:
            for name, source, target in moves:
                with writing(self.folder / name):
                    self._make_folder((target / name).parent)
                    begun.append((source / name, target / name))
                    (source / name).replace(target / name)
        except BaseException:
            for source, target in reversed(begun):
                if not source.exists():
                    target.replace(source)
            raise
        shutil.rmtree(old, ignore_errors=True)
        for subfolder in {Path(name).parent for name in self.removed}:
            with suppress(OSError):  # it stays if anything else is in it
                (self.folder / subfolder).rmdir()


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(HEAD_BYTES)


def _first_line(path: Path) -> str:
    return _head(path).partition(b"\n")[0].decode(errors="replace").strip()


def _begins_like_a_result(path: Path) -> bool:
    if path.name not in BEGINNINGS or not re.match(BEGINNINGS[path.name], _head(path), re.DOTALL):
        return False
    line = _first_line(path)
    return not (line.startswith("state,") and find_header(line))  # a world's own table may begin so too
