"""Play, pause, step and rewind: their commands, their buttons and the timeline."""

from functools import partial

import ttkbootstrap as ttk

from training.analysis.frames import Frame
from training.engine.learning import Learning
from ui.panels.canvas import View
from ui.panels.speed import SpeedControl
from ui.panels.timeline import Timeline
from ui.panels.toolbar import Toolbar
from ui.window.app import TRANSPORT
from ui.window.commands import Command, Commands
from ui.window.forms import Field, Form, whole_number
from ui.window.playing import Playing
from ui.window.preferences import Preferences
from ui.window.session import Session
from ui.window.shown import Shown
from worlds.grid import Grid


def _goal_label(frame: Frame) -> str:
    """What `at_goal` stops at. Off a grid, a goal is an ending that pays."""
    world = frame.agents[0].world
    if frame.words is not Learning.words:
        return frame.words.goal
    if "goal" in world.reachable_endings:
        return frame.words.goal if isinstance(world, Grid) else "Next win"
    if not world.reachable_endings:
        return "Next reward"
    on_the_way, _ = world.largest_rewards
    return "Reward or end" if on_the_way > abs(world.usual_reward) else "Next end"


class Transport:
    def __init__(
        self, commands: Commands, shown: Shown, session: Session, playing: Playing, preferences: Preferences
    ) -> None:
        self.commands, self.shown, self.session, self.playing, self.preferences = (
            commands,
            shown,
            session,
            playing,
            preferences,
        )
        self._shown: tuple[object, ...] = ()
        self._position = ""

        def can_go_on() -> bool:
            return not shown.frame.halted

        def can_go_back() -> bool:
            return shown.frame.step > 0 or session.worker.busy

        commands.add(
            Command("play", "Play or pause", self.toggle, "Run", ["space"], can_go_on, divider=True),
            Command("step", "Step", playing.step, "Run", ["Right"], can_go_on),
            Command("back", "Step back", playing.back, "Run", ["Left", "BackSpace"], can_go_back),
            Command("episode", "To the episode's end", partial(playing.rush, 1), "Run", ["Shift-Right"], can_go_on),
            Command("episode back", "Back an episode", playing.back_an_episode, "Run", ["Shift-Left"], can_go_back),
            Command("goal", "To the next goal, reward or end", playing.rush, "Run", ["g"], can_go_on),
            Command("train", "Train…", self.ask_episodes, "Run", ["t"], can_go_on),
            Command("first", "To the first step", partial(playing.go_to, 0), "Run", ["Home"], divider=True),
            Command("last", "To the last step", partial(playing.go_to, lambda run: run.branch.end), "Run", ["End"]),
            Command("go to", "Go to step…", self.ask_step, "Run", ["Mod-g"]),
            Command("faster", "Faster", lambda: self.speed.shift(1), "Run", ["bracketright"], divider=True),
            Command("slower", "Slower", lambda: self.speed.shift(-1), "Run", ["bracketleft"]),
        )  # fmt: skip
        commands.submenu("Run/Undo a what-if", self._futures)
        shown.painters.append(self._paint)

    def build_bars(self, top: Toolbar, view: View) -> None:
        self._toolbar, button = top, self.commands.button
        self.drive_button = button(top, "drive", text="Drive")
        self.goal_button = button(top, "goal", text="Next goal")
        train_button = button(top, "train", text="Train…")
        top.spare += [train_button, self.drive_button, self.goal_button]
        for column, widget in enumerate((self.drive_button, self.goal_button, train_button), 7):
            widget.grid(row=0, column=column, padx=(4, 0))
        self.speed = SpeedControl(top, self._speed_changed)
        self.speed.grid(row=0, column=10, padx=(12, 0))
        self.speed.set_speed(self.preferences.speed)

        bar = ttk.Frame(self.commands.root, padding=(8, 4, 8, 2))
        bar.grid(row=TRANSPORT, column=0, sticky="ew")
        icons = {"reset": "arrow-counterclockwise", "episode back": "skip-start-fill", "back": "caret-left-fill",
                 "play": "", "step": "caret-right-fill", "episode": "skip-end-fill"}  # fmt: skip
        self.buttons = {
            name: button(bar, name, icon=icon, icon_only=True)
            if icon
            else button(bar, name, width=6, bootstyle="primary")
            for name, icon in icons.items()
        }
        for name, widget in self.buttons.items():
            widget.pack(side="left", fill="y", padx=(0, 10 if name == "reset" else 2))
        self.position = ttk.Label(bar, anchor="e", style="Caption.TLabel", width=22)
        self.position.pack(side="right")
        self.timeline = Timeline(bar, view, self.playing.go_to)
        self.timeline.pack(fill="both", expand=True, padx=6)
        tip = "Drag to any step. Blue: goals. Orange: traps. ◆ a setting changed. ■ the map changed. Purple: driven."
        ttk.ToolTip(self.timeline, text=tip, delay=1200)

    def _paint(self, frame: Frame) -> None:
        playing = self.playing
        if (shown := (playing.on, playing.driving, goal := _goal_label(frame))) != self._shown:
            self._shown = shown
            self.buttons["play"].configure(text="Pause" if playing.on else "Play")
            self.drive_button.configure(bootstyle="warning" if playing.driving else "default")
            self.goal_button.configure(text=goal)
            self._toolbar.fit()
        if (position := frame.agents[0].position) != self._position:
            self._position = position
            self.position.configure(text=position, width=max(22, len(position)))
        self.timeline.show(frame)

    def toggle(self) -> None:
        if self.playing.on:
            self.playing.pause()
        else:
            self.playing.play()
        self.shown.repaint()

    def _speed_changed(self, speed: float, by_user: bool) -> None:
        self.playing.speed = speed
        if by_user:
            self.preferences.speed = int(min(speed, 10**9))
        if self.playing.on:
            self.session.wake()

    def lend_speed(self, speed: float | None) -> None:
        """For a lesson or a walk, without becoming the user's own. None gives them theirs back."""
        self.speed.set_speed(self.preferences.speed if speed is None else speed, by_user=False)

    def ask_episodes(self) -> None:
        unit = self.shown.frame.words.episodes
        field = Field("count", unit.capitalize(), 100, "How many to run, flat out.")
        Form(
            self.commands.root,
            "Train",
            [field],
            lambda typed: self.playing.rush(whole_number("it", typed["count"], 1, 10**9)),
            button="Train",
        )

    def ask_step(self) -> None:
        frame = self.shown.frame
        field = Field(
            "step",
            "Step",
            frame.step,
            f"Counted over the whole run, which has {frame.end:,} so far. It plays on to a later one.",
        )
        Form(
            self.commands.root,
            "Go to step",
            [field],
            lambda typed: self.playing.rush_to(whole_number("the step", typed["step"], 0, 10**12)),
        )

    def _futures(self) -> list[Command]:
        def bring_back(index: int) -> None:
            self.playing.pause()
            self.session.intervene(lambda run: run.bring_back(index))

        return [
            Command(
                f"future {index}",
                f"Back to the run that differs from about step {shared:,}, and ends at step {end:,}",
                partial(bring_back, index),
            )
            for index, (shared, end) in reversed(list(enumerate(self.shown.frame.other_branches)))
        ]
