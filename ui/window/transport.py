"""Play, pause, step and rewind: their commands, their buttons and the timeline."""

from functools import partial

import ttkbootstrap as ttk

from training.analysis.frames import Frame
from ui.panels.speed import SpeedControl
from ui.panels.timeline import Timeline
from ui.window.app import TRANSPORT, App
from ui.window.commands import Command
from ui.window.forms import Field, Form, whole_number
from worlds.grid import ACTIONS
from worlds.slots import Slots


class Transport:
    def __init__(self, app: App) -> None:
        self.app, self.session = app, app.session
        session = app.session
        self._shown: tuple[object, ...] = ()
        self._position = ""

        def can_go_on() -> bool:
            return not app.frame_shown.halted

        def can_go_back() -> bool:
            return app.frame_shown.step > 0 or session.worker.busy

        def steering() -> bool:
            return session.driving and not isinstance(app.board.world, Slots)

        # Steering comes first, so that it gets the arrow keys while it is on.
        app.commands.add(
            *(Command(f"steer {name}", "", partial(session.drive, action), "", [name.title()], steering)
              for action, name in enumerate(ACTIONS)),
            Command("play", "Play or pause", self.toggle, "Run", ["space"], can_go_on, divider=True),
            Command("step", "Step", session.step, "Run", ["Right"], can_go_on),
            Command("back", "Step back", session.back, "Run", ["Left", "BackSpace"], can_go_back),
            Command("episode", "To the episode's end", partial(session.rush, 1), "Run", ["Shift-Right"], can_go_on),
            Command("episode back", "Back an episode", session.back_an_episode, "Run", ["Shift-Left"], can_go_back),
            Command("goal", "To the next goal", session.rush, "Run", ["g"], can_go_on),
            Command("train", "Train…", self.ask_episodes, "Run", ["t"], can_go_on),
            Command("first", "To the first step", partial(session.go_to, 0), "Run", ["Home"], divider=True),
            Command("last", "To the last step", lambda: session.go_to(lambda: session.run.branch.end), "Run", ["End"]),
            Command("go to", "Go to step…", self.ask_step, "Run", ["Mod-g"]),
            Command("faster", "Faster", lambda: self.speed.shift(1), "Run", ["bracketright"], divider=True),
            Command("slower", "Slower", lambda: self.speed.shift(-1), "Run", ["bracketleft"]),
            Command("drive", "Drive with the arrow keys", self.toggle_driving, "Run", ["d"], self._can_drive,
                    lambda: session.driving, divider=True),
        )  # fmt: skip
        app.commands.submenu("Run/Bring back a future", self._futures)
        app.painters.append(self._paint)

    def build_bar(self) -> None:
        app, button = self.app, self.app.commands.button
        top = app.toolbar
        self.drive_button = button(top, "drive", text="Drive")
        self.goal_button = button(top, "goal", text="Next goal")
        train_button = button(top, "train", text="Train…")
        top.spare += [train_button, self.drive_button, self.goal_button]
        for column, widget in enumerate((self.drive_button, self.goal_button, train_button), 6):
            widget.grid(row=0, column=column, padx=(4, 0))
        self.speed = SpeedControl(top, self._speed_changed)
        self.speed.grid(row=0, column=9, padx=(12, 0))
        self.speed.set_speed(app.preferences.speed)

        bar = ttk.Frame(app, padding=(8, 4, 8, 2))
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
        self.timeline = Timeline(bar, app.view, self.session.go_to)
        self.timeline.pack(fill="both", expand=True, padx=6)
        tip = "Drag to any step. Blue: goals. Orange: traps. ◆ a setting changed. ■ the map was edited. Purple: driven."
        ttk.ToolTip(self.timeline, text=tip, delay=1200)

    def _paint(self, frame: Frame) -> None:
        session = self.session
        if session.driving and not self._can_drive():
            session.driving = False
        if (shown := (session.playing, session.driving, frame.words)) != self._shown:
            self._shown = shown
            self.buttons["play"].configure(text="Pause" if session.playing else "Play")
            self.drive_button.configure(bootstyle="warning" if session.driving else "default")
            self.goal_button.configure(text=frame.words.goal)
        if (position := frame.boards[0].position) != self._position:
            self._position = position
            self.position.configure(text=position, width=max(22, len(position)))
        self.timeline.show(frame)

    def toggle(self) -> None:
        if self.session.playing:
            self.session.pause()
        else:
            self.session.play()
        self.app.repaint()

    def _speed_changed(self, speed: float) -> None:
        self.session.speed, self.app.preferences.speed = speed, int(min(speed, 10**9))
        if self.session.playing:
            self.app.wake()

    def _can_drive(self) -> bool:
        return self.app.frame_shown.boards[0].tables.V is None

    def toggle_driving(self) -> None:
        self.session.set_driving(not self.session.driving)
        slots = isinstance(self.app.board.world, Slots)
        how = (
            "Click a machine, or press its number, to pull it."
            if slots
            else "The arrow keys steer. Backspace steps back."
        )
        self.app.status.say(how if self.session.driving else "")

    def ask_episodes(self) -> None:
        unit = self.app.frame_shown.words.episodes
        field = Field("count", unit.capitalize(), 100, "How many to run, flat out.")
        Form(
            self.app,
            "Train",
            [field],
            lambda typed: self.session.rush(whole_number("it", typed["count"], 1, 10**9)),
            button="Train",
        )

    def ask_step(self) -> None:
        frame = self.app.frame_shown
        field = Field("step", "Step", frame.step, f"Counted over the whole run, from 0 to {frame.end:,}.")
        Form(
            self.app,
            "Go to step",
            [field],
            lambda typed: self.session.go_to(whole_number("the step", typed["step"], 0, frame.end)),
        )

    def _futures(self) -> list[Command]:
        def bring_back(index: int) -> None:
            self.session.pause()
            self.session.intervene(lambda run: run.bring_back(index))

        return [
            Command(f"future {index}", f"Parts near step {shared:,}, ends at step {end:,}", partial(bring_back, index))
            for index, (shared, end) in reversed(list(enumerate(self.app.frame_shown.other_branches)))
        ]
