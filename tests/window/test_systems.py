"""Keyboards, pointers and screens other than a US desktop's. Alt has Command's bit, so X11 can play a Mac."""

import re
import shutil
import subprocess
import sys
import tkinter as tk
from tkinter.font import nametofont
from types import SimpleNamespace

import pytest
from driver import sequence_of

from ui import system
from ui.panels.root import Root
from ui.panels.wheel import bind_wheel
from ui.window import keys
from ui.window.compare import CompareWindow
from ui.window.forms import Dialog
from ui.window.help import show_keys

NOT_ON_A_MAC = r"(.*-)?(F\d+|Home|End|Prior|Next|Insert|Delete)|Mod-(m|h|w|space|Tab|grave|question|Shift-[q345])"
real_keys = pytest.mark.skipif(
    not all(map(shutil.which, ("Xvfb", "xdotool", "setxkbmap"))), reason="needs Xvfb, xdotool and setxkbmap"
)


@pytest.fixture
def mac(monkeypatch, open_window):
    if sys.platform == "win32":
        pytest.skip("Windows has no key that can play Command")
    monkeypatch.setattr(system, "NAME", "mac")
    return open_window()


@pytest.fixture
def layout(display):
    yield lambda name: subprocess.run(["setxkbmap", name], check=True)
    subprocess.run(["setxkbmap", "us"], check=True)


def listen(ui):
    """Every command notes its name in place of running."""
    ran = []
    for command in ui.app.commands.all.values():
        command.run = lambda name=command.name: ran.append(name)
        command.enabled = lambda name=command.name: not name.startswith("steer")
    ui.world_panel.focus_force()
    ui.app.update()
    return ran


def hit(ui, key):
    ui.world_panel.event_generate(sequence_of(key))


def type_codes(ui, ran, *codes):
    """Presses keys by their place on the keyboard, and then Esc, to know when all have come."""
    subprocess.run(["xdotool", "key", *codes, "Escape"], check=True)
    ui.wait(lambda: "escape" in ran, seconds=10)
    return ran[:-1]


def keyed(ui):
    return [c for c in ui.app.commands.all.values() if c.keys and not c.name.startswith("steer")]


def test_every_key_runs_its_own_command(ui):
    ran = listen(ui)
    for command in keyed(ui):
        for key in keys.on_this_system(command.keys):
            if not (system.NAME == "mac" and key in keys.ANSWERED_BY_MACOS):
                ran.clear()
                hit(ui, key)
                assert ran == [command.name], key


def test_a_mac_laptop_reaches_every_command_by_the_key_that_it_is_shown(mac):
    ran = listen(mac)
    sheet = {label.cget("text") for label in show_keys(mac.app.commands, mac.app.view).body.winfo_children()}
    mac.world_panel.focus_force()
    mac.app.update()
    for command in keyed(mac):
        key = keys.on_this_system(command.keys)[0]
        assert not re.fullmatch(NOT_ON_A_MAC, key), f"{command.name} needs a stand-in in keys.py"
        assert command.shortcut in sheet or not command.label
        ran.clear()
        hit(mac, key)
        assert ran == ([] if command.name == "quit" else [command.name])  # macOS itself sends ::tk::mac::Quit
    assert not [text for text in sheet if re.search(r"Ctrl|\bF\d", str(text))]
    mac.app.tk.call("::tk::mac::Quit")
    assert mac.app.closed


@pytest.mark.parametrize(("name", "shown"), [("windows", {"F5", "Ctrl+D"}), ("mac", {"Cmd+F", "Cmd+D"})])
def test_menus_show_the_keys_of_their_system(ui, monkeypatch, name, shown):
    monkeypatch.setattr(system, "NAME", name)
    menu = ui.app.commands.fill_menu("View")
    entries = [index for index in range(menu.index("end") + 1) if menu.type(index) != "separator"]
    assert shown <= {str(menu.entrycget(index, "accelerator")) for index in entries}


def test_control_click_on_a_mac_opens_the_menu_and_does_not_click(mac):
    opened, clicked = [], []
    mac.app.pointer.post_menu = lambda spot, x, y: opened.append(spot[0])
    mac.world_panel.on_click = clicked.append
    x, y = map(round, mac.picture.viewport.point(0))
    mac.world_panel.event_generate("<Control-Button-1>", x=x, y=y)
    mac.world_panel.event_generate("<Control-ButtonRelease-1>", x=x, y=y)
    assert (opened, clicked) == ([0], [])


def test_a_letter_with_a_modifier_is_not_the_plain_letter(ui):
    ran = listen(ui)
    for letter in "abcdefghijklmnopqrstuvwxyz":
        hit(ui, f"Control-{letter}")
    assert not [name for name in ran if any(len(key) == 1 for key in ui.app.commands.all[name].keys)]


