"""A student's run is the same run after rewinding, in a process that ran others, and when continued from plain data."""

import numpy as np
import pytest
from students import DICT, HIDING_PLACES, SIBLING, with_draws, write
from support import values
from test_students import RIGHT

from training.engine.setup import AgentSpec
from training.students.faults import AgentError
from training.students.remote import load_agent
from worlds.mapfile import parse_map

WORLD = parse_map("step_reward: -0.1\n\nS..\n.XG")
STYLES = {name: style[0] for name, style in RIGHT.items()} | HIDING_PLACES
NOT_PLAIN = {
    "a library's object": with_draws("next(self.n) * 0.37 % 1", "import itertools", "self.n = itertools.count()"),
    "late import": with_draws("__import__('helper').rng.random()"),
    "late file": with_draws(
        "draw(self)",
        "def draw(agent):\n    if not hasattr(agent, 'log'):\n        agent.log = open(__file__ + '.log', 'w')\n"
        "    return agent.log.write('x') and rand()\nrand = random.Random().random",
    ),
}


def loaded(folder, source):
    (folder / "helper.py").write_text(SIBLING)
    return load_agent(write(folder, source))


def started(algorithm, seed=1, **settings):
    return AgentSpec.of(algorithm, settings).start(WORLD, seed)


def played(loop, until):
    loop.advance(until)
    return values(loop).tolist(), loop.totals, loop.state


def is_plain(data):
    if type(data) is dict:
        return is_plain(list(data.items()))
    if type(data) in (list, tuple):
        return all(map(is_plain, data))
    return data is None or type(data) in (bool, int, float, str) or data.dtype.kind in "biuf"


@pytest.mark.parametrize("style", STYLES | NOT_PLAIN)
def test_a_run_is_the_same_however_it_is_reached(tmp_path, style):
    algorithm = loaded(tmp_path, (STYLES | NOT_PLAIN)[style])
    loop = started(algorithm)
    start = loop.snapshot()
    halfway = played(loop, 20)
    middle = loop.snapshot()
    straight = played(loop, 40)
    loop.restore(middle, WORLD)
    assert played(loop, 40) == straight
    loop.restore(start, WORLD)
    assert played(loop, 20) == halfway
    loop.restore(middle, WORLD)
    state = loop.agent.plain_state()
    loop.agent.close()

    again = started(algorithm)
    assert played(again, 40) == straight
    again.agent.close()

    assert (state is None) == (style in NOT_PLAIN)
    if state:
        assert is_plain(state)
        loop.agent = started(algorithm).agent
        loop.agent.take_plain_state(state)
        assert played(loop, 40) == straight


@pytest.mark.parametrize("style", ["collections", "pandas", "on our base"])
def test_a_plain_state_holds_in_another_process(tmp_path, style):
    loop = started(loaded(tmp_path, STYLES[style]))
    loop.advance(20)
    middle, state = loop.snapshot(), loop.agent.plain_state()
    straight = played(loop, 40)
    loop.restore(middle, WORLD)
    loop.agent = started(loaded(tmp_path, STYLES[style])).agent
    loop.agent.take_plain_state(state)
    assert played(loop, 40) == straight


def test_a_state_can_name_only_what_the_agent_has(tmp_path):
    agent = started(loaded(tmp_path, DICT)).agent
    state = agent.plain_state()
    name = state["held"][0][0]
    for node in (
        ("landmark", "print 1"),
        ("object", 0, "module random 1", None, []),
        ("method", ("landmark", "module random 1"), "seed"),
        ("foreign", 0, 0),
        ("array", 0, np.array([None])),
        ("unknown",),
    ):
        with pytest.raises(AgentError, match="does not fit this agent"):
            agent.take_plain_state(state | {"held": [(name, [("student", node)])]})


SEEDED = {
    "random": with_draws("random.random()", made="random.seed(42)"),
    "numpy": with_draws("np.random.rand()", made="np.random.seed(42)"),
    "Random": with_draws("rng.random()", "rng = random.Random(42)"),
    "default_rng": with_draws("self.rng.random()", made="self.rng = np.random.default_rng(0)"),
    "RandomState": with_draws("rng.rand()", "rng = np.random.RandomState(seed=0)"),
    "PCG64": with_draws("rng.random()", "rng = np.random.Generator(np.random.PCG64(0))"),
    "sibling": HIDING_PLACES["sibling's generator"],
}


@pytest.mark.parametrize("generator", SEEDED)
def test_own_seeds_are_mixed_with_the_runs_unless_kept(tmp_path, generator):
    algorithm = loaded(tmp_path, SEEDED[generator])

    def choices(seed, **settings):
        agent = started(algorithm, seed, epsilon=1, **settings).agent
        drawn = [agent.choose(0) for _ in range(30)]
        agent.close()
        return drawn

    assert choices(1) == choices(1) != choices(2)
    assert choices(1, **{"own-seeds": "kept"}) == choices(2, **{"own-seeds": "kept"})


def test_what_an_agent_writes_reaches_its_file(tmp_path):
    started(loaded(tmp_path, HIDING_PLACES["open file"])).advance(5)
    assert "xxxxx" in (tmp_path / "mine.py.log").read_text()
