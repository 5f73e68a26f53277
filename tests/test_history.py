import os
import re
from dataclasses import replace
from random import Random

import pytest
from support import DOWN, LEARNERS, LEFT, RIGHT, UP, make_run, values, view_of

from agents.bandits.base import Strategy
from agents.facts import Error, Move, Write
from agents.predictors.base import Predictor
from agents.registry import ALGORITHMS, names_of
from training.analysis import provenance
from training.analysis.frames import capture
from training.analysis.provenance import Provenance
from training.engine import checkpoints, episodes
from training.engine.breakpoints import Breakpoint
from training.engine.interventions import Branch
from training.engine.jobs import finish
from training.engine.playback import HistoryLost
from training.engine.run import Run
from training.engine.setup import Setup
from training.formats.savefile import SavedRun, save_run
from training.students.loading import agent_named
from ui.text.explain import details, story
from worlds.catalogue import load_world, parse_world
from worlds.editing import paint, resize
from worlds.errors import InputError
from worlds.grid import Grid
from worlds.mapfile import parse_map
from worlds.slots import Slots
from worlds.testbed import NormalArms

SLIPPERY = parse_map("slip: 0.2\nstep_reward: -0.1\nS..S\n.#X.\n.C.G")


@pytest.fixture(autouse=True)
def many_checkpoints(monkeypatch):
    """So that short runs take, thin and restore them, as long ones do."""
    monkeypatch.setattr(
        checkpoints.Checkpoints, "offer", lambda self, loop, made, _: loop.step % 3 or self.take(loop, made)
    )
    monkeypatch.setattr(checkpoints, "MOST", 12)


def straight(run):
    """The same setup and interventions, played once from the start with no history."""
    fresh = Run(run.setup, replace(run.branch, end=0, fingerprint=None), pace=None)
    finish(fresh.seek(run.step))
    return fresh


def meddle(run, random, path):
    world, what = run.given_world, random.randrange(10)
    side = random.randrange(len(run.loop.sides))
    live = [setting for setting in run.loop.sides[side].agent.settings if setting.live]
    acts_from = run.loop.sides[0].standing().acts_from
    if what < 2:
        finish(run.seek(run.step + random.choice([1, 2, 30, 150])))
    elif what == 2:
        finish(run.seek(random.choice([max(0, run.step - 1), random.randint(0, run.branch.end)])))
    elif what == 3 and live:
        setting = random.choice(live)
        value = random.choice(setting.choices or ([1, 3] if isinstance(setting.default, int) else [0, 0.3, 0.6]))
        finish(run.change_setting(setting.name, value, side))
    elif what in (4, 5) and acts_from is not None and not 0 < run.step == run.lost_until:  # see the test of that
        finish(run.drive(random.choice(run.loop.world.actions_of(acts_from))))
    elif what == 6:
        finish(save_run(run, path))
        return finish(SavedRun.read(path).open())
    elif what == 7 and run.other_branches:
        finish(run.bring_back(random.randrange(len(run.other_branches))))
    elif what == 8 and isinstance(world, Grid):
        edited = paint(world, random.randrange(world.size), random.choice("#.SX"))
        try:
            edited = random.choice([edited, resize(world, random.randint(3, 4), random.randint(4, 5))]).checked()
        except InputError:
            return run
        finish(run.change_map(edited))
    elif what == 9 and random.random() < 0.3:
        return opened_by_other_code(run, path)
    return run


def opened_by_other_code(run, path):
    """As if an update had changed the algorithm: each replay of a stored step disagrees."""
    finish(save_run(run, path))
    opened = finish(SavedRun.read(path).open())
    opened.lose_history(run.step)
    finish(opened.seek(run.step))
    assert (opened.step, opened.lost_until) == (run.step, run.branch.end)
    return opened


def without_records(run):
    records, run.records = run.records, []
    view, run.records = view_of(run), records
    return view


SETUPS = [[name] for name in ALGORITHMS] + [
    ["q-learning", "sarsa-lambda"],
    ["sarsa", "monte-carlo"],
    ["value-iteration", "dyna-q"],
    ["td-lambda", "lambda-return"],
]
WORLDS = [
    SLIPPERY,
    parse_world(
        "slip: 0.1\nS..S\n.#X.\n...G\n\nafter 31 steps:\nS#.S\n..X.\n.#.G\n\nafter 160 steps:\n...S\n##X.\nS..G"
    ),
    parse_world("exit_action: yes\nstep_reward: -0.1\nS..S\n.#X.\n...G"),
    parse_world(
        "state,action,next_state,probability,reward,noise\nA,left,B,1,0,\nA,right,A,0.5,-1,\nA,right,end,0.5,1,\n"
        "B,wait,end,1,-0.1,1\nB,left,A,1,-0.2,\nB,up,B,1,-0.3,"
    ),
]


