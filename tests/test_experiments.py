import tomllib
from pathlib import Path

import numpy as np
import pytest
from support import command, files_in, read_csv

from training.analysis.comparison import Comparison
from training.analysis.greedy import policy_value
from training.analysis.measures import find_measure
from training.analysis.statistics import RunningMean
from training.analysis.trials import STEP, Span, play_trial
from training.engine.jobs import finish
from training.formats.experiment import Experiment, built_in_figures, find_experiment
from training.formats.toml_text import toml_text
from training.students.loading import agent_named
from ui.drawing.experiment_charts import plots
from worlds.catalogue import load_world, parse_world
from worlds.errors import InputError

FORK = "gamma: 0.5\nstate,action,next_state,reward\nA,on,B,1\nA,out,end,2\nB,on,end,4\n"
STUDY = """Title = "Mine"
world = "Random-Walk-19"
runs = "3"
episodes = 10
x = "alpha"

[vary]
lambda = "0, 0.9"
alpha = [1, 0.1]

[[agents]]
name = "TD-lambda"
"""


def measured(world, agent, settings, span, *names, seed=0):
    return play_trial(world, agent_named(agent, settings, world), seed, span, [*map(find_measure, names)]).curves


def test_the_error_is_that_of_the_table_at_each_episodes_end():
    world = parse_world("state,next_state,reward\nA,B,0\nB,end,1\n")
    (errors,) = measured(world, "td", {"alpha": 1, "gamma": 1}, Span(2), "rms-error")
    assert errors == pytest.approx([0.5**0.5, 0])


def test_measures_of_choices_agree_with_the_returns():
    names = "return", "best-action", "other-action", "cumulative-reward", "episodes", "greedy-return", "rms-error"
    settings = {"epsilon": 1, "alpha": 1}
    earned, best, other, total, episodes, greedy, error = measured(
        parse_world(FORK), "q-learning", settings, Span(30), *names
    )
    assert set(earned) == {2, 5}
    assert best.tolist() == (earned == 5).tolist() == (1 - other).tolist()
    assert (total.tolist(), episodes.tolist()) == (earned.cumsum().tolist(), [*range(1, 31)])
    assert (greedy[-1], error[-1]) == (3, 0)


def test_a_greedy_policy_shares_ties_and_is_cut_off_if_it_never_ends():
    fork, walk = parse_world(FORK), load_world("cliff-walking")
    assert policy_value(fork, fork.offered, 0.5, 100) == 2.5
    only_up = walk.offered & (np.arange(4) == walk.actions.index("up"))
    assert policy_value(walk, only_up, 1, 50) == -50


def test_over_steps_an_episodes_number_holds_until_the_next_ends():
    world = parse_world("state,next_state,reward\nA,B,1\nB,end,2\n")
    curves = measured(world, "td", {}, Span(5, STEP), "return", "cumulative-reward", "episodes")
    np.testing.assert_equal(curves, [[np.nan, 3, 3, 3, 3], [1, 3, 4, 6, 7], [0, 1, 1, 2, 2]])


def test_compare_takes_measures_and_steps_and_writes_a_study(tmp_path):
    words = "compare --world windy --agent sarsa --steps 20 --runs 2 --measure cumulative-reward --workers 1 --out"
    assert command(*words.split(), tmp_path) == 0
    last, (study,) = read_csv(tmp_path / "curves.csv")[-1], read_csv(tmp_path / "study.csv")
    assert (last["step"], last["cumulative_reward_mean"]) == ("20", "-20.0")
    assert study == {"agent": "sarsa", "runs": "2"} | {
        f"cumulative_reward_{n}": "-10.5" for n in ("mean", "low", "high")
    }


