"""The one loop in which a learner meets a world."""

from collections import deque
from collections.abc import Callable
from random import Random

import numpy as np

from agents.description import Value
from agents.facts import Begin, Choice, Move, NextChoice, Reason
from agents.learners.base import Learner
from training.engine.episodes import Episodes
from training.engine.loop import FOREVER, NO_ACTION, Loop, ReplayDiffers, Series, Standing, Step, Watcher, Words
from training.engine.sheets import as_array
from worlds.finite import World
from worlds.slots import Slots

OVER = -1
CUT_OFF = "truncated"
PATH_STEPS = 200
OVERSHOOT = 10  # traces can carry a value past what is possible and back again, but not by this factor
SERIES = (
    Series("Steps per episode", "episode", Episodes.mean_steps, ("log",), "Steps, averaged"),
    Series("Return per episode", "episode", Episodes.mean_values, ("symlog",), "Return, averaged"),
)


class Learning(Loop):
    words = Words("episodes", "Next goal", SERIES)
    saved = (
        "random",
        "state",
        "action",
        "reason",
        "next_start",
        "met",
        "earned",
        "totals",
        "limit",
        "last_move",
        "path",
    )

    agent: Learner

    def __init__(self, agent: Learner, world: World, seed: int) -> None:
        super().__init__(agent, world, seed)
        self.random = Random(f"world {seed}").random  # apart from the agent's, so equal moves have equal luck
        self.state = OVER
        self.action = NO_ACTION  # chosen ahead, when the last update needed it
        self.reason = Reason.UNKNOWN
        self.next_start = self.world.draw_start(self.random)  # drawn early, so that a person who drives can see it
        self.met = {self.next_start: True}  # an ordered set
        self.path = deque([self.next_start], PATH_STEPS)  # the episode's latest states
        self.earned = 0.0
        self.totals = (0.0, 0, 0)  # return, goals and traps, over all episodes
        self.last_move = (NO_ACTION, self.next_start, NO_ACTION)  # a, s′, a′
        self.limit = OVERSHOOT * self.largest_value  # a value past this has diverged
        self.taken = 0
        self._last = Step()
        self.reads_around = False  # set by a watcher that needs each step's values from before its update
        self.forced_reason = Reason.DRIVEN
        self.on_episode: Callable[[int, int, float, str], None] | None = None

    @classmethod
    def suits(cls, world: World) -> bool:
        return not isinstance(world, Slots)

    @property
    def usual_steps(self) -> int:
        return max(10_000, 100 * self.world.size)

    @property
    def may_stall(self) -> bool:
        agent, roles = self.agent, [table.role for table in self.agent.tables]
        waiting = sum(len(vars(agent).get(table.attribute, ())) for table in agent.tables if table.role == "pending")
        return waiting > 50_000 or roles.count("values") * self.world.offered.size > 400_000

    def advance(self, until: int, last_episode: int = FOREVER, watcher: Watcher | None = None) -> object:
        # A value that is never read again shows in no δ, so the table is looked over too. That costs about 1%.
        pairs = self.world.offered.size
        interval = max(16, pairs // 16) if "delta" in self.agent.keeps_to_itself else max(2048, 4 * pairs)
        hit = None
        while not (hit or self.halted) and self.step < until and self.finished < last_episode:
            look_over, change = self.step - self.step % interval + interval, self.world.changes_after or FOREVER
            hit = self._take_steps(min(until, look_over, change), last_episode, watcher)
            if self.step == look_over:
                self.check_values()
            if self.step == change:
                self._enter(self.world.as_of(change))
        return hit

    def _take_steps(self, until: int, last_episode: int, watcher: Watcher | None) -> object:
        agent, world, forced, met, limit = self.agent, self.world, self.forced, self.met, 2 * self.limit
        choose, learn, note, looks_ahead = agent.choose, agent.learn, agent.note, agent.needs_next_action
        sample, random, max_steps = world.sample, self.random, agent.max_steps or self.usual_steps
        self.reads_around = False
        watch, last = watcher(self) if watcher else None, self._last
        learn = self._read_around_and_learn if self.reads_around else learn
        extend_path, least = self.path.append, -limit
        s2, a2, next_reason, earned = self.state, self.action, self.reason, self.earned
        cut_off, hit, ending = self.began + max_steps, None, None
        repeats = None if agent.repeats_itself else self.log.repeats
        if forced and (wanted := forced.get(self.step + 1, a2)) != a2 and world.offered[s2, wanted]:
            a2 = NO_ACTION  # a person has since chosen another

        try:
            for step in range(self.step + 1, until + 1):
                s, a, reason = s2, a2, next_reason
                if s == OVER or ending:
                    s, a, earned, ending = self._begin_episode(step), NO_ACTION, 0.0, None
                    cut_off = self.began + max_steps
                if a == NO_ACTION:
                    a = self._obey(step, s) if forced and step in forced else choose(s)
                    reason = agent.reason
                    if note:
                        note("choose", Choice(s, a, reason))

                s2, r, terminal = sample(s, a, random)
                if s2 not in met:
                    met[s2] = True
                extend_path(s2)
                earned += r
                if terminal or step >= cut_off:
                    ending = world.ending(s2, r) if terminal else CUT_OFF
                if note:
                    note("move", Move(step, self.finished + 1, s, a, r, s2, terminal, ending, reason))

                a2 = NO_ACTION
                if not terminal and (looks_ahead or (ending and agent.needs_last_action)):
                    # After a cut-off, a′ is never taken, so it is not the next step's action. Its key is −step.
                    if forced and (key := -step if ending else step + 1) in forced:
                        a2 = self._obey(key, s2)
                    else:
                        a2 = choose(s2)
                    next_reason = agent.reason
                    if note:
                        note("choose_next", NextChoice(s2, a2, next_reason))

                if repeats and not repeats(step, a, a2):
                    raise ReplayDiffers(f"Replayed, the agent does not choose at step {step:,} as it did before.")
                delta = learn(s, a, r, s2, a2, terminal)
                if ending:
                    late = agent.end_episode(s2, a2, terminal)
                    delta = late if abs(late) > abs(delta) else delta
                    self._end_episode(step, earned, ending)

                if watch:
                    last.number, last.s, last.a = step, s, a
                    last.r, last.s2, last.delta = r, s2, delta
                    last.reason, last.ending = reason, ending
                    agent.updates = agent.updates_in(step)
                    hit = watch(last)
                if not least < delta < limit and step >= self.taken:
                    self._halt(step, f"the error δ is {delta:,.4g}")
                    break
                if hit or (ending and self.finished >= last_episode):
                    break
        except Exception:
            self.step = step - 1  # the last whole step, for the run to go back to
            if step > self.taken:
                del self.log.choices[2 * self.step :]
            raise

        self.step, self.reason, self.earned, self.last_move = step, next_reason, earned, (a, s2, a2)
        self.state, self.action = (OVER, NO_ACTION) if ending else (s2, a2)
        agent.updates = agent.updates_in(step)
        return hit

    def _read_around_and_learn(self, s: int, a: int, r: float, s2: int, a2: int, terminal: bool) -> float:
        self._last.around = self.agent.values_around(s, a, s2, a2)
        return self.agent.learn(s, a, r, s2, a2, terminal)

    def choose_ahead(self) -> None:
        """Fix the next action now, for a partner that copies the moves and needs a′ before its update."""
        if self.state != OVER and self.action == NO_ACTION and not self.halted:
            coming = self.step + 1
            self.action = self._obey(coming, self.state) if coming in self.forced else self.agent.choose(self.state)
            self.reason = self.agent.reason

    def _obey(self, step: int, s: int) -> int:
        """A script can name an action that the state lacks, once luck has led elsewhere. The agent then chooses."""
        if not self.world.offered[s, self.forced[step]]:
            return self.agent.choose(s)
        self.agent.reason = self.forced_reason
        return self.forced[step]

    def _begin_episode(self, step: int) -> int:
        self.began = step - 1
        self.met[self.next_start] = True
        self.path.clear()
        self.path.append(self.next_start)
        self.agent.begin_episode()
        if self.agent.note:
            self.agent.note("begin", Begin(self.next_start))
        return self.next_start

    def _end_episode(self, step: int, earned: float, ending: str) -> None:
        self.finished = number = self.finished + 1
        total, goals, traps = self.totals
        self.totals = total + earned, goals + (ending == "goal"), traps + (ending == "trap" or ending == "hole")
        self.log.add(number, step, earned, *self.totals)
        self.log.listed.add(number, step, earned, ending)
        if self.on_episode:
            self.agent.updates = self.agent.updates_in(step)
            self.on_episode(number, step - self.began, earned, ending)
        self.next_start = self.world.draw_start(self.random)

    # Divergence

    @property
    def largest_return(self) -> float:
        # An episode that is cut off bootstraps, so a small max-steps does not shorten the returns that are estimated.
        agent = self.agent
        gamma = agent.gamma if "gamma" in agent.current_settings() | agent.fixed_settings else 1.0  # it may be hidden
        steps = max(agent.max_steps, self.usual_steps)
        bonuses = agent.largest_bonus * (min(steps, 1 / (1 - gamma)) if gamma < 1 else steps)
        return self.world.largest_return(gamma, steps) + bonuses

    @property
    def largest_value(self) -> float:
        return self.largest_return + abs(self.agent.initial_value) + 1e-9

    def wildest_value(self) -> float:
        values = as_array(getattr(self.agent, self.agent.tables[0].attribute))
        values = values[self.world.offered if values.ndim == 2 else self.world.acts_in]
        return float(values[np.abs(values).argmax()])

    def check_values(self) -> None:
        if self.step >= self.taken and not self.halted and not abs(value := self.wildest_value()) < self.limit:
            self._halt(self.step, f"the table holds {value:,.6g}")

    def _halt(self, step: int, sign: str) -> None:
        possible = f"no return here can be beyond ±{self.largest_return:,.6g}"
        self.halted = f"The values have diverged: at step {step:,} {sign}, and {possible}.".replace(" -", " −")

    def excuse(self, taken: int) -> None:
        self.taken = taken
        if self.step < taken:
            self.halted = None

    def _judge_afresh(self) -> None:
        """After a change, values from before it get room to come back, so that a remedy lets the run go on."""
        usual, wildest = OVERSHOOT * self.largest_value, abs(self.wildest_value())
        if np.isfinite(wildest):
            self.limit, self.halted = max(usual, OVERSHOOT * wildest if 2 * wildest > usual else 0.0), None

    # Changing

    def change_setting(self, name: str, value: Value, side: int = 0) -> None:
        super().change_setting(name, value)
        self._judge_afresh()

    def change_world(self, world: World) -> None:
        self._enter(world.as_of(self.step))

    def _enter(self, world: World) -> None:
        """Keep what was learned. The episode goes on, unless the map is resized or the agent's cell is built over."""
        old, self.world = self.world, world
        numbers = None if old.numbered_like(world) else old.numbers_in(world)
        if self.state != OVER and (numbers is not None or (old.offered[self.state] != world.offered[self.state]).any()):
            self._end_episode(self.step, self.earned, CUT_OFF)
            self.state, self.action = OVER, NO_ACTION
        self.agent.move_to(world, numbers)
        if numbers is not None:
            self.met = {numbers[s]: True for s in self.met if s in numbers}
            self.path.clear()
        if numbers is not None or self.next_start not in world.starts:
            self.next_start = self.world.draw_start(self.random)
        self.last_move = (NO_ACTION, self.next_start if self.state == OVER else self.state, NO_ACTION)
        self._judge_afresh()

    def in_force(self, world: World, step: int) -> World:
        return world.as_of(step)

    # Reading

    def position(self) -> str:
        episode = max(1, self.finished + (self.state != OVER))
        return f"Episode {episode:,} · step {self.step:,}"

    def standing(self) -> Standing:
        between = self.state == OVER
        next_start, acts_from = (self.next_start, self.next_start) if between else (None, self.state)
        return Standing(self.last_move[1], next_start, list(self.met), self.totals[1], acts_from, tuple(self.path))
