"""The replay page: written by the command, and then used in Chromium."""

from html import escape

import pytest
from browser import DESKTOP, PHONE, Page
from selenium.webdriver import Keys
from support import FIXTURES, command, make_run, open_map, view_of

import tracemaze
from training.analysis.frames import capture
from training.engine.jobs import finish
from training.engine.run import Run
from training.engine.setup import Setup
from training.formats.savefile import SavedRun, save_run
from training.students.loading import agent_named
from ui.drawing.world_pictures import WorldPictures
from ui.replay.page import MOST_STEPS, replay_page, save_page, steps_between
from ui.replay.steps import PICTURE_SIZE, WIDEST
from ui.text.explain import story
from ui.text.numbers import short, short_trace
from worlds.catalogue import load_world, parse_world
from worlds.errors import InputError
from worlds.slots import random_slots

FOUR = ("sarsa-lambda", "q-learning", "prioritized-sweeping", "n-step-sarsa")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    finish(save_run(make_run(steps=3000), path := tmp_path_factory.mktemp("replay") / "run.tracemaze"))
    return path


@pytest.fixture(scope="module")
def maze(saved):
    """Its first reward comes on step 37."""
    path = saved.with_name("maze.html")
    assert command("export", saved, "--html", path, "--from", 1, "--to", 500) == 0
    return path


def written(run, steps, folder):
    save_page(finish(replay_page(run, steps)), path := folder / "replay.html")
    return path


def test_500_steps_of_the_maze_take_at_most_2_mb(maze):
    assert maze.stat().st_size <= 2_000_000


def test_the_page_shows_the_tables_and_the_arithmetic_of_each_step(maze):
    page = Page(maze)
    for step in (500, 37):
        page.ask(f"location.hash = {step}")
        page.wait(lambda step=step: page.step == step)
        agent = capture(make_run(steps=step)).agents[0]
        pairs = [(s, a) for s in agent.world.states for a in range(4)]
        q, e = (
            page.texts(f".tables svg[aria-label='{title}'] text[font-size='13'][text-anchor='middle']")[4:]
            for title in ("Q table", "Eligibility traces")
        )
        assert q == [short(agent.tables["Q"][pair]) for pair in pairs]
        assert e == [short_trace(agent.tables.traces.get(pair, 0.0)) for pair in pairs]
        assert page.texts(".formula") == [story(agent.record).formula]
    page.press(Keys.HOME)
    assert "r = 0, s′ = " in page.texts(".pseudocode")[0]
    assert page.complaints == []


def test_keys(maze):
    page = Page(maze, link="#30")
    for key, holding, step in (
        (Keys.RIGHT, None, 31),
        (Keys.RIGHT, Keys.SHIFT, 37),
        (Keys.LEFT, None, 36),
        (Keys.END, None, 500),
        (Keys.RIGHT, None, 500),
        (Keys.HOME, None, 1),
        (Keys.LEFT, Keys.SHIFT, 1),
    ):
        page.press(key, holding)
        assert (page.step, page.each("#slider", "e.valueAsNumber")) == (step, [step])
    page.browser.find_element("id", "forward").click()  # which takes the focus, but must not take Space
    page.press(" ")
    assert page.texts("#play") == ["Pause"] and page.step > 2
    page.press(" ")
    assert page.texts("#play") == ["Play"]


def test_playing_stops_at_the_end_and_starts_again(maze):
    page = Page(maze, link="#496")
    page.ask("document.getElementById('speed').value = 30")
    page.press(" ")
    page.wait(lambda: page.texts("#play") == ["Play"])
    assert page.step == 500
    page.press("  ")
    assert page.step < 400


def test_touch_on_a_phone(maze):
    page = Page(maze, PHONE, "#10")
    page.touch("#play")
    page.wait(lambda: page.step > 10)
    for gesture, step in (  # swipes come last, since Chromium takes a tap just after one as a wish to stop it
        (("#slider", 0.995), 500),
        (("#back",), 499),
        (("#forward",), 500),
        ((".picture", 0.2, 0.8), 499),
        ((".picture", 0.8, 0.2), 500),
    ):
        page.touch(*gesture)
        page.wait(lambda step=step: page.step == step)
    assert all(box["height"] >= 44 and box["bottom"] <= PHONE[1] for box in page.boxes("nav button, #slider"))


@pytest.mark.parametrize(
    "agents, world",
    [
        (FOUR, "maze"),
        (["td-lambda"], "random-walk"),
        (["policy-iteration"], "gambler"),
        (["monte-carlo"], "blackjack"),
        (["ucb1", "gradient"], random_slots(1)),
        (["q-lambda"], parse_world(open_map(40))),
    ],
    ids=["four", "graph", "planner", "features", "bandits", "large"],
)
def test_every_agent_is_drawn_from_its_sketch_and_fits_the_screen(tmp_path, agents, world):
    world = load_world(world) if isinstance(world, str) else world
    run = Run(Setup(world, tuple(agent_named(name, {}, world) for name in agents)))
    finish(run.seek(40))
    before = view_of(run)
    path = written(run, range(38, 41), tmp_path)
    assert view_of(run) == before
    sketches = WorldPictures(longest=PICTURE_SIZE, widest=WIDEST).each(capture(run).agents)
    page = Page(path)
    page.press(Keys.END)
    for size in (DESKTOP, PHONE):
        page.use_screen(size)
        page.wait(lambda size=size: page.ask("innerWidth") == size[0])
        assert page.ask("document.documentElement.scrollWidth") <= size[0]
        assert len([box for box in page.boxes(".picture svg") if box["width"] > 280]) == len(agents)
        assert len({box["top"] for box in page.boxes("section")}) == (1 if size == DESKTOP else len(agents))
    for kind, drawn in (("text", "text"), ("icon", "[data-icon]")):
        found = f"[...e.querySelectorAll('{drawn}')].map((part) => part.dataset.icon ?? part.textContent)"
        assert page.each(".picture svg:first-child", found) == [
            [style[0] for own, shapes in sketch.in_order() if own == kind for _, style in shapes] for sketch in sketches
        ]
    assert bool(page.texts("image")) == any(kind == "raster" for kind, _ in sketches[0].in_order())
    assert page.complaints == []


