#!/bin/sh
# Double-click to start TraceMaze on macOS.
command -v python3 >/dev/null || { echo "TraceMaze needs Python 3.11 or later. Get it from python.org." >&2; exit 2; }
exec python3 "$(dirname "$0")/start.py" --double-click "$@"
