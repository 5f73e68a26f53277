"""Makes docs/figures.md, with a small picture of every built-in figure: python -m docs.make_figures [RUNS]"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import fill

from PIL import Image

from docs.make_pictures import IMAGES, in_256_colours
from training.formats.experiment import Experiment, built_in_figures
from ui.cli.dispatch import run_command

LARGEST = 720, 440
HEAD = """# The book's figures

Run a figure of Sutton and Barto's *Reinforcement Learning*, 2nd edition, and then look behind it.
In the window, open one from **Class > The book's figures**, and click a point to debug a run that went into it.
Or give its name to `figure`:

```sh
python3 start.py figure example-6.6 --runs 20 --out fig
```

That writes `fig/figure.png` and its numbers. Leave out `--runs` for a smoother picture, like those below.
Each figure is [a small file](experiments.md#the-file) that you can change, and its name stands before its caption here.
`python -m docs.make_figures` makes this page.
"""


def section(experiment: Experiment, runs: list[str]) -> str:
    path = IMAGES / "figures" / f"{experiment.name}.png"
    path.parent.mkdir(exist_ok=True)
    with TemporaryDirectory() as folder:
        if run_command(["figure", experiment.name, "--out", folder, *([] if experiment.has_panels else runs)]):
            sys.exit(f"Figure {experiment.name} failed.")
        with Image.open(Path(folder) / "figure.png") as picture:
            small = picture.convert("RGB")
    small.thumbnail(LARGEST, Image.Resampling.LANCZOS)
    in_256_colours(small).save(path, optimize=True)
    picture_line = f"![{experiment.title}](images/figures/{path.name})"
    return f"## {experiment.title}\n\n{picture_line}\n\n`{experiment.name}`: {fill(experiment.caption, 130)}\n"


if __name__ == "__main__":
    runs = ["--runs", sys.argv[1]] if sys.argv[1:] else []
    sections = [section(experiment, runs) for experiment in built_in_figures()]
    (IMAGES.parent / "figures.md").write_text("\n".join([HEAD, *sections]), encoding="utf-8")