def test_policies_from_files_can_vary(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("fork.txt").write_text(FORK)
    Path("mine.csv").write_text("state,on,out\nA,1,0\nB,1,\n")
    words = "compare --world fork.txt --agent td --alpha 1 --vary policy=uniform,mine.csv --runs 1 --episodes 3 --out o"
    assert command(*words.split()) == 0
    last = read_csv(Path("o/curves.csv"))[-1]
    assert (last["policy"], last["rms_error_mean"]) == ("mine.csv", "0.0")
    assert "TD(0), mine.csv" in capsys.readouterr().out


def test_results_do_not_depend_on_the_workers(tmp_path, capsys):
    (path := tmp_path / "mine.toml").write_text(STUDY)
    for workers in (1, 3):
        assert command("figure", path, "--runs", 25, "--workers", workers, "--out", tmp_path / str(workers)) == 0
    assert files_in(tmp_path / "1") == files_in(tmp_path / "3")
    assert sorted(file.name for file in (tmp_path / "1").iterdir()) == ["curves.csv", "figure.png", "study.csv"]
    assert "λ 0.9, α 1     diverged in 2" in capsys.readouterr().out


def test_a_point_names_its_runs_and_one_that_blows_up_leaves_the_chart():
    experiment = Experiment(STUDY, Path("mine.toml"))
    comparison = experiment.comparison()
    finish(comparison.play(1))
    (plot,) = plots(comparison, experiment.layout)
    steep = plot.chart.curves[1]
    assert (steep.x.tolist(), steep.y[1]) == ([0.1, 1], np.inf)
    setups = [comparison.setup(plot.variant_at(1, 0.2), run) for run in range(3)]
    again = [play_trial(s.world, s.agents[0], s.seed, comparison.span, comparison.measures).means for s in setups]
    assert steep.y[0] == pytest.approx(np.mean(again))


def test_a_bandit_curve_is_the_mean_of_the_runs_that_it_names():
    text = 'arms = [0.2, 0.8]\nruns = 60\nsteps = 20\nagents = ["gradient", "thompson"]'
    comparison = Experiment(text, Path("slots.toml")).comparison()
    finish(comparison.play(1))
    for variant in comparison.variants:
        regrets = RunningMean(())
        for run in range(60):
            (loop := comparison.setup(variant, run).start()).advance(*comparison.span.ends)
            regrets.add(loop.regret)
        assert [edge[1, -1] for edge in variant.curves.interval()] == pytest.approx(regrets.interval())


def test_every_curve_gets_a_run_first_and_cancelling_keeps_them():
    comparison = Comparison(load_world("maze"), [agent_named("sarsa")], {"alpha": [0.1, 0.2, 0.3]}, 30_000, 5, 0)
    job = comparison.play(1)
    done = next(progress.done for progress in job if progress.done >= 3)
    job.close()
    counts = [variant.curves.count for variant in comparison.variants]
    assert min(counts) >= 1 and sum(counts) == done < 90_000


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"3"', "3 3", "not valid TOML.*line 3"),
        ('"3"', "0", "line 3: runs must be a whole number from 1"),
        ("episodes", "episods", "line 4: unknown name episods.*episodes"),
        ("episodes = 10", "episodes = 10\nsteps = 5", "line 5: give episodes or steps, not both"),
        ("Random-Walk-19", "walk", "line 2: There is no world"),
        ('x = "alpha"', 'x = "gamma"', "line 5: x is gamma, which td-lambda does not vary"),
        ('x = "alpha"', 'measures = ["greedy-return"]', "line 5: td-lambda learns no action values"),
        ('x = "alpha"', 'measures = "rms"', "line 5: There is no measure called rms"),
        ('x = "alpha"', "y_limits = [1, 0]", "line 5: y_limits must be two numbers"),
        ('x = "alpha"', "settings = { alpha = 0.5 }", "line 9: alpha is both set and varied"),
        ("[1, 0.1]", "[1, 7]", "line 9: alpha must be a number from 0 to 1, not 7"),
        ("[1, 0.1]", "[]", "line 9: alpha has 0 values"),
        ('"TD-lambda"', '"td-lambda"\n[[agents]]\nname = "td"\nsettings = { n = 2 }', "line 15: td has no setting n"),
        ('"TD-lambda"', '"td-lambda"\n[agents.settings]\ngamma = 2', "line 14: gamma must be"),
        ('"TD-lambda"', '"mine.py"', "line 12: it uses the code in mine.py, which has not been allowed"),
        ('"3"', "99999", "past the limit of 100,000 runs"),
        ('"3"\nepisodes = 10', "1000\nepisodes = 1000000", "line 4: That makes 4,000,000,000 episodes"),
    ],
)
def test_a_bad_file_gets_its_line_and_cause(old, new, cause):
    with pytest.raises(InputError, match=f"mine.toml.*{cause}"):
        Experiment(STUDY.replace(old, new), Path("mine.toml")).comparison()


def test_an_agents_file_runs_only_when_allowed(tmp_path, capsys):
    (tmp_path / "mine.py").write_text(f"AGENT = open({str(tmp_path / 'ran')!r}, 'w').close()")
    (path := tmp_path / "mine.toml").write_text('agents = ["mine.py"]')
    assert command("figure", path) == 2
    assert "--allow-code" in capsys.readouterr().err and not (tmp_path / "ran").exists()
    command("figure", path, "--allow-code")
    assert (tmp_path / "ran").exists()


def test_what_is_written_reads_back_the_same():
    odd = {"a b": 'x"""\\\n\ty\x7f"', "list": [{"inner": {"k": [1, 1e-30, True]}}]}
    for document in (odd, *(figure.document for figure in built_in_figures())):
        assert tomllib.loads(toml_text(document)) == document


def test_a_figure_can_be_changed_and_saved_elsewhere(tmp_path):
    find_experiment("7.2").edited(runs=2, vary={"alpha": [0.5]}).save(tmp_path / "mine.toml")
    comparison = Experiment.read(tmp_path / "mine.toml").comparison()
    assert (comparison.runs, [variant.varied for variant in comparison.variants]) == (2, [{"alpha": 0.5}])
    with_a_policy = find_experiment("5.1")
    assert with_a_policy.save(tmp_path / "cards.toml").panels() == with_a_policy.panels()


def test_the_manuals_example_opens():
    page = (Path(__file__).parent.parent / "docs" / "experiments.md").read_text("utf-8")
    study, pictures = (Experiment(part.split("```")[0], Path("a.toml")) for part in page.split("```toml")[1:])
    assert (len(study.comparison().variants), len(pictures.panels())) == (12, 2)
