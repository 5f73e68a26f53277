"""Opening maps, saved runs and lessons, and saving runs and maps."""

import tkinter as tk
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tkinter import filedialog

import webencodings

from training.engine.jobs import Job
from training.engine.playback import HistoryLost
from training.engine.run import Run
from training.engine.setup import is_agent_file
from training.formats import lesson
from training.formats.files import write_text
from training.formats.kinds import MAP, TABLE
from training.formats.recognition import RUN, FileKind
from training.formats.savefile import SUFFIX, Locate, SavedRun, save_run
from training.students.stored import is_stand_in
from ui.window.autosave import kept_runs
from ui.window.chooser import SetupChooser
from ui.window.commands import Command, Commands
from ui.window.consent import ask_to_run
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

OPENABLE = [
    ("Worlds, runs, lessons and experiments", f".txt .csv .tsv .map {SUFFIX} {lesson.SUFFIX}"),
    ("All files", "*"),
]


def ask_where_to_save(parent: tk.Misc, name: str, kind: FileKind) -> Path | None:
    """Raises InputError if the user names a file of another kind."""
    answer = filedialog.asksaveasfilename(
        parent=parent, initialfile=name, defaultextension=kind.types[0][1], filetypes=kind.types
    )
    if not answer:
        return None
    kind.check_can_write(Path(answer))
    return Path(answer)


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
        self.on_nothing_kept: Callable[[], None] = lambda: None  # the window has opened with no run to offer
        self.open_folder: Callable[[Path], None] = lambda folder: None  # of lessons
        self.path: Path | None = None  # where Save writes
        self._folder: Path | None = None  # of the run that was last opened
        self.openers: dict[str, Callable[[Path], None]] = {SUFFIX: self.open_run}

        def has_map() -> bool:
            return not chooser.slots

        commands.add(Command("open", "Open…", self.ask_open, "File", ["Mod-o"]))
        commands.submenu("File/Kept runs", self._kept)
        commands.add(
            Command("save", "Save run", lambda: self.save(self.path), "File", ["Mod-s"]),
            Command("save as", "Save run as…", lambda: self.save(None), "File", ["Mod-Shift-s"]),
            Command("paste map", "Paste map or table", self.paste_map, "File", ["Mod-v"], divider=True),
            Command("save map", "Save map or table…", self.save_map, "File", enabled=has_map),
        )
        messages.error_handlers.append(lambda error: isinstance(error, HistoryLost) and self.offer_the_code(str(error)))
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
            (self.open_folder if path.is_dir() else self.openers.get(path.suffix.lower(), self.open_map))(path)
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
        ask_to_run(self.commands.root, source.name, dict.fromkeys(found.values(), ""), lambda: go(found.__getitem__))

    def open_run(self, path: Path) -> None:
        saved = SavedRun.read(path)

        def opened() -> None:
            self._folder = path.parent
            self.path = None if path in kept_runs() else path
            if saved.draft and isinstance(self.shown.agent.world, Grid):
                self.on_draft(saved.draft)
            self.offer_the_code()

        def go(locate: Locate | None) -> None:
            self.chooser.replace_run(partial(saved.open, locate), opened)

        # A file that holds its state opens without its agent's code. An older one has to be replayed.
        self.with_consent(path, [] if saved.has_state else saved.agent_files, go)

    def offer_the_code(self, problem: str = "") -> bool:
        """Says whether the run on show is waiting for its code."""
        if waiting := is_stand_in(self.shown.frame.setup):
            text = problem or "This run shows its stored tables. To rewind it or go on, its agent's code has to run."
            self.messages.notice.show(text, [("Run the code…", self._ask_for_the_code)], "code")
        return waiting

    def _ask_for_the_code(self) -> None:
        setup, path = self.shown.frame.setup, self.path

        def job(run: Run) -> Job[None]:
            saved = yield from SavedRun.of(run, "This run")
            self.session.tell(
                Then(partial(self.chooser.replace_run, partial(saved.open_with_code, self._folder), running))
            )

        def running() -> None:
            self.path = path

        files = {spec.reference: getattr(spec.algorithm, "source", b"") for spec in setup.agents}
        texts = {name: webencodings.decode(code, "utf-8")[0] for name, code in files.items() if is_agent_file(name)}
        ask_to_run(
            self.commands.root, "This run", texts, partial(self.session.request, job, blocks=True, made_for=setup)
        )

    def save(self, path: Path | None) -> None:
        setup, autosave = self.shown.frame.setup, self.switcher.autosave
        name = f"{Path(setup.agents[0].algorithm.name).stem} on {_file_stem(setup.world)}{SUFFIX}"
        if not (target := path or ask_where_to_save(self.commands.root, name, RUN)):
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
        kind = MAP if isinstance(world, Grid) else TABLE
        text = world.text
        if path := ask_where_to_save(self.commands.root, _file_stem(world) + kind.types[0][1], kind):
            write_text(path, text)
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
        path = next(iter(kept_runs()), None)
        if path and (changed := path.stat().st_mtime) > self.preferences.offered:
            self.preferences.offered = changed
            self.messages.notice.show(f"A run of yours was kept: {path.stem}", [("Open it", partial(self.open, path))])
        else:
            self.on_nothing_kept()
