"""What pointing at a cell does, with the mouse or with the keys."""

import tkinter as tk
from functools import partial
from typing import Any

import ttkbootstrap as ttk

from training.analysis.frames import Frame
from ui.drawing.viewstate import Spot
from ui.text.explain import pair_name
from ui.text.numbers import precise
from ui.window.app import App
from ui.window.commands import Command
from ui.window.debugger import Debugger
from ui.window.inspector import Inspector
from worlds.grid import ACTIONS, MOVES
from worlds.slots import Slots


class Pointer:
    def __init__(self, app: App, debugger: Debugger, inspector: Inspector) -> None:
        self.app, self.debugger, self.inspector, self.marks = app, debugger, inspector, app.view.marks
        self.menu: tk.Menu = ttk.Menu(app)
        for side, board in enumerate(app.boards):
            board.caption.bind("<Button-1>", lambda _, side=side: self.choose_side(side))  # type: ignore[misc]
            for panel in (board.world_panel, board.tables):
                panel.on_click = partial(self.click, side)
                panel.bind("<<ContextMenu>>", partial(self._right_clicked, side, panel))

        def on_slots() -> bool:
            return isinstance(app.board.world, Slots)

        app.commands.add(
            *(
                Command(
                    f"point {name}",
                    "Point at the next cell" * (name == "right"),
                    partial(self.move, action),
                    "",
                    [f"Mod-{name.title()}"],
                )
                for action, name in enumerate(ACTIONS)
            ),
            Command("wedge", "Point at the cell's next action", self.turn, "", ["a"], lambda: self.marks.hover),
            Command("click", "Click what is pointed at", self._click_pointed, "", ["Return"], lambda: self.marks.hover),
            Command("cell menu", "Its menu", self._menu_of_pointed, "", ["m"], lambda: self.marks.hover),
            Command(
                "side",
                "Follow the other agent",
                lambda: self.choose_side(1 - app.session.side),
                "Class",
                ["o"],
                lambda: len(app.frame_shown.boards) > 1,
            ),
            *(
                Command(
                    f"arm {n}",
                    "Pull the arm of that digit" * (n == 1),
                    partial(self.click, 0, (n - 1, None)),
                    "",
                    [f"Key-{n % 10}"],
                    on_slots,
                )
                for n in range(1, 11)
            ),
        )
        app.painters.append(self._paint)
        app.on_new_run.append(lambda: setattr(self.marks, "hover", None))

    def choose_side(self, side: int) -> None:
        self.app.session.side = min(side, len(self.app.frame_shown.boards) - 1)
        self.app.repaint()

    def _exists(self, spot: Spot | None) -> bool:
        world = self.app.board.world
        return spot is not None and spot[0] < len(world.chances if isinstance(world, Slots) else world.cells)

    def click(self, side: int, spot: Spot) -> None:
        if not self._exists(spot):
            return
        self.choose_side(side)
        if isinstance(self.app.board.world, Slots):
            self.app.session.drive(spot[0])
        else:
            self.inspector.explain(spot, self.app.session.side)

    def _click_pointed(self) -> None:
        assert self.marks.hover
        if brush := self.app.boards[0].world_panel.brush:
            brush(self.marks.hover[0])
            brush(None)
        else:
            self.click(self.app.session.side, self.marks.hover)

    def move(self, action: int) -> None:
        board, spot = self.app.boards[0].world_panel.board, self.marks.hover
        assert board
        if isinstance(board.world, Slots):
            state = ((spot[0] + sum(MOVES[action])) if spot else 0) % len(board.world.chances)
        elif spot:
            row, col = board.world.place(spot[0])
            state = board.world.state_at(row + MOVES[action][0], col + MOVES[action][1])
        else:
            state = board.agent_at or 0
        if state is not None:
            self.marks.hover = state, spot[1] if spot else 0
            for panel in self.app.boards:
                panel.world_panel.keep_in_view(state)
                panel.tables.keep_in_view(state)
            self.app.repaint()

    def turn(self) -> None:
        assert self.marks.hover
        state, action = self.marks.hover
        self.marks.hover = state, 0 if action is None else (action + 1) % 4
        self.app.repaint()

    def _right_clicked(self, side: int, panel: Any, event: Any) -> None:
        self.choose_side(side)
        self.post_menu(panel.spot_at(event), event.x_root, event.y_root)

    def _menu_of_pointed(self) -> None:
        world_panel = self.app.boards[0].world_panel
        x, y = world_panel.viewport.point(self.marks.hover[0]) if world_panel.viewport and self.marks.hover else (0, 0)
        self.post_menu(self.marks.hover, world_panel.winfo_rootx() + round(x), world_panel.winfo_rooty() + round(y))

    def post_menu(self, spot: Spot | None, x: int, y: int) -> None:
        if entries := self.entries_for(spot):
            self.app.commands.fill(self.menu, entries).tk_popup(x, y)

    def entries_for(self, spot: Spot | None) -> list[Command]:
        app, world = self.app, self.app.board.world
        if not spot or isinstance(world, Slots) or not self._exists(spot):
            return []
        state, action = spot
        why = [
            Command(
                "why",
                f"Why is {pair_name(world, state, a)} what it is?",
                partial(self.click, app.session.side, (state, a)),
            )
            for a in ([action] if action is not None else range(4))
            if world.standable[state]
        ]
        return [*why, *self.debugger.entries_for(spot), app.commands.all["copy tables"]]

    def _paint(self, frame: Frame) -> None:
        self.app.status.point_out(
            self._describe(self.marks.hover) if self.marks.hover and self._exists(self.marks.hover) else ""
        )

    def _describe(self, spot: Spot) -> str:
        board, (state, action) = self.app.board, spot
        world, tables = board.world, board.tables
        if isinstance(world, Slots):
            return f"Arm {state + 1}: mean {precise(tables.Q[state, 2], 10)}. Click to pull it."
        if not world.standable[state] or action is None:
            return f"Cell {world.label(state)}"
        facts = [f"{pair_name(world, state, action)} = {precise(tables.Q[state, action], 10)}"]
        if any(table.kind == "traces" for table, _ in tables.panels):
            facts.append(f"E = {precise(tables.traces.get((state, action), 0.0), 10)}")
        if tables.V is not None:
            facts.append(f"V = {precise(tables.V[state], 10)}")
        if board.truth:
            facts.append(f"exact: {precise(tables.Q[state, action] - board.truth.error[state, action], 8)}")
        return "     ".join(facts)
