"""Replays a stretch of a run, and packs its steps with the player into one file."""

import gzip
import json
from base64 import b64encode
from hashlib import sha256
from html import escape
from pathlib import Path
from string import Template

from training.analysis.frames import capture
from training.engine.jobs import Job, Progress
from training.engine.run import Run
from training.formats.files import write_text
from training.formats.recognition import FileKind, head_of
from ui.drawing.theme import LIGHT, Palette
from ui.drawing.viewstate import ViewState
from ui.replay.nodes import Nodes
from ui.replay.steps import StepWriter
from ui.text.numbers import counted
from ui.text.titles import run_title
from worlds.errors import InputError

MOST_STEPS, USUAL_STEPS = 2000, 500
WEB = Path(__file__).parent / "web"
MARK = b'<meta name="generator" content="TraceMaze">'
PAGE = FileKind("a replay", (("Web page", ".html"),), lambda path: MARK in head_of(path))
PAGE_COLOURS = ("page", "floor", "ink", "faint", "rule", "accent")


def steps_between(first: int | None, last: int | None, end: int) -> range:
    """Both included. A missing end is the run's own if a page holds that much, and otherwise gives USUAL_STEPS."""
    for step in (first, last):
        if step is not None and not 0 <= step <= end:
            raise InputError(f"The run has {counted(end, 'step')}, so there is no step {step:,}.")
    if first is None:
        first = min(1, end) if last is None else min(1, last) if last <= MOST_STEPS else last - USUAL_STEPS + 1
    if last is None:
        last = end if end - first < MOST_STEPS else first + USUAL_STEPS - 1
    if last < first:
        raise InputError(f"A replay cannot end at step {last:,}, before its first step, {first:,}.")
    if len(steps := range(first, last + 1)) > MOST_STEPS:
        raise InputError(f"A replay holds at most {MOST_STEPS:,} steps, and {first:,} to {last:,} are {len(steps):,}.")
    return steps


def replay_page(
    run: Run, steps: range, title: str = "", viewing: ViewState | None = None, colours: Palette = LIGHT
) -> Job[str]:
    """The page's text. The run is left where it stood."""
    here, pauses = run.step, run.pauses
    nodes, shown, episodes = Nodes(), [], []
    writer = StepWriter(nodes, viewing, colours)
    try:
        for step in steps:
            yield from run.seek(step)
            run.require_history(max(0, step - 1))  # afterwards, since seeking may find that the history is lost
            frame = capture(run)
            shown.append(writer.step(frame.agents))
            episodes.append(run.loop.began)
            yield Progress("Drawing the replay", len(shown), len(steps))
    except InputError:
        yield from run.return_to(here, pauses)
        raise
    yield from run.return_to(here, pauses)
    about = f"Steps {steps[0]:,} to {steps[-1]:,} of {frame.end:,}, seed {run.setup.seed}"
    data = {"first": steps[0], "steps": shown, "episodes": episodes, "nodes": nodes.entries}
    return _filled(title or run_title(frame.agents), about, colours, json.dumps(data, separators=(",", ":")))


def _filled(title: str, about: str, colours: Palette, data: str) -> str:
    page, style, script = ((WEB / name).read_text("utf-8") for name in ("page.html", "page.css", "player.js"))
    return Template(page).substitute(
        title=escape(title).encode(errors="replace").decode(),  # a file's name need not be valid Unicode
        about=about,
        colours=" ".join(f"--{name}: {getattr(colours, name)};" for name in PAGE_COLOURS),
        style=style,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        data=b64encode(gzip.compress(data.encode(), 5, mtime=0)).decode(),
    )


def save_page(page: str, path: Path) -> None:
    PAGE.check_can_write(path)
    write_text(path, page)
