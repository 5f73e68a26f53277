"""Points at parts of the window for a lesson's card, and follows them as they move."""

import tkinter as tk
from collections.abc import Callable, Iterator, Mapping, Sequence

from training.analysis.frames import Frame
from training.formats.card import Target
from ui.drawing.views.maze import MazeView
from ui.drawing.viewstate import Spot
from ui.panels.agent import AgentPanels
from ui.panels.rings import Box, Rings, box_of, box_within
from ui.window.shown import Shown
from ui.window.workspace import Workspace


class Spotlight:
    def __init__(
        self, shown: Shown, workspace: Workspace, controls: Callable[[], Mapping[str, Sequence[tk.Misc]]]
    ) -> None:
        """`controls` gives the parts that lie outside the workspace."""
        self.shown, self.workspace, self.controls = shown, workspace, controls
        self.root = workspace.winfo_toplevel()
        self.rings = Rings(self.root)
        self.targets: list[Target] = []
        self._is_due = False
        self._frame: Frame | None = None  # for which the tables have been given their rows
        shown.painters += [self._keep_rows_in_view, self._place_soon]
        # A panel can be resized, dragged or scrolled without a new frame.
        for event in ("<Configure>", "<B1-Motion>", "<ButtonRelease>", "<MouseWheel>", "<KeyRelease>"):
            self.root.bind(event, self._place_soon, add="+")

    def point_at(self, targets: list[Target]) -> None:
        self.targets, self._frame = targets, None
        self.workspace.charts_pointed_at = any(target.part == "charts" for target in targets)
        self.shown.repaint()

    def _keep_rows_in_view(self, frame: Frame) -> None:
        """Once for each frame, so that a table can still be scrolled while the run is paused."""
        if frame is self._frame:
            return
        self._frame = frame
        for side, (panels, agent) in enumerate(zip(self.workspace.agents, frame.agents)):
            for target in self.targets:
                if target.state is not None and target.state < agent.world.size and target.side in (None, side):
                    panels.tables.keep_in_view(Spot(target.state, target.action))

    def _place_soon(self, _: object) -> None:
        """Once the panels are laid out and drawn."""
        if (self.targets or self.rings.boxes) and not self._is_due:
            self._is_due = True
            self.root.after_idle(self._place)

    def _place(self) -> None:
        self._is_due, theme = False, self.workspace.view.theme
        boxes = [box for target in self.targets for box in self._boxes(target) if box]
        self.rings.show(boxes, theme.colours.alarm, max(3, round(theme.size / 4.5)))

    def _boxes(self, target: Target) -> Iterator[Box | None]:
        workspace = self.workspace
        single: dict[str, Sequence[tk.Misc]] = {
            "charts": [workspace.chart_tabs],
            "step": [workspace.step_tabs],
            "sliders": [workspace.sliders],
            "forward": [workspace.guest] if workspace.guest else [],
            **self.controls(),
        }
        if target.part and target.part in single:
            yield box_of(*single[target.part])
            return
        for side, (panels, agent) in enumerate(zip(workspace.agents, self.shown.frame.agents)):
            if target.side not in (None, side):
                continue
            if target.part == "world":
                yield box_of(panels.holder)
            elif target.part == "tables":
                yield box_of(panels.tables.frame)
            elif target.part == "agent" and agent.standing.agent_at is not None:
                yield _in_picture(panels, Spot(agent.standing.agent_at))
            elif target.state is not None and target.state < agent.world.size:
                spot = Spot(target.state, target.action, target.table)
                yield _in_picture(panels, spot)
                yield _in_tables(panels, spot)
            elif target.table:
                yield _around_table(panels, target.table)


def _in_picture(panels: AgentPanels, spot: Spot) -> Box | None:
    picture, size = panels.world_panel.picture, panels.world_panel.view.theme.size
    if not (point := picture.point_of(spot)):
        return None
    across, down = 2.2 * size, 2.2 * size
    if isinstance(picture, MazeView) and picture.viewport:
        cell = picture.viewport.cell
        if spot.action is None or cell < 6 * size:  # a small cell has no number for each action
            point, across, down = picture.viewport.point(spot.state), cell / 2, cell / 2
        else:
            across, down = 0.21 * cell, 0.13 * cell
    x, y = point
    return box_within(panels.world_panel, (x - across, y - down, x + across, y + down))


def _table_index(panels: AgentPanels, name: str | None) -> int | None:
    sheets = panels.tables.layout.sheets if panels.tables.layout else ()
    return next((index for index, sheet in enumerate(sheets) if name in (None, sheet.table.attribute)), None)


def _in_tables(panels: AgentPanels, spot: Spot) -> Box | None:
    tables, layout, index = panels.tables, panels.tables.layout, _table_index(panels, spot.table)
    if layout is None or index is None or (row := layout.row_of(spot)) not in tables.rows:
        return None
    columns = [column for column, a in layout.cells_in(index, row) if a is None or spot.action in (None, a)]
    if not columns:
        return None
    first, last = (layout.box(index, tables.rows.index(row), column) for column in (columns[0], columns[-1]))
    return box_within(tables, (*first[:2], *last[2:]))


def _around_table(panels: AgentPanels, name: str) -> Box | None:
    tables, layout, index = panels.tables, panels.tables.layout, _table_index(panels, name)
    if layout is None or index is None:
        return None
    bottom = layout.top + max(1, len(tables.rows)) * layout.row_height
    return box_within(tables, (layout.left(index) - 2, 0, layout.left(index, layout.spans[index]) + 2, bottom + 2))
