"""Layers, zoom, themes and the projector mode."""

from functools import partial

from training.formats.lesson import PANELS
from ui.drawing.viewstate import LAYERS
from ui.window.app import App
from ui.window.commands import Command
from ui.window.preferences import LARGEST_ZOOM, SMALLEST_ZOOM
from worlds.slots import Slots

PROJECTOR_ZOOM = 1.25
FULL_SCREEN_CHECK_MS = 200
LINES_ON_SCREEN = 48  # the projector's type grows with the screen, so that about this many of its heights fit


class Display:
    def __init__(self, app: App) -> None:
        self.app, self.marks, self.preferences = app, app.view.marks, app.preferences
        marks, preferences = self.marks, self.preferences
        self.projecting = False
        self._next_check: str | None = None
        marks.layers, marks.all_rows = set(preferences.layers), preferences.all_rows

        def on_slots() -> bool:
            return isinstance(app.board.world, Slots)

        app.commands.add(
            *(
                Command(
                    f"layer {layer}",
                    label,
                    partial(self.toggle_layer, layer),
                    "View",
                    checked=partial(marks.layers.__contains__, layer),
                    divider=index == 0,
                )
                for index, (layer, label) in enumerate(LAYERS.items())
            ),
            Command(
                "all rows",
                "All states in the tables",
                partial(self._flip, "all_rows"),
                "View",
                checked=lambda: marks.all_rows,
            ),
            Command(
                "chances",
                "The arms' true chances",
                partial(self._flip, "true_chances"),
                "View",
                ["c"],
                on_slots,
                lambda: marks.true_chances,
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
                "zoom in", "Zoom in on the maze", partial(self.zoom_maze, 1.5), "View", ["plus", "equal"], divider=True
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

    def toggle_layer(self, layer: str) -> None:
        self.marks.layers ^= {layer}
        self.preferences.layers = sorted(self.marks.layers)
        self.app.repaint()

    def _shows(self, panel: str) -> bool:
        return panel in self.app.panels

    def toggle_panel(self, panel: str) -> None:
        self.app.panels ^= {panel}
        self.app.repaint()

    def _flip(self, mark: str) -> None:
        setattr(self.marks, mark, not getattr(self.marks, mark))
        self.preferences.all_rows = self.marks.all_rows
        self.app.repaint()

    def zoom_maze(self, factor: float) -> None:
        for board in self.app.boards:
            board.world_panel.zoom(factor)

    def scroll(self, pages: int) -> None:
        for board in self.app.boards:
            board.tables.scroll_to(board.tables.first + pages * max(1, len(board.tables.states) - 1))

    def zoom_text(self, by: float) -> None:
        self.preferences.zoom = round(min(LARGEST_ZOOM, max(SMALLEST_ZOOM, self.preferences.zoom + by)), 1)
        self._dress()

    def toggle_dark(self) -> None:
        self.preferences.dark = not self.preferences.dark
        self._dress()

    def toggle_projector(self) -> None:
        self.projecting = not self.projecting
        self.app.attributes("-fullscreen", self.projecting)
        self._dress()
        if self._next_check:
            self.app.after_cancel(self._next_check)
            self._next_check = None
        if self.projecting:
            self._follow_full_screen(was_full=False)

    def _follow_full_screen(self, was_full: bool) -> None:
        """The system can end full screen too, as with a Mac's green button, and Tk has no event for that."""
        full = bool(self.app.attributes("-fullscreen"))
        if was_full and not full:
            self.toggle_projector()
        else:
            self._next_check = self.app.after(FULL_SCREEN_CHECK_MS, self._follow_full_screen, full)

    def escape(self) -> None:
        app = self.app
        if app.session.worker.busy or app.session.playing:
            app.session.cancel()
        elif app.notice.kind:
            app.notice.hide()
        elif self.projecting:
            self.toggle_projector()
        app.boards[0].world_panel.focus_set()
        app.repaint()

    def _dress(self) -> None:
        app, zoom = self.app, self.preferences.zoom
        if self.projecting:
            by_screen = (
                min(app.winfo_screenheight(), 0.75 * app.winfo_screenwidth()) / LINES_ON_SCREEN / 13 / app.density
            )
            zoom *= max(PROJECTOR_ZOOM, 0.85 * by_screen)
        app.dress(self.preferences.dark, zoom, strong=self.projecting)
        app.after_idle(app.toolbar.fit)
        self.preferences.save()
        app.repaint()
