"""A bandit strategy at a row of slot machines. A step is one pull."""

import numpy as np

from agents.bandits.base import Strategy
from agents.description import Table
from agents.facts import Pull, Reason
from agents.state import State, restore_attributes, state_of
from training.engine.loop import FOREVER, Loop, Series, Standing, Step, Watcher, Words
from training.engine.sheets import Numbers, Tables
from worlds.finite import World
from worlds.luck import PAYOUTS, Luck, generator
from worlds.slots import Slots
from worlds.testbed import NormalArms

ROUND = 100  # pulls that the episode keys move by
TRUE_MEANS = Table("true", "true", "counts", shown=False)


class Machines:
    """The arms as they now are, in each of several runs."""

    def __init__(self, slots: Slots, runs: int, luck: Luck) -> None:
        self.slots, self.luck = slots, luck
        self.means = slots.first_means(runs, luck)
        self.best = self.means.max(axis=1)

    def pull(self, strategy: Strategy, forced: int | None = None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """One pull in each run: the arms, what they paid, and how far their means are below the best."""
        arms = strategy.choose() if forced is None else np.array([forced])
        means = self.means[strategy.runs, arms]
        rewards, lost = self.slots.pay(means, self.luck), self.best - means
        if strategy.note:
            strategy.note("pull", Pull(int(arms[0]), rewards[0].item(), _reason(strategy, forced)))
        strategy.learn(arms, rewards)
        if self.slots.drift:
            self.means += self.slots.drift * self.luck.standard_normal(self.means.shape)
            self.best = self.means.max(axis=1)
        return arms, rewards, lost


def _reason(strategy: Strategy, forced: int | None) -> Reason:
    if forced is not None:
        return Reason.DRIVEN
    return Reason.EXPLORED if strategy.explored else Reason.POLICY


def true_means(slots: Slots, tables: Tables) -> np.ndarray:
    """What each arm pays on average, at the step that these tables are from."""
    return tables[TRUE_MEANS.attribute][0] if isinstance(slots, NormalArms) else np.array(slots.chances)


class Pulling(Loop):
    """One run. A win is a reward of 1, or on the testbed a pull of the best arm."""

    words = Words("rounds of 100 pulls", "Next win", (Series("Regret", "pull", lambda log: log.total),))
    saved = ("luck", "regret", "wins")

    agent: Strategy
    world: Slots

    def __init__(self, agent: Strategy, world: Slots, seed: int) -> None:
        super().__init__(agent, world, seed)
        self.luck = generator(seed, PAYOUTS)
        self.machines = Machines(world, 1, self.luck)
        self.regret, self.wins = 0.0, 0
        self.on_testbed = isinstance(world, NormalArms)
        if self.on_testbed:
            self.words = self.words._replace(goal="Next best arm")

    @classmethod
    def suits(cls, world: World) -> bool:
        return isinstance(world, Slots)

    def advance(self, until: int, last_episode: int = FOREVER, watcher: Watcher | None = None) -> object:
        watch, hit = watcher(self) if watcher else None, None
        while self.step < until and self.finished < last_episode and not hit:
            self.began = self.step - self.step % ROUND
            self.step += 1
            forced = self.forced.get(self.step)
            arm, r, lost = (column.item() for column in self.machines.pull(self.agent, forced))
            won = not lost if self.on_testbed else r
            self.regret += lost
            self.wins += won
            self.finished = self.step // ROUND
            self.log.add(self.step, self.step, r, self.regret, self.wins, 0)
            if watch:
                hit = watch(Step(self.step, 0, arm, r, 0, 0.0, _reason(self.agent, forced), "goal" if won else None))
        return hit

    def tables(self) -> Tables:
        tables = super().tables()
        return Tables([*tables.sheets, Numbers(TRUE_MEANS, self.machines.means.copy())]) if self.on_testbed else tables

    def standing(self) -> Standing:
        return Standing(goals=self.wins, acts_from=0)

    def position(self) -> str:
        return f"Pull {self.step:,} · regret {self.regret:,.1f}"

    @property
    def _moving(self) -> tuple[str, ...]:
        """The machines' attributes that a snapshot must hold."""
        return ("means", "best") if self.world.drift else ()

    def own_state(self) -> State:
        return super().own_state() | state_of(self.machines, self._moving)

    def restore_own(self, state: State) -> None:
        super().restore_own(state)
        restore_attributes(self.machines, self._moving, state)
