"""The built-in figures against reference values from a separate program, each a mean and the deviation of one run."""

from math import sqrt

import numpy as np
import pytest
from support import command, read_csv

from training.analysis.trials import play_trial
from training.engine.jobs import finish
from training.formats.experiment import built_in_figures, find_experiment

WHOLE, LATE, LAST = slice(None), slice(-100, None), -1
FOUR, EIGHT = {"lambda": 0.4, "alpha": 0.8}, {"lambda": 0.8, "alpha": 0.4}
STEEP = {"lambda": 0.9, "alpha": 1}


def share(p):
    return p, sqrt(p * (1 - p))


# figure, runs, agent, its varied settings, and for some points of the first measure that is shown: mean and deviation
REFERENCES = [
    ("example-6.2", 40, "td", {"alpha": 0.05}, [(LAST, 0.035, 0.016)]),
    ("example-6.2", 40, "td", {"alpha": 0.1}, [(LAST, 0.055, 0.023)]),
    ("example-6.2", 40, "td", {"alpha": 0.15}, [(LAST, 0.071, 0.027)]),
    ("example-6.2", 40, "mc-prediction", {"alpha": 0.01}, [(LAST, 0.097, 0.023)]),
    ("example-6.2", 40, "mc-prediction", {"alpha": 0.04}, [(LAST, 0.107, 0.054)]),
    ("example-6.5", 10, "sarsa", {}, [(LAST, 160, 10)]),
    ("example-6.6", 10, "sarsa", {}, [(slice(400, 500), -26.8, 6.3)]),
    ("example-6.6", 10, "q-learning", {}, [(slice(400, 500), -50.0, 6.7)]),
    ("6.3", 20, "sarsa", {"alpha": 0.5}, [(WHOLE, -71.5, 6.9)]),
    ("6.3", 20, "q-learning", {"alpha": 0.5}, [(WHOLE, -80.5, 6.8)]),
    ("6.3", 10, "expected-sarsa", {"alpha": 0.5}, [(WHOLE, -56.0, 3.3)]),
    ("6.3", 10, "expected-sarsa", {"alpha": 1}, [(WHOLE, -44.3, 2.7)]),
    ("6.5", 200, "q-learning", {}, [(21, *share(0.94)), (99, *share(0.46)), (LAST, *share(0.125))]),
    ("6.5", 200, "double-q", {}, [(99, *share(0.088)), (LAST, *share(0.069))]),
    ("7.2", 60, "n-step-td", {"n": 1, "alpha": 0.8}, [(WHOLE, 0.346, 0.05)]),
    ("7.2", 60, "n-step-td", {"n": 4, "alpha": 0.4}, [(WHOLE, 0.264, 0.05)]),
    ("7.2", 60, "n-step-td", {"n": 32, "alpha": 0.1}, [(WHOLE, 0.364, 0.05)]),
    ("12.3", 60, "lambda-return", FOUR, [(WHOLE, 0.274, 0.05)]),
    ("12.3", 60, "lambda-return", EIGHT, [(WHOLE, 0.259, 0.05)]),
    ("12.3", 60, "lambda-return", STEEP, [(WHOLE, 0.446, 0.05)]),
    ("12.6", 60, "td-lambda", FOUR, [(WHOLE, 0.279, 0.05)]),
    ("12.6", 60, "td-lambda", EIGHT, [(WHOLE, 0.274, 0.05)]),
    ("12.8", 60, "true-online-td-lambda", FOUR, [(WHOLE, 0.277, 0.05)]),
    ("12.8", 60, "true-online-td-lambda", EIGHT, [(WHOLE, 0.253, 0.05)]),
    ("12.8", 60, "true-online-td-lambda", STEEP, [(WHOLE, 0.421, 0.05)]),
    ("8.2", 10, "dyna-q", {"planning-steps": 0}, [(1, 746, 700)]),
    ("8.2", 10, "dyna-q", {"planning-steps": 5}, [(1, 149, 62)]),
    ("8.2", 5, "dyna-q", {"planning-steps": 50}, [(1, 39.7, 9.5)]),
    ("8.4", 8, "dyna-q", {}, [(LAST, 75, 38)]),
    ("8.4", 8, "dyna-q-plus", {}, [(LAST, 133, 15)]),
    ("8.5", 2, "dyna-q", {}, [(LAST, 293, 26)]),
    ("8.5", 2, "dyna-q-plus", {}, [(LAST, 365, 8)]),
]


def variant_of(comparison, agent, varied):
    (variant,) = (v for v in comparison.variants if (v.agent_name, v.varied) == (agent, varied))
    return variant


def trials_of(figure, runs, agent, varied):
    experiment = find_experiment(figure)
    comparison = experiment.comparison()
    spec, shown = variant_of(comparison, agent, varied).spec, experiment.layout.show
    measures = [measure for measure in comparison.measures if measure.name in shown or not shown]
    seeds = range(comparison.seed, comparison.seed + runs)
    return [play_trial(comparison.world, spec, seed, comparison.span, measures) for seed in seeds]


