"""The line at the foot of the window: what is under the pointer, what just happened, or how far a job has got."""

import tkinter as tk
from collections.abc import Callable

import ttkbootstrap as ttk

from training.engine.jobs import Progress

PATIENCE_SECONDS = 0.1


class StatusLine(ttk.Frame):
    def __init__(self, parent: tk.Misc, cancel: Callable[[], None]) -> None:
        super().__init__(parent, padding=(8, 0, 8, 2))
        self.label = ttk.Label(self, width=1)
        self.label.pack(side="left", fill="x", expand=True)
        self.cancel = cancel
        self.job: ttk.Frame | None = None
        self.message = self.pointer = self._shown = ""
        self._alert = False

    def say(self, message: str, alert: bool = False) -> None:
        self.message, self._alert, self.pointer = message, alert, ""
        self._update()

    def clear(self) -> None:
        self.message = ""
        self._update()

    def point_out(self, text: str) -> None:
        self.pointer = text
        self._update()

    def _update(self) -> None:
        alert = self._alert and bool(self.message)
        text = f"{self.message}   {self.pointer}".strip() if alert else self.pointer or self.message
        if text != self._shown:
            self._shown = text
            self.label.configure(text=text, style="Alert.TLabel" if alert else "TLabel")

    def show_progress(self, progress: Progress | None, waited: float) -> None:
        if waited < (PATIENCE_SECONDS if progress else 5 * PATIENCE_SECONDS):
            if self.job:
                self.job.destroy()
                self.job = None
            return
        if not self.job:
            self.job = ttk.Frame(self)
            self._doing, self._bar = ttk.Label(self.job), ttk.Progressbar(self.job, length=180, maximum=1)
            self._doing.pack(side="left")
            self._bar.pack(side="left", padx=8)
            ttk.Button(self.job, text="Cancel (Esc)", command=self.cancel, padding=(6, 0)).pack(side="left")
            self.job.place(relx=1, rely=0.5, anchor="e")
        self._doing.configure(text=f"{progress.doing if progress else 'Working'}…")
        self._bar.configure(value=progress.done / progress.total if progress and progress.total else waited / 2 % 1)
