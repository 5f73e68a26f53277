import atexit
import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    monkeypatch.setenv("TRACEMAZE_HOME", str(tmp_path / "home"))


@pytest.fixture(scope="session")
def display():
    """A screen of the tests' own where Xvfb is installed, and otherwise the desktop."""
    if sys.platform != "linux" or (os.environ.get("DISPLAY") and not shutil.which("Xvfb")):
        return
    if not shutil.which("Xvfb"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "window tests need a display: sudo apt install xvfb xdotool"
        )
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-dpi", "96", "-noreset", "-nolisten", "tcp"]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    os.environ["DISPLAY"] = f":{server.stdout.readline().strip()}"
    atexit.register(server.terminate)  # any earlier, and Xlib would end this process for losing its server
