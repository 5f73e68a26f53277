"""`import tracemaze`, held against the commands."""

import os
import re
import traceback
from concurrent.futures import ThreadPoolExecutor

import gymnasium
import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from support import FIXTURES, PROJECT, command, files_in, program

import tracemaze
from agents.registry import ALGORITHMS, name_for

SCRIPT = """import tracemaze
print("begun")
print(len(tracemaze.compare(runs=2, episodes=3, workers=1).curves))
print(len(tracemaze.train(agent="examples/pandas_agent.py", steps=4).steps), __file__.endswith("script.py"))
"""


def assert_same_tables(result, folder):
    assert {f"{name}.csv" for name in result.tables} == set(files_in(folder)) - {"steps.csv"}
    for path in folder.glob("*.csv"):
        expected = pd.read_csv(path)
        pd.testing.assert_frame_equal(getattr(result, path.stem), expected, check_exact=True)


@pytest.fixture
def no_tk(tmp_path, monkeypatch):
    """For new processes, and for those that they start."""
    (folder := tmp_path / "no-tk").mkdir()
    for name in ("tkinter", "_tkinter"):
        (folder / f"{name}.py").write_text(f"raise ModuleNotFoundError('No module named {name}')")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(folder), str(PROJECT)]))
    monkeypatch.delenv("DISPLAY", raising=False)


@pytest.mark.parametrize(
    "name, keywords, flags",
    [
        (
            "train",
            {
                "world": "cliff",
                "episodes": 3,
                "alpha": np.float64(0.5),
                "lambda_": 0.8,
                "initial_q": -1e3,
                "log_steps": True,
            },
            "--world cliff --episodes 3 --alpha 0.5 --lambda 0.8 --initial-q -1000 --log-steps",
        ),
        ("train", {"arms": [0.1, 0.9], "steps": 9}, "--arms 0.1,0.9 --steps 9"),
        ("solve", {"world": "gambler", "sweep": "in-place"}, "--world gambler --sweep in-place"),
    ],
)
def test_a_run_has_the_tables_that_its_command_writes(tmp_path, capsys, name, keywords, flags):
    run = getattr(tracemaze, name)(**keywords)
    assert "Steps 2 to 3 of" in run.replay(2, 3).html
    assert capsys.readouterr().out == ""
    assert command(name, *flags.split(), "--out", tmp_path) == 0
    assert_same_tables(run, tmp_path)
    assert capsys.readouterr().out.splitlines()[0] == repr(run).splitlines()[0]


def test_a_comparison_has_the_tables_and_pictures_that_it_writes(tmp_path):
    vary = {"lambda_": np.array([0, 0.5]), "alpha": (0.1, 0.2)}
    result = tracemaze.compare(
        agent=["sarsa-lambda"], vary=vary, measure="steps", x="lambda_", runs=2, episodes=3, workers=1, out=tmp_path
    )
    assert_same_tables(result, tmp_path)
    assert (result.study["lambda"].tolist(), result.study.alpha.tolist()) == ([0, 0, 0.5, 0.5], [0.1, 0.2] * 2)
    assert "maze, 2 runs of 3 episodes" in [text.get_text() for text in result.heatmap().axes[0].texts]


def test_bandits_and_the_books_figures():
    bandits = tracemaze.bandit(arms="testbed", arm_mean=4, agent="gradient", vary={"baseline": [True, False]}, steps=2)
    assert bandits.bandit.baseline.tolist() == ["yes", "yes", "no", "no"]
    assert tracemaze.figure(3.5).v.value[1] == pytest.approx(24.4, abs=0.05)


def test_a_run_is_saved_opened_and_resumed(tmp_path):
    with ThreadPoolExecutor(1) as pool:  # only the main thread may handle signals
        run = pool.submit(tracemaze.train, steps=60).result()
    run.save(path := tmp_path / "run.tracemaze")
    assert tracemaze.open(path).q.equals(run.q)
    assert tracemaze.open(str(path), step=37).e.equals(tracemaze.train(steps=37).e)
    assert tracemaze.train(resume=path, steps=9).episodes.equals(tracemaze.train(steps=69).episodes)


@pytest.mark.parametrize("name", ["side-by-side", "student"])
def test_a_released_file_opens_with_each_agents_tables(name):
    folder = FIXTURES / "format-2" / name
    run = tracemaze.open(folder.with_suffix(".tracemaze"))
    folders = [folder / "first", folder / "second"] if name == "side-by-side" else [folder]
    for agent, own in zip(run.agents, folders, strict=True):
        assert_same_tables(agent, own)


