"""A whole class, from what a course site exports to the sheet."""

import io
import zipfile

import pytest
from homework import OWN_LOOP, PLAIN, UPDATE, plain
from support import command, read_csv

import tracemaze
from training.students import check, submissions
from training.students.submissions import Gathering
from worlds.errors import InputError

NO_GAMMA = plain("self.gamma * max", "max")
BASE, CHILD = PLAIN[: PLAIN.index("    def learn")], PLAIN[PLAIN.index("    def learn") :]
CHILD = f"from base import Agent\nclass Mine(Agent):\n{CHILD}"


@pytest.fixture(autouse=True)
def forking(monkeypatch):
    monkeypatch.setattr(check, "FORK_FROM", 1)


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in files.items():
            archive.writestr(name, contents)
    return buffer.getvalue()


def graded(folder, files, status=1):
    (folder / "class.zip").write_bytes(zipped(files))
    assert command("check", folder / "class.zip", "--against", "q-learning", "--out", folder / "out") == status
    return {row["file"]: row for row in read_csv(folder / "out" / "grades.csv")}


def test_a_zip_becomes_a_sheet_and_a_feedback_file_for_each(tmp_path, capsys):
    rows = graded(
        tmp_path,
        {
            "hw3/Zoë Ada_17_assignsubmission_file_/agent.py": PLAIN,
            "hw3/Bo_18_assignsubmission_file_/agent.py": NO_GAMMA,
            "hw3/Cy_19_assignsubmission_file_/work.zip": zipped(
                {"w/base.py": BASE, "w/mine.py": CHILD, "w/run.py": "import mine"}
            ),
            "hw3/Di_20_assignsubmission_file_/report.pdf": "%PDF",
            "hw3/Ed_21_assignsubmission_file_/work.zip": "cut short",
            "hw3/fay_22_900_base.py": BASE,
            "hw3/fay_22_901_mine-1.py": CHILD,
            "hw3/gus_23_902_loop.py": OWN_LOOP,
            "__MACOSX/hw3/._agent.py": "\0",
            "hw3/.ipynb_checkpoints/old.py": NO_GAMMA,
        },
    )
    assert [(name[:3], row["updates"], row["choices"]) for name, row in rows.items()] == [
        ("Bo_", "fail", "pass"), ("Cy_", "pass", "pass"), ("Di_", "unchecked", "unchecked"),
        ("Ed_", "unchecked", "unchecked"),
        ("fay", "pass", "pass"), ("gus", "unchecked", "unchecked"), ("Zoë", "pass", "pass"),
    ]  # fmt: skip
    assert [*rows["Bo_18_assignsubmission_file_/agent.py"].items()][1:] == [
        ("agent", "Agent"), ("against", "q-learning"), ("updates", "fail"), ("choices", "pass"),
        ("first_wrong_step", "23"), ("cause", "γ is missing"), ("note", ""),
    ]  # fmt: skip
    feedback = sorted((tmp_path / "out" / "feedback").iterdir())
    assert len(feedback) == 7 and "γ is missing" in feedback[0].read_text("utf-8")
    assert "7 files: 3 pass, 1 fail, 3 unchecked.\n    1  γ is missing" in capsys.readouterr().out

    assert len(graded(tmp_path, {"a.py": PLAIN, "A.py": PLAIN}, status=0)) == 2
    assert len(list((tmp_path / "out" / "feedback").iterdir())) == 2


def test_no_student_is_missing_from_the_sheet(tmp_path):
    receipt = "HW 3_{}_attempt_2026-03-01-10-00-00"
    rows = graded(
        tmp_path,
        {
            f"{receipt.format('ada')}.txt": "", f"{receipt.format('ada')}_agent.py": PLAIN,
            f"{receipt.format('bo')}.txt": "",
            "cy_1_2_essay.docx": "", "di/__init__.py": PLAIN, "ed/.ipynb_checkpoints/a.py": PLAIN,
            "fay/__init__.py": "", "fay/agent.py": PLAIN, "gus.py": PLAIN, "hal.py": "from gus import *",
        },
    )  # fmt: skip
    assert [(name.removeprefix("HW 3_")[:2], row["updates"]) for name, row in rows.items()] == [
        ("cy", "unchecked"), ("di", "pass"), ("ed", "unchecked"), ("fa", "pass"), ("gu", "pass"), ("ha", "unchecked"),
        ("ad", "pass"), ("bo", "unchecked"),
    ]  # fmt: skip
    assert "It imports gus.py" in rows["hal.py"]["note"]


