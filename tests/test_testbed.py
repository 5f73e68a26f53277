"""The book's bandits: the testbed, and the strategies of chapter 2."""

from math import exp, log, sqrt

import numpy as np
import pytest
from support import command, make_run, read_csv

from agents.bandits.softmax import softmax
from agents.facts import Pull, Reason
from agents.registry import ALGORITHMS
from training.analysis import bandit_runs
from training.analysis.bandit_runs import play_bandit, play_batch
from training.engine.breakpoints import Breakpoint
from training.engine.jobs import finish
from training.engine.loop import FOREVER
from training.engine.setup import AgentSpec
from training.students.loading import agent_named
from worlds.slots import Slots
from worlds.testbed import NormalArms

SETUPS = [
    ("action-value", {"epsilon": 0.3}),
    ("action-value", {"epsilon": 0, "initial-q": 5, "step-size": "constant", "alpha": 0.2}),
    ("ucb-c", {"c": 1.5}),
    ("gradient", {"alpha": 0.4}),
    ("gradient", {"alpha": 0.2, "baseline": "no"}),
]


def taught(name, settings, *pulls):
    strategy = ALGORITHMS[name](2, settings)
    for arm, r in pulls:
        strategy.learn(np.array([arm]), np.array([r]))
    return strategy


def test_an_average_forgets_its_start_and_a_constant_step_does_not():
    pulls = (0, 1.0), (0, 4.0)
    assert taught("action-value", {"initial-q": 5.0}, *pulls).Q.tolist() == [[2.5, 5]]
    constant = {"initial-q": 5.0, "step-size": "constant", "alpha": 0.5}
    assert taught("action-value", constant, *pulls).Q.tolist() == [[3.5, 5]]


def test_ucb_tries_each_arm_and_then_weighs_doubt_by_c():
    assert taught("ucb-c", {"c": 0.0}, (0, 100.0)).choose() == [1]
    # At t = 6 the scores are 1 + c√(ln 6 / 4) and c√(ln 6), which are equal at c = 1.494.
    pulls = [*[(0, 1.0)] * 4, (1, 0.0)]
    assert [taught("ucb-c", {"c": c}, *pulls).choose()[0] for c in (1.49, 1.5)] == [0, 1]


def test_the_baseline_is_the_first_reward_and_then_the_mean_of_the_earlier_ones():
    assert taught("gradient", {"alpha": 0.5}, (0, 4.0)).H.tolist() == [[0, 0]]
    assert taught("gradient", {"alpha": 0.5}, (0, 4.0), (1, 6.0)).H.tolist() == [[-0.5, 0.5]]
    without = taught("gradient", {"alpha": 0.5, "baseline": "no"}, (0, 4.0))
    assert (without.H.tolist(), without.pi[0, 0]) == ([[1, -1]], pytest.approx(1 / (1 + exp(-2))))


def test_softmax_is_exact_to_rounding_and_takes_any_size():
    values = np.random.RandomState(0).uniform(-30, 30, (200, 10))
    assert np.allclose(softmax(values), np.exp(values) / np.exp(values).sum(axis=1, keepdims=True), 1e-13, 0)
    assert softmax(np.array([[1e12, -1e12]]))[0] == pytest.approx([1, 0])


def replayed(name, settings, world, seed, steps):
    """By the book's rules, in plain Python: the final estimates, and the regret."""
    choices, payouts, arms = np.random.RandomState([seed, 1]), np.random.RandomState([seed, 2]), range(10)
    true = [world.mean + payouts.standard_normal() for _ in arms]
    Q, n, rewards, regret = [settings.get("initial-q", 0)] * 10, [0] * 10, [], 0
    for t in range(1, steps + 1):
        if name == "gradient":
            pi = [exp(h) / sum(map(exp, Q)) for h in Q]
            luck = choices.random_sample()
            a = next(b for b in arms if sum(pi[: b + 1]) > luck)
        else:
            if name == "ucb-c":
                scores = [Q[b] + settings["c"] * sqrt(log(t) / n[b]) if n[b] else 1e99 for b in arms]
            else:
                scores = [0] * 10 if choices.random_sample() < settings["epsilon"] else Q
            tied = [b for b in arms if scores[b] == max(scores)]
            a = tied[int(choices.random_sample() * len(tied))]
        r = true[a] + payouts.standard_normal()
        n[a] += 1
        regret += max(true) - true[a]
        if name == "gradient":
            baseline = np.mean(rewards or [r]) if settings["baseline"] == "yes" else 0
            Q = [Q[b] + settings["alpha"] * (r - baseline) * ((b == a) - pi[b]) for b in arms]
        else:
            Q[a] += (r - Q[a]) * (settings["alpha"] if settings.get("step-size") == "constant" else 1 / n[a])
        rewards.append(r)
        true = [mean + world.drift * payouts.standard_normal() for mean in true] if world.drift else true
    return Q, regret


