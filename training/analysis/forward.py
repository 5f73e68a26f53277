"""One visit, seen both ways: the returns that lie ahead of it, and the later errors that came back to it.

Sutton and Barto, sections 12.1 and 12.2. Each n-step return ends on the value that its last step looked ahead to, as
that value then stood, as in their equation 7.1.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from training.analysis.episode import GOES_ON, Episode

AGREEMENT = 1e-9


@dataclass(frozen=True)
class Reach:
    """How an agent's updates reach back."""

    n: int | None = None  # or None for λ
    has_traces: bool = True
    corrects_errors: bool = False  # as the true online methods do
    by_state: bool = False


@dataclass(frozen=True)
class Visit:
    """Arrays have an entry for the visit's own step, k = 0, and for each later one: the return for n = k + 1."""

    episode: Episode  # from the visit on
    reach: Reach

    @classmethod
    def of(cls, episode: Episode, index: int, reach: Reach) -> "Visit":
        ahead = Episode(*(column[index:] for column in episode))
        if not reach.has_traces:  # the whole update is made at one later step, with the settings of that step
            count = len(ahead.step)
            last = min(count, reach.n or count) - 1
            alpha, gamma, lambda_ = (
                np.full(count, column[last]) for column in (ahead.alpha, ahead.gamma, ahead.lambda_)
            )
            ahead = ahead._replace(alpha=alpha, gamma=gamma, lambda_=lambda_)
        return cls(ahead, reach)

    def __len__(self) -> int:
        return len(self.episode.step)

    @property
    def value(self) -> float:
        return float(self.episode.value[0])

    @property
    def alpha(self) -> float:
        return float(self.episode.alpha[0])

    @property
    def own_lambda(self) -> float:
        return float(self.episode.lambda_[0])

    @cached_property
    def horizon(self) -> int:
        """How many of the returns count: all, unless n or a cut comes first."""
        cuts = np.flatnonzero(self.episode.cut)
        return min(len(self), self.reach.n or len(self), int(cuts[0]) + 1 if len(cuts) else len(self))

    @property
    def is_complete(self) -> bool:
        """Whether later steps can add nothing."""
        last = self.horizon - 1
        return bool(self.episode.ending[last] != GOES_ON or self.episode.cut[last] or self.horizon == self.reach.n)

    # Forward

    @cached_property
    def discounts(self) -> np.ndarray:
        """γⁿ."""
        return self.episode.gamma.cumprod()

    @cached_property
    def rewards(self) -> np.ndarray:
        """Σ γᵏ·r, over the first n steps."""
        return (self.episode.r * _from_one(self.discounts)).cumsum()

    @cached_property
    def returns(self) -> np.ndarray:
        return self.rewards + self.discounts * self.episode.ahead

    def weights(self, lambda_: float | None = None) -> np.ndarray:
        """(1−λ)λⁿ⁻¹, with all that is left going to the last return. Without a λ: the weights that the run used."""
        count = len(self) if lambda_ is not None and self.reach.n else self.horizon
        lambda_ = self.own_lambda if lambda_ is None else lambda_
        left, weights = _from_one(np.full(count, lambda_).cumprod()), np.zeros(len(self))
        weights[:count] = (1 - lambda_) * left
        weights[count - 1] = left[-1]
        return weights

    def target(self, lambda_: float | None = None) -> float:
        return float(self.weights(lambda_) @ self.returns)

    def forward_total(self, lambda_: float | None = None) -> float:
        return self.alpha * (self.target(lambda_) - self.value)

    # Backward

    @cached_property
    def drifts(self) -> np.ndarray:
        """How far each later value moved between being looked ahead to and being left."""
        return np.concatenate(([0.0], self.episode.value[1:] - self.episode.ahead[:-1]))

    @cached_property
    def errors(self) -> np.ndarray:
        episode = self.episode
        deltas = episode.r + episode.gamma * episode.ahead - episode.value
        return deltas + self.drifts if self.reach.corrects_errors else deltas

    @cached_property
    def kept(self) -> np.ndarray:
        """What each step left of this visit's trace by coming back to its state."""
        episode = self.episode
        same_action = (episode.a == episode.a[0]) | self.reach.by_state
        kept = np.where(
            episode.s == episode.s[0], np.where(same_action, episode.kept_by_same, episode.kept_by_other), 1
        )
        kept[0] = 1
        return kept

    @cached_property
    def shares(self) -> np.ndarray:
        """This visit's part of the trace at each step: (γλ)ᵏ, less what a cut or a later visit took."""
        decays = self.episode.gamma * self.episode.lambda_
        # The true online methods decay at the start of a step, and so with that step's settings.
        before = np.concatenate(([1.0], decays[1:] if self.reach.corrects_errors else decays[:-1]))
        shares = (before * self.kept).cumprod()
        shares[self.horizon :] = 0
        return shares

    @cached_property
    def credits(self) -> np.ndarray:
        return self.episode.alpha * self.errors * self.shares

    @property
    def backward_total(self) -> float:
        return float(self.credits.sum())

    # The two together

    @property
    def views_agree(self) -> bool:
        scale = self.alpha * max(abs(self.value), float(np.abs(self.returns[: self.horizon]).max()))
        return abs(self.forward_total() - self.backward_total) <= AGREEMENT * scale

    @property
    def settings_changed(self) -> bool:
        episode = self.episode
        return any(np.ptp(column[: self.horizon]) for column in (episode.alpha, episode.gamma, episode.lambda_))

    @property
    def first_revisit(self) -> int | None:
        """The first k at which coming back took something from this visit's trace."""
        return next(iter(np.flatnonzero(self.kept[: self.horizon] < 1).tolist()), None)

    @property
    def largest_drift(self) -> int | None:
        """The k whose value's move accounts for most of the difference between the views."""
        effects = np.abs(self.drifts * self.shares)
        return int(effects.argmax()) if effects.any() and not self.reach.corrects_errors else None


def _from_one(products: np.ndarray) -> np.ndarray:
    """1, x, x², … from x, x², x³, …"""
    return np.concatenate(([1.0], products[:-1]))
