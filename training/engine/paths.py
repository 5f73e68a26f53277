"""The path that one agent has taken, fed to other agents."""

from array import array
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from agents.description import Algorithm
from training.engine.interventions import Branch, Change, MapChange
from training.engine.jobs import Job, Progress
from training.engine.loop import Loop, Step, Watch
from training.engine.run import Run
from training.engine.setup import AgentSpec, Setup
from worlds.errors import InputError


class Moves:
    """An observer that gathers the actions of one side."""

    def __init__(self, side: Loop) -> None:
        self.side, self.actions, self.covered = side, array("i"), 0

    def watcher(self, side: Loop) -> Watch | None:
        return self._note if side is self.side else None

    def _note(self, step: Step) -> None:
        if step.number == self.covered + 1:
            self.actions.append(step.a)
            self.covered += 1

    def forget_after(self, step: int) -> None:
        del self.actions[step:]
        self.covered = len(self.actions)


@dataclass(frozen=True)
class TakenPath:
    """All that a replay needs of a run, so that the run itself can move on."""

    setup: Setup
    leader: int  # the side that took it
    actions: Sequence[int]
    branch: Branch
    position: int

    @classmethod
    def of(cls, run: Run, leader: int) -> Job["TakenPath"]:
        moves = Moves(run.loop.sides[leader])
        yield from run.observe(moves, "Reading the path")
        run.observers = [observer for observer in run.observers if observer is not moves]
        driven = dict(run.branch.actions) if leader == 0 else {}
        return cls(run.setup, leader, moves.actions, Branch(list(run.branch.changes), driven), run.step)

    def replay_under(self, others: Sequence[int | type[Algorithm]]) -> Job[Run]:
        """A run of the leader and these on the same moves, standing at the same step.

        A number is an agent of the old run. An algorithm is a newcomer, with the leader's settings where it has them.
        """
        agents = [self.leader, *others]
        setup = replace(self.setup, agents=tuple(map(self._spec, agents)), same_moves=True)
        changes = [own for change in self.branch.changes for own in self._changes(change, agents, setup)]
        # Left to itself the leader chooses as before, and each step still says why. Where it does not, it is driven.
        run = yield from self._follow(Run(setup, Branch(list(changes), dict(self.branch.actions))))
        if run is None:
            script = self.branch.actions | dict(enumerate(self.actions, 1))
            run = yield from self._follow(Run(setup, Branch(changes, script)))
        if run is None:
            raise InputError("This path cannot be taken again: the world no longer offers its moves.")
        run.branch.changes = run.changes_until(run.step)
        yield from run.seek(min(self.position, run.step))
        return run

    def _spec(self, agent: int | type[Algorithm]) -> AgentSpec:
        leader = self.setup.agents[self.leader]
        spec = self.setup.agents[agent] if isinstance(agent, int) else leader.switched_to(agent, self.setup.world)
        if "max-steps" in spec.settings:  # their episodes must end together
            return spec.changed({"max-steps": leader.settings.get("max-steps", 0)})
        return spec

    def _changes(self, change: Change, agents: Sequence[int | type[Algorithm]], setup: Setup) -> Iterator[Change]:
        """What a change of the old run becomes in the new one."""
        if isinstance(change, MapChange):
            yield change
            return
        for side, agent in enumerate(agents):
            if change.side == (agent if isinstance(agent, int) else self.leader):
                with suppress(InputError):  # a newcomer may lack the setting, or have it with a narrower range
                    if (setting := setup.agents[side].algorithm.setting(change.name)).live:
                        yield replace(change, side=side, value=setting.read(change.value))

    def _follow(self, run: Run) -> Job[Run | None]:
        """Play a new run to the path's end, or until an agent diverges. Gives None if it leaves the path."""
        actions, first, is_on_path = self.actions, run.loop.sides[0], False

        def strays(side: Loop) -> Watch | None:
            return (lambda step: step.a != actions[step.number - 1]) if side is first else None

        try:
            while run.step < len(actions) and not run.loop.halted:
                if run.forward(len(actions), watchers=[strays]):
                    return None
                yield Progress("Replaying the path", run.step, len(actions))
            is_on_path = True
            return run
        finally:
            if not is_on_path:
                run.close()
