"""The mouse wheel and the touchpad, which each system and each Tk reports in its own way."""

import tkinter as tk
from collections.abc import Callable

from ui import system

NOTCH = 120
TOUCHPAD_PIXELS_A_NOTCH = 40


def bind_wheel(widget: tk.Misc, turn: Callable[[float, tk.Event], None]) -> None:
    """`turn` gets the notches away from the user, and the event."""
    old_tk = tk.TkVersion < 8.7
    notch = 1 if old_tk and system.NAME == "mac" else NOTCH
    widget.bind("<MouseWheel>", lambda event: turn(event.delta / notch, event))
    if not old_tk:
        widget.bind("<TouchpadScroll>", lambda event: turn(_pixels_up(event) / TOUCHPAD_PIXELS_A_NOTCH, event))
    elif system.NAME == "linux":
        widget.bind("<Button-4>", lambda event: turn(1, event))
        widget.bind("<Button-5>", lambda event: turn(-1, event))


def _pixels_up(event: tk.Event) -> int:
    """The low 16 bits of the delta, with their sign. The high ones are the sideways movement."""
    return (event.delta + 0x8000) % 0x10000 - 0x8000
