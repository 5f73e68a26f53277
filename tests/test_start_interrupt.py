import sys

import pytest
from support import program

CHILD = "import os, signal; os.kill(os.getppid(), signal.SIGINT); print('saved'); raise SystemExit(7)"
LAUNCHER = f"""
import signal, sys, start
signal.signal(signal.SIGINT, signal.default_int_handler)
start.WINDOWS, start.prepare = True, lambda _: [sys.executable, "-c", {CHILD!r}]
sys.exit(start.main([]))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="os.kill cannot send Ctrl+C to one process there")
def test_the_launcher_for_windows_waits_for_its_child_after_ctrl_c():
    result = program("-c", LAUNCHER)
    assert (result.returncode, result.stdout, result.stderr) == (7, "saved\n", "")
