"""Puts the window together from its features, and opens it."""

import signal
import sys
from argparse import Namespace
from pathlib import Path

from training.lesson import SUFFIX as LESSON_SUFFIX
from training.run import Run
from training.savefile import SUFFIX as RUN_SUFFIX
from training.setup import is_agent_file
from ui.cli.common import setup_of
from ui.window.app import App
from ui.window.classroom import Classroom
from ui.window.coach import Coach
from ui.window.debugger import Debugger
from ui.window.display import Display
from ui.window.editor import Editor
from ui.window.exports import Exports
from ui.window.files import Files
from ui.window.help import add_help
from ui.window.inspector import Inspector
from ui.window.pointer import Pointer
from ui.window.scene import Scene
from ui.window.student import Student
from ui.window.transport import Transport
from worlds.errors import InputError
from worlds.mapfile import AmbiguousWalls, load_world


class Window(App):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        # The order of these is the order of the menus' entries, and of Tab.
        self.scene = Scene(self)
        self.files = Files(self, self.scene)
        self.student = Student(self, self.scene)
        self.exports = Exports(self)
        self.files.add_quit()
        self.transport = Transport(self)
        self.debugger = Debugger(self)
        self.inspector = Inspector(self)
        self.editor = Editor(self, self.scene)
        self.pointer = Pointer(self, self.debugger, self.inspector)
        self.display = Display(self)
        self.classroom = Classroom(self, self.scene, self.files, self.transport)
        self.coach = Coach(self, self.scene, self.transport)
        add_help(self)
        self.scene.build_toolbar()
        self.transport.build_bar()

        self.protocol("WM_DELETE_WINDOW", self.close)
        if sys.platform == "darwin":
            self.createcommand("::tk::mac::Quit", self.close)
            self.createcommand("::tk::mac::OpenDocument", lambda *names: self.files.open(Path(names[0])))
        self.minsize(round(860 * self.density), round(560 * self.density))
        self.fit_screen(1360, 900)
        self._paint()
        self.deiconify()
        self.boards[0].stage.focus_force()
        self.after(300, self.commands.fill_all)


def open_window(arguments: Namespace) -> None:
    file, world = arguments.file, None
    if file and is_agent_file(file.name):
        arguments.agent, file = str(file), None
    if file and arguments.world:
        raise InputError(f"Give either {file} or --world, not both.")
    if file and not file.is_file():
        raise InputError(f"There is no file called {file}.")
    map_file = file if file and file.suffix.lower() not in (RUN_SUFFIX, LESSON_SUFFIX) else arguments.world
    try:
        world = load_world(map_file) if map_file else None
        file = None if map_file else file
    except InputError as error:
        # The window can ask about walls, and is the only place for a message when there is no terminal.
        if sys.stderr and not isinstance(error, AmbiguousWalls):
            raise
        file, arguments.world = Path(map_file), None
    window = Window(Run(setup_of(arguments, world=world)))
    if file:
        window.files.open(file)
    else:
        window.files.offer_kept_run()

    def listen_for_ctrl_c() -> None:
        window.after(250, listen_for_ctrl_c)  # Python sees a signal only when Tk next calls it

    signal.signal(signal.SIGINT, lambda *_: window.after(0, window.close))
    listen_for_ctrl_c()
    window.mainloop()
