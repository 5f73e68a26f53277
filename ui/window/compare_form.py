"""The Compare window's form. It shows a draft, and writes to it only what the user changes."""

import tkinter as tk
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import ttkbootstrap as ttk

from training.analysis.comparison import MAX_RUNS, parse_values
from training.engine.setup import SEED
from training.formats.experiment import MAX_LENGTH
from ui.panels.choice import Group, GroupedChoice
from ui.window.chooser import SLOT_MACHINES, SetupChooser
from ui.window.compare_agents import AgentList, as_typed
from ui.window.compare_draft import UNITS, Draft, Table, world_keys
from ui.window.forms import close_forms, whole_number
from worlds.catalogue import BUILT_IN
from worlds.errors import InputError, to_number
from worlds.slots import random_slots
from worlds.testbed import ARM_MEAN_HELP, DRIFT_HELP, TESTBED, NormalArms, read_testbed

NOTHING, MAIN_WORLD = "nothing", "The main window's"
USUAL_VALUES = {
    "n": [1, 4, 16],
    "planning-steps": [0, 5, 50],
    "lambda": [0, 0.5, 0.9],
    "max-steps": [50, 500],
    "gamma": [0.5, 0.9, 0.99],
    "initial-q": [0, 0.5, 1],
}


class ExperimentForm(ttk.Frame):
    """The world and the agents, and for a comparison what varies, the axes and the size."""

    draft: Draft
    last_comparison: Draft | None = None  # it is kept while the form shows pictures

    def __init__(self, parent: tk.Misc, chooser: SetupChooser, complain: Callable[[str], None]) -> None:
        super().__init__(parent)
        self.chooser, self.complain = chooser, complain
        self._shown: dict[ttk.Entry, str] = {}
        self.columnconfigure(1, weight=1)
        ttk.Label(self, text="World", style="Caption.TLabel").grid(sticky="w", padx=(0, 8))
        self.world_box = GroupedChoice(self, 16, self._worlds, self._choose_world)
        self.world_box.grid(row=0, column=1, sticky="ew")
        self._build_testbed_row()
        self.heading = ttk.Label(self, style="Caption.TLabel")
        self.heading.grid(columnspan=2, sticky="w", pady=(4, 0))
        self.agents = AgentList(self, chooser, self.edit)
        self.agents.grid(columnspan=2, sticky="ew")
        self.rest = ttk.Frame(self)
        self.rest.grid(columnspan=2, sticky="ew")
        self._build_the_rest(self.rest)

    def _build_testbed_row(self) -> None:
        self.testbed_row = row = ttk.Frame(self)
        row.grid(columnspan=2, sticky="ew", pady=(2, 0))
        self.testbed: dict[str, ttk.Entry] = {}
        for name, meaning in (("arm-mean", ARM_MEAN_HELP), ("drift", DRIFT_HELP)):
            ttk.Label(row, text=name.replace("-", " ")).pack(side="left", padx=(4 if self.testbed else 0, 4))
            self.testbed[name] = entry = ttk.Entry(row, width=4)
            entry.pack(side="left", fill="x", expand=True)
            ttk.ToolTip(entry, text=meaning)

    def _build_the_rest(self, rest: ttk.Frame) -> None:
        rest.columnconfigure(1, weight=1)
        caption = ttk.Label(rest, text="Vary, over the values", style="Caption.TLabel")
        caption.grid(columnspan=2, sticky="w", pady=(4, 0))
        self.varied = [(ttk.Combobox(rest, state="readonly", width=11), ttk.Entry(rest, width=14)) for _ in range(2)]
        for row, (name, values) in enumerate(self.varied, 1):
            name.grid(row=row, column=0, pady=1, padx=(0, 4))
            values.grid(row=row, column=1, sticky="ew")
            name.bind("<<ComboboxSelected>>", partial(self._choose_varied, name, values))
        self.x_box = ttk.Combobox(rest, state="readonly", width=14)
        self.x_box.bind("<<ComboboxSelected>>", self._choose_x)
        self.measure_box = ttk.Menubutton(rest, width=14, takefocus=True)
        self.measure_menu = ttk.Menu(self.measure_box, postcommand=self.list_measures)
        self.measure_box.configure(menu=self.measure_menu)
        self._ticks: dict[str, tk.BooleanVar] = {}
        self.y_range = ttk.Entry(rest, width=14)
        ttk.ToolTip(self.y_range, text="The lowest and highest, as in 0, 1. Leave it empty to fit the curves.")
        self.counts = {name: ttk.Entry(rest, width=14) for name in ("runs", "length", "seed")}
        rows = {"x axis": self.x_box, "measures": self.measure_box, "y range": self.y_range, **self.counts}
        self._labels = {text: ttk.Label(rest, text=text) for text in rows}
        for row, (text, widget) in enumerate(rows.items(), 3):
            self._labels[text].grid(row=row, column=0, sticky="w")
            widget.grid(row=row, column=1, sticky="ew", pady=1)

    def show(self, draft: Draft) -> None:
        self.draft, document = draft, draft.document
        self.world_box.set(draft.world_name)
        self.heading.configure(text="Pictures" if draft.source.has_panels else "Agents")
        self.agents.show(draft)
        has_testbed = "testbed" in document and not draft.source.has_panels
        (self.testbed_row.grid if has_testbed else self.testbed_row.grid_remove)()
        for name, entry in self.testbed.items():
            self._put(entry, f"{read_testbed(document.get('testbed', {})).to_plain()[name]:g}")
        if draft.source.has_panels:
            self.rest.grid_remove()
            return
        self.rest.grid()
        for (box, entry), (name, values) in zip(self.varied, [*draft.vary.items(), (NOTHING, ""), (NOTHING, "")]):
            box.configure(values=[NOTHING, *draft.settings])
            box.set(name)
            self._put(entry, values)
        self.x_box.configure(values=[*(["steps"] if draft.has_slots else UNITS), *draft.varied])
        self.x_box.set(", ".join(draft.x) or draft.unit)
        first, *others = draft.measures
        self.measure_box.configure(text=f"{1 + len(others)} chosen" if others else first)
        self._labels["length"].configure(text=f"{draft.unit} a run")
        self._put(self.y_range, document.get("y_limits", ""))
        self._put(self.counts["runs"], document.get("runs", 30))
        self._put(self.counts["length"], document.get(draft.unit, 100))
        self._put(self.counts["seed"], document.get("seed", SEED.default))

    def _put(self, entry: ttk.Entry, value: object) -> None:
        self._shown[entry] = text = as_typed(value)
        entry.delete(0, "end")
        entry.insert(0, text)

    def read(self) -> Draft:
        """The draft, with whatever has been typed."""
        draft = self.draft
        if draft.source.has_panels:
            return draft
        typed = {entry for entry, text in self._shown.items() if entry.get() != text}
        limits = {"runs": (1, MAX_RUNS), "length": (1, MAX_LENGTH), "seed": (0, int(SEED.high))}
        for name, entry in self.counts.items():
            if entry in typed:
                key = draft.unit if name == "length" else name
                draft.document[key] = whole_number(key, entry.get(), *limits[name])
        if typed.intersection(self.testbed.values()):
            draft.set_world(world_keys(read_testbed({name: entry.get() for name, entry in self.testbed.items()})))
        if self.y_range in typed:
            draft.document["y_limits"] = _values("y", self.y_range.get()) if self.y_range.get().strip() else []
        vary: Table = {}
        for box, entry in self.varied:
            if (name := box.get()) in vary:
                raise InputError(f"{name} is varied twice. Choose another setting, or nothing.")
            if name != NOTHING:
                vary[name] = (
                    draft.vary[name] if name in draft.vary and entry not in typed else _values(name, entry.get())
                )
        if list(vary.items()) != list(draft.vary.items()):
            draft.set_vary(vary)
        self.show(draft)
        return draft

    def edit(self, change: Callable[[Draft], object]) -> None:
        try:
            change(self.read())
        except InputError as error:
            self.complain(str(error))
        else:
            self.show(self.draft)

    def use(self, draft: Draft) -> None:
        close_forms(self.winfo_toplevel())
        if draft.source.has_panels:
            with suppress(InputError):
                self.read()  # so that what was typed is kept
        else:
            self.last_comparison = draft
        self.show(draft)

    def _worlds(self) -> list[Group]:
        groups = dict.fromkeys(entry.group for entry in BUILT_IN.values())
        built_in = [Group([name for name, entry in BUILT_IN.items() if entry.group == g], g) for g in groups]
        return [Group([MAIN_WORLD]), *built_in, Group([SLOT_MACHINES, TESTBED])]

    def _choose_world(self, name: str) -> None:
        setup = self.chooser.current()
        others = {MAIN_WORLD: setup.world, SLOT_MACHINES: random_slots(setup.seed), TESTBED: NormalArms()}
        self.edit(lambda draft: draft.set_world(world_keys(others[name]) if name in others else {"world": name}))

    def _choose_varied(self, box: ttk.Combobox, entry: ttk.Entry, _: tk.Event) -> None:
        setting = self.draft.settings.get(box.get())
        if setting and setting.name not in self.draft.vary:
            whole = [setting.default, 2 * setting.default + 1] if isinstance(setting.default, int) else []
            self._put(entry, list(setting.choices) or USUAL_VALUES.get(setting.name) or whole or [0.05, 0.2, 0.5])
        self.edit(lambda _: None)

    def _choose_x(self, _: tk.Event) -> None:
        name = self.x_box.get()
        self.edit(lambda draft: draft.set_x(name))

    def list_measures(self) -> None:
        chosen = self.draft.measures
        self.measure_menu.delete(0, "end")
        for name in dict.fromkeys([*self.draft.measures_that_suit(), *chosen]):
            tick = self._ticks.setdefault(name, tk.BooleanVar(self))
            tick.set(name in chosen)
            toggled = [other for other in chosen if other != name] if name in chosen else [*chosen, name]
            toggle = partial(self.edit, partial(Draft.set_measures, names=toggled))
            self.measure_menu.add_checkbutton(label=name, variable=tick, command=toggle)


def _values(name: str, text: str) -> list[object]:
    """Numbers go into the file as numbers."""
    numbers = [(word, to_number(word)) for word in parse_values(name, text)]
    return [word if number is None else int(number) if number.is_integer() else number for word, number in numbers]
