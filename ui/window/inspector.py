"""Two targets about the numbers: where did this one come from, and how far are they all from the truth?"""

from bisect import bisect_right
from collections.abc import Sequence
from functools import partial
from operator import attrgetter
from typing import Any

from agents.learners.base import Learner
from training.analysis.exact import ExactError, ExactTarget
from training.analysis.frames import Frame, History
from training.analysis.provenance import Provenance
from training.engine.jobs import Job
from training.engine.learning import Learning
from training.engine.run import Run
from ui.drawing.chart import Chart
from ui.drawing.curves import error_charts, history_charts, history_name
from ui.drawing.viewstate import Spot
from ui.panels.charts import ChartPanel
from ui.panels.listing import ListingPanel
from ui.text.explain import Listing, place_name
from ui.text.numbers import counted, precise
from ui.window.commands import Command, Commands
from ui.window.events import Then
from ui.window.playing import Playing
from ui.window.session import Session
from ui.window.shown import Shown
from ui.window.workspace import Workspace
from worlds.errors import InputError
from worlds.finite import World

HINT = "Click a value, in the table or in the picture, to see the updates that made it."


class _UpdateRows(Sequence[Any]):
    """Rows made only when they are looked at, since there may be tens of thousands."""

    def __init__(self, history: History, world: World) -> None:
        self.updates, self.world = history.updates, world

    def __len__(self) -> int:
        return len(self.updates)

    def __getitem__(self, index: Any) -> Any:
        update = self.updates[index]
        if update.steps > 1:
            return f"…{update.step:,}", f"{update.steps:,} steps", "", "", update.change, update.after
        move = place_name(self.world, update.s, update.a) if update.a >= 0 else "backup"
        return f"{update.step:,}", move, update.r, update.delta, update.change, update.after


