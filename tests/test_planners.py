import tracemalloc
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from support import DOWN, LEFT, RIGHT, converge, make_run, values

from agents.facts import Backup
from training.analysis.exact import ExactError, ExactTarget
from training.engine.fingerprints import _of_format_1 as released_fingerprint
from training.engine.fingerprints import fingerprint
from training.engine.jobs import finish
from worlds.catalogue import load_world, parse_world
from worlds.cells import Rules
from worlds.editing import paint, random_maze
from worlds.errors import InputError
from worlds.grid import Grid

PLANNERS = ["value-iteration", "policy-iteration"]
SWEEPS = ["two-array", "in-place"]
every_planner = pytest.mark.parametrize("planner", PLANNERS)


def solved(planner, world, **settings):
    return converge(make_run(planner, world, settings=settings))


# Known values


@every_planner
@pytest.mark.parametrize("sweep", SWEEPS)
@pytest.mark.parametrize(
    ("world", "gamma", "value"),
    [
        ("maze", 0.9, 0.59049),
        ("cliff", 1, -13),
        ("cliff-walking", 0.9, -7.458134),
        ("windy", 1, -15),
        ("king-windy", 1, -7),
        ("dyna-maze", 0.95, 0.95**13),
        ("blocking-maze", 0.95, 0.95**9),
        ("shortcut-maze", 0.95, 0.95**15),
        ("frozen-lake", 0.99, 0.542026),
        ("frozen-lake-8x8", 0.99, 0.414640),
        ("four-by-three", 1, 0.745308),
    ],
)
def test_the_value_of_the_start(planner, sweep, world, gamma, value):
    loop = solved(planner, world, gamma=gamma, sweep=sweep)
    assert loop.tables()["V"][loop.world.starts[-1]] == pytest.approx(value, abs=1e-6)


@every_planner
@pytest.mark.parametrize("sweep", SWEEPS)
@pytest.mark.parametrize(
    ("world", "cells", "row"),
    [
        ("jump-grid", slice(5), [21.9775, 24.4194, 21.9775, 19.4194, 17.4775]),
        ("exit-grid", slice(8, 12), [0.4907, 0.4308, 0.4755, 0.2773]),
        ("forbidden-grid", slice(5), [5.832, 5.58, 6.2, 6.48, 5.832]),
    ],
)
def test_a_row_of_values(planner, sweep, world, cells, row):
    assert solved(planner, world, sweep=sweep).tables()["V"][cells] == pytest.approx(row, abs=1e-4)


@pytest.mark.parametrize(
    ("world", "sweep", "sweeps", "row"),
    [
        ("small-grid", "two-array", 173, [0, -14, -20, -22]),
        ("small-grid", "in-place", 114, [0, -14, -20, -22]),
        ("jump-grid", "two-array", None, [3.3090, 8.7893, 4.4276, 5.3224]),
    ],
)
def test_evaluating_the_uniform_policy(world, sweep, sweeps, row):
    settings = {"sweep": sweep, "tolerance": 1e-4, "evaluation-sweeps": 1000}
    run = make_run("policy-iteration", world, settings=settings)
    while not run.loop.agent.improvement_due:
        run.forward(last_episode=run.loop.finished + 1)
    assert sweeps in (run.loop.sweeps, None)
    assert run.loop.tables()["V"][:4] == pytest.approx(row, abs=2e-3)


# Shortest ways

ENDINGS = {"G": 1, "H": 0, "X": -1}


def neighbours(maze, s):
    row, col = maze.place(s)
    ahead = [maze.state_at(row + down, col + right) for down, right in ((-1, 0), (1, 0), (0, 1), (0, -1))]
    return [s if to is None or maze.cells[to] == "#" else to for to in ahead]


