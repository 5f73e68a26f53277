"""Each lesson is played to where it stops, and what its text claims is checked."""

import numpy as np
import pytest
from support import RIGHT, UP, values

from training.formats.lesson import Lesson, built_in_lessons
from worlds.errors import InputError


def played(number, *claims):
    lesson = built_in_lessons()[number - 1]
    assert all(claim in f"{lesson.text} {lesson.answer}" for claim in claims)
    run = lesson.start()
    episodes = [[], []]
    for side, log in zip(run.loop.sides, episodes):
        side.on_episode = lambda _, *row, log=log: log.append(row)
    while (
        not run.forward(watchers=[breakpoint.watcher for breakpoint in run.breakpoints]) and not run.loop.at_milestone
    ):
        pass
    return run, *run.loop.sides, episodes


def test_there_are_eight_and_each_asks_a_question():
    assert [bool(lesson.question.endswith("?") and lesson.answer) for lesson in built_in_lessons()] == [True] * 8


def test_when_to_update():
    run, sarsa, monte_carlo, _ = played(1, "Sarsa: one", "all six")
    assert (run.step, np.count_nonzero(values(sarsa)), np.count_nonzero(values(monte_carlo))) == (6, 1, 6)


def test_what_lambda_does():
    _, without, with_traces, _ = played(2, "stays 0", "0.035")
    assert values(without).max() == values(with_traces).max() == 0.1
    assert (values(without)[0][RIGHT], round(values(with_traces)[0][RIGHT], 3)) == (0, 0.035)


def test_kinds_of_trace():
    _, accumulating, replacing, _ = played(3, "0.070 against 0.035")
    assert np.round(values(accumulating)[0], 3)[[UP, RIGHT]].tolist() == [0.070, 0.035]
    assert (np.argmax(values(replacing)[0]), values(replacing)[0][UP]) == (RIGHT, 0)


def test_the_corner():
    run, hider, optimist, (episodes, _) = played(4, "step 600", "3,000")
    assert (run.step, hider.totals[1], episodes[0][2]) == (600, 0, "trap")
    assert optimist.totals[1] > 0
    hider.advance(3000)
    assert hider.totals[1] == 0


def greedy_path(side):
    path = [side.world.starts[0]]
    while side.world.acts_in[path[-1]] and len(path) < 50:
        path.append(side.world.table[path[-1]][int(np.argmax(values(side)[path[-1]]))][0])
    return len(path) - 1, min(path) // side.world.cols


def test_the_cliff():
    _, sarsa, q_learning, episodes = played(5, "13 steps", "17 steps", "−22", "−47")
    assert (greedy_path(sarsa), greedy_path(q_learning)) == ((17, 0), (13, 2))
    assert [round(np.mean([earned for _, earned, _ in log[-100:]])) for log in episodes] == [-22, -47]


def test_planning():
    _, plain, planner, episodes = played(6, "45 times against 2", "18 steps")
    assert (planner.totals[1], plain.totals[1], episodes[1][2][0]) == (45, 2, 18)
    assert np.count_nonzero(values(plain).max(axis=1)) == 2


def test_two_planners():
    run, policy, value, _ = played(7, "44 sweeps against 182", "0.745")
    assert (value.sweeps, value.agent.converged, policy.agent.converged) == (44, True, False)
    while not policy.agent.converged:
        run.forward()
    assert policy.sweeps == 182
    np.testing.assert_allclose(policy.tables()["V"], value.tables()["V"], atol=1e-8)
    assert round(value.tables()["V"][8], 3) == 0.745


def test_explore_or_exploit():
    _, greedy, thompson, _ = played(8, "best arm, 3, lost its first pull")
    assert [greedy.tables()[name][0, 2] for name in ("pulls", "wins")] == [1, 0]
    growth = [side.regret - side.log.sample(400).total[-1] for side in (greedy, thompson)]
    assert growth[0] == pytest.approx(20) and growth[1] < 2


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
    run = lesson.start()
    assert (lesson.speed, lesson.panels, lesson.answer) == (20, ["tables"], "42")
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
