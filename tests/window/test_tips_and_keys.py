"""What the buttons and the sheet of keys tell a newcomer."""

import ttkbootstrap as ttk

from ui.window.help import show_keys
from ui.window.texts import texts_in


def test_every_button_of_a_command_or_a_tool_says_what_it_does(open_window, monkeypatch):
    tips = {}
    tool_tip = ttk.ToolTip
    monkeypatch.setattr(ttk, "ToolTip", lambda at, **how: (tips.update({at: how["text"]}), tool_tip(at, **how))[1])
    ui = open_window(steps=3)
    ui.press("f", "e")
    for command, button in ui.app.commands._buttons:
        sentence = tips[button].removesuffix(f"  ({command.shortcut})")
        assert sentence.endswith(".") and len(sentence.split()) > 3, command.name
    assert "Steer the agent yourself, in place of its own choices. It learns from your moves.  (D)" in tips.values()
    tools = [tool for tool in ui.app.editor.bar.winfo_children() if isinstance(tool, ttk.Radiobutton)]
    assert len(tools) == 10 and all(tool in tips for tool in tools)


def test_the_keys_are_grouped_by_menu_with_playing_first_and_fit_a_small_screen(ui, monkeypatch):
    monkeypatch.setattr(ttk.Toplevel, "winfo_screenwidth", lambda _: 1024)
    sheet = show_keys(ui.app.commands, ui.app.view)
    texts = [label.cget("text") for label in sheet.body.winfo_children()]
    assert texts[:5] == ["Run", "Space", "Play or pause", "Right", "Step"]
    assert texts.index("Reset") < texts.index("Debug") < texts.index("New breakpoint") < texts.index("File")
    assert {c.label.rstrip("…") for c in ui.app.commands.all.values() if c.keys and c.label} <= set(texts)
    assert sheet.winfo_reqwidth() <= 1010 and sheet.winfo_reqheight() <= 680


def test_the_first_screen_says_what_the_face_wants_and_what_to_press_before_the_algorithm(ui):
    words = " ".join(" ".join(text.words for text in texts_in(ui.app)).split())
    assert words.index("looking for the star, and learns by") < words.index("Play or Space") < words.index("Sarsa with")