def steps_to(maze, ending):
    steps = {s: 0 for s, cell in enumerate(maze.cells) if cell == ending}
    queue = list(steps)
    for s in queue:
        for to in neighbours(maze, s):
            if to not in steps and maze.cells[to] in ".S":
                steps[to] = steps[s] + 1
                queue.append(to)
    return steps


def assert_shortest(maze, gamma, V, policy):
    """Each value is that of the best ending, or of never ending, and each arrow is on a shortest way to the former."""
    cost, steps = maze.rules.step_reward, {ending: steps_to(maze, ending) for ending in ENDINGS}
    never = cost / (1 - gamma) if gamma < 1 else -np.inf if cost else 0

    def worth(reward, way):
        return reward + cost * (way - 1) if gamma == 1 else never + gamma ** (way - 1) * (reward - never)

    for s in maze.states:
        worths = {e: worth(r, steps[e][s]) for e, r in ENDINGS.items() if s in steps[e] and r > never + 1e-9}
        best = max([never, *worths.values()])
        assert abs(V[s] - best) <= 1e-6 * abs(best) + (1e-12 if cost else 1e-307), maze.label(s)
        if aims := [steps[e] for e in worths if worths[e] >= best - 1e-8 * abs(best)]:
            taken = [to for to, chance in zip(neighbours(maze, s), policy[s]) if chance]
            assert taken
            assert all(any(aim.get(to) == aim[s] - 1 for aim in aims) for to in taken), maze.label(s)


def assert_plans_shortest(run):
    loop = converge(run)
    assert_shortest(loop.world, loop.agent.gamma, loop.tables()["V"], loop.tables().chosen)


def maze_with(cost, endings):
    """Some of its walls are these endings. Its farthest cell is over 300 steps from the goal."""
    maze, random = random_maze(41, 41, 1), Random(1)
    for s in random.sample([s for s, cell in enumerate(maze.cells) if cell == "#"], len(endings)):
        maze = paint(maze, s, endings[s % len(endings)])
    assert max(steps_to(maze, "G").values()) > 300
    return replace(maze, rules=replace(maze.rules, step_reward=cost))


@pytest.mark.parametrize("gamma", [0.9, 0.99, 1])
@pytest.mark.parametrize("cost", [0, -0.1])  # at γ 0.9, never ending then ties with a trap
@pytest.mark.parametrize("endings", ["", "XXXX", "XHXH"])
def test_arrows_lie_on_shortest_ways(gamma, cost, endings):
    maze = maze_with(cost, endings)
    for planner in PLANNERS:
        assert_plans_shortest(make_run(planner, maze, settings={"gamma": gamma}))
    exact = finish(ExactTarget(maze, gamma, 0).solve())
    assert_shortest(maze, gamma, exact.values.max(axis=1), exact.best)


@every_planner
@pytest.mark.parametrize("sweep", SWEEPS)
@pytest.mark.parametrize("cost", [0, -1])
def test_a_goal_too_far_off_for_a_float(planner, sweep, cost):
    corridor = f"step_reward: {cost}\n{'#' if cost else 'H'}S{'.' * 120}G"
    assert_plans_shortest(make_run(planner, corridor, settings={"gamma": 0.001, "sweep": sweep}))


@every_planner
@pytest.mark.parametrize(("gamma", "cost"), [(0.9, 0), (0.9999, 0), (1, 0), (0.9, -0.1), (0.99, -0.1)])
def test_arrows_lie_on_shortest_ways_after_edits(planner, gamma, cost):
    maze = maze_with(cost, "XX")
    steps = steps_to(maze, "G")
    cut_off = paint(maze, next(s for s in steps if steps[s] == 30), "#")
    goal_moved = paint(paint(maze, maze.size - 1, "."), max(steps.keys() - {0}, key=steps.get), "G")
    run = make_run(planner, maze, settings={"gamma": gamma}, steps=100_000)
    for edited in (goal_moved, cut_off, maze):
        finish(run.change_map(edited))
        assert_plans_shortest(run)
        assert run.loop.since_change < 5000


