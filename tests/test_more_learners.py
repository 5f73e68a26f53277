"""Dyna-Q+, prioritized sweeping, actor–critic, and the settings that vary the other learners."""

import math
from collections import Counter, defaultdict
from statistics import mean, median

import numpy as np
import pytest
from replay import state_in
from replay_more import REPLAYS, Log
from support import DOWN, LEARNERS, LEFT, RIGHT, UP, command, make_run, read_csv, values

from agents.learners.softmax import exp, softmax
from agents.registry import ALGORITHMS
from agents.settings import EXPLORE, STEP_SIZE
from training.analysis.exact import ExactTarget
from training.analysis.provenance import Provenance
from training.engine.breakpoints import Breakpoint
from training.engine.jobs import finish
from training.engine.sheets import Policy, Queue
from worlds.catalogue import load_world
from worlds.editing import resize

EXPLORERS = [name for name in LEARNERS if EXPLORE in ALGORITHMS[name].settings]
AVERAGERS = [name for name in LEARNERS if STEP_SIZE in ALGORITHMS[name].settings]


def driven(agent, world, settings, *actions):
    run = make_run(agent, world, settings=settings)
    for action in actions:
        finish(run.drive(action))
    return run


def sheet_of(run, kind):
    return next(sheet for sheet in run.loop.tables().sheets if isinstance(sheet, kind))


def trained(folder, agent, world, settings, steps=150):
    flags = [f"--{name}={value}" for name, value in settings.items() if name in ALGORITHMS[agent].read_settings({})]
    assert (
        command("train", "--agent", agent, "--world", world, "--steps", steps, "--log-steps", "--out", folder, *flags)
        == 0
    )
    return read_csv(folder / "steps.csv")


def test_dyna_q_plus_by_hand():
    settings = {"alpha": 1, "gamma": 0, "kappa": 0.5, "planning-steps": 200}
    agent = driven("dyna-q-plus", "S...G", settings, RIGHT, RIGHT, RIGHT, RIGHT).loop.agent
    assert agent.Q[0] == [0.5 * 2, 0.5 * 2, 0.5 * math.sqrt(3), 0.5 * 2]
    assert agent.Q[3][RIGHT] == 1
    assert agent.model[0, UP][2:5] == (0, 0, False)
    assert agent.updates == 4 + 800


def test_dyna_q_plus_is_not_halted_for_values_that_its_bonus_explains():
    loop = make_run("dyna-q-plus", "maze", settings={"kappa": 1, "alpha": 1}, steps=2100).loop
    assert values(loop).max() > 10 and not loop.halted


def test_prioritized_sweeping_by_hand():
    run = driven("prioritized-sweeping", "S..G", {"alpha": 0.5, "planning-steps": 2}, RIGHT, RIGHT, RIGHT)
    assert values(run.loop)[:3, RIGHT].tolist() == [0, 0.5 * 0.9 * 0.5, 0.5]
    assert sheet_of(run, Queue).highest == [(0, RIGHT, pytest.approx(0.9 * 0.225))]
    assert run.loop.agent.updates == 2
    finish(run.change_map(resize(run.loop.world, 2, 5)))
    assert [entry[:2] for entry in sheet_of(run, Queue).highest] == [(0, RIGHT)]


def test_actor_critic_by_hand():
    settings = {"alpha": 0.5, "actor-alpha": 0.2, "gamma": 0.9, "lambda": 0.5}
    run = driven("actor-critic", "S.G", settings, RIGHT, RIGHT)
    agent, gradient = run.loop.agent, np.array([-0.25, -0.25, 0.75, -0.25])
    assert agent.V[:2] == pytest.approx([0.5 * 0.45, 0.5])
    assert np.array(agent.H[:2]) == pytest.approx(0.2 * np.outer([0.45, 0.9], gradient))
    assert agent.EH[1, LEFT] == pytest.approx(0.45 * 0.9 * -0.25)
    assert sheet_of(run, Policy).chances(1)[RIGHT] == pytest.approx(1 / (1 + 3 * math.exp(-0.18)))
    assert run.loop.tables().best([0]).tolist() == [[False, False, True, False]]


