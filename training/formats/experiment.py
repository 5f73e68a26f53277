"""Experiments: TOML files that name a comparison, or some pictures of values. docs/experiments.md gives their form."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from math import isfinite
from pathlib import Path
from typing import Any

from agents.description import Algorithm, Setting, Value
from agents.planners.base import Planner
from agents.registry import ALGORITHMS
from training.analysis.bandit_comparison import BanditComparison
from training.analysis.comparison import MAX_RUNS, Comparison, Vary, parse_values
from training.analysis.layout import X_SCALES, Layout
from training.analysis.measures import find_measure
from training.analysis.panels import Panel
from training.analysis.trials import EPISODE, STEP
from training.engine.loop import FOREVER
from training.engine.setup import SEED, AgentSpec, Setup, is_agent_file, require_settings
from training.formats.files import write_text
from training.formats.hand_typed import HandTyped, spelled_as, typed_action
from training.formats.policyfile import read_policy, with_policy_read
from training.formats.schema import REQUIRED
from training.formats.toml_text import Place, line_of, parse_toml, toml_text
from training.formats.typed_world import typed_world
from training.formats.varied_policies import with_policies_read
from training.students.loading import find_agent
from worlds.errors import InputError, nearest, to_number
from worlds.finite import World
from worlds.slots import Slots
from worlds.testbed import read_testbed
from worlds.textfile import read_text

SUFFIX = ".toml"
FOLDER = Path(__file__).parent.parent / "figures"
MAX_BYTES = 2_000_000
MAX_LENGTH = 1_000_000
MAX_WORK = 200_000_000  # episodes or steps, over all runs
MOST_AGENTS, MOST_PANELS = 100, 24
LAYERS = ("values", "numbers", "arrows", "traces", "move", "path")
SHARED_NAMES = ("title", "caption", "world", "map", "arms", "testbed", "seed", "settings")
COMPARISON_NAMES = ("agents", "vary", "runs", "episodes", "steps", "measures")
LAYOUT_NAMES = ("x", "x_scale", "y_limits", "show", "chart_each_agent")
PANEL_NAMES = ("title", "agent", "settings", "sweeps", "episodes", "steps", "moves", "layers")

# From an agent's file as the experiment names it, to the file that may run, or to the agent if it is loaded already.
Locate = Callable[[str], str | type[Algorithm]]


class Section(HandTyped):
    """A table of an experiment, whose errors name their lines."""

    def __init__(self, values: object, file: str, text: str, place: Place = ()) -> None:
        self.file, self.text, self.place = file, text, place
        with self.at():
            super().__init__(values, file)

    @contextmanager
    def at(self, *names: str) -> Iterator[None]:
        """Errors in the block are about this value."""
        try:
            yield
        except _Placed:
            raise
        except InputError as error:
            line = line_of(self.text, (*self.place, *names))
            where = f"{self.file}, line {line}" if line else self.file
            raise _Placed(f"{where}: {str(error).removeprefix(f'{self.file}: ')}") from error

    def get(self, name: str, kind: type, default: Any = REQUIRED) -> Any:
        with self.at(name):
            return super().get(name, kind, default)

    def allow(self, *known: str) -> None:
        for name in self.values:
            with self.at(name):
                HandTyped({name: None}, self.file).only(known)

    def one_of(self, *names: str) -> str | None:
        given = [name for name in self.values if name in names]
        with self.at(*given[1:2]):
            if len(given) > 1:
                raise self.error(f"give {given[0]} or {given[1]}, not both")
        return given[0] if given else None

    def count(self, name: str, default: int, low: int, high: float) -> int:
        with self.at(name):
            return int(Setting(name, name, 0, "", low, high).read(self.get(name, object, default)))

    def words(self, name: str, known: Sequence[str] = ()) -> tuple[str, ...]:
        """A list of words, or a single one."""
        given = self.get(name, object, [])
        words = tuple(str(word).strip().lower() for word in (given if isinstance(given, list) else [given]))
        with self.at(name):
            for word in words:
                if known and word not in known:
                    raise InputError(f"{name} cannot be {word[:30]}. {nearest(word, known)}")
        return words

    def table(self, name: str) -> "Section":
        return Section(self.get(name, dict, {}), self.file, self.text, (*self.place, name))

    def tables(self, name: str, most: int) -> list["Section"]:
        """A bare word stands for a table with just that name."""
        entries = [{"name": entry} if isinstance(entry, str) else entry for entry in self.get(name, list, [])]
        with self.at(name):
            if not 1 <= len(entries) <= most:
                raise self.error(f"{name} has {len(entries):,} entries, and needs from 1 to {most}")
        return [Section(entry, self.file, self.text, (name, index)) for index, entry in enumerate(entries)]


class _Placed(InputError):
    """Its message already says where in the file the fault is."""


class Experiment:
    """An experiment's text, and what it stands for. Reading one runs no code and loads no world."""

    def __init__(self, text: str, path: Path) -> None:
        self.text, self.path = text, path
        self.top = top = Section(parse_toml(text, path.name), path.name, text)
        self.has_panels = "panels" in top
        top.allow(*SHARED_NAMES, *(("panels",) if self.has_panels else (*COMPARISON_NAMES, *LAYOUT_NAMES)))
        self.title = top.get("title", str, path.stem)
        self.caption = " ".join(top.get("caption", str, "").split())
        self.seed = top.count("seed", int(SEED.default), 0, SEED.high)
        self._entries = top.tables("panels", MOST_PANELS) if self.has_panels else top.tables("agents", MOST_AGENTS)
        self._agent_key = "agent" if self.has_panels else "name"
        self.layout = self._layout()

    @classmethod
    def read(cls, path: Path) -> "Experiment":
        return cls(read_text(path, MAX_BYTES), path)

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def document(self) -> dict[str, Any]:
        """The file's values, for a form. They are a copy."""
        return HandTyped(parse_toml(self.text, self.path.name), self.path.name).values

    @property
    def agent_files(self) -> list[str]:
        return [name for entry in self._entries if is_agent_file(name := entry.get(self._agent_key, str))]

    def edited(self, **changes: object) -> "Experiment":
        """With other values at the top of the file. None removes one. The file's comments are lost."""
        document = {name: value for name, value in (self.document | changes).items() if value is not None}
        return Experiment(toml_text(document), self.path)

    def save(self, path: Path) -> "Experiment":
        """In another folder, the files that it names are given by their whole paths, so that they are still found."""
        text, document = self.text, self.document
        if path.parent.resolve() != (folder := self.path.parent.resolve()):
            # A built-in figure's policy is written out, since its file is elsewhere on another machine.
            ours = FOLDER.resolve()
            moved = _with_files(
                document, folder, lambda file: read_policy(file, self._world()) if file.parent == ours else str(file)
            )
            text = text if moved == document else toml_text(moved)
        write_text(path, text)
        return Experiment(text, path)

    def comparison(self, locate: Locate | None = None, runs: int | None = None) -> Comparison:
        """Checked, and ready to play. An agent's file runs only if `locate` is given."""
        top, world = self.top, self._world()
        specs = self._specs(world, locate)
        kind = BanditComparison if isinstance(world, Slots) else Comparison
        runs = runs or top.count("runs", 30, 1, MAX_RUNS)
        counted = top.one_of("episodes", "steps") or ("steps" if kind is BanditComparison else "episodes")
        length, unit = top.count(counted, 100, 1, MAX_LENGTH), STEP if counted == "steps" else EPISODE
        names: dict[Value, str] = {}
        vary = self._vary(top, specs, world, names)
        own = [self._vary(entry, [spec], world, names) for entry, spec in zip(self._entries, specs)]
        with top.at("measures"):
            measures = top.words("measures")
            for measure in measures if kind is Comparison else ():
                for spec in specs:
                    find_measure(measure).require(spec.algorithm, world)
        titles = [entry.get("label", str, "") for entry in self._entries]
        with top.at():
            comparison = kind(
                world,
                specs,
                vary,
                runs,
                length,
                self.seed,
                unit=unit,
                measures=measures,
                own_vary=own,
                names=names,
                titles=titles,
            )
        with top.at(counted):
            if (work := len(comparison.variants) * runs * length) > MAX_WORK:
                raise InputError(f"That makes {work:,} {counted} in all, past the limit of {MAX_WORK:,}.")
        top.words("show", [measure.name for measure in comparison.measures])
        with top.at("x"):
            self.layout.check(comparison)
        return comparison

    def panels(self, locate: Locate | None = None) -> list[Panel]:
        world = self._world()
        return [self._panel(entry, spec, world) for entry, spec in zip(self._entries, self._specs(world, locate))]

    def _layout(self) -> Layout:
        top = self.top
        limits = [to_number(str(limit)) for limit in top.get("y_limits", list, [])]
        y_limits = None
        with top.at("y_limits"):
            match limits:
                case [float(low), float(high)] if low < high and isfinite(high - low):
                    y_limits = low, high
                case [_, *_]:
                    raise top.error("y_limits must be two numbers, the lower one first")
        x, x_scale = top.words("x"), (*top.words("x_scale", X_SCALES), X_SCALES[0])[0]
        return Layout(x, x_scale, y_limits, top.words("show"), top.get("chart_each_agent", bool, False))

    def _world(self) -> World:
        with self.top.at(self.top.one_of("world", "map", "arms", "testbed") or "world"):
            if "testbed" in self.top:
                (testbed := self.top.table("testbed")).allow("arm-mean", "drift")
                return read_testbed(testbed.values)
            if any(str(self.top.values.get(name)).strip().lower() == "testbed" for name in ("world", "arms")):
                return read_testbed({})
            return typed_world(self.top, self.path, self.seed)

    def _specs(self, world: World, locate: Locate | None) -> list[AgentSpec]:
        """Each agent, with those of the shared settings that it has, and then its own."""
        specs = []
        for entry in self._entries:
            entry.allow(*(PANEL_NAMES if self.has_panels else ("name", "label", "settings", "vary")))
            name = entry.get(self._agent_key, str)
            with entry.at(self._agent_key):
                found: str | type[Algorithm]
                if not is_agent_file(name):
                    found = spelled_as(name, ALGORITHMS)
                elif locate:
                    found = locate(name)
                else:
                    raise entry.error(f"it uses the code in {name}, which has not been allowed to run")
                specs.append(AgentSpec.of(find_agent(found) if isinstance(found, str) else found, {}, world))
        specs = self._changed(specs, self.top.table("settings"), world)
        return [self._changed([spec], entry.table("settings"), world)[0] for entry, spec in zip(self._entries, specs)]

    def _changed(self, specs: list[AgentSpec], settings: Section, world: World) -> list[AgentSpec]:
        for name, value in settings.values.items():
            with settings.at(name):
                require_settings(specs, [name])
                read = with_policy_read({name: value}, world, self.path.parent)
                specs = [spec.changed(read) if name in spec.settings else spec for spec in specs]
        return specs

    def _vary(self, owner: Section, specs: list[AgentSpec], world: World, names: dict[Value, str]) -> Vary:
        """Adds the names of any policies' files to `names`."""
        table = owner.table("vary")
        vary: dict[str, Sequence[object]] = {}
        for name, given in table.values.items():
            with table.at(name):
                require_settings(specs, [name])
                if name in owner.table("settings"):
                    raise table.error(f"{name} is both set and varied")
                typed = given if isinstance(given, list) else parse_values(name, str(given))
                if not 1 <= len(typed) <= MAX_RUNS:
                    raise table.error(f"{name} has {len(typed):,} values, and needs from 1 to {MAX_RUNS:,}")
                read, files = with_policies_read({name: typed}, world, self.path.parent)
                for setting in {spec.algorithm.setting(name) for spec in specs if name in spec.settings}:
                    vary[name] = [setting.read(value) for value in read[name]]
                names.update(files)
        for entry in self._entries if owner is self.top else ():
            for name in vary.keys() & entry.table("settings").values:
                with entry.at("settings", name):
                    raise entry.error(f"{name} is both set and varied")
        return vary

    def _panel(self, entry: Section, spec: AgentSpec, world: World) -> Panel:
        plans = issubclass(spec.algorithm, Planner)
        counted = entry.one_of("sweeps", "episodes", "steps")
        with entry.at(counted or "agent"):
            if counted not in (("sweeps", "steps", None) if plans else ("episodes", "steps")):
                raise entry.error(
                    f"{spec.algorithm.name} is drawn after some {'sweeps' if plans else 'episodes'} or steps"
                )
        count = entry.count(counted, 0, 0, MAX_LENGTH) if counted else FOREVER
        with entry.at("moves"):
            moves = {
                step: typed_action(move, world, entry) for step, move in enumerate(entry.get("moves", list, []), 1)
            }
        last_step, last_episode = (count, FOREVER) if counted == "steps" else (FOREVER, count)
        title, layers = entry.get("title", str, spec.algorithm.title), entry.words("layers", LAYERS)
        return Panel(title, Setup(world, (spec,), self.seed), last_step, last_episode, moves, layers)


