import numpy as np
import pytest
from random_worlds import random_world
from support import command, converge, make_run, read_csv

from agents.policies import chances_of
from training.formats.policyfile import policy_rows, read_policy
from training.formats.results import write_csv
from worlds.catalogue import load_world, parse_world
from worlds.errors import InputError

CORRIDOR = parse_world("S.G")
CLEAN = "row,col,up,down,right,left\n0,0,0,0,1,0\n0,1,0,0,0.75,0.25\n"


def evaluated(world, **settings):
    return np.array(converge(make_run("policy-evaluation", world, settings=settings)).agent.V)


def test_the_uniform_policy_on_the_books_first_gridworld():
    assert evaluated("jump-grid")[:5] == pytest.approx([3.3090, 8.7893, 4.4276, 5.3224, 1.4922], abs=5e-5)


def test_figure_4_1_after_three_sweeps_and_at_last(tmp_path):
    assert (
        command("train", "--agent", "policy-evaluation", "--world", "small-grid", "--episodes", 3, "--out", tmp_path)
        == 0
    )
    top = [float(row["value"]) for row in read_csv(tmp_path / "v.csv") if row["row"] == "0"]
    assert top == [-2.4375, -2.9375, -3]
    assert evaluated("small-grid")[:3] == pytest.approx([-14, -20, -22], abs=1e-8)


@pytest.mark.parametrize(("sweep", "sweeps"), [("two-array", 173), ("in-place", 114)])
def test_sweeping_in_place_is_quicker(capsys, sweep, sweeps):
    assert (
        command("solve", "--agent", "policy-evaluation", "--world", "small-grid", "--tolerance", 1e-4, "--sweep", sweep)
        == 0
    )
    assert f"{sweeps} sweeps" in capsys.readouterr().out


def test_sticking_on_20_in_blackjack():
    world = load_world("blackjack")
    policy = {
        world.label(s): {"stick" if world.label(s).split()[1] in ("20", "21") else "hit": 1} for s in world.states
    }
    found = dict(zip(map(world.label, world.states), evaluated(world, policy=policy)))
    assert [found[name] for name in ("hard 20 v 10", "hard 12 v A")] == pytest.approx([0.434958, -0.640166], abs=1e-6)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("sweep", ["two-array", "in-place"])
def test_evaluation_solves_the_bellman_equation(seed, sweep):
    world, random = random_world(seed), np.random.default_rng(seed)
    P, R, policy = np.zeros((world.size, world.size)), np.zeros(world.size), {}
    for s in world.states:
        chances = dict(zip(world.actions_of(s), random.dirichlet(np.ones(len(world.actions_of(s))))))
        policy[world.label(s)] = {world.actions[a]: chance for a, chance in chances.items()}
        for a, chance in chances.items():
            for outcome in world.row(s, a):
                R[s] += chance * outcome.chance * outcome.reward
                P[s, outcome.to] += chance * outcome.chance * (not outcome.terminal)
    found = evaluated(world, policy=policy, gamma=0.9, sweep=sweep)
    np.testing.assert_allclose(found, np.linalg.solve(np.eye(world.size) - 0.9 * P, R)[world.states], atol=1e-8)


def test_a_policy_that_never_ends_has_no_value_without_discount():
    settings = {"policy": {"(0,0)": {"left": 1}}, "gamma": 1}
    run = make_run("policy-evaluation", "step_reward: -1\nS.G", settings=settings)
    run.forward()
    assert "the values of (0,0) have no bound" in run.loop.halted


def chances_in(tmp_path, content, world=CORRIDOR):
    path = tmp_path / "policy.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return chances_of(world, read_policy(path, world), 0.9).T.tolist()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", ";").replace(".", ","),
        "My policy\n\nRow, Col, Right, Left\n0, 1, 75%, 1/4\n0, 0, 1,\n,,,\n",
        "```\nrow,col,right,left,Remarks\n0.0,0.0,1,0,the start\n0.0,1.0,0.75,0.25,\n```",
        "row,col,→,←\n0,0,1\n0,1,.75,.25\n0,2,,\n",
    ],
)
def test_a_policy_as_people_save_it_reads_like_a_clean_one(tmp_path, content):
    assert chances_in(tmp_path, content) == [[0, 0, 1, 0], [0, 0, 0.75, 0.25]]


def test_typed_thirds_are_thirds(tmp_path):
    found = chances_in(tmp_path, CLEAN.replace("0,0,0.75,0.25", "0.33,0.33,0.33,0"))
    assert found[1] == pytest.approx([1 / 3, 1 / 3, 1 / 3, 0])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.75", "0.5", r"line 3: the chances of \(0,1\) add up to 0.75"),
        ("0.75", "-2", "line 3: the chance of right must be from 0 to 1"),
        ("0,1,0,0,0.75", "0,0,0,0,0.75", r"line 3: \(0,0\) is on line 2 already"),
        ("0,1,0,0,0.75", "4,1,0,0,0.75", "line 3: "),
        ("0,1,0,0,0.75,0.25\n", "", r"no row for \(0,1\)"),
        ("right", "rihgt", "line 1: there is no action called rihgt"),
        ("0.75,0.25", "0,75,0,25", "line 3: it has more cells than the header"),
        ("row,col", "y,x", "needs a header such as row,col,up"),
    ],
)
def test_a_bad_policy_is_told_its_line_and_cause(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        chances_in(tmp_path, CLEAN.replace(old, new))


@pytest.mark.parametrize("name", ["windy", "gambler", "maximization-bias"])
def test_a_saved_policy_reads_back(tmp_path, name):
    world = load_world(name)
    chances = chances_of(world, "optimal", 0.9)
    write_csv(tmp_path / "saved.csv", policy_rows(world, world.by_state(chances)))
    np.testing.assert_allclose(
        chances_in(tmp_path, (tmp_path / "saved.csv").read_bytes(), world), chances.T, atol=1e-15
    )


def test_a_saved_run_does_not_need_its_policy_file(tmp_path):
    (tmp_path / "world.txt").write_text("S.G")
    (tmp_path / "policy.csv").write_text(CLEAN)
    start = "train", "--agent", "td-lambda", "--world", tmp_path / "world.txt", "--policy", tmp_path / "policy.csv"
    assert command(*start, "--steps", 20, "--out", tmp_path / "short") == 0
    assert command(*start, "--steps", 50, "--save", tmp_path / "run.tracemaze") == 0
    (tmp_path / "policy.csv").unlink()
    assert command("export", tmp_path / "run.tracemaze", "--step", 20, "--out", tmp_path / "again") == 0
    assert read_csv(tmp_path / "again" / "v.csv") == read_csv(tmp_path / "short" / "v.csv")
