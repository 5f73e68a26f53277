"""Lesson files: those of the first release, what a teacher may type, courses, and cards written from a run."""

import tomllib
from contextlib import suppress

import pytest
from students import DICT, write
from support import FIXTURES, PROJECT, RIGHT, UP, make_run, view_of

from training.analysis.readings import COUNTS
from training.engine.breakpoints import Breakpoint
from training.engine.jobs import finish
from training.engine.run import Run
from training.engine.setup import Setup
from training.formats.card import NAMES, PANELS, PARTS, VIEWS
from training.formats.course import Course
from training.formats.kinds import LESSON, is_experiment
from training.formats.lesson import Lesson, file_finder, new_lesson, take_readings, with_card
from training.formats.scene import scene_of
from training.formats.toml_text import toml_section
from training.students.loading import agent_named
from ui.drawing.viewstate import LAYERS
from ui.text.answers import answer_to, check_choices, check_number
from worlds.catalogue import load_world, parse_world
from worlds.errors import InputError
from worlds.slots import random_slots
from worlds.testbed import NormalArms

RELEASED = sorted((FIXTURES / "lessons").iterdir())
SIX_MOVES = 'moves = ["right", "right", "right", "down", "down", "left"]'
PAIR = 'same_moves = true\nagents = [{ name = "sarsa" }, { name = "sarsa-lambda" }]'


@pytest.mark.parametrize(
    ("path", "stop"), [*zip(RELEASED, (6, 6, 9, 600, 12_000, 1000, 0, 500))], ids=lambda x: getattr(x, "stem", x)
)
def test_a_released_lesson_is_one_card_with_the_same_words_and_scene(path, stop):
    written, lesson = tomllib.loads(path.read_text("utf-8")), Lesson.read(path)
    lesson.check()
    [card], (run, found) = lesson.cards, finish(lesson.open(0))
    words = [" ".join(written[name].split()) for name in ("title", "text", "question", "answer")]
    assert [card.title, card.text, card.question.text, card.answer] == words
    assert (card.speed, card.panels, card.layers) == (written["speed"], written["panels"], None)
    assert not (card.answers_at_its_stop or found.pauses or is_experiment(path))
    assert (run.step, run.setup.seed, run.setup.same_moves) == (0, written.get("seed", 25), "same_moves" in written)
    for spec, agent in zip(run.setup.agents, written["agents"], strict=True):
        assert spec.algorithm.name == agent["name"] and agent.get("settings", {}).items() <= spec.settings.items()
    assert [run.setup.world.actions[a] for a in run.branch.actions.values()] == written.get("moves", [])
    assert [(b.kind, b.number) for b in run.breakpoints] == [tuple(b.values()) for b in written.get("breakpoints", [])]
    finish(found.reach(run))
    assert run.step == stop


def test_a_teachers_own_lesson(tmp_path):
    (tmp_path / "mine.csv").write_text("S,,G")
    path = tmp_path / "mine.toml"
    path.write_text('title = "Café"\nworld = "mine.csv"\n[[agents]]\nname = "sarsa"\n', "utf-8-sig")
    assert Lesson.read(path).start().loop.world.text == "S.G\n"
    path.write_text('title = "x"\nquestoin = "?"')
    with pytest.raises(InputError, match="Did you mean question"):
        Lesson.read(path)
    path.write_text('title = "x"\n[[agents]]\nname = "mine.py"')
    with pytest.raises(InputError, match="not been allowed to run"):
        Lesson.read(path).start()


def typed(tmp_path, top="", breakpoint=""):
    text = f'title = "x"\n{top}\n[[agents]]\nname = "Sarsa"\nsettings = {{ Alpha = "0.5" }}\n'
    (path := tmp_path / "typed.toml").write_text(text + (f"[[breakpoints]]\n{breakpoint}" if breakpoint else ""))
    return Lesson.read(path)


def test_capitals_and_quotes_are_forgiven(tmp_path):
    top = 'Speed = "20"\nseed = "7"\nworld = "Cliff"\nmoves = ["Right", "UP"]\npanels = ["Tables"]\nanswer = 42'
    lesson = typed(tmp_path, top, 'Kind = "Q-Change"\ncell = ["1", 2]\naction = "Up"')
    run, [card] = lesson.start(), lesson.cards
    assert (card.speed, card.panels, card.answer) == (20, ["tables"], "42")
    assert (run.setup.seed, run.setup.world.name, run.setup.agents[0].settings["alpha"]) == (7, "cliff", 0.5)
    assert run.branch.actions == {1: RIGHT, 2: UP}
    assert [(b.kind, b.state, b.action) for b in run.breakpoints] == [("q-change", (1, 2), UP)]


