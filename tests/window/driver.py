"""Uses the window as a person does, with key and mouse events, and reads back what its canvases show."""

import gc
import re
import time
from itertools import takewhile

import numpy as np

from training.engine.sheets import Numbers, Traces
from ui import system
from ui.panels.choice import GroupedChoice
from ui.text.numbers import short, short_trace
from ui.window.forms import Form
from ui.window.keys import on_this_system
from ui.window.launch import Window
from worlds.errors import InputError


def sequence_of(key):
    """Mod1 is the Command key, by the name that Tk 8.6 and Tk 9 read alike on every system."""
    *held, name = key.replace("Mod", "Mod1" if system.NAME == "mac" else "Control").split("-")
    return f"<{'-'.join([*held, 'Key', name])}>"


def as_written(sheet, number):
    if sheet.table.role == "counts":
        return None
    return short_trace(number) if isinstance(sheet, Traces) else short(number)


def entries_of(choice):
    """Label → its menu and its place there, through all the submenus."""

    def within(menu):
        for index in range(menu.index("end") + 1):
            if menu.type(index) == "cascade":
                yield from within(menu.nametowidget(menu.entrycget(index, "menu")))
            elif menu.type(index) != "separator":
                yield menu.entrycget(index, "label"), (menu, index)

    choice.fill()
    return dict(within(choice.menu))


