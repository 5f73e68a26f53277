"""Lessons, the tour and Save as lesson, in the real window."""

from math import inf
from tkinter import filedialog
from unittest.mock import Mock

from students import DICT, write
from support import FIXTURES, view_of

from training.formats.lesson import TOUR, Lesson, built_in_lessons
from ui.cli.dispatch import run_command
from ui.panels.card import Button
from ui.panels.rings import box_of
from ui.text.answers import answer_to
from ui.window.lessons import page_of
from ui.window.preferences import Preferences
from ui.window.sitting import Sitting

SIX_MOVES = 'moves = ["right", "right", "right", "down", "down", "left"]\nagents = [{ name = "sarsa-lambda" }]'
NUMBER = 'question = "How much?"\ncorrect = "{{Q((2,3), left)}}"\nanswer = "After {{step}} steps."\nstop = 6'


def buttons(ui):
    card = ui.app.lesson_card
    found = [*card.buttons.winfo_children(), *card.asking.box.winfo_children()]
    return {widget.cget("text"): widget for widget in found if widget.winfo_class() == "TButton"}


def click(ui, label):
    ui.click(buttons(ui)[label])


def hurry(ui):
    ui.app.transport.lend_speed(inf)
    ui.settle()


def open_cards(ui, tmp_path, *cards):
    text = f'title = "Mine"\nspeed = 99999\n{SIX_MOVES}\n' + "".join(f"[[cards]]\n{card}\n" for card in cards)
    (path := tmp_path / "mine.toml").write_text(text, "utf-8")
    ui.app.files.open(path)
    ui.settle()
    return ui.app.lesson_card


def is_ringed(ui, widget, point):
    x, y = widget.winfo_rootx() + point[0], widget.winfo_rooty() + point[1]
    return any(left < x < right and top < y < bottom for left, top, right, bottom in ui.app.spotlight.rings.boxes)


def test_the_tour_by_mouse_alone(ui):
    ui.app.files.offer_kept_run()
    ui.settle()
    assert "looking for the star" in ui.app.lesson_card.text
    click(ui, "Take the tour")
    assert ui.app.playing.on and is_ringed(ui, ui.world_panel, ui.picture.viewport.point(10))
    hurry(ui)
    click(ui, "Next")
    assert "wedge" in ui.app.lesson_card.text
    click(ui, "Next")
    tables = ui.app.workspace.agents[0].tables
    middles = [(tables.layout.left(index, 2), tables.layout.top) for index in (0, 1)]
    assert "Q value" in ui.app.lesson_card.text and [is_ringed(ui, tables, at) for at in middles] == [True, False]
    click(ui, "Next")
    assert ui.app.playing.on and [is_ringed(ui, tables, at) for at in middles] == [False, True]
    click(ui, "Next")
    hurry(ui)
    assert ui.frame.step == 60 and is_ringed(ui, ui.world_panel, ui.picture.viewport.point(ui.agent.standing.agent_at))
    click(ui, "Next")
    assert box_of(ui.app.transport.buttons["play"]) in ui.app.spotlight.rings.boxes
    click(ui, "First lesson")
    assert ui.app.lesson_card.text.startswith("What is a reward?")
    ui.press("Mod-q")
    assert Preferences.load().knows_the_tour


def test_the_offer_is_not_in_the_way_of_space_and_help_has_the_tour_after_it_is_turned_down(ui):
    ui.app.files.offer_kept_run()
    ui.settle()
    assert str(ui.app.focus_lastfor()) == str(ui.world_panel)
    ui.press("space", settle=False)
    assert ui.app.playing.on
    ui.press("space")
    click(ui, "No thanks")
    ui.app.files.offer_kept_run()
    assert not ui.app.lesson_card.text
    layers = set(ui.app.view.viewing.layers)
    ui.app.commands.invoke("tour")
    ui.settle(playing_too=False)
    ui.app.display.toggle_layer("path")
    click(ui, "Skip")
    assert ui.app.commands.all["tour"].menu == "Help" and not (ui.app.lesson_card.text or ui.app.spotlight.rings.boxes)
    assert (ui.app.view.viewing.layers, set(ui.app.preferences.layers), ui.app.playing.speed) == (layers, layers, 5)
    assert ui.app.workspace.step_panel.winfo_viewable()


