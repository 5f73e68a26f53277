"""The check: how long it takes, and how many mistakes it names."""

import subprocess
import sys
import zipfile
from itertools import cycle, islice
from pathlib import Path

import tracemaze
from benchmarks.common import PROJECT, scratch, seconds, table
from benchmarks.unseen_mistakes import RIGHT, WRONG

CLASS_SIZE = 200


def _sources() -> list[tuple[str, str, bool]]:
    """Each agent's algorithm, its code, and whether it is right."""
    right = [(against, source, True) for against, source in RIGHT.values()]
    return right + [(RIGHT[name][0], RIGHT[name][1].replace(old, new), False) for name, old, new, _ in WRONG]


def _command(*words: object) -> float:
    line = [sys.executable, "main.py", "check", *map(str, words)]
    return seconds(lambda: subprocess.run(line, cwd=PROJECT, stdout=subprocess.DEVNULL))


def _file(source: str) -> Path:
    (path := scratch("agent.py")).write_text(source, "utf-8")
    return path


def speed() -> None:
    sources, with_pandas = _sources(), (PROJECT / "examples" / "pandas_agent.py").read_text("utf-8")
    times = sorted(_command(_file(source), "--against", against) for against, source, _ in sources)
    mixed = [source if index % 5 else with_pandas for index, (_, source, _) in enumerate(sources)]
    with zipfile.ZipFile(scratch("class.zip"), "w") as archive:
        for index, source in enumerate(islice(cycle(mixed), CLASS_SIZE)):
            archive.writestr(f"student {index}/agent.py", source)
    whole_class = _command(scratch("class.zip"), "--against", "auto", "--out", scratch("marks"))
    from_python = seconds(lambda: tracemaze.check(_file(sources[0][1]), against=sources[0][0]), 3)
    rows = [
        (f"one file, the median of {len(times)}", f"{times[len(times) // 2]:.2f} s", "2 s"),
        ("the slowest of them", f"{times[-1]:.2f} s", "2 s"),
        ("one file written with pandas", f"{_command(_file(with_pandas)):.2f} s", "2 s"),
        ("one file, from Python", f"{from_python:.2f} s", "2 s"),
        (f"a zip of {CLASS_SIZE}, mostly wrong, `--against auto`", f"{whole_class:.0f} s", "60 s"),
    ]
    table("The check", ("work", "time", "target"), rows)


def naming() -> None:
    results = [(tracemaze.check(_file(code), against=name, strict=True), right) for name, code, right in _sources()]
    right, wrong = ([result for result, is_right in results if is_right == kind] for kind in (True, False))
    rows = [
        ("right agents that pass", sum(result.passed for result in right), len(right)),
        ("wrong agents that do not", sum(not result.passed for result in wrong), len(wrong)),
        ("mistakes in the updates that are named", sum(bool(result.cause) for result in wrong), len(wrong)),
    ]
    table("Agents written without sight of the check", ("what", "count", "of"), rows)