def test_an_episodes_end_with_a_number_stops_at_that_episode(tmp_path):
    run = typed(tmp_path, breakpoint='kind = "episode-end"\nnumber = 50').start()
    while not run.forward(watchers=[run.breakpoints[0].watcher]):
        pass
    assert run.loop.finished == 50


@pytest.mark.parametrize(
    ("top", "breakpoint", "cause"),
    [
        ("", 'kind = "explore"\nnumber = 3', "cannot use the number"),
        ("", 'kind = "step"\nnumber = 3\ncell = [0, 0]', "cannot use the cell"),
        ("", 'kind = "enter"\ncell = [0, 0]\naction = "up"', "cannot use the action"),
        ("", 'kind = "enter"\ncell = [4, 0]', "off the map"),
        ("", 'kind = "enter"\ncell = [0.5, 0]', "must be .row, col."),
        ("", 'kind = "reward"\nnumber = "one"', "cannot be read"),
        ("", 'kind = "step"\nnumber = "1,000"', "whole number"),
        ('speed = "fast"', "", "whole number"),
        ('Title = "y"', "", "given twice"),
        pytest.param("seed = " + "9" * 5000, "", "thousands of digits", id="long"),
        pytest.param("seed = 0x" + "f" * 5000, "", "thousands of digits", id="long-hexadecimal"),
        pytest.param(f'seed = "{"9" * 5000}"', "", "seed must be", id="long-in-quotes"),
    ],
)
def test_what_would_be_ignored_or_misread_is_refused(tmp_path, top, breakpoint, cause):
    with pytest.raises(InputError, match=cause):
        typed(tmp_path, top, breakpoint).start()


def test_a_lesson_on_a_table_of_its_own(tmp_path):
    table = "gamma: 1\nstate,action,next_state\nA,Left,B\nA,right,end\nB,wait,end"
    top = f'map = """\n{table}"""\nmoves = ["left", "wait"]'
    run = typed(tmp_path, top, 'kind = "enter"\nstate = "b"').start()
    assert run.forward(watchers=[run.breakpoints[0].watcher], seconds=5).state == ("B",)
    assert (run.step, run.loop.agent.gamma) == (1, 1)
    with pytest.raises(InputError, match="no state called C"):
        typed(tmp_path, top, 'kind = "enter"\nstate = "C"').start()


def test_a_lesson_on_a_gymnasium_task(tmp_path):
    run = typed(tmp_path, 'world = "gym:Taxi"', 'kind = "enter"\nstate = 17').start()
    assert (run.setup.world.size, run.breakpoints[0].state) == (500, ("17",))


# Cards


def lesson_of(tmp_path, *cards, top=f"{SIX_MOVES}\n{PAIR}"):
    text = f'title = "x"\n{top}\n' + "".join(f"[[cards]]\n{card}\n" for card in cards)
    (lesson := Lesson.parse(text, tmp_path / "cards.toml")).check()
    return lesson


def at_the_stop(lesson, index=0):
    run, stop = finish(lesson.open(index))
    finish(stop.reach(run))
    return run


def answered(tmp_path, card, guess=None, **top):
    lesson = lesson_of(tmp_path, f'question = "?"\n{card}', **top)
    return answer_to(lesson.cards[0], guess, take_readings(lesson.cards[0], at_the_stop(lesson)))


def test_paragraphs_are_kept_and_other_line_breaks_are_not(tmp_path):
    [card] = lesson_of(tmp_path, 'text = """\nOne\n  line.\n \n\nTwo {a, b}."""').cards
    assert card.text == "One line.\nTwo {a, b}."


def test_a_card_goes_on_from_the_last_stop_unless_it_sets_a_scene_or_a_start(tmp_path):
    cards = "stop = 2", "", 'stop = { kind = "reward" }', "start = 1\nstop = 3", "stop = 1", "seed = 3\nstop = 4"
    lesson = lesson_of(tmp_path, *cards)
    spans = [(finish(lesson.open(index))[0].step, at_the_stop(lesson, index).step) for index in range(6)]
    assert spans == [(0, 2), (2, 2), (2, 6), (1, 3), (3, 3), (0, 4)]


