"""TraceMaze for scripts and notebooks. Nothing here needs a display."""

from worlds.catalogue import make_env

__all__ = ["make_env"]
