"""Judges how an agent chooses, apart from how it learns: it is given rows of values, and its choices are counted."""

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np

from training.students.checking.report import FAIL, PASS, UNCHECKED, Choices

# All tied; two tied; all below 0; action 0 best; the last best; two tied below 0; and 0 as the best of them.
ROWS = ((0, 0, 0, 0), (1, 6, 6, -2), (-7, -2, -5, -9), (8, 3, -9, 1), (2, 4, -1, 7), (-1, -4, -1, -3), (-3, 0, -2, 0))
BATCH, MOST_BATCHES = 40, 20  # draws for each row
NAMING_BATCHES = 8  # to tell the wrong rules from one another
DECISIVE = 12  # in log-likelihood: a right agent falls this far behind one wrong rule less than once in 100,000 checks
PER_MISTAKE = 5  # the lead that a rule needs, to be named for one more mistake
ANY_EPSILON = (*np.arange(0.005, 0.1, 0.01), *np.arange(0.1, 0.91, 0.02))
OTHER_EPSILONS = (0.02, 0.05, 0.1, 0.15, 0.23, 0.4, 0.5, 0.6, 0.8, 0.9)

Mask = np.ndarray


def _best(row: np.ndarray, among: Mask | bool = True) -> Mask:
    return (row == np.where(among, row, -np.inf).max()) & among


def _only(index: int, row: np.ndarray) -> Mask:
    return np.arange(len(row)) == index % len(row)


def _first(mask: Mask) -> Mask:
    return _only(int(mask.argmax()), mask)


ZERO_START = "the search for the best action starts at 0, so it fails when all values are below 0"
NONE = 'action 0 is taken for "none", as by `if not action`'
# Each table's first entry is the right one. What counts as best:
BEST: Sequence[tuple[str, Callable[[np.ndarray], Mask]]] = (
    ("", _best),
    (ZERO_START, lambda row: _best(row) | (row.max() < 0)),
    (ZERO_START, lambda row: _best(row) if row.max() >= 0 else _only(0, row)),
    (ZERO_START, lambda row: _best(row) | (row.max() <= 0)),
    (NONE, lambda row: _best(row, ~_only(0, row))),
    ("the last action is never the greedy one", lambda row: _best(row, ~_only(-1, row))),
    ("the lowest value is taken for the best", lambda row: _best(-row)),
    ("the value farthest from 0 is taken for the best", lambda row: _best(np.abs(row))),
)
SOME_TIES = "ties are broken at random only when all values tie, and otherwise go to the first action"
TIES: Sequence[tuple[str, Callable[[Mask], Mask]]] = (
    ("", lambda best: best),
    ("ties always go to the first action, as argmax and idxmax have it", _first),
    ("ties always go to the last action", lambda best: _first(best[::-1])[::-1]),
    (SOME_TIES, lambda best: best if best.all() else _first(best)),
    ("any tie among the best makes every action equally likely", lambda best: best | (best.sum() > 1)),
)
AFTERWARDS: Sequence[tuple[str, Callable[[np.ndarray], np.ndarray]]] = (
    ("", lambda shares: shares),
    (NONE, lambda shares: shares * ~_only(0, shares) + shares[0] / len(shares)),
)
NOT_BEST = "exploring leaves out the best action"
EXPLORING: Sequence[tuple[str, Callable[[np.ndarray, np.ndarray], np.ndarray]]] = (
    ("", lambda row, greedy: np.ones(len(row))),
    (NOT_BEST, lambda row, greedy: 1 - greedy),
    (NOT_BEST, lambda row, greedy: ~_best(row) | _best(row).all()),
    ("exploring never takes the last action", lambda row, greedy: ~_only(-1, row)),
    ("exploring takes only the first two actions", lambda row, greedy: np.arange(len(row)) < 2),
    ("exploring never takes action 0", lambda row, greedy: ~_only(0, row)),
)
REVERSED = "ε is the wrong way round"
WRONG_RATE = "it explores with another chance than the ε that it is given"
ABOUT_EPSILON = (REVERSED, "it never explores", "it chooses at random, whatever the values", WRONG_RATE)


def rows_for(actions: int) -> np.ndarray:
    rows = np.array([(*row, *[min(row)] * actions)[:actions] for row in ROWS], float)
    rows[4, -1] = 9
    return rows


