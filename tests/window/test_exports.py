from tkinter import filedialog

from PIL import Image
from support import make_run

from training.engine.jobs import finish
from training.engine.run import Run
from training.engine.setup import Setup
from ui.replay.page import replay_page


def test_a_replay_is_exported_and_the_run_stays_where_it_was(open_window, tmp_path, monkeypatch):
    ui = open_window(steps=40)
    monkeypatch.setattr(filedialog, "asksaveasfilename", lambda **_: str(tmp_path / "replay.html"))
    ui.press("Left")
    ui.menu("File/Export", "replay")
    ui.fill(first=30, last=41)
    assert "from 0 to 40" in ui.form.problem.cget("text")
    ui.fill(last=37, title="The first star")
    expected = finish(replay_page(make_run(steps=40), range(30, 38), "The first star"))
    assert ((tmp_path / "replay.html").read_text("utf-8"), ui.frame.step) == (expected, 39)
    ui.assert_screen_equals_model()


def test_pictures_and_gifs_show_both_agents(open_window, tmp_path, monkeypatch):
    alone = make_run().setup
    run = Run(Setup(alone.world, alone.agents * 2))
    finish(run.seek(2))
    ui = open_window(run=run)
    for label, name in (("world", "both.png"), ("GIF", "both.gif")):
        monkeypatch.setattr(filedialog, "asksaveasfilename", lambda name=name, **_: str(tmp_path / name))
        ui.menu("File/Export", label)
        with Image.open(tmp_path / name) as picture:
            assert picture.width > 1.5 * picture.height
