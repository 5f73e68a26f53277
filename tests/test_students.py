import re

import pytest
from checks import checked_file
from students import ARRAY, DICT, N_STEP, NUMBERED, ON_OUR_BASE, ONE_STEP, PANDAS, WATKINS, write
from support import PROJECT, command, make_run, read_csv, view_of

from agents.facts import Move, Write
from training.analysis.frames import capture
from training.engine.breakpoints import Breakpoint
from training.engine.fingerprints import fingerprint
from training.engine.jobs import finish
from training.formats.savefile import SavedRun, save_run
from training.students.faults import AgentError


def checked(path, against="sarsa-lambda", **settings):
    return checked_file(path, against, **settings)


RIGHT = {
    "pandas": (PANDAS, "sarsa-lambda", "replacing"),
    "dict": (DICT, "sarsa-lambda", "accumulating"),
    "array, decaying late": (ARRAY, "sarsa-lambda", "replacing-keep"),
    "on our base": (ON_OUR_BASE, "sarsa-lambda", "accumulating"),
    "Watkins": (WATKINS, "q-lambda", "accumulating"),
    "sarsa": (ONE_STEP, "sarsa", None),
    "n-step": (N_STEP, "n-step-sarsa", None),
    "numbered states": (NUMBERED, "q-learning", None),
    "no next action": (ONE_STEP.replace("Q[s_][a_]", "max(Q[s_])").replace(", a_)", ")"), "q-learning", None),
    "fixed settings": (
        DICT.replace("learning_rate, reward_decay, e_greedy, trace_decay=0", "")
        .replace("(self, actions, , n=1)", "(self, actions, n=1)")
        .replace("learning_rate, reward_decay, e_greedy, trace_decay", "0.5, 0.8, 0.9, 0.7"),
        "sarsa-lambda",
        "accumulating",
    ),
}


@pytest.mark.parametrize("style", RIGHT)
def test_right_agents_pass(tmp_path, style):
    source, against, trace = RIGHT[style]
    report = checked(write(tmp_path, source), against)
    assert (report.passed, report.settings.get("trace")) == (True, trace)


def test_the_command(tmp_path, capsys):
    path = write(tmp_path, DICT)
    assert command("check", path, "--against", "sarsa-lambda") == 0
    assert "accumulating traces" in capsys.readouterr().out
    assert command("check", path, "--trace", "replacing") == 1
    out = capsys.readouterr().out
    assert "at step 3" in out and "expected" in out and "δ ← r + γ·Q(s′,a′) − Q(s,a)" in out
    assert command("check", path, "--against", "actor-critic") == 2
    assert "cannot be checked" in capsys.readouterr().err


def test_the_starter_fails_until_the_manuals_methods_are_put_in(tmp_path):
    starter = (PROJECT / "examples" / "starter_agent.py").read_text("utf-8")
    assert checked(write(tmp_path, starter)).step == 1
    methods = re.findall(
        r"```python\n(    def .*?)```", (PROJECT / "docs" / "your-own-agent.md").read_text("utf-8"), re.S
    )
    assert checked(write(tmp_path, "\n".join([starter, *methods]))).passed


BROKEN = {
    "syntax": (DICT, "def begin_episode(self):", "def begin_episode(self)", "line 12.*\nSyntaxError"),
    "exception": (DICT, "keep = True", "keep = 1 / 0", "mine.py, line 23: keep = 1 / 0\nZeroDivisionError"),
    "append": (
        PANDAS,
        "self.q_table.loc[state] = 0.0",
        "self.q_table = self.q_table.append(0)",
        r"removed.*\n  line 28: self.q_table = pd.concat",
    ),
    "ix": (
        PANDAS,
        "q_table.loc[observation",
        "q_table.ix[observation",
        r"line 13: row = self.q_table.loc\[observation, :\]",
    ),
    "NaN": (DICT, "target - Q[s][a]", "float('nan')", r"NaN at state \(0, 0\)"),
    "exit": (DICT, "keep = True", "raise SystemExit", "line 23.*\n.*sys.exit"),
    "crash": (DICT, "keep = True", "import os; os._exit(3)", "ended without a word"),
    "endless": (DICT, "keep = True", "while True: keep = True", "line 23.*\n.*endless loop"),
    "action": (DICT, "return random.randrange(4)", "return 'up'", "must return 0, 1, 2 or 3"),
}


@pytest.mark.parametrize("fault", BROKEN)
def test_broken_code_gets_its_line_and_cause(tmp_path, fault):
    source, old, new, message = BROKEN[fault]
    if fault == "endless":
        source = source.replace("import random", "import random, training.students.finding as f; f.CALL_SECONDS = 1")
        source = source.replace("self.steps = []", "self.steps = [f.__name__]")
    report = checked(write(tmp_path, source, old, new))
    assert report.verdict == "error" and re.search(message, report.problem or report.choices.detail), report


