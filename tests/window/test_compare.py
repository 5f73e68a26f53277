import gc
import tomllib
from tkinter import filedialog

import pytest
from support import make_run, read_csv

from training.formats.experiment import FOLDER, built_in_figures
from training.formats.kinds import is_experiment
from training.formats.lesson import built_in_lessons
from ui.drawing.panel_sketches import panels_sketch
from ui.window.compare_draft import Draft
from ui.window.figure_menu import MENU
from ui.window.forms import Form
from ui.window.launch import Window

STUDY = """title = "Mine"
caption = "Two runs."
world = "random-walk"
runs = 2
episodes = 4
x = "alpha"
x_scale = "log2"
chart_each_agent = true
vary = { alpha = [0.125, 0.25, 0.5] }
agents = [{ name = "td", label = "From 0.3", settings = { initial-v = 0.3 } }]
"""


def finished(ui):
    window = ui.app.classroom.comparison_window
    ui.wait(lambda: not window.job)
    ui.settle()
    return window


def opened(ui, path, text):
    path.write_text(text, "utf-8")
    ui.app.classroom.files.open(path)
    return finished(ui)


def click_point(ui, panel, point):
    x, y = panel._plots[0].points[0][point]
    panel.event_generate("<Motion>", x=round(x), y=round(y))
    hint = ui.app.classroom.comparison_window.display.hint.cget("text")
    ui.click(panel, x, y)
    ui.settle()
    return hint


def answer(window, **typed):
    (form,) = (child for child in window.winfo_children() if isinstance(child, Form))
    for name, text in typed.items():
        form.entries[name].delete(0, "end")
        form.entries[name].insert(0, text)
    form.submit()
    window.update()


def test_every_figure_is_in_the_menu_and_a_picture_opens_its_run(ui):
    menu = ui.app.commands.fill_menu(MENU)
    chapters = [menu.nametowidget(menu.entrycget(i, "menu")) for i in range(menu.index("end") + 1)]
    labels = [chapter.entrycget(i, "label") for chapter in chapters for i in range(chapter.index("end") + 1)]
    assert [label.split(": ", 1)[1] for label in labels] == [figure.title for figure in built_in_figures()]
    ui.menu(chapters[2], "Figure 4.1")
    window = finished(ui)
    assert window.display.title.cget("text") == "Figure 4.1: Iterative policy evaluation"
    picture = window.display.pictures.pictures[2]
    assert "1.75" in ui.text_of(picture)
    ui.click(picture, 30, 30)
    ui.settle()
    assert ui.agent.tables.estimate.array.tolist() == picture.results.frames[2][0].tables.estimate.array.tolist()
    assert ui.frame.step == picture.drawn_at > 0


def test_the_form_leaves_every_figure_as_it_is(ui):
    ui.press("Mod-m")
    form = ui.app.classroom.comparison_window.form
    for figure in built_in_figures():
        form.use(Draft(figure, {}))
        assert form.read().experiment() is figure


def test_a_study_is_clicked_changed_and_saved(ui, tmp_path, monkeypatch):
    window = opened(ui, tmp_path / "mine.toml", STUDY)
    assert window.display.caption.cget("text") == "Two runs."
    assert "α 0.25" in click_point(ui, window.display.curves, 1)
    assert (ui.agent.settings["alpha"], ui.session.run.loop.finished) == (0.25, 4)

    ui.click(window.form.agents.settings_button)
    answer(window, **{"initial-v": "0.7"})
    ui.click(window.start_button)
    finished(ui)
    assert (window.display.title.cget("text"), window.display.caption.cget("text")) == ("Mine (changed)", "")

    monkeypatch.setattr(filedialog, "asksaveasfilename", lambda **_: str(tmp_path / "mine.toml"))
    ui.click(window.buttons["Save as…"])
    answer(window, title="Mine", caption="From 0.7.")
    changes = {"caption": "From 0.7.", "agents": [{"name": "td", "settings": {"initial-v": 0.7}}]}
    assert tomllib.loads((tmp_path / "mine.toml").read_text("utf-8")) == tomllib.loads(STUDY) | changes

    (tmp_path / "mine.toml").write_text(lesson := 'title = "A lesson"\n[[agents]]\nname = "sarsa"\n')
    ui.click(window.buttons["Save as…"])
    assert "not an experiment" in window.message.cget("text")
    assert (tmp_path / "mine.toml").read_text() == lesson