@pytest.mark.parametrize(
    ("name", "state", "keysym", "keycode", "char", "meant"),
    [
        ("windows", 0x8, ord("g"), 71, "g", ["g"]),  # Num Lock has the bit that is Alt on X11
        ("windows", 0x20000, ord("e"), 69, "e", []),  # Alt+E belongs to the menu bar
        ("windows", 0x4, 0, 83, "\x13", ["Mod-s"]),  # Russian
        ("windows", 0x20004, ord("8"), 56, "[", ["bracketleft"]),  # German AltGr+8
        ("mac", 0x10, ord("["), 23 << 24, "[", ["bracketleft"]),  # German Option+5
        ("mac", 0x8, 0x6D9, 1 << 24 | ord("ы"), "ы", ["Mod-s"]),
        ("linux", 0x4, ord("o"), 39, "\x0f", ["Mod-o"]),  # Dvorak: the letter counts, not the place
        ("linux", 0x2, ord("G"), 42, "G", ["g"]),  # Caps Lock
    ],
)
def test_what_a_press_means_on_each_system(monkeypatch, name, state, keysym, keycode, char, meant):
    monkeypatch.setattr(system, "NAME", name)
    assert keys.meanings(SimpleNamespace(state=state, keysym_num=keysym, keycode=keycode, char=char)) == meant


@real_keys
@pytest.mark.parametrize("name", ["us", "ru", "gr"])
def test_real_keys_on_other_layouts_and_the_keypad(layout, open_window, name):
    layout(name)
    ui = open_window()
    meant = {"42": "goal", "37+39": "save", "37+50+39": "save as", "37+24": "quit", "35": "faster", "37+59": "settings"}
    meant |= {"86": "zoom in", "82": "zoom out", "104": "click", "85": "step"}
    assert type_codes(ui, listen(ui), *meant) == list(meant.values())


@real_keys
@pytest.mark.parametrize(("key", "menu"), [("alt+e", "Edit"), ("alt+d", "Debug")])
def test_alt_and_a_letter_opens_its_menu(ui, key, menu):
    ran, opened = listen(ui), []
    ui.app.commands.fill_menu = opened.append
    subprocess.run(["xdotool", "key", key], check=True)
    ui.wait(lambda: ran or opened, seconds=10)
    assert (ran, opened[:1]) == ([], [menu])


@real_keys
def test_the_keypads_enter_submits_a_form(ui):
    ui.press("t")
    subprocess.run(["xdotool", "key", "KP_Enter"], check=True)
    ui.wait(lambda: ui.form is None, seconds=10)
    ui.settle()
    assert ui.frame.step > 0


def test_the_wheel_and_the_touchpad_turn_in_notches(ui):
    turns, panel = [], ui.world_panel
    bind_wheel(panel, lambda notches, _: turns.append(notches))
    old_tk = tk.TkVersion < 8.7
    for way, button in ((1, 4), (-1, 5)):
        if old_tk and system.NAME == "linux":
            panel.event_generate(f"<Button-{button}>")
        else:
            panel.event_generate("<MouseWheel>", delta=way if old_tk and system.NAME == "mac" else 120 * way)
    assert turns == [1, -1]
    if not old_tk:
        panel.event_generate("<TouchpadScroll>", delta=3 << 16 | -20 & 0xFFFF)
        assert turns[2:] == [-0.5]


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("Xvfb"), reason="a desktop moves windows back")
def test_dialogs_open_over_a_window_left_of_and_above_the_main_screen(ui):
    app = ui.app
    app.geometry("+-1900+-1000")
    ui.wait(lambda: app.winfo_rootx() < 0)
    dialog = Dialog(app, "")
    dialog.present()
    for window in (dialog, CompareWindow(app.workspace, app.chooser, app.classroom.files)):
        app.update()
        assert 0 <= window.winfo_rootx() - app.winfo_rootx() < app.winfo_width()
        assert 0 <= window.winfo_rooty() - app.winfo_rooty() < app.winfo_height()


def test_at_175_percent_the_window_fits_and_the_knob_is_whole(monkeypatch, open_window):
    if system.NAME == "mac":
        pytest.skip("macOS does its own scaling")
    for name, value in (("winfo_fpixels", 168), ("winfo_screenwidth", 1920), ("winfo_screenheight", 1080)):
        monkeypatch.setattr(Root, name, lambda *_, value=value: value)
    ui = open_window()
    windows_11_bars = 1.75 * (48 + 31 + 20)
    assert max(ui.app.winfo_height(), ui.app.minsize()[1]) <= 1080 - windows_11_bars
    timeline = ui.app.transport.timeline
    for key in ("Right", "Home"):
        ui.press(key)
        (knob,) = (item for item in timeline.find_all() if timeline.type(item) == "image")
        left, top, right, bottom = timeline.bbox(knob)
        assert (left >= 0, top >= 0, right <= timeline.winfo_width(), bottom <= timeline.winfo_height()) == (True,) * 4


def test_the_projector_mode_ends_when_the_system_ends_full_screen(ui):
    state = {}
    ui.app.attributes = lambda name, *value: state.update({name: value[0]}) if value else state[name]
    size = ui.app.view.theme.size
    ui.press("F5")
    assert ui.app.view.theme.size > size
    state["-fullscreen"] = False
    ui.wait(lambda: not ui.app.display.projecting, seconds=10)
    assert ui.app.view.theme.size == size


def test_a_tk_without_xft_gets_the_family_that_has_our_signs(monkeypatch, open_window):
    if system.NAME != "linux":
        pytest.skip("only X11 has such a Tk")
    monkeypatch.setattr("ui.panels.root.families", lambda _: ("helvetica", "fixed"))
    app = open_window().app
    assert nametofont("TkDefaultFont", app).cget("family") == "fixed"
    assert bool(app.notice.kind) == (app.tk.call("font", "actual", "fixed", "-family", "--", "λ") != "fixed")