@pytest.mark.parametrize("style", ["pandas", "dict", "array, decaying late", "on our base"])
def test_a_students_run_rewinds_breaks_and_saves(tmp_path, style):
    path = write(tmp_path, RIGHT[style][0])
    run, seen = make_run(str(path), "cliff"), []
    for _ in range(30):
        run.recorded_step()
        seen.append(view_of(run))
    assert run.records[0].all(Write)
    for step in (3, 30, 17):
        finish(run.seek(step))
        assert view_of(run) == seen[step - 1]
    assert run.forward(watchers=[Breakpoint("q-change", (1, 0)).watcher], seconds=30)
    finish(run.seek(run.step))
    assert 12 in {write.s for write in run.records[0].all(Write)}
    finish(save_run(run, tmp_path / "run.tracemaze"))
    assert view_of(finish(SavedRun.read(tmp_path / "run.tracemaze").open(str))) == view_of(run)


def test_an_agent_on_our_base_is_our_run_and_steps_by_line(tmp_path):
    theirs, ours = make_run(str(write(tmp_path, ON_OUR_BASE)), steps=37), make_run(steps=37)
    assert fingerprint(theirs.loop) == fingerprint(ours.loop)
    finish(theirs.seek(37, [1]))
    tables = capture(theirs).agents[0].tables
    assert (tables.traces[11, 3], tables["Q"][11, 3]) == (1, 0)


def test_a_run_outlives_its_agents_crash(tmp_path):
    run = make_run(str(write(tmp_path, DICT, "keep = True", "keep = r < 0.5 or __import__('os')._exit(1)")), "S.G")
    with pytest.raises(AgentError):
        run.forward(seconds=30)
    last = run.step
    finish(run.seek(last))
    assert run.branch.end == run.records[0].first(Move).step == last > 0


def test_a_students_agent_can_be_compared(tmp_path):
    path = write(tmp_path, ON_OUR_BASE)
    assert (
        command("compare", "--agent", path, "--agent", "sarsa-lambda", "--runs", 3, "--episodes", 3, "--out", tmp_path)
        == 0
    )
    steps = [row["steps_mean"] for row in read_csv(tmp_path / "curves.csv")]
    assert steps[:3] == steps[3:]


RING = "state,action,next_state,reward\nA,stay,A,-1\nA,go,B,0\nB,stay,A,-1\nB,go,end,1"
TWO_ACTIONS = {
    "dict": DICT.replace("* 4", "* 2").replace("range(4)", "range(2)"),
    "array": ARRAY.replace("100, 4", "100, 2").replace("else 4", "else 2"),
    "pandas": PANDAS,
    "numbered": NUMBERED.replace("randint(4)", "randint(2)"),
    "on our base": ON_OUR_BASE,
}


@pytest.mark.parametrize("style", TWO_ACTIONS)
def test_an_agent_learns_off_the_grid(tmp_path, style):
    run = make_run(str(write(tmp_path, TWO_ACTIONS[style])), RING, steps=150)
    assert run.loop.tables().best(run.loop.world.states).tolist() == [[False, True]] * 2


def test_where_states_differ_in_their_actions_only_an_agent_on_our_base_runs(tmp_path):
    with pytest.raises(AgentError, match="one list of actions for all states"):
        make_run(str(write(tmp_path, DICT)), "gambler")
    theirs = make_run(str(write(tmp_path, ON_OUR_BASE)), "gambler", steps=50)
    assert fingerprint(theirs.loop) == fingerprint(make_run(world="gambler", steps=50).loop)


def test_a_students_agent_diverges_as_ours_does_but_not_in_a_check(tmp_path, capsys):
    path = write(tmp_path, DICT)
    assert command("train", "--agent", path, "--gamma", 1, "--lambda", 1, "--alpha", 1, "--out", tmp_path) == 2
    assert "diverged" in capsys.readouterr().err and read_csv(tmp_path / "q.csv")
    assert checked(path, alpha=1, gamma=1, **{"lambda": 1, "own-seeds": "kept"}).updates == "pass"


def test_an_agent_that_hides_its_gamma_is_not_taken_to_diverge(tmp_path):
    source = "class A:\n    q_table = {'(0, 0)': [-150.0] * 4}\n    choose_action = lambda self, s: 2\n"
    path = write(tmp_path, source + "    def learn(self, s, a, r, s_): ...")
    assert command("train", "--agent", path, "--world", "windy", "--steps", 40) == 0


def test_an_agents_own_policy_is_shown(tmp_path):
    source = (
        ON_OUR_BASE + "    tables = Learner.tables\n    def policy(self):\n        return lambda row: [1, 0, 0, 0]\n"
    )
    run = make_run(str(write(tmp_path, "from agents import Learner" + source)), steps=40)
    assert run.loop.tables().sheets[1].chances(11) == [1, 0, 0, 0]
