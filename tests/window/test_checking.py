"""Checking in the window: one file, and a class."""

from tkinter import filedialog

import pytest
from homework import BACKWARD, DOUBLE, GLUE, OWN_LOOP, PLAIN, SARSA, TD, plain
from students import write
from support import read_csv

from training.students import check
from ui.window.check_report import Question

NO_GAMMA = plain("self.gamma * max", "max")


@pytest.fixture(autouse=True)
def forking(monkeypatch):
    monkeypatch.setattr(check, "FORK_FROM", 1)


def test_a_class_is_a_table_whose_rows_open_the_first_wrong_step(ui, tmp_path, monkeypatch):
    (folder := tmp_path / "class").mkdir()
    for name, source in {"ada": PLAIN, "bo": NO_GAMMA, "cy": OWN_LOOP, "di": NO_GAMMA}.items():
        (folder / f"{name}.py").write_text(source)
    monkeypatch.setattr(filedialog, "askdirectory", lambda **_: str(folder))
    ui.app.student.ask_folder()
    ui.fill(against="q-learning")
    table = ui.app.student.class_table

    def rows(tree):
        ui.settle()
        return [tuple(map(str, tree.item(row, "values"))) for row in tree.get_children()]

    assert rows(table.files)[1] == ("bo.py", "q-learning", "fail", "pass", "23", "γ is missing")
    assert rows(table.mistakes) == [("4", "Everyone"), ("2", "γ is missing")]
    table.mistakes.selection_set("0")
    assert [row[0] for row in rows(table.files)] == ["bo.py", "di.py"]
    assert "Your numbers fit" in table.report.text.get("1.0", "end")

    x, y, _, _ = table.files.bbox("3")
    for event in ("<ButtonPress-1>", "<ButtonRelease-1>") * 2:
        table.files.event_generate(event, x=x + 5, y=y + 5, time=1000)
    ui.settle()
    assert (ui.frame.step, [agent.algorithm.name for agent in ui.frame.agents]) == (23, ["q-learning", "di.py"])
    assert ui.app.notice.text.startswith("FAIL: di.py") and ui.app.view.viewing.wrong
    assert ui.table_on_screen(0).keys() == ui.table_on_screen(1).keys()

    monkeypatch.setattr(filedialog, "askdirectory", lambda **_: str(tmp_path / "out"))
    table.ask_save()
    assert [row["updates"] for row in read_csv(tmp_path / "out" / "grades.csv")] == [
        "pass",
        "fail",
        "unchecked",
        "fail",
    ]


WRONG = {
    "leads": (GLUE.replace("self.discount * ", ""), 2),
    "predictor": (TD.replace("self.gamma * ", ""), 2),
    "backward pass": (BACKWARD.replace("self.gamma * ", ""), 1),
    "after the opening": (plain("max(self.Q[s2])", "max(0, *self.Q[s2])"), 2),
    "by chance": (DOUBLE.replace("- self.Q2[s, a]", "- self.Q[s, a]"), 1),
}


@pytest.mark.parametrize("kind", WRONG)
def test_the_step_that_opens_has_the_numbers_of_the_report(ui, tmp_path, kind):
    source, agents = WRONG[kind]
    ui.app.student.check(Question(), write(tmp_path, source))
    ui.settle()
    report = ui.app.student.report
    wrong, theirs = report.differences[0], next(a for a in ui.frame.agents if a.algorithm.name == "mine.py")
    assert ui.frame.step == report.step and len(ui.frame.agents) >= agents
    assert theirs.tables[wrong.table][(wrong.s, wrong.a)[: 1 if wrong.a is None else 2]] == wrong.actual


def test_f6_checks_again_while_a_verdict_shows_and_the_check_can_be_left(ui, tmp_path, monkeypatch):
    before, path = ui.frame.setup, write(tmp_path, PLAIN)
    monkeypatch.setattr(filedialog, "askopenfilename", lambda **_: str(path))
    ui.press("F7")
    ui.fill(against="q-learning")
    assert ui.app.notice.text.startswith("PASS")
    write(tmp_path, NO_GAMMA)
    ui.press("F6")
    assert "γ is missing" in ui.app.notice.text
    ui.click_banner(ui.app.notice, "Leave the check")
    assert (ui.frame.setup.world, ui.agent.settings["alpha"]) == (before.world, 0.1)

    ui.choose(ui.app.chooser.agent_box, "Sarsa")
    path = tmp_path / "other.py"
    ui.press("F7")
    assert ui.form.title() == "Check other.py"


def test_of_several_agents_the_window_asks_which(ui, tmp_path):
    ui.app.student.load(write(tmp_path, PLAIN + SARSA.replace("Agent", "Other")))
    ui.settle()
    ui.click_banner(ui.app.notice, "Other")
    ui.press("F6", "Right")
    assert (ui.agent.algorithm.title, ui.frame.step) == ("Other", 1)


def test_an_unchecked_files_adapter_can_be_copied(ui, tmp_path):
    ui.app.student.check(Question(), write(tmp_path, OWN_LOOP))
    ui.settle()
    assert ui.app.notice.text.startswith("UNCHECKED")
    ui.app.student.show_report().body.winfo_children()[0].copy_button.invoke()
    assert ui.app.clipboard_get().endswith("AGENT = Adapter")
