"""The one exception that users are meant to read."""

import math
from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something a user gave us cannot be used. The message names the cause and is shown as it is."""


def nearest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the known name closest to a mistyped one, or else all of them."""
    names = list(known)
    close = get_close_matches(name.lower(), names, n=1)
    return f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(names)}."


def to_number(text: str) -> float | None:
    """A finite number as people type it (0.5, 0,5, 1/2, 50%), or None."""
    text = text.strip().replace("−", "-").replace(",", ".")
    top, slash, bottom = text.replace("%", "/100").partition("/")
    try:
        value = float(top) / float(bottom) if slash else float(top)
    except (ValueError, ZeroDivisionError):
        return None
    return value if math.isfinite(value) and "_" not in text else None
