import numpy as np
import pytest
from support import DOWN, RIGHT, make_run, values
from test_four_agents import side_by_side

from agents.facts import Move, Reason
from agents.registry import ALGORITHMS
from training.engine.jobs import finish
from training.engine.paths import TakenPath
from worlds.catalogue import parse_world

SARSA, TRACES, MONTE_CARLO = (ALGORITHMS[name] for name in ("sarsa", "sarsa-lambda", "monte-carlo"))


def replayed(run, *others, leader=0):
    return finish(finish(TakenPath.of(run, leader)).replay_under(others))


def moves_of(run, side=0):
    moves = []
    for step in range(1, run.branch.end + 1):
        finish(run.seek(step))
        if record := run.records[side]:  # a step after which the map was edited has none
            moves.append(record.first(Move))
    return moves


def way_of(run, side=0):
    return [(move.s, move.a, move.r, move.s2, move.ending) for move in moves_of(run, side)]


@pytest.mark.parametrize("agent", ["sarsa-lambda", "dyna-q", "td"])
def test_a_played_path_is_replayed_with_its_luck_and_its_reasons(agent):
    old = make_run(agent, "frozen-lake", settings={"max-steps": 7}, steps=60)
    finish(old.seek(45))
    new = replayed(old, SARSA, MONTE_CARLO)
    assert (old.step, old.observers, new.step, new.branch.end) == (45, [], 45, 60)
    assert np.array_equal(values(new.loop.sides[0]), values(old.loop))
    assert moves_of(new) == moves_of(old) and way_of(new, 2) == way_of(old)


def test_a_driven_path_teaches_a_newcomer_what_driving_it_would():
    old, alone = make_run("sarsa"), make_run("sarsa-lambda")
    for run in (old, alone):
        finish(run.change_setting("alpha", 0.5))
        for action in (RIGHT, RIGHT, DOWN):
            finish(run.drive(action))
    new = replayed(old, TRACES)
    assert np.count_nonzero(values(alone.loop)) == 3
    assert np.array_equal(values(new.loop.sides[1]), values(alone.loop))


def test_a_leader_that_would_now_choose_otherwise_is_held_to_its_path():
    """Beside Sarsa, Q-learning chooses its next action a step early, and so before ε has changed."""
    old = make_run("q-learning", "cliff", settings={"epsilon": 0})
    for step in range(20, 36):
        finish(old.seek(step))
        finish(old.change_setting("epsilon", step % 2))
    finish(old.seek(40))
    new = replayed(old, SARSA)
    assert way_of(new) == way_of(new, 1) == way_of(old)
    assert {move.reason for move in moves_of(new)} == {Reason.DRIVEN}


def test_any_agents_path_can_lead_and_each_keeps_its_own_changes():
    old = side_by_side(("sarsa", "q-lambda"), steps=10)
    finish(old.drive(DOWN))
    finish(old.change_setting("alpha", 0.7, side=0))
    finish(old.change_setting("lambda", 0.2, side=1))
    finish(old.change_map(parse_world("S...\n....\n.#..\n...G")))
    finish(old.seek(50))
    new = replayed(old, 0, TRACES, leader=1)
    settings = [side.agent.current_settings() for side in new.loop.sides]
    assert [(own["alpha"], own.get("lambda")) for own in settings] == [(0.1, 0.2), (0.7, None), (0.1, 0.2)]
    assert way_of(new, 1) == way_of(old, 1) != way_of(old, 0)
