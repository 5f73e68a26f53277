import pickle

import numpy as np
import pandas as pd
import pytest

from agents import SARSALambda

STEPS = [
    ("a", 0, 0, "a", 0),
    ("a", 0, 0, "a", 2),
    ("a", 2, 0, "b", 1),
    ("b", 1, 0, "c", 2),
    ("c", 2, -1, "terminal", 0),
]


@pytest.fixture
def agent():
    agent = SARSALambda([0, 1, 2, 3], learning_rate=0.1)
    for step in STEPS:
        agent.learn(*step)
    return agent


def test_the_worked_case(agent):
    assert list(agent.q_table.index) == ["a", "b", "c", "terminal"]
    assert agent.q_table.loc["a"].tolist() == pytest.approx([-0.096190821, 0, -0.06561, 0])
    assert agent.eligibility_trace.loc["a", 0] == pytest.approx(0.7791456501)


def test_traces_last_until_the_next_episode_starts(agent):
    assert agent.eligibility_trace.to_numpy().any()
    agent.choose_action("a")
    assert not agent.eligibility_trace.to_numpy().any()


def test_multiplying_by_zero_clears_the_traces(agent):
    agent.learn("a", 0, 0, "b", 0)
    agent.eligibility_trace *= 0
    agent.learn("x", 1, 1, "y", 0)
    assert agent.eligibility_trace.to_numpy().sum() == pytest.approx(0.81)


WRITES = [
    "t.loc['b', 3] = 5",
    "t.at['b', 3] = 5",
    "t.iloc[1, 3] = 5",
    "t[3] = 5.0",
    "t += 5",
    "t.replace(0, 5, inplace=True)",
]


@pytest.mark.parametrize("kept", [False, True])
@pytest.mark.parametrize("write", WRITES)
def test_a_write_takes_effect(agent, write, kept):
    table = agent.q_table if kept else None
    agent.learn("new", 0, 0, "newer", 0)
    exec(write if kept else f"agent.q_table{write[1:]}", {"t": table, "agent": agent})
    agent.learn("z", 0, 0, "b", 3)
    assert agent.q_table.loc["b", 3] == 5
    assert agent.q_table.loc["z", 0] >= 0.45


def test_a_table_that_is_kept_stays_live(agent):
    table = agent.q_table
    agent.learn((0, 1), 0, 1, "terminal", 0)
    assert table.loc[[(0, 1)], 0].tolist() == [0.1]


def test_rows_and_whole_tables_can_be_put_in(agent):
    agent.q_table.loc["d"] = [0, 0, 7, 0]
    agent.epsilon = 1
    assert agent.choose_action("d") == 2
    agent.q_table = pd.DataFrame([[0.0, 3.0, 0.0, 0.0]], index=["e"])
    assert agent.choose_action("e") == 1
    assert agent.q_table.to_numpy().sum() == 3
    assert pickle.loads(pickle.dumps(agent)).q_table.equals(agent.q_table)


def test_a_write_that_cannot_take_effect_raises(agent):
    with pytest.raises(ValueError, match="DataFrame"):
        agent.q_table = [1, 2]
    agent.q_table["extra"] = 1
    with pytest.raises(ValueError, match="columns"):
        agent.choose_action("a")


def test_e_greedy_is_the_chance_of_the_greedy_action_and_numpy_seeds_it():
    def choices():
        np.random.seed(1)
        agent = SARSALambda(["left", "right"], e_greedy=0.8)
        agent.learn(0, "right", 1, "terminal", None)
        return [agent.choose_action(0) for _ in range(4000)]

    assert choices() == choices()
    assert choices().count("right") / 4000 == pytest.approx(0.9, abs=0.02)