def test_a_card_keeps_what_it_does_not_name(tmp_path):
    first = 'speed = 50\nlayers = ["Path"]\nviews = ["updates"]\nseed = 3'
    lesson = lesson_of(tmp_path, first, 'agents = [{ name = "td" }]', 'world = "cliff"')
    alone, moved = lesson.start(index=1), lesson.start(index=2)
    assert (len(alone.branch.actions), alone.setup.same_moves, alone.setup.seed) == (6, False, 3)
    assert (moved.branch.actions, moved.setup.agents[0].algorithm.name, moved.setup.seed) == ({}, "td", 3)
    assert (lesson.cards[2].speed, lesson.cards[2].layers, lesson.cards[2].views) == (50, ["path"], [])


def test_the_stop_sees_driven_steps_and_forgets_a_future_that_is_left(tmp_path):
    run, stop = finish(lesson_of(tmp_path, 'stop = { kind = "episode-end" }').open(0))
    finish(stop.reach(run))
    finish(run.seek(2))
    finish(run.drive(1))  # down, onto a trap
    assert stop.step == 3


def test_a_stop_that_never_comes_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr("training.analysis.stop.MOST_STEPS", 100)
    with pytest.raises(InputError, match="has not come in 100 steps"):
        at_the_stop(lesson_of(tmp_path, 'stop = { kind = "reward", number = 7 }'))


def test_a_card_holds_four_agents_and_names_the_testbed(tmp_path):
    four = "agents = [" + '{ name = "action-value" }, ' * 4 + "]"
    lesson = lesson_of(tmp_path, 'world = "Testbed"', "testbed = { drift = 0.5 }", top=four)
    assert [lesson.start(index=index).setup.world for index in (0, 1)] == [NormalArms(), NormalArms(drift=0.5)]
    assert len(lesson.start().loop.sides) == 4
    with pytest.raises(InputError, match="At most 4"):
        lesson_of(tmp_path, "", top="agents = [" + '{ name = "td" }, ' * 5 + "]")


def test_every_reading_of_a_learner(tmp_path):
    readings = {
        "step": "6", "reward": "1", "delta": "1", "episodes": "1", "goals": "1", "steps": "6", "return": "1",
        "mean-return": "1", "changed": "1", "Changed of 2": "6", "path": "none", "path of 2": "6",
        "Q((2,3), left)": "0.1", "q(0, 0, Right) of 2": "0.0349", "E((2,3),left) of 2": "0.81",
        "best((0,0))": "up or down or right or left", "best((0,0)) of 2": "right", "most changed": "agent 2",
        "least goals": "agent 1 and agent 2",
    }  # fmt: skip
    answer = answered(tmp_path, 'stop = 6\nanswer = "' + "|".join(f"{{{{{text}}}}}" for text in readings) + '"')
    assert dict(zip(readings, answer.text.split("|"))) == readings


def test_a_bandits_entry_is_named_by_its_arm(tmp_path):
    top = 'arms = [0, 1]\nmoves = [1, 1, 2]\nagents = [{ name = "thompson" }]'
    assert answered(tmp_path, 'stop = 3\nanswer = "{{pulls(1)}} {{regret}} {{goals}}"', top=top).text == "2 2 1"


@pytest.mark.parametrize(
    ("card", "right", "wrong"),
    [
        ('correct = "{{Q((0,0), right) of 2}}"', "0,035", "0.04"),
        ('correct = "{{Q((0,0), right) of 2}}"\nwithin = 0.01', "0.04", "0.05"),
        ("correct = 100", "100", "101"),
        ("correct = 0.59", "0.9^5", "0.9^4"),
        ("correct = -0.059", "−0,1 × (1 - 0.1)**5", "-0.1 * 0.9 * 5"),
        ('choices = ["A", "B"]\ncorrect = "b"', "B", "A"),
        ('choices = [1, 6]\ncorrect = "{{changed of 2}}"', "6", "1"),
        ('choices = ["Up", "Right"]\ncorrect = "{{best((0,0)) of 2}}"', "Right", "Up"),
        ('choices = ["A", "B", "Tie"]\ncorrect = "{{most changed}}"', "B", "Tie"),
        ('choices = ["A", "B", "Tie"]\ncorrect = "{{most goals}}"', "Tie", "A"),
    ],
)
def test_a_guess_is_judged(tmp_path, card, right, wrong):
    verdicts = [answered(tmp_path, f"stop = 6\n{card}", guess).is_right for guess in (right, wrong, None)]
    assert verdicts == [True, False, None]


