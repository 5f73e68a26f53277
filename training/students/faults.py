"""Says where a student's code went wrong, in their terms."""

import traceback
from collections.abc import Sequence
from pathlib import Path
from traceback import FrameSummary

from training.students.modules import readable
from worlds.errors import InputError

HINTS = {
    "'DataFrame' object has no attribute 'append'": (
        "The tutorial's listing uses DataFrame.append, which pandas has removed. "
        "Add a row with: self.q_table.loc[state] = 0.0"
    ),
    "object has no attribute 'ix'": (
        "The tutorial's listing uses .ix, which pandas has removed. Write .loc in its place: self.q_table.loc[s, a]"
    ),
    "for dtype 'int64'": "The table holds whole numbers. Make new rows of 0.0, not 0.",
    "null bytes": "The file is not text that Python can read. Save it as UTF-8.",
    "cannot pickle": "Rewinding copies the agent's data, and cannot copy this, nor any running generator (yield).",
}


class AgentError(InputError):
    """A student's code has failed."""


def any_of_numbers(actions: Sequence[int]) -> str:
    *others, last = actions
    if len(others) > 3 and last - others[0] == len(others):
        return f"a number from {others[0]} to {last}"
    return f"{', '.join(map(str, others))} or {last}" if others else str(last)


def locate(frames: list[FrameSummary], path: Path, source: bytes) -> str:
    """The innermost of these frames that is in the student's folder, with its line of code."""
    own = [f for f in frames if f.filename == str(path) or Path(f.filename).parent == path.parent]
    if not own:
        return path.name
    frame = own[-1]
    if frame.lineno is None:
        return Path(frame.filename).name
    text = readable(source)
    lines = (text if isinstance(text, str) else text.decode("utf-8-sig", "replace")).splitlines()
    code = "".join(lines[frame.lineno - 1 :][:1]) if frame.filename == str(path) else frame.line or ""
    return f"{Path(frame.filename).name}, line {frame.lineno}: {code.strip()[:120]}"


def describe(error: BaseException, path: Path, source: bytes) -> str:
    frames = list(traceback.extract_tb(error.__traceback__))
    problem = f"{type(error).__name__}: {str(error)[:300]}"
    if isinstance(error, InputError):
        problem = str(error)
    elif isinstance(error, SyntaxError):
        frames.append(FrameSummary(error.filename or str(path), error.lineno, "", line=error.text))
        problem = f"{type(error).__name__}: {error.msg}"
    elif isinstance(error, SystemExit):
        problem = "The code called sys.exit(). An agent must return, and leave ending the program to TraceMaze."
    hints = [hint for symptom, hint in HINTS.items() if symptom in problem]
    return "\n".join([locate(frames, path, source), problem, *hints])