@every_planner
def test_values_with_too_few_digits_do_not_turn_arrows(planner):
    maze = maze_with(0, "")
    run = make_run(planner, replace(maze, rules=Rules(goal_reward=1e-305)))
    farthest = max((steps := steps_to(maze, "G")).keys() - {0}, key=steps.get)
    finish(run.change_map(moved := paint(paint(converge(run).world, maze.size - 1, "."), farthest, "G")))
    expected = solved(planner, replace(moved, rules=Rules())).tables().chosen
    assert np.array_equal(converge(run).tables().chosen, expected)


def test_policy_iteration_waits_for_faint_news_that_comes_a_cell_at_a_time():
    run = make_run("policy-iteration", "slip: 0.84\nGS" + "." * 254, settings={"gamma": 0.93})
    finish(run.change_map(both_ends := paint(converge(run).world, 255, "G")))
    expected = solved("value-iteration", both_ends, gamma=0.93).agent.V
    np.testing.assert_allclose(converge(run).agent.V, expected, rtol=1e-6)


def test_policy_iteration_clears_a_room_that_has_only_a_trap():
    loop = solved("policy-iteration", "SG#...X", gamma=0.9999)
    assert loop.tables()["V"].tolist() == [1, 0, 0, 0, 0, 0, 0]
    assert loop.sweeps < 1000


@every_planner
def test_ties_share_the_policy_and_the_agent_walks_it(planner):
    run = make_run(planner)
    loop = converge(run)
    assert loop.tables().chosen[0].tolist() == [0, 0.5, 0.5, 0]
    planned = run.step
    run.forward(last_episode=loop.finished + 1, seconds=5)
    assert (run.step - planned, loop.walk.last_move[1]) == (6, 10)


# Bellman's equation, and sweeps


def random_world(random):
    rows, cols = random.randint(2, 6), random.randint(2, 6)
    grid = [[random.choice([*"......#XHCS", 2.0]) for _ in range(cols)] for _ in range(rows)]
    grid[0][0], grid[-1][-1] = "S", "G"
    wind = tuple(random.randint(-1, 1) for _ in range(cols)) if random.random() < 0.3 else ()
    rules = Rules(random.choice([0, -0.1]), slip=random.choice([0, 0.3, 1]), wind=wind, moves=random.choice([4, 8]))
    return Grid(tuple(map(tuple, grid)), replace(rules, exit_action=random.random() < 0.3))


def action_values(world, s, V, gamma):
    return [
        sum(o.chance * (o.reward + gamma * V[o.to] * (not o.terminal)) for o in world.outcomes(s, a))
        for a in world.actions_of(s)
    ]


@pytest.mark.parametrize("seed", range(30))
def test_the_planners_agree_and_satisfy_bellmans_equation(seed):
    random = Random(seed)
    world, gamma = random_world(random), random.choice([0.5, 0.9, 0.98])
    by_value, by_policy = (solved(planner, world, gamma=gamma).tables()["V"] for planner in PLANNERS)
    np.testing.assert_allclose(by_value, by_policy, atol=1e-7)
    for s in world.states:
        assert by_value[s] == pytest.approx(max(action_values(world, s, by_value, gamma)), abs=1e-8)


@pytest.mark.parametrize(("planner", "rule"), [("value-iteration", max), ("policy-iteration", np.mean)])
@pytest.mark.parametrize("sweep", SWEEPS)
@pytest.mark.parametrize("seed", range(10))
def test_each_backup_is_the_books_and_shows_what_it_read(planner, rule, sweep, seed):
    world = random_world(Random(seed))
    run, V = make_run(planner, world, settings={"sweep": sweep}), np.zeros(world.size)
    for _ in range(2):
        read = V if sweep == "in-place" else V.copy()
        for s in world.states:
            run.recorded_step()
            backup = run.records[0].first(Backup)
            assert backup.s == s
            for prospect in backup.prospects:
                assert prospect.value in (pytest.approx(read[prospect.to]), 0)
            for a, value in backup.values.items():
                terms = [p.chance * (p.reward + 0.9 * p.value) for p in backup.prospects if p.a == a]
                assert sum(terms) == pytest.approx(value)
            V[s] = rule(action_values(world, s, read, 0.9))
            assert run.loop.tables()["V"] == pytest.approx(V)


