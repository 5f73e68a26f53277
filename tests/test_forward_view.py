import re

import numpy as np
import pytest
from random_worlds import random_world
from replay_prediction import lambda_return, n_step_return
from support import LEFT, RIGHT, UP, make_run, values

from agents.registry import ALGORITHMS
from training.analysis.episode import GOES_ON, EpisodeSteps, looks_forward
from training.analysis.frames import capture
from training.engine.jobs import finish
from ui.drawing.forward import visit_of
from ui.text.forward import last_return, real_gain, verdict

FORWARD = [name for name, algorithm in ALGORITHMS.items() if looks_forward(algorithm)]
TRACED = [
    *(
        (agent, {"trace": trace})
        for agent in ("sarsa-lambda", "q-lambda")
        for trace in ("accumulating", "replacing", "replacing-keep")
    ),
    ("td-lambda", {"trace": "accumulating"}),
    ("td-lambda", {"trace": "replacing"}),
    ("true-online-td-lambda", {}),
    ("true-online-sarsa-lambda", {}),
]


def gathered(run):
    """The frame, and a visit for each step of its episode."""
    steps = EpisodeSteps(run.loop.sides[0])
    run.observers = [steps]
    finish(steps.gather(run))
    frame = capture(run).agents[0]
    return frame, [visit_of(frame, index) for index in range(len(frame.episode.step))]


def driven(agent, world, actions, **settings):
    run = make_run(agent, world, settings=settings)
    for action in actions:
        finish(run.drive(action))
    return gathered(run)


def words(frame, visit, tried=None):
    return verdict(visit, frame.world, frame.tables.estimate.table.attribute, tried)


def test_every_learner_with_lambda_or_n_has_the_view():
    assert set(FORWARD) == {agent for agent, _ in TRACED} | {
        "n-step-sarsa",
        "n-step-td",
        "lambda-return",
        "actor-critic",
    }


def test_a_worked_case():
    settings = {"alpha": 0.5, "gamma": 0.9, "lambda": 0.8, "initial-v": 0.5}
    frame, (first, *_) = driven("td-lambda", "S..G", [RIGHT] * 3, **settings)
    assert first.returns == pytest.approx([0.45, 0.405, 0.81])
    assert first.weights() == pytest.approx([0.2, 0.16, 0.64])
    assert first.target() == pytest.approx(0.6732)
    assert first.errors == pytest.approx([-0.05, -0.05, 0.5])
    assert first.shares == pytest.approx([1, 0.72, 0.5184])
    assert first.forward_total() == pytest.approx(0.0866) == first.backward_total
    assert words(frame, first) == "The two are equal."
    assert (
        real_gain(first, "V", frame.tables.estimate.at(0, None))
        == "V really went from 0.5 to 0.5866: a change of +0.0866, all through this visit."
    )
    assert [first.target(0), first.target(1)] == pytest.approx([0.45, 0.81])
    assert "it used λ = 0.8" in words(frame, first, 0.3)


@pytest.mark.parametrize("seed", range(10))
def test_with_values_held_still_the_forward_updates_add_up_to_those_of_accumulating_traces(seed):
    """`lambda-return` leaves V alone until the episode ends."""
    alpha, gamma, lam = 0.1, 0.95, seed / 9
    settings = {"alpha": alpha, "gamma": gamma, "lambda": lam, "initial-v": 0.3}
    run = make_run("lambda-return", random_world(seed), seed, settings, steps=100)
    while (found := gathered(run))[0].episode.ending[-1] != GOES_ON or len(found[1]) < 3:
        finish(run.seek(run.step + 1))
    (frame, visits), V = found, values(run.loop)
    states, reached, rewards = frame.episode.s.astype(int), frame.episode.s2.astype(int), frame.episode.r.tolist()
    forward, backward, E = np.zeros((3, len(V)))
    for t, visit in enumerate(visits):
        returns = [n_step_return(rewards, t, n, gamma, V[reached[t + n - 1]]) for n in range(1, len(visits) - t + 1)]
        assert visit.returns == pytest.approx(returns, abs=1e-12)
        assert visit.target() == pytest.approx(lambda_return(returns, lam), abs=1e-12)
        assert words(frame, visit) == "The two are equal so far."
        forward[states[t]] += visit.forward_total()
        E[states[t]] += 1
        backward += alpha * (rewards[t] + gamma * V[reached[t]] - V[states[t]]) * E
        E *= gamma * lam
    assert np.abs(backward).max() > 1e-6
    np.testing.assert_allclose(forward, backward, atol=1e-12)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("agent", "settings"), TRACED)
