"""Sets TraceMaze up on first use, and starts it. Needs only the standard library.

python3 start.py [ARGUMENTS]        the app, or one of its commands
python3 start.py --run FILE.py      a program of your own that imports TraceMaze
python3 start.py --test [...]       the tests, with any arguments for pytest
python3 start.py --tool ruff ...    a development tool

On Windows, write py for python3.
"""

from __future__ import annotations

import hashlib
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

HERE = Path(__file__).resolve().parent
OLDEST = (3, 11)
APP, DEVELOPMENT = ("requirements.txt",), ("requirements.txt", "requirements-dev.txt")
TEST_PROGRAMS = {"Xvfb": ["xvfb"], "xdotool": ["xdotool"], "chromedriver": ["chromium", "chromium-driver"]}  # packages
WINDOWS = sys.platform == "win32"
NO_CONSOLE = 0x08000000 if WINDOWS else 0


class SetupError(Exception):
    pass


def cache_folder() -> Path:
    """Outside the project's folder, which may be read-only, moved, or synced to a cloud."""
    if WINDOWS:
        return Path(os.environ.get("LOCALAPPDATA") or Path.home()) / "TraceMaze" / "Cache"
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Caches" / "TraceMaze"
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "TraceMaze"


def environment_for(requirements: tuple[str, ...]) -> Path:
    """Named after all that decides its contents, so one that exists is up to date."""
    recipe = [sys.base_prefix, sys.version, *((HERE / name).read_text("utf-8") for name in requirements)]
    root = Path(os.environ.get("TRACEMAZE_ENVS") or cache_folder())
    return (root / f"env-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:10]}").resolve()


def python_in(environment: Path) -> Path:
    return environment / ("Scripts/python.exe" if WINDOWS else "bin/python")


def run_step(command: list[str | Path], report: Callable[[str], None]) -> str:
    """Returns the end of the output if the command fails."""
    lines = []
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        env={**os.environ, "PYTHONUTF8": "1"},
        creationflags=NO_CONSOLE,
    ) as process:
        for line in process.stdout or ():
            lines.append(line)
            if line.startswith(("Collecting", "Installing")):
                report(line.split("(from")[0].split(":")[0].strip())
    return "".join(lines[-12:]) or "It gave no reason." if process.returncode else ""


def set_up(requirements: tuple[str, ...], report: Callable[[str], None]) -> None:
    """Built under another name and then renamed, so an interrupted set-up is never taken for a finished one."""
    environment = environment_for(requirements)
    draft = environment.with_suffix(f".{os.getpid()}.part")
    try:
        draft.mkdir(parents=True, exist_ok=True)
        # The Microsoft Store's Python puts new folders somewhere else, which shows only once they exist.
        draft = draft.resolve()
        environment = draft.with_name(environment.name)
        for abandoned in environment.parent.glob("env-*.part"):
            if abandoned.stat().st_mtime < time.time() - 86400:
                shutil.rmtree(abandoned, ignore_errors=True)
        report("Making a private Python environment")
        if output := run_step([sys.executable, "-m", "venv", draft], report):
            raise SetupError(
                f"Python's venv module failed. On Debian or Ubuntu: sudo apt install python3-venv\n\n{output}"
            )
        pip = ["-m", "pip", "install", "--disable-pip-version-check", "--prefer-binary", "--retries", "2"]
        if output := run_step([python_in(draft), *pip, "-r", HERE / requirements[-1]], report):
            raise SetupError(
                "The libraries could not be installed. The first start needs the internet, and about 500 MB of disk: "
                f"check both, then start again.\n\n{output}"
            )
        if not python_in(environment).exists():  # a second double-click may have finished first
            shutil.rmtree(environment, ignore_errors=True)
            draft.rename(environment)
    except OSError as error:
        raise SetupError(
            f"Cannot write to {environment.parent}: {error.strerror}. Set TRACEMAZE_ENVS to another folder."
        ) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def set_up_in_window(requirements: tuple[str, ...]) -> None:
    import tkinter as tk
    from concurrent.futures import ThreadPoolExecutor
    from tkinter import ttk

    window, news = tk.Tk(), ["Starting"]
    window.title("Setting up TraceMaze")
    window.protocol("WM_DELETE_WINDOW", window.iconify)
    ttk.Label(window, text="TraceMaze is fetching its libraries. This happens only once.").pack(padx=24, pady=(18, 8))
    bar, doing = ttk.Progressbar(window, mode="indeterminate", length=380), ttk.Label(window)
    bar.pack(padx=24)
    doing.pack(pady=(8, 18))
    bar.start(20)
    with ThreadPoolExecutor(1) as pool:
        work = pool.submit(set_up, requirements, news.append)
        while not work.done():
            doing.configure(text=news[-1])
            window.update()
            time.sleep(0.03)
    bar.stop()
    window.destroy()
    work.result()


