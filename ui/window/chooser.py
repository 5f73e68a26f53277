"""Choosing the world, the agent, the seed and the settings."""

from collections.abc import Callable
from dataclasses import replace

import ttkbootstrap as ttk

from agents.bandits.base import Strategy
from agents.description import Algorithm
from agents.learners.base import Learner
from agents.registry import ALGORITHMS
from training.analysis.frames import Frame
from training.engine.interventions import Branch
from training.engine.run import Run
from training.engine.setup import SEED, AgentSpec, Setup
from training.students.loading import agent_named
from ui.window.app import App
from ui.window.commands import Command
from ui.window.forms import Field, Form
from worlds.grid import World
from worlds.mapfile import BUILT_IN, load_world
from worlds.slots import Slots, parse_arms, random_slots

SLOT_MACHINES = "slot machines"


class SetupChooser:
    def __init__(self, app: App) -> None:
        self.app = app
        self.algorithms: dict[str, type[Algorithm]] = {a.title: a for a in ALGORITHMS.values()}
        self.own_worlds: dict[str, World] = {}
        self.script: dict[int, int] = {}  # a lesson's moves, which a reset keeps
        self._last_map = load_world("maze")
        self._shown: tuple[object, ...] = ()
        app.commands.add(
            Command("settings", "Settings and seed…", self.ask_settings, "Edit", ["Mod-comma"]),
            Command(
                "arms", "Choose the arms…", self.ask_arms, "Edit", enabled=lambda: isinstance(app.board.world, Slots)
            ),
            Command("reset", "Reset", lambda: self.restart(self.current()), "Run", ["Mod-r"]),
        )
        app.painters.append(self._paint)

    def build_toolbar(self) -> None:
        app, bar = self.app, self.app.toolbar
        labels = [ttk.Label(bar, text=text) for text in ("World", "Agent")]
        bar.spare += labels
        self.world_box = ttk.Combobox(bar, state="readonly", width=13, height=20)
        self.agent_box = ttk.Combobox(bar, state="readonly", width=17, height=20)
        tips = [ttk.ToolTip(box, text="", delay=600) for box in (self.world_box, self.agent_box)]
        self._world_tip, self._agent_tip = tips
        for column, (label, box, choose) in enumerate(
            zip(labels, (self.world_box, self.agent_box), (self.choose_world, self.choose_agent))
        ):
            label.grid(row=0, column=2 * column, padx=(0, 4))
            box.grid(row=0, column=2 * column + 1, padx=(0, 8))
            box.bind("<<ComboboxSelected>>", lambda _, box=box, choose=choose: self._selected(box, choose))  # type: ignore[misc]
        app.commands.button(bar, "settings", text="Settings…").grid(row=0, column=4)
        bar.columnconfigure(5, weight=1)

    def _selected(self, box: ttk.Combobox, choose: Callable[[str], None]) -> None:
        choice, self._shown = box.get(), ()
        box.selection_clear()
        self.app.boards[0].world_panel.focus_set()
        choose(choice)
        self.app.repaint()

    def _paint(self, frame: Frame) -> None:
        board, app = self.app.board, self.app
        world, algorithm = board.world, board.algorithm
        if (shown := (id(world), algorithm, frame.setup.seed)) == self._shown:
            return
        self._shown = shown
        if isinstance(world, World):
            self._last_map = world
            if world.name not in BUILT_IN:
                self.own_worlds[world.name] = world
        title = algorithm.title if algorithm in ALGORITHMS.values() else algorithm.name
        self.algorithms[title] = algorithm
        self.world_box.configure(values=[*BUILT_IN, SLOT_MACHINES, *list(self.own_worlds)[-10:]])
        self.agent_box.configure(values=list(self.algorithms))
        self.world_box.set(world.name)
        self.agent_box.set(title)
        self._world_tip.configure(text=BUILT_IN.get(world.name, world.name))
        self._agent_tip.configure(text=algorithm.summary or title)
        app.title(f"{algorithm.title} on {world.name}, seed {frame.setup.seed} – TraceMaze")

    def current(self) -> Setup:
        """The setup with the map and the settings as they now are."""
        frame = self.app.session.frame
        agents = tuple(AgentSpec(board.algorithm, board.settings) for board in frame.boards)
        return replace(frame.setup, world=frame.boards[0].world, agents=agents)

    def restart(self, setup: Setup, then: Callable[[], object] | None = None) -> None:
        """Begin again. Breakpoints and a lesson's moves stay for as long as the world does."""
        frame = self.app.session.frame
        old = frame.boards[0].world
        same_world = setup.world is old or (isinstance(old, World) and getattr(setup.world, "grid", None) == old.grid)
        self.script = self.script if same_world else {}
        script = dict(self.script)

        def make() -> Run:
            run = Run(replace(setup), Branch(actions=script))
            run.breakpoints = [b for b in frame.breakpoints if same_world and b.kind in setup.breakpoint_kinds]
            return run

        self.app.start(
            make,
            then,
            blocks=setup.runs_user_code or (isinstance(setup.world, World) and len(setup.world.cells) > 4000),
        )

    def use_world(self, world: World | Slots) -> None:
        setup = self.current()
        if isinstance(world, Slots) != isinstance(setup.world, Slots):
            spec = agent_named("epsilon-greedy" if isinstance(world, Slots) else "sarsa-lambda")
            setup = Setup(world, (spec,), setup.seed)
        self.restart(replace(setup, world=world), lambda: self.app.status.say(BUILT_IN.get(world.name, "")))

    def choose_world(self, name: str) -> None:
        if name == SLOT_MACHINES:
            self.use_world(random_slots(self.current().seed))
        else:
            self.use_world(self.own_worlds.get(name) or load_world(name))

    def choose_agent(self, title: str) -> None:
        self.restart(self.with_agent(self.current(), self.algorithms[title], self.app.session.side))

    def with_agent(self, setup: Setup, algorithm: type[Algorithm], side: int) -> Setup:
        """With slot machines in place of the map, or the other way round, if the agent needs that."""
        if issubclass(algorithm, Strategy) != isinstance(setup.world, Slots):
            world = random_slots(setup.seed) if issubclass(algorithm, Strategy) else self._last_map
            return Setup(world, (AgentSpec(algorithm, algorithm.read_settings({})),), setup.seed)
        agents = list(setup.agents)
        agents[side] = agents[side].switched_to(algorithm)
        learners = all(issubclass(spec.algorithm, Learner) for spec in agents)
        return replace(setup, agents=tuple(agents), same_moves=setup.same_moves and learners)

    def ask_settings(self) -> None:
        app, board, side = self.app, self.app.board, self.app.session.side
        settings, seed = board.algorithm.settings, app.frame_shown.setup.seed

        def accept(typed: dict[str, str]) -> None:
            new_seed = int(SEED.read(typed.pop("seed")))
            changed = {n: v for n, v in board.algorithm.read_settings(typed).items() if v != board.settings[n]}
            setup = self.current()
            if side >= len(setup.agents) or setup.agents[side].algorithm is not board.algorithm:
                return
            if new_seed == seed and all(board.algorithm.setting(name).live for name in changed):
                for name, value in changed.items():
                    app.session.change_setting(name, value)
                return
            agents = [p.changed(changed) if index == side else p for index, p in enumerate(setup.agents)]
            if setup.same_moves and "max-steps" in changed:
                agents = [spec.changed({"max-steps": changed["max-steps"]}) for spec in agents]
            self.restart(replace(setup, agents=tuple(agents), seed=new_seed))

        fields = [*(Field.of(setting, board.settings[setting.name]) for setting in settings), Field.of(SEED, seed)]
        restarts = ", ".join(setting.name for setting in (*settings, SEED) if not setting.live)
        Form(
            app,
            f"Settings of {board.algorithm.title}",
            fields,
            accept,
            f"Changing these starts the run again: {restarts}.",
        )

    def ask_arms(self) -> None:
        chances = ", ".join(f"{chance:.3g}" for chance in self.app.board.world.chances)
        shown = chances if self.app.view.marks.true_chances else len(self.app.board.world.chances)
        field = Field(
            "arms", "Arms", shown, "Each arm's chance to pay, as in 0.2, 0.5, 0.8; or how many to draw at random."
        )
        Form(
            self.app,
            "Slot machines",
            [field],
            lambda typed: self.use_world(parse_arms(typed["arms"], self.current().seed)),
        )
