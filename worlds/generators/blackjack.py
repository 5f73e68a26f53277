"""Blackjack with an endless deck and no rule for naturals: Sutton and Barto, example 5.1."""

from collections import defaultdict
from fractions import Fraction
from functools import cache
from itertools import product

from worlds.finite import Feature, Outcome
from worlds.table import OutcomeTable, tabulate

CARDS = {card: Fraction(4 if card == 10 else 1, 13) for card in range(1, 11)}
CARD_NAMES = ("A", *map(str, range(2, 11)))
SUMS = range(12, 22)  # below 12, a card can do no harm
DEALER_STICKS = 17
STICK, HIT = 0, 1
ENDS = {-1: "lose", 0: "draw", 1: "win"}

Hand = tuple[int, bool]  # its sum, and whether an ace counts 11 in it
EMPTY: Hand = (0, False)


def blackjack() -> OutcomeTable:
    deals = [((total, usable), shown) for usable, total, shown in product((False, True), SUMS, CARDS)]
    number = {deal: s for s, deal in enumerate(deals)}

    def end(chance: Fraction, reward: int) -> Outcome:
        return Outcome(float(chance), len(deals) + list(ENDS).index(reward), float(reward), True)

    rows = {}
    for (hand, shown), s in number.items():
        rows[s, STICK] = [end(chance, reward) for reward, chance in _showdown(hand[0], shown).items()]
        after = {_add(hand, card): chance for card, chance in CARDS.items()}
        rows[s, HIT] = [Outcome(float(p), number[h, shown], 0.0, False) for h, p in after.items() if h[0] <= 21]
        rows[s, HIT].append(end(sum((p for h, p in after.items() if h[0] > 21), Fraction()), -1))

    dealt = _draw_until(SUMS[0], EMPTY)
    starts = tuple((s, float(dealt[hand] * CARDS[shown])) for (hand, shown), s in number.items())
    names = [f"{'soft' if usable else 'hard'} {total} v {CARD_NAMES[shown - 1]}" for (total, usable), shown in deals]
    ends = (-1,) * len(ENDS)
    sums = [SUMS.index(total) for (total, _), _ in deals]
    features = (
        Feature("player's sum", tuple(map(str, SUMS)), (*sums, *ends), upward=True),
        Feature("dealer's card", CARD_NAMES, (*(shown - 1 for _, shown in deals), *ends)),
        Feature("usable ace", ("no", "yes"), (*(int(usable) for (_, usable), _ in deals), *ends)),
    )
    return OutcomeTable("blackjack", (*names, *ENDS.values()), ("stick", "hit"), *tabulate(rows), starts, 1.0, features)


def _add(hand: Hand, card: int) -> Hand:
    total, usable = hand
    if card == 1 and total + 11 <= 21:
        return total + 11, True
    return (total + card - 10, False) if usable and total + card > 21 else (total + card, usable)


@cache
def _draw_until(enough: int, hand: Hand) -> dict[Hand, Fraction]:
    """The chance of each hand that one ends with, taking cards until the sum is enough."""
    if hand[0] >= enough:
        return {hand: Fraction(1)}
    hands: dict[Hand, Fraction] = defaultdict(Fraction)
    for card, chance in CARDS.items():
        for last, chance_of_last in _draw_until(enough, _add(hand, card)).items():
            hands[last] += chance * chance_of_last
    return dict(hands)


def _showdown(total: int, shown: int) -> dict[int, Fraction]:
    """The chance of each reward for sticking."""
    rewards = dict.fromkeys(ENDS, Fraction())
    for (dealer, _), chance in _draw_until(DEALER_STICKS, _add(EMPTY, shown)).items():
        rewards[1 if dealer > 21 else (total > dealer) - (total < dealer)] += chance
    return rewards
