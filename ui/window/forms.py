"""Small windows that ask for a few values. A bad value is explained in place, and the rest stay as typed."""

import tkinter as tk
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import ttkbootstrap as ttk

from agents.description import Setting
from worlds.errors import InputError

STAY_OPEN = object()  # from a form's `accept`, which then closes the form itself
TITLE_AND_TASK_BARS = 70  # pixels, which Tk cannot measure


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    value: object = ""
    help: str = ""
    choices: Sequence[str] = ()
    lines: int = 1  # with more, Enter starts a new line, and does not submit

    @classmethod
    def of(cls, setting: Setting, value: object) -> "Field":
        label = f"{setting.name} ({setting.symbol})" if setting.symbol in "αγελ" else setting.name
        return cls(setting.name, label, value, setting.help, setting.choices)


class Dialog(ttk.Toplevel):
    def __init__(self, parent: tk.Misc, title: str) -> None:
        super().__init__(title=title, master=parent, transient=parent.winfo_toplevel(), resizable=(False, False))
        self.withdraw()
        self.body = ttk.Frame(self, padding=12)
        self.body.pack(fill="both", expand=True)
        self.bind("<Escape>", lambda _: self.destroy())

    def present(self, focus: tk.Misc | None = None, clear_of: Sequence[tk.Misc] = ()) -> None:
        """In the middle of the window, or else in the screen's corner that hides the least of `clear_of`."""
        self.update_idletasks()
        parent = self.master.winfo_toplevel()
        width, height = self.winfo_reqwidth(), self.winfo_reqheight()
        left, top, right, bottom = _room_around(parent)
        x = parent.winfo_rootx() + (parent.winfo_width() - width) // 2
        y = parent.winfo_rooty() + (parent.winfo_height() - height) // 3
        if clear_of:
            corners = [(x, y) for x in (right - width, left) for y in (bottom - height - TITLE_AND_TASK_BARS, top)]
            x, y = min(corners, key=lambda corner: sum(_hidden(part, corner, width, height) for part in clear_of))
        self.geometry(f"+{max(left, min(x, right - width))}+{max(top, min(y, bottom - height))}")
        self.deiconify()
        (focus or self).focus_force()

    def destroy(self) -> None:
        had_focus = str(self.tk.call("focus")).startswith(str(self))
        super().destroy()
        if had_focus:
            self.master.focus_lastfor().focus_force()  # type: ignore[union-attr]


def _hidden(widget: tk.Misc, corner: tuple[int, int], width: int, height: int) -> int:
    """The area of a widget that lies under a box on the screen."""
    (x, y), left, top = corner, widget.winfo_rootx(), widget.winfo_rooty()
    across = min(x + width, left + widget.winfo_width()) - max(x, left)
    down = min(y + height, top + widget.winfo_height()) - max(y, top)
    return max(0, across) * max(0, down)


def lay_over(window: tk.Toplevel, app: tk.Misc) -> None:
    """Nearly as large as the main window, whose menus stay in sight."""
    window.geometry(f"{app.winfo_width() - 16}x{app.winfo_height() - 30}+{app.winfo_x() + 8}+{app.winfo_y() + 40}")


def _room_around(window: tk.Misc) -> tuple[int, int, int, int]:
    """The edges of the window's screen. Tk knows only the main screen, so on another the window's own edges serve."""
    x, y, width, height = window.winfo_rootx(), window.winfo_rooty(), window.winfo_width(), window.winfo_height()
    if 0 <= x + width // 2 < window.winfo_screenwidth() and 0 <= y + height // 2 < window.winfo_screenheight():
        return 0, 0, window.winfo_screenwidth(), window.winfo_screenheight()
    return x, y, x + width, y + height


