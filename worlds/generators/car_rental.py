"""Jack's car rental: Sutton and Barto, example 4.2."""

from decimal import Decimal
from math import factorial

import numpy as np

from worlds.finite import Feature
from worlds.table import Captions, Lists, OutcomeTable, Pairs

MOST_CARS, MOST_MOVED = 20, 5
RENT, COST_OF_MOVING = 10.0, 2.0
REQUESTS, RETURNS = (3, 4), (3, 2)  # each lot's means
COUNTS = MOST_CARS + 1
SIZE = COUNTS * COUNTS


def car_rental() -> OutcomeTable:
    """A state is the cars in each lot at night, and an action the cars moved from the first to the second."""
    first, second = np.divmod(np.arange(SIZE), COUNTS)
    moves = np.arange(-MOST_MOVED, MOST_MOVED + 1)
    s, a = np.nonzero((moves <= first[:, None]) & (-moves <= second[:, None]))
    morning = np.minimum(first[s] - moves[a], MOST_CARS) * COUNTS + np.minimum(second[s] + moves[a], MOST_CARS)
    pairs = Pairs(s, a, morning, -COST_OF_MOVING * np.abs(moves[a]))

    # A list of outcomes for each morning's state. The lots are independent.
    (chance1, rented1), (chance2, rented2) = map(_one_day, REQUESTS, RETURNS)
    in_first, in_second = np.ix_(first, first), np.ix_(second, second)
    chance = (chance1[in_first] * chance2[in_second]).ravel()
    reward = RENT * (rented1[in_first] + rented2[in_second]).ravel()
    to = np.tile(np.arange(SIZE, dtype=np.int32), SIZE)
    lists = Lists(np.full(SIZE, SIZE), chance, to, reward, np.zeros(len(to), bool), np.zeros(len(to)))

    names = tuple(f"{one} and {two}" for one, two in zip(first.tolist(), second.tolist()))
    labels = tuple(map(str, range(COUNTS)))
    lots = (
        Feature("first lot", labels, tuple(first.tolist()), upward=True),
        Feature("second lot", labels, tuple(second.tolist())),
    )
    starts = ((names.index("10 and 10"), 1.0),)
    captions = Captions(action_noun="cars moved from first to second")
    return OutcomeTable("car-rental", names, tuple(map(str, moves)), pairs, lists, starts, 0.9, lots, captions)


def _one_day(requests: int, returns: int) -> tuple[np.ndarray, np.ndarray]:
    """[cars in the morning, cars at night] → the chance of that night, and the mean number rented given it."""
    chance, rented = np.zeros((2, COUNTS, COUNTS))
    coming_back = [_poisson(returns, room) for room in range(COUNTS)]
    for cars in range(COUNTS):
        for taken, chance_taken in enumerate(_poisson(requests, cars)):
            left = cars - taken
            both = chance_taken * coming_back[MOST_CARS - left]
            chance[cars, left:] += both
            rented[cars, left:] += both * taken
    return chance, rented / chance


def _poisson(mean: int, most: int) -> np.ndarray:
    """The chances of 0 to `most`, with the whole tail in the last. Decimal's exp is the same on every machine."""
    none = Decimal(-mean).exp()
    chances = [none * mean**n / factorial(n) for n in range(most)]
    return np.array([*chances, 1 - sum(chances)], float)
