import re
import shlex

import pytest
from support import PROJECT, command, converge, make_run, read_csv, values

from agents.registry import ALGORITHMS
from training.analysis.frames import capture
from training.engine.jobs import finish
from ui.text.explain import details, story
from worlds.catalogue import BUILT_IN

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
HYSTERETIC = """from agents import Learner, Line, Setting
from agents.learners.base import BEGIN, CHOOSE, MOVE, TD_NUMBERS, UPDATE


class HystereticQ(Learner):
    name = "hysteretic-q"
    title = "Hysteretic Q-learning"
    summary = "Q-learning that gives negative errors less weight."
    settings = (*Learner.settings, Setting("damping", "β", 0.5, "The share of a negative error that counts."))
    on_policy = False
    needs_next_action = False
    pseudocode = (BEGIN, CHOOSE, MOVE, Line("delta", "δ ← r + γ·max Q(s′,·) − Q(s,a)", TD_NUMBERS), UPDATE)

    damping: float

    def learn(self, s: int, a: int, r: float, s2: int, a2: int, terminal: bool) -> float:
        q = self.Q[s][a]
        next_q = 0.0 if terminal else max(self.Q[s2])
        delta = r + self.gamma * next_q - q
        if self.note:
            self.note("delta", s=s, a=a, r=r, gamma=self.gamma, next_q=next_q, q=q, delta=delta)
        self.update(s, a, delta if delta > 0 else self.damping * delta)
        return delta
"""


def block(page, language):
    return re.search(rf"```{language}\n(.*?)```", (PROJECT / "docs" / page).read_text("utf-8"), re.S)[1]


def test_the_example_commands_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for line in block("commands.md", "sh").splitlines():
        assert command(*shlex.split(line)[2:]) == 0


def test_the_example_algorithm_is_q_learning_with_traces(tmp_path):
    (path := tmp_path / "naive.py").write_text(block("adding-an-algorithm.md", "python"), "utf-8")

    def learned(*words):
        assert command("train", "--world", "cliff", "--steps", 300, "--out", tmp_path / "out", "--agent", *words) == 0
        return read_csv(tmp_path / "out" / "q.csv")

    assert learned(path, "--lambda", 0) == learned("q-learning") != learned(path)


def test_the_example_policy_has_its_value(tmp_path):
    (path := tmp_path / "policy.csv").write_text(block("traces.md", "csv"), "utf-8")
    words = "--world", "maximization-bias", "--policy", path, "--out", tmp_path / "out"
    assert command("solve", "--agent", "policy-evaluation", *words) == 0
    assert [float(row["value"]) for row in read_csv(tmp_path / "out" / "v.csv")] == pytest.approx([-0.09, -0.1])


def test_every_algorithm_and_world_is_described():
    for pages, names in ((["algorithms.md", "bandits.md"], ALGORITHMS), (["worlds.md"], BUILT_IN)):
        text = "".join((PROJECT / "docs" / page).read_text("utf-8") for page in pages)
        assert [name for name in names if f"| `{name}` |" not in text] == []


def test_the_example_agent_passes():
    assert command("check", PROJECT / "examples" / "pandas_agent.py") == 0


def headings(page):
    titles = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        assert not heading or heading in headings(target)


def test_a_learner_with_its_own_setting_and_no_traces(tmp_path):
    """It uses `Setting` and `update` as adding-an-algorithm.md describes them."""
    (path := tmp_path / "hysteretic.py").write_text(HYSTERETIC, "utf-8")
    assert command("train", "--agent", path, "--episodes", 1, "--out", tmp_path) == 0
    assert min(float(row[action]) for row in read_csv(tmp_path / "q.csv") for action in ("down", "right")) == -0.05


def test_the_numbers_of_the_ideas_are_the_runs():
    page = " ".join((PROJECT / "docs" / "ideas.md").read_text("utf-8").split())
    run = make_run(steps=37)
    agent = capture(run).agents[0]
    first, second, third = agent.episodes.last_step
    assert agent.episodes.value.tolist() == [-1, -1, 1]
    assert f"trap at step {first:g} and again at step {second:g}, and reaches the star at step {third:g}" in page
    told, updates = story(agent.record), details(agent.record).rows
    assert all(f"δ = {side}" in page for side in told.formula.split(" = ", 2)[1:])
    assert told.result.startswith("Q((2,3),left) was 0, now 0.1;") and "explored" in told.why and len(updates) == 12
    for ago, (move, trace, _, change, _) in enumerate(updates[:3]):
        assert f"| `{move}` | {ago} | {trace:.3g} | {change:.3g} |" in page
    assert len(details(capture(make_run("sarsa", steps=37)).agents[0].record).rows) == 1

    world = agent.world
    (s,) = world.starts
    assert f"0.9⁵ = {values(converge(make_run('value-iteration')))[s].max():.2f}" in page
    finish(run.seek(4000))
    finish(run.seek(int(capture(run).timeline.last_step[3 + 400 - 1])))
    for _ in range(6):
        (outcome,) = world.outcomes(s, int(values(run.loop)[s].argmax()))
        s = outcome.to
    assert outcome.reward == 1


@pytest.mark.parametrize("name", ["traces", "experiments", "bandits", "worlds", "maps"])
def test_an_example_prints_what_its_page_shows(name, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    page = (PROJECT / "docs" / f"{name}.md").read_text("utf-8")
    for file, text in re.findall(r"Save this as `(.+?)`:\n\n```\w*\n(.*?)```", page, re.S):
        (tmp_path / file).write_text(text, "utf-8")
    examples = re.findall(r"python3 start.py ([^\n]*)\n```\n\n```text\n(.*?)```", page, re.S)
    assert examples
    for words, shown in examples:
        assert command(*shlex.split(words)) == 0
        assert capsys.readouterr().out == shown


def test_the_step_that_the_architecture_follows_names_real_code():
    page = (PROJECT / "docs" / "architecture.md").read_text("utf-8").split("## The layers")[0]
    folders = ("ui", "training", "agents", "worlds")
    code = "".join(path.read_text("utf-8") for folder in folders for path in (PROJECT / folder).rglob("*.py"))
    for name in re.findall(r"`([\w./]+)`", page):
        if "/" in name:
            assert (PROJECT / name).exists()
        else:
            assert all(f"class {part}" in code or f"def {part}(" in code for part in name.split(".")), name
