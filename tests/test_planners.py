from random import Random

import numpy as np
import pytest
from support import command, converge, make_run, read_csv

from training.analysis.exact import ExactError, ExactTarget, exact_values
from training.engine.jobs import finish
from training.students.loading import agent_named
from worlds.errors import InputError
from worlds.grid import Rules, World
from worlds.mapfile import load_world

PLANNERS = ["value-iteration", "policy-iteration"]
KNOWN = [
    ("maze", 0.9, 0.59049),
    ("cliff", 1, -13),
    ("cliff-walking", 0.9, -7.458134),
    ("windy", 1, -15),
    ("dyna-maze", 0.95, 0.95**13),
    ("frozen-lake", 0.99, 0.542026),
    ("frozen-lake-8x8", 0.99, 0.414640),
    ("four-by-three", 1, 0.745308),
]


@pytest.mark.parametrize("planner", PLANNERS)
@pytest.mark.parametrize(("world", "gamma", "value"), KNOWN)
def test_known_values(tmp_path, planner, world, gamma, value):
    assert command("solve", "--agent", planner, "--world", world, "--gamma", gamma, "--out", tmp_path) == 0
    start = tuple(map(str, load_world(world).place(load_world(world).starts[-1])))
    rows = {(row["row"], row["col"]): row for row in read_csv(tmp_path / "v.csv")}
    assert float(rows[start]["value"]) == pytest.approx(value, abs=1e-6)
    assert list(rows) == [(row["row"], row["col"]) for row in read_csv(tmp_path / "q.csv")]


@pytest.mark.parametrize("planner", PLANNERS)
def test_ties_share_the_policy_and_the_agent_walks_it(planner):
    run = make_run(planner)
    loop = converge(run)
    assert loop.tables().policy[0].tolist() == [0, 0.5, 0.5, 0]
    planned = run.step
    run.forward(last_episode=loop.finished + 1, seconds=5)
    assert (run.step - planned, loop.walk.last_move[1]) == (6, 10)


def random_world(random):
    rows, cols = random.randint(2, 6), random.randint(2, 6)
    grid = [[random.choice([*"......#XHCS", 2.0]) for _ in range(cols)] for _ in range(rows)]
    grid[0][0], grid[-1][-1] = "S", "G"
    wind = tuple(random.randint(-1, 1) for _ in range(cols)) if random.random() < 0.3 else ()
    return World(tuple(map(tuple, grid)), Rules(random.choice([0, -0.1]), slip=random.choice([0, 0.3, 1]), wind=wind))


@pytest.mark.parametrize("seed", range(40))
def test_the_planners_agree_and_satisfy_bellmans_equation(seed):
    random = Random(seed)
    world, gamma = random_world(random), random.choice([0.5, 0.9, 0.98])
    by_value, by_policy = (converge(make_run(name, world, settings={"gamma": gamma})).tables().V for name in PLANNERS)
    np.testing.assert_allclose(by_value, by_policy, atol=1e-7)
    for s in world.states:
        Q = [
            sum(p * (r + gamma * by_value[to] * (not end)) for p, to, r, end in world.outcomes(s, a)) for a in range(4)
        ]
        assert by_value[s] == pytest.approx(max(Q), abs=1e-8)


@pytest.mark.parametrize("planner", PLANNERS)
def test_at_gamma_1_never_ending_beats_a_certain_trap(planner):
    assert converge(make_run(planner, "S.X", settings={"gamma": 1})).tables().V[0] == pytest.approx(0)


@pytest.mark.parametrize("planner", PLANNERS)
@pytest.mark.parametrize(
    ("text", "cause"),
    [("step_reward: -1\nSG#..", "(0,3), (0,4) have no bound"), ("step_reward: 1\nS.G", "(0,0), (0,1) have no bound")],
)
def test_values_without_bound_are_refused_by_name(tmp_path, capsys, planner, text, cause):
    (path := tmp_path / "map.txt").write_text(text)
    assert command("solve", "--agent", planner, "--world", path, "--gamma", 1, "--out", tmp_path / "out") == 2
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.glob("out/*"))
    with pytest.raises(InputError, match="no bound"):
        finish(exact_values(load_world(path), 1, 0.1))


def test_sweeps_are_synchronous_and_a_backup_shows_its_sum():
    run = make_run("value-iteration", "slip: 0.2\nG.S", steps=2)
    assert run.loop.tables().V.tolist() == pytest.approx([0, 0.8, 0])
    finish(run.seek(4))
    backup = run.records[0].numbers("outcomes")
    terms = [p * (r + 0.9 * v) for arrow, p, _, r, v in backup["outcomes"] if arrow == "←"]
    assert sum(terms) == pytest.approx(backup["values"][3]) == pytest.approx(0.8 * 0.9 * 0.8)


@pytest.mark.parametrize(("agent", "epsilon"), [("q-learning", 0), ("expected-sarsa", 0.3)])
def test_a_learner_converges_on_the_reference_that_it_is_given(agent, epsilon):
    run = make_run(agent, "step_reward: -1\n....\nSCCG", settings={"alpha": 1, "epsilon": 0.3}, steps=50_000)
    side = run.loop
    question = ExactTarget.of(side.world, type(side.agent), side.agent.current_settings())
    assert question.epsilon == epsilon
    truth = ExactError(side, question, finish(exact_values(side.world, question.gamma, question.epsilon)), run.step)
    run.observers.append(truth)
    finish(run.catch_up(truth, ""))
    assert truth.points[0][1] > 10
    assert truth.points[-1][1] < 1e-3
    assert not truth.wrong_cells(side.values()).any()
    assert truth.wrong_cells(agent_named(agent).start(side.world, 0).values()).sum() == len(side.world.states)
