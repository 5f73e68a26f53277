"""The menu of the book's figures, with a submenu for each chapter."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from training.formats.experiment import built_in_figures
from ui.window.commands import Command, Commands

MENU = "Class/The book's figures"
CHAPTERS = {
    2: "Bandits",
    3: "Markov decision processes",
    4: "Dynamic programming",
    5: "Monte Carlo methods",
    6: "Temporal-difference learning",
    7: "n-step methods",
    8: "Planning",
    12: "Eligibility traces",
}


def book_name(name: str) -> str:
    """What the book calls a built-in figure, such as Figure 12.6 or Example 6.2."""
    return name.replace("example-", "Example ") if name.startswith("example") else f"Figure {name}"


def add_figure_menu(commands: Commands, choose: Callable[[Path], None]) -> None:
    figures = cache(built_in_figures)

    def entries(chapter: int) -> list[Command]:
        return [
            Command(figure.name, f"{book_name(figure.name)}: {figure.title}", partial(choose, figure.path))
            for figure in figures()
            if figure.name.removeprefix("example-").startswith(f"{chapter}.")
        ]

    commands.submenu(MENU, list)
    for chapter, subject in CHAPTERS.items():
        commands.submenu(path := f"Class/{chapter}. {subject}", partial(entries, chapter))
        commands.all[path].menu = MENU  # a menu's path has only two levels
