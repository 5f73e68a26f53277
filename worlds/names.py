"""The names of a table's states and actions: which are allowed, which are alike, and how a spreadsheet holds them."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches

MAX_NAME = 200
MOST_TYPED = 500  # states; a larger table was written by a program, which makes no slips
LONG_WORD = re.compile(r"[^\W\d_]{6,}")
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
FORMULA = re.compile(r"(?![-+]\d+(\.\d+)?\Z)'*[-=+@\t\r]")  # a mere number, such as -5, is none
PROTECTED = re.compile(r"'+[-=+@\t\r]")
DECIMAL = re.compile(r"\+?(-?)0*(\d+)(?:(\.\d*[1-9])0*|[.,]0*)?")
LOOSE_GAP = re.compile(r"(?<!\d) | (?!\d)")  # between digits a gap matters: "1 11" is not "11 1"
FULL_STOP = re.compile(r"(?<=[^\W\d]{2})\.$")
UNSEEN = str.maketrans({"_": " ", "−": "-", "–": "-", "\u200b": "", "\ufeff": ""})


def name_problem(name: str) -> str:
    """Why this cannot be a name, if it cannot."""
    if not name.strip():
        return "is empty"
    if len(name) > MAX_NAME:
        return f"is past the limit of {MAX_NAME} characters"
    if "\ufffd" in name:
        return "has a letter that cannot be read. Save the file as UTF-8"
    if CONTROL.search(name) or name != name.strip():
        return "holds a control character, or has a space at one end"
    return ""


def gist(name: str) -> str:
    """Equal for names that a person would take for one: A and a, s 1 and s1, 1 and 1.0."""
    words = unicodedata.normalize("NFKC", name).translate(UNSEEN).casefold().split()
    text = FULL_STOP.sub("", LOOSE_GAP.sub("", " ".join(words)))
    return "".join(number.groups("")) if (number := DECIMAL.fullmatch(text)) else text


def first_slip(names: Sequence[str], known: Sequence[str]) -> tuple[str, str] | None:
    """A name that is not known, with the known one that it is but for accents or for a letter inside a long word."""
    strangers = [*dict.fromkeys(names).keys() - set(known)]
    if not strangers or len(known) > MOST_TYPED:
        return None
    meant = {form: name for name in known for form in _near_forms(name)}
    slips = {name: meant[form] for name in strangers for form in _near_forms(name) if form in meant}
    return next(((name, slips[name]) for name in names if name in slips), None)


def _near_forms(name: str) -> list[str]:
    """Two names have one of these in common if a letter was dropped, added, mistyped or swapped."""
    bare = "".join(sign for sign in unicodedata.normalize("NFD", name) if not unicodedata.combining(sign))
    inside = [at for word in LONG_WORD.finditer(bare) for at in range(word.start() + 2, word.end() - 1)]
    return [bare, *(bare[:at] + bare[at + 1 :] for at in inside)] if len(bare) > 2 else []


def suggestion(name: str, names: Sequence[str]) -> str:
    """Like `errors.nearest`, for names that may be too many to search or to list."""
    close = get_close_matches(name[:MAX_NAME], names[:2000], n=1)
    return f"Did you mean {close[0]}?" if close else f"The first are: {', '.join(names[:5])}."


def protect(name: str) -> str:
    """With an apostrophe before what a spreadsheet would run as a formula."""
    return f"'{name}" if FORMULA.match(name) else name


def unprotect(cell: str) -> str:
    return cell[1:] if PROTECTED.match(cell) else cell