class Form(Dialog):
    def __init__(
        self,
        parent: tk.Misc,
        title: str,
        fields: Sequence[Field],
        accept: Callable[[dict[str, str]], object],
        intro: str = "",
        button: str = "OK",
        clear_of: Sequence[tk.Misc] = (),
    ) -> None:
        """To keep `clear_of` in view it is narrow, and shows the help of one field at a time in the intro's place."""
        close_forms(parent)
        super().__init__(parent, title)
        self.accept = accept
        self.leave_draft: Callable[[dict[str, str]], object] = lambda typed: None
        self.entries: dict[str, ttk.Entry | ttk.Combobox] = {}
        self.texts: dict[str, tk.Text] = {}  # the fields of several lines
        wrap = min(round(0.42 * self.winfo_screenwidth()), 44 * self.winfo_pixels("9p"))
        whole_width = round((0.85 if clear_of else 1.5) * wrap)
        self.intro = ttk.Label(self.body, text=intro, wraplength=whole_width)
        if intro:
            self.intro.grid(columnspan=3, sticky="nw", pady=(0, 8))
        for row, field in enumerate(fields, 1):
            entry = self._text_for(field) if field.lines > 1 else self._entry_for(field)
            ttk.Label(self.body, text=field.label).grid(row=row, column=0, sticky="w", padx=(0, 8))
            entry.grid(row=row, column=1, sticky="ew", pady=2)
            if clear_of:
                entry.bind("<FocusIn>", partial(self._show_help, field.help or intro))
            else:
                ttk.Label(self.body, text=field.help, style="Faint.TLabel", wraplength=wrap).grid(
                    row=row, column=2, sticky="w", padx=8
                )
        if clear_of:  # so that no field moves when the help changes
            self.body.rowconfigure(0, minsize=self.intro.winfo_reqheight() + 8)
            self.body.columnconfigure(1, weight=1)
            ttk.Frame(self.body, width=whole_width).grid(columnspan=3)
        self.problem = ttk.Label(self.body, style="Alert.TLabel", wraplength=whole_width)
        self.problem.grid(columnspan=3, sticky="w", pady=4)
        buttons = ttk.Frame(self.body)
        buttons.grid(columnspan=3, sticky="e")
        ttk.Button(buttons, text=button, command=self.submit, bootstyle="primary").pack(side="left", padx=6)
        cancel = ttk.Button(buttons, text="Cancel", command=self.destroy)
        cancel.pack(side="left")
        for enter in ("<Return>", "<KP_Enter>"):
            self.bind(enter, self._entered)
        first = next(iter(self.entries.values()), None)
        if isinstance(first, ttk.Entry):
            first.selection_range(0, "end")
        self.present(first or cancel, clear_of)

    def _show_help(self, text: str, _: object) -> None:
        self.intro.configure(text=text)

    def _entry_for(self, field: Field) -> tk.Widget:
        entry: ttk.Entry | ttk.Combobox
        if field.choices:
            entry = ttk.Combobox(self.body, values=list(field.choices), state="readonly", height=20)
            entry.configure(width=max(16, *map(len, field.choices)))
            entry.set(field.value)
        else:
            entry = ttk.Entry(self.body, width=max(18, min(32, len(str(field.value)))))
            entry.insert(0, str(field.value).removesuffix(".0"))
        self.entries[field.name] = entry
        return entry

    def _text_for(self, field: Field) -> tk.Widget:
        def go_to(widget: tk.Misc | None) -> str:
            (widget or text).focus_set()
            return "break"

        text = ttk.Text(self.body, width=38, height=field.lines, wrap="word", font="TkDefaultFont", undo=True)
        text.insert("1.0", str(field.value))
        text.bind("<Tab>", lambda _: go_to(text.tk_focusNext()))
        text.bind("<<PrevWindow>>", lambda _: go_to(text.tk_focusPrev()))
        self.texts[field.name] = text
        return text

    def _entered(self, event: tk.Event) -> None:
        if event.widget not in self.texts.values():
            self.submit()

    @property
    def typed(self) -> dict[str, str]:
        typed = {name: entry.get().strip() for name, entry in self.entries.items()}
        return typed | {name: text.get("1.0", "end").strip() for name, text in self.texts.items()}

    def destroy(self) -> None:
        if self.winfo_exists():
            self.leave_draft(self.typed)
        super().destroy()

    def submit(self) -> None:
        try:
            if self.accept(self.typed) is not STAY_OPEN:
                self.destroy()
        except InputError as error:
            self.complain(error)

    def complain(self, error: InputError) -> None:
        self.problem.configure(text=str(error)[:1].upper() + str(error)[1:])


def close_forms(parent: tk.Misc) -> None:
    for child in parent.winfo_children():
        if isinstance(child, Form):
            child.destroy()


def whole_number(name: str, text: str, low: int, high: int) -> int:
    return int(Setting(name, name, 0, "", low, high).read(text))
