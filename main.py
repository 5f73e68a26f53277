"""TraceMaze's entry point: hands the arguments to the window or to a command."""

import os
import sys
from multiprocessing import freeze_support


def main() -> int:
    # Nothing here multiplies large matrices, and starting a thread for each core would slow every start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    freeze_support()
    from ui.cli.dispatch import run_command

    return run_command(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
