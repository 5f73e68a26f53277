"""Two questions about the numbers: where did this one come from, and how far are they all from the truth?"""

from bisect import bisect_right
from collections.abc import Sequence
from functools import partial
from operator import attrgetter
from typing import Any

from agents.learners.base import Learner
from training.analysis.exact import ExactError, ExactTarget, exact_values
from training.analysis.frames import Frame, History
from training.analysis.provenance import Provenance
from training.engine.jobs import Job
from training.engine.learning import Learning
from ui.drawing.curves import error_charts, history_charts
from ui.drawing.viewstate import Spot
from ui.panels.charts import ChartPanel
from ui.panels.listing import ListingPanel
from ui.text.explain import Listing
from ui.text.numbers import counted, precise
from ui.window.app import App
from ui.window.commands import Command
from worlds.errors import InputError
from worlds.grid import ARROWS, World

HINT = "Click a Q value, in the table or in the maze, to see the updates that made it."


class _UpdateRows(Sequence[Any]):
    """Rows made only when they are looked at, since there may be tens of thousands."""

    def __init__(self, history: History, world: Any) -> None:
        self.updates, self.world = history.updates, world

    def __len__(self) -> int:
        return len(self.updates)

    def __getitem__(self, index: Any) -> Any:
        update = self.updates[index]
        if update.steps > 1:
            return f"…{update.step:,}", f"{update.steps:,} steps", "", "", update.change, update.after
        move = f"{self.world.label(update.s)} {ARROWS[update.a]}" if update.a >= 0 else "backup"
        return f"{update.step:,}", move, update.r, update.delta, update.change, update.after


class Inspector:
    def __init__(self, app: App) -> None:
        self.app, self.session = app, app.session
        self.comparing = False
        self._asked: list[ExactTarget | None] = []
        self.chart = ChartPanel(app.chart_tabs, app.view, self._history_charts, HINT)
        self.chart.on_click = lambda step: self.session.go_to(round(step))
        self.updates = ListingPanel(app.step_tabs, app.view, self._listing, HINT)
        self.updates.on_click = self._jump
        self.error = ChartPanel(
            app.chart_tabs, app.view, lambda: error_charts(app.frame_shown.boards), "Working it out…", legend=False
        )
        app.chart_tabs.add(self.chart, text="Value")
        app.chart_tabs.add(self.error, text="Error", state="hidden")
        app.step_tabs.insert(2, self.updates.frame, text="Why?")

        def has_history() -> bool:
            return bool(app.board.history)

        app.commands.add(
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
                lambda: self.comparing or issubclass(app.board.algorithm, Learner),
                lambda: self.comparing,
            ),
        )
        app.painters.append(self._paint)
        app.on_new_run.append(self._forget)

    def _forget(self) -> None:
        self._asked = []
        self.app.view.marks.selected = None

    def _paint(self, frame: Frame) -> None:
        board, history = self.app.board, self.app.board.history
        state = history and board.world.state_at(*history.cell)
        self.app.view.marks.selected = (state, history.action) if history and isinstance(state, int) else None
        questions = [
            ExactTarget.of(b.world, b.algorithm, b.settings)
            if self.comparing and issubclass(b.algorithm, Learner)
            else None
            for b in frame.boards
        ]
        if questions != self._asked and (any(questions) or any(self._asked)):
            self._asked = questions
            self.session.submit(self._find_truth(), "truth")
        self.app.offer_tab(self.app.chart_tabs, self.chart, isinstance(board.world, World))
        self.app.offer_tab(self.app.step_tabs, self.updates.frame, isinstance(board.world, World))
        self.app.offer_tab(self.app.chart_tabs, self.error, any(questions))
        for panel in (self.chart, self.updates, self.error):
            panel.redraw()

    # Why?

    def explain(self, spot: Spot, side: int) -> None:
        state, action = spot
        world = self.app.frame_shown.boards[side].world
        if action is None or not world.standable[state]:
            return

        def job() -> Job[None]:
            run = self.session.run
            if side < len(run.loop.sides) and run.loop.sides[side].world is world:
                run.observers = [observer for observer in run.observers if not isinstance(observer, Provenance)]
                yield from self._observe(
                    Provenance(run.loop.sides[side], world.place(state), action), "Tracing the value"
                )

        self.session.submit(job(), "why")
        self.app.panels |= {"charts", "step"}
        self.app.chart_tabs.select(self.chart)
        self.app.step_tabs.select(self.updates.frame)

    def _observe(self, observer: Any, doing: str) -> Job[None]:
        run = self.session.run
        step, pauses = run.step, [record and record.paused_at for record in run.records]
        run.observers.append(observer)
        try:
            yield from run.catch_up(observer, doing)
        except GeneratorExit:
            run.observers.remove(observer)
            raise
        yield from run.seek(step, pauses)  # type: ignore[arg-type]

    def _history_charts(self) -> list[Any]:
        frame, history = self.app.frame_shown, self.app.board.history
        return history_charts(history, frame.step, frame.end) if history else []

    def _count_so_far(self, history: History, step: int) -> int:
        return bisect_right(history.updates, step, key=attrgetter("step"))

    def _listing(self) -> Listing | None:
        board = self.app.board
        if not (history := board.history):
            return None
        count = self._count_so_far(history, self.app.frame_shown.step)
        made = history.updates[:count]
        self.updates.lit = count - 1 if count else None
        name = "Q(({},{}),{})".format(*history.cell, ARROWS[history.action])
        value = made[-1].after if made else history.initial
        steps = counted(sum(update.steps for update in made), "change")
        caption = f"{name} = {precise(history.initial)} at first + {steps} so far = {precise(value, 9)}"
        return Listing(
            ("step", "on the move", "r", "δ", "change", "value"), _UpdateRows(history, board.world), caption=caption
        )

    def _jump(self, row: int) -> None:
        if history := self.app.board.history:
            self.session.go_to(history.updates[row].step)

    def _hop(self, way: int) -> None:
        history, step = self.app.board.history, self.app.frame_shown.step
        assert history
        row = self._count_so_far(history, step) if way > 0 else self._count_so_far(history, step - 1) - 1
        if 0 <= row < len(history.updates):
            self._jump(row)

    # The truth

    def show_truth(self, comparing: bool) -> None:
        self.comparing = comparing
        self.app.offer_tab(self.app.chart_tabs, self.error, comparing)
        self.app.chart_tabs.select(self.error if self.comparing else self.app.curve)
        self.app.repaint()

    def _find_truth(self) -> Job[None]:
        run = self.session.run
        run.observers = [observer for observer in run.observers if not isinstance(observer, ExactError)]
        for side in run.loop.sides if self.comparing else ():
            if isinstance(side, Learning):
                question = ExactTarget.of(side.world, type(side.agent), side.agent.current_settings())
                try:
                    Q = yield from exact_values(question.world, question.gamma, question.epsilon)
                    yield from self._observe(ExactError(side, question, Q, run.branch.end), "Measuring the error")
                except (InputError, GeneratorExit):
                    self.session.events.append(partial(self.show_truth, False))
                    raise
