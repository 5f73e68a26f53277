"""Puts the window together from its features."""

import tkinter as tk
from pathlib import Path

from training.engine.run import Run
from ui import system
from ui.window.app import App
from ui.window.chooser import SetupChooser
from ui.window.classroom import Classroom
from ui.window.debugger import Debugger
from ui.window.display import Display
from ui.window.driving import Driving
from ui.window.editor import Editor
from ui.window.exports import Exports
from ui.window.files import Files
from ui.window.forward_view import ForwardView
from ui.window.help import add_help
from ui.window.hints import Hints
from ui.window.inspector import Inspector
from ui.window.lessons import Lessons
from ui.window.pointer import Pointer
from ui.window.policy import PolicyChooser
from ui.window.save_lesson import SaveLesson
from ui.window.spotlight import Spotlight
from ui.window.staging import Staging
from ui.window.student import Student
from ui.window.transport import Transport
from ui.window.true_values import TrueValues


class Window(App):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        commands, shown, messages, workspace = self.commands, self.shown, self.messages, self.workspace
        session, playing, switcher = self.session, self.playing, self.switcher
        # The order of these is the order of the menus' entries, and of Tab.
        self.chooser = chooser = SetupChooser(commands, shown, session, switcher, messages, self.view.viewing)
        self.files = Files(commands, shown, session, switcher, chooser, messages, self.preferences)
        self.student = Student(commands, shown, session, chooser, messages, self.view.viewing)
        self.exports = Exports(commands, shown, session, workspace)
        self.files.add_quit()
        self.driving = Driving(commands, shown, playing, messages)
        self.transport = Transport(commands, shown, session, playing, self.preferences)
        self.driving.add_switch()
        self.debugger = Debugger(commands, shown, session, playing, workspace, messages)
        self.inspector = Inspector(commands, shown, session, playing, workspace)
        self.true_values = TrueValues(shown, session, workspace)
        self.forward_view = ForwardView(commands, shown, session, workspace)
        self.policy = PolicyChooser(commands, shown, session, messages, workspace)
        self.editor = Editor(commands, shown, session, workspace, chooser, messages)
        self.pointer = Pointer(commands, shown, session, playing, workspace, self.status, self.debugger, self.inspector)
        self.display = Display(self, commands, shown, session, playing, workspace, self.notice, self.preferences)
        self.classroom = Classroom(commands, shown, workspace, chooser, self.files)
        staging = Staging(
            workspace,
            self.transport,
            self.preferences,
            self.forward_view,
            self.true_values,
            self.debugger,
            self.inspector,
        )
        self.spotlight = Spotlight(shown, workspace, self._controls)
        self.lessons = Lessons(
            commands,
            shown,
            playing,
            self.lesson_card,
            chooser,
            self.files,
            staging,
            self.spotlight,
            self.classroom.open_figure,
        )
        self.save_lesson = SaveLesson(commands, session, self.lessons, messages)
        self.hints = Hints(shown, session, playing, self.notice, self.lessons, chooser, self.transport)
        add_help(commands, self.view)
        self.autosave.draft, self.files.on_draft = self.editor.unfinished, self.editor.take_up
        self.pointer.click_takers += [self.policy.takes_click, self.forward_view.takes_click]
        self.pointer.menu_makers.insert(0, self.forward_view.entries_for)
        self.display.on_dress = self.toolbar.fit
        chooser.build_toolbar(self.toolbar)
        self.policy.build_toolbar(self.toolbar)
        self.transport.build_bars(self.toolbar, self.view)

        self.protocol("WM_DELETE_WINDOW", self.close)
        if system.NAME == "mac":
            self.createcommand("::tk::mac::Quit", self.close)
            self.createcommand("::tk::mac::OpenDocument", lambda *names: self.files.open(Path(names[0])))
        self.minsize(*self.size_on_screen(860, 560))
        self.fit_screen(1360, 900)
        self.paint()
        if self.lacks_signs:
            self.notice.show(system.NO_FONT)
        self.deiconify()
        workspace.take_focus(force=True)
        self.after(300, self.commands.fill_all)

    def _controls(self) -> dict[str, list[tk.Misc]]:
        """Those that a lesson can point at."""
        transport = self.transport
        return {
            "play": [transport.buttons["play"]],
            "rewind": list(transport.buttons.values()),
            "timeline": [transport.timeline],
            "next-goal": [transport.goal_button],
            "speed": [transport.speed],
            "choosers": [self.chooser.world_box, self.chooser.agent_box],
        }
