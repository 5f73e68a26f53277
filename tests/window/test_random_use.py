"""A seeded user who presses, clicks, saves and resizes at random, and often does not wait for the window.

RANDOM_ACTIONS=5000 RANDOM_SEEDS="2 3 4" makes long sessions of it.
"""

import os
import time
import tkinter as tk
from itertools import cycle
from random import Random

import pytest
from documents import Documents
from driver import entries_of

from training.engine.breakpoints import Breakpoint
from ui.window.forms import Dialog

ACTIONS = int(os.environ.get("RANDOM_ACTIONS", 200))
SEEDS = [int(seed) for seed in os.environ.get("RANDOM_SEEDS", "1").split()]
TYPED = ["0", "1", "2", "5", "0.5", "9", "-1", "", "x", "1, 1", "0.2,0.8", "lambda=0"]
PATIENCE = 0.3  # seconds, after which the user cancels a job
FILE_COMMANDS = ["save"] * 4 + ["save as", "open"] * 2 + ["save map"]
FILE_COMMANDS += [f"export {what}" for what in ("maze", "chart", "gif", "csv")]


def visible(widget):
    children = [c for c in widget.winfo_children() if c.winfo_viewable() and not isinstance(c, tk.Toplevel)]
    return [deeper for child in children for deeper in (child, *visible(child))]


class RandomUser:
    """Each method that `act` draws from is one thing that a person might do."""

    def __init__(self, ui, random, documents):
        self.ui, self.app, self.random, self.documents = ui, ui.app, random, documents
        commands = [command for command in self.app.commands.all.values() if command.name != "quit"]
        self.keys = [key for command in commands for key in command.keys] + ["Right", "Left", "Up", "Down", "space"] * 4
        self.commands = [command.name for command in commands]
        worlds = list(entries_of(self.app.chooser.world_box))
        self.worlds = cycle(random.sample(worlds, len(worlds)))
        self.hurry = 0  # actions still to come before the user waits for the window

    def act(self):
        actions = [self.key] * 12 + [self.click] * 6 + [self.switch_world] * 4 + [self.file, self.compare] * 3
        actions += [self.command, self.menu, self.switch_agent, self.resize, self.tab]
        actions += [self.open_long_run, self.search_long_run]
        if self.hurry:
            actions += [self.file] * 8
        (self.answer if self.ui.form and self.random.random() < 0.7 else self.random.choice(actions))()
        self.hurry = max(0, self.hurry - 1)
        for dialog in self.app.winfo_children():
            if isinstance(dialog, Dialog) and dialog is not self.ui.form:
                dialog.destroy()

    def wait(self):
        """Until the window is idle. Whatever takes long is cancelled."""
        deadline = time.monotonic() + PATIENCE

        def is_idle():
            nonlocal deadline
            if time.monotonic() > deadline:
                self.ui.session.cancel()
                deadline = time.monotonic() + 3 * PATIENCE
            return self.ui.is_idle

        self.ui.wait(is_idle)

    def invoke(self, name):
        self.app.after(0, self.app.commands.invoke, name)

    def key(self):
        self.ui.press(self.random.choice(self.keys), settle=False)

    def command(self):
        self.invoke(self.random.choice([*self.commands, *["projector"] * 10]))

    def file(self):
        self.invoke(self.random.choice(FILE_COMMANDS))

    def open_long_run(self):
        self.hurry = self.random.randint(2, 8)
        self.app.files.open(self.documents.long_run)
        self.file()

    def search_long_run(self):
        self.hurry = self.random.randint(2, 8)
        self.app.playing.rush_to(self.ui.frame.end + 100_000)
        self.ui.spin(0.1)
        self.app.after(0, self.random.choice([self.search_back, self.ask_why, self.ask_truth]))

    def search_back(self):
        self.app.debugger.add(Breakpoint("reward", number=123))  # which never fires
        self.app.playing.play_backwards()

    def ask_why(self):
        self.click(self.app.workspace.agents[0].tables)

    def ask_truth(self):
        self.invoke("truth")

    def compare(self):
        window = self.app.classroom.comparison_window
        if not (window and window.winfo_exists()):
            self.invoke("compare")
            return
        for entry in window.form.counts.values():
            entry.delete(0, "end")
            entry.insert(0, self.random.choice(["1", "2", "3"] * 5 + TYPED))
        chance = self.random.random()
        if chance < 0.2:
            window.form.agents.add_box.choose(self.random.choice(window.form.agents.add_box.groups()[0].names))
            self.pick(
                self.random.choice(
                    [window.display.variant, window.form.x_box, *(name for name, _ in window.form.varied)]
                )
            )
        elif chance < 0.45:
            self.app.after(0, window.start_button.invoke)
        elif chance < 0.95:
            self.click(self.random.choice([w for w in visible(window) if w.winfo_class() in ("Canvas", "TButton")]))
        else:
            window.destroy()

    def pick(self, box):
        if choices := box.cget("values"):
            box.set(self.random.choice(choices))
            box.event_generate("<<ComboboxSelected>>")

    def menu(self):
        menu = self.app.commands.fill_menu(self.random.choice(["Lessons", "File/Kept runs", "Run/Undo a what-if"]))
        menu.invoke(self.random.randint(0, menu.index("end")))

    def click(self, widget=None):
        kinds = ("Canvas", "TButton", "TScale", "TRadiobutton")
        widget = widget or self.random.choice(
            [self.ui.world_panel] * 5 + [w for w in visible(self.app) if w.winfo_class() in kinds]
        )
        events = self.random.choice(
            [["<Enter>", "<Button-1>", "<ButtonRelease-1>", "<Leave>"]] * 3
            + [["<Button-1>", "<B1-Motion>", "<ButtonRelease-1>"], ["<Motion>"], ["<<ContextMenu>>"], ["<Button-4>"]]
        )
        for event in events:
            if widget.winfo_exists():
                x, y = (self.random.randrange(max(1, size)) for size in (widget.winfo_width(), widget.winfo_height()))
                widget.event_generate(event, x=x, y=y)

    def switch_world(self):
        menu, index = entries_of(self.app.chooser.world_box)[next(self.worlds)]
        self.app.after(0, menu.invoke, index)

    def switch_agent(self):
        menu, index = self.random.choice(list(entries_of(self.app.chooser.agent_box).values()))
        self.app.after(0, menu.invoke, index)

    def resize(self):
        self.app.geometry(f"{self.random.randint(860, 1360)}x{self.random.randint(560, 730)}")

    def tab(self):
        tabs = self.random.choice([self.app.workspace.chart_tabs, self.app.workspace.step_tabs])
        tabs.select(self.random.choice(tabs.tabs()))

    def answer(self):
        form = self.ui.form
        for entry in form.entries.values():
            if entry.winfo_class() == "TCombobox":
                self.pick(entry)
            elif self.random.random() < 0.3:
                entry.delete(0, "end")
                entry.insert(0, self.random.choice(TYPED))
        self.app.after(
            0, lambda: form.winfo_exists() and (form.destroy if self.random.random() < 0.2 else form.submit)()
        )


