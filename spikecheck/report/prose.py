"""Texts of claims: plain prose with $mathematics$ and $$displayed mathematics$$."""

import re
from collections.abc import Iterator
from typing import Literal

Mode = Literal["text", "inline", "display"]

# A dollar before a digit closes nothing, so that "$5 or $6" stays text.
_FORMULA = re.compile(r"\\\$|\$\$((?:\\.|[^$\\])+)\$\$|\$((?:\\.|[^$\\])+)\$(?!\d)", re.DOTALL)
_POWER = re.compile(
    r"(?<=[\w)|‖∞])\^(?:\(((?:[^()]|\((?:[^()]|\([^()]*\))*\))+)\)|([-−⊗]?√?(?:\d+(?:\.\d+)?|[^\W\d_]\b)))"
)

# An underscore after a lone letter, as in k_t or λ_max, and not one inside a name such as my_file.
_INDEX = re.compile(
    r"(?<![A-Za-z_]{2})(?:(?<=[^\W\d_])|(?<=‖))_(?:\(([^()]+)\)|((?:[A-Za-z0-9]{1,3}|[α-ωℓ∞])(?![A-Za-z0-9_])))"
)
_LETTER = r"[A-Za-zΑ-Ωα-ωℓ]"
_SIGNS = [
    (r"<=", "≤"),
    (r">=", "≥"),
    (r"(?<= )!=", "≠"),
    (r"(?<![^ (])-(?=\d)", "−"),
    (rf"(?:(?<=\d)|(?<=\b{_LETTER})) - ", " − "),
    (r"(?<=\b[a-z])'(?![a-z])|(?<=\bxx)'", "′"),
    (r"‖∞", "‖_∞"),
    (r"\bsqrt(?=\()", "√"),
    (r"\bC\(([\w −+]+), ([\w −+/]+)\)", r"$\\binom{\1}{\2}$"),
]


def pieces(text: str) -> Iterator[tuple[Mode, str]]:
    """The runs of prose and the formulas, in order. A backslash makes a dollar literal."""
    start = 0
    for match in _FORMULA.finditer(text):
        if match[1] or match[2]:
            yield "text", text[start : match.start()].replace(r"\$", "$")
            yield ("display", match[1]) if match[1] else ("inline", match[2])
            start = match.end()
    yield "text", text[start:].replace(r"\$", "$")


def powers(text: str) -> Iterator[tuple[str, bool]]:
    """The runs of a plain label such as "λ n^(3/4)", each with whether it is an exponent."""
    return _scripts(_POWER, text)


def indices(text: str) -> Iterator[tuple[str, bool]]:
    """The runs of a plain label such as "k_t ≥ 2", each with whether it is a subscript."""
    return _scripts(_INDEX, text)


def _scripts(pattern: re.Pattern[str], text: str) -> Iterator[tuple[str, bool]]:
    start = 0
    for match in pattern.finditer(text):
        yield text[start : match.start()], False
        yield (match[1] or match[2]).replace("-", "−"), True
        start = match.end()
    yield text[start:], False


def signs(text: str) -> str:
    r"""Plain text with the signs of mathematics in place of those of a keyboard.

    >>> print(signs("d/(n - 1) <= C(n, 2), for xx' and -3"))
    d/(n − 1) ≤ $\binom{n}{2}$, for xx′ and −3
    """
    for typed, printed in _SIGNS:
        text = re.sub(typed, printed, text)
    return text
