"""Makes every generator in a student's process follow the run's seed."""

import random
import sys
from hashlib import sha256
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np

import agents

OUR_AGENTS = str(Path(agents.__file__).parent)
BIT_GENERATORS = {name: getattr(np.random, name) for name in ("MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64")}
# As they are before a Seeder replaces them.
RandomState, SeedSequence = np.random.RandomState, np.random.SeedSequence
_seed_python, _seed_numpy = random.seed, np.random.seed


class Seeder:
    """Stands between the code and each way to seed a generator. A process has one.

    A missing seed is drawn from the run's, or the run could never be replayed. A given one is mixed with the run's,
    or all runs of a comparison would be the same run.
    """

    def __init__(self) -> None:
        self.seed, self.mixing = 0, False
        new_generator, seed_instance = np.random.default_rng, random.Random.seed
        replacements = [
            (random, "seed", lambda a=None, version=2: _seed_python(self._chosen(a), version)),
            (random.Random, "seed", lambda own, a=None, version=2: seed_instance(own, self._chosen(a), version)),
            (np.random, "seed", lambda seed=None: _seed_numpy(self._chosen(seed))),
            (np.random, "default_rng", lambda seed=None: new_generator(self._chosen(seed))),
            *[(np.random, real.__name__, self._seeded(real)) for real in (*BIT_GENERATORS.values(), RandomState)],
            (np.random, "SeedSequence", self._seeded(SeedSequence, "entropy")),
        ]
        for owner, name, replacement in replacements:
            setattr(owner, name, replacement)

    def start(self, seed: int, mixing: bool) -> None:
        self.seed, self.mixing = seed, mixing
        _seed_python(seed)
        _seed_numpy(seed)

    def _chosen(self, given: Any) -> Any:
        if given is None:
            return int(np.random.randint(2**31 - 1))
        is_value = isinstance(given, int | float | str | bytes | list | tuple | np.integer | np.ndarray)
        if not (self.mixing and is_value) or _caller().startswith(OUR_AGENTS):
            return given
        return int.from_bytes(sha256(f"{self.seed} {np.asarray(given).tolist()}".encode()).digest()[:4])

    def _seeded(self, real: type, parameter: str = "seed") -> type:
        """A subclass of one of numpy's, whose own methods cannot be replaced."""

        def construct(own: Any, given: Any = None, *more: Any, **named: Any) -> None:
            given = named.pop(parameter, given)
            if named.get("key") is None:  # Philox takes a key or a seed
                given = self._chosen(given)
            real.__init__(own, given, *more, **named)  # type: ignore[misc]

        members: dict[str, Any] = {"__init__": construct, "__module__": "numpy.random"}
        if real is RandomState:
            members["seed"] = lambda own, seed=None: RandomState.seed(own, self._chosen(seed))
        return type(real.__name__, (real,), members)


def _caller() -> str:
    """The file whose code is seeding a generator."""
    frame: FrameType = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__") in (__name__, "random"):
        frame = frame.f_back
    return frame.f_code.co_filename