@every_planner
@pytest.mark.parametrize("settings", [{"sweep": "in-place"}, {"tolerance": 1e-10}])
def test_rewinding_gives_the_same_values(planner, settings):
    run = make_run(planner, "frozen-lake", settings=settings)
    while not run.loop.at_milestone:
        run.forward(last_episode=run.loop.finished + 1)
        run.checkpoints.take(run.loop, 0)
    end, expected = run.step, fingerprint(run.loop)
    for step in (end - 22, 5, end - 23, 5, end - 50, end):
        finish(run.seek(step))
    assert fingerprint(run.loop) == expected


# γ = 1


@every_planner
def test_at_gamma_1_never_ending_beats_a_certain_trap(planner):
    assert solved(planner, "S.X", gamma=1).tables()["V"][0] == pytest.approx(0)


@every_planner
@pytest.mark.parametrize("sweep", SWEEPS)
def test_at_gamma_1_waiting_does_not_keep_a_reward_without_its_price(planner, sweep):
    text = "cell A: jump 0 4 reward 1\ncell B: jump 0 5 reward -2\nS.A#BH\n.#####"
    assert solved(planner, text, gamma=1, sweep=sweep).tables()["V"][:3].tolist() == [0, 0, -1]


@every_planner
def test_at_gamma_1_the_arrows_end_the_episode(planner):
    assert np.argwhere(solved(planner, "S..\nG#.", gamma=1).tables().chosen[:3]).tolist() == [
        [0, DOWN], [1, LEFT], [2, LEFT],
    ]  # fmt: skip


def test_at_gamma_1_a_learner_may_take_a_longer_way():
    exact = finish(ExactTarget(parse_world("S.\nG."), 1, 0).solve())
    assert (exact.best[0, RIGHT], exact.as_good[0, RIGHT]) == (False, True)


@every_planner
@pytest.mark.parametrize(
    ("text", "cause"),
    [("step_reward: -1\nSG#..", "(0,3), (0,4) have no bound"), ("step_reward: 1\nS.G", "(0,0), (0,1) have no bound")],
)
def test_values_without_bound_are_refused_by_name(planner, text, cause):
    assert cause in make_run(planner, text, settings={"gamma": 1}).loop.halted
    with pytest.raises(InputError, match="no bound"):
        finish(ExactTarget(parse_world(text), 1, 0.1).solve())


def test_many_starts_and_cliffs_take_little_memory():
    world = parse_world("\n".join(["step_reward: -1", *["S" * 64, "S" + "C" * 63] * 31, "S" * 63 + "G"]))
    tracemalloc.start()
    assert solved("value-iteration", world, gamma=1).tables().chosen[0, DOWN] == 1
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6


# Released runs, and learners

# A map, γ, and for each planner the sweeps and the fingerprint that the first release gave.
RELEASED = [
    ("slip: 0.2\nstep_reward: -0.04\nS..X\n.#..\n..HG", 0.9, "140 b4a0a74d860e", "278 a59175ee6530"),
    ("wind: 0 1 1 0\nslip: 2/3\nS...\n.X..\nS..G", 1, "28 3a2931e3c295", "173 ebed450ad489"),
    ("step_reward: -1\nslip: 0.1\nS.S.\n....\nSCCG", 1, "66 a6130eceea57", "360 1c1c70fa7de3"),
    ("S...\n.#X.\n...G", 1, "12 14e17bad70d4", "207 3be6c6ca1ea2"),
]


