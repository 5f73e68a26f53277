import os
import re
import sys
import webbrowser
from pathlib import Path
from urllib.request import url2pathname

import pytest

from ui.text.glossary import Glossary
from ui.window import explainer
from ui.window.texts import Box, texts_in


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    for name in ("REST_MS", "NEXT_MS", "WATCH_MS"):
        monkeypatch.setattr(explainer, name, 1)


def point(ui, widget, x, y):
    """At a place on the screen. Returns the card's words, once the explainer has had its turn."""
    widget.event_generate("<Motion>", x=x - widget.winfo_rootx(), y=y - widget.winfo_rooty(), rootx=x, rooty=y)
    done = []
    ui.app.after(2, done.append, True)
    ui.wait(lambda: done)
    ui.settle()
    return card_of(ui)


def card_of(ui):
    card = ui.app.nametowidget("explanation")
    return [label.cget("text") for label in card.winfo_children()] if card.winfo_ismapped() else None


def find(ui, words):
    return next(text for text in texts_in(ui.app) if text.words.startswith(words))


def point_at(ui, words, part=""):
    text = find(ui, words)
    start = text.words.index(part)
    box = text.box_of(start, start + len(part or words))
    return point(ui, text.widget, (box.left + box.right) // 2, (box.top + box.bottom) // 2)


def test_resting_on_a_symbol_explains_it_and_hides_no_number_of_its_panel(open_window):
    ui = open_window(steps=37)
    for words, part, title, said in [
        ("δ ← r", "δ", "δ (delta)", "surprise"),
        ("δ ← r", "γ", "γ (gamma)", "It is set to 0.9."),
        ("δ ← r", "s′", "s′", "next state"),
        ("Q table", "", "Q table", "reward to come"),
        ("greedy", "", "greedy", "arrows"),
        ("Episode 3", "Episode", "Episode", "attempt"),
    ]:
        shown = point_at(ui, words, part)
        assert shown[0] == title and said in shown[1]
        card, panel = Box.of(ui.app.nametowidget("explanation")), find(ui, words).widget
        assert [text.words for text in texts_in(panel) if re.search(r"\d", text.words) and card.meets(text.box)] == []
    tabs = ui.app.workspace.step_tabs
    assert point(ui, tabs, tabs.winfo_rootx() + 20, tabs.winfo_rooty() + 10)[0] == "This step"

    panel, key = ui.world_panel, find(ui, "Q  −").box
    assert "colours" in point(ui, panel, key.right + 40, (key.top + key.bottom) // 2)[1]
    panel.paint(sketch := panel.new_sketch())
    icons = {style[0]: place for kind, shapes in sketch.in_order() if kind == "icon" for place, style in shapes}
    for name, title in (("agent", "The agent"), ("goal", "A goal"), ("trap", "A trap")):
        x, y = map(round, icons[name])
        assert point(ui, panel, panel.winfo_rootx() + x, panel.winfo_rooty() + y)[0] == title
    start = next(text.box for text in texts_in(panel) if text.words == "S")
    assert "start" in point(ui, panel, start.left + 2, start.top + 5)[1]

    # A tooltip or the status line answers for these.
    assert point_at(ui, "α 0.1", "α") is None
    assert point_at(ui, "(0,1)") is None and "(0,1)" in ui.app.status.pointer
    ui.app.workspace.agents[0].tables.event_generate("<Leave>")

    assert point_at(ui, "Eligibility traces")
    ui.app.commands.invoke("explain")
    assert point_at(ui, "Q table") is None


def test_a_card_goes_when_its_words_do(open_window):
    ui = open_window(steps=37)
    assert point_at(ui, "From", "goal")[0] == "goal"
    ui.app.commands.invoke("step")
    ui.wait(lambda: card_of(ui) is None, 5)


def test_every_tab_and_the_forward_views_headings_are_explained(open_window):
    ui = open_window(steps=37)
    workspace, glossary = ui.app.workspace, Glossary(ui.agent)
    tabs = [book.tab(tab, "text") for book in (workspace.chart_tabs, workspace.step_tabs) for tab in book.tabs()]
    assert [tab for tab in tabs if [term.title for term in glossary.terms_in(tab)] != [tab]] == []
    ui.press("f")
    headings = [text.words for text in texts_in(workspace.guest) if not re.search(r"\d|\.|^$", text.words)]
    assert len(headings) > 6 and [words for words in headings if not glossary.terms_in(words)] == []


def test_help_opens_the_manual_or_says_where_it_is(ui, monkeypatch):
    opened = []
    monkeypatch.setattr(webbrowser, "open", lambda address: opened.append(address) or len(opened) == 1)
    ui.menu("Help", "The ideas")
    ui.wait(lambda: opened)
    assert '<h1 id="the-ideas">' in Path(url2pathname(opened[0].removeprefix("file://"))).read_text("utf-8")
    ui.menu("Help", "Manual")
    ui.wait(lambda: ui.app.notice.text)
    assert "No web browser" in ui.app.notice.text and "index.html" in ui.app.notice.text


def test_the_self_contained_app_starts_the_browser_without_its_own_libraries(ui, monkeypatch):
    seen = []
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setenv("LD_LIBRARY_PATH", "app")
    monkeypatch.setenv("LD_LIBRARY_PATH_ORIG", "system")
    monkeypatch.setattr(webbrowser, "open", lambda _: seen.append(os.environ["LD_LIBRARY_PATH"]))
    ui.menu("Help", "Manual")
    ui.wait(lambda: ui.app.notice.text)
    assert seen == ["system"] and os.environ["LD_LIBRARY_PATH"] == "app"
