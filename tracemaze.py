"""TraceMaze for scripts and notebooks. Nothing here needs a display, or Tk. docs/notebooks.md has examples."""

from ui.notebook.functions import bandit, check, compare, figure, make_env, solve, train
from ui.notebook.functions import open_run as open
from ui.notebook.runs import Diverged
from worlds.errors import InputError

__all__ = ["Diverged", "InputError", "bandit", "check", "compare", "figure", "make_env", "open", "solve", "train"]
