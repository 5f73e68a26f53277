"""The words that test_arithmetic.py checks are the ones that reach the screen, each in its place."""

import pytest
from sketches import blank, text_mark, texts

from ui.text.explain import numbers_of, story


@pytest.mark.parametrize("agent", ["sarsa-lambda", "n-step-sarsa"])
def test_the_story_is_on_show_and_each_line_has_its_own_numbers_beside_it(open_window, agent):
    ui = open_window(agent)
    ui.press("g")
    record, sketch = ui.agent.record, blank(1200, 500)
    ui.app.workspace.step_panel.paint(sketch)
    told = story(record)
    assert texts(sketch)[:3] == [f"{told.happened} {told.why}", told.formula, told.result]
    for line in ui.agent.algorithm.pseudocode:
        y, ran = text_mark(sketch, line.code).y, record.latest.get(line.key)
        numbers = [numbers_of(ran, record.world)] if ran else []
        assert texts(sketch, (0, y - 1, 1200, y + 1)) == [line.code, *numbers]
