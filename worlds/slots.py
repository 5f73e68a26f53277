"""A row of slot machines: each arm pays 1 with its own probability, else 0."""

import re
from dataclasses import dataclass
from random import Random

from worlds.errors import InputError, to_number

MAX_ARMS = 1000


@dataclass(frozen=True)
class Slots:
    chances: tuple[float, ...]
    name: str = "slot machines"

    @property
    def text(self) -> str:
        return ", ".join(map(repr, self.chances))


def random_slots(seed: int, arms: int = 10) -> Slots:
    _check_count(arms)
    random = Random(f"arms {seed}").random
    return Slots(tuple(random() for _ in range(arms)))


def parse_arms(text: str, seed: int = 0) -> Slots:
    """Probabilities such as "0.1, 0.5, 0.9", or a number of arms whose probabilities the seed draws."""
    tokens = [token for token in re.split(r"[;\s]+" if ";" in text else r"[,\s]+", text) if token]
    if len(tokens) == 1 and tokens[0].isdecimal() and len(tokens[0]) < 20:
        return random_slots(seed, int(tokens[0]))
    _check_count(len(tokens))
    chances = []
    for arm, token in enumerate(tokens, 1):
        chance = to_number(token)
        if chance is None or not 0 <= chance <= 1:
            raise InputError(f"arms: arm {arm} needs a probability from 0 to 1, not {token[:20]}.")
        chances.append(chance)
    return Slots(tuple(chances))


def _check_count(arms: int) -> None:
    if not 2 <= arms <= MAX_ARMS:
        raise InputError(f"arms: there must be at least 2, and the limit is {MAX_ARMS:,} arms. This is {arms:,}.")
