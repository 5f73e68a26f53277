"""A lesson's card across the top of the window: its title and text, and under them its question."""

import tkinter as tk
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from tkinter.font import nametofont
from typing import NamedTuple

import ttkbootstrap as ttk

from ui.drawing.theme import Theme, mix
from ui.panels.canvas import View
from ui.panels.wheel import bind_wheel
from worlds.errors import InputError

MOST_OF_THE_HEIGHT = 0.25  # of the window, for the text; more of it has to be scrolled to
GAP = "\N{EN SPACE}"


class Button(NamedTuple):
    label: str
    press: Callable[[], object]
    style: str = "outline"


@dataclass(frozen=True)
class Page:
    """What a card shows at one time. A line break parts two paragraphs."""

    title: str
    text: str
    buttons: Sequence[Button]  # in the corner
    counter: str = ""
    tone: str = "title"  # or "right" or "wrong", for a verdict in the title's place
    question: str = ""
    choices: Sequence[Button] = ()
    take_number: Callable[[str], object] | None = None  # it may raise InputError
    note: str = ""  # after the choices


class _Words(ttk.Frame):
    """Text in several styles, which is as high as it needs to be and cannot be edited."""

    def __init__(self, parent: tk.Misc) -> None:
        super().__init__(parent, height=1)
        self.pack_propagate(False)
        self.box = tk.Text(self, wrap="word", cursor="", takefocus=False)
        self.box.bindtags((str(self.box), str(self.winfo_toplevel()), "all"))  # so it takes no keys and no focus
        self.bar = ttk.Scrollbar(self, command=self.box.yview)
        self.box.configure(yscrollcommand=self.bar.set)
        self.box.pack(side="left", fill="both", expand=True)

    @property
    def text(self) -> str:
        return self.box.get("1.0", "end-1c")

    def write(self, *pieces: tuple[str, str]) -> None:
        """Each is a text and its tag."""
        for widget in self.box.winfo_children():
            widget.destroy()
        self.box.delete("1.0", "end")
        for text, tag in pieces:
            self.box.insert("end", text, tag)

    def embed(self, widget: tk.Widget) -> None:
        self.box.window_create("end", window=widget, padx=3)

    def fit(self, least: int, most: float) -> int:
        if self.box.winfo_width() < 50:  # not laid out yet
            return least
        lines = self.tk.getint(self.tk.call(self.box, "count", "-update", "-ypixels", "1.0", "end"))
        needed = lines + 2 * self.winfo_pixels(self.box.cget("pady"))
        if needed > most:
            self.bar.pack(side="right", fill="y", before=self.box)
        else:
            self.bar.pack_forget()
        self.configure(height=(height := round(max(least, min(needed, most)))))
        return height


