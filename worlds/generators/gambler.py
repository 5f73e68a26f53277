"""The gambler's problem: Sutton and Barto, example 4.3."""

from worlds.finite import Feature, Outcome
from worlds.table import Captions, OutcomeTable, tabulate

GOAL = 100
HEADS = 0.4


def gambler() -> OutcomeTable:
    """A state's number is the capital, and the stake of action a is a + 1."""
    capitals = range(1, GOAL)
    rows = {
        (capital, stake - 1): [_arrive(HEADS, capital + stake), _arrive(1 - HEADS, capital - stake)]
        for capital in capitals
        for stake in range(1, min(capital, GOAL - capital) + 1)
    }
    names = tuple(map(str, range(GOAL + 1)))
    feature = Feature("capital", names[1:GOAL], (-1, *range(GOAL - 1), -1))
    starts = tuple((capital, 1.0) for capital in capitals)
    stakes, captions = names[1 : GOAL // 2 + 1], Captions(action_noun="stake")
    return OutcomeTable("gambler", names, stakes, *tabulate(rows), starts, 1.0, (feature,), captions)


def _arrive(chance: float, capital: int) -> Outcome:
    return Outcome(chance, capital, float(capital == GOAL), capital in (0, GOAL))