def test_one_file_never_touches_anothers_result(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)

    def doing(code):
        return "import os, sys" + plain(UPDATE, f"{UPDATE}\n        {code}")

    tidy = doing("assert random.sample and 'left' not in os.listdir() + os.listdir(os.path.dirname(__file__))")
    rows = graded(
        tmp_path,
        {
            "0-loops.py": "import training.students.finding as f; f.CALL_SECONDS = 1\n" + doing("while f: pass"),
            "1-crashes.py": doing("os._exit(3)"),
            "2-litters.py": doing("open('left', 'w').close(); random.sample = None"),
            "3-floods.py": doing("print('x' * 10**5); os.write(1, b'y' * 10**5)"),
            "4-asks.py": doing("input()"),
            "5-tidy.py": tidy,
            "numpy.py": "raise RuntimeError",
        },
    )
    assert " ".join(row["updates"] for row in rows.values()) == "error error pass pass error pass unchecked"
    assert rows["5-tidy.py"]["choices"] == "pass" and len(capfd.readouterr().out) < 2000
    assert sorted(path.name for path in tmp_path.iterdir()) == ["class.zip", "out"]


def test_names_and_messages_stay_text_in_the_sheet(tmp_path):
    rows = graded(tmp_path, {"=1+1.py": plain(UPDATE, "raise RuntimeError('a\\n=2')"), "@x.py": PLAIN})
    assert list(rows) == ["'=1+1.py", "'@x.py"] and rows["'=1+1.py"]["note"].startswith("'=1+1.py, line")
    assert len((tmp_path / "out" / "grades.csv").read_text("utf-8").splitlines()) == 3


def gathered(folder, files):
    (folder / "class.zip").write_bytes(zipped(files))
    (scratch := folder / "deep" / "scratch").mkdir(parents=True, exist_ok=True)
    return Gathering(scratch).add([folder / "class.zip"]).submissions


def test_a_zip_writes_only_inside_its_scratch_folder(tmp_path):
    link = zipfile.ZipInfo("link.py")
    link.external_attr = 0o120777 << 16
    names = ["../../up.py", f"{tmp_path}/absolute.py", "..\\..\\back.py", "C:/drive.py", link]
    found = gathered(tmp_path, dict.fromkeys(names, "../../class.zip"))
    files = list(tmp_path.rglob("*.py"))
    assert len(found) == len(files) == 5
    assert all(path.is_relative_to(tmp_path / "deep" / "scratch") and not path.is_symlink() for path in files)


@pytest.mark.parametrize("limit", ["MOST_BYTES", "MOST_ENTRIES", "MOST_FILES"])
def test_a_zip_past_a_limit_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(submissions, limit, 2)
    with pytest.raises(InputError, match="limit"):
        gathered(tmp_path, dict.fromkeys(["a.py", "b.py", "c.py"], "pass"))


def test_zips_within_zips_end(tmp_path):
    inner = zipped({"a.py": ""})
    for _ in range(3):
        inner = zipped({"again.zip": inner})
    assert "zips deep" in gathered(tmp_path, {"again.zip": inner, "b.py": ""})[0].problem


def test_bad_paths_are_refused_before_any_work(tmp_path, capsys):
    (tmp_path / "notes.txt").touch()
    (tmp_path / "cut.zip").write_bytes(zipped({"a.py": PLAIN})[:40])
    (tmp_path / "empty").mkdir()
    for name, cause in {
        "notes.txt": "not a Python file",
        "cut.zip": "as a zip",
        "empty": "no Python file",
        "x": "no such",
    }.items():
        assert command("check", tmp_path / name) == 2
        assert cause in capsys.readouterr().err


def test_a_folder_from_python(tmp_path):
    (tmp_path / "ada.py").write_text(PLAIN)
    (tmp_path / "bo.py").write_text(NO_GAMMA)
    result = tracemaze.check(tmp_path, against="q-learning")
    assert result.grades["first_wrong_step"].fillna(0).tolist() == [0, 23]
    assert (bool(result), bool(result["ada.py"]), result["bo.py"].cause) == (False, True, "γ is missing")
