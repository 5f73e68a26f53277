"""What happens when a teacher makes a figure their own."""

import numpy as np
import pytest
from support import command

from training.engine.jobs import finish
from training.formats.experiment import FOLDER, Experiment, find_experiment
from ui.drawing.experiment_charts import plots
from worlds.testbed import NormalArms


def chart_of(experiment):
    finish((comparison := experiment.comparison()).play(1))
    return plots(comparison, experiment.layout)[0].chart, comparison


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        ("compare --agent sarsa --vary temperature=0.1,1 --episodes 1", "--explore softmax"),
        ("bandit --arms testbed --agent action-value --vary alpha=0.1,0.5 --steps 5", "--step-size constant"),
    ],
)
def test_a_setting_that_is_switched_off_cannot_be_varied(capsys, words, remedy):
    assert command(*words.split(), "--runs", 1) == 2
    assert "Set {} to {}".format(*remedy[2:].split()) in capsys.readouterr().err
    assert command(*words.split(), "--runs", 1, *remedy.split()) == 0


def test_a_spike_survives_in_a_long_curve():
    chart, comparison = chart_of(find_experiment("2.4").edited(steps=2001, runs=200))
    ucb = chart.curves[0]
    assert len(ucb.x) < 700
    assert ucb.y[ucb.x <= 14].max() == comparison.variants[0].curves.mean[0, 10] > 0.9


def test_the_books_range_never_hides_a_better_result():
    chart, _ = chart_of(
        find_experiment("12.3").edited(episodes=50, runs=2, vary={"lambda": [0.5], "alpha": [0.2, 0.4]})
    )
    assert chart.y_limits == (np.min(chart.curves[0].y), 0.55) and chart.y_limits[0] < 0.25


def test_a_saved_figure_names_no_file_of_the_installation(tmp_path):
    original = find_experiment("5.1")
    saved = original.save(tmp_path / "mine.toml")
    assert FOLDER.name not in saved.text.replace(original.caption, "")
    assert [panel.setup for panel in saved.panels()] == [panel.setup for panel in original.panels()]


@pytest.mark.parametrize("line", ['world = "testbed"', 'arms = "Testbed"', "testbed = {}"])
def test_the_testbed_has_the_names_that_it_has_elsewhere(tmp_path, line):
    experiment = Experiment(f'{line}\nsteps = 5\nagents = ["gradient"]', tmp_path / "mine.toml")
    assert isinstance(experiment.comparison().world, NormalArms)
