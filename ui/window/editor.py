"""Painting the map. Each finished stroke that leaves a map fit to run goes on the timeline."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from training.analysis.frames import AgentFrame, Frame
from training.engine.jobs import Job
from training.engine.run import Run
from training.engine.sheets import Tables
from ui.window.chooser import LARGE, SetupChooser
from ui.window.commands import Command, Commands
from ui.window.editor_bar import JUMP_TOOL, EditorBar
from ui.window.editor_forms import ask_change, ask_random, ask_rules
from ui.window.events import Then
from ui.window.messages import Messages
from ui.window.session import Session
from ui.window.shown import Shown
from ui.window.workspace import Workspace
from worlds.cells import FLOOR, JUMP, Cell, Special
from worlds.editing import grid_after, paint, with_grid_after
from worlds.errors import InputError
from worlds.grid import Grid


class Edit(NamedTuple):
    """A move from one map to another, by a stroke, a form, Undo or Redo."""

    before: Grid
    after: Grid
    step: int


class Editor:
    def __init__(
        self,
        commands: Commands,
        shown: Shown,
        session: Session,
        workspace: Workspace,
        chooser: SetupChooser,
        messages: Messages,
    ) -> None:
        self.commands, self.shown, self.session, self.workspace = commands, shown, session, workspace
        self.chooser, self.messages = chooser, messages
        self.active = False
        self.draft: Grid | None = None  # on show in place of the run's map: mid-stroke, on its way, or not fit to run
        self.problem = ""
        self.after: int | None = None  # the step after which the grid being painted holds; None for the present one
        self.undone: list[Edit] = []
        self.done: list[Edit] = []
        self.bar: EditorBar | None = None
        self._stroke: tuple[Cell, Grid] | None = None  # what it paints, and the map before it
        self._jump_from: int | None = None
        self._clicked: int | None = None  # with the jump tool
        self._unfit: Grid | None = None
        self._painted: tuple[Grid, int | None, Grid] | None = None

        def has_map() -> bool:
            return isinstance(shown.agent.world, Grid)

        commands.add(
            Command("edit", "Edit the map", self.toggle, "Edit", ["e"], has_map, lambda: self.active, divider=True),
            Command("undo", "Undo map edit", lambda: self._travel(self.done, self.undone), "Edit", ["Mod-z"],
                    lambda: self._in_force(self.done)),
            Command("redo", "Redo", lambda: self._travel(self.undone, self.done), "Edit", ["Mod-y", "Mod-Shift-z"],
                    lambda: self._in_force(self.undone)),
            Command("rules", "Size, moves and rewards…", self.ask_rules, "Edit", enabled=has_map),
            Command("change", "Make the map change later…", self.ask_change, "Edit", enabled=has_map),
            Command("random maze", "New random maze…", partial(ask_random, commands.root, chooser.use_world), "Edit"),
        )  # fmt: skip
        workspace.retouches.append(self._with_draft)
        shown.on_new_run.append(self._meet_new_run)
        shown.painters.append(self._paint)

    @property
    def world(self) -> Grid:
        world = self.draft or self.shown.frame.agents[0].world
        assert isinstance(world, Grid)
        return world

    def unfinished(self) -> Grid | None:
        """The map on show, if it is not fit to run and so is no part of the run."""
        return self._unfit

    def take_up(self, draft: Grid) -> None:
        self._switch(True)
        self.done.append(Edit(self.world, draft, self.shown.frame.step))
        self._apply(draft)

    def toggle(self) -> None:
        self._switch(not self.active)

    def _switch(self, active: bool) -> None:
        self.active, self.after = active, None
        self._end_jump()
        if active:
            self.bar = self.bar or EditorBar(self.commands, self._paint_after, self._end_jump)
            self.bar.show()
            self.messages.say("Paint with the mouse. The agent keeps what it has learned.")
        elif self.bar:
            self.bar.grid_remove()
        for panels in self.workspace.agents:
            panels.world_panel.brush = self.brush if active else None
            panels.world_panel.configure(cursor="pencil" if active else "")
        self.shown.repaint()

    def _paint_after(self, step: int | None) -> None:
        self.after = step
        self.shown.repaint()

    def _meet_new_run(self) -> None:
        """The work on a map lasts for as long as the map does."""
        self._stroke = None
        self._end_jump()
        if self.shown.frame.setup is not self.chooser.begun_again:
            self._forget()
            return
        self.done, self.undone = ([edit._replace(step=0) for edit in edits] for edits in (self.done, self.undone))
        self.draft = self._unfit
        if self.draft:
            self._applied(self.draft, _problem_of(self.draft))

    def _forget(self) -> None:
        self.draft = self._unfit = self.after = None
        self.problem, self.done, self.undone = "", [], []
        if self.active and not isinstance(self.shown.agent.world, Grid):
            self._switch(False)

    # Painting

    def brush(self, state: int | None) -> None:
        assert self.bar
        if state is None:
            self._end_stroke()
        elif state < self.world.size and self.bar.tool.get() == JUMP_TOOL:
            self._clicked = state
        elif state < self.world.size:
            if self._stroke is None:
                cell, there = self.bar.cell(), grid_after(self.world, self.after).cells[state]
                self._stroke = FLOOR if there == cell else cell, self.world  # painting over the same thing rubs it out
            self._put(state, self._stroke[0])

    def _put(self, state: int, cell: Cell) -> None:
        painted = grid_after(self.world, self.after)
        if painted.cells[state] != cell:
            self.draft = with_grid_after(self.world, self.after, paint(painted, state, cell).grid)
            self.shown.repaint()

    def _end_stroke(self) -> None:
        assert self.bar
        stroke, clicked, self._stroke, self._clicked = self._stroke, self._clicked, None, None
        if stroke:
            self._finish(stroke[1])
        elif clicked is not None and self._jump_from is None:
            self._jump_from = clicked
            self.messages.say(f"Now click the cell that {self.world.label(clicked)} jumps to.")
        elif clicked is not None and self._jump_from is not None:
            before, origin = self.world, self._jump_from
            self._end_jump()
            self._put(origin, FLOOR if origin == clicked else Special(JUMP, self.bar.reward(), before.place(clicked)))
            self._finish(before)

    def _end_jump(self) -> None:
        if self._jump_from is not None:
            self._jump_from = None
            self.messages.say("")

    def _finish(self, before: Grid) -> None:
        if self.draft and self.draft != before:
            self.done.append(edit := Edit(before, _edited(self.draft), self.shown.frame.step))
            self.undone.clear()
            self._apply(edit.after)

    def _in_force(self, edits: list[Edit]) -> Edit | None:
        """The latest that made the map on show. A draft is on show at every step."""
        step = self.shown.frame.step
        on_show = (self.draft or self.shown.frame.given_world).as_of(step)
        made = (edit for edit in reversed(edits) if edit.step <= step or self._unfit)
        return next((edit for edit in made if edit.after.as_of(step) == on_show), None)

    def _travel(self, source: list[Edit], other: list[Edit]) -> None:
        if not (edit := self._in_force(source)):
            return
        frame, world = self.shown.frame, edit.before
        if edit.step > frame.step and not _problem_of(world):  # a later step's draft gives way to this step's map
            assert isinstance(frame.given_world, Grid)
            world = frame.given_world
        source[:] = [kept for kept in source if kept is not edit]
        other.append(Edit(self.world, world, frame.step))
        self._apply(world)

    def _apply(self, world: Grid) -> None:
        self.draft, self._stroke = world, None

        def job(run: Run) -> Job[None]:
            problem = _problem_of(world)
            self._unfit = world if problem else None
            try:
                yield from () if problem or world == run.given_world else run.change_map(world)
            finally:  # also when it is cancelled, or the draft would stay on show
                self.session.tell(Then(partial(self._applied, world, problem)))

        self.session.intervene(job, "map", blocks=world.offered.size > LARGE)

    def _applied(self, world: Grid, problem: str) -> None:
        if self.draft is not world:
            return
        self.problem, self.draft, notice = problem, world if problem else None, self.messages.notice
        if problem:
            notice.show(f"The run keeps its last map for now, because {problem}", kind="map")
        elif _lacks_a_goal(world):
            notice.show("No goal can be reached from the start.", kind="map")
        else:
            notice.hide("map")

    def _paint(self, frame: Frame) -> None:
        """The warning goes when the run moves to a step whose map it is not true of."""
        notice, world = self.messages.notice, frame.agents[0].world
        if notice.kind == "map" and not self.draft and isinstance(world, Grid) and not _lacks_a_goal(world):
            notice.hide()

    def _with_draft(self, agent: AgentFrame) -> AgentFrame:
        if self.active and self.bar:
            steps = [step for step, _ in self.world.later]
            self.after = self.after if self.after in steps else None
            self.bar.offer_steps(steps, self.after)
        if not self.draft and self.after is None:
            return agent
        if not (self._painted and self._painted[0] is self.world and self._painted[1] == self.after):
            self._painted = self.world, self.after, grid_after(self.world, self.after)
        painted = self._painted[2]
        fits = painted.numbered_like(agent.world) and not painted.rules.exit_action
        return replace(agent, world=painted) if fits else AgentFrame(painted, Tables(()))

    # Forms

    def ask_rules(self) -> None:
        ask_rules(self.commands.root, self.world, partial(self._use_rules, self.world))

    def _use_rules(self, before: Grid, world: Grid) -> None:
        if self.world is not before:
            raise InputError("The map has changed since this form was opened. Cancel, and open it again.")
        if world.directions != before.directions:  # other actions need other tables
            self.chooser.use_world(_edited(world).checked())
            return
        self.draft = world
        self._finish(before)
        for side, agent in enumerate(self.shown.frame.agents):
            known = {setting.name: setting for setting in agent.algorithm.settings}
            if world.gamma not in (None, before.gamma) and "gamma" in known and known["gamma"].live:
                self.session.change_setting("gamma", world.gamma, side)

    def ask_change(self) -> None:
        ask_change(self.commands.root, self.world, self.shown.frame.step, self._use_changes)

    def _use_changes(self, world: Grid, step: int | None) -> None:
        before, self.draft = self.world, world
        self._finish(before)
        self._switch(True)
        self.after = step
        if step:
            self.messages.say(f"Paint the map as it will be after {step:,} steps.")


def _edited(world: Grid) -> Grid:
    return replace(world, name=f"{world.name.removesuffix(', edited')}, edited")


def _lacks_a_goal(world: Grid) -> bool:
    return "goal" not in world.reachable_endings and not world.rules.endless


def _problem_of(world: Grid) -> str:
    try:
        world.checked()
    except InputError as error:
        return str(error)
    return ""
