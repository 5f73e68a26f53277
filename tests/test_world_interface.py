"""Holds every world to the World interface."""

import pickle
from collections import Counter
from functools import partial
from math import fsum, sqrt
from random import Random

import numpy as np
import pytest

from worlds.catalogue import BUILT_IN, load_world, world_from_plain
from worlds.finite import RESTART, Outcome
from worlds.slots import Slots, random_slots
from worlds.table import OutcomeTable, tabulate
from worlds.testbed import NormalArms

DRAWS = 400


def random_table(seed):
    """With two ends, shared lists, bonuses, noise, and endings in states that have actions."""
    random = Random(seed)
    size, rows = random.randint(1, 9), {}
    for s in range(size):
        for a in random.sample(range(4), random.randint(1, 4)):
            weights = [random.randint(1, 5) for _ in range(random.randint(1, 4))]
            rows[s, a] = []
            for weight in weights:
                to, reward, noise = random.randrange(size + 2), random.uniform(-5, 5), random.choice([0, 0, 0, 2])
                rows[s, a].append(
                    Outcome(weight / sum(weights), to, reward, to >= size or random.random() < 0.2, noise)
                )
    pairs, lists = tabulate(rows)
    if seed % 2:
        shared = np.array(random.choices(range(len(rows)), k=len(rows)))
        pairs = pairs._replace(leads_to=shared, bonus=np.array([random.choice([0, -1.5]) for _ in rows], float))
    starts = tuple((s, random.uniform(0.1, 3)) for s in random.sample(range(size), random.randint(1, size)))
    return OutcomeTable("random", tuple(f"s{s}" for s in range(size + 2)), tuple("wxyz"), pairs, lists, starts)


WORLDS = {
    **{name: partial(load_world, name) for name in (*BUILT_IN, "gym:FrozenLake", "gym:CliffWalkingSlippery")},
    "slots": partial(random_slots, 1),
    "testbed": partial(NormalArms, 4.0, 0.01),
    "certain-slots": partial(Slots, (0.0, 1.0)),
    **{f"table-{seed}": partial(random_table, seed) for seed in range(12)},
}


@pytest.mark.parametrize("name", WORLDS)
def test_a_world_keeps_to_the_interface(name):
    world, random = WORLDS[name](), Random(0)
    assert world.offered.shape == (world.size, len(world.actions))
    assert set(world.starts) <= set(world.states)
    assert {world.draw_start(random.random) for _ in range(50)} <= set(world.starts)
    assert all(len(feature.of_state) == world.size for feature in world.features)
    assert len(world.entries(np.zeros_like(world.offered)).s) == 0

    V = np.array([random.uniform(-9, 9) for _ in world.states])
    Q, worth = world.look_ahead(V, 0.9), world.by_state(V)
    assert np.array_equal(~np.isneginf(Q), world.offered[world.states].T)
    pairs = np.argwhere(world.offered).tolist()
    for s, a in random.sample(pairs, min(len(pairs), 40)):
        outcomes = world.outcomes(s, a)
        assert fsum(o.chance for o in outcomes) == pytest.approx(1)
        assert all(o.chance > 0 and o.to != RESTART and (o.terminal or world.acts_in[o.to]) for o in outcomes)
        assert all(abs(o.reward) + 6 * o.noise <= world.largest_rewards[o.terminal] + 1e-9 for o in outcomes)
        ahead = fsum(o.chance * (o.reward + (0 if o.terminal else 0.9 * worth[o.to])) for o in outcomes)
        assert Q[a, world.columns[s]] == pytest.approx(ahead)
        check_entries(world, s, a)
        check_samples(outcomes, [world.sample(s, a, random.random) for _ in range(DRAWS)])

    for s in range(world.size):
        assert world.state_with(world.key(s)) == s
        assert world.read_key(world.label(s)) == world.key(s)
    for copy in (pickle.loads(pickle.dumps(world)), world_from_plain(world.kind, world.to_plain(), world.name)):
        assert copy == world and hash(copy) == hash(world) and copy.numbered_like(world)
        assert (copy.layout, copy.features, copy.gamma) == (world.layout, world.features, world.gamma)
        assert copy.start_weights == world.start_weights
        assert np.array_equal(copy.look_ahead(V, 0.9), Q)


def check_entries(world, s, a):
    chosen = np.zeros_like(world.offered)
    chosen[s, a] = True
    listed, wanted = Counter(), Counter()
    for state, action, chance, *result in zip(*(column.tolist() for column in world.entries(chosen))):
        listed[state, action, *result] += chance
    for outcome in world.row(s, a):
        wanted[s, a, *outcome[1:4]] += outcome.chance
    assert listed == pytest.approx(wanted)


def check_samples(outcomes, samples):
    chances, seen = Counter(), Counter((to, terminal) for to, _, terminal in samples)
    for o in outcomes:
        chances[o.to, o.terminal] += o.chance
    assert set(seen) <= set(chances)
    assert all(abs(seen[result] - DRAWS * p) <= 5 * sqrt(DRAWS * p) + 2 for result, p in chances.items())
    mean = fsum(o.chance * o.reward for o in outcomes)
    variance = fsum(o.chance * ((o.reward - mean) ** 2 + o.noise**2) for o in outcomes)
    assert fsum(r for _, r, _ in samples) / DRAWS == pytest.approx(mean, abs=5 * sqrt(variance / DRAWS) + 1e-9)
    if not any(o.noise for o in outcomes):
        assert set(samples) <= {o[1:4] for o in outcomes}
