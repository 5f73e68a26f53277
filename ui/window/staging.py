"""Lends the window to a card: its speed, panels, layers and views. The user's own come back afterwards."""

import tkinter as tk
from collections.abc import Callable
from functools import partial
from math import isfinite
from typing import NamedTuple

import ttkbootstrap as ttk

from training.formats.card import PANELS, Card
from ui.drawing.viewstate import LAYERS
from ui.window.debugger import Debugger
from ui.window.forward_view import ForwardView
from ui.window.inspector import Inspector
from ui.window.preferences import Preferences
from ui.window.transport import Transport
from ui.window.true_values import TrueValues
from ui.window.workspace import Workspace

FLAT_OUT = 1_000_000  # steps a second, which is past the slider's last number


class Switch(NamedTuple):
    is_on: Callable[[], bool]
    turn: Callable[[bool], object]


class Staging:
    def __init__(
        self, workspace: Workspace, transport: Transport, preferences: Preferences, forward_view: ForwardView,
        true_values: TrueValues, debugger: Debugger, inspector: Inspector,
    ) -> None:  # fmt: skip
        self.workspace, self.transport, self.preferences = workspace, transport, preferences
        self.forward_view, self.viewing = forward_view, workspace.viewing
        self._own_layers: list[str] | None = None  # while a card's are on show
        self._turned_on: list[str] = []
        self.views = {
            "forward": Switch(lambda: forward_view.active, lambda _: forward_view.toggle()),
            "true-values": _tab(workspace.chart_tabs, true_values.chart),
            "updates": _tab(workspace.step_tabs, debugger.updates.frame),
            "error": Switch(lambda: inspector.comparing, inspector.show_truth),
            "chances": Switch(lambda: self.viewing.true_chances, partial(setattr, self.viewing, "true_chances")),
            "traces-as-used": Switch(
                lambda: self.viewing.traces_as_used, partial(setattr, self.viewing, "traces_as_used")
            ),
        }
        workspace.shown.painters.append(self._keep_own_layers)

    def set_for(self, card: Card) -> None:
        self.transport.lend_speed(card.speed)
        self.workspace.panels = set(card.panels)
        self.workspace.charts_featured = _features_charts(card)
        self._lend_layers(card.layers)
        self.workspace.chart_tabs.select(0)
        self.workspace.step_tabs.select(0)
        for name in self.views:
            self._turn(name, name in card.views)
        self._turned_on, self.forward_view.step = card.views, card.visit

    def give_back(self) -> None:
        self.transport.lend_speed(None)
        self.workspace.panels = set(PANELS)
        self.workspace.charts_featured = False
        self._lend_layers(None)
        for name in self._turned_on:
            self._turn(name, False)
        self._turned_on = []

    def on_show(self) -> dict[str, object]:
        """As a card would name it."""
        speed, views = self.transport.playing.speed, [name for name, view in self.views.items() if view.is_on()]
        named: dict[str, object] = {
            "speed": int(speed) if isfinite(speed) else FLAT_OUT,
            "panels": [name for name in PANELS if name in self.workspace.panels],
            "layers": [name for name in LAYERS if name in self.viewing.layers],
        }
        if views:
            named["views"] = views
        if self.forward_view.index is not None:
            named["visit"] = self.forward_view.step
        shown = self.workspace.shown
        if shown.side:
            named["follow"] = shown.side + 1
        pauses = (agent.record.paused_at if agent.record else None for agent in shown.frame.agents)
        if any(lines := [0 if line is None else line + 1 for line in pauses]):
            named["pause"] = {"step": shown.frame.step, "lines": lines}
        return named

    def _turn(self, name: str, on: bool) -> None:
        if self.views[name].is_on() != on:
            self.views[name].turn(on)

    def _lend_layers(self, layers: list[str] | None) -> None:
        self._keep_own_layers()
        own = sorted(self.viewing.layers) if self._own_layers is None else self._own_layers
        self._own_layers = None if layers is None else own
        self.viewing.layers.clear()  # the View menu holds on to this very set
        self.viewing.layers.update(own if layers is None else layers)

    def _keep_own_layers(self, _: object = None) -> None:
        """Switching one layer remembers them all, and would remember a card's as the user's."""
        if self._own_layers is not None:
            self.preferences.layers = self._own_layers


def _features_charts(card: Card) -> bool:
    """Whether it turns to one of them, or picks them out from the other panels."""
    picks_them = "charts" in card.panels and set(card.panels) != set(PANELS)
    return picks_them or bool({"true-values", "error"} & set(card.views))


def _tab(tabs: ttk.Notebook, page: tk.Widget) -> Switch:
    def turn(on: bool) -> None:
        tabs.select(page if on and str(tabs.tab(page, "state")) == "normal" else 0)

    return Switch(lambda: tabs.select() == str(page), turn)
