"""Makes a table of outcomes from data that cannot be trusted, such as a saved run's, and checks all of it."""

from collections.abc import Mapping

import numpy as np

from worlds.errors import InputError
from worlds.finite import MAX_REWARD, Feature
from worlds.names import name_problem
from worlds.table import MAX_ACTIONS, MAX_STATES, ROUNDING, Captions, Lists, OutcomeTable, Pairs

MAX_OUTCOMES = 5_000_000  # with shared lists spelled out. No file within the limit on its size has more.
MAX_FEATURES = 16
MAX_WEIGHT = 1e9

Plain = Mapping[str, object]


def table_from_plain(plain: Plain, name: str) -> OutcomeTable:
    """The inverse of `OutcomeTable.to_plain`."""
    try:
        states = _names(plain.get("states"), "states", MAX_STATES)
        actions = _names(plain.get("actions"), "actions", MAX_ACTIONS)
        lists = _lists(plain, len(states))
        pairs = _pairs(plain, len(states), len(actions), lists)
        starts, features = _starts(plain, len(states)), _features(plain, len(states))
        captions = _captions(plain, len(states), len(actions))
        world = OutcomeTable(name, states, actions, pairs, lists, starts, _gamma(plain), features, captions)
        _require(world.acts_in[world.starts].all(), "a start has no actions")
        _require((lists.terminal | world.acts_in[lists.to]).all(), "an episode goes on in a state with no actions")
        return world
    except InputError as error:
        raise InputError(f"in the table of {name}, {error}.") from None


def _require(holds: bool | np.bool_, problem: str) -> None:
    if not holds:
        raise InputError(problem)


def _names(names: object, what: str, limit: int) -> tuple[str, ...]:
    if not isinstance(names, list) or not names or not all(isinstance(name, str) for name in names):
        raise InputError(f"the {what} are not a list of names")
    _require(len(names) <= limit, f"there are {len(names):,} {what}, past the limit of {limit:,}")
    _require(len(set(names)) == len(names), f"two {what} have the same name")
    for problem in map(name_problem, names):
        _require(not problem, f"a name among the {what} {problem}")
    return tuple(names)


def _array(plain: Plain, key: str, kind: type, low: float, high: float, length: int | None = None) -> np.ndarray:
    array, whole = plain.get(key), kind is not float
    if not isinstance(array, np.ndarray) or array.ndim != 1 or array.dtype.kind not in ("biu" if whole else "iuf"):
        raise InputError(f"{key} is not a row of {'whole numbers' if whole else 'numbers'}")
    if length is None:
        _require(0 < len(array) <= MAX_OUTCOMES, f"{key} is empty, or past the limit of {MAX_OUTCOMES:,} entries")
    else:
        _require(len(array) == length, f"{key} has {len(array):,} entries, and needs {length:,}")
    values = array.astype(float)
    _require(((low <= values) & (values <= high)).all(), f"{key} has an entry outside {low:,.0f} to {high:,.0f}")
    return values.astype(kind, copy=False)


def _lists(plain: Plain, states: int) -> Lists:
    lengths = _array(plain, "lengths", np.int32, 1, MAX_OUTCOMES)
    chance = _array(plain, "chance", float, 0, 1 + ROUNDING)
    count = len(chance)
    _require(lengths.sum() == count, "the lengths do not add up to the number of outcomes")
    totals = np.bincount(np.arange(len(lengths)).repeat(lengths), chance)
    _require(chance.all(), "an outcome has no chance")
    _require((np.abs(totals - 1) <= ROUNDING).all(), "an action's chances do not add up to 1")
    return Lists(
        lengths,
        chance,
        _array(plain, "to", np.int32, 0, states - 1, count),
        _array(plain, "reward", float, -MAX_REWARD, MAX_REWARD, count),
        _array(plain, "terminal", bool, 0, 1, count),
        _array(plain, "noise", float, 0, MAX_REWARD, count),
    )


def _pairs(plain: Plain, states: int, actions: int, lists: Lists) -> Pairs:
    s = _array(plain, "s", np.int32, 0, states - 1)
    a = _array(plain, "a", np.int32, 0, actions - 1, len(s))
    leads_to = _array(plain, "leads_to", np.int32, 0, len(lists.lengths) - 1, len(s))
    _require((np.diff(s * actions + a) > 0).all(), "the pairs are repeated or out of order")
    _require(lists.lengths[leads_to].sum() <= MAX_OUTCOMES, f"the outcomes are past the limit of {MAX_OUTCOMES:,}")
    return Pairs(s, a, leads_to, _array(plain, "bonus", float, -MAX_REWARD, MAX_REWARD, len(s)))


def _starts(plain: Plain, states: int) -> tuple[tuple[int, float], ...]:
    starts = _array(plain, "starts", np.int32, 0, states - 1).tolist()
    weights = _array(plain, "start_weights", float, 0, MAX_WEIGHT, len(starts)).tolist()
    _require(len(set(starts)) == len(starts) and all(weights), "a start is repeated, or has no weight")
    return tuple(zip(starts, weights))


def _gamma(plain: Plain) -> float | None:
    gamma = plain.get("gamma")
    if gamma is None:
        return None
    if isinstance(gamma, bool) or not isinstance(gamma, int | float) or not 0 <= gamma <= 1:
        raise InputError("gamma is not a number from 0 to 1")
    return float(gamma)


def _features(plain: Plain, states: int) -> tuple[Feature, ...]:
    names, all_labels = plain.get("feature_names"), plain.get("feature_labels")
    if not (isinstance(names, list) and isinstance(all_labels, list) and len(names) == len(all_labels)):
        raise InputError("the features' names and labels do not match")
    if names:
        _names(names, "features", MAX_FEATURES)
    values = _array(plain, "feature_values", np.int32, -1, MAX_STATES, len(names) * states).reshape(-1, states)
    upward = _words(plain.get("upward_features", []), "upward features")
    features = tuple(
        Feature(name, _names(labels, f"labels of {name}", states), tuple(of_state), name in upward)
        for name, labels, of_state in zip(names, all_labels, values.tolist())
    )
    _require(all(max(f.of_state) < len(f.labels) for f in features), "a state's feature has no label")
    return features


def _captions(plain: Plain, states: int, actions: int) -> Captions:
    symbols, landmarks = (_words(plain.get(key, []), key) for key in ("symbols", "landmarks"))
    _require(len(symbols) in (0, actions) and all(symbols), "the symbols do not match the actions")
    _require(len(landmarks) in (0, states), "the landmarks do not match the states")
    (noun,) = _names([plain.get("action_noun", "action")], "words for an action", 1)
    return Captions(symbols, noun, landmarks)


def _words(words: object, what: str) -> tuple[str, ...]:
    """Like names, but they may be empty or alike."""
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        raise InputError(f"the {what} are not a list of words")
    for problem in map(name_problem, filter(None, words)):
        _require(not problem, f"a word among the {what} {problem}")
    return tuple(words)
