"""Agents that are shown together can be told apart."""

import numpy as np
import pytest
from support import command, read_csv

from training.analysis.comparison import Comparison
from training.analysis.frames import capture
from training.engine.run import Run
from training.engine.setup import Setup
from training.formats.results import curve_rows
from training.students.loading import agent_named
from ui.drawing.curves import agent_labels, comparison_charts
from worlds.catalogue import load_world

STUDENT = "from agents.learners.{0} import {1}\nclass Mine({1}):\n    title = 'Mine'\n"


def student(path, module="sarsa", base="Sarsa"):
    path.parent.mkdir(exist_ok=True)
    path.write_text(STUDENT.format(module, base))
    return str(path)


def side_by_side(*agents):
    return agent_labels(capture(Run(Setup(load_world("maze"), agents))).agents)


def test_files_of_one_name_in_a_comparison(tmp_path, capsys):
    a, b = student(tmp_path / "a" / "agent.py"), student(tmp_path / "b" / "agent.py")
    assert command("compare", "--agent", a, "--agent", b, "--runs", 1, "--episodes", 1, "--out", tmp_path) == 0
    out = capsys.readouterr().out
    assert "Mine (a/agent.py)" in out and "Mine (b/agent.py)" in out
    assert [row["agent"] for row in read_csv(tmp_path / "curves.csv")] == ["a/agent.py", "b/agent.py"]


def test_classes_of_one_name_side_by_side(tmp_path):
    agents = [agent_named(student(tmp_path / name)) for name in ("ann.py", "bo.py")]
    assert side_by_side(*agents) == ["Mine (ann.py)", "Mine (bo.py)"]


def test_one_file_with_two_settings_side_by_side(tmp_path):
    path = student(tmp_path / "mine.py", "n_step_sarsa", "NStepSarsa")
    assert side_by_side(agent_named(path, {"n": 4}), agent_named(path, {"n": 10})) == ["Mine, n 4", "Mine, n 10"]


@pytest.mark.parametrize(
    ("name", "values", "endings"),
    [("n", [4, 10], ["n 4", "n 10"]), ("alpha", [0.1, 0.10000001], ["α 0.1", "α 0.10000001"])],
)
def test_values_are_shown_with_the_digits_that_differ(name, values, endings):
    agents = [agent_named("n-step-sarsa", {name: value}) for value in values]
    expected = [f"{agents[0].algorithm.title}, {ending}" for ending in endings]
    assert side_by_side(*agents) == expected
    for specs, vary in ((agents, {}), (agents[:1], {name: values})):
        chart = comparison_charts(Comparison(load_world("maze"), specs, vary, 1, 1, 0))[0]
        assert [curve.label for curve in chart.curves] == expected


def test_twins_are_numbered():
    assert side_by_side(agent_named("sarsa"), agent_named("sarsa")) == ["Sarsa #1", "Sarsa #2"]


def test_a_cancelled_comparison_lists_only_curves_with_a_finished_run():
    comparison = Comparison(load_world("maze"), [agent_named("sarsa")], {"alpha": [0.1, 0.5]}, 30, 1, 0)
    for steps in (6, 8):
        comparison.variants[0].curves.add(np.array([[1.0], [steps]]))
    header, *rows = curve_rows(comparison)
    assert (header[-1], [(row[1], row[6], row[-1]) for row in rows]) == ("runs", [(0.1, 7, 2)])
