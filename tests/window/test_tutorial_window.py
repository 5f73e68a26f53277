from itertools import pairwise
from math import inf

import pytest
from support import program

from agents import SARSALambda
from maze_env import Maze


@pytest.fixture
def env(display):
    env = Maze(speed=inf)
    yield env
    env.destroy()


def texts(env):
    canvas = env.panels.tables
    return [canvas.itemcget(item, "text") for item in canvas.find_all() if canvas.type(item) == "text"]


def test_steps_and_live_panels(env):
    agent = SARSALambda(range(env.n_actions), learning_rate=0.1)
    env.watch(agent)
    env.wait_visibility()
    observation, moves, seen = env.reset(), [0, 0, 2, 1, 2, 0], []
    for action, following in pairwise(moves):
        seen.append(result := env.step(action))
        agent.learn(str(observation), action, result[1], str(result[0]), following)
        observation = result[0]
    assert seen[-2:] == [((1, 1), 0, False), ("terminal", -1, True)]
    env.speed_control.set_speed(50)
    env.render()
    env.render()
    assert {"−0.096", "0.779", "Eligibility traces"} <= set(texts(env))
    with pytest.raises(ValueError, match="reset"):
        env.step(0)


def test_any_object_with_a_table_can_be_watched(env):
    env.wait_visibility()
    env.update()
    env.watch(type("Plain", (), {"q_table": {((0, 1), 2): 0.25}})())
    env.update()
    assert "0.250" in texts(env) and "Eligibility traces" not in texts(env)
    with pytest.raises(ValueError, match="q_table"):
        env.watch(object())


def test_render_waits_while_paused(env):
    order = []
    env.paused = True
    env.after(80, lambda: (order.append("resumed"), setattr(env, "paused", False)))
    env.render()
    assert order == ["resumed"]


EXAMPLE = """
import runpy, numpy, maze_env
numpy.random.seed(0)
maze_env.FRAME_SECONDS = 0  # every step is painted, and not only those that the clock picks
class Hurried(maze_env.Maze):
    def __init__(self, world):
        super().__init__(world, speed={speed})
        self.after({close_after}, self.destroy)
    def report_callback_exception(self, *error):
        super().report_callback_exception(*error)
        self.destroy()
maze_env.Maze = Hurried
runpy.run_path("examples/tutorial_loop.py", run_name="__main__")
"""


def test_the_example_runs_to_its_end(display):
    result = program("-c", EXAMPLE.format(speed=1e9, close_after=10**6))
    assert (result.returncode, result.stderr, "(0, 0)" in result.stdout) == (0, "", True)


def test_closing_mid_loop_ends_the_program_quietly(display):
    result = program("-c", EXAMPLE.format(speed=5, close_after=700))
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def test_without_watch_no_number_is_made_up(env):
    env.wait_visibility()
    env.update()
    maze = env.panels.world_panel
    drawn = [maze.itemcget(item, "text") for item in maze.find_all() if maze.type(item) == "text"]
    assert drawn.count("0") == 2  # a row's number and a column's
    assert "env.watch(agent)" in " ".join(texts(env))


def test_an_agent_that_hides_in_the_corner_is_explained(env):
    agent = SARSALambda(range(4))
    env.watch(agent)
    for moves in ([2, 1, 2], [1, 2, 1], [0] * 40):
        s = env.reset()
        for action, following in pairwise([*moves, 0]):
            s_, r, _ = env.step(action)
            agent.learn(str(s), action, r, str(s_), following)
            s = s_
    env.speed_control.set_speed(50)
    env.render()
    assert "hiding" in env._advice.cget("text") and env._advice.winfo_manager()
