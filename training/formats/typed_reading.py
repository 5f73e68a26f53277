"""Readings as a teacher types them between double braces: {{goals of 2}}, {{Q((0,0), right)}}, {{most goals}}."""

import re

from agents.description import Algorithm
from agents.predictors.base import Predictor
from training.analysis.readings import BEST, COUNTS, Reading
from training.engine.setup import Setup
from training.formats.hand_typed import spelled_as, typed_action
from training.formats.schema import Fields
from worlds.errors import InputError, nearest
from worlds.finite import World

BRACES = re.compile(r"\{\{([^{}]*)\}\}")
PARTS = re.compile(
    r"(?:(?P<pick>most|least)\s+)?(?P<name>[\w-]+)\s*(?:\((?P<place>.*)\))?(?:\s*of\s+(?P<agent>[0-9]{1,3}))?", re.I
)
PICKS = {"most": max, "least": min}
READABLE = ("values", "counts", "traces")


def typed_reading(text: str, setup: Setup, world: World, fields: Fields) -> Reading:
    """`text` is what stands between the braces, and `world` the one in force."""
    here = Fields({}, f"{fields.where}, {{{{{text[:40]}}}}}")
    if not (parts := PARTS.fullmatch(text.strip())):
        raise here.error("a reading is written as goals, as Q((0,0), right), or as goals of 2 for the second agent")
    side, pick = int(parts["agent"] or 1) - 1, PICKS.get((parts["pick"] or "").lower())
    if not 0 <= side < len(setup.agents):
        raise here.error(f"there is no agent {side + 1}")
    if pick and (parts["agent"] or parts["name"].lower() == BEST):
        raise here.error("most and least compare a number over all the agents")
    algorithms = [spec.algorithm for spec in (setup.agents if pick else [setup.agents[side]])]
    places = [_place(parts["name"], parts["place"], algorithm, world, here) for algorithm in algorithms]
    return Reading(*places[0], side, pick)


def compares_agents(text: str) -> bool:
    return bool((parts := PARTS.fullmatch(text.strip())) and parts["pick"])


def check_braces(text: str, fields: Fields) -> None:
    """Single braces that pair up are text, as in a set."""
    rest = BRACES.sub("", text)
    if "{{" in rest or ("}}" in rest and rest.count("}") > rest.count("{")):
        near = rest[rest.find("{{" if "{{" in rest else "{") :][:30] if "{" in rest else rest[-30:]
        raise fields.error(f"a brace is missing in “{near}”. A reading has two on each side, as in {{{{goals}}}}")


def _place(
    typed: str, place: str | None, algorithm: type[Algorithm], world: World, here: Fields
) -> tuple[str, int | None, int | None]:
    """The reading's name, state and action."""
    axes = {table.attribute: table.by for table in algorithm.tables if table.role in READABLE}
    if not issubclass(algorithm, Predictor):
        axes[BEST] = "state"
    counts = [name for name, count in COUNTS.items() if issubclass(algorithm, count.families)]
    name = spelled_as(typed, [*axes, *counts])
    if name in counts and place is None:
        return name, None, None
    if name in counts:
        raise here.error(f"{name} takes nothing in brackets")
    if name not in axes:
        raise InputError(f"{here.where}: {algorithm.title} has no {name}. {nearest(name, [*axes, *counts])}")
    state, action = place or "", ""
    if axes[name] == "pair":
        state, _, action = state.rpartition(",")
    if (world.size > 1 and not state) or (axes[name] == "pair" and not action):
        raise here.error(f"{name} needs a {world.noun}{' and an action' if axes[name] == 'pair' else ''} in brackets")
    s, a = typed_place(state, action or None, world, here)
    if not world.acts_in[s]:
        raise here.error(f"no action is taken in {world.label(s)}, so it has no values")
    return name, s, a


def typed_place(state: str, action: str | None, world: World, fields: Fields) -> tuple[int, int | None]:
    try:
        s = world.state_with(world.read_key(state.strip())) or 0
    except InputError as error:
        raise InputError(f"{fields.where}: {error}") from error
    a = None if action is None else typed_action(action, world, fields)
    if a is not None and a not in world.actions_of(s):
        raise fields.error(f"{world.label(s)} has no action {world.actions[a]}")
    return s, a
