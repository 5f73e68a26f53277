"""Which agents stand side by side: adding one, removing one, and replaying the path on show under others."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from agents.description import Algorithm
from agents.learners.base import Learner
from agents.predictors.base import Predictor
from agents.registry import ALGORITHMS, family_of
from training.engine.jobs import Job
from training.engine.paths import TakenPath
from training.engine.run import Run
from training.engine.setup import can_run
from training.engine.side_by_side import MOST_AGENTS
from ui.window.commands import Command
from ui.window.events import Then

if TYPE_CHECKING:
    from ui.window.chooser import SetupChooser

# Those that one key replays a path under: from traces, through a single step, to the whole return.
USUAL_LEARNERS = ("sarsa-lambda", "sarsa", "q-learning", "monte-carlo")
USUAL_PREDICTORS = ("td-lambda", "td", "n-step-td", "mc-prediction")
REPLAYED = "They all took the same path. Home goes back to its start, and Space plays it."

Others = Sequence[int | type[Algorithm]]  # agents of the run on show by their places, and newcomers


class LineUp:
    """The entries of the Class menu that change who is on screen."""

    def __init__(self, chooser: "SetupChooser") -> None:
        self.chooser, self.shown, self.session = chooser, chooser.shown, chooser.session
        commands = chooser.commands

        def submenu(path: str, entries: Callable[[], list[Command]], enabled: Callable[[], bool]) -> None:
            commands.submenu(path, entries)
            commands.all[path].enabled = enabled

        commands.add(
            Command("replay path", "Replay this path under others", self.replay_under_usual, "Class", ["r"],
                    lambda: self._has_path() and not (self._is_full() and self.shown.frame.setup.same_moves))
        )  # fmt: skip
        submenu("Class/Replay this path under", self._replay_entries, self._has_path)
        submenu("Class/Add an agent", self._add_entries, lambda: not self._is_full())
        commands.add(
            Command("remove agent", "Remove this agent", self.remove, "Class", [], lambda: len(self._algorithms) > 1)
        )

    @property
    def _algorithms(self) -> list[type[Algorithm]]:
        return [agent.algorithm for agent in self.shown.frame.agents]

    def _is_full(self) -> bool:
        return len(self._algorithms) == MOST_AGENTS

    def _has_path(self) -> bool:
        return self.shown.frame.end > 0 and issubclass(self.shown.agent.algorithm, Learner)

    def _entries(self, learners_only: bool, choose: Callable[[type[Algorithm]], None]) -> list[Command]:
        entries, family = [], ""
        for title, algorithm in self.chooser.algorithms.items():
            if can_run(algorithm, self.shown.agent.world) and (issubclass(algorithm, Learner) or not learners_only):
                is_new, family = family_of(algorithm) != family, family_of(algorithm)
                entries.append(Command(f"agent {title}", title, partial(choose, algorithm), divider=is_new))
        return entries

    # Adding and removing, which start again

    def _add_entries(self) -> list[Command]:
        return self._entries(self.shown.frame.setup.same_moves, self.add)

    def add(self, algorithm: type[Algorithm]) -> None:
        setup = self.chooser.current()
        agents = *setup.agents, setup.agents[0].switched_to(algorithm, setup.world)
        self.chooser.restart(replace(setup, agents=agents))

    def remove(self) -> None:
        setup = self.chooser.current()
        agents = tuple(spec for side, spec in enumerate(setup.agents) if side != self.shown.side)
        self.chooser.restart(replace(setup, agents=agents, same_moves=setup.same_moves and len(agents) > 1))

    # Replaying

    @property
    def _leader(self) -> int:
        return 0 if self.shown.frame.setup.same_moves else self.shown.side

    def _other_learners(self) -> list[int]:
        learners = (side for side, algorithm in enumerate(self._algorithms) if issubclass(algorithm, Learner))
        return [side for side in learners if side != self._leader]

    def _replay_entries(self) -> list[Command]:
        return self._entries(True, self.replay_under)

    def replay_under(self, algorithm: type[Algorithm]) -> None:
        """Beside the others. If there is no room, it takes the place of the one being followed, or of the last."""
        others: list[int | type[Algorithm]] = [*self._other_learners()]
        if len(others) < MOST_AGENTS - 1:
            others.append(algorithm)
        else:
            others[others.index(self.shown.side) if self.shown.side in others else -1] = algorithm
        self._replay(others)

    def replay_under_usual(self) -> None:
        """Under the agents on screen, if they went their own ways. Otherwise the usual ones fill the free places."""
        others: Others = self._other_learners()
        if self.shown.frame.setup.same_moves or not others:
            names = USUAL_PREDICTORS if issubclass(self._algorithms[self._leader], Predictor) else USUAL_LEARNERS
            newcomers = [ALGORITHMS[name] for name in names if ALGORITHMS[name] not in self._algorithms]
            others = [*others, *newcomers][: MOST_AGENTS - 1]
        self._replay(others)

    def _replay(self, others: Others) -> None:
        leader, breakpoints = self._leader, self.shown.frame.breakpoints

        def make(path: TakenPath) -> Job[Run]:
            run = yield from path.replay_under(others)
            run.breakpoints = [point for point in breakpoints if point.kind in run.setup.breakpoint_kinds]
            return run

        def read_path(run: Run) -> Job[None]:
            path = yield from TakenPath.of(run, leader)
            say = partial(self.chooser.messages.say, REPLAYED)
            self.session.tell(Then(partial(self.chooser.switcher.start, partial(make, path), say, blocks=True)))

        self.session.on_stop()
        self.session.request(read_path)
