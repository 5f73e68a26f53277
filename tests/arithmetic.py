"""Reads arithmetic and pseudocode as they are displayed, and works them out as a student would."""

import re
from math import sqrt

import numpy as np

NUMBER = r"(?:≈0|−?\d+(?:,\d{3})*(?:\.\d+)?(?:e−?\d+)?)"
OPERATORS = {"+": "+", "−": "-", "×": "*", "·": "*", "/": "/", "(": "(", ")": ")", "√": "sqrt"}


class UnknownSymbol(AssertionError):
    """A formula has a name that its reader was not given."""


def number(text):
    return 0.0 if text == "≈0" else float(text.replace("−", "-").replace(",", ""))


def numbers_in(text):
    return [number(found) for found in re.findall(NUMBER, text)]


def is_close(shown, true, digits=13):
    return np.allclose(shown, true, rtol=5.01 * 10.0**-digits, atol=1e-11)


def terms_of(text, symbols):
    """Its operators as Python's, and its numbers and symbols as their values. `symbols` maps names to functions."""
    names = "|".join([*map(re.escape, sorted(symbols, key=len, reverse=True)), NUMBER])
    text = re.sub(rf"\((?=−)({NUMBER})\)", r"\1", text)
    terms = []
    while text := text.lstrip():
        follows_a_value = bool(terms) and (not isinstance(terms[-1], str) or terms[-1] == ")")
        found = re.match(names, text)
        if found and not (follows_a_value and text[0] == "−"):
            if follows_a_value:
                terms.append("*")
            terms.append(symbols[found[0]]() if found[0] in symbols else number(found[0]))
            text = text[found.end() :]
        elif text[0] in OPERATORS:
            terms.append(OPERATORS[text[0]])
            text = text[1:]
        else:
            raise UnknownSymbol(f"Nothing says what this stands for: {text}")
    return terms


def evaluate(text, symbols=()):
    terms = terms_of(text, symbols)
    source = " ".join(term if isinstance(term, str) else f"terms[{index}]" for index, term in enumerate(terms))
    return eval(source, {"terms": terms, "sqrt": lambda x: np.sqrt(x) if np.ndim(x) else sqrt(x)})


def is_part_of(part, whole):
    """Whether a formula's terms hold these, in a row and in this order."""

    def same(shown, true):
        if isinstance(shown, str) or isinstance(true, str):
            return isinstance(shown, str) and isinstance(true, str) and shown == true
        return np.ndim(true) == 0 and is_close(shown, true)

    return any(all(map(same, part, whole[start:])) for start in range(len(whole) - len(part) + 1))