class Driver:
    def __init__(self, run):
        self.app = app = Window(run)
        self.session, self.crashes = app.session, []
        report = app.report_callback_exception

        def note_crash(kind, error, trace):
            self.note(error)
            report(kind, error, trace)

        app.report_callback_exception = note_crash
        app.messages.error_handlers.insert(0, self.note)
        app.wait_visibility()
        self.settle()

    def note(self, event):
        if isinstance(event, Exception) and not isinstance(event, InputError):
            self.crashes.append(event)

    def close(self):
        self.app.playing.pause()
        self.session.settle()
        self.app.destroy()
        self.session.run.close()
        # Tk's objects must be freed on this thread, not by a later test's worker.
        self.app = self.session = None
        gc.collect()
        gc.freeze()  # or each later window would pay to look through all that the tests have cached

    @property
    def frame(self):
        return self.app.shown.frame

    @property
    def agent(self):
        return self.app.shown.agent

    @property
    def world_panel(self):
        return self.app.workspace.agents[0].world_panel

    @property
    def picture(self):
        return self.app.workspace.picture

    @property
    def form(self):
        return next((child for child in self.app.winfo_children() if isinstance(child, Form)), None)

    @property
    def is_idle(self):
        session, shown = self.session, self.app.shown
        return not (session.worker.busy or session.events or shown.out_of_date or shown.is_behind)

    def wait(self, until, seconds=60):
        deadline = time.monotonic() + seconds
        while not until():
            assert time.monotonic() < deadline, "the window did not get there"
            self.app.after(1, self.app.quit)
            self.app.mainloop()

    def spin(self, seconds):
        end = time.monotonic() + seconds
        self.wait(lambda: time.monotonic() > end)

    def settle(self, playing_too=True):
        app = self.app

        def idle():
            return app.closed or (self.is_idle and not (playing_too and app.playing.on))

        for _ in range(2):
            self.wait(idle)
            if not app.closed:
                app.update()

    def press(self, *keys, settle=True):
        for key in keys:
            if str(self.app.tk.call("focus")) != str(self.world_panel):
                self.world_panel.focus_force()
                self.app.update()
            if system.NAME == "mac" and key == "Mod-q":
                self.app.tk.call("::tk::mac::Quit")
            else:
                self.world_panel.event_generate(sequence_of(on_this_system([key])[0]))
            if settle:
                self.settle()

    def click(self, widget, x=5, y=5, to=None):
        widget.event_generate("<Enter>", x=round(x), y=round(y))
        widget.event_generate("<Button-1>", x=round(x), y=round(y))
        if to:
            x, y = to
            widget.event_generate("<B1-Motion>", x=round(x), y=round(y))
        widget.event_generate("<ButtonRelease-1>", x=round(x), y=round(y))
        if widget.winfo_exists():
            widget.event_generate("<Leave>")
        self.settle(playing_too=False)

    def click_banner(self, banner, label):
        self.click(next(button for button in banner.buttons.winfo_children() if button.cget("text") == label))

    def choose(self, box, value):
        if isinstance(box, GroupedChoice):
            menu, index = entries_of(box)[value]
            menu.invoke(index)
            self.settle()
            return
        box.set(value)
        box.event_generate("<<ComboboxSelected>>")
        self.settle()

    def fill(self, **values):
        """Type into the open form, and press Enter."""
        form = self.form
        for name, value in values.items():
            entry = form.entries[name if name in form.entries else name.rstrip("_").replace("_", "-")]
            if entry.winfo_class() == "TCombobox":
                entry.set(value)
                entry.event_generate("<<ComboboxSelected>>")
            else:
                entry.delete(0, "end")
                entry.insert(0, str(value))
        form.focus_force()
        self.app.update()
        form.event_generate("<Return>")
        self.settle()

    def menu(self, path, label):
        menu = self.app.commands.fill_menu(path) if isinstance(path, str) else path
        labels = [
            menu.entrycget(i, "label") if menu.type(i) != "separator" else "" for i in range(menu.index("end") + 1)
        ]
        menu.invoke(next(index for index, text in enumerate(labels) if label in text))
        self.settle()

    def text_of(self, canvas):
        items = [item for item in canvas.find_all() if canvas.type(item) == "text"]
        return " ".join(canvas.itemcget(item, "text") for item in items)

    def cells_on_screen(self, side=0):
        """Each row's name → the texts in each of its cells, left to right, found by where they are on the canvas."""
        panel = self.app.workspace.agents[side].tables
        layout, rows = panel.layout, {}
        for item in panel.find_all():
            if panel.type(item) == "text" and panel.itemcget(item, "anchor") in ("e", "center"):
                x, y = panel.coords(item)
                if 0 <= (line := (y - layout.top) // layout.row_height) < len(panel.rows):
                    column = layout.panel_at(x)  # a change may stand beside its value, or under it
                    left = x if column is None else x - (x - layout.left(column)) % layout.cell_width
                    rows.setdefault(line, {}).setdefault(round(left), []).append((x, y, panel.itemcget(item, "text")))
        found = {}
        for row in rows.values():
            cells = [(x, [text for *_, text in sorted(cell)]) for x, cell in sorted(row.items())]
            name = " ".join(texts[0] for x, texts in cells if x < layout.left(0))
            found[name] = [texts for x, texts in cells if x >= layout.left(0)]
        return found

    def table_on_screen(self, side=0):
        """With the 0 that a narrow table leaves out before the point."""
        rows = self.cells_on_screen(side).items()
        return {name: [re.sub(r"^(−?)\.", r"\g<1>0.", texts[0]) for texts in cells] for name, cells in rows}

    def assert_screen_equals_model(self):
        """The tables on the canvas against the live agent itself, not against the frame."""
        for index, side in enumerate(self.session.run.loop.sides):
            agent, live, panel = self.frame.agents[index], side.tables(), self.app.workspace.agents[index].tables
            if agent.record and agent.record.paused_at is not None:
                continue
            assert np.array_equal(agent.tables.estimate.array, live.estimate.array)
            editing = self.app.editor.draft or self.app.editor.after is not None
            if editing or self.app.view.viewing.traces_as_used or not (panel.winfo_viewable() and panel.layout):
                continue
            world, sheets = side.world, list(takewhile(lambda s: isinstance(s, Numbers | Traces), live.shown))
            for row, (name, cells) in zip(panel.rows, self.table_on_screen(index).items()):
                s, a = panel.layout.place_of(row)
                assert world.size == 1 or "…" in name or name.startswith(world.label(s))
                actions = world.actions_of(s) if a is None else [a]
                expected = [
                    as_written(sheet, sheet.at(s, b))
                    for sheet in sheets
                    for b in (actions if sheet.table.by == "pair" else [None])
                ]
                assert len(cells) >= len(expected) and all(text in (None, cell) for cell, text in zip(cells, expected))
