"""A world that is too large for a graph, and has no features to lay it out by: one state at a time."""

from math import fsum

import numpy as np

from agents.facts import Move
from training.analysis.frames import AgentFrame
from ui.drawing.sketch import Sketch
from ui.drawing.views.graph.diagram import Diagram, outcomes_by_state
from ui.drawing.views.graph.drawing import GraphDrawing, needs_of
from ui.drawing.views.graph.layout import Layout
from ui.drawing.views.graph.view import DiagramView
from ui.drawing.viewstate import Spot, ViewState, touched
from ui.text.numbers import counted
from worlds.finite import World

# From left to right: the last state and action, the state on show, its actions, and their outcomes.
CAME_FROM, CAME_BY, MIDDLE, ACTIONS, OUTCOMES = 0, 0.45, 0.95, 2.1, 3.1
ROW = 0.3
ROW_EMS, VALUED_ROW_EMS = 3.0, 4.2  # a node with a value in it is taller
MOST_ROWS, MARGIN_EMS = 12, 8


class PlainView(DiagramView):
    """The backup diagram of the agent's state, and the move that led there."""

    always_notes = True

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._spot = Spot(world.starts[0])
        self._wanted: Spot | None = None
        self._agent_seen: object = None
        self._planned: tuple[object, Backup] | None = None

    @classmethod
    def suits(cls, world: World) -> bool:
        return True

    @property
    def aspect(self) -> float:
        return 1.5

    def follow(self, spot: Spot) -> None:
        self._wanted = spot

    def beside(self, spot: Spot, down: int, right: int) -> Spot:
        """Up and down go through a state's actions, and left and right through the states."""
        actions = self.world.actions_of(spot.state)
        if right or not actions:
            return super().beside(spot, down, right)
        index = actions.index(spot.action) + down if spot.action in actions else 0
        return Spot(spot.state, actions[index % len(actions)])

    def draw(self, sketch: Sketch, frame: AgentFrame, viewing: ViewState) -> None:
        step, at = touched(frame.record), frame.standing.agent_at
        state = step.focus if at is None else at
        if state is not None and (state, step.current) != self._agent_seen:
            self._spot, self._agent_seen = Spot(state), (state, step.current)
        self._spot, self._wanted = self._wanted or self._spot, None
        s, a = self._spot.place
        if a is None:
            a = next((place[1] for place in (step.following, step.current) if place and place[0] == s), None)
        move = step.move if step.move and step.move.s2 == s else None

        size = self._room(sketch)
        ems = VALUED_ROW_EMS if needs_of(frame, viewing).state_values else ROW_EMS
        rows = min(MOST_ROWS, max(2, 1 + int((size.imag / sketch.theme.size - MARGIN_EMS) / ems)))
        actions = self._actions_on_show(frame, s, a, rows)
        wanted = s, actions, move, rows, MIDDLE if at is None else CAME_FROM  # a planner makes no moves
        if self._planned is None or self._planned[0] != wanted:
            self._planned = wanted, Backup(self.world, *wanted)
        backup = self._planned[1]
        scene = self._set_scene(sketch, frame, viewing, (backup.diagram, backup.layout))
        GraphDrawing(sketch, frame, viewing, scene, self.shift).draw()
        self._note(sketch, self._caption(s, len(actions), backup.left_out))

    def _actions_on_show(self, frame: AgentFrame, s: int, wanted: int | None, most: int) -> list[int]:
        """If there are too many, the one in question and then the best."""
        actions = self.world.actions_of(s)
        if len(actions) > most and frame.tables.sheets:
            tables = frame.tables
            merit = tables.estimate.array if tables.estimate.table.by == "pair" else tables.chosen
            if merit is not None:
                actions.sort(key=(-merit[s]).tolist().__getitem__)
        return sorted(sorted(actions, key=lambda a: a != wanted)[:most])

    def _caption(self, s: int, actions: int, outcomes_left_out: int) -> str:
        if not actions:
            return "The episode ends here."
        missing = {"action": len(self.world.actions_of(s)) - actions, "less likely outcome": outcomes_left_out}
        parts = [counted(count, noun) for noun, count in missing.items() if count]
        return f"Not shown: {' and '.join(parts)}." if parts else f"{self.world.name} is shown one state at a time."


class Backup:
    """A state's diagram and its layout, with a row for each outcome that has room."""

    def __init__(self, world: World, s: int, actions: list[int], move: Move | None, rows: int, left: float) -> None:
        self.diagram = diagram = Diagram(world)
        middle, nodes, dots = diagram.add_node(s), [complex(MIDDLE)], []
        if move:
            action = diagram.add_action(diagram.add_node(move.s), move.a)
            diagram.add_arrow(action, middle, outcomes_by_state(world, move.s, move.a).get(s, []))
            nodes.append(complex(CAME_FROM))
            dots.append(complex(CAME_BY))

        outcomes = [list(outcomes_by_state(world, s, a).values()) for a in actions]
        each = max(most for most in range(1, rows + 1) if sum(min(most, len(row)) for row in outcomes) <= rows)
        self.left_out = sum(max(0, len(row) - each) for row in outcomes)
        count = sum(map(len, outcomes)) - self.left_out
        gap = ROW * min(2.5, (rows - 1) / max(1, count - 1))
        y = -gap * (count - 1) / 2
        for a, row in zip(actions, outcomes):
            likeliest = sorted(row, key=lambda group: -fsum(outcome.chance for outcome in group))[:each]
            action = diagram.add_action(middle, a)
            dots.append(complex(ACTIONS, y + gap * (len(likeliest) - 1) / 2))
            for group in likeliest:
                diagram.add_arrow(action, diagram.add_node(group[0].to), group)
                nodes.append(complex(OUTCOMES, y))
                y += gap
        height = 1j * ROW * (rows - 1)
        listed = {i: 1 + 0j for i, action in enumerate(diagram.actions) if action.node == middle}
        self.layout = Layout(
            np.array(nodes),
            np.array(dots, complex),
            left - height / 2,
            OUTCOMES - left + height,
            listed,
            is_whole=False,
        )
