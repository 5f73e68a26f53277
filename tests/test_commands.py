import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from support import PROJECT, command, files_in, open_map, program, read_csv

from agents.registry import ALGORITHMS
from training.analysis.comparison import Comparison
from training.analysis.statistics import RunningMean, t_975
from training.formats.savefile import SavedRun
from training.students.loading import agent_named
from ui.drawing.curves import comparison_charts
from ui.text.numbers import brief, precise, short
from worlds.catalogue import BUILT_IN, NOT_GRIDS, load_world
from worlds.names import protect

posix_only = pytest.mark.skipif(sys.platform != "linux", reason="uses signals, rlimits or /proc")


def test_list_names_everything(capsys):
    assert command("list") == 0
    out = capsys.readouterr().out
    assert all(
        name in out
        for name in [*BUILT_IN, NOT_GRIDS, *ALGORITHMS, "--planning-steps", "--evaluation-sweeps", "--own-seeds"]
    )


@pytest.mark.parametrize("agent", ALGORITHMS)
def test_every_algorithm_can_be_trained_saved_and_exported(tmp_path, agent):
    assert command("train", "--agent", agent, "--steps", 50, "--save", tmp_path / "run.tracemaze") == 0
    assert command("export", tmp_path / "run.tracemaze", "--out", tmp_path) == 0
    assert list(tmp_path.glob("*.csv"))


def test_episodes_csv(tmp_path):
    command("train", "--episodes", 3, "--out", tmp_path)
    assert (
        tmp_path / "episodes.csv"
    ).read_text() == "episode,steps,return,outcome\n1,20,-1.0,trap\n2,5,-1.0,trap\n3,12,1.0,goal\n"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("train --world mase", "Did you mean maze"),
        ("train --world nowhere/map.txt", "Cannot read"),
        ("train --agent sarsaa", "Did you mean sarsa"),
        ("train --alpha 2", "alpha must be a number from 0 to 1"),
        ("train --epsilon nan", "epsilon"),
        ("train --agent sarsa --lambda 0.5", "sarsa has no setting lambda"),
        ("train --trace dutch", "accumulating"),
        ("train --agent n-step-sarsa --n 1.5", "whole number"),
        ("train --episodes -1", "episodes"),
        ("train --alpa 1", "Did you mean --alpha"),
        ("train --log-steps", "--out"),
        ("train --agent ucb --world cliff", "slot machines"),
        ("train --alpha 1 --lambda 1 --gamma 1", "diverged"),
        ("trian", "Did you mean train"),
        ("solve --agent sarsa", "not a planner"),
        ("solve --alpha 0.1", "no setting alpha"),
        ("bandit --arms 0.5,1.2", "from 0 to 1"),
        ("bandit --agent ucb --epsilon 0.1", "ucb has no setting epsilon"),
        ("bandit --arms 1001", "1,000"),
        ("compare --runs 100001", "100,000"),
        ("compare --runs 50001 --vary lambda=0,1", "100,000"),
        ("compare --vary alpha=0.1 --vary gamma=1 --vary lambda=0", "At most two"),
        ("compare --vary n=1,2", "no setting n"),
        ("compare --agent value-iteration", "no curve"),
        ("export README.md", "not a saved run"),
    ],
)
def test_bad_input_gets_status_2_and_its_cause(capsys, monkeypatch, words, cause):
    monkeypatch.chdir(PROJECT)
    assert command(*words.split()) == 2
    assert cause in capsys.readouterr().err


def test_commands_need_neither_a_display_nor_the_slow_libraries(tmp_path):
    code = "import sys, main; main.main(); print(sorted({'tkinter', 'pandas', 'matplotlib'} & set(sys.modules)))"
    assert program("-c", code, "train", "--out", tmp_path).stdout.endswith("[]\n")


@posix_only
def test_the_window_without_a_display():
    result = program("main.py", env={name: value for name, value in os.environ.items() if name != "DISPLAY"})
    assert (result.returncode, "needs a display" in result.stderr, "Traceback" in result.stderr) == (2, True, False)


def compare(folder, *words):
    assert command("compare", "--out", folder, *words) == 0
    return read_csv(folder / "curves.csv")


