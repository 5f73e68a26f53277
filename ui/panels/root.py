"""The themed top-level window that the app and the tutorial's Maze both start from."""

import tkinter as tk
from io import BytesIO
from tkinter.font import Font, families, nametofont

import ttkbootstrap as ttk

from ui import system
from ui.drawing import icons
from ui.drawing.theme import Theme, mix, palette
from ui.panels.canvas import View, measurer
from worlds.errors import InputError

TEXT_PIXELS = 13
FONTS = ("TkDefaultFont", "TkTextFont", "TkMenuFont", "TkHeadingFont", "TkTooltipFont")
# The workspace's own fonts, which are smaller than the rest where its panels would not otherwise fit.
PANEL_FONT, PANEL_BOLD = "PanelFont", "PanelBold"
BARS_HEIGHT = 100  # a title bar, a menu bar and a task bar, at 100% scale
TAB_PADDING = 5
CORE_FAMILY = "fixed"


class NoDisplay(SystemExit, InputError):
    """There is no screen. That is no fault in a user's program, so uncaught it ends with its message alone."""


class Root(ttk.App):
    closed = False

    def __init__(self, title: str, dark: bool = False) -> None:
        try:
            super().__init__(title, theme=_theme(dark), iconphoto=None, className="tracemaze")
        except tk.TclError as error:
            if "display" not in str(error).lower():
                raise
            raise NoDisplay(system.NO_DISPLAY) from error
        icons.render("agent", 64, icons.AGENT).save(png := BytesIO(), "PNG")
        self._icon = tk.PhotoImage(master=self, data=png.getvalue())
        self.iconphoto(True, self._icon)
        self.option_add("*tearOff", False)
        if system.NAME == "mac":
            self.event_add("<<ContextMenu>>", "<Control-Button-1>")
        # Only a Tk built without Xft, such as conda's, lists this family. Its others garble −, arrows and Greek.
        self.lacks_signs = False
        if system.NAME == "linux" and CORE_FAMILY in families(self):
            for name in FONTS:
                nametofont(name, self).configure(family=CORE_FAMILY)
            self.lacks_signs = str(self.tk.call("font", "actual", CORE_FAMILY, "-family", "--", "−")) != CORE_FAMILY
        family = nametofont("TkDefaultFont", self).actual("family")
        self.panel_fonts = [
            Font(self, name=PANEL_FONT, family=family),
            Font(self, name=PANEL_BOLD, family=family, weight="bold"),
        ]
        self.view = View(Theme(measure=measurer(self)))
        self.density = 1.0 if system.NAME == "mac" else max(1.0, round(self.winfo_fpixels("1i") / 24) / 4)

    def text_size(self, zoom: float) -> int:
        return round(TEXT_PIXELS * self.density * zoom)

    def line_height(self, size: int) -> int:
        family = nametofont("TkDefaultFont", self).actual("family")
        return self.tk.getint(self.tk.call("font", "metrics", (family, -size, "bold"), "-linespace"))

    def dress(self, dark: bool = False, zoom: float = 1.0, strong: bool = False) -> None:
        colours, size = palette(dark, strong), self.text_size(zoom)
        self.view.theme = Theme(colours, size, self.view.theme.measure)
        if self.theme_use() != _theme(dark):
            self.theme_use(_theme(dark))
        self.configure(background=colours.page)
        for name in FONTS:
            nametofont(name, self).configure(size=-size)
        family, style = nametofont("TkDefaultFont", self).actual("family"), self.style
        style.configure("Caption.TLabel", font=(family, -size, "bold"))
        style.configure("Faint.TLabel", foreground=colours.faint)
        style.configure("Alert.TLabel", foreground=colours.danger, font=(family, -size, "bold"))
        tints = {"Lesson": colours.positive, "Passed": colours.success, "Failed": colours.alarm}
        fills = {"Notice": colours.lit} | {name: mix(colours.page, tint, 0.22) for name, tint in tints.items()}
        for name, fill in fills.items():
            style.configure(f"{name}.TFrame", background=fill)
            style.configure(f"{name}.TLabel", background=fill, foreground=colours.ink)
        style.configure("TNotebook.Tab", padding=(8, 2))
        for name in ("Panel.TNotebook", "Panel.TButton"):
            style.configure(name, font=PANEL_FONT)
        style.configure("Panel.TNotebook.Tab", font=PANEL_FONT, padding=(TAB_PADDING, 2))

    def size_on_screen(self, width: int, height: int) -> tuple[int, int]:
        """In this screen's pixels: as large as asked, less whatever a small screen needs for its own bars."""
        scale = self.density
        return (
            min(round(width * scale), self.winfo_screenwidth() - round(8 * scale)),
            min(round(height * scale), self.winfo_screenheight() - round(BARS_HEIGHT * scale)),
        )

    def fit_screen(self, width: int, height: int) -> None:
        width, height = self.size_on_screen(width, height)
        self.geometry(f"{width}x{height}+{max(0, (self.winfo_screenwidth() - width) // 2 - 4)}+0")

    def destroy(self) -> None:
        if self.closed:
            return
        self.closed = True
        for pending in self.tk.splitlist(self.tk.call("after", "info")):
            self.tk.call("after", "cancel", pending)
        super().destroy()


def _theme(dark: bool) -> str:
    return "bootstrap-dark" if dark else "bootstrap-light"