@pytest.mark.parametrize("seed", range(int(os.environ.get("HISTORY_SEEDS", 4))))
@pytest.mark.parametrize("names", SETUPS, ids="+".join)
def test_any_mix_of_rewinding_and_intervening_matches_a_straight_run(tmp_path, names, seed):
    world = WORLDS[seed % len(WORLDS)] if names[0] not in names_of(Strategy) else Slots((0.2, 0.5, 0.7))
    if names[0] in names_of(Strategy) and ALGORITHMS[names[0]].runs_apart and seed % 4:
        world = NormalArms(1.0, 0.1 * (seed % 2))
    walkers = [*LEARNERS, *names_of(Predictor)]
    agents = tuple(agent_named(name, {"max-steps": 15} if name in walkers else {}) for name in names)
    run = Run(Setup(world, agents, seed, same_moves=len(names) == 2 and names[0] in walkers))
    random = Random(f"{names} {seed}")
    for _ in range(45):
        try:
            run = meddle(run, random, tmp_path / "run.tracemaze")
        except HistoryLost:
            assert run.lost_until
        view = view_of if run.step > run.lost_until else without_records
        assert view(run) == view(straight(run))


def test_a_move_driven_where_lost_history_ends_leaves_the_step_before_as_it_was(tmp_path):
    run = opened_by_other_code(make_run(steps=40), tmp_path / "run.tracemaze")
    before = view_of(run)
    for action in (UP, DOWN):
        finish(run.drive(action))
        assert run.records[0].first(Move).a == action
        finish(run.seek(40))
        assert view_of(run) == before
    finish(run.bring_back(0))
    assert run.records[0].first(Move).a == UP


def test_a_setting_changed_in_the_past_keeps_a_scripted_path():
    path = [RIGHT, RIGHT, RIGHT, DOWN, DOWN, LEFT]
    run = Run(make_run().setup, Branch(actions=dict(enumerate(path, 1))))
    finish(run.seek(6))
    finish(run.seek(0))
    finish(run.change_setting("lambda", 0.5))
    finish(run.seek(6))
    assert run.records[0].first(Move).ending == "goal"
    assert values(run.loop)[0, RIGHT] == pytest.approx(0.1 * (0.9 * 0.5) ** 5)


@pytest.mark.parametrize("agent", LEARNERS)
def test_recording_changes_nothing_and_rewinding_shows_what_was(agent):
    run, seen = make_run(agent, SLIPPERY), []
    for _ in range(60):
        before = values(run.loop)
        run.recorded_step()
        for write in (write for write in run.records[0].all(Write) if write.table in ("Q", "V")):
            place = write.s if write.a is None else (write.s, write.a)
            assert before[place] == write.before
            before[place] = write.after
        assert (before == values(run.loop)).all()
        seen.append(view_of(run))
    assert view_of(make_run(agent, SLIPPERY, steps=60)) == seen[-1]
    for step in range(60, 0, -1):
        finish(run.seek(step))
        assert view_of(run) == seen[step - 1]


def test_a_change_in_the_past_keeps_the_old_future():
    run = make_run(steps=200)
    old = view_of(run)
    finish(run.seek(50))
    finish(run.change_setting("alpha", 0.5))
    assert run.branch.end == 50
    finish(run.seek(200))
    assert view_of(run) != old
    finish(run.bring_back(0))
    assert view_of(run) == old


def test_a_driven_action_is_the_next_action_of_the_update_before_it():
    for action, expected in ((LEFT, 0.09), (UP, 0.0)):
        run = make_run("sarsa", "G.S", settings={"alpha": 0.1})
        for move in (LEFT, LEFT, LEFT, action):
            finish(run.drive(move))
        assert run.loop.agent.Q[2][LEFT] == pytest.approx(0.1 * expected)


def test_the_tables_between_two_lines():
    run = make_run(steps=37)
    keys = [entry.line.key for entry in run.records[0].entries]
    assert keys == ["move", "delta", "mark", "update", "decay"]
    stages = []
    for line in range(5):
        finish(run.seek(37, [line]))
        tables = capture(run).agents[0].tables
        stages.append((tables["Q"][11, LEFT], tables.traces.get((11, LEFT), 0)))
    assert stages == [(0, 0), (0, 0), (0, 1), (0.1, 1), (0.1, pytest.approx(0.81))]
    for _, trace, before, change, after in details(run.records[0]).rows:
        assert (change, after) == pytest.approx((0.1 * trace, before + 0.1 * trace))


