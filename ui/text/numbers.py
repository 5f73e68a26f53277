"""Numbers for reading. A tiny value never shows as a plain 0."""

import re
from functools import lru_cache

ALMOST_0 = "≈0"


def _tidy(text: str) -> str:
    return re.sub(r"e\+?(-?)0*(?=\d)", r"e\1", text).replace("-", "−")


@lru_cache(maxsize=8192)
def short(value: float) -> str:
    """At most six characters, for a table's cell."""
    size = abs(value)
    if size == 0:
        return "0"
    if not 0.001 <= size < 99_999.5:
        return _tidy(f"{value:.0e}")
    return _tidy(f"{value:.{3 if size < 0.9995 else 2 if size < 9.995 else 1 if size < 99.95 else 0}f}")


def short_trace(trace: float) -> str:
    """One that has all but died would only be clutter."""
    return ALMOST_0 if 0 < abs(trace) < 1e-6 else short(trace)


@lru_cache(maxsize=8192)
def brief(value: float) -> str:
    """About four characters, for a wedge of the maze."""
    size = abs(value)
    if size == 0 or not 0.001 <= size < 9.95:
        return _tidy(f"{value:.0f}") if 9.95 <= size < 9999 else short(value)
    decimals = 1 if size >= 0.995 else 3 if size < 0.01 or 0 < value < 0.0995 else 2
    text = _tidy(f"{value:.{decimals}f}")
    return text.replace("0.", ".", 1) if size < 0.995 else text


def precise(value: float, digits: int = 4) -> str:
    if value == 0:
        return "0"
    return _tidy(f"{value:,.0f}" if 10**digits <= abs(value) < 1e9 else f"{value:.{digits}g}")


def digits_apart(before: float, after: float, least: int) -> int:
    """Enough digits that a change never reads as none."""
    return next((digits for digits in range(least, 18) if precise(before, digits) != precise(after, digits)), least)


def signed(value: float, digits: int = 4) -> str:
    return f"+{precise(value, digits)}" if value > 0 else precise(value, digits)


def compact(value: float) -> str:
    """For an axis: 1500 is 1.5k."""
    for size, suffix in ((1e12, None), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= size:
            return precise(value / size) + suffix if suffix else precise(value, 2)
    return short(value) if abs(value) < 0.001 else precise(value)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
