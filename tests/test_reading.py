"""Code that was not written for us gets the right verdict, or none."""

import json
import re

import pytest
from checks import checked, checked_file, verdicts
from homework import DYNA, FORMS, GLUE, OLD_PANDAS, OWN_LOOP, PLAIN, SARSA, TD, TRACES, UPDATE, plain
from students import write
from support import PROJECT, command, make_run, view_of

import tracemaze
from training.engine.jobs import finish
from training.students.faults import SeveralAgents
from training.students.remote import load_agent
from ui.text.verdict import verdict

PASSED = "pass", "pass"


@pytest.mark.parametrize("form", FORMS)
def test_a_right_agent_passes_as_it_is(tmp_path, form):
    source, algorithm, variants = FORMS[form]
    report = checked(tmp_path, source)
    assert (*verdicts(report), report.against) == (*PASSED, algorithm), verdict(report)
    assert set(variants) <= set(report.variants)


def test_the_report_says_how_the_file_was_read(tmp_path):
    text = verdict(checked(tmp_path, FORMS["obs_n, act_n, lr, discount and e_greed"][0]))
    for line in ("Agent(obs_n, act_n, lr=α, discount=γ, e_greed=ε)", "learn(s, a, r, s2, done)", "values in     Q"):
        assert line in text
    assert "alpha = 0.5, epsilon = 0.05, gamma = 0.99" in verdict(checked(tmp_path, FORMS["nothing"][0]))


def test_a_notebook_is_read_by_its_cells(tmp_path):
    def notebook(code):
        cells = ["%matplotlib inline\n!pip install gym", "%%bash\nls -l |", "not python at all", f"%%time{code}"]
        cells = [{"cell_type": "code", "source": cell.splitlines(True)} for cell in cells]
        (path := tmp_path / "hw.ipynb").write_text(json.dumps({"cells": [{"cell_type": "markdown"}, *cells]}))
        return path

    assert verdicts(checked_file(notebook(PLAIN))) == PASSED
    assert make_run(str(notebook(PLAIN)), steps=5).step == 5
    broken = checked_file(notebook(plain("target = r", "target = rr")))
    assert broken.problem.startswith("hw.ipynb, code cell 4, line 20: target = rr")


BOTH = PLAIN.replace("Agent", "QLearner") + SARSA[SARSA.index("class") :].replace("Agent:", "Sarsa(QLearner):")


def test_against_picks_among_several_agents(tmp_path):
    for against, name in (("q-learning", "QLearner"), ("sarsa", "Sarsa")):
        report = checked(tmp_path, BOTH, against)
        assert (report.agent, report.passed) == (name, True)
    wrong = checked(tmp_path, BOTH, "q-learning", "self.gamma * max", "max")
    assert (wrong.agent, wrong.cause) == ("QLearner", "γ is missing")
    nameless = BOTH.replace("QLearner", "One").replace("Sarsa(One)", "Two")
    assert checked(tmp_path, nameless, "sarsa").agent == "Two"
    with pytest.raises(SeveralAgents, match="AGENT = One or AGENT = Two"):
        load_agent(tmp_path / "mine.py")


def test_a_right_example_does_not_hide_the_students_own(tmp_path):
    own = plain("Agent", "MySarsa", "self.gamma * ", "", source=SARSA)
    report = checked(tmp_path, SARSA.replace("Agent", "ExampleSarsa") + own, "sarsa")
    assert (report.agent, report.updates) == ("MySarsa", "fail") and "ExampleSarsa, whose updates pass" in report.notes[
        0
    ]


def test_a_right_answer_to_another_question_is_told_so(tmp_path):
    report = checked(tmp_path, SARSA, "sarsa-lambda")
    assert (report.updates, report.cause) == (
        "fail",
        "it is sarsa, which has no traces",
    ) and "--against sarsa." in report.notes[0]
    assert "name suggests sarsa" in checked(tmp_path, plain("Agent", "Sarsa")).notes[0]


def test_dyna_whose_planning_steps_cannot_be_set_is_unchecked(tmp_path):
    source = plain(
        ", n_planning=5",
        "",
        "self.model, self.n = {}, n_planning",
        "self.model = {}",
        "range(self.n)",
        "range(7)",
        source=DYNA,
    )
    report = checked(tmp_path, source, "dyna-q")
    assert report.updates == "unchecked" and "planning steps" in report.problem


def test_a_missing_import_matters_once_it_is_used(tmp_path):
    report = checked(tmp_path, "import coursekit" + plain("max(self.Q[s2])", "coursekit.best(self.Q[s2])"))
    assert report.updates == "error" and "No module named 'coursekit'" in report.problem


UNSURE = {
    "wants more of its env": plain("n_states, n_actions, alpha=", "env, alpha=", "np.zeros((n_states, n_actions))", "env.blank()"),
    "takes pictures for states": plain("self.Q[s2]", "self.Q[s2.argmax()]"),
    "knows its own goal": plain("(not done)", "(s2 != 6)"),
    "learns in a second method": plain(UPDATE, f"self.todo = s, a, target\n    def flush(self, s, a, target):\n        {UPDATE}"),
    "takes a number that we cannot name": plain("n_actions, alpha=", "n_actions, bonus, alpha=", "* (not done)", "+ self.b", "self.Q = ", "self.b = bonus ** 2; self.Q = "),
    "needs a folder of its own": plain("self.Q = ", "open('logs/a', 'w'); self.Q = "),
    "has no agent": "print('hello')",
}  # fmt: skip