def test_a_number_is_asked_for_before_the_run_gives_the_answer(ui, tmp_path):
    card = open_cards(ui, tmp_path, NUMBER)

    def guess(text):
        card.entry.delete(0, "end")
        card.entry.insert(0, text)
        click(ui, "Check")
        ui.settle()

    ui.press("space")
    assert ui.frame.step == 6 and "After" not in card.text and "Answer" not in buttons(ui)
    guess("a tenth")
    assert "Type a number" in card.text
    card.entry.delete(0, "end")
    ui.press("1")
    assert (card.entry.get(), ui.app.focus_lastfor()) == ("1", card.entry)
    guess("1/10")
    assert card.text.startswith("Right. It is 0.1.") and "After 6 steps." in card.text
    click(ui, "Ask again")
    assert ui.frame.step == 0
    ui.session.change_setting("alpha", 0.5)
    guess("0.1")
    assert card.text.startswith("Not quite. It is 0.5.") and ui.frame.step == 6
    ui.choose(ui.app.chooser.agent_box, "TD(0)")
    ui.press("F2")
    assert card.text.startswith("This run has no such number.") and ui.frame.step == 6


def test_cards_set_the_panels_layers_and_views_and_mark_a_choice(ui, tmp_path):
    choice = 'question = "Which?"\nchoices = ["up", "right"]\ncorrect = "{{best((0,0))}}"\nstop = 6\npanels = []'
    card = open_cards(
        ui, tmp_path, f'text = "One.\\n\\nTwo."\n{choice}\nlayers = ["path"]', 'views = ["forward"]\nvisit = 2'
    )
    assert card.words.text.endswith("One.\nTwo.") and ui.app.view.viewing.layers == {"path"}
    fonts = (
        card.words.box.tag_cget("title", "font"),
        card.words.box.cget("font"),
        card.asking.box.tag_cget("question", "font"),
    )
    assert len(set(map(str, fonts))) == 3 and not ui.app.workspace.agents[0].tables.winfo_viewable()
    click(ui, "up")
    ui.settle()
    assert {"✗ up", "✓ right"} < buttons(ui).keys()
    ui.press("j")
    assert (ui.frame.step, ui.app.forward_view.index, ui.app.forward_view.panel.winfo_viewable()) == (6, 1, True)
    ui.press("k")
    assert (ui.frame.step, ui.app.forward_view.active) == (0, False)
    open_cards(ui, tmp_path, 'world = "dyna-maze"\nstart = 3000\npoint = { cell = [5, 8] }')
    assert 5 * 9 + 8 in ui.app.workspace.agents[0].tables.rows and len(ui.app.spotlight.rings.boxes) == 2
    ui.choose(ui.app.chooser.world_box, "cliff")
    assert not card.text and ui.app.workspace.step_panel.winfo_viewable()


def test_a_card_plays_past_one_planners_end_to_its_stop_and_leaves_no_run_to_keep(ui, tmp_path):
    planners = 'agents = [{ name = "value-iteration" }, { name = "policy-iteration" }]\nmap = "S..G"\npanels = []'
    question = 'question = "?"\nchoices = ["V", "P"]\ncorrect = "{{least sweeps}}"\nstop = "converged"'
    card = open_cards(ui, tmp_path, f"{planners}\n{question}")
    ui.app.playing.seconds_played += 60
    click(ui, "V")
    ui.settle()
    assert card.text.startswith("Right.") and not (ui.app.notice.text or ui.app.autosave.at_risk)


