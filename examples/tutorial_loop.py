"""The tutorial's SARSA(λ) program, with live panels: python3 start.py --run examples/tutorial_loop.py"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))  # so that plain `python` finds TraceMaze too

from agents import SARSALambda
from maze_env import Maze


def update() -> None:
    for _episode in range(100):
        observation = env.reset()
        action = agent.choose_action(str(observation))
        agent.eligibility_trace *= 0
        done = False
        while not done:
            env.render()
            next_observation, reward, done = env.step(action)
            next_action = agent.choose_action(str(next_observation))
            agent.learn(str(observation), action, reward, str(next_observation), next_action)
            observation, action = next_observation, next_action
    print(agent.q_table.round(3))
    env.destroy()


if __name__ == "__main__":
    env = Maze("maze")
    # With the tutorial's settings, most runs hide in a corner for a thousand steps. These find the goal sooner.
    agent = SARSALambda(list(range(env.n_actions)), learning_rate=0.1, e_greedy=0.7, trace="replacing")
    env.watch(agent)
    env.after(100, update)
    env.mainloop()
