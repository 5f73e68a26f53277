"""Opening maps, saved runs and lessons, and saving runs and maps."""

import tkinter as tk
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tkinter import filedialog

from training.engine.jobs import Job
from training.engine.run import Run
from training.engine.setup import is_agent_file
from training.formats import lesson
from training.formats.files import write_text
from training.formats.savefile import SUFFIX, SavedRun, save_run
from ui.window.autosave import kept_runs
from ui.window.chooser import SetupChooser
from ui.window.commands import Command, Commands
from ui.window.events import Said, Then
from ui.window.forms import Field, Form
from ui.window.messages import Messages
from ui.window.preferences import Preferences
from ui.window.session import Session
from ui.window.shown import Shown
from ui.window.switcher import Switcher
from worlds.catalogue import load_world, parse_world
from worlds.errors import InputError
from worlds.finite import World
from worlds.grid import Grid
from worlds.mapfile import AmbiguousWalls

OPENABLE = [("Worlds, runs and lessons", f".txt .csv .tsv .map {SUFFIX} {lesson.SUFFIX}"), ("All files", "*")]
Locate = Callable[[str], str]


def ask_where_to_save(parent: tk.Misc, name: str, *kinds: tuple[str, str]) -> Path | None:
    answer = filedialog.asksaveasfilename(
        parent=parent, initialfile=name, defaultextension=kinds[0][1], filetypes=kinds
    )
    return Path(answer) if answer else None


def _file_stem(world: World) -> str:
    return Path(world.name).stem.replace(":", " ")


class Files:
    def __init__(
        self,
        commands: Commands,
        shown: Shown,
        session: Session,
        switcher: Switcher,
        chooser: SetupChooser,
        messages: Messages,
        preferences: Preferences,
    ) -> None:
        self.commands, self.shown, self.session, self.switcher = commands, shown, session, switcher
        self.chooser, self.messages, self.preferences = chooser, messages, preferences
        self.on_draft: Callable[[Grid], None] = lambda draft: None  # a saved run has an unfinished map
        self.path: Path | None = None  # where Save writes
        self.openers: dict[str, Callable[[Path], None]] = {SUFFIX: self.open_run}

        def has_map() -> bool:
            return hasattr(shown.frame.given_world, "text")

        commands.add(Command("open", "Open…", self.ask_open, "File", ["Mod-o"]))
        commands.submenu("File/Kept runs", self._kept)
        commands.add(
            Command("save", "Save run", lambda: self.save(self.path), "File", ["Mod-s"]),
            Command("save as", "Save run as…", lambda: self.save(None), "File", ["Mod-Shift-s"]),
            Command("paste map", "Paste map or table", self.paste_map, "File", ["Mod-v"], divider=True),
            Command("save map", "Save map or table…", self.save_map, "File", enabled=has_map),
        )
        shown.on_new_run.append(lambda: setattr(self, "path", None))

    def add_quit(self) -> None:
        self.commands.add(Command("quit", "Quit", self.switcher.close, "File", ["Mod-q"], divider=True))

    def ask_open(self) -> None:
        self.session.on_stop()
        if answer := filedialog.askopenfilename(parent=self.commands.root, filetypes=OPENABLE):
            self.open(Path(answer))

    def open(self, path: Path) -> None:
        if is_agent_file(path.name):
            raise InputError(f"{path.name} is a Python file. To run it as an agent, use File > Load agent.")
        try:
            self.openers.get(path.suffix.lower(), self.open_map)(path)
        except InputError as error:
            self.messages.report(error)

    def open_map(self, path: Path) -> None:
        self._read_map(partial(load_world, path.absolute()))

    def paste_map(self) -> None:
        try:
            text = self.commands.root.clipboard_get()
        except tk.TclError:
            raise InputError(
                "There is no text on the clipboard. Copy a map, or a spreadsheet's cells, first."
            ) from None
        self._read_map(partial(parse_world, text, "pasted map"))

    def _read_map(self, read: Callable[..., World]) -> None:
        def ask_which_is_wall() -> None:
            field = Field("wall", "Walls are", "1", choices=("1", "0"))
            intro = "This map is made of 0s and 1s, and people use either for walls."
            Form(
                self.commands.root,
                "Which is the wall?",
                [field],
                lambda t: self._read_map(partial(read, wall=int(t["wall"]))),
                intro,
            )

        def job() -> Job[None]:
            try:
                self.session.tell(Then(partial(self.chooser.use_world, read())))
            except AmbiguousWalls:
                self.session.tell(Then(ask_which_is_wall))
            yield from ()

        self.session.prepare(job())

    def with_consent(self, source: Path, agent_files: list[str], go: Callable[[Locate | None], None]) -> None:
        """Ask before running any code that a file names. A file beside the source wins, so the two can travel."""
        beside = {name: source.parent / name.replace("\\", "/").rsplit("/", 1)[-1] for name in agent_files}
        found = {name: str(path if path.is_file() else source.parent / name) for name, path in beside.items()}
        if not found:
            go(None)
            return
        intro = f"{source.name} uses the Python code in:\n\n" + "\n".join(found.values())
        intro += "\n\nThat code can do anything that you can on this computer. Run it only if you trust it."
        Form(self.commands.root, "Run this code?", [], lambda _: go(found.__getitem__), intro, "Run it")

    def open_run(self, path: Path) -> None:
        saved = SavedRun.read(path)

        def opened() -> None:
            self.path = None if path in kept_runs() else path

        self.with_consent(
            path, saved.agent_files, lambda locate: self.chooser.replace_run(partial(saved.open, locate), opened)
        )

    def save(self, path: Path | None) -> None:
        setup, autosave = self.shown.frame.setup, self.switcher.autosave
        name = f"{Path(setup.agents[0].algorithm.name).stem} on {_file_stem(setup.world)}{SUFFIX}"
        if not (target := path or ask_where_to_save(self.commands.root, name, ("TraceMaze run", SUFFIX))):
            return

        def job(run: Run) -> Job[None]:
            effort = autosave.effort
            yield from save_run(run, target, autosave.draft())
            autosave.saved(effort)
            self.path = target
            self.session.tell(Said(f"Saved {target}"))

        self.session.request(job, blocks=True, made_for=setup)

    def save_map(self) -> None:
        """An unfinished map is saved as it stands."""
        world = self.switcher.autosave.draft() or self.shown.frame.given_world
        kind = ("Map", ".txt") if isinstance(world, Grid) else ("Table of outcomes", ".csv")
        if path := ask_where_to_save(self.commands.root, _file_stem(world) + kind[1], kind):
            write_text(path, world.text)  # type: ignore[attr-defined]
            self.messages.say(f"Saved {path}")

    def _kept(self) -> list[Command]:
        paths = kept_runs()
        entries = [Command(str(path), path.stem, partial(self.open, path)) for path in paths[:20]]
        if len(paths) > 20:
            entries.append(Command("older", "Older ones…", partial(self._ask_older, paths[0].parent), divider=True))
        return entries

    def _ask_older(self, folder: Path) -> None:
        if answer := filedialog.askopenfilename(parent=self.commands.root, initialdir=folder):
            self.open(Path(answer))

    def offer_kept_run(self) -> None:
        for path in kept_runs()[:1]:
            if (changed := path.stat().st_mtime) > self.preferences.offered:
                self.preferences.offered = changed
                self.messages.notice.show(
                    f"A run of yours was kept: {path.stem}", [("Open it", partial(self.open, path))]
                )