def _shares(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum()


def _rules(rows: np.ndarray, epsilons: Sequence[float]) -> tuple[list[tuple[tuple[str, ...], float]], np.ndarray]:
    """Each rule's mistakes and its ε, and [rule, row, action] → its chance."""
    mistaken = [(REVERSED, 1 - epsilons[0]), (ABOUT_EPSILON[1], 0.0), (ABOUT_EPSILON[2], 1.0)]
    others = (other for other in OTHER_EPSILONS if all(abs(other - e) > 0.06 for e in (*epsilons, 1 - epsilons[0])))
    mistaken += [(WRONG_RATE, other) for other in others]
    chances = [*(("", epsilon) for epsilon in epsilons), *mistaken]
    weights = np.array([epsilon for _, epsilon in chances])[:, None, None]
    labels, tables = [], []
    for (b, best), (t, ties), (a, afterwards) in product(BEST, TIES, AFTERWARDS):
        greedy = np.array([afterwards(_shares(ties(best(row)))) for row in rows])
        for e, explore in EXPLORING:
            if sum(map(bool, (b, t, a, e))) <= 2 and not (a and b):
                exploring = np.array([_shares(explore(row, shares)) for row, shares in zip(rows, greedy)])
                # Another rate would all but undo a mistake in exploring, and the two could not be told from none.
                kept = [index for index, (says, _) in enumerate(chances) if not (e and says == WRONG_RATE)]
                tables.append(((1 - weights) * greedy + weights * exploring)[kept])
                labels += [(tuple(filter(None, (b, t, a, e, chances[i][0]))), chances[i][1]) for i in kept]
    return labels, np.concatenate(tables)


def _fits(counts: np.ndarray, chances: np.ndarray) -> bool:
    """Within five standard deviations, which a right agent misses about once in 100,000 checks."""
    draws = counts.sum(-1, keepdims=True)
    return bool(
        (np.abs(counts - draws * chances) <= 5 * np.sqrt(draws * chances * (1 - chances)) + 2 * (chances > 0)).all()
    )


def judge_choices(count: Callable[[np.ndarray, int], np.ndarray], actions: int, epsilons: Sequence[float]) -> Choices:
    """`count` gives how often each action is chosen from a row. Any of `epsilons` is right; without any, every ε is."""
    rows = rows_for(actions)
    labels, chances = _rules(rows, epsilons or ANY_EPSILON)
    mistakes = np.array([len(says) for says, _ in labels])
    logs = np.log(np.maximum(chances, 1e-9)).reshape(len(labels), -1)
    counts = np.zeros(rows.shape)
    for batch in range(MOST_BATCHES):
        counts += [count(row, BATCH) for row in rows]
        scores = logs @ counts.ravel() - PER_MISTAKE * mistakes
        right, wrong = (int(np.where(among, scores, -np.inf).argmax()) for among in (mistakes == 0, mistakes > 0))
        lead = scores[right] - scores[wrong]
        if (batch >= 2 and lead > DECISIVE) or (batch >= NAMING_BATCHES and lead < -2 * DECISIVE):
            break
    epsilon = labels[right][1]
    if scores[wrong] - scores[right] < DECISIVE and _fits(counts, chances[right]):
        how_near = "=" if epsilons else "near"
        return Choices(PASS, detail=f"It is ε-greedy, with ε {how_near} {epsilon:.2g} and ties broken at random.")

    causes = list(labels[wrong][0]) if _fits(counts, chances[wrong]) else []
    worst = int((np.abs(counts / counts.sum(-1, keepdims=True) - chances[right])).max(-1).argmax())
    values = ", ".join(f"{value:g}" for value in rows[worst])
    detail = (
        f"With ε = {epsilon:.2g} and the values {values}, the actions' shares should be "
        f"{_percents(chances[right, worst])}. In {counts[worst].sum():,.0f} tries they were "
        f"{_percents(_shares(counts[worst]))}."
    )
    return Choices(FAIL if causes or epsilons else UNCHECKED, causes, detail)


def _percents(shares: np.ndarray) -> str:
    return ", ".join(f"{share:.0%}" for share in shares)
