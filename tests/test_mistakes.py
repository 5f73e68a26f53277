"""The search names a mistake, and only one that gives the student's numbers."""

import numpy as np
import pytest
from checks import checked, verdicts
from homework import BACKWARD, DOUBLE, DYNA, EXPECTED, PLAIN, POLICY_ITERATION, SARSA, TABLE, TD, VALUE_ITERATION, plain
from students import DICT, N_STEP, PANDAS, WATKINS

from agents.registry import ALGORITHMS
from training.students.checking.observing import IN_RULES, observe
from training.students.checking.replay import steps_fitted
from training.students.checking.rules import LEARNERS, PREDICTORS, forms_of
from training.students.walk import SETTINGS, STEPS, world_with
from ui.text.verdict import verdict

UPDATE = "            Q[x][b] += self.alpha * delta * E[x, b]\n"
DECAY = "            E[x, b] *= self.gamma * self.lam * keep\n"
GREEDY, STEP = "Q[s_][a_] == max(Q[s_])", "self.alpha * (target - self.Q[s][a])"
FORGETS = N_STEP.replace("self.scratch.clear()", "self.steps.clear()")
Q, TRACES = (PLAIN, "q-learning"), (DICT, "sarsa-lambda")
# The opening is → ↑ ↑ ← → ← → → → ↓ ← → ↓: the goal on step 13, then a trap on step 14. Step 2 bumps into the wall, so
# step 3 is the first to look ahead to a value other than 0, and step 5 is the first whose a′ is not the greedy one.
WRONG = {
    "the traces are not cleared between episodes": (*TRACES, "self.eligibility_trace.clear()", "pass", 14),
    "the update comes after the traces' decay": (*TRACES, UPDATE + DECAY, DECAY + UPDATE, 1),
    "γ is missing from the traces' decay": (*TRACES, "self.gamma * self.lam", "self.lam", 1),
    "the update reaches only the current pair": (*TRACES, "delta * E[x, b]", "delta * E[x, b] * ((x, b) == (s, a))", 2),
    "each value is given its own error": (*TRACES, "delta * E[x, b]", "(target - Q[x][b]) * E[x, b]", 2),
    "that is Q-learning's target": (*TRACES, "Q[s_][a_]", "max(Q[s_])", 4),
    "the subtraction is the wrong way round": (*TRACES, "target - Q[s][a]", "Q[s][a] - target", 1),
    "one and the same table": (PANDAS, "sarsa-lambda", "self.q_table.copy()", "self.q_table", 1),
    "that is Sarsa's target": (WATKINS, "q-lambda", "self.gamma * max(Q[s_])", "self.gamma * Q[s_][a_]", 4),
    "it is a that must be greedy": (WATKINS, "q-lambda", GREEDY, "Q[s][a] == max(Q[s])", 3),
    "a tie does not count as greedy": (WATKINS, "q-lambda", GREEDY, "a_ == Q[s_].index(max(Q[s_]))", 3),
    "the traces are not cut": (WATKINS, "q-lambda", GREEDY, "True", 4),
    "still wait at the end": (FORGETS, "n-step-sarsa", "end or len", "len", 13),
    "fewer than n steps": (FORGETS, "n-step-sarsa", "        while self.steps and", "        if end and len(self.steps) < self.n: return\n        while self.steps and", 14),
    "γ is missing": (*Q, "self.gamma * max", "max", 23),
    "γ is fixed at 0.9": (*Q, "self.gamma * max", "0.9 * max", 23),
    "γ is fixed at 0.8": ("GAMMA = 0.8" + PLAIN, "q-learning", "self.gamma * max", "GAMMA * max", 23),
    "rounded to 2 decimals": (*Q, f"+= {STEP}", f"= round(self.Q[s][a] + {STEP}, 2)", 1),
    "skipped when r is 0": (*Q, "        target = ", "        if not r: return\n        target = ", None),
    "α stands where γ belongs": (*Q, "self.gamma * max", "self.alpha * max", 23),
    "a bracket is misplaced": (*Q, STEP, "self.alpha * target - self.Q[s][a]", 3),
    "− stands where × belongs": (*Q, "self.gamma * max", "self.gamma - max", 1),
    "= stands where += belongs": (*Q, "+= self.alpha", "= self.alpha", 3),
    "Q(s,·) stands where Q(s′,·) belongs": (*Q, "max(self.Q[s2])", "max(self.Q[s])", 23),
    "the update is skipped on an episode's last step": (*Q, "        target = ", "        if done: return\n        target = ", 13),
    "all states share one row": (*Q, "np.zeros((n_states, n_actions))", "[[0.0] * n_actions] * n_states", 1),
    "past the end of the episode": (PLAIN.replace("np.zeros", "np.ones"), "q-learning", " * (not done)", "", 13),
    "is given the whole greedy share": (EXPECTED, "expected-sarsa", "* max(self.Q[s2])", "* sum(q for q in self.Q[s2] if q == max(self.Q[s2]))", None),
    "|A| is missing": (EXPECTED, "expected-sarsa", " / len(self.Q[s2])", "", 3),
    "γ is missing from the return": (BACKWARD, "monte-carlo", "r + self.gamma * G", "r + G", 13),
    "the update is indented wrongly": (BACKWARD, "monte-carlo", "    self.Q[s, a] +=", "self.Q[s, a] +=", 13),
    "Q₁(s,a) stands where A(s,a) belongs": (DOUBLE, "double-q", "- self.Q2[s, a]", "- self.Q[s, a]", ...),
    "only the first table is ever updated": (DOUBLE, "double-q", "< 0.5", "< 5", None),
    "not fair": (DOUBLE, "double-q", "< 0.5", "< 0.2", None),
    "there is no planning": (DYNA, "dyna-q", "range(self.n)", "range(0)", ...),
    "planning only repeats the real step": (DYNA, "dyna-q", "random.choice(list(self.model))", "s, a", None),
    "only the latest action of each state": (DYNA, "dyna-q", "self.model[s, a] = r, s2", "self.model = {k: v for k, v in self.model.items() if k[0] != s} | {(s, a): (r, s2)}", None),
    "min Q(s′,·) stands where": (PLAIN, "auto", "max(self.Q[s2])", "min(self.Q[s2])", 3),
    "α is missing": (*Q, "self.alpha * (", "(", 1),
    "V(s) is missing": (TD, "td", " - self.V[state])", ")", 3),
    "p is missing": (VALUE_ITERATION, "value-iteration", "p * (r + gamma * V[s2] * (not done))", "r + p * gamma * V[s2]", None),
    "before the values have settled": (VALUE_ITERATION, "value-iteration", "change < theta", "change < 20", None),
    "γ is missing from the improvement": (POLICY_ITERATION, "policy-iteration", "argmax(backups(P, V, s, discount_factor", "argmax(backups(P, V, s, 1", None),
}  # fmt: skip