@pytest.mark.parametrize("case", UNSURE)
def test_what_we_may_have_misread_is_unchecked_and_gets_an_adapter(tmp_path, case):
    report = checked(tmp_path, UNSURE[case], "q-learning")
    assert (report.updates, report.causes) == ("unchecked", []), verdict(report)
    assert checked(tmp_path, f"{UNSURE[case]}\n{report.adapter}", "q-learning").updates != "error"


def test_the_adapter_for_a_loop_already_holds_its_update(tmp_path):
    report = checked(tmp_path, OWN_LOOP, "q-learning")
    assert report.updates == "unchecked" and "train(env, episodes, lr, discount)" in report.found
    assert report.notes[0].endswith("its update is that of q-learning.")
    assert checked(tmp_path, OWN_LOOP, "q-learning", "discount * ", "").notes[0].endswith("γ is missing.")
    adapted = f"{OWN_LOOP}\n{report.adapter}"
    assert verdicts(checked(tmp_path, adapted, "q-learning")) == ("pass", "unchecked")
    finished = re.sub("raise NotImplementedError.*", "return greedy_mostly(self.Q[s], self.epsilon)", adapted)
    assert verdicts(checked(tmp_path, finished, "q-learning")) == PASSED


def test_every_line_of_old_pandas_gets_a_replacement_that_works(tmp_path):
    report, lines = checked(tmp_path, OLD_PANDAS, "q-learning"), OLD_PANDAS.split("\n")
    replacements = re.findall(r"  line (\d+)(?: and the (\d) after it)?: (.*)", report.problem)
    assert report.updates == "error" and len(replacements) == 4
    for number, more, text in reversed(replacements):
        first = int(number) - 1
        lines[first : first + 1 + int(more or 0)] = [re.match(" *", lines[first])[0] + text]
    assert verdicts(checked(tmp_path, "\n".join(lines), "q-learning")) == PASSED


def test_we_say_when_we_clear_the_traces_and_strict_does_not(tmp_path):
    assert "we cleared them" in checked(tmp_path, TRACES).notes[0]
    assert checked(tmp_path, TRACES, strict=True).cause == "the traces are not cleared between episodes"
    for clearing in ("        if done: self.E[:] = 0", "    def reset(self):\n        self.E *= 0"):
        report = checked(tmp_path, TRACES + clearing, strict=True)
        assert (report.passed, report.notes) == (True, [])
    forgets_all = checked(tmp_path, TRACES + "    def reset(self):\n        self.E *= 0; self.Q *= 0")
    assert (forgets_all.passed, forgets_all.reading.begin) == (True, None)


WATCHED = (
    "a cfg",
    "a getter",
    "functions and a global table",
    "whole episodes",
    "two tables",
    "a learn that returns a′",
)


@pytest.mark.parametrize("source", [GLUE, TD, *(FORMS[form][0] for form in WATCHED)], ids=["glue", "td", *WATCHED])
def test_other_forms_can_be_watched_and_rewound(tmp_path, source):
    run, seen = make_run(str(write(tmp_path, source)), "step_reward: -1\nS.G"), []
    for _ in range(16):
        run.recorded_step()
        seen.append(view_of(run))
    assert run.loop.tables().estimate.array.any()
    for step in (3, 16, 9):
        finish(run.seek(step))
        assert view_of(run) == seen[step - 1]
    finish(run.drive(2))
    assert run.loop.last_move[0] == 2


@pytest.mark.parametrize("source", [TD, FORMS["two tables"][0]], ids=["predictor", "two tables"])
def test_other_tables_go_through_the_commands(tmp_path, source):
    agent, saved = ("--agent", write(tmp_path, source)), tmp_path / "run.tracemaze"
    assert command("train", *agent, "--steps", 20, "--save", saved, "--log-steps", "--out", tmp_path / "a") == 0
    assert command("export", saved, *agent, "--html", tmp_path / "replay.html") == 0
    assert command("compare", *agent, "--runs", 2, "--episodes", 2, "--workers", 1) == 0


def test_a_class_from_a_notebook_is_checked_and_trained():
    cell = {"__name__": "__main__"}
    exec(
        "GAMMA = 0.8"
        + plain("gamma=0.9, ", "", "alpha, gamma, epsilon\n", "alpha, 0, epsilon\n", "self.gamma *", "GAMMA *").replace(
            "self.gamma", "_"
        ),
        cell,
    )
    result = tracemaze.check(cell["Agent"], against="q-learning")
    assert (result.updates, result.choices, result.first_wrong_step, bool(result)) == (*PASSED, None, True)
    assert repr(result).startswith("PASS: Agent.py matches q-learning") and "gamma 0.8" in repr(result)
    assert len(tracemaze.train(agent=cell["Agent"], world="S.G\n...", episodes=2).episodes) == 2


@pytest.mark.parametrize("starter", sorted((PROJECT / "examples").glob("starter_*.py")), ids=lambda path: path.stem)
def test_each_starter_is_read_and_fails_until_it_is_finished(starter):
    against = re.search(r"--against (\S+)", starter.read_text("utf-8"))[1]
    report = checked_file(starter, against)
    assert (report.updates, "ever updated" in report.cause) == ("fail", True)
