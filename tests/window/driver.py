"""Uses the window as a person does, with key and mouse events, and reads back what its canvases show."""

import gc
import time

import numpy as np

from ui import system
from ui.text.numbers import short
from ui.window.forms import Form
from ui.window.keys import on_this_system
from ui.window.launch import Window
from worlds.errors import InputError


def sequence_of(key):
    """Mod1 is the Command key, by the name that Tk 8.6 and Tk 9 read alike on every system."""
    *held, name = key.replace("Mod", "Mod1" if system.NAME == "mac" else "Control").split("-")
    return f"<{'-'.join([*held, 'Key', name])}>"


class Driver:
    def __init__(self, run):
        self.app = app = Window(run)
        self.session, self.crashes = app.session, []
        report = app.report_callback_exception

        def note_crash(kind, error, trace):
            self.note(error)
            report(kind, error, trace)

        app.report_callback_exception = note_crash
        app.event_handlers.insert(0, self.note)
        app.wait_visibility()
        self.settle()

    def note(self, event):
        if isinstance(event, Exception) and not isinstance(event, InputError):
            self.crashes.append(event)

    def close(self):
        self.session.pause()
        self.session.settle()
        self.app.destroy()
        self.session.run.close()
        # Tk's objects must be freed on this thread, not by a later test's worker.
        self.app = self.session = None
        gc.collect()

    @property
    def frame(self):
        return self.app.frame_shown

    @property
    def board(self):
        return self.app.board

    @property
    def world_panel(self):
        return self.app.boards[0].world_panel

    @property
    def form(self):
        return next((child for child in self.app.winfo_children() if isinstance(child, Form)), None)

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
        app, session = self.app, self.session

        def idle():
            busy = session.worker.busy or session.events or (playing_too and session.playing)
            return app.closed or not (busy or app._repaint or session.frame is not app.frame_shown)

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

    def table_on_screen(self, side=0):
        """State's label → the texts in its row, left to right, found by where they are on the canvas."""
        panel, rows = self.app.boards[side].tables, {}
        for item in panel.find_all():
            if panel.type(item) == "text" and panel.itemcget(item, "anchor") in ("e", "center"):
                x, y = panel.coords(item)
                rows.setdefault(round(y), []).append((x, panel.itemcget(item, "text")))
        lines = ([text for _, text in sorted(row)] for row in rows.values())
        return {line[0]: line[1:] for line in lines if line[0].startswith("(") and len(line) > 4}

    def assert_screen_equals_model(self):
        """The tables on the canvas against the live agent itself, not against the frame."""
        for index, side in enumerate(self.session.run.loop.sides):
            board = self.frame.boards[index]
            between_lines = board.record and board.record.paused_at is not None
            if not between_lines:
                assert np.array_equal(board.tables.Q, side.tables().Q)
            if not hasattr(side.world, "grid") or between_lines or self.app.editor.draft:
                continue
            shown = self.table_on_screen(index) if self.app.boards[index].tables.winfo_viewable() else {}
            kinds = [table.kind for table in getattr(side.agent, "tables", ())]
            for label, cells in shown.items():
                s = side.world.state_at(*map(int, label.strip("()").split(",")))
                if kinds[:2] == ["values", "values"]:
                    expected = [
                        value for table in side.agent.tables for value in getattr(side.agent, table.attribute)[s]
                    ]
                else:
                    expected = [*side.row(s), *(side.trace(s, a) for a in range(4) if "traces" in kinds)]
                assert cells[: len(expected)] == [short(value) for value in expected]