class CardPanel(ttk.Frame):
    """It takes the focus only while a guess is typed, so the keys go on working the run."""

    def __init__(self, parent: tk.Misc, row: int, view: View) -> None:
        super().__init__(parent, style="Lesson.TFrame")
        self.row, self.view = row, view
        self.page: Page | None = None
        self.words, self.asking = _Words(self), _Words(self)
        self.buttons = ttk.Frame(self, style="Lesson.TFrame", padding=(0, 3, 6, 3))
        self.entry: ttk.Entry | None = None
        self._theme: Theme | None = None
        self._least = 0
        self.columnconfigure(0, weight=1)
        self.words.grid(row=0, column=0, sticky="nsew")
        self.buttons.grid(row=0, column=1, sticky="n")
        self.asking.grid(row=1, column=0, columnspan=2, sticky="ew")
        self._widths: dict[tk.Misc, int] = {}
        for words in (self.words, self.asking):
            words.box.bind("<Configure>", self._resized)
        bind_wheel(self.words.box, lambda notches, _: self.words.box.yview_scroll(-round(notches), "units"))

    @property
    def text(self) -> str:
        return f"{self.words.text}\n{self.asking.text}".strip() if self.page else ""

    def show(self, page: Page, keep_height: bool = False) -> None:
        """With `keep_height` it does not shrink, so the pictures stay still while an answer comes and goes."""
        self.page, self._theme = page, self.view.theme
        self._least = int(self.words.cget("height")) if keep_height else 0
        self._dress(self.view.theme)
        counter = f"{GAP}{page.counter}" if page.counter else ""
        lead = GAP if page.title or counter else ""
        self.words.write((page.title, page.tone), (counter, "counter"), (lead + page.text, ""))
        for old in self.buttons.winfo_children():
            old.destroy()
        for button in page.buttons:
            _made(self.buttons, button).pack(side="left", padx=2)
        self._ask(page)
        self.grid(row=self.row, column=0, sticky="ew")
        self.update_idletasks()
        self._fit()

    def hide(self) -> None:
        self.page = None
        self.grid_remove()

    def follow_theme(self) -> None:
        if self.page and self._theme != self.view.theme:
            self.show(self.page)

    def _ask(self, page: Page) -> None:
        asking, self.entry = self.asking, None
        asking.write((f"{page.question}{GAP}" if page.question else "", "question"))
        if page.take_number:
            self.entry = ttk.Entry(asking.box, width=8, style="Card.TEntry")
            submit = partial(self._submit, self.entry, page.take_number)
            for enter in ("<Return>", "<KP_Enter>"):
                self.entry.bind(enter, lambda _: submit())
            asking.embed(self.entry)
            asking.embed(_made(asking.box, Button("Check", submit)))
        for choice in page.choices:
            asking.embed(_made(asking.box, choice))
        asking.box.insert("end", f"{GAP}{page.note}" if page.note else "", "note")
        if page.question or page.choices:
            asking.grid()
        else:
            asking.grid_remove()

    def begin_guess(self, sign: str) -> None:
        """The rest of the number is then typed into the box, though nobody has clicked it."""
        assert self.entry
        self.entry.insert("end", sign)
        self.entry.icursor("end")
        self.entry.focus_set()

    def _submit(self, entry: ttk.Entry, take: Callable[[str], object]) -> None:
        try:
            take(entry.get().strip())
        except InputError as error:
            box = self.asking.box
            if earlier := box.tag_ranges("wrong"):
                box.delete(*earlier)
            box.insert("end", f"{GAP}{error}", "wrong")
            self._fit()

    def _dress(self, theme: Theme) -> None:
        colours, size = theme.colours, theme.size
        family = nametofont("TkDefaultFont", self).actual("family")
        ttk.Style().configure("Card.TEntry", padding=(4, 1))
        fills = self.tk.call("ttk::style", "lookup", "Lesson.TFrame", "-background"), colours.lit
        for box, fill in zip((self.words.box, self.asking.box), fills):
            box.configure(font=(family, -size), background=fill, foreground=colours.ink, pady=3)
            box.configure(borderwidth=0, highlightthickness=0, padx=8)  # a change of theme resets these
            for tag, colour in (("title", colours.accent), ("right", colours.success), ("wrong", colours.danger)):
                box.tag_configure(tag, font=(family, -size, "bold"), foreground=mix(colour, colours.ink, 0.25))
            box.tag_configure("counter", font=(family, -theme.small), foreground=colours.faint)
            box.tag_configure("question", font=(family, -size, "italic"))
            box.tag_configure("note", foreground=colours.faint)
        self.words.box.configure(spacing1=size // 5, spacing3=size // 5, pady=0)

    def _resized(self, event: tk.Event) -> None:
        if self._widths.get(event.widget) != event.width:
            self._widths[event.widget], self._least = event.width, 0
            self._fit()

    def _fit(self) -> None:
        most = max(3 * self.view.theme.line, MOST_OF_THE_HEIGHT * self.master.winfo_height())
        self.words.fit(self._least, most)
        self.asking.fit(0, most)


def _made(parent: tk.Misc, button: Button) -> ttk.Button:
    return ttk.Button(parent, text=button.label, command=button.press, padding=(7, 1), width=0, bootstyle=button.style)