@pytest.mark.parametrize("seed", SEEDS)
def test_random_use_never_raises_shows_the_model_and_writes_only_what_was_asked_for(ui, tmp_path, monkeypatch, seed):
    random, menu = Random(seed), ui.app.pointer.menu
    documents = Documents(ui, tmp_path / "documents", random, monkeypatch)
    user = RandomUser(ui, random, documents)
    monkeypatch.setattr(menu, "tk_popup", lambda x, y: menu.invoke(random.randint(0, menu.index("end"))))
    for _ in range(ACTIONS):
        user.act()
        ui.spin(0.002)
        if not user.hurry and random.random() < 0.7:
            if ui.app.playing.on and random.random() < 0.3:
                ui.app.transport.toggle()
            if not ui.app.playing.on:
                user.wait()
                ui.app.update()
            if ui.is_idle:
                ui.assert_screen_equals_model()
                documents.check()
        if ui.crashes:
            raise ui.crashes[0]
    ui.app.playing.pause()
    user.wait()
    documents.check()
    assert documents.written


@pytest.mark.parametrize("lingers", [False, True])
def test_saving_around_a_change_of_run_never_puts_one_run_in_the_others_file(ui, tmp_path, monkeypatch, lingers):
    """What the random user meets only now and then."""
    documents = Documents(ui, tmp_path / "documents", Random(0), monkeypatch)
    monkeypatch.setattr(documents, "is_cancelled", lambda: lingers and ui.settle())
    for change_run in (lambda: ui.app.files.open(documents.long_run), lambda: ui.app.chooser.choose_agent("Sarsa")):
        for command in ("save", "save as"):
            change_run()
            ui.app.commands.invoke(command)
            ui.settle()
            documents.check()
        ui.press("Right", "Mod-s")
        documents.check()
    assert documents.written
