"""The experiment in the Compare window's form, with no widgets."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import Any

from agents.bandits.base import Strategy
from agents.description import Algorithm, Setting
from agents.learners.base import Learner
from agents.predictors.base import Predictor
from agents.registry import ALGORITHMS
from training.analysis.bandit_comparison import BestArmShare, MeanReward, Regret
from training.analysis.measures import MEASURES
from training.engine.setup import AgentSpec, Setup, is_agent_file
from training.formats.experiment import Experiment
from training.formats.hand_typed import HandTyped, spelled_as
from training.formats.toml_text import toml_text
from training.formats.typed_world import typed_world
from worlds.catalogue import BUILT_IN, load_world
from worlds.errors import InputError
from worlds.finite import World
from worlds.slots import Slots
from worlds.testbed import TESTBED, NormalArms, read_testbed

Table = dict[str, Any]  # of a TOML file
OwnAgents = Mapping[str, type[Algorithm]]
WORLD_KEYS = ("world", "map", "arms", "testbed")
UNITS = ("episodes", "steps")
BANDIT_MEASURES = [measure.name for measure in (MeanReward, Regret, BestArmShare)]
USUAL_LEARNER = "sarsa-lambda"
UNTITLED = Path("comparison.toml")


def world_keys(world: World) -> Table:
    """How a file gives this world."""
    if isinstance(world, NormalArms):
        return {"testbed": dict(world.to_plain())}
    if isinstance(world, Slots):
        return {"arms": list(world.chances)}
    if world.name in BUILT_IN and (world is (built_in := load_world(world.name)) or world.text == built_in.text):
        return {"world": world.name}
    return {"map": world.text}


class Draft:
    """A file's values, which each edit changes in place, so that those which the form does not show are kept."""

    def __init__(self, source: Experiment, own_agents: OwnAgents, loaded: OwnAgents | None = None) -> None:
        """`own_agents` are the main window's, by path. `loaded` are those that the file brought, by its names."""
        self.source, self._agents = source, (loaded or {}, own_agents)
        self.document = document = source.document
        self.list_key, self.name_key = ("panels", "agent") if source.has_panels else ("agents", "name")
        self.label_key = "title" if source.has_panels else "label"
        document[self.list_key] = [
            {"name": entry} if isinstance(entry, str) else HandTyped(entry, "").values for entry in self.entries
        ]
        for owner in (document, *self.entries):
            for key in owner.keys() & {"settings", "vary"}:
                owner[key] = HandTyped(owner[key], "").values
        self._as_read, self._as_captioned = deepcopy(document), deepcopy(document)

    @classmethod
    def like(cls, setup: Setup, own_agents: OwnAgents) -> "Draft":
        """With the main window's world, agent, settings and seed."""
        spec = setup.agents[0]
        defaults = spec.algorithm.read_settings({}, setup.world)
        lacks_code = is_agent_file(spec.reference) and spec.reference not in own_agents
        agent = USUAL_LEARNER if lacks_code else spec.reference
        document = world_keys(setup.world) | {"seed": setup.seed, "runs": 30, "agents": [agent]}
        document["settings"] = {name: value for name, value in spec.chosen.items() if value != defaults[name]}
        draft = cls(Experiment(toml_text(document), UNTITLED), own_agents)
        draft._suit_the_world()
        return draft

    def experiment(self) -> Experiment:
        """Once it is changed, it has no caption until someone has checked that."""
        if self.document == self._as_read:
            return self.source
        document = {name: value for name, value in self.document.items() if value != {}}
        if self.document != self._as_captioned:
            document.pop("caption", None)
            if "title" in document:
                document["title"] = f"{self.source.title.removesuffix(' (changed)')} (changed)"
        return Experiment(toml_text(document), self.source.path)

    @property
    def caption_is_stale(self) -> bool:
        return bool(self.document.get("caption")) and self.document != self._as_captioned

    def describe(self, title: str, caption: str) -> None:
        self.document.update(title=title, caption=caption)
        self._as_captioned = deepcopy(self.document)
        self.source, self._as_read = self.experiment(), deepcopy(self.document)

    # The world

    @property
    def has_slots(self) -> bool:
        return "arms" in self.document or "testbed" in self.document

    @property
    def world_name(self) -> str:
        names = {"map": "its own map", "arms": "slot machines", "testbed": TESTBED}
        return next((name for key, name in names.items() if key in self.document), self.document.get("world", "maze"))

    def world(self) -> World:
        if "testbed" in self.document:
            return read_testbed(self.document["testbed"])
        return typed_world(HandTyped(self.document, self.source.path.name), self.source.path, self.source.seed)

    def set_world(self, keys: Table) -> None:
        if all(self.document.get(key) == value for key, value in keys.items()):
            return
        had_slots = self.has_slots
        self._drop(*WORLD_KEYS, "y_limits")
        self.document.update(keys)
        if had_slots != self.has_slots:
            self._drop("measures", "show", *UNITS)
        if not self.source.has_panels:
            self._suit_the_world()

    def _suit_the_world(self) -> None:
        self.entries[:] = [entry for entry in self.entries if self.suits(self.algorithm(entry))]
        if not self.entries:
            self.entries.append({"name": "action-value" if self.has_slots else USUAL_LEARNER})
        if not self.document.keys() & UNITS:
            self.document[self.unit] = 1000 if self.has_slots else 100
        self._drop_unused()

    # The agents

    @property
    def entries(self) -> list[Table]:
        entries: list[Table] = self.document[self.list_key]
        return entries

    def find(self, name: str) -> type[Algorithm]:
        """A student's agent is the one that was loaded last."""
        if not is_agent_file(name):
            return ALGORITHMS[spelled_as(name, ALGORITHMS)]
        return next(agents[name] for agents in self._agents if name in agents)

    def algorithm(self, entry: Table) -> type[Algorithm]:
        return self.find(entry[self.name_key])

    def suits(self, algorithm: type[Algorithm]) -> bool:
        return issubclass(algorithm, Strategy if self.has_slots else Learner)

    @property
    def settings(self) -> dict[str, Setting]:
        """Those that any of the agents has."""
        return {setting.name: setting for entry in self.entries for setting in self.algorithm(entry).settings}

    def given(self, entry: Table) -> Table:
        """The settings that the file gives this agent: a value, or a list of its own to vary over."""
        given = self.document.get("settings", {}) | entry.get("settings", {}) | entry.get("vary", {})
        names = [setting.name for setting in self.algorithm(entry).settings]
        return {name: given[name] for name in names if name in given and name not in self.vary}

    def add_agent(self, algorithm: type[Algorithm]) -> None:
        self.entries.append({"name": AgentSpec(algorithm, {}).reference})

    def remove_agent(self, index: int) -> None:
        if len(self.entries) == 1:
            raise InputError("That is the only one. Add another before you remove it.")
        del self.entries[index]
        self._drop_unused()

    def change_agent(self, entry: Table, settings: Mapping[str, object]) -> None:
        """Its label goes, since that may name the old values."""
        for name, value in settings.items():
            _forget(entry, name)
            entry.setdefault("vary" if isinstance(value, list) else "settings", {})[name] = value
            entry.pop(self.label_key, None)
        self._drop_unused()

    # What varies, and the axes

    @property
    def vary(self) -> Table:
        vary: Table = self.document.get("vary", {})
        return vary

    @property
    def varied(self) -> list[str]:
        return list(dict.fromkeys(name for owner in (self.document, *self.entries) for name in owner.get("vary", {})))

    def set_vary(self, vary: Table) -> None:
        for name in vary:
            _forget(self.document, name)
            for entry in self.entries:
                if _forget(entry, name):
                    entry.pop(self.label_key, None)
        self.document["vary"] = vary
        self._drop_unused()

    @property
    def unit(self) -> str:
        return "steps" if "steps" in self.document or self.has_slots else "episodes"

    @property
    def x(self) -> list[str]:
        return _words(self.document.get("x", []))

    def set_x(self, name: str) -> None:
        if [name] == (self.x or [self.unit]):
            return
        self._drop("x", "x_scale", "y_limits")
        if name in UNITS:
            self.document[name] = self.document.pop(self.unit, 100)
        else:
            self.document["x"] = name

    @property
    def measures(self) -> list[str]:
        """Those that get a chart."""
        if given := self.document.get("show") or self.document.get("measures"):
            return _words(given)
        if self.has_slots:
            return BANDIT_MEASURES
        predicts = [issubclass(self.algorithm(entry), Predictor) for entry in self.entries]
        return ([] if all(predicts) else ["return", "steps"]) + (["rms-error"] if any(predicts) else [])

    def measures_that_suit(self) -> list[str]:
        if self.has_slots:
            return BANDIT_MEASURES
        world, names = self.world(), []
        for name, measure in MEASURES.items():
            with suppress(InputError):
                for entry in self.entries:
                    measure.require(self.algorithm(entry), world)
                names.append(name)
        return names

    def set_measures(self, names: Sequence[str]) -> None:
        if not names:
            raise InputError("Keep at least one measure.")
        self._drop("show", "y_limits")
        self.document["show" if self.has_slots else "measures"] = list(names)

    def _drop(self, *keys: str) -> None:
        for key in keys:
            self.document.pop(key, None)

    def _drop_unused(self) -> None:
        for name in {*self.document.get("settings", {}), *self.vary} - self.settings.keys():
            _forget(self.document, name)
        if self.x and not set(self.x) & set(self.varied):
            self.set_x(self.unit)


def _forget(owner: Table, setting: str) -> bool:
    """Says whether the setting was there."""
    found = [key for key in ("settings", "vary") if setting in owner.get(key, {})]
    for key in found:
        del owner[key][setting]
        if not owner[key]:
            del owner[key]
    return bool(found)


def _words(given: object) -> list[str]:
    return [str(word).strip().lower() for word in (given if isinstance(given, list) else [given])]
