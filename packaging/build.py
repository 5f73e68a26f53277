"""Builds a self-contained app in dist/, for people with no Python: python3 packaging/build.py"""

import subprocess
import sys
import venv
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
BUILD = PROJECT / "build"
DRAW_ICON = "import sys; from ui.drawing.icons import AGENT, render; render('agent', 256, AGENT).save(sys.argv[1])"
DATA = ("worlds/maps", "training/lessons", "training/figures", "ui/replay/web", "docs")
# PyInstaller sees no import of these in our code.
FOR_STUDENTS = ("pandas", "maze_env", "tracemaze")
LOADED_BY_NAME = ("gymnasium.envs.toy_text", "matplotlib.backends.backend_svg", "PIL._tkinter_finder")


def main() -> None:
    venv.create(BUILD / "environment", with_pip=True)
    python = BUILD / "environment" / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")

    def run(*arguments: str | Path) -> None:
        subprocess.run([python, *arguments], cwd=PROJECT, check=True)

    run("-m", "pip", "install", "--quiet", "-r", "requirements.txt", "pyinstaller>=6.10")
    run("-c", DRAW_ICON, BUILD / "icon.png")
    data = [f"--add-data={PROJECT / folder}:{folder}" for folder in DATA]
    hidden = [f"--hidden-import={module}" for module in (*FOR_STUDENTS, *LOADED_BY_NAME)]
    options = ["--noconfirm", "--windowed", "--name=TraceMaze", f"--icon={BUILD / 'icon.png'}", f"--specpath={BUILD}"]
    run("-m", "PyInstaller", *options, *data, *hidden, "main.py")
    print(f"The app is in {PROJECT / 'dist'}")


if __name__ == "__main__":
    main()
