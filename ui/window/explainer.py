"""Explains the heading or symbol on which the pointer rests. It reads the screen, so no panel has to know of it."""

import tkinter as tk
from itertools import product
from math import dist
from typing import NamedTuple

import ttkbootstrap as ttk

from training.analysis.frames import AgentFrame
from ui.panels.canvas import View
from ui.panels.world import WorldPanel
from ui.text.glossary import Glossary, Term
from ui.text.terms import ICONS
from ui.window.shown import Shown
from ui.window.texts import Box, Text, icon_at, text_at, texts_in

REST_MS, NEXT_MS, WATCH_MS = 450, 80, 300  # before the first card; before the next one; between looks at a card's text
BUTTONS = 0x700  # the bits of an event's state
CARD_WIDTH = 28  # in sizes of the text
GAP = 8
# What it costs a card to cover a text, in pixels of distance from the word.
COVERS_OWN_NUMBER, COVERS_OWN_WORDS, COVERS_NUMBER = 2000, 60, 40


class Pointed(NamedTuple):
    """A term, and its place on the screen."""

    title: str
    meaning: str
    box: Box


class Explainer:
    """Underlines the term, and shows a card. It does nothing until the pointer rests, and nothing while painting."""

    def __init__(self, root: tk.Tk, view: View, shown: Shown) -> None:
        self.root, self.view, self.shown = root, view, shown
        self.on = True
        self.pointed: Pointed | None = None
        self.card = tk.Frame(root, name="explanation", highlightthickness=1, padx=8, pady=5)
        self.title, self.meaning = (tk.Label(self.card, justify="left", anchor="w") for _ in range(2))
        self.title.pack(fill="x")
        self.meaning.pack(fill="x")
        self.underline = tk.Frame(root, name="underline")
        self._timer: str | None = None
        self._under: tk.Misc | None = None  # the widget that the pointer last moved in
        root.bind("<Motion>", self._moved, add="+")
        root.bind("<Leave>", lambda event: self.hide() if event.widget is self._under else None, add="+")
        for sequence in ("<Button-1>", "<<ContextMenu>>", "<KeyRelease>"):
            root.bind(sequence, lambda _: self.hide(), add="+")

    def switch(self) -> None:
        self.on = not self.on
        self.hide()

    def hide(self) -> None:
        self._stop_timer()
        if self.pointed:
            self.pointed = None
            self.card.place_forget()
            self.underline.place_forget()

    def _stop_timer(self) -> None:
        if self._timer:
            self.root.after_cancel(self._timer)
            self._timer = None

    def _moved(self, event: tk.Event) -> None:
        delay = NEXT_MS if self.pointed else REST_MS
        self._stop_timer()
        if self.pointed and self.pointed.box.distance(event.x_root, event.y_root) > self.view.theme.size:
            self.hide()
        if self.on and isinstance(event.widget, tk.Misc) and not int(event.state) & BUTTONS:
            self._under = event.widget
            self._timer = self.root.after(delay, self._look, event.widget, event.x, event.y, True)

    def _look(self, widget: tk.Misc, x: int, y: int, has_moved: bool) -> None:
        """A run that plays changes the text under a still pointer. Then the card goes, and no other comes."""
        self._timer = None
        on_show = widget.winfo_exists() and widget.winfo_viewable()
        pointed = self.term_at(widget, x, y) if on_show else None
        if pointed is None or not (has_moved or pointed == self.pointed):
            self.hide()
            return
        if pointed != self.pointed:
            self._show(pointed, widget)
        self._timer = self.root.after(WATCH_MS, self._look, widget, x, y, False)

    def term_at(self, widget: tk.Misc, x: int, y: int) -> Pointed | None:
        """It keeps quiet where a widget answers by itself: with a tooltip, or with a state in the status line."""
        point = widget.winfo_rootx() + x, widget.winfo_rooty() + y
        if icon := _icon_in(widget, x, y):
            return icon
        if widget.bind("<Enter>") or (text := text_at(widget, x, y)) is None:
            return None
        marks_start = isinstance(widget, WorldPanel) and widget.picture.world.noun == "cell" and text.words == "S"
        if self.view.viewing.hover and widget.bind("<Motion>") and not marks_start:
            return None
        if text.box.distance(*point):  # on a key's sign, or just beside the words
            point = min(max(point[0], text.box.left), text.box.right - 1), point[1]
        found = [Pointed(term.title, term.meaning, text.box_of(term.start, term.end)) for term in self.terms_of(text)]
        nearest = min(found, key=lambda pointed: pointed.box.distance(*point), default=None)
        # A symbol is only a few pixels wide, so a near miss counts.
        return nearest if nearest and nearest.box.distance(*point) <= self.view.theme.size else None

    def terms_of(self, text: Text) -> list[Term]:
        """With two agents on show, a panel's words are those of its own."""
        agent = getattr(text.widget, "agent", None)
        return Glossary(agent if isinstance(agent, AgentFrame) else self.shown.agent).terms_in(text.words)

    def _show(self, pointed: Pointed, widget: tk.Misc) -> None:
        theme, word, window = self.view.theme, pointed.box, Box.of(self.root)
        colours, family = theme.colours, ttk.nametofont("TkDefaultFont", self.root).actual("family")
        self.card.configure(background=colours.lit, highlightbackground=colours.accent)
        self.underline.configure(background=colours.accent)
        for label, words, weight in ((self.title, pointed.title, "bold"), (self.meaning, pointed.meaning, "normal")):
            label.configure(text=words, font=(family, -theme.size, weight), wraplength=CARD_WIDTH * theme.size)
            label.configure(background=colours.lit, foreground=colours.ink)
        self.card.update_idletasks()
        card = self._place_for(word, widget)
        self.card.place(x=card.left - window.left, y=card.top - window.top)
        self.underline.place(
            x=word.left - window.left, y=word.bottom - window.top, width=word.right - word.left, height=2
        )
        self.card.lift()
        self.underline.lift()
        self.pointed = pointed

    def _place_for(self, word: Box, widget: tk.Misc) -> Box:
        """Near the word, but off it and off the numbers of its panel, which are those being read."""
        window, panel = Box.of(self.root), Box.of(widget)
        width, height = self.card.winfo_reqwidth(), self.card.winfo_reqheight()
        costs = [(Box(word.left - GAP, word.top, word.right + GAP, word.bottom + 2), 10 * COVERS_OWN_NUMBER)]
        for text in texts_in(self.root):
            has_number = any(map(str.isdigit, text.words))
            if text.widget is widget:
                costs.append((text.box, COVERS_OWN_NUMBER if has_number else COVERS_OWN_WORDS))
            elif has_number:
                costs.append((text.box, COVERS_NUMBER))

        def cost(card: Box) -> int:
            return card.distance(word.left, word.top) + sum(price for box, price in costs if card.meets(box))

        lefts = [word.left, *(left for box in (word, panel) for left in (box.left - GAP - width, box.right + GAP))]
        tops = [word.top, *(top for box in (word, panel) for top in (box.bottom + GAP, box.top - GAP - height))]
        corners = product(
            (max(window.left, min(left, window.right - width)) for left in lefts),
            (max(window.top, min(top, window.bottom - height)) for top in tops),
        )
        return min((Box(left, top, left + width, top + height) for left, top in corners), key=cost)


def _icon_in(widget: tk.Misc, x: int, y: int) -> Pointed | None:
    """A canvas knows an icon only by its pixels, so the picture is sketched again to learn its name."""
    if not isinstance(widget, WorldPanel) or not widget.agent or not (box := icon_at(widget, x, y)):
        return None
    if widget.agent.world.size == 1:  # on a slot machine, the star is a win
        return None
    widget.paint(sketch := widget.new_sketch())
    middle = (box.left + box.right) / 2 - widget.winfo_rootx(), (box.top + box.bottom) / 2 - widget.winfo_rooty()
    icons = [shape for kind, shapes in sketch.in_order() if kind == "icon" for shape in shapes]
    name = next((style[0] for point, style in reversed(icons) if dist(point, middle) < 2), "")
    return Pointed(*ICONS[name], box) if name in ICONS else None