def test_names_come_back_as_they_were_typed():
    run = tracemaze.solve(world="state,action,next_state,reward\nNA,=go,007,1\n007,=go,-x,1\n-x,=go,end,1")
    assert (run.v.state.tolist(), list(run.q.columns)) == (["NA", "007", "-x"], ["state", "=go"])


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: tracemaze.train(alpah=0.5), "does not take alpah=0.5. Did you mean alpha?"),
        (lambda: tracemaze.train(agent="sarsa", lambda_=0.5), "lambda"),
        (lambda: tracemaze.train(episodes=-1), "episodes must be"),
        (lambda: tracemaze.train(agent=["sarsa", "q-learning"]), "use compare(agent=["),
        (lambda: tracemaze.train(learning_rate=0.5), "Did you mean alpha?"),
        (lambda: tracemaze.compare(lr=0.5), "Did you mean alpha?"),
        (lambda: tracemaze.solve(discount=0.5), "Did you mean gamma?"),
        (lambda: tracemaze.compare(alpha=[0.1, 0.5]), 'compare(vary={"alpha": [0.1, 0.5]})'),
        (lambda: tracemaze.train(lambda_=np.array([0, 1])), 'compare(vary={"lambda": [0, 1]})'),
        (lambda: tracemaze.bandit(epsilon=(0, 0.1)), 'bandit(vary={"epsilon": [0, 0.1]})'),
        (lambda: tracemaze.compare(seed=range(3)), "compare(runs=3)"),
        (lambda: tracemaze.train(episodes=[1, 200]), "episodes takes one value"),
        (lambda: tracemaze.compare(world=["maze", "cliff"]), "one world at a time"),
        (lambda: tracemaze.train(world=gymnasium.make("FrozenLake-v1")), 'world="gym:FrozenLake-v1"'),
        (lambda: tracemaze.train(agent="SARSA(λλ)"), "Did you mean sarsa-lambda?"),
        (lambda: tracemaze.compare(episodes=1, steps=1), "Give episodes or steps, not both."),
        (lambda: tracemaze.train(steps=5).replay(1, 6), "no step 6"),
        (lambda: tracemaze.train(steps=5).replay(1.5), "a step must be"),
        (lambda: tracemaze.open(FIXTURES / "format-2" / "student.tracemaze").replay(), "with agent="),
        (lambda: tracemaze.solve().steps, "not a learner"),
    ],
)
def test_bad_input_is_named_in_keywords(call, message):
    with pytest.raises(tracemaze.InputError, match=re.escape(message)) as caught:
        call()
    assert "--" not in str(caught.value)


def test_a_missing_table_names_those_that_there_are():
    with pytest.raises(AttributeError, match="The tables are: q, episodes"):
        _ = tracemaze.train(agent="sarsa", steps=1).e


def test_a_missing_method_names_those_that_there_are():
    with pytest.raises(AttributeError, match=re.escape("no plot here. You can call figure(), picture(), replay()")):
        tracemaze.train(steps=1).plot()


def test_an_agent_goes_by_its_title_too():
    assert [name_for(algorithm.title) for algorithm in ALGORITHMS.values()] == list(ALGORITHMS)
    assert repr(tracemaze.train("cliff", "SARSA(λ)", steps=1)).startswith("sarsa-lambda on cliff")
    assert "thompson" in repr(tracemaze.bandit([0.1, 0.9], ["Thompson sampling"], runs=2, steps=2))


def test_a_world_can_be_rows_or_an_environment():
    expected = tracemaze.solve("S..\n..G").v
    assert tracemaze.solve(["S..", "..G"]).v.equals(expected)
    assert tracemaze.solve(np.array([list("S.."), list("..G")])).v.equals(expected)
    env = gymnasium.wrappers.TimeLimit(tracemaze.make_env("windy"), 9)
    assert tracemaze.train(world=env, steps=9).q.equals(tracemaze.train(world="windy", steps=9).q)


def test_bad_input_shows_the_call_and_the_cause_without_our_insides():
    with pytest.raises(tracemaze.InputError) as caught:
        tracemaze.train(episodes=-1)
    assert "".join(traceback.format_exception(caught.value)).count('File "') == 2
    call, cause = caught.value._render_traceback_()
    assert call.endswith("tracemaze.train(episodes=-1)") and cause == f"InputError: {caught.value}"


def test_the_first_example_of_the_manual_learns():
    example, names = (
        re.search(r"```python\n(.*?)run.replay", (PROJECT / "docs/notebooks.md").read_text("utf-8"), re.S),
        {},
    )
    exec(example[1], names)
    last = names["run"].episodes.tail(20)
    assert last.steps.mean() < 20 and set(last.outcome) == {"goal"}


def test_a_run_that_diverged_can_still_be_looked_at():
    with pytest.raises(tracemaze.Diverged, match='trace="replacing"') as caught:
        tracemaze.train(world="cliff", alpha=1, lambda_=1, gamma=1, steps=100_000)
    run = caught.value.run
    assert len(run.q) == 37 and "Steps" in run.replay(run.step - 1, run.step).html


def test_a_script_needs_no_main_guard_and_no_tk(tmp_path, no_tk):
    (path := tmp_path / "script.py").write_text(SCRIPT)
    result = program(path)
    assert (result.stdout.splitlines(), result.stderr) == (["begun", "3", "4 True"], "")


def test_the_example_notebook_runs_with_no_tk(tmp_path, no_tk, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter"))  # so that the kernel is this Python
    notebook = nbformat.read(PROJECT / "examples" / "why_traces_help.ipynb", 4)
    claims = "assert first_star == 37 and comparison.study.steps_mean[0] > 1.5 * comparison.study.steps_mean[1]"
    notebook.cells.append(nbformat.v4.new_code_cell(claims))
    NotebookClient(
        notebook, timeout=120, shutdown_kernel="immediate", resources={"metadata": {"path": tmp_path}}
    ).execute()
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", ())]
    assert sum("image/png" in data for data in shown) == 2
    assert sum(data.get("text/html", "").startswith("<iframe") for data in shown) == 1
    assert (tmp_path / "first-star.html").stat().st_size > 10_000
