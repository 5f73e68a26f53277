"""Records the manual's pictures from the real window.

xvfb-run -a -s "-screen 0 1366x800x24 -dpi 96" python -m docs.make_pictures
"""

import os
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageGrab

from benchmarks.common import new_run
from benchmarks.window import Watched, window
from ui.drawing.export import save_gif
from ui.drawing.viewstate import Spot

IMAGES = Path(__file__).parent / "images"
RIGHT = 2


def picture(watched: Watched, *actions: Callable[[], object]) -> Image.Image:
    for action in actions:
        watched.do(action)
    watched.spin(0.1)
    app = watched.app
    box = app.winfo_x(), 0, app.winfo_rootx() + app.winfo_width(), app.winfo_rooty() + app.winfo_height()
    return ImageGrab.grab(box)


def main() -> None:
    with window(new_run("sarsa-lambda", "maze")) as watched:
        app = watched.app
        app.geometry("1300x660+0+0")

        def save(name: str, *actions: Callable[[], object]) -> None:
            picture(watched, *actions).quantize(dither=Image.Dither.NONE).save(IMAGES / f"{name}.png", optimize=True)

        watched.do(lambda: app.playing.rush(2))
        frames = [picture(watched, app.playing.step).quantize(dither=Image.Dither.NONE) for _ in range(12)]
        save_gif([frames[-1], *frames], IMAGES / "window.gif", 600)
        save("marked", lambda: app.playing.move_line(-2))
        save("updates", app.playing.step, lambda: app.workspace.step_tabs.select(app.debugger.updates.frame))
        save("why", app.playing.rush, app.playing.rush, lambda: app.inspector.explain(Spot(1, RIGHT), 0))
        app.geometry("1024x740+0+0")
        watched.do(lambda: app.classroom.teach(app.classroom.lessons()[4]))
        save("lesson", lambda: app.playing.rush(10**6))


if __name__ == "__main__":
    with TemporaryDirectory() as home:
        os.environ["TRACEMAZE_HOME"] = home
        main()
