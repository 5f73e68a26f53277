"""What pointing at a state or an action does, with the mouse or with the keys."""

import tkinter as tk
from collections.abc import Callable
from functools import partial

import ttkbootstrap as ttk

from training.analysis.frames import AgentFrame, Frame
from training.engine.sheets import Numbers, Traces
from ui.drawing.viewstate import Spot
from ui.panels.tables import TablePanel
from ui.panels.world import WorldPanel
from ui.text.explain import change_of, value_name
from ui.text.numbers import precise
from ui.window.commands import Command, Commands
from ui.window.debugger import Debugger
from ui.window.inspector import Inspector
from ui.window.playing import Playing
from ui.window.session import Session
from ui.window.shown import Shown
from ui.window.status import StatusLine
from ui.window.workspace import Workspace
from worlds.cells import COMPASS

MOST_OFFERS = 8


class Pointer:
    def __init__(
        self,
        commands: Commands,
        shown: Shown,
        session: Session,
        playing: Playing,
        workspace: Workspace,
        status: StatusLine,
        debugger: Debugger,
        inspector: Inspector,
    ) -> None:
        self.commands, self.shown, self.session, self.playing = commands, shown, session, playing
        self.workspace, self.status, self.inspector = workspace, status, inspector
        self.click_takers: list[Callable[[Spot], bool]] = []  # modes that use clicks; each says whether it did
        self.menu_makers: list[Callable[[Spot], list[Command]]] = [debugger.entries_for]
        self.viewing = viewing = workspace.viewing
        self.menu: tk.Menu = ttk.Menu(commands.root)
        for side, panels in enumerate(workspace.agents):
            for label in (panels.caption, panels.owner):
                label.bind("<Button-1>", lambda _, side=side: self.choose_side(side))  # type: ignore[misc]
            for panel in (panels.world_panel, panels.tables):
                panel.on_click = partial(self.click, side)
                panel.bind("<<ContextMenu>>", partial(self._right_clicked, side, panel))

        commands.add(
            *(
                Command(f"point {way.name}", "Point at the next state" if way.right > 0 else "",
                        partial(self.move, way.down, way.right), "", [f"Mod-{way.name.title()}"])
                for way in COMPASS[:4]
            ),
            Command("wedge", "Point at its next action", self.turn, "", ["a"], lambda: viewing.hover),
            Command("click", "Click what is pointed at", self._click_pointed, "", ["Return"], lambda: viewing.hover),
            Command("cell menu", "Right-click what is pointed at", self._menu_of_pointed, "", ["m"],
                    lambda: viewing.hover),
            Command("side", "Follow the next agent", self._follow_next, "Class", ["o"],
                    lambda: len(shown.frame.agents) > 1),
        )  # fmt: skip
        shown.painters.append(self._paint)
        shown.on_new_run.append(lambda: setattr(viewing, "hover", None))

    def choose_side(self, side: int) -> None:
        self.session.side = min(side, len(self.shown.frame.agents) - 1)
        self.shown.repaint()

    def _follow_next(self) -> None:
        self.choose_side((self.shown.side + 1) % len(self.shown.frame.agents))

    def _exists(self, spot: Spot) -> bool:
        """A draft of the map may be larger than the run's."""
        world = self.shown.agent.world
        return spot.state < world.size and (spot.action or 0) < len(world.actions)

    def click(self, side: int, spot: Spot) -> None:
        if not self._exists(spot):
            return
        self.choose_side(side)
        agent = self.shown.frame.agents[0]
        is_next = spot.state == agent.standing.acts_from and spot.action in agent.world.actions_of(spot.state)
        if is_next and spot.action is not None and (self.playing.driving or self.workspace.picture.click_acts):
            self.playing.drive(spot.action)
        elif not any(takes(spot) for takes in self.click_takers) and self.workspace.picture.has_history:
            self.inspector.explain(spot, self.shown.side)

    def _click_pointed(self) -> None:
        assert self.viewing.hover
        if brush := self.workspace.agents[0].world_panel.brush:
            brush(self.viewing.hover.state)
            brush(None)
        else:
            self.click(self.shown.side, self.viewing.hover)

    def move(self, down: int, right: int) -> None:
        picture, spot = self.workspace.picture, self.viewing.hover
        if spot and spot.state < picture.world.size:
            self._point_at(picture.beside(spot, down, right))
        else:
            at = self.shown.agent.standing.agent_at
            state = at if at is not None and at < picture.world.size else 0
            self._point_at(Spot(state, next(iter(picture.world.actions_of(state)), None)))

    def turn(self) -> None:
        spot, world = self.viewing.hover, self.workspace.picture.world
        if spot and spot.state < world.size and (actions := world.actions_of(spot.state)):
            following = [a for a in actions if spot.action is not None and a > spot.action]
            self._point_at(Spot(spot.state, (following or actions)[0]))

    def _point_at(self, spot: Spot) -> None:
        self.viewing.hover = spot
        for panels in self.workspace.agents[: len(self.shown.frame.agents)]:
            panels.world_panel.picture.follow(spot)
            panels.tables.keep_in_view(spot)
        self.shown.repaint()

    def _right_clicked(self, side: int, panel: WorldPanel | TablePanel, event: tk.Event) -> None:
        self.choose_side(side)
        self.post_menu(panel.spot_at(event), event.x_root, event.y_root)

    def _menu_of_pointed(self) -> None:
        panel, spot = self.workspace.agents[0].world_panel, self.viewing.hover
        x, y = (spot and panel.picture.point_of(spot)) or (0, 0)
        self.post_menu(spot, panel.winfo_rootx() + round(x), panel.winfo_rooty() + round(y))

    def post_menu(self, spot: Spot | None, x: int, y: int) -> None:
        if entries := self.entries_for(spot):
            self.commands.fill(self.menu, entries).tk_popup(x, y)

    def entries_for(self, spot: Spot | None) -> list[Command]:
        if not (spot and self._exists(spot) and self.workspace.picture.has_history):
            return []
        agent = self.shown.agent
        world, tables = agent.world, agent.algorithm.tables
        table = next((table for table in tables if table.attribute == spot.table), tables[0])
        offered: list[int | None] = [*world.actions_of(spot.state)]
        if offered and (table.by == "state" or spot.action in offered):
            offered = [None if table.by == "state" else spot.action]
        why = [
            Command(
                "why",
                f"Why is {value_name(world, table.attribute, spot.state, a)} what it is?",
                partial(self.inspector.explain, spot._replace(action=a), self.shown.side),
            )
            for a in offered[:MOST_OFFERS]
        ]
        return [*why, *(entry for make in self.menu_makers for entry in make(spot)), self.commands.all["copy tables"]]

    def _paint(self, frame: Frame) -> None:
        spot, agent, picture = self.viewing.hover, self.shown.agent, self.workspace.picture
        if not (spot and self._exists(spot) and spot.state < picture.world.size):
            self.status.point_out("")
            return
        facts = [*(_values_at(agent, spot) if picture.has_history else ()), picture.describe(agent, spot)]
        self.status.point_out("     ".join(filter(None, facts)) or agent.world.label(spot.state))


def _values_at(agent: AgentFrame, spot: Spot) -> list[str]:
    """To ten digits, with what this step added."""
    world, tables, s = agent.world, agent.tables, spot.state
    has_action = spot.action in world.actions_of(s)
    sheets: list[Numbers | Traces] = [*tables.numbers, *tables.trace_sheets]
    facts: list[str] = []
    for sheet in sheets if world.acts_in[s] else ():
        name, a = sheet.table.attribute, spot.action if sheet.table.by == "pair" else None
        if sheet.table.by == "pair" and not has_action:
            continue
        facts.append(f"{f'{name} now' if facts else value_name(world, name, s, a)} = {precise(sheet.at(s, a), 10)}")
        if sheet is tables.estimate and agent.exact:
            error = agent.exact.error[s] if a is None else agent.exact.error[s, a]
            facts.append(f"exact: {precise(sheet.at(s, a) - error, 8)}")
        if agent.record and (change := change_of(agent.record, name, (s, a))):
            facts.append(f"this step: {change}")
    return facts