@pytest.mark.parametrize("world", [NormalArms(), NormalArms(4.0, 0.1)], ids=["still", "drifting"])
@pytest.mark.parametrize(("name", "settings"), SETUPS)
def test_a_run_matches_an_independent_replay(name, settings, world):
    loop = make_run(name, world, 7, settings, steps=150).loop
    estimates, regret = replayed(name, loop.agent.current_settings(), world, 7, 150)
    assert (loop.tables().estimate.array[0], loop.regret) == (pytest.approx(estimates), pytest.approx(regret))


@pytest.mark.parametrize("world", [NormalArms(1.0, 0.1), Slots((0.2, 0.5, 0.7))], ids=["testbed", "slots"])
@pytest.mark.parametrize(("name", "settings"), SETUPS)
def test_a_run_among_many_is_to_the_bit_the_run_that_its_seed_gives_alone(monkeypatch, name, settings, world):
    monkeypatch.setattr(bandit_runs, "PULLS_AHEAD", 7)
    rewards, lost = np.array(list(play_batch(agent_named(name, settings), world, 40, range(5, 9)))).transpose(1, 2, 0)
    for index in (0, 3):
        loop, alone = make_run(name, world, 5 + index, settings).loop, []
        loop.advance(40, FOREVER, lambda _, alone=alone: lambda step: alone.append(step.r))
        assert (alone, loop.regret) == (rewards[index].tolist(), lost[index].cumsum()[-1])


def test_the_tutorials_strategies_meet_the_same_testbeds():
    losses = [lost[2] for _, lost in play_batch(agent_named("ucb1"), NormalArms(), 20, range(5, 9))]
    true = make_run("gradient", NormalArms(), 7).loop.tables()["true"][0]
    assert len(set(losses)) > 2 and set(losses) <= set(true.max() - true)


# The book's figures. The references come from a separate program, and four standard errors are allowed.

RUNS = 250


def curves_of(name, mean=0.0, **settings):
    spec = agent_named(name, {key.replace("_", "-"): value for key, value in settings.items()})
    return finish(play_bandit(spec, NormalArms(mean), 1000, RUNS, 1))


def reward(mean, deviation=0.6):
    return pytest.approx(mean, abs=4 * deviation / sqrt(RUNS))


def share(mean):
    return pytest.approx(mean, abs=4 * sqrt(mean * (1 - mean) / RUNS))


@pytest.mark.parametrize(("epsilon", "paid", "best"), [(0, 1.04, 0.36), (0.01, 1.34, 0.61), (0.1, 1.35, 0.79)])
def test_figure_2_2(epsilon, paid, best):
    curves = curves_of("action-value", epsilon=epsilon)
    assert (curves.mean_reward[-100:].mean(), curves.best_arm_share[-100:].mean()) == (reward(paid), share(best))


def test_figure_2_3():
    optimist = curves_of("action-value", step_size="constant", epsilon=0, initial_q=5).best_arm_share
    assert (optimist[-100:].mean(), optimist[10], optimist[:10].mean()) == (share(0.86), share(0.42), share(0.1))
    assert curves_of("action-value", step_size="constant").best_arm_share[-100:].mean() == share(0.76)


def test_figure_2_4():
    paid = curves_of("ucb-c").mean_reward
    assert (paid[-100:].mean(), paid[10], paid[:30].argmax()) == (reward(1.48), reward(1.08, 1.3), 10)


@pytest.mark.parametrize(
    ("alpha", "baseline", "best"), [(0.1, "yes", 0.85), (0.1, "no", 0.49), (0.4, "yes", 0.72), (0.4, "no", 0.27)]
)
def test_figure_2_5(alpha, baseline, best):
    assert curves_of("gradient", 4.0, alpha=alpha, baseline=baseline).best_arm_share[-100:].mean() == share(best)


