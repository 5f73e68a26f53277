"""Keeps a copy of any run that the user has worked on, so that no reset, close or crash loses it."""

import re
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

from training.engine.jobs import Job
from training.formats.savefile import SUFFIX, save_run
from ui.window.preferences import home
from ui.window.session import Session


class Autosave:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.path: Path | None = None  # this run's copy
        self.saved_work = 0  # how much of the user's work is in a file of their own
        self.kept_work = 0

    @property
    def at_risk(self) -> bool:
        return self.session.hand_work > self.saved_work

    @property
    def behind(self) -> bool:
        return self.at_risk and self.session.hand_work > self.kept_work

    def keep(self) -> Job[None]:
        if self.at_risk:
            self.kept_work = self.session.hand_work
            self.path = self.path or self._new_path()
            yield from save_run(self.session.run, self.path)

    def _new_path(self) -> Path:
        setup = self.session.run.setup
        about = re.sub(r"[^\w.,× -]", "_", f"{setup.agents[0].algorithm.name} on {setup.world.name}"[:60])
        stem = f"{time.strftime('%Y-%m-%d %H.%M.%S')} {about}"
        paths = (_folder() / f"{stem}{f' ({n})' * (n > 1)}{SUFFIX}" for n in count(1))
        return next(path for path in paths if not path.exists())

    def saved(self, work: int) -> None:
        """The user has a file of their own now, which makes the copy needless."""
        self.saved_work = work
        if self.path:
            with suppress(OSError):
                self.path.unlink()

    def warn_once(self, error: Exception, retry: str) -> str:
        """The message for a copy that could not be written. The user's next try goes ahead without one."""
        self.saved_work = self.session.hand_work
        return f"{error} To keep your changes, use File > Save run. To drop them, {retry} again."

    def start_afresh(self) -> None:
        self.path, self.saved_work, self.kept_work = None, 0, 0


def _folder() -> Path:
    return home() / "kept runs"


def kept_runs() -> list[Path]:
    """Newest first."""
    with suppress(OSError):
        return sorted(_folder().glob(f"*{SUFFIX}"), key=lambda path: -path.stat().st_mtime)
    return []