def test_compare_reproduces_the_books_cliff(tmp_path):
    rows = compare(
        tmp_path,
        *[
            "--world",
            "cliff-walking",
            "--agent",
            "sarsa",
            "--agent",
            "q-learning",
            "--alpha",
            "0.5",
            "--gamma",
            "1",
            "--runs",
            "30",
            "--episodes",
            "500",
        ],
    )
    late = {
        agent: np.mean([float(r["return_mean"]) for r in rows if r["agent"] == agent][400:])
        for agent in ("sarsa", "q-learning")
    }
    assert late["sarsa"] == pytest.approx(-30, abs=4)
    assert late["q-learning"] == pytest.approx(-52, abs=3)


def test_compare_reproduces_the_books_dyna_maze(tmp_path):
    rows = compare(
        tmp_path,
        *[
            "--world",
            "dyna-maze",
            "--agent",
            "dyna-q",
            "--gamma",
            "0.95",
            "--vary",
            "planning-steps=0,5,50",
            "--runs",
            "30",
            "--episodes",
            "50",
        ],
    )
    first = [
        next(int(r["episode"]) for r in rows if r["planning_steps"] == n and float(r["steps_mean"]) < 25)
        for n in ("0", "5", "50")
    ]
    assert first == [pytest.approx(27, abs=4), pytest.approx(5, abs=1), 3]


def test_results_do_not_depend_on_the_number_of_workers(tmp_path):
    words = [
        "--agent",
        "sarsa",
        "--agent",
        "q-lambda",
        "--vary",
        "lambda=0,0.9",
        "--vary",
        "alpha=0.1,0.5",
        "--runs",
        20,
        "--episodes",
        5,
    ]
    rows = compare(tmp_path / "one", *words, "--workers", 1)
    assert rows == compare(tmp_path / "three", *words, "--workers", 3)
    assert (
        ",".join(rows[0])
        == "agent,lambda,alpha,episode,return_mean,return_low,return_high,steps_mean,steps_low,steps_high,runs"
    )
    assert len(rows) == 6 * 5
    assert (tmp_path / "one" / "heatmap.png").exists()


def test_a_comparisons_run_is_the_run_of_that_seed(tmp_path):
    rows = compare(tmp_path, "--runs", 1, "--episodes", 4, "--seed", 9)
    command("train", "--episodes", 4, "--seed", 9, "--out", tmp_path)
    assert [float(row["steps_mean"]) for row in rows] == [
        int(row["steps"]) for row in read_csv(tmp_path / "episodes.csv")
    ]


def test_intervals_are_students():
    assert [t_975(n) for n in (8, 29, 1000)] == pytest.approx([2.306004, 2.045230, 1.962339], abs=2e-4)
    mean = RunningMean((1,))
    for sample in (1, 2, 6):
        mean.add(np.array([sample]))
    assert np.concatenate(mean.interval()) == pytest.approx([3 - 6.57241, 3 + 6.57241], abs=1e-4)


def group_of(leader):
    """The live processes in a process group."""
    members = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, _, group = path.read_text().rpartition(")")[2].split()[:3]
            members += [path] * (int(group) == leader and state != "Z")
    return members


