"""Says where a student's code went wrong, in their terms."""

import traceback
from collections.abc import Iterator, Sequence
from pathlib import Path
from traceback import FrameSummary

from training.students import old_pandas
from training.students.definitions import failures, parse
from training.students.modules import as_text, is_theirs
from training.students.notebook import place_in
from training.students.reading.offers import NotOffered
from worlds.errors import InputError

CALL_SECONDS, LOAD_SECONDS = 5.0, 15.0  # after which their code is taken to be in an endless loop
HINTS = {
    "for dtype 'int64'": "The table holds whole numbers. Make new rows of 0.0, not 0.",
    "null bytes": "The file is not text that Python can read. Save it as UTF-8.",
    "cannot pickle": "Rewinding copies the agent's data, and cannot copy this, nor any running generator (yield).",
    "EOFError": "Nobody is there to answer input().",
}


class AgentError(InputError):
    """A student's code has failed."""


class SeveralAgents(AgentError):
    """`picks` has each one's title, and what the file's AGENT would be set to."""

    def __init__(self, picks: dict[str, str]) -> None:
        self.picks = picks

    def __str__(self) -> str:
        lines = " or ".join(f"AGENT = {pick}" for pick in self.picks.values())
        return f"The file has several agents: {', '.join(self.picks)}. Pick one with a last line: {lines}"


def any_of_numbers(actions: Sequence[int]) -> str:
    *others, last = actions
    if len(others) > 3 and last - others[0] == len(others):
        return f"a number from {others[0]} to {last}"
    return f"{', '.join(map(str, others))} or {last}" if others else str(last)


def _theirs(frames: list[FrameSummary], path: Path) -> list[FrameSummary]:
    """A class that came from a notebook was written in no file at all."""
    return [f for f in frames if Path(f.filename).parent == path.parent or "ipy" in f.filename or is_theirs(f.filename)]


def _lines_of(source: bytes) -> list[str]:
    return as_text(source).split("\n")


def locate(frames: list[FrameSummary], path: Path, source: bytes) -> str:
    """The innermost of these frames that is in the student's folder, with its line of code."""
    if not (own := _theirs(frames, path)):
        return path.name
    frame = own[-1]
    file = Path(frame.filename)
    if frame.lineno is None:
        return file.name
    lines = _lines_of(source)
    code = "".join(lines[frame.lineno - 1 :][:1]) if file == path else frame.line or ""
    return f"{file.name}, {place_in(file, lines, frame.lineno)}: {code.strip()[:120]}"


def describe(error: BaseException, path: Path, source: bytes) -> str:
    frames = list(traceback.extract_tb(error.__traceback__))
    problem = f"{type(error).__name__}: {str(error)[:300]}"
    if isinstance(error, InputError | NotOffered):
        problem = str(error)
    elif isinstance(error, SyntaxError):
        frames.append(FrameSummary(error.filename or str(path), error.lineno, "", line=error.text))
        problem = f"{type(error).__name__}: {error.msg}"
    elif isinstance(error, SystemExit):
        problem = "The code called sys.exit(). An agent must return, and leave ending the program to TraceMaze."
    hints = [hint for symptom, hint in HINTS.items() if symptom in problem]
    if isinstance(error, NameError) and (cause := failures.get(error.name or "") or failures.get("*")):
        earlier = f"{cause!r:.200}" if isinstance(cause, NameError) else describe(cause, path, source)
        hints.append(f"It is not defined because of this, earlier: {earlier}")
    if any(symptom in problem for symptom in old_pandas.SYMPTOMS):
        hints.append("pandas has removed DataFrame.append and .ix. Write these in place of the lines that use them:")
        hints += _for_todays_pandas(
            {path, *(Path(f.filename) for f in _theirs(frames, path) if is_theirs(f.filename))}, path, source
        )
    return "\n".join([locate(frames, path, source), problem, *hints])


def _for_todays_pandas(files: set[Path], path: Path, source: bytes) -> Iterator[str]:
    for file in sorted(files):
        lines = _lines_of(source if file == path else file.read_bytes())
        for first, last, text in old_pandas.rewrites(parse("\n".join(lines), file)):
            more = f" and the {last - first} after it" if last > first else ""
            yield f"  {'' if file == path else f'{file.name}, '}{place_in(file, lines, first)}{more}: {text}"
