"""The predictors against the learners that they are the simpler form of, and the λ-return on long episodes."""

from collections.abc import Iterator
from functools import partial

from benchmarks.common import Row, cpu_seconds, hard_field, ms, rate, table, trained
from worlds.catalogue import load_world

STEPS = 100_000


def predictors() -> None:
    header = ("world", "predictor", "learner", "ratio (target 1×)", "ratio to the learner at ε 1")
    table("Predictors against learners, in steps a second", header, _against_learners())
    table("`lambda-return` on long episodes", ("steps", "an episode", "a step", "ratio"), _long_episodes())


def _against_learners() -> Iterator[Row]:
    for predictor, learner in (("td", "sarsa"), ("td-lambda", "sarsa-lambda")):
        for world in (*map(load_world, ("maze", "cliff", "windy", "random-walk-19", "gym:Taxi")), hard_field(100)):
            predicting, learning, wandering = cpu_seconds(
                partial(trained, predictor, world, STEPS),
                partial(trained, learner, world, STEPS),
                partial(trained, learner, world, STEPS, epsilon=1),  # which walks as the predictor does
            )
            rates = f"{rate(STEPS / predicting)} ({predictor})", f"{rate(STEPS / learning)} ({learner})"
            yield f"`{world.name}`", *rates, f"{learning / predicting:.2f}×", f"{wandering / predicting:.2f}×"


def _long_episodes() -> Iterator[Row]:
    """Nothing ends in this world, so every episode is cut off, and visits each state many times."""
    lengths = (1000, 10_000, STEPS)
    times = cpu_seconds(*(partial(trained, "lambda-return", "jump-grid", STEPS, **{"max-steps": n}) for n in lengths))
    for length, time in zip(lengths, times):
        yield f"{length:,}", ms(time * length / STEPS), f"{1e6 * time / STEPS:.1f} µs", f"{time / times[0]:.1f}×"