def test_bandits_are_compared_exported_and_opened_at_a_pull(ui, tmp_path, monkeypatch):
    ui.press("Mod-m")
    window = ui.app.classroom.comparison_window
    ui.choose(window.form.world_box, "testbed")
    window.form.counts["length"].delete(2, "end")
    assert window.form.testbed["drift"].winfo_viewable()
    window.form.testbed["drift"].insert("end", ".01")
    ui.click(window.start_button)
    finished(ui)
    assert "step 7" in click_point(ui, window.display.curves, 6)
    assert (ui.agent.world.name, ui.agent.world.drift, ui.frame.step) == ("testbed", 0.01, 7)
    monkeypatch.setattr(filedialog, "asksaveasfilename", lambda **_: str(tmp_path / "pulls.csv"))
    window.display.export_csv()
    ui.settle()
    assert len(read_csv(tmp_path / "pulls.csv")) == 10


def test_a_bad_file_gives_its_line_and_leaves_the_form(ui, tmp_path):
    window = opened(ui, tmp_path / "bad.toml", STUDY.replace("runs = 2\n", "runs = 0\n"))
    assert "bad.toml, line 4: runs" in window.message.cget("text")
    assert window.form.world_box.get() == "maze"


@pytest.mark.parametrize(("files", "expected"), [(built_in_figures, True), (built_in_lessons, False)])
def test_experiments_are_told_from_lessons(files, expected):
    assert {is_experiment(file.path) for file in files()} == {expected}


def test_an_experiment_opens_before_the_main_window_is_on_screen(display, tmp_path):
    (path := tmp_path / "mine.toml").write_text(STUDY, "utf-8")
    app = Window(make_run())
    try:
        app.files.open(path)
        app.update_idletasks()
        assert app.classroom.comparison_window.winfo_width() > 800
    finally:
        app.session.settle()
        app.destroy()
        app.session.run.close()
        del app
        gc.collect()  # Tk's objects must be freed on this thread


def test_pictures_share_a_scale_and_stay_under_their_titles(ui):
    ui.app.files.open(FOLDER / "4.1.toml")
    window = finished(ui)
    pictures, results, theme = window.display.pictures.pictures, window.display.results, ui.app.view.theme
    assert all("+50" in ui.text_of(picture) for picture in pictures)
    sketch, _ = panels_sketch(results.panels, [results.frames[i][0] for i in range(6)], theme)
    assert sum("+50" in style for shapes in sketch.groups.values() for _, style in shapes) == 6
    window.geometry("1000x500")
    ui.wait(lambda: window.winfo_height() == 500)
    ui.settle()
    assert pictures[0].winfo_height() < pictures[0].winfo_width() + 2 * theme.line


def test_compare_returns_from_pictures_to_the_comparison_as_it_was_typed(ui):
    ui.press("Mod-m")
    form = ui.app.classroom.comparison_window.form
    form.counts["runs"].insert(0, "1")
    ui.app.files.open(FOLDER / "3.2.toml")
    finished(ui)
    assert form.heading.cget("text") == "Pictures"
    assert "greedy" not in ui.text_of(finished(ui).display.pictures.pictures[0])  # its arrows are off
    ui.app.classroom.compare()
    assert (form.heading.cget("text"), form.counts["runs"].get()) == ("Agents", "130")


def test_six_measures_get_two_rows_of_charts_and_six_heat_maps(ui, tmp_path):
    text = """world = "maze"
runs = 1
episodes = 2
agents = ["sarsa-lambda"]
vary = { alpha = [0.1, 0.5], lambda = [0, 0.9] }
measures = ["return", "steps", "rms-error", "greedy-return", "best-action", "updates"]
"""
    display = opened(ui, tmp_path / "six.toml", text).display
    assert display.master.form.measure_box.cget("text") == "6 chosen"
    assert ui.text_of(display.heat).count("blue is") == 6
    display.tabs.select(display.curves)
    ui.settle()
    assert len({plot.box[1] for plot in display.curves._plots}) == 2


def test_the_gamblers_key_is_whole_in_a_narrow_picture(ui):
    ui.app.files.open(FOLDER / "4.3.toml")
    assert "bar: smallest · marks: ties" in ui.text_of(finished(ui).display.pictures.pictures[0])
