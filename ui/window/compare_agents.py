"""The list of an experiment's agents or pictures, and the dialog for the settings of one."""

import tkinter as tk
from collections.abc import Callable
from dataclasses import replace

import ttkbootstrap as ttk

from agents.description import Setting
from agents.registry import ALGORITHMS, FAMILIES, family_of
from training.analysis.comparison import parse_values
from training.formats.experiment import MAX_LENGTH
from ui.panels.choice import Group, GroupedChoice
from ui.window.chooser import SetupChooser
from ui.window.compare_draft import Draft, Table
from ui.window.forms import Field, Form, whole_number

Edit = Callable[[Callable[[Draft], object]], None]  # makes a change to the draft, and shows what comes of it
SEVERAL = "To vary a setting for this agent alone, give several values, as in: 0.1, 0.2, 0.4"


def as_typed(value: object) -> str:
    return ", ".join(map(as_typed, value)) if isinstance(value, list) else str(value).removesuffix(".0")


class AgentList(ttk.Frame):
    """Each agent with the settings that it is given, above buttons to add, change and remove one."""

    draft: Draft

    def __init__(self, parent: tk.Misc, chooser: SetupChooser, edit: Edit) -> None:
        super().__init__(parent)
        self.chooser, self.edit = chooser, edit
        self.box = ttk.Listbox(self, exportselection=False, height=2, width=1, activestyle="none")
        self.add_box = GroupedChoice(self, 4, self._offered, self._add)
        self.add_box.set("Add")
        self.settings_button = ttk.Button(self, text="Settings…", command=self._ask)
        self.remove_button = ttk.Button(self, text="Remove", command=lambda: edit(lambda d: d.remove_agent(self.index)))
        self.box.grid(columnspan=3, sticky="nsew", pady=2)
        for column, button in enumerate((self.add_box, self.settings_button, self.remove_button)):
            button.grid(row=1, column=column, sticky="nsew", padx=(2 if column else 0, 0))
            self.columnconfigure(column, weight=1)
        self.rowconfigure(0, weight=1)
        for event in ("<Double-Button-1>", "<Return>"):
            self.box.bind(event, lambda _: self._ask())

    @property
    def index(self) -> int:
        return int(next(iter(self.box.curselection()), 0))

    def show(self, draft: Draft) -> None:
        count, index = len(draft.entries), 0
        if self.box.size() and draft is self.draft:
            index = count - 1 if count > self.box.size() else min(self.index, count - 1)
        self.draft = draft
        self.box.delete(0, "end")
        self.box.insert("end", *map(self._line, draft.entries))
        self.box.configure(height=min(max(count, 2), 8 if draft.source.has_panels else 4))
        self.box.selection_set(index)
        self.box.see(index)
        self.add_box.state(["disabled" if draft.source.has_panels else "!disabled"])

    def _line(self, entry: Table) -> str:
        algorithm = self.draft.algorithm(entry)
        given = [f"{algorithm.setting(name).symbol} {as_typed(v)[:40]}" for name, v in self.draft.given(entry).items()]
        return " · ".join([str(entry.get(self.draft.label_key, algorithm.title)), *given])

    def _offered(self) -> list[Group]:
        able = {title: algorithm for title, algorithm in self.chooser.algorithms.items() if self.draft.suits(algorithm)}
        built_in = {title: family_of(a) for title, a in able.items() if a in ALGORITHMS.values()}
        groups = [Group([t for t, family in built_in.items() if family == name], name) for name in FAMILIES.values()]
        first, *others = (group for group in groups if group.names)
        return [Group(first.names), *others, Group([title for title in able if title not in built_in])]

    def _add(self, title: str) -> None:
        self.edit(lambda draft: draft.add_agent(self.chooser.algorithms[title]))

    def _ask(self) -> None:
        self.edit(lambda draft: self._ask_settings(draft, draft.entries[self.index]))

    def _ask_settings(self, draft: Draft, entry: Table) -> None:
        algorithm, pictures = draft.algorithm(entry), draft.source.has_panels
        values = algorithm.read_settings({}, draft.world()) | draft.given(entry)
        settings = {s.name: s for s in algorithm.settings if s.in_form and s.name not in draft.vary}
        counts = [name for name in ("sweeps", "episodes", "steps") if name in entry]
        fields = [
            *(_field(setting, as_typed(values[name])) for name, setting in settings.items()),
            *(Field(name, name, str(entry[name]), "The picture is drawn after this many.") for name in counts),
            Field("label", "label", entry.get(draft.label_key, ""), "Its name in the figure, if not the usual one."),
        ]

        def accept(typed: dict[str, str]) -> None:
            changed = {field.name: typed[field.name] for field in fields if typed[field.name] != field.value}
            new = {
                name: _read(settings[name], text, not pictures) for name, text in changed.items() if name in settings
            }
            own: Table = {name: whole_number(name, changed[name], 0, MAX_LENGTH) for name in counts if name in changed}
            if own or "label" in changed:
                entry.pop(draft.label_key, None)
            if changed.get("label"):
                own[draft.label_key] = changed["label"]
            draft.change_agent(entry, new)
            self.edit(lambda _: entry.update(own))

        Form(self.winfo_toplevel(), f"Settings of {algorithm.title}", fields, accept, "" if pictures else SEVERAL)


def _field(setting: Setting, text: str) -> Field:
    field = Field.of(setting, text)
    return replace(field, choices=list(dict.fromkeys([*field.choices, text]))) if field.choices else field


def _read(setting: Setting, text: str, may_vary: bool) -> object:
    if may_vary and (" " in text or ";" in text or text.count(",") > 1):
        return [setting.read(value) for value in parse_values(setting.name, text)]
    return setting.read(text)