@pytest.mark.parametrize(
    ("guess", "cause"),
    [("", "Type a number"), ("nan", "Type a number"), ("1,250", "1250 or 1.250")]
    + [(guess, "Type a number") for guess in ("9^9^9^9", "1/(1-1)", "(-1)^0.5", "2(3)", "1+", "()", "...", "abs(1)")],
)
def test_a_guess_that_is_no_one_number_is_asked_for_again(guess, cause):
    with pytest.raises(InputError, match=cause):
        check_number(guess)


@pytest.mark.parametrize(
    ("card", "cause"),
    [
        ("stpo = 3", "Did you mean stop"),
        ('choices = ["a", "b"]', "needs a question"),
        ('question = "?"\nchoices = ["a", "a"]', "all different"),
        ('question = "?"\nchoices = ["up", "down"]\ncorrect = "dwon"', "Did you mean down"),
        ('question = "?"\ncorrect = "up"', "must be a number"),
        ('question = "?"\ncorrect = "{{most goals}}"', "a choice for each agent"),
        ('question = "?"\ncorrect = "{{best((0,0))}}"', "names of actions"),
        ('answer = "It is {{goals} now"', "a brace is missing in “{{goals} now"),
        ('answer = "It is {goals}} now"', "a brace is missing in “{goals}} now"),
        ('[[cards.agents]]\nname = "td"\nAnswer = "x"', "move its line up, above ..cards.agents"),
        ('[[cards.breakpoints]]\nkind = "reward"\nstop = 3', "move its line up"),
        ("follow = 3", "no agent 3 to follow"),
        ("pause = { step = 1, lines = [1] }", "lines for each agent"),
        ("within = 1", "how far from correct"),
        ('answer = "{{gaols}}"', "Did you mean goals"),
        ('answer = "{{regret}}"', "Sarsa has no regret"),
        ('answer = "{{goals of 3}}"', "no agent 3"),
        ('answer = "{{Q((9,9), up)}}"', "A cell is row, col"),
        ('answer = "{{Q((2,2), up)}}"', "no action"),
        ('answer = "{{Q}}"', "needs a cell and an action"),
        ('point = "tabels"', "Did you mean tables"),
        ('point = { table = "Z" }', "no table called Z"),
        ('point = { action = "up" }', "needs its cell"),
        ('stop = "converged"', "only a planner"),
        ("start = 5\nstop = 2", "before its start"),
        ("visit = 2", "forward view"),
        ('layers = ["arows"]', "Did you mean arrows"),
        ('figure = "12.7"', "no figure 12.7"),
        ('figure = "gone.toml"', "no file called gone.toml"),
        ('moves = { 0 = "up" }', "0 is not a step"),
        ('changes = [{ after = 1, setting = "initial-q", value = 1 }]', "cannot change during a run"),
    ],
)
def test_a_later_cards_mistake_is_found_when_the_lesson_opens(tmp_path, card, cause):
    with pytest.raises(InputError, match=f"cards.toml, card 2.*{cause}"):
        lesson_of(tmp_path, "", card)


ODD = [
    0,
    -1,
    2.5,
    10**30,
    True,
    "",
    "x",
    "{{Q(,)}}",
    [],
    [[]],
    [1, "x"],
    [{}],
    {},
    {"cell": [1]},
    {"kind": 1},
    {"after": 1},
]


@pytest.mark.parametrize("name", NAMES)
def test_any_value_on_a_card_is_played_or_refused(tmp_path, name):
    for value in ODD:
        card = {"question": "?", "correct": "{{goals}}", "views": ["forward"], "stop": 2, name: value}
        with suppress(InputError):
            lesson = lesson_of(tmp_path, toml_section("cards", card).removeprefix("\n[[cards]]"))
            found = take_readings(lesson.cards[0], at_the_stop(lesson))
            assert answer_to(lesson.cards[0], "0", found).is_right in (True, False, None)


def test_a_later_cards_code_needs_consent_and_is_loaded_once(tmp_path):
    path = write(tmp_path, DICT + f"\n    open({str(tmp_path / 'ran')!r}, 'w').close()")
    text = f'title = "x"\n{PAIR}\n[[cards]]\n[[cards]]\nagents = [{{ name = "mine.py" }}]'
    lesson = Lesson.parse(text, tmp_path / "x.toml")
    with pytest.raises(InputError, match="not been allowed to run"):
        lesson.check()
    assert (lesson.agent_files, (tmp_path / "ran").exists()) == (["mine.py"], False)
    find = file_finder(lambda _: str(path))
    assert find("mine.py") is find("mine.py")