@pytest.mark.parametrize(("figure", "runs", "agent", "varied", "points"), REFERENCES)
def test_a_simulated_figure_has_its_reference_values(figure, runs, agent, varied, points):
    curve = np.mean([trial.curves[0] for trial in trials_of(figure, runs, agent, varied)], axis=0)
    for point, mean, deviation in points:
        assert np.mean(curve[point]) == pytest.approx(mean, abs=4 * deviation / sqrt(runs))


@pytest.mark.parametrize(("agent", "median"), [("dyna-q", 5457), ("prioritized-sweeping", 928)])
def test_the_updates_of_example_8_4(agent, median):
    updates = [trial.curves[0, -1] for trial in trials_of("example-8.4", 15, agent, {})]
    assert median / 2 < np.median(updates) < 2 * median  # the reference has no deviation


def test_accumulating_traces_blow_up_in_figure_12_6():
    assert sum(trial.diverged for trial in trials_of("12.6", 10, "td-lambda", STEEP)) >= 8


@pytest.mark.parametrize(
    ("figure", "points"),
    [  # the variant, the measure, the pulls, and their mean and deviation
        ("2.2", [(i, 0, LATE, mean, 0.6) for i, mean in enumerate((1.04, 1.34, 1.35))]),
        ("2.2", [(i, 2, LATE, *share(p)) for i, p in enumerate((0.36, 0.61, 0.79))]),
        ("2.3", [(0, 2, LATE, *share(0.86)), (0, 2, 10, *share(0.42)), (1, 2, LATE, *share(0.76))]),
        ("2.4", [(0, 0, LATE, 1.48, 0.6), (0, 0, 10, 1.08, 1.3)]),
        ("2.5", [(i, 2, LATE, *share(p)) for i, p in enumerate((0.85, 0.72, 0.49, 0.27))]),
        ("2.6", [(i, 0, WHOLE, mean, 0.6) for i, mean in ((3, 1.34), (9, 1.40), (17, 1.48), (23, 1.46))]),
    ],
)
def test_a_bandit_figure_has_its_reference_values(figure, points):
    runs = 400
    comparison = find_experiment(figure).comparison(runs=runs)
    variants = comparison.variants
    comparison.variants = [variants[index] for index in {point[0] for point in points}]
    finish(comparison.play(1))
    for index, measure, pulls, mean, deviation in points:
        found = variants[index].curves.mean[measure, pulls].mean()
        assert found == pytest.approx(mean, abs=4 * deviation / sqrt(runs))


def estimates(figure, index):
    run = finish(find_experiment(figure).panels()[index].play())
    return run.loop.world, run.loop.tables().estimate.array


@pytest.mark.parametrize(
    ("figure", "expected"),
    [
        ("3.2", {("0", "0"): 3.3090, ("0", "1"): 8.7893, ("0", "4"): 1.4922}),
        ("3.5", {("0", "0"): 21.9775, ("0", "1"): 24.4194, ("0", "4"): 17.4775}),
        ("4.1", {("0", "1"): -14, ("0", "2"): -20, ("0", "3"): -22}),
        ("4.3", {("25",): 0.16, ("51",): 0.4030984, ("99",): 0.964333}),
    ],
)
def test_a_picture_of_values_writes_them(tmp_path, figure, expected):
    assert command("figure", figure, "--out", tmp_path) == 0
    values = {tuple(row.values())[:-2]: float(row["value"]) for row in read_csv(tmp_path / "v.csv")}
    assert {key: values[key] for key in expected} == pytest.approx(expected, abs=1e-4)
    assert (tmp_path / "figure.png").is_file()


def planner_of(figure, index):
    return finish(find_experiment(figure).panels()[index].play()).loop


def test_a_panel_is_drawn_at_its_sweep():
    assert planner_of("4.1", 3).agent.V[:3].tolist() == [-2.4375, -2.9375, -3]


def test_the_car_rentals_values():
    V = planner_of("4.2", 0).agent.V
    assert (V[0], V[-1]) == pytest.approx((421.4141, 636.9896), abs=1e-3)


def test_blackjacks_values_and_policy():
    sticking, best = planner_of("5.1", 2), planner_of("5.2", 0)
    place = {best.world.label(s): i for i, s in enumerate(best.world.states)}
    values = [sticking.agent.V[place[name]] for name in ("hard 20 v 10", "hard 12 v A")]
    assert values == pytest.approx([0.434958, -0.640166], abs=1e-6)
    sticks = best.agent.Q.argmax(axis=0) == 0
    lowest = [next(n for n in range(12, 22) if sticks[place[f"hard {n} v {card}"]]) for card in ["A", *range(2, 11)]]
    assert lowest == [17, 13, 13, 12, 12, 12, 17, 17, 17, 17]


def test_one_path_raises_one_value_or_ten_or_all():
    assert [np.count_nonzero(estimates("7.4", index)[1] > 0) for index in range(3)] == [1, 10, 17]


def test_every_figure_is_listed_and_has_a_caption(capsys):
    assert command("figure") == 0
    listed = [line.split()[0] for line in capsys.readouterr().out.splitlines()]
    assert listed == [figure.name for figure in built_in_figures() if figure.caption]
    assert listed.index("7.2") < listed.index("12.3")
