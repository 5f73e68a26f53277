"""Double-click to start TraceMaze on Windows, with no console."""

import sys

import start

sys.exit(start.double_click(sys.argv[1:]))
