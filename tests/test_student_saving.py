"""A student's saved run: without their code, with it, and when it does not repeat itself."""

import pickle
from random import Random

import pytest
from students import DICT, HIDING_PLACES, ON_OUR_BASE, PANDAS, SIBLING, with_draws, write
from support import RIGHT, command, files_in, make_run, values, view_of
from test_history import without_records
from test_student_state import NOT_PLAIN

from training.engine.checkpoints import Checkpoints
from training.engine.jobs import finish
from training.engine.loop import ReplayDiffers
from training.engine.run import Run
from training.engine.setup import Setup
from training.formats.savefile import SavedRun, save_run
from training.students import remote
from training.students.loading import agent_named
from training.students.stored import is_stand_in
from worlds.catalogue import parse_world
from worlds.editing import resize
from worlds.errors import InputError

WORLD = "step_reward: -0.1\nS..\n.XG"
STYLES = {"dict": DICT, "pandas": PANDAS, "on our base": ON_OUR_BASE, "collections": HIDING_PLACES["collections"]}


def saved_at(run, step, path):
    finish(run.seek(step))
    finish(save_run(run, path))
    return SavedRun.read(path)


@pytest.mark.parametrize("style", STYLES)
def test_without_consent_nothing_runs_and_nothing_is_lost(tmp_path, monkeypatch, style):
    agent, path = write(tmp_path, STYLES[style]), tmp_path / "run.tracemaze"
    run = make_run(str(agent), WORLD, steps=10)
    finish(run.change_map(resize(run.setup.world, 3, 4)))
    finish(run.seek(40))
    saved = saved_at(run, 25, path)
    first = path.read_bytes()
    agent.unlink()

    with monkeypatch.context() as patch:
        patch.setattr(remote, "Child", lambda *_: pytest.fail("code ran"))
        patch.setattr(pickle, "loads", lambda *_: pytest.fail("something was unpickled"))
        shown = finish(saved.open())
        assert is_stand_in(shown.setup) and view_of(shown) == without_records(run)
        for attempt in (shown.seek(50), shown.drive(RIGHT), shown.change_map(run.setup.world)):
            with pytest.raises(InputError, match="has not been allowed to run"):
                finish(attempt)
        saved_at(shown, 25, path)
        assert command("export", path, "--out", tmp_path / "out") == 0
        assert command("export", path, "--step", 12) == command("train", "--resume", path) == 2
    assert SavedRun.read(path).content.values == saved.content.values and len(path.read_bytes()) > 0.99 * len(first)

    running = finish(finish(SavedRun.of(shown, "This run")).open_with_code())
    assert not is_stand_in(running.setup) and running.step == 25
    for step in (25, 5, 60):
        finish(run.seek(step))
        finish(running.seek(step))
        assert view_of(running) == view_of(run)


def test_a_student_beside_a_built_in_agent(tmp_path):
    agents = agent_named("sarsa-lambda"), agent_named(str(write(tmp_path, DICT)))
    run = Run(Setup(parse_world(WORLD), agents, same_moves=True))
    saved = saved_at(run, 30, tmp_path / "run.tracemaze")
    assert view_of(finish(saved.open())) == without_records(run)
    assert view_of(finish(saved.open_with_code())) == view_of(run)


@pytest.mark.parametrize("source", [DICT, HIDING_PLACES["class attribute"], *NOT_PLAIN.values()], ids=range(5))
def test_resuming_gives_a_straight_runs_files(tmp_path, source):
    (tmp_path / "helper.py").write_text(SIBLING)
    train, path = ("train", "--agent", write(tmp_path, source), "--log-steps", "--out"), tmp_path / "run.tracemaze"
    assert command(*train, tmp_path / "short", "--steps", 30, "--save", path) == 0
    assert command(*train, tmp_path / "long", "--steps", 50) == 0
    assert command(*train, tmp_path / "resumed", "--steps", 20, "--resume", path) == 0
    assert files_in(tmp_path / "resumed") == files_in(tmp_path / "long")


def test_an_edited_file_goes_on_from_the_stored_state_with_its_new_code(tmp_path):
    source = "SCALE = 1\n" + DICT.replace("self.alpha * delta", "SCALE * self.alpha * delta")
    run = make_run(str(write(tmp_path, source)), WORLD)
    saved = saved_at(run, 40, tmp_path / "run.tracemaze")
    edited = source.replace("SCALE = 1", "SCALE = 0\ndef yes():\n    return True").replace(
        "self.steps = []", "self.new = 1"
    )
    opened = finish(saved.open(lambda _: str(write(tmp_path, edited, "keep = True", "keep = yes() * self.new"))))
    finish(opened.seek(60))
    finish(opened.seek(10))
    finish(opened.seek(50))
    assert (opened.step, opened.lost_until) == (50, 40)
    assert values(opened.loop).any() and (values(opened.loop) == values(run.loop)).all()


@pytest.mark.parametrize("seed", range(6))
def test_an_agent_that_draws_from_the_system_never_shows_a_wrong_replay(tmp_path, monkeypatch, seed):
    """It seldom explores, so a short replay often agrees by luck, and the next one may not."""
    monkeypatch.setattr(Checkpoints, "offer", lambda self, loop, made, _: loop.step % 7 or self.take(loop, made))
    agent = write(tmp_path, with_draws("int.from_bytes(os.urandom(2)) / 65536", "import os"))
    run, random = make_run(str(agent), "S...\n...G"), Random(seed)
    seen = {0: without_records(run)}
    for _ in range(60):
        what = random.randrange(8)
        if what < 4:
            finish(run.refresh())
            try:
                run.recorded_step()
            except ReplayDiffers:
                finish(run.refresh())
        elif what < 6:
            finish(run.seek(random.randint(max(0, run.step - 4), run.step)))
        elif what == 6:
            run = finish(saved_at(run, run.step, tmp_path / "run.tracemaze").open(str))
        elif run.step == run.branch.end:
            finish(run.drive(RIGHT))
            seen = {step: view for step, view in seen.items() if step != run.step - 1}  # that step was redone
        if run.step:
            assert seen.setdefault(run.step, without_records(run)) == without_records(run)
    assert run.branch.end > 0  # how far it gets depends on the draws
