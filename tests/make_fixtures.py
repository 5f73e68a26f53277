"""Makes what tests/fixtures/format-2 lacks: `python tests/make_fixtures.py`. A released file is never made again.

Each run has a change of setting, driven moves, a future that was set aside and a breakpoint, as far as it can.
Beside it go the result files of its end.
"""

import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
FOLDER = PROJECT / "tests" / "fixtures" / "format-2"
END, POSITION, SET_ASIDE = 900, 700, 500

MAP = "step_reward: -0.1\nslip: 0.2\n\nS..S\n.#X.\n.C.G\n"
TESTBED = "testbed"
STUDENT = """import random
from collections import defaultdict


class Agent:
    def __init__(self, actions, learning_rate=0.1, reward_decay=0.9):
        self.alpha, self.gamma = learning_rate, reward_decay
        self.q_table = defaultdict(lambda: [0.0] * len(actions))

    def choose_action(self, s):
        return int(random.random() * len(self.q_table[s]))

    def learn(self, s, a, r, s_):
        self.q_table[s][a] += self.alpha * (r + self.gamma * max(self.q_table[s_]) - self.q_table[s][a])
"""
RUNS = {
    "traces": (MAP, ["sarsa-lambda"]),
    "side-by-side": (MAP, ["dyna-q", "n-step-sarsa"]),
    "planner": (MAP, ["policy-iteration"]),
    "table": ("maximization-bias", ["double-q"]),
    "bandit": ("0.2, 0.5, 0.7", ["thompson"]),
    "testbed": (TESTBED, ["action-value", "gradient"]),
    "ucb-c": ("0.2, 0.5, 0.7", ["ucb-c"]),
    "true-online": ("random-walk", ["td-lambda", "true-online-td-lambda"]),
    "waiting": (MAP, ["lambda-return", "mc-prediction"]),
    "n-step": (MAP, ["td", "n-step-td"]),
    "evaluation": (MAP, ["policy-evaluation"]),
    "planning": (MAP, ["dyna-q-plus", "prioritized-sweeping"]),
    "actor-critic": (MAP, ["actor-critic"]),
    "student": (MAP, ["mine.py"]),
}


def make(name, place, agents):
    from support import command

    from training.engine.breakpoints import Breakpoint
    from training.engine.jobs import finish
    from training.engine.run import Run
    from training.engine.setup import AgentSpec, Setup
    from training.formats.savefile import save_run
    from training.students.loading import find_agent
    from training.students.remote import load_agent
    from worlds.catalogue import BUILT_IN, load_world, parse_world
    from worlds.editing import resize
    from worlds.slots import parse_arms
    from worlds.testbed import NormalArms

    if place == TESTBED:
        world = NormalArms(1.0, 0.01)
    else:
        world = load_world(place) if place in BUILT_IN else parse_world(MAP) if place == MAP else parse_arms(place)
    algorithms = [load_agent(Path(a), STUDENT.encode()) if a == "mine.py" else find_agent(a) for a in agents]
    if name == "student":
        algorithms[0].path = Path("mine.py")  # as if from another machine
    run = Run(Setup(world, tuple(AgentSpec.of(algorithm, {}, world) for algorithm in algorithms), 11))
    finish(run.seek(SET_ASIDE))
    finish(run.seek(200))
    if name in ("traces", "side-by-side", "planner", "table"):
        finish(run.change_setting("gamma", 0.8))
    if (s := run.loop.sides[0].standing().acts_from) is not None:
        finish(run.drive(world.actions_of(s)[-1]))
    if place == MAP:
        finish(run.seek(300))
        finish(run.change_map(resize(world, 4, 5)))
    finish(run.seek(END))
    finish(run.seek(POSITION))
    on_arms = name in ("bandit", "testbed", "ucb-c")
    run.breakpoints = [Breakpoint("reward") if on_arms else Breakpoint("enter", world.key(world.starts[0]))]
    finish(save_run(run, path := FOLDER / f"{name}.tracemaze"))
    assert command("export", path, "--out", FOLDER / name) == 0


if __name__ == "__main__":
    sys.path.insert(0, str(PROJECT))
    for name, (place, agents) in RUNS.items():
        if not (FOLDER / f"{name}.tracemaze").exists():
            make(name, place, agents)