@pytest.mark.parametrize("cause", WRONG)
def test_each_mistake_is_caught_at_its_step_and_named(tmp_path, cause):
    source, against, old, new, step = WRONG[cause]
    report = checked(tmp_path, source, against, old, new)
    assert (report.updates, len(report.causes), cause in report.cause) == ("fail", 1, True), verdict(report)
    assert report.step == step or (step is ... and report.step)


def test_their_rule_is_shown_beside_the_right_one(tmp_path):
    text = verdict(
        checked(tmp_path, SARSA, "sarsa", "self.gamma * self.Q[s2][a2]", "(print('Q′', s2) or self.Q[s2][a2])")
    )
    assert "Your numbers fit δ = r + Q(s′,a′) − Q(s,a): γ is missing." in text
    assert "  right  δ = r + γ·Q(s′,a′) − Q(s,a)\n  yours  δ = r + Q(s′,a′) − Q(s,a)" in text
    assert "Our arithmetic:" in text and "printed on that step:\n  Q′ 0\n" in text


def test_a_table_of_whole_numbers_is_pointed_out(tmp_path):
    source = plain(TABLE, "defaultdict(lambda: np.zeros(4, int)); self.errors = []") + "        self.errors.append(r)"
    report = checked(tmp_path, source, "q-learning")
    assert verdicts(report) == ("fail", "pass") and "whole numbers" in report.notes[0]


