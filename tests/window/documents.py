"""A user's folder, and the system's file dialogs that lead to it. It notices any file that changes unasked."""

from collections import defaultdict
from tkinter import filedialog

import numpy as np
from support import make_run

from training.engine.jobs import finish
from training.formats.savefile import SUFFIX, SavedRun, save_run

LONG_RUN_STEPS = 150_000
QUICK_TO_REPLAY = 3000


def identity(setup):
    return setup.world.name, setup.seed, setup.same_moves, [(spec.reference, spec.settings) for spec in setup.agents]


class Documents:
    """A claim is the user's leave to write one path. It lapses once the window has nothing left to do."""

    def __init__(self, ui, folder, random, monkeypatch):
        self.ui, self.folder, self.random = ui, folder, random
        folder.mkdir()
        monkeypatch.chdir(folder)
        self.long_run = folder / f"long{SUFFIX}"
        finish(save_run(make_run("q-learning", "cliff", seed=7, steps=LONG_RUN_STEPS), self.long_run))
        (folder / "map.txt").write_text("S..\n.#G\n")
        (folder / "notes.txt").write_text("Not a map at all.\n")
        self.contents, self.written = self._read(), 0
        self.claims = defaultdict(list)  # path → for each run to be saved there: its frame, and whether that was final
        self.held = defaultdict(list, {self.long_run: [self._identity_in(self.long_run)]})
        self._saving = None
        self._save = ui.app.files.save
        monkeypatch.setattr(ui.app.files, "save", self.save)
        monkeypatch.setattr(filedialog, "asksaveasfilename", self.ask_save)
        monkeypatch.setattr(filedialog, "askopenfilename", self.ask_open)
        monkeypatch.setattr(filedialog, "askdirectory", self.ask_folder)

    def _read(self):
        return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in self.folder.rglob("*") if path.is_file()}

    def _identity_in(self, path):
        return identity(SavedRun.read(path).start().setup)

    def is_cancelled(self):
        """The window goes on working while a dialog is open."""
        for _ in range(self.random.choice([0, 5, 50])):
            if not self.ui.is_idle:
                self.ui.app.after(2)
                self.ui.app.update()  # a second mainloop would use up the first one's signal to quit
        return self.random.random() < 0.15

    def save(self, path):
        ui = self.ui
        self._saving = ui.frame, ui.is_idle and not ui.app.playing.on
        if path and path.exists():  # with no dialog, only the file that holds this very run may be replaced
            assert identity(ui.frame.setup) in [*self.held[path], self._identity_in(path)], f"{path} is another run's"
            self.claims[path].append(self._saving)
        self._save(path)

    def ask_save(self, initialfile, filetypes, **_):
        saving = self._saving
        if self.is_cancelled():
            return ""
        suffix = self.random.choice(filetypes)[1]
        name = self.random.choice([initialfile, f"first{suffix}", f"second é{suffix}", f"new folder/third{suffix}"])
        self.claims[self.folder / name].append(saving)
        return str(self.folder / name)

    def ask_open(self, filetypes=(), **_):
        if self.is_cancelled() or len(filetypes) < 2:
            return ""
        return str(self.random.choice(sorted(path for path in self.contents if path.parent == self.folder)))

    def ask_folder(self, **_):
        if self.is_cancelled():
            return ""
        self.claims[path := self.folder / self.random.choice(["results", "more results"])].append(None)
        return str(path)

    def check(self):
        """Call this when the window is idle."""
        before, self.contents = self.contents, self._read()
        for path in {path for path, _ in before.items() ^ self.contents.items()}:
            assert {path, *path.parents} & self.claims.keys(), f"{path} changed, and the user did not name it"
            self.written += 1
            if path.suffix == SUFFIX:
                self._check_run(path, self.claims[path])
        self.claims.clear()

    def _check_run(self, path, claims):
        saved, held = SavedRun.read(path), self._identity_in(path)
        assert held in [identity(frame.setup) for frame, _ in claims], f"{path} holds a run that was not on show"
        self.held[path].append(held)
        frame, was_final = claims[-1]
        if len(claims) == 1 and was_final:
            assert saved.position == frame.step
            if frame.end < QUICK_TO_REPLAY:
                for agent, side in zip(frame.agents, finish(saved.open()).loop.sides, strict=True):
                    if not (agent.record and agent.record.paused_at is not None):
                        assert np.array_equal(agent.tables.estimate.array, side.tables().estimate.array)
