import re

import pytest
from support import make_run

from agents import Learner, Setting, Table
from agents.bandits.base import Strategy
from agents.registry import ALGORITHMS
from training.analysis.frames import AgentFrame, capture
from ui.drawing.curves import learning_charts
from ui.drawing.sketch import Sketch
from ui.drawing.tables import TableDrawing, TableLayout
from ui.drawing.theme import Theme
from ui.drawing.views.registry import view_for
from ui.drawing.viewstate import ViewState, touched
from ui.text.explain import details, numbers_of, story
from ui.text.glossary import Glossary
from worlds.catalogue import BUILT_IN
from worlds.slots import random_slots
from worlds.testbed import read_testbed

# Greek, signs that school does not teach, and Latin letters that stand alone.
SYMBOL = re.compile(r"[Α-ω√←±ᵏⁿₙ₁₂′]|−=|(?<![\w'′])(?!a [a-z])[A-Za-z](?![\w'])|\b(?:EH|[QV]old|argmax|max|ln|exp)\b")


def frame_of(agent="sarsa-lambda", world="maze", steps=0, **settings):
    return capture(make_run(agent, world, settings=settings, steps=steps)).agents[0]


def meanings(frame, text):
    return {text[term.start : term.end]: term.meaning for term in Glossary(frame).terms_in(text)}


def headings_of(frame):
    """The words that the picture, the tables, the charts and the list of updates show."""
    sketch, viewing = Sketch(Theme(), 900, 600), ViewState(true_chances=True)
    view = view_for(frame.world)
    view.draw(sketch, frame, viewing)
    sheets = [*frame.tables.shown, *view.more_sheets(frame, viewing)]
    TableDrawing(sketch, frame, viewing, TableLayout(sketch, frame.world, sheets), touched(frame.record)).draw([])
    drawn = [
        style[0]
        for (_, kind), shapes in sketch.groups.items()
        for (x, y), style in (shapes if kind == "text" else ())
        if view.spot_at(x, y) is None or y < 2 * sketch.theme.line  # the status line tells of a state
    ]
    charts = [name for chart in learning_charts([frame]) for name in (chart.title, chart.x_label)]
    texts = [*drawn, *charts, *details(frame.record).header]
    return {part for text in texts for part in text.split(" · ") if re.search(r"[^\W\dke]", part)}


def unexplained(glossary, text):
    covered = {index for term in glossary.terms_in(text) for index in range(term.start, term.end)}
    return [f"{match[0]} in {text}" for match in SYMBOL.finditer(text) if match.start() not in covered]


@pytest.mark.parametrize("name", ALGORITHMS)
def test_every_heading_and_symbol_of_an_agent_is_explained(name):
    algorithm = ALGORITHMS[name]
    worlds = [random_slots(1), read_testbed({})] if issubclass(algorithm, Strategy) else ["maze"]
    choices = [{setting.name: choice} for setting in algorithm.settings for choice in setting.choices[1:]]
    for world in worlds[: 1 if name == "thompson" else 2]:
        for settings in [{}, *choices]:
            glossary = Glossary(frame := frame_of(name, world, 37, **settings))
            code = [line.code for line in algorithm.pseudocode_for(frame.settings)]
            numbers = [numbers_of(entry, frame.world) for entry in frame.record.shown]
            texts = [*code, *numbers, *vars(story(frame.record)).values()]
            assert [fault for text in texts for fault in unexplained(glossary, text)] == []
            headings = [*headings_of(frame), *code] if not settings else code
            assert [text for text in headings if not glossary.terms_in(text)] == []
    for setting in algorithm.settings:
        assert glossary.terms_in(setting.symbol)


@pytest.mark.parametrize("world", [name for name in BUILT_IN if name != "car-rental"])  # it is slow, and like blackjack
def test_every_heading_and_key_of_a_world_is_explained(world):
    for agent in ("dyna-q", "td-lambda"):
        glossary = Glossary(frame := frame_of(agent, world, 5))
        assert [text for text in headings_of(frame) if not glossary.terms_in(text)] == []


def test_a_symbol_means_what_it_does_for_this_agent():
    assert "waits for. It is set to 3." in meanings(frame_of("n-step-sarsa", n=3), "if n, or at the end")["n"]
    assert "pulled" in meanings(frame_of("ucb1", random_slots(1)), "√(2 ln N / n)")["n"]
    assert "queued" in meanings(frame_of("prioritized-sweeping"), "if |δ| > θ")["θ"]
    assert "Stop when" in meanings(frame_of("value-iteration"), "stop if Δ < θ")["θ"]
    assert "set to" not in meanings(frame_of("sarsa", **{"step-size": "average"}), "α ← 1 / N(s,a)")["α"]


def test_english_and_the_worlds_names_are_not_taken_for_symbols():
    double = frame_of("double-q", "maximization-bias")
    assert "a" not in meanings(double, "a coin picks the table A; B is the other")
    assert "coin" in meanings(double, "a coin picks the table A; B is the other")["B"]
    assert "name of a state" in meanings(double, "From A, action left led to B: r = 0.")["B"]
    walk = frame_of("td-lambda", "random-walk")
    assert "name of a state" in meanings(walk, "V(E) was 0, now 0.1.")["E"]
    assert "trace" in meanings(walk, "mark E(s)")["E"]
    assert list(meanings(walk, "choose a′ from s′; take a; it's 1e-05")) == ["a′", "s′", "a"]
    assert list(meanings(walk, "→: −2  ←: −2")) == ["→:", "←:"]


def test_an_agent_explains_its_own_settings_and_tables():
    class Own(Learner):
        title = "Own"
        settings = (Setting("damping", "ρ", 0.5, "The share that counts."),)
        tables = (Table("M", "Marks so far", "counts", "state", caption="Reset each week."),)

    usual = frame_of()
    frame = AgentFrame(usual.world, usual.tables, Own, {"damping": 0.25})
    found = meanings(frame, "M ← ρ·M")
    assert found["ρ"] == "The share that counts. It is set to 0.25."
    assert found["M"] == "A count that the agent keeps for each state. Reset each week."
    assert meanings(frame, "Marks so…") == {"Marks so…": found["M"]}
