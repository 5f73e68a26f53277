"""What the strategies of Sutton and Barto's chapter 2 share. They have no pretend pulls, and take any reward."""

import numpy as np

from agents.bandits.base import PULLS, Strategy
from agents.description import Line, Table


def update_line(step_size: str, numbers: str) -> Line:
    """The line on which `Estimator.learn` moves Q."""
    return Line(
        "update",
        f"Q(a) ← Q(a) + {step_size}·(r − Q(a))",
        f"{{old}} + {numbers} × ({{r}} − {{old:term}}) = {{new}}",
        says="Arm {a:action}'s Q went from {old} to {new}.",
    ).as_headline()


class BookStrategy(Strategy):
    """Counts each arm's pulls in `n`, and all of them in `t`."""

    runs_apart = True
    events = {"favourites": "a change of the favourite arm"}

    def begin(self, zeros: np.ndarray) -> None:
        self.n = zeros.copy("K")
        self.t = 0

    @property
    def pulls(self) -> np.ndarray:
        return self.n

    @property
    def favourites(self) -> list[int]:
        """The first run's arms with the highest estimate."""
        estimates = getattr(self, self.tables[0].attribute)[0]
        return np.flatnonzero(estimates == estimates.max()).tolist()

    def count(self, arms: np.ndarray) -> np.ndarray:
        """Count a pull in each run, and give those arms' pulls so far."""
        self.t += 1
        self.n[self.runs, arms] = pulls = self.n[self.runs, arms] + 1
        return pulls


class Estimator(BookStrategy):
    """Keeps Q, an estimate of what each arm pays. Sections 2.4 and 2.5."""

    tables = (Table("Q", "Q"), PULLS)

    def begin(self, zeros: np.ndarray) -> None:
        super().begin(zeros)
        self.Q = zeros + self.initial_value

    def step_sizes(self, pulls: np.ndarray) -> np.ndarray:
        return 1 / pulls

    def learn(self, arms: np.ndarray, rewards: np.ndarray) -> None:
        pulls, old = self.count(arms), self.Q[self.runs, arms]
        size = self.step_sizes(pulls)
        self.Q[self.runs, arms] = new = old + size * (rewards - old)
        if self.note:
            self.note("update", a=int(arms[0]), r=float(rewards[0]), n=pulls[0], size=size[0], old=old[0], new=new[0])
