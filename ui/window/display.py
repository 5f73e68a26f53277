"""Layers, zoom, themes and the projector mode."""

import tkinter as tk
from collections.abc import Callable
from functools import partial

from training.formats.lesson import PANELS
from ui.drawing.viewstate import LAYERS, ORDERS
from ui.panels.banner import Banner
from ui.panels.root import TEXT_PIXELS, Root
from ui.window.commands import Command, Commands
from ui.window.events import Said
from ui.window.playing import Playing
from ui.window.preferences import LARGEST_ZOOM, SMALLEST_ZOOM, Preferences
from ui.window.session import Session
from ui.window.shown import Shown
from ui.window.workspace import Workspace
from worlds.slots import Slots

PROJECTOR_ZOOM = 1.25
FULL_SCREEN_CHECK_MS = 200
LINES_ON_SCREEN = 48  # the projector's type grows with the screen, so that about this many of its heights fit
# The window's least width and height, in sizes of the text, that leave its bars whole and room between them.
LEAST_COLUMNS, LEAST_ROWS = 52, 33
AT_ITS_LARGEST = "The text is as large as this window can hold."


class Display:
    """How the window looks. The text has the size that was asked for, as far as the window can hold it."""

    def __init__(
        self,
        root: Root,
        commands: Commands,
        shown: Shown,
        session: Session,
        playing: Playing,
        workspace: Workspace,
        notice: Banner,
        preferences: Preferences,
    ) -> None:
        self.root, self.shown, self.session = root, shown, session
        self.playing, self.workspace, self.notice, self.preferences = playing, workspace, notice, preferences
        self.viewing = viewing = workspace.viewing
        self.on_dress: Callable[[], None] = lambda: None
        self._next_check: str | None = None
        viewing.layers, viewing.all_rows, viewing.order = (
            set(preferences.layers),
            preferences.all_rows,
            preferences.order,
        )

        root.bind("<Configure>", self._resized, add="+")

        def on_slots() -> bool:
            return isinstance(shown.agent.world, Slots)

        commands.add(
            *(
                Command(
                    f"layer {layer}",
                    label,
                    partial(self.toggle_layer, layer),
                    "View",
                    checked=partial(viewing.layers.__contains__, layer),
                    divider=index == 0,
                )
                for index, (layer, label) in enumerate(LAYERS.items())
            ),
            Command(
                "used traces",
                "Traces as the update used them",
                partial(self._flip, "traces_as_used"),
                "View",
                ["u"],
                checked=lambda: viewing.traces_as_used,
                divider=True,
            ),
            *(
                Command(
                    f"order {order}",
                    label,
                    partial(self.set_order, order),
                    "View/Rows of the tables",
                    checked=partial(self._is_ordered, order),
                )
                for order, label in ORDERS.items()
            ),
            Command(
                "all rows",
                "All states, met or not",
                partial(self._flip, "all_rows"),
                "View/Rows of the tables",
                checked=lambda: viewing.all_rows,
                divider=True,
            ),
            Command(
                "chances",
                "The arms' true chances",
                partial(self._flip, "true_chances"),
                "View",
                ["c"],
                on_slots,
                lambda: viewing.true_chances,
            ),
            *(
                Command(
                    f"panel {name}",
                    label,
                    partial(self.toggle_panel, name),
                    "View/Panels",
                    checked=partial(self._shows, name),
                )
                for name, label in PANELS.items()
            ),
            Command(
                "zoom in", "Zoom in on the world", partial(self.zoom_maze, 1.5), "View", ["plus", "equal"], divider=True
            ),
            Command("zoom out", "Zoom out", partial(self.zoom_maze, 1 / 1.5), "View", ["minus"]),
            Command("rows down", "Scroll the tables", partial(self.scroll, 1), "", ["Next"]),
            Command("rows up", "", partial(self.scroll, -1), "", ["Prior"]),
            Command(
                "larger", "Larger text", partial(self.zoom_text, 0.1), "View", ["Mod-plus", "Mod-equal"], divider=True
            ),
            Command("smaller", "Smaller text", partial(self.zoom_text, -0.1), "View", ["Mod-minus"]),
            Command("dark", "Dark theme", self.toggle_dark, "View", ["Mod-d"], checked=lambda: preferences.dark),
            Command(
                "projector", "Projector", self.toggle_projector, "View", ["F5", "F11"], checked=lambda: self.projecting
            ),
            Command("escape", "Cancel, or leave the projector", self.escape, "", ["Escape"]),
        )

    @property
    def projecting(self) -> bool:
        return self.workspace.projecting

    def toggle_layer(self, layer: str) -> None:
        self.viewing.layers ^= {layer}
        self.preferences.layers = sorted(self.viewing.layers)
        self.shown.repaint()

    def set_order(self, order: str) -> None:
        self.viewing.order = self.preferences.order = order
        self.shown.repaint()

    def _is_ordered(self, order: str) -> bool:
        return self.viewing.order == order

    def _shows(self, panel: str) -> bool:
        return panel in self.workspace.panels

    def toggle_panel(self, panel: str) -> None:
        self.workspace.panels ^= {panel}
        self.shown.repaint()

    def _flip(self, mark: str) -> None:
        setattr(self.viewing, mark, not getattr(self.viewing, mark))
        self.preferences.all_rows = self.viewing.all_rows
        self.shown.repaint()

    def zoom_maze(self, factor: float) -> None:
        for agent in self.workspace.agents:
            agent.world_panel.zoom(factor)

    def scroll(self, pages: int) -> None:
        for agent in self.workspace.agents:
            agent.tables.scroll_to(agent.tables.first + pages * max(1, len(agent.tables.rows) - 1))

    def zoom_text(self, by: float) -> None:
        most = self._largest_zoom() / self._projector_zoom()
        if by > 0 and self.preferences.zoom >= most:
            self.session.events.append(Said(AT_ITS_LARGEST))
        else:
            zoom = min(self.preferences.zoom, most) + by
            self.preferences.zoom = round(min(LARGEST_ZOOM, max(SMALLEST_ZOOM, zoom)), 1)
        self.dress()

    def toggle_dark(self) -> None:
        self.preferences.dark = not self.preferences.dark
        self.dress()

    def toggle_projector(self) -> None:
        self.workspace.projecting = not self.projecting
        self.root.attributes("-fullscreen", self.projecting)
        self.dress()
        if self._next_check:
            self.root.after_cancel(self._next_check)
            self._next_check = None
        if self.projecting:
            self._follow_full_screen(was_full=False)

    def _follow_full_screen(self, was_full: bool) -> None:
        """The system can end full screen too, as with a Mac's green button, and Tk has no event for that."""
        full = bool(self.root.attributes("-fullscreen"))
        if was_full and not full:
            self.toggle_projector()
        else:
            self._next_check = self.root.after(FULL_SCREEN_CHECK_MS, self._follow_full_screen, full)

    def escape(self) -> None:
        if self.session.worker.busy or self.playing.on:
            self.session.cancel()
        elif self.notice.kind:
            self.notice.hide()
        elif self.projecting:
            self.toggle_projector()
        self.workspace.take_focus()
        self.shown.repaint()

    def _projector_zoom(self) -> float:
        root = self.root
        size = min(root.winfo_screenheight(), 0.75 * root.winfo_screenwidth()) / LINES_ON_SCREEN
        return max(PROJECTOR_ZOOM, 0.85 * size / TEXT_PIXELS / root.density) if self.projecting else 1.0

    def _largest_zoom(self) -> float:
        root = self.root
        size = min(root.winfo_width() // LEAST_COLUMNS, root.winfo_height() // LEAST_ROWS)
        return max(1.0, size / TEXT_PIXELS / root.density)

    def _zoom(self) -> float:
        return min(self.preferences.zoom * self._projector_zoom(), self._largest_zoom())

    def _resized(self, event: tk.Event) -> None:
        root = self.root
        if event.widget is root and root.text_size(self._zoom()) != root.view.theme.size:
            self.dress()

    def dress(self) -> None:
        self.root.dress(self.preferences.dark, self._zoom(), strong=self.projecting)
        self.root.after_idle(self.on_dress)
        self.preferences.save()
        self.shown.repaint()