def pass_on_tcl() -> None:
    """In an environment, some Pythons cannot find their own Tcl: 3.13.0 on Windows, and several of uv's builds."""
    try:
        from _tkinter import TCL_VERSION
    except ImportError:
        return  # the commands need no Tk, and the window says how to get it
    folder = Path(sys.base_prefix) / ("tcl" if WINDOWS else "lib")
    for variable, name, script in (("TCL_LIBRARY", "tcl", "init.tcl"), ("TK_LIBRARY", "tk", "tk.tcl")):
        library = folder / f"{name}{TCL_VERSION}"
        if (library / script).is_file():
            os.environ.setdefault(variable, str(library))


def require_a_window() -> None:
    from ui.system import NO_DISPLAY, how_to_get_tk

    try:
        import tkinter as tk
    except ImportError as error:
        raise SetupError(how_to_get_tk()) from error
    try:
        tk.Tk().destroy()
    except tk.TclError as error:
        raise SetupError(NO_DISPLAY if "display" in str(error).lower() else f"Tk cannot start: {error}") from error


def provide_test_programs() -> None:
    """The tests start Xvfb and Chromium themselves, where they are installed."""
    missing = [name for program, names in TEST_PROGRAMS.items() if not shutil.which(program) for name in names]
    if missing and sys.platform == "linux" and os.geteuid() == 0 and shutil.which("apt-get"):
        say(f"Installing {', '.join(missing)}, for the tests of the window and the replay")
        install = ["apt-get", "install", "-y", "--no-install-recommends", *missing, "fonts-dejavu-core"]
        if output := run_step(["apt-get", "update"], say) or run_step([*install], say):
            say(f"That failed:\n{output}")


def newer_python() -> str:
    """macOS, for one, keeps an old python3 ahead of the one that the user installed."""
    places = os.pathsep.join([os.environ.get("PATH", ""), "/opt/homebrew/bin", "/usr/local/bin"])
    for minor in range(20, OLDEST[1] - 1, -1):
        if (found := shutil.which(f"python3.{minor}", path=places)) and not run_step([found, "-V"], say):
            return found
    raise SetupError(
        f"TraceMaze needs Python 3.11 or later, and this is {sys.version.split()[0]}. Get it from python.org."
    )


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def prepare(arguments: list[str]) -> list[str]:
    """Set up whatever is missing, and return the command to run."""
    if sys.version_info < OLDEST:
        return [newer_python(), str(HERE / "start.py"), *arguments]
    pass_on_tcl()
    developing = arguments[:1] in (["--test"], ["--tool"])
    choices = [DEVELOPMENT] if developing else [APP, DEVELOPMENT]
    ready = [choice for choice in choices if python_in(environment_for(choice)).exists()]
    if not ready:
        a_command = arguments and (arguments[0].isalpha() or arguments[0] in ("--run", "--version"))
        if developing or a_command or {"-h", "--help"} & set(arguments):
            set_up(choices[0], say)
        else:
            require_a_window()
            set_up_in_window(APP)
    python = str(python_in(environment_for((ready or choices)[0])))
    if arguments[:1] == ["--run"]:
        os.environ["PYTHONPATH"] = str(HERE)
        return [python, *arguments[1:]]
    if not developing:
        return [python, str(HERE / "main.py"), *arguments]
    os.chdir(HERE)
    if arguments[0] == "--tool":
        return [python, "-m", *arguments[1:]]
    provide_test_programs()
    return [python, "-m", "pytest", *(arguments[1:] or ["-n", "2"])]


def main(arguments: list[str]) -> int:
    try:
        command = prepare(arguments)
        if not WINDOWS:
            os.execv(command[0], command)
        # Ctrl+C reaches the child too, and `call` would kill it before it had saved.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        return subprocess.call(command)
    except SetupError as error:
        say(str(error))
        return 2
    except KeyboardInterrupt:
        say("Stopped.")
        return 130


def show_problem(problem: str) -> None:
    with suppress(Exception):
        import tkinter as tk
        from tkinter import messagebox

        tk.Tk().withdraw()
        messagebox.showerror("TraceMaze cannot start", problem)
        return
    # Linux desktops often lack Tk, and that is then the very problem to report.
    for command in (["zenity", "--error", "--no-markup", "--text"], ["kdialog", "--error"], ["xmessage"]):
        if shutil.which(command[0]):
            subprocess.call([*command, problem], stderr=subprocess.DEVNULL)
            return


def double_click(arguments: list[str]) -> int:
    """As `main`, for a start with no terminal to read: problems are shown in a dialog."""
    try:
        problem = run_step([*prepare(arguments)], lambda _: None)
    except SetupError as error:
        problem = str(error)
    if problem:
        say(problem)
        show_problem(problem[:1500])
    return 2 if problem else 0


if __name__ == "__main__":
    sys.exit(double_click(sys.argv[2:]) if sys.argv[1:2] == ["--double-click"] else main(sys.argv[1:]))