def test_a_wide_world_takes_the_width_of_a_notebook(tmp_path):
    page = Page(written(make_run(world="cliff", steps=1), range(2), tmp_path), (1000, 768))
    (picture,), (story,), (tables,) = map(page.boxes, (".picture svg:first-child", ".story", ".tables"))
    assert picture["width"] > 800 and picture["bottom"] <= min(story["top"], tables["top"])
    assert story["right"] <= tables["left"] and page.ask("document.documentElement.scrollWidth") <= 1000
    assert page.texts(".story p")[0].startswith("The face is looking for the star")


def test_a_users_text_stays_text(tmp_path):
    names = ["</script><b>1", "<img src=x>", "$title &amp;"]
    rows = [f"{name},<i>go,{following},1" for name, following in zip(names, [*names[1:], "end"])]
    world = "\n".join(["state,action,next_state,reward", *rows])
    title = "</title></h1><b>\"x\" & 'y' $data"
    replay = tracemaze.train(world=world, agent="sarsa", steps=3).replay(title=title)
    replay.save(path := tmp_path / "replay.html")
    (cell := tmp_path / "cell.html").write_text(f"<meta charset=utf-8>{replay._repr_html_()}", "utf-8")
    for page in (Page(file, in_frame=file == cell) for file in (path, cell)):
        assert page.texts("title, h1") == [title, title]
        for name in names:
            assert page.texts(".story p")[0].startswith(f"From {name}, ")
            assert page.texts("b, i, img") == []
            page.browser.find_element("id", "forward").click()
        assert page.complaints == []
    page.wait(lambda: 0 <= page.ask("innerHeight - document.body.offsetHeight") <= 3)  # the cell fits the page
    assert title not in replay.html and escape(title) in replay.html


@pytest.mark.parametrize(
    "given, end, steps",
    [
        ((None, None), 1500, (1, 1500)),
        ((None, None), 9000, (1, 500)),
        ((8000, None), 9000, (8000, 9000)),
        ((100, None), 9000, (100, 599)),
        ((None, 5000), 9000, (4501, 5000)),
        ((None, None), 0, (0, 0)),
        ((1, MOST_STEPS), 9000, (1, MOST_STEPS)),
    ],
)
def test_an_end_that_is_left_out(given, end, steps):
    assert steps_between(*given, end) == range(steps[0], steps[1] + 1)


@pytest.mark.parametrize(
    "words, cause",
    [
        ("--html a.html --from 0 --to 2000", "at most 2,000 steps"),
        ("--html a.html --to 3001", "no step 3,001"),
        ("--html a.html --from 9 --to 8", "before its first step"),
        ("--html a.html --step 9", "--from and --to"),
        ("--from 1", "need --html"),
        ("--html mine.html", "is not a replay"),
    ],
)
def test_a_bad_request_is_refused_before_the_run_is_opened(saved, tmp_path, monkeypatch, capsys, words, cause):
    (tmp_path / "mine.html").write_text("<p>My homework")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(SavedRun, "at_end", lambda *_: pytest.fail("the work began"))
    assert command("export", saved, *words.split()) == 2
    assert cause in capsys.readouterr().err
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("mine.html", "<p>My homework")]


def test_a_page_and_tables_at_once_and_over_an_earlier_page(saved, tmp_path):
    words = "export", saved, "--html", tmp_path / "a.html", "--to", 2
    assert command(*words) == command(*words, "--step", 37, "--out", tmp_path) == 0
    assert len((tmp_path / "episodes.csv").read_text().splitlines()) == 1 + 3


def test_a_title_that_is_not_valid_unicode_is_still_written(saved, tmp_path):
    assert command("export", saved, "--html", tmp_path / "a.html", "--to", 1, "--title", "caf\udce9") == 0
    assert "<h1>caf?</h1>" in (tmp_path / "a.html").read_text("utf-8")


def test_steps_that_cannot_be_replayed_are_refused_and_the_run_stays():
    run = make_run(steps=20)
    finish(run.keep_state_at(10))
    finish(run.seek(20))
    run.lost_until = 10
    with pytest.raises(InputError, match="before 10"):
        finish(replay_page(run, range(10, 13)))
    assert run.step == 20 and "Steps 11 to 12" in finish(replay_page(run, range(11, 13)))


def test_a_students_code_does_not_run_unasked(tmp_path, capsys):
    assert command("export", FIXTURES / "format-2" / "student.tracemaze", "--html", tmp_path / "a.html") == 2
    assert "--agent" in capsys.readouterr().err
