from collections import Counter
from itertools import pairwise
from statistics import median

import numpy as np
import pytest
from replay import replay, state_in
from replay_more import REPLAYS
from support import DOWN, LEARNERS, RIGHT, UP, command, make_run, read_csv, values

from agents.registry import ALGORITHMS
from training.analysis.advice import hiding
from training.analysis.frames import capture
from training.engine.breakpoints import at_goal
from training.engine.jobs import finish
from training.engine.run import Run
from training.engine.setup import DEFAULT_SEED, Setup
from training.students.loading import agent_named
from worlds.catalogue import BUILT_IN, load_world

WORKED_CASE = {
    "accumulating": (-0.096190821, -0.06561, -0.081, -0.1, 0.7791456501, 0.81),
    "replacing": (0, -0.06561, -0.081, -0.1, 0, 0.81),
    "replacing-keep": (-0.0531441, -0.06561, -0.081, -0.1, 0.43046721, 0.81),
}


@pytest.mark.parametrize("trace", WORKED_CASE)
def test_the_worked_case(trace):
    run = make_run(settings={"trace": trace})
    for action in (UP, UP, RIGHT, DOWN, RIGHT):
        finish(run.drive(action))
    Q, E = run.loop.agent.Q, run.loop.agent.E
    found = Q[0][UP], Q[0][RIGHT], Q[1][DOWN], Q[5][RIGHT], E.get((0, UP), 0), E[5, RIGHT]
    assert found == pytest.approx(WORKED_CASE[trace], abs=1e-12)


@pytest.mark.parametrize("world", ["cliff", "frozen-lake", "windy"])
@pytest.mark.parametrize(
    ("plain", "special", "settings"),
    [
        ("sarsa", "sarsa-lambda", {"lambda": 0}),
        ("sarsa", "true-online-sarsa-lambda", {"lambda": 0}),
        ("sarsa", "n-step-sarsa", {"n": 1}),
        ("q-learning", "q-lambda", {"lambda": 0}),
        ("q-learning", "dyna-q", {"planning-steps": 0}),
        ("q-learning", "expected-sarsa", {"epsilon": 0}),
    ],
)
def test_identities_on_the_same_steps(world, plain, special, settings):
    shared = {"max-steps": 40, "initial-q": 0.3}
    agents = agent_named(plain, shared), agent_named(special, shared | settings)
    run = Run(Setup(load_world(world), agents, 3, same_moves=True))
    finish(run.replay_to(3000))
    first, second = (values(side) for side in run.loop.sides)
    assert np.ptp(first) > 0.01
    np.testing.assert_allclose(first, second, atol=1e-12)


CASES = [(agent, "accumulating") for agent in LEARNERS if agent not in REPLAYS]
CASES += [(agent, trace) for agent in ("sarsa-lambda", "q-lambda") for trace in ("replacing", "replacing-keep")]


@pytest.mark.parametrize("world", BUILT_IN)
@pytest.mark.parametrize(("agent", "trace"), CASES)
def test_an_independent_replay_of_the_step_log_gives_the_tables(tmp_path, world, agent, trace):
    wanted = {"alpha": 0.13, "gamma": 0.95, "epsilon": 0.3, "lambda": 0.7, "trace": trace, "n": 4, "initial-q": 0.2}
    own = ALGORITHMS[agent].read_settings({})
    settings = wanted | {"max-steps": 12, "planning-steps": 3}
    flags = [f"--{name}={value}" for name, value in settings.items() if name in own]
    steps = 1203 if world in ("maze", "cliff-walking", "four-by-three", "blocking-maze") else 203
    words = ["--agent", agent, "--world", world, "--steps", steps, "--log-steps", "--out", tmp_path]
    assert command("train", *words, *flags) == 0
    rows, table = read_csv(tmp_path / "steps.csv"), read_csv(tmp_path / "q.csv")
    assert [int(row["step"]) for row in rows if row["kind"] == "move"] == list(range(1, steps + 1))
    assert steps < 1000 or any(row["truncated"] == "True" for row in rows)
    last = load_world(world).as_of(steps)
    assert len(table) == len(last.states)
    # A cell that a change has built over is no longer in q.csv.
    gone = {state_in(row, "next_") for row in rows if row["terminated"] == "False"} - {state_in(row) for row in table}
    assert not gone or load_world(world).changes_after
    every_state = table + [table[0] | dict(zip(last.key_names, state)) for state in gone]
    Q, E = replay(agent, rows, every_state, *wanted.values())
    assert (tmp_path / "e.csv").exists() == ("lambda" in own)
    for name, expected in (("q.csv", Q), ("e.csv", E))[: 1 + ("lambda" in own)]:
        written = np.array([[float(row[a] or "nan") for a in last.actions] for row in read_csv(tmp_path / name)])
        np.testing.assert_allclose(
            written, np.where(last.offered[last.acts_in], expected[: len(table)], np.nan), atol=1e-9
        )


def test_the_next_action_in_the_log_is_the_one_then_taken(tmp_path):
    command("train", "--steps", 500, "--epsilon", 0.5, "--log-steps", "--out", tmp_path)
    rows = read_csv(tmp_path / "steps.csv")
    for row, following in pairwise(rows):
        assert row["next_action"] == ("" if row["terminated"] == "True" else following["action"])


def test_epsilon_is_the_chance_of_a_random_action_and_ties_are_fair():
    agent = ALGORITHMS["sarsa"](1, {"epsilon": 0.2})
    agent.Q[0] = [0.0, 1.0, -1.0, 1.0]
    counts = Counter(agent.choose(0) for _ in range(40_000))
    assert [counts[a] / 40_000 for a in range(4)] == pytest.approx([0.05, 0.45, 0.05, 0.45], abs=0.01)


@pytest.mark.parametrize("agent", LEARNERS)
def test_every_learner_finds_a_shortest_path(agent):
    settings = {"epsilon": 0.2} if agent != "actor-critic" else {}
    steps = 8000 if agent in REPLAYS else 40_000
    loop = make_run(agent, "step_reward: -0.1\nS...\n..X.\n.XG.\n....", settings=settings, steps=steps).loop
    s, path = 0, []
    while loop.world.acts_in[s] and len(path) < 20:
        s = loop.world.table[s][int(loop.tables().best([s]).argmax())][0]
        path.append(s)
    assert (len(path), path[-1]) == (6, 10)


def steps_to_first_goal(seed, settings=None):
    loop = make_run(seed=seed, settings=settings).loop
    loop.advance(40_000, 40, at_goal)
    return loop.step


def test_the_default_seed_reaches_the_goal_within_a_minute():
    assert steps_to_first_goal(DEFAULT_SEED) == 37


@pytest.mark.parametrize(
    ("settings", "reference"),
    [({"alpha": 0.01}, 1182), ({"trace": "replacing", "epsilon": 0.3}, 322), ({"initial-q": 0.5}, 159)],
)
def test_time_in_the_corner_matches_the_reference_medians(settings, reference):
    found = median(steps_to_first_goal(seed, settings | {"max-steps": 1000}) for seed in range(200))
    assert found == pytest.approx(reference, rel=0.35)


def test_hiding_is_noticed_only_where_it_happens():
    def noticed(run):
        return any(run.recorded_step() or hiding(capture(run).agents[0]) for _ in range(300))

    assert noticed(make_run(seed=7))
    assert not noticed(make_run())
    assert not noticed(make_run(world="cliff"))
    assert not noticed(make_run(world="dyna-maze"))
