"""Opens the manual in the system's browser."""

import os
import sys
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

from ui.window.messages import Messages
from ui.window.preferences import home

POLL_MS = 50


def open_manual(messages: Messages, page: str) -> None:
    from ui.text.manual import write_manual  # only now, since the Markdown library would slow every start

    folder = home().resolve() / "manual"
    write_manual(folder)
    _open(messages, folder / f"{page}.html")


def _open(messages: Messages, path: Path) -> None:
    """On a thread, since starting some browsers takes seconds, or does not return until they close."""
    opened: list[bool] = []

    def start() -> None:
        with _systems_own_libraries():
            opened.append(webbrowser.open(path.as_uri()))

    def watch() -> None:
        if thread.is_alive():
            messages.root.after(POLL_MS, watch)
        elif not any(opened):
            messages.notice.show(f"No web browser could be started. To read the manual, open {path} in one.")

    messages.say(f"Opening {path} in your browser.")
    thread = Thread(target=start, daemon=True)
    thread.start()
    watch()


@contextmanager
def _systems_own_libraries() -> Iterator[None]:
    """On Linux the self-contained app puts its libraries first on the path, where a browser would load them."""
    ours = os.environ.get("LD_LIBRARY_PATH")
    if ours is None or not getattr(sys, "frozen", False):
        yield
        return
    os.environ["LD_LIBRARY_PATH"] = os.environ.get("LD_LIBRARY_PATH_ORIG", "")
    try:
        yield
    finally:
        os.environ["LD_LIBRARY_PATH"] = ours
