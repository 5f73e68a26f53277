"""Plants known bugs in a scratch copy, one at a time, and reports any that the tests let through.

python tests/plant_bugs.py            all of them
python tests/plant_bugs.py arrows     those with this in their name
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

PROJECT = Path(__file__).resolve().parent.parent
PICTURES, ARITHMETIC = "tests/test_pictures.py", "tests/test_arithmetic.py"
STEP_PANEL = "tests/window/test_step_panel.py"
SAVING = "tests/window/test_random_use.py::test_saving_around_a_change_of_run_never_puts_one_run_in_the_others_file"
TESTS_FAILED = 1  # pytest's exit code; any other means that the tests did not get to judge


class Bug(NamedTuple):
    name: str
    file: str
    right: str
    wrong: str
    tests: str


BUGS = [
    Bug("the check forgives a hundredth", "training/students/checking/observed.py",
        "TOLERANCE = 1e-6", "TOLERANCE = 1e-2", "tests/test_mistakes.py"),
    Bug("a student's training runs", "training/students/definitions.py",
        "elif written & needed or", "elif True or", "tests/test_reading.py"),
    Bug("a doubt is no reason for unchecked", "training/students/checking/learners.py",
        "if doubt := self._doubt(report, found):", "if doubt := '':", "tests/test_reading.py"),
    Bug("a zip's names keep their dots", "training/students/submissions.py",
        'if part.strip(". ")', "if part", "tests/test_class.py"),
    Bug("a formula reaches the sheet", "ui/text/grades.py",
        "return f\"'{cell}\" if", "return cell if", "tests/test_class.py"),
    Bug("greedy arrows on the worst action", "training/engine/sheets.py",
        "values == values.max(", "values == values.min(", PICTURES),
    Bug("blue and orange swapped", "ui/drawing/theme.py",
        "LEVELS + np.copysign", "LEVELS - np.copysign", PICTURES),
    Bug("ε reversed in the policy table", "agents/learners/base.py",
        "partial(epsilon_greedy, self.epsilon)", "partial(epsilon_greedy, 1 - self.epsilon)", PICTURES),
    Bug("returns plotted as steps", "training/engine/learning.py",
        "Episodes.mean_steps", "Episodes.mean_values", PICTURES),
    Bug("min in Q-learning's rule", "agents/learners/q_learning.py",
        "γ·max Q", "γ·min Q", ARITHMETIC),
    Bug("two numbers swapped in Sarsa's arithmetic", "agents/learners/sarsa.py",
        "next_q=next_q, q=Q[s][a]", "next_q=Q[s][a], q=next_q", ARITHMETIC),
    Bug("the old Q shown as the new", "training/engine/record.py",
        '"new": write.after', '"new": write.before', ARITHMETIC),
    Bug("a mistyped name in a note", "agents/learners/n_step_sarsa.py",
        "waiting=len", "wating=len", ARITHMETIC),
    Bug("factors swapped, with the same product", "agents/learners/traces.py",
        "{gamma} × {lambda_}", "{lambda_} × {gamma}", ARITHMETIC),
    Bug("the headline of an episode's first update", "ui/text/explain.py",
        "list(record.latest.values())", "list({e.line.key: e for e in record.shown[::-1]}.values())[::-1]", ARITHMETIC),
    Bug("was and now swapped in the result", "ui/text/explain.py",
        "own[0].before, own[-1].after", "own[-1].after, own[0].before", ARITHMETIC),
    Bug("the list of updates has before for after", "ui/text/explain.py",
        "else ALMOST_0, write.after", "else ALMOST_0, write.before", ARITHMETIC),
    Bug("left and right swapped in a large map's image", "ui/drawing/views/raster.py",
        "2 + (dx < 0)", "2 + (dx > 0)", PICTURES),
    Bug("old footprints the darkest", "ui/drawing/views/maze_drawing.py",
        "min(1, trace) ** 0.6", "(1 - min(1, trace)) ** 0.6", PICTURES),
    Bug("a cell's change with the wrong sign", "ui/drawing/viewstate.py",
        "0.0) + write.change", "0.0) - write.change", PICTURES),
    Bug("the actions' headings in reverse", "ui/drawing/tables.py",
        "enumerate(self.world.symbols if", "enumerate(self.world.symbols[::-1] if", PICTURES),
    Bug("a chart upside down", "ui/drawing/chart.py",
        "(bottom - (to_axis(y[known])", "(top + (to_axis(y[known])", PICTURES),
    Bug("a machine's bar includes its bonus", "ui/drawing/views/machines.py",
        "best.scores[arm] - bonus.bonuses[arm]", "best.scores[arm]", PICTURES),
    Bug("traps marked as goals on the timeline", "ui/panels/timeline.py",
        "log = frame.timeline", "log = frame.timeline._replace(goals=frame.timeline.traps)", PICTURES),
    Bug("numbers beside the wrong line", "ui/panels/step.py",
        "split + PAD, y, numbers", "split + PAD, y - row, numbers", STEP_PANEL),
    Bug("Save writes over the previous run's file", "ui/window/files.py",
        'lambda: setattr(self, "path", None)', "lambda: None", SAVING),
    Bug("a request acts on the next run", "ui/window/session.py",
        "if self.run.setup is made_for:", "if True:", SAVING),
]  # fmt: skip


def exit_code(folder, *tests):
    # With -B, no compiled file outlives the bug that it was made from.
    command = [sys.executable, "-B", "-m", "pytest", "-x", "-q", "-p", "no:cacheprovider", *tests]
    return subprocess.run(command, cwd=folder, capture_output=True).returncode


def judge(bug, folder):
    path = folder / bug.file
    source = path.read_text("utf-8")
    if source.count(bug.right) != 1:
        return "out of date"
    path.write_text(source.replace(bug.right, bug.wrong), "utf-8")
    code = exit_code(folder, bug.tests)
    path.write_text(source, "utf-8")
    return "caught" if code == TESTS_FAILED else "MISSED"


def main(wanted=""):
    bugs, caught = [bug for bug in BUGS if wanted in bug.name], 0
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "project"
        shutil.copytree(PROJECT, folder, ignore=shutil.ignore_patterns(".*", "__pycache__"))
        failing = {tests for tests in {bug.tests for bug in bugs} if exit_code(folder, tests)}
        for bug in bugs:
            verdict = "fails anyway" if bug.tests in failing else judge(bug, folder)
            caught += verdict == "caught"
            print(f"{verdict:13} {bug.name}", flush=True)
    print(f"{caught} of {len(bugs)} caught")
    return 0 if caught == len(bugs) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
