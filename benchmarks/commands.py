"""The command line, against other packages where there are any."""

from collections.abc import Iterator
from importlib.util import find_spec

import numpy as np

from benchmarks.common import Row, command_seconds, cpu_seconds, field, map_file, rate, scratch, seconds, table
from training.engine.loop import FOREVER
from training.students.loading import agent_named
from worlds.catalogue import load_world
from worlds.grid import Grid

PEERS = "pip install table-rl && pip install --no-deps bettermdptools"


def table_rl_rate(world: Grid, steps: int = 60_000) -> float:
    """Its Sarsa, fed from our transition table, which costs it less than a Gymnasium environment would."""
    import table_rl

    def train() -> None:
        agent = table_rl.learners.SARSA(
            world.size,
            4,
            table_rl.step_size_schedulers.ConstantStepSize(0.1),
            table_rl.explorers.ConstantEpsilonGreedy(0.1, 4),
            0.9,
        )
        s = world.starts[0]
        for _ in range(steps):
            s, r, end = world.table[s][agent.act(s, True)]
            agent.observe(s, r, end, False, True)
            s = world.starts[0] if end else s

    return steps / seconds(train, 3)


def against_peers() -> None:
    if not (find_spec("table_rl") and find_spec("bettermdptools")):
        print(f"\nThe peers are not installed: {PEERS}")
        return
    table("Against other packages", ("work", "ours", "theirs", "ratio", "target"), _peer_rows())


def _peer_rows() -> Iterator[Row]:
    cliff = load_world("cliff")
    assert isinstance(cliff, Grid)
    for agent, world, about, steps, target in (
        ("sarsa", cliff, "`cliff`", 3_000_000, "10×"),
        ("sarsa-lambda", cliff, "`cliff`", 2_000_000, "5×"),
        ("sarsa-lambda", field(100), "open 100×100", 1_000_000, "1.5×"),
        ("sarsa-lambda", field(100, "step_reward: -1"), "open 100×100, steps cost 1", 1_000_000, ""),
    ):
        ours = steps / command_seconds(
            "train", "--agent", agent, "--world", map_file(world), "--steps", steps, "--out", scratch("out"), repeats=3
        )
        theirs = table_rl_rate(world)
        yield (
            f"`train`, {agent}, {about}",
            f"{rate(ours)} steps/s",
            f"{rate(theirs)} (table-rl Sarsa)",
            f"{ours / theirs:.1f}×",
            target,
        )

    # Their policy iteration loops over the states in Python, and would take many minutes on the large lake.
    for name, side, method, options, target in (
        ("value-iteration", 100, "value_iteration_vectorized", {"n_iters": 3000}, "5×"),
        ("policy-iteration", 25, "policy_iteration", {"n_iters": 200, "eval_n_iters": 100}, ""),
    ):
        ours, theirs = _planner_seconds(name, field(side, "slip: 2/3", "H"), method, options)
        times = f"{ours:.2f} s", f"{theirs:.2f} s (bettermdptools)"
        yield f"{name}, slippery {side}×{side} lake, γ 0.99", *times, f"{theirs / ours:.1f}×", target


def _planner_seconds(name: str, lake: Grid, method: str, options: dict[str, int]) -> list[float]:
    from bettermdptools.algorithms.planner import Planner

    def outcomes(s: int, a: int) -> list[tuple[float, int, float, bool]]:
        return [outcome[:4] for outcome in lake.outcomes(s, a)] if lake.acts_in[s] else [(1.0, s, 0.0, True)]

    theirs = getattr(Planner({s: {a: outcomes(s, a) for a in range(4)} for s in range(lake.size)}), method)
    values = {}

    def solve() -> None:
        loop = agent_named(name, {"gamma": 0.99}).start(lake, 0)
        while not loop.at_milestone:
            loop.advance(FOREVER)
        values["ours"] = loop.tables()["V"]

    def solve_theirs() -> None:
        values["theirs"] = theirs(0.99, theta=1e-10, dtype=np.float64, **options)[0]

    times = cpu_seconds(solve, solve_theirs, repeats=3)
    assert np.allclose(values["ours"], values["theirs"], atol=1e-6), "the two did not solve the same problem"
    return times


def whole_commands() -> None:
    out = ("--out", scratch("out"))
    cliff = "--world cliff-walking --agent sarsa --agent q-learning --alpha 0.5 --gamma 1 --runs 100 --episodes 500"
    dyna = "--world dyna-maze --agent dyna-q --gamma 0.95 --vary planning-steps=0,5,50 --runs 30 --episodes 50"
    strategies = ("epsilon-greedy", "decaying-epsilon", "ucb", "ucb1", "thompson")
    work = [
        ("`compare`, the cliff: 2 agents, 100 runs, 500 episodes", ("compare", *cliff.split(), *out), "4 s"),
        ("`compare`, Dyna: 3 settings, 30 runs, 50 episodes", ("compare", *dyna.split(), *out), "5 s"),
        *(
            (f"`bandit`, {name}: 2,000 runs of 1,000 pulls", ("bandit", "--agent", name, "--runs", 2000, *out), "3 s")
            for name in strategies
        ),
        ("`train`, the defaults", ("train", *out), ""),
    ]
    rows = ((about, f"{command_seconds(*words, repeats=3):.2f} s", target) for about, words, target in work)
    table("Whole commands, with their result files", ("command", "time", "target"), rows)
