"""Two agents on one world, a step each at a time."""

from collections.abc import Sequence

from agents.description import Value
from agents.facts import Reason
from training.engine.learning import OVER, Learning
from training.engine.loop import FOREVER, NO_ACTION, Loop, Snapshot, Watcher
from worlds.finite import World


class Pair(Loop):
    """Episodes are counted by the first agent. With `same_moves`, the second takes the first one's actions."""

    def __init__(self, first: Loop, second: Loop, same_moves: bool) -> None:
        self.first, self.second, self.same_moves = first, second, same_moves
        self.words = first.words
        self._catch_up()
        if isinstance(second, Learning) and same_moves:
            second.forced_reason = Reason.COPIED

    @property
    def sides(self) -> Sequence[Loop]:
        return [self.first, self.second]

    def advance(self, until: int, last_episode: int = FOREVER, watcher: Watcher | None = None) -> object:
        first, second, hit = self.first, self.second, None
        while self.step < until and not (hit or self.halted) and first.finished < last_episode:
            hit = first.advance(self.step + 1, FOREVER, watcher)
            if self.same_moves:
                self._pass_moves_on()
            hit = second.advance(self.step + 1, FOREVER, watcher) or hit
            self._catch_up()
            if self.at_milestone:
                break
        return hit

    def _pass_moves_on(self) -> None:
        first, second, step = self.first, self.second, self.first.step
        assert isinstance(first, Learning) and isinstance(second, Learning)
        if second.agent.needs_next_action:
            first.choose_ahead()
        a, _, a2 = first.last_move
        ahead = {-step: a2} if first.state == OVER else {step + 1: first.action}
        second.forced = {step: a} | {key: action for key, action in ahead.items() if action != NO_ACTION}

    def _catch_up(self) -> None:
        first, second = self.first, self.second
        self.step, self.finished, self.began, self.world = first.step, first.finished, first.began, first.world
        self.halted = first.halted or second.halted

    @property
    def at_milestone(self) -> bool:
        return self.first.at_milestone or self.second.at_milestone

    def excuse(self, taken: int) -> None:
        for side in self.sides:
            side.excuse(taken)
        self._catch_up()

    def check_values(self) -> None:
        for side in self.sides:
            side.check_values()
        self._catch_up()

    def change_setting(self, name: str, value: Value, side: int = 0) -> None:
        self.sides[side].change_setting(name, value)
        self._catch_up()

    def change_world(self, world: World) -> None:
        for side in self.sides:
            side.change_world(world)
        self._catch_up()

    def snapshot(self) -> Snapshot:
        return *self.first.snapshot(), *self.second.snapshot()

    def restore(self, snapshot: Snapshot, world: World) -> None:
        self.first.restore(snapshot[:2], world)
        self.second.restore(snapshot[2:], world)
        self._catch_up()
