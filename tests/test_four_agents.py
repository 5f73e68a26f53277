import pytest
from support import files_in, make_run, view_of

from agents.facts import Move
from training.analysis.frames import capture
from training.engine.breakpoints import Breakpoint
from training.engine.jobs import finish
from training.engine.run import Run
from training.engine.setup import Setup
from training.formats.results import export_results
from training.formats.savefile import SavedRun, save_run
from training.students.loading import agent_named
from worlds.catalogue import load_world
from worlds.errors import InputError

FOUR = ("q-learning", "monte-carlo", "dyna-q", "sarsa-lambda")


def side_by_side(names=FOUR, same_moves=False, steps=0, world="maze"):
    world = load_world(world)
    run = Run(Setup(world, tuple(agent_named(name, None, world) for name in names), same_moves=same_moves))
    finish(run.seek(steps))
    return run


def test_each_of_four_learns_as_it_would_alone():
    assert view_of(side_by_side(steps=120)) == [view_of(make_run(name, steps=120))[0] for name in FOUR]


def test_each_that_copies_the_moves_learns_as_it_would_beside_the_first_alone():
    run = side_by_side(same_moves=True, steps=300, world="frozen-lake")
    assert len({(move.s, move.a, move.s2) for move in (record.first(Move) for record in run.records)}) == 1
    for name, side in zip(FOUR[1:], run.loop.sides[1:]):
        pair = side_by_side((FOUR[0], name), same_moves=True, steps=300, world="frozen-lake")
        assert view_of(pair)[1] == view_of(run)[run.loop.sides.index(side)]


def test_four_are_rewound_saved_and_written_out(tmp_path):
    run = side_by_side(same_moves=True, steps=20)
    finish(run.change_setting("lambda", 0.3, side=3))
    finish(run.seek(60))
    seen = view_of(run)
    finish(run.seek(200))
    finish(run.seek(60))
    finish(save_run(run, tmp_path / "four.tracemaze"))
    opened = finish(SavedRun.read(tmp_path / "four.tracemaze").open())
    assert view_of(opened) == view_of(run) == seen
    finish(export_results(opened, 60, [agent.tables for agent in capture(opened).agents], tmp_path / "out"))
    files = files_in(tmp_path / "out")
    assert {name.split("/")[0] for name in files} == {"first", "second", "third", "fourth"}
    assert [name for name in files if name.endswith("/e.csv")] == ["fourth/e.csv"]


def test_a_breakpoint_stops_for_the_fourth_agent():
    run = side_by_side(steps=0)
    point = Breakpoint("trace", number=0.5)  # only the fourth has traces
    assert (run.forward(50, watchers=[point.watcher], seconds=60), run.step) == (point, 1)


def test_a_fifth_agent_is_refused():
    with pytest.raises(InputError, match="At most 4 agents"):
        side_by_side((*FOUR, "sarsa"))
