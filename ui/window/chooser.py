"""Choosing the world, the agent, the seed and the settings."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import ttkbootstrap as ttk

from agents.bandits.action_value import ActionValue
from agents.bandits.base import Strategy
from agents.description import Algorithm
from agents.learners.base import Learner
from agents.registry import ALGORITHMS, FAMILIES, family_of
from training.analysis.frames import Frame
from training.analysis.labels import file_names
from training.engine.interventions import Branch
from training.engine.jobs import Job
from training.engine.playback import HistoryLost
from training.engine.run import Run
from training.engine.setup import SEED, AgentSpec, Setup, can_run
from training.students.stored import is_stand_in
from ui.drawing.viewstate import ViewState
from ui.panels.choice import Group, GroupedChoice
from ui.panels.toolbar import Toolbar
from ui.window.commands import Command, Commands
from ui.window.events import Then
from ui.window.forms import Field, Form
from ui.window.line_up import LineUp
from ui.window.messages import Messages
from ui.window.session import Session
from ui.window.shown import Shown
from ui.window.switcher import Switcher
from worlds.catalogue import BUILT_IN, load_world
from worlds.finite import World
from worlds.slots import Slots, parse_arms, random_slots
from worlds.testbed import ARM_MEAN_HELP, DRIFT_HELP, TESTBED, NormalArms, read_testbed

SLOT_MACHINES, GYMNASIUM = "slot machines", "A Gymnasium task…"
LARGE = 16_000  # pairs from which starting a run may take long enough to notice


class SetupChooser:
    def __init__(
        self,
        commands: Commands,
        shown: Shown,
        session: Session,
        switcher: Switcher,
        messages: Messages,
        viewing: ViewState,
    ) -> None:
        self.commands, self.shown, self.session, self.switcher = commands, shown, session, switcher
        self.messages, self.viewing = messages, viewing
        self.own_agents: dict[str, type[Algorithm]] = {}  # by their paths
        self.own_worlds: dict[str, World] = {}
        self.script: dict[int, int] = {}  # a lesson's moves, which a reset keeps
        self.begun_again: Setup | None = None  # of the last run that kept the world of the one before it
        self._last_world = load_world("maze")  # that is no row of slot machines
        self._shown: tuple[object, ...] = ()
        commands.add(
            Command("settings", "Settings and seed…", self.ask_settings, "Edit", ["Mod-comma"]),
            Command("arms", "Choose the arms…", self.ask_arms, "Edit", enabled=lambda: self.slots),
            Command("reset", "Reset", lambda: self.restart(self.current()), "Run", ["Mod-r"]),
        )
        self.line_up = LineUp(self)
        shown.painters.append(self._paint)

    @property
    def slots(self) -> Slots | None:
        world = self.shown.agent.world
        return world if isinstance(world, Slots) else None

    @property
    def algorithms(self) -> dict[str, type[Algorithm]]:
        """By what the chooser calls them."""
        own = list(self.own_agents.values())
        return {algorithm.title: algorithm for algorithm in ALGORITHMS.values()} | dict(zip(file_names(own), own))

    def build_toolbar(self, bar: Toolbar) -> None:
        self._toolbar = bar
        self.world_box = GroupedChoice(bar, 14, self._worlds, self.choose_world)
        self.agent_box = GroupedChoice(bar, 18, self._agents, self.choose_agent)
        self._tips = [ttk.ToolTip(box, text="", delay=600) for box in (self.world_box, self.agent_box)]
        for column, (text, box) in enumerate((("World", self.world_box), ("Agent", self.agent_box))):
            bar.spare.append(label := ttk.Label(bar, text=text))
            label.grid(row=0, column=2 * column, padx=(0, 4))
            box.grid(row=0, column=2 * column + 1, padx=(0, 8))
        bar.spare.append(settings := self.commands.button(bar, "settings", text="Settings…"))
        settings.grid(row=0, column=5)
        bar.columnconfigure(6, weight=1)

    def _worlds(self) -> list[Group]:
        first, *others = dict.fromkeys(entry.group for entry in BUILT_IN.values())
        names = {
            group: [name for name, entry in BUILT_IN.items() if entry.group == group] for group in (first, *others)
        }
        groups = [Group(names[first]), *(Group(names[group], group) for group in others)]
        return [*groups, Group([SLOT_MACHINES, TESTBED, GYMNASIUM]), Group(list(self.own_worlds)[-10:])]

    def _agents(self) -> list[Group]:
        built_in = ALGORITHMS.values()
        titles = [([a.title for a in built_in if family_of(a) == name], name) for name in FAMILIES.values()]
        own = file_names(list(self.own_agents.values()))
        return [Group(titles[0][0]), *(Group(*group) for group in titles[1:]), Group(own)]

    def _paint(self, frame: Frame) -> None:
        world, algorithm = frame.given_world, self.shown.agent.algorithm
        algorithms = [agent.algorithm for agent in frame.agents]
        if (shown := (id(world), algorithm, algorithms, frame.setup.seed)) == self._shown:
            return
        self._shown = shown
        if not self.slots:
            self._last_world = world
            if world.name not in BUILT_IN:
                self.own_worlds[world.name] = world
        for own in (*algorithms, algorithm):  # of two versions of one file, the one being followed wins
            if own not in ALGORITHMS.values() and not is_stand_in(frame.setup):
                self.own_agents[AgentSpec(own, {}).reference] = own
        title = next((title for title, known in self.algorithms.items() if known is algorithm), algorithm.name)
        self.world_box.set(world.name)
        self.agent_box.set(title)
        self._toolbar.fit()
        for tip, text in zip(self._tips, (_summary(world) or world.name, algorithm.summary or title)):
            tip.configure(text=text)
        self.commands.root.title(f"{algorithm.title} on {world.name}, seed {frame.setup.seed} – TraceMaze")

    def current(self) -> Setup:
        """The setup with the world and the settings as they now are."""
        frame = self.shown.frame
        agents = tuple(spec.with_settings(agent.settings) for spec, agent in zip(frame.setup.agents, frame.agents))
        return replace(frame.setup, world=frame.given_world, agents=agents)

    def restart(self, setup: Setup, then: Callable[[], object] | None = None, new_world: bool = False) -> None:
        """Begin again. Breakpoints and a lesson's moves stay for as long as the world does."""
        if is_stand_in(setup):
            raise HistoryLost("Starting again needs this agent's code, which has not been allowed to run.")
        frame = self.shown.frame
        same_world = setup.world is frame.given_world or setup.world.layout == frame.given_world.layout
        self.script = self.script if same_world else {}
        script = dict(self.script)

        def make() -> Run:
            run = Run(replace(setup), Branch(actions=script))
            run.breakpoints = [b for b in frame.breakpoints if same_world and b.kind in setup.breakpoint_kinds]
            if setup.world is frame.given_world and not new_world:
                self.begun_again = run.setup
            return run

        self.switcher.start(make, then, blocks=setup.runs_user_code or setup.world.offered.size > LARGE)

    def replace_run(self, make: Callable[[], Run | Job[Run]], then: Callable[[], object] | None = None) -> None:
        """Put a run on show that has nothing to do with this one."""

        def begun() -> None:
            self.script = {}
            if then:
                then()

        self.switcher.start(make, begun, blocks=True)

    def use_world(self, world: World, then: Callable[[], object] | None = None) -> None:
        setup = self.current()
        if all(_suits(spec.algorithm, world) for spec in setup.agents):
            setup = replace(setup, world=world, agents=tuple(spec.moved(setup.world, world) for spec in setup.agents))
        else:
            able = (algorithm for algorithm in ALGORITHMS.values() if can_run(algorithm, world))
            algorithm = ActionValue if isinstance(world, NormalArms) else next(able)
            setup = Setup(world, (AgentSpec.of(algorithm, {}, world),), setup.seed)
        self.restart(setup, then or partial(self.messages.say, _summary(world)), new_world=True)

    def load(self, read: Callable[[], World]) -> None:
        """Use a world that may take a while to read or make."""

        def job() -> Job[None]:
            self.session.tell(Then(partial(self.use_world, read())))
            yield from ()

        self.session.prepare(job())

    def choose_world(self, name: str) -> None:
        self.commands.home().focus_set()
        if name == SLOT_MACHINES:
            self.use_world(random_slots(self.current().seed))
        elif name == TESTBED:
            self.use_world(NormalArms())
        elif name == GYMNASIUM:
            field = Field("task", "Task", "Taxi", "One with a transition table, such as FrozenLake8x8 or CliffWalking.")
            Form(
                self.commands.root,
                "Gymnasium",
                [field],
                lambda typed: self.use_world(load_world(f"gym:{typed['task']}")),
            )
        else:
            self.load(lambda: self.own_worlds.get(name) or load_world(name))

    def choose_agent(self, title: str) -> None:
        self.commands.home().focus_set()
        self.restart(self.with_agent(self.current(), self.algorithms[title], self.shown.side))

    def with_agent(self, setup: Setup, algorithm: type[Algorithm], side: int) -> Setup:
        """With slot machines in place of the world, or the other way round, if the agent needs that."""
        if not can_run(algorithm, setup.world):
            world = self._last_world if can_run(algorithm, self._last_world) else random_slots(setup.seed)
            return Setup(world, (AgentSpec.of(algorithm, {}, world),), setup.seed)
        agents = list(setup.agents)
        agents[side] = agents[side].switched_to(algorithm, setup.world)
        learners = all(issubclass(spec.algorithm, Learner) for spec in agents)
        return replace(setup, agents=tuple(agents), same_moves=setup.same_moves and learners)

    def ask_settings(self) -> None:
        agent, side, seed = self.shown.agent, self.shown.side, self.shown.frame.setup.seed
        algorithm = agent.algorithm

        def accept(typed: dict[str, str]) -> None:
            new_seed = int(SEED.read(typed.pop("seed")))
            changed = {
                n: v for n, v in algorithm.read_settings(agent.settings | typed).items() if v != agent.settings[n]
            }
            if new_seed == seed and all(algorithm.setting(name).live for name in changed):
                for name, value in changed.items():
                    self.session.change_setting(name, value, side)
                return
            setup = self.current()
            agents = [spec.changed(changed) if index == side else spec for index, spec in enumerate(setup.agents)]
            if setup.same_moves and "max-steps" in changed:
                agents = [spec.changed({"max-steps": changed["max-steps"]}) for spec in agents]
            self.restart(replace(setup, agents=tuple(agents), seed=new_seed))

        fields = [
            *(Field.of(setting, agent.settings[setting.name]) for setting in algorithm.settings if setting.in_form),
            Field.of(SEED, seed),
        ]
        restarts = ", ".join(setting.name for setting in (*algorithm.settings, SEED) if not setting.live)
        intro = f"Changing these starts the run again: {restarts}."
        Form(self.commands.root, f"Settings of {algorithm.title}", fields, accept, intro)

    def ask_arms(self) -> None:
        assert self.slots
        if isinstance(self.slots, NormalArms):
            fields = [
                Field("arm-mean", "Arm mean", f"{self.slots.mean:g}", ARM_MEAN_HELP),
                Field("drift", "Drift", f"{self.slots.drift:g}", DRIFT_HELP),
            ]
            Form(self.commands.root, "Testbed", fields, lambda typed: self.use_world(read_testbed(typed)))
            return
        chances = self.slots.chances
        shown = ", ".join(f"{chance:.3g}" for chance in chances) if self.viewing.true_chances else len(chances)
        field = Field(
            "arms", "Arms", shown, "Each arm's chance to pay, as in 0.2, 0.5, 0.8; or how many to draw at random."
        )
        seed = self.current().seed
        Form(
            self.commands.root, "Slot machines", [field], lambda typed: self.use_world(parse_arms(typed["arms"], seed))
        )


def _suits(algorithm: type[Algorithm], world: World) -> bool:
    return can_run(algorithm, world) and (not issubclass(algorithm, Strategy) or algorithm.can_play(world))


def _summary(world: World) -> str:
    if isinstance(world, NormalArms):
        return "Book section 2.3: ten arms with normal rewards, which the seed draws."
    return BUILT_IN[world.name].summary if world.name in BUILT_IN else ""
