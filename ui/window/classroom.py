"""Agents side by side, and the way to the comparison window."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from training.analysis.frames import Frame
from training.engine.setup import can_run
from ui.window.chooser import SetupChooser
from ui.window.commands import Command, Commands
from ui.window.figure_menu import add_figure_menu
from ui.window.files import Files
from ui.window.forms import Field, Form
from ui.window.shown import Shown
from ui.window.workspace import Workspace
from worlds.errors import InputError

if TYPE_CHECKING:
    from ui.window.compare import CompareWindow

MODES = ("Its own moves", "The same moves")


class Classroom:
    """The Class menu."""

    def __init__(
        self, commands: Commands, shown: Shown, workspace: Workspace, chooser: SetupChooser, files: Files
    ) -> None:
        self.commands, self.shown, self.workspace = commands, shown, workspace
        self.chooser, self.files = chooser, files
        self.comparison_window: CompareWindow | None = None
        commands.add(
            Command("side by side", "Side by side…", self.ask_rival, "Class", ["Mod-Key-2"], divider=True),
            Command(
                "alone",
                "One agent again",
                self.keep_one,
                "Class",
                ["Mod-Key-1"],
                lambda: len(shown.frame.agents) > 1,
            ),
            Command("compare", "Compare over many seeds…", self.compare, "Class", ["Mod-m"], divider=True),
        )
        add_figure_menu(commands, self.open_figure)
        shown.painters.append(self._follow_theme)

    def ask_rival(self) -> None:
        setup = self.chooser.current()
        first = setup.agents[0]
        titles = {title: a for title, a in self.chooser.algorithms.items() if can_run(a, setup.world)}

        def accept(typed: dict[str, str]) -> None:
            words = typed["settings"].replace("=", " ").replace(";", " ").replace(", ", " ").split()
            if len(words) % 2:
                raise InputError("Write each setting with its value, as in: lambda=0 trace=replacing")
            algorithm = titles[typed["agent"]]
            names = {setting.symbol: setting.name for setting in algorithm.settings}
            rival = first.switched_to(algorithm, setup.world).changed(
                {names.get(n, n): v for n, v in zip(words[::2], words[1::2])}
            )
            together = replace(setup, agents=(first, rival, *setup.agents[2:]), same_moves=typed["moves"] == MODES[1])
            together.check()
            self.chooser.restart(together)

        own = next((title for title, algorithm in titles.items() if algorithm is first.algorithm), next(iter(titles)))
        fields = [
            Field("agent", "Second agent", own, choices=list(titles)),
            Field("settings", "Its settings", "", "Those that differ, as in: lambda=0. Its sliders work later, too."),
            Field(
                "moves",
                "It takes",
                MODES[setup.same_moves],
                "With the same moves, only the update rules differ.",
                MODES,
            ),
        ]
        intro = f"Beside {first.algorithm.title}, on the same world and seed. All start from step 0."
        if len(setup.agents) > 1:
            intro += f" It takes the place of {setup.agents[1].algorithm.title}, and any others stay."
        Form(self.commands.root, "Side by side", fields, accept, intro)

    def keep_one(self) -> None:
        setup = self.chooser.current()
        self.chooser.restart(replace(setup, agents=(setup.agents[self.shown.side],), same_moves=False))

    def compare(self) -> None:
        self._compare_window().offer_comparison()

    def _compare_window(self) -> "CompareWindow":
        from ui.window.compare import CompareWindow

        if not (self.comparison_window and self.comparison_window.winfo_exists()):
            self.comparison_window = CompareWindow(self.workspace, self.chooser, self.files)
        self.comparison_window.deiconify()
        self.comparison_window.lift()
        return self.comparison_window

    def open_figure(self, path: Path) -> None:
        self._compare_window().open(path)

    def _follow_theme(self, _: Frame) -> None:
        if self.comparison_window and self.comparison_window.winfo_exists():
            self.comparison_window.follow_theme()