@pytest.mark.parametrize(
    ("name", "settings", "peak"),
    [
        ("action-value", {"epsilon": 1 / 16}, 1.34),
        ("gradient", {"alpha": 1 / 4}, 1.40),
        ("ucb-c", {"c": 1}, 1.48),
        ("action-value", {"epsilon": 0, "step_size": "constant", "initial_q": 1}, 1.46),
    ],
)
def test_figure_2_6(name, settings, peak):
    assert curves_of(name, **settings).mean_reward.mean() == reward(peak)


# Breakpoints and commands


def test_breakpoints_stop_on_exploring_and_on_a_new_favourite():
    def first(kind):
        run = make_run("action-value", NormalArms(), steps=3)
        assert kind in run.setup.breakpoint_kinds
        run.loop.advance(500, FOREVER, Breakpoint(kind).watcher)
        return run.loop.step

    run, explored, changed = make_run("action-value", NormalArms(), steps=3), [], []
    while not (explored and changed):
        before = run.loop.agent.Q.argmax()
        run.recorded_step()
        if run.records[0].first(Pull).reason == Reason.EXPLORED:
            assert run.records[0].latest["coin"].numbers["coin"] < 0.1
            explored.append(run.step)
        if run.loop.agent.Q.argmax() != before:
            changed.append(run.step)
    assert (first("explore"), first("favourites")) == (explored[0], changed[0])


def test_bandit_has_a_column_for_each_varied_setting(tmp_path):
    words = "bandit --arms testbed --arm-mean -50 --steps 2 --runs 20 --vary initial-q=0,5 --vary c=1,1.0,2"
    assert command(*words.split(), "--out", tmp_path) == 0
    rows = read_csv(tmp_path / "bandit.csv")
    assert list(rows[0]) == ["agent", "initial_q", "c", "step", "mean_reward", "regret", "best_arm_share"]
    assert [",".join(list(row.values())[:3]) for row in rows[::2]] == [
        "action-value,0.0,", "action-value,5.0,", "ucb-c,,1.0", "ucb-c,,2.0", "gradient,,",
    ]  # fmt: skip
    assert all(float(row["mean_reward"]) == pytest.approx(-50, abs=2) for row in rows)
    assert command("train", "--arms", "testbed", "--steps", 1, "--out", tmp_path) == 0
    assert [path.name for path in tmp_path.iterdir()] == ["arms.csv"]


@pytest.mark.parametrize(("agent", "columns"), [("ucb-c", ["q"]), ("gradient", ["pi", "h"]), ("ucb", ["wins", "mean"])])
def test_arms_csv_of_a_resumed_run(tmp_path, agent, columns):
    saved = tmp_path / "run.tracemaze"
    assert command("train", "--arms", "testbed", "--drift", 0.1, "--agent", agent, "--steps", 20, "--save", saved) == 0
    assert command("train", "--resume", saved, "--steps", 20, "--out", tmp_path / "out") == 0
    rows = read_csv(tmp_path / "out" / "arms.csv")
    assert list(rows[0]) == ["arm", "true_mean", "pulls", *columns]
    tables = make_run(agent, NormalArms(drift=0.1), steps=40).loop.tables()
    assert [float(row["true_mean"]) for row in rows] == tables["true"][0].tolist()
    assert [float(row[columns[-1]]) for row in rows] == tables.estimate.array[0].tolist()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("bandit --arms testbed --agent thompson", "thompson counts wins and losses"),
        ("train --arms testbed --agent thompson", "thompson counts wins and losses"),
        ("train --drift 0.1", "--drift needs --arms testbed"),
        ("bandit --arms testbed --drift -1", "drift must be a number from 0"),
        ("bandit --arms testbed --arm-mean nan", "arm-mean must be a number"),
        ("bandit --agent ucb-c --vary epsilon=0,1", "ucb-c has no setting epsilon"),
        ("bandit --agent ucb-c --c 1 --vary c=0,1", "Vary a setting once"),
        ("bandit --agent ucb-c --steps 1000000 --vary c=1,2,3,4,5,6,7,8,9", "9 curves"),
    ],
)
def test_bad_input(capsys, words, cause):
    assert command(*words.split()) == 2
    assert cause in capsys.readouterr().err


def test_another_strategy_keeps_only_the_settings_that_it_allows():
    arms = NormalArms(0.0, 0.0)
    spec = AgentSpec.of(ALGORITHMS["gradient"], {"alpha": 4}, arms)
    assert spec.switched_to(ALGORITHMS["action-value"], arms).settings["alpha"] == 0.1
