from math import sqrt

import pytest
from support import command, make_run, read_csv

from agents.facts import Bonuses
from training.analysis.bandit_runs import play_bandit
from training.engine.jobs import finish
from training.students.loading import agent_named
from worlds.slots import Slots

ARMS = Slots((0.1, 0.3, 0.5, 0.7, 0.8))
REGRETS = {
    "epsilon-greedy": (54.5, 81),
    "decaying-epsilon": (54.8, 91),
    "ucb": (133.2, 12.6),
    "ucb1": (105.8, 12.6),
    "thompson": (24.9, 13.6),
}


@pytest.mark.parametrize("name", REGRETS)
def test_regret_matches_the_reference(name):
    mean, deviation = REGRETS[name]
    curves = finish(play_bandit(agent_named(name), ARMS, 2000, 1000, 1))
    # The reference is a sample too, taken to be no smaller than ours.
    assert curves.regret[-1] == pytest.approx(mean, abs=3.5 * deviation * sqrt(2 / 1000))


@pytest.mark.parametrize("name", REGRETS)
def test_the_window_and_the_command_play_the_same_run(name):
    assert make_run(name, ARMS, 4, steps=300).loop.regret == pytest.approx(
        finish(play_bandit(agent_named(name), ARMS, 300, 1, 4)).regret[-1]
    )


def test_a_mean_starts_from_one_pretend_win():
    run = make_run("ucb", Slots((0.0, 1.0)))
    finish(run.drive(0))
    assert [run.loop.tables()[name][0].tolist() for name in ("pulls", "wins", "mean")] == [[1, 0], [0, 0], [0.5, 1]]
    run.recorded_step()
    assert run.records[0].first(Bonuses).bonuses == pytest.approx([sqrt(sqrt(3) / 4), sqrt(sqrt(3) / 2)])


def test_the_command(tmp_path):
    assert (
        command(
            "bandit",
            "--arms",
            "0,1",
            "--steps",
            20,
            "--runs",
            50,
            "--agent",
            "ucb",
            "--agent",
            "epsilon-greedy",
            "--epsilon",
            1,
            "--out",
            tmp_path,
        )
        == 0
    )
    rows = read_csv(tmp_path / "bandit.csv")
    assert list(rows[0]) == ["agent", "step", "mean_reward", "regret", "best_arm_share"]
    assert (len(rows), rows[-1]["agent"], rows[-1]["step"]) == (40, "epsilon-greedy", "20")
    assert float(rows[-1]["regret"]) == pytest.approx(10, abs=1.5)
    assert all(row["mean_reward"] == row["best_arm_share"] for row in rows)
    assert (tmp_path / "bandit.png").read_bytes().startswith(b"\x89PNG")
