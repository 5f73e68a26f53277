"""python -m benchmarks [SECTION ...] prints Markdown tables. The window's sections need a display."""

import os
import sys
from tempfile import TemporaryDirectory

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as main.py does


def main() -> None:
    from benchmarks import checking, commands, engine, forward, planners, predictors, replays, saved_runs, window

    sections = {
        "peers": commands.against_peers,
        "planners": planners.planners,
        "worlds": engine.table_worlds,
        "predictors": predictors.predictors,
        "commands": commands.whole_commands,
        "checking": checking.speed,
        "naming": checking.naming,
        "saved": saved_runs.saved_runs,
        "replays": replays.replays,
        "python": replays.from_python,
        "history": engine.history,
        "window": window.targets,
        "painting": window.painting,
        "forward": forward.forward_view,
        "agents": window.every_agent,
        "features": window.every_feature,
        "soak": window.soak,
    }
    with TemporaryDirectory() as home:
        os.environ["TRACEMAZE_HOME"] = home
        for name in sys.argv[1:] or [name for name in sections if name != "soak"]:
            sections[name]()


if __name__ == "__main__":
    main()
