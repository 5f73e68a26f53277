"""Keeps a copy of any run that the user has put work or time into, so that no reset, close or crash loses it."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from training.engine.jobs import Job
from training.engine.run import Run
from training.formats.savefile import SUFFIX, save_run
from ui.window.playing import Playing
from ui.window.preferences import home
from ui.window.session import Session
from worlds.grid import Grid

WORTH_KEEPING_SECONDS = 10  # of playing, with nothing done by hand
KEEP_EVERY_SECONDS = 30
ONLY_PLAYED, MOST_ONLY_PLAYED = " (played)", 10


class Effort(NamedTuple):
    hand_work: int
    seconds_played: float


class Autosave:
    def __init__(self, session: Session, playing: Playing) -> None:
        self.session, self.playing = session, playing
        self.draft: Callable[[], Grid | None] = lambda: None  # an unfinished map, which is kept with the run
        self.start_afresh()

    def start_afresh(self) -> None:
        self.path: Path | None = None  # this run's copy
        self.safe = self.kept = Effort(0, self.playing.seconds_played)  # in a file of the user's own; in the copy

    @property
    def effort(self) -> Effort:
        return Effort(self.session.hand_work, self.playing.seconds_played)

    def _exceeds(self, earlier: Effort, seconds: float) -> bool:
        return (
            self.effort.hand_work > earlier.hand_work or self.effort.seconds_played > earlier.seconds_played + seconds
        )

    @property
    def at_risk(self) -> bool:
        return self._exceeds(self.safe, WORTH_KEEPING_SECONDS)

    @property
    def behind(self) -> bool:
        return self.at_risk and self._exceeds(self.kept, KEEP_EVERY_SECONDS if self.playing.on else 1)

    def keep(self, run: Run) -> Job[None]:
        if not self.at_risk:
            return
        self.kept, before = self.effort, self.path
        only_played = self.kept.hand_work == self.safe.hand_work
        path = before if before and before.stem.endswith(ONLY_PLAYED) == only_played else _new_path(run, only_played)
        yield from save_run(run, path, self.draft())
        self.path = path
        played = [kept for kept in kept_runs() if kept.stem.endswith(ONLY_PLAYED)]
        for needless in (*played[MOST_ONLY_PLAYED:], before):
            if needless and needless != path:
                _remove(needless)

    def saved(self, effort: Effort) -> None:
        """The user has a file of their own now, which makes the copy needless."""
        self.safe = effort
        if self.path:
            _remove(self.path)

    def give_up(self) -> None:
        self.safe = self.effort


def _new_path(run: Run, only_played: bool) -> Path:
    about = re.sub(r"[^\w.,× -]", "_", f"{run.setup.agents[0].algorithm.name} on {run.setup.world.name}"[:60])
    stem, ending = f"{time.strftime('%Y-%m-%d %H.%M.%S')} {about}", ONLY_PLAYED if only_played else ""
    paths = (_folder() / f"{stem if n == 1 else f'{stem} ({n})'}{ending}{SUFFIX}" for n in count(1))
    return next(path for path in paths if not path.exists())


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _folder() -> Path:
    return home() / "kept runs"


def kept_runs() -> list[Path]:
    """Newest first."""
    with suppress(OSError):
        return sorted(_folder().glob(f"*{SUFFIX}"), key=lambda path: -path.stat().st_mtime)
    return []
