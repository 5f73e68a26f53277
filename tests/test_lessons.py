"""Each built-in card is played to its stop, and what its words claim is held against the run."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pytest
from support import DOWN, LEFT, RIGHT, UP, converge, make_run, values

from training.analysis.episode import EpisodeSteps
from training.analysis.frames import capture
from training.analysis.measures import RmsError
from training.engine.jobs import finish
from training.engine.run import Run
from training.formats.course import Course
from training.formats.lesson import TOUR, Lesson, built_in_lessons, take_readings
from ui.drawing.forward import visit_of
from ui.text.answers import answer_to, check_choices
from worlds.testbed import NormalArms

LESSONS = [Lesson.read(TOUR), *built_in_lessons()]  # so that a lesson's number is its index
THE_WAY = [(0, RIGHT), (1, RIGHT), (2, RIGHT), (3, DOWN), (7, DOWN), (11, LEFT)]


@dataclass
class Played:
    run: Run
    right: tuple
    words: str

    def __getitem__(self, side):
        return self.run.loop.sides[side]

    def says(self, right, *claims):
        """`right` is the choice that is marked as right, or else the number that the verdict gives."""
        assert self.right == (right,) or f"It is {right}." in self.words
        assert [claim for claim in claims if claim not in self.words] == []
        return self


@cache
def played(number, card):
    lesson = LESSONS[number]
    run, stop = finish(lesson.open(card - 1))
    finish(stop.reach(run))
    assert not run.loop.halted
    card = lesson.cards[card - 1]
    answer = answer_to(card, None, take_readings(card, run))
    words = " ".join(f"{card.text} {card.question.text} {answer.verdict} {answer.text}".split())
    return Played(run, answer.right_choices, words)


def along_the_way(side):
    return [values(side)[pair] for pair in THE_WAY]


def episodes(side):
    """Their steps, returns and outcomes."""
    return side.log.listed.columns(side.finished)


def test_the_course_has_fifteen_lessons_and_every_card_asks_before_it_answers():
    assert [entry.path for entry in Course.read().entries] == [lesson.path for lesson in LESSONS[1:]]
    assert len(LESSONS[1:]) == 15
    for lesson in LESSONS:
        lesson.check()
        finish(check_choices(lesson))
    for lesson in LESSONS[1:]:
        assert len(lesson.cards) > 1
        assert all(c.question.text.endswith("?") and c.question.correct and c.answer for c in lesson.cards)


def test_no_card_speaks_of_seeds_or_shows_the_policy_table_before_it_is_taught():
    cards = [card for lesson in LESSONS for card in lesson.cards]
    assert [card.title for card in cards if "seed" in card.text + card.answer] == []
    assert not any("tables" in card.panels for number in (3, 7) for card in LESSONS[number].cards)


def test_the_tour():
    first, walked, alone = played(0, 1), played(0, 4), played(0, 5)
    assert [first[0].world.rules.reward_of(first[0].world.cells[s]) for s in (10, 6, 1)] == [1, -1, 0]
    assert (first.run.step, first[0].standing().goals, walked.run.step) == (6, 1, 6)
    shares, traces = along_the_way(played(0, 3)[0]), [walked[0].tables().traces[pair] for pair in THE_WAY]
    assert "a tenth of the way" in played(0, 3).words and shares[-1] == first[0].agent.alpha == 0.1
    assert "freshest reads 0.81" in walked.words and traces[-1] == pytest.approx(0.81)
    assert "is the move left" in played(0, 2).words and LESSONS[0].targets(1, first.run)[0][1:3] == THE_WAY[-1]
    assert shares == sorted(set(shares)) and traces == sorted(set(traces))
    assert alone[0].standing().goals > 5 and all(np.greater(along_the_way(alone[0]), shares))
    assert max(episodes(alone[0])[0]) > 6  # it has tried another move


def test_reward():
    played(1, 1).says("0")
    assert episodes(played(1, 2).says("1", "Five zeros")[0])[0].tolist() == [6]
    walk = played(1, 3).says("−13", "13 moves", "costs 100")[0]
    assert converge(make_run("value-iteration", walk.world, settings={"gamma": 1})).tables()["V"][36] == -13
    assert walk.world.outcomes(36, RIGHT)[0].reward == -100


def test_return():
    played(2, 1).says("0.59", "0.9⁵ × 1 = 0.59", "0.9, and the one before that 0.81")
    run = make_run("monte-carlo", settings={"alpha": 1})
    for _, action in THE_WAY:
        finish(run.drive(action))
    assert np.round(along_the_way(run.loop), 2)[[0, 3, 4, 5]].tolist() == [0.59, 0.81, 0.9, 1]
    detour = played(2, 2).says("It shrinks", f"0.9⁷ = {0.9**7:.3}")
    assert episodes(detour[0])[0].tolist() == [8]
    patience = played(2, 3).says("left", f"0.5⁴ × 5 = {0.5**4 * 5:.3}", f"0.9⁴ × 5 = {0.9**4 * 5:.3}")
    assert patience[0].world.name == "near and far"
    assert patience[0].tables().best([1])[0].tolist() == [False, False, True, False]


def test_q_values():
    assert np.count_nonzero(values(played(3, 1).says("0.1")[0])) == 1
    played(3, 2).says("0.009", "0 + 0.9 × 0.1 − 0 = 0.09")
    side = played(3, 3).says("6", "0.00000059")[0]
    assert (side.position(), np.count_nonzero(values(side))) == ("Episode 6 · step 31", 6)


def test_explore_or_exploit():
    assert played(4, 1).says("0.5", "(1 + 0) / 2")[0].tables()["mean"].tolist() == [[0.5, 1, 1, 1]]
    greedy, thompson = played(4, 2).says("ε-greedy", "100, against 7.5", "best arm, 3").run.loop.sides
    assert [greedy.tables()[name][0, 2] for name in ("pulls", "wins")] == [1, 0]
    growth = [side.regret - side.log.sample(400).total[-1] for side in (greedy, thompson)]
    assert growth[0] == pytest.approx(20) and growth[1] < 2
    greedy = played(4, 3).says("ε = 0.1", "148, against 430")[0]
    assert values(greedy).argmax() != greedy.machines.means.argmax()
    lucky = [make_run("action-value", NormalArms(), 1, {"epsilon": e}, 1000).loop.regret for e in (0, 0.1)]
    assert lucky[0] < lucky[1]


def test_the_corner():
    hider = played(5, 1).says("Q = 0.5", "70 times, against 0")[0]
    assert episodes(hider)[1][0] == -1 and set(hider.standing().path[-60:]) <= {0, 1, 4, 5}
    assert played(5, 2).says("After step 3,000", "At step 3,661")[0].standing().goals == 1


def test_two_planners():
    V = played(6, 1).says("0.9")[0].tables()["V"]
    assert (V[3] > 0, V[2], V[0]) == (True, 0, 0)  # three moves from the star, four, and the start
    policy, value = played(6, 2).says("Value iteration", "44 sweeps, against 182", "0.745").run.loop.sides
    np.testing.assert_allclose(policy.tables()["V"], value.tables()["V"], atol=1e-8)
    assert value.world.rules.slip == 0.2


def test_prediction():
    world = played(7, 1).says("0.5", "1/6 to 5/6", "TD has 0.572")[0].world
    exact = converge(make_run("policy-evaluation", world)).tables()["V"][world.acts_in]
    assert exact == pytest.approx(np.arange(1, 6) / 6)
    walker = played(7, 2).says("Monte Carlo", "changed 4, against 1")[1]
    assert len(set(walker.standing().path[:-1])) == 4
    played(7, 3).says("TD", "0.0879, against 0.219")


def test_when_to_update():
    assert not any(values(side).any() for side in played(8, 1).says("None of them").run.loop.sides)
    three_step = played(8, 2).says("3", "Sarsa has changed 1", "all 6")[1]
    assert np.flatnonzero(along_the_way(three_step)).tolist() == [3, 4, 5]


def highest_row(side):
    path = [side.world.starts[0]]
    while side.world.acts_in[path[-1]]:
        path.append(side.world.table[path[-1]][int(np.argmax(values(side)[path[-1]]))][0])
    return min(path) // side.world.cols


def test_the_cliff():
    sides = played(9, 1).says("Q-learning", "take 13 moves, along the edge", "take 17, along the top").run.loop.sides
    assert [highest_row(side) for side in sides] == [0, 2]
    falls = [(episodes(side)[1][-100:] < -100).sum() for side in sides]
    played(9, 2).says("Sarsa", "−21.5 an episode, against −47.4")
    assert falls[1] > 5 * falls[0]


def test_maximization_bias():
    played(10, 1).says("right", "left is worth −0.1, and right 0")
    single = played(10, 2).says("left", "left at 0.109", "average −0.00389")[0]
    double, A = played(10, 2)[1].tables(), single.world.starts[0]
    assert (double["Q1"][A, 0] + double["Q2"][A, 0]) / 2 == pytest.approx(-0.00389, abs=1e-5)
    assert values(single)[single.world.state_with(("B",))].max() > 0


def test_planning():
    plain, planner = played(11, 1).says("45", "twice", "18 steps", "14 moves").run.loop.sides
    assert (plain.standing().goals, episodes(planner)[0][2], episodes(planner)[0].min()) == (2, 18, 14)
    assert np.count_nonzero(values(plain).max(axis=1)) == 2
    stale = played(11, 2).says("Dyna-Q+", "365 times, against 295", "still takes 16", "took 11")[0]
    below_the_gap = 4 * 9 + 8
    assert (
        next(s for s in stale.tables().sheets if s.table.role == "model").steps[below_the_gap, UP][3] == below_the_gap
    )


def test_what_lambda_does():
    assert not any(played(12, 1).says(f"{0.81**2:.3}")[0].tables().traces.values())
    without, with_traces = played(12, 2).says(f"{0.1 * 0.81**5:.3}").run.loop.sides
    assert (along_the_way(without), values(with_traces).max()) == ([0, 0, 0, 0, 0, 0.1], 0.1)
    traces, monte_carlo = played(12, 3).says("Both the same", f"0.1 × 0.9⁵ = {0.1 * 0.9**5:.3}").run.loop.sides
    np.testing.assert_allclose(values(traces), values(monte_carlo))


def test_kinds_of_trace():
    piled = played(13, 1).says("2", "replacing trace is 0.81")[0].tables().traces[0, UP]
    assert piled == pytest.approx(0.81 + 0.81**2 + 0.81**3)
    replacing = played(13, 2).says("up", "0.0696, against 0.0349", "prefers right")[1]
    assert values(replacing)[0, UP] == 0


def first_visit(played):
    run = played.run
    run.observers.append(steps := EpisodeSteps(run.loop))
    finish(steps.gather(run))
    return visit_of(capture(run).agents[0], 0)


def test_the_forward_view():
    assert first_visit(played(14, 1).says("G₃")).returns.tolist() == [0, 0, 1]
    assert "one step to go" in played(14, 2).words and LESSONS[14].cards[1].start == played(14, 2).run.step - 1
    blend = first_visit(played(14, 2).says("0.25", "0.5 × 0 + 0.25 × 0 + 0.25 × 1", "value 0.025"))
    assert (blend.weights().tolist(), blend.target(), blend.forward_total()) == ([0.5, 0.25, 0.25], 0.25, 0.025)
    traced = first_visit(played(14, 3).says("0.064"))
    assert traced.views_agree and traced.errors.tolist() == [0, 0, 1] and traced.target() == pytest.approx(0.8**2)
    wandering = first_visit(played(14, 4).says("Nearly"))
    assert wandering.episode.step[0] == LESSONS[14].cards[3].visit and wandering.is_complete
    assert not wandering.views_agree and wandering.largest_drift is not None
    assert wandering.backward_total == pytest.approx(wandering.forward_total(), rel=0.05)


def study_error(alpha, lambda_, seed):
    """The mean over the first ten episodes, as in figure 12.6."""
    run = make_run("td-lambda", "random-walk-19", seed, {"alpha": alpha, "lambda": lambda_})
    error, errors = RmsError(run.loop), []
    for episode in range(1, 11):
        while run.loop.finished < episode and not run.loop.halted:
            run.forward(last_episode=episode)
        errors.append(error.read())
    return np.mean(errors)


def test_alpha_and_lambda():
    one_step = played(15, 1).says("λ = 0.8", "0.267, against 0.474 for λ = 0 and 0.556")[0]
    assert np.abs(values(one_step)[one_step.world.acts_in][4:-4]).max() < 0.01
    played(15, 2).says("λ = 0", "0.182, against 0.32 and 0.41")
    played(15, 3).says("λ = 0.8", "0.139 against 0.182 and 0.329")
    alphas = (0.05, 0.3, 0.8)
    curves = np.array(
        [[np.mean([study_error(a, la, seed) for seed in range(4)]) for a in alphas] for la in (0, 0.8, 1)]
    )
    assert (curves.min(axis=1).argmin(), curves.argmin(axis=1).tolist()) == (1, [2, 1, 0])