class Inspector:
    def __init__(
        self, commands: Commands, shown: Shown, session: Session, playing: Playing, workspace: Workspace
    ) -> None:
        self.commands, self.shown, self.session, self.playing = commands, shown, session, playing
        self.workspace = workspace
        self.comparing = False
        self._asked: list[ExactTarget | None] = []
        self.chart = ChartPanel(workspace.chart_tabs, workspace.view, self._history_charts, HINT)
        self.chart.on_click = lambda step: self.playing.go_to(round(step))
        self.updates = ListingPanel(workspace.step_tabs, workspace.view, self._listing, HINT)
        self.updates.on_click = self._jump
        self.error = ChartPanel(
            workspace.chart_tabs,
            workspace.view,
            lambda: error_charts(shown.frame.agents),
            "Working it out…",
            legend=False,
        )
        workspace.chart_tabs.add(self.chart, text="Value")
        workspace.chart_tabs.add(self.error, text="Error", state="hidden")
        workspace.step_tabs.insert(2, self.updates.frame, text="Why?")

        def has_history() -> bool:
            return bool(shown.agent.history)

        commands.add(
            Command(
                "next update",
                "Next update of the chosen value",
                partial(self._hop, 1),
                "Debug",
                ["n"],
                has_history,
                divider=True,
            ),
            Command("last update", "Its previous update", partial(self._hop, -1), "Debug", ["p"], has_history),
            Command(
                "truth",
                "Distance from the exact values",
                lambda: self.show_truth(not self.comparing),
                "View",
                ["x"],
                lambda: self.comparing or issubclass(shown.agent.algorithm, Learner),
                lambda: self.comparing,
            ),
        )
        shown.painters.append(self._paint)
        shown.on_new_run.append(self._forget)

    def _forget(self) -> None:
        self._asked = []
        self.workspace.viewing.selected = None

    def _paint(self, frame: Frame) -> None:
        agent, history = self.shown.agent, self.shown.agent.history
        state = history and agent.world.state_with(history.key)
        self.workspace.viewing.selected = Spot(state, history.action) if history and isinstance(state, int) else None
        targets = [
            ExactTarget.of(b.world, b.algorithm, b.settings)
            if self.comparing and issubclass(b.algorithm, Learner)
            else None
            for b in frame.agents
        ]
        if targets != self._asked and (any(targets) or any(self._asked)):
            self._asked = targets
            self.session.request(self._find_truth, "truth")
        self.workspace.offer_tab(self.workspace.chart_tabs, self.chart, self.workspace.picture.has_history)
        self.workspace.offer_tab(self.workspace.step_tabs, self.updates.frame, self.workspace.picture.has_history)
        self.workspace.offer_tab(self.workspace.chart_tabs, self.error, any(targets))
        for panel in (self.chart, self.updates, self.error):
            panel.redraw()

    # Why?

    def explain(self, spot: Spot, side: int) -> None:
        agent = self.shown.frame.agents[side]
        world, tables = agent.world, agent.algorithm.tables
        table = next((table for table in tables if table.attribute == spot.table), tables[0])
        action = None if table.by == "state" else spot.action
        if not world.acts_in[spot.state] or (table.by == "pair" and action not in world.actions_of(spot.state)):
            return

        def job(run: Run) -> Job[None]:
            if run.loop.sides[side].world is world:
                run.observers = [observer for observer in run.observers if not isinstance(observer, Provenance)]
                history = Provenance(run.loop.sides[side], table, world.key(spot.state), action)
                yield from run.observe(history, "Tracing the value")

        self.session.request(job, "why")
        self.workspace.panels |= {"charts", "step"}
        if not self.workspace.pictures_come_first:
            self.workspace.open_charts()
        self.workspace.chart_tabs.select(self.chart)
        self.workspace.step_tabs.select(self.updates.frame)

    def _history_charts(self) -> list[Chart]:
        frame, history = self.shown.frame, self.shown.agent.history
        return history_charts(history, self.shown.agent.world, frame.step, frame.end) if history else []

    def _count_so_far(self, history: History, step: int) -> int:
        return bisect_right(history.updates, step, key=attrgetter("step"))

    def _listing(self) -> Listing | None:
        agent = self.shown.agent
        if not (history := agent.history):
            return None
        count = self._count_so_far(history, self.shown.frame.step)
        made = history.updates[:count]
        self.updates.lit = count - 1 if count else None
        name = history_name(history, agent.world)
        value = made[-1].after if made else history.initial
        steps = counted(sum(update.steps for update in made), "change")
        caption = f"{name} = {precise(history.initial)} at first + {steps} so far = {precise(value, 9)}"
        return Listing(
            ("step", "on the move", "r", "δ", "change", "value"), _UpdateRows(history, agent.world), caption=caption
        )

    def _jump(self, row: int) -> None:
        if history := self.shown.agent.history:
            self.playing.go_to(history.updates[row].step)

    def _hop(self, way: int) -> None:
        history, step = self.shown.agent.history, self.shown.frame.step
        assert history
        row = self._count_so_far(history, step) if way > 0 else self._count_so_far(history, step - 1) - 1
        if 0 <= row < len(history.updates):
            self._jump(row)

    # The truth

    def show_truth(self, comparing: bool) -> None:
        self.comparing = comparing
        self.workspace.offer_tab(self.workspace.chart_tabs, self.error, comparing)
        self.workspace.chart_tabs.select(self.error if self.comparing else self.workspace.curve)
        if comparing:
            self.workspace.open_charts()
        self.shown.repaint()

    def _find_truth(self, run: Run) -> Job[None]:
        run.observers = [observer for observer in run.observers if not isinstance(observer, ExactError)]
        for side in run.loop.sides if self.comparing else ():
            if isinstance(side, Learning):
                target = ExactTarget.of(side.world, type(side.agent), side.agent.current_settings())
                try:
                    exact = yield from target.solve()
                    error = ExactError(side, target, exact, run.branch.end)
                    if run.lost_until:
                        error.covered, error.points = run.lost_until, []
                    yield from run.observe(error, "Measuring the error")
                except (InputError, GeneratorExit):
                    self.session.tell(Then(partial(self.show_truth, False)))
                    raise