def test_the_wordiest_cards_are_whole_and_low_on_a_small_projector_and_a_longer_text_scrolls(ui, tmp_path):
    ui.app.workspace.grid_remove()  # it is the card alone that is laid out here
    ui.app.dress(zoom=1.25, strong=True)
    ui.app.geometry("1024x668")
    panel = open_cards(ui, tmp_path, 'text = "' + "A paragraph.\\n\\n" * 40 + f'"\n{NUMBER}')
    assert panel.words.bar.winfo_viewable() and panel.entry.winfo_viewable() and panel.winfo_height() < 668 / 3
    corner, pages = [Button(label, list) for label in ("Back", "Next lesson", "Close")], []
    for card in (card for lesson in (Lesson.read(TOUR), *built_in_lessons()) for card in lesson.cards):
        sitting = Sitting(card, None, None, None, None)
        for sitting.answer in (None, answer_to(card, None, dict.fromkeys(card.readings, -0.123))):
            pages.append(page_of(sitting, "1/3", corner, card.figure and list))
    lengths = (lambda p: len(p.title + p.text), lambda p: len(p.question) + sum(len(c.label) + 3 for c in p.choices))
    for page in (page for length in lengths for page in sorted(pages, key=length)[-3:]):
        panel.show(page)
        ui.app.update()
        assert panel.winfo_height() <= 768 / 6, page.title
        assert panel.words.box.yview() == (0, 1) and (not page.question or panel.asking.box.yview() == (0, 1))


def test_a_released_lesson_works_as_it_did(ui):
    ui.app.files.open(FIXTURES / "lessons" / "2-what-lambda-does.toml")
    ui.settle()
    assert "What does the first step's become?" in ui.app.lesson_card.text and ui.app.playing.speed == 2
    click(ui, "Answer")
    assert "0.1 × 0.81⁵ = 0.035" in ui.app.lesson_card.text and ui.frame.step == 0
    hurry(ui)
    ui.press("space", "F2")
    assert "Watch the footprints" in ui.app.lesson_card.text and ui.frame.step == 6
    ui.assert_screen_equals_model()


def test_no_code_runs_before_consent_which_holds_for_every_card(ui, tmp_path):
    write(tmp_path, DICT + f"\n    open({str(tmp_path / 'ran')!r}, 'w').close()")
    card = open_cards(ui, tmp_path, "", 'agents = [{ name = "mine.py" }]')
    assert ui.form.title() == "Run this code?" and not (card.text or (tmp_path / "ran").exists())
    ui.fill()
    ui.press("j")
    assert (ui.agent.algorithm.name, ui.form) == ("mine.py", None)


def test_a_course_fills_the_menu_and_a_broken_lesson_can_be_passed(ui, tmp_path, monkeypatch):
    for name in "ab":
        (tmp_path / f"{name}.toml").write_text(f'title = "Lesson {name}"\n{SIX_MOVES}')
    (tmp_path / "broken.toml").write_text(f'title = "Broken"\n{SIX_MOVES}\n[[cards]]\n[[cards]]\npoint = "nose"')
    (tmp_path / "course.toml").write_text('lessons = ["b", "broken", "a"]')
    monkeypatch.setattr("ui.cli.window.Window", lambda _: Mock(files=ui.app.files))
    assert run_command([str(tmp_path)]) == 0
    ui.settle()
    assert ui.app.lesson_card.text == "Lesson b"
    click(ui, "Close")
    monkeypatch.setattr(filedialog, "askdirectory", lambda **_: str(tmp_path))
    ui.menu("Lessons", "Open a course")
    assert ui.app.lesson_card.text == "Lesson b"
    click(ui, "Next lesson")
    assert "broken.toml, card 2, point" in ui.app.notice.text
    ui.press("F3")
    assert ui.app.lesson_card.text == "Lesson a" and list(buttons(ui)) == ["Close"]
    ui.menu("Lessons", "1. Lesson b")
    ui.menu("Lessons", "built-in")
    assert ui.app.lesson_card.text.startswith("What is a reward?")


