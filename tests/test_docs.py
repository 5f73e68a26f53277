import re
import shlex

from support import PROJECT, command, read_csv

from training.formats.lesson import Lesson

PAGES = [PROJECT / "README.md", *(PROJECT / "docs").glob("*.md")]


def block(page, language):
    return re.search(rf"```{language}\n(.*?)```", (PROJECT / "docs" / page).read_text("utf-8"), re.S)[1]


def test_the_example_commands_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for line in block("commands.md", "sh").splitlines():
        assert command(*shlex.split(line)[2:]) == 0


def test_the_example_algorithm_learns(tmp_path):
    (path := tmp_path / "hysteretic.py").write_text(block("adding-an-algorithm.md", "python"), "utf-8")
    assert command("train", "--agent", path, "--episodes", 1, "--out", tmp_path) == 0
    assert min(float(row[action]) for row in read_csv(tmp_path / "q.csv") for action in ("down", "right")) == -0.05


def test_the_example_lesson_opens(tmp_path):
    (path := tmp_path / "lesson.toml").write_text(block("teaching.md", "toml"), "utf-8")
    assert Lesson.read(path).start().loop.world.rules.slip == 0.2


def test_the_example_agent_passes():
    assert command("check", PROJECT / "examples" / "pandas_agent.py") == 0


def test_links_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\(([^)#]+)", page.read_text("utf-8"))]
    assert [link for page, link in links if not (page.parent / link).exists()] == []
