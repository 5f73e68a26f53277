"""What happens when a teacher makes a figure their own."""

import pytest
from support import command

from training.engine.jobs import finish
from ui.drawing.experiment_charts import plots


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