@every_planner
@pytest.mark.parametrize("case", RELEASED)
def test_released_runs_replay_to_the_bit(planner, case):
    text, gamma, *expected = case
    run = make_run(planner, text, settings={"gamma": 0.5, "tolerance": 1e-10, "ties": "all"}, steps=25)
    finish(run.change_setting("gamma", gamma))
    finish(run.seek(48))
    finish(run.change_map(paint(run.loop.world, 3, "C")))
    loop = converge(run)
    finish(run.seek(run.step + 50))
    assert f"{loop.sweeps} {released_fingerprint(loop)[2:14]}" == expected[PLANNERS.index(planner)]


@pytest.mark.parametrize(("agent", "epsilon"), [("q-learning", 0), ("expected-sarsa", 0.3)])
def test_a_learner_converges_on_the_reference_that_it_is_given(agent, epsilon):
    run = make_run(agent, "step_reward: -1\n....\nSCCG", settings={"alpha": 1, "epsilon": 0.3}, steps=50_000)
    side = run.loop
    target = ExactTarget.of(side.world, type(side.agent), side.agent.current_settings())
    assert target.epsilon == epsilon
    error = ExactError(side, target, finish(target.solve()), run.step)
    run.observers.append(error)
    finish(run.catch_up(error, ""))
    assert error.points[0][1] > 10
    assert error.points[-1][1] < 1e-3
    assert not error.wrong_states(values(side)).any()
    assert error.wrong_states(np.zeros_like(values(side))).sum() == len(side.world.states)


# Worlds that are tables


@every_planner
@pytest.mark.parametrize(
    ("world", "expected"),
    [
        ("gambler", {"25": 0.16, "51": 0.4030984, "99": 0.964333}),
        ("car-rental", {"0 and 0": 421.4141, "20 and 20": 636.9896}),
        ("maximization-bias", {"A": 0, "B": -0.1}),
    ],
)
def test_the_values_of_a_table(planner, world, expected):
    loop = solved(planner, world)
    found = {name: loop.tables()["V"][state_named(loop.world, name)] for name in expected}
    assert found == pytest.approx(expected, rel=1e-6)


def state_named(world, name):
    return world.state_with(world.read_key(name))


@every_planner
@pytest.mark.parametrize("sweep", SWEEPS)
def test_the_gamblers_real_ties_stay(planner, sweep):
    loop = solved(planner, "gambler", sweep=sweep)
    world, s = loop.world, state_named(loop.world, "51")
    for policy in (loop.tables().chosen, finish(ExactTarget(world, 1, 0).solve()).best):
        assert [world.actions[a] for a in np.flatnonzero(policy[s])] == ["1", "49"]


@every_planner
@pytest.mark.parametrize(
    ("world", "expected"), [("random-walk", np.arange(1, 6) / 6), ("random-walk-19", np.arange(-9, 10) / 10)]
)
def test_random_walks(planner, world, expected):
    assert sorted(solved(planner, world).agent.V) == pytest.approx(expected, abs=1e-8)


@every_planner
def test_taxi(planner):
    loop = solved(planner, load_world("gym:Taxi"), gamma=0.95)
    assert loop.world.start_value(loop.agent.V) == pytest.approx(1.729930, abs=1e-6)


@every_planner
def test_blackjack(planner):
    loop = solved(planner, "blackjack")
    world, policy = loop.world, loop.tables().chosen

    def lowest_to_stick_on(hand, shown):
        return min(total for total in range(12, 22) if policy[state_named(world, f"{hand} {total} v {shown}"), 0])

    cards = ["A", *range(2, 11)]
    assert [lowest_to_stick_on("soft", card) for card in cards] == [19, 18, 18, 18, 18, 18, 18, 18, 19, 19]
    assert [lowest_to_stick_on("hard", card) for card in cards] == [17, 13, 13, 12, 12, 12, 17, 17, 17, 17]
