"""The steps of the episode on show, with the values as they stood at each: what the forward view is made from."""

from array import array
from typing import NamedTuple

import numpy as np

from agents.description import Algorithm
from agents.learners.base import Learner
from training.engine.jobs import Job, Progress
from training.engine.learning import CUT_OFF, Learning
from training.engine.loop import Loop, Step, Watch
from training.engine.run import Run

MOST_STEPS = 100_000  # of a longer episode, only the latest are gathered
GOES_ON, TERMINAL, TRUNCATED = range(3)


class Episode(NamedTuple):
    """A column for each fact, with an entry for each step."""

    step: np.ndarray
    s: np.ndarray
    a: np.ndarray
    r: np.ndarray
    s2: np.ndarray
    ending: np.ndarray
    value: np.ndarray  # of this visit, before the step's update
    ahead: np.ndarray  # the value that the step looked ahead to, which is 0 at a terminal state
    cut: np.ndarray  # whether a return must end here, as Watkins's does before an action that is not greedy
    alpha: np.ndarray
    gamma: np.ndarray
    lambda_: np.ndarray  # 1 for an agent with n
    kept_by_same: np.ndarray  # what this visit leaves of an earlier one's trace, with the same action
    kept_by_other: np.ndarray  # and with another


def looks_forward(algorithm: type[Algorithm]) -> bool:
    """Whether its updates are toward n-step returns or the λ-return, and can be read."""
    has_reach = any(setting.name in ("lambda", "n") for setting in algorithm.settings)
    return issubclass(algorithm, Learner) and has_reach and "delta" not in algorithm.keeps_to_itself


class EpisodeSteps:
    """Observes a run, keeping the steps from `first` to `covered`, which are all of one episode."""

    def __init__(self, side: Learning) -> None:
        self.side = side
        self._start_after(side.step)

    def _start_after(self, step: int) -> None:
        self.first, self.covered, self._numbers = step + 1, step, array("d")

    def watcher(self, side: Loop) -> Watch | None:
        if side is not self.side:
            return None
        self.side.reads_around, agent = True, self.side.agent
        rules = (
            agent.alpha,
            agent.gamma,
            getattr(agent, "lambda_", 1.0),
            agent.trace_kept(True),
            agent.trace_kept(False),
        )

        def watch(step: Step) -> None:
            number = step.number
            if number != self.covered + 1:
                return
            if number == side.began + 1 or number - self.first > 2 * MOST_STEPS:
                self._start_after(number - 1)
            self.covered, (value, ahead, cut) = number, step.around
            if not step.ending:
                self._numbers.extend((number, step.s, step.a, step.r, step.s2, GOES_ON, value, ahead, cut, *rules))
            else:
                ending, ahead = (TRUNCATED, ahead) if step.ending == CUT_OFF else (TERMINAL, 0.0)
                self._numbers.extend((number, step.s, step.a, step.r, step.s2, ending, value, ahead, False, *rules))

        return watch

    def forget_after(self, step: int) -> None:
        if step < self.first:
            self._start_after(step)
        elif step < self.covered:
            del self._numbers[(step + 1 - self.first) * len(Episode._fields) :]
            self.covered = step

    @property
    def is_ready(self) -> bool:
        """Whether it has the episode that the run stands in, up to the step that it stands at."""
        side = self.side
        return side.began < self.first <= max(side.began, side.step - MOST_STEPS) + 1 and side.step <= self.covered

    def so_far(self) -> Episode | None:
        count = self.side.step + 1 - self.first
        if not (self.is_ready and count > 0):
            return None
        return Episode(*np.frombuffer(self._numbers).reshape(-1, len(Episode._fields))[:count].T.copy())

    def gather(self, run: Run) -> Job[None]:
        """Replay as much of the episode as it has missed."""
        step, pauses, start = run.step, run.pauses, max(self.side.began, run.step - MOST_STEPS)
        if self.is_ready or start < run.lost_until:
            return
        if not (self.side.began < self.first <= start + 1 and start <= self.covered):
            self._start_after(start)
        yield from run.replay_to(self.covered, "Gathering the episode")
        while run.step < step - 1 and not run.loop.halted:  # on foot, since a checkpoint would leap over steps
            run.forward(step - 1)
            yield Progress("Gathering the episode", run.step - start, step - start)
        yield from run.seek(step, pauses)
