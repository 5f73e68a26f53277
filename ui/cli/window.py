"""Opens the window on what the command line names."""

import sys
from argparse import Namespace
from pathlib import Path

from training.engine.run import Run
from training.engine.setup import is_agent_file
from training.formats.lesson import SUFFIX as LESSON_SUFFIX
from training.formats.savefile import SUFFIX as RUN_SUFFIX
from ui.cli.common import setup_of
from ui.cli.stopping import on_signals
from ui.window.launch import Window
from worlds.catalogue import load_world
from worlds.errors import InputError
from worlds.mapfile import AmbiguousWalls


def open_window(arguments: Namespace) -> None:
    file, world = arguments.file, None
    if file and is_agent_file(file.name):
        arguments.agent, file = str(file), None
    if file and arguments.world:
        raise InputError(f"Give either {file} or --world, not both.")
    if file and not (file.is_file() or file.is_dir()):
        raise InputError(f"There is no file called {file}.")
    is_map = file and file.is_file() and file.suffix.lower() not in (RUN_SUFFIX, LESSON_SUFFIX)
    map_file = file if is_map else arguments.world
    try:
        world = load_world(map_file) if map_file else None
        file = None if map_file else file
    except InputError as error:
        # The window can ask about walls, and is the only place for a message when there is no terminal.
        if sys.stderr and not isinstance(error, AmbiguousWalls):
            raise
        file, arguments.world = Path(str(map_file)), None
    window = Window(Run(setup_of(arguments, world=world)))
    if file:
        window.files.open(file)
    else:
        window.files.offer_kept_run()

    def listen_for_ctrl_c() -> None:
        window.after(250, listen_for_ctrl_c)  # Python sees a signal only when Tk next calls it

    def close(signal_number: int) -> None:
        window.after(0, window.close)

    listen_for_ctrl_c()
    with on_signals(close):
        window.mainloop()
