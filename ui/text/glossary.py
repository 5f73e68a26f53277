"""Finds the terms in a text on show, and says what each means for this agent in this world."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from agents.bandits.base import Strategy
from agents.description import Setting, Table
from agents.settings import is_ignored
from training.analysis.frames import AgentFrame
from ui.text import terms

# A term is no part of a longer word, of "step's" or of s′.
BEFORE, AFTER = r"(?<![A-Za-z'])", r"(?![A-Za-z'′₀-₉])"
ARTICLE = re.compile(r"[aA] (?!from |by |is )[A-Za-zλ]")
FEATURE = "One of the things that make up a state in this world. The picture is laid out by them."
CELL = r"\(\d+,\d+\)"


class Term(NamedTuple):
    """A stretch of a text, and what it means."""

    start: int
    end: int
    title: str
    meaning: str


def _by_spelling(entries: Mapping[str, str]) -> dict[str, str]:
    return {spelling: meaning for key, meaning in entries.items() for spelling in key.split(" / ")}


def _places(spelling: str, text: str) -> Iterator[re.Match[str]]:
    before, after = (
        guard if end.isascii() and end.isalpha() else ""
        for guard, end in ((BEFORE, spelling[0]), (AFTER, spelling[-1]))
    )
    return re.finditer(before + re.escape(spelling) + after, text)


class Glossary:
    """The terms of one agent in its world. What the agent says of itself comes before the general meanings."""

    def __init__(self, agent: AgentFrame) -> None:
        self.agent, self.world, algorithm = agent, agent.world, agent.algorithm
        self.pulls_arms = issubclass(algorithm, Strategy)
        self.code = [line.code for line in algorithm.pseudocode_for(agent.settings)]
        words = _by_spelling(terms.WORDS | terms.BANDIT_WORDS if self.pulls_arms else terms.WORDS)
        self.terms = words | {word[0].upper() + word[1:]: meaning for word, meaning in words.items() if word.isascii()}
        self.terms |= _by_spelling(terms.SYMBOLS) | (_by_spelling(terms.BANDIT_TERMS) if self.pulls_arms else {})
        self.terms |= {symbol: meaning for symbol, meaning in terms.OWN_SYMBOLS.items() if self._in_code(symbol)}
        tables = [*algorithm.tables, *(sheet.table for sheet in agent.tables.sheets)]
        self.titles = {table.title: self._of_table(table) for table in tables}
        for table in tables:
            self.terms.setdefault(table.attribute, self.titles[table.title])
        for setting in algorithm.settings:
            # A setting that is named by a word, such as "trace", leaves the word its plain meaning.
            if setting.symbol and setting.symbol not in words:
                self.terms[setting.symbol] = self._of_setting(setting)
        if algorithm.summary:
            self.terms[algorithm.title] = algorithm.summary

    def terms_in(self, text: str) -> list[Term]:
        """From left to right. A heading is one term, and elsewhere the longest spelling wins."""
        if whole := self._heading(text.strip()):
            return [Term(0, len(text), *whole)]
        found: list[Term] = []
        for term in sorted(self._candidates(text), key=lambda term: term.start - term.end):
            if all(term.end <= other.start or other.end <= term.start for other in found):
                found.append(term)
        return sorted(found)

    def _in_code(self, symbol: str) -> bool:
        return any(any(_places(symbol, line)) for line in self.code)

    def _of_setting(self, setting: Setting) -> str:
        value, parts = self.agent.settings.get(setting.name), [setting.help, terms.MORE_ON_SETTINGS.get(setting.name)]
        if is_ignored(setting.name, self.agent.settings):
            parts.append("Another setting is in use in its place.")
        elif isinstance(value, int | float):
            parts.append(f"It is set to {value:g}.")
        return " ".join(filter(None, parts))

    def _of_table(self, table: Table) -> str:
        each = "arm" if self.pulls_arms else "state" if table.by == "state" else "state and action"
        meaning = terms.ROLES[table.role].format(each=each)
        if table.role in ("values", "counts") and table.attribute in self.terms:
            meaning = self.terms[table.attribute]
        return f"{meaning} {table.caption}".strip()

    @cached_property
    def _names(self) -> dict[str, str]:
        """The world's own words. A map's cells are left to `CELL`, since there may be very many."""
        world = self.world
        names = {feature.name: FEATURE for feature in world.features}
        for feature in world.features:
            for label in feature.labels:
                names[label] = names[f"{feature.name}: {label}"] = f"The states whose {feature.name} is {label}."
        for symbol, action in zip(world.symbols, world.actions):
            names[symbol] = names[action] = f"The action “{action}”: one of the things that the agent can do."
        for s in range(world.size) if world.noun != "cell" else ():
            kind = "situations that the agent can be in" if world.acts_in[s] else "places where an episode ends"
            names[world.label(s)] = f"The name of a state: one of the {kind}."
        return {name: meaning for name, meaning in names.items() if any(map(str.isalpha, name))}

    def _heading(self, text: str) -> tuple[str, str] | None:
        name = self._names.get(text)
        if text in self.titles:
            also = " This world also has a state or an action of that name." if name else ""
            return text, self.titles[text] + also
        if name:
            return text, name
        headings = _by_spelling(terms.HEADINGS) | self.titles
        if text.endswith("…") and len(text) > 3:  # cut short to fit
            text = next((heading for heading in headings if heading.startswith(text[:-1])), text)
        return (text, headings[text]) if text in headings else None

    def _candidates(self, text: str) -> Iterator[Term]:
        for pattern, meaning in (terms.PATTERNS | {CELL: terms.WORDS["cell"]}).items():
            for match in re.finditer(pattern, text):
                yield Term(*match.span(), match[0], meaning)
        for feature in self.world.features:
            for match in _places(feature.name, text):
                yield Term(*match.span(), feature.name, FEATURE)
        for spelling in (spelling for spelling in self.terms if spelling in text):
            for match in _places(spelling, text):
                if meaning := self._meaning(match):
                    title = f"{spelling} ({terms.GREEK[spelling]})" if spelling in terms.GREEK else spelling
                    yield Term(*match.span(), title, meaning)

    def _meaning(self, match: re.Match[str]) -> str:
        """Of a spelling in its place: it may be only English or punctuation there, or a name that looks like it."""
        spelling, text, (start, end) = match[0], match.string, match.span()
        if len(spelling) == 1 and ARTICLE.match(text, start):
            return ""
        if spelling == "·" and text[start - 1 : start].isspace():
            return ""
        in_formula = text in self.code or text.startswith(("(", " =", " ←"), end) or text[:start].endswith("·")
        return self.terms[spelling] if in_formula else self._names.get(spelling, self.terms[spelling])