def firing(breakpoint, before, after, record):
    """Whether a breakpoint should fire on a step, judged from the frames on either side of it."""
    move, delta = record.first(Move), record.first(Error).delta
    row = [board.tables["Q"][1].tolist() for board in (before, after)]
    return {
        "enter": move.s2 == 1 != move.s,
        "q-change": row[0][RIGHT] != row[1][RIGHT],
        "flip": [q == max(row[0]) for q in row[0]] != [q == max(row[1]) for q in row[1]],
        "reward": move.r == -1,
        "delta": abs(delta) > 0.5,
        "trace": after.tables.traces.get((move.s, move.a), 0) > 1.2,
        "explore": move.reason == "explored",
        "episode-end": bool(move.ending),
        "episode": bool(move.ending) and move.episode == 3,
        "step": move.step == 123,
        "cuts": "cut" in record.latest,
    }[breakpoint.kind]


BREAKPOINTS = [
    Breakpoint("enter", (0, 1)),
    Breakpoint("q-change", (0, 1), RIGHT),
    Breakpoint("flip", (0, 1)),
    *(
        Breakpoint(kind, number=n)
        for kind, n in (("reward", -1), ("delta", 0.5), ("trace", 1.2), ("episode", 3), ("step", 123))
    ),
    *map(Breakpoint, ("explore", "episode-end", "cuts")),
]


@pytest.mark.parametrize("breakpoint", BREAKPOINTS, ids=lambda breakpoint: breakpoint.kind)
def test_a_breakpoint_stops_on_exactly_its_steps_in_both_directions(breakpoint):
    run, expected = make_run("q-lambda", settings={"epsilon": 0.4}), []
    while run.step < 400:
        before = capture(run).agents[0]
        run.recorded_step()
        expected += [run.step] * firing(breakpoint, before, capture(run).agents[0], run.records[0])
    assert expected

    finish(run.seek(0))
    forward, backward = [], []
    while run.step < 400:
        if run.forward(400, watchers=[breakpoint.watcher]) == breakpoint:
            forward.append(run.step)
    finish(run.seek(401))
    while found := finish(run.search_back([breakpoint.watcher])):
        backward.append(found[0])
        finish(run.seek(found[0]))
    assert forward == backward[::-1] == expected


def test_a_breakpoint_on_a_cliff_cell():
    run = make_run("sarsa", "cliff-walking")
    assert run.forward(watchers=[Breakpoint("enter", (3, 2)).watcher], seconds=5)
    finish(run.seek(run.step))
    assert [getattr(run.records[0].first(Move), name) for name in "sar"] == [26, DOWN, -100]


@pytest.mark.parametrize("agent", [name for name in LEARNERS if ALGORITHMS[name].tables[0].by == "pair"])
def test_the_updates_of_a_value_add_up_to_it(monkeypatch, agent):
    monkeypatch.setattr(provenance, "MOST", 16)
    run = make_run(agent, SLIPPERY, settings={"initial-q": 0.5}, steps=900)
    history = Provenance(run.loop, run.loop.agent.tables[0], (0, 0), RIGHT)
    run.observers.append(history)
    finish(run.catch_up(history, ""))
    finish(run.seek(500))
    finish(run.change_setting("alpha", 0.4))
    finish(run.catch_up(history, ""))
    finish(run.seek(1200))
    assert 3 < len(history.updates) <= 16
    assert 0.5 + sum(update.change for update in history.updates) == pytest.approx(run.loop.agent.Q[0][RIGHT])


def test_a_long_log_is_thinned_but_its_means_stay_exact(monkeypatch):
    monkeypatch.setattr(episodes, "EXACT", 16)
    log = episodes.EpisodeLog()
    for number in range(1, 5001):
        log.add(number, 7 * number, 2.0, 2.0 * number, number, 0)
        if number == 300:
            early = log.sample(2100).number.tolist()
    sample = log.sample(10**9, most=10**6)
    assert len(sample.number) < 16 * 9
    assert set(sample.mean_steps()) == {7} and set(sample.mean_values()) == {2}
    assert log.sample(2100).number.tolist() == early


def test_checkpoints_stay_within_their_budget(monkeypatch):
    monkeypatch.setattr(checkpoints, "MOST", 5000)
    monkeypatch.setattr(checkpoints, "FIRST_BUDGET", 150_000)
    run = make_run(world=load_world("cliff"))
    for _ in range(900):
        run.recorded_step()
        assert run.checkpoints.size <= 150_000
    assert max(step - run.checkpoints.before(step) for step in range(900)) < 300


def test_a_small_change_is_told_with_enough_digits_to_see_it():
    run = make_run("sarsa", "SG", settings={"initial-q": 0.9999})
    finish(run.drive(RIGHT))
    assert re.search(r"0\.9999\D+0\.99991\b", story(run.records[0]).result)


def test_an_episode_enters_the_state_that_it_starts_in():
    run, stops = make_run("q-learning", "maximization-bias"), []
    for _ in range(3):
        assert run.forward(watchers=[Breakpoint("enter", ("A",)).watcher], seconds=5)
        finish(run.seek(run.step))
        stops.append(run.records[0].first(Move))
    assert [(move.episode, run.loop.world.label(move.s)) for move in stops] == [(1, "A"), (2, "A"), (3, "A")]
