"""Names for agents that are shown together, such that no two are alike."""

from collections.abc import Collection, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path

from agents.description import Algorithm, Setting, Value


def file_names(algorithms: Sequence[type[Algorithm]]) -> list[str]:
    """Each agent's name. A student's file has as many of its folders as tell it from the others."""
    paths = [_path(algorithm) for algorithm in algorithms]
    return [_shortest_end(path, set(paths) - {path}) for path in paths]


def titles(algorithms: Sequence[type[Algorithm]]) -> list[str]:
    """Each agent's title, with its file where another agent has the same title or the same file name."""
    shown = []
    for algorithm, file in zip(algorithms, file_names(algorithms)):
        others = [other for other in algorithms if _path(other) != _path(algorithm)]
        alike = any(other.title == algorithm.title or other.name == algorithm.name for other in others)
        shown.append(f"{algorithm.title} ({file})" if alike else algorithm.title)
    return shown


def labels(
    agents: Sequence[tuple[type[Algorithm], Mapping[str, Value]]],
    varied: Sequence[Collection[str]] = (),
    named: Mapping[Value, str] | None = None,
    own_titles: Sequence[str] = (),
) -> list[str]:
    """Each agent's title, with its varied settings and any others in which it differs from an agent of its kind.

    `named` has short names for long values. A title of the user's own is followed only by the varied settings.
    """
    named = named or {}
    algorithms = list(dict.fromkeys(algorithm for algorithm, _ in agents))
    title_of = dict(zip(algorithms, titles(algorithms)))
    values: dict[tuple[str, str], set[Value]] = {}
    for algorithm, settings in agents:
        for name, value in settings.items():
            values.setdefault((title_of[algorithm], name), set()).add(value)
    digits = {key: _digits_to_tell_apart(own) for key, own in values.items()}

    texts = []
    for (algorithm, settings), own, own_title in zip_longest(agents, varied, own_titles):
        title = title_of[algorithm]
        differing = [setting.name for setting in algorithm.settings if len(values.get((title, setting.name), ())) > 1]
        names = [name for name in dict.fromkeys([*(own or ()), *(() if own_title else differing)]) if name in settings]
        parts = [named.get(settings[n]) or _shown(algorithm.setting(n), settings[n], digits[title, n]) for n in names]
        texts.append(", ".join([own_title or title, *parts]))
    return numbered_where_alike(texts)


def numbered_where_alike(texts: Sequence[str]) -> list[str]:
    if len(set(texts)) == len(texts):
        return list(texts)
    return [f"{text} #{texts[: i + 1].count(text)}" if texts.count(text) > 1 else text for i, text in enumerate(texts)]


def _path(algorithm: type[Algorithm]) -> Path:
    return Path(getattr(algorithm, "path", algorithm.name))


def _shortest_end(path: Path, others: set[Path]) -> str:
    length = 1
    while any(other.parts[-length:] == path.parts[-length:] for other in others):
        length += 1
    return Path(*path.parts[-length:]).as_posix()


def _digits_to_tell_apart(values: set[Value]) -> int:
    numbers = [value for value in values if not isinstance(value, str)]
    return next(digits for digits in range(6, 18) if len({f"{n:.{digits}g}" for n in numbers}) == len(numbers))


def _shown(setting: Setting, value: Value, digits: int) -> str:
    return setting.shown(value) if isinstance(value, str) else f"{setting.symbol} {value:.{digits}g}"
