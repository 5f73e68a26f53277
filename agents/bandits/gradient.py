"""The gradient bandit: preferences in place of estimates. Sutton and Barto, section 2.8."""

from dataclasses import dataclass, replace

import numpy as np

from agents.bandits.base import PULL, PULLS, draw_by
from agents.bandits.book import BookStrategy
from agents.bandits.softmax import softmax
from agents.description import Line, Setting, Table
from agents.facts import Fact
from agents.settings import ALPHA

BASELINE = Setting(
    "baseline",
    "baseline",
    "yes",
    "yes measures a reward against the mean of the earlier ones, and no against 0.",
    choices=("yes", "no"),
)


@dataclass(frozen=True)
class Baseline(Fact):
    """What a reward was measured against."""

    level: float


class Gradient(BookStrategy):
    name = "gradient"
    title = "Gradient bandit"
    summary = "Draws an arm by its preference, which rises when it pays more than the baseline."
    settings = (replace(ALPHA, high=100, help="Step size: how far a reward moves the preferences."), BASELINE)
    tables = (Table("H", "H", caption="H is a preference, and π the chance that it gives."), PULLS, Table("pi", "π"))
    pseudocode = (
        Line("draw", "draw an arm a by π", "arm {a:action}, chance {chance}", says="Its chance was {chance}."),
        PULL,
        Line("baseline", "baseline: mean r so far, or 0", "{level}"),
        Line("step", "step ← α·(r − baseline)", "{alpha} × ({r} − {level:term}) = {step}").as_headline(),
        Line(
            "update",
            "H ← H + step·([b = a] − π)",
            "arm {a:action}: {new}",
            says="Arm {a:action}'s H went from {old} to {new}.",
        ),
        Line("softmax", "π ← exp(H) / Σ exp(H)", "arm {a:action}: {chance}"),
    )

    alpha: float
    baseline: str

    def begin(self, zeros: np.ndarray) -> None:
        super().begin(zeros)
        self.H = zeros
        self.pi = softmax(self.H)
        self.earned = np.zeros(len(zeros))

    def choose(self) -> np.ndarray:
        arms = draw_by(self.pi, self.random.random_sample((len(self.runs), 1)))
        if self.note:
            self.note("draw", a=int(arms[0]), chance=self.pi[0, arms[0]])
        return arms

    def baselines(self, rewards: np.ndarray) -> np.ndarray:
        if self.baseline == "no":
            return np.zeros(len(rewards))
        return self.earned / self.t if self.t else rewards

    def learn(self, arms: np.ndarray, rewards: np.ndarray) -> None:
        a, old = int(arms[0]), self.H[0, arms[0]]  # for the notes
        levels = self.baselines(rewards)
        steps = self.alpha * (rewards - levels)
        self.earned += rewards
        self.count(arms)
        if self.note:
            self.note("baseline", Baseline(float(levels[0])))
            self.note("step", r=float(rewards[0]), level=float(levels[0]), step=steps[0])

        is_pulled = np.zeros_like(self.H)
        is_pulled[self.runs, arms] = 1
        self.H += steps[:, None] * (is_pulled - self.pi)
        if self.note:
            self.note("update", a=a, old=old, new=self.H[0, a])

        self.pi = softmax(self.H)
        if self.note:
            self.note("softmax", a=a, chance=self.pi[0, a])