def test_the_manuals_example_plays_to_its_answers(tmp_path):
    page = (PROJECT / "docs" / "lessons.md").read_text("utf-8")
    (lesson := Lesson.parse(page.split("```toml")[1].split("```")[0], tmp_path / "example.toml")).check()
    run = at_the_stop(lesson, 1)
    first, second = (answer_to(card, "250", take_readings(card, run)) for card in lesson.cards)
    assert (run.loop.finished, first.right_choices) == (300, ("up",))
    assert second.verdict.endswith(f"It is {run.loop.standing().goals}.")


def test_the_manual_lists_every_name_and_every_built_in_lesson():
    page = (PROJECT / "docs" / "lessons.md").read_text("utf-8")
    names = [*NAMES, *PANELS, *LAYERS, *VIEWS]
    wanted = [
        *(f"`{name}" for name in names),
        *(f'"{part}"' for part in PARTS),
        *(f"{{{{{name}}}}}" for name in COUNTS),
    ]
    titles = [f"| {number}. {entry.title} |" for number, entry in enumerate(Course.read().entries, 1)]
    assert [text for text in [*wanted, *titles] if text not in page] == []


# Courses


def put_lessons(folder, *names):
    for name in names:
        (folder / f"{name}.toml").write_text(f'title = "{name}!"\n{PAIR}')


def test_a_course_is_in_the_order_of_its_names_and_keeps_a_broken_lesson_in_its_place(tmp_path):
    put_lessons(tmp_path, "10 last", "2 Second", "1")
    (tmp_path / "3.toml").write_text("title =")
    (tmp_path / "study.toml").write_text('agents = ["td"]\nruns = 3')
    course = Course.read(tmp_path)
    assert [entry.title for entry in course.entries] == ["1!", "2 Second!", "3.toml", "10 last!"]
    assert [course.after(tmp_path / name).stem for name in ("3.toml", "10 last.toml", "x")] == ["10 last", "1", "1"]


def test_a_course_has_its_own_order_and_title(tmp_path):
    with pytest.raises(InputError, match="no lessons"):
        Course.read(tmp_path)
    put_lessons(tmp_path, "a", "b", "cliff")
    (index := tmp_path / "course.toml").write_text('title = "RL 101"\nlessons = ["Cliff", "a.toml"]')
    course = Course.read(tmp_path)
    assert (course.title, [entry.title for entry in course.entries]) == ("RL 101", ["cliff!", "a!", "b!"])
    index.write_text('lessons = ["clif"]')
    with pytest.raises(InputError, match="Did you mean cliff"):
        Course.read(tmp_path)


def test_a_lesson_that_is_called_course_is_still_a_lesson(tmp_path):
    put_lessons(tmp_path, "course")
    assert [entry.title for entry in Course.read(tmp_path).entries] == ["course!"]


# Writing


def played_with():
    world = load_world("maze")
    agents = (agent_named("sarsa-lambda", {"alpha": 0.5}, world), agent_named("q-learning", {}, world))
    run = Run(Setup(world, agents, 3, same_moves=True))
    finish(run.seek(4))
    finish(run.drive(RIGHT))
    finish(run.change_setting("epsilon", 0.3, 1))
    finish(run.change_map(parse_world("S...\n.#X.\n.XG.\n....", "maze")))
    finish(run.seek(20))
    run.breakpoints = [Breakpoint("q-change", (0, 1), UP), Breakpoint("step", (0, 0), number=30.0, enabled=False)]
    return run


def drawn_before_the_start():
    run = make_run()
    finish(run.change_map(parse_world("S...\n.#X.\n.XG.\n....", "maze")))
    finish(run.change_setting("alpha", 0.3))
    finish(run.seek(20))
    return run


def saved_and_opened(run, tmp_path, before=None):
    card = {"title": 'A "card"', "stop": run.step, **finish(scene_of(run, tmp_path))}
    path = tmp_path / "saved.toml"
    (lesson := Lesson.parse(with_card(before, path, card) if before else new_lesson(card), path)).check()
    return lesson, at_the_stop(lesson, len(lesson.cards) - 1)


