"""A replay reuses what it has drawn. That must never show an earlier step's picture."""

import numpy as np
from support import make_run, open_map

from training.analysis.frames import capture
from ui.drawing.sketch import Sketch
from ui.drawing.theme import Theme
from ui.drawing.viewstate import ViewState
from ui.replay.nodes import Nodes
from ui.replay.svg import TILE, SvgWriter
from ui.replay.tables import TableSketches


def test_an_image_gets_new_tiles_only_where_it_has_changed():
    nodes = Nodes()
    writer = SvgWriter(nodes)

    def tiles(pixels):
        sketch = Sketch(Theme(), 2 * TILE, TILE)
        sketch.raster(0, 0, 0, pixels)
        picture = writer.picture(sketch, "map")
        return nodes.entries[nodes.entries[picture][2]][2:]

    pixels = np.zeros((TILE, 2 * TILE, 3), np.uint8)
    left, right = tiles(pixels)
    pixels[-1, -1] = 1
    new_left, new_right = tiles(pixels)
    assert new_left == left and new_right != right
    assert tiles(np.zeros_like(pixels)) == (left, right)


def test_tables_are_sized_again_for_another_world_or_other_tables():
    def sizes(tables, agent):
        return [(title, sketch.width, sketch.height) for title, sketch in tables.of(agent, agent.tables.shown)]

    kept = TableSketches(Theme(), ViewState())
    small = make_run(world=open_map(3), steps=2)
    for run in (make_run(steps=2), small, make_run("q-learning", small.setup.world, steps=2)):
        (agent,) = capture(run).agents
        assert sizes(kept, agent) == sizes(TableSketches(Theme(), ViewState()), agent)
