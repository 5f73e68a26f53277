"""What the window remembers between starts, and where it keeps the user's files."""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path

from platformdirs import user_data_path

from training.formats.files import write_text
from ui.drawing.viewstate import LAYERS, ORDERS, USUAL_LAYERS
from worlds.errors import InputError

SMALLEST_ZOOM, LARGEST_ZOOM = 0.8, 2.0


def home() -> Path:
    return Path(os.environ.get("TRACEMAZE_HOME") or user_data_path("TraceMaze", appauthor=False))


@dataclass
class Preferences:
    dark: bool = False
    zoom: float = 1.0
    speed: int = 5  # steps a second
    layers: list[str] = field(default_factory=lambda: list(USUAL_LAYERS))
    all_rows: bool = False
    order: str = "touched"
    offered: float = 0.0  # the time of the latest kept run that the user has been told about
    knows_the_tour: bool = False  # it was taken or turned down
    course: str = ""  # the folder that the Lessons menu lists, if not the built-in one

    @classmethod
    def load(cls) -> "Preferences":
        """Whatever cannot be read keeps its default."""
        loaded = cls()
        with suppress(OSError, ValueError, RecursionError, AttributeError):
            saved = json.loads((home() / "preferences.json").read_bytes())
            for name in (each.name for each in fields(cls)):
                if type(saved.get(name)) is type(getattr(loaded, name)):
                    setattr(loaded, name, saved[name])
        loaded.zoom = loaded.zoom if SMALLEST_ZOOM <= loaded.zoom <= LARGEST_ZOOM else 1.0
        loaded.layers = [layer for layer in LAYERS if layer in loaded.layers]
        loaded.order = loaded.order if loaded.order in ORDERS else cls.order
        return loaded

    def save(self) -> None:
        with suppress(InputError):  # a read-only home folder is no reason to interrupt a lecture
            write_text(home() / "preferences.json", json.dumps(asdict(self), indent=1))