@pytest.mark.parametrize(
    "make",
    [
        played_with,
        drawn_before_the_start,
        lambda: make_run("td", "state,action,next_state,reward\nA,go,B,1\nB,go,end,2", steps=5),
        lambda: make_run("value-iteration", "gambler", steps=5),
        lambda: make_run("thompson", random_slots(4), steps=5),
        lambda: make_run("gradient", NormalArms(4.0, 0.1), steps=5),
    ],
    ids=["played-with", "drawn", "table", "built-in", "arms", "testbed"],
)
@pytest.mark.parametrize("before", [None, RELEASED[2]], ids=["new", "added"])
def test_a_saved_card_plays_to_the_same_scene(tmp_path, make, before):
    run = make()
    _, again = saved_and_opened(run, tmp_path, before and before.read_text("utf-8"))
    assert view_of(again) == view_of(run)
    assert [(b.kind, b.action, b.enabled) for b in again.breakpoints] == [
        (b.kind, b.action, b.enabled) for b in run.breakpoints
    ]


def test_what_was_changed_before_the_first_step_is_saved_as_the_scene_itself(tmp_path):
    scene = finish(scene_of(drawn_before_the_start(), tmp_path))
    agents = [{"name": "sarsa-lambda", "settings": {"alpha": 0.3}}]
    assert scene == {"map": "S...\n.#X.\n.XG.\n....\n", "seed": 25, "agents": agents}


@pytest.mark.parametrize("words", ["", 'text = "Hello"'])
def test_adding_a_card_keeps_the_file_as_it_was_typed_and_its_first_card(tmp_path, words):
    before = f'# Week 3\ntitle = "Mine"\n{words}\nworld = "cliff"\n[[agents]]\nname = "td"  # for now'
    text = with_card(before, tmp_path / "x.toml", {"title": "More", "world": "maze"})
    lesson = Lesson.parse(text, tmp_path / "x.toml")
    assert text.startswith(before) and [card.title for card in lesson.cards] == ["Mine", "More"]
    assert [lesson.start(index=index).setup.world.name for index in (0, 1)] == ["cliff", "maze"]
    with pytest.raises(InputError, match="begins with"):
        with_card('title = "x"\ncards = [{ text = "a" }]', tmp_path / "x.toml", {"title": "More"})


def test_a_lesson_replaces_only_a_lesson(tmp_path):
    put_lessons(tmp_path, "old")
    LESSON.check_can_write(tmp_path / "old.toml")
    for text in ('title = "A study"\nagents = ["td"]', 'title = "A course"\nlessons = []', "[project]"):
        (path := tmp_path / "other.toml").write_text(text)
        with pytest.raises(InputError, match="is not a lesson"):
            LESSON.check_can_write(path)


def test_braces_in_a_lesson_of_the_first_release_stay_text(tmp_path):
    lesson = Lesson.parse(
        'title = "Sets"\nquestion = "Which?"\nanswer = "{{a, b}} {{c}, d}"\n[[agents]]\nname = "sarsa"',
        tmp_path / "a.toml",
    )
    lesson.check()
    assert "{{a, b}} {{c}, d}" in str(answer_to(lesson.cards[0], None, {}))


def test_a_line_that_is_added_under_a_saved_card_belongs_to_the_card(tmp_path):
    text = new_lesson({"title": "x", **finish(scene_of(played_with(), tmp_path))})
    (lesson := Lesson.parse(text + 'answer = "A set: {a, {b}}"', tmp_path / "x.toml")).check()
    assert lesson.cards[0].answer == "A set: {a, {b}}"


@pytest.mark.parametrize(
    ("scene", "agent"),
    [("", "sarsa-lambda"), ("arms = [0, 1]", "epsilon-greedy"), ('world = "testbed"', "action-value")],
)
def test_a_lesson_needs_only_a_title(tmp_path, scene, agent):
    assert lesson_of(tmp_path, top=scene).start().setup.agents[0].algorithm.name == agent


@pytest.mark.parametrize(
    ("card", "gives"),
    [
        ('choices = ["up", "down"]\ncorrect = "{{best((0,0)) of 2}}"', "right"),
        ('choices = [2, 3]\ncorrect = "{{goals}}"', "1"),
    ],
)
def test_choices_that_lack_the_right_one_are_refused_and_blame_no_guess(tmp_path, card, gives):
    with pytest.raises(InputError, match=f"card 2: none of the choices.*“{gives}”"):
        finish(check_choices(lesson_of(tmp_path, "stop = 6", f'question = "?"\n{card}')))
    answer = answered(tmp_path, f"stop = 6\n{card}", "up")
    assert (answer.verdict, answer.is_right) == (f"None of the choices: it is “{gives}”.", None)
