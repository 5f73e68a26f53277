"""Choosing the policy that a predictor follows or a planner evaluates, and painting one."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from tkinter import filedialog

import ttkbootstrap as ttk

from agents.policies import OPTIMAL, POLICY_SETTING, UNIFORM, chances_of, own_policy, painted
from training.analysis.frames import AgentFrame, Frame
from training.engine.jobs import Job
from training.engine.run import Run
from training.formats.kinds import POLICY
from training.formats.policyfile import policy_rows, read_policy
from training.formats.results import write_csv
from ui.drawing.viewstate import Spot
from ui.panels.choice import Group, GroupedChoice
from ui.panels.toolbar import Toolbar
from ui.window.commands import Command, Commands
from ui.window.files import ask_where_to_save
from ui.window.messages import Messages
from ui.window.session import Session
from ui.window.shown import Shown
from ui.window.workspace import Workspace

NAME = POLICY_SETTING.name
PAINT, OPEN, SAVE = "Paint it", "From a file…", "Save it…"
HOW_TO_PAINT = "Click an action to make it the state's policy. Further clicks add actions to it, or take them out."


class PolicyChooser:
    def __init__(
        self, commands: Commands, shown: Shown, session: Session, messages: Messages, workspace: Workspace
    ) -> None:
        self.commands, self.shown, self.session, self.messages = commands, shown, session, messages
        self.viewing = workspace.viewing
        self.actions: dict[str, Callable[[], None]] = {
            **{name: partial(self.use, name) for name in (UNIFORM, OPTIMAL)},
            PAINT: self.toggle_painting, OPEN: self.ask_file, SAVE: self.ask_to_save,
        }  # fmt: skip
        commands.add(
            *(Command(f"policy {label}", label.capitalize(), action, "Edit/Policy", enabled=self.applies)
              for label, action in self.actions.items())
        )  # fmt: skip
        shown.painters.append(self._paint)
        workspace.retouches.append(self._with_the_policy)

    def _with_the_policy(self, agent: AgentFrame) -> AgentFrame:
        """While it is being painted, the arrows are the policy's, even for a planner that shows greedy ones."""
        if not (self.viewing.painting_policy and NAME in agent.settings):
            return agent
        chances = chances_of(agent.world, agent.settings[NAME], float(agent.settings["gamma"]))
        return replace(agent, tables=replace(agent.tables, chosen=agent.world.by_state(chances)))

    def applies(self) -> bool:
        return NAME in self.shown.agent.settings

    def build_toolbar(self, bar: Toolbar) -> None:
        groups = [Group([UNIFORM, OPTIMAL]), Group([PAINT, OPEN, SAVE])]
        self.bar, self.box = bar, GroupedChoice(bar, 9, lambda: groups, self._chosen)
        ttk.ToolTip(self.box, text="The policy whose values are wanted", delay=600)

    def _chosen(self, label: str) -> None:
        self.commands.home().focus_set()
        self.actions[label]()

    def _paint(self, frame: Frame) -> None:
        self.viewing.painting_policy = self.viewing.painting_policy and self.applies()
        if self.applies():
            policy = self.shown.agent.settings[NAME]
            self.box.set(f"π: {policy if policy in POLICY_SETTING.choices else 'own'}")
        if self.applies() != bool(self.box.winfo_manager()):
            if self.applies():
                self.box.grid(row=0, column=4, padx=(0, 8))
            else:
                self.box.grid_forget()
            self.bar.fit()
        if not self.viewing.painting_policy:
            self.messages.notice.hide("policy")
        elif not self.messages.notice.kind:
            self.viewing.painting_policy = False  # its banner was closed
            self.shown.repaint()

    def use(self, policy: object) -> None:
        side = self.shown.side
        self.session.intervene(lambda run: run.change_setting(NAME, policy, side), blocks=True)

    def toggle_painting(self) -> None:
        self.viewing.painting_policy = not self.viewing.painting_policy
        if self.viewing.painting_policy:
            self.messages.notice.show(HOW_TO_PAINT, kind="policy")
        self.shown.repaint()

    def takes_click(self, spot: Spot) -> bool:
        if not (self.viewing.painting_policy and self.messages.notice.kind == "policy"):
            return False
        side = self.shown.side

        def job(run: Run) -> Job[None]:
            world, settings = run.loop.sides[side].world, run.loop.sides[side].agent.current_settings()
            if spot.action is not None and spot.action in world.actions_of(spot.state):
                chances = chances_of(world, settings[NAME], float(settings["gamma"]))
                untouched = (chances[:, world.columns[spot.state]] > 0).sum() == len(world.actions_of(spot.state))
                policy = own_policy(world, painted(world, chances, spot.state, spot.action, alone=untouched))
                yield from run.change_setting(NAME, policy, side)

        self.session.intervene(job)
        return True

    def ask_file(self) -> None:
        setup, world = self.shown.frame.setup, self.shown.agent.world
        kinds = [("A policy", ".csv .txt .tsv"), ("All files", "*")]
        answer = filedialog.askopenfilename(parent=self.commands.root, filetypes=kinds)
        if answer and self.shown.frame.setup is setup:
            self.use(read_policy(Path(answer), world))

    def ask_to_save(self) -> None:
        world, settings = self.shown.agent.world, self.shown.agent.settings
        if path := ask_where_to_save(self.commands.root, "policy.csv", POLICY):
            write_csv(
                path, policy_rows(world, world.by_state(chances_of(world, settings[NAME], float(settings["gamma"]))))
            )
            self.messages.say(f"Saved {path}")