def test_why_follows_a_preference_from_0_with_the_actors_own_trace():
    run = make_run("actor-critic", "S.G", settings={"initial-v": 0.5})
    finish(run.drive(RIGHT))
    history = Provenance(run.loop, run.loop.agent.tables[2], (0, 0), DOWN)
    finish(run.observe(history, ""))
    assert [(update.before, update.after) for update in history.updates] == [(0, pytest.approx(0.1 * -0.05 * -0.25))]
    assert history.traces == [(1, pytest.approx(0.81 * -0.25))]


@pytest.mark.parametrize("world", ["maze", "frozen-lake", "exit-grid", "jump-grid", "maximization-bias", "gambler"])
@pytest.mark.parametrize("agent", REPLAYS)
def test_an_independent_replay_of_the_step_log_gives_the_tables(tmp_path, agent, world):
    given = {"alpha": 0.3, "gamma": 0.95, "epsilon": 0.3, "lambda": 0.7, "initial-q": 0.2, "initial-v": 0.2}
    given |= {"max-steps": 12, "planning-steps": 3, "kappa": 0.01, "theta": 0.002, "actor-alpha": 0.4}
    rows = trained(tmp_path, agent, world, given)
    log = Log(rows, read_csv(tmp_path / ("h.csv" if agent == "actor-critic" else "q.csv")))
    for name, expected in REPLAYS[agent](log, given).items():
        table = read_csv(tmp_path / f"{name}.csv")
        written = [float(cell) for row in table for cell in list(row.values())[len(state_in(row)) :] if cell]
        np.testing.assert_allclose(written, expected[log.has] if expected.ndim == 2 else expected, atol=1e-9)


@pytest.mark.parametrize(
    ("world", "agent", "steps", "settings", "runs", "reference", "deviation"),
    [
        ("blocking-maze", "dyna-q", 3000, {"planning-steps": 10}, 12, 75, 38),
        ("blocking-maze", "dyna-q-plus", 3000, {"planning-steps": 10, "kappa": 1e-4}, 8, 133, 15),
        ("shortcut-maze", "dyna-q", 6000, {"planning-steps": 50}, 3, 293, 26),
        ("shortcut-maze", "dyna-q-plus", 6000, {"planning-steps": 50}, 3, 365, 8),
    ],
)
def test_figures_8_4_and_8_5(world, agent, steps, settings, runs, reference, deviation):
    totals = [make_run(agent, world, seed, settings | {"alpha": 1}, steps).loop.totals[0] for seed in range(runs)]
    assert mean(totals) == pytest.approx(reference, abs=4 * deviation / math.sqrt(runs))


def updates_until_the_path_is_short(agent, seed):
    loop = make_run(agent, "dyna-maze", seed, {"alpha": 0.5, "gamma": 0.95, "planning-steps": 5}).loop
    while True:
        loop.advance(10**6, loop.finished + 1)
        s = loop.world.starts[0]
        for _ in range(int(1.2 * 14)):
            s, _, terminal = loop.world.table[s][int(np.argmax(loop.agent.Q[s]))]
            if terminal:
                return loop.agent.updates


@pytest.mark.parametrize(("agent", "reference"), [("dyna-q", 5457), ("prioritized-sweeping", 928)])
def test_example_8_4(agent, reference):
    found = median(updates_until_the_path_is_short(agent, seed) for seed in range(41))
    assert found == pytest.approx(reference, rel=0.3)


@pytest.mark.parametrize(("agent", "each"), [("sarsa", 1), ("td", 1), ("actor-critic", 1), ("dyna-q", 21)])
def test_the_count_of_updates_is_right_whenever_it_is_read(agent, each):
    run, seen = make_run(agent, "S.G"), []
    loop = run.loop
    loop.on_episode = lambda *_: seen.append((loop.log.listed.last_steps[-1], loop.agent.updates))
    finish(run.seek(60))
    loop.on_episode = None
    finish(run.seek(30))
    assert seen and loop.agent.updates == 30 * each
    loop.advance(35, watcher=lambda _: lambda step: seen.append((step.number, loop.agent.updates)))
    assert all(updates == step * each for step, updates in seen)


# The settings


def test_our_exp_is_the_systems_but_for_the_last_bits():
    for x in [0, -1e-9, *np.linspace(-30, 0, 301).tolist(), -600]:
        assert exp(x) == pytest.approx(math.exp(x), rel=1e-13, abs=0)
    assert softmax([1e9, -math.inf, 0, 1e9], 1e-300) == softmax([1, -math.inf, 0, 1], 0) == [0.5, 0, 0, 0.5]