def _with_files(value: Any, folder: Path, replaced: Callable[[Path], object], key: str = "") -> Any:
    if isinstance(value, Mapping):
        return {name: _with_files(inner, folder, replaced, name.lower()) for name, inner in value.items()}
    if isinstance(value, list):
        return [_with_files(inner, folder, replaced, key) for inner in value]
    names_a_file = key in ("world", "policy", "name", "agent", "agents") and isinstance(value, str)
    return replaced(folder / value) if names_a_file and (folder / value).is_file() else value


def built_in_figures() -> list[Experiment]:
    """In the book's order, with each chapter's examples after its figures."""

    def place(path: Path) -> tuple[int, bool, int]:
        chapter, number = map(int, re.findall(r"\d+", path.stem))
        return chapter, path.stem.startswith("example"), number

    return [Experiment.read(path) for path in sorted(FOLDER.glob(f"*{SUFFIX}"), key=place)]


def find_experiment(name_or_path: str) -> Experiment:
    built_in = {path.stem: path for path in sorted(FOLDER.glob(f"*{SUFFIX}"))}
    if (name := spelled_as(name_or_path, built_in)) in built_in:
        return Experiment.read(built_in[name])
    if (path := Path(name_or_path)).suffix.lower() != SUFFIX and not path.is_file():
        raise InputError(f"There is no figure or file called {name}. {nearest(name, built_in)}")
    return Experiment.read(path)
