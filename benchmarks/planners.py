"""The planners against QuantEcon's, at equal accuracy."""

from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING

import numpy as np

from benchmarks.common import Row, cpu_seconds, field, ms, new_run, table, trained
from training.engine.checkpoints import UNATTENDED
from training.engine.loop import Loop
from worlds.finite import World
from worlds.generators.car_rental import car_rental

if TYPE_CHECKING:
    from quantecon.markov import DiscreteDP

GAMMA = 0.99


def planners() -> None:
    if find_spec("quantecon"):
        header = ("planner", "θ", "error", "ours", "theirs", "ratio", "target")
        table(f"Against QuantEcon, on a slippery 256×256 lake at γ {GAMMA}", header, _against_quantecon())
    else:
        print("\nThe peer is not installed: pip install quantecon")
    table("Other planning", ("work", "result", "target"), _others())


def _solved(planner: str, world: World, **settings: object) -> Loop:
    """As a user's run does it, snapshots included."""
    run = new_run(planner, world, UNATTENDED, **settings)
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
            our_time, their_time = cpu_seconds(ours, theirs, repeats=3)
            times = f"{our_time:.2f} s", f"{their_time:.2f} s ({method})", f"{their_time / our_time:.1f}×"
            yield planner, f"{tolerance:g}", f"{error:.0e}; theirs {their_error:.0e}", *times, target


def _others() -> Iterator[Row]:
    for planner in ("value-iteration", "policy-iteration"):
        [time] = cpu_seconds(lambda planner=planner: _solved(planner, car_rental()), repeats=3)
        yield f"`car-rental` built and solved by {planner}", f"{time:.2f} s", "2 s"
    run = trained("value-iteration", field(256, "slip: 2/3", "H"), 100_000)
    yield "copying a planner's tables on 256×256, in mid-sweep", ms(*cpu_seconds(run.loop.tables, repeats=20)), ""
