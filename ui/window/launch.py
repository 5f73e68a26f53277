"""Puts the window together from its features."""

from pathlib import Path

from training.engine.run import Run
from ui import system
from ui.window.app import App
from ui.window.chooser import SetupChooser
from ui.window.classroom import Classroom
from ui.window.debugger import Debugger
from ui.window.display import Display
from ui.window.editor import Editor
from ui.window.exports import Exports
from ui.window.files import Files
from ui.window.help import add_help
from ui.window.hints import Hints
from ui.window.inspector import Inspector
from ui.window.pointer import Pointer
from ui.window.student import Student
from ui.window.transport import Transport


class Window(App):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        # The order of these is the order of the menus' entries, and of Tab.
        self.chooser = SetupChooser(self)
        self.files = Files(self, self.chooser)
        self.student = Student(self, self.chooser)
        self.exports = Exports(self)
        self.files.add_quit()
        self.transport = Transport(self)
        self.debugger = Debugger(self)
        self.inspector = Inspector(self)
        self.editor = Editor(self, self.chooser)
        self.pointer = Pointer(self, self.debugger, self.inspector)
        self.display = Display(self)
        self.classroom = Classroom(self, self.chooser, self.files, self.transport)
        self.hints = Hints(self, self.chooser, self.transport)
        add_help(self)
        self.chooser.build_toolbar()
        self.transport.build_bar()

        self.protocol("WM_DELETE_WINDOW", self.close)
        if system.NAME == "mac":
            self.createcommand("::tk::mac::Quit", self.close)
            self.createcommand("::tk::mac::OpenDocument", lambda *names: self.files.open(Path(names[0])))
        self.minsize(*self.size_on_screen(860, 560))
        self.fit_screen(1360, 900)
        self._paint()
        if self.lacks_signs:
            self.notice.show(system.NO_FONT)
        self.deiconify()
        self.boards[0].world_panel.focus_force()
        self.after(300, self.commands.fill_all)
