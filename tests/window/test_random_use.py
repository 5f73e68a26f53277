"""A seeded user who presses, clicks and resizes at random. RANDOM_ACTIONS=20000 makes a long session of it."""

import os
import tkinter as tk
from random import Random
from tkinter import filedialog

import pytest
from driver import entries_of

from ui.window.forms import Dialog

ACTIONS = int(os.environ.get("RANDOM_ACTIONS", 500))
TYPED = ["0", "1", "2", "5", "0.5", "9", "-1", "", "x", "1, 1", "0.2,0.8", "lambda=0"]


class RandomUser:
    def __init__(self, ui, seed):
        self.ui, self.app, self.random = ui, ui.app, Random(seed)
        commands = [c for c in self.app.commands.all.values() if c.name not in ("quit", "compare", "projector")]
        self.keys = [key for command in commands for key in command.keys] + ["Right", "Left", "Up", "Down", "space"] * 4
        self.commands = [command.name for command in commands]

    def act(self):
        actions = [self.key] * 10 + [self.click] * 5 + [self.command, self.menu, self.switch, self.resize, self.tab]
        (self.answer if self.ui.form and self.random.random() < 0.7 else self.random.choice(actions))()
        for dialog in self.app.winfo_children():
            if isinstance(dialog, Dialog) and dialog is not self.ui.form:
                dialog.destroy()

    def key(self):
        self.ui.press(self.random.choice(self.keys), settle=False)

    def command(self):
        self.app.after(0, self.app.commands.invoke, self.random.choice(self.commands))

    def menu(self):
        menu = self.app.commands.fill_menu(self.random.choice(["Lessons", "File/Kept runs", "Run/Bring back a future"]))
        menu.invoke(self.random.randint(0, menu.index("end")))

    def click(self):
        def visible(widget):
            children = [c for c in widget.winfo_children() if c.winfo_viewable() and not isinstance(c, tk.Toplevel)]
            return [deeper for child in children for deeper in (child, *visible(child))]

        kinds = ("Canvas", "TButton", "TScale", "TRadiobutton")
        widget = self.random.choice(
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

    def switch(self):
        box = self.random.choice([self.app.chooser.world_box, self.app.chooser.agent_box])
        menu, index = self.random.choice(list(entries_of(box).values()))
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
                entry.set(self.random.choice(entry.cget("values")))
                entry.event_generate("<<ComboboxSelected>>")
            elif self.random.random() < 0.3:
                entry.delete(0, "end")
                entry.insert(0, self.random.choice(TYPED))
        self.app.after(
            0, lambda: form.winfo_exists() and (form.destroy if self.random.random() < 0.2 else form.submit)()
        )


@pytest.mark.parametrize("seed", [int(os.environ.get("RANDOM_SEED", 1))])
def test_random_use_never_raises_and_the_screen_is_always_the_model(ui, tmp_path, monkeypatch, seed):
    user, run = RandomUser(ui, seed), str(tmp_path / "run.tracemaze")
    monkeypatch.setattr(
        filedialog, "asksaveasfilename", lambda initialfile, **_: run if "tracemaze" in initialfile else ""
    )
    monkeypatch.setattr(filedialog, "askopenfilename", lambda filetypes=(), **_: run if len(filetypes) > 1 else "")
    monkeypatch.setattr(filedialog, "askdirectory", lambda **_: "")
    menu = ui.app.pointer.menu
    monkeypatch.setattr(menu, "tk_popup", lambda x, y: menu.invoke(user.random.randint(0, menu.index("end"))))
    for _ in range(ACTIONS):
        user.act()
        ui.spin(0.002)
        if user.random.random() < 0.7:  # the other actions arrive while the last one is still being worked on
            if ui.app.playing.on and user.random.random() < 0.3:
                ui.app.transport.toggle()
            if not ui.app.playing.on:
                ui.settle(playing_too=False)
            if not ui.session.worker.busy and ui.session.frame is ui.frame:
                ui.assert_screen_equals_model()
        if ui.crashes:
            raise ui.crashes[0]
