"""Several agents on one world, a step each at a time."""

from collections.abc import Sequence

from agents.description import Value
from agents.facts import Reason
from training.engine.learning import OVER, Learning
from training.engine.loop import FOREVER, NO_ACTION, Loop, Snapshot, Watcher
from worlds.finite import World

ORDINALS = ("first", "second", "third", "fourth")
MOST_AGENTS = len(ORDINALS)


class SideBySide(Loop):
    """Episodes are counted by the first agent. With `same_moves`, the others take the first one's actions."""

    def __init__(self, sides: Sequence[Loop], same_moves: bool) -> None:
        self._sides = list(sides)
        self.first, *self.others = sides
        self._copiers = [side for side in self.others if isinstance(side, Learning) and same_moves]
        self._copier_needs_next = any(side.agent.needs_next_action for side in self._copiers)
        for side in self._copiers:
            side.forced_reason = Reason.COPIED
        self.words = self.first.words
        self._catch_up()

    @property
    def sides(self) -> Sequence[Loop]:
        return self._sides

    def advance(self, until: int, last_episode: int = FOREVER, watcher: Watcher | None = None) -> object:
        first, hit = self.first, None
        while self.step < until and not (hit or self.halted) and first.finished < last_episode:
            hit = first.advance(self.step + 1, FOREVER, watcher)
            if self._copiers:
                self._pass_moves_on()
            for side in self.others:
                hit = side.advance(self.step + 1, FOREVER, watcher) or hit
            self._catch_up()
            if self.at_milestone:
                break
        return hit

    def _pass_moves_on(self) -> None:
        first, step = self.first, self.first.step
        assert isinstance(first, Learning)
        if self._copier_needs_next:
            first.choose_ahead()
        a, _, a2 = first.last_move
        ahead = {-step: a2} if first.state == OVER else {step + 1: first.action}
        moves = {step: a} | {key: action for key, action in ahead.items() if action != NO_ACTION}
        for side in self._copiers:
            side.forced = moves

    def _catch_up(self) -> None:
        first = self.first
        self.step, self.finished, self.began, self.world = first.step, first.finished, first.began, first.world
        self.halted = first.halted
        for side in self.others:
            self.halted = self.halted or side.halted

    @property
    def at_milestone(self) -> bool:
        return any(side.at_milestone for side in self._sides)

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
        return tuple(part for side in self.sides for part in side.snapshot())

    def restore(self, snapshot: Snapshot, world: World) -> None:
        for index, side in enumerate(self.sides):
            side.restore(snapshot[2 * index : 2 * index + 2], world)
        self._catch_up()
