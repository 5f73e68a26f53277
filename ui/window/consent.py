"""Asking before any code that a file brings with it is run."""

import tkinter as tk
from collections.abc import Callable, Mapping

import ttkbootstrap as ttk

from ui.window.forms import Form

WARNING = "That code can do anything that you can on this computer. Run it only if you trust it."


def ask_to_run(parent: tk.Misc, source: str, files: Mapping[str, str], go: Callable[[], object]) -> None:
    """`files` gives each file's name, and its text if that is what will run."""
    intro = f"{source} uses the Python code in:\n\n" + "\n".join(files) + f"\n\n{WARNING}"
    form = Form(parent, "Run this code?", [], lambda _: go(), intro, "Run it")
    if code := "\n\n".join(filter(None, files.values())):
        text = ttk.Text(form.body, width=90, height=16, wrap="char", font="TkFixedFont")
        text.insert("1.0", code)
        text.configure(state="disabled")
        text.grid(columnspan=3, pady=(8, 0))
        form.present(form.focus_lastfor())
