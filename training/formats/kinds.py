"""The kinds of file that a user can save under any name. A file is replaced only by one of its own kind."""

import re
from functools import partial
from math import isclose
from pathlib import Path

from training.formats import experiment, policyfile
from training.formats.card import OWN_NAMES
from training.formats.lesson import Lesson
from training.formats.recognition import FileKind, head_of
from training.formats.result_folder import BEGINNINGS
from training.formats.scene import OF_ONE_WORLD
from training.formats.toml_text import parse_toml
from worlds.catalogue import load_world
from worlds.cells import GOAL, START
from worlds.errors import to_number
from worlds.gridtext import GridReader, fields
from worlds.legend import Legend
from worlds.mapfile import MAX_BYTES, MapLines
from worlds.table import OutcomeTable
from worlds.textfile import read_text

ONLY_IN_LESSONS = {*OWN_NAMES, *OF_ONE_WORLD, "cards", "speed", "layers", "same_moves"}
ONLY_IN_EXPERIMENTS = {"caption", "testbed", "settings", *experiment.COMPARISON_NAMES, *experiment.LAYOUT_NAMES} - {
    "agents"
}


def _begins(pattern: bytes, path: Path) -> bool:
    return bool(re.match(pattern, head_of(path), re.DOTALL))


def _is_map(path: Path) -> bool:
    """Its grid can be read. It need not be fit to run, since an unfinished map can be saved."""
    parts = MapLines(read_text(path, MAX_BYTES))
    own = {symbol: meaning.cell(0.0) for symbol, (_, meaning) in parts.cells.items()}
    reader = GridReader(Legend(own, 1), [line for line, _ in parts.cells.values()])
    grid = reader.read(parts.sections[0].lines, after_heading=bool(parts.settings or parts.cells))
    return any(START in row or GOAL in row for row in grid)  # any table of numbers can be read as a grid


def _is_policy(path: Path) -> bool:
    """For any world. It has the header of a table of values, so it is known by rows that add up to 1."""
    header, *rows = (fields(line, ",") for line in read_text(path, policyfile.MAX_BYTES).splitlines() or [""])
    keys = next((len(names) for names in (["row", "col"], ["state"]) if header[: len(names)] == names), 0)
    totals = (sum(to_number(cell) or 0.0 for cell in row[keys:]) for row in rows if any(row))
    return bool(keys) and all(isclose(total, 1, abs_tol=0.05) for total in totals)


def is_experiment(path: Path) -> bool:
    """Lessons are TOML too. A file that could be either is a lesson."""
    document = parse_toml(read_text(path, experiment.MAX_BYTES), path.name)
    values = {name.lower(): value for name, value in document.items()}
    agents, panels = (given if isinstance(given := values.get(name), list) else [] for name in ("agents", "panels"))
    if values.keys() & ONLY_IN_LESSONS or not (agents or panels):
        return False
    return (
        bool(values.keys() & ONLY_IN_EXPERIMENTS)
        or any(isinstance(panel, dict) for panel in panels)
        or any(not isinstance(agent, dict) or agent.keys() & {"vary", "label"} for agent in agents)
    )


EXPERIMENT = FileKind("an experiment", (("Experiment", experiment.SUFFIX),), is_experiment)
LESSON = FileKind(
    "a lesson", (("Lesson", experiment.SUFFIX),), lambda path: not is_experiment(path) and bool(Lesson.read(path))
)
MAP = FileKind("a map", (("Map", ".txt"),), _is_map)
TABLE = FileKind(
    "a table of outcomes", (("Table of outcomes", ".csv"),), lambda path: isinstance(load_world(path), OutcomeTable)
)
POLICY = FileKind("a policy", (("CSV", ".csv"),), _is_policy)
CURVES = FileKind("a table of curves", (("CSV", ".csv"),), partial(_begins, BEGINNINGS["curves.csv"]))
BANDIT_CURVES = FileKind("a table of bandits' curves", (("CSV", ".csv"),), partial(_begins, BEGINNINGS["bandit.csv"]))
STUDY = FileKind("the table of a study", (("CSV", ".csv"),), partial(_begins, BEGINNINGS["study.csv"]))
PICTURE = FileKind(
    "a PNG or SVG picture",
    (("PNG picture", ".png"), ("SVG drawing", ".svg")),
    partial(_begins, rb"\x89PNG|(<\?xml.*)?<svg"),
)
GIF = FileKind("a GIF", (("GIF", ".gif"),), partial(_begins, rb"GIF8"))
