"""An error that we did not foresee: write it down, say so, and carry on."""

import platform
import time
import tkinter as tk
import traceback

import ttkbootstrap as ttk

from ui import VERSION
from ui.window.forms import Dialog
from ui.window.preferences import home

MOST_LOG_BYTES = 1_000_000


class CrashDialog(Dialog):
    pass


def report_crash(window: tk.Tk, error: BaseException) -> None:
    log = home() / "errors.log"
    versions = f"TraceMaze {VERSION}, Python {platform.python_version()}, Tk {tk.TkVersion}"
    heading = f"{time.ctime()}, {versions}, {platform.platform()}"
    try:
        log.parent.mkdir(parents=True, exist_ok=True)
        full = log.exists() and log.stat().st_size > MOST_LOG_BYTES
        with log.open("w" if full else "a", encoding="utf-8") as file:
            print(heading, "".join(traceback.format_exception(error)), sep="\n", file=file)
        where = f"The details, for a bug report, are in {log}"
    except OSError as problem:
        where = f"The details could not be written to {log}: {problem.strerror}."
    if any(isinstance(child, CrashDialog) for child in window.winfo_children()):
        return
    dialog = CrashDialog(window, "TraceMaze met an error")
    text = f"{type(error).__name__}: {str(error)[:300]}\n\nYour run is still here, and can be saved.\n{where}"
    ttk.Label(dialog.body, text=text, wraplength=dialog.winfo_pixels("5.5i")).pack()
    button = ttk.Button(dialog.body, text="OK", command=dialog.destroy, bootstyle="primary")
    button.pack(anchor="e", pady=(10, 0))
    dialog.present(button)
