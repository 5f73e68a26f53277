"""Which keys a command has on this system, what they are called, and which of them a key press means.

A key is written in Tk's words, with Mod for Ctrl or Cmd: "g", "Shift-Right", "Mod-Shift-s".
"""

import re
import tkinter as tk
from collections.abc import Sequence

from ui import system

# A Mac laptop lacks these keys, or keeps them for itself. Their stand-ins work on every system.
STAND_INS = {
    "F1": "question",
    "F2": "Mod-u",
    "F3": "Mod-n",
    "F5": "Mod-f",
    "F6": "Mod-l",
    "F7": "Mod-k",
    "F11": "Mod-f",
    "Home": "Mod-Shift-Left",
    "End": "Mod-Shift-Right",
    "Prior": "Shift-Up",
    "Next": "Shift-Down",
    "Mod-m": "Mod-3",
}
# macOS answers these through its own menus. If we answered too, one Cmd+Q would close the window twice.
ANSWERED_BY_MACOS = ("Mod-q", "Mod-m", "Mod-h")

# Tk 8.6 reports these by name, and Tk 9 by character.
SIGNS = {
    " ": "space",
    ",": "comma",
    ".": "period",
    "+": "plus",
    "-": "minus",
    "=": "equal",
    "/": "slash",
    "?": "question",
    "[": "bracketleft",
    "]": "bracketright",
}
KEYPAD = {"Add": "plus", "Subtract": "minus", "Equal": "equal", "Enter": "Return"}
LABELS = {name: sign for sign, name in SIGNS.items()} | {
    "space": "Space",
    "minus": "−",
    "Prior": "Page Up",
    "Next": "Page Down",
    "BackSpace": "Backspace",
    "Return": "Enter",
    "Escape": "Esc",
}

# Key code → what a US keyboard has there, for layouts with no Latin letters.
US_KEYS = {
    "linux": dict([*enumerate("qwertyuiop[]", 24), *enumerate("asdfghjkl", 38), *enumerate("zxcvbnm,./", 52)]),
    "windows": dict([*enumerate("abcdefghijklmnopqrstuvwxyz", 65), (188, ","), (190, "."), (219, "["), (221, "]")]),
    "mac": dict([*enumerate("asdfhgzxcv"), *enumerate("bqweryt", 11), *enumerate("]ou[ip", 30)])
    | {37: "l", 38: "j", 40: "k", 43: ",", 45: "n", 46: "m", 47: "."},
}
NAMED_KEYSYMS = range(0xFE00, 0x10000)  # arrows, function keys, the keypad and the like

# The bits of an event's state: Ctrl or Cmd, modifiers that no command uses, and those that type a key's third sign.
SHIFT = 0x1
MOD = {"linux": 0x4, "windows": 0x4, "mac": 0x8}
NOT_OURS = {"linux": 0x8 | 0x40, "windows": 0x20000, "mac": 0x4}  # Alt and Super; Alt; Control
THIRD_LEVEL = {"linux": 0x80, "windows": 0x20000 | 0x4, "mac": 0x10}  # AltGr; AltGr; Option


def on_this_system(declared: Sequence[str]) -> list[str]:
    """The declared keys and their stand-ins, with the one to show first."""
    keys = [key.replace("Key-", "") for key in declared]
    stand_ins = [STAND_INS.get(key, key) for key in keys]
    if system.NAME == "mac":
        return list(dict.fromkeys(stand_ins + keys))
    return list(dict.fromkeys(keys + stand_ins))


def label(key: str) -> str:
    names = LABELS | {"Mod": "Cmd" if system.NAME == "mac" else "Ctrl"}
    return "+".join(names.get(part, part.upper() if len(part) == 1 else part) for part in key.split("-"))


def is_for_typing(key: str) -> bool:
    return not re.match(r"Mod-|F\d|Escape", key)


def meanings(event: tk.Event) -> list[str]:
    """The keys that a press may stand for, the closest first: Shift counts only where a command asks for it."""
    state, third_level = int(event.state), THIRD_LEVEL[system.NAME]
    if state & third_level == third_level and event.char.strip():
        state, name = state & ~third_level, SIGNS.get(event.char, event.char)
    else:
        name = _name(event)
    if state & NOT_OURS[system.NAME]:
        return []
    mod = "Mod-" if state & MOD[system.NAME] else ""
    if system.NAME == "mac" and mod + name in ANSWERED_BY_MACOS:
        return []
    return [f"{mod}Shift-{name}", mod + name] if state & SHIFT else [mod + name]


def _name(event: tk.Event) -> str:
    if event.keysym_num in NAMED_KEYSYMS:
        name = event.keysym.removeprefix("KP_")
        return KEYPAD.get(name, name)
    code = event.keycode >> 24 & 0xFF if system.NAME == "mac" else event.keycode
    us_sign = US_KEYS[system.NAME].get(code, "")
    sign = chr(event.keysym_num).lower() if 0x20 <= event.keysym_num < 0x7F else us_sign
    if us_sign == "q" and sign in ";/":  # Greek and Hebrew have no letter on this key
        sign = us_sign
    return SIGNS.get(sign, sign)