def test_two_mistakes_are_both_named(tmp_path):
    report = checked(tmp_path, SARSA.replace("self.gamma * ", ""), "sarsa", "- self.Q[s][a]", "+ self.Q[s][a]")
    assert sorted(cause[:14] for cause in report.causes) == ["+ stands where", "γ is missing"]


def test_a_mistake_that_no_change_reproduces_fails_without_a_name(tmp_path):
    report = checked(tmp_path, TD, "td", "self.alpha * (", "self.alpha * 1.001 * (")
    assert (report.updates, report.step, report.causes) == ("fail", 1, [])


BEST = "random.choice([a for a in range(len(row)) if row[a] == max(row)])"
WRONG_CHOICES = {
    "ties always go to the first action": (BEST, "np.argmax(row)"),
    "at random only when all values tie": (BEST, "np.argmax(row) if len(set(row)) > 1 else random.randrange(4)"),
    "starts at 0": (BEST, "random.choice([a for a in range(4) if row[a] == max(0, *row)] or range(4))"),
    'action 0 is taken for "none"': (BEST, f"{BEST} or random.randrange(4)"),
    "exploring leaves out the best action": ("randrange(len(row))", "choice([a for a in range(4) if row[a] < max(row)] or range(4))"),
    "ε is the wrong way round": ("random.random() < epsilon", "random.random() > epsilon"),
    "another chance than the ε": ("random.random() < epsilon", "random.random() < 0.1"),
    "only the first two actions": ("randrange(len(row))", "randint(0, 1)"),
    "it never explores": ("random.random() < epsilon", "False"),
    "the lowest value": ("== max(row)", "== min(row)"),
}  # fmt: skip


@pytest.mark.parametrize("cause", WRONG_CHOICES)
def test_choosing_is_judged_apart_from_updating(tmp_path, cause):
    report = checked(tmp_path, PLAIN, "q-learning", *WRONG_CHOICES[cause])
    assert (verdicts(report), report.causes) == (("pass", "fail"), [])
    assert [cause in named for named in report.choices.causes] == [True], verdict(report)


def test_code_that_breaks_as_it_chooses_still_has_its_updates_judged(tmp_path):
    assert verdicts(checked(tmp_path, PLAIN, "q-learning", "self.epsilon)", "self.epsilom)")) == ("pass", "error")


def test_a_planners_policy_is_its_choices(tmp_path):
    report = checked(tmp_path, VALUE_ITERATION, "value-iteration", "np.argmax", "np.argmin")
    assert verdicts(report) == ("pass", "fail") and report.choices.causes[0].startswith("argmin")


@pytest.mark.parametrize("name", [*LEARNERS, *PREDICTORS])
def test_each_rule_is_the_built_in_agents_and_no_other_is(name):
    algorithm, world = ALGORITHMS[name], world_with(4)
    given = algorithm.read_settings({n: value for n, value in SETTINGS.items() if n in algorithm.read_settings({})})
    observed, error = observe(lambda: algorithm.start_on(world, given, 0), world, lambda: None)
    settings = {own: SETTINGS[n] for n, own in IN_RULES.items()} | ({"n": 1} if name == "dyna-q" else {})
    with np.errstate(all="ignore"):
        fitting = [
            other
            for other in (LEARNERS if name in LEARNERS else PREDICTORS)
            if steps_fitted(forms_of(other)[0].rule, [observed], settings) == STEPS
        ]
        rewordings = [form for form in forms_of(name) if form.variants == forms_of(name)[0].variants]
        assert {steps_fitted(form.rule, [observed], settings) for form in rewordings} == {STEPS}
    assert (error, fitting) == (None, [name])
