"""Records the manual's pictures from the real window.

xvfb-run -a -s "-screen 0 1366x800x24 -dpi 96" python -m docs.make_pictures
"""

import gc
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image, ImageGrab

from agents.description import Value
from training.engine.jobs import finish
from training.engine.run import Run
from training.engine.setup import DEFAULT_SEED, Setup
from training.students.loading import agent_named
from ui.drawing.export import save_gif
from ui.drawing.viewstate import Spot
from ui.window.check_report import Question
from ui.window.launch import Window
from worlds.catalogue import load_world

IMAGES = Path(__file__).parent / "images"
RIGHT = 2
PATIENCE_SECONDS = 120
CHOOSING = """best = np.flatnonzero(self.Q[s] == self.Q[s].max())
        return random.randrange(self.n_actions) if random.random() < self.epsilon else random.choice(best)"""
UPDATING = "        self.Q[s, a] += self.alpha * (r + self.gamma * max(self.Q[s_next]) * (not done) - self.Q[s, a])"

Action = Callable[[], object]


def in_256_colours(image: Image.Image) -> Image.Image:
    """The default method would lose the colours of small things, such as footprints."""
    return image.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE)


class Camera:
    """Does things in a window, and takes its picture once it has come to rest."""

    def __init__(self, app: Window) -> None:
        self.app = app

    def _is_busy(self) -> bool:
        app = self.app
        session, shown = app.session, app.shown
        return bool(session.worker.busy or session.events or app.playing.on or shown.is_behind or shown.out_of_date)

    def do(self, *actions: Action) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        for action in actions:
            action()
            quiet_turns = 0
            while quiet_turns < 5:  # a change of layout takes a few
                if time.monotonic() > deadline:
                    raise TimeoutError("The window did not come to rest.")
                self.app.after(20, self.app.quit)
                self.app.mainloop()
                quiet_turns = 0 if self._is_busy() else quiet_turns + 1

    def resize(self, width: int, height: int) -> None:
        """The height includes the menu bar."""
        app = self.app
        self.do(lambda: app.geometry(f"{width}x{height}+0+0"))
        self.do(lambda: app.geometry(f"{width}x{height - app.winfo_rooty()}+0+0"))

    def picture(self, *actions: Action) -> Image.Image:
        app = self.app
        self.do(*actions, lambda: app.workspace.agents[0].tables.hover(None))  # the mouse may lie over the window
        app.winfo_pointerx()  # returns once the server has drawn all that it was sent
        return ImageGrab.grab((0, 0, app.winfo_width(), app.winfo_rooty() + app.winfo_height()))

    def save(self, name: str, *actions: Action) -> None:
        in_256_colours(self.picture(*actions)).save(IMAGES / f"{name}.png", optimize=True)


@contextmanager
def camera_on(
    agent: str, world: str, settings: dict[str, Value], step: int = 0, seed: int = DEFAULT_SEED
) -> Iterator[Camera]:
    gc.collect()  # an earlier window must be freed on this thread, and not by a worker
    loaded = load_world(world)
    run = Run(Setup(loaded, (agent_named(agent, settings, loaded),), seed))
    finish(run.seek(step))
    with TemporaryDirectory() as home:  # so that no preference or kept run shows
        os.environ["TRACEMAZE_HOME"] = home
        app = Window(run)
        app.wait_visibility()
        camera = Camera(app)
        camera.resize(1300, 690)
        yield camera
        app.destroy()


def with_one_palette(frames: list[Image.Image]) -> list[Image.Image]:
    """So that each frame of a GIF needs to hold only what has changed."""
    width, height = frames[0].size
    strip = in_256_colours(Image.fromarray(np.vstack(frames)))
    return [strip.crop((0, top, width, top + height)) for top in range(0, strip.height, height)]


def debugger() -> None:
    with camera_on("sarsa-lambda", "maze", {}) as camera:
        app = camera.app
        camera.resize(1300, 790)  # so that every row of the tables is in view
        camera.do(lambda: app.playing.rush(2))
        frames = [camera.picture(app.playing.step) for _ in range(12)]
        save_gif(with_one_palette([frames[-1], *frames]), IMAGES / "window.gif", 600)
        camera.save("marked", lambda: app.playing.move_line(-2))
        camera.save("updates", app.playing.step, lambda: app.workspace.step_tabs.select(app.debugger.updates.frame))
        camera.save("why", app.playing.rush, app.playing.rush, lambda: app.inspector.explain(Spot(1, RIGHT), 0))


def lesson() -> None:
    with camera_on("sarsa-lambda", "maze", {}) as camera:
        app = camera.app
        camera.resize(1024, 768)
        camera.save(
            "lesson", lambda: app.lessons.open(app.lessons.course.entries[11].path, 1), lambda: app.playing.rush(10**6)
        )


def homework() -> None:
    """The starter, finished in several ways."""
    starter = (IMAGES.parent.parent / "examples" / "starter_q_learning.py").read_text("utf-8")
    right = starter.replace("return random.randrange(self.n_actions)", CHOOSING) + UPDATING
    edits = [
        ("", ""),
        ("self.gamma * ", ""),
        ("", ""),
        ("max(self.Q[s_next])", "max(self.Q[s])"),
        ("self.gamma * ", ""),
    ]
    edits += [("random.choice(best)", "best[0]"), ("", ""), ("self.alpha *", "self.alfa *"), ("] += ", "] = ")]
    with camera_on("sarsa-lambda", "maze", {}) as camera, TemporaryDirectory() as folder:
        for number, (old, new) in enumerate(edits, 1):
            Path(folder, f"student_{number}.py").write_text(right.replace(old, new), "utf-8")
        camera.do(lambda: camera.app.student.check_class([Path(folder)], Question("q-learning")))
        table = camera.app.student.class_table
        camera.do(lambda: table.geometry("1200x640+0+0"), lambda: table.files.selection_set("1"))
        in_256_colours(ImageGrab.grab((0, 0, 1200, 640))).save(IMAGES / "class.png", optimize=True)


def forward_view() -> None:
    """Step 239 ends the first episode that takes the shortest way. No pair is visited twice, so the totals agree."""
    with camera_on("sarsa-lambda", "maze", {"alpha": 0.3, "lambda": 0.7}, step=239) as camera:
        app, view = camera.app, camera.app.forward_view
        camera.do(lambda: app.display.zoom_text(0.3))
        camera.resize(1366, 768)
        camera.save("forward-view", view.toggle, lambda: view.pick(0))


def worlds() -> None:
    with camera_on("td-lambda", "random-walk", {"initial-v": 0.5, "lambda": 0.8}, step=108, seed=5) as camera:
        camera.save("graph")
    with camera_on("monte-carlo", "blackjack", {"alpha": 0.01, "epsilon": 0.3}, step=700_000) as camera:
        camera.save("features")


if __name__ == "__main__":
    for record in (debugger, lesson, homework, forward_view, worlds):
        record()
