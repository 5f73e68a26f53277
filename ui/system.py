"""Which system this is, and what to do when it lacks something. For `start.py`, it needs only the standard library."""

import sys

NAME = {"win32": "windows", "darwin": "mac"}.get(sys.platform, "linux")
NO_DISPLAY = (
    "The window needs a display, and there is none. Start it from a desktop session, or over ssh -X. "
    "The commands, such as `train`, work without one."
)
NO_FONT = (
    "This Python's Tk has no font with minus signs, arrows or Greek, so they are drawn wrongly. "
    'With conda, run: conda install -c conda-forge "tk=*=xft_*". Or install X\'s basic fonts (xfonts-base).'
)
LIBRARIES = ("numpy", "pandas", "matplotlib", "PIL", "ttkbootstrap", "tqdm", "platformdirs", "webencodings")


def how_to_get_tk() -> str:
    version = f"{sys.version_info.major}.{sys.version_info.minor}"
    fix = {
        "win32": "Run the Python installer again, choose Modify, and tick 'tcl/tk and IDLE'.",
        "darwin": f"With Homebrew, run: brew install python-tk@{version}. Or install Python from python.org.",
    }.get(
        sys.platform,
        "Run: sudo apt install python3-tk (Debian, Ubuntu), sudo dnf install python3-tkinter (Fedora), "
        "or sudo pacman -S tk (Arch).",
    )
    return f"This Python has no Tk, which the window needs. {fix}"


def missing_module_advice(error: ImportError) -> str:
    name = (error.name or "").split(".")[0]
    if name in ("tkinter", "_tkinter"):
        return how_to_get_tk()
    if name in LIBRARIES:
        python = "py" if NAME == "windows" else "python3"
        return f"{name} is not installed. Run `{python} start.py`, or `pip install -r requirements.txt`."
    return ""