def test_the_scene_on_show_is_saved_as_a_card_and_another_is_added(open_window, tmp_path, monkeypatch):
    ui, saving = open_window(steps=37), tmp_path / "my-first.toml"
    monkeypatch.setattr(filedialog, "asksaveasfilename", lambda **given: str(tmp_path / given["initialfile"]))
    monkeypatch.setattr(filedialog, "askopenfilename", lambda **_: str(saving))
    scene = view_of(ui.session.run)
    ui.menu("Lessons", "Save as lesson")
    ui.form.texts["text"].insert("1.0", "Look.\n\nClosely.")
    ui.form.event_generate("<Escape>")
    assert not ui.form
    ui.menu("Lessons", "Save as lesson")
    assert ui.form.winfo_rootx() > ui.world_panel.winfo_rootx() + ui.world_panel.winfo_width()
    ui.fill(title="My first", question="Goals?", choices="0; 1", correct="{{gaols}}", point="Table E")
    assert "Did you mean goals" in ui.form.problem.cget("text") and not saving.exists()
    saving.write_text("[project]")
    ui.fill(correct="{{goals}}", where="Add to a lesson…")
    assert "unknown name project" in ui.form.problem.cget("text") and saving.read_text() == "[project]"
    saving.unlink()
    ui.fill(where="A new lesson…")
    ui.click_banner(ui.app.notice, "Try it")
    assert ui.frame.step == 0 and "Look.\nClosely." in ui.app.lesson_card.text and ui.app.spotlight.rings.boxes
    hurry(ui)
    click(ui, "1")
    ui.settle()
    assert ui.app.lesson_card.text.startswith("Right.") and view_of(ui.session.run) == scene
    ui.press("f")
    ui.menu("Lessons", "Save as lesson")
    assert not ui.form.typed["text"]
    ui.fill(title="And on", start=ui.frame.step)
    first, second = Lesson.read(saving).cards
    assert (first.views, second.title, second.views, second.start) == ([], "And on", ["forward"], ui.frame.step)


def test_leaving_the_tour_gives_back_the_run_from_before_it(open_window):
    ui = open_window(steps=3)
    ui.app.playing.drive(1)
    ui.settle()
    before = view_of(ui.session.run)
    ui.app.commands.invoke("tour")
    ui.settle(playing_too=False)
    ui.press("j", "Mod-r")
    click(ui, "Skip")
    assert view_of(ui.session.run) == before and ui.frame.driven == [4]
    ui.press("Mod-r", "g")
    assert (ui.frame.step, ui.frame.driven) == (37, [])


def test_a_closed_lesson_no_longer_leads_or_stops_the_run(ui, tmp_path):
    open_cards(ui, tmp_path, "start = 2\nstop = 5")
    click(ui, "Close")
    ui.app.playing.rush_to(10)
    ui.settle()
    assert (ui.frame.step, ui.frame.driven) == (10, [1, 2, 3])
    ui.press("Mod-r", "g")
    assert (ui.frame.step, ui.frame.driven) == (37, [])


def test_a_card_saved_in_the_middle_of_a_step_shows_the_numbers_and_the_agent_that_were_saved(
    ui, tmp_path, monkeypatch
):
    def numbers():
        return ui.frame.step, ui.app.shown.side, dict(ui.agent.tables.traces)

    monkeypatch.setattr(filedialog, "asksaveasfilename", lambda **_: str(tmp_path / "half.toml"))
    ui.menu("Class", "Side by side")
    ui.fill(settings="lambda=0.5", moves="The same moves")
    ui.press("d", "Right", "Right", "o")
    saved = numbers()
    assert ui.app.playing.waiting and saved == (2, 1, {(0, 2): 0.45})
    ui.menu("Lessons", "Save as lesson")
    ui.fill(title="Half", question="E?", correct="{{E((0,0), right) of 2}}")
    ui.click_banner(ui.app.notice, "Try it")
    hurry(ui)
    ui.press("space")
    assert numbers() == saved
    ui.press("F2")
    assert numbers() == saved and ui.app.lesson_card.text.startswith("It is 0.45.")
    ui.press("Right")
    assert ui.frame.step == 2 and numbers() != saved


def test_side_by_side_keeps_the_third_and_fourth_agents(open_window):
    ui = open_window(steps=2)
    ui.press("r")
    ui.menu("Class", "Side by side")
    assert "takes the place of Sarsa" in ui.form.intro.cget("text")
    ui.fill(settings="lambda=0")
    names = [agent.algorithm.name for agent in ui.frame.agents]
    assert names == ["sarsa-lambda", "sarsa-lambda", "q-learning", "monte-carlo"] and ui.frame.setup.same_moves


def test_the_last_lesson_has_room_for_the_chart_that_it_points_at(ui):
    ui.app.geometry("1024x740")
    ui.app.lessons.open(built_in_lessons()[-1].path, 1)
    ui.settle()
    assert ui.app.workspace.chart_tabs.winfo_height() > ui.app.workspace.winfo_height() / 3
    assert "No room" not in ui.text_of(ui.world_panel)