@pytest.mark.parametrize("agent", EXPLORERS)
def test_softmax_draws_with_the_chances_that_the_policy_gives(agent):
    learner = ALGORITHMS[agent](1, {"explore": "softmax", "temperature": 0.5})
    learner.Q[0] = row = [0.0, 0.5 * math.log(3), -math.inf, 0.5 * math.log(6)]
    counts = Counter(learner.choose(0) for _ in range(2000))
    assert learner.policy()(row) == pytest.approx([0.1, 0.3, 0, 0.6])
    assert [counts[a] / 2000 for a in range(4)] == pytest.approx([0.1, 0.3, 0, 0.6], abs=0.04)


def test_a_softmax_draw_of_a_worse_action_counts_as_exploring():
    loop = make_run("q-learning", "cliff-walking", settings={"explore": "softmax"}).loop
    assert loop.advance(200, watcher=Breakpoint("explore").watcher)


@pytest.mark.parametrize("agent", EXPLORERS)
def test_epsilon_decays_after_each_episode_down_to_its_least(agent):
    run = make_run(agent, "S...G", settings={"epsilon": 0.8, "epsilon-decay": 0.5, "epsilon-min": 0.15, "max-steps": 2})
    for step, epsilon in [(1, 0.8), (2, 0.4), (4, 0.2), (6, 0.15), (8, 0.15), (3, 0.4)]:
        finish(run.seek(step))
        assert run.loop.agent.policy()([1, 0, 0, 0])[1] == epsilon / 4
        assert run.loop.agent.current_settings()["epsilon"] == 0.8
    finish(run.change_setting("epsilon-decay", 1))
    assert run.loop.agent.epsilon == 0.8


@pytest.mark.parametrize("explore", EXPLORE.choices)
def test_expected_sarsa_averages_over_the_policy_in_force(explore):
    run = make_run(
        "expected-sarsa", "cliff-walking", settings={"explore": explore, "epsilon-decay": 0.7, "max-steps": 9}
    )
    for _ in range(60):
        Q, policy = values(run.loop), sheet_of(run, Policy)
        run.recorded_step()
        s2, numbers = run.loop.last_move[1], run.records[0].latest["delta"].numbers
        assert numbers["next_q"] == pytest.approx(Q[s2] @ policy.chances(s2))


@pytest.mark.parametrize("agent", AVERAGERS)
def test_with_average_steps_each_update_is_its_error_over_its_count(tmp_path, agent):
    rows = trained(tmp_path, agent, "frozen-lake", {"step-size": "average", "initial-q": 0.5, "max-steps": 12})
    counts, Q = Counter(), defaultdict(lambda: 0.5)
    for row in (row for row in rows if row["td_error"]):
        counts[key := (row.get("table", ""), state_in(row), row["action"])] += 1
        Q[key] += float(row["td_error"]) / counts[key]
    assert max(counts.values()) > 3
    for table in {table for table, *_ in counts}:
        for row in read_csv(tmp_path / f"q{table}.csv"):
            for action in ("up", "down", "right", "left"):
                assert float(row[action]) == pytest.approx(Q[table, state_in(row), action])


def test_visits_are_still_counted_after_a_map_is_resized():
    run = driven("q-learning", "..\nSG", {"step-size": "average"}, LEFT, LEFT)
    finish(run.change_map(resize(run.loop.world, 2, 3)))
    finish(run.drive(LEFT))
    assert run.records[0].latest["update"].numbers["alpha"] == 1 / 3


@pytest.mark.parametrize(
    ("agent", "settings", "name"),
    [
        ("sarsa", {"epsilon-decay": 0.9}, "Q*"),
        ("sarsa", {"epsilon-decay": 0.9, "epsilon-min": 0.02}, "best Q at ε = 0.02"),
        ("sarsa", {"epsilon-min": 0.02}, "best Q at ε = 0.1"),
        ("sarsa", {"explore": "softmax"}, "Q*, not softmax's own values"),
        ("q-learning", {"explore": "softmax"}, "Q*"),
        ("actor-critic", {}, "V*"),
    ],
)
def test_the_exact_values_are_those_that_the_learner_is_after(agent, settings, name):
    world, algorithm = load_world("maze"), ALGORITHMS[agent]
    target = ExactTarget.of(world, algorithm, algorithm.read_settings(settings))
    assert target.name == name
    assert finish(target.solve()).values.shape == values(make_run(agent).loop).shape
