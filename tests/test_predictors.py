from collections import Counter
from random import Random

import numpy as np
import pytest
from random_worlds import random_text, random_world
from replay_prediction import RULES, replay
from support import PROJECT, RIGHT, command, make_run, read_csv, values

from agents.predictors.base import Predictor
from agents.registry import ALGORITHMS, names_of
from training.engine.jobs import finish
from worlds.catalogue import BUILT_IN, load_world

CASES = [(agent, {}) for agent in names_of(Predictor)]
CASES += [("td-lambda", {"trace": "replacing"}), ("mc-prediction", {"visits": "first"})]


def assert_replay_agrees(folder, world, agent, wanted, steps):
    settings = {"trace": "accumulating", "visits": "every", "n": 3, "initial-v": 0.2} | wanted
    own = ALGORITHMS[agent].read_settings({})
    flags = [f"--{name}={value}" for name, value in settings.items() if name in own]
    assert (
        command("train", "--world", world, "--agent", agent, *flags, "--steps", steps, "--log-steps", "--out", folder)
        == 0
    )
    table = read_csv(folder / "v.csv")
    rules = {{"lambda": "lam", "initial-v": "initial_v"}.get(name, name): value for name, value in settings.items()}
    expected = replay(agent, read_csv(folder / "steps.csv"), table, **rules)
    np.testing.assert_allclose([float(row["value"]) for row in table], expected, rtol=0, atol=1e-9)
    return expected


def test_every_predictor_has_its_replay():
    assert set(names_of(Predictor)) == set(RULES)


@pytest.mark.parametrize("world", BUILT_IN)
@pytest.mark.parametrize("agent", RULES)
def test_an_independent_replay_gives_the_values_on_every_built_in_world(tmp_path, world, agent):
    settings = {"alpha": 0.13, "gamma": 0.95, "lambda": 0.7, "max-steps": 8}
    assert np.ptp(assert_replay_agrees(tmp_path, world, agent, settings, 61)) > 0


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("agent", "extra"), CASES)
def test_an_independent_replay_gives_the_values_on_random_worlds(tmp_path, seed, agent, extra):
    """The replay of true online TD(λ) is the online λ-return algorithm, so this holds that identity too."""
    random, world = Random(seed), tmp_path / "world.txt"
    world.write_text(random_text(seed))
    settings = {"alpha": random.uniform(0.05, 0.3), "gamma": random.choice([1, 0.9]), "lambda": random.random()}
    assert_replay_agrees(tmp_path / "out", world, agent, settings | extra | {"max-steps": 20}, 150)


def after(agent, world, seed, settings):
    return values(make_run(agent, world, seed, {"initial-v": 0.3, "alpha": 0.2} | settings, steps=400).loop)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(
    ("agent", "settings"),
    [("td-lambda", {"lambda": 0}), ("true-online-td-lambda", {"lambda": 0}), ("n-step-td", {"n": 1})],
)
def test_with_no_reach_each_is_td(seed, agent, settings):
    world, shared = random_world(seed), {"max-steps": 15}
    expected = after("td", world, seed, shared)
    assert np.ptp(expected) > 0.01
    np.testing.assert_allclose(after(agent, world, seed, shared | settings), expected, atol=1e-12)


@pytest.mark.parametrize("seed", range(10))
def test_the_lambda_return_at_1_is_monte_carlo(seed):
    world = random_world(seed)
    expected = after("mc-prediction", world, seed, {})
    assert np.ptp(expected) > 0.01
    np.testing.assert_allclose(after("lambda-return", world, seed, {"lambda": 1}), expected, atol=1e-12)


def test_a_worked_case_of_td_lambda():
    run = make_run("td-lambda", "S..G", settings={"alpha": 0.5, "gamma": 0.9, "lambda": 0.8})
    for _ in range(3):
        finish(run.drive(RIGHT))
    assert values(run.loop)[:3] == pytest.approx([0.5 * 0.72**2, 0.5 * 0.72, 0.5])


@pytest.mark.parametrize("agent", RULES)
def test_each_finds_the_values_of_the_random_walk(agent):
    run = make_run(agent, "random-walk", settings={"alpha": 0.002, "initial-v": 0.5}, steps=40_000)
    world = run.loop.world
    assert values(run.loop)[world.states] == pytest.approx(np.arange(1, 6) / 6, abs=0.06)


def test_actions_are_drawn_in_the_shares_of_the_policy(tmp_path):
    (tmp_path / "world.txt").write_text("SG")
    (tmp_path / "policy.csv").write_text("row,col,up,down,right,left\n0,0,0.5,0,0.2,0.3\n")
    words = "--world", tmp_path / "world.txt", "--policy", tmp_path / "policy.csv", "--out", tmp_path / "out"
    assert command("train", "--agent", "td", "--steps", 5000, "--log-steps", *words) == 0
    taken = Counter(row["action"] for row in read_csv(tmp_path / "out" / "steps.csv"))
    assert taken == pytest.approx({"up": 2500, "right": 1000, "left": 1500}, abs=140)


def test_the_optimal_policy_walks_the_shortest_way():
    run = make_run(
        "td", load_world("cliff-walking"), settings={"policy": "optimal", "gamma": 1, "alpha": 1}, steps=13 * 13
    )
    assert values(run.loop)[run.loop.world.starts[0]] == -13


def test_a_check_against_a_predictor_is_refused_with_its_reason(capsys):
    assert command("check", PROJECT / "examples" / "pandas_agent.py", "--against", "td") == 2
    assert "one Q table, which td does not" in capsys.readouterr().err
