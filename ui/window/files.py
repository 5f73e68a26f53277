"""Opening maps, saved runs and lessons, and saving runs and maps."""

import tkinter as tk
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tkinter import filedialog

from training.engine.jobs import Job
from training.engine.setup import is_agent_file
from training.formats import lesson
from training.formats.files import write_text
from training.formats.savefile import SUFFIX, SavedRun, save_run
from ui.window.app import App
from ui.window.autosave import kept_runs
from ui.window.chooser import SetupChooser
from ui.window.commands import Command
from ui.window.forms import Field, Form
from worlds.errors import InputError
from worlds.grid import World
from worlds.mapfile import AmbiguousWalls, load_world, parse_map

OPENABLE = [("Maps, runs and lessons", f".txt .csv .tsv .map {SUFFIX} {lesson.SUFFIX}"), ("All files", "*")]
Locate = Callable[[str], str]


def ask_where_to_save(parent: tk.Misc, name: str, *kinds: tuple[str, str]) -> Path | None:
    answer = filedialog.asksaveasfilename(
        parent=parent, initialfile=name, defaultextension=kinds[0][1], filetypes=kinds
    )
    return Path(answer) if answer else None


class Files:
    def __init__(self, app: App, chooser: SetupChooser) -> None:
        self.app, self.chooser, self.session = app, chooser, app.session
        self.path: Path | None = None  # where Save writes
        self.openers: dict[str, Callable[[Path], None]] = {SUFFIX: self.open_run}

        def has_map() -> bool:
            return isinstance(app.board.world, World)

        app.commands.add(Command("open", "Open…", self.ask_open, "File", ["Mod-o"]))
        app.commands.submenu("File/Kept runs", self._kept)
        app.commands.add(
            Command("save", "Save run", lambda: self.save(self.path), "File", ["Mod-s"]),
            Command("save as", "Save run as…", lambda: self.save(None), "File", ["Mod-Shift-s"]),
            Command("paste map", "Paste map", self.paste_map, "File", ["Mod-v"], divider=True),
            Command("save map", "Save map…", self.save_map, "File", enabled=has_map),
        )
        app.on_new_run.append(lambda: setattr(self, "path", None))

    def add_quit(self) -> None:
        self.app.commands.add(Command("quit", "Quit", self.app.close, "File", ["Mod-q"], divider=True))

    def ask_open(self) -> None:
        self.session.pause()
        if answer := filedialog.askopenfilename(parent=self.app, filetypes=OPENABLE):
            self.open(Path(answer))

    def open(self, path: Path) -> None:
        if is_agent_file(path.name):
            raise InputError(f"{path.name} is a Python file. To run it as an agent, use File > Load agent.")
        try:
            self.openers.get(path.suffix.lower(), self.open_map)(path)
        except InputError as error:
            self.session.events.append(error)
            self.app.wake()

    def open_map(self, path: Path) -> None:
        self._read_map(partial(load_world, path.absolute()))

    def paste_map(self) -> None:
        try:
            text = self.app.clipboard_get()
        except tk.TclError:
            raise InputError(
                "There is no text on the clipboard. Copy a map, or a spreadsheet's cells, first."
            ) from None
        self._read_map(partial(parse_map, text, "pasted map"))

    def _read_map(self, read: Callable[..., World]) -> None:
        def ask_which_is_wall() -> None:
            field = Field("wall", "Walls are", "1", choices=("1", "0"))
            intro = "This map is made of 0s and 1s, and people use either for walls."
            Form(
                self.app,
                "Which is the wall?",
                [field],
                lambda t: self._read_map(partial(read, wall=int(t["wall"]))),
                intro,
            )

        def job() -> Job[None]:
            try:
                self.session.events.append(partial(self.chooser.use_world, read()))
            except AmbiguousWalls:
                self.session.events.append(ask_which_is_wall)
            yield from ()

        self.session.submit(job(), blocks=True)

    def with_consent(self, source: Path, agent_files: list[str], go: Callable[[Locate | None], None]) -> None:
        """Ask before running any code that a file names. A file beside the source wins, so the two can travel."""
        beside = {name: source.parent / name.replace("\\", "/").rsplit("/", 1)[-1] for name in agent_files}
        found = {name: str(path if path.is_file() else source.parent / name) for name, path in beside.items()}
        if not found:
            go(None)
            return
        intro = f"{source.name} uses the Python code in:\n\n" + "\n".join(found.values())
        intro += "\n\nThat code can do anything that you can on this computer. Run it only if you trust it."
        Form(self.app, "Run this code?", [], lambda _: go(found.__getitem__), intro, "Run it")

    def open_run(self, path: Path) -> None:
        saved = SavedRun.read(path)

        def opened() -> None:
            self.chooser.script = {}
            self.path = None if path in kept_runs() else path

        self.with_consent(
            path, saved.agent_files, lambda locate: self.app.start(partial(saved.open, locate), opened, True)
        )

    def save(self, path: Path | None) -> None:
        setup = self.app.frame_shown.setup
        name = f"{Path(setup.agents[0].algorithm.name).stem} on {Path(setup.world.name).stem}{SUFFIX}"
        if not (target := path or ask_where_to_save(self.app, name, ("TraceMaze run", SUFFIX))):
            return

        def job() -> Job[None]:
            work = self.session.hand_work
            yield from save_run(self.session.run, target)
            self.app.autosave.saved(work)
            self.path = target
            self.session.events.append(f"Saved {target}")

        self.session.submit(job())

    def save_map(self) -> None:
        world = self.app.board.world
        if path := ask_where_to_save(self.app, f"{Path(world.name).stem}.txt", ("Map", ".txt")):
            write_text(path, world.text)
            self.app.status.say(f"Saved {path}")

    def _kept(self) -> list[Command]:
        paths = kept_runs()
        entries = [Command(str(path), path.stem, partial(self.open, path)) for path in paths[:20]]
        if len(paths) > 20:
            entries.append(Command("older", "Older ones…", partial(self._ask_older, paths[0].parent), divider=True))
        return entries

    def _ask_older(self, folder: Path) -> None:
        if answer := filedialog.askopenfilename(parent=self.app, initialdir=folder):
            self.open(Path(answer))

    def offer_kept_run(self) -> None:
        for path in kept_runs()[:1]:
            if (changed := path.stat().st_mtime) > self.app.preferences.offered:
                self.app.preferences.offered = changed
                self.app.notice.show(
                    f"A run with your changes was kept: {path.stem}", [("Open it", partial(self.open, path))]
                )