@posix_only
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_an_ended_comparison_leaves_no_worker(how):
    words = [sys.executable, "main.py", "compare", "--episodes", "1000000", "--runs", "4", "--workers", "2"]
    with subprocess.Popen(words, cwd=PROJECT, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        while len(group_of(process.pid)) < 4:
            time.sleep(0.05)
        time.sleep(1)
        (os.killpg if how == "SIGINT" else os.kill)(process.pid, getattr(signal, how))
        errors = process.communicate(timeout=10)[1]
    time.sleep(0.3)
    assert not group_of(process.pid)
    if how == "SIGINT":
        assert (process.returncode, errors) == (130, "tracemaze: stopped.\n")


def capped():
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


SMALL = "SG\n"
LIMITS = {
    "256 × 256": (open_map(256), open_map(257)),
    "256 × 256 ": ("S" + "." * 254 + "G", "S" + "." * 255 + "G"),
    "1 MB": (SMALL + "\n" * (1_000_000 - 3), SMALL + "\n" * (1_000_001 - 3)),
    "1,000,000,000": ("goal_reward: 1e9\nSG", "goal_reward: 1.1e9\nSG"),
}


@posix_only
@pytest.mark.parametrize("limit", LIMITS)
def test_a_maps_limits_from_both_sides(tmp_path, limit):
    for text, status in zip(LIMITS[limit], (0, 2)):
        (path := tmp_path / "map.txt").write_text(text)
        result = program("main.py", "train", "--world", path, "--steps", 1000, preexec_fn=capped)
        assert result.returncode == status, result.stderr
    assert limit.strip() in result.stderr


@posix_only
@pytest.mark.parametrize(
    "words",
    [
        "bandit --arms 1000 --steps 50 --runs 60",
        "bandit --steps 2 --runs 100000",
        "compare --runs 100000 --episodes 1 --max-steps 1",
    ],
)
def test_the_largest_experiments_run(words):
    result = program("main.py", *words.split(), preexec_fn=capped)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("value", [1e-300, -3e-13, 0.0004, -0.004, 0.9996, 9.996, -99.96, 99999.7, 1e15])
def test_only_zero_is_shown_as_zero(value):
    for form in (short, brief, precise):
        assert float(form(value).replace("−", "-").replace(",", "")) == pytest.approx(value, rel=0.26, abs=0)


def test_numpys_numbers_are_shown_as_pythons_are():
    """The tutorial's window takes its numbers from arrays. The cache would hide a difference, so it is passed by."""
    for form in (short.__wrapped__, brief.__wrapped__, precise):
        assert [form(value) for value in np.array([0.25, -0.004, 3.5])] == [form(0.25), form(-0.004), form(3.5)]


def test_a_files_name_stays_text_in_a_spreadsheet():
    assert [protect(name) for name in ("=cmd().py", "mine.py", "-5", "-5+A1")] == [
        "'=cmd().py",
        "mine.py",
        "-5",
        "'-5+A1",
    ]


def test_a_return_near_zero_does_not_get_a_log_axis():
    comparison = Comparison(load_world("maze"), [agent_named("sarsa")], {}, 1, 2, 0)
    comparison.variants[0].curves.add(np.array([[3e-17, 4.0], [900, 6]]))
    assert [chart.scale for chart in comparison_charts(comparison)] == ["linear", "log"]


def test_a_curve_ends_where_a_run_diverged(tmp_path, capsys):
    rows = compare(tmp_path, "--world", "windy", "--vary", "alpha=0.1,1", "--vary", "lambda=0,1", "--runs", 2)
    last = {(row["alpha"], row["lambda"]): row["return_mean"] for row in rows if row["episode"] == "100"}
    assert (last["1.0", "1.0"], bool(last["0.1", "0.0"])) == ("", True)
    assert "diverged in 2 of the runs" in capsys.readouterr().out


def test_divergence_is_reported_with_the_files_written_and_a_remedy_goes_on(tmp_path, capsys):
    saved = tmp_path / "run.tracemaze"
    assert command("train", "--gamma", 1, "--lambda", 1, "--save", saved, "--out", tmp_path / "trained") == 2
    assert command("export", saved, "--out", tmp_path / "exported") == 2
    assert command("train", "--resume", saved) == 2
    assert capsys.readouterr().err.count("--trace replacing") == 3
    assert files_in(tmp_path / "trained") == files_in(tmp_path / "exported") != {}
    before = SavedRun.read(saved).end
    assert command("train", "--resume", saved, "--trace", "replacing", "--steps", 5000, "--save", saved) == 0
    assert SavedRun.read(saved).end == before + 5000


def test_a_run_that_hides_in_the_corner_gets_advice(capsys):
    assert command("train", "--alpha", 0.01, "--seed", 2, "--episodes", 5) == 0
    assert "--initial-q 0.5" in capsys.readouterr().out
    assert command("train") == 0
    assert "hiding" not in capsys.readouterr().out


@pytest.mark.parametrize("words", ["train --steps 300", "solve", "compare --runs 1 --episodes 30 --workers 1"])
def test_a_worlds_own_gamma_is_the_default(tmp_path, words):
    (path := tmp_path / "map.txt").write_text("gamma: 0.1\nstep_reward: -0.1\nS....\n.X..G")
    for name, flags in {"own": [], "same": ["--gamma", 0.1], "usual": ["--gamma", 0.9]}.items():
        assert command(*words.split(), "--world", path, *flags, "--out", tmp_path / name) == 0
    assert files_in(tmp_path / "own") == files_in(tmp_path / "same") != files_in(tmp_path / "usual")
