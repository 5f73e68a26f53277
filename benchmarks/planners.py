"""The planners against QuantEcon's, at equal accuracy, and table worlds against grids."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from time import process_time
from typing import TYPE_CHECKING

import numpy as np

from benchmarks.common import field, ms, rate, table
from training.engine.checkpoints import UNATTENDED
from training.engine.loop import Loop
from training.engine.run import Run
from training.engine.setup import Setup
from training.students.loading import agent_named
from worlds.catalogue import load_world, parse_world
from worlds.finite import World
from worlds.generators.car_rental import car_rental

if TYPE_CHECKING:
    from quantecon.markov import DiscreteDP

GAMMA = 0.99
Row = tuple[str, ...]


def planners() -> None:
    if find_spec("quantecon"):
        header = ("planner", "θ", "error", "ours", "theirs", "ratio", "target")
        table(f"Against QuantEcon, on a slippery 256×256 lake at γ {GAMMA}", header, _against_quantecon())
    else:
        print("\nThe peer is not installed: pip install quantecon")
    table("Table worlds, and frames", ("work", "result", "target"), _others())


def _least_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """Processor time, which other programs disturb least."""
    times = []
    for _ in range(repeats):
        began = process_time()
        work()
        times.append(process_time() - began)
    return min(times)


def _run(agent: str, world: World, **settings: object) -> Run:
    return Run(Setup(world, (agent_named(agent, settings, world),)), pace=UNATTENDED)


def _solved(planner: str, world: World, **settings: object) -> Loop:
    """As a user's run does it, snapshots included."""
    run = _run(planner, world, **settings)
    while not (run.loop.at_milestone or run.loop.halted):
        run.forward()
    return run.loop


def _their_problem(world: World) -> "DiscreteDP":
    """In its sparse form by state and action, with one more state for the end."""
    from quantecon.markov import DiscreteDP
    from scipy.sparse import csr_matrix

    s, a, chance, to, reward, terminal = world.entries(world.offered)
    end, actions = len(world.states), len(world.actions)
    pair, last = world.columns[s] * actions + a, end * actions
    ahead = np.where(terminal, end, world.columns[to])
    chances = csr_matrix((np.append(chance, 1), (np.append(pair, last), np.append(ahead, end))))
    rewards = np.bincount(pair, chance * reward, last + 1)
    return DiscreteDP(rewards, chances, GAMMA, *np.divmod(np.arange(last + 1), actions))


def _against_quantecon() -> Iterator[Row]:
    """Neither side's time includes making its table. Theirs is asked for the accuracy that ours reaches."""
    lake = field(256, "slip: 2/3", "H")
    problem = _their_problem(lake)
    exact = problem.solve("mpi", epsilon=1e-18, max_iter=1000).v[:-1]  # which also warms numba up
    for planner, method, target in (("value-iteration", "vi", "2×"), ("policy-iteration", "mpi", "1×")):
        for tolerance in (1e-10, 0):
            ours = partial(_solved, planner, lake, gamma=GAMMA, tolerance=tolerance)
            error = np.abs(ours().tables()["V"][lake.acts_in] - exact).max()
            epsilon = 2.1 * max(error, 5e-15)
            theirs = partial(problem.solve, method, epsilon=epsilon, max_iter=10_000)
            their_error = np.abs(theirs().v[:-1] - exact).max()
            assert max(error, their_error) < 1e-8, "the values differ"
            our_time, their_time = _least_seconds(ours), _least_seconds(theirs)
            times = f"{our_time:.2f} s", f"{their_time:.2f} s ({method})", f"{their_time / our_time:.1f}×"
            yield planner, f"{tolerance:g}", f"{error:.0e}; theirs {their_error:.0e}", *times, target


def _as_table(world: World) -> World:
    rows = [
        f"s{s},{world.actions[a]},s{outcome.to},{outcome.chance},{outcome.reward}"
        for s in world.states
        for a in world.actions_of(s)
        for outcome in world.outcomes(s, a)
    ]
    return parse_world("\n".join([f"start: s{world.starts[0]}", "state,action,next_state,probability,reward", *rows]))


def _steps_a_second(world: World, steps: int = 300_000) -> float:
    def learn() -> None:
        run = _run("q-learning", world)
        while run.step < steps:
            run.forward(steps)

    return steps / _least_seconds(learn, 5)


def _others() -> Iterator[Row]:
    for planner in ("value-iteration", "policy-iteration"):
        began = process_time()
        _solved(planner, car_rental())
        yield f"`car-rental` built and solved by {planner}", f"{process_time() - began:.2f} s", "2 s"
    for name in ("cliff", "frozen-lake-8x8"):
        on_grid, on_table = _steps_a_second(load_world(name)), _steps_a_second(_as_table(load_world(name)))
        yield f"Q-learning on `{name}` as a table", f"{rate(on_table)} steps/s, {on_table / on_grid:.0%}", "80%"
    run = _run("value-iteration", field(256, "slip: 2/3", "H"))
    while run.step < 100_000:
        run.forward(100_000)
    yield "a planner's tables on 256×256, in mid-sweep", ms(_least_seconds(run.loop.tables, 20)), ""


if __name__ == "__main__":
    planners()