def test_the_errors_that_reached_its_visits_add_up_to_what_a_value_really_gained(seed, agent, settings):
    start = (
        {"initial-q": 0.3, "epsilon": 0.4} if "initial-q" in ALGORITHMS[agent].read_settings({}) else {"initial-v": 0.3}
    )
    run = make_run(agent, random_world(seed), seed, settings | start | {"lambda": 0.8, "alpha": 0.2}, steps=60)
    for step in range(60, 80, 3):
        finish(run.seek(step))
        (frame, visits), now = gathered(run), values(run.loop).copy()
        finish(run.seek(step - len(visits)))
        gained = values(run.loop).copy()
        for visit in visits:
            place = int(visit.episode.s[0]), int(visit.episode.a[0])
            gained[place[: now.ndim]] += visit.backward_total
            assert visit.views_agree or re.fullmatch(r"They differ by \S+, because \w.*\.", words(frame, visit))
        np.testing.assert_allclose(gained, now, atol=1e-12)


def test_it_names_a_value_that_moved_on_the_way():
    frame, visits = driven("td-lambda", "step_reward: -1\nS.G", [RIGHT, LEFT, RIGHT, RIGHT], alpha=0.5, gamma=1)
    assert "values moved on the way: V((0,0)) went from −0.5 to −1.175" in words(frame, visits[0])
    assert "through its other visits" in real_gain(visits[0], "V", frame.tables.estimate.at(0, None))


def test_it_names_the_visit_that_replaced_a_trace():
    frame, visits = driven("sarsa-lambda", "S.G", [UP, RIGHT, RIGHT], trace="replacing")
    assert "coming back to (0,0), 1 step later, wiped out this visit's trace" in words(frame, visits[0])
    assert visits[0].backward_total == 0 < visits[0].forward_total()


def test_values_held_still_are_said_to_be_enough_only_when_they_are():
    for trace, promised in (("accumulating", True), ("replacing", False)):
        frame, visits = driven("td-lambda", "step_reward: -1\nS.G", [RIGHT, LEFT, RIGHT, RIGHT], trace=trace)
        assert ("held still" in words(frame, visits[0])) == promised


def test_an_offline_update_is_shown_with_the_settings_that_it_was_made_with():
    run = make_run("lambda-return", "S..G")
    for step in range(3):
        finish(run.drive(RIGHT))
        if step == 0:
            finish(run.change_setting("lambda", 0.35))
    frame, visits = gathered(run)
    assert visits[0].own_lambda == 0.35
    assert visits[0].forward_total() == pytest.approx(frame.tables.estimate.at(0, None)) != 0


def test_n_puts_all_the_weight_on_one_return():
    _, (first, second, _) = driven("n-step-sarsa", "S....G", [RIGHT] * 3, n=3, **{"initial-q": 1})
    assert first.weights().tolist() == [0, 0, 1]
    assert first.target() == pytest.approx(0.9**3)
    assert last_return(first) == "n = 3 uses this one return."
    assert "under way" in last_return(second)
    assert first.weights(0.5).tolist() == [0.5, 0.25, 0.25]


def test_watkins_returns_stop_before_an_action_that_is_not_greedy():
    _, visits = driven("q-lambda", "S.G", [RIGHT, RIGHT, RIGHT, LEFT, RIGHT, RIGHT])
    assert visits[0].weights().tolist() == [1, 0, 0, 0]
    assert "not greedy" in last_return(visits[0])


@pytest.mark.parametrize("agent", FORWARD)
def test_gathering_leaves_the_run_as_it_was(agent):
    run, untouched = (make_run(agent, "windy", steps=300) for _ in range(2))
    _, visits = gathered(run)
    assert (run.step, len(visits)) == (300, 300)
    for each in (run, untouched):
        finish(each.seek(400))
    assert np.array_equal(values(run.loop), values(untouched.loop))
